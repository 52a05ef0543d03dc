//! Arithmetic, bit, relational and logical instructions, and derivatives.

use nir::{AluFlags, AluOp, BaseType, Builder, IntrinsicOp, Value};
use spirv::Op;

use super::context::{Context, expected};
use super::cooperative;
use super::expand::{self, convert::widening_op, geometry, integer};
use super::numeric::Class::{self, Bool, Float, Integer};
use super::numeric::Numeric;
use crate::fault::Result;

/// How an instruction that is one op takes its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Unary,
    Binary,
    Shift,
    Compare,
    /// The op takes the operands in the other order.
    CompareSwapped,
}

/// The instructions that are one op, with the class of their operands. Specialization constants use them too.
#[inline(always)]
pub(crate) const fn single_op(opcode: u16) -> Option<(AluOp, Class, Form)> {
    use Form::*;
    Some(match_opcode! { opcode;
        FNegate => (AluOp::FNEG, Float, Unary),
        FAdd => (AluOp::FADD, Float, Binary),
        FSub => (AluOp::FSUB, Float, Binary),
        FMul => (AluOp::FMUL, Float, Binary),
        FDiv => (AluOp::FDIV, Float, Binary),
        FRem => (AluOp::FREM, Float, Binary),
        FMod => (AluOp::FMOD, Float, Binary),
        SNegate => (AluOp::INEG, Integer, Unary),
        IAdd => (AluOp::IADD, Integer, Binary),
        ISub => (AluOp::ISUB, Integer, Binary),
        IMul => (AluOp::IMUL, Integer, Binary),
        UDiv => (AluOp::UDIV, Integer, Binary),
        SDiv => (AluOp::IDIV, Integer, Binary),
        UMod => (AluOp::UMOD, Integer, Binary),
        SRem => (AluOp::IREM, Integer, Binary),
        SMod => (AluOp::IMOD, Integer, Binary),
        Not => (AluOp::INOT, Integer, Unary),
        BitwiseAnd => (AluOp::IAND, Integer, Binary),
        BitwiseOr => (AluOp::IOR, Integer, Binary),
        BitwiseXor => (AluOp::IXOR, Integer, Binary),
        ShiftLeftLogical => (AluOp::ISHL, Integer, Shift),
        ShiftRightLogical => (AluOp::USHR, Integer, Shift),
        ShiftRightArithmetic => (AluOp::ISHR, Integer, Shift),
        BitReverse => (AluOp::BITFIELD_REVERSE, Integer, Unary),
        LogicalNot => (AluOp::INOT, Bool, Unary),
        LogicalAnd => (AluOp::IAND, Bool, Binary),
        LogicalOr => (AluOp::IOR, Bool, Binary),
        LogicalEqual => (AluOp::IEQ, Bool, Binary),
        LogicalNotEqual => (AluOp::INE, Bool, Binary),
        IEqual => (AluOp::IEQ, Integer, Compare),
        INotEqual => (AluOp::INE, Integer, Compare),
        ULessThan => (AluOp::ULT, Integer, Compare),
        UGreaterThan => (AluOp::ULT, Integer, CompareSwapped),
        UGreaterThanEqual => (AluOp::UGE, Integer, Compare),
        ULessThanEqual => (AluOp::UGE, Integer, CompareSwapped),
        SLessThan => (AluOp::ILT, Integer, Compare),
        SGreaterThan => (AluOp::ILT, Integer, CompareSwapped),
        SGreaterThanEqual => (AluOp::IGE, Integer, Compare),
        SLessThanEqual => (AluOp::IGE, Integer, CompareSwapped),
        FOrdEqual => (AluOp::FEQ, Float, Compare),
        FUnordEqual => (AluOp::FEQU, Float, Compare),
        FOrdNotEqual | LessOrGreater => (AluOp::FNEO, Float, Compare),
        FUnordNotEqual => (AluOp::FNEU, Float, Compare),
        FOrdLessThan => (AluOp::FLT, Float, Compare),
        FUnordLessThan => (AluOp::FLTU, Float, Compare),
        FOrdGreaterThan => (AluOp::FLT, Float, CompareSwapped),
        FUnordGreaterThan => (AluOp::FLTU, Float, CompareSwapped),
        FOrdGreaterThanEqual => (AluOp::FGE, Float, Compare),
        FUnordGreaterThanEqual => (AluOp::FGEU, Float, Compare),
        FOrdLessThanEqual => (AluOp::FGE, Float, CompareSwapped),
        FUnordLessThanEqual => (AluOp::FGEU, Float, CompareSwapped),
        _ => return None,
    })
}

#[inline(always)]
pub(super) fn translate(cx: &mut Context<'_, '_>, opcode: u16) -> Option<Result> {
    let Some((op, class, form)) = single_op(opcode) else { return translate_compound(cx, opcode) };
    Some(match form {
        Form::Unary | Form::Binary if cx.gives_cooperative_matrix() => {
            cooperative::element_wise(cx, class, op)
        }
        Form::Unary => plain::<1>(cx, class, op),
        Form::Binary => plain::<2>(cx, class, op),
        Form::Shift => shift(cx, op),
        Form::Compare | Form::CompareSwapped => compare(cx, class, op, form == Form::CompareSwapped),
    })
}

#[inline]
fn translate_compound(cx: &mut Context<'_, '_>, opcode: u16) -> Option<Result> {
    Some(match_opcode! { opcode;
        FmaKHR => plain::<3>(cx, Float, AluOp::FFMA_FUSED),
        VectorTimesScalar => vector_times_scalar(cx),
        Dot => dot(cx),
        IAddCarry => extended(cx, [AluOp::IADD, AluOp::UADD_CARRY]),
        ISubBorrow => extended(cx, [AluOp::ISUB, AluOp::USUB_BORROW]),
        UMulExtended => extended(cx, [AluOp::IMUL, AluOp::UMUL_HIGH]),
        SMulExtended => extended(cx, [AluOp::IMUL, AluOp::IMUL_HIGH]),

        BitFieldInsert => bit_field::<2>(cx, AluOp::BITFIELD_INSERT),
        BitFieldSExtract => bit_field::<1>(cx, AluOp::IBITFIELD_EXTRACT),
        BitFieldUExtract => bit_field::<1>(cx, AluOp::UBITFIELD_EXTRACT),
        BitCount => count_bits(cx, AluOp::BIT_COUNT),

        Any => reduce_booleans(cx, AluOp::IOR),
        All => reduce_booleans(cx, AluOp::IAND),

        IsNan => classify(cx, |b, [x]| b.fisnan(x)),
        IsInf => classify(cx, |b, [x]| b.fisinf(x)),
        IsFinite => classify(cx, |b, [x]| expand::float::is_finite(b, x)),
        IsNormal => classify(cx, |b, [x]| expand::float::is_normal(b, x)),
        SignBitSet => classify(cx, |b, [x]| b.ilt_imm(x, 0)),
        Unordered => classify(cx, expand::float::is_unordered),
        Ordered => classify(cx, |b, pair| {
            let is_unordered = expand::float::is_unordered(b, pair);
            b.inot(is_unordered)
        }),

        DPdx => derivative(cx, &[IntrinsicOp::DDX]),
        DPdy => derivative(cx, &[IntrinsicOp::DDY]),
        Fwidth => derivative(cx, &[IntrinsicOp::DDX, IntrinsicOp::DDY]),
        DPdxFine => derivative(cx, &[IntrinsicOp::DDX_FINE]),
        DPdyFine => derivative(cx, &[IntrinsicOp::DDY_FINE]),
        FwidthFine => derivative(cx, &[IntrinsicOp::DDX_FINE, IntrinsicOp::DDY_FINE]),
        DPdxCoarse => derivative(cx, &[IntrinsicOp::DDX_COARSE]),
        DPdyCoarse => derivative(cx, &[IntrinsicOp::DDY_COARSE]),
        FwidthCoarse => derivative(cx, &[IntrinsicOp::DDX_COARSE, IntrinsicOp::DDY_COARSE]),
        _ => return None,
    })
}

/// The integer instructions of extensions.
pub(super) fn translate_integer_extension(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::SDot => integer_dot(cx, [true, true], None),
        Op::UDot => integer_dot(cx, [false, false], None),
        Op::SUDot => integer_dot(cx, [true, false], None),
        Op::SDotAccSat => integer_dot(cx, [true, true], Some(AluOp::IADD_SAT)),
        Op::UDotAccSat => integer_dot(cx, [false, false], Some(AluOp::UADD_SAT)),
        Op::SUDotAccSat => integer_dot(cx, [true, false], Some(AluOp::IADD_SAT)),
        Op::IAddSatINTEL => plain::<2>(cx, Integer, AluOp::IADD_SAT),
        Op::UAddSatINTEL => plain::<2>(cx, Integer, AluOp::UADD_SAT),
        Op::ISubSatINTEL => plain::<2>(cx, Integer, AluOp::ISUB_SAT),
        Op::USubSatINTEL => plain::<2>(cx, Integer, AluOp::USUB_SAT),
        Op::UCountLeadingZerosINTEL => cx.map(Integer, |b, [x]| integer::leading_zeros(b, x)),
        Op::UCountTrailingZerosINTEL => cx.map(Integer, |b, [x]| integer::trailing_zeros(b, x)),
        Op::AbsISubINTEL | Op::AbsUSubINTEL => {
            cx.map(Integer, |b, [x, y]| integer::absolute_difference(b, x, y, op == Op::AbsISubINTEL))
        }
        Op::IAverageINTEL | Op::UAverageINTEL => {
            cx.map(Integer, |b, [x, y]| integer::average(b, x, y, op == Op::IAverageINTEL, false))
        }
        Op::IAverageRoundedINTEL | Op::UAverageRoundedINTEL => {
            cx.map(Integer, |b, [x, y]| integer::average(b, x, y, op == Op::IAverageRoundedINTEL, true))
        }
        Op::IMul32x16INTEL | Op::UMul32x16INTEL => {
            cx.map(Integer, |b, [x, y]| integer::mul_by_low_half(b, x, y, op == Op::IMul32x16INTEL))
        }
        _ => return None,
    })
}

/// One op on `N` operands of the result's type.
#[inline(never)]
pub(super) fn plain<const N: usize>(cx: &mut Context<'_, '_>, class: Class, op: AluOp) -> Result {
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
    let operands = [cx.operand(ty)?, cx.operand(ty.scalar())?];
    cx.compute(ty, operands, |b, [vector, scalar]| {
        b.alu_with(AluOp::FMUL, b.shape(vector), &[vector.into(), nir::AluSrc::component(scalar, 0)])
    })
}

fn dot(cx: &mut Context<'_, '_>) -> Result {
    let (ty, x) = (cx.result()?, cx.number()?);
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

/// Two ops on the same two operands, whose results make a struct.
fn extended(cx: &mut Context<'_, '_>, ops: [AluOp; 2]) -> Result {
    cx.result_ids()?;
    let (ty, operands) = cx.alike::<2>(Integer)?;
    let parts = ops.map(|op| cx.b().alu_plain(op, ty.shape(), operands));
    cx.define_parts(&parts)
}

fn shift(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let (base, count) = (cx.operand(ty)?, cx.integers(ty.components)?);
    let count = cx.resized(AluOp::U2U, count, 32);
    cx.compute(ty, [base], |b, [base]| b.alu_plain(op, ty.shape(), [base, count]))
}

/// `N` operands of the result's type, then a scalar offset and count.
fn bit_field<const N: usize>(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let fields: [Value; N] = cx.operands(ty)?;
    let sources = [fields[0], fields[N - 1], cx.index()?, cx.index()?];
    cx.compute(ty, [], |b, []| b.alu(op, &sources[2 - N..]))
}

/// An op that gives a 32-bit count or position for integers of any size.
pub(super) fn count_bits(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    let ty = cx.result_of(Integer)?;
    let operand = cx.integers(ty.components)?;
    let count = cx.b().alu_plain(op, ty.shape().with_bit_size(32), [operand]);
    cx.define_resized(AluOp::I2I, count, ty)
}

fn reduce_booleans(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    cx.result_of(Bool)?;
    let vector = cx.number_of(Bool)?.value;
    let value = expand::fold_components(cx.b(), op, vector);
    cx.define(value)
}

#[inline(never)]
fn compare(cx: &mut Context<'_, '_>, class: Class, op: AluOp, swap: bool) -> Result {
    cx.result_of(Bool)?;
    let (ty, [x, y]) = cx.alike(class)?;
    cx.set_alu_flags(ty.base);
    let value = cx.b().alu_plain(op, ty.shape().with_bit_size(1), if swap { [y, x] } else { [x, y] });
    cx.define(value)
}

/// A test for special values, which therefore must not be assumed away.
fn classify<const N: usize>(
    cx: &mut Context<'_, '_>,
    test: fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> Result {
    cx.result_of(Bool)?;
    let (_, operands) = cx.alike(Float)?;
    cx.b().set_alu_flags(AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF);
    let value = test(cx.b(), operands);
    cx.define(value)
}

/// One derivative, or the sum of the magnitudes of two.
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
    let x = cx.number_of(Integer)?;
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
