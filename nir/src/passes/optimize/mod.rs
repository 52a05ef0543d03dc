//! The pipeline `optimize` and its passes.
//!
//! After `ssa`, it runs the [optimisation loop](agenda), and then the passes that need to run only once.

mod agenda;
mod aggressive_dce;
pub(super) mod algebraic;
pub(super) mod branches;
mod census;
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
mod prune;
pub(super) mod select;
pub(super) mod shrink;
pub(super) mod simplify;
pub(super) mod sink;
pub(super) mod unroll;
pub(super) mod unwrap;

pub(super) use self::agenda::to_fixed_point;
use super::propagate::invariance;
use super::runner::Runner;
use super::ssa::locals;
use super::{Error, Pass};

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = prepare(runner)?;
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

/// Does as much of `ssa` as the first round needs. For a shader without calls and locals that is nothing, because the
/// round propagates copies and removes dead code itself.
pub(super) fn prepare(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let shader = runner.shader();
    if shader.functions.len() > 1 || invariance::may_apply(shader) {
        return runner.run_pass(&Pass::SSA);
    }
    Ok(locals::has_work(shader)
        && runner.run_as(
            &Pass::SIMPLIFY_LOCALS,
            |shader, _| locals::run_with_dead_code_if_promotable(shader),
            |&progress| progress,
        )?)
}

/// Moves code out of the loops that have stayed, and merges what several of them had in common.
pub(super) fn hoist(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let progress = runner.run_pass(&Pass::HOIST_INVARIANTS)?;
    if progress {
        runner.run("cse,dead-code")?;
    }
    Ok(progress)
}
