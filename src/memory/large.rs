//! Large aggregates as values.
//!
//! Split into leaves, an array of thousands of elements would cost as many instructions at each load, store and
//! call. So the load of one emits only an *anchor*, a placeholder that marks where the load was. The value stays in
//! memory until a use shows what is needed:
//!
//! | use | IR |
//! |---|---|
//! | a store or a return | one copy, or a loop where the layouts differ |
//! | an argument | a pointer to a local, which the callee only reads |
//! | an extract | a load of that part, at the anchor |
//! | anything else | loads of all leaves, at the anchor |
//!
//! The invariant is that the memory holds the value just before the anchor. If it may have changed between there
//! and a copy, a *snapshot* in a new local is inserted at the anchor, and the copy reads that. In `x = load a;
//! store a, y; store b, x`, the second store finds the first in its way, and so the load becomes `copy snapshot,
//! a`.

use nir::{Access, Cursor, Effects, Instr, InstrKind, Mode, Shape, Value};

use super::aggregate::pointer_to_part;
use super::copy::copy_between_layouts;
use super::{load_tree, store_operand};
use crate::error::Result;
use crate::function::{FunctionTranslator, LargeValue, Pointer};
use crate::module::{Kind, Tree, TypeRef};

/// How many instructions are searched for a write between a load and its use. Beyond that, a write is assumed.
const SEARCH_DISTANCE: usize = 32;

/// Whether a pointer leads to a large aggregate of exactly this type.
#[inline]
pub(crate) fn points_to_large(t: &FunctionTranslator<'_>, pointer: Pointer, ty: TypeRef) -> bool {
    t.module.is_large(ty) && t.b.shape(pointer.deref).pointee() == t.module.types[ty].ir
}

/// Defines a result as the current contents of a large object, without loading them.
#[cold]
pub(crate) fn defer_load(
    t: &mut FunctionTranslator<'_>,
    ty: TypeRef,
    result: u32,
    mut pointer: Pointer,
) -> Result {
    pointer.access |= t.module.types[ty].member_access;
    let mode = t.b.shape(pointer.deref).mode();
    let mut value = anchor(t, pointer, matches!(mode, Some(Mode::Ubo | Mode::PushConstant)));
    if pointer.access.is_observable() {
        // Such memory is read exactly once, whatever becomes of the value.
        value = snapshot(t, value);
    }
    t.define_large(ty, result, value)
}

/// Defines a result as the contents of a local that is never written again.
#[cold]
pub(crate) fn define_in_local(
    t: &mut FunctionTranslator<'_>,
    ty: TypeRef,
    result: u32,
    local: Value,
) -> Result {
    let value = anchor(t, Pointer::plain(local), true);
    t.define_large(ty, result, value)
}

fn anchor(t: &mut FunctionTranslator<'_>, pointer: Pointer, is_stable: bool) -> LargeValue {
    LargeValue { pointer, anchor: t.b.undef(Shape::BOOL).instr(), is_stable }
}

fn at_anchor<T>(
    t: &mut FunctionTranslator<'_>,
    value: LargeValue,
    build: impl FnOnce(&mut FunctionTranslator<'_>) -> T,
) -> T {
    let cursor = t.b.cursor();
    t.b.move_cursor(Cursor::Before(value.anchor));
    let result = build(t);
    t.b.move_cursor(cursor);
    result
}

/// Copies the value to a new local at its anchor, and returns it as lying there.
fn snapshot(t: &mut FunctionTranslator<'_>, value: LargeValue) -> LargeValue {
    let Pointer { deref: source, access } = value.pointer;
    let deref = at_anchor(t, value, |t| {
        let local = t.temporary(t.b.shape(source).pointee());
        t.b.copy_deref(local, source, Access::empty(), access);
        local
    });
    LargeValue { pointer: Pointer::plain(deref), is_stable: true, ..value }
}

/// If an operand is a large value, makes sure that no later write changes it, and returns it.
pub(crate) fn stabilize(t: &mut FunctionTranslator<'_>, id: u32) -> Option<LargeValue> {
    let mut value = t.large_value(id)?;
    if !value.is_stable {
        value = snapshot(t, value);
        t.move_large_value(id, value);
    }
    Some(value)
}

/// Whether the memory is known to still hold the value at the cursor.
fn is_current(t: &FunctionTranslator<'_>, value: LargeValue) -> bool {
    let changes_nothing = |&instr: &Instr| match t.b.kind(instr) {
        InstrKind::Intrinsic(found) => {
            found.op().info().is_some_and(|info| info.effects().contains(Effects::CAN_ELIMINATE))
        }
        InstrKind::Alu(_) | InstrKind::Deref(_) | InstrKind::Const(_) | InstrKind::Undef => true,
        _ => false,
    };
    let earlier = std::iter::successors(Some(t.b.last_built()), |&instr| Some(t.b.prev(instr)));
    value.is_stable
        || earlier.take(SEARCH_DISTANCE).take_while(changes_nothing).any(|instr| instr == value.anchor)
}

/// Loads all leaves of a large value. From then on its id is an aggregate like any other.
#[cold]
pub(super) fn load_large_value(t: &mut FunctionTranslator<'_>, id: u32) -> Result<Tree> {
    let Some(value) = t.large_value(id) else { bail!(id => "belongs to another function") };
    let tree = at_anchor(t, value, |t| load_tree(t, value.pointer, 0, t.module.type_of(id)))?;
    t.module.ids.redefine(id, Kind::Aggregate, tree.to_word())?;
    Ok(tree)
}

/// If the operand `object` is a large value that fits the target, stores it by a copy. Returns whether it did.
#[inline]
pub(super) fn store_large_value(
    t: &mut FunctionTranslator<'_>,
    target: Pointer,
    object: u32,
) -> Result<bool> {
    let ty = t.module.type_of(object);
    let Some(value) = t.large_value(object).filter(|_| points_to_large(t, target, ty)) else {
        return Ok(false);
    };
    // Two buffers may overlap in part, and a copy may then read what it has written.
    let is_local =
        |pointer: Pointer| matches!(t.b.shape(pointer.deref).mode(), Some(Mode::Function | Mode::Private));
    let is_direct = is_current(t, value) && (is_local(target) || is_local(value.pointer));
    let source = if is_direct { value } else { stabilize(t, object).unwrap_or(value) };
    let access = target.access | t.module.types[ty].member_access;
    copy_between_layouts(t, Pointer { access, ..target }, source.pointer).map(|()| true)
}

/// A local that holds an operand of the large type `ty`, for a callee to read. `may_write` tells whether the callee
/// also gets a pointer through which it could change the operand's own variable.
#[cold]
pub(crate) fn large_argument(
    t: &mut FunctionTranslator<'_>,
    id: u32,
    ty: TypeRef,
    may_write: bool,
) -> Result<Value> {
    let shape = Shape::pointer(Mode::Function, t.module.types[ty].ir);
    if let Some(value) = t.large_value(id)
        && t.b.shape(value.pointer.deref) == shape
        && (value.is_stable || !may_write && is_current(t, value))
    {
        return Ok(value.pointer.deref);
    }
    let deref = t.temporary(shape.pointee());
    store_operand(t, Pointer::plain(deref), 0, id, ty).map(|()| deref)
}

/// What [`extract_from_large`] finds.
pub(crate) enum LargePart<'i> {
    /// The part is large too, and is still in memory.
    Large(LargeValue),
    /// A smaller part that was loaded, and the indices that remain to be followed in it.
    Loaded { tree: Tree, ty: TypeRef, indices: &'i [u32] },
}

/// Follows literal indices into a large value of type `ty` for as long as they reach large parts, so that no more than
/// necessary is loaded.
#[cold]
pub(crate) fn extract_from_large<'i>(
    t: &mut FunctionTranslator<'_>,
    mut value: LargeValue,
    mut ty: TypeRef,
    mut indices: &'i [u32],
    result_type: TypeRef,
) -> Result<LargePart<'i>> {
    while t.module.is_large(ty)
        && let Some(&index) = indices.split_off_first()
    {
        let has_part = t.module.types.length(ty).is_some_and(|length| index < length);
        ensure!(has_part, Invalid, "the composite has no part at index {index}");
        let (whole, shape) = (value.pointer, t.b.shape(value.pointer.deref));
        value.pointer = at_anchor(t, value, |t| pointer_to_part(t, whole, shape, index).0);
        ty = t.module.types.part(ty, index);
    }
    if t.module.is_large(ty) && ty == result_type {
        return Ok(LargePart::Large(value));
    }
    let tree = at_anchor(t, value, |t| load_tree(t, value.pointer, 0, ty))?;
    Ok(LargePart::Loaded { tree, ty, indices })
}
