//! Conversions between numeric types, and `OpBitcast`.

use nir::{AluOp, BaseType};

use super::context::{Context, expected, unsupported};
use super::cooperative;
use super::dispatch::Row;
use super::numeric::{Class, with_sign};
use crate::error::Result;
use crate::expand::convert::Conversion;

/// How a conversion interprets its operand or its result. The opcode decides that, and not the type's signedness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Float,
    Signed,
    Unsigned,
}

impl Side {
    /// The base type with this side's signedness, or `None` if it is a float where an integer is needed, or the
    /// reverse.
    pub(super) fn interpret(self, base: BaseType) -> Option<BaseType> {
        let fits = if self == Self::Float { base.is_float() } else { base.is_integer() };
        fits.then(|| with_sign(base, self == Self::Signed))
    }

    pub(super) const fn description(self) -> &'static str {
        if matches!(self, Self::Float) { "made of floats" } else { "made of integers" }
    }
}

pub(super) const HANDLERS: &[Row] = handlers! {
    ConvertFToU => SelfChecked(|cx| convert(cx, Side::Float, Side::Unsigned)),
    ConvertFToS => SelfChecked(|cx| convert(cx, Side::Float, Side::Signed)),
    ConvertSToF => SelfChecked(|cx| convert(cx, Side::Signed, Side::Float)),
    ConvertUToF => SelfChecked(|cx| convert(cx, Side::Unsigned, Side::Float)),
    UConvert => SelfChecked(|cx| convert(cx, Side::Unsigned, Side::Unsigned)),
    SConvert => SelfChecked(|cx| convert(cx, Side::Signed, Side::Signed)),
    FConvert => SelfChecked(|cx| convert(cx, Side::Float, Side::Float)),
    SatConvertSToU => Validated(|cx| convert(cx, Side::Signed, Side::Unsigned)),
    SatConvertUToS => Validated(|cx| convert(cx, Side::Unsigned, Side::Signed)),
    QuantizeToF16 => Validated(quantize),
    Bitcast => SelfChecked(bitcast),
};

fn convert(cx: &mut Context<'_, '_>, from: Side, to: Side) -> Result {
    if cx.gives_cooperative_matrix() {
        return cooperative::convert(cx, from, to);
    }
    let (ty, operand) = (cx.result()?, cx.numeric_operand()?);
    let (rounding, saturate) = cx.t.module.rounding_and_saturation(cx.result)?;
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

fn quantize(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Class::Float)?;
    let operand = cx.operand(ty.with_base(BaseType::Float32))?;
    cx.set_alu_flags(ty.base);
    let value = cx.b().alu_plain(AluOp::FQUANTIZE2F16, ty.shape().with_bit_size(32), [operand]);
    cx.define(value)
}

/// A cast between pointers only changes the deref's type. Otherwise a physical pointer stands for its address.
fn bitcast(cx: &mut Context<'_, '_>) -> Result {
    let gives_deref = cx.gives_cooperative_matrix();
    cx.result_ids()?;
    let (id, ty) = (cx.peek(), cx.result_ty()?);
    let types = &cx.t.module.types;
    if let (Some(target), Some(_)) = (types.pointer(ty), types.pointer(cx.t.module.type_of(id))) {
        let pointer = cx.t.pointer(id)?;
        let pointer = cx.t.retyped(pointer, target.pointee);
        return cx.define_pointer(pointer);
    }
    if gives_deref {
        return cooperative::bitcast(cx);
    }
    let id = cx.word()?;
    let (value, to) = (cx.t.value(id)?, cx.t.module.shape_of_type(cx.result_type)?);
    let from = cx.b().shape(value);
    let bits = |shape: nir::Shape| u32::from(shape.bit_size()) * u32::from(shape.components());
    if from != to && (bits(from) != bits(to) || from.bit_size() < 8 || to.bit_size() < 8) {
        return Err(expected(id, "made of numbers with as many bits in all as the result"));
    }
    let value = cx.b().bitcast(value, to.bit_size());
    cx.define(value)
}
