//! Turning loads and stores of locals into SSA values.
//!
//! Aggregates are taken apart: each scalar, vector or pointer in them is promoted unless a run-time index, a
//! volatile access or an escaping address can reach it. Where the entry point is all the code there is, private
//! variables count as its locals, and start with their initializers.

use super::budget::PhiBudget;
use super::flow::Flow;
use super::places::{Obstacles, Places};
use super::reaching::Reaching;
use super::{access, copies, copy_prop, dead_code, funnel, phis, promote, repair};
use crate::passes::Error;
use crate::passes::walk::check_limit;
use crate::{Builder, Instr, Linkage, Location, Mode, Shader};

/// Promotes locals, then propagates copies. Nearly linear in the size of the code and of the phis that it needs.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    run_on_functions(shader, false).map(|outcome| outcome != Outcome::Unchanged)
}

/// Also removes dead code. For most shaders, the walk that does so finishes the propagation on its way.
pub(in crate::passes) fn run_with_dead_code(shader: &mut Shader) -> Result<bool, Error> {
    Ok(match run_on_functions(shader, true)? {
        Outcome::Unfinished => dead_code::run_updating_sources(shader) | true,
        outcome => dead_code::run(shader) | (outcome == Outcome::Changed),
    })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Unchanged,
    Changed,
    /// Copies and phis are done, but other instructions still read copies and replaced values.
    Unfinished,
}

impl From<bool> for Outcome {
    fn from(progress: bool) -> Self {
        if progress { Self::Changed } else { Self::Unchanged }
    }
}

fn run_on_functions(shader: &mut Shader, may_leave_unfinished: bool) -> Result<Outcome, Error> {
    let (has_locals, privates) = (any_left(shader), privates_are_local(shader));
    let has_access_flags = access::may_be_missing(shader);
    // With one function, no error can come between it and the walk that finishes it.
    let may_leave_unfinished = may_leave_unfinished && privates && !has_access_flags;
    let (mut outcome, mut budget) = (Outcome::Unchanged, PhiBudget::new(shader));
    for function in shader.function_ids() {
        if shader.function(function).linkage != Linkage::Import {
            let b = &mut shader.builder(function);
            outcome = outcome.max(match has_locals {
                true => promote_in_rounds(b, privates, may_leave_unfinished, &mut budget)?,
                false => copy_prop::run(b).into(),
            });
            outcome = outcome.max((has_access_flags && access::inherit(b)).into());
        }
    }
    Ok(outcome)
}

/// Whether there is a variable that might be promoted.
fn any_left(shader: &Shader) -> bool {
    shader.variables.iter().flatten().any(|variable| matches!(variable.mode, Mode::Function | Mode::Private))
}

/// Whether only one run of the entry point can see a private variable.
pub(in crate::passes) fn privates_are_local(shader: &Shader) -> bool {
    let has_no_code = |id| shader.function(id).linkage == Linkage::Import;
    shader.entry_point.is_some_and(|entry| shader.function_ids().all(|id| id == entry || has_no_code(id)))
}

/// Each round frees the locals whose address, or whose index, was held in a local of the round before.
const MAX_ROUNDS: usize = 8;

fn promote_in_rounds(
    b: &mut Builder<'_>,
    privates: bool,
    may_leave_unfinished: bool,
    budget: &mut PhiBudget,
) -> Result<Outcome, Error> {
    let mut progress = false;
    for _ in 0..MAX_ROUNDS {
        let (promoted, Obstacles { indices, has_escapes, needs_walk }) = promote_all(b, privates, budget)?;
        // This must come before the sources are rewritten, which ends the tracking of replaced values.
        let has_new_constant =
            promoted && indices.iter().any(|&index| b.as_const(b.current(index)).is_some());
        if may_leave_unfinished && !(needs_walk || has_escapes || has_new_constant) {
            b.body.has_forwards = false;
            return Ok(Outcome::Unfinished);
        }
        let changed = promoted | copy_prop::run(b);
        progress |= changed;
        if changed && has_escapes {
            b.body.apply_forwards();
            dead_code::run_on(b);
        } else if !has_new_constant {
            break;
        }
        b.body.apply_forwards();
    }
    Ok(progress.into())
}

/// Returns whether anything changed, and what keeps the other locals in memory. An error keeps the meaning.
fn promote_all(
    b: &mut Builder<'_>,
    privates: bool,
    budget: &mut PhiBudget,
) -> Result<(bool, Obstacles), Error> {
    loop {
        if let Some(done) = try_promote_all(b, privates, budget) {
            return Ok(done);
        }
        budget.check()?;
        // This leaves no wide join, so the next try is the last.
        funnel::run(b);
        repair::within_budget(b, budget);
        b.body.apply_forwards();
        budget.check().and_then(|()| check_limit(b))?;
    }
}

/// Gives `None` if the phis would exceed the budget, or would be quadratic where funnelling the jumps can help.
#[inline(always)]
fn try_promote_all(b: &mut Builder<'_>, privates: bool, budget: &mut PhiBudget) -> Option<(bool, Obstacles)> {
    let mut places = Places::find(b.shader, b, privates, false);
    let mut has_split = false;
    if !places.copies.is_empty() {
        has_split = copies::split(b, &mut places);
        places = Places::find(b.shader, b, privates, true);
    }
    let mut accesses = std::mem::take(&mut places.accesses);
    if places.has_pins {
        accesses.retain(|access| access.is_copy() || places.is_free(access.place.slot()));
    }
    if accesses.iter().all(|access| access.is_copy()) {
        return Some((has_split, Obstacles { needs_walk: true, ..places.obstacles }));
    }
    if !b.locations.is_empty() {
        b.set_location(Location::default());
    }
    let (flow, in_flow) = match places.markers[..] {
        [] => (Flow::default(), &[][..]),
        ref markers => (Flow::new(b, markers), &accesses[..]),
    };
    let stores =
        in_flow.iter().filter(|access| access.is_store).map(|access| (access.place.slot(), access.block));
    let linear = budget.linear_share(b);
    let may_funnel =
        Reaching::most_edges(&flow, places.slot_count()) > linear && funnel::has_wide_join(&flow);
    let allowed = if may_funnel { linear } else { budget.left().saturating_sub(places.phi_edges) };
    let mut reaching = Reaching::new(b, &flow, places.slot_count(), stores, true, allowed);
    b.before = Instr::END;
    for &access in &accesses {
        promote::access(b, &places, &mut reaching, access);
    }
    let Some(edges) = reaching.finish(b) else {
        if !may_funnel {
            budget.exceed();
        }
        return None;
    };
    budget.spend(edges);
    places.obstacles.needs_walk = places.obstacles.needs_walk || !remove_trivial_phis(b, &reaching);
    Some((true, places.obstacles))
}

/// Returns whether a few rounds were enough to remove all.
fn remove_trivial_phis(b: &mut Builder<'_>, reaching: &Reaching<'_>) -> bool {
    const MAX_PHI_ROUNDS: usize = 3;
    (0..MAX_PHI_ROUNDS).any(|_| {
        let progress = reaching.phis().rev().fold(false, |progress, (marker, phi)| {
            progress | (b.contains(phi.instr()) && phis::remove_if_trivial(b, marker, phi))
        });
        if progress {
            // Each may have become the one before it, and no use should have to follow that chain.
            reaching.phis().for_each(|(_, phi)| b.body.shorten_forwards(phi.0));
        }
        !progress
    })
}
