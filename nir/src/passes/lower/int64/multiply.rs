//! Products and quotients of pairs.

use super::Pair;
use crate::passes::lower::flow::CountedLoop;
use crate::{AluOp, Builder, Value};

fn wide_product(b: &mut Builder<'_>, x: Value, y: Value) -> Pair {
    Pair { low: b.imul(x, y), high: b.umul_high(x, y) }
}

pub(super) fn low_product(b: &mut Builder<'_>, x: Pair, y: Pair) -> Pair {
    let product = wide_product(b, x.low, y.low);
    let (first, second) = (b.imul(x.low, y.high), b.imul(x.high, y.low));
    let cross = b.iadd(first, second);
    Pair { high: b.iadd(product.high, cross), ..product }
}

/// Long multiplication in base 2^32. A product of two digits plus two more digits cannot overflow.
pub(super) fn high_product(b: &mut Builder<'_>, x: Pair, y: Pair) -> Pair {
    let plus = |b: &mut Builder<'_>, sum: Pair, digit| Pair::zero_extended(b, digit).add(b, sum);
    let (carry, product) = (b.umul_high(x.low, y.low), wide_product(b, x.high, y.low));
    let first = plus(b, product, carry);
    let product = wide_product(b, x.low, y.high);
    let second = plus(b, product, first.low);
    let product = wide_product(b, x.high, y.high);
    let top = plus(b, product, first.high);
    plus(b, top, second.high)
}

/// Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half.
pub(super) fn signed_high_product(b: &mut Builder<'_>, x: Pair, y: Pair) -> Pair {
    [(x, y), (y, x)].into_iter().fold(high_product(b, x, y), |product, (factor, other)| {
        let sign = b.ishr_imm(factor.high, 31);
        let excess = other.map(|half| b.iand(half, sign));
        product.subtract(b, excess)
    })
}

/// The unsigned quotient and remainder, by a loop that brings down one bit at a time. Unrolled, it would be some
/// two thousand instructions.
pub(super) fn divide(b: &mut Builder<'_>, dividend: Pair, divisor: Pair) -> (Pair, Pair) {
    let (zero, shape) = (dividend.constant(b, 0), b.shape(dividend.low));
    let steps = CountedLoop::push(b, 64);
    // The dividend's bits leave `bits` at the top as the quotient's enter at the bottom.
    let [bits, rest] = [dividend, zero].map(|pair| pair.map(|_| b.phi(steps.node.start(), shape, &[])));
    let top_bit = b.ushr_imm(bits.high, 31);
    let trial = shift_in(b, rest, top_bit);
    let (is_short, reduced) = (trial.less(b, AluOp::ULT, divisor), trial.subtract(b, divisor));
    let (next_rest, fits) = (Pair::select(b, is_short, trial, reduced), b.inot(is_short));
    let digit = b.b2i(fits, 32);
    let next_bits = shift_in(b, bits, digit);
    steps.pop(b);
    for (phis, first, next) in [(bits, dividend, next_bits), (rest, zero, next_rest)] {
        steps.carry(b, phis.low, first.low, next.low);
        steps.carry(b, phis.high, first.high, next.high);
    }
    (bits, rest)
}

fn shift_in(b: &mut Builder<'_>, pair: Pair, bit: Value) -> Pair {
    let entering = Pair { low: bit, high: b.ushr_imm(pair.low, 31) };
    pair.map(|half| b.ishl_imm(half, 1)).zip(entering, |half, bit| b.ior(half, bit))
}

/// `op` is `idiv`, `irem` or `imod`.
pub(super) fn signed_division(b: &mut Builder<'_>, op: AluOp, x: Pair, y: Pair) -> Pair {
    let (x_is_negative, y_is_negative) = (x.is_negative(b), y.is_negative(b));
    let (dividend, divisor) = (x.negate_if(b, x_is_negative), y.negate_if(b, y_is_negative));
    let (quotient, rest) = divide(b, dividend, divisor);
    let signs_differ = b.ine(x_is_negative, y_is_negative);
    if op == AluOp::IDIV {
        return quotient.negate_if(b, signs_differ);
    }
    let rest = rest.negate_if(b, x_is_negative);
    if op == AluOp::IREM {
        return rest;
    }
    let (is_inexact, moved) = (rest.is_nonzero(b), rest.add(b, y));
    let has_wrong_sign = b.iand(is_inexact, signs_differ);
    Pair::select(b, has_wrong_sign, moved, rest)
}
