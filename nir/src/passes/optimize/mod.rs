//! The pipeline `optimize` and its passes.
//!
//! After `ssa`, the passes of a round take turns until none has anything left to do. A pass takes its turn only if the
//! code has changed, since its last one, in a way that can matter to it. The passes that seldom find anything run only
//! at rest, and start the rounds again if they do.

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

use self::dead_flow::Removed;
use super::runner::Runner;
use super::ssa::locals;
use super::{Error, Pass};

/// The passes that follow `simplify` and `dead-flow` in a round. Unrolling comes last, so that it judges loops by their
/// simplified size.
const ROUND: [Pass; 6] = [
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

/// Repeats the round until no pass has anything left to do.
pub(super) fn to_fixed_point(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut agenda = Agenda { due: Agenda::ALL, waits_for_dead_code: false, progress: false };
    for _ in 0..MAX_ROUNDS {
        agenda.clean_up(runner)?;
        for (position, pass) in ROUND.iter().enumerate() {
            let is_idle = pass.name() == Pass::LOCALS_TO_SSA.name() && !locals::has_work(runner.shader());
            if agenda.take(1 << position) && !is_idle && runner.run_pass(pass)? {
                agenda.wake(Agenda::ALL);
            }
        }
        if agenda.due == 0 {
            if !AT_REST.iter().try_fold(false, |changed, pass| Ok(changed | runner.run_pass(pass)?))? {
                break;
            }
            agenda.wake(Agenda::ALL);
        }
    }
    Ok(agenda.progress)
}

/// Which passes of the round may find something.
struct Agenda {
    /// A bit for each position in [`ROUND`], and then one each for `simplify` and `dead-flow`.
    due: u8,
    /// Whether a rule has failed only because a value has other readers, which may turn out to be dead.
    waits_for_dead_code: bool,
    progress: bool,
}

impl Agenda {
    const ALL: u8 = u8::MAX;
    const SIMPLIFY: u8 = 1 << ROUND.len();
    const DEAD_FLOW: u8 = Self::SIMPLIFY << 1;
    const OTHERS: u8 = Self::SIMPLIFY - 1;

    fn take(&mut self, pass: u8) -> bool {
        let is_due = self.due & pass != 0;
        self.due &= !pass;
        is_due
    }

    fn wake(&mut self, passes: u8) {
        (self.due, self.progress) = (self.due | passes, true);
    }

    /// Runs `simplify` and `dead-flow`. They take most of the time, and seldom leave work for themselves or each other.
    fn clean_up(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        let again_if = |condition| if condition { Self::SIMPLIFY } else { 0 };
        if self.take(Self::SIMPLIFY) {
            let outcome = runner.run_as(&Pass::SIMPLIFY, |shader, options| {
                let outcome = simplify::run(shader, options, simplify::Steps::all());
                (outcome.progress, outcome)
            })?;
            self.waits_for_dead_code = outcome.has_met_other_readers;
            if outcome.progress {
                self.wake(
                    Self::OTHERS | Self::DEAD_FLOW | again_if(outcome.has_loops || self.waits_for_dead_code),
                );
            }
        }
        if self.take(Self::DEAD_FLOW) {
            let removed = runner.run_as(&Pass::DEAD_FLOW, |shader, _| {
                let removed = dead_flow::run(shader);
                (removed != Removed::Nothing, removed)
            })?;
            if removed != Removed::Nothing {
                self.wake(Self::OTHERS | again_if(removed == Removed::Flow || self.waits_for_dead_code));
            }
        }
        Ok(())
    }
}
