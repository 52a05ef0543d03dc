//! Encodes and decodes the binary floating-point formats that are narrower than `f64`.
//!
//! A *code* is the bits of a float without its sign. Codes are ordered as the magnitudes that they stand for.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    NearestEven,
    TowardZero,
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    exponent_bits: u32,
    mantissa_bits: u32,
    /// Without infinities, the top exponent holds numbers too, and only its last code is NaN.
    has_infinity: bool,
}

pub(super) const SINGLE: Format = Format { exponent_bits: 8, mantissa_bits: 23, has_infinity: true };
pub(super) const HALF: Format = Format { exponent_bits: 5, mantissa_bits: 10, has_infinity: true };
pub(super) const BFLOAT: Format = Format { exponent_bits: 8, mantissa_bits: 7, has_infinity: true };
pub(super) const E5M2: Format = Format { exponent_bits: 5, mantissa_bits: 2, has_infinity: true };
pub(super) const E4M3: Format = Format { exponent_bits: 4, mantissa_bits: 3, has_infinity: false };

const F64_MANTISSA_BITS: u32 = 52;
const F64_BIAS: i32 = 1023;

/// 2 to this power, which must be the exponent of a normal `f64`.
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + F64_BIAS) as u64) << F64_MANTISSA_BITS)
}

/// The unbiased exponent field of an `f64`.
pub(super) fn exponent_of(value: f64) -> i32 {
    (value.abs().to_bits() >> F64_MANTISSA_BITS) as i32 - F64_BIAS
}

impl Format {
    const fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.mantissa_bits)
    }

    /// The exponent of the smallest normal number.
    const fn min_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The code after the largest finite one: infinity, or NaN where there is none.
    const fn overflow(self) -> u64 {
        self.sign_bit() - if self.has_infinity { 1 << self.mantissa_bits } else { 1 }
    }

    pub(super) fn decode(self, bits: u64) -> f64 {
        let code = bits & (self.sign_bit() - 1);
        let magnitude = if code < self.overflow() {
            // Denormals and the first normal exponent share a scale, and each further exponent doubles it.
            let steps = (code >> self.mantissa_bits).saturating_sub(1);
            let significand = code - (steps << self.mantissa_bits);
            significand as f64 * power_of_two(self.min_exponent() + steps as i32 - self.mantissa_bits as i32)
        } else if self.has_infinity && code == self.overflow() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    pub(super) fn encode(self, value: f64, rounding: Rounding) -> u64 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        if !value.is_finite() {
            let quiet = if value.is_nan() { 1 << (self.mantissa_bits - 1) } else { 0 };
            return sign | self.overflow() | quiet;
        }
        let exponent = exponent_of(value).max(self.min_exponent());
        let scaled = value.abs() / power_of_two(exponent - self.mantissa_bits as i32);
        let (significand, largest) = match rounding {
            Rounding::NearestEven => (scaled.round_ties_even(), self.overflow()),
            Rounding::TowardZero => (scaled.trunc(), self.overflow() - 1),
        };
        // A significand that rounds up to the next power of two carries into the exponent, as it should.
        let code = (((exponent - self.min_exponent()) as u64) << self.mantissa_bits) + significand as u64;
        sign | code.min(largest)
    }

    /// Rounds to nearest, and gives the largest finite value for anything beyond it but NaN.
    pub(super) fn encode_saturating(self, value: f64) -> u64 {
        let largest = self.decode(self.overflow() - 1);
        self.encode(value.clamp(-largest, largest), Rounding::NearestEven)
    }
}

#[cfg(test)]
mod tests {
    use super::{Rounding::*, *};

    #[test]
    fn every_code_survives_a_round_trip() {
        for format in [HALF, BFLOAT, E5M2, E4M3] {
            for code in (0..2 * format.sign_bit()).filter(|&code| !format.decode(code).is_nan()) {
                assert_eq!(format.encode(format.decode(code), NearestEven), code);
            }
        }
    }

    #[test]
    fn the_limits_are_those_of_the_standards() {
        assert_eq!(HALF.decode(0x7bff), 65504.0);
        assert_eq!(HALF.decode(1), 2f64.powi(-24));
        assert_eq!(E4M3.decode(0x7e), 448.0);
        assert_eq!(E5M2.decode(0x7b), 57344.0);
        assert!(E4M3.decode(E4M3.encode(1000.0, NearestEven)).is_nan());
        assert_eq!(E4M3.encode_saturating(f64::INFINITY), 0x7e);
    }

    #[test]
    fn rounding_follows_the_mode() {
        assert_eq!(HALF.encode(65520.0, NearestEven), 0x7c00);
        assert_eq!(HALF.encode(1e300, TowardZero), 0x7bff);
        assert_eq!(HALF.encode(2049.0, NearestEven), HALF.encode(2048.0, NearestEven));
        assert_eq!(SINGLE.encode(0.1, NearestEven), u64::from(0.1f32.to_bits()));
    }
}
