//! The lowerings of ALU operations.

use super::Pass;
use crate::passes::lower;
use crate::passes::optimize::expand::{self, Steps};
use crate::passes::walk::{grow_each_function, try_grow_each_function};

passes! {
    SCALARIZE_ALU = lowering(
        "scalarize-alu",
        "Splits vector arithmetic into scalars",
        |shader, _| {
            grow_each_function(shader, lower::scalar::alu)
        },
    );
    SCALARIZE_PHIS = single(
        "scalarize-phis",
        "Splits vector phis into scalars",
        |shader, _| {
            try_grow_each_function(shader, |b| lower::scalar::narrow_phis(b, |_| 1))
        },
    );
    LOWER_SMALL_INTS = lowering(
        "lower-small-ints",
        "Does 8- and 16-bit integer arithmetic in 32 bits",
        |shader, _| {
            grow_each_function(shader, lower::small_ints::run)
        },
    );
    LOWER_INT64 = lowering(
        "lower-int64",
        "Does 64-bit integer arithmetic on pairs of 32-bit halves",
        |shader, _| {
            try_grow_each_function(shader, lower::int64::run)
        },
    );
    SPLIT_VECTORS = lowering(
        "split-vectors",
        "Splits vector arithmetic and phis to the target's widths",
        |shader, options| expand::run(shader, options, Steps::VECTORS),
    );
    LOWER_CONSTANT_DIVISION = lowering(
        "lower-constant-division",
        "Turns integer divisions by constants into products",
        expand::divide_by_constants,
    );
    LOWER_DIVISION = lowering(
        "lower-division",
        "Does the integer divisions that the target lacks with a float reciprocal",
        |shader, options| expand::run(shader, options, Steps::DIVISION | Steps::CONSTANT_DIVISION),
    );
    LOWER_DOUBLES = lowering(
        "lower-doubles",
        "Builds the divisions, roots and truncations of doubles that the target lacks",
        |shader, options| expand::run(shader, options, Steps::DOUBLES),
    );
    SPLIT_INT64 = lowering(
        "split-int64",
        "Does the 64-bit integer operations and phis that the target lacks on halves",
        |shader, options| expand::run(shader, options, Steps::INT64 | Steps::WIDE_PHIS),
    );
    WIDEN_SMALL_INTS = lowering(
        "widen-small-ints",
        "Does the 8- and 16-bit integer operations that the target lacks in 32 bits",
        |shader, options| expand::run(shader, options, Steps::SMALL_INTS),
    );
    WIDEN_FLOAT16 = lowering(
        "widen-float16",
        "Does the 16-bit float operations that the target lacks in 32 bits",
        |shader, options| expand::run(shader, options, Steps::FLOAT16),
    );
    LOWER_BOOLEANS = lowering(
        "lower-booleans",
        "Makes Booleans 32-bit words, if the target has none of one bit",
        |shader, options| expand::run(shader, options, Steps::BOOLEANS),
    );
    LEGALIZE_ALU = single(
        "legalize-alu",
        "Rewrites all arithmetic and phis that the target lacks",
        |shader, options| expand::run(shader, options, Steps::all()),
    );
}
