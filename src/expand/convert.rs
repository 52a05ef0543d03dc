//! Numeric conversions with any rounding mode and saturation. What the IR's conversion ops lack is built from plain
//! arithmetic.

use nir::{AluFlags, AluOp, BaseType, Builder, Value};

use super::integer::resize_op;
use super::{float_like, int_like, with_flags};
use crate::error::Result;

/// Which way a conversion rounds. The order is that of SPIR-V's `FPRoundingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    /// The rounding that an `FPRoundingMode` operand names.
    pub(crate) fn from_mode(mode: u32) -> Result<Self> {
        const MODES: [Rounding; 4] =
            [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];
        MODES.get(mode as usize).copied().ok_or_else(|| error!(Invalid, "the rounding mode is unknown"))
    }
}

/// A conversion between two numeric types. Here the signedness of an integer type matters.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub(crate) from: BaseType,
    pub(crate) to: BaseType,
    pub(crate) rounding: Option<Rounding>,
    /// Whether a value out of range becomes the nearest integer, or the nearest finite 8-bit float.
    pub(crate) saturate: bool,
}

impl Conversion {
    /// Whether [`build`](Self::build) can honour the rounding.
    pub(crate) fn is_supported(self) -> bool {
        let to_float8 = matches!(self.to, BaseType::FloatE4M3 | BaseType::FloatE5M2);
        match self.rounding {
            None | Some(Rounding::NearestEven) => true,
            Some(Rounding::TowardZero) => !to_float8,
            Some(Rounding::Up | Rounding::Down) => !to_float8 && self.to != BaseType::BFloat16,
        }
    }

    pub(crate) fn build(mut self, b: &mut Builder<'_>, mut value: Value) -> Value {
        if let Some(widen) = widening_op(self.from) {
            (value, self.from) = (b.alu(widen, &[value]), BaseType::Float32);
        }
        if widening_op(self.to).is_some() {
            let wide = Self { to: BaseType::Float32, ..self }.build(b, value);
            return self.narrow_to_small_float(b, wide);
        }
        match (self.from.is_float(), self.to.is_float()) {
            (true, true) => self.float_to_float(b, value),
            (true, false) => self.float_to_integer(b, value),
            (false, true) => self.integer_to_float(b, value),
            (false, false) => self.integer_to_integer(b, value),
        }
    }

    fn narrow_to_small_float(self, b: &mut Builder<'_>, value: Value) -> Value {
        let op = narrowing_op(self.to, self.saturate).unwrap_or(AluOp::F2BF);
        let nearest = b.alu(op, &[value]);
        if self.rounding != Some(Rounding::TowardZero) {
            return nearest;
        }
        // A bfloat16 is a float's high half, but cutting a NaN short could leave an infinity.
        let sixteen = b.imm_u32(16);
        let (high, is_nan) = (b.ushr(value, sixteen), is_nan(b, value));
        let truncated = b.u2u(high, 16);
        b.bcsel(is_nan, nearest, truncated)
    }

    fn float_to_float(self, b: &mut Builder<'_>, value: Value) -> Value {
        let (from, to) = (self.from.bit_size(), self.to.bit_size());
        let rounding = match self.rounding.filter(|_| to < from) {
            None => return b.f2f(value, to),
            Some(Rounding::NearestEven) => return b.f2f_rtne(value, to),
            Some(Rounding::TowardZero) => return b.f2f_rtz(value, to),
            Some(directed) => directed,
        };
        with_flags(b, AluFlags::EXACT, |b| {
            let truncated = b.f2f_rtz(value, to);
            let back = b.f2f(truncated, from);
            let fell_short = if rounding == Rounding::Up { b.flt(back, value) } else { b.flt(value, back) };
            step_away_from_zero(b, truncated, fell_short)
        })
    }

    fn float_to_integer(self, b: &mut Builder<'_>, value: Value) -> Value {
        let whole = match self.rounding {
            None | Some(Rounding::TowardZero) => value,
            Some(Rounding::NearestEven) => b.fround_even(value),
            Some(Rounding::Up) => b.fceil(value),
            Some(Rounding::Down) => b.ffloor(value),
        };
        let bit_size = self.to.bit_size();
        let converted = b.convert(if self.to.is_signed() { AluOp::F2I } else { AluOp::F2U }, whole, bit_size);
        if !self.saturate {
            return converted;
        }
        // Both bounds are 0 or powers of two, so they are exact or, as 16-bit floats, infinite.
        let (min, max) = range(self.to);
        let (low, high) = (float_like(b, min as f64, whole), float_like(b, (max + 1) as f64, whole));
        let (too_low, too_high) =
            with_flags(b, AluFlags::PRESERVE_INF, |b| (b.fge(low, whole), b.fge(whole, high)));
        let limits = [(too_low, min), (too_high, max), (is_nan(b, whole), 0)];
        limits.into_iter().fold(converted, |result, (condition, limit)| {
            let limit = b.imm(limit as u64, bit_size);
            b.bcsel(condition, limit, result)
        })
    }

    fn integer_to_float(self, b: &mut Builder<'_>, value: Value) -> Value {
        let (signed, bit_size) = (self.from.is_signed(), self.to.bit_size());
        let is_inexact = u32::from(self.from.bit_size()) > fraction_bits(bit_size);
        let Some(rounding) = self.rounding.filter(|&mode| is_inexact && mode != Rounding::NearestEven) else {
            return b.convert(if signed { AluOp::I2F } else { AluOp::U2F }, value, bit_size);
        };
        let zero = int_like(b, 0, value);
        let (magnitude, is_negative) =
            if signed { (b.iabs(value), b.ilt(value, zero)) } else { (value, b.imm_bool(false)) };
        let kept = representable_part(b, magnitude, bit_size);
        let mut result = b.u2f(kept, bit_size);
        if rounding != Rounding::TowardZero {
            let outward = if rounding == Rounding::Up { b.inot(is_negative) } else { is_negative };
            let lost_bits = b.ine(kept, magnitude);
            let fell_short = b.iand(lost_bits, outward);
            result = step_away_from_zero(b, result, fell_short);
        }
        let negated = b.fneg(result);
        b.bcsel(is_negative, negated, result)
    }

    fn integer_to_integer(self, b: &mut Builder<'_>, mut value: Value) -> Value {
        let signed = self.from.is_signed();
        if self.saturate {
            let ((from_min, from_max), (min, max)) = (range(self.from), range(self.to));
            if from_min < min {
                let min = int_like(b, min as u64, value);
                value = b.imax(value, min);
            }
            if from_max > max {
                let max = int_like(b, max as u64, value);
                value = if signed { b.imin(value, max) } else { b.umin(value, max) };
            }
        }
        b.convert(resize_op(signed), value, self.to.bit_size())
    }
}

/// For a bfloat16 or an 8-bit float, which have no arithmetic of their own, the op that converts it to 32 bits.
pub(crate) const fn widening_op(base: BaseType) -> Option<AluOp> {
    match base {
        BaseType::BFloat16 => Some(AluOp::BF2F),
        BaseType::FloatE4M3 => Some(AluOp::E4M3FN2F),
        BaseType::FloatE5M2 => Some(AluOp::E5M22F),
        _ => None,
    }
}

/// For a bfloat16 or an 8-bit float, the op that rounds a 32-bit float to it.
pub(crate) const fn narrowing_op(base: BaseType, saturate: bool) -> Option<AluOp> {
    match (base, saturate) {
        (BaseType::BFloat16, _) => Some(AluOp::F2BF),
        (BaseType::FloatE4M3, false) => Some(AluOp::F2E4M3FN),
        (BaseType::FloatE4M3, true) => Some(AluOp::F2E4M3FN_SAT),
        (BaseType::FloatE5M2, false) => Some(AluOp::F2E5M2),
        (BaseType::FloatE5M2, true) => Some(AluOp::F2E5M2_SAT),
        _ => None,
    }
}

/// The smallest and the largest value of an integer type.
fn range(base: BaseType) -> (i128, i128) {
    let count = 1i128 << base.bit_size();
    if base.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

const fn fraction_bits(float_size: u8) -> u32 {
    match float_size {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// The largest integer up to `magnitude` that a float of this size holds exactly.
fn representable_part(b: &mut Builder<'_>, mut magnitude: Value, float_size: u8) -> Value {
    const LARGEST_HALF: u64 = 65504;
    if float_size == 16 {
        let largest = int_like(b, LARGEST_HALF, magnitude);
        magnitude = b.umin(magnitude, largest);
    }
    let (highest, fraction) = (b.ufind_msb(magnitude), b.imm_u32(fraction_bits(float_size)));
    let highest = b.imax(highest, fraction);
    let lost = b.isub(highest, fraction);
    let significand = b.ushr(magnitude, lost);
    b.ishl(significand, lost)
}

/// Where the condition holds, the next float of larger magnitude.
fn step_away_from_zero(b: &mut Builder<'_>, float: Value, condition: Value) -> Value {
    let bit_size = b.shape(float).bit_size();
    let step = b.b2i(condition, bit_size);
    b.iadd(float, step)
}

fn is_nan(b: &mut Builder<'_>, value: Value) -> Value {
    with_flags(b, AluFlags::PRESERVE_NAN, |b| b.fisnan(value))
}
