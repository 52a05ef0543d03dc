//! 64-bit integer arithmetic on pairs of 32-bit halves.

mod float;
mod multiply;
mod pair;

use pair::Pair;

use super::expand;
use super::phis::{Parts, split_phis};
use crate::passes::Error;
use crate::passes::walk::operands;
use crate::{AluClass, AluFlags, AluOp, AluType, Builder, Instr, Value};

/// Leaves 64-bit integers only to constants, moves, packing and intrinsics.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> Result<bool, Error> {
    Ok(expand(b, lower) | split_wide_phis(b)?)
}

pub(in crate::passes) fn split_wide_phis(b: &mut Builder<'_>) -> Result<bool, Error> {
    let halves = Parts {
        of_shape: |shape| (shape.bit_size() == 64).then(|| (shape.with_bit_size(32), 2)),
        extract: pair::half,
        join: |b, halves| Pair { low: halves[0], high: halves[1] }.join(b),
    };
    split_phis(b, &halves)
}

fn is_wide(ty: AluType, bit_size: u8) -> bool {
    ty.bit_size() == 0 && ty.class() != AluClass::Float && bit_size == 64
}

/// Rebuilds an instruction on pairs, if it takes or gives 64-bit integers.
pub(in crate::passes) fn lower(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let alu = b.as_alu(instr).filter(|alu| alu.op().is_per_component() && alu.op() != AluOp::MOV)?;
    let (op, result_bits) = (alu.op(), alu.shape().bit_size());
    let reads_wide = is_wide(op.source(0)?, b.shape(alu.src(0).value()).bit_size());
    if !reads_wide && !is_wide(op.result(), result_bits) {
        return None;
    }
    // Halves wrap where the whole does not, and the conversions rely on each rounding.
    b.set_alu_flags(AluFlags::EXACT);
    let sources = operands(b, instr);
    if !reads_wide {
        return Some(widening(b, op, &sources)?.join(b));
    }
    let x = Pair::split(b, sources[0]);
    let result = match sources[1..] {
        [] => return unary(b, op, x, result_bits),
        [y] if b.shape(y).bit_size() == 64 => {
            let y = Pair::split(b, y);
            return comparison(b, op, x, y).or_else(|| Some(binary(b, op, x, y)?.join(b)));
        }
        [count] => x.shift(b, op, count),
        [offset, count] => x.extract(b, op == AluOp::IBITFIELD_EXTRACT, offset, count),
        [bits, offset, count] => {
            let bits = Pair::split(b, bits);
            x.insert(b, bits, offset, count)
        }
        _ => return None,
    };
    Some(result.join(b))
}

/// The ops whose first source is no 64-bit integer.
fn widening(b: &mut Builder<'_>, op: AluOp, sources: &[Value]) -> Option<Pair> {
    Some(match (op, sources) {
        (AluOp::BCSEL | AluOp::B32CSEL, &[condition, x, y]) => {
            let (x, y) = (Pair::split(b, x), Pair::split(b, y));
            x.zip(y, |x, y| b.alu(op, &[condition, x, y]))
        }
        (AluOp::I2I, &[x]) => {
            let low = b.i2i(x, 32);
            Pair { low, high: b.ishr_imm(low, 31) }
        }
        (AluOp::U2U | AluOp::B2I, &[x]) => {
            let low = b.convert(op, x, 32);
            Pair::zero_extended(b, low)
        }
        (AluOp::F2U, &[x]) => float::to_unsigned(b, x),
        (AluOp::F2I, &[x]) => float::to_signed(b, x),
        _ => return None,
    })
}

fn unary(b: &mut Builder<'_>, op: AluOp, x: Pair, result_bits: u8) -> Option<Value> {
    let result = match op {
        AluOp::I2I | AluOp::U2U if result_bits == 64 => x,
        AluOp::I2I | AluOp::U2U => return Some(b.u2u(x.low, result_bits)),
        AluOp::U2F => return Some(float::from_unsigned(b, x, result_bits)),
        AluOp::I2F => return Some(float::from_signed(b, x, result_bits)),
        AluOp::BIT_COUNT => {
            let counts = x.map(|half| b.bit_count(half));
            return Some(b.iadd(counts.low, counts.high));
        }
        AluOp::FIND_LSB | AluOp::UFIND_MSB => return Some(x.find_bit(b, op)),
        AluOp::IFIND_MSB => {
            let sign = b.ishr_imm(x.high, 31);
            return Some(x.map(|half| b.ixor(half, sign)).find_bit(b, AluOp::UFIND_MSB));
        }
        AluOp::INOT => x.map(|half| b.inot(half)),
        AluOp::BITFIELD_REVERSE => Pair { low: x.high, high: x.low }.map(|half| b.bitfield_reverse(half)),
        AluOp::INEG => x.negate(b),
        AluOp::IABS => x.magnitude(b),
        AluOp::ISIGN => {
            let (high, is_nonzero) = (b.ishr_imm(x.high, 31), x.is_nonzero(b));
            let one = b.b2i(is_nonzero, 32);
            Pair { low: b.ior(high, one), high }
        }
        _ => return None,
    };
    Some(result.join(b))
}

fn comparison(b: &mut Builder<'_>, op: AluOp, x: Pair, y: Pair) -> Option<Value> {
    if op != op.on_booleans() {
        return comparison(b, op.on_booleans(), x, y).map(|holds| b.b2b32(holds));
    }
    let (holds, is_inverted) = match op {
        AluOp::INE | AluOp::IEQ => (x.zip(y, |x, y| b.ixor(x, y)).is_nonzero(b), op == AluOp::IEQ),
        AluOp::ILT | AluOp::IGE => (x.less(b, AluOp::ILT, y), op == AluOp::IGE),
        AluOp::ULT | AluOp::UGE => (x.less(b, AluOp::ULT, y), op == AluOp::UGE),
        _ => return None,
    };
    Some(if is_inverted { b.inot(holds) } else { holds })
}

fn binary(b: &mut Builder<'_>, op: AluOp, x: Pair, y: Pair) -> Option<Pair> {
    let choose = |b: &mut Builder<'_>, order, if_less, otherwise| {
        let is_less = x.less(b, order, y);
        Pair::select(b, is_less, if_less, otherwise)
    };
    Some(match op {
        AluOp::IAND | AluOp::IOR | AluOp::IXOR => x.zip(y, |x, y| b.alu(op, &[x, y])),
        AluOp::IADD => x.add(b, y),
        AluOp::ISUB => x.subtract(b, y),
        AluOp::IMIN => choose(b, AluOp::ILT, x, y),
        AluOp::IMAX => choose(b, AluOp::ILT, y, x),
        AluOp::UMIN => choose(b, AluOp::ULT, x, y),
        AluOp::UMAX => choose(b, AluOp::ULT, y, x),
        AluOp::UADD_CARRY | AluOp::USUB_BORROW => {
            let (smaller, larger) = if op == AluOp::UADD_CARRY { (x.add(b, y), x) } else { (x, y) };
            let wraps = smaller.less(b, AluOp::ULT, larger);
            let low = b.b2i(wraps, 32);
            Pair::zero_extended(b, low)
        }
        AluOp::UADD_SAT => {
            let (sum, largest) = (x.add(b, y), x.constant(b, u64::MAX));
            let wraps = sum.less(b, AluOp::ULT, x);
            Pair::select(b, wraps, largest, sum)
        }
        AluOp::USUB_SAT => {
            let (difference, zero) = (x.subtract(b, y), x.constant(b, 0));
            choose(b, AluOp::ULT, zero, difference)
        }
        AluOp::IADD_SAT | AluOp::ISUB_SAT => saturating(b, op == AluOp::ISUB_SAT, x, y),
        AluOp::IMUL => multiply::low_product(b, x, y),
        AluOp::UMUL_HIGH => multiply::high_product(b, x, y),
        AluOp::IMUL_HIGH => multiply::signed_high_product(b, x, y),
        AluOp::UDIV => multiply::divide(b, x, y).0,
        AluOp::UMOD => multiply::divide(b, x, y).1,
        AluOp::IDIV | AluOp::IREM | AluOp::IMOD => multiply::signed_division(b, op, x, y),
        _ => return None,
    })
}

/// A signed sum or difference has wrapped if it lies on the wrong side of `x` for the sign of `y`.
fn saturating(b: &mut Builder<'_>, subtracts: bool, x: Pair, y: Pair) -> Pair {
    let result = if subtracts { x.subtract(b, y) } else { x.add(b, y) };
    let moved_back = if subtracts { x.less(b, AluOp::ILT, result) } else { result.less(b, AluOp::ILT, x) };
    let (x_is_negative, y_is_negative) = (x.is_negative(b), y.is_negative(b));
    let wraps = b.ine(moved_back, y_is_negative);
    let (smallest, largest) = (x.constant(b, 1 << 63), x.constant(b, u64::MAX >> 1));
    let limit = Pair::select(b, x_is_negative, smallest, largest);
    Pair::select(b, wraps, limit, result)
}
