//! Turning an if that only discards into one instruction, like `nir_opt_conditional_discard`.

use crate::passes::Target;
use crate::passes::target::arithmetic::Form;
use crate::{AluOp, Builder, Cursor, Hint, If, Instr, IntrinsicOp, Jump, Marker, Shape};

/// One walk. An if that discards in its else list needs a negation, so it stays unless the target has that.
pub(in crate::passes) fn run(b: &mut Builder<'_>, target: &Target) -> bool {
    let can_negate = target.arithmetic.admits(Form::new(AluOp::INOT, 1, 1, 1));
    b.for_each(|b, instr| {
        let node = b.as_if(instr).filter(|_| b.at(instr).is_marker(Marker::EndIf));
        let Some((node, (op, in_then))) = node.and_then(|node| Some((node, conditional_form(b, node)?)))
        else {
            return false;
        };
        if !in_then && !can_negate {
            return false;
        }
        b.set_cursor(Cursor::Before(node.start));
        let condition = if in_then { b.condition(node) } else { b.inot(b.condition(node)) };
        b.intrinsic(op, Shape::NONE, &[condition], &[]);
        b.remove_between(node.start, node.end);
        b.remove(node.start);
        b.remove(node.end);
        true
    })
}

/// The op that can stand for an if, and whether the discard is in the then list.
fn conditional_form(b: &Builder<'_>, node: If) -> Option<(IntrinsicOp, bool)> {
    let is_plain = b.hint(node.start) != Hint::Avoid
        && b.edge_before(node.start) == node.start
        && b.phis_after(node.end).next().is_none();
    let in_then = b.next(node.else_marker) == node.end;
    let (start, end) = if in_then { (node.start, node.else_marker) } else { (node.else_marker, node.end) };
    if !is_plain || !in_then && b.next(node.start) != node.else_marker {
        return None;
    }
    let inside: Vec<Instr> = b.instrs_between(start, end).take(3).collect();
    match (b.as_intrinsic(*inside.first()?)?.op(), &inside[1..]) {
        (IntrinsicOp::DEMOTE, []) => Some((IntrinsicOp::DEMOTE_IF, in_then)),
        (IntrinsicOp::TERMINATE, &[halt]) if b.as_jump(halt) == Some(Jump::Halt) => {
            Some((IntrinsicOp::TERMINATE_IF, in_then))
        }
        _ => None,
    }
}
