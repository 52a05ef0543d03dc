//! The lowerings of memory accesses.

use super::Pass;
use crate::passes::lower::{self, memory};

passes! {
    LOWER_EXPLICIT_IO = lowering(
        "lower-explicit-io",
        "Reaches buffers, push constants and shared memory by byte offset",
        lower::explicit_io::run,
    );
    LOWER_DESCRIPTORS = lowering(
        "lower-descriptors",
        "Names textures, samplers and images by set, binding and index",
        |shader, _| lower::descriptors::run(shader),
    );
    LOWER_MEMORY_DEREFS = lowering(
        "lower-memory-derefs",
        "Does lower-explicit-io, but leaves bounds checks and the addresses of buffers to their own passes",
        lower::explicit_io::to_resources,
    );
    LOWER_BOUNDS_CHECKS = lowering(
        "lower-bounds-checks",
        "Checks the bounds of robust accesses, once for a run of them, if the target does not",
        memory::bounds::run,
    );
    LOWER_ATOMICS = lowering(
        "lower-atomics",
        "Replaces the atomics that the target lacks with a loop around a compare-and-swap",
        memory::atomics::run,
    );
    JOIN_ACCESSES = lowering(
        "join-accesses",
        "Joins loads, or stores, of adjacent bytes, up to the target's sizes",
        |shader, options| Ok(memory::join::run(shader, options)),
    );
    LEGALIZE_MEMORY = lowering(
        "legalize-memory",
        "Splits or widens loads and stores to the target's sizes and alignments",
        memory::sizes::run,
    );
    LOWER_BUFFER_ADDRESSES = lowering(
        "lower-buffer-addresses",
        "Reaches buffers as device memory, if their address format asks for that",
        memory::addresses::run,
    );
    APPLY_PIPELINE_LAYOUT = hooked(
        "apply-pipeline-layout",
        "Replaces resources by the driver's descriptors, and adds dynamic offsets",
        lower::layout::run,
    );
    FOLD_OFFSETS = lowering(
        "fold-offsets",
        "Takes the constant that a back end can fold out of each offset",
        memory::fold::run,
    );
}
