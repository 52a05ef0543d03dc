//! Removing continue lists, for back ends whose loops have only a body.

use super::loops::{self, LoopSummary};
use crate::passes::Error;
use crate::passes::ssa::budget::PhiBudget;
use crate::passes::ssa::flags::{break_if_set, new_flag, set_flag};
use crate::passes::ssa::{dead_code, locals, phis};
use crate::passes::walk::for_each_function;
use crate::{Builder, Cursor, Instr, Jump, Shader, Value};

/// A list that nothing continues to joins the body. Otherwise the body goes in a loop of one trip, which the
/// continues break from, so that the invocations still meet before the list. Nearly linear.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    let (mut has_flags, mut budget) = (false, PhiBudget::new(shader));
    let progress = for_each_function(shader, |b| {
        let mut summaries = loops::summarize(b);
        summaries.retain(|summary| summary.node.continuing.is_some());
        let mut needs_repair = false;
        for summary in &summaries {
            let Some(continuing) = summary.node.continuing else { continue };
            if summary.continues.is_empty() && b.edge_before(continuing) == continuing {
                phis::take_edge(b, continuing, continuing);
            } else {
                wrap_body(b, summary, continuing);
                needs_repair = true;
            }
            b.remove_continue_marker(summary.node);
        }
        if needs_repair {
            b.repair_ssa_compactly(&mut budget);
        }
        has_flags |= needs_repair;
        !summaries.is_empty()
    });
    budget.check()?;
    if has_flags {
        locals::run(shader)?;
        dead_code::run(shader);
    }
    Ok(progress)
}

fn wrap_body(b: &mut Builder<'_>, summary: &LoopSummary, continuing: Instr) {
    let node = summary.node;
    b.set_cursor(Cursor::Before(continuing));
    if b.edge_before(continuing) == continuing {
        let jump = b.jump(Jump::Break);
        rename_edge(b, continuing, continuing, jump);
    }
    let last = b.prev(continuing);
    b.set_cursor(Cursor::After(node.start));
    let first = b.before;
    let has_left = new_flag(b);
    let inner = b.push_loop();
    b.move_here(first, last);
    summary.continues.iter().for_each(|&jump| b.set_jump(jump, Jump::Break));

    let breaks: Vec<Instr> =
        summary.breaks.iter().filter(|found| !found.in_continue_list).map(|found| found.jump).collect();
    for &jump in &breaks {
        b.set_cursor(Cursor::Before(jump));
        set_flag(b, has_left, true);
    }
    if !breaks.is_empty() {
        b.set_cursor(Cursor::After(continuing));
        let jump = break_if_set(b, has_left);
        reroute_exit_phis(b, summary, inner.end, jump);
    }
}

fn rename_edge(b: &mut Builder<'_>, marker: Instr, old: Instr, new: Instr) {
    for phi in b.phis_after(marker).collect::<Vec<_>>() {
        let edges = b.body.records[phi.index()].operands_mut(&mut b.body.pool).1;
        edges.iter_mut().filter(|edge| **edge == old.0).for_each(|edge| *edge = new.0);
    }
}

/// What the body's breaks gave to the phis after the loop now goes through `inner_end` and then `jump`.
fn reroute_exit_phis(b: &mut Builder<'_>, summary: &LoopSummary, inner_end: Instr, jump: Instr) {
    for phi in b.phis_after(summary.node.end).collect::<Vec<_>>() {
        let mut incoming: Vec<(Instr, Value)> =
            b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
        // Each keeps the edges that are its own when SSA form is repaired.
        incoming.push((jump, b.phi(inner_end, b.shape(phi), &incoming)));
        b.set_incoming(phi, &incoming);
    }
}
