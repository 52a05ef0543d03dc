//! Turning the constant that initializes a global into the shader's own form.

use std::collections::BTreeMap;

use nir::{Constant, VariableId};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, Node, Tree, TypeRef};

/// A global that still needs its initializer, which is an id of a type.
type Pending = (VariableId, (u32, TypeRef));

impl Translator<'_> {
    /// Sets the initializer of a global, and of each global whose address that brings into the shader.
    pub(crate) fn initialize(&mut self, variable: VariableId, initializer: (u32, TypeRef)) -> Result {
        let mut pending = vec![(variable, initializer)];
        while let Some((id, (initializer, ty))) = pending.pop() {
            let tree = self.constant_tree(initializer, ty)?;
            if tree != Tree::UNDEF {
                let constant = self.keep_constant(tree, ty, &mut pending)?;
                let variable = self.b.shader().variable(id).with_initializer(Some(constant));
                self.b.shader_mut().set_variable(id, variable);
            }
        }
        Ok(())
    }

    /// Copies a tree into the shader, parts first. Shared parts stay shared.
    fn keep_constant(&mut self, root: Tree, ty: TypeRef, pending: &mut Vec<Pending>) -> Result<Constant> {
        let mut kept = BTreeMap::new();
        let mut work = vec![((root, ty), false)];
        while let Some((key, parts_are_kept)) = work.pop() {
            if kept.contains_key(&key) {
                continue;
            }
            let parts = self.distinct_parts(key)?;
            // Scalars and vectors are most of a table, and cost less to copy than to look up.
            let is_aggregate = |t: &Self, (_, ty): (Tree, TypeRef)| t.types[ty].shape == nir::Shape::NONE;
            if !parts_are_kept && parts.iter().any(|&part| is_aggregate(self, part)) {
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
            let mut keep = |part| match is_aggregate(self, part) {
                true => Ok(kept.get(&part).copied().unwrap_or(Constant::NULL)),
                false => self.keep_leaf(part, pending),
            };
            let parts = parts.into_iter().map(&mut keep).collect::<Result<Vec<Constant>>>()?;
            kept.insert(key, self.keep_node(key, &parts, pending)?);
        }
        Ok(kept.get(&(root, ty)).copied().unwrap_or(Constant::NULL))
    }

    #[inline]
    fn keep_leaf(&mut self, (tree, ty): (Tree, TypeRef), pending: &mut Vec<Pending>) -> Result<Constant> {
        let shape = self.types[ty].shape;
        match self.trees.components(tree, shape) {
            Some(components) => Ok(self.b.shader_mut().add_bits_constant(shape.bit_size(), components)),
            None => self.keep_node((tree, ty), &[], pending),
        }
    }

    fn distinct_parts(&mut self, (tree, ty): (Tree, TypeRef)) -> Result<Vec<(Tree, TypeRef)>> {
        let length = self.types.length(ty).unwrap_or(0);
        let count = match tree.node() {
            Node::Parts(_) => length,
            Node::Splat(_) if matches!(self.types[ty].kind, crate::values::Type::Struct { .. }) => length,
            Node::Splat(_) => length.min(1),
            _ => 0,
        };
        self.spend(count)?;
        Ok((0..count)
            .map(|index| (self.trees.part(tree, length, index), self.types.part(ty, index)))
            .collect())
    }

    fn keep_node(
        &mut self,
        (tree, ty): (Tree, TypeRef),
        parts: &[Constant],
        pending: &mut Vec<Pending>,
    ) -> Result<Constant> {
        let info = self.types[ty];
        let holds_handles = info.ir != info.local;
        Ok(match (tree.node(), parts) {
            (Node::Null | Node::Undef, _) => Constant::NULL,
            _ if holds_handles => bail!(Invalid, "a handle cannot be initialized"),
            (Node::Global(id), _) => {
                let (global, offset) = self.pointed_to(id);
                let variable = self.addressed_global(global, info.shape, pending)?;
                self.b.shader_mut().add_address_constant(variable, offset)
            }
            (Node::Splat(_), &[part]) if self.types.length(ty) != Some(1) => {
                self.b.shader_mut().add_splat_constant(part)
            }
            _ if self.types.length(ty) == Some(parts.len() as u32) => {
                self.b.shader_mut().add_aggregate_constant(parts)
            }
            (node, _) => {
                let element = self.types.base(ty).filter(|_| matches!(node, Node::Splat(_)));
                let (leaf, shape) = match element {
                    Some(base) => (self.trees.part(tree, 1, 0), nir::Shape::scalar(base.bit_size())),
                    None => (tree, info.shape),
                };
                let Some(literal) = self.trees.literal(leaf, shape) else {
                    bail!(Invalid, "the initializer does not fit its type")
                };
                let constant = self.b.shader_mut().add_literal_constant(&literal);
                if element.is_some() { self.b.shader_mut().add_splat_constant(constant) } else { constant }
            }
        })
    }

    /// The variable whose address an initializer holds as a pointer of this shape.
    fn addressed_global(
        &mut self,
        id: u32,
        shape: nir::Shape,
        pending: &mut Vec<Pending>,
    ) -> Result<VariableId> {
        if self.ids.get(id).kind == Kind::UnusedVariable {
            let (variable, initializer) = self.add_global(id)?;
            pending.extend(initializer.map(|initializer| (variable, initializer)));
        }
        let variable = self.global_variable(id)?;
        let declared = self.b.shader().variable(variable);
        let fits = !shape.is_pointer() || shape == nir::Shape::pointer(declared.mode(), declared.ty());
        ensure!(fits, id => "does not have the type that the initialized pointer points to");
        Ok(variable)
    }
}
