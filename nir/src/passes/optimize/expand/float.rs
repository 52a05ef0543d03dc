//! Expansions of float arithmetic, rounding and comparisons.

use super::{Expander, FloatDemands, SIGN, fraction_bits};
use crate::{AluOp, FloatControls, Value};

expansions! {
    |e|
    FNEG(a) if (e.bits == 16 || flushes(e)) => (FMUL a [-1.0]);
    FNEG(a) = { let high = e.high_word(a); let high = build!(e, (IXOR high (word SIGN))); e.with_high_word(a, high) };
    FABS(a) = abs(e, a);
    FSIGN(a) = sign(e, a);
    FSAT(a) => (FMIN (FMAX a [0.0]) [1.0]);
    FMIN(a, b) = extreme(e, a, b, false);
    FMAX(a, b) = extreme(e, a, b, true);
    FSUB(a, b) => (FADD a (FNEG b));
    FDIV(a, b) => (FMUL a (FRCP b));
    FRCP(a) => (FDIV [1.0] a);
    FRSQ(a) => (FRCP (FSQRT a));
    FSQRT(a) => (FRCP (FRSQ a));
    FFMA(a, b, c) => (FADD (FMUL a b) c);
    FLRP(a, b, t) => (FADD (FMUL a (FSUB [1.0] t)) (FMUL b t));
    FMOD(a, b) => (FSUB a (FMUL b (FFLOOR (FDIV a b))));
    FREM(a, b) => (FSUB a (FMUL b (FTRUNC (FDIV a b))));
    FDOT2(a, b) = dot(e, a, b);
    FDOT3(a, b) = dot(e, a, b);
    FDOT4(a, b) = dot(e, a, b);
    FDOT8(a, b) = dot(e, a, b);
    FDOT16(a, b) = dot(e, a, b);

    FFRACT(a) => (FSUB a (FFLOOR a));
    FFLOOR(a) = floor(e, a);
    FCEIL(a) => (FNEG (FFLOOR (FNEG a)));
    FTRUNC(a) = { let whole = build!(e, (FFLOOR (FABS a))); e.copy_sign(whole, a) };
    FROUND_EVEN(a) = round_even(e, a);
    LDEXP(a, exponent) = ldexp(e, a, exponent);
    FREXP_SIG(a) = frexp(e, a).0;
    FREXP_EXP(a) = frexp(e, a).1;
    B2F(a) => (BCSEL a [1.0] [0.0]);

    FISNAN(a) = compare_with_infinity(e, AluOp::ULT, a);
    FISINF(a) = compare_with_infinity(e, AluOp::IEQ, a);
    FEQU(a, b) => (INOT (IOR (FLT a b) (FLT b a)));
    FNEO(a, b) => (IOR (FLT a b) (FLT b a));
    FLTU(a, b) => (INOT (FGE a b));
    FGEU(a, b) => (INOT (FLT a b));
    FNEU(a, b) => (INOT (FEQ a b));
}

/// The operations whose expansions handle the bits of a float, which they do only at 32 and 64 bits.
pub(super) const ON_BITS: [AluOp; 11] = [
    AluOp::FMIN,
    AluOp::FMAX,
    AluOp::FABS,
    AluOp::FSIGN,
    AluOp::FTRUNC,
    AluOp::FROUND_EVEN,
    AluOp::LDEXP,
    AluOp::FREXP_SIG,
    AluOp::FREXP_EXP,
    AluOp::FISNAN,
    AluOp::FISINF,
];

/// Whether a denormal result must become zero, which takes float arithmetic.
fn flushes(e: &Expander<'_, '_>) -> bool {
    e.has_control(e.bits, FloatControls::DENORM_FLUSH_TO_ZERO)
}

fn abs(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let high = e.high_word(a);
    let high = build!(e, (IAND high (word !SIGN)));
    let magnitude = e.with_high_word(a, high);
    if flushes(e) { build!(e, (FMUL magnitude [1.0])) } else { magnitude }
}

fn sign(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let zero = build!(e, [0.0]);
    let signed_zero = e.copy_sign(zero, a);
    build!(e, (BCSEL (FLT zero a) [1.0] (BCSEL (FLT a zero) [-1.0] signed_zero)))
}

/// The minimum or the maximum. NaNs and the order of the two zeros cost more, and count only where they are demanded.
fn extreme(e: &mut Expander<'_, '_>, a: Value, b: Value, is_maximum: bool) -> Value {
    let (lower, upper) = if is_maximum { (b, a) } else { (a, b) };
    let mut takes_a = build!(e, (FLT lower upper));
    if e.demands.contains(FloatDemands::NAN) {
        takes_a = build!(e, (IOR takes_a (FISNAN b)));
    }
    if e.demands.contains(FloatDemands::SIGNED_ZERO) {
        let high = e.high_word(lower);
        takes_a = build!(e, (IOR takes_a (IAND (FEQ a b) (ILT high (word 0)))));
    }
    let chosen = build!(e, (BCSEL takes_a a b));
    if flushes(e) { build!(e, (FMUL chosen [1.0])) } else { chosen }
}

/// Compares infinity with the magnitude, as integers. One bit stands for the low word of a double.
fn compare_with_infinity(e: &mut Expander<'_, '_>, comparison: AluOp, a: Value) -> Value {
    let high = e.high_word(a);
    let mut magnitude = build!(e, (IAND high (word !SIGN)));
    if e.bits == 64 {
        magnitude = build!(e, (IOR magnitude (UMIN (UNPACK_64_2X32_SPLIT_X a) (word 1))));
    }
    let infinity = e.b.imm_u32((2 * exponent_bias(e.bits) + 1) << exponent_shift(e.bits));
    e.b.alu(comparison, &[infinity, magnitude])
}

fn dot(e: &mut Expander<'_, '_>, a: Value, b: Value) -> Value {
    let product = |e: &mut Expander<'_, '_>, at| {
        let (x, y) = (e.b.channel(a, at), e.b.channel(b, at));
        build!(e, (FMUL x y))
    };
    (1..e.b.shape(a).components()).fold(product(e, 0), |sum, at| {
        let term = product(e, at);
        build!(e, (FADD sum term))
    })
}

fn floor(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let whole = build!(e, (FTRUNC a));
    build!(e, (BCSEL (FLT a whole) (FADD whole [-1.0]) whole))
}

/// Works on the magnitude, where the fraction is exact, and does not depend on the rounding mode.
fn round_even(e: &mut Expander<'_, '_>, a: Value) -> Value {
    e.be_exact();
    let magnitude = build!(e, (FABS a));
    let whole = build!(e, (FFLOOR magnitude));
    let (fraction, half) = (build!(e, (FSUB magnitude whole)), build!(e, (FMUL whole [0.5])));
    let goes_up = build!(e, (IOR (FLT [0.5] fraction) (IAND (FEQ fraction [0.5]) (FLT (FFLOOR half) half))));
    let rounded = build!(e, (BCSEL goes_up (FADD whole [1.0]) whole));
    e.copy_sign(rounded, a)
}

fn exponent_bias(bit_size: u8) -> u32 {
    (1 << (u32::from(bit_size) - fraction_bits(bit_size) - 2)) - 1
}

/// Where the exponent lies in the high word of a 32- or 64-bit float.
fn exponent_shift(bit_size: u8) -> u32 {
    fraction_bits(bit_size) % 32
}

/// Multiplies by three normal powers of two, which together span the whole range. The smallest step comes first, so
/// that only the last product can be a denormal that is not zero in the end.
fn ldexp(e: &mut Expander<'_, '_>, a: Value, exponent: Value) -> Value {
    e.be_exact();
    let (shift, bias) = (exponent_shift(e.bits), exponent_bias(e.bits));
    let mut rest = exponent;
    let steps = [(); 3].map(|()| {
        let step = build!(e, (IMIN (IMAX rest (word 1u32.wrapping_sub(bias))) (word bias)));
        rest = build!(e, (ISUB rest step));
        step
    });
    steps.into_iter().rev().fold(a, |product, step| {
        let (zero, high) = (build!(e, [0.0]), build!(e, (ISHL (IADD step (word bias)) (word shift))));
        let power = e.with_high_word(zero, high);
        build!(e, (FMUL product power))
    })
}

/// Denormals are scaled up first. Zeros, infinities and NaNs stay as they are, with the exponent 0.
fn frexp(e: &mut Expander<'_, '_>, a: Value) -> (Value, Value) {
    e.be_exact();
    let (scale, shift, bias) = (fraction_bits(e.bits), exponent_shift(e.bits), exponent_bias(e.bits));
    let high = e.high_word(a);
    let is_small = build!(e, (ULT (IAND high (word !SIGN)) (word 1 << shift)));
    let normal = build!(e, (BCSEL is_small (FMUL a [(1u64 << scale) as f64]) a));
    let high = e.high_word(normal);
    let field = build!(e, (USHR (IAND high (word !SIGN)) (word shift)));
    let is_number = build!(e, (ULT (ISUB field (word 1)) (word 2 * bias)));
    let halved = build!(e, (IOR (IAND high (word SIGN | ((1 << shift) - 1))) (word (bias - 1) << shift)));
    let high = build!(e, (BCSEL is_number halved high));
    let exponent = build!(e, (ISUB field (BCSEL is_small (word bias - 1 + scale) (word bias - 1))));
    (e.with_high_word(normal, high), build!(e, (BCSEL is_number exponent (word 0))))
}
