//! Folding derefs that choose or change nothing. It is part of copy propagation.

use crate::{Body, Builder, Cursor, DerefKind, IntrinsicOp, Value};

/// How many values a cast looks back through. A pointer may go through its address and a generic pointer, and come
/// back. No chain gets longer, because each cast in it has been folded already.
const MAX_CAST_CHAIN: usize = 5;

/// Folds a select with one real choice, a deref of an undef, a needless cast or an offset of 0. The deref's sources
/// must be up to date. Returns whether it changed anything.
#[inline]
pub(super) fn fold(b: &mut Builder<'_>, deref: Value) -> bool {
    let Some(kind) = b.at(deref).deref_kind() else { return false };
    let same = match kind {
        DerefKind::Select(condition, then, otherwise) => match b.const_bits(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise || b.is_undef(otherwise) => then,
            None if b.is_undef(then) => otherwise,
            None => return false,
        },
        DerefKind::Array(parent, _)
        | DerefKind::Struct(parent, _)
        | DerefKind::PtrAsArray(parent, ..)
        | DerefKind::Cast(parent)
            if b.is_undef(parent) =>
        {
            b.set_cursor(Cursor::Before(deref.instr()));
            b.undef(b.shape(deref))
        }
        DerefKind::Cast(source) => return fold_cast(b, deref, source),
        DerefKind::PtrAsArray(parent, index, _) if b.const_bits(index) == Some(0) => parent,
        _ => return false,
    };
    b.replace(deref, same);
    true
}

/// Looks through the addresses and casts that a cast undoes. The furthest pointer of its own shape replaces it. Failing
/// that, it starts from the furthest one in its own mode.
fn fold_cast(b: &mut Builder<'_>, cast: Value, source: Value) -> bool {
    let shape = b.shape(cast);
    let chain = std::iter::successors(Some(source), |&value| converted_from(b, value)).take(MAX_CAST_CHAIN);
    if let Some(origin) = chain.clone().filter(|&value| b.shape(value) == shape).last() {
        b.replace(cast, origin);
        return true;
    }
    let Some(origin) = chain.filter(|&value| b.shape(value).mode() == shape.mode()).last() else {
        return false;
    };
    b.set_source(cast.instr(), 0, origin);
    origin != source
}

/// The source of a cast or of a `deref_address`.
fn converted_from(body: &Body, value: Value) -> Option<Value> {
    let this = body.at(value);
    match this.deref_kind() {
        Some(DerefKind::Cast(source)) => Some(source),
        _ if this.is_intrinsic(IntrinsicOp::DEREF_ADDRESS) => this.sources().next(),
        _ => None,
    }
}
