//! The lowerings of textures and samplers.

use super::{Pass, Schedule};
use crate::passes::lower;
use crate::passes::propagate::invariance;
use crate::passes::walk::grow_each_function;

pub(super) const PASSES: &[Pass] = &[
    Pass::single("combine-samplers", "Joins a texture and a sampler at one binding", |shader, _| {
        Ok(lower::samplers::combine(shader))
    }),
    Pass::lowering(
        "split-samplers",
        "Splits each combined sampler into a texture and a sampler",
        |shader, _| lower::samplers::split(shader),
    ),
    Pass::lowering(
        "readonly-images-to-tex",
        "Makes textures of the storage images that are only read",
        |shader, _| Ok(lower::images::readonly_to_tex(shader)),
    ),
    Pass::lowering(
        "lower-input-attachments",
        "Makes input attachments textures, fetched at the fragment",
        lower::images::lower_input_attachments,
    ),
    Pass::lowering(
        "lower-tex-projection",
        "Divides projective texture coordinates before sampling",
        |shader, _| {
            // A division that feeds an invariant output must be exact, and a tex instruction has no flag to hand on.
            let progress = grow_each_function(shader, lower::projection::run)?;
            if progress {
                invariance::run(shader);
            }
            Ok(progress)
        },
    ),
];

pub(super) const SCHEDULE: Schedule = Schedule { ..Schedule::EMPTY };
