//! Expansions of float arithmetic, rounding and comparisons.

use super::{Expander, fraction_bits};
use crate::{AluOp, Value};

expansions! {
    |e|
    FNEG(a) => (IXOR a {e.sign_bit()});
    FABS(a) => (IAND a {!e.sign_bit()});
    FSIGN(a) => (BCSEL (FLT [0.0] a) [1.0] (BCSEL (FLT a [0.0]) [-1.0] (IAND a {e.sign_bit()})));
    FSAT(a) => (FMIN (FMAX a [0.0]) [1.0]);
    FSUB(a, b) => (FADD a (FNEG b));
    FDIV(a, b) => (FMUL a (FRCP b));
    FRCP(a) => (FDIV [1.0] a);
    FRSQ(a) => (FRCP (FSQRT a));
    FSQRT(a) => (FRCP (FRSQ a));
    FFMA(a, b, c) if (e.has(AluOp::FFMA_FUSED)) => (FFMA_FUSED a b c);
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
    FQUANTIZE2F16(a) => (BCSEL (FLT (FABS a) [1.0 / 16384.0]) (IAND a {e.sign_bit()}) (F2F: 32, (F2F_RTNE: 16, a)));
    LDEXP(a, exponent) = ldexp(e, a, exponent);
    FREXP_SIG(a) = frexp(e, a).0;
    FREXP_EXP(a) = frexp(e, a).1;
    B2F(a) => (BCSEL a [1.0] [0.0]);

    FISNAN(a) => (ULT [f64::INFINITY] (IAND a {!e.sign_bit()}));
    FISINF(a) => (IEQ [f64::INFINITY] (IAND a {!e.sign_bit()}));
    FEQU(a, b) => (INOT (IOR (FLT a b) (FLT b a)));
    FNEO(a, b) => (IOR (FLT a b) (FLT b a));
    FLTU(a, b) => (INOT (FGE a b));
    FGEU(a, b) => (INOT (FLT a b));
    FNEU(a, b) => (INOT (FEQ a b));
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

/// Multiplies by three normal powers of two, which together span the whole range. The smallest step comes first, so
/// that only the last product can be a denormal that is not zero in the end.
fn ldexp(e: &mut Expander<'_, '_>, a: Value, exponent: Value) -> Value {
    e.be_exact();
    let (bits, bias) = (e.bits, exponent_bias(e.bits));
    let mut rest = exponent;
    let steps = [(); 3].map(|()| {
        let step = build!(e, (IMIN (IMAX rest (word 1u32.wrapping_sub(bias))) (word bias)));
        rest = build!(e, (ISUB rest step));
        step
    });
    steps.into_iter().rev().fold(a, |product, step| {
        build!(e, (FMUL product (ISHL (U2U: bits, (IADD step (word bias))) (word fraction_bits(bits)))))
    })
}

/// Denormals are scaled up first. Zeros, infinities and NaNs stay as they are, with the exponent 0.
fn frexp(e: &mut Expander<'_, '_>, a: Value) -> (Value, Value) {
    e.be_exact();
    let (shift, bias) = (fraction_bits(e.bits), exponent_bias(e.bits));
    let is_small = build!(e, (ULT (IAND a {!e.sign_bit()}) {1 << shift}));
    let normal = build!(e, (BCSEL is_small (FMUL a [(1u64 << shift) as f64]) a));
    let field = build!(e, (U2U: 32, (USHR (IAND normal {!e.sign_bit()}) (word shift))));
    let is_number = build!(e, (ULT (ISUB field (word 1)) (word 2 * bias)));
    let significand = build!(e, (IOR (IAND normal {e.sign_bit() | ((1 << shift) - 1)}) [0.5]));
    let exponent = build!(e, (ISUB field (BCSEL is_small (word bias - 1 + shift) (word bias - 1))));
    (build!(e, (BCSEL is_number significand a)), build!(e, (BCSEL is_number exponent (word 0))))
}
