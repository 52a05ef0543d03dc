//! Operations on trees that need their types. Specialization constants and instructions share them.

use super::{Module, Tree, Trees, Type, TypeRef};
use crate::error::Result;

/// A replaced part copies a few children, and this many of those take the room of one instruction.
const CHILDREN_PER_INSTRUCTION: u32 = 8;

/// What a list of literal indices reaches in a composite.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) tree: Tree,
    pub(crate) ty: TypeRef,
    /// The last index, if it goes on into `tree` as a vector or a cooperative matrix, which are leaves.
    pub(crate) component: Option<u32>,
}

impl Module<'_> {
    /// Follows literal indices into a composite of type `ty`.
    pub(crate) fn find_part(&self, mut tree: Tree, mut ty: TypeRef, indices: &[u32]) -> Result<Part> {
        for (position, &index) in indices.iter().enumerate() {
            let is_last = position + 1 == indices.len();
            match (self.types.length(ty), self.types[ty].kind) {
                (Some(length), _) if index < length => {
                    (tree, ty) = (self.trees.part(tree, length, index), self.types.part(ty, index));
                }
                (_, Type::Numeric(_, count)) if is_last && index < count.into() => {
                    return Ok(Part { tree, ty, component: Some(index) });
                }
                (_, Type::CooperativeMatrix(_)) if is_last => {
                    return Ok(Part { tree, ty, component: Some(index) });
                }
                _ => bail!(Invalid, "the composite has no part at index {index}"),
            }
        }
        Ok(Part { tree, ty, component: None })
    }

    /// A copy of a composite with `part` in place of the tree that [`find_part`](Self::find_part) has found at
    /// these indices.
    pub(crate) fn replace_part(
        &mut self,
        mut tree: Tree,
        mut ty: TypeRef,
        indices: &[u32],
        mut part: Tree,
    ) -> Result<Tree> {
        // The innermost step is kept apart, so that only nested aggregates allocate.
        let (mut innermost, mut outer) = (None, Vec::new());
        for &index in indices {
            let Some(length) = self.types.length(ty) else { break };
            outer.extend(innermost.replace((tree, length, index)));
            (tree, ty) = (self.trees.part(tree, length, index), self.types.part(ty, index));
        }
        for (aggregate, length, index) in outer.into_iter().chain(innermost).rev() {
            self.spend(Trees::cost_of_replacing(length).div_ceil(CHILDREN_PER_INSTRUCTION))?;
            part = self.trees.with_part(aggregate, length, index, part);
        }
        Ok(part)
    }

    /// Begins an aggregate that repeats one value. Returns how many parts the caller must push before
    /// [`finish_replicated`](Self::finish_replicated): one for an array or a matrix, but one for each member of a
    /// struct, whose types may differ.
    pub(crate) fn start_replicated(&mut self, ty: TypeRef) -> Result<u32> {
        match self.types[ty].kind {
            Type::Array { .. } | Type::Matrix { .. } => Ok(1),
            Type::Struct { count, .. } => self.spend(count).map(|()| count),
            _ => bail!(Invalid, "the result type is not a composite"),
        }
    }

    pub(crate) fn finish_replicated(&mut self, ty: TypeRef, count: u32) -> Tree {
        let parts = self.trees.finish(self.trees.pending_count() - count as usize);
        match self.types[ty].kind {
            Type::Struct { .. } => parts,
            _ => self.trees.add_splat(self.trees.part(parts, 1, 0)),
        }
    }

    /// Whether values of two types have the same parts, whatever their signs, layouts and names.
    pub(crate) fn same_structure(&mut self, a: TypeRef, b: TypeRef) -> Result<bool> {
        let mut pairs = vec![(a, b)];
        while let Some((a, b)) = pairs.pop() {
            let length = self.types.length(a);
            if length != self.types.length(b) || self.types[a].shape != self.types[b].shape {
                return Ok(false);
            }
            let is_array = |ty| matches!(self.types[ty].kind, Type::Array { .. });
            let distinct = if a == b {
                0
            } else if is_array(a) && is_array(b) {
                1
            } else {
                length.unwrap_or(0)
            };
            self.spend(distinct)?;
            pairs.extend((0..distinct).map(|index| (self.types.part(a, index), self.types.part(b, index))));
        }
        Ok(true)
    }
}
