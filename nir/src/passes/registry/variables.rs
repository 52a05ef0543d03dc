//! The lowerings of variables.

use super::Pass;
use crate::passes::lower::variables;

pub(super) const PASSES: &[Pass] = &[
    Pass::lowering(
        "lower-constant-tables",
        "Moves the locals that only ever hold one constant to the constant data",
        variables::tables::run,
    ),
    Pass::lowering(
        "lower-indexed-locals",
        "Keeps small indexed locals in SSA values, with selects",
        variables::selects::run,
    ),
    Pass::lowering(
        "lower-locals-to-scratch",
        "Puts the remaining locals and private variables in scratch memory",
        variables::to_scratch,
    ),
    Pass::lowering(
        "lower-payloads",
        "Reaches payloads, hit attributes and the shader record by byte offset",
        variables::payloads::run,
    ),
    Pass::lowering(
        "lower-unbound-variables",
        "Reaches loose uniforms, kernel arguments and other variables without a descriptor by offset or location",
        variables::unbound::run,
    ),
    Pass::lowering(
        "zero-shared-memory",
        "Stores the zeros that shared memory starts as, if the target does not",
        variables::zeroing::run,
    ),
];
