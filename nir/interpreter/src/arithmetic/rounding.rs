//! The rounding and denormal modes of a shader. Folding always rounds to nearest and keeps denormals, so its result is
//! corrected here.

use nir::{AluClass, AluOp, FloatControls, Literal, Properties, Shape};

use super::FloatOp;
use crate::value::mask;

pub(super) fn fraction_bits(bit_size: u8) -> u8 {
    match bit_size {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// The float with any denormal replaced by a zero of the same sign.
pub(super) fn flushed(bits: u64, bit_size: u8) -> u64 {
    let magnitude = mask(bit_size - 1);
    if bits & magnitude <= mask(fraction_bits(bit_size)) { bits & !magnitude } else { bits }
}

pub(super) fn flush(floats: &Literal, controls: FloatControls) -> Literal {
    if !controls.contains(FloatControls::DENORM_FLUSH_TO_ZERO) {
        return *floats;
    }
    Literal::new(floats.shape(), floats.components().map(|bits| flushed(bits, floats.shape().bit_size())))
}

/// Computes an op under the shader's modes.
pub(super) fn compute(operation: &FloatOp<'_>, shape: Shape, properties: &Properties) -> Option<Literal> {
    // The halves in a packed word obey the modes of 16-bit floats.
    let halves = Shape::new(16, 2);
    match operation.op {
        AluOp::PACK_HALF_2X16 => {
            let narrow = round(&FloatOp { op: AluOp::F2F, ..*operation }, halves, properties)?;
            AluOp::PACK_32_2X16.fold(shape, &[narrow])
        }
        AluOp::UNPACK_HALF_2X16 => {
            let narrow = AluOp::UNPACK_32_2X16.fold(halves, operation.operands)?;
            AluOp::F2F.fold(shape, &[flush(&narrow, properties.float_controls(16))])
        }
        _ => round(operation, shape, properties),
    }
}

fn round(operation: &FloatOp<'_>, shape: Shape, properties: &Properties) -> Option<Literal> {
    let mut result = operation.op.fold(shape, operation.operands)?;
    if operation.op.result().class() != AluClass::Float {
        return Some(result);
    }
    let controls = properties.float_controls(shape.bit_size());
    if controls.contains(FloatControls::ROUND_TO_ZERO) {
        // Where the nearest float lies beyond the true result, its neighbour towards zero has the bits minus one.
        let overshoots =
            |at| residual(operation, &result, at).is_some_and(|it| it * result.float(at).signum() < 0.0);
        result = Literal::new(
            shape,
            (0..shape.components()).map(|at| result.bits(at) - u64::from(overshoots(at))),
        );
    }
    Some(flush(&result, controls))
}

/// A number with the sign of the true result minus the rounded one, for the ops that Vulkan has correctly rounded in the
/// shader's mode. It is 0 if the result is exact.
pub(super) fn residual(operation: &FloatOp<'_>, result: &Literal, at: u8) -> Option<f64> {
    let (operand, rounded) = (|position: usize| operation.operands[position].float(at), result.float(at));
    let of_integer =
        |integer: i128| if rounded.is_finite() { (integer - rounded as i128) as f64 } else { -rounded };
    // The true result is `high + low`.
    let (high, low) = match operation.op {
        AluOp::FADD => two_sum(operand(0), operand(1)),
        AluOp::FSUB => two_sum(operand(0), -operand(1)),
        AluOp::FFRACT => two_sum(operand(0), -operand(0).floor()),
        AluOp::FMUL => two_product(operand(0), operand(1)),
        AluOp::FFMA | AluOp::FFMA_FUSED => {
            let (product, product_error) = two_product(operand(0), operand(1));
            let (sum, sum_error) = two_sum(product, operand(2));
            (sum, sum_error + product_error)
        }
        AluOp::F2F => (operand(0), 0.0),
        AluOp::I2F => return Some(of_integer(operation.operands[0].int(at).into())),
        AluOp::U2F => return Some(of_integer(operation.operands[0].bits(at).into())),
        _ => return None,
    };
    Some(match rounded.is_finite() {
        true => (high - rounded) + low,
        // An infinity or a NaN is exact if an operand was one. Otherwise the operation overflowed.
        false if (0..operation.operands.len()).all(|position| operand(position).is_finite()) => -rounded,
        false => 0.0,
    })
}

/// Knuth's error-free sum: the rounded sum and what it lacks.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let part_of_b = sum - a;
    (sum, (a - (sum - part_of_b)) + (b - part_of_b))
}

fn two_product(a: f64, b: f64) -> (f64, f64) {
    (a * b, a.mul_add(b, -(a * b)))
}
