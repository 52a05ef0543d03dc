//! The optimisations of branches, vectors and memory that run outside the round of `optimize`.

use super::Pass;
use crate::passes::optimize::{branches, conditions, discards, hoist, memory, precision, shrink, sink};

use crate::passes::walk::for_each_function;
use crate::passes::{IoFeatures, TextureFeatures};

passes! {
    USE_CONDITIONS = single(
        "use-conditions",
        "Replaces a value by a constant where a condition decides it",
        |shader, _| Ok(for_each_function(shader, conditions::run)),
    );
    MERGE_IFS = lowering(
        "merge-ifs",
        "Merges ifs on equal conditions, and threads jumps through phis of constants",
        |shader, _| Ok(branches::run(shader)),
    );
    SHRINK_VECTORS = single(
        "shrink-vectors",
        "Drops the unread components of arithmetic, phis and loads",
        |shader, _| Ok(for_each_function(shader, |b| shrink::run(b, shrink::Steps::Vectors))),
    );
    NARROW_CHOICES = single(
        "narrow-choices",
        "Keeps 16-bit floats narrow through phis, selects and vectors",
        |shader, options| Ok(for_each_function(shader, |b| precision::run(b, &options.target))),
    );
    FORWARD_TABLES = single(
        "forward-tables",
        "Reads a constant table itself, in the place of a local copy",
        |shader, _| Ok(memory::table_copies::run(shader)),
    );
    MERGE_BARRIERS = single(
        "merge-barriers",
        "Merges barriers that have no access to memory between them",
        |shader, _| Ok(for_each_function(shader, memory::barriers::run)),
    );
    INFER_READ_ONLY = single(
        "infer-read-only",
        "Flags the loads from buffers and images that the shader cannot change",
        |shader, _| Ok(memory::read_only::run(shader)),
    );
    HOIST_INVARIANTS = single(
        "hoist-invariants",
        "Moves what does not change in a loop in front of it",
        |shader, _| {
            Ok(for_each_function(shader, hoist::run))
        },
    );
    SHRINK_SAMPLES = single(
        "shrink-samples",
        "Drops the unread last components of samples, if the target has short results",
        |shader, options| {
            let has_short_results =
                options.target.texture_features().contains(TextureFeatures::SHORT_RESULTS);
            Ok(has_short_results && for_each_function(shader, |b| shrink::run(b, shrink::Steps::Samples)))
        },
    );
    CONDITIONAL_DISCARDS = single(
        "conditional-discards",
        "Turns an if that only discards into terminate_if or demote_if, if the target has those",
        |shader, options| {
            Ok(options.target.interface.has(IoFeatures::CONDITIONAL_DISCARD)
                && for_each_function(shader, |b| discards::run(b, &options.target)))
        },
    );
    SINK = single(
        "sink",
        "Moves constants and loads of read-only memory down to their first use",
        |shader, _| Ok(for_each_function(shader, sink::run)),
    );
}
