//! Numbering the *slots* of a type: the scalars, vectors and pointers in it, each of which can be one SSA value.
//!
//! They are numbered depth first. `struct { vec3 a; mat2 b[2]; }` has five, and `b[1][0]` is number 3.

use crate::{Shader, Type, TypeKind};

/// A type with more parts than this is not split. It takes one slot and stays in memory.
const MAX_SLOTS: u32 = 1024;

/// The slots of each type. The tables are only filled once an array or a struct is asked for.
#[derive(Default)]
pub(super) struct SlotLayout {
    /// For each declared type its number of slots, or 0 if it is not split.
    counts: Vec<u32>,
    /// For each member of any struct, its first slot within that struct.
    member_offsets: Vec<u32>,
}

impl SlotLayout {
    /// The number of slots of a type that is split into parts.
    #[inline]
    pub(super) fn split_count(&mut self, shader: &Shader, ty: Type) -> Option<u32> {
        let declared = ty.declared_index()?;
        match self.counts.get(declared) {
            Some(&count) => (count != 0).then_some(count),
            None => self.first_count(shader, ty, declared),
        }
    }

    #[inline(never)]
    fn first_count(&mut self, shader: &Shader, ty: Type, declared: usize) -> Option<u32> {
        match shader.type_kind(ty) {
            TypeKind::Matrix(matrix) => Some(matrix.columns.into()),
            TypeKind::Array(_) | TypeKind::Struct(_) => {
                if self.counts.is_empty() {
                    self.fill(shader);
                }
                Some(self.counts[declared]).filter(|&count| count != 0)
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn count(&mut self, shader: &Shader, ty: Type) -> u32 {
        self.split_count(shader, ty).unwrap_or(1)
    }

    /// The first slot of a member of a struct that is split.
    pub(super) fn member_offset(&self, shader: &Shader, ty: Type, member: u32) -> u32 {
        let TypeKind::Struct(structure) = shader.type_kind(ty) else { return 0 };
        self.member_offsets[(structure.first_member + member) as usize]
    }

    fn fill(&mut self, shader: &Shader) {
        self.counts = Vec::with_capacity(shader.type_bound() - Type::FIRST_DECLARED as usize);
        self.member_offsets = Vec::with_capacity(shader.types.all_members().len());
        for ty in shader.declared_types() {
            let count = match shader.type_kind(ty) {
                TypeKind::Matrix(matrix) => matrix.columns.into(),
                TypeKind::Array(array) => self.known_count(array.element).saturating_mul(array.length),
                TypeKind::Struct(structure) => {
                    self.member_offsets.resize(structure.first_member as usize, 0);
                    shader.members(ty).fold(0, |offset: u32, member| {
                        self.member_offsets.push(offset);
                        offset.saturating_add(self.known_count(member.ty))
                    })
                }
                _ => 0,
            };
            self.counts.push(if count <= MAX_SLOTS { count } else { 0 });
        }
    }

    fn known_count(&self, ty: Type) -> u32 {
        ty.declared_index().and_then(|declared| self.counts.get(declared)).map_or(1, |&count| count.max(1))
    }
}
