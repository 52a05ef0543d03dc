//! The lowerings of inputs and outputs.

use super::Pass;
use crate::passes::lower;

passes! {
    LOWER_SYSTEM_VALUES = lowering(
        "lower-system-values",
        "Loads built-in inputs by intrinsics, and computes those that follow from others",
        lower::interface::system_values::run,
    );
    REMOVE_UNREAD_VARYINGS = single(
        "remove-unread-varyings",
        "Removes the outputs that the next stage never reads",
        lower::interface::varyings::run,
    );
    LOWER_IO = lowering(
        "lower-io",
        "Reaches inputs and outputs by location and component",
        |shader, _| {
            lower::interface::io::run(shader)
        },
    );
    LOWER_INPUT_SELECTS = lowering(
        "lower-input-selects",
        "Loads both sides of a select between pointers to inputs",
        |shader, _| lower::interface::selects::run(shader),
    );
    LOWER_WORKGROUP_IDS = lowering(
        "lower-workgroup-ids",
        "Computes the local id or index that the target lacks, and folds sides of 1",
        lower::interface::workgroup::run,
    );
    LOWER_MULTIVIEW = lowering(
        "lower-multiview",
        "Sends each view to its layer, and takes the view from the instance if the target has no view index",
        lower::interface::multiview::run,
    );
    MERGE_DISTANCES = lowering(
        "merge-distances",
        "Puts the cull distances after the clip distances, in one array",
        lower::interface::distances::run,
    );
    WRITE_OUTPUTS_ONCE = lowering(
        "write-outputs-once",
        "Stores outputs only at the end or at each emitted vertex, and never loads them",
        lower::interface::outputs::run,
    );
    LOWER_IO_INDEXING = lowering(
        "lower-io-indexing",
        "Gives inputs and outputs constant offsets, by selects and ifs",
        lower::interface::indexing::run,
    );
    LOWER_IO_64 = lowering(
        "lower-io-64",
        "Passes 64-bit inputs and outputs as pairs of words",
        lower::interface::pairs::run,
    );
}
