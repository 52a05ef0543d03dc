//! Barriers, and the scopes and memory semantics that they share with atomics.

use nir::{Access, MemorySemantics as Semantics, Scope, Stage};
use spirv::{MemorySemantics as Given, Op};

use super::context::{Context, invalid};
use crate::fault::Result;

const ORDERS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);
const VULKAN_MEMORY: Semantics =
    Semantics::BUFFER.union(Semantics::SHARED).union(Semantics::IMAGE).union(Semantics::OUTPUT);
const ALL_MEMORY: Semantics = VULKAN_MEMORY.union(Semantics::GLOBAL).union(Semantics::ATOMIC_COUNTER);

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::ControlBarrier => control_barrier(cx),
        Op::MemoryBarrier => memory_barrier(cx),
        Op::ControlBarrierArriveINTEL | Op::ControlBarrierWaitINTEL => split_barrier(cx, op),
        _ => return None,
    })
}

/// Reads a scope.
pub(super) fn scope(cx: &mut Context<'_, '_>) -> Result<Scope> {
    Scope::from_number(cx.constant()?).ok_or_else(|| invalid("the scope is unknown"))
}

/// Reads memory semantics, which [`settle`] then makes consistent, and whether they say volatile.
pub(super) fn semantics(cx: &mut Context<'_, '_>) -> Result<(Semantics, Access)> {
    let bits = cx.constant()?;
    let given = Given::from_bits_retain(bits);
    let both = Given::ACQUIRE_RELEASE | Given::SEQUENTIALLY_CONSISTENT;
    if (given & (both | Given::ACQUIRE | Given::RELEASE)).bits().count_ones() > 1 {
        cx.t.warn("memory semantics name several orderings");
    }
    let mut semantics = Semantics::from_bits_retain(bits as u16) & Semantics::all();
    if given.intersects(both) {
        semantics |= ORDERS;
    }
    if cx.b().shader().stage() != Stage::Kernel {
        semantics -= Semantics::SEQUENTIAL | Semantics::GLOBAL;
    }
    if cx.t.options.environment != crate::Environment::OpenGl {
        semantics -= Semantics::ATOMIC_COUNTER;
    }
    Ok((semantics, if given.contains(Given::VOLATILE) { Access::VOLATILE } else { Access::empty() }))
}

/// Drops what has no effect: an ordering of no memory, or memory without an ordering.
pub(super) fn settle(mut semantics: Semantics, scope: Scope) -> Semantics {
    if !semantics.intersects(ORDERS) || !semantics.intersects(ALL_MEMORY) || scope == Scope::Invocation {
        return Semantics::empty();
    }
    if !semantics.contains(Semantics::RELEASE) {
        semantics -= Semantics::MAKE_AVAILABLE;
    }
    if !semantics.contains(Semantics::ACQUIRE) {
        semantics -= Semantics::MAKE_VISIBLE;
    }
    semantics
}

fn control_barrier(cx: &mut Context<'_, '_>) -> Result {
    let (mut execution, mut memory) = (scope(cx)?, scope(cx)?);
    let (mut semantics, _) = semantics(cx)?;
    let mut implied = Semantics::empty();
    match cx.b().shader().stage() {
        Stage::Compute
            if semantics.is_empty() && execution != Scope::Subgroup && cx.t.module.has_bare_barriers() =>
        {
            cx.t.warn("an early glslang left the memory semantics out of a compute barrier");
            (execution, memory, implied) = (Scope::Workgroup, Scope::Workgroup, ORDERS | Semantics::SHARED);
        }
        // These stages share their outputs, and their barriers order them without saying so.
        Stage::TessControl | Stage::Mesh => implied = ORDERS | Semantics::OUTPUT,
        _ => {}
    }
    if !implied.is_empty() {
        semantics = settle(semantics, memory) | implied;
        if matches!(memory, Scope::Invocation | Scope::Subgroup) {
            memory = Scope::Workgroup;
        }
    }
    cx.b().barrier(execution, memory, settle(semantics, memory));
    Ok(())
}

fn memory_barrier(cx: &mut Context<'_, '_>) -> Result {
    let memory = scope(cx)?;
    let semantics = settle(semantics(cx)?.0, memory);
    if !semantics.is_empty() {
        cx.b().barrier(Scope::Invocation, memory, semantics);
    }
    Ok(())
}

fn split_barrier(cx: &mut Context<'_, '_>, op: Op) -> Result {
    let (execution, memory) = (scope(cx)?, scope(cx)?);
    let semantics = settle(semantics(cx)?.0, memory);
    let arrives = op == Op::ControlBarrierArriveINTEL;
    let half = if arrives { nir::Builder::barrier_arrive } else { nir::Builder::barrier_wait };
    half(cx.b(), execution, memory, semantics);
    Ok(())
}
