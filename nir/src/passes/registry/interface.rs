//! The lowerings of inputs and outputs.

use super::{Pass, Schedule};
use crate::passes::lower;

pub(super) const PASSES: &[Pass] = &[
    Pass::lowering(
        "lower-system-values",
        "Loads built-in inputs by intrinsics, and computes those that follow from others",
        lower::interface::system_values::run,
    ),
    Pass::single(
        "remove-unread-varyings",
        "Removes the outputs that the next stage never reads",
        lower::interface::varyings::run,
    ),
    Pass::lowering("lower-io", "Reaches inputs and outputs by location and component", |shader, _| {
        lower::interface::io::run(shader)
    }),
];

pub(super) const SCHEDULE: Schedule =
    Schedule { to_offsets: "lower-system-values,lower-io", ..Schedule::EMPTY };
