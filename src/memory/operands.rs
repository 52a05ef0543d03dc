//! Reads and stores operands of any type, including the large ones that are still in memory.

use nir::{DerefKind, Value};

use super::large::{load_large_value, store_large_value};
use super::store_tree;
use super::table::store_table;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Kind, Node, Tree, TypeRef};

/// Reads any operand as a tree. A large value is loaded for that.
#[inline(always)]
pub(crate) fn operand_tree(t: &mut FunctionTranslator<'_>, id: u32) -> Result<Tree> {
    if t.module.ids.get(id).kind == Kind::InMemory { load_large_value(t, id) } else { t.small_tree(id) }
}

/// Reads an operand as a tree of type `ty`. An operand of another type must have the same leaves, and is rebuilt.
#[inline(always)]
pub(crate) fn operand_tree_as(t: &mut FunctionTranslator<'_>, id: u32, ty: TypeRef) -> Result<Tree> {
    let tree = operand_tree(t, id)?;
    t.convert_tree(tree, t.module.type_of(id), ty)
}

/// Stores the operand `object` as a value of type `ty`, whose leaves it must have.
pub(crate) fn store_operand(
    t: &mut FunctionTranslator<'_>,
    pointer: Pointer,
    alignment: u32,
    object: u32,
    ty: TypeRef,
) -> Result {
    if store_table(t, pointer, object)? || store_large_value(t, pointer, object)? {
        return Ok(());
    }
    let tree = operand_tree_as(t, object, ty)?;
    store_tree(t, pointer, alignment, tree, ty)?;
    note_escape(t, object)
}

/// Call this for an operand that is passed, returned, stored or merged by a phi. If it is non-uniform, its values are
/// noted, so that the flag can be followed in the finished IR.
pub(crate) fn note_escape(t: &mut FunctionTranslator<'_>, id: u32) -> Result {
    if t.module.is_non_uniform(id) { note_non_uniform_escape(t, id) } else { Ok(()) }
}

#[cold]
fn note_non_uniform_escape(t: &mut FunctionTranslator<'_>, id: u32) -> Result {
    if t.large_value(id).is_some() {
        return Ok(());
    }
    t.module.note_non_uniform_escape();
    let tree = operand_tree(t, id)?;
    t.for_each_leaf(tree, t.module.type_of(id), |t, leaf, _| {
        if let Node::Value(value) = leaf.node()
            && may_differ(t, value)
        {
            t.add_escape(value);
        }
        Ok(())
    })
}

/// Whether a value can differ between invocations. Constants and derefs of single descriptors cannot, and they are
/// shared by all their uses, which must not all become non-uniform.
fn may_differ(t: &FunctionTranslator<'_>, value: Value) -> bool {
    match t.b.as_deref(value).map(|deref| (deref.kind(), deref.ty())) {
        Some((DerefKind::Var(_), ty)) => t.module.may_choose_descriptor(t.b.shader(), ty),
        _ => t.b.as_const(value).is_none() && !t.b.is_undef(value),
    }
}
