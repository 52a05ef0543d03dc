//! `printf`, whose format is read from the constant that holds it.

use nir::index::{Format, Index};
use nir::{Constant, ConstantKind, DerefKind, IntrinsicOp, Shape, Value};

use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::instructions::context::{Context, unsupported};
use crate::instructions::numeric::Class;

pub(super) fn translate(cx: &mut Context<'_, '_>) -> Result {
    cx.result_of(Class::Integer)?;
    let (_, format) = cx.pointer()?;
    let unknown = || unsupported("a printf format that is not the start of a constant string");
    let string = whole_constant(cx.t, format.deref)?.ok_or_else(unknown)?;
    let bytes = read_string(cx.t, string)?;
    let format = cx.b().shader_mut().add_text(&String::from_utf8_lossy(&bytes));
    let arguments: Vec<Value> = cx.remaining().iter().map(|&id| cx.t.value(id)).collect::<Result<_>>()?;
    let status =
        cx.b().intrinsic_value(IntrinsicOp::PRINTF, Shape::WORD, &arguments, &[Format::to_word(format)]);
    cx.define(status)
}

/// The initializer of the variable whose first byte a pointer points to.
fn whole_constant(t: &mut FunctionTranslator<'_>, mut pointer: Value) -> Result<Option<Constant>> {
    loop {
        t.module.spend(1)?;
        let address =
            t.b.as_intrinsic(pointer).filter(|intrinsic| intrinsic.op() == IntrinsicOp::DEREF_ADDRESS);
        pointer = match (t.b.as_deref(pointer).map(|deref| deref.kind()), address) {
            (Some(DerefKind::Var(variable)), _) => {
                let variable = t.b.shader().variable(variable);
                return Ok(variable.initializer().filter(|_| variable.mode() == nir::Mode::Constant));
            }
            (Some(DerefKind::Array(parent, index)), _) if t.b.const_bits(index) == Some(0) => parent,
            (Some(DerefKind::Cast(source)), _) => source,
            (_, Some(address)) => address.src(0),
            _ => return Ok(None),
        };
    }
}

fn read_string(t: &mut FunctionTranslator<'_>, string: Constant) -> Result<Vec<u8>> {
    let shader = t.b.shader();
    let length = if let ConstantKind::Aggregate(length) = shader.constant_kind(string) { length } else { 0 };
    let byte = |index| match shader.constant_kind(shader.constant_part(string, index)?) {
        ConstantKind::Literal(literal) => Some(literal.bits(0) as u8).filter(|&byte| byte != 0),
        _ => None,
    };
    let bytes: Vec<u8> = (0..length).map_while(byte).collect();
    t.module.spend(bytes.len() as u32)?;
    Ok(bytes)
}
