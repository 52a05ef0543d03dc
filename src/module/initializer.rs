//! Copies the constant that initializes a global from the module's trees into the shader.

use std::collections::BTreeMap;

use nir::{Constant, Shader, VariableId};

use super::{Kind, Module, Node, Tree, Type, TypeRef};
use crate::error::Result;

/// A global that still needs its initializer, with that initializer's id and type.
type Pending = (VariableId, (u32, TypeRef));

impl Module<'_> {
    /// Sets the initializer of a global. It may hold the addresses of other globals, which are then added and
    /// initialized too.
    pub(super) fn initialize(
        &mut self,
        shader: &mut Shader,
        variable: VariableId,
        initializer: (u32, TypeRef),
    ) -> Result {
        let mut pending = vec![(variable, initializer)];
        while let Some((id, (initializer, ty))) = pending.pop() {
            let tree = self.constant_tree(initializer, ty)?;
            if tree != Tree::UNDEF {
                let constant = self.copy_constant(shader, tree, ty, &mut pending)?;
                let variable = shader.variable(id).with_initializer(Some(constant));
                shader.set_variable(id, variable);
            }
        }
        Ok(())
    }

    /// Copies a tree into the shader, parts first and without recursion. A shared aggregate is copied once.
    fn copy_constant(
        &mut self,
        shader: &mut Shader,
        root: Tree,
        ty: TypeRef,
        pending: &mut Vec<Pending>,
    ) -> Result<Constant> {
        let mut copied = BTreeMap::new();
        let mut work = vec![((root, ty), false)];
        while let Some((key, parts_are_copied)) = work.pop() {
            if copied.contains_key(&key) {
                continue;
            }
            let parts = self.distinct_parts(key)?;
            // Scalars and vectors are most of a table, and cost less to copy than to look up.
            let is_aggregate = |t: &Self, (_, ty): (Tree, TypeRef)| t.types[ty].shape == nir::Shape::NONE;
            if !parts_are_copied && parts.iter().any(|&part| is_aggregate(self, part)) {
                work.push((key, true));
                work.extend(
                    parts
                        .into_iter()
                        .rev()
                        .filter(|&part| is_aggregate(self, part))
                        .map(|part| (part, false)),
                );
                continue;
            }
            let mut copy = |part| match is_aggregate(self, part) {
                true => Ok(copied.get(&part).copied().unwrap_or(Constant::NULL)),
                false => self.copy_leaf(shader, part, pending),
            };
            let parts = parts.into_iter().map(&mut copy).collect::<Result<Vec<Constant>>>()?;
            copied.insert(key, self.copy_node(shader, key, &parts, pending)?);
        }
        Ok(copied.get(&(root, ty)).copied().unwrap_or(Constant::NULL))
    }

    #[inline]
    fn copy_leaf(
        &mut self,
        shader: &mut Shader,
        (tree, ty): (Tree, TypeRef),
        pending: &mut Vec<Pending>,
    ) -> Result<Constant> {
        let shape = self.types[ty].shape;
        match self.trees.components(tree, shape) {
            Some(components) => Ok(shader.add_bits_constant(shape.bit_size(), components)),
            None => self.copy_node(shader, (tree, ty), &[], pending),
        }
    }

    /// The parts of an aggregate that must be copied: all of them, or one for a splat, or none for a null.
    fn distinct_parts(&mut self, (tree, ty): (Tree, TypeRef)) -> Result<Vec<(Tree, TypeRef)>> {
        let length = self.types.length(ty).unwrap_or(0);
        let count = match tree.node() {
            Node::Parts(_) => length,
            Node::Splat(_) if matches!(self.types[ty].kind, Type::Struct { .. }) => length,
            Node::Splat(_) => length.min(1),
            _ => 0,
        };
        self.spend(count)?;
        Ok((0..count)
            .map(|index| (self.trees.part(tree, length, index), self.types.part(ty, index)))
            .collect())
    }

    /// Copies one node, whose distinct parts are already copied.
    fn copy_node(
        &mut self,
        shader: &mut Shader,
        (tree, ty): (Tree, TypeRef),
        parts: &[Constant],
        pending: &mut Vec<Pending>,
    ) -> Result<Constant> {
        let info = self.types[ty];

        Ok(match (tree.node(), parts) {
            (Node::Null | Node::Undef, _) => Constant::NULL,
            _ if info.holds_handles() => bail!(Invalid, "a handle cannot be initialized"),
            (Node::Global(id), _) => {
                let (global, offset) = self.pointed_to(id);
                let variable = self.addressed_global(shader, global, info.shape, pending)?;
                shader.add_address_constant(variable, offset)
            }
            (Node::Splat(_), &[part]) if self.types.length(ty) != Some(1) => shader.add_splat_constant(part),
            _ if self.types.length(ty) == Some(parts.len() as u32) => shader.add_aggregate_constant(parts),
            (node, _) => {
                let element = self.types.base(ty).filter(|_| matches!(node, Node::Splat(_)));
                let (leaf, shape) = match element {
                    Some(base) => (self.trees.part(tree, 1, 0), nir::Shape::scalar(base.bit_size())),
                    None => (tree, info.shape),
                };
                let Some(literal) = self.trees.literal(leaf, shape) else {
                    bail!(Invalid, "the initializer does not fit its type")
                };
                let constant = shader.add_literal_constant(&literal);
                if element.is_some() { shader.add_splat_constant(constant) } else { constant }
            }
        })
    }

    /// The variable whose address an initializer holds, as a pointer of this shape. A new one joins `pending`.
    fn addressed_global(
        &mut self,
        shader: &mut Shader,
        id: u32,
        shape: nir::Shape,
        pending: &mut Vec<Pending>,
    ) -> Result<VariableId> {
        if self.ids.get(id).kind == Kind::UnusedVariable {
            let (variable, initializer) = self.add_global(shader, id)?;
            pending.extend(initializer.map(|initializer| (variable, initializer)));
        }
        let variable = self.global_variable(shader, id)?;
        let declared = shader.variable(variable);
        let fits = !shape.is_pointer() || shape == nir::Shape::pointer(declared.mode(), declared.ty());
        ensure!(fits, id => "does not have the type that the initialized pointer points to");
        Ok(variable)
    }
}
