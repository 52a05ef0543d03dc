//! The lowerings of ALU operations.

use super::{Pass, Schedule};
use crate::passes::lower;
use crate::passes::walk::{grow_each_function, try_grow_each_function};

pub(super) const PASSES: &[Pass] = &[
    Pass::lowering("scalarize-alu", "Splits vector arithmetic into scalars", |shader, _| {
        grow_each_function(shader, lower::scalar::alu)
    }),
    Pass::single("scalarize-phis", "Splits vector phis into scalars", |shader, _| {
        try_grow_each_function(shader, lower::scalar::phis)
    }),
    Pass::lowering("lower-small-ints", "Does 8- and 16-bit integer arithmetic in 32 bits", |shader, _| {
        grow_each_function(shader, lower::small_ints::run)
    }),
    Pass::lowering("lower-int64", "Does 64-bit integer arithmetic on pairs of 32-bit halves", |shader, _| {
        try_grow_each_function(shader, lower::int64::run)
    }),
];

pub(super) const SCHEDULE: Schedule = Schedule { arithmetic: "expand-ops", ..Schedule::EMPTY };
