//! The lowerings of memory accesses.

use super::{Pass, Schedule};
use crate::passes::lower;

pub(super) const PASSES: &[Pass] = &[
    Pass::lowering(
        "lower-explicit-io",
        "Reaches buffers, push constants and shared memory by byte offset",
        lower::explicit_io::run,
    ),
    Pass::lowering(
        "lower-descriptors",
        "Names textures, samplers and images by set, binding and index",
        |shader, _| lower::descriptors::run(shader),
    ),
];

pub(super) const SCHEDULE: Schedule =
    Schedule { to_offsets: "lower-explicit-io,lower-descriptors", ..Schedule::EMPTY };
