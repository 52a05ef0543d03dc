//! `InterpolateAtCentroid` and its relatives, which interpolate an input at a chosen position.
//!
//! glslang's HLSL frontend passes a copy of the input instead of a pointer to it, often through calls and locals.
//! Such an instruction interpolates a new local that holds the copy, until [`finish`](crate::finish) traces that
//! back to the input.

use nir::{Access, IntrinsicOp, Value};

use super::context::Context;
use super::numeric::Class;
use crate::error::Result;
use crate::expand::interpolation::{self, is_input, loaded_input};

pub(super) fn interpolate(cx: &mut Context<'_, '_>, op: IntrinsicOp) -> Result {
    let input = interpolant(cx)?;
    let place = match op {
        IntrinsicOp::INTERP_DEREF_AT_CENTROID => None,
        IntrinsicOp::INTERP_DEREF_AT_OFFSET => Some(cx.leading(Class::Float, 2)?),
        _ => Some(cx.index()?),
    };
    let value = interpolation::interpolate(cx.b(), op, input, place);
    cx.define(value)
}

/// Reads the result's ids and the interpolant. Returns a deref of the input, or of a new local that holds a copy of
/// it.
fn interpolant(cx: &mut Context<'_, '_>) -> Result<Value> {
    let (ty, id) = (cx.result()?, cx.peek());
    let copy = if cx.t.module.types.pointer(cx.t.module.type_of(id)).is_some() {
        let pointer = cx.pointer_to(ty)?;
        if is_input(cx.b(), pointer.deref) {
            return Ok(pointer.deref);
        }
        cx.b().load(pointer.deref, pointer.access)
    } else {
        cx.operand(ty)?
    };
    cx.t.module.warn("an interpolation takes the value of an input instead of a pointer to it");
    if let Some(input) = loaded_input(cx.b(), copy) {
        return Ok(input);
    }
    cx.t.module.fixups.note_copied_interpolant(cx.t.module.position());
    let local = cx.t.temporary(nir::Type::vector(ty.base, ty.components));
    cx.b().store(local, copy, Access::empty());
    Ok(local)
}
