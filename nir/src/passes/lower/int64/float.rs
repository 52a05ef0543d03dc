//! Conversions between pairs and floats. Each rounds only once.

use super::Pair;
use crate::{AluOp, Builder, Value};

const HIGH_UNIT: f64 = (1u64 << 32) as f64;

fn scaled(b: &mut Builder<'_>, value: Value, factor: f64) -> Value {
    let factor = b.imm_float(factor, b.shape(value).bit_size());
    b.fmul(value, factor)
}

pub(super) fn from_unsigned(b: &mut Builder<'_>, x: Pair, bit_size: u8) -> Value {
    if bit_size == 64 {
        let halves = x.map(|half| b.u2f(half, 64));
        let high = scaled(b, halves.high, HIGH_UNIT);
        return b.fadd(high, halves.low);
    }
    // The top 32 bits, with the lowest set if any below it is, round as the whole number does.
    let top_bit = b.ufind_msb(x.high);
    let excess = b.iadd_imm(top_bit, 1);
    let top = x.shift(b, AluOp::USHR, excess);
    let restored = top.shift(b, AluOp::ISHL, excess);
    let is_inexact = b.ine(restored.low, x.low);
    let sticky = b.b2i(is_inexact, 32);
    let significand = b.ior(top.low, sticky);
    let rounded = b.u2f(significand, bit_size);
    // With any excess, a 16-bit float has overflowed already.
    if bit_size == 16 { rounded } else { b.ldexp(rounded, excess) }
}

pub(super) fn from_signed(b: &mut Builder<'_>, x: Pair, bit_size: u8) -> Value {
    let (magnitude, sign_bits) = (x.magnitude(b), b.ishr_imm(x.high, 31));
    let (positive, unit) = (from_unsigned(b, magnitude, bit_size), b.ior_imm(sign_bits, 1));
    let sign = b.i2f(unit, bit_size);
    b.fmul(positive, sign)
}

pub(super) fn to_unsigned(b: &mut Builder<'_>, x: Value) -> Pair {
    if b.shape(x).bit_size() == 16 {
        let low = b.f2u(x, 32);
        return Pair::zero_extended(b, low);
    }
    let units = scaled(b, x, HIGH_UNIT.recip());
    let (high, bit_size) = (b.f2u(units, 32), b.shape(x).bit_size());
    let whole_units = b.u2f(high, bit_size);
    let taken = scaled(b, whole_units, HIGH_UNIT);
    let rest = b.fsub(x, taken);
    Pair { low: b.f2u(rest, 32), high }
}

pub(super) fn to_signed(b: &mut Builder<'_>, x: Value) -> Pair {
    let (zero, magnitude) = (b.imm(0, b.shape(x).bit_size()), b.fabs(x));
    let is_negative = b.flt(x, zero);
    to_unsigned(b, magnitude).negate_if(b, is_negative)
}
