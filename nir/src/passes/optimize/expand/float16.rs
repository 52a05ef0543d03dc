//! Arithmetic on 16-bit floats, done in 32 bits and converted back after each op.
//!
//! That conversion applies the rounding mode and the denormal mode of 16-bit floats. Those of 32-bit floats do not matter,
//! because no half and no product of halves is a 32-bit denormal.
//!
//! Rounding twice is harmless for most ops, since 24 bits are more than twice 11. Where it is not, the first rounding is
//! *to odd*: an inexact result gets its last bit set, so that it never looks like a tie or like an exact half.

use super::{Expander, SIGN};
use crate::{AluClass, AluFamily, AluOp, AluType, FloatControls, Value};

pub(super) fn expand(e: &mut Expander<'_, '_>, op: AluOp, operands: &[Value], result_bits: u8) -> Value {
    let rounds_to_zero = e.has_control(16, FloatControls::ROUND_TO_ZERO);
    if rounds_to_zero || e.has_control(16, FloatControls::ROUND_TO_EVEN) {
        e.be_exact();
    }
    e.carry_special_values(16);
    let widen = |(ty, &operand): (AluType, &Value)| match (ty.class, e.b.shape(operand).bit_size()) {
        (AluClass::Float, 16) => e.b.f2f(operand, 32),
        _ => operand,
    };
    let operands: Vec<Value> = op.sources().zip(operands).map(widen).collect();
    let narrows = op.result().class == AluClass::Float && result_bits == 16;
    let wide = match (op, &operands[..]) {
        (AluOp::F2F | AluOp::F2F_RTNE | AluOp::F2F_RTZ, &[a]) => {
            let single = if e.bits == 64 { narrow_to_odd(e, a) } else { a };
            return e.b.convert(op, single, result_bits);
        }
        (_, &[a]) if op.family() == AluFamily::Conversion => {
            e.b.convert(op, a, if narrows { 32 } else { result_bits })
        }
        (AluOp::FADD, &[a, b]) if rounds_to_zero => sum_to_odd(e, a, b),
        (AluOp::FSUB, &[a, b]) if rounds_to_zero => {
            let negated = build!(e, (FNEG b));
            sum_to_odd(e, a, negated)
        }
        (AluOp::FFMA_FUSED, &[a, b, c]) => {
            e.be_exact();
            let product = build!(e, (FMUL a b));
            sum_to_odd(e, product, c)
        }
        _ => e.b.alu(op, &operands),
    };
    if narrows { e.b.f2f(wide, 16) } else { wide }
}

/// Rounds to odd, given a neighbour of the true result and whether that lies nearer to zero or farther from it.
fn to_odd(e: &mut Expander<'_, '_>, rounded: Value, is_inexact: Value, overshoots: Value) -> Value {
    build!(e, (BCSEL is_inexact (IOR (ISUB rounded (B2I: 32, overshoots)) (word 1)) rounded))
}

fn narrow_to_odd(e: &mut Expander<'_, '_>, double: Value) -> Value {
    e.be_exact();
    let rounded = build!(e, (F2F: 32, double));
    let (size, rounded_size) = (build!(e, (FABS double)), build!(e, (FABS (F2F: 64, rounded))));
    let overshoots = build!(e, (FLT size rounded_size));
    let is_inexact = build!(e, (IOR overshoots (FLT rounded_size size)));
    to_odd(e, rounded, is_inexact, overshoots)
}

/// Finds the error by Knuth's two-sum. It is a NaN if an operand is not finite.
fn sum_to_odd(e: &mut Expander<'_, '_>, a: Value, b: Value) -> Value {
    let sum = build!(e, (FADD a b));
    let part_of_b = build!(e, (FSUB sum a));
    let error = build!(e, (FADD (FSUB a (FSUB sum part_of_b)) (FSUB b part_of_b)));
    let is_inexact = build!(e, (ULT (ISUB (IAND error (word !SIGN)) (word 1)) (word f32::MAX.to_bits())));
    let overshoots = build!(e, (ILT (IXOR error sum) (word 0)));
    to_odd(e, sum, is_inexact, overshoots)
}
