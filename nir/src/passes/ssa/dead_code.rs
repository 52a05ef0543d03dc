//! Removing instructions whose results nothing needs, and locals that nothing names.

use std::mem;

use super::{copy_prop, locals, swizzles};
use crate::code::record::{Class, Record, deref_op};
use crate::index::Index;
use crate::ops::intrinsic::DeclaredIntrinsics;
use crate::{Access, Body, Builder, Effects, Function, Instr, IntrinsicOp, Marker, Mode, Shader, index};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unused,
    /// Passed as unused, in a loop whose phis may still turn out to need it.
    InDoubt,
    Needed,
}

/// One walk backwards over each function.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    run_on_functions::<false>(shader)
}

/// Also makes what stays read through copies and replaced values, which spares copy propagation a walk of its own.
pub(super) fn run_updating_sources(shader: &mut Shader) -> bool {
    run_on_functions::<true>(shader)
}

#[inline(always)]
fn run_on_functions<const UPDATES: bool>(shader: &mut Shader) -> bool {
    let Shader { variables, functions, .. } = shader;
    let records: usize = functions.iter().map(|function| function.body.records.len()).sum();
    let mut marks = super::filled(variables.len() + records, Mark::Unused);
    let (named, mut rest) = marks.split_at_mut(variables.len());
    let mut progress = false;
    for Function { body, .. } in functions.iter_mut().filter(|function| !function.body.records.is_empty()) {
        let marks;
        (marks, rest) = rest.split_at_mut(body.records.len());
        progress |= remove_unused::<UPDATES>(&shader.custom_intrinsics, body, marks, named);
    }
    progress | remove_unnamed_locals(shader, named)
}

/// Does so in one body, whose sources must be up to date.
pub(super) fn run_on(b: &mut Builder<'_>) {
    let mut marks = vec![Mark::Unused; b.bound() + b.shader.variable_bound()];
    let (marks, named) = marks.split_at_mut(b.bound());
    remove_unused::<false>(&b.shader.custom_intrinsics, &mut b.body, marks, named);
}

#[inline(never)]
fn remove_unused<const UPDATES: bool>(
    custom: &DeclaredIntrinsics,
    body: &mut Body,
    marks: &mut [Mark],
    named: &mut [Mark],
) -> bool {
    let (records, pool) = (&mut body.records[..], &mut body.pool[..]);
    let (marks, mut in_doubt) = (&mut marks[..records.len()], Vec::new());
    let (mut progress, mut loop_depth) = (false, 0);
    let mut at = records[Instr::END.index()].prev as usize;
    while at != Instr::START.index() {
        let record = &records[at];
        let previous = record.prev as usize;
        if marks[at] == Mark::Needed || record_has_effect(custom, record, pool) {
            if record.has_sources() {
                mark_sources::<UPDATES>(records, pool, at, marks);
            } else if record.class == Class::Marker {
                loop_depth += i32::from(record.op == Marker::EndLoop as u16)
                    - i32::from(record.op == Marker::Loop as u16);
                if loop_depth == 0 && !in_doubt.is_empty() {
                    progress |= settle_doubts(records, pool, marks, named, &mut in_doubt, UPDATES);
                }
            } else {
                name_variable(record, named);
            }
        } else if loop_depth == 0 {
            Record::take_out(records, at, Class::Removed, 0);
            progress = true;
        } else {
            marks[at] = Mark::InDoubt;
            in_doubt.push(at);
        }
        at = previous;
    }
    progress
}

#[inline(always)]
fn mark_sources<const UPDATES: bool>(
    records: &mut [Record],
    pool: &mut [u32],
    at: usize,
    marks: &mut [Mark],
) {
    let record = &records[at];
    let mut is_stale = |source: u32, reads_copies: bool| {
        let origin = &records[source as usize];
        let is_stale =
            UPDATES && (origin.class == Class::Forward || reads_copies && swizzles::is_copy(origin));
        if !is_stale {
            marks[source as usize] = Mark::Needed;
        }
        is_stale
    };
    // A copy has read through what it can already.
    let has_stale = match UPDATES && record.class == Class::Alu && !swizzles::is_copy(record) {
        true => record.any_source(pool, |source| is_stale(source, true)),
        false => record.any_source(pool, |source| is_stale(source, false)),
    };
    if has_stale {
        copy_prop::update_user(records, pool, Instr::from_index(at));
        records[at].for_each_source(pool, |source| marks[source as usize] = Mark::Needed);
    }
}

/// At the start of a loop, keeps what its phis turned out to need, with the sources of that, and removes the rest.
#[cold]
fn settle_doubts(
    records: &mut [Record],
    pool: &mut [u32],
    marks: &mut [Mark],
    named: &mut [Mark],
    in_doubt: &mut Vec<usize>,
    updates: bool,
) -> bool {
    let count = in_doubt.len();
    for position in 0..count {
        let mut next = Some(in_doubt[position]).filter(|&at| marks[at] == Mark::Needed);
        while let Some(at) = next {
            if updates {
                copy_prop::update_user(records, pool, Instr::from_index(at));
            }
            name_variable(&records[at], named);
            records[at].for_each_source(pool, |source| {
                if mem::replace(&mut marks[source as usize], Mark::Needed) == Mark::InDoubt {
                    in_doubt.push(source as usize);
                }
            });
            next = if in_doubt.len() > count { in_doubt.pop() } else { None };
        }
    }
    let unused = in_doubt.drain(..).filter(|&at| marks[at] != Mark::Needed);
    unused.map(|at| Record::take_out(records, at, Class::Removed, 0)).count() != 0
}

fn name_variable(record: &Record, named: &mut [Mark]) {
    if (record.class, record.op) == (Class::Deref, deref_op::VAR) {
        named[record.words[0] as usize] = Mark::Needed;
    }
}

/// Whether an instruction must stay even if nothing uses its result.
#[inline(always)]
pub(in crate::passes) fn has_effect(shader: &Shader, body: &Body, instr: Instr) -> bool {
    record_has_effect(&shader.custom_intrinsics, body.record(instr), &body.pool)
}

#[inline(always)]
fn record_has_effect(custom: &DeclaredIntrinsics, record: &Record, pool: &[u32]) -> bool {
    match record.class {
        Class::Intrinsic => {
            record.op == IntrinsicOp::STORE_DEREF.0 || intrinsic_has_effect(custom, record, pool)
        }
        class => matches!(class, Class::Marker | Class::Jump | Class::Call),
    }
}

#[cold]
fn intrinsic_has_effect(custom: &DeclaredIntrinsics, record: &Record, pool: &[u32]) -> bool {
    let Some(info) = custom.info(IntrinsicOp(record.op)) else { return true };
    let access =
        info.position_of(index::Access::KIND).and_then(|position| record.operands(pool).1.get(position));
    !info.effects.contains(Effects::CAN_ELIMINATE)
        || access.is_some_and(|access| access & Access::VOLATILE.bits() != 0)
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
