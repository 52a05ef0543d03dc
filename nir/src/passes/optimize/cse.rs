//! Common subexpressions: an instruction is replaced by an equal one that dominates it.

use std::collections::hash_map::Entry;
use std::hash::Hasher;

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

pub(super) struct Subexpressions {
    /// By a hash of the instruction. One that collides is only missed.
    known: WordMap<u64, Known>,
    scopes: Scopes,
    stretch: u32,
}

impl Subexpressions {
    pub(super) fn new(capacity: usize) -> Self {
        let known = WordMap::with_capacity_and_hasher(capacity, Default::default());
        Self { known, scopes: Scopes::new(), stretch: 0 }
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
        let known = match self.known.entry(hash(b, instr)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(new);
                return false;
            }
        };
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
