//! Removing instructions whose results nothing needs, and locals that nothing names.

use super::locals;
use crate::code::record::{Class, Record, deref_op};
use crate::{Access, Body, Effects, Instr, IntrinsicOp, Mode, Shader, index};

/// One walk backwards over each function, and a sweep.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let most_records = shader.functions.iter().map(|function| function.body.bound()).max().unwrap_or(0);
    let mut marks = vec![false; shader.variable_bound() + most_records];
    let (named, needed) = marks.split_at_mut(shader.variable_bound());
    let mut progress = false;
    for function in 0..shader.functions.len() {
        let needed = &mut needed[..shader.functions[function].body.records.len()];
        needed.fill(false);
        mark(shader, &shader.functions[function].body, needed);
        progress |= sweep(&mut shader.functions[function].body, needed, named);
    }
    progress | remove_unnamed_locals(shader, named)
}

fn mark(shader: &Shader, body: &Body, needed: &mut [bool]) {
    // Only a phi can need a value that the walk has passed. Those are followed afterwards.
    let mut phi_sources = Vec::new();
    let mut instr = body.prev(Instr::END);
    while instr != Instr::START {
        let record = body.record(instr);
        if needed[instr.index()] || has_effect(shader, body, instr) {
            needed[instr.index()] = true;
            if record.class == Class::Phi {
                phi_sources.extend(body.operands(instr).0.iter().filter(|&&source| !needed[source as usize]));
            } else {
                body.operands(instr).0.iter().for_each(|&source| needed[source as usize] = true);
            }
        }
        instr = Instr(record.prev);
    }
    while let Some(value) = phi_sources.pop() {
        if !std::mem::replace(&mut needed[value as usize], true) {
            phi_sources
                .extend(body.operands(Instr(value)).0.iter().filter(|&&source| !needed[source as usize]));
        }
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

fn sweep(body: &mut Body, needed: &[bool], named: &mut [bool]) -> bool {
    let mut progress = false;
    for (index, &is_needed) in needed.iter().enumerate().skip(Instr::END.index() + 1) {
        let record @ &Record { class, op, .. } = &body.records[index];
        if is_needed {
            if (class, op) == (Class::Deref, deref_op::VAR) {
                named[record.words[0] as usize] = true;
            }
        } else if record.is_live() {
            body.unlink(Instr(index as u32), Instr(index as u32));
            body.records[index].retire(Class::Removed, 0);
            progress = true;
        }
    }
    progress
}

fn remove_unnamed_locals(shader: &mut Shader, named: &mut [bool]) -> bool {
    shader.constants.addresses().for_each(|variable| named[variable.index()] = true);
    let privates = locals::privates_are_local(shader);
    let is_local = |mode| mode == Mode::Function || privates && mode == Mode::Private;
    let mut progress = false;
    for (slot, &is_named) in shader.variables.iter_mut().zip(&*named) {
        progress |= slot.take_if(|variable| !is_named && is_local(variable.mode)).is_some();
    }
    progress
}
