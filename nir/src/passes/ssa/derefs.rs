//! Derefs that choose or change nothing.

use crate::code::record::{Class, Record, deref_op};
use crate::{Builder, Cursor, IntrinsicOp, Value};

/// Folds a select with one real choice, a deref of an undef, a needless cast or a step of 0. Returns whether it did.
#[inline(always)]
pub(super) fn fold(b: &mut Builder<'_>, deref: Value) -> bool {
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
