//! Unrolling loops whose trips have a known bound.
//!
//! [`trips`] finds a test that surely leaves the loop in some trip. The trips before that are copied to the top of the
//! loop, and the original instructions become the last trip, whose test is made constant:
//!
//! ```text
//! loop {                           loop {
//!     i = phi 0, i + 1                 if done(0) { break }
//!     if i >= 2 { break }    =>        if done(1) { break }
//!     if done(i) { break }             if true { break }
//! }                                    if done(2) { break }
//!                                  }
//! ```
//!
//! `dead-flow` and `unwrap-loops` then remove the loop. Most loops have no other break, and those go at once. Two steps
//! come first where they are needed:
//!
//! - Continues [become ifs](forward_jumps), so that a trip is the loop's instructions in order.
//! - If a copy may break, the loop is [closed](lcssa), so that only the phis after it need the values of the copies.

mod copy;
mod gains;
mod trips;

use std::cell::OnceCell;

use self::gains::Gains;
use self::trips::Bound;
use super::float_rules::FloatRules;
use super::forward_jumps;
use super::loops::{self, LoopSummary};
use crate::analysis::Ranges;
use crate::hash::WordSet;
use crate::passes::Error;
use crate::passes::lower::lcssa;
use crate::passes::ssa::budget::PhiBudget;
use crate::passes::ssa::locals;
use crate::passes::target::{UnrollLimits, Unrolling};
use crate::passes::walk::try_for_each_function;
use crate::{Builder, Cursor, Hint, Instr, Jump, Shader, Value};

/// The most breaks that the copies of one loop may have.
const MAX_EXITS: usize = 256;

/// A loop that is to be unrolled.
struct Plan {
    summary: LoopSummary,
    bound: Bound,
}

impl Plan {
    /// The breaks in one copy.
    fn exits_of_trip(&self) -> usize {
        self.summary.breaks.len() - usize::from(self.bound.is_exact)
    }
}

/// Linear in the size of the result. A loop around one that is unrolled waits for the next run.
pub(in crate::passes) fn run(shader: &mut Shader, unrolling: Unrolling) -> Result<bool, Error> {
    let mut had_continues = false;
    let progress = for_each_plan(shader, unrolling, |b, plans| {
        if plans.iter().all(|plan| plan.summary.continues.is_empty()) {
            return unroll(b, plans);
        }
        plans.iter().for_each(|plan| remove_continues(b, &plan.summary));
        b.repair_ssa();
        had_continues = true;
        Ok(())
    })?;
    if had_continues {
        locals::run_with_dead_code(shader)?;
        for_each_plan(shader, unrolling, |b, mut plans| {
            plans.retain(|plan| plan.summary.continues.is_empty());
            unroll(b, plans)
        })?;
    }
    Ok(progress)
}

/// Calls `act` for each function that has loops to unroll. Returns whether there is one.
fn for_each_plan(
    shader: &mut Shader,
    unrolling: Unrolling,
    mut act: impl FnMut(&mut Builder<'_>, Vec<Plan>) -> Result<(), Error>,
) -> Result<bool, Error> {
    try_for_each_function(shader, |b| match plan(b, unrolling) {
        plans if plans.is_empty() => Ok(false),
        plans => act(b, plans).map(|()| true),
    })
}

/// Chooses loops of which none holds another.
fn plan(b: &Builder<'_>, unrolling: Unrolling) -> Vec<Plan> {
    let summaries = loops::summarize(b);
    if summaries.is_empty() {
        return Vec::new();
    }
    let (rules, ranges, found) = (FloatRules::new(b.shader), Ranges::new(b.shader), OnceCell::new());
    let gains = || found.get_or_init(|| Gains::find(b));
    let has_locals = locals::exist(b.shader);
    let frees_local = |start| has_locals && gains().frees_local(start);
    // Unrolling is optional, so it leaves half of the instruction limit to the passes that are not.
    let mut room = (b.shader.instruction_limit() as usize / 2).saturating_sub(b.bound());
    let (mut plans, mut last_planned) = (Vec::new(), None);
    for (position, summary) in summaries.into_iter().enumerate() {
        let start = summary.node.start;
        let holds_planned = last_planned.is_some_and(|inner| inner + summary.inner_loops >= position);
        let limits = match b.hint(start) {
            _ if holds_planned || !summary.may_nest(summary.continues.len()) => continue,
            Hint::Avoid => continue,
            Hint::None
                if summary.inner_loops > 0 && !gains().bounds_inner_loop(start) && !frees_local(start) =>
            {
                continue;
            }
            Hint::None if !frees_local(start) => unrolling.usual,
            // Each copy of an inner loop that stays is one more loop, so those are never made in great numbers.
            _ if summary.inner_loops > 0 => {
                UnrollLimits { trips: unrolling.usual.trips, ..unrolling.further() }
            }
            _ => unrolling.further(),
        };
        let UnrollLimits { trips, size } = limits;
        let most_trips = trips.min(size.min(room) / summary.size);
        let Some(bound) = trips::bound(b, &rules, &ranges, &summary, most_trips) else { continue };
        let plan = Plan { summary, bound };
        let exits = plan.exits_of_trip() * bound.trips;
        let size = plan.summary.size * bound.trips + exits * b.phis_after(plan.summary.node.end).count();
        if exits <= MAX_EXITS && size <= room {
            (room, last_planned) = (room - size, Some(position));
            plans.push(plan);
        }
    }
    plans
}

fn remove_continues(b: &mut Builder<'_>, summary: &LoopSummary) {
    if summary.continues.is_empty() {
        return;
    }
    let node = summary.node;
    let continuing = node.continuing.unwrap_or_else(|| {
        // The back edges go to a new continue list instead, whose phis join what they carry.
        let continuing = b.push_continue(node).continuing.unwrap_or(node.end);
        for phi in b.phis_after(node.start).collect::<Vec<Value>>() {
            let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
            let renamed =
                incoming.map(|(edge, value)| (if edge == node.end { continuing } else { edge }, value));
            let (mut entry, back): (Vec<_>, Vec<_>) = renamed.partition(|edge| edge.0 == node.start);
            entry.push((node.end, b.phi(continuing, b.shape(phi), &back)));
            b.set_incoming(phi, &entry);
        }
        continuing
    });
    forward_jumps::remove(b, Jump::Continue, [node.start, continuing], continuing);
}

fn unroll(b: &mut Builder<'_>, plans: Vec<Plan>) -> Result<(), Error> {
    plans.iter().for_each(|plan| copy::hoist_constants(b, plan.summary.node));
    let leaving_early: WordSet<Instr> =
        plans.iter().filter(|plan| plan.exits_of_trip() > 0).map(|plan| plan.summary.node.start).collect();
    if !leaving_early.is_empty() {
        lcssa::close(b, &mut PhiBudget::new(b.shader), |node| leaving_early.contains(&node.start))?;
    }
    let (rules, mut map) = (FloatRules::new(b.shader), Vec::new());
    for plan @ Plan { summary, bound } in &plans {
        copy::trips(b, summary, *bound, &rules, &mut map);
        if plan.exits_of_trip() == 0 {
            copy::remove_loop(b, summary.node, *bound);
        } else {
            b.set_cursor(Cursor::Before(bound.test.start));
            let leaves = b.imm_bool(bound.breaks_if);
            b.set_source(bound.test.start, 0, leaves);
        }
    }
    Ok(())
}
