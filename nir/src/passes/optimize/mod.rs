//! The pipeline `optimize` and its passes.
//!
//! After `ssa`, the passes of a round take turns until none has anything left to do. A pass takes its turn only if the
//! code has changed, since its last one, in a way that can matter to it, and if the [census] finds something of its
//! kind. The passes that seldom find anything run only at rest, and start the rounds again if they do.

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
pub(super) mod select;
pub(super) mod shrink;
pub(super) mod simplify;
pub(super) mod sink;
pub(super) mod unroll;
pub(super) mod unwrap;

use self::algebraic::Settled;
use self::census::Contents;
use self::dead_flow::Removed;
use super::propagate::invariance;
use super::runner::Runner;
use super::ssa::locals;
use super::{Error, Pass};

/// A pass, what it works on, and which passes may have more to do once it has changed something.
type Row = (Pass, Contents, u8);

/// The passes that follow `simplify` and `dead-flow` in a round. Unrolling comes last, so that it judges loops by their
/// simplified size.
const ROUND: [Row; ROUND_LENGTH] = [
    (Pass::UNWRAP_LOOPS, Contents::LOOPS, Agenda::ALL),
    (Pass::IF_TO_SELECT, Contents::IFS, Agenda::ALL),
    (Pass::LOCALS_TO_SSA, Contents::LOCALS, Agenda::ALL),
    (Pass::SIMPLIFY_MEMORY, Contents::REPEATED_ACCESSES, Agenda::ALL),
    (Pass::DEAD_VARIABLES, Contents::ANYTHING, Agenda::OTHERS | Agenda::DEAD_FLOW),
    (Pass::UNROLL_LOOPS, Contents::LOOPS, Agenda::ALL),
];
const ROUND_LENGTH: usize = 6;

/// The passes that run when the round has come to rest.
const AT_REST: [Row; 7] = [
    (Pass::USE_CONDITIONS, Contents::IFS, Agenda::ALL),
    (Pass::MERGE_IFS, Contents::IFS, Agenda::ALL),
    (Pass::SHRINK_VECTORS, Contents::VECTORS, Agenda::ALL),
    (Pass::NARROW_CHOICES, Contents::HALVES, Agenda::ALL),
    (Pass::FORWARD_TABLES, Contents::COPIES, Agenda::ALL),
    (Pass::MERGE_BARRIERS, Contents::BARRIERS, Agenda::ALL),
    (Pass::INFER_READ_ONLY, Contents::EXTERNAL_READS, Agenda::SIMPLIFY),
];

/// Real shaders need a handful. The bound keeps the time linear for those that are made to need more.
const MAX_ROUNDS: usize = 32;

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

/// Does as much of `ssa` as the first round needs. For a shader that has been through it, that is only to remove dead
/// code, because `simplify` propagates copies.
pub(super) fn prepare(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let shader = runner.shader();
    let has_work = shader.functions.len() > 1 || locals::has_work(shader) || invariance::may_apply(shader);
    runner.run_pass(if has_work { &Pass::SSA } else { &Pass::DEAD_CODE })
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
    let mut agenda = Agenda { due: Agenda::ALL, ..Agenda::default() };
    for _ in 0..MAX_ROUNDS {
        agenda.clean_up(runner)?;
        for (position, row) in ROUND.iter().enumerate() {
            if agenda.take(1 << position) {
                agenda.run(runner, row)?;
            }
        }
        if agenda.due == 0 {
            AT_REST.iter().try_for_each(|row| agenda.run(runner, row))?;
        }
        if agenda.due == 0 {
            break;
        }
    }
    Ok(agenda.progress)
}

/// Which passes of the round may find something.
#[derive(Default)]
struct Agenda {
    /// A bit for each position in [`ROUND`], and then one each for `simplify` and `dead-flow`.
    due: u8,
    /// The census, unless the code has changed since.
    contents: Option<Contents>,
    /// Whether a rule has failed only because a value has other readers, which may turn out to be dead.
    waits_for_dead_code: bool,
    settled: Settled,
    progress: bool,
}

impl Agenda {
    const ALL: u8 = Self::OTHERS | Self::SIMPLIFY | Self::DEAD_FLOW;
    const SIMPLIFY: u8 = 1 << ROUND_LENGTH;
    const DEAD_FLOW: u8 = Self::SIMPLIFY << 1;
    const OTHERS: u8 = Self::SIMPLIFY - 1;

    fn take(&mut self, pass: u8) -> bool {
        let is_due = self.due & pass != 0;
        self.due &= !pass;
        is_due
    }

    fn wake(&mut self, passes: u8) {
        (self.due, self.contents, self.progress) = (self.due | passes, None, true);
    }

    fn run(&mut self, runner: &mut Runner<'_>, (pass, subject, wakes): &Row) -> Result<(), Error> {
        let contents = self.contents.get_or_insert_with(|| Contents::of(runner.shader()));
        if contents.contains(*subject) && runner.run_pass(pass)? {
            self.wake(*wakes);
        }
        Ok(())
    }

    /// Runs `simplify` and `dead-flow`. They take most of the time, and seldom leave work for themselves or each other.
    fn clean_up(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        let again_if = |condition| if condition { Self::SIMPLIFY } else { 0 };
        if self.take(Self::SIMPLIFY) {
            let outcome = runner.run_as(&Pass::SIMPLIFY, |shader, options| {
                let outcome = simplify::run_again(shader, options, simplify::Steps::all(), &mut self.settled);
                (outcome.progress, outcome)
            })?;
            self.waits_for_dead_code = outcome.has_met_other_readers;
            if outcome.progress {
                self.wake(
                    Self::OTHERS
                        | Self::DEAD_FLOW
                        | again_if(outcome.has_late_changes || self.waits_for_dead_code),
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
