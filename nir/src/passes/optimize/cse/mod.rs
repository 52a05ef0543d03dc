//! Common-subexpression elimination by value numbering: an instruction is replaced by an equal one that dominates it.
//!
//! It runs inside the walk of [`simplify`](super::simplify), so each instruction's sources are final when it is hashed.
//! The table is never cleaned. Instead each entry says where it was made, and is used only while its
//! [scope is open](Scopes). Otherwise the new instruction takes its place.

mod table;

use self::table::{Entry, NO_HOME, Table};
use crate::analysis::{MemoryAccess, ScopeId, Scopes};
use crate::code::{Class, DerefAccess, InstrRef};
use crate::{
    Access, Builder, BuiltIn, DerefKind, Effects, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp, Mode,
    Shape, Value, VariableId, index,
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

pub(super) struct Subexpressions {
    table: Table,
    scopes: Scopes,
    /// The scope of the convergent instructions since the last marker or side effect, if there are any.
    convergent: Option<ScopeId>,
    /// Whether anything in the function may demote, once that has been asked.
    may_demote: Option<bool>,
    has_merged: bool,
}

impl Subexpressions {
    pub(super) fn new(b: &Builder<'_>, merges: bool) -> Self {
        let (table, scopes) = (if merges { Table::new(b) } else { Table::default() }, Scopes::default());
        Self { table, scopes, convergent: None, may_demote: None, has_merged: false }
    }

    pub(super) fn has_merged(&self) -> bool {
        self.has_merged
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

    /// Takes each instruction and marker in order, with its sources up to date. Returns whether it was replaced. The
    /// other methods do the same for an instruction of which the caller knows more.
    #[inline]
    pub(super) fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let scope = match validity(b, instr) {
            Validity::Everywhere => {
                return match b.at(instr).variable() {
                    Some(variable) => self.merge_variable(b, instr, variable),
                    None => self.merge_constant(b, instr),
                };
            }
            Validity::Dominated => self.scopes.current(),
            Validity::Convergent => *self.convergent.get_or_insert_with(|| self.scopes.begin()),
            Validity::Nowhere if self.is_fixed_helper_flag(b, instr) => self.scopes.current(),
            Validity::Nowhere => return false,
            Validity::Effect => {
                self.pass_effect(b.at(instr));
                return false;
            }
        };
        self.merge_in(b, Entry { instr, scope })
    }

    #[inline]
    pub(super) fn visit_alu(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        self.merge_in(b, Entry { instr, scope: self.scopes.current() })
    }

    /// For a `load_deref` without flags.
    #[inline(always)]
    pub(super) fn merge_load(&mut self, b: &mut Builder<'_>, instr: Instr, pointer: Value) -> bool {
        match never_changes(b, pointer) {
            true => self.merge_dominated(b, instr, pointer),
            false => b.shape(pointer).points_into(Mode::ShaderIn) && self.visit(b, instr),
        }
    }

    /// For arithmetic and for derefs that have a parent.
    #[inline(always)]
    pub(super) fn merge_dominated(
        &mut self,
        b: &mut Builder<'_>,
        instr: Instr,
        newest_source: Value,
    ) -> bool {
        self.merge(
            b,
            Entry { instr, scope: self.scopes.current() },
            self.table.home_of_value(newest_source),
            false,
        )
    }

    /// For constants and undefs.
    #[inline(always)]
    pub(super) fn merge_constant(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        self.merge(b, Entry { instr, scope: self.scopes.current() }, NO_HOME, true)
    }

    /// For the deref of a variable.
    #[inline(always)]
    pub(super) fn merge_variable(&mut self, b: &mut Builder<'_>, instr: Instr, variable: VariableId) -> bool {
        self.merge(
            b,
            Entry { instr, scope: self.scopes.current() },
            self.table.home_of_variable(variable),
            true,
        )
    }

    #[inline(never)]
    fn merge_in(&mut self, b: &mut Builder<'_>, new: Entry) -> bool {
        let mut newest = Value(0);
        b.at(new.instr).for_each_source(
            #[inline(always)]
            |source| newest = newest.max(source),
        );
        self.merge(b, new, self.table.home_of_value(newest), false)
    }

    #[inline(always)]
    fn merge(&mut self, b: &mut Builder<'_>, new: Entry, home: usize, can_move_up: bool) -> bool {
        let Some(known) = self.table.find_or_add(b, new, home) else { return false };
        let is_replaced = reuse(b, &self.scopes, known, new, can_move_up);
        self.has_merged |= is_replaced;
        is_replaced
    }

    /// For markers, jumps and stores.
    #[inline]
    pub(super) fn pass_effect(&mut self, effect: InstrRef<'_>) {
        if let Some(scope) = self.convergent.take() {
            self.scopes.end(scope);
        }
        if effect.class() == Class::Marker {
            self.scopes.cross(effect);
        }
    }
}

/// Replaces an instruction with the equal one that is known, or else takes its entry. Returns whether it did the former.
#[inline(never)]
fn reuse(b: &mut Builder<'_>, scopes: &Scopes, known: &mut Entry, new: Entry, can_move_up: bool) -> bool {
    if !scopes.is_open(known.scope) {
        if !can_move_up {
            *known = new;
            return false;
        }
        b.at_start(|b| b.move_here(known.instr, known.instr));
        known.scope = ScopeId::ROOT;
    }
    b.replace_by_live(Value(new.instr.0), Value(known.instr.0));
    true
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
        Class::Tex if b.tex_has_implicit_derivatives(instr) => Validity::Convergent,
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
        IntrinsicOp::LOAD_PUSH_CONSTANT => MemoryAccess::of(b, instr).is_some_and(|access| {
            let properties = b.shader.properties();
            b.const_bits(access.offset).is_some_and(|offset| {
                offset.is_multiple_of(access.alignment.into())
                    && offset >= properties.push_constant_start().into()
                    && offset + u64::from(access.bytes()) <= properties.push_constant_size().into()
            })
        }),
        IntrinsicOp::LOAD_INPUT => {
            b.const_bits(load.src(0)).zip(load.get(index::Range)).is_some_and(|(at, range)| at < range.into())
        }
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
#[inline(always)]
fn never_changes(b: &Builder<'_>, pointer: Value) -> bool {
    let this = b.at(pointer);
    [Mode::Ubo, Mode::PushConstant, Mode::Uniform, Mode::Constant].into_iter().any(|mode| this.shape().points_into(mode))
        // A demotion changes one input, and the invocations of ray-tracing stages are regrouped as they run.
        || this.shape().points_into(Mode::ShaderIn)
            && !b.shader.stage().is_ray_tracing()
            && this.class() == Class::Deref
            && !is_helper_flag(b, pointer)
}
