//! Lowerings of the variables that `explicit-io` and `lower-io` leave, for a target whose back end takes no derefs.
//!
//! A local that is still in memory after `ssa` becomes [constant data](tables) if it is a table, SSA values with
//! [selects] if it is small, and scratch memory otherwise. [`payloads`] and [`unbound`] deal with the other modes.
//! Ray queries, cooperative matrices and descriptor heaps stay variables.

mod locals;
pub(in crate::passes) mod payloads;
pub(in crate::passes) mod selects;
pub(in crate::passes) mod tables;
pub(in crate::passes) mod unbound;
pub(in crate::passes) mod zeroing;

use super::all_or_nothing;
use super::explicit_io::lower_by_offset;
use crate::passes::{AddressFormat, Error, Options, VariableFeatures};
use crate::{FunctionId, Mode, Shader};

/// The pass `lower-locals-to-scratch`.
pub(in crate::passes) fn to_scratch(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let modes = declared_modes(shader, options, &locals::MODES);
    if modes.is_empty() {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| lower_by_offset(shader, options, &modes))
}

/// The shader's only function with code, and the modes of the locals that are to be lowered, if it has both.
fn traceable_locals(shader: &Shader, options: &Options) -> Option<(FunctionId, Vec<Mode>)> {
    let modes = declared_modes(shader, options, &locals::MODES);
    let entry_point = shader.entry_point().filter(|_| !modes.is_empty() && shader.is_single_function())?;
    Some((entry_point, modes))
}

/// Those of the modes that the shader has a variable of, and in which the target takes no derefs.
fn declared_modes(shader: &Shader, options: &Options, modes: &[Mode]) -> Vec<Mode> {
    let target = &options.target;
    let is_lowered = |&mode: &Mode| {
        !target.variables.has(VariableFeatures::DEREFS)
            && target.memory.format(mode) != Some(AddressFormat::Deref)
            && shader.variables().any(|(_, variable)| variable.mode() == mode)
    };
    modes.iter().copied().filter(is_lowered).collect()
}
