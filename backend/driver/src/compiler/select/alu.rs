//! Arithmetic. The target has exactly the ops that have a rule here, and `finalize` expands all others into them.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Type, Value, types};
use nir::{Alu, AluClass, AluFamily, AluFlags, AluOp, Instr};

use super::{Scalar, Selector, call_for, register_type, resize};
use crate::Error;
use crate::runtime::math;

/// A rule is `OP(operand, ..) => value;`. The names before the rules are the cursor, the result's type and the instruction.
macro_rules! rules {
    (|$c:ident, $ty:ident, $alu:ident| $($($op:ident)|+ ($($operand:ident),+) => $value:expr;)*) => {
        const OPS: &[AluOp] = &[$($(AluOp::$op,)+)*];

        fn apply($c: &mut FuncCursor<'_>, $alu: Alu<'_>, operands: &[Value], $ty: Type) -> Option<Value> {
            match ($alu.op(), operands) {
                $(($(AluOp::$op)|+, &[$($operand),+]) => Some($value),)*
                (op, _) => math::function(op).map(|function| call_for($c, function, operands, $ty)),
            }
        }
    };
}

rules! {
    |c, ty, alu|
    BCSEL(condition, a, b) => c.ins().select(condition, a, b);
    INOT(a) => if alu.shape().bit_size() == 1 { c.ins().bxor_imm(a, 1) } else { c.ins().bnot(a) };
    IAND(a, b) => c.ins().band(a, b);
    IOR(a, b) => c.ins().bor(a, b);
    IXOR(a, b) => c.ins().bxor(a, b);
    ISHL(a, count) => c.ins().ishl(a, count);
    ISHR(a, count) => c.ins().sshr(a, count);
    USHR(a, count) => c.ins().ushr(a, count);
    BITFIELD_REVERSE(a) => c.ins().bitrev(a);
    BIT_COUNT(a) => { let count = c.ins().popcnt(a); resize(c, count, ty) };
    UFIND_MSB(a) => highest_bit(c, a);

    INEG(a) => c.ins().ineg(a);
    IABS(a) => c.ins().iabs(a);
    IADD(a, b) => c.ins().iadd(a, b);
    ISUB(a, b) => c.ins().isub(a, b);
    IMUL(a, b) => c.ins().imul(a, b);
    IMUL_HIGH(a, b) => c.ins().smulhi(a, b);
    UMUL_HIGH(a, b) => c.ins().umulhi(a, b);
    UDIV(a, b) => { let b = nonzero(c, b); c.ins().udiv(a, b) };
    UMOD(a, b) => { let b = nonzero(c, b); c.ins().urem(a, b) };
    IMIN(a, b) => c.ins().smin(a, b);
    IMAX(a, b) => c.ins().smax(a, b);
    UMIN(a, b) => c.ins().umin(a, b);
    UMAX(a, b) => c.ins().umax(a, b);

    IEQ(a, b) => c.ins().icmp(IntCC::Equal, a, b);
    INE(a, b) => c.ins().icmp(IntCC::NotEqual, a, b);
    ILT(a, b) => c.ins().icmp(IntCC::SignedLessThan, a, b);
    IGE(a, b) => c.ins().icmp(IntCC::SignedGreaterThanOrEqual, a, b);
    ULT(a, b) => c.ins().icmp(IntCC::UnsignedLessThan, a, b);
    UGE(a, b) => c.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b);
    FEQ(a, b) => c.ins().fcmp(FloatCC::Equal, a, b);
    FNEU(a, b) => c.ins().fcmp(FloatCC::NotEqual, a, b);
    FLT(a, b) => c.ins().fcmp(FloatCC::LessThan, a, b);
    FGE(a, b) => c.ins().fcmp(FloatCC::GreaterThanOrEqual, a, b);

    FNEG(a) => c.ins().fneg(a);
    FABS(a) => c.ins().fabs(a);
    FADD(a, b) => c.ins().fadd(a, b);
    FSUB(a, b) => c.ins().fsub(a, b);
    FMUL(a, b) => c.ins().fmul(a, b);
    FDIV(a, b) => c.ins().fdiv(a, b);
    FFMA | FFMA_FUSED(a, b, addend) => c.ins().fma(a, b, addend);
    FMIN(a, b) => { let least = c.ins().fmin(a, b); prefer_numbers(c, alu, [a, b], least) };
    FMAX(a, b) => { let most = c.ins().fmax(a, b); prefer_numbers(c, alu, [a, b], most) };
    FFLOOR(a) => c.ins().floor(a);
    FCEIL(a) => c.ins().ceil(a);
    FTRUNC(a) => c.ins().trunc(a);
    FROUND_EVEN(a) => c.ins().nearest(a);
    FSQRT(a) => c.ins().sqrt(a);
    FRCP(a) => reciprocal(c, a, ty);
    FRSQ(a) => { let root = c.ins().sqrt(a); reciprocal(c, root, ty) };

    U2U | B2I(a) => resize(c, a, ty);
    I2I(a) => if c.func.dfg.value_type(a).bits() < ty.bits() { c.ins().sextend(ty, a) } else { resize(c, a, ty) };
    I2F(a) => c.ins().fcvt_from_sint(ty, a);
    U2F(a) => c.ins().fcvt_from_uint(ty, a);
    F2I(a) => c.ins().fcvt_to_sint_sat(ty, a);
    F2U(a) => c.ins().fcvt_to_uint_sat(ty, a);
    F2F | F2F_RTNE(a) => convert_float(c, a, ty, false);
    F2F_RTZ(a) => convert_float(c, a, ty, true);
}

pub fn has_rule(op: AluOp) -> bool {
    op.family() == AluFamily::Copy || OPS.contains(&op) || math::function(op).is_some()
}

impl Selector<'_> {
    pub(super) fn alu(&mut self, instr: Instr, alu: Alu<'_>) -> Result<Vec<Scalar>, Error> {
        let op = alu.op();
        let scalars = alu.srcs().enumerate().flat_map(|(position, source)| {
            let components = &self.values[source.value().index()];
            (0..alu.src_components(position)).map(move |at| components[usize::from(source.swizzle().get(at))])
        });
        let scalars: Vec<Scalar> = scalars.collect();
        if op.family() == AluFamily::Copy {
            return Ok(scalars);
        }
        let selects_floats = op == AluOp::BCSEL && self.is_float[instr.index()];
        let type_of = |class, bit_size| register_type(bit_size, class == AluClass::Float || selects_floats);
        let mut operands = Vec::new();
        for ((scalar, source), ty) in scalars.into_iter().zip(alu.srcs()).zip(op.sources()) {
            operands
                .push(self.typed(scalar, type_of(ty.class(), self.body.shape(source.value()).bit_size())));
        }
        let result =
            apply(&mut self.cursor, alu, &operands, type_of(op.result().class(), alu.shape().bit_size()));
        Ok(vec![Scalar::Register(result.ok_or_else(|| format!("the driver cannot select {op}"))?)])
    }
}

/// A division by zero only gives an undefined value in the IR, but traps on the CPU.
fn nonzero(c: &mut FuncCursor<'_>, divisor: Value) -> Value {
    let ty = c.func.dfg.value_type(divisor);
    let one = c.ins().iconst(ty, 1);
    c.ins().umax(divisor, one)
}

fn highest_bit(c: &mut FuncCursor<'_>, value: Value) -> Value {
    let (bits, zeros) = (c.func.dfg.value_type(value).bits(), c.ins().clz(value));
    let zeros = resize(c, zeros, types::I32);
    c.ins().irsub_imm(zeros, i64::from(bits) - 1)
}

/// Cranelift's minimum and maximum give a NaN if either operand is one. Where NaNs matter, the IR's give the other.
fn prefer_numbers(c: &mut FuncCursor<'_>, alu: Alu<'_>, [a, b]: [Value; 2], result: Value) -> Value {
    if !alu.flags().contains(AluFlags::PRESERVE_NAN) {
        return result;
    }
    [(a, b), (b, a)].into_iter().fold(result, |result, (operand, other)| {
        let is_nan = c.ins().fcmp(FloatCC::Unordered, operand, operand);
        c.ins().select(is_nan, other, result)
    })
}

fn reciprocal(c: &mut FuncCursor<'_>, value: Value, ty: Type) -> Value {
    let one = if ty == types::F64 { c.ins().f64const(1.0) } else { c.ins().f32const(1.0) };
    c.ins().fdiv(one, value)
}

/// Cranelift has no 16-bit floats, and only rounds to nearest. The runtime does the rest.
fn convert_float(c: &mut FuncCursor<'_>, value: Value, to: Type, rounds_to_zero: bool) -> Value {
    match (c.func.dfg.value_type(value), to) {
        (types::F32, types::F64) => c.ins().fpromote(to, value),
        (types::F64, types::F32) if rounds_to_zero => {
            call_for(c, math::single_toward_zero as _, &[value], to)
        }
        (types::F64, types::F32) => c.ins().fdemote(to, value),
        (types::I16, types::F32) => {
            let bits = c.ins().uextend(types::I32, value);
            call_for(c, math::from_half as _, &[bits], to)
        }
        (types::F32, types::I16) if rounds_to_zero => call_for(c, math::half_toward_zero as _, &[value], to),
        (types::F32, types::I16) => call_for(c, math::to_half as _, &[value], to),
        // The target lacks the conversions between 16 and 64 bits, so the sizes are equal.
        _ => value,
    }
}
