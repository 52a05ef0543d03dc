//! The pipeline `finalize`: all lowerings and optimisations, in a working order.

mod hooks;

pub use hooks::{Hooks, Phase};

use super::optimize::to_fixed_point;
use super::registry::{
    CHECK_TARGET, COMPACT, DEAD_CODE, FINALIZE, FUSE_MULTIPLY_ADD, SCHEDULES, SSA, Schedule,
};
use super::runner::Runner;
use super::{Error, Options};
use crate::Shader;

/// Takes a translated shader to the form that a back end selects instructions from, for the options' target.
///
/// # Errors
/// If a pass or a hook fails, or if the shader needs something that the target lacks and that cannot be lowered.
pub fn finalize(shader: &mut Shader, options: &Options, hooks: &mut dyn Hooks) -> Result<(), Error> {
    Runner::new(shader, options, hooks).run_pass(&FINALIZE).map(drop)
}

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    runner.defers_expansion = true;
    let outcome = run_phases(runner);
    runner.defers_expansion = false;
    outcome
}

fn run_phases(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = runner.run_pass(&SSA)? | to_fixed_point(runner)?;
    if runner.run_driver_passes(Phase::Derefs)? | run_phase(runner, |group| group.on_derefs)? {
        progress = true;
        to_fixed_point(runner)?;
    }
    progress |= run_phase(runner, |group| group.to_offsets)?;
    progress |= to_fixed_point(runner)?;
    if runner.run_driver_passes(Phase::Offsets)? | run_phase(runner, |group| group.on_offsets)? {
        progress = true;
        to_fixed_point(runner)?;
    }
    if run_phase(runner, |group| group.arithmetic)? {
        progress = true;
        to_fixed_point(runner)?;
    }
    progress |= runner.run_pass(&FUSE_MULTIPLY_ADD)?;
    progress |= run_phase(runner, |group| group.last)?;
    progress |= runner.run_pass(&DEAD_CODE)?;
    if runner.options.ends_in_registers {
        progress |= runner.run("from-ssa")?;
    }
    runner.run_pass(&COMPACT)?;
    runner.run_pass(&CHECK_TARGET)?;
    Ok(progress)
}

fn run_phase(runner: &mut Runner<'_>, list: fn(&Schedule) -> &'static str) -> Result<bool, Error> {
    SCHEDULES.iter().try_fold(false, |progress, group| Ok(progress | runner.run(list(group))?))
}
