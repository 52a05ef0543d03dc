//! Specialization constants that cannot be folded. They are *deferred*: each function computes them at its start.
//!
//! The length of a cooperative matrix is one, because only the driver knows it. Arithmetic on long vectors is the other,
//! because only the handlers for functions take those apart. So is each constant that is made from a deferred one.

use spirv::Op;

use super::Reader;
use crate::error::Result;
use crate::module::{Kind, Type};
use crate::words::Inst;

impl<'a> Reader<'_, 'a> {
    /// Defers a constant that must be deferred, and has `fold` read any other.
    pub(super) fn unless_deferred(
        &mut self,
        inst: Inst<'a>,
        fold: fn(&mut Self, Inst<'a>) -> Result,
    ) -> Result {
        let ([result_type, result], operands) = inst.split()?;
        let (opcode, operands) = match operands {
            [opcode, rest @ ..] if inst.is(Op::SpecConstantOp) => (*opcode, rest),
            _ => (Op::CompositeConstruct as u32, operands),
        };
        let (id_count, is_arithmetic) = match_number! { Op as u32, opcode;
            CooperativeMatrixLengthKHR => return self.module.defer(result_type, result),
            CompositeConstruct => (operands.len(), false),
            CompositeExtract => (1, false),
            CompositeInsert => (2, false),
            VectorShuffle => (2, true),
            _ => (operands.len(), true),
        };
        let is_long = |id: u32| is_arithmetic && self.module.types.is_long_vector(self.module.type_of(id));
        let mut ids = operands.iter().take(id_count);
        if is_long(result_type)
            || ids.any(|&id| is_long(id) || self.module.ids.get(id).kind == Kind::Deferred)
        {
            return self.module.defer(result_type, result);
        }
        fold(self, inst)
    }

    /// A length for an array whose own is deferred. No invocation holds more of a matrix than all of it.
    pub(super) fn deferred_length(&self, id: u32) -> Result<u32> {
        const LENGTH: u32 = Op::CooperativeMatrixLengthKHR as u32;
        let inst = Inst::at(self.module.words, self.module.ids.get(id).payload as usize)?;
        if let (true, &[_, _, LENGTH, ty]) = (inst.is(Op::SpecConstantOp), inst.operands)
            && let Type::CooperativeMatrix(matrix) = self.module.types[self.module.ty(ty)?].kind
        {
            return Ok(matrix.rows().saturating_mul(matrix.columns()).max(1));
        }
        bail!(
            Unsupported,
            "the length of an array cannot be computed from that of a cooperative matrix, or from long vectors"
        )
    }
}
