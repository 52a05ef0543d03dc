//! The stride of pointer arithmetic.
//!
//! `ArrayStride` on a pointer type counts only in memory with an explicit layout. Workgroup memory has one only if its
//! variables are blocks. Otherwise a step moves to the next element of the array, wherever that lies.

use std::collections::{BTreeMap, BTreeSet};

use nir::{DerefKind, Mode, Shader, StructFlags, TypeKind, Value};

use crate::fault::Result;
use crate::translator::Translator;

/// How the entry point's workgroup memory is laid out.
pub(crate) enum SharedLayout {
    Explicit,
    /// For each type of element, the stride of the arrays of it, or `None` where they disagree.
    Implicit(BTreeMap<nir::Type, Option<u32>>),
}

pub(crate) fn is_block(shader: &Shader, ty: nir::Type) -> bool {
    matches!(shader.type_kind(ty), TypeKind::Struct(block) if block.flags().contains(StructFlags::BLOCK))
}

impl Translator<'_> {
    /// The stride for a step from the pointer `id`, whose deref this is, or 0 for the size of what it points to.
    pub(super) fn pointer_stride(&mut self, id: u32, deref: Value) -> Result<u32> {
        let declared = self.types.pointer(self.type_of(id)).map_or(0, |pointer| pointer.stride);
        if self.b.shape(deref).mode() != Some(Mode::Shared) || self.is_kernel() {
            return Ok(declared);
        }
        if self.module.shared_layout.is_none() {
            self.module.shared_layout = Some(self.find_shared_layout());
        }
        let Some(SharedLayout::Implicit(strides)) = &self.module.shared_layout else { return Ok(declared) };
        if let Some(DerefKind::Array(array, _)) = self.b.as_deref(deref).map(|deref| deref.kind())
            && let TypeKind::Array(array) = self.b.shader().type_kind(self.b.shape(array).pointee())
        {
            return Ok(array.stride());
        }
        let stride = strides.get(&self.b.shape(deref).pointee()).copied().unwrap_or(Some(0));
        stride.ok_or_else(|| {
            fault!(Unsupported, "%{id} may point into workgroup arrays with different strides")
        })
    }

    fn find_shared_layout(&self) -> SharedLayout {
        let shader = self.b.shader();
        // The entry point's blocks are all declared before any code.
        if shader
            .variables()
            .any(|(_, variable)| variable.mode() == Mode::Shared && is_block(shader, variable.ty()))
        {
            return SharedLayout::Explicit;
        }
        let types = self.module.shared_types.iter().map(|&ty| self.types[ty].ir);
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
