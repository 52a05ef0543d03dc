//! The longer computations of constant folding, which rows of the ALU table call.
//!
//! Floats of every size are held as `f64`, and integers as 64 bits. The row's result type rounds or truncates them.

use super::Literal;
use super::minifloat::{HALF, Rounding, SINGLE, exponent_of, power_of_two};

/// Rounds to a float of this size.
pub(super) fn round(value: f64, bit_size: u8) -> f64 {
    Literal::float_value(Literal::float_bits(value, bit_size), bit_size)
}

pub(super) fn round_toward_zero(value: f64, bit_size: u8) -> f64 {
    match bit_size {
        16 => HALF.decode(HALF.encode(value, Rounding::TowardZero)),
        32 => SINGLE.decode(SINGLE.encode(value, Rounding::TowardZero)),
        _ => value,
    }
}

/// A fused multiply-add. A 32-bit one is computed as `f32`, because going through `f64` would round twice.
pub(super) fn fma(a: f64, b: f64, c: f64, bit_size: u8) -> f64 {
    if bit_size == 32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
}

/// Converts straight to the result's size, because going through `f64` would round twice.
pub(super) fn int_to_float(value: i128, bit_size: u8) -> f64 {
    if bit_size == 32 { (value as f32).into() } else { value as f64 }
}

/// The minimum, where -0 is below +0 and a NaN yields to the other operand.
pub(super) fn min(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b }
}

pub(super) fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N], bit_size: u8) -> [f64; 1] {
    let products = a.into_iter().zip(b).map(|(a, b)| round(a * b, bit_size));
    [products.reduce(|sum, product| round(sum + product, bit_size)).unwrap_or(0.0)]
}

pub(super) fn ldexp(value: f64, exponent: i64) -> f64 {
    /// Enough to take any finite `f64` to zero or to infinity.
    const MAX_EXPONENT: i64 = 2200;
    // Three steps keep each factor finite and normal.
    let exponent = exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT) as i32;
    let third = 2f64.powi(exponent / 3);
    value * 2f64.powi(exponent - exponent / 3 * 2) * third * third
}

/// The significand in [0.5, 1) and the exponent. Zeros, infinities and NaNs have exponent 0.
pub(super) fn frexp(value: f64) -> (f64, i64) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    // A denormal is first scaled into the normal range.
    let scale = if value.is_normal() { 0 } else { 64 };
    let normal = value * power_of_two(scale);
    let exponent = exponent_of(normal) + 1;
    (ldexp(normal, (-exponent).into()), (exponent - scale).into())
}

pub(super) fn quantize_to_half(value: f64) -> f64 {
    let smallest_normal = power_of_two(-14);
    if value.abs() < smallest_normal { 0f64.copysign(value) } else { round(value, 16) }
}

/// The remainder with the sign of the divisor.
pub(super) fn signed_modulo(a: i64, b: i64) -> i64 {
    let remainder = a.checked_rem(b).unwrap_or(0);
    if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }
}

/// Clamps to the range of a signed integer of this size.
pub(super) fn clamp_signed(value: i128, bit_size: u8) -> i64 {
    let largest = i128::from(mask(u64::from(bit_size).saturating_sub(1)));
    value.clamp(-largest - 1, largest) as i64
}

/// The lowest `count` bits.
pub(super) fn mask(count: u64) -> u64 {
    Literal::truncate(u64::MAX, count.min(64) as u8)
}

pub(super) fn shift_count(count: u64, bit_size: u8) -> u32 {
    (count & u64::from(bit_size.wrapping_sub(1)) & 63) as u32
}

/// The `count` bits at `offset`.
pub(super) fn field(base: u64, offset: u64, count: u64) -> u64 {
    base >> (offset & 63) & mask(count)
}

pub(super) fn most_significant_bit(value: u64) -> i64 {
    63 - i64::from(value.leading_zeros())
}

/// Joins equal fields into `bit_size` bits, the first lowest.
pub(super) fn pack<const N: usize>(fields: [u64; N], bit_size: usize) -> [u64; 1] {
    let width = bit_size / N;
    [fields.into_iter().rev().fold(0, |word, field| word << width | field & mask(width as u64))]
}

pub(super) fn unpack<const N: usize>([word]: [u64; 1], bit_size: usize) -> [u64; N] {
    let width = (bit_size / N) as u64;
    std::array::from_fn(|at| field(word, at as u64 * width, width))
}

/// The integer that stands for 1.0 when `N` fixed-point fields share a word.
fn norm_scale<const N: usize>(signed: bool) -> f32 {
    mask(32 / N as u64 - u64::from(signed)) as f32
}

pub(super) fn pack_norm<const N: usize>(values: [f64; N], signed: bool) -> [u64; 1] {
    let low = if signed { -1.0 } else { 0.0 };
    let quantize =
        |value| (min(max(value, low), 1.0) as f32 * norm_scale::<N>(signed)).round_ties_even() as i64;
    pack(values.map(|value| quantize(value) as u64), 32)
}

pub(super) fn unpack_norm<const N: usize>(word: [u64; 1], signed: bool) -> [f64; N] {
    let number = |bits| if signed { Literal::sign_extend(bits, 32 / N as u8) } else { bits as i64 };
    unpack::<N>(word, 32).map(|bits| (number(bits) as f32 / norm_scale::<N>(signed)).max(-1.0).into())
}

/// The dot product of four bytes, each side signed or not.
pub(super) fn dot_4x8(a: u64, a_signed: bool, b: u64, b_signed: bool) -> i64 {
    let bytes = |word, signed| {
        unpack::<4>([word], 32).map(|byte| if signed { i64::from(byte as i8) } else { byte as i64 })
    };
    bytes(a, a_signed).into_iter().zip(bytes(b, b_signed)).map(|(a, b)| a * b).sum()
}
