//! Barriers, and the scopes and memory semantics that they share with atomics.

use nir::{Access, MemorySemantics as Semantics, Scope, Stage};
use spirv::MemorySemantics as Given;

use super::context::{Context, invalid};
use super::dispatch::Row;
use crate::api::Environment;
use crate::error::Result;

const ORDERS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);
const VULKAN_MEMORY: Semantics =
    Semantics::BUFFER.union(Semantics::SHARED).union(Semantics::IMAGE).union(Semantics::OUTPUT);
const ALL_MEMORY: Semantics = VULKAN_MEMORY.union(Semantics::GLOBAL).union(Semantics::ATOMIC_COUNTER);

pub(super) const HANDLERS: &[Row] = handlers! {
    ControlBarrier => Validated(control_barrier),
    MemoryBarrier => Validated(memory_barrier),
    ControlBarrierArriveINTEL => Validated(|cx| split_barrier(cx, true)),
    ControlBarrierWaitINTEL => Validated(|cx| split_barrier(cx, false)),
};

/// Reads a scope.
pub(super) fn scope(cx: &mut Context<'_, '_>) -> Result<Scope> {
    Scope::from_number(cx.constant()?).ok_or_else(|| invalid("the scope is unknown"))
}

/// Reads memory semantics, to be passed through [`normalize`] later. Also returns the volatile flag, if they have
/// it.
pub(super) fn semantics(cx: &mut Context<'_, '_>) -> Result<(Semantics, Access)> {
    let bits = cx.constant()?;
    let given = Given::from_bits_retain(bits);
    let both = Given::ACQUIRE_RELEASE | Given::SEQUENTIALLY_CONSISTENT;
    if (given & (both | Given::ACQUIRE | Given::RELEASE)).bits().count_ones() > 1 {
        cx.t.module.warn("memory semantics name several orderings");
    }
    let mut semantics = Semantics::from_bits_truncate(bits);
    if given.intersects(both) {
        semantics |= ORDERS;
    }
    if cx.b().shader().stage() != Stage::Kernel {
        semantics -= Semantics::SEQUENTIAL | Semantics::GLOBAL;
    }
    if cx.t.module.options.environment != Environment::OpenGl {
        semantics -= Semantics::ATOMIC_COUNTER;
    }
    Ok((semantics, if given.contains(Given::VOLATILE) { Access::VOLATILE } else { Access::empty() }))
}

/// Drops the semantics that have no effect: an ordering that covers no memory, or memory without an ordering.
pub(super) fn normalize(mut semantics: Semantics, scope: Scope) -> Semantics {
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
            if semantics.is_empty()
                && execution != Scope::Subgroup
                && cx.t.module.features.has_bare_barriers() =>
        {
            cx.t.module.warn("an early glslang left the memory semantics out of a compute barrier");
            (execution, memory, implied) = (Scope::Workgroup, Scope::Workgroup, ORDERS | Semantics::SHARED);
        }
        // These stages share their outputs, and their barriers order them without saying so.
        stage if stage.shares_outputs() => implied = ORDERS | Semantics::OUTPUT,
        _ => {}
    }
    if !implied.is_empty() {
        semantics = normalize(semantics, memory) | implied;
        if matches!(memory, Scope::Invocation | Scope::Subgroup) {
            memory = Scope::Workgroup;
        }
    }
    cx.b().barrier(execution, memory, normalize(semantics, memory));
    Ok(())
}

fn memory_barrier(cx: &mut Context<'_, '_>) -> Result {
    let memory = scope(cx)?;
    let semantics = normalize(semantics(cx)?.0, memory);
    if !semantics.is_empty() {
        cx.b().barrier(Scope::Invocation, memory, semantics);
    }
    Ok(())
}

fn split_barrier(cx: &mut Context<'_, '_>, arrives: bool) -> Result {
    let (execution, memory) = (scope(cx)?, scope(cx)?);
    let semantics = normalize(semantics(cx)?.0, memory);

    let half = if arrives { nir::Builder::barrier_arrive } else { nir::Builder::barrier_wait };
    half(cx.b(), execution, memory, semantics);
    Ok(())
}
