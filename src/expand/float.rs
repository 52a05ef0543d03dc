//! GLSL's common functions of floats.

use nir::{AluFlags, AluOp, Builder, Literal, Value};

use super::{float_like, int_like, with_flags};

pub(crate) fn scale(b: &mut Builder<'_>, x: Value, factor: f64) -> Value {
    let factor = float_like(b, factor, x);
    b.fmul(x, factor)
}

/// 0 where `x < edge`, else 1.
pub(crate) fn step(b: &mut Builder<'_>, edge: Value, x: Value) -> Value {
    let (reached, bit_size) = (b.fgeu(x, edge), b.shape(x).bit_size());
    b.b2f(reached, bit_size)
}

pub(crate) fn smooth_step(b: &mut Builder<'_>, low: Value, high: Value, x: Value) -> Value {
    let (offset, width) = (b.fsub(x, low), b.fsub(high, low));
    let ratio = b.fdiv(offset, width);
    let t = b.fsat(ratio);
    let (three, twice) = (float_like(b, 3.0, x), b.fadd(t, t));
    let (squared, falling) = (b.fmul(t, t), b.fsub(three, twice));
    b.fmul(squared, falling)
}

/// The fraction and the whole part, both with the sign of `x`. An infinity's fraction is zero.
pub(crate) fn modf(b: &mut Builder<'_>, x: Value) -> [Value; 2] {
    let sign_bit = 1 << (b.shape(x).bit_size() - 1);
    let (sign_bit, zero) = (int_like(b, sign_bit, x), int_like(b, 0, x));
    let (magnitude, sign) = (b.fabs(x), b.iand(x, sign_bit));
    let (fraction, is_infinite) =
        (b.ffract(magnitude), with_flags(b, AluFlags::PRESERVE_INF, |b| b.fisinf(x)));
    let fraction = b.bcsel(is_infinite, zero, fraction);
    [b.ior(fraction, sign), b.ftrunc(x)]
}

/// `x` times 2 to the power of an integer of any size.
pub(crate) fn ldexp(b: &mut Builder<'_>, x: Value, mut exponent: Value) -> Value {
    if b.shape(exponent).bit_size() == 64 {
        let [low, high] = [i32::MIN, i32::MAX].map(|limit| b.imm(i64::from(limit) as u64, 64));
        exponent = clamp(b, [AluOp::IMIN, AluOp::IMAX], [exponent, low, high]);
    }
    let exponent = b.i2i(exponent, 32);
    b.ldexp(x, exponent)
}

/// `min(max(x, low), high)` by a pair of ops for floats or integers.
pub(crate) fn clamp(b: &mut Builder<'_>, [min, max]: [AluOp; 2], [x, low, high]: [Value; 3]) -> Value {
    let raised = b.alu(max, &[x, low]);
    b.alu(min, &[raised, high])
}

/// The median of three, by a pair of ops for floats or integers.
pub(crate) fn median(b: &mut Builder<'_>, [min, max]: [AluOp; 2], [x, y, z]: [Value; 3]) -> Value {
    let (low, high) = (b.alu(min, &[y, z]), b.alu(max, &[y, z]));
    clamp(b, [min, max], [x, low, high])
}

pub(crate) fn is_finite(b: &mut Builder<'_>, x: Value) -> Value {
    let (magnitude, infinity) = (b.fabs(x), float_like(b, f64::INFINITY, x));
    b.flt(magnitude, infinity)
}

/// Compares bits, so that the answer stands where denormals are flushed.
pub(crate) fn is_normal(b: &mut Builder<'_>, x: Value) -> Value {
    let infinity = Literal::float_bits(f64::INFINITY, b.shape(x).bit_size());
    let exponent = b.iand_imm(x, infinity);
    let (is_not_tiny, is_finite) = (b.ine_imm(exponent, 0), b.ine_imm(exponent, infinity));
    b.iand(is_not_tiny, is_finite)
}

pub(crate) fn is_unordered(b: &mut Builder<'_>, pair: [Value; 2]) -> Value {
    let [x, y] = pair.map(|operand| b.fisnan(operand));
    b.ior(x, y)
}
