//! Defines the ids of results, and checks that each value fits its type.

use nir::{Access, AluFlags, Shape, Value};

use super::operands::wrong_shape;
use super::{FunctionTranslator, LargeValue, Pointer};
use crate::error::Result;
use crate::module::{Definition, Entry, Kind, Node, Tree, Type, TypeRef};

impl FunctionTranslator<'_> {
    /// Gives the ALU instructions that are built from now on the flags from a result's decorations. A handler that
    /// builds arithmetic calls this first, or [`use_float_flags_of`](Self::use_float_flags_of) if it works on floats.
    pub(crate) fn use_flags_of(&mut self, result: u32) {
        self.use_float_flags_of(result, AluFlags::empty());
    }

    /// Like [`use_flags_of`](Self::use_flags_of), but adds `defaults` unless the result has its own `FPFastMathMode`.
    #[inline(always)]
    pub(crate) fn use_float_flags_of(&mut self, result: u32, defaults: AluFlags) {
        let mut flags = self.module.ids.get(result).alu_flags;
        if !defaults.is_empty() && !self.has_own_fast_math(result) {
            flags |= defaults;
        }
        self.b.set_alu_flags(flags);
    }

    #[cold]
    fn has_own_fast_math(&self, result: u32) -> bool {
        self.module.decoration(result, spirv::Decoration::FPFastMathMode).is_some()
    }

    /// Defines a result that is one SSA value, where the caller knows that the value has `shape` and fits `ty`.
    #[inline(always)]
    pub(crate) fn define_unchecked(
        &mut self,
        result: u32,
        ty: TypeRef,
        shape: Shape,
        value: Value,
    ) -> Result {
        self.define_with_access(result, ty, shape, value, Access::empty())
    }

    /// Like [`define_unchecked`](Self::define_unchecked), for a result that inherits the flags `access`.
    #[inline(always)]
    pub(crate) fn define_with_access(
        &mut self,
        result: u32,
        ty: TypeRef,
        shape: Shape,
        value: Value,
        access: Access,
    ) -> Result {
        let owner = self.state.dominators.current();
        self.module.ids.define_local(
            result,
            Definition { kind: Kind::Value, ty, shape, owner, value, payload: 0 },
            access,
        )
    }

    /// Defines a result as one component of a vector, without emitting an instruction.
    pub(crate) fn define_component(
        &mut self,
        result: u32,
        ty: TypeRef,
        shape: Shape,
        vector: Value,
        index: u32,
    ) -> Result {
        let owner = self.state.dominators.current() | Entry::INDIRECT;
        let definition =
            Definition { kind: Kind::Component, ty, shape, owner, value: vector, payload: index };
        self.module.ids.define_local(result, definition, Access::empty())
    }

    fn define_indirect(&mut self, result: u32, kind: Kind, ty: TypeRef, payload: u32) -> Result {
        let (owner, value) = (self.state.dominators.current() | Entry::INDIRECT, Value::from_index(0));
        self.module.ids.define_local(
            result,
            Definition { kind, ty, shape: Shape::NONE, owner, value, payload },
            Access::empty(),
        )
    }

    /// Defines a result that is one SSA value, which must fit the type with the id `result_type`.
    #[inline(always)]
    pub(crate) fn define(&mut self, result_type: u32, result: u32, value: Value) -> Result {
        let &Entry { ty, shape, .. } = self.module.type_entry(result_type)?;
        if shape == self.b.shape(value) && shape != Shape::NONE {
            return self.define_unchecked(result, ty, shape, value);
        }
        self.define_value(ty, result, value)
    }

    /// Any deref fits a pointer type, as [`coerce`](Self::coerce) can convert it later.
    #[inline(never)]
    fn define_value(&mut self, ty: TypeRef, result: u32, value: Value) -> Result {
        let (shape, info) = (self.b.shape(value), &self.module.types[ty]);
        let is_deref =
            shape.is_pointer() && (info.shape.is_pointer() || matches!(info.kind, Type::Pointer(_)));
        if !is_deref && (shape != info.shape || shape == Shape::NONE) {
            return Err(wrong_shape(result, info.shape, shape));
        }
        self.define_unchecked(result, ty, shape, value)
    }

    /// Defines a pointer or a handle, which keeps its flags.
    #[inline]
    pub(crate) fn define_pointer(&mut self, result_type: u32, result: u32, pointer: Pointer) -> Result {
        self.define(result_type, result, pointer.deref)?;
        self.module.ids.add_access(result, pointer.access)
    }

    /// Passes on to a result those flags of `source` that still hold when a pointer or a handle is copied.
    pub(crate) fn inherit_access(&mut self, result: u32, source: u32) -> Result {
        let access =
            self.module.ids.get(source).access & (Access::NON_UNIFORM | Access::COHERENT | Access::VOLATILE);
        if access.is_empty() { Ok(()) } else { self.module.ids.add_access(result, access) }
    }

    /// Defines a result of any type.
    #[inline]
    pub(crate) fn define_tree(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result {
        if self.module.types[ty].shape != Shape::NONE {
            let value = self.leaf_value(tree, ty)?;
            return self.define_value(ty, result, value);
        }
        let is_leaf = matches!(tree.node(), Node::Value(_) | Node::Literal(_) | Node::Global(_));
        ensure!(
            !is_leaf && self.module.types.length(ty).is_some(),
            result => "has a type that does not fit its value"
        );
        self.define_aggregate(ty, result, tree)
    }

    /// Defines an aggregate, where the caller knows that the tree fits `ty`.
    pub(crate) fn define_aggregate(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result {
        self.define_indirect(result, Kind::Aggregate, ty, tree.to_word())
    }

    /// Defines a matrix, a struct or a sampled image whose parts are each one SSA value.
    pub(crate) fn define_parts(&mut self, result_type: u32, result: u32, parts: &[Value]) -> Result {
        let ty = self.module.ty(result_type)?;
        ensure!(
            self.module.types.length(ty) == Some(parts.len() as u32),
            result_type => "does not have {} parts", parts.len()
        );
        let start = self.module.trees.pending_count();
        for (index, &part) in (0..).zip(parts) {
            let (found, needed) =
                (self.b.shape(part), self.module.types[self.module.types.part(ty, index)].shape);
            if found != needed && !(found.is_pointer() && needed.is_pointer()) {
                return Err(wrong_shape(result, needed, found));
            }
            self.module.trees.push_pending(part.into());
        }
        let tree = self.module.trees.finish(start);
        self.define_tree(ty, result, tree)
    }

    /// Defines a result as a large value, whose memory has the structure of `ty` in any layout.
    pub(crate) fn define_large(&mut self, ty: TypeRef, result: u32, value: LargeValue) -> Result {
        self.define_indirect(result, Kind::InMemory, ty, self.state.large_values.len() as u32)?;
        self.state.large_values.push(value);
        Ok(())
    }

    /// Gives a new place to the id of a large value, which [`large_value`](Self::large_value) has found.
    pub(crate) fn move_large_value(&mut self, id: u32, value: LargeValue) {
        self.state.large_values[self.module.ids.get(id).payload as usize] = value;
    }
}
