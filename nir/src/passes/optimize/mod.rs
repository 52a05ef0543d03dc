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
mod prune;
pub(super) mod select;
pub(super) mod shrink;
pub(super) mod simplify;
pub(super) mod sink;
pub(super) mod unroll;
pub(super) mod unwrap;

use self::algebraic::Obstacles;
use self::census::Contents;
use self::dead_flow::{Flow, Removed};
use super::propagate::invariance;
use super::runner::Runner;
use super::ssa::locals;
use super::{Error, Options, Pass};
use crate::Shader;

/// A pass, what it works on, and how the loop runs it.
type Row = (Pass, Contents, Run);

/// Runs a pass, and gives the passes that may have more to do afterwards.
type Run = fn(&mut Runner<'_>, &Pass) -> Result<Option<u16>, Error>;

const UNWRAP: Row = (Pass::UNWRAP_LOOPS, Contents::LOOPS_WITHOUT_PHIS, waking_all);
const PROMOTE: Row = (Pass::LOCALS_TO_SSA, Contents::LOCALS, promote);

/// The passes that follow `simplify` and `dead-flow` in a round. Unrolling comes last, so that it judges loops by their
/// simplified size.
const ROUND: [Row; ROUND_LENGTH] = [
    UNWRAP,
    (Pass::IF_TO_SELECT, Contents::IFS, waking_all),
    (Pass::FORWARD_TABLES, Contents::COPIES, waking_all),
    PROMOTE,
    (Pass::SIMPLIFY_MEMORY, Contents::REPEATED_ACCESSES, waking_all),
    (Pass::DEAD_VARIABLES, Contents::NEEDLESS_VARIABLES, remove_dead_variables),
    (Pass::UNROLL_LOOPS, Contents::LOOPS, waking_all),
];
const ROUND_LENGTH: usize = 7;

/// Unrolling folds the counters, which is all that these passes wait for. They then leave less to the next round.
const AFTER_UNROLLING: [Row; 3] = [(Pass::DEAD_FLOW, Contents::CONSTANT_IFS, waking_all), UNWRAP, PROMOTE];

/// The passes that run when the round has come to rest.
const AT_REST: [Row; 6] = [
    (Pass::USE_CONDITIONS, Contents::IFS, waking_all),
    (Pass::MERGE_IFS, Contents::IFS, waking_all),
    (Pass::SHRINK_VECTORS, Contents::VECTORS, waking_all),
    (Pass::NARROW_CHOICES, Contents::HALVES, waking_all),
    (Pass::MERGE_BARRIERS, Contents::BARRIERS, waking_all),
    (Pass::INFER_READ_ONLY, Contents::EXTERNAL_READS, |runner, pass| {
        Ok(runner.run_pass(pass)?.then_some(Agenda::SIMPLIFY))
    }),
];

fn waking_all(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    Ok(runner.run_pass(pass)?.then_some(Agenda::ALL))
}

fn promote(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    let outcome = runner
        .run_as(pass, |shader, _| locals::run_if_promotable(shader).map(|progress| (progress, progress)))?;
    Ok(outcome.then_some(Agenda::ALL))
}

/// No other pass cares that a declaration has gone.
fn remove_dead_variables(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    runner.run_as(pass, |shader, _| {
        let removed = dead_variables::run(shader);
        let progress = removed != Default::default();
        Ok((
            progress,
            progress.then_some(if removed.stores { Agenda::OTHERS | Agenda::DEAD_FLOW } else { 0 }),
        ))
    })
}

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

/// Does as much of `ssa` as the first round needs. For a shader without calls and locals that is nothing, because the
/// round propagates copies and removes dead code itself.
pub(super) fn prepare(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let shader = runner.shader();
    if shader.functions.len() > 1 || invariance::may_apply(shader) {
        return runner.run_pass(&Pass::SSA);
    }
    let simplify_locals = |shader: &mut Shader, _: &Options| {
        locals::run_with_dead_code_if_promotable(shader).map(|it| (it, it))
    };
    Ok(locals::has_work(shader) && runner.run_as(&Pass::SIMPLIFY_LOCALS, simplify_locals)?)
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
        let mut last_has_changed = false;
        for (position, row) in ROUND.iter().enumerate() {
            last_has_changed = agenda.take(1 << position) && agenda.run(runner, row)?;
        }
        if last_has_changed {
            agenda.follow_unrolling(runner)?;
        }
        if agenda.due == 0
            && std::mem::take(&mut agenda.obstacles).may_have_gone(runner.shader())
            && agenda.progress
        {
            agenda.due = Agenda::SIMPLIFY;
        }
        if agenda.due == 0 {
            AT_REST.iter().try_for_each(|row| agenda.run(runner, row).map(drop))?;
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
    due: u16,
    /// The census of this round. A pass that makes it stale wakes the others, so they miss nothing for good.
    contents: Option<Contents>,
    /// What has kept rules from applying in the last run of `simplify`. It may go with dead code.
    obstacles: Obstacles,
    progress: bool,
}

impl Agenda {
    const ALL: u16 = Self::OTHERS | Self::SIMPLIFY | Self::DEAD_FLOW;
    const SIMPLIFY: u16 = 1 << ROUND_LENGTH;
    const DEAD_FLOW: u16 = Self::SIMPLIFY << 1;
    const OTHERS: u16 = Self::SIMPLIFY - 1;

    fn take(&mut self, pass: u16) -> bool {
        let is_due = self.due & pass != 0;
        self.due &= !pass;
        is_due
    }

    fn wake(&mut self, passes: u16) {
        (self.due, self.progress) = (self.due | passes, true);
    }

    /// Returns whether the pass has changed something.
    fn run(&mut self, runner: &mut Runner<'_>, (pass, subject, run): &Row) -> Result<bool, Error> {
        let contents = self.contents.get_or_insert_with(|| Contents::of(runner.shader()));
        let woken = if contents.contains(*subject) { run(runner, pass)? } else { None };
        Ok(woken.inspect(|&passes| self.wake(passes)).is_some())
    }

    fn follow_unrolling(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        let mut is_stale = true;
        for row in &AFTER_UNROLLING {
            self.contents.take_if(|_| is_stale);
            is_stale = self.run(runner, row)?;
        }
        Ok(())
    }

    /// Runs `simplify` and `dead-flow`. They take most of the time, and seldom leave work for themselves or each other.
    fn clean_up(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        self.contents.take_if(|_| self.due & Self::OTHERS != 0);
        let again_if = |condition| if condition { Self::SIMPLIFY } else { 0 };
        let mut flow = Flow::Unknown;
        if self.take(Self::SIMPLIFY) {
            let outcome = runner.run_as(&Pass::SIMPLIFY, |shader, options| {
                let outcome = simplify::run_with_outcome(shader, options, simplify::Steps::all());
                Ok((outcome.progress, outcome))
            })?;
            flow = if outcome.has_flow { Flow::Pruned } else { Flow::Absent };
            self.obstacles = outcome.obstacles;
            if outcome.progress {
                self.contents = None;
                self.wake(Self::OTHERS | Self::DEAD_FLOW | again_if(outcome.has_late_changes));
            }
        }
        if self.take(Self::DEAD_FLOW) {
            let removed = runner.run_as(&Pass::DEAD_FLOW, |shader, _| {
                let removed = dead_flow::run(shader, flow);
                Ok((removed != Removed::Nothing, removed))
            })?;
            if removed != Removed::Nothing {
                self.wake(Self::OTHERS | again_if(removed == Removed::Flow));
            }
        }
        Ok(())
    }
}
