//! The optimisations of branches, vectors and memory that run outside the round of `optimize`.

use super::Pass;
use crate::passes::optimize::{branches, conditions, discards, hoist, memory, precision, shrink, sink};

use crate::passes::walk::for_each_function;
use crate::passes::{IoFeatures, TextureFeatures};

pub(super) const PASSES: &[Pass] = &[
    USE_CONDITIONS,
    MERGE_IFS,
    SHRINK_VECTORS,
    NARROW_CHOICES,
    FORWARD_TABLES,
    MERGE_BARRIERS,
    INFER_READ_ONLY,
    HOIST_INVARIANTS,
    Pass::single(
        "shrink-samples",
        "Drops the unread last components of samples, if the target has short results",
        |shader, options| {
            let has_short_results =
                options.target.texture_features().contains(TextureFeatures::SHORT_RESULTS);
            Ok(has_short_results && for_each_function(shader, |b| shrink::run(b, shrink::Steps::Samples)))
        },
    ),
    Pass::single(
        "conditional-discards",
        "Turns an if that only discards into terminate_if or demote_if, if the target has those",
        |shader, options| {
            Ok(options.target.interface.has(IoFeatures::CONDITIONAL_DISCARD)
                && for_each_function(shader, |b| discards::run(b, &options.target)))
        },
    ),
    Pass::single(
        "sink",
        "Moves constants and loads of read-only memory down to their first use",
        |shader, _| Ok(for_each_function(shader, sink::run)),
    ),
];

pub(in crate::passes) const USE_CONDITIONS: Pass = Pass::single(
    "use-conditions",
    "Replaces a value by a constant where a condition decides it",
    |shader, _| Ok(for_each_function(shader, conditions::run)),
);
pub(in crate::passes) const MERGE_IFS: Pass = Pass::lowering(
    "merge-ifs",
    "Merges ifs on equal conditions, and threads jumps through phis of constants",
    |shader, _| Ok(branches::run(shader)),
);
pub(in crate::passes) const SHRINK_VECTORS: Pass = Pass::single(
    "shrink-vectors",
    "Drops the unread components of arithmetic, phis and loads",
    |shader, _| Ok(for_each_function(shader, |b| shrink::run(b, shrink::Steps::Vectors))),
);
pub(in crate::passes) const NARROW_CHOICES: Pass = Pass::single(
    "narrow-choices",
    "Keeps 16-bit floats narrow through phis, selects and vectors",
    |shader, _| Ok(for_each_function(shader, precision::run)),
);
pub(in crate::passes) const FORWARD_TABLES: Pass = Pass::single(
    "forward-tables",
    "Reads a constant table itself, in the place of a local copy",
    |shader, _| Ok(memory::table_copies::run(shader)),
);
pub(in crate::passes) const MERGE_BARRIERS: Pass = Pass::single(
    "merge-barriers",
    "Merges barriers that have no access to memory between them",
    |shader, _| Ok(for_each_function(shader, memory::barriers::run)),
);
pub(in crate::passes) const INFER_READ_ONLY: Pass = Pass::single(
    "infer-read-only",
    "Flags the loads from buffers and images that the shader cannot change",
    |shader, _| Ok(memory::read_only::run(shader)),
);
pub(in crate::passes) const HOIST_INVARIANTS: Pass =
    Pass::single("hoist-invariants", "Moves what does not change in a loop in front of it", |shader, _| {
        Ok(for_each_function(shader, hoist::run))
    });
