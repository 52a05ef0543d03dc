//! Integer division and remainder from a float reciprocal, without a loop.
//!
//! The results are exact if the 32-bit float ops have Vulkan's precision: 2.5 ULP for the reciprocal, and either
//! neighbour of the true result for the others. In all, an estimate is then off by less than 5.5 * 2^-23 of its value.

use super::Expander;
use super::integer::to_modulo;
use crate::{AluClass, AluOp, Value};

/// Makes an estimate too small whatever its error, by less than 2^-19 of its value.
const SHORTFALL: f32 = 1.0 - 1.0 / (1 << 20) as f32;
const TWO_TO_32: f32 = (1u64 << 32) as f32;

/// Any op of the family, at any size. Small sizes are computed in 32 bits.
pub(super) fn expand(e: &mut Expander<'_, '_>, op: AluOp, operands: &[Value]) -> Option<Value> {
    let (bits, is_signed) = (e.bits, op.result().class == AluClass::Int);
    e.be_exact();
    e.bits = bits.max(32);
    let extension = if is_signed { AluOp::I2I } else { AluOp::U2U };
    let [a, b] = <[Value; 2]>::try_from(operands).ok()?.map(|value| e.b.convert(extension, value, e.bits));
    let [n, d] = [a, b].map(|value| if is_signed { e.b.iabs(value) } else { value });
    let (quotient, rest) = if bits < 32 { divide_small(e, n, d) } else { divide(e, n, d) };
    let result = match op {
        AluOp::UDIV => quotient,
        AluOp::UMOD => rest,
        AluOp::IDIV => build!(e, (BCSEL (ILT (IXOR a b) {0}) (INEG quotient) quotient)),
        _ => {
            let rest = build!(e, (BCSEL (ILT a {0}) (INEG rest) rest));
            if op == AluOp::IMOD { to_modulo(e, rest, b) } else { rest }
        }
    };
    Some(e.b.u2u(result, bits))
}

/// For operands of up to 16 bits. `(n + 0.5) / d` has the same whole part as `n / d`, and lies at least 2^-17 of its value
/// from any integer, which is more than the error.
fn divide_small(e: &mut Expander<'_, '_>, n: Value, d: Value) -> (Value, Value) {
    let quotient = build!(e, (F2U: 32, (FMUL (FADD (U2F: 32, n) [0.5]) (FRCP (U2F: 32, d)))));
    (quotient, build!(e, (ISUB n (IMUL quotient d))))
}

/// The unsigned quotient and remainder at `N` = 32 or 64 bits.
///
/// The inverse approaches `Z = 2^N / d` from below. A Newton step turns a deficit of `x` into less than `x^2 / Z + 1`, so one
/// step for each 32 bits leaves at most 2. The quotient that comes from it is then at most 2 too small.
fn divide(e: &mut Expander<'_, '_>, n: Value, d: Value) -> (Value, Value) {
    let (estimate, negated) = (estimate_inverse(e, d), build!(e, (INEG d)));
    // The product wraps to 2^N - d * inverse.
    let inverse = (0..e.bits / 32).fold(estimate, |z, _| build!(e, (IADD z (UMUL_HIGH z (IMUL negated z)))));
    let quotient = build!(e, (UMUL_HIGH n inverse));
    (0..2).fold((quotient, build!(e, (ISUB n (IMUL quotient d)))), |(quotient, rest), _| {
        let fits = build!(e, (UGE rest d));
        (build!(e, (BCSEL fits (IADD quotient {1}) quotient)), build!(e, (BCSEL fits (ISUB rest d) rest)))
    })
}

fn estimate_inverse(e: &mut Expander<'_, '_>, d: Value) -> Value {
    let (float, range) = if e.bits == 64 {
        let high = build!(e, (FMUL (U2F: 32, (UNPACK_64_2X32_SPLIT_Y d)) (word TWO_TO_32.to_bits())));
        (build!(e, (FADD high (U2F: 32, (UNPACK_64_2X32_SPLIT_X d)))), TWO_TO_32 * TWO_TO_32)
    } else {
        (build!(e, (U2F: 32, d)), TWO_TO_32)
    };
    build!(e, (F2U: e.bits, (FMUL (FRCP float) (word (range * SHORTFALL).to_bits()))))
}
