//! The lowerings of subgroups, and the passes that give the final form.

use super::Pass;
use crate::passes::lower::{self, non_uniform, partitions, subgroups};
use crate::passes::walk::grow_each_function;

passes! {
    LOWER_NON_UNIFORM = lowering(
        "lower-non-uniform",
        "Loops over the descriptors that differ within a subgroup",
        |shader, options| {
            subgroups::after(shader, options, |shader| grow_each_function(shader, non_uniform::each_access))
        },
    );
    LOWER_DIVERGENT_DESCRIPTORS = lowering(
        "lower-divergent-descriptors",
        "Does lower-non-uniform only where the target needs it, with one loop for neighbouring accesses",
        |shader, options| {
            subgroups::after(shader, options, |shader| non_uniform::for_target(shader, options))
        },
    );
    LOWER_PARTITIONS = lowering(
        "lower-partitions",
        "Loops over the parts of a partitioned subgroup operation",
        |shader, options| {
            subgroups::after(shader, options, |shader| grow_each_function(shader, partitions::run))
        },
    );
    LOWER_SUBGROUPS = lowering(
        "lower-subgroups",
        "Builds the subgroup operations that the target lacks from ballots and shuffles",
        subgroups::run,
    );
    LCSSA = single(
        "lcssa",
        "Lets values leave a loop only through phis",
        |shader, _| {
            lower::lcssa::run(shader)
        },
    );
    FROM_SSA = single(
        "from-ssa",
        "Replaces phis with registers",
        |shader, _| {
            grow_each_function(shader, lower::registers::run)
        },
    );
}
