//! The classes that one float may lie in, and how each ALU op carries them from its operands to its result.
//!
//! The rules allow for underflow, for flushed denormals, and for the errors that Vulkan permits. So a positive result
//! may always be zero too, and only ops that round correctly keep a result at or below 1.

use crate::{AluFamily, AluOp};

flags! {
    /// What a float may be. A later release may know more, but will not split these classes.
    pub struct FloatRange(u8): u32 {
        /// Below zero, down to minus infinity.
        const NEGATIVE = 1;
        /// A zero of either sign.
        const ZERO = 1 << 1;
        /// Above zero, up to and including 1.
        const UP_TO_ONE = 1 << 2;
        /// Above 1, up to infinity.
        const ABOVE_ONE = 1 << 3;
        /// A NaN.
        const NAN = 1 << 4;
    }
}

impl FloatRange {
    const POSITIVE: Self = Self::UP_TO_ONE.union(Self::ABOVE_ONE);
    const UNIT: Self = Self::ZERO.union(Self::UP_TO_ONE);
    const NOT_NEGATIVE: Self = Self::all().difference(Self::NEGATIVE);

    pub(super) fn of_number(number: f64) -> Self {
        match number {
            _ if number.is_nan() => Self::NAN,
            0.0 => Self::ZERO,
            ..0.0 => Self::NEGATIVE,
            ..=1.0 => Self::UP_TO_ONE,
            _ => Self::ABOVE_ONE,
        }
    }

    fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    fn has_negative(self) -> bool {
        self.contains(Self::NEGATIVE)
    }

    /// The range of one component of a result. `is_square` says that the first two operands are the same, and `source`
    /// gives the range of an operand.
    pub(super) fn of_op(op: AluOp, is_square: bool, source: impl Fn(usize) -> Self) -> Self {
        // Most floats may be anything, and so may a sum or a product with one. The other operand is then not asked for.
        let unless_any = |first: Self, combine: &dyn Fn(Self) -> Self| {
            if first == Self::all() { first } else { combine(first) }
        };
        let product = || unless_any(source(0), &|a| a.times(source(1))) - Self::NEGATIVE.only_if(is_square);
        let result = match op {
            AluOp::BCSEL => return source(1) | source(2),
            AluOp::FNEG => source(0).negated(),
            AluOp::FABS => (source(0) | source(0).negated()) - Self::NEGATIVE,
            AluOp::FSAT => Self::UNIT | source(0) & Self::NAN,
            AluOp::B2F => Self::UNIT,
            AluOp::U2F => Self::NOT_NEGATIVE - Self::NAN,
            AluOp::I2F => Self::all() - Self::NAN,
            AluOp::FADD => unless_any(source(1), &|b| source(0).plus(b)),
            AluOp::FSUB => unless_any(source(1), &|b| source(0).plus(b.negated())),
            AluOp::FMUL => product(),
            AluOp::FFMA | AluOp::FFMA_FUSED => unless_any(product(), &|a| a.plus(source(2))),
            AluOp::FDIV => unless_any(source(0), &|a| a.times(source(1).reciprocal())),
            AluOp::FRCP => source(0).reciprocal(),
            AluOp::FMIN | AluOp::FMAX => source(0).extreme(op, source(1)),
            AluOp::FSQRT | AluOp::FEXP2 | AluOp::FEXP => Self::NOT_NEGATIVE,
            AluOp::FFRACT => Self::UNIT | Self::NAN,
            AluOp::FFLOOR | AluOp::FCEIL | AluOp::FTRUNC | AluOp::FROUND_EVEN | AluOp::F2F => {
                source(0) | Self::UP_TO_ONE.only_if(source(0).contains(Self::ABOVE_ONE))
            }
            _ if is_square && op.family() == AluFamily::Dot => Self::NOT_NEGATIVE,
            _ => Self::all(),
        };
        result | Self::ZERO
    }

    fn negated(self) -> Self {
        self & (Self::ZERO | Self::NAN)
            | Self::POSITIVE.only_if(self.has_negative())
            | Self::NEGATIVE.only_if(self.intersects(Self::POSITIVE))
    }

    /// The reciprocal of a zero is an infinity of either sign.
    fn reciprocal(self) -> Self {
        Self::NOT_NEGATIVE | Self::NEGATIVE.only_if(self.intersects(Self::NEGATIVE | Self::ZERO))
    }

    /// Only opposite infinities add up to a NaN.
    fn plus(self, other: Self) -> Self {
        let either = self | other;
        either
            | Self::POSITIVE.only_if(either.intersects(Self::POSITIVE))
            | Self::NAN.only_if(either.contains(Self::NEGATIVE | Self::ABOVE_ONE))
    }

    /// An infinity times zero is a NaN.
    fn times(self, other: Self) -> Self {
        let either = self | other;
        match either {
            _ if Self::UNIT.union(Self::NAN).contains(either) => either | Self::UNIT,
            _ if either.has_negative() => Self::all(),
            _ => Self::NOT_NEGATIVE,
        }
    }

    /// Beside a NaN, the result may be either operand.
    fn extreme(self, op: AluOp, other: Self) -> Self {
        let (either, [a, b]) = (self | other, [self, other].map(|range| (range - Self::NAN).bits()));
        // The bits of the other classes are in the order of their numbers.
        let reachable = |own: u32, theirs: u32, may_be_nan: bool| match op {
            _ if may_be_nan || theirs == 0 => own,
            AluOp::FMAX => own & u32::MAX << theirs.trailing_zeros(),
            _ => own & u32::MAX >> theirs.leading_zeros(),
        };
        let numbers = reachable(a, b, other.contains(Self::NAN)) | reachable(b, a, self.contains(Self::NAN));
        Self::from_bits_truncate(numbers) | either & Self::NAN
    }
}
