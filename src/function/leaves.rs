//! Splits aggregates into their leaves, which are SSA values, and builds them from leaves. Types nest as deeply as
//! the module likes, so nothing here recurses.

use nir::{Shape, Value};

use super::FunctionTranslator;
use crate::error::Result;
use crate::module::{Node, Tree, Type, TypeRef};

/// An aggregate that a traversal is inside, and the index of its next part.
#[derive(Clone, Copy)]
struct Level {
    ty: TypeRef,
    tree: Tree,
    length: u32,
    next: u32,
}

/// The levels around the innermost. That one is kept apart, so that only nested aggregates allocate.
type Outer = Vec<Level>;

impl FunctionTranslator<'_> {
    /// The SSA value of a leaf of type `ty`. A constant is emitted at the cursor.
    #[inline(always)]
    pub(crate) fn leaf_value(&mut self, tree: Tree, ty: TypeRef) -> Result<Value> {
        match tree.node() {
            Node::Value(value) if self.b.shape(value) == self.module.types[ty].shape => Ok(value),
            _ => self.emit_leaf(tree, ty),
        }
    }

    /// The value of a leaf that is not already an SSA value of its type's shape.
    #[inline(never)]
    fn emit_leaf(&mut self, tree: Tree, ty: TypeRef) -> Result<Value> {
        let info = self.module.types[ty];
        let is_pointer = matches!(info.kind, Type::Pointer(_));
        let value = match (tree.node(), info.kind) {
            _ if info.shape == Shape::NONE => None,
            (Node::Value(value), _) => Some(value)
                .filter(|&value| self.b.shape(value).is_pointer() && (is_pointer || info.shape.is_pointer())),
            (_, Type::CooperativeMatrix(matrix)) => {
                Some(self.constant_matrix(tree, info.local, matrix.base()))
            }
            (_, Type::RayObject) => Some(self.temporary(info.local)),
            (Node::Undef, _) => Some(self.b.undef(info.shape)),
            (Node::Null, Type::Pointer(_)) => Some(self.b.imm_splat(info.shape, 0)),
            // No descriptor is null, so a null handle is as good as an undefined one.
            (Node::Null, _) if info.shape.is_pointer() => Some(self.b.undef(info.shape)),
            (Node::Global(id), _) if is_pointer || self.module.pointed_to(id).0 != id => {
                Some(self.global_address(id, ty)?)
            }
            (Node::Literal(_), _) if info.shape.is_bits() => self
                .module
                .trees
                .components(tree, info.shape)
                .map(|components| self.b.imm_vector(info.shape, components)),
            _ => self.module.trees.literal(tree, info.shape).map(|literal| self.b.constant(&literal)),
        };
        value.ok_or_else(|| error!(Invalid, "a value does not have the type that is needed here"))
    }

    /// A local that holds a constant cooperative matrix, all of whose elements are equal.
    fn constant_matrix(&mut self, tree: Tree, ty: nir::Type, base: nir::BaseType) -> Value {
        let matrix = self.temporary(ty);
        if tree != Tree::UNDEF {
            let bits = self.module.trees.component(self.module.trees.part(tree, 1, 0), 0).unwrap_or(0);
            let element = self.b.imm(bits, base.bit_size());
            self.b.cmat_construct(matrix, element);
        }
        matrix
    }

    /// The value of a [`Node::Global`] of type `ty`. For the global itself that is a plain deref.
    fn global_address(&mut self, id: u32, ty: TypeRef) -> Result<Value> {
        let (global, offset) = self.module.pointed_to(id);
        let variable = self.module.global_variable(self.b.shader_mut(), global)?;
        Ok(if global == id {
            self.b.deref_var(variable)
        } else {
            self.b.address_of(variable, offset, self.module.types[ty].shape)
        })
    }

    /// Starts on the parts of an aggregate, and charges for them. Returns `None` for a leaf.
    fn enter(&mut self, ty: TypeRef, tree: Tree) -> Result<Option<Level>> {
        let Some(length) = self.module.types.length(ty) else { return Ok(None) };
        let is_runtime_array = length == 0 && matches!(self.module.types[ty].kind, Type::Array { .. });
        ensure!(!is_runtime_array, Invalid, "a runtime array cannot be used as a value");
        self.module.spend(length)?;
        Ok(Some(Level { ty, tree, length, next: 0 }))
    }

    /// Visits the leaves of a tree in order, with their types.
    pub(crate) fn for_each_leaf(
        &mut self,
        tree: Tree,
        ty: TypeRef,
        mut visit: impl FnMut(&mut Self, Tree, TypeRef) -> Result,
    ) -> Result {
        let Some(mut level) = self.enter(ty, tree)? else { return visit(self, tree, ty) };
        let mut outer = Outer::new();
        loop {
            if level.next == level.length {
                let Some(parent) = outer.pop() else { return Ok(()) };
                level = parent;
                continue;
            }
            let (tree, ty) = (
                self.module.trees.part(level.tree, level.length, level.next),
                self.module.types.part(level.ty, level.next),
            );
            level.next += 1;
            match self.enter(ty, tree)? {
                Some(inner) => outer.push(std::mem::replace(&mut level, inner)),
                None => visit(self, tree, ty)?,
            }
        }
    }

    /// Pushes the leaves of a tree on [`leaves`](Self::leaves), each converted to the shape of its type.
    pub(crate) fn push_leaves(&mut self, tree: Tree, ty: TypeRef) -> Result {
        self.for_each_leaf(tree, ty, |t, tree, ty| {
            let value = t.leaf_value(tree, ty)?;
            let Some(value) = t.coerce(value, t.module.types[ty].shape) else {
                bail!(Invalid, "a pointer or a handle does not have the storage class of its type");
            };
            t.leaves.push(value);
            Ok(())
        })
    }

    /// Builds a tree of type `ty`. `leaf` is called for each leaf in order, with its type, and returns its value.
    pub(crate) fn build_tree(
        &mut self,
        ty: TypeRef,
        mut leaf: impl FnMut(&mut Self, TypeRef) -> Result<Value>,
    ) -> Result<Tree> {
        let Some(mut level) = self.enter(ty, Tree::UNDEF)? else { return leaf(self, ty).map(Tree::from) };
        let mut outer = Outer::new();
        loop {
            let part = if level.next == level.length {
                let tree =
                    self.module.trees.finish(self.module.trees.pending_count() - level.length as usize);
                let Some(parent) = outer.pop() else { return Ok(tree) };
                level = parent;
                tree
            } else {
                let ty = self.module.types.part(level.ty, level.next);
                level.next += 1;
                if let Some(inner) = self.enter(ty, Tree::UNDEF)? {
                    outer.push(std::mem::replace(&mut level, inner));
                    continue;
                }
                leaf(self, ty)?.into()
            };
            self.module.trees.push_pending(part);
        }
    }

    /// Pops the [`leaves`](Self::leaves) from `start` on, and builds a tree of type `ty` from them.
    pub(crate) fn pop_leaves(&mut self, start: usize, ty: TypeRef) -> Result<Tree> {
        let mismatch = || error!(Invalid, "the result type does not match the type of the data");
        let mut next = start;
        let tree = self.build_tree(ty, |t, ty| {
            next += 1;
            let value = *t.leaves.get(next - 1).ok_or_else(mismatch)?;
            t.leaf_value(value.into(), ty)
        })?;
        if next != self.leaves.len() {
            return Err(mismatch());
        }
        self.leaves.truncate(start);
        Ok(tree)
    }

    /// Converts a tree to another type with the same leaves.
    pub(crate) fn convert_tree(&mut self, tree: Tree, from: TypeRef, to: TypeRef) -> Result<Tree> {
        if from == to { Ok(tree) } else { self.rebuild_tree(tree, from, to) }
    }

    #[inline(never)]
    fn rebuild_tree(&mut self, tree: Tree, from: TypeRef, to: TypeRef) -> Result<Tree> {
        let start = self.leaves.len();
        self.push_leaves(tree, from)?;
        self.pop_leaves(start, to)
    }
}
