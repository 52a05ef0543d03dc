//! The lowerings of variables.

use super::Pass;
use crate::passes::lower::variables;

passes! {
    LOWER_CONSTANT_TABLES = lowering(
        "lower-constant-tables",
        "Moves the locals that only ever hold one constant to the constant data",
        variables::tables::run,
    );
    LOWER_INDEXED_LOCALS = lowering(
        "lower-indexed-locals",
        "Keeps small indexed locals in SSA values, with selects",
        variables::selects::run,
    );
    LOWER_LOCALS_TO_SCRATCH = lowering(
        "lower-locals-to-scratch",
        "Puts the remaining locals and private variables in scratch memory",
        variables::to_scratch,
    );
    LOWER_PAYLOADS = lowering(
        "lower-payloads",
        "Reaches payloads, hit attributes and the shader record by byte offset",
        variables::payloads::run,
    );
    LOWER_UNBOUND_VARIABLES = lowering(
        "lower-unbound-variables",
        "Reaches loose uniforms, kernel arguments and other variables without a descriptor by offset or location",
        variables::unbound::run,
    );
    ZERO_SHARED_MEMORY = lowering(
        "zero-shared-memory",
        "Stores the zeros that shared memory starts as, if the target does not",
        variables::zeroing::run,
    );
}
