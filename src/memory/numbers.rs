//! The short way to load and store the commonest aggregates: shallow ones of nothing but numbers, in memory of their
//! own type. One walk does what [`aggregate`](super::aggregate) does in two.

use nir::{Shape, TypeKind};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Pointer, Tree, Type, TypeRef};

/// The walks recurse, and go no deeper than this.
const MAX_DEPTH: u32 = 6;

impl Translator<'_> {
    /// Whether a deref of this shape points to such an aggregate of type `ty`. A matrix may have any layout.
    #[inline(always)]
    pub(super) fn points_to_numbers(&self, pointer: Shape, ty: TypeRef) -> bool {
        let info = &self.types[ty];
        match (info.kind, pointer.pointee()) {
            (Type::Array { .. } | Type::Struct { .. }, pointee) => {
                pointee == info.ir && info.is_numbers && info.depth <= MAX_DEPTH
            }
            (Type::Matrix { column, columns }, pointee) => {
                matches!(self.b.shader().type_kind(pointee), TypeKind::Matrix(matrix)
                if u32::from(matrix.columns()) == columns && TypeRef::numeric(matrix.base(), matrix.rows()) == column)
            }
            _ => false,
        }
    }

    pub(super) fn load_numbers(&mut self, whole: Pointer, shape: Shape, ty: TypeRef) -> Result<Tree> {
        let length = self.types.length(ty).unwrap_or(0);
        self.spend(length)?;
        if let Type::Matrix { column: part, .. } | Type::Array { element: part, length: ..=4 } =
            self.types[ty].kind
            && part.as_numeric().is_some()
        {
            return Ok(self.load_columns(whole, shape, length, part.numeric_shape()));
        }
        let start = self.trees.pending.len();
        for index in 0..length {
            let ((pointer, shape), ty) =
                (self.pointer_to_part(whole, shape, index), self.types.part(ty, index));
            let part = match ty.as_numeric() {
                Some(_) => self.b.load_deref(ty.numeric_shape(), pointer.deref, pointer.access, 0).into(),
                None => self.load_numbers(pointer, shape, ty)?,
            };
            self.trees.pending.push(part);
        }
        Ok(self.trees.finish(start))
    }

    /// Loads a matrix, or the short array of vectors that some producers store one as.
    #[inline(always)]
    fn load_columns(&mut self, whole: Pointer, shape: Shape, count: u32, column: Shape) -> Tree {
        let shape =
            shape.with_pointee(self.b.shader().element_type(shape.pointee()).unwrap_or(nir::Type::VOID));
        let tree = self.trees.next_parts();
        for index in 0..count {
            let index = self.index_constant(index);
            let place = self.b.deref_array_shaped(shape, whole.deref, index);
            let value = self.b.load_deref(column, place, whole.access, 0);
            self.trees.push_part(value);
        }
        tree
    }

    pub(super) fn store_numbers(&mut self, whole: Pointer, shape: Shape, tree: Tree, ty: TypeRef) -> Result {
        let length = self.types.length(ty).unwrap_or(0);
        self.spend(length)?;
        for index in 0..length {
            let (part, ty) = (self.trees.part(tree, length, index), self.types.part(ty, index));
            let (pointer, shape) = self.pointer_to_part(whole, shape, index);
            if ty.as_numeric().is_none() {
                self.store_numbers(pointer, shape, part, ty)?;
                continue;
            }
            let value = self.leaf_value(part, ty)?;
            self.b.store_deref(pointer.deref, value, pointer.access, 0);
        }
        Ok(())
    }
}
