//! Making every instruction read its values where they are computed.
//!
//! One walk folds `mov` and `vec` into swizzles, removes trivial phis and needless casts, and applies the rules
//! for undefined handles. It also rewrites the sources that name replaced values, which spares the builder that.

use super::{handles, phis};
use crate::code::record::{Class, Record, deref_op};
use crate::{AluOp, AluSrc, Builder, Cursor, Instr, IntrinsicOp, Marker, Mode, Swizzle, Value};

/// A choice of handles can hide another behind an array index, so a few rounds may be needed.
const MAX_HANDLE_ROUNDS: usize = 4;

/// Linear in the size of the function.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    run_with(b, |_, _| false)
}

/// Also calls `then` on each instruction that is left, which tells whether it changed anything. What it inserts before
/// the instruction, in its place, is visited in turn.
#[inline(always)]
pub(in crate::passes) fn run_with(
    b: &mut Builder<'_>,
    then: impl FnMut(&mut Builder<'_>, Instr) -> bool,
) -> bool {
    let (mut progress, mut choices) = walk(b, then);
    for _ in 0..MAX_HANDLE_ROUNDS {
        if choices.is_empty() || !handles::resolve_choices(b, &choices) {
            break;
        }
        (progress, choices) = (true, walk(b, |_, _| false).1);
    }
    progress
}

/// Returns whether it changed anything, and the phis and selects of handles.
fn walk(b: &mut Builder<'_>, mut then: impl FnMut(&mut Builder<'_>, Instr) -> bool) -> (bool, Vec<Value>) {
    let (mut progress, mut choices) = (false, Vec::new());
    let (mut loop_phis, mut marker) = (Vec::new(), Instr::START);
    let mut instr = b.next(Instr::START);
    while instr != Instr::END {
        let Record { class, op, shape, next, .. } = *b.record(instr);
        let value = Value(instr.0);
        let reads_a_copy = resolve_sources(b, instr);
        progress |= match class {
            Class::Alu => {
                (reads_a_copy && read_through_copies(b, instr)) | (is_copy(class, op) && fold_copy(b, value))
            }
            Class::Deref => op != deref_op::VAR && fold_deref(b, value),
            Class::Tex => handles::fold_tex(b, value),
            Class::Intrinsic => {
                IntrinsicOp(op) > IntrinsicOp::COPY_DEREF && handles::fold_intrinsic(b, instr)
            }
            Class::Phi => phis::remove_if_trivial(b, marker, value),
            Class::Marker => {
                marker = instr;
                false
            }
            _ => false,
        };
        if class == Class::Phi || (class, op) == (Class::Deref, deref_op::SELECT) {
            choices.extend((shape.mode() == Some(Mode::Uniform)).then_some(value));
            let in_header = class == Class::Phi && b.as_marker(marker) == Some(Marker::Loop);
            loop_phis.extend(in_header.then_some((marker, value)));
        }
        let first_new = Instr(b.bound() as u32);
        let changed = b.contains(instr) && then(b, instr);
        progress |= changed;
        instr = if changed && b.contains(first_new) { first_new } else { Instr(next) };
    }
    // What loops carry back was not final when their phis were visited.
    let mut has_forwards = false;
    for &(header, phi) in loop_phis.iter().rev() {
        resolve_sources(b, phi.instr());
        has_forwards |= b.contains(phi.instr()) && phis::remove_if_trivial(b, header, phi);
    }
    b.body.has_forwards = has_forwards;
    choices.retain(|choice| b.contains(choice.instr()));
    (progress | has_forwards, choices)
}

#[inline(always)]
fn is_copy(class: Class, op: u16) -> bool {
    class == Class::Alu && AluOp(op as u8) <= AluOp::VEC16
}

/// Rewrites the sources that name replaced values. Returns whether any is a `mov` or a `vec`.
#[inline(always)]
fn resolve_sources(b: &mut Builder<'_>, instr: Instr) -> bool {
    let (mut reads_a_copy, body) = (false, &mut b.body);
    body.update_sources(instr, |records, mut source| {
        let mut record = &records[source as usize];
        while record.class == Class::Forward {
            source = record.words[0];
            record = &records[source as usize];
        }
        reads_a_copy |= is_copy(record.class, record.op);
        source
    });
    reads_a_copy
}

fn read_through_copies(b: &mut Builder<'_>, instr: Instr) -> bool {
    let mut progress = false;
    for index in 0..b.operands(instr).0.len() {
        let Some(alu) = b.as_alu(instr) else { break };
        let (old, count) = (alu.src(index), alu.src_components(index));
        let mut src = old;
        while let Some(origin) = origin(b, src, count) {
            src = origin;
        }
        if src.value != old.value {
            b.set_alu_source(instr, index, src.with_swizzle(src.swizzle.first(count)));
            progress = true;
        }
    }
    progress
}

/// Where the first `count` positions of an operand are copied from, if that is one value.
#[inline(always)]
fn origin(b: &Builder<'_>, src: AluSrc, count: u8) -> Option<AluSrc> {
    let copy = b.as_alu(src.value).filter(|alu| alu.op() <= AluOp::VEC16)?;
    if copy.op() == AluOp::MOV {
        let inner = copy.src(0);
        return Some(inner.with_swizzle(inner.swizzle.then(src.swizzle, count)));
    }
    let first = copy.src(src.swizzle.get(0).into());
    let mut swizzle = first.swizzle.first(1).0;
    for position in 1..count {
        let part =
            Some(copy.src(src.swizzle.get(position).into())).filter(|part| part.value == first.value)?;
        swizzle |= part.swizzle.first(1).0 << (4 * position);
    }
    Some(first.with_swizzle(Swizzle(swizzle)))
}

/// Removes a `mov` or a `vec` that gives one whole value.
fn fold_copy(b: &mut Builder<'_>, copy: Value) -> bool {
    let shape = b.shape(copy);
    let first = Value(b.operands(copy.instr()).0[0]);
    let is_whole = b.shape(first) == shape
        && origin(b, copy.into(), shape.components())
            .is_some_and(|src| src.swizzle.is_identity(shape.components()));
    if is_whole {
        b.replace(copy, first);
    }
    is_whole
}

#[inline(always)]
fn fold_deref(b: &mut Builder<'_>, deref: Value) -> bool {
    let Record { op, shape, words: [first, second, third, _], .. } = *b.record(deref.instr());
    let [first, second, third] = [first, second, third].map(Value);
    let same = match op {
        deref_op::SELECT => match b.const_bits(first) {
            Some(condition) => {
                if condition != 0 {
                    second
                } else {
                    third
                }
            }
            None if second == third || b.is_undef(third) => second,
            None if b.is_undef(second) => third,
            None => return false,
        },
        _ if b.is_undef(first) => {
            b.set_cursor(Cursor::Before(deref.instr()));
            b.undef(shape)
        }
        deref_op::CAST => return fold_cast(b, deref, first),
        deref_op::PTR_AS_ARRAY if b.const_bits(second) == Some(0) => first,
        _ => return false,
    };
    b.replace(deref, same);
    true
}

/// Looks through the addresses and casts that a cast undoes.
fn fold_cast(b: &mut Builder<'_>, cast: Value, source: Value) -> bool {
    let shape = b.shape(cast);
    let inner = |value: Value| {
        let Record { class, op, words, .. } = *b.record(value.instr());
        let is_address = (class, op) == (Class::Intrinsic, IntrinsicOp::DEREF_ADDRESS.0);
        (is_address || (class, op) == (Class::Deref, deref_op::CAST)).then_some(Value(words[0]))
    };
    // A pointer may go through its address and a generic pointer, and come back. Longer chains shrink as they grow.
    let origins = std::iter::successors(Some(source), |&value| inner(value)).take(5);
    let mut in_same_mode = origins.filter(|&value| b.shape(value).mode() == shape.mode());
    let Some(origin) = in_same_mode
        .clone()
        .filter(|&value| b.shape(value) == shape)
        .last()
        .or_else(|| in_same_mode.by_ref().last())
    else {
        return false;
    };
    if b.shape(origin) == shape {
        b.replace(cast, origin);
        return true;
    }
    b.set_source(cast.instr(), 0, origin);
    origin != source
}
