//! The way to SSA form.
//!
//! Every shader takes it, so these passes read records directly, and each skips what a shader does not need.

mod access;
pub(super) mod budget;
mod call_graph;
mod copies;
pub(super) mod copy_prop;
pub(super) mod dead_code;
mod demote;
mod derefs;
pub(super) mod flags;
mod flow;
mod funnel;
mod handles;
pub(super) mod inline;
pub(super) mod locals;
pub(super) mod phis;
mod places;
mod promote;
mod reaching;
mod repair;
mod slots;
mod swizzles;

use super::Error;
use super::registry::{INLINE, PROPAGATE_INVARIANCE, SIMPLIFY_LOCALS};
use super::runner::Runner;

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    Ok(runner.run_pass(&INLINE)?
        | runner.run_pass(&SIMPLIFY_LOCALS)?
        | runner.run_pass(&PROPAGATE_INVARIANCE)?)
}

/// Like `vec![value; length]`, which for zeros takes the allocator's slow path.
#[inline(always)]
fn filled<T: Clone>(length: usize, value: T) -> Vec<T> {
    let mut items = Vec::with_capacity(length);
    items.resize(length, value);
    items
}
