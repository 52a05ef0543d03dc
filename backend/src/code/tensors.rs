//! Arm's tensors. SPIR-V takes arrays where the IR has vectors.

use nir::{Access, BaseType, Intrinsic, IntrinsicOp as I, TypeKind, Value, index};
use spirv::{Op, TensorOperands};

use super::intrinsics::Case::{self, Compute, Effect};
use super::memory::{Direction, access_of};
use super::{Emitter, Typed};
use crate::declare::uint;
use crate::module::Id;
use crate::{Error, Result};

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::TENSOR_LOAD => Compute(|e, it| e.load_tensor(it)),
        I::TENSOR_STORE => Effect(|e, it| e.store_tensor(it)),
        I::TENSOR_SIZE => Compute(|e, it| e.tensor_size(it)),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    fn array_type(&mut self, base: BaseType, length: u8) -> Id {
        let operands = [self.decls.vector_type(base, 1), self.decls.word(length.into())];
        self.decls.module.ty(Op::TypeArray, &operands)
    }

    fn as_array(&mut self, vector: Value, base: BaseType) -> Id {
        let shape = self.body.shape(vector);
        let whole = Typed::new(self.get(vector, base), shape, base);
        let (parts, ty) = (self.components(whole), self.array_type(base, shape.components()));
        self.op(Op::CompositeConstruct, ty, &parts)
    }

    /// The tensor and the coordinates of an access, and the type of its elements.
    fn tensor_place(&mut self, access: Intrinsic<'_>) -> Result<(Vec<Id>, BaseType)> {
        let Some(TypeKind::Tensor(ty)) = access.get(index::Type).map(|ty| self.shader.type_kind(ty)) else {
            return Err(self.unsupported(access));
        };
        let (tensor, coord) = (self.handle(access.src(0), access_of(access))?.id, access.src(1));
        Ok((vec![tensor, self.as_array(coord, uint(self.body.shape(coord).bit_size()))], ty.base()))
    }

    /// The mask of an access and its operands.
    fn tensor_operands(&mut self, access: Access, direction: Direction, outside: Option<Id>) -> Vec<u32> {
        let (mut mask, scope) = (TensorOperands::empty(), self.coherence(access));
        let is_shared =
            scope.is_some() || access.contains(Access::NON_PRIVATE) && self.decls.uses_vulkan_memory_model();
        mask.set(TensorOperands::NONTEMPORAL_ARM, access.contains(Access::NON_TEMPORAL));
        mask.set(TensorOperands::OUT_OF_BOUNDS_VALUE_ARM, outside.is_some());
        mask.set(
            TensorOperands::MAKE_ELEMENT_AVAILABLE_ARM,
            scope.is_some() && direction == Direction::Write,
        );
        mask.set(TensorOperands::MAKE_ELEMENT_VISIBLE_ARM, scope.is_some() && direction == Direction::Read);
        mask.set(TensorOperands::NON_PRIVATE_ELEMENT_ARM, is_shared);
        [mask.bits()].into_iter().chain(outside).chain(scope).collect()
    }

    fn load_tensor(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        let ((mut operands, base), count) = (self.tensor_place(load)?, load.shape().components());
        let outside = Some(load.src(2)).filter(|_| load.get(index::Flag) == Some(true));
        if outside.is_some_and(|value| self.body.as_const(value).is_none()) {
            return Err(Error::unsupported("a value outside a tensor that is no constant"));
        }
        let outside = outside.map(|value| self.get(value, base));
        operands.extend(self.tensor_operands(access_of(load), Direction::Read, outside));
        let ty = self.array_type(base, count);
        let array = self.op(Op::TensorReadARM, ty, &operands);
        let parts = (0..count).map(|at| self.compute(Op::CompositeExtract, base, 1, &[array, at.into()]).id);
        let parts: Vec<Id> = parts.collect();
        Ok(self.join(base, &parts))
    }

    fn store_tensor(&mut self, store: Intrinsic<'_>) -> Result<()> {
        let (mut operands, base) = self.tensor_place(store)?;
        operands.push(self.as_array(store.src(2), base));
        operands.extend(self.tensor_operands(access_of(store), Direction::Write, None));
        self.effect(Op::TensorWriteARM, &operands);
        Ok(())
    }

    fn tensor_size(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let tensor = self.handle(query.src(0), access_of(query))?.id;
        let dimension = self.decls.word(query.get(index::Base).unwrap_or(0));
        Ok(self.compute(Op::TensorQuerySizeARM, uint(query.shape().bit_size()), 1, &[tensor, dimension]))
    }
}
