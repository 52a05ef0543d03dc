//! The lowerings of memory accesses.

use super::Pass;
use crate::passes::lower::{self, memory};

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
    Pass::lowering(
        "lower-memory-derefs",
        "Does lower-explicit-io, but leaves bounds checks and the addresses of buffers to their own passes",
        lower::explicit_io::to_resources,
    ),
    Pass::lowering(
        "lower-bounds-checks",
        "Checks the bounds of robust accesses, once for a run of them, if the target does not",
        memory::bounds::run,
    ),
    Pass::lowering(
        "join-accesses",
        "Joins loads, or stores, of adjacent bytes, up to the target's sizes",
        |shader, options| Ok(memory::join::run(shader, options)),
    ),
    Pass::lowering(
        "legalize-memory",
        "Splits or widens loads and stores to the target's sizes and alignments",
        memory::sizes::run,
    ),
    Pass::lowering(
        "lower-buffer-addresses",
        "Reaches buffers as device memory, if their address format asks for that",
        memory::addresses::run,
    ),
    Pass::hooked(
        "apply-pipeline-layout",
        "Replaces resources by the driver's descriptors, and adds dynamic offsets",
        lower::layout::run,
    ),
    Pass::lowering(
        "fold-offsets",
        "Takes the constant that a back end can fold out of each offset",
        memory::fold::run,
    ),
];
