//! The halves of a 64-bit scalar or vector, and the simple arithmetic on them.

use crate::{AluOp, Builder, Value};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) low: Value,
    pub(super) high: Value,
}

/// The low (0) or high (1) half. It looks through a join, so that lowered instructions read each other directly.
pub(super) fn half(b: &mut Builder<'_>, value: Value, which: u8) -> Value {
    let components = b.shape(value).components();
    match b.as_alu(value) {
        Some(join) if join.op() == AluOp::PACK_64_2X32_SPLIT => {
            b.swizzled(join.src(which.into()), components)
        }
        _ if which == 0 => b.unpack_64_2x32_split_x(value),
        _ => b.unpack_64_2x32_split_y(value),
    }
}

impl Pair {
    pub(super) fn split(b: &mut Builder<'_>, value: Value) -> Self {
        Self { low: half(b, value, 0), high: half(b, value, 1) }
    }

    pub(super) fn join(self, b: &mut Builder<'_>) -> Value {
        b.pack_64_2x32_split(self.low, self.high)
    }

    pub(super) fn zero_extended(b: &mut Builder<'_>, low: Value) -> Self {
        Self { low, high: b.imm_splat(b.shape(low), 0) }
    }

    /// A constant with as many components as this pair.
    pub(super) fn constant(self, b: &mut Builder<'_>, bits: u64) -> Self {
        let shape = b.shape(self.low);
        Self { low: b.imm_splat(shape, bits), high: b.imm_splat(shape, bits >> 32) }
    }

    pub(super) fn map(self, mut map: impl FnMut(Value) -> Value) -> Self {
        Self { low: map(self.low), high: map(self.high) }
    }

    pub(super) fn zip(self, other: Self, mut combine: impl FnMut(Value, Value) -> Value) -> Self {
        Self { low: combine(self.low, other.low), high: combine(self.high, other.high) }
    }

    pub(super) fn select(b: &mut Builder<'_>, condition: Value, then: Self, otherwise: Self) -> Self {
        then.zip(otherwise, |then, otherwise| b.bcsel(condition, then, otherwise))
    }

    pub(super) fn add(self, b: &mut Builder<'_>, other: Self) -> Self {
        let (sum, carry) = (self.zip(other, |x, y| b.iadd(x, y)), b.uadd_carry(self.low, other.low));
        Self { high: b.iadd(sum.high, carry), ..sum }
    }

    pub(super) fn subtract(self, b: &mut Builder<'_>, other: Self) -> Self {
        let (difference, borrow) = (self.zip(other, |x, y| b.isub(x, y)), b.usub_borrow(self.low, other.low));
        Self { high: b.isub(difference.high, borrow), ..difference }
    }

    pub(super) fn negate(self, b: &mut Builder<'_>) -> Self {
        self.constant(b, 0).subtract(b, self)
    }

    pub(super) fn negate_if(self, b: &mut Builder<'_>, condition: Value) -> Self {
        let negated = self.negate(b);
        Self::select(b, condition, negated, self)
    }

    pub(super) fn magnitude(self, b: &mut Builder<'_>) -> Self {
        let is_negative = self.is_negative(b);
        self.negate_if(b, is_negative)
    }

    pub(super) fn is_negative(self, b: &mut Builder<'_>) -> Value {
        b.ilt_imm(self.high, 0)
    }

    pub(super) fn is_nonzero(self, b: &mut Builder<'_>) -> Value {
        let bits = b.ior(self.low, self.high);
        b.ine_imm(bits, 0)
    }

    /// `order` is `ilt` or `ult`.
    pub(super) fn less(self, b: &mut Builder<'_>, order: AluOp, other: Self) -> Value {
        let (by_low, by_high) = (b.ult(self.low, other.low), b.alu(order, &[self.high, other.high]));
        let is_tied = b.ieq(self.high, other.high);
        b.bcsel(is_tied, by_low, by_high)
    }

    /// `op` is `find_lsb` or `ufind_msb`.
    pub(super) fn find_bit(self, b: &mut Builder<'_>, op: AluOp) -> Value {
        let found = self.map(|half| b.alu(op, &[half]));
        // An or adds 32 to a position and keeps the -1 that means none.
        let in_high = b.ior_imm(found.high, 32);
        if op == AluOp::FIND_LSB { b.umin(found.low, in_high) } else { b.imax(found.low, in_high) }
    }

    /// `op` is `ishl`, `ishr` or `ushr`. The count is taken modulo 64, and no half is shifted by 32 or more.
    pub(super) fn shift(self, b: &mut Builder<'_>, op: AluOp, count: Value) -> Self {
        let is_left = op == AluOp::ISHL;
        // Bits move from the giving half into the taking one.
        let (giver, taker) = if is_left { (self.low, self.high) } else { (self.high, self.low) };
        let (along, against) = if is_left { (AluOp::ISHL, AluOp::USHR) } else { (AluOp::USHR, AluOp::ISHL) };
        let (within, one, last) = (b.iand_imm(count, 31), b.imm_u32(1), b.imm_u32(31));
        let (all_but_one, rest) = (b.alu(against, &[giver, one]), b.isub(last, within));
        let (given, kept) = (b.alu(against, &[all_but_one, rest]), b.alu(along, &[taker, within]));
        let (near_giver, near_taker) = (b.alu(op, &[giver, within]), b.ior(kept, given));
        let fill = if op == AluOp::ISHR { b.ishr(giver, last) } else { b.imm_u32(0) };
        let across = b.iand_imm(count, 32);
        let is_far = b.ine_imm(across, 0);
        let (giver, taker) = (b.bcsel(is_far, fill, near_giver), b.bcsel(is_far, near_giver, near_taker));
        if is_left { Self { low: giver, high: taker } } else { Self { low: taker, high: giver } }
    }

    /// The lowest `count` bits, extended. The count may be 0 or 64.
    fn low_bits(self, b: &mut Builder<'_>, is_signed: bool, count: Value) -> Self {
        let (unused, is_empty, zero) = (b.ineg(count), b.ieq_imm(count, 0), self.constant(b, 0));
        let down = if is_signed { AluOp::ISHR } else { AluOp::USHR };
        let field = self.shift(b, AluOp::ISHL, unused).shift(b, down, unused);
        Self::select(b, is_empty, zero, field)
    }

    pub(super) fn extract(self, b: &mut Builder<'_>, is_signed: bool, offset: Value, count: Value) -> Self {
        self.shift(b, AluOp::USHR, offset).low_bits(b, is_signed, count)
    }

    pub(super) fn insert(self, b: &mut Builder<'_>, bits: Self, offset: Value, count: Value) -> Self {
        let changes = self.shift(b, AluOp::USHR, offset).zip(bits, |old, new| b.ixor(old, new));
        let in_place = changes.low_bits(b, false, count).shift(b, AluOp::ISHL, offset);
        self.zip(in_place, |old, change| b.ixor(old, change))
    }
}
