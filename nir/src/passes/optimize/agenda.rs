//! The optimisation loop: which pass runs when.
//!
//! The passes of a round take turns until none has anything left to do. A pass takes its turn only if the code has
//! changed, since its last one, in a way that can matter to it, and if the [census](super::census) finds something of its
//! kind. The passes that seldom find anything run only at rest, and start the rounds again if they do.

use super::algebraic::Obstacles;
use super::census::Contents;
use super::dead_flow::{self, Flow, Removed};
use super::{dead_variables, simplify};
use crate::passes::runner::Runner;
use crate::passes::ssa::locals;
use crate::passes::{Error, Pass};

/// A pass, what it works on, and how the loop runs it.
type Row = (Pass, Contents, Run);

/// Runs a pass. If that changes something, it gives the passes that may then have more to do.
type Run = fn(&mut Runner<'_>, &Pass) -> Result<Option<u16>, Error>;

const UNWRAP: Row = (Pass::UNWRAP_LOOPS, Contents::LOOPS_WITHOUT_PHIS, waking_all);
const PROMOTE: Row = (Pass::LOCALS_TO_SSA, Contents::LOCALS, promote);

/// The passes that follow `simplify` and `dead-flow` in a round.
const ROUND: [Row; ROUND_LENGTH] = [
    UNWRAP,
    (Pass::IF_TO_SELECT, Contents::IFS, waking_all),
    (Pass::FORWARD_TABLES, Contents::COPIES, waking_all),
    PROMOTE,
    (Pass::SIMPLIFY_MEMORY, Contents::REPEATED_ACCESSES, waking_all),
    (Pass::DEAD_VARIABLES, Contents::NEEDLESS_VARIABLES, remove_dead_variables),
];
const ROUND_LENGTH: usize = 6;

/// Unrolling ends the round, so that it judges loops by their simplified size.
const UNROLL: Row = (Pass::UNROLL_LOOPS, Contents::LOOPS, waking_all);

/// Unrolling folds the counters, which is all that these passes wait for. They then leave less to the next round.
const AFTER_UNROLLING: [Row; 3] = [(Pass::DEAD_FLOW, Contents::CONSTANT_IFS, waking_all), UNWRAP, PROMOTE];

/// The passes that run when the round has come to rest.
const AT_REST: [Row; 6] = [
    (Pass::USE_CONDITIONS, Contents::IFS, waking_all),
    (Pass::MERGE_IFS, Contents::IFS, waking_all),
    (Pass::SHRINK_VECTORS, Contents::VECTORS, waking_all),
    (Pass::NARROW_CHOICES, Contents::HALVES, waking_all),
    (Pass::MERGE_BARRIERS, Contents::BARRIERS, waking_all),
    (Pass::INFER_READ_ONLY, Contents::EXTERNAL_READS, waking_simplify),
];

fn waking_all(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    Ok(runner.run_pass(pass)?.then_some(Agenda::ALL))
}

fn waking_simplify(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    Ok(runner.run_pass(pass)?.then_some(Agenda::SIMPLIFY))
}

fn promote(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    let progress =
        runner.run_as(pass, |shader, _| locals::run_if_promotable(shader), |&progress| progress)?;
    Ok(progress.then_some(Agenda::ALL))
}

/// No other pass cares that a declaration has gone.
fn remove_dead_variables(runner: &mut Runner<'_>, pass: &Pass) -> Result<Option<u16>, Error> {
    let removed =
        runner.run_as(pass, |shader, _| Ok(dead_variables::run(shader)), |removed| removed.anything())?;
    Ok(removed.anything().then_some(if removed.stores { Agenda::OTHERS | Agenda::DEAD_FLOW } else { 0 }))
}

/// Real shaders need a handful. The bound keeps the time linear for those that are made to need more.
const MAX_ROUNDS: usize = 32;

/// Repeats the round until no pass has anything left to do.
pub(in crate::passes) fn to_fixed_point(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut agenda = Agenda { due: Agenda::ALL, ..Agenda::default() };
    for _ in 0..MAX_ROUNDS {
        agenda.run_round(runner)?;
        if agenda.due == 0 {
            agenda.run_at_rest(runner)?;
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
    /// A bit for each position in [`ROUND`], and then one each for unrolling, `simplify` and `dead-flow`.
    due: u16,
    /// The census of this round. A pass that makes it stale wakes the others, so they miss nothing for good.
    contents: Option<Contents>,
    /// What has kept rules from applying in the last run of `simplify`. It may go with dead code.
    obstacles: Obstacles,
    progress: bool,
}

impl Agenda {
    const ALL: u16 = Self::OTHERS | Self::SIMPLIFY | Self::DEAD_FLOW;
    const UNROLL: u16 = 1 << ROUND_LENGTH;
    const SIMPLIFY: u16 = Self::UNROLL << 1;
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

    fn run_round(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        self.clean_up(runner)?;
        self.contents.take_if(|_| self.due & Self::OTHERS != 0);
        for (position, row) in ROUND.iter().enumerate() {
            if self.take(1 << position) {
                self.run(runner, row)?;
            }
        }
        if self.take(Self::UNROLL) && self.run(runner, &UNROLL)? {
            let mut has_changed = true;
            for row in &AFTER_UNROLLING {
                self.contents.take_if(|_| has_changed);
                has_changed = self.run(runner, row)?;
            }
        }
        Ok(())
    }

    fn run_at_rest(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        if std::mem::take(&mut self.obstacles).may_have_gone(runner.shader()) {
            self.due = Self::SIMPLIFY;
            return Ok(());
        }
        AT_REST.iter().try_for_each(|row| self.run(runner, row).map(drop))
    }

    /// Runs `simplify` and `dead-flow`. They take most of the time, and seldom leave work for themselves or each other.
    fn clean_up(&mut self, runner: &mut Runner<'_>) -> Result<(), Error> {
        let again_if = |condition| if condition { Self::SIMPLIFY } else { 0 };
        let mut flow = Flow::Unknown;
        if self.take(Self::SIMPLIFY) {
            let outcome = runner.run_as(
                &Pass::SIMPLIFY,
                |shader, options| Ok(simplify::run_with_outcome(shader, options, simplify::Steps::all())),
                |outcome| outcome.progress,
            )?;
            flow = if outcome.has_flow { Flow::Pruned } else { Flow::Absent };
            self.obstacles = outcome.obstacles;
            if outcome.progress {
                self.wake(Self::OTHERS | Self::DEAD_FLOW | again_if(outcome.has_late_changes));
            }
        }
        if self.take(Self::DEAD_FLOW) {
            let is_progress = |removed: &Removed| *removed != Removed::Nothing;
            let removed =
                runner.run_as(&Pass::DEAD_FLOW, |shader, _| Ok(dead_flow::run(shader, flow)), is_progress)?;
            if is_progress(&removed) {
                self.wake(Self::OTHERS | again_if(removed == Removed::Flow));
            }
        }
        Ok(())
    }
}
