//! Common subexpressions: an instruction is replaced by an equal one that dominates it.

use std::collections::hash_map::Entry;
use std::hash::Hasher;
use std::num::NonZeroU32;

use super::scopes::{Scope, Scopes};
use crate::code::record::{Class, Record, deref_op};
use crate::passes::hash::{WordHasher, WordMap};
use crate::{
    Access, AluOp, AluProperties, Body, Builder, BuiltIn, Effects, Instr, IntrinsicOp, Mode, Stage, Value,
    index,
};

/// How far an instruction's result holds.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It has no sources, so it moves to the start and serves the whole function.
    Everywhere,
    Dominated,
    /// It depends on which invocations run it, so it holds only up to the next marker or side effect.
    Stretch,
    Nowhere,
    /// It holds nowhere, and ends the stretch.
    Effect,
}

#[derive(Clone, Copy)]
struct Known {
    value: Value,
    scope: Scope,
    stretch: u32,
}

/// Instructions by their hashes. One whose hash collides is only missed.
///
/// Most are the first to have some value as their newest source, and are kept under that. A walk then goes through the
/// table as it goes through the code, which in a large function is several times faster than hashing.
struct Table {
    by_newest_source: Vec<Option<(NonZeroU32, Known)>>,
    others: WordMap<u64, Known>,
}

impl Table {
    /// The instruction with the same hash, or else `None` once this one is added.
    #[inline(always)]
    fn find_or_add(&mut self, body: &Body, new: Known) -> Option<&mut Known> {
        let hash = hash(body, new.value.instr());
        let (tag, mut newest) = (NonZeroU32::MIN | (hash >> 32) as u32, None);
        body.record(new.value.instr())
            .for_each_source(&body.pool, |source| newest = newest.max(Some(source)));
        match newest.and_then(|source| self.by_newest_source.get_mut(source as usize)) {
            Some(slot) if slot.is_none() => {
                *slot = Some((tag, new));
                None
            }
            Some(Some((found, known))) if *found == tag => Some(known),
            _ => match self.others.entry(hash) {
                Entry::Occupied(entry) => Some(entry.into_mut()),
                Entry::Vacant(entry) => {
                    entry.insert(new);
                    None
                }
            },
        }
    }
}

pub(super) struct Subexpressions {
    table: Table,
    scopes: Scopes,
    stretch: u32,
}

impl Subexpressions {
    pub(super) fn new(bound: usize) -> Self {
        let others = WordMap::with_capacity_and_hasher(bound.min(4096) / 2, Default::default());
        Self {
            table: Table { by_newest_source: vec![None; bound], others },
            scopes: Scopes::new(),
            stretch: 0,
        }
    }

    /// Takes each instruction and marker in order, with its sources up to date.
    #[inline]
    pub(super) fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let reach = reach(b, instr);
        if matches!(reach, Reach::Effect | Reach::Nowhere) {
            self.stretch += u32::from(reach == Reach::Effect);
            b.as_marker(instr).into_iter().for_each(|marker| self.scopes.cross(marker));
            return false;
        }
        let new = Known { value: Value(instr.0), scope: self.scopes.current(), stretch: self.stretch };
        let Some(known) = self.table.find_or_add(b, new) else { return false };
        let dominates = self.scopes.is_open(known.scope);
        let holds = reach == Reach::Everywhere
            || dominates && (reach != Reach::Stretch || known.stretch == self.stretch);
        if !holds || !are_equal(b, known.value.instr(), instr) {
            *known = new;
            return false;
        }
        if !dominates {
            b.at_start(|b| b.move_here(known.value.instr(), known.value.instr()));
            known.scope = Scopes::OUTERMOST;
        }
        b.replace(new.value, known.value);
        true
    }
}

#[inline]
fn reach(b: &Builder<'_>, instr: Instr) -> Reach {
    let record = b.record(instr);
    match record.class {
        Class::Const | Class::Undef => Reach::Everywhere,
        Class::Deref if record.op == deref_op::VAR => Reach::Everywhere,
        Class::Alu | Class::Deref | Class::Phi | Class::Param => Reach::Dominated,
        Class::Tex if b.as_tex(instr).is_some_and(|tex| tex.has_implicit_derivatives()) => Reach::Stretch,
        Class::Tex => Reach::Dominated,
        Class::Intrinsic => intrinsic_reach(b, instr).unwrap_or(Reach::Effect),
        _ => Reach::Effect,
    }
}

fn intrinsic_reach(b: &Builder<'_>, instr: Instr) -> Option<Reach> {
    let intrinsic = b.as_intrinsic(instr)?;
    let effects = b.shader.intrinsic_info(intrinsic.op())?.effects;
    if !effects.contains(Effects::CAN_ELIMINATE) {
        return None;
    }
    let access = intrinsic.get(index::Access).unwrap_or_default();
    Some(match effects {
        _ if access.is_observable() || intrinsic.shape() == crate::Shape::NONE => Reach::Nowhere,
        _ if effects.contains(Effects::CONVERGENT) => {
            if effects.contains(Effects::READS_MEMORY) {
                Reach::Nowhere
            } else {
                Reach::Stretch
            }
        }
        _ if effects.contains(Effects::CAN_REORDER)
            || access.contains(Access::NON_WRITEABLE | Access::RESTRICT) =>
        {
            Reach::Dominated
        }
        _ if intrinsic.op() == IntrinsicOp::LOAD_DEREF && never_changes(b, intrinsic.src(0)) => {
            Reach::Dominated
        }
        _ => Reach::Nowhere,
    })
}

fn never_changes(b: &Builder<'_>, pointer: Value) -> bool {
    let is_helper_flag = |deref: crate::Deref| matches!(deref.kind, crate::DerefKind::Var(id) if b.shader.variable(id).decorations.built_in() == Some(BuiltIn::HelperInvocation));
    match b.shape(pointer).mode() {
        Some(Mode::Ubo | Mode::PushConstant | Mode::Uniform | Mode::Constant) => true,
        // A demotion changes one input, and the invocations of ray-tracing stages are regrouped as they run.
        Some(Mode::ShaderIn) => {
            b.shader.stage() < Stage::RayGen && !b.as_deref(pointer).is_none_or(is_helper_flag)
        }
        _ => false,
    }
}

/// The words of a record that is not pooled, with commutative operands in a fixed order.
#[inline(always)]
fn ordered_words(record: &Record) -> [u32; 4] {
    let mut words = record.words;
    let is_commutative = || {
        record.class == Class::Alu && AluOp(record.op as u8).properties().contains(AluProperties::COMMUTATIVE)
    };
    if words[0] > words[1] && is_commutative() {
        words.swap(0, 1);
        let swizzles = &mut words[record.inline_source_count() & 3];
        *swizzles = *swizzles & !0xffff | u32::from((*swizzles as u16).swap_bytes());
    }
    words
}

#[inline(always)]
fn hash(body: &Body, instr: Instr) -> u64 {
    let record = body.record(instr);
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    let mut hasher = WordHasher::default();
    hasher.write_u64(pair(record.shape.0, u32::from(record.op) << 8 | record.class as u32));
    if record.is_pooled() {
        let (sources, attributes) = body.operands(instr);
        sources.iter().chain(attributes).for_each(|&word| hasher.write_u32(word));
    } else {
        let words = ordered_words(record);
        hasher.write_u64(pair(words[0], words[1]));
        hasher.write_u64(pair(words[2], words[3]));
    }
    hasher.finish()
}

fn are_equal(body: &Body, first: Instr, second: Instr) -> bool {
    let (a, b) = (body.record(first), body.record(second));
    a.head() == b.head()
        && match (a.is_pooled(), b.is_pooled()) {
            (false, false) => {
                a.inline_source_count() == b.inline_source_count() && ordered_words(a) == ordered_words(b)
            }
            _ => body.operands(first) == body.operands(second),
        }
}
