//! Making every instruction read its values where they are computed.
//!
//! One walk folds `mov` and `vec` into swizzles, removes trivial phis and needless casts, and applies the rules
//! for undefined handles. It also rewrites the sources that name replaced values, which spares the builder that.

use super::{handles, phis, swizzles};
use crate::code::record::{Class, Record, deref_op};
use crate::{AluOp, Builder, Cursor, Instr, IntrinsicOp, Marker, Mode, Value};

/// A choice of handles can hide another behind an array index, so a few rounds may be needed.
const MAX_HANDLE_ROUNDS: usize = 4;

/// Linear in the size of the function.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    let mut walk = walk_quickly(b);
    walk.finish(b);
    walk.resolve_choices(b)
}

/// Also calls `then` on each instruction that is left, which tells whether it changed anything. What it inserts before
/// the instruction, in its place, is visited in turn.
#[inline(always)]
pub(in crate::passes) fn run_with(
    b: &mut Builder<'_>,
    mut then: impl FnMut(&mut Builder<'_>, Instr) -> bool,
) -> bool {
    let (mut walk, mut next) = (Walk::default(), b.next(Instr::START));
    while next != Instr::END {
        let instr = next;
        next = Instr(b.record(instr).next);
        if may_change(&b.records, &b.pool, b.record(instr)) {
            walk.visit(b, instr);
        }
        let first_new = b.records.len();
        if b.record(instr).is_live() && then(b, instr) {
            walk.progress = true;
            if b.records.len() > first_new {
                next = Instr::from_index(first_new);
            }
        }
    }
    walk.finish(b);
    walk.resolve_choices(b)
}

fn walk_quickly(b: &mut Builder<'_>) -> Walk {
    let (mut walk, mut next) = (Walk::default(), b.next(Instr::START));
    loop {
        let (records, pool) = (&b.records[..], &b.pool[..]);
        let instr = loop {
            if next == Instr::END {
                return walk;
            }
            let record = &records[next.index()];
            let instr = std::mem::replace(&mut next, Instr(record.next));
            if may_change(records, pool, record) {
                break instr;
            }
        };
        walk.visit(b, instr);
    }
}

/// Whether an instruction needs a closer look. Most need none, so this is the hot path.
#[inline(always)]
fn may_change(records: &[Record], pool: &[u32], record: &Record) -> bool {
    if record.class == Class::Alu {
        let is_indirect = |source: &Record| source.class == Class::Forward || swizzles::is_copy(source);
        return record.any_source(pool, |source| is_indirect(&records[source as usize]))
            || AluOp(record.op as u8) == AluOp::MOV
                && records[record.words[0] as usize].shape == record.shape;
    }
    record.any_source(pool, |source| matches!(records[source as usize].class, Class::Forward | Class::Undef))
        || matches!(record.class, Class::Tex | Class::Phi)
        || record.class == Class::Deref && record.op > deref_op::STRUCT
}

/// What a walk has met.
#[derive(Default)]
struct Walk {
    progress: bool,
    /// The marker before the last phi.
    marker: Option<Instr>,
    /// The phis of loops, with their markers.
    loop_phis: Vec<(Instr, Value)>,
    /// The phis and selects of handles.
    choices: Vec<Value>,
}

impl Walk {
    #[inline(always)]
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) {
        if b.record(instr).class == Class::Alu {
            self.progress |= swizzles::propagate(b, instr);
            return;
        }
        resolve_sources(b, instr);
        let (record, value) = (b.record(instr), Value(instr.0));
        self.progress |= match record.class {
            Class::Deref => {
                if record.op == deref_op::SELECT {
                    self.note_choice(b, value);
                }
                fold_deref(b, value)
            }
            Class::Tex => handles::fold_tex(b, value),
            Class::Intrinsic => {
                IntrinsicOp(record.op) > IntrinsicOp::COPY_DEREF && handles::fold_intrinsic(b, instr)
            }
            Class::Phi => self.phi(b, value),
            _ => false,
        };
    }

    fn phi(&mut self, b: &mut Builder<'_>, phi: Value) -> bool {
        let previous = b.prev(phi.instr());
        let marker = self.marker.filter(|_| b.as_phi(previous).is_some()).unwrap_or(previous);
        self.marker = Some(marker);
        self.note_choice(b, phi);
        if b.as_marker(marker) == Some(Marker::Loop) {
            self.loop_phis.push((marker, phi));
        }
        phis::remove_if_trivial(b, marker, phi)
    }

    fn note_choice(&mut self, b: &Builder<'_>, choice: Value) {
        if b.shape(choice).mode() == Some(Mode::Uniform) {
            self.choices.push(choice);
        }
    }

    /// Visits the phis of loops again, as what the loops carry back was not final the first time.
    #[inline]
    fn finish(&mut self, b: &mut Builder<'_>) {
        let mut has_forwards = false;
        for &(header, phi) in self.loop_phis.iter().rev() {
            resolve_sources(b, phi.instr());
            has_forwards |= b.contains(phi.instr()) && phis::remove_if_trivial(b, header, phi);
        }
        b.body.has_forwards = has_forwards;
        self.progress |= has_forwards;
    }

    /// Returns whether anything has changed since the walk began.
    #[inline]
    fn resolve_choices(mut self, b: &mut Builder<'_>) -> bool {
        if self.choices.is_empty() {
            return self.progress;
        }
        for _ in 0..MAX_HANDLE_ROUNDS {
            self.choices.retain(|choice| b.contains(choice.instr()));
            if !handles::resolve_choices(b, &self.choices) {
                break;
            }
            self = Self { progress: true, ..walk_quickly(b) };
            self.finish(b);
        }
        self.progress
    }
}

/// Rewrites the sources that name replaced values.
#[inline(always)]
fn resolve_sources(b: &mut Builder<'_>, instr: Instr) {
    b.body.update_sources(instr, |records, mut source| {
        while records[source as usize].class == Class::Forward {
            source = records[source as usize].words[0];
        }
        source
    });
}

#[inline(always)]
fn fold_deref(b: &mut Builder<'_>, deref: Value) -> bool {
    let Record { op, shape, words, .. } = *b.record(deref.instr());
    let (first, second, third) = (Value(words[0]), Value(words[1]), Value(words[2]));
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
