//! Taking aggregates apart into SSA values, and putting them together. No walk here recurses.

use nir::{Mode, Shape, Value, Variable};

use super::{Node, Tree, Type, TypeRef};
use crate::fault::Result;
use crate::translator::Translator;

/// An aggregate that a walk is inside.
#[derive(Clone, Copy)]
struct Level {
    ty: TypeRef,
    tree: Tree,
    length: u32,
    next: u32,
}

/// The levels above the innermost. It allocates only for nested aggregates.
type Outer = Vec<Level>;

impl Translator<'_> {
    /// The SSA value of a leaf of type `ty`. A constant is emitted at the cursor.
    #[inline(always)]
    pub(crate) fn leaf_value(&mut self, tree: Tree, ty: TypeRef) -> Result<Value> {
        match tree.node() {
            Node::Value(value) if self.b.shape(value) == self.types[ty].shape => Ok(value),
            _ => self.uncommon_leaf_value(tree, ty),
        }
    }

    #[inline(never)]
    fn uncommon_leaf_value(&mut self, tree: Tree, ty: TypeRef) -> Result<Value> {
        let info = self.types[ty];
        let is_pointer = matches!(info.kind, Type::Pointer(_));
        let value = match (tree.node(), info.kind) {
            _ if info.shape == Shape::NONE => None,
            (Node::Value(value), _) => Some(value)
                .filter(|&value| self.b.shape(value).is_pointer() && (is_pointer || info.shape.is_pointer())),
            (_, Type::CooperativeMatrix(matrix)) => {
                Some(self.constant_matrix(tree, info.local, matrix.base()))
            }
            (_, Type::RayQuery) => Some(self.temporary(info.local)),
            (Node::Undef, _) => Some(self.b.undef(info.shape)),
            (Node::Null, Type::Pointer(_)) => Some(self.b.imm_splat(info.shape, 0)),
            // No descriptor is null, so a null handle is as good as an undefined one.
            (Node::Null, _) if info.shape.is_pointer() => Some(self.b.undef(info.shape)),
            (Node::Global(id), _) if is_pointer || self.pointed_to(id).0 != id => {
                Some(self.global_address(id, ty)?)
            }
            (Node::Literal(_), _) if info.shape.is_bits() => self
                .trees
                .components(tree, info.shape)
                .map(|components| self.b.imm_vector(info.shape, components)),
            _ => self.trees.literal(tree, info.shape).map(|literal| self.b.constant(&literal)),
        };
        value.ok_or_else(|| fault!(Invalid, "a value does not have the type that is needed here"))
    }

    fn constant_matrix(&mut self, tree: Tree, ty: nir::Type, base: nir::BaseType) -> Value {
        let matrix = self.temporary(ty);
        if tree != Tree::UNDEF {
            let bits = self.trees.component(self.trees.part(tree, 1, 0), 0).unwrap_or(0);
            let element = self.b.imm(bits, base.bit_size());
            self.b.cmat_construct(matrix, element);
        }
        matrix
    }

    /// A deref of a new local. The value of a cooperative matrix is such a deref, written once.
    pub(crate) fn temporary(&mut self, ty: nir::Type) -> Value {
        let variable = self.b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
        self.b.deref_var(variable)
    }

    #[inline(always)]
    fn enter(&mut self, ty: TypeRef, tree: Tree) -> Result<Option<Level>> {
        let Some(length) = self.types.length(ty) else { return Ok(None) };
        let is_runtime_array = length == 0 && matches!(self.types[ty].kind, Type::Array { .. });
        ensure!(!is_runtime_array, Invalid, "a runtime array cannot be used as a value");
        self.spend(length)?;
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
                self.trees.part(level.tree, level.length, level.next),
                self.types.part(level.ty, level.next),
            );
            level.next += 1;
            match self.enter(ty, tree)? {
                Some(inner) => outer.push(std::mem::replace(&mut level, inner)),
                None => visit(self, tree, ty)?,
            }
        }
    }

    /// Pushes the leaves of a tree on [`leaves`](Self::leaves), each in the shape of its type.
    pub(crate) fn push_leaves(&mut self, tree: Tree, ty: TypeRef) -> Result {
        self.for_each_leaf(tree, ty, |t, tree, ty| {
            let value = t.leaf_value(tree, ty)?;
            let Some(value) = t.coerce(value, t.types[ty].shape) else {
                bail!(Invalid, "a pointer or a handle does not have the storage class of its type");
            };
            t.leaves.push(value);
            Ok(())
        })
    }

    /// Builds a tree of type `ty` from the values that `leaf` gives for its leaves in order.
    pub(crate) fn build_tree(
        &mut self,
        ty: TypeRef,
        mut leaf: impl FnMut(&mut Self, TypeRef) -> Result<Value>,
    ) -> Result<Tree> {
        let Some(mut level) = self.enter(ty, Tree::UNDEF)? else { return leaf(self, ty).map(Tree::from) };
        let mut outer = Outer::new();
        loop {
            let part = if level.next == level.length {
                let tree = self.trees.finish(self.trees.pending.len() - level.length as usize);
                let Some(parent) = outer.pop() else { return Ok(tree) };
                level = parent;
                tree
            } else {
                let ty = self.types.part(level.ty, level.next);
                level.next += 1;
                if let Some(inner) = self.enter(ty, Tree::UNDEF)? {
                    outer.push(std::mem::replace(&mut level, inner));
                    continue;
                }
                leaf(self, ty)?.into()
            };
            self.trees.pending.push(part);
        }
    }

    /// Builds a tree of type `ty` from the [`leaves`](Self::leaves) from `start` on, and pops them.
    pub(crate) fn pop_leaves(&mut self, start: usize, ty: TypeRef) -> Result<Tree> {
        let mismatch = || fault!(Invalid, "the result type does not match the type of the data");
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

    /// An operand as a tree of type `ty`. One of another type must have the same leaves, and is rebuilt.
    #[inline(always)]
    pub(crate) fn tree_as(&mut self, id: u32, ty: TypeRef) -> Result<Tree> {
        let tree = self.tree(id)?;
        self.convert_tree(tree, self.type_of(id), ty)
    }

    #[inline(always)]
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
