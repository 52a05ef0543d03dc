//! The float functions of OpenCL.std that the IR's ops compute as precisely as OpenCL demands. The rest go to
//! [`libclc`](super::libclc).

use std::f64::consts::{LOG2_10, LOG10_2, PI};

use nir::{AluFlags, AluOp, Builder, Literal, Value};
use spirv::OpenclStd100Op as Cl;

use crate::error::Result;
use crate::expand::{float, float_like, geometry};
use crate::instructions::alu::simple_op;
use crate::instructions::context::Context;
use crate::instructions::glsl::FLOAT_ORDER;
use crate::instructions::numeric::Class::{Float, Integer};

const fn unary_op(op: Cl) -> Option<AluOp> {
    Some(match op {
        Cl::fabs => AluOp::FABS,
        Cl::ceil => AluOp::FCEIL,
        Cl::floor => AluOp::FFLOOR,
        Cl::trunc => AluOp::FTRUNC,
        Cl::rint => AluOp::FROUND_EVEN,
        Cl::sqrt | Cl::half_sqrt | Cl::native_sqrt => AluOp::FSQRT,
        Cl::rsqrt | Cl::half_rsqrt | Cl::native_rsqrt => AluOp::FRSQ,
        Cl::half_recip | Cl::native_recip => AluOp::FRCP,
        Cl::native_sin => AluOp::FSIN,
        Cl::native_cos => AluOp::FCOS,
        Cl::native_tan => AluOp::FTAN,
        Cl::native_exp => AluOp::FEXP,
        Cl::native_exp2 => AluOp::FEXP2,
        Cl::native_log => AluOp::FLOG,
        Cl::native_log2 => AluOp::FLOG2,
        _ => return None,
    })
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Cl) -> Option<Result> {
    Some(match op {
        Cl::fmin | Cl::fmin_common => simple_op::<2>(cx, Float, AluOp::FMIN),
        Cl::fmax | Cl::fmax_common => simple_op::<2>(cx, Float, AluOp::FMAX),
        Cl::half_divide | Cl::native_divide => simple_op::<2>(cx, Float, AluOp::FDIV),
        Cl::native_powr => simple_op::<2>(cx, Float, AluOp::FPOW),
        Cl::fma => simple_op::<3>(cx, Float, AluOp::FFMA_FUSED),
        Cl::mad => cx.map(Float, mad),
        Cl::native_exp10 => cx.map(Float, |b, [x]| {
            let exponent = float::scale(b, x, LOG2_10);
            b.fexp2(exponent)
        }),
        Cl::native_log10 => cx.map(Float, |b, [x]| {
            let logarithm = b.flog2(x);
            float::scale(b, logarithm, LOG10_2)
        }),
        Cl::copysign => cx.map(Float, |b, [x, y]| copy_sign(b, x, y)),
        Cl::round => cx.map(Float, round),
        Cl::fdim => cx.map(Float, positive_difference),
        Cl::maxmag => cx.map(Float, |b, [x, y]| by_magnitude(b, [x, y], [x, y], AluOp::FMAX)),
        Cl::minmag => cx.map(Float, |b, [x, y]| by_magnitude(b, [x, y], [y, x], AluOp::FMIN)),
        Cl::nextafter => cx.map(Float, next_after),
        Cl::nan => nan(cx),

        Cl::fclamp => cx.map(Float, |b, operands| float::clamp(b, FLOAT_ORDER, operands)),
        Cl::degrees => cx.map(Float, |b, [x]| float::scale(b, x, 180.0 / PI)),
        Cl::radians => cx.map(Float, |b, [x]| float::scale(b, x, PI / 180.0)),
        Cl::mix => cx.map(Float, mix),
        Cl::step => cx.map(Float, |b, [edge, x]| float::step(b, edge, x)),
        Cl::smoothstep => cx.map(Float, |b, [low, high, x]| float::smooth_step(b, low, high, x)),
        Cl::sign => cx.map(Float, sign),

        Cl::cross => cross(cx),
        Cl::fast_length => measure(cx, |b, [x]| geometry::length(b, x)),
        Cl::fast_distance => measure(cx, |b, [x, y]| geometry::distance(b, x, y)),
        Cl::fast_normalize => cx.map(Float, fast_normalize),
        _ => simple_op::<1>(cx, Float, unary_op(op)?),
    })
}

/// `mad` is the one function that prefers speed to exactness, so it may be fused or not.
fn mad(b: &mut Builder<'_>, [x, y, addend]: [Value; 3]) -> Value {
    b.set_alu_flags(b.alu_flags() - AluFlags::EXACT);
    b.ffma(x, y, addend)
}

fn copy_sign(b: &mut Builder<'_>, magnitude: Value, sign: Value) -> Value {
    let sign_bit = 1 << (b.shape(sign).bit_size() - 1);
    let (magnitude, sign) = (b.iand_imm(magnitude, !sign_bit), b.iand_imm(sign, sign_bit));
    b.ior(magnitude, sign)
}

/// Rounds ties away from zero.
fn round(b: &mut Builder<'_>, [x]: [Value; 1]) -> Value {
    let (whole, half, one) = (b.ftrunc(x), float_like(b, 0.5, x), float_like(b, 1.0, x));
    let (fraction, step) = (b.fsub(x, whole), copy_sign(b, one, x));
    let (fraction, further) = (b.fabs(fraction), b.fadd(whole, step));
    let goes_further = b.fge(fraction, half);
    b.bcsel(goes_further, further, whole)
}

fn positive_difference(b: &mut Builder<'_>, [x, y]: [Value; 2]) -> Value {
    let (is_zero, zero, difference) = (b.fge(y, x), float_like(b, 0.0, x), b.fsub(x, y));
    b.bcsel(is_zero, zero, difference)
}

/// Returns `choices[i]` if `operands[i]` has the larger magnitude, and applies `tie` to the operands if neither
/// has.
fn by_magnitude(b: &mut Builder<'_>, operands: [Value; 2], choices: [Value; 2], tie: AluOp) -> Value {
    let [x, y] = operands.map(|operand| b.fabs(operand));
    let (first_is_larger, second_is_larger, tied) = (b.flt(y, x), b.flt(x, y), b.alu(tie, &operands));
    let otherwise = b.bcsel(second_is_larger, choices[1], tied);
    b.bcsel(first_is_larger, choices[0], otherwise)
}

/// Works on bits, so that denormals count even where arithmetic flushes them.
fn next_after(b: &mut Builder<'_>, [x, y]: [Value; 2]) -> Value {
    let sign_bit = 1 << (b.shape(x).bit_size() - 1);
    let [from, to] = [x, y].map(|operand| b.iand_imm(operand, !sign_bit));
    let (differing, is_further) = (b.ixor(x, y), b.ult(from, to));
    let has_same_sign = b.ult_imm(differing, sign_bit);
    let (grows, larger, smaller) =
        (b.iand(has_same_sign, is_further), b.iadd_imm(x, 1), b.iadd_imm(x, u64::MAX));
    let (stepped, sign, either) = (b.bcsel(grows, larger, smaller), b.iand_imm(y, sign_bit), b.ior(from, to));
    let exceptions = [
        (b.ieq_imm(from, 0), b.ior_imm(sign, 1)),
        (b.ieq_imm(either, 0), y),
        (b.ieq(x, y), y),
        (float::is_unordered(b, [x, y]), b.fadd(x, y)),
    ];
    exceptions.into_iter().fold(stepped, |result, (applies, value)| b.bcsel(applies, value, result))
}

/// A quiet NaN. OpenCL allows the payload to be ignored.
fn nan(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?;
    cx.operand_of(Integer)?;
    let value = cx.b().imm_splat(ty.shape(), Literal::float_bits(f64::NAN, ty.bit_size()));
    cx.define(value)
}

fn mix(b: &mut Builder<'_>, [x, y, share]: [Value; 3]) -> Value {
    let distance = b.fsub(y, x);
    let step = b.fmul(distance, share);
    b.fadd(x, step)
}

/// A zero keeps its sign, and a NaN gives 0.
fn sign(b: &mut Builder<'_>, [x]: [Value; 1]) -> Value {
    let (zero, one) = (float_like(b, 0.0, x), float_like(b, 1.0, x));
    let (is_zero, is_nan, unit) = (b.feq(x, zero), b.fisnan(x), copy_sign(b, one, x));
    let of_number = b.bcsel(is_zero, x, unit);
    b.bcsel(is_nan, zero, of_number)
}

/// The cross product of vectors of three components, or of four, where the last component of the result is 0.
fn cross(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?;
    if !matches!(ty.components, 3 | 4) {
        return Err(cx.wrong_result("a vector of three or four floats"));
    }
    let operands = cx.operands(ty)?;
    cx.compute(ty, operands, |b, operands: [Value; 2]| {
        let [x, y] = operands.map(|operand| b.channels(operand, 0..3));
        let (product, zero) = (geometry::cross(b, x, y), float_like(b, 0.0, x));
        if ty.components == 3 { product } else { b.vec(&[product, zero]) }
    })
}

fn measure<const N: usize>(
    cx: &mut Context<'_, '_>,
    build: fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> Result {
    cx.result_of(Float)?;
    let (ty, operands) = cx.same_type_operands(Float)?;
    cx.compute(ty, operands, build)
}

/// A vector of zeros stays as it is.
fn fast_normalize(b: &mut Builder<'_>, [x]: [Value; 1]) -> Value {
    let (squared, zero) = (geometry::dot(b, x, x), float_like(b, 0.0, x));
    let (is_zero, unit) = (b.feq(squared, zero), geometry::normalize(b, x));
    b.bcsel(is_zero, x, unit)
}
