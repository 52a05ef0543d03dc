//! `OpSelect`, on values of any type.

use nir::{Access, AluOp, Shape, Value};

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::memory;
use crate::module::{Entry, Tree, Type, TypeRef};

pub(super) const HANDLERS: &[Row] = handlers! {
    Select => SelfChecked(select),
};

fn select(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([condition_id, then, otherwise], result, t) = (cx.words()?, cx.result, &mut *cx.t);
    let &Entry { ty, shape, .. } = t.module.type_entry(cx.result_type)?;
    let condition = t.operand(condition_id)?;
    t.use_flags_of(result);
    if shape.components() != 0 && condition.shape == shape.with_bit_size(1) {
        let sources = [condition.value, t.value_shaped(then, shape)?, t.value_shaped(otherwise, shape)?];
        let value = t.b.alu_plain(AluOp::BCSEL, shape, sources);
        let access =
            (t.module.ids.get(then).access | t.module.ids.get(otherwise).access) & Access::NON_UNIFORM;
        return t.define_with_access(result, ty, shape, value, access);
    }
    ensure!(condition.shape == Shape::BOOL, condition_id => "is not a Boolean that fits the result type");
    let tree = select_leaves(t, ty, condition.value, [then, otherwise])?;
    t.define_tree(ty, result, tree)?;
    t.inherit_access(result, then)?;
    t.inherit_access(result, otherwise)
}

/// Selects between two operands of type `ty` leaf by leaf, on one scalar condition.
#[inline(never)]
fn select_leaves(
    t: &mut FunctionTranslator<'_>,
    ty: TypeRef,
    condition: Value,
    choices: [u32; 2],
) -> Result<Tree> {
    if t.module.types.holds_handles(ty) {
        t.module.warn("a select chooses between textures, samplers or other handles");
    }
    let start = t.leaves.len();
    for id in choices {
        let tree = memory::operand_tree_as(t, id, ty)?;
        t.push_leaves(tree, ty)?;
    }
    let (mut next, count) = (start, (t.leaves.len() - start) / 2);
    let tree = t.build_tree(ty, |t, leaf_type| {
        let (then, otherwise) = (t.leaves[next], t.leaves[next + count]);
        next += 1;
        Ok(match t.module.types[leaf_type].kind {
            Type::CooperativeMatrix(_) | Type::RayObject => select_object(t, condition, then, otherwise),
            _ => t.b.select(condition, then, otherwise),
        })
    })?;
    t.leaves.truncate(start);
    Ok(tree)
}

/// Copies the chosen cooperative matrix, ray query or hit object to a new local. Back ends keep these in registers, so they cannot
/// select between pointers to them.
fn select_object(t: &mut FunctionTranslator<'_>, condition: Value, then: Value, otherwise: Value) -> Value {
    let chosen = t.temporary(t.b.shape(then).pointee());
    let node = t.b.push_if(condition);
    t.b.copy_deref(chosen, then, Access::empty(), Access::empty());
    t.b.push_else(node);
    t.b.copy_deref(chosen, otherwise, Access::empty(), Access::empty());
    t.b.pop_if(node);
    chosen
}
