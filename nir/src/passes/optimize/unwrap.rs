//! Turning loops of one trip into plain code and ifs.
//!
//! Early returns, switches and unrolling leave such loops. `loop { A; if c { B; break }; C; break }` becomes
//! `A; if c { B } else { C }`, where the same invocations meet at the same places. A loop whose hint is
//! [`Hint::Avoid`] is not turned into ifs.

use super::forward_jumps;
use super::loops::{self, LoopSummary};
use crate::passes::ssa::locals;
use crate::passes::walk::for_each_function;
use crate::passes::{Error, phis};
use crate::{Body, Builder, Hint, Instr, Jump, Shader};

/// Each jump but the last nests the rest of the loop deeper, so a loop with more stays.
const MAX_JUMPS: usize = 48;

pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    let mut has_locals = false;
    let progress = for_each_function(shader, |b| {
        // For each loop so far, the levels of nesting that it and all before it have added.
        let (mut levels, mut progress) = (vec![0], false);
        for (position, summary) in loops::summarize(b).iter().enumerate() {
            let inside = levels[position] - levels[position - summary.inner_loops];
            let own = early_jumps(b, summary).filter(|&own| own == 0 || summary.may_nest(inside + own));
            levels.push(levels[position] + own.unwrap_or(0));
            if let Some(own) = own {
                unwrap(b, summary, own > 0);
                progress = true;
            }
        }
        if levels.last() > Some(&0) {
            b.repair_ssa();
            has_locals = true;
        }
        progress
    });
    if has_locals {
        locals::run_with_dead_code(shader)?;
    }
    Ok(progress)
}

/// For a loop that never repeats, the number of its jumps that skip some of it.
fn early_jumps(body: &Body, summary: &LoopSummary) -> Option<usize> {
    let (node, jumps) = (summary.node, summary.breaks.len() + summary.continues.len());
    let last_end = last_end(body, summary);
    let is_simple = body.phis_after(node.start).next().is_none()
        && (jumps == 1 || body.hint(node.start) != Hint::Avoid)
        && body.edge_before(node.start) == node.start
        && !summary.breaks.is_empty()
        && jumps <= MAX_JUMPS
        && (summary.continues.is_empty() || last_end == node.end && node.continuing.is_some());
    // A body that never runs on is followed by a continue list that only its continues reach.
    let is_joined = |continuing| {
        last_end == continuing || body.edge_before(continuing) == continuing || !summary.continues.is_empty()
    };
    let ends_in_break = body.as_jump(body.prev(last_end)) == Some(Jump::Break);
    (is_simple && node.continuing.is_none_or(is_joined) && always_jumps(body, last_end, jumps))
        .then(|| jumps - usize::from(ends_in_break))
}

/// The marker after the loop's last list. An empty continue list does not count.
fn last_end(body: &Body, summary: &LoopSummary) -> Instr {
    let end = summary.node.end;
    summary.node.continuing.filter(|&continuing| body.next(continuing) == end).unwrap_or(end)
}

/// Whether nothing runs into a marker, because a jump precedes it, or an if of which that holds for both lists. It looks
/// at no more ifs than the loop has jumps.
fn always_jumps(body: &Body, end: Instr, mut ifs: usize) -> bool {
    let mut ends = vec![end];
    while let Some(end) = ends.pop() {
        let last = body.prev(end);
        match body.as_if(last).filter(|node| node.end == last && ifs > 0) {
            Some(node) => {
                ends.extend([node.else_marker, node.end]);
                ifs -= 1;
            }
            None if body.as_jump(last).is_none() => return false,
            None => {}
        }
    }
    true
}

fn unwrap(b: &mut Builder<'_>, summary: &LoopSummary, has_early_jumps: bool) {
    let node = summary.node;
    if let Some(continuing) = node.continuing {
        if summary.continues.is_empty() {
            phis::take_edge(b, continuing, continuing);
        } else {
            forward_jumps::remove(b, Jump::Continue, [node.start, continuing], continuing);
        }
        b.remove_continue_marker(node);
    }
    if has_early_jumps {
        forward_jumps::remove(b, Jump::Break, [node.start, node.end], node.end);
    } else {
        let only_break = b.prev(node.end);
        phis::take_edge(b, node.end, only_break);
        b.remove(only_break);
    }
    for marker in [node.start, node.end] {
        b.remove(marker);
    }
}
