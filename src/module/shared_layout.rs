//! The strides of arrays in workgroup memory, for pointer arithmetic.
//!
//! `ArrayStride` on a pointer type counts only in memory with an explicit layout, and workgroup memory has one only if
//! its variables are blocks. Otherwise a step moves to the next element of the array, wherever the driver puts that.

use std::collections::{BTreeMap, BTreeSet};

use nir::{Mode, Shader, StructFlags, TypeKind};

use super::Module;

pub(super) enum SharedLayout {
    Explicit,
    /// For each element type, the stride of all arrays of that type, or `None` if they disagree.
    Implicit(BTreeMap<nir::Type, Option<u32>>),
}

/// Whether a type is a struct that is decorated `Block`.
pub(crate) fn is_block(shader: &Shader, ty: nir::Type) -> bool {
    matches!(shader.type_kind(ty), TypeKind::Struct(block) if block.flags().contains(StructFlags::BLOCK))
}

impl Module<'_> {
    /// The array strides in workgroup memory by element type, or `None` if that memory has an explicit layout.
    pub(crate) fn implicit_shared_strides(
        &mut self,
        shader: &Shader,
    ) -> Option<&BTreeMap<nir::Type, Option<u32>>> {
        if self.shared_layout.is_none() {
            self.shared_layout = Some(self.find_shared_layout(shader));
        }
        match &self.shared_layout {
            Some(SharedLayout::Implicit(strides)) => Some(strides),
            _ => None,
        }
    }

    fn find_shared_layout(&self, shader: &Shader) -> SharedLayout {
        // The entry point's blocks are all declared before any code.
        if shader
            .variables()
            .any(|(_, variable)| variable.mode() == Mode::Shared && is_block(shader, variable.ty()))
        {
            return SharedLayout::Explicit;
        }
        let types = self.globals.shared_types.iter().map(|&ty| self.types[ty].ir);
        let mut pending: Vec<nir::Type> = types.filter(|&ty| !is_block(shader, ty)).collect();
        let (mut seen, mut strides) = (BTreeSet::new(), BTreeMap::new());
        while let Some(ty) = pending.pop() {
            match shader.type_kind(ty) {
                _ if !seen.insert(ty) => {}
                TypeKind::Array(array) => {
                    let known = strides.entry(array.element()).or_insert(Some(array.stride()));
                    *known = known.filter(|&stride| stride == array.stride());
                    pending.push(array.element());
                }
                _ => pending.extend(shader.members(ty).map(|member| member.ty())),
            }
        }
        SharedLayout::Implicit(strides)
    }
}
