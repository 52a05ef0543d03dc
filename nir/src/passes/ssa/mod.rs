//! The way to SSA form.
//!
//! Every shader takes it, so these passes read records directly, and each skips what a shader does not need.

mod access;
mod call_graph;
mod copies;
pub(super) mod copy_prop;
pub(super) mod dead_code;
pub(super) mod flags;
mod flow;
mod handles;
pub(super) mod inline;
pub(super) mod locals;
pub(super) mod phis;
mod places;
mod reaching;
mod repair;
mod slots;

use super::Error;
use super::registry::{DEAD_CODE, INLINE, LOCALS_TO_SSA};
use super::runner::Runner;

/// Each round frees the locals whose address, or whose index, was held in a local of the round before.
const MAX_ROUNDS: usize = 8;

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = runner.run_pass(&INLINE)?;
    for round in 0..MAX_ROUNDS {
        let changed = runner.run_pass(&LOCALS_TO_SSA)?;
        if !changed && round > 0 {
            break;
        }
        progress |= changed | runner.run_pass(&DEAD_CODE)?;
        if !locals::any_left(runner.shader()) {
            break;
        }
    }
    Ok(progress)
}
