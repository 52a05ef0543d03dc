//! What is known of one integer, and how each ALU op carries that from its operands to its result.

use std::ops::RangeInclusive;

use crate::{AluOp, Literal};

/// What an integer or a Boolean may be: its bounds as an unsigned and as a signed number, and its known bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerRange {
    bit_size: u8,
    unsigned: (u64, u64),
    signed: (i64, i64),
    /// The bits that are surely set, and those that may be.
    ones: u64,
    possible: u64,
}

impl IntegerRange {
    /// The bounds as an unsigned number.
    pub const fn unsigned(&self) -> RangeInclusive<u64> {
        self.unsigned.0..=self.unsigned.1
    }

    /// The bounds as a signed number.
    pub const fn signed(&self) -> RangeInclusive<i64> {
        self.signed.0..=self.signed.1
    }

    /// The bits that are surely 0, among those that the value has.
    pub const fn known_zeros(&self) -> u64 {
        !self.possible & Literal::all_ones(self.bit_size)
    }

    /// The bits that are surely 1.
    pub const fn known_ones(&self) -> u64 {
        self.ones
    }

    /// The bits, if only one value is possible.
    pub const fn constant(&self) -> Option<u64> {
        if self.unsigned.0 == self.unsigned.1 { Some(self.unsigned.0) } else { None }
    }

    pub(crate) const fn any(bit_size: u8) -> Self {
        let all = Literal::all_ones(bit_size);
        let largest = (all >> 1) as i64;
        Self { bit_size, unsigned: (0, all), signed: (!largest, largest), ones: 0, possible: all }
    }

    pub(crate) const fn exactly(bits: u64, bit_size: u8) -> Self {
        let number = Literal::sign_extend(bits, bit_size);
        Self { bit_size, unsigned: (bits, bits), signed: (number, number), ones: bits, possible: bits }
    }

    pub(crate) const fn possible_bits(&self) -> u64 {
        self.possible
    }

    pub(crate) fn is_any(&self) -> bool {
        *self == Self::any(self.bit_size)
    }

    /// What holds for a number that is one of two.
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            bit_size: self.bit_size,
            unsigned: (self.unsigned.0.min(other.unsigned.0), self.unsigned.1.max(other.unsigned.1)),
            signed: (self.signed.0.min(other.signed.0), self.signed.1.max(other.signed.1)),
            ones: self.ones & other.ones,
            possible: self.possible | other.possible,
        }
    }

    pub(super) fn below(self, count: u64) -> Self {
        self.with_unsigned(0, i128::from(count) - 1).tightened()
    }

    /// Takes the mathematical bounds of a result, unless they show that it may wrap.
    fn with_unsigned(self, low: i128, high: i128) -> Self {
        let fits = 0 <= low && low <= high && high <= Literal::all_ones(self.bit_size).into();
        if fits { Self { unsigned: (low as u64, high as u64), ..self } } else { self }
    }

    fn with_signed(self, low: i128, high: i128) -> Self {
        let (smallest, largest) = Self::any(self.bit_size).wide_signed();
        let fits = smallest <= low && low <= high && high <= largest;
        if fits { Self { signed: (low as i64, high as i64), ..self } } else { self }
    }

    fn with_bits(self, ones: u64, possible: u64) -> Self {
        let all = Literal::all_ones(self.bit_size);
        Self { ones: ones & all, possible: possible & all, ..self }
    }

    fn with_trailing_zeros(self, count: u32) -> Self {
        self.with_bits(0, u64::MAX.checked_shl(count).unwrap_or(0))
    }

    fn wide_unsigned(self) -> (i128, i128) {
        (self.unsigned.0.into(), self.unsigned.1.into())
    }

    fn wide_signed(self) -> (i128, i128) {
        (self.signed.0.into(), self.signed.1.into())
    }

    /// Lets the three views sharpen each other.
    fn tightened(mut self) -> Self {
        let (mut low, mut high) = (self.unsigned.0.max(self.ones), self.unsigned.1.min(self.possible));
        if (self.signed.0 < 0) == (self.signed.1 < 0) {
            low = low.max(Literal::truncate(self.signed.0 as u64, self.bit_size));
            high = high.min(Literal::truncate(self.signed.1 as u64, self.bit_size));
        }
        let signed = [low, high].map(|bits| Literal::sign_extend(bits, self.bit_size));
        if signed[0] <= signed[1] {
            self.signed = (self.signed.0.max(signed[0]), self.signed.1.min(signed[1]));
        }
        // The bounds agree with all numbers between them above the highest bit in which they differ.
        let varying = u64::MAX.checked_shr((low ^ high).leading_zeros()).unwrap_or(0);
        let (ones, possible) = (self.ones | low & !varying, self.possible & (high | varying));
        Self { unsigned: (low, high), ones, possible, ..self }
    }

    /// The range of one component of a result. `source` gives that of an operand, and is only asked where that helps.
    pub(crate) fn of_op(op: AluOp, bit_size: u8, source: impl Fn(usize) -> Self) -> Self {
        let any = Self::any(bit_size);
        let count =
            || source(1).constant().filter(|&count| count < bit_size.into()).map(|count| count as u32);
        let result = match op {
            AluOp::IADD | AluOp::ISUB => match source(0) {
                // Most integers may be anything, and so may a sum with one. The other operand is then not asked for.
                first if first == any => return any,
                first if op == AluOp::IADD => any.sum(first, source(1)),
                first => any.difference(first, source(1)),
            },
            AluOp::INEG => any.difference(Self::exactly(0, bit_size), source(0)),
            AluOp::IMUL => any.product(source(0), source(1)),
            AluOp::UDIV | AluOp::UMOD | AluOp::IDIV | AluOp::IREM | AluOp::IMOD => {
                any.division(op, source(0), source(1))
            }
            AluOp::IAND | AluOp::IOR | AluOp::IXOR => any.logic(op, source(0), source(1)),
            AluOp::INOT => any.logic(AluOp::IXOR, source(0), Self::exactly(any.possible, bit_size)),
            AluOp::ISHL | AluOp::USHR | AluOp::ISHR => {
                count().map_or(any, |count| any.shift(op, source(0), count))
            }
            AluOp::UMIN | AluOp::UMAX | AluOp::IMIN | AluOp::IMAX => Self::extreme(op, source(0), source(1)),
            AluOp::IEQ | AluOp::INE | AluOp::ULT | AluOp::UGE | AluOp::ILT | AluOp::IGE => {
                Self::compare(op, source(0), source(1)).map_or(any, |holds| Self::exactly(holds.into(), 1))
            }
            AluOp::BCSEL => source(1).union(source(2)),
            AluOp::B2I | AluOp::UADD_CARRY | AluOp::USUB_BORROW => any.with_unsigned(0, 1),
            AluOp::U2U | AluOp::I2I => any.resized(op, source(0)),
            AluOp::UADD_SAT => {
                any.with_unsigned(0, source(0).wide_unsigned().1 + source(1).wide_unsigned().1)
            }
            AluOp::BIT_COUNT => any.with_unsigned(0, source(0).possible.count_ones().into()),
            AluOp::FIND_LSB | AluOp::UFIND_MSB | AluOp::IFIND_MSB => any.with_signed(-1, 63),
            AluOp::UBITFIELD_EXTRACT => any.field(source(1), source(2)),
            _ => return any,
        };
        result.tightened()
    }

    fn sum(self, a: Self, b: Self) -> Self {
        let add = |a: (i128, i128), b: (i128, i128)| (a.0 + b.0, a.1 + b.1);
        let (unsigned, signed) =
            (add(a.wide_unsigned(), b.wide_unsigned()), add(a.wide_signed(), b.wide_signed()));
        // A bit is known if it is in both operands, and if the smallest and the largest sum carry alike into it.
        let (smallest, largest) = (a.ones.wrapping_add(b.ones), a.possible.wrapping_add(b.possible));
        let unknown = (smallest ^ largest) | (a.ones ^ a.possible) | (b.ones ^ b.possible);
        let bounded = self.with_unsigned(unsigned.0, unsigned.1).with_signed(signed.0, signed.1);
        bounded.with_bits(smallest & !unknown, smallest | unknown)
    }

    fn difference(self, a: Self, b: Self) -> Self {
        let subtract = |a: (i128, i128), b: (i128, i128)| (a.0 - b.1, a.1 - b.0);
        let unsigned = subtract(a.wide_unsigned(), b.wide_unsigned());
        let signed = subtract(a.wide_signed(), b.wide_signed());
        let bounded = self.with_unsigned(unsigned.0, unsigned.1).with_signed(signed.0, signed.1);
        bounded.with_trailing_zeros((a.possible | b.possible).trailing_zeros())
    }

    fn product(self, a: Self, b: Self) -> Self {
        let (x, y) = (a.wide_signed(), b.wide_signed());
        let corners = [x.0 * y.0, x.0 * y.1, x.1 * y.0, x.1 * y.1];
        let (low, high) =
            corners.iter().fold((i128::MAX, i128::MIN), |all, &it| (all.0.min(it), all.1.max(it)));
        let (x, y) = (a.wide_unsigned(), b.wide_unsigned());
        let bounded =
            self.with_unsigned(x.0.saturating_mul(y.0), x.1.saturating_mul(y.1)).with_signed(low, high);
        bounded.with_trailing_zeros(a.possible.trailing_zeros() + b.possible.trailing_zeros())
    }

    fn division(self, op: AluOp, a: Self, b: Self) -> Self {
        let (x, y) = (a.wide_unsigned(), b.wide_unsigned());
        let is_unsigned = matches!(op, AluOp::UDIV | AluOp::UMOD) || a.signed.0 >= 0 && b.signed.0 >= 0;
        match op {
            _ if y.0 == 0 || !is_unsigned => self,
            AluOp::UDIV | AluOp::IDIV => self.with_unsigned(x.0 / y.1, x.1 / y.0),
            _ => self.with_unsigned(0, x.1.min(y.1 - 1)),
        }
    }

    fn logic(self, op: AluOp, a: Self, b: Self) -> Self {
        match op {
            AluOp::IAND => self
                .with_unsigned(0, a.unsigned.1.min(b.unsigned.1).into())
                .with_bits(a.ones & b.ones, a.possible & b.possible),
            AluOp::IOR => self.with_bits(a.ones | b.ones, a.possible | b.possible),
            _ => self.with_bits(
                a.ones & !b.possible | b.ones & !a.possible,
                (a.possible | b.possible) & !(a.ones & b.ones),
            ),
        }
    }

    fn shift(self, op: AluOp, a: Self, count: u32) -> Self {
        let ((low, high), signed) = (a.wide_unsigned(), a.wide_signed());
        match op {
            AluOp::ISHL => self
                .with_unsigned(low << count, high << count)
                .with_signed(signed.0 << count, signed.1 << count)
                .with_bits(a.ones << count, a.possible << count),
            AluOp::USHR => self
                .with_unsigned(low >> count, high >> count)
                .with_bits(a.ones >> count, a.possible >> count),
            _ => self.with_signed(signed.0 >> count, signed.1 >> count),
        }
    }

    fn extreme(op: AluOp, a: Self, b: Self) -> Self {
        let mut either = a.union(b);
        match op {
            AluOp::UMIN => either.unsigned.1 = a.unsigned.1.min(b.unsigned.1),
            AluOp::UMAX => either.unsigned.0 = a.unsigned.0.max(b.unsigned.0),
            AluOp::IMIN => either.signed.1 = a.signed.1.min(b.signed.1),
            _ => either.signed.0 = a.signed.0.max(b.signed.0),
        }
        either
    }

    fn compare(op: AluOp, a: Self, b: Self) -> Option<bool> {
        let less = |a: (i128, i128), b: (i128, i128)| (a.1 < b.0 || a.0 >= b.1).then_some(a.1 < b.0);
        let is_apart = |a: Self, b: Self| {
            a.unsigned.1 < b.unsigned.0 || a.signed.1 < b.signed.0 || a.ones & !b.possible != 0
        };
        let holds = match op {
            AluOp::ULT | AluOp::UGE => less(a.wide_unsigned(), b.wide_unsigned())?,
            AluOp::ILT | AluOp::IGE => less(a.wide_signed(), b.wide_signed())?,
            _ if is_apart(a, b) || is_apart(b, a) => false,
            _ => a.constant()? == b.constant()?,
        };
        Some(holds != matches!(op, AluOp::UGE | AluOp::IGE | AluOp::INE))
    }

    fn resized(self, op: AluOp, a: Self) -> Self {
        if op == AluOp::U2U {
            return self
                .with_unsigned(a.unsigned.0.into(), a.unsigned.1.into())
                .with_bits(a.ones, a.possible);
        }
        let extend = |bits| Literal::sign_extend(bits, a.bit_size) as u64;
        self.with_signed(a.signed.0.into(), a.signed.1.into()).with_bits(extend(a.ones), extend(a.possible))
    }

    fn field(self, offset: Self, count: Self) -> Self {
        let is_defined = offset.wide_unsigned().1 + count.wide_unsigned().1 <= self.bit_size.into();
        if is_defined { self.with_bits(0, Literal::all_ones(count.unsigned.1 as u8)) } else { self }
    }
}
