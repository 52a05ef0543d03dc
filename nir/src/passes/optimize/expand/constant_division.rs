//! Integer division and remainder by a constant, as the high half of a product.
//!
//! This is the method of Granlund and Montgomery. With `m = ceil(2^k / d)`, the quotient `n / d` is `n * m >> k` for all `n`
//! below `2^p`, provided that the excess `m * d - 2^k` is at most `2^(k - p)`.

use super::Expander;
use crate::{Alu, AluClass, AluFamily, AluOp, Body, Literal, Value};

/// Whether an instruction divides by constants, none of which is 0.
pub(super) fn applies(body: &Body, alu: Alu<'_>) -> bool {
    alu.op().family() == AluFamily::IntDivision && divisors(body, alu).is_some()
}

pub(super) fn divisors(body: &Body, alu: Alu<'_>) -> Option<Literal> {
    let src = alu.src(1);
    let divisors = body.as_const(src.value)?.literal().swizzled(src.swizzle, alu.shape().components());
    divisors.components().all(|divisor| divisor != 0).then_some(divisors)
}

pub(super) fn expand(e: &mut Expander<'_, '_>, op: AluOp, n: Value, divisors: &Literal) -> Value {
    if divisors.components().all(|divisor| divisor == divisors.bits(0)) {
        return by_constant(e, op, n, divisors.bits(0));
    }
    let lanes = (0..).zip(divisors.components()).map(|(at, divisor)| {
        let lane = e.b.channel(n, at);
        by_constant(e, op, lane, divisor)
    });
    let lanes: Vec<Value> = lanes.collect();
    e.b.vec(&lanes)
}

fn by_constant(e: &mut Expander<'_, '_>, op: AluOp, n: Value, d: u64) -> Value {
    let (is_signed, signed) = (op.result().class == AluClass::Int, Literal::sign_extend(d, e.bits));
    if d.is_power_of_two() && (op == AluOp::UMOD || op == AluOp::IMOD && signed > 0) {
        return build!(e, (IAND n {d - 1}));
    }
    let size = if is_signed { signed.unsigned_abs() } else { d };
    let quotient = if is_signed { signed_quotient(e, n, size) } else { unsigned_quotient(e, n, size) };
    match op {
        AluOp::IDIV if signed < 0 => build!(e, (INEG quotient)),
        AluOp::IDIV | AluOp::UDIV => quotient,
        _ => {
            let rest = build!(e, (ISUB n (IMUL quotient {size})));
            match op {
                AluOp::IMOD if signed > 0 => build!(e, (BCSEL (ILT rest {0}) (IADD rest {d}) rest)),
                AluOp::IMOD => build!(e, (BCSEL (ILT {0} rest) (IADD rest {d}) rest)),
                _ => rest,
            }
        }
    }
}

/// `ceil(2^power / d)` modulo 2^64, and its excess. The power is at most 128, and `d` is no power of two.
fn multiplier(power: u32, d: u64) -> (u64, u64) {
    let (below, d) = (u128::MAX >> (128 - power), u128::from(d));
    ((below / d + 1) as u64, (d - 1 - below % d) as u64)
}

fn unsigned_quotient(e: &mut Expander<'_, '_>, n: Value, d: u64) -> Value {
    let (bits, log) = (u32::from(e.bits), d.ilog2());
    if d.is_power_of_two() {
        return e.b.ushr_imm(n, log.into());
    }
    if log == bits - 1 {
        return build!(e, (B2I: e.bits, (UGE n {d})));
    }
    let ((factor, excess), zeros) = (multiplier(bits + log, d), d.trailing_zeros());
    if excess <= 1 << log {
        build!(e, (USHR (UMUL_HIGH n {factor}) (word log)))
    } else if zeros > 0 {
        // The shifted dividend has fewer bits, for which any excess will do.
        let factor = multiplier(bits + log - zeros, d >> zeros).0;
        build!(e, (USHR (UMUL_HIGH (USHR n (word zeros)) {factor}) (word log - zeros)))
    } else {
        // This multiplier has one bit more than the type. That bit adds `n`, and the sum is halved without overflow.
        let high = build!(e, (UMUL_HIGH n {multiplier(bits + log + 1, d).0}));
        build!(e, (USHR (IADD (USHR (ISUB n high) (word 1)) high) (word log)))
    }
}

/// The quotient by a positive `d`, which may be the magnitude of the smallest integer.
fn signed_quotient(e: &mut Expander<'_, '_>, n: Value, d: u64) -> Value {
    let (bits, log) = (u32::from(e.bits), d.ilog2());
    if d == 1 {
        return n;
    }
    let sign = build!(e, (ISHR n (word bits - 1)));
    if d.is_power_of_two() {
        return build!(e, (ISHR (IADD n (IAND sign {d - 1})) (word log)));
    }
    let rounded_down = match multiplier(bits - 1 + log, d) {
        (factor, excess) if excess <= 1 << log => build!(e, (ISHR (IMUL_HIGH n {factor}) (word log - 1))),
        // This multiplier has the sign bit set, so the product lacks `n * 2^bits`.
        _ => build!(e, (ISHR (IADD (IMUL_HIGH n {multiplier(bits + log, d).0}) n) (word log))),
    };
    build!(e, (ISUB rounded_down sign))
}
