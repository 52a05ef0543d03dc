//! Instructions by which an invocation talks to its stage or to the device: geometry and mesh output, helper
//! invocations, interlocks, the clock and debug printing.

use nir::index::{Format, Index};
use nir::{Builder, Instr, IntrinsicOp, Shape};

use super::context::{Context, unsupported};
use super::dispatch::Row;
use super::numeric::Class;
use super::sync;
use crate::error::Result;

pub(super) const HANDLERS: &[Row] = handlers! {
    EmitVertex => Validated(|cx| effect(cx, |b| b.emit_vertex(0))),
    EndPrimitive => Validated(|cx| effect(cx, |b| b.end_primitive(0))),
    EmitStreamVertex => Validated(|cx| on_stream(cx, Builder::emit_vertex)),
    EndStreamPrimitive => Validated(|cx| on_stream(cx, Builder::end_primitive)),
    SetMeshOutputsEXT => Validated(set_mesh_outputs),
    DemoteToHelperInvocation => Validated(|cx| effect(cx, Builder::demote)),
    IsHelperInvocationEXT => Validated(is_helper),
    BeginInvocationInterlockEXT => Validated(|cx| effect(cx, Builder::begin_invocation_interlock)),
    EndInvocationInterlockEXT => Validated(|cx| effect(cx, Builder::end_invocation_interlock)),
    IgnoreIntersectionNV => Validated(|cx| end_invocation(cx, Builder::ignore_ray_intersection)),
    TerminateRayNV => Validated(|cx| end_invocation(cx, Builder::terminate_ray)),
    ReadClockKHR => Validated(read_clock),
};

/// An instruction that has no result, and becomes the one that `build` emits.
fn effect<'a>(cx: &mut Context<'_, 'a>, build: impl FnOnce(&mut Builder<'a>) -> Instr) -> Result {
    build(cx.b());
    Ok(())
}

/// An effect on the geometry stream that the operand names.
fn on_stream<'a>(cx: &mut Context<'_, 'a>, build: fn(&mut Builder<'a>, u32) -> Instr) -> Result {
    let stream = cx.constant()?;
    effect(cx, |b| build(b, stream))
}

/// NVIDIA's opcodes do not end their block as the KHR ones do. So the halt goes inside an if, after which the block
/// can continue.
fn end_invocation<'a>(cx: &mut Context<'_, 'a>, build: fn(&mut Builder<'a>) -> Instr) -> Result {
    let b = cx.b();
    let always = b.imm_bool(true);
    let node = b.push_if(always);
    build(b);
    b.jump(nir::Jump::Halt);
    b.pop_if(node);
    Ok(())
}

fn set_mesh_outputs(cx: &mut Context<'_, '_>) -> Result {
    let (vertices, primitives) = (cx.index()?, cx.index()?);
    effect(cx, |b| b.set_mesh_outputs(vertices, primitives))
}

fn is_helper(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let value = cx.b().is_helper_invocation(Shape::BOOL);
    cx.define(value)
}

fn read_clock(cx: &mut Context<'_, '_>) -> Result {
    let (ty, scope) = (cx.result_of(Class::Integer)?, sync::scope(cx)?);
    let words = cx.b().shader_clock(Shape::new(32, 2), scope);
    let time = if ty.components == 1 { cx.b().pack_64_2x32(words) } else { words };
    cx.define(time)
}

/// `NonSemantic.DebugPrintf`.
pub(super) fn debug_printf(cx: &mut Context<'_, '_>) -> Result {
    const DEBUG_PRINTF: u32 = 1;
    if cx.word()? != DEBUG_PRINTF {
        return Err(unsupported("this instruction of NonSemantic.DebugPrintf"));
    }
    cx.result_ids()?;
    let format = cx.word().and_then(|id| cx.t.module.keep_string(cx.t.b.shader_mut(), id))?;
    let arguments = cx.remaining();
    let is_printable = |&id: &u32| cx.t.module.types[cx.t.module.type_of(id)].shape.is_bits();
    if !arguments.iter().all(is_printable) {
        cx.t.module.warn("a debug printf with an argument that is no number is dropped");
        return Ok(());
    }
    let (start, t) = (cx.t.leaves.len(), &mut *cx.t);
    for &id in arguments {
        let argument = t.value(id)?;
        t.leaves.push(argument);
    }
    t.b.intrinsic(IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &t.leaves[start..], &[Format::to_word(format)]);
    t.leaves.truncate(start);
    Ok(())
}
