//! Turning small ifs into selects.

use crate::code::record::Class;
use crate::passes::Options;
use crate::{AluFlags, AluOp, Builder, Cursor, If, Instr, Marker, Value};

/// The most instructions in both lists together, and the most of them that compute something.
const MAX_INSTRS: usize = 24;
const MAX_COST: usize = 8;

/// Flattens each if that holds only a little cheap arithmetic, from the inside out. One walk.
pub(in crate::passes) fn run(b: &mut Builder<'_>, options: &Options) -> bool {
    let mut progress = false;
    let mut instr = b.next(Instr::START);
    while instr != Instr::END && options.hardware.has(AluOp::BCSEL) {
        if b.as_marker(instr) == Some(Marker::EndIf)
            && let Some(node) = b.as_if(instr).filter(|&node| is_small(b, node))
        {
            flatten(b, node);
            progress = true;
        }
        instr = Instr(b.record(instr).next);
    }
    progress
}

fn is_small(b: &Builder<'_>, node: If) -> bool {
    let mut cost = 0;
    let is_cheap = |(count, instr): (usize, Instr)| {
        let op = b.as_alu(instr).map(|alu| alu.op());
        cost += usize::from(op.is_some_and(|op| op > AluOp::VEC16));
        let is_free =
            instr == node.else_marker || matches!(b.record(instr).class, Class::Const | Class::Undef);
        count <= MAX_INSTRS && cost <= MAX_COST && (is_free || op.is_some_and(may_run_needlessly))
    };
    b.instrs_between(node.start, node.end).enumerate().all(is_cheap)
        && b.edge_before(node.start) == node.start
        && b.phis_after(node.end).all(|phi| !b.shape(phi).is_pointer())
}

/// An integer division may be guarded against zero, and the transcendental functions are slow.
fn may_run_needlessly(op: AluOp) -> bool {
    !(AluOp::IDIV..=AluOp::UMOD).contains(&op) && !(AluOp::FPOW..=AluOp::FATANH).contains(&op)
}

fn flatten(b: &mut Builder<'_>, node: If) {
    let mut instr = node.start;
    while instr != node.end {
        // A promise not to wrap may have rested on the condition.
        if b.as_alu(instr).is_some() {
            b.body.records[instr.index()].op &=
                !(u16::from((AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP).0) << 8);
        }
        instr = b.next(instr);
    }
    let condition = b.condition(node);
    b.set_cursor(Cursor::Before(node.end));
    while let Some(phi) = b.as_phi(b.next(node.end)) {
        let mut values = [condition; 2];
        phi.incoming().for_each(|(edge, value)| values[usize::from(edge == node.end)] = value);
        let (phi, chosen) = (Value(b.next(node.end).0), b.bcsel(condition, values[0], values[1]));
        b.replace(phi, chosen);
    }
    [node.start, node.else_marker, node.end].into_iter().for_each(|marker| b.remove(marker));
}
