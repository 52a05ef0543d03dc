//! The instructions that give their operand again, and only restrict the optimiser.

use super::context::Context;
use super::dispatch::Row;
use super::numeric::Class;
use crate::error::Result;
use crate::memory;

pub(super) const HANDLERS: &[Row] = handlers! {
    FreezeKHR => Validated(freeze),
    ArithmeticFenceEXT => Validated(fence),
};

/// Freezes each number in the operand. A logical pointer or a handle has no bits that could be undefined apart.
fn freeze(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (id, ty, t) = (cx.word()?, cx.result_ty()?, &mut *cx.t);
    let (start, tree) = (t.leaves.len(), memory::operand_tree_as(t, id, ty)?);
    t.push_leaves(tree, ty)?;
    for leaf in &mut t.leaves[start..] {
        let shape = t.b.shape(*leaf);
        if shape.is_bits() {
            *leaf = t.b.freeze(shape, *leaf);
        }
    }
    let frozen = t.pop_leaves(start, ty)?;
    t.define_tree(ty, cx.result, frozen)?;
    t.inherit_access(cx.result, id)
}

fn fence(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Class::Float)?;
    let operand = cx.operand(ty)?;
    let value = cx.b().arithmetic_fence(ty.shape(), operand);
    cx.define(value)
}
