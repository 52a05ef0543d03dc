//! Traces each deref of a local or private variable to its variable, and to its offset where that is a constant.

use crate::passes::lower::ByValue;
use crate::{Access, Builder, DerefKind, Instr, IntrinsicOp, Layouts, Mode, Value, VariableId, index};

pub(super) const MODES: [Mode; 2] = [Mode::Function, Mode::Private];

/// What a deref points to.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) variable: VariableId,
    /// `None` after an index that is chosen at run time, or that lies outside its array.
    pub(super) offset: Option<u64>,
}

pub(super) struct Locals {
    parts: ByValue<Part>,
    /// By variable: whether anything uses it other than plain loads, stores and copies through chains of derefs.
    escapes: Vec<bool>,
}

impl Locals {
    /// Covers the variables of these modes in the builder's function, which must be the only one with code.
    pub(super) fn new(b: &Builder<'_>, layouts: &Layouts, modes: &[Mode]) -> Self {
        let mut locals = Self { parts: ByValue::new(b), escapes: vec![false; b.shader().variable_bound()] };
        for pointer in b.instrs().filter_map(|instr| b.result(instr)) {
            if b.shape(pointer).mode().is_some_and(|mode| modes.contains(&mode)) {
                locals.parts.set(pointer, locals.trace(b, layouts, pointer));
            }
        }
        for variable in b.shader().constants.addresses() {
            locals.escapes[variable.index()] = true;
        }
        for instr in b.instrs() {
            for part in b
                .sources(instr)
                .skip(followed_sources(b, instr))
                .filter_map(|source| locals.parts.get(source))
            {
                locals.escapes[part.variable.index()] = true;
            }
        }
        locals
    }

    /// What a pointer points to, if all uses of its variable are known.
    pub(super) fn part(&self, pointer: Value) -> Option<Part> {
        self.parts.get(pointer).filter(|part| !self.escapes(part.variable))
    }

    pub(super) fn escapes(&self, variable: VariableId) -> bool {
        self.escapes[variable.index()]
    }

    fn trace(&self, b: &Builder<'_>, layouts: &Layouts, pointer: Value) -> Option<Part> {
        let (parent, distance) = match b.as_deref(pointer)?.kind() {
            DerefKind::Var(variable) => return Some(Part { variable, offset: Some(0) }),
            DerefKind::Struct(parent, member) => {
                (parent, Some(layouts.member_offset(b.shape(parent).pointee(), member)))
            }
            DerefKind::Array(parent, index) => {
                let array = b.shape(parent).pointee();
                let length = b.shader().type_kind(array).length().unwrap_or(0);
                let index = b.const_bits(index).filter(|&index| index < length.into());
                (parent, index.and_then(|index| index.checked_mul(layouts.stride(array))))
            }
            _ => return None,
        };
        let whole = self.parts.get(parent)?;
        Some(Part {
            offset: whole.offset.zip(distance).and_then(|(start, distance)| start.checked_add(distance)),
            ..whole
        })
    }
}

/// How many of an instruction's first sources may be pointers that do not escape.
fn followed_sources(b: &Builder<'_>, instr: Instr) -> usize {
    if let Some(deref) = b.as_deref(instr) {
        return usize::from(matches!(deref.kind(), DerefKind::Array(..) | DerefKind::Struct(..)));
    }
    let Some(access) = b.as_intrinsic(instr) else { return 0 };
    let flags: Access =
        [access.get(index::Access), access.get(index::SourceAccess)].into_iter().flatten().collect();
    match access.op() {
        _ if flags.contains(Access::VOLATILE) => 0,
        IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF => 1,
        IntrinsicOp::COPY_DEREF => 2,
        _ => 0,
    }
}
