//! Conversions between numeric types.

use nir::{AluOp, BaseType};
use spirv::Decoration;

use super::context::{Context, expected, unsupported};
use super::cooperative;
use super::expand::convert::{Conversion, Rounding};
use super::numeric::{Class, with_sign};
use crate::fault::Result;
use crate::translator::Translator;

/// How a conversion reads its operand, or writes its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Float,
    Signed,
    Unsigned,
}

impl Side {
    /// The type with this side's sign, if it is of this side's kind.
    pub(super) fn interpret(self, base: BaseType) -> Option<BaseType> {
        let fits = if self == Self::Float { base.is_float() } else { base.is_integer() };
        fits.then(|| with_sign(base, self == Self::Signed))
    }

    pub(super) const fn description(self) -> &'static str {
        if matches!(self, Self::Float) { "made of floats" } else { "made of integers" }
    }
}

#[inline]
pub(super) fn translate(cx: &mut Context<'_, '_>, opcode: u16) -> Option<Result> {
    use Side::{Float, Signed, Unsigned};
    let (from, to) = match_opcode! { opcode;
        ConvertFToU => (Float, Unsigned),
        ConvertFToS => (Float, Signed),
        ConvertSToF => (Signed, Float),
        ConvertUToF => (Unsigned, Float),
        UConvert => (Unsigned, Unsigned),
        SConvert => (Signed, Signed),
        FConvert => (Float, Float),
        SatConvertSToU => (Signed, Unsigned),
        SatConvertUToS => (Unsigned, Signed),
        QuantizeToF16 => return Some(quantize(cx)),
        Bitcast => return Some(bitcast(cx)),
        _ => return None,
    };
    Some(if cx.gives_cooperative_matrix() {
        cooperative::convert(cx, from, to)
    } else {
        convert(cx, from, to)
    })
}

fn convert(cx: &mut Context<'_, '_>, from: Side, to: Side) -> Result {
    let (ty, operand) = (cx.result()?, cx.number()?);
    let (rounding, saturate) = decorations(cx.t, cx.result)?;
    let changes_sign = from != to && from != Side::Float && to != Side::Float;
    let conversion = Conversion {
        from: from.interpret(operand.ty.base).ok_or_else(|| expected(operand.id, from.description()))?,
        to: to.interpret(ty.base).ok_or_else(|| cx.wrong_result(to.description()))?,
        rounding,
        saturate: saturate || changes_sign,
    };
    if !conversion.is_supported() {
        return Err(unsupported("this rounding mode for a bfloat16 or an 8-bit float"));
    }
    cx.set_mixed_alu_flags(&[conversion.from, conversion.to]);
    let value = conversion.build(cx.b(), operand.value);
    cx.define(value)
}

/// The rounding that a result's decorations ask for, and whether they ask for saturation.
pub(crate) fn decorations(t: &Translator<'_>, result: u32) -> Result<(Option<Rounding>, bool)> {
    const MODES: [Rounding; 4] = [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];
    let (mut rounding, mut saturate, mut link) = (None, false, t.ids.get(result).decorations);
    while let Some(found) = t.next_decoration(&mut link) {
        if found.is(Decoration::FPRoundingMode) {
            let mode = MODES.get(found.operand()? as usize);
            rounding = Some(*mode.ok_or_else(|| fault!(Invalid, "the rounding mode is unknown"))?);
        }
        saturate |= found.is(Decoration::SaturatedConversion)
            || found.is(Decoration::SaturatedToLargestFloat8NormalConversionEXT);
    }
    Ok((rounding, saturate))
}

fn quantize(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Class::Float)?;
    let operand = cx.operand(ty.with_base(BaseType::Float32))?;
    cx.set_alu_flags(ty.base);
    let value = cx.b().alu_plain(AluOp::FQUANTIZE2F16, ty.shape().with_bit_size(32), [operand]);
    cx.define(value)
}

/// Either side may be a physical pointer, which is its address.
fn bitcast(cx: &mut Context<'_, '_>) -> Result {
    if cx.t.bitcast_pointer(crate::words::Inst { opcode: spirv::Op::Bitcast as u16, operands: cx.rest })? {
        return Ok(());
    }
    if cx.gives_cooperative_matrix() {
        return cooperative::bitcast(cx);
    }
    cx.result_ids()?;
    let id = cx.word()?;
    let (value, to) = (cx.t.value(id)?, cx.t.shape_of_type(cx.result_type)?);
    let from = cx.b().shape(value);
    let bits = |shape: nir::Shape| u32::from(shape.bit_size()) * u32::from(shape.components());
    if from != to && (bits(from) != bits(to) || from.bit_size() < 8 || to.bit_size() < 8) {
        return Err(expected(id, "made of numbers with as many bits in all as the result"));
    }
    let value = cx.b().bitcast(value, to.bit_size());
    cx.define(value)
}
