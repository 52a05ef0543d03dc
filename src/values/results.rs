//! Defining results.

use nir::{Access, AluFlags, Shape, Value};

use super::operands::wrong_shape;
use super::{Entry, Kind, Node, Pointer, Tree, Type, TypeRef};
use crate::fault::Result;
use crate::translator::Translator;

impl Translator<'_> {
    /// Gives the instructions that are built from now on the flags of a result. Every handler that builds arithmetic
    /// first calls this, or [`use_float_flags_of`](Self::use_float_flags_of) if it may work on floats.
    #[inline(always)]
    pub(crate) fn use_flags_of(&mut self, result: u32) {
        self.use_float_flags_of(result, AluFlags::empty());
    }

    /// Also adds the module's defaults for the floats that the instruction works on, unless it has its own mode.
    #[inline(always)]
    pub(crate) fn use_float_flags_of(&mut self, result: u32, defaults: AluFlags) {
        let own = self.ids.get(result).alu_flags;
        let defaults = if own.contains(Entry::OWN_FAST_MATH) { AluFlags::empty() } else { defaults };
        self.b.set_alu_flags(own.difference(Entry::OWN_FAST_MATH) | defaults);
    }

    /// Defines a result whose value is known to fit its type.
    #[inline(always)]
    pub(crate) fn define_unchecked(
        &mut self,
        result: u32,
        ty: TypeRef,
        shape: Shape,
        value: Value,
    ) -> Result<&mut Entry> {
        let entry = self.ids.define(result, Kind::Value, 0)?;
        (entry.ty, entry.shape, entry.owner, entry.value) = (ty, shape, self.flow.visibility.current, value);
        Ok(entry)
    }

    /// Defines a result that is one SSA value.
    #[inline(always)]
    pub(crate) fn define(&mut self, result_type: u32, result: u32, value: Value) -> Result {
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        if shape == self.b.shape(value) && shape != Shape::NONE {
            return self.define_unchecked(result, ty, shape, value).map(drop);
        }
        self.define_value(ty, result, value)
    }

    #[inline(never)]
    fn define_value(&mut self, ty: TypeRef, result: u32, value: Value) -> Result {
        let (shape, info) = (self.b.shape(value), &self.types[ty]);
        let is_deref =
            shape.is_pointer() && (info.shape.is_pointer() || matches!(info.kind, Type::Pointer(_)));
        if !is_deref && (shape != info.shape || shape == Shape::NONE) {
            return Err(wrong_shape(result, info.shape, shape));
        }
        self.define_unchecked(result, ty, shape, value).map(drop)
    }

    /// Defines a pointer or a handle, which passes its flags on.
    #[inline]
    pub(crate) fn define_pointer(&mut self, result_type: u32, result: u32, pointer: Pointer) -> Result {
        self.define(result_type, result, pointer.deref)?;
        self.add_access(result, pointer.access)
    }

    #[inline]
    pub(crate) fn add_access(&mut self, result: u32, access: Access) -> Result {
        self.ids.get_mut(result)?.access |= access;
        Ok(())
    }

    /// Defines a result of any type.
    #[inline]
    pub(crate) fn define_tree(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result {
        if self.types[ty].shape != Shape::NONE {
            let value = self.leaf_value(tree, ty)?;
            return self.define_value(ty, result, value);
        }
        let is_leaf = matches!(tree.node(), Node::Value(_) | Node::Literal(_) | Node::Global(_));
        ensure!(!is_leaf && self.types.length(ty).is_some(), result => "has a type that does not fit its value");
        self.define_aggregate(ty, result, tree).map(drop)
    }

    /// Defines an aggregate whose tree is known to fit its type.
    #[inline(always)]
    pub(crate) fn define_aggregate(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result<&mut Entry> {
        let entry = self.ids.define(result, Kind::Aggregate, tree.to_word())?;
        (entry.ty, entry.owner) = (ty, self.flow.visibility.current | Entry::INDIRECT);
        Ok(entry)
    }

    /// Defines a matrix, a struct or a sampled image whose parts are each one SSA value.
    pub(crate) fn define_parts(&mut self, result_type: u32, result: u32, parts: &[Value]) -> Result {
        let ty = self.ty(result_type)?;
        ensure!(self.types.length(ty) == Some(parts.len() as u32), result_type => "does not have {} parts", parts.len());
        let start = self.trees.pending.len();
        for (index, &part) in (0..).zip(parts) {
            let (found, needed) = (self.b.shape(part), self.types[self.types.part(ty, index)].shape);
            if found != needed && !(found.is_pointer() && needed.is_pointer()) {
                return Err(wrong_shape(result, needed, found));
            }
            self.trees.pending.push(part.into());
        }
        let tree = self.trees.finish(start);
        self.define_tree(ty, result, tree)
    }
}
