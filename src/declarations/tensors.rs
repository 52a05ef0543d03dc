//! The types of NVIDIA's tensor layouts and views. To the rest of the frontend each is an array of words, whose meaning
//! `instructions/tensor_layout.rs` gives.

use nir::BaseType;
use spirv::TensorClampMode;

use super::Reader;
use crate::error::Result;
use crate::module::{LayoutType, MAX_DIMENSIONS, Role, TypeRef, ViewType};
use crate::words::Inst;

impl<'a> Reader<'_, 'a> {
    fn dimensions(&self, id: u32) -> Result<usize> {
        let dimensions = self.module.constant_u32(id)? as usize;
        ensure!((1..=MAX_DIMENSIONS).contains(&dimensions), id => "is not a number of dimensions from 1 to {MAX_DIMENSIONS}");
        Ok(dimensions)
    }

    fn define_words(&mut self, result: u32, count: usize, role: Role) -> Result {
        self.define_array(result, TypeRef::numeric(BaseType::Uint32, 1), count as u32, 0)?;
        self.module.give_role(result, role)
    }

    pub(super) fn type_tensor_layout(&mut self, inst: Inst<'a>) -> Result {
        let [result, dimensions, clamp] = inst.first()?;
        let Some(clamp) = TensorClampMode::from_u32(self.module.constant_u32(clamp)?) else {
            bail!(clamp => "is not a clamp mode")
        };
        let layout = LayoutType { dimensions: self.dimensions(dimensions)?, clamp };
        self.define_words(result, layout.words(), Role::TensorLayout(layout))
    }

    pub(super) fn type_tensor_view(&mut self, inst: Inst<'a>) -> Result {
        let ([result, dimensions, has_dimensions], order) = inst.split()?;
        let (dimensions, mut permutation) = (self.dimensions(dimensions)?, [usize::MAX; MAX_DIMENSIONS]);
        for (slot, &id) in permutation.iter_mut().zip(order) {
            *slot = self.module.constant_u32(id)? as usize;
        }
        let is_permutation = (0..dimensions).all(|axis| permutation[..dimensions].contains(&axis));
        ensure!(is_permutation, result => "does not have a permutation of its dimensions");
        let view = ViewType {
            dimensions,
            has_dimensions: self.module.constant_bits(has_dimensions)? != 0,
            permutation,
        };
        self.define_words(result, view.words(), Role::TensorView(view))
    }
}
