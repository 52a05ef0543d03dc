//! Common-subexpression elimination by value numbering: an instruction is replaced by an equal one that dominates it.
//!
//! It runs inside the walk of [`simplify`](super::simplify), so each instruction's sources are final when it is hashed.
//! The table is never cleaned. Instead each entry says where it was made, and is used only if its
//! [region is still open](RegionTree::is_open). Otherwise the new instruction takes its place.

use std::collections::hash_map::Entry;
use std::hash::Hasher;
use std::num::NonZeroU32;

use crate::analysis::{RegionId, RegionTree};
use crate::code::{Class, DerefAccess, InstrRef};
use crate::passes::hash::{WordHasher, WordMap};
use crate::{
    Access, Body, Builder, BuiltIn, DerefKind, Effects, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp, Mode,
    Shape, Value, index,
};

/// Where an instruction's result can stand in for that of an equal one.
#[derive(Clone, Copy, PartialEq)]
enum Validity {
    /// It has no sources, so it moves to the start and serves the whole function.
    Everywhere,
    /// Wherever it dominates.
    Dominated,
    /// It depends on which invocations run it, so it holds only up to the next marker or side effect.
    Convergent,
    Nowhere,
    /// Nowhere, and it ends the validity of convergent instructions.
    Effect,
}

#[derive(Clone, Copy)]
struct Known {
    value: Value,
    region: RegionId,
    epoch: u32,
}

/// Instructions by their hashes. One whose hash collides is only missed.
///
/// Most are the first to have some value as their newest source, and are kept under that. A walk then goes through the
/// table as it goes through the code, which in a large function is several times faster than hashing.
struct Table {
    /// Each entry has the high half of its hash as a tag.
    by_newest_source: Vec<Option<(NonZeroU32, Known)>>,
    others: WordMap<u64, Known>,
}

impl Table {
    /// The instruction with the same hash, or else `None` once this one is added.
    #[inline]
    fn find_or_add(&mut self, body: &Body, new: Known) -> Option<&mut Known> {
        let mut hasher = WordHasher::default();
        body.hash_instr(new.value.instr(), &mut hasher);
        let hash = hasher.finish();
        let (tag, mut newest) = (NonZeroU32::MIN | (hash >> 32) as u32, None);
        body.at(new.value).for_each_source(|source| newest = newest.max(Some(source)));
        match newest.and_then(|source| self.by_newest_source.get_mut(source.index())) {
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
    regions: RegionTree,
    /// The number of markers and side effects so far. Within one epoch, the same invocations are active.
    epoch: u32,
    /// Whether anything in the function may demote, once that has been asked.
    may_demote: Option<bool>,
}

impl Subexpressions {
    pub(super) fn new(bound: usize) -> Self {
        /// The hash table starts with room for half of the instructions, up to this many. That saves 1 to 2% of the
        /// instructions that `optimize` executes.
        const MAX_INITIAL_ENTRIES: usize = 2048;
        let others =
            WordMap::with_capacity_and_hasher((bound / 2).min(MAX_INITIAL_ENTRIES), Default::default());
        Self {
            table: Table { by_newest_source: vec![None; bound], others },
            regions: RegionTree::at_start(),
            epoch: 0,
            may_demote: None,
        }
    }

    /// Whether an instruction asks if the invocation is a helper, in a function where that cannot change.
    fn is_fixed_helper_flag(&mut self, b: &Builder<'_>, instr: Instr) -> bool {
        let asks = |read: Intrinsic<'_>| match read.op() {
            IntrinsicOp::LOAD_DEREF => is_helper_flag(b, read.src(0)),
            op => op == IntrinsicOp::IS_HELPER_INVOCATION,
        };
        let demotes = |op: IntrinsicOp| {
            op != IntrinsicOp::TERMINATE
                && matches!(op.family(), IntrinsicFamily::Discard | IntrinsicFamily::Declared)
        };
        let may_demote =
            |it: InstrRef<'_>| it.class() == Class::Call || it.intrinsic().is_some_and(|it| demotes(it.op()));
        b.as_intrinsic(instr)
            .is_some_and(|read| asks(read) && !read.get(index::Access).is_some_and(Access::is_observable))
            && !*self.may_demote.get_or_insert_with(|| b.has_any(may_demote))
    }

    /// Takes each instruction and marker in order, with its sources up to date.
    #[inline]
    pub(super) fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let validity = match validity(b, instr) {
            Validity::Nowhere if self.is_fixed_helper_flag(b, instr) => Validity::Dominated,
            validity => validity,
        };
        if matches!(validity, Validity::Effect | Validity::Nowhere) {
            self.epoch += u32::from(validity == Validity::Effect);
            if b.at(instr).class() == Class::Marker {
                self.regions.cross(b, instr);
            }
            return false;
        }
        let new = Known { value: Value(instr.0), region: self.regions.current(), epoch: self.epoch };
        let Some(known) = self.table.find_or_add(b, new) else { return false };
        let dominates = self.regions.is_open(known.region);
        let holds = validity == Validity::Everywhere
            || dominates && (validity != Validity::Convergent || known.epoch == self.epoch);
        if !holds || !b.are_equal(known.value.instr(), instr) {
            *known = new;
            return false;
        }
        if !dominates {
            b.at_start(|b| b.move_here(known.value.instr(), known.value.instr()));
            known.region = RegionId::ROOT;
        }
        b.replace(new.value, known.value);
        true
    }
}

/// Whether an instruction gives the same result anywhere after its sources, whichever invocations run it there.
pub(in crate::passes) fn can_move(b: &Builder<'_>, instr: Instr) -> bool {
    b.as_phi(instr).is_none() && matches!(validity(b, instr), Validity::Everywhere | Validity::Dominated)
}

#[inline(always)]
fn validity(b: &Builder<'_>, instr: Instr) -> Validity {
    let this = b.at(instr);
    match this.class() {
        Class::Const | Class::Undef => Validity::Everywhere,
        Class::Deref if this.variable().is_some() => Validity::Everywhere,
        Class::Alu | Class::Deref | Class::Phi | Class::Param => Validity::Dominated,
        Class::Tex if b.as_tex(instr).is_some_and(|tex| tex.has_implicit_derivatives()) => {
            Validity::Convergent
        }
        Class::Tex => Validity::Dominated,
        Class::Intrinsic => match this.deref_access() {
            // These are most intrinsics, so they skip the table.
            Some(DerefAccess::Store { .. }) => Validity::Effect,
            Some(DerefAccess::Load { pointer, access }) if access.is_empty() => {
                match never_changes(b, b.current(pointer)) {
                    true => Validity::Dominated,
                    false => Validity::Nowhere,
                }
            }
            _ => intrinsic_validity(b, instr).unwrap_or(Validity::Effect),
        },
        _ => Validity::Effect,
    }
}

fn intrinsic_validity(b: &Builder<'_>, instr: Instr) -> Option<Validity> {
    let intrinsic = b.as_intrinsic(instr)?;
    let effects = b.shader.intrinsic_info(intrinsic.op())?.effects;
    if !effects.contains(Effects::CAN_ELIMINATE) {
        return None;
    }
    let access = intrinsic.get(index::Access).unwrap_or_default();
    Some(match effects {
        _ if access.is_observable() || intrinsic.shape() == Shape::NONE => Validity::Nowhere,
        _ if effects.contains(Effects::CONVERGENT) => {
            if effects.contains(Effects::READS_MEMORY) {
                Validity::Nowhere
            } else {
                Validity::Convergent
            }
        }
        _ if effects.contains(Effects::CAN_REORDER)
            || access.contains(Access::NON_WRITEABLE | Access::RESTRICT) =>
        {
            Validity::Dominated
        }
        _ if intrinsic.op() == IntrinsicOp::LOAD_DEREF && never_changes(b, intrinsic.src(0)) => {
            Validity::Dominated
        }
        _ => Validity::Nowhere,
    })
}

/// Whether a load may also run where it did not: it reads a fixed place in memory that is always there.
pub(super) fn can_speculate_load(b: &Builder<'_>, instr: Instr) -> bool {
    /// Longer chains of derefs are not looked at.
    const MAX_STEPS: usize = 8;
    let Some(load) = b.as_intrinsic(instr).filter(|_| can_move(b, instr)) else { return false };
    match load.op() {
        IntrinsicOp::LOAD_PUSH_CONSTANT | IntrinsicOp::LOAD_INPUT => b.as_const(load.src(0)).is_some(),
        IntrinsicOp::LOAD_SYSTEM_VALUE => true,
        IntrinsicOp::LOAD_DEREF
            if matches!(b.shape(load.src(0)).mode(), Some(Mode::PushConstant | Mode::ShaderIn)) =>
        {
            let parent = |kind: &DerefKind| match *kind {
                DerefKind::Struct(parent, _) => Some(b.as_deref(parent)?.kind),
                DerefKind::Array(parent, index) => {
                    let length = b.shader.type_kind(b.shape(parent).pointee()).length()?;
                    b.const_bits(index).filter(|&at| at < length.into()).and(Some(b.as_deref(parent)?.kind))
                }
                _ => None,
            };
            let chain = std::iter::successors(b.as_deref(load.src(0)).map(|deref| deref.kind), parent);
            // An arrayed input may have fewer vertices than its type says.
            chain
                .take(MAX_STEPS)
                .any(|kind| matches!(kind, DerefKind::Var(id) if !b.shader.variable(id).is_arrayed(b.shader)))
        }
        _ => false,
    }
}

fn is_helper_flag(b: &Builder<'_>, pointer: Value) -> bool {
    let variable = b.at(pointer).variable().map(|id| b.shader.variable(id));
    variable.is_some_and(|it| it.decorations.built_in() == Some(BuiltIn::HelperInvocation))
}

/// Whether the memory behind a pointer stays the same while an invocation runs.
fn never_changes(b: &Builder<'_>, pointer: Value) -> bool {
    match b.shape(pointer).mode() {
        Some(Mode::Ubo | Mode::PushConstant | Mode::Uniform | Mode::Constant) => true,
        // A demotion changes one input, and the invocations of ray-tracing stages are regrouped as they run.
        Some(Mode::ShaderIn) => {
            !b.shader.stage().is_ray_tracing() && b.as_deref(pointer).is_some() && !is_helper_flag(b, pointer)
        }
        _ => false,
    }
}
