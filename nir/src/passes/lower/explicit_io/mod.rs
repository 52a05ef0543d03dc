//! Lowering derefs of memory to byte offsets and addresses, like `nir_lower_explicit_io`.
//!
//! A [`Plan`] says which modes are lowered, and lays out their variables. One walk then works out the
//! [`Address`](address::Address) of each deref, and rebuilds each access from it. The derefs are then dead.
//!
//! ```text
//! %1 = deref_struct &buffer.items                  buffer + 16
//! %2 = deref_array &%1[%i]                         buffer + 16 + 8 * %i
//! %3 = load_deref %2                     =>        %3 = load_ssbo resource_index(buffer), 8 * %i + 16
//! ```

mod access;
mod address;
mod derefs;
mod plan;

use plan::{Extent, Plan};

use super::copies::{expand_copies, expand_initializers};
use super::types::{Containing, Substitution};
use super::{all_or_nothing, remove_dead_code};
use crate::passes::walk::try_grow_each_function;
use crate::passes::{Error, Options};
use crate::{BaseType, Mode, Shader, Shape, TypeKind, VectorType};

/// The pass `lower-explicit-io`.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    all_or_nothing(shader, |shader| lower(shader, options, Extent::Whole))
}

/// The pass `lower-memory-derefs`.
pub(in crate::passes) fn to_resources(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    all_or_nothing(shader, |shader| lower(shader, options, Extent::ToResources))
}

/// Lowers only these modes, each to its own ops by offset. The shader is not valid after a failure.
pub(super) fn lower_by_offset(shader: &mut Shader, options: &Options, modes: &[Mode]) -> Result<bool, Error> {
    let extent = Extent::Only(modes);
    if modes.contains(&Mode::Private) {
        let plan = Plan::new(shader, options, extent)?;
        expand_initializers(shader, |it| {
            it.mode() == Mode::Private && plan.lowers(Shape::pointer(it.mode(), it.ty()))
        })?;
    }
    lower(shader, options, extent)
}

fn lower(shader: &mut Shader, options: &Options, extent: Extent<'_>) -> Result<bool, Error> {
    let retyped = store_pointers_as_integers(shader, options, extent)?;
    let uses = shader.record_uses(&[Mode::Ubo, Mode::Ssbo]);
    let mut plan = Plan::new(shader, options, extent)?;
    plan.place_variables(shader, &uses)?;
    let lowered = try_grow_each_function(shader, |b| {
        Ok(expand_copies(b, |_, shape| plan.lowers(shape))? | derefs::lower(b, &plan)?)
    })?;
    Ok(remove_dead_code(shader) | plan.finish(shader) | retyped | lowered)
}

/// Retypes every place that holds a lowered pointer, be it a variable, null or undefined, to hold the pointer's parts.
/// The main walk updates its loads and stores.
fn store_pointers_as_integers(
    shader: &mut Shader,
    options: &Options,
    extent: Extent<'_>,
) -> Result<bool, Error> {
    if Containing::new(shader, |kind| matches!(kind, TypeKind::Pointer(..))).is_empty() {
        return Ok(false);
    }
    let plan = Plan::new(shader, options, extent)?;
    let as_integers = |kind| match kind {
        TypeKind::Pointer(mode, _) if plan.lowers(kind.shape()?) => Some(match mode {
            Mode::Ubo | Mode::Ssbo => TypeKind::Vector(VectorType::new(BaseType::Uint32, 2)),
            _ => TypeKind::Scalar(BaseType::uint(plan.offset_bits(mode))?),
        }),
        _ => None,
    };
    let holders = Containing::new(shader, |kind| as_integers(kind).is_some());
    expand_initializers(shader, |variable| holders.has(variable.ty()))?;
    Substitution::new(shader, as_integers).apply_everywhere(shader)
}
