//! The pipeline `optimize` and its passes.
//!
//! After `ssa`, a fixed round of passes repeats until none makes progress, as in a driver's usual NIR loop. The passes
//! that seldom find anything run only then, and start the rounds again if they do.

mod aggressive_dce;
pub(super) mod algebraic;
pub(super) mod branches;
pub(super) mod conditions;
pub(super) mod continues;
pub(super) mod cse;
pub(super) mod dead_flow;
pub(super) mod dead_variables;
pub(super) mod discards;
pub(super) mod expand;
mod float_rules;
pub(super) mod fold;
mod forward_jumps;
pub(super) mod fuse;
pub(super) mod hoist;
mod loops;
pub(super) mod memory;
pub(super) mod precision;
pub(super) mod select;
pub(super) mod shrink;
pub(super) mod simplify;
pub(super) mod sink;
pub(super) mod unroll;
pub(super) mod unwrap;

use super::runner::Runner;
use super::{Error, Pass};

/// The passes that take turns. Unrolling comes last, so that it judges loops by their simplified size.
const ROUND: [Pass; 8] = [
    Pass::SIMPLIFY,
    Pass::DEAD_FLOW,
    Pass::UNWRAP_LOOPS,
    Pass::IF_TO_SELECT,
    Pass::LOCALS_TO_SSA,
    Pass::SIMPLIFY_MEMORY,
    Pass::DEAD_VARIABLES,
    Pass::UNROLL_LOOPS,
];

/// The passes that run when the round has come to rest.
const AT_REST: [Pass; 7] = [
    Pass::USE_CONDITIONS,
    Pass::MERGE_IFS,
    Pass::SHRINK_VECTORS,
    Pass::NARROW_CHOICES,
    Pass::FORWARD_TABLES,
    Pass::MERGE_BARRIERS,
    Pass::INFER_READ_ONLY,
];

/// Real shaders need a handful. The bound keeps the time linear for those that are made to need more.
const MAX_ROUNDS: usize = 32;

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = runner.run_pass(&Pass::SSA)?;
    progress |= to_fixed_point(runner)?;
    // Late, so that constants are folded and patterns are found in the ops that the source had.
    if runner.run_pass(&Pass::EXPAND_OPS)? {
        progress = true;
        to_fixed_point(runner)?;
    }
    progress |= hoist(runner)?;
    if runner.run_pass(&Pass::FUSE_MULTIPLY_ADD)? {
        progress = true;
        runner.run_pass(&Pass::DEAD_CODE)?;
    }
    runner.run_pass(&Pass::COMPACT)?;
    Ok(progress)
}

/// Moves code out of the loops that have stayed, and merges what several of them had in common.
pub(super) fn hoist(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let progress = runner.run_pass(&Pass::HOIST_INVARIANTS)?;
    if progress {
        runner.run("cse,dead-code")?;
    }
    Ok(progress)
}

/// Repeats the round until no pass makes progress.
pub(super) fn to_fixed_point(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let (mut progress, mut idle) = (false, 0);
    for pass in ROUND.iter().cycle().take(ROUND.len() * MAX_ROUNDS) {
        let mut changed = runner.run_pass(pass)?;
        if !changed && idle + 1 == ROUND.len() {
            changed = AT_REST.iter().try_fold(false, |changed, pass| Ok(changed | runner.run_pass(pass)?))?;
        }
        progress |= changed;
        idle = if changed { 0 } else { idle + 1 };
        if idle == ROUND.len() {
            break;
        }
    }
    Ok(progress)
}
