//! The lowerings of inputs and outputs.

use super::Pass;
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
    Pass::lowering(
        "lower-input-selects",
        "Loads both sides of a select between pointers to inputs",
        |shader, _| lower::interface::selects::run(shader),
    ),
    Pass::lowering(
        "lower-workgroup-ids",
        "Computes the local id or index that the target lacks, and folds sides of 1",
        lower::interface::workgroup::run,
    ),
    Pass::lowering(
        "lower-multiview",
        "Sends each view to its layer, and takes the view from the instance if the target has no view index",
        lower::interface::multiview::run,
    ),
    Pass::lowering(
        "merge-distances",
        "Puts the cull distances after the clip distances, in one array",
        lower::interface::distances::run,
    ),
    Pass::lowering(
        "write-outputs-once",
        "Stores outputs only at the end or at each emitted vertex, and never loads them",
        lower::interface::outputs::run,
    ),
    Pass::lowering(
        "lower-io-indexing",
        "Gives inputs and outputs constant offsets, by selects and ifs",
        lower::interface::indexing::run,
    ),
    Pass::lowering(
        "lower-io-64",
        "Passes 64-bit inputs and outputs as pairs of words",
        lower::interface::pairs::run,
    ),
];
