//! Shortcuts for a frontend, which has worked out the shape of what it builds while checking its input.

use crate::code::record::{Class, Head, deref_op};
use crate::{Builder, Shape, Value, VariableId};

#[doc(hidden)]
impl Builder<'_> {
    /// [`deref_var`](Self::deref_var) with the shape of its result.
    #[inline(always)]
    pub fn deref_var_shaped(&mut self, shape: Shape, id: VariableId) -> Value {
        self.value(Class::Deref, deref_op::VAR, shape, &[], &[id.0])
    }

    /// [`deref_array`](Self::deref_array) with the shape of its result.
    #[inline(always)]
    pub fn deref_array_shaped(&mut self, shape: Shape, parent: Value, index: Value) -> Value {
        self.value(Class::Deref, deref_op::ARRAY, shape, &[parent.0, index.0], &[])
    }

    /// [`deref_struct`](Self::deref_struct) with the shape of its result.
    #[inline(always)]
    pub fn deref_struct_shaped(&mut self, shape: Shape, parent: Value, member: u32) -> Value {
        self.value(Class::Deref, deref_op::STRUCT, shape, &[parent.0], &[member])
    }

    /// A constant of this shape, from the zero-extended bits of its components.
    #[inline]
    pub fn imm_vector(&mut self, shape: Shape, components: &[u64]) -> Value {
        let mut constant = |words: &[u32]| self.value(Class::Const, 0, shape, &[], words);
        match (shape.bit_size(), components) {
            (..=32, &[x]) => constant(&[x as u32]),
            (..=32, &[x, y]) => constant(&[x as u32, y as u32]),
            (..=32, &[x, y, z]) => constant(&[x as u32, y as u32, z as u32]),
            (..=32, &[x, y, z, w]) => constant(&[x as u32, y as u32, z as u32, w as u32]),
            (bit_size, _) => {
                let halves = |&bits: &u64| {
                    [bits as u32, (bits >> 32) as u32].into_iter().take(1 + usize::from(bit_size == 64))
                };
                Value(
                    self.emit_gathered(
                        Head::new(Class::Const, 0, shape),
                        [],
                        components.iter().flat_map(halves),
                    )
                    .0,
                )
            }
        }
    }
}
