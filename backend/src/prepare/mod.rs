//! Rewrites the IR that SPIR-V cannot express, before instruction selection.
//!
//! Each rewrite runs only if the shader needs it, and most shaders need none, so they are not even copied. Where the IR
//! has a pass for the job, such as inlining or removing continue lists, this runs that pass.

mod chain;
mod choices;
mod discards;
mod expand;
mod sample_shading;
mod stored;

use std::borrow::Cow;

#[cfg(test)]
pub(crate) use discards::CONDITIONAL_DISCARDS;
#[cfg(test)]
pub(crate) use expand::is_always_expanded;
use nir::{Body, DerefKind, Effects, Instr, InstrKind, Jump, Mode, Shader, Value};

use crate::code::{continue_lists_fit, is_whole_object};
use crate::lowered::{self, run_passes};
use crate::{Error, Result};

/// SPIR-V's limit on the arguments of a call. One array that is passed element by element can exceed it.
const MAX_ARGUMENTS: usize = 255;

/// The shader, or a copy of it, in a form that instruction selection takes as it is.
pub(crate) fn prepare(shader: &Shader) -> Result<Cow<'_, Shader>> {
    shader.validate().map_err(Error::invalid)?;
    let mut shader = Cow::Borrowed(shader);
    if any_instr(&shader, |_, body, instr| {
        body.as_intrinsic(instr).is_some_and(|found| lowered::is_lowered(found.op()))
    }) {
        lowered::raise(shader.to_mut())?;
    }
    if any_instr(&shader, |_, body, instr| discards::is_conditional(body, instr)) {
        discards::branch_around(shader.to_mut());
    }
    if any_instr(&shader, needs_one_function) {
        run_passes(shader.to_mut(), "ssa")?;
        if stored::make_promotable(shader.to_mut())? {
            // The derefs with computed indices are unused now, but would still keep their arrays in memory.
            run_passes(shader.to_mut(), "dead-code,ssa")?;
        }
        choices::branch_on_choices(shader.to_mut())?;
    }
    // Inlining can move a halt into a continue list, so this comes after it.
    if !shader.function_ids().all(|function| continue_lists_fit(shader.function(function).body())) {
        run_passes(shader.to_mut(), "remove-continue-lists")?;
    }
    if any_instr(&shader, |_, body, instr| expand::is_lacking(body, instr)) {
        expand::expand_lacking_ops(shader.to_mut())?;
    }
    if sample_shading::is_undeclared(&shader) {
        sample_shading::declare(shader.to_mut());
    }
    Ok(shader)
}

fn any_instr(shader: &Shader, test: impl Fn(&Shader, &Body, Instr) -> bool) -> bool {
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    bodies.any(|body| body.instrs().any(|instr| test(shader, body, instr)))
}

/// Whether a value is a *fixed pointer*: one that SPIR-V can neither choose at run time nor store. Variable pointers
/// allow that only for buffers and shared memory.
fn is_fixed_pointer(body: &Body, value: Value) -> bool {
    body.shape(value).mode().is_some_and(|mode| !matches!(mode, Mode::Ssbo | Mode::Shared | Mode::Global))
}

/// Whether an instruction can be written only after inlining, with locals in SSA form.
fn needs_one_function(shader: &Shader, body: &Body, instr: Instr) -> bool {
    match body.kind(instr) {
        InstrKind::Call(call) if call.args().len() > MAX_ARGUMENTS => true,
        InstrKind::Call(call) => {
            call.args().any(|argument| is_fixed_pointer(body, argument) && !is_passable(body, argument))
        }
        // SPIR-V has no halt, unless the instruction before it already ends the invocation.
        InstrKind::Jump(Jump::Halt) => {
            let before = body
                .as_intrinsic(body.prev(instr))
                .and_then(|intrinsic| shader.intrinsic_info(intrinsic.op()));
            !before.is_some_and(|info| info.effects().contains(Effects::NO_RETURN))
        }
        InstrKind::Intrinsic(_) => stored::moves_fixed_pointer(body, instr),
        _ => body.result(instr).is_some_and(|value| choices::is_choice(body, value)),
    }
}

/// Whether a call may take a fixed pointer: a whole variable, or one of an array of handles.
fn is_passable(body: &Body, pointer: Value) -> bool {
    match (body.shape(pointer).mode(), body.as_deref(pointer).map(|deref| deref.kind())) {
        (Some(Mode::Uniform), Some(DerefKind::Array(parent, _))) => is_whole_object(body, parent),
        (Some(Mode::Function | Mode::Private | Mode::Uniform), _) => is_whole_object(body, pointer),
        _ => false,
    }
}
