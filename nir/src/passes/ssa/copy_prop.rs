//! Making every instruction read its values where they are computed.
//!
//! One walk folds `mov` and `vec` into swizzles, removes trivial phis and needless casts, and applies the rules
//! for undefined handles. It also rewrites the sources that name replaced values, which spares the builder that.

use super::{derefs, handles, phis, swizzles};
use crate::code::record::{Class, INLINE_WORDS, Record, deref_op};
use crate::{Builder, Instr, IntrinsicOp, Marker, Mode, Value};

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
        if update(&mut b.body.records, &mut b.body.pool, instr) {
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

/// Does for one instruction, if it is a copy, what the walk would. The copies before it must have been visited.
#[inline]
pub(super) fn visit_copy(b: &mut Builder<'_>, instr: Instr) {
    let (records, pool) = (&mut b.body.records[..], &mut b.body.pool[..]);
    if swizzles::is_copy(&records[instr.index()])
        && (update_sources(records, pool, instr, swizzles::is_copy)
            || swizzles::may_be_whole(records, pool, instr))
    {
        swizzles::propagate(b, instr);
    }
}

/// Makes an instruction read its values where they are computed, once all copies have been visited.
#[inline(never)]
pub(super) fn update_user(records: &mut [Record], pool: &mut [u32], instr: Instr) {
    let is_alu = records[instr.index()].class == Class::Alu;
    if update_sources(records, pool, instr, |origin| is_alu && swizzles::is_copy(origin))
        && swizzles::propagate_narrow(records, pool, instr).is_none()
    {
        update_sources(records, pool, instr, |_| false);
    }
}

fn walk_quickly(b: &mut Builder<'_>) -> Walk {
    let (mut walk, mut next) = (Walk::default(), b.next(Instr::START));
    loop {
        next = update_until_visit(&mut b.body.records, &mut b.body.pool, next);
        if next == Instr::END {
            return walk;
        }
        let instr = next;
        next = Instr(b.record(instr).next);
        walk.visit(b, instr);
    }
}

/// Gives the first instruction from `instr` on that needs a closer look. Most need none, so this is the hot path.
#[inline(always)]
fn update_until_visit(records: &mut [Record], pool: &mut [u32], mut instr: Instr) -> Instr {
    while instr != Instr::END && !update(records, pool, instr) {
        instr = Instr(records[instr.index()].next);
    }
    instr
}

/// Returns whether an instruction needs a closer look. If not, its sources that named replaced values are rewritten.
#[inline(always)]
fn update(records: &mut [Record], pool: &mut [u32], instr: Instr) -> bool {
    let record = &records[instr.index()];
    if record.class == Class::Alu {
        update_sources(records, pool, instr, swizzles::is_copy)
            || swizzles::may_be_whole(records, pool, instr)
    } else if record.class == Class::Intrinsic
        || record.class == Class::Deref && record.op <= deref_op::STRUCT
    {
        update_sources(records, pool, instr, |origin| origin.class == Class::Undef)
    } else {
        record.has_sources()
    }
}

/// Rewrites the sources that name replaced values, up to the first whose definition passes a test. Returns whether
/// there is one.
#[inline(always)]
fn update_sources(
    records: &mut [Record],
    pool: &mut [u32],
    instr: Instr,
    test: impl Fn(&Record) -> bool,
) -> bool {
    let record = &records[instr.index()];
    if record.is_pooled() {
        return pool[record.words[0] as usize..][..record.words[1] as usize].iter_mut().any(|source| {
            while records[*source as usize].class == Class::Forward {
                *source = records[*source as usize].words[0];
            }
            test(&records[*source as usize])
        });
    }
    let count = record.inline_source_count();
    (0..INLINE_WORDS).take_while(|&position| position < count).any(|position| {
        loop {
            let origin = &records[records[instr.index()].words[position] as usize];
            if origin.class != Class::Forward {
                break test(origin);
            }
            records[instr.index()].words[position] = origin.words[0];
        }
    })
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
        match b.record(instr).class {
            Class::Alu => self.progress |= swizzles::propagate(b, instr),
            _ => self.visit_other(b, instr),
        }
    }

    #[inline(never)]
    fn visit_other(&mut self, b: &mut Builder<'_>, instr: Instr) {
        update_sources(&mut b.body.records, &mut b.body.pool, instr, |_| false);
        let (record, value) = (b.record(instr), Value(instr.0));
        self.progress |= match record.class {
            Class::Deref => {
                if record.op == deref_op::SELECT {
                    self.note_choice(b, value);
                }
                derefs::fold(b, value)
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
            update_sources(&mut b.body.records, &mut b.body.pool, phi.instr(), |_| false);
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
