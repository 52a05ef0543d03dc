//! The integer functions of OpenCL.std.

use nir::{AluOp, Builder, Value};
use spirv::OpenclStd100Op as Cl;

use crate::error::Result;
use crate::expand::float::clamp;
use crate::expand::{int_like, integer};
use crate::instructions::alu::{count_bits, simple_op};
use crate::instructions::context::{Context, expected};
use crate::instructions::glsl::{SIGNED_ORDER, UNSIGNED_ORDER};
use crate::instructions::numeric::Class::Integer;

const fn binary_op(op: Cl) -> Option<AluOp> {
    Some(match op {
        Cl::s_add_sat => AluOp::IADD_SAT,
        Cl::u_add_sat => AluOp::UADD_SAT,
        Cl::s_sub_sat => AluOp::ISUB_SAT,
        Cl::u_sub_sat => AluOp::USUB_SAT,
        Cl::s_min => AluOp::IMIN,
        Cl::u_min => AluOp::UMIN,
        Cl::s_max => AluOp::IMAX,
        Cl::u_max => AluOp::UMAX,
        Cl::s_mul_hi => AluOp::IMUL_HIGH,
        Cl::u_mul_hi => AluOp::UMUL_HIGH,
        // Beyond 24 bits the result is the implementation's choice.
        Cl::s_mul24 | Cl::u_mul24 => AluOp::IMUL,
        _ => return None,
    })
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Cl) -> Option<Result> {
    Some(match op {
        Cl::s_abs => simple_op::<1>(cx, Integer, AluOp::IABS),
        Cl::u_abs => cx.map(Integer, |_, [x]| x),
        Cl::s_abs_diff | Cl::u_abs_diff => {
            cx.map(Integer, |b, [x, y]| integer::absolute_difference(b, x, y, op == Cl::s_abs_diff))
        }
        Cl::s_hadd | Cl::u_hadd => {
            cx.map(Integer, |b, [x, y]| integer::average(b, x, y, op == Cl::s_hadd, false))
        }
        Cl::s_rhadd | Cl::u_rhadd => {
            cx.map(Integer, |b, [x, y]| integer::average(b, x, y, op == Cl::s_rhadd, true))
        }
        Cl::s_clamp => cx.map(Integer, |b, operands| clamp(b, SIGNED_ORDER, operands)),
        Cl::u_clamp => cx.map(Integer, |b, operands| clamp(b, UNSIGNED_ORDER, operands)),
        Cl::clz => cx.map(Integer, |b, [x]| integer::leading_zeros(b, x)),
        Cl::ctz => cx.map(Integer, |b, [x]| integer::trailing_zeros(b, x)),
        Cl::popcount => count_bits(cx, AluOp::BIT_COUNT),
        Cl::s_mad_hi => multiply_add(cx, AluOp::IMUL_HIGH),
        Cl::u_mad_hi => multiply_add(cx, AluOp::UMUL_HIGH),
        Cl::s_mad24 | Cl::u_mad24 => multiply_add(cx, AluOp::IMUL),
        Cl::s_mad_sat => cx.map(Integer, signed_mad_sat),
        Cl::u_mad_sat => cx.map(Integer, unsigned_mad_sat),
        Cl::rotate => cx.map(Integer, rotate),
        Cl::s_upsample | Cl::u_upsample => upsample(cx),
        _ => simple_op::<2>(cx, Integer, binary_op(op)?),
    })
}

fn multiply_add(cx: &mut Context<'_, '_>, multiply: AluOp) -> Result {
    cx.map(Integer, |b, [x, y, addend]| {
        let product = b.alu(multiply, &[x, y]);
        b.iadd(product, addend)
    })
}

fn unsigned_mad_sat(b: &mut Builder<'_>, [x, y, addend]: [Value; 3]) -> Value {
    let (high, low) = (b.umul_high(x, y), b.imul(x, y));
    let (fits, sum, largest) = (b.ieq_imm(high, 0), b.uadd_sat(low, addend), int_like(b, u64::MAX, x));
    b.bcsel(fits, sum, largest)
}

/// Adds in twice the size, and checks that the high half is only the sign.
fn signed_mad_sat(b: &mut Builder<'_>, [x, y, addend]: [Value; 3]) -> Value {
    let top_bit = u64::from(b.shape(x).bit_size() - 1);
    let (high, low) = (b.imul_high(x, y), b.imul(x, y));
    let (sum, carry, extension) =
        (b.iadd(low, addend), b.uadd_carry(low, addend), b.ishr_imm(addend, top_bit));
    let high = [carry, extension].into_iter().fold(high, |high, part| b.iadd(high, part));
    let (sign_of_sum, true_sign, largest) =
        (b.ishr_imm(sum, top_bit), b.ishr_imm(high, top_bit), int_like(b, (1 << top_bit) - 1, x));
    let (fits, limit) = (b.ieq(high, sign_of_sum), b.ixor(true_sign, largest));
    b.bcsel(fits, sum, limit)
}

fn rotate(b: &mut Builder<'_>, [x, count]: [Value; 2]) -> Value {
    let (mask, forward) = (u64::from(b.shape(x).bit_size() - 1), b.u2u(count, 32));
    let [left, right] = [forward, b.ineg(forward)].map(|count| b.iand_imm(count, mask));
    let (high, low) = (b.ishl(x, left), b.ushr(x, right));
    b.ior(high, low)
}

fn upsample(cx: &mut Context<'_, '_>) -> Result {
    let (ty, first) = (cx.result_of(Integer)?, cx.peek());
    let (half, halves) = cx.same_type_operands::<2>(Integer)?;
    if half.bit_size() * 2 != ty.bit_size() {
        return Err(expected(first, "half the size of the result"));
    }
    let b = cx.b();
    let [high, low] = halves.map(|part| b.u2u(part, ty.bit_size()));
    let high = b.ishl_imm(high, half.bit_size().into());
    let whole = b.ior(high, low);
    cx.define(whole)
}
