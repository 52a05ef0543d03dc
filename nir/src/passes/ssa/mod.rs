//! The pipeline `ssa`, and the tools that build and repair Pass::SSA form.
//!
//! Every shader goes through this pipeline, so each step skips what a shader does not need. The modules form layers,
//! and none uses one above it:
//!
//! | layer | modules |
//! |---|---|
//! | drivers | [`inline`], [`locals`] |
//! | transformations, which do not know of each other | [`promote`], [`copy_prop`], [`dead_code`], [`access`], [`repair`] |
//! | their parts | [`scan`], [`slots`], [`copies`], [`derefs`], [`call_graph`], [`wide_joins`] |
//! | shared tools | [`construct`], [`swizzles`], [`demote`], [`exit_flag`], [`budget`] |

pub(super) mod access;
pub(super) mod budget;
mod call_graph;
mod construct;
mod copies;
pub(super) mod copy_prop;
pub(super) mod dead_code;
pub(super) mod demote;
mod derefs;
pub(super) mod exit_flag;
pub(super) mod inline;
pub(super) mod locals;
mod promote;
mod repair;
mod scan;
mod slots;
mod swizzles;
mod wide_joins;

use super::Error;
use super::registry::Pass;
use super::runner::Runner;

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    Ok(runner.run_pass(&Pass::INLINE)?
        | runner.run_pass(&Pass::SIMPLIFY_LOCALS)?
        | runner.run_pass(&Pass::PROPAGATE_INVARIANCE)?)
}
