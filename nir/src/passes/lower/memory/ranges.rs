//! Upper bounds of unsigned integers, which prove that some sums and products do not wrap.

use crate::{Alu, AluFamily, AluFlags, AluOp, Body, Builder, BuiltIn, InstrKind, IntrinsicOp, Value, index};

/// For each value, a number that none of its components exceeds. One forward walk, which knows nothing of phis.
pub(super) struct UpperBounds(Vec<u64>);

impl UpperBounds {
    pub(super) fn new(b: &Builder<'_>) -> Self {
        let mut bounds = Self(vec![u64::MAX; b.bound()]);
        for value in b.instrs().filter_map(|instr| b.result(instr)).filter(|&value| b.shape(value).is_bits())
        {
            let largest = largest_of(b.shape(value).bit_size());
            bounds.0[value.index()] = bounds.compute(b, value).map_or(largest, |bound| bound.min(largest));
        }
        bounds
    }

    /// Whether a sum, a product or a left shift gives its mathematical result.
    pub(super) fn is_exact(&self, body: &Body, alu: Alu<'_>) -> bool {
        alu.flags().contains(AluFlags::NO_UNSIGNED_WRAP)
            || self.unwrapped(body, alu).is_some_and(|bound| bound <= largest_of(alu.shape().bit_size()))
    }

    fn source(&self, alu: Alu<'_>, position: usize) -> u64 {
        self.0.get(alu.src(position).value().index()).copied().unwrap_or(u64::MAX)
    }

    fn unwrapped(&self, body: &Body, alu: Alu<'_>) -> Option<u64> {
        match alu.op() {
            AluOp::IADD | AluOp::UADD_SAT => self.source(alu, 0).checked_add(self.source(alu, 1)),
            AluOp::IMUL => self.source(alu, 0).checked_mul(self.source(alu, 1)),
            AluOp::ISHL => self.source(alu, 0).checked_mul(1 << shift_count(body, alu)?),
            _ => None,
        }
    }

    fn compute(&self, b: &Builder<'_>, value: Value) -> Option<u64> {
        match b.kind(value) {
            InstrKind::Const(constant) => (0..b.shape(value).components()).map(|at| constant.bits(at)).max(),
            InstrKind::Alu(alu) => self.of_alu(b, alu),
            InstrKind::Intrinsic(load) if load.op() == IntrinsicOp::LOAD_SYSTEM_VALUE => {
                let is_local = matches!(
                    load.get(index::BuiltIn)?,
                    BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex
                );
                let sides = b.shader().properties().workgroup_size().filter(|_| is_local)?;
                sides
                    .into_iter()
                    .try_fold(1_u64, |count, side| count.checked_mul(side.into()))?
                    .checked_sub(1)
            }
            _ => None,
        }
    }

    fn of_alu(&self, body: &Body, alu: Alu<'_>) -> Option<u64> {
        let source = |position| self.source(alu, position);
        match alu.op() {
            AluOp::UMIN | AluOp::IAND => Some(source(0).min(source(1))),
            AluOp::USHR => Some(source(0) >> shift_count(body, alu).unwrap_or(0)),
            AluOp::U2U => Some(source(0)),
            AluOp::BCSEL => Some(source(1).max(source(2))),
            op if op.family() == AluFamily::Copy => (0..alu.srcs().len()).map(source).max(),
            _ => self.unwrapped(body, alu),
        }
    }
}

pub(super) fn largest_of(bit_size: u8) -> u64 {
    u64::MAX >> (64 - bit_size)
}

/// The count of a shift, if it is a constant within the bit size.
pub(super) fn shift_count(body: &Body, shift: Alu<'_>) -> Option<u64> {
    body.const_splat(shift.src(1), shift.src_components(1))
        .filter(|&count| count < shift.shape().bit_size().into())
}
