//! The pipeline `optimize` and its passes.
//!
//! After `ssa`, a fixed round of passes repeats until none makes progress, as in a driver's usual NIR loop.

mod aggressive_dce;
mod algebraic;
pub(super) mod continues;
pub(super) mod cse;
pub(super) mod dead_flow;
pub(super) mod dead_variables;
pub(super) mod expand;
mod float_rules;
mod fold;
pub(super) mod fuse;
mod loops;
pub(super) mod memory;
pub(super) mod select;
pub(super) mod simplify;
pub(super) mod unroll;
pub(super) mod unwrap;

use super::registry::*;
use super::runner::Runner;
use super::{Error, Pass};

/// The passes that take turns. Unrolling comes last, so that it judges loops by their simplified size.
const ROUND: [Pass; 8] = [
    SIMPLIFY,
    DEAD_FLOW,
    UNWRAP_LOOPS,
    IF_TO_SELECT,
    LOCALS_TO_SSA,
    SIMPLIFY_MEMORY,
    DEAD_VARIABLES,
    UNROLL_LOOPS,
];

/// Real shaders need a handful. The bound keeps the time linear for those that are made to need more.
const MAX_ROUNDS: usize = 32;

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = runner.run_pass(&SSA)?;
    progress |= to_fixed_point(runner)?;
    // Late, so that constants are folded and patterns are found in the ops that the source had.
    if runner.run_pass(&EXPAND_OPS)? {
        progress = true;
        to_fixed_point(runner)?;
    }
    if runner.run_pass(&FUSE_MULTIPLY_ADD)? {
        progress = true;
        runner.run_pass(&DEAD_CODE)?;
    }
    runner.run_pass(&COMPACT)?;
    Ok(progress)
}

/// Repeats the round until no pass makes progress.
pub(super) fn to_fixed_point(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let (mut progress, mut idle) = (false, 0);
    for pass in ROUND.iter().cycle().take(ROUND.len() * MAX_ROUNDS) {
        let changed = runner.run_pass(pass)?;
        progress |= changed;
        idle = if changed { 0 } else { idle + 1 };
        if idle == ROUND.len() {
            break;
        }
    }
    Ok(progress)
}
