//! Applies rounding modes and the flushing of denormals to the float operations of specialization constants.
//!
//! The IR's folder rounds to nearest and keeps denormals. A directed rounding gives either that result or its
//! neighbour, depending on which side of it the exact result lies.

use std::cmp::Ordering;

use nir::{AluOp, BaseType, FloatControls, Literal};

use super::Reader;
use crate::error::Result;
use crate::expand::convert::{Rounding, widening_op};

/// A constant scalar or vector, and the type of its components.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub(super) base: BaseType,
    pub(super) literal: Literal,
}

impl Typed {
    /// The components of a float of any encoding, as doubles.
    pub(super) fn widened(self) -> Literal {
        let widen = widening_op(self.base).unwrap_or(AluOp::F2F);
        widen.fold(self.literal.shape().with_bit_size(64), &[self.literal]).unwrap_or(self.literal)
    }
}

impl Reader<'_, '_> {
    fn controls_of(&self, base: BaseType) -> FloatControls {
        let is_ieee = BaseType::float(base.bit_size()) == Some(base);
        if is_ieee {
            self.shader.properties().float_controls(base.bit_size())
        } else {
            FloatControls::empty()
        }
    }

    /// Replaces denormals by zeros of the same sign, if the entry point flushes this type.
    pub(super) fn flushed(&self, value: Typed) -> Literal {
        let (literal, bit_size) = (value.literal, value.base.bit_size());
        if !self.controls_of(value.base).contains(FloatControls::DENORM_FLUSH_TO_ZERO) {
            return literal;
        }
        let exponent = Literal::float_bits(f64::INFINITY, bit_size);
        let flush = |bits: u64| if bits & exponent == 0 { bits & 1 << (bit_size - 1) } else { bits };
        Literal::new(literal.shape(), literal.components().map(flush))
    }

    /// Corrects the folder's result for the rounding that the result's decorations, or else the entry point, ask
    /// for.
    pub(super) fn rounded(
        &self,
        result: u32,
        op: AluOp,
        operands: &[Literal],
        nearest: Typed,
    ) -> Result<Literal> {
        if !nearest.base.is_float() {
            return Ok(nearest.literal);
        }
        let truncates = self.controls_of(nearest.base).contains(FloatControls::ROUND_TO_ZERO);
        let rounding =
            self.module.rounding_and_saturation(result)?.0.or(truncates.then_some(Rounding::TowardZero));
        let (shape, values) = (nearest.literal.shape(), nearest.widened());
        let lanes = (0..shape.components()).map(|lane| {
            let (bits, value) = (nearest.literal.bits(lane), values.float(lane));
            let side = rounding.zip(side_of_exact(op, operands, lane, value));
            bits.wrapping_add_signed(
                side.map_or(0, |(rounding, side)| step(rounding, side, value.is_sign_negative())),
            )
        });
        Ok(self.flushed(Typed { literal: Literal::new(shape, lanes), ..nearest }))
    }
}

/// How the exact result compares with the nearest float. It is `None` for an op that is not rounded by mode.
fn side_of_exact(op: AluOp, operands: &[Literal], lane: u8, nearest: f64) -> Option<Ordering> {
    let (first, second) = (operands.first()?, operands.last()?);
    match op {
        AluOp::I2F => return Some(i128::from(first.int(lane)).cmp(&(nearest as i128))),
        AluOp::U2F => return Some(i128::from(first.bits(lane)).cmp(&(nearest as i128))),
        _ => {}
    }
    let (a, b) = (first.float(lane), second.float(lane));
    let excess = match op {
        _ if !a.is_finite() || !b.is_finite() || op == AluOp::FDIV && b == 0.0 => return None,
        AluOp::F2F | AluOp::FADD | AluOp::FSUB | AluOp::FMUL | AluOp::FDIV if nearest.is_infinite() => {
            -nearest
        }
        AluOp::F2F => a - nearest,
        AluOp::FADD => excess_of_sum(a, b, nearest),
        AluOp::FSUB => excess_of_sum(a, -b, nearest),
        AluOp::FMUL => a.mul_add(b, -nearest),
        AluOp::FDIV => (-nearest).mul_add(b, a) * b.signum(),
        _ => return None,
    };
    excess.partial_cmp(&0.0)
}

/// `a + b - nearest`. Knuth's two-sum recovers the part that the sum of two doubles loses.
fn excess_of_sum(a: f64, b: f64, nearest: f64) -> f64 {
    let sum = a + b;
    let from_b = sum - a;
    (sum - nearest) + ((a - (sum - from_b)) + (b - from_b))
}

/// What to add to the bits of the nearest float: 1 moves it away from zero, and -1 towards it.
fn step(rounding: Rounding, side_of_exact: Ordering, is_negative: bool) -> i64 {
    let outward = if is_negative { Ordering::Less } else { Ordering::Greater };
    let direction = match rounding {
        Rounding::NearestEven => return 0,
        Rounding::TowardZero => outward.reverse(),
        Rounding::Up => Ordering::Greater,
        Rounding::Down => Ordering::Less,
    };
    match side_of_exact {
        side if side != direction => 0,
        side if side == outward => 1,
        _ => -1,
    }
}
