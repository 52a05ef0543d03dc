//! Random choices among the results that the IR allows a float operation.
//!
//! A comparison runs a shader several times with such noise, to learn how far each of its results may move. The noise is
//! a little larger than what an implementation may do, so that a few runs span whatever a correct pass can cause.

use nir::{AluClass, AluFamily, AluFlags, AluOp, FloatControls, Literal};

use super::FloatOp;
use super::rounding::{flushed, fraction_bits, residual};
use crate::random::Random;
use crate::value::{Scalar, Vector, float_value, mask};

/// The error of a result, in units in the last place (ULP).
#[derive(Clone, Copy)]
struct Precision {
    relative: f64,
    /// In ULP of 1.0, for functions whose error does not shrink with their result.
    absolute: f64,
}

/// What one rounding more or less may do.
const ROUNDING: Precision = Precision { relative: 2.0, absolute: 0.0 };
/// The ULP of a 32-bit float in one ULP of a 16-bit float.
const RELAXED_ULP: f64 = 8192.0;

/// The precision of the ops that are only approximate, after Vulkan's table "Precision of Individual Operations".
fn approximation(op: AluOp, bit_size: u8) -> Option<Precision> {
    let coarse = if bit_size == 16 { 8.0 } else { 4096.0 };
    let (relative, absolute) = match (op.family(), op) {
        (_, AluOp::FEXP | AluOp::FEXP2 | AluOp::FPOW) => (16.0, 0.0),
        (_, AluOp::FLOG | AluOp::FLOG2) => (4.0, 8.0),
        (AluFamily::Transcendental, _) => (coarse, coarse),
        (AluFamily::Dot | AluFamily::FloatPacking, _) => (2.0, 0.0),
        (_, AluOp::FFMA | AluOp::FLRP | AluOp::FMOD | AluOp::FREM) => (2.0, 0.0),
        (_, AluOp::FDIV | AluOp::FRCP | AluOp::FSQRT | AluOp::FRSQ) => (4.0, 0.0),
        _ => return None,
    };
    Some(Precision { relative, absolute })
}

/// Moves a float by about its precision, in either direction.
fn shift(random: &mut Random, bits: u64, bit_size: u8, precision: Precision, flags: AluFlags) -> u64 {
    let value = float_value(bits, bit_size);
    let is_relaxed = flags.contains(AluFlags::RELAXED_PRECISION) && bit_size == 32;
    let relative = if is_relaxed { precision.relative.max(RELAXED_ULP) } else { precision.relative };
    let ulp = 0.5f64.powi(fraction_bits(bit_size).into());
    let distance = (value.abs() * relative + precision.absolute) * ulp * random.pick([-1.0, -0.5, 0.5, 1.0]);
    if distance == 0.0 || !value.is_finite() { bits } else { Literal::float_bits(value + distance, bit_size) }
}

/// An op that is defined by a formula may round any of its terms, which is the same as computing it on slightly different
/// operands. That also covers cancellation, and the jumps of `fmod`.
///
/// Likewise, a sum that is fused with a product sees that product unrounded, even where another use sees it rounded. Values
/// do not say where they come from, so any operand that needs one of its last two bits counts as a rounded product.
/// One bit would not do, because the noise on a product may clear it in every variation.
pub(super) fn disturb_operand(
    random: &mut Random,
    op: AluOp,
    flags: AluFlags,
    operand: &Literal,
    controls: FloatControls,
) -> Literal {
    let bit_size = operand.shape().bit_size();
    let is_approximate = approximation(op, bit_size).is_some() || flags.contains(AluFlags::RELAXED_PRECISION);
    let may_be_fused = matches!(op, AluOp::FADD | AluOp::FSUB) && !flags.contains(AluFlags::EXACT);
    let components = operand.components().map(|bits| {
        let bits = maybe_flush(random, bits, bit_size, controls);
        if is_approximate || may_be_fused && bits & 0b11 != 0 {
            shift(random, bits, bit_size, ROUNDING, flags)
        } else {
            bits
        }
    });
    Literal::new(operand.shape(), components)
}

fn maybe_flush(random: &mut Random, bits: u64, bit_size: u8, controls: FloatControls) -> u64 {
    if !controls.contains(FloatControls::DENORM_PRESERVE) && random.coin() {
        flushed(bits, bit_size)
    } else {
        bits
    }
}

pub(super) fn disturb_result(
    random: &mut Random,
    operation: &FloatOp<'_>,
    result: &Literal,
    controls: FloatControls,
) -> Vector {
    let bit_size = result.shape().bit_size();
    Vector::from_fn(result.shape(), |at| {
        if meets_special_value(operation, result, at) || divides_out_of_range(operation, at) {
            Scalar::undefined(bit_size)
        } else if operation.op.result().class() == AluClass::Float {
            Scalar::new(disturb_float(random, operation, result, at, controls))
        } else {
            Scalar::new(result.bits(at))
        }
    })
}

/// Whether the operation takes or gives a NaN or an infinity that it need not handle. An approximation is only bound
/// to its precision on finite numbers.
fn meets_special_value(operation: &FloatOp<'_>, result: &Literal, at: u8) -> bool {
    let FloatOp { op, flags, operands } = *operation;
    let kept = if approximation(op, 32).is_some() { AluFlags::empty() } else { flags };
    let is_special = |value: f64| {
        value.is_nan() && !kept.contains(AluFlags::PRESERVE_NAN)
            || value.is_infinite() && !kept.contains(AluFlags::PRESERVE_INF)
    };
    let all = op.sources().zip(operands).chain([(op.result(), result)]);
    all.filter(|(ty, _)| ty.class() == AluClass::Float).any(|(_, floats)| {
        let mut read = if op.is_per_component() { at..at + 1 } else { 0..floats.shape().components() };
        read.any(|component| is_special(floats.float(component)))
    })
}

/// Vulkan gives a division a precision only where the divisor and its reciprocal are normal numbers. A remainder inherits
/// that, and the overflow of its quotient.
fn divides_out_of_range(operation: &FloatOp<'_>, at: u8) -> bool {
    let (AluOp::FDIV | AluOp::FMOD | AluOp::FREM, [dividend, divisor]) = (operation.op, operation.operands)
    else {
        return false;
    };
    let bit_size = divisor.shape().bit_size();
    let least = float_value(1 << fraction_bits(bit_size), bit_size);
    let quotient = Literal::float_bits(dividend.float(at) / divisor.float(at), bit_size);
    !(least..=least.recip()).contains(&divisor.float(at).abs())
        || float_value(quotient, bit_size).is_infinite()
}

fn disturb_float(
    random: &mut Random,
    operation: &FloatOp<'_>,
    result: &Literal,
    at: u8,
    controls: FloatControls,
) -> u64 {
    let (flags, bit_size) = (operation.flags, result.shape().bit_size());
    let sign = 1 << (bit_size - 1);
    if result.float(at).is_nan() {
        // Any quiet NaN will do.
        return random.next() | mask(bit_size - 1) & !mask(fraction_bits(bit_size) - 1);
    }
    // Fusing cannot change a result that needed no rounding, and a shader often computes indices from such results.
    let may_round_otherwise = !flags.contains(AluFlags::EXACT)
        && residual(operation, result, at).is_some_and(|residual| residual != 0.0);
    let mut bits = result.bits(at);
    if let Some(precision) = approximation(operation.op, bit_size).or(may_round_otherwise.then_some(ROUNDING))
    {
        // A remainder is a difference of two numbers of the dividend's size, and has their rounding errors.
        let is_remainder = matches!(operation.op, AluOp::FMOD | AluOp::FREM);
        let cancelled = if is_remainder { 4.0 * operation.operands[0].float(at).abs() } else { 0.0 };
        let precision = Precision { absolute: precision.absolute + cancelled, ..precision };
        bits = shift(random, bits, bit_size, precision, flags);
    }
    bits = maybe_flush(random, bits, bit_size, controls);
    let is_unsigned_zero = bits & !sign == 0 && !flags.contains(AluFlags::PRESERVE_SIGNED_ZERO);
    if is_unsigned_zero && random.coin() { bits ^ sign } else { bits }
}
