//! Simplifying ifs by looking at the if before them: jump threading, and merging equal conditions.
//!
//! Switches that are written as ifs, short-circuit operators and the flags of early exits all branch on a phi that the
//! if before them has just made. One forward walk does four things:
//!
//! - A comparison of a phi of constants becomes a phi of Booleans. See [`phis`].
//! - A phi of true and false becomes the condition that chose between them.
//! - An if on a negation swaps its lists.
//! - An if moves into the one before it, if that decides it. See [`merge`].

mod merge;
mod phis;

use self::merge::Merger;
use super::float_rules::FloatRules;
use crate::code::Class;
use crate::passes::walk::for_each_function;
use crate::{AluOp, Builder, Cursor, If, Instr, Marker, Shader, Shape, Value};

/// An if that has moved into another may then follow a third, so a chain of them takes a walk for each.
const MAX_WALKS: usize = 8;

pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let rules = FloatRules::new(shader);
    for_each_function(shader, |b| (0..MAX_WALKS).take_while(|_| simplify(b, &rules)).count() > 0)
}

fn simplify(b: &mut Builder<'_>, rules: &FloatRules) -> bool {
    b.body.apply_replacements();
    let progress = b.for_each_wanted(
        |body, instr| body.at(instr).shape() == Shape::BOOL,
        |b, instr| match b.at(instr).class() {
            Class::Alu => phis::fold_comparison(b, rules, Value(instr.0)),
            Class::Phi => phis::replace_by_condition(b, Value(instr.0)),
            _ => false,
        },
    );
    // The last if that has ended in each open list, if no other marker follows it.
    let (mut merger, mut previous, mut outer) = (Merger::default(), None, Vec::new());
    let (mut instr, mut has_swapped, mut jumps) = (b.next_flow(Instr::START), false, 0);
    while instr != Instr::END {
        let next = b.next_flow(instr);
        let marker = b.as_marker(instr);
        match (marker, marker.and_then(|_| b.as_if(instr))) {
            (None, _) => jumps += usize::from(b.as_jump(instr).is_some()),
            (Some(Marker::If), _) => outer.push((previous.take(), jumps)),
            (Some(Marker::EndIf), Some(node)) => {
                has_swapped |= drop_negation(b, node);
                let (first, earlier_jumps) = outer.pop().unwrap_or_default();
                let first = first.filter(|&first| merger.merge(b, first, node, jumps > earlier_jumps));
                previous = first.or(Some(node));
            }
            _ => previous = None,
        }
        instr = next;
    }
    progress | has_swapped | merger.finish(b)
}

/// The instructions of the list between two markers, as their first and last.
fn run_between(b: &Builder<'_>, start: Instr, end: Instr) -> Option<(Instr, Instr)> {
    (b.next(start) != end).then(|| (b.next(start), b.prev(end)))
}

fn move_run(b: &mut Builder<'_>, run: Option<(Instr, Instr)>, before: Instr) {
    if let Some((first, last)) = run {
        b.move_cursor(Cursor::Before(before));
        b.move_here(first, last);
    }
}

/// Gives a phi's edges from the two lists of one if the names of two other markers.
fn rename_edges(b: &mut Builder<'_>, phi: Value, from: If, to: [Instr; 2]) {
    let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
    let renamed: Vec<_> = incoming.map(|(edge, value)| (to[usize::from(edge == from.end)], value)).collect();
    b.set_incoming(phi, &renamed);
}

fn drop_negation(b: &mut Builder<'_>, node: If) -> bool {
    let negation = b.as_alu(b.condition(node)).filter(|alu| alu.op() == AluOp::INOT);
    let Some(condition) = negation.map(|alu| alu.src(0).value).filter(|&it| b.shape(it) == Shape::BOOL)
    else {
        return false;
    };
    let (then, otherwise) =
        (run_between(b, node.start, node.else_marker), run_between(b, node.else_marker, node.end));
    move_run(b, then, node.end);
    move_run(b, otherwise, node.else_marker);
    b.set_source(node.start, 0, condition);
    for phi in b.phis_after(node.end).collect::<Vec<_>>() {
        rename_edges(b, phi, node, [node.end, node.else_marker]);
    }
    true
}
