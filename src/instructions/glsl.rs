//! The GLSL.std.450 extended instruction set.

use std::f64::consts::PI;

use nir::{AluClass, AluFlags, AluOp, BaseType, Builder, IntrinsicOp, Value};
use spirv::GlslStd450Op as Glsl;

use super::alu::{count_bits, simple_op};
use super::context::{Context, unsupported};
use super::interpolation::interpolate;
use super::matrix;
use super::numeric::Class::{Float, Integer};
use super::numeric::Numeric;
use crate::error::Result;
use crate::expand::{float, geometry, with_flags};
use crate::module::Type;

/// The minimum and maximum ops for each kind of operand.
pub(super) const FLOAT_ORDER: [AluOp; 2] = [AluOp::FMIN, AluOp::FMAX];
pub(super) const SIGNED_ORDER: [AluOp; 2] = [AluOp::IMIN, AluOp::IMAX];
pub(super) const UNSIGNED_ORDER: [AluOp; 2] = [AluOp::UMIN, AluOp::UMAX];

/// The instructions that are one op on floats of the result's type.
const fn single_float_op(number: u32) -> Option<AluOp> {
    Some(match_number! { GlslStd450Op as u32, number;
        Round | RoundEven => AluOp::FROUND_EVEN,
        Trunc => AluOp::FTRUNC,
        FAbs => AluOp::FABS,
        FSign => AluOp::FSIGN,
        Floor => AluOp::FFLOOR,
        Ceil => AluOp::FCEIL,
        Fract => AluOp::FFRACT,
        Sin => AluOp::FSIN,
        Cos => AluOp::FCOS,
        Tan => AluOp::FTAN,
        Asin => AluOp::FASIN,
        Acos => AluOp::FACOS,
        Atan => AluOp::FATAN,
        Sinh => AluOp::FSINH,
        Cosh => AluOp::FCOSH,
        Tanh => AluOp::FTANH,
        Asinh => AluOp::FASINH,
        Acosh => AluOp::FACOSH,
        Atanh => AluOp::FATANH,
        Exp => AluOp::FEXP,
        Log => AluOp::FLOG,
        Exp2 => AluOp::FEXP2,
        Log2 => AluOp::FLOG2,
        Sqrt => AluOp::FSQRT,
        InverseSqrt => AluOp::FRSQ,
        Atan2 => AluOp::FATAN2,
        Pow => AluOp::FPOW,
        FMix => AluOp::FLRP,
        Fma => AluOp::FFMA,
        _ => return None,
    })
}

/// The instructions that are one op with fixed types.
const fn packing_op(instruction: Glsl) -> Option<AluOp> {
    Some(match instruction {
        Glsl::PackSnorm4x8 => AluOp::PACK_SNORM_4X8,
        Glsl::PackUnorm4x8 => AluOp::PACK_UNORM_4X8,
        Glsl::PackSnorm2x16 => AluOp::PACK_SNORM_2X16,
        Glsl::PackUnorm2x16 => AluOp::PACK_UNORM_2X16,
        Glsl::PackHalf2x16 => AluOp::PACK_HALF_2X16,
        Glsl::PackDouble2x32 => AluOp::PACK_64_2X32,
        Glsl::UnpackSnorm4x8 => AluOp::UNPACK_SNORM_4X8,
        Glsl::UnpackUnorm4x8 => AluOp::UNPACK_UNORM_4X8,
        Glsl::UnpackSnorm2x16 => AluOp::UNPACK_SNORM_2X16,
        Glsl::UnpackUnorm2x16 => AluOp::UNPACK_UNORM_2X16,
        Glsl::UnpackHalf2x16 => AluOp::UNPACK_HALF_2X16,
        Glsl::UnpackDouble2x32 => AluOp::UNPACK_64_2X32,
        _ => return None,
    })
}

pub(super) fn translate(cx: &mut Context<'_, '_>) -> Result {
    let number = cx.word()?;
    if let Some(op) = single_float_op(number) {
        return match op.sources().len() {
            1 => simple_op::<1>(cx, Float, op),
            2 => simple_op::<2>(cx, Float, op),
            _ => simple_op::<3>(cx, Float, op),
        };
    }
    let unknown = || unsupported("this GLSL.std.450 instruction");
    match Glsl::from_u32(number).ok_or_else(unknown)? {
        Glsl::Radians => cx.map(Float, |b, [x]| float::scale(b, x, PI / 180.0)),
        Glsl::Degrees => cx.map(Float, |b, [x]| float::scale(b, x, 180.0 / PI)),
        Glsl::Step => cx.map(Float, |b, [edge, x]| float::step(b, edge, x)),
        Glsl::SmoothStep => cx.map(Float, |b, [low, high, x]| float::smooth_step(b, low, high, x)),
        Glsl::Ldexp => ldexp(cx),
        Glsl::Modf => split(cx, float::modf, Second::Stored),
        Glsl::ModfStruct => split(cx, float::modf, Second::Member),
        Glsl::Frexp => split(cx, frexp, Second::Stored),
        Glsl::FrexpStruct => split(cx, frexp, Second::Member),

        Glsl::FMin => order(cx, false, |b, [x, y]| b.fmin(x, y)),
        Glsl::FMax => order(cx, false, |b, [x, y]| b.fmax(x, y)),
        Glsl::FClamp => order(cx, false, |b, operands| float::clamp(b, FLOAT_ORDER, operands)),
        Glsl::NMin => order(cx, true, |b, [x, y]| b.fmin(x, y)),
        Glsl::NMax => order(cx, true, |b, [x, y]| b.fmax(x, y)),
        Glsl::NClamp => order(cx, true, |b, operands| float::clamp(b, FLOAT_ORDER, operands)),

        Glsl::SAbs => simple_op::<1>(cx, Integer, AluOp::IABS),
        Glsl::SSign => simple_op::<1>(cx, Integer, AluOp::ISIGN),
        Glsl::UMin => simple_op::<2>(cx, Integer, AluOp::UMIN),
        Glsl::SMin => simple_op::<2>(cx, Integer, AluOp::IMIN),
        Glsl::UMax => simple_op::<2>(cx, Integer, AluOp::UMAX),
        Glsl::SMax => simple_op::<2>(cx, Integer, AluOp::IMAX),
        Glsl::UClamp => cx.map(Integer, |b, operands| float::clamp(b, UNSIGNED_ORDER, operands)),
        Glsl::SClamp => cx.map(Integer, |b, operands| float::clamp(b, SIGNED_ORDER, operands)),
        Glsl::FindILsb => count_bits(cx, AluOp::FIND_LSB),
        Glsl::FindSMsb => count_bits(cx, AluOp::IFIND_MSB),
        Glsl::FindUMsb => count_bits(cx, AluOp::UFIND_MSB),

        Glsl::Length => measure(cx, |b, [x]| geometry::length(b, x)),
        Glsl::Distance => measure(cx, |b, [x, y]| geometry::distance(b, x, y)),
        Glsl::Normalize => cx.map(Float, |b, [x]| geometry::normalize(b, x)),
        Glsl::Cross => cross(cx),
        Glsl::FaceForward => cx.map(Float, |b, [n, i, reference]| geometry::face_forward(b, n, i, reference)),
        Glsl::Reflect => cx.map(Float, |b, [incident, normal]| geometry::reflect(b, incident, normal)),
        Glsl::Refract => refract(cx),
        Glsl::Determinant => matrix::determinant(cx),
        Glsl::MatrixInverse => matrix::inverse(cx),

        Glsl::InterpolateAtCentroid => interpolate(cx, IntrinsicOp::INTERP_DEREF_AT_CENTROID),
        Glsl::InterpolateAtSample => interpolate(cx, IntrinsicOp::INTERP_DEREF_AT_SAMPLE),
        Glsl::InterpolateAtOffset => interpolate(cx, IntrinsicOp::INTERP_DEREF_AT_OFFSET),
        other => pack(cx, packing_op(other).ok_or_else(unknown)?),
    }
}

/// A minimum, maximum or clamp of floats. If NaNs are preserved, the operand that is not a NaN is chosen.
pub(super) fn order<const N: usize>(
    cx: &mut Context<'_, '_>,
    preserves_nan: bool,
    build: impl FnOnce(&mut Builder<'_>, [Value; N]) -> Value,
) -> Result {
    let preserves_nan = preserves_nan || cx.t.module.options.switches.nan_preserving_min_max;
    let flags = if preserves_nan { AluFlags::PRESERVE_NAN } else { AluFlags::empty() };
    cx.map(Float, |b, operands| with_flags(b, flags, |b| build(b, operands)))
}

fn pack(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    cx.result()?;
    let source = op.sources().next().unwrap_or(op.result());
    let base = if source.class() == AluClass::Float { BaseType::Float32 } else { BaseType::Uint32 };
    let base = if source.bit_size() == 64 { BaseType::Float64 } else { base };
    let operand = cx.operand(Numeric::new(base, source.components()))?;
    cx.set_alu_flags(BaseType::Float32);
    let value = cx.b().alu(op, &[operand]);
    cx.define(value)
}

fn ldexp(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?;
    let (x, exponent) = (cx.operand(ty)?, cx.integers(ty.components)?);
    cx.compute(ty, [x], |b, [x]| float::ldexp(b, x, exponent))
}

fn frexp(b: &mut Builder<'_>, x: Value) -> [Value; 2] {
    [b.frexp_sig(x), b.frexp_exp(x)]
}

/// Where the second result of `modf` or `frexp` goes.
enum Second {
    Stored,
    Member,
}

/// `Modf` or `Frexp`, for which `build` returns both results.
fn split(
    cx: &mut Context<'_, '_>,
    build: fn(&mut Builder<'_>, Value) -> [Value; 2],
    second: Second,
) -> Result {
    cx.result_ids()?;
    let x = cx.operand_of(Float)?;
    cx.set_alu_flags(x.ty.base);
    let [first, rest] = build(cx.b(), x.value);
    let ty = match second {
        Second::Member => cx.second_member()?,
        Second::Stored => pointee(cx).unwrap_or(x.ty),
    };
    // An exponent may be an integer of any size.
    let rest = if ty.base.is_integer() { cx.b().i2i(rest, ty.bit_size()) } else { rest };
    if matches!(second, Second::Member) {
        return cx.define_parts(&[first, rest]);
    }
    let shape = cx.b().shape(rest);
    ensure!(shape == ty.shape(), cx.peek() => "is not a pointer to the type of the second result");
    let target = cx.pointer_to(ty)?;
    cx.b().store(target.deref, rest, target.access);
    cx.define(first)
}

/// The scalar or vector type that the next operand points to.
fn pointee(cx: &Context<'_, '_>) -> Option<Numeric> {
    match cx.t.module.types[cx.t.module.types.pointer(cx.t.module.type_of(cx.peek()))?.pointee].kind {
        Type::Numeric(base, components) => Some(Numeric::new(base, components)),
        _ => None,
    }
}

/// An instruction that computes a scalar from `N` vectors.
fn measure<const N: usize>(
    cx: &mut Context<'_, '_>,
    build: fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> Result {
    cx.result_of(Float)?;
    let (ty, operands) = cx.same_type_operands(Float)?;
    cx.compute(ty, operands, build)
}

fn cross(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?.with_components(3);
    let operands = cx.operands(ty)?;
    cx.compute(ty, operands, |b, [x, y]| geometry::cross(b, x, y))
}

fn refract(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?;
    let ([incident, normal], eta) = (cx.operands(ty)?, cx.operand_of(Float)?);
    let eta = cx.operand_as(eta, eta.ty.scalar())?;
    let eta = cx.resized(AluOp::F2F, eta, ty.bit_size());
    cx.compute(ty, [incident, normal, eta], |b, [incident, normal, eta]| {
        geometry::refract(b, incident, normal, eta)
    })
}
