//! Turning loops of one trip into plain code and ifs.
//!
//! Early returns and switches leave such loops. `loop { A; if c { B; break }; C; break }` becomes
//! `A; if c { B } else { C }`, where the same invocations meet at the same places.

use super::loops::{self, LoopSummary};
use crate::passes::phis;
use crate::{Builder, Cursor, If, Instr, Value};

/// Each break but the last nests the rest of the loop one level deeper, so a loop with many stays.
const MAX_BREAKS: usize = 4;

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    let mut progress = false;
    for summary in loops::summarize(b) {
        progress |= unwrap(b, &summary).is_some();
    }
    progress
}

/// An if with a list that breaks.
struct Exit {
    node: If,
    in_then: bool,
    jump: Instr,
}

fn unwrap(b: &mut Builder<'_>, summary: &LoopSummary) -> Option<()> {
    let (node, (last, earlier)) = (summary.node, summary.breaks.split_last()?);
    let body_end = node.continuing.unwrap_or(node.end);
    let has_only_a_body = b.phis_after(node.start).next().is_none()
        && b.edge_before(node.start) == node.start
        && node.continuing.is_none_or(|continuing| b.next(continuing) == node.end);
    if !has_only_a_body || !summary.continues.is_empty() || summary.breaks.len() > MAX_BREAKS {
        return None;
    }
    let exit =
        |found: &loops::Break| found.guard(b).map(|(node, in_then)| Exit { node, in_then, jump: found.jump });
    let exits: Vec<Exit> = earlier.iter().map(exit).collect::<Option<_>>()?;
    // The last break ends the body, or the other list of an if that ends the body.
    let shared =
        last.guard(b).map(|guard| guard.0).filter(|&node| exits.last().is_some_and(|exit| exit.node == node));
    let final_instr = if last.is_unconditional() { last.jump } else { shared?.end };
    let goes_on = |exit: &Exit| {
        let other_end = if exit.in_then { exit.node.end } else { exit.node.else_marker };
        b.edge_before(other_end) == other_end && b.phis_after(exit.node.end).next().is_none()
    };
    if b.next(final_instr) != body_end || !exits.iter().all(|exit| Some(exit.node) == shared || goes_on(exit))
    {
        return None;
    }
    for found in &summary.breaks {
        b.remove(found.jump);
    }
    for exit in exits.iter().rev() {
        nest_the_rest(b, exit, body_end);
    }
    while let Some(phi) = { b.phis_after(node.end).next() } {
        let joined = join(b, phi, &exits, last.jump);
        b.replace(phi, joined);
    }
    for marker in [node.start, body_end, node.end] {
        b.remove(marker);
    }
    Some(())
}

/// Moves all that follows an exit into its other list.
fn nest_the_rest(b: &mut Builder<'_>, exit: &Exit, body_end: Instr) {
    let first = b.next(exit.node.end);
    if first != body_end {
        b.set_cursor(Cursor::Before(if exit.in_then { exit.node.end } else { exit.node.else_marker }));
        b.move_here(first, b.prev(body_end));
    }
}

/// Turns a phi after the loop into a chain of phis, one after each exit's if, and returns the outermost.
fn join(b: &mut Builder<'_>, phi: Value, exits: &[Exit], last_break: Instr) -> Value {
    exits.iter().rev().fold(phis::value_on(b, phi, last_break), |rest, exit| {
        let own = phis::value_on(b, phi, exit.jump);
        if exit.in_then { b.if_phi(exit.node, own, rest) } else { b.if_phi(exit.node, rest, own) }
    })
}
