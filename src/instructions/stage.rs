//! What an invocation tells its stage or asks of the device: output, helpers, interlocks, the time and a log.

use nir::index::{Format, Index};
use nir::{Builder, Instr, IntrinsicOp, Shape};
use spirv::Op;

use super::context::{Context, unsupported};
use super::numeric::Class;
use super::sync;
use crate::fault::Result;

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::EmitVertex => effect(cx, |b| b.emit_vertex(0)),
        Op::EndPrimitive => effect(cx, |b| b.end_primitive(0)),
        Op::EmitStreamVertex => cx.constant().and_then(|stream| effect(cx, |b| b.emit_vertex(stream))),
        Op::EndStreamPrimitive => cx.constant().and_then(|stream| effect(cx, |b| b.end_primitive(stream))),
        Op::SetMeshOutputsEXT => set_mesh_outputs(cx),
        Op::DemoteToHelperInvocation => effect(cx, Builder::demote),
        Op::IsHelperInvocationEXT => is_helper(cx),
        Op::BeginInvocationInterlockEXT => effect(cx, Builder::begin_invocation_interlock),
        Op::EndInvocationInterlockEXT => effect(cx, Builder::end_invocation_interlock),
        Op::IgnoreIntersectionNV => end_invocation(cx, Builder::ignore_ray_intersection),
        Op::TerminateRayNV => end_invocation(cx, Builder::terminate_ray),
        Op::ReadClockKHR => read_clock(cx),
        _ => return None,
    })
}

fn effect<'a>(cx: &mut Context<'_, 'a>, build: impl FnOnce(&mut Builder<'a>) -> Instr) -> Result {
    build(cx.b());
    Ok(())
}

/// These opcodes do not end their block as KHR's do, so the halt goes in an if that lets the block go on.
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
pub(super) fn debug_printf(cx: &mut Context<'_, '_>, number: u32) -> Result {
    const DEBUG_PRINTF: u32 = 1;
    if number != DEBUG_PRINTF {
        return Err(unsupported("this instruction of NonSemantic.DebugPrintf"));
    }
    cx.result_ids()?;
    let format = cx.word().and_then(|id| cx.t.keep_string(id))?;
    let is_printable = |&id: &u32| cx.t.types[cx.t.type_of(id)].shape.is_bits();
    if !cx.rest.iter().all(is_printable) {
        cx.t.warn("a debug printf with an argument that is no number is dropped");
        return Ok(());
    }
    let (start, t) = (cx.t.leaves.len(), &mut *cx.t);
    for &id in cx.rest {
        let argument = t.value(id)?;
        t.leaves.push(argument);
    }
    t.b.intrinsic(IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &t.leaves[start..], &[Format::to_word(format)]);
    t.leaves.truncate(start);
    Ok(())
}
