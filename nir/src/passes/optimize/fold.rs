//! Constant folding: replacing an ALU instruction whose operands are constant with its result.
//!
//! The op's row in the ALU table computes the result, rounding to nearest and keeping denormals. This module decides
//! whether the shader's float controls allow that result.

use super::float_rules::FloatRules;
use crate::code::Class;
use crate::{
    Alu, AluClass, AluFlags, AluOp, AluType, Builder, Cursor, FloatControls, Instr, Literal, Shape, Value,
};

/// Replaces an ALU instruction whose operands are all constant. An undef counts as 0 in a vector of constants.
#[inline]
pub(super) fn instr(b: &mut Builder<'_>, rules: &FloatRules, instr: Instr) -> bool {
    let Some(alu) = b.as_alu(instr) else { return false };
    let is_copy = alu.op().is_copy();
    let varies = |source| match b.at(b.current(source)).class() {
        Class::Const => false,
        Class::Undef => !is_copy,
        _ => true,
    };
    if b.at(instr).any_source(varies) {
        return false;
    }
    let (shape, is_undefined) = (alu.shape(), b.sources(instr).all(|value| b.is_undef(value)));
    let operand =
        |value: Value| b.as_const(value).map_or(Literal::splat(b.shape(value), 0), |known| known.literal());
    let Some(result) = evaluate(rules, alu, operand) else { return false };
    b.set_cursor(Cursor::Before(instr));
    let value = if is_undefined { b.undef(shape) } else { b.constant(&result) };
    b.replace(Value(instr.0), value);
    true
}

/// The result for these values of the sources, unless the float controls may oblige the hardware to give another.
pub(super) fn evaluate(
    rules: &FloatRules,
    alu: Alu<'_>,
    mut value: impl FnMut(Value) -> Literal,
) -> Option<Literal> {
    let (op, shape) = (alu.op(), alu.shape());
    let operands = alu
        .srcs()
        .enumerate()
        .map(|(at, src)| value(src.value).swizzled(src.swizzle, alu.src_components(at)));
    let operands: Vec<Literal> = operands.collect();
    let result = op.fold(shape, &operands)?;
    let has_control = |ty: AluType, literal: &Literal, control| {
        ty.class == AluClass::Float && rules.controls(literal.shape().bit_size()).contains(control)
    };
    let would_flush = |(ty, literal)| {
        has_control(ty, literal, FloatControls::DENORM_FLUSH_TO_ZERO) && has_denormal(literal)
    };
    if op.sources().zip(&operands).chain([(op.result(), &result)]).any(would_flush)
        || has_control(op.result(), &result, FloatControls::ROUND_TO_ZERO) && op.follows_rounding_mode()
    {
        return None;
    }
    if depends_on_half_controls(rules.controls(16), op, &operands[0], &result) {
        return None;
    }
    // The hardware may or may not fuse an `ffma`, and an exact one must agree with those that are not folded.
    if op == AluOp::FFMA && alu.flags().contains(AluFlags::EXACT) {
        let product = AluOp::FMUL.fold(shape, &operands[..2])?;
        return AluOp::FADD.fold(shape, &[product, operands[2]]).filter(|unfused| *unfused == result);
    }
    Some(result)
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
