//! Aggressive dead-code elimination: keeping only the instructions, ifs and loops that a side effect depends on.
//!
//! As in Cytron et al., everything is dead until it is reached from a side effect, along data and control
//! dependences. Structured control flow makes the latter simple:
//!
//! - An instruction needs the construct that it lies in, and a phi the construct whose edges it chooses by.
//! - A marker needs the other markers of its construct, and an if its condition.
//! - A loop needs all its breaks and continues, and so the ifs around those.
//!
//! Outside loops, all that an instruction needs comes before it, so one backward walk decides everything. What the walk
//! finds unneeded is a *candidate*. In a function with loops, a worklist then revives the candidates that turn out to be
//! needed after all.
//!
//! Removing a loop assumes that it ends. So a loop counts as a side effect if nothing breaks from it, or if it may be
//! waiting for another invocation's write. [`dead_code`](crate::passes::ssa::dead_code) is the cheaper pass that
//! leaves control flow alone.

use super::dead_flow::Removed;
use crate::analysis::reachable;
use crate::code::{Class, MarkerLinks};
use crate::passes::ssa::dead_code::{has_side_effect, mark_run};
use crate::{Body, Builder, Effects, Instr, IntrinsicOp, Jump, Marker, Mode, index};

/// An instruction that nothing needed when the walk passed it. Of a construct's markers, only the first can be one.
#[derive(Clone, Copy)]
struct Candidate {
    instr: Instr,
    /// For a phi, the construct is the one whose edges it chooses by.
    place: Place,
}

/// The opening markers of the construct and of the innermost loop around an instruction, or else [`Instr::START`].
#[derive(Clone, Copy)]
struct Place {
    construct: Instr,
    innermost_loop: Instr,
}

/// The body must have no unreachable code and no pending rewrite.
pub(super) fn run(b: &mut Builder<'_>) -> Removed {
    let mut is_needed = vec![false; b.bound()];
    let candidates = walk_backwards(b, &mut is_needed);
    if candidates.iter().any(|candidate| candidate.place.innermost_loop != Instr::START) {
        revive(b, &candidates, &mut is_needed);
    }
    let mut removed = Removed::Nothing;
    for instr in candidates.iter().map(|candidate| candidate.instr).filter(|instr| !is_needed[instr.index()])
    {
        if let Some(MarkerLinks::Opening { middle, end }) = b.at(instr).marker_links() {
            middle.into_iter().chain([end]).for_each(|marker| b.remove(marker));
            removed = Removed::Flow;
        }
        removed = removed.max(Removed::Unused);
        b.remove(instr);
    }
    removed
}

/// Marks what is needed, as far as one walk can tell, and lists the rest.
#[inline(never)]
fn walk_backwards(body: &Body, is_needed: &mut [bool]) -> Vec<Candidate> {
    let mut place = Place { construct: Instr::START, innermost_loop: Instr::START };
    let (mut candidates, mut outer) = (Vec::with_capacity(body.live_count() / 2), Vec::new());
    // For each open loop, whether anything has broken from it. And the construct of the current run of phis.
    let (mut breaks, mut phi_owner) = (Vec::new(), None);
    let mut next = body.prev(Instr::END);
    loop {
        let instr = mark_run(body, next, is_needed, true);
        is_needed[place.construct.index()] |= instr != next;
        if instr == Instr::START {
            return candidates;
        }
        let (this, mut construct) = (body.at(instr), place.construct);
        next = this.prev();
        let is_root = match this.class() {
            Class::Alu | Class::Const | Class::Deref => false,
            Class::Phi => {
                construct = *phi_owner.get_or_insert_with(|| owner_of_phi(body, instr));
                false
            }
            Class::Marker => {
                phi_owner = None;
                let (is_loop_end, links) = (this.is_marker(Marker::EndLoop), this.marker_links());
                if let Some(MarkerLinks::Later { opening }) = links {
                    if is_loop_end || this.is_marker(Marker::EndIf) {
                        outer.push(place);
                        place.construct = opening;
                    }
                    if is_loop_end {
                        place.innermost_loop = opening;
                        breaks.push(false);
                    }
                    continue;
                }
                place = outer.pop().unwrap_or(place);
                construct = place.construct;
                this.is_marker(Marker::Loop) && breaks.pop() == Some(false)
            }
            Class::Jump => match (body.as_jump(instr), breaks.last_mut()) {
                (Some(jump @ (Jump::Break | Jump::Continue)), Some(has_break)) => {
                    *has_break |= jump == Jump::Break;
                    is_needed[place.innermost_loop.index()]
                }
                _ => true,
            },
            _ => !is_needed[instr.index()] && has_side_effect(this),
        };
        if is_root || is_needed[instr.index()] {
            (is_needed[instr.index()], is_needed[construct.index()]) = (true, true);
            this.for_each_source(|source| is_needed[source.index()] = true);
        } else {
            candidates.push(Candidate { instr, place: Place { construct, ..place } });
        }
    }
}

/// The opening marker of the construct whose edges a phi chooses by.
fn owner_of_phi(body: &Body, phi: Instr) -> Instr {
    let mut before = body.instrs_between(Instr::START, phi).rev();
    let marker = before.find(|&instr| body.at(instr).class() == Class::Marker).unwrap_or(Instr::START);
    match body.at(marker).marker_links() {
        Some(MarkerLinks::Later { opening }) => opening,
        _ => marker,
    }
}

/// What a candidate needs besides its sources. [`Instr::START`] stands for nothing.
#[derive(Clone, Copy)]
struct Needs {
    construct: Instr,
    /// A loop starts a chain of the jumps that leave or repeat it.
    next_jump: Instr,
}

/// Marks the candidates that are needed by what the walk came to later.
fn revive(b: &Builder<'_>, candidates: &[Candidate], is_needed: &mut [bool]) {
    let mut needs = vec![Needs { construct: Instr::START, next_jump: Instr::START }; b.bound()];
    let mut pending = Vec::with_capacity(candidates.len());
    is_needed[Instr::START.index()] = true;
    for &Candidate { instr, place: Place { construct, innermost_loop } } in candidates {
        needs[instr.index()].construct = construct;
        if b.at(instr).class() == Class::Jump {
            let first = std::mem::replace(&mut needs[innermost_loop.index()].next_jump, instr);
            needs[instr.index()].next_jump = first;
            is_needed[instr.index()] = is_needed[innermost_loop.index()];
        }
        pending.extend(is_needed[instr.index()].then_some(instr));
    }
    mark_needed(b, &needs, is_needed, pending);
    let waiting = waiting_loops(b, candidates, &needs, is_needed);
    mark_needed(b, &needs, is_needed, waiting);
}

#[inline]
fn for_each_need(body: &Body, needs: &[Needs], instr: Instr, mut visit: impl FnMut(Instr)) {
    body.at(instr).for_each_source(|source| visit(source.instr()));
    visit(needs[instr.index()].construct);
    visit(needs[instr.index()].next_jump);
}

fn mark_needed(body: &Body, needs: &[Needs], is_needed: &mut [bool], mut pending: Vec<Instr>) {
    while let Some(instr) = pending.pop() {
        is_needed[instr.index()] = true;
        for_each_need(body, needs, instr, |other| {
            if !std::mem::replace(&mut is_needed[other.index()], true) {
                pending.push(other);
            }
        });
    }
}

/// The loops that nothing needs, but whose end depends on a read in a loop that may see another invocation's write.
fn waiting_loops(
    b: &Builder<'_>,
    candidates: &[Candidate],
    needs: &[Needs],
    is_needed: &[bool],
) -> Vec<Instr> {
    let unneeded = candidates.iter().filter(|candidate| !is_needed[candidate.instr.index()]);
    let loops =
        unneeded.clone().map(|candidate| candidate.instr).filter(|&it| b.at(it).is_marker(Marker::Loop));
    if loops.clone().next().is_none() {
        return Vec::new();
    }
    let mut edges = Vec::new();
    for &Candidate { instr, .. } in unneeded.clone() {
        for_each_need(b, needs, instr, |needed| edges.push((needed.0, instr.0)));
    }
    let polls =
        unneeded.filter(|it| it.place.innermost_loop != Instr::START && reads_shared_state(b, it.instr));
    let depends = reachable(b.bound(), &edges, polls.map(|poll| poll.instr.0));
    loops.filter(|start| depends[start.index()]).collect()
}

/// Whether an instruction reads memory that other invocations may write while this one runs.
fn reads_shared_state(b: &Builder<'_>, instr: Instr) -> bool {
    let Some(read) = b.as_intrinsic(instr) else { return false };
    let effects = b.shader.intrinsic_info(read.op()).map_or(Effects::empty(), |info| info.effects);
    // The flags of the access only speak of this shader, and another stage may still write.
    if !effects.contains(Effects::READS_MEMORY) || effects.contains(Effects::CAN_REORDER) {
        return false;
    }
    match read.srcs().next().and_then(|place| b.shape(place).mode()) {
        Some(Mode::Ssbo | Mode::Global | Mode::Generic | Mode::Shared | Mode::TaskPayload) => true,
        Some(Mode::ShaderOut) => b.shader.stage().shares_outputs(),
        Some(Mode::Uniform) => read.get(index::Image).is_some(),
        Some(_) => false,
        None => !matches!(read.op(), IntrinsicOp::LOAD_SCRATCH | IntrinsicOp::LOAD_REG),
    }
}
