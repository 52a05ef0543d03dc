//! The lowerings of subgroups.

use super::{Pass, Schedule};
use crate::passes::lower;
use crate::passes::walk::grow_each_function;

pub(super) const PASSES: &[Pass] = &[
    Pass::lowering(
        "lower-non-uniform",
        "Loops over the descriptors that differ within a subgroup",
        |shader, _| grow_each_function(shader, lower::non_uniform::run),
    ),
    Pass::lowering(
        "lower-partitions",
        "Loops over the parts of a partitioned subgroup operation",
        |shader, _| grow_each_function(shader, lower::partitions::run),
    ),
    Pass::single("from-ssa", "Replaces phis with registers", |shader, _| {
        grow_each_function(shader, lower::registers::run)
    }),
];

pub(super) const SCHEDULE: Schedule = Schedule { on_offsets: "lower-non-uniform", ..Schedule::EMPTY };
