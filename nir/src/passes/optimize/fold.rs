//! Constant folding: replacing an ALU instruction whose operands are constant with its result.
//!
//! The op's row in the ALU table computes the result, rounding to nearest and keeping denormals. This module decides
//! whether the shader's float controls allow that result.

use super::float_rules::FloatRules;
use crate::code::{Class, InstrRef, NewInstr};
use crate::{
    Alu, AluClass, AluFlags, AluOp, AluSrc, AluType, Body, Builder, Cursor, DerefKind, FloatControls, Instr,
    Literal, Shape, Stage, Value,
};

/// The most operands of an op, other than one that gathers a vector.
const MAX_OPERANDS: usize = 4;

/// Turns an ALU instruction whose operands are all constant into its result. An undef beside constants counts as 0.
#[inline(always)]
pub(super) fn instr(b: &mut Builder<'_>, rules: &FloatRules, instr: Instr) -> bool {
    let varies = |source| !b.at(b.current(source)).is_const_or_undef();
    b.at(instr).class() == Class::Alu && !b.at(instr).any_source(varies) && of_constants(b, rules, instr)
}

#[inline(never)]
fn of_constants(b: &mut Builder<'_>, rules: &FloatRules, instr: Instr) -> bool {
    let Some(alu) = b.as_alu(instr) else { return false };
    let word = |_, source| b.at(b.current(source)).const_u32();
    let new = if alu.op().is_copy() && b.sources(instr).all(|value| b.is_undef(value)) {
        NewInstr::undef(alu.shape())
    } else if let Some(bits) = evaluate_words(rules, b.at(instr), word) {
        NewInstr::scalar(bits, alu.shape().bit_size())
    } else {
        let bits = |_, value: Value, component| b.as_const(value).map_or(0, |known| known.bits(component));
        let Some(result) = evaluate(rules, b, alu, bits) else { return false };
        b.body.encode_components(result.shape(), result.as_slice())
    };
    b.body.overwrite(instr, new);
    b.body.forget_provisional(instr);
    true
}

/// Makes a scalar operation read scalar constants, not components of vectors, so that equal operations look equal.
pub(super) fn narrow_constants(b: &mut Builder<'_>, instr: Instr) -> bool {
    let is_scalar = |alu: &Alu<'_>| alu.op().is_per_component() && alu.shape().components() == 1;
    let Some(alu) = b.as_alu(instr).filter(is_scalar) else { return false };
    let (op, flags, shape, count) = (alu.op(), alu.flags(), alu.shape(), alu.srcs().len());
    let mut srcs: [AluSrc; MAX_OPERANDS] = std::array::from_fn(|at| alu.src(at.min(count - 1)));
    let first_new = b.bound();
    b.set_cursor(Cursor::Before(instr));
    for src in &mut srcs[..count] {
        let whole = b.shape(src.value);
        if let Some(bits) = b.const_splat(*src, 1).filter(|_| whole.components() > 1) {
            *src = b.imm(bits, whole.bit_size()).into();
        }
    }
    let narrow = b.body.encode_alu(op, flags, shape, 1, &srcs[..count]);
    b.body.overwrite(instr, narrow);
    b.bound() > first_new
}

/// Splits a select of vectors into scalars, if a component needs no select, or if two need the same.
pub(super) fn split_select(b: &mut Builder<'_>, instr: Instr) -> bool {
    if b.at(instr).alu_op() != Some(AluOp::BCSEL) || b.at(instr).shape().components() == 1 {
        return false;
    }
    let Some(select) = b.as_alu(instr) else { return false };
    let (shape, flags) = (select.shape(), select.flags());
    let at = |position| {
        [0, 1, 2].map(|at| select.src(at)).map(|src| AluSrc::component(src.value, src.swizzle.get(position)))
    };
    let operands: Vec<[AluSrc; 3]> = (0..shape.components()).map(at).collect();
    let origins: Vec<_> = operands.iter().map(|srcs| srcs.map(|src| origin(b, src))).collect();
    if !(0..origins.len()).any(|at| origins[at][1] == origins[at][2] || origins[..at].contains(&origins[at]))
    {
        return false;
    }
    b.set_cursor(Cursor::Before(instr));
    let outer_flags = std::mem::replace(&mut b.alu_flags, flags);
    let scalars: Vec<Value> =
        operands.iter().map(|srcs| b.alu_with(AluOp::BCSEL, shape.with_components(1), srcs)).collect();
    b.alu_flags = outer_flags;
    let whole = b.vec(&scalars);
    b.replace(Value(instr.0), whole);
    true
}

/// The bits of a scalar operand, or else the component that it is a copy of.
pub(in crate::passes) fn origin(body: &Body, src: AluSrc) -> Result<u64, (Value, u8)> {
    let vector = body.as_alu(src.value).filter(|alu| alu.op().is_vec());
    let src = vector.map_or(src, |vector| vector.src(src.swizzle.get(0).into()));
    body.const_splat(src, 1).ok_or((src.value, src.swizzle.get(0)))
}

/// Whether a pointer is to a local array of one element.
#[inline]
pub(super) fn is_local_of_one_element(b: &Builder<'_>, array: Value) -> bool {
    let shape = b.shape(array);
    shape.points_into_temporary() && b.shader.type_kind(shape.pointee()).length() == Some(1)
}

/// Gives a local array of one element the index 0, the only one that it can have.
#[inline]
pub(super) fn only_element(b: &mut Builder<'_>, instr: Instr) -> bool {
    let Some(DerefKind::Array(array, index)) = b.at(instr).deref_kind() else { return false };
    // OpenCL C takes the address just past the end.
    if !is_local_of_one_element(b, array) || b.as_const(index).is_some() || b.shader.stage() == Stage::Kernel
    {
        return false;
    }
    b.set_cursor(Cursor::Before(instr));
    let element = b.deref_part(array, 0);
    b.replace(Value(instr.0), element);
    true
}

/// The fast path of [`evaluate`], for a scalar operation on two operands, if `word` gives both as 32-bit scalars.
#[inline]
pub(super) fn evaluate_words(
    rules: &FloatRules,
    this: InstrRef<'_>,
    word: impl Fn(usize, Value) -> Option<u32>,
) -> Option<u64> {
    let (op, [first, second]) = this.short_alu()?;
    let operands = [word(0, first)?, word(1, second)?];
    (op.is_per_component() && this.shape().components() == 1 && !rules.has_controls())
        .then(|| op.fold_words(this.shape(), operands))
}

/// The result of an instruction, unless the float controls may oblige the hardware to give another. `bits` takes the
/// position of an operand, its value and a component of that value.
#[inline]
pub(super) fn evaluate(
    rules: &FloatRules,
    body: &Body,
    alu: Alu<'_>,
    bits: impl Fn(usize, Value, u8) -> u64,
) -> Option<Literal> {
    let (op, shape) = (alu.op(), alu.shape());
    let read = |at: usize, src: AluSrc, position| bits(at, src.value, src.swizzle.get(position));
    if op.is_vec() {
        return Some(Literal::new(shape, alu.srcs().enumerate().map(|(at, src)| read(at, src, 0))));
    }
    let mut operands = [Literal::new(Shape::NONE, []); MAX_OPERANDS];
    let operands = operands.get_mut(..alu.srcs().len())?;
    for (at, (operand, src)) in operands.iter_mut().zip(alu.srcs()).enumerate() {
        let shape = body.shape(src.value).with_components(alu.src_components(at));
        operand.assign(shape, |position| read(at, src, position));
    }
    let result = op.fold(shape, operands)?;
    if rules.has_controls() && depends_on_controls(rules, op, operands, &result) {
        return None;
    }
    // The hardware may or may not fuse an `ffma`, and an exact one must agree with those that are not folded.
    if op == AluOp::FFMA && alu.flags().contains(AluFlags::EXACT) {
        let product = AluOp::FMUL.fold(shape, &operands[..2])?;
        return AluOp::FADD.fold(shape, &[product, operands[2]]).filter(|unfused| *unfused == result);
    }
    Some(result)
}

fn depends_on_controls(rules: &FloatRules, op: AluOp, operands: &[Literal], result: &Literal) -> bool {
    let has_control = |ty: AluType, literal: &Literal, control| {
        ty.class == AluClass::Float && rules.controls(literal.shape().bit_size()).contains(control)
    };
    let would_flush = |(ty, literal)| {
        has_control(ty, literal, FloatControls::DENORM_FLUSH_TO_ZERO) && has_denormal(literal)
    };
    op.sources().zip(operands).chain([(op.result(), result)]).any(would_flush)
        || has_control(op.result(), result, FloatControls::ROUND_TO_ZERO) && op.follows_rounding_mode()
        || depends_on_half_controls(rules.controls(16), op, &operands[0], result)
}

/// Whether the controls of 16-bit floats may change the halves that an operation keeps in a word.
fn depends_on_half_controls(controls: FloatControls, op: AluOp, operand: &Literal, result: &Literal) -> bool {
    let word = match op {
        AluOp::UNPACK_HALF_2X16 => operand.bits(0),
        AluOp::PACK_HALF_2X16 if controls.contains(FloatControls::ROUND_TO_ZERO) => return true,
        AluOp::PACK_HALF_2X16 => result.bits(0),
        _ => return false,
    };
    controls.contains(FloatControls::DENORM_FLUSH_TO_ZERO)
        && has_denormal(&Literal::new(Shape::new(16, 2), [word, word >> 16]))
}

fn has_denormal(literal: &Literal) -> bool {
    let bit_size = literal.shape().bit_size();
    let smallest_normal = 1 << super::expand::fraction_bits(bit_size);
    literal.components().any(|bits| (1..smallest_normal).contains(&Literal::truncate(bits, bit_size - 1)))
}
