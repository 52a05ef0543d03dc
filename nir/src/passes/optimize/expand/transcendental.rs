//! Expansions of the transcendental functions into `fexp2`, `flog2`, `fsin` and `fcos`.
//!
//! Halves are computed as 32-bit floats. Doubles are refused, as these formulas are not precise enough for them.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use super::Expander;
use crate::{AluFamily, AluOp, Value};

/// Whether an op is a transcendental function other than the two that all others are built from.
pub(super) fn expands(op: AluOp) -> bool {
    op.family() == AluFamily::Transcendental && !matches!(op, AluOp::FEXP2 | AluOp::FLOG2)
}

pub(super) fn expand(e: &mut Expander<'_, '_>, op: AluOp, operands: &[Value]) -> Option<Value> {
    if e.bits == 32 { formulas::expand(e, op, operands) } else { None }
}

mod formulas {
    use super::*;

    expansions! {
        |e|
        FEXP(a) => (FEXP2 (FMUL a [LOG2_E]));
        FLOG(a) => (FMUL (FLOG2 a) [LN_2]);
        FPOW(a, b) => (FEXP2 (FMUL (FLOG2 a) b));
        FTAN(a) => (FDIV (FSIN a) (FCOS a));
        FASIN(a) = { let side = other_side(e, a); angle(e, a, side) };
        FACOS(a) = { let side = other_side(e, a); angle(e, side, a) };
        FATAN(a) = { let one = build!(e, [1.0]); angle(e, a, one) };
        FATAN2(y, x) = angle(e, y, x);
        // Vulkan derives the precision of these two from just these formulas.
        FSINH(a) = { let large = build!(e, (FMUL (FSUB (FEXP a) (FEXP (FNEG a))) [0.5])); odd(e, a, 1.0 / 6.0, large) };
        FCOSH(a) => (FMUL (FADD (FEXP a) (FEXP (FNEG a))) [0.5]);
        FTANH(a) = tanh(e, a);
        FASINH(a) = asinh(e, a);
        FACOSH(a) => (BCSEL (FLT [HUGE] a) (FADD (FLOG a) [LN_2]) (FLOG (FADD a (FSQRT (FMUL (FADD a [-1.0]) (FADD a [1.0]))))));
        FATANH(a) = { let large = build!(e, (FMUL (FLOG (FDIV (FADD [1.0] a) (FSUB [1.0] a))) [0.5])); odd(e, a, 1.0 / 3.0, large) };
    }
}

/// From here on, 1 is lost when it is added to the square, which may also overflow.
const HUGE: f64 = 8192.0;

/// `atan(x) / x` as a polynomial in `x * x`, highest power first. It interpolates at the nine Chebyshev nodes of
/// [0, 1], and its relative error there is below 2e-8.
const ATAN: [f64; 9] = [
    0.002766284,
    -0.015731249,
    0.042137624,
    -0.074568548,
    0.106183706,
    -0.141977978,
    0.199918720,
    -0.333330367,
    0.999999982,
];

/// `sqrt(1 - a * a)`, without cancellation near 1.
fn other_side(e: &mut Expander<'_, '_>, a: Value) -> Value {
    build!(e, (FSQRT (FMUL (FSUB [1.0] a) (FADD [1.0] a))))
}

/// Reflects the point into the first octant, and its angle back.
fn angle(e: &mut Expander<'_, '_>, y: Value, x: Value) -> Value {
    let (height, width) = (build!(e, (FABS y)), build!(e, (FABS x)));
    let is_steep = build!(e, (FLT width height));
    let (short, long) = (build!(e, (BCSEL is_steep width height)), build!(e, (BCSEL is_steep height width)));
    // A division may give 0 for a very large divisor.
    let scale = build!(e, (BCSEL (FLT [1e30] long) [0.25] [1.0]));
    let quotient = build!(e, (FDIV (FMUL short scale) (FMUL long scale)));
    let slope = build!(e, (BCSEL (FEQ short long) (BCSEL (FEQ long [0.0]) [0.0] [1.0]) quotient));
    let square = build!(e, (FMUL slope slope));
    let ratio = ATAN[1..].iter().fold(build!(e, [ATAN[0]]), |sum, &next| build!(e, (FFMA sum square [next])));
    let in_octant = build!(e, (FMUL ratio slope));
    let in_quadrant = build!(e, (BCSEL is_steep (FSUB [FRAC_PI_2] in_octant) in_octant));
    let magnitude = build!(e, (BCSEL (ILT x {0}) (FSUB [PI] in_quadrant) in_quadrant));
    e.copy_sign(magnitude, y)
}

/// An odd function whose formula cancels near 0, where it is `a + cubic * a^3` instead.
fn odd(e: &mut Expander<'_, '_>, a: Value, cubic: f64, formula: Value) -> Value {
    build!(e, (BCSEL (FLT (FABS a) [1.0 / 32.0]) (FMUL a (FFMA (FMUL a a) [cubic] [1.0])) formula))
}

/// The exponential is of a negative number, so it cannot overflow.
fn tanh(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let decay = build!(e, (FEXP (FMUL (FABS a) [-2.0])));
    let magnitude = build!(e, (FDIV (FSUB [1.0] decay) (FADD [1.0] decay)));
    let formula = e.copy_sign(magnitude, a);
    odd(e, a, -1.0 / 3.0, formula)
}

fn asinh(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let size = build!(e, (FABS a));
    let magnitude = build!(e, (BCSEL (FLT [HUGE] size) (FADD (FLOG size) [LN_2]) (FLOG (FADD size (FSQRT (FFMA a a [1.0]))))));
    let formula = e.copy_sign(magnitude, a);
    odd(e, a, -1.0 / 6.0, formula)
}
