//! Builds, takes apart and copies composites. For an aggregate that only rearranges its tree, and emits nothing.

use nir::{AluSrc, BaseType, Shape, Value};

use super::context::Context;
use super::dispatch::Row;
use super::vector;
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::memory::{self, LargePart};
use crate::module::{Entry, Kind, Part, Type};

pub(super) const HANDLERS: &[Row] = handlers! {
    CompositeExtract => SelfChecked(extract),
    CompositeInsert => SelfChecked(insert),
    CompositeConstruct => SelfChecked(construct),
    CompositeConstructReplicateEXT => Validated(construct_replicated),
    CopyObject | CopyLogical | ExpectKHR => SelfChecked(copy),
};

fn extract(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (composite, indices, result, t) = (cx.word()?, cx.remaining(), cx.result, &mut *cx.t);
    let (&Entry { ty, shape, .. }, source) =
        (t.module.type_entry(cx.result_type)?, t.module.ids.get(composite));
    if let [index] = *indices
        && vector::is_component_of(t, source, index, shape)
    {
        return t.define_component(result, ty, shape, source.value, index);
    }
    let (whole, whole_type, indices) = match t.large_value(composite) {
        Some(large) => {
            match memory::extract_from_large(t, large, t.module.type_of(composite), indices, ty)? {
                LargePart::Large(part) => return t.define_large(ty, result, part),
                LargePart::Loaded { tree, ty, indices } => (tree, ty, indices),
            }
        }
        None => (memory::operand_tree(t, composite)?, t.module.type_of(composite), indices),
    };
    let part = t.module.find_part(whole, whole_type, indices)?;
    let tree = match part.component {
        None => t.convert_tree(part.tree, part.ty, ty)?,
        Some(component) => extract_component(t, part, component, shape)?.into(),
    };
    t.define_tree(ty, result, tree)?;
    t.inherit_access(result, composite)
}

/// One component of a vector, or one element of a cooperative matrix.
fn extract_component(
    t: &mut FunctionTranslator<'_>,
    whole: Part,
    component: u32,
    shape: Shape,
) -> Result<Value> {
    let whole = t.leaf_value(whole.tree, whole.ty)?;
    if !t.b.shape(whole).is_pointer() {
        return Ok(t.b.channel(whole, component as u8));
    }
    let index = t.b.imm_u32(component);
    t.validated(|t| Ok(t.b.cmat_extract(shape, whole, index)))
}

fn insert(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([object, composite], indices, ty) = (cx.words()?, cx.remaining(), cx.result_ty()?);
    let (t, result) = (&mut *cx.t, cx.result);
    let whole = memory::operand_tree_as(t, composite, ty)?;
    let old = t.module.find_part(whole, ty, indices)?;
    let new = match old.component {
        None => memory::operand_tree_as(t, object, old.ty)?,
        Some(component) => insert_component(t, old, component, object)?.into(),
    };
    let tree = t.module.replace_part(whole, ty, indices, new)?;
    t.define_tree(ty, result, tree)?;
    t.inherit_access(result, composite)?;
    t.inherit_access(result, object)
}

/// A copy of a vector or a cooperative matrix with the operand `object` as one component.
fn insert_component(
    t: &mut FunctionTranslator<'_>,
    whole: Part,
    component: u32,
    object: u32,
) -> Result<Value> {
    let (old, info) = (t.leaf_value(whole.tree, whole.ty)?, t.module.types[whole.ty]);
    let bit_size = t.module.types.base(whole.ty).map_or(0, BaseType::bit_size);
    let scalar = t.value_shaped(object, Shape::scalar(bit_size))?;
    if info.shape.is_bits() {
        return Ok(t.b.insert_channel(old, component as u8, scalar));
    }
    let (copy, index) = (t.temporary(info.local), t.b.imm_u32(component));
    t.validated(|t| Ok(t.b.cmat_insert(copy, scalar, old, index)))?;
    Ok(copy)
}

fn construct(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let &Entry { ty, shape, .. } = cx.t.module.type_entry(cx.result_type)?;
    if matches!(cx.t.module.types[ty].kind, Type::CooperativeMatrix(_)) {
        return construct_replicated(cx);
    }
    let (parts, result, t) = (cx.remaining(), cx.result, &mut *cx.t);
    if shape.components() != 0 {
        let value = vector::concatenate(t, shape, parts)?;
        return t.define_unchecked(result, ty, shape, value);
    }
    let has_these_parts = t.module.types.length(ty) == Some(parts.len() as u32);
    ensure!(has_these_parts, cx.result_type => "is not a composite type with {} parts", parts.len());
    let start = t.module.trees.pending_count();
    for (index, &id) in (0..).zip(parts) {
        let part = memory::operand_tree_as(t, id, t.module.types.part(ty, index))?;
        t.module.trees.push_pending(part);
        t.inherit_access(result, id)?;
    }
    let tree = t.module.trees.finish(start);
    t.define_aggregate(ty, result, tree)
}

/// A composite whose parts are all the one operand.
fn construct_replicated(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (part, ty, t) = (cx.word()?, cx.result_ty()?, &mut *cx.t);
    let tree = match t.module.types[ty].kind {
        Type::Numeric(base, count) => {
            let scalar = t.value_shaped(part, Shape::scalar(base.bit_size()))?;
            t.b.swizzled(AluSrc::component(scalar, 0), count).into()
        }
        Type::CooperativeMatrix(matrix) => {
            let element = t.value_shaped(part, Shape::scalar(matrix.base().bit_size()))?;
            let target = t.temporary(t.module.types[ty].local);
            t.b.cmat_construct(target, element);
            target.into()
        }
        _ => {
            let count = t.module.start_replicated(ty)?;
            for index in 0..count {
                let tree = memory::operand_tree_as(t, part, t.module.types.part(ty, index))?;
                t.module.trees.push_pending(tree);
            }
            t.module.finish_replicated(ty, count)
        }
    };
    t.define_tree(ty, cx.result, tree)
}

/// The result is the operand, perhaps with another type of the same structure.
fn copy(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (source, ty, result, t) = (cx.word()?, cx.result_ty()?, cx.result, &mut *cx.t);
    let original = *t.module.ids.get(source);
    if original.kind == Kind::TexelPointer || original.kind == Kind::Constant && original.ty == ty {
        // A copy of a constant can then still be used where only a constant is allowed.
        t.module.ids.define_typed(result, original.kind, original.payload, ty, original.shape)?;
    } else {
        let is_alike = original.ty == ty || t.module.same_structure(original.ty, ty)?;
        if let Some(large) = t.large_value(source)
            && is_alike
            && t.module.is_large(ty)
        {
            return t.define_large(ty, result, large);
        }
        let tree =
            if is_alike { memory::operand_tree(t, source)? } else { memory::operand_tree_as(t, source, ty)? };
        t.define_tree(ty, result, tree)?;
    }
    t.module.ids.add_access(result, original.access)
}
