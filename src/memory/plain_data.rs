//! Loads and stores *plain data* in memory of its own type, which is what most aggregates are.
//!
//! Plain data is made only of scalars, vectors and matrices. With one type for the value and the memory, a single
//! traversal does what [`aggregate`](super::aggregate) does in two. That saves 5% of translating small shaders.
//! This is a case of its own and not a [fast path](crate::fast_path), because it emits the constants of a stored
//! value between the stores, and charges the expansion limit once.

use nir::{Shape, TypeKind};

use super::aggregate::pointer_to_part;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Tree, Type, TypeRef};

/// The functions here recurse, so they take no type that nests more deeply than this.
const MAX_DEPTH: u32 = 6;
const MAX_COLUMNS: u32 = 4;

/// Whether a deref of this shape points to plain data of the aggregate type `ty`. A matrix may have any layout.
pub(crate) fn points_to_plain_data(t: &FunctionTranslator<'_>, pointer: Shape, ty: TypeRef) -> bool {
    let info = &t.module.types[ty];
    match (info.kind, pointer.pointee()) {
        (Type::Array { .. } | Type::Struct { .. }, pointee) => {
            pointee == info.ir && info.is_plain_data && info.depth <= MAX_DEPTH
        }
        (Type::Matrix { column, columns }, pointee) => match t.b.shader().type_kind(pointee) {
            TypeKind::Matrix(matrix) => {
                u32::from(matrix.columns()) == columns
                    && TypeRef::numeric(matrix.base(), matrix.rows()) == column
            }
            _ => false,
        },
        _ => false,
    }
}

pub(crate) fn load_plain_data(
    t: &mut FunctionTranslator<'_>,
    whole: Pointer,
    shape: Shape,
    ty: TypeRef,
) -> Result<Tree> {
    let length = t.module.types.length(ty).unwrap_or(0);
    t.module.spend(length)?;
    if let Type::Matrix { column: part, .. } | Type::Array { element: part, length: ..=MAX_COLUMNS } =
        t.module.types[ty].kind
        && part.as_numeric().is_some()
    {
        return Ok(load_columns(t, whole, shape, length, part.numeric_shape()));
    }
    let start = t.module.trees.pending_count();
    for index in 0..length {
        let ((pointer, shape), ty) =
            (pointer_to_part(t, whole, shape, index), t.module.types.part(ty, index));
        let part = match ty.as_numeric() {
            Some(_) => t.b.load_deref(ty.numeric_shape(), pointer.deref, pointer.access, 0).into(),
            None => load_plain_data(t, pointer, shape, ty)?,
        };
        t.module.trees.push_pending(part);
    }
    Ok(t.module.trees.finish(start))
}

/// Loads a matrix, or the short array of vectors that some producers use for one.
fn load_columns(
    t: &mut FunctionTranslator<'_>,
    whole: Pointer,
    shape: Shape,
    count: u32,
    column: Shape,
) -> Tree {
    let shape = shape.with_pointee(t.b.shader().element_type(shape.pointee()).unwrap_or(nir::Type::VOID));
    let tree = t.module.trees.next_parts();
    for index in 0..count {
        let index = t.index_constant(index);
        let place = t.b.deref_array_shaped(shape, whole.deref, index);
        let value = t.b.load_deref(column, place, whole.access, 0);
        t.module.trees.push_part(value);
    }
    tree
}

pub(super) fn store_plain_data(
    t: &mut FunctionTranslator<'_>,
    whole: Pointer,
    shape: Shape,
    tree: Tree,
    ty: TypeRef,
) -> Result {
    let length = t.module.types.length(ty).unwrap_or(0);
    t.module.spend(length)?;
    for index in 0..length {
        let (part, ty) = (t.module.trees.part(tree, length, index), t.module.types.part(ty, index));
        let (pointer, shape) = pointer_to_part(t, whole, shape, index);
        if ty.as_numeric().is_none() {
            store_plain_data(t, pointer, shape, part, ty)?;
            continue;
        }
        let value = t.leaf_value(part, ty)?;
        t.b.store_deref(pointer.deref, value, pointer.access, 0);
    }
    Ok(())
}
