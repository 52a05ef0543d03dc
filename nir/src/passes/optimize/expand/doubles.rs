//! Division, roots and truncation of doubles, from additions, products and 32-bit operations.
//!
//! The operands are scaled to near 1 first, so nothing overflows on the way and denormals need no special care. A 32-bit
//! estimate has 21 good bits, and a Newton step makes that 42. A last step uses the exact residual, so a result is within
//! 0.501 ULP, or 1.5 ULP for `frsq`, and is exact wherever a double can hold it. That holds whether or not `ffma` is fused.
//!
//! For a zero, an infinity or a NaN the estimate is already right, and the steps are skipped.

use super::{Expander, SIGN};
use crate::passes::AluFeatures;
use crate::passes::target::arithmetic::Arithmetic;
use crate::{AluOp, Value};

expansions! {
    |e|
    FDIV(a, b) = divide(e, a, b);
    FRCP(a) = { let one = build!(e, [1.0]); divide(e, one, a) };
    FSQRT(a) = root(e, a, false);
    FRSQ(a) = root(e, a, true);
    FTRUNC(a) = truncate(e, a);
}

/// Whether a lacking op needs this module. It does not if the target has the op that its usual expansion is built from.
pub(super) fn replaces(target: &Arithmetic, op: AluOp) -> bool {
    let other = match op {
        AluOp::FDIV => AluOp::FRCP,
        AluOp::FRCP => AluOp::FDIV,
        AluOp::FSQRT => AluOp::FRSQ,
        AluOp::FRSQ => AluOp::FSQRT,
        AluOp::FTRUNC => AluOp::FFLOOR,
        _ => return false,
    };
    !target.has_at(other, 64)
}

/// The exponent's field in the high word, its lowest bit, and its bias.
const EXPONENT: u32 = 0x7ff << SHIFT;
const SHIFT: u32 = 20;
const BIAS: u32 = 1023;

/// `op` of `a`, computed in 32 bits.
fn estimate(e: &mut Expander<'_, '_>, op: AluOp, a: Value) -> Value {
    e.be_exact();
    e.carry_special_values(64);
    let narrow = build!(e, (F2F: 32, a));
    let result = e.b.alu(op, &[narrow]);
    build!(e, (F2F: 64, result))
}

/// `a - x * y` for a product that is close to `a`, without the error of rounding that product.
fn residual(e: &mut Expander<'_, '_>, a: Value, x: Value, y: Value) -> Value {
    let x = build!(e, (FNEG x));
    if e.target.has_feature(AluFeatures::FAST_MULTIPLY_ADD) && e.target.has_at(AluOp::FFMA_FUSED, 64) {
        return build!(e, (FFMA_FUSED x y a));
    }
    // Dekker's product: with 26 bits in each head, the products that matter are exact.
    let [(x_head, x_tail), (y_head, y_tail)] = [x, y].map(|whole| {
        let low = build!(e, (IAND (UNPACK_64_2X32_SPLIT_X whole) (word u32::MAX << 27)));
        let head = build!(e, (PACK_64_2X32_SPLIT low (UNPACK_64_2X32_SPLIT_Y whole)));
        (head, build!(e, (FSUB whole head)))
    });
    build!(e, (FFMA x_tail y_tail (FFMA x_tail y_head (FFMA x_head y_tail (FFMA x_head y_head a)))))
}

fn divide(e: &mut Expander<'_, '_>, a: Value, b: Value) -> Value {
    e.be_exact();
    let (n, d) = (build!(e, (FREXP_SIG a)), build!(e, (FREXP_SIG b)));
    let rough = estimate(e, AluOp::FRCP, d);
    let inverse = build!(e, (FFMA (FFMA (FNEG d) rough [1.0]) rough rough));
    let quotient = build!(e, (FMUL n inverse));
    let rest = residual(e, n, d, quotient);
    let scaled = build!(e, (LDEXP (FFMA rest inverse quotient) (ISUB (FREXP_EXP a) (FREXP_EXP b))));
    let special = build!(e, (FMUL n rough));
    let field = build!(e, (IAND (UNPACK_64_2X32_SPLIT_Y special) (word EXPONENT)));
    build!(e, (BCSEL (ULT (ISUB field (word 1)) (word EXPONENT - 1)) scaled special))
}

/// The square root or its inverse. The NaN that a negative operand gives as its estimate passes through the steps.
fn root(e: &mut Expander<'_, '_>, a: Value, is_inverse: bool) -> Value {
    e.be_exact();
    // `a` is `m * 4^power`, with `m` from 0.5 to 2.
    let (significand, exponent) = (build!(e, (FREXP_SIG a)), build!(e, (FREXP_EXP a)));
    let power = build!(e, (ISHR exponent (word 1)));
    let high =
        build!(e, (IADD (UNPACK_64_2X32_SPLIT_Y significand) (ISHL (IAND exponent (word 1)) (word SHIFT))));
    let m = e.with_high_word(significand, high);

    let rough = estimate(e, AluOp::FRSQ, m);
    let inverse = build!(e, (FFMA (FFMA (FMUL (FNEG m) rough) rough [1.0]) (FMUL rough [0.5]) rough));
    let (root, one) = (build!(e, (FMUL m inverse)), build!(e, [1.0]));
    let (near, rest, power, special) = match is_inverse {
        true => (inverse, residual(e, one, root, inverse), build!(e, (INEG power)), rough),
        false => (root, residual(e, m, root, root), power, m),
    };
    let scale = build!(e, (PACK_64_2X32_SPLIT (word 0) (ISHL (IADD power (word BIAS)) (word SHIFT))));
    let scaled = build!(e, (FMUL (FFMA rest (FMUL inverse [0.5]) near) scale));
    let is_special = build!(e, (IOR (IEQ (IAND high (word !SIGN)) (word 0)) (IEQ high (word EXPONENT))));
    build!(e, (BCSEL is_special special scaled))
}

/// Clears the bits that lie below the binary point.
fn truncate(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let (low, high) = (build!(e, (UNPACK_64_2X32_SPLIT_X a)), build!(e, (UNPACK_64_2X32_SPLIT_Y a)));
    let exponent = build!(e, (ISUB (USHR (IAND high (word EXPONENT)) (word SHIFT)) (word BIAS)));
    // A word keeps its top bits, whose number is clamped so that no shift is by 32.
    let fraction = build!(e, (USHR (word (1 << SHIFT) - 1) (UMIN exponent (word SHIFT))));
    let high = build!(e, (IAND high (BCSEL (ILT exponent (word 0)) (word SIGN) (INOT fraction))));
    let dropped = build!(e, (IMAX (ISUB (word SHIFT + 32) exponent) (word 0)));
    let kept = build!(e, (IAND low (ISHL (word u32::MAX) (UMIN dropped (word 31)))));
    build!(e, (PACK_64_2X32_SPLIT (BCSEL (ULT dropped (word 32)) kept (word 0)) high))
}
