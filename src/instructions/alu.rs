//! Arithmetic, bit, relational and logical instructions, and derivatives.

use nir::{AluFlags, AluOp, AluSrc, BaseType, Builder, IntrinsicOp, Value};

use super::context::{Context, expected, unsupported};
use super::cooperative;
use super::dispatch::{Action, Row};
use super::numeric::Class::{self, Bool, Float, Integer};
use super::numeric::{Numeric, NumericOperand};
use crate::error::Result;
use crate::expand::convert::{narrowing_op, widening_op};
use crate::expand::single_op::{self, Form, SingleOp};
use crate::expand::{self, geometry, integer};
use crate::module::TypeRef;

/// The instructions that are exactly one op.
pub(super) const SINGLE_OPS: &[Row] =
    &[Row { opcodes: &single_op::OPCODES, action: Action::SelfChecked(table_op) }];

pub(super) const HANDLERS: &[Row] = handlers! {
    FmaKHR => Validated(|cx| simple_op::<3>(cx, Float, AluOp::FFMA_FUSED)),
    VectorTimesScalar => SelfChecked(vector_times_scalar),
    Dot => SelfChecked(dot),
    IAddCarry => Validated(|cx| extended(cx, [AluOp::IADD, AluOp::UADD_CARRY])),
    ISubBorrow => Validated(|cx| extended(cx, [AluOp::ISUB, AluOp::USUB_BORROW])),
    UMulExtended => Validated(|cx| extended(cx, [AluOp::IMUL, AluOp::UMUL_HIGH])),
    SMulExtended => Validated(|cx| extended(cx, [AluOp::IMUL, AluOp::IMUL_HIGH])),
    BitFieldInsert => SelfChecked(|cx| bit_field::<2>(cx, AluOp::BITFIELD_INSERT)),
    BitFieldSExtract => SelfChecked(|cx| bit_field::<1>(cx, AluOp::IBITFIELD_EXTRACT)),
    BitFieldUExtract => SelfChecked(|cx| bit_field::<1>(cx, AluOp::UBITFIELD_EXTRACT)),
    BitCount => SelfChecked(|cx| count_bits(cx, AluOp::BIT_COUNT)),
    Any => SelfChecked(|cx| reduce_booleans(cx, AluOp::IOR)),
    All => SelfChecked(|cx| reduce_booleans(cx, AluOp::IAND)),
    IsNan => Validated(|cx| classify(cx, |b, [x]| b.fisnan(x))),
    IsInf => Validated(|cx| classify(cx, |b, [x]| b.fisinf(x))),
    IsFinite => Validated(|cx| classify(cx, |b, [x]| expand::float::is_finite(b, x))),
    IsNormal => Validated(|cx| classify(cx, |b, [x]| expand::float::is_normal(b, x))),
    SignBitSet => Validated(|cx| classify(cx, |b, [x]| b.ilt_imm(x, 0))),
    Unordered => Validated(|cx| classify(cx, expand::float::is_unordered)),
    Ordered => Validated(|cx| classify(cx, |b, pair| {
        let is_unordered = expand::float::is_unordered(b, pair);
        b.inot(is_unordered)
    })),
    DPdx => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX])),
    DPdy => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDY])),
    Fwidth => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX, IntrinsicOp::DDY])),
    DPdxFine => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX_FINE])),
    DPdyFine => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDY_FINE])),
    FwidthFine => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX_FINE, IntrinsicOp::DDY_FINE])),
    DPdxCoarse => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX_COARSE])),
    DPdyCoarse => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDY_COARSE])),
    FwidthCoarse => SelfChecked(|cx| derivative(cx, &[IntrinsicOp::DDX_COARSE, IntrinsicOp::DDY_COARSE])),

    SDot => Validated(|cx| integer_dot(cx, [true, true], None)),
    UDot => Validated(|cx| integer_dot(cx, [false, false], None)),
    SUDot => Validated(|cx| integer_dot(cx, [true, false], None)),
    SDotAccSat => Validated(|cx| integer_dot(cx, [true, true], Some(AluOp::IADD_SAT))),
    UDotAccSat => Validated(|cx| integer_dot(cx, [false, false], Some(AluOp::UADD_SAT))),
    SUDotAccSat => Validated(|cx| integer_dot(cx, [true, false], Some(AluOp::IADD_SAT))),
    FDot2MixAcc32VALVE | FDot2MixAcc16VALVE | FDot4MixAcc32VALVE => Validated(mixed_dot),
    IAddSatINTEL => Validated(|cx| simple_op::<2>(cx, Integer, AluOp::IADD_SAT)),
    UAddSatINTEL => Validated(|cx| simple_op::<2>(cx, Integer, AluOp::UADD_SAT)),
    ISubSatINTEL => Validated(|cx| simple_op::<2>(cx, Integer, AluOp::ISUB_SAT)),
    USubSatINTEL => Validated(|cx| simple_op::<2>(cx, Integer, AluOp::USUB_SAT)),
    UCountLeadingZerosINTEL => Validated(|cx| cx.map(Integer, |b, [x]| integer::leading_zeros(b, x))),
    UCountTrailingZerosINTEL => Validated(|cx| cx.map(Integer, |b, [x]| integer::trailing_zeros(b, x))),
    AbsISubINTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::absolute_difference(b, x, y, true))),
    AbsUSubINTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::absolute_difference(b, x, y, false))),
    IAverageINTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::average(b, x, y, true, false))),
    UAverageINTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::average(b, x, y, false, false))),
    IAverageRoundedINTEL =>
        Validated(|cx| cx.map(Integer, |b, [x, y]| integer::average(b, x, y, true, true))),
    UAverageRoundedINTEL =>
        Validated(|cx| cx.map(Integer, |b, [x, y]| integer::average(b, x, y, false, true))),
    IMul32x16INTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::mul_by_low_half(b, x, y, true))),
    UMul32x16INTEL => Validated(|cx| cx.map(Integer, |b, [x, y]| integer::mul_by_low_half(b, x, y, false))),
};

/// An instruction from the table in [`single_op`].
fn table_op(cx: &mut Context<'_, '_>) -> Result {
    let Some(SingleOp { op, class, form }) = single_op::single_op(cx.unread().opcode) else {
        return Err(unsupported("this instruction"));
    };
    match form {
        Form::Unary | Form::Binary if cx.gives_cooperative_matrix() => {
            cooperative::element_wise(cx, class, op)
        }
        Form::Unary => simple_op::<1>(cx, class, op),
        Form::Binary => simple_op::<2>(cx, class, op),
        Form::Shift => shift(cx, op),
        Form::Compare | Form::CompareSwapped => compare(cx, class, op, form == Form::CompareSwapped),
    }
}

/// An instruction that is one op on `N` operands of the result's type.
#[inline(never)]
pub(super) fn simple_op<const N: usize>(cx: &mut Context<'_, '_>, class: Class, op: AluOp) -> Result {
    let ty = cx.result_of(class)?;
    let operands: [Value; N] = cx.operands(ty)?;
    let build = |b: &mut Builder<'_>, operands: [Value; N]| b.alu_plain(op, b.shape(operands[0]), operands);
    // The low bits of these depend only on the operands' low bits.
    if cx.wants_16_bits()
        && ty.bit_size() == 32
        && matches!(op, AluOp::IADD | AluOp::ISUB | AluOp::IMUL | AluOp::INEG)
    {
        return cx.compute_in_16_bits(integer::resize_op(ty.base.is_signed()), operands, build);
    }
    cx.compute(ty, operands, build)
}

fn vector_times_scalar(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Float)?;
    let vector = cx.operand(ty)?;
    // A scalar that was extracted from a vector becomes a swizzle, unless it has to be converted first.
    let (scalar, component) =
        if cx.t.module.type_of(cx.peek()) == TypeRef::numeric(ty.base, 1) && !cx.wants_16_bits() {
            let id = cx.word()?;
            let (value, _, component) = cx.t.swizzle_source(id)?;
            (value, component)
        } else {
            (cx.operand(ty.scalar())?, 0)
        };
    cx.compute(ty, [vector, scalar], |b, [vector, scalar]| {
        b.alu_per_component(
            AluOp::FMUL,
            b.shape(vector),
            [vector.into(), AluSrc::component(scalar, component)],
        )
    })
}

fn dot(cx: &mut Context<'_, '_>) -> Result {
    let (ty, x) = (cx.result()?, cx.numeric_operand()?);
    let operands = [x.value, cx.operand(x.ty)?];
    match widening_op(x.ty.base) {
        None if Float.admits(x.ty.base) => cx.compute(x.ty, operands, |b, [x, y]| geometry::dot(b, x, y)),
        Some(AluOp::BF2F) if ty.base == BaseType::BFloat16 => cx.compute(x.ty, operands, |b, operands| {
            let [x, y] = operands.map(|operand| b.bf2f(operand));
            let wide = geometry::dot(b, x, y);
            b.f2bf(wide)
        }),
        _ => Err(expected(x.id, "a vector of floats")),
    }
}

/// A dot product of small floats plus an accumulator. Its precision is open, so all of it is computed in 32 bits.
fn mixed_dot(cx: &mut Context<'_, '_>) -> Result {
    let (ty, x, y) = (cx.result()?, cx.numeric_operand()?, cx.numeric_operand()?);
    let accumulator = cx.numeric_operand()?;
    cx.set_mixed_alu_flags(&[ty.base, x.ty.base]);
    let mut widened = |operand: NumericOperand, components| {
        let fits = operand.ty.base.is_float() && operand.ty.components == components;
        ensure!(fits, operand.id => "is not made of floats, or of as many as it must be");
        Ok(cx.b().convert(widening_op(operand.ty.base).unwrap_or(AluOp::F2F), operand.value, 32))
    };
    let [x, y, accumulator] =
        [widened(x, x.ty.components)?, widened(y, x.ty.components)?, widened(accumulator, 1)?];
    let product = geometry::dot(cx.b(), x, y);
    let sum = cx.b().fadd(product, accumulator);
    cx.define_resized(narrowing_op(ty.base, false).unwrap_or(AluOp::F2F), sum, ty)
}

/// An instruction such as `OpIAddCarry`: two ops on the same two operands, whose results form a struct.
fn extended(cx: &mut Context<'_, '_>, ops: [AluOp; 2]) -> Result {
    cx.result_ids()?;
    let (ty, operands) = cx.same_type_operands::<2>(Integer)?;
    let parts = ops.map(|op| cx.b().alu_plain(op, ty.shape(), operands));
    cx.define_parts(&parts)
}

fn shift(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let (base, count) = (cx.operand(ty)?, cx.integers(ty.components)?);
    let count = cx.resized(AluOp::U2U, count, 32);
    cx.compute(ty, [base], |b, [base]| b.alu_plain(op, ty.shape(), [base, count]))
}

/// A bit-field instruction: `N` operands of the result's type, and then a scalar offset and count.
fn bit_field<const N: usize>(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let fields: [Value; N] = cx.operands(ty)?;
    let sources = [fields[0], fields[N - 1], cx.index()?, cx.index()?];
    cx.compute(ty, [], |b, []| b.alu(op, &sources[2 - N..]))
}

/// An instruction whose op returns a 32-bit count or position, for integers of any size.
pub(super) fn count_bits(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let operand = cx.integers(ty.components)?;
    let count = cx.b().alu_plain(op, ty.shape().with_bit_size(32), [operand]);
    cx.define_resized(AluOp::I2I, count, ty)
}

fn reduce_booleans(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    cx.result_of(Bool)?;
    let vector = cx.operand_of(Bool)?.value;
    let value = expand::fold_components(cx.b(), op, vector);
    cx.define(value)
}

#[inline(never)]
fn compare(cx: &mut Context<'_, '_>, class: Class, op: AluOp, swap: bool) -> Result {
    cx.result_of(Bool)?;
    let (ty, [x, y]) = cx.same_type_operands(class)?;
    cx.set_alu_flags(ty.base);
    let value = cx.b().alu_plain(op, ty.shape().with_bit_size(1), if swap { [y, x] } else { [x, y] });
    cx.define(value)
}

/// A test for NaNs, infinities or the like. It gets flags that keep passes from assuming that those never occur.
fn classify<const N: usize>(
    cx: &mut Context<'_, '_>,
    test: fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> Result {
    cx.result_of(Bool)?;
    let (_, operands) = cx.same_type_operands(Float)?;
    cx.b().set_alu_flags(AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF);
    let value = test(cx.b(), operands);
    cx.define(value)
}

/// One derivative, or for `OpFwidth` the sum of the magnitudes of two.
fn derivative(cx: &mut Context<'_, '_>, ops: &[IntrinsicOp]) -> Result {
    let ty = cx.result_of(Float)?;
    let operand = cx.operand(ty)?;
    cx.set_alu_flags(ty.base);
    let b = cx.b();
    let mut value = b.intrinsic_value(ops[0], ty.shape(), &[operand], &[]);
    if let Some(&across) = ops.get(1) {
        let other = b.intrinsic_value(across, ty.shape(), &[operand], &[]);
        let magnitudes = [b.fabs(value), b.fabs(other)];
        value = b.alu_plain(AluOp::FADD, ty.shape(), magnitudes);
    }
    cx.define(value)
}

fn integer_dot(cx: &mut Context<'_, '_>, signed: [bool; 2], accumulate: Option<AluOp>) -> Result {
    let ty = cx.result_of(Integer)?;
    let x = cx.operand_of(Integer)?;
    if x.ty.components == 1 && !x.ty.matches(Numeric::UINT) {
        return Err(expected(x.id, "a vector of integers, or four bytes in a 32-bit integer"));
    }
    let vectors = [x.value, cx.operand(x.ty)?];
    let mut sum = integer::dot(cx.b(), vectors, signed, ty.bit_size());
    if let Some(add) = accumulate {
        let accumulator = cx.operand(ty.scalar())?;
        sum = cx.b().alu(add, &[sum, accumulator]);
    }
    cx.define(sum)
}
