//! If-conversion: turning small ifs into selects, like `nir_opt_peephole_select`.
//!
//! Both lists then always run, so they may only hold constants and arithmetic that can be speculated. An if whose
//! hint asks for it may be much larger, and may also hold slow arithmetic, derefs and the loads that cannot fault.

use super::cse::can_speculate_load;
use crate::code::Class;
use crate::passes::Options;
use crate::{AluFamily, AluOp, Builder, Cursor, Hint, If, Instr, Marker, Value};

/// The most instructions in both lists together.
const MAX_INSTRS: usize = 24;
/// The most of them that compute something, which constants and copies do not.
const MAX_COST: usize = 8;

/// The most instructions in an if that asks to be flattened.
const MAX_ON_REQUEST: usize = 1024;

/// Flattens each if that holds only a little cheap arithmetic, from the inside out. One walk.
pub(in crate::passes) fn run(b: &mut Builder<'_>, options: &Options) -> bool {
    if !options.target.arithmetic.has(AluOp::BCSEL) {
        return false;
    }
    let (mut instr, mut progress) = (b.next_flow(Instr::START), false);
    while instr != Instr::END {
        let next = b.next_flow(instr);
        if b.at(instr).is_marker(Marker::EndIf)
            && let Some(node) = b.as_if(instr).filter(|&node| should_flatten(b, node))
        {
            flatten(b, node);
            progress = true;
        }
        instr = next;
    }
    progress
}

fn should_flatten(b: &Builder<'_>, node: If) -> bool {
    let is_worth_it = match b.hint(node.start) {
        Hint::None => is_small(b, node),
        Hint::Prefer => is_harmless(b, node),
        Hint::Avoid => false,
    };
    is_worth_it
        && b.edge_before(node.start) == node.start
        && b.phis_after(node.end).all(|phi| !b.shape(phi).is_pointer())
}

fn is_harmless(b: &Builder<'_>, node: If) -> bool {
    let can_speculate = |instr: Instr| match b.at(instr).class() {
        Class::Const | Class::Undef | Class::Deref => true,
        Class::Alu => b.at(instr).alu_op().is_some_and(|op| op.family() != AluFamily::IntDivision),
        _ => instr == node.else_marker || can_speculate_load(b, instr),
    };
    let mut inside = b.instrs_between(node.start, node.end).enumerate();
    inside.all(|(count, instr)| count <= MAX_ON_REQUEST && can_speculate(instr))
}

fn is_small(b: &Builder<'_>, node: If) -> bool {
    let mut cost = 0;
    let is_cheap = |(count, instr): (usize, Instr)| {
        let op = b.as_alu(instr).map(|alu| alu.op());
        cost += usize::from(op.is_some_and(|op| !op.is_copy()));
        let is_free = instr == node.else_marker || b.at(instr).is_const_or_undef();
        count <= MAX_INSTRS && cost <= MAX_COST && (is_free || op.is_some_and(AluOp::can_speculate))
    };
    b.instrs_between(node.start, node.end).enumerate().all(is_cheap)
}

fn flatten(b: &mut Builder<'_>, node: If) {
    let mut instr = node.start;
    while instr != node.end {
        b.body.drop_promises(instr);
        instr = b.next(instr);
    }
    let condition = b.condition(node);
    b.set_cursor(Cursor::Before(node.end));
    while let Some(phi) = b.as_phi(b.next(node.end)) {
        let mut values = [condition; 2];
        for (edge, value) in phi.incoming() {
            values[usize::from(edge == node.end)] = value;
        }
        let (phi, chosen) = (Value(b.next(node.end).0), b.bcsel(condition, values[0], values[1]));
        b.replace(phi, chosen);
    }
    for marker in [node.start, node.else_marker, node.end] {
        b.remove(marker);
    }
}
