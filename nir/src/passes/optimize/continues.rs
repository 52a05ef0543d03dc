//! Removing continue lists, for back ends whose loops have only a body. It is NIR's `nir_lower_continue_constructs`.
//!
//! If nothing continues, the list simply joins the body. Otherwise the body goes in a loop of one trip, from which the
//! continues break, so that the invocations still meet before the list. Real breaks then need an [`ExitFlag`]:
//!
//! ```text
//! loop {                           loop {
//!                                      left = false
//!                                      loop {
//!     if a { continue }                    if a { break }
//!     if b { break }          =>           if b { left = true; break }
//!     ...                                  ...; break
//! } continue {                         }
//!                                      if left { break }
//!     step                             step
//! }                                }
//! ```

use super::loops::{self, LoopSummary};
use crate::passes::Error;
use crate::passes::phis;
use crate::passes::ssa::budget::PhiBudget;
use crate::passes::ssa::exit_flag::ExitFlag;
use crate::passes::ssa::{dead_code, locals};
use crate::passes::walk::for_each_function;
use crate::{Builder, Cursor, Instr, Jump, Shader, Value};

/// Returns whether any loop had a continue list. Nearly linear.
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
    let has_left = ExitFlag::new(b);
    let inner = b.push_loop();
    b.move_here(first, last);
    for &jump in &summary.continues {
        b.set_jump(jump, Jump::Break);
    }

    let breaks: Vec<Instr> =
        summary.breaks.iter().filter(|found| !found.in_continue_list).map(|found| found.jump).collect();
    for &jump in &breaks {
        b.set_cursor(Cursor::Before(jump));
        has_left.set(b);
    }
    if !breaks.is_empty() {
        b.set_cursor(Cursor::After(continuing));
        let jump = has_left.jump_if_set(b, Jump::Break);
        reroute_exit_phis(b, summary, inner.end, jump);
    }
}

fn rename_edge(b: &mut Builder<'_>, marker: Instr, old: Instr, new: Instr) {
    for phi in b.phis_after(marker).collect::<Vec<_>>() {
        let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
        let renamed: Vec<_> =
            incoming.map(|(edge, value)| (if edge == old { new } else { edge }, value)).collect();
        b.set_incoming(phi, &renamed);
    }
}

/// What the body's breaks gave to the phis after the loop now goes through `inner_end` and then `jump`.
fn reroute_exit_phis(b: &mut Builder<'_>, summary: &LoopSummary, inner_end: Instr, jump: Instr) {
    for phi in b.phis_after(summary.node.end).collect::<Vec<_>>() {
        let mut incoming: Vec<(Instr, Value)> =
            b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
        // Both phis get all edges for now. SSA repair then drops from each the ones that do not enter its block.
        incoming.push((jump, b.phi(inner_end, b.shape(phi), &incoming)));
        b.set_incoming(phi, &incoming);
    }
}
