//! Aggressive dead-code elimination: keeping only the instructions, ifs and loops that a side effect depends on.
//!
//! As in Cytron et al., everything is dead until a worklist reaches it from a side effect, along data and control
//! dependences. Structured control flow makes the latter simple:
//!
//! - An instruction needs the construct that it lies in, and a phi the construct whose edges it chooses by.
//! - A marker needs the other markers of its construct, and an if its condition.
//! - A loop needs all its breaks and continues, and so the ifs around those.
//!
//! Removing a loop assumes that it ends. So a loop counts as a side effect if nothing breaks from it, or if it may be
//! waiting for another invocation's write. [`dead_code`](crate::passes::ssa::dead_code) is the cheaper pass that
//! leaves control flow alone.

use super::dead_flow::Removed;
use crate::analysis::reachable;
use crate::code::{Class, MarkerLinks};
use crate::passes::ssa::dead_code::has_side_effect;
use crate::{Builder, Effects, Instr, IntrinsicOp, Jump, Marker, Mode, index};

/// What an instruction needs besides its sources. [`Instr::START`] stands for nothing.
#[derive(Clone, Copy)]
struct Needs {
    /// The opening marker of the construct that it lies in, that it is a marker of, or whose edges it chooses by.
    construct: Instr,
    /// A loop starts a chain of the jumps that leave or repeat it.
    next_jump: Instr,
}

/// The body must have no unreachable code and no pending rewrite.
pub(super) fn run(b: &mut Builder<'_>) -> Removed {
    let mut needs = vec![Needs { construct: Instr::START, next_jump: Instr::START }; b.bound()];
    let Roots { effects, mut polls } = find_needs(b, &mut needs);
    let mut is_needed = vec![false; b.bound()];
    is_needed[Instr::START.index()] = true;
    mark_needed(b, &needs, &mut is_needed, effects);
    polls.retain(|poll| !is_needed[poll.index()]);
    if !polls.is_empty() {
        let loops = waiting_loops(b, &needs, &is_needed, &polls);
        mark_needed(b, &needs, &mut is_needed, loops);
    }
    let mut removed = Removed::Nothing;
    for instr in (Instr::FIRST.index()..b.bound()).map(Instr::from_index) {
        if !is_needed[instr.index()] && b.contains(instr) {
            removed = removed.max(if b.at(instr).class() == Class::Marker {
                Removed::Flow
            } else {
                Removed::Unused
            });
            b.remove(instr);
        }
    }
    removed
}

/// Visits all that an instruction needs.
#[inline]
fn for_each_need(b: &Builder<'_>, needs: &[Needs], instr: Instr, mut visit: impl FnMut(Instr)) {
    let this = b.at(instr);
    this.for_each_source(|source| visit(source.instr()));
    visit(needs[instr.index()].construct);
    if matches!(this.class(), Class::Marker | Class::Jump) {
        visit(needs[instr.index()].next_jump);
        match this.marker_links() {
            Some(MarkerLinks::Opening { middle, end }) => {
                visit(middle.unwrap_or(end));
                visit(end);
            }
            Some(MarkerLinks::Later { opening }) => visit(opening),
            None => {}
        }
    }
}

fn mark_needed(b: &Builder<'_>, needs: &[Needs], is_needed: &mut [bool], mut pending: Vec<Instr>) {
    pending.retain(|root| !std::mem::replace(&mut is_needed[root.index()], true));
    while let Some(instr) = pending.pop() {
        for_each_need(b, needs, instr, |other| {
            if !std::mem::replace(&mut is_needed[other.index()], true) {
                pending.push(other);
            }
        });
    }
}

/// The loops that nothing needs, but whose end depends on one of `polls`.
fn waiting_loops(b: &Builder<'_>, needs: &[Needs], is_needed: &[bool], polls: &[Instr]) -> Vec<Instr> {
    let mut edges = Vec::new();
    for instr in b.instrs().filter(|instr| !is_needed[instr.index()]) {
        for_each_need(b, needs, instr, |needed| edges.push((needed.0, instr.0)));
    }
    let depends = reachable(b.bound(), &edges, polls.iter().map(|poll| poll.0));
    b.instrs().filter(|&instr| depends[instr.index()] && b.as_marker(instr) == Some(Marker::Loop)).collect()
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

/// Where the search for what is needed starts.
struct Roots {
    effects: Vec<Instr>,
    /// The reads inside loops that may see another invocation's write.
    polls: Vec<Instr>,
}

/// Fills in `needs`.
fn find_needs(b: &Builder<'_>, needs: &mut [Needs]) -> Roots {
    // Each open loop is listed with whether anything has broken from it.
    let (mut roots, mut polls, mut loops) = (Vec::new(), Vec::new(), Vec::new());
    let (mut construct, mut last_opening) = (Instr::START, Instr::START);
    for instr in b.instrs() {
        let class = b.at(instr).class();
        needs[instr.index()].construct = construct;
        if matches!(class, Class::Alu | Class::Const | Class::Deref) {
            continue;
        }
        match (class, b.as_marker(instr), b.as_jump(instr), loops.last_mut()) {
            (Class::Phi, ..) => needs[instr.index()].construct = last_opening,
            (_, Some(marker @ (Marker::If | Marker::Loop)), ..) => {
                (construct, last_opening) = (instr, instr);
                if marker == Marker::Loop {
                    loops.push((instr, false));
                }
            }
            (_, Some(marker), ..) => {
                last_opening = construct;
                if marker == Marker::EndLoop && loops.pop().is_some_and(|(_, breaks)| !breaks) {
                    roots.push(construct);
                }
                if matches!(marker, Marker::EndIf | Marker::EndLoop) {
                    construct = needs[construct.index()].construct;
                }
            }
            (_, _, Some(jump @ (Jump::Break | Jump::Continue)), Some((start, breaks))) => {
                *breaks |= jump == Jump::Break;
                needs[instr.index()].next_jump =
                    std::mem::replace(&mut needs[start.index()].next_jump, instr);
            }
            _ if has_side_effect(b.at(instr)) => roots.push(instr),
            (.., Some(_)) if reads_shared_state(b, instr) => polls.push(instr),
            _ => {}
        }
    }
    Roots { effects: roots, polls }
}
