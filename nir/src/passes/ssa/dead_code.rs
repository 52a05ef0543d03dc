//! Removing instructions whose results nothing needs, and locals that nothing names.

use std::mem;

use super::locals;
use crate::code::record::{Class, Record, deref_op};
use crate::{Access, Body, Builder, Effects, Instr, IntrinsicOp, Marker, Mode, Shader, index};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unused,
    /// Passed as unused, in a loop whose phis may still turn out to need it.
    InDoubt,
    Needed,
}

/// One walk backwards over each function.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let mut marks = super::filled(
        shader.variable_bound()
            + shader.functions.iter().map(|function| function.body.records.len()).sum::<usize>(),
        Mark::Unused,
    );
    let (named, mut rest) = marks.split_at_mut(shader.variable_bound());
    let mut progress = false;
    for function in 0..shader.functions.len() {
        let mut body = mem::take(&mut shader.functions[function].body);
        let marks;
        (marks, rest) = rest.split_at_mut(body.records.len());
        progress |= remove_unused(shader, &mut body, marks, named);
        shader.functions[function].body = body;
    }
    progress | remove_unnamed_locals(shader, named)
}

/// Does so in one body, whose sources must be up to date.
pub(super) fn run_on(b: &mut Builder<'_>) {
    let mut marks = vec![Mark::Unused; b.bound() + b.shader.variable_bound()];
    let (marks, named) = marks.split_at_mut(b.bound());
    remove_unused(b.shader, &mut b.body, marks, named);
}

fn remove_unused(shader: &Shader, body: &mut Body, marks: &mut [Mark], named: &mut [Mark]) -> bool {
    let mut name_variable = |record: &Record| {
        if (record.class, record.op) == (Class::Deref, deref_op::VAR) {
            named[record.words[0] as usize] = Mark::Needed;
        }
    };
    let (mut progress, mut loop_depth) = (false, 0);
    let (mut in_doubt, mut revived) = (Vec::new(), Vec::new());
    let mut previous = body.prev(Instr::END);
    while previous != Instr::START {
        let instr = previous;
        let record = body.record(instr);
        previous = Instr(record.prev);
        if marks[instr.index()] != Mark::Needed {
            if record.class == Class::Marker {
                loop_depth += i32::from(record.op == Marker::EndLoop as u16)
                    - i32::from(record.op == Marker::Loop as u16);
            } else if !has_effect(shader, body, instr) {
                if loop_depth == 0 {
                    progress |= remove(body, instr);
                } else {
                    marks[instr.index()] = Mark::InDoubt;
                    in_doubt.push(instr);
                }
                continue;
            }
        }
        if record.class == Class::Phi {
            revive_sources(body, instr, marks, &mut revived);
        } else {
            name_variable(record);
            record.for_each_source(&body.pool, |source| marks[source as usize] = Mark::Needed);
        }
    }
    for instr in in_doubt {
        match marks[instr.index()] {
            Mark::Needed => name_variable(body.record(instr)),
            _ => progress |= remove(body, instr),
        }
    }
    progress
}

#[inline(always)]
fn remove(body: &mut Body, instr: Instr) -> bool {
    body.unlink(instr, instr);
    body.records[instr.index()].retire(Class::Removed, 0);
    true
}

/// Marks the sources of a phi, and follows those that the walk has passed already.
fn revive_sources(body: &Body, phi: Instr, marks: &mut [Mark], pending: &mut Vec<Instr>) {
    let mut next = Some(phi);
    while let Some(instr) = next {
        body.record(instr).for_each_source(&body.pool, |source| {
            if mem::replace(&mut marks[source as usize], Mark::Needed) == Mark::InDoubt {
                pending.push(Instr(source));
            }
        });
        next = pending.pop();
    }
}

/// Whether an instruction must stay even if nothing uses its result.
#[inline(always)]
pub(in crate::passes) fn has_effect(shader: &Shader, body: &Body, instr: Instr) -> bool {
    let record = body.record(instr);
    match record.class {
        Class::Marker | Class::Jump | Class::Call => true,
        Class::Intrinsic => {
            let op = IntrinsicOp(record.op);
            let access = || body.as_intrinsic(instr).and_then(|intrinsic| intrinsic.get(index::Access));
            op == IntrinsicOp::STORE_DEREF
                || !shader
                    .intrinsic_info(op)
                    .is_some_and(|info| info.effects.contains(Effects::CAN_ELIMINATE))
                || access().is_some_and(|access| access.contains(Access::VOLATILE))
        }
        _ => false,
    }
}

fn remove_unnamed_locals(shader: &mut Shader, named: &mut [Mark]) -> bool {
    shader.constants.addresses().for_each(|variable| named[variable.index()] = Mark::Needed);
    let privates = locals::privates_are_local(shader);
    let is_local = |mode| mode == Mode::Function || privates && mode == Mode::Private;
    let mut progress = false;
    for (slot, &mark) in shader.variables.iter_mut().zip(&*named) {
        progress |= slot.take_if(|variable| mark != Mark::Needed && is_local(variable.mode)).is_some();
    }
    progress
}
