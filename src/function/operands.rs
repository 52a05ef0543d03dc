//! Turns the id of an operand into SSA values, derefs or a tree.

use nir::{Access, Mode, Shape, Value, VariableId};

use super::{FunctionTranslator, LargeValue};
use crate::error::{RawError, Result};
use crate::fast_path::FastPath;
use crate::module::{Entry, Kind, Tree, TypeRef};

/// A deref, with the flags that every access through it carries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    pub(crate) deref: Value,
    pub(crate) access: Access,
}

impl Pointer {
    /// A pointer without flags, such as one to a local that the frontend has added.
    pub(crate) fn plain(deref: Value) -> Self {
        Self { deref, access: Access::empty() }
    }
}

/// An operand that is one SSA value.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) value: Value,
    pub(crate) shape: Shape,
    pub(crate) ty: TypeRef,
    pub(crate) access: Access,
}

impl From<&Entry> for Operand {
    fn from(&Entry { value, shape, ty, access, .. }: &Entry) -> Self {
        Self { value, shape, ty, access }
    }
}

#[cold]
pub(super) fn wrong_shape(id: u32, found: Shape, needed: Shape) -> RawError {
    error!(id => "has the wrong type: its size is {found}, where {needed} is needed")
}

impl FunctionTranslator<'_> {
    /// Whether the entry's `value` is the operand itself, and dominates the cursor.
    pub(crate) fn is_ready(&self, entry: &Entry) -> bool {
        self.state.dominators.dominates(entry.owner)
    }

    /// Whether the definition of a value, a component or an aggregate dominates the cursor.
    pub(crate) fn is_dominated_by(&self, entry: &Entry) -> bool {
        self.state.dominators.dominates(entry.region())
    }

    /// Reads an operand that is one SSA value.
    #[inline(always)]
    pub(crate) fn operand(&mut self, id: u32) -> Result<Operand> {
        let entry = self.module.ids.get(id);
        if self.is_ready(entry) {
            return Ok(entry.into());
        }
        let value = self.first_use(id)?;
        Ok(Operand { value, ..self.module.ids.get(id).into() })
    }

    /// [`materialize`](Self::materialize), with a fast path for 32-bit constants and globals that are in the shader.
    #[cold]
    #[inline(never)]
    fn first_use(&mut self, id: u32) -> Result<Value> {
        if !FastPath::FirstUse.is_on(self.module.options) {
            return self.materialize(id);
        }
        let entry = self.module.ids.get(id);
        let (value, shape) = match (entry.kind, self.module.trees.scalar_literal(entry.tree())) {
            (Kind::Variable, _) => {
                let variable = VariableId::from_index(entry.payload as usize);
                let declared = self.b.shader().variable(variable);
                let shape = Shape::pointer(declared.mode(), declared.ty());
                (self.b.at_start(|b| b.deref_var_shaped(shape, variable)), shape)
            }
            (Kind::Constant, Some(bits)) if entry.shape == Shape::WORD => {
                (self.b.at_start(|b| b.imm_u32(bits as u32)), Shape::WORD)
            }
            _ => return self.materialize(id),
        };
        self.module.ids.bind(id, value, shape, self.state.first_region)?;
        Ok(value)
    }

    /// The value of an operand that is not ready. A constant or a global's deref is emitted at the start of the
    /// function, and bound to the id so that all later uses share it.
    #[inline(never)]
    fn materialize(&mut self, id: u32) -> Result<Value> {
        let entry = *self.module.ids.get(id);
        let value = match entry.kind {
            Kind::Constant if entry.shape != Shape::NONE => {
                self.at_start(|t| t.leaf_value(entry.tree(), entry.ty))?
            }
            Kind::Variable | Kind::UnusedVariable => {
                let variable = self.module.global_variable(self.b.shader_mut(), id)?;
                self.b.at_start(|b| b.deref_var(variable))
            }
            Kind::Value | Kind::Component => {
                ensure!(self.state.note_use(entry.region()), id => "belongs to another function");
                return Ok(if entry.kind == Kind::Value {
                    entry.value
                } else {
                    self.b.channel(entry.value, entry.payload as u8)
                });
            }
            _ => return Err(self.module.ids.is_not(id, "a scalar, a vector, a pointer or a handle")),
        };
        self.module.ids.bind(id, value, self.b.shape(value), self.state.first_region)?;
        Ok(value)
    }

    /// Reads a scalar or a vector. For a physical pointer that is its address.
    pub(crate) fn value(&mut self, id: u32) -> Result<Value> {
        let entry = self.operand(id)?;
        if entry.shape.is_pointer() { self.address(id) } else { Ok(entry.value) }
    }

    #[cold]
    fn address(&mut self, id: u32) -> Result<Value> {
        let shape = self.module.types[self.module.type_of(id)].shape;
        ensure!(shape.is_bits(), id => "is not a scalar or a vector");
        self.value_shaped(id, shape)
    }

    /// Reads an operand that must have this shape, which must not be [`Shape::NONE`].
    #[inline(always)]
    pub(crate) fn value_shaped(&mut self, id: u32, shape: Shape) -> Result<Value> {
        let entry = self.operand(id)?;
        if entry.shape == shape {
            return Ok(entry.value);
        }
        self.coerce(entry.value, shape).ok_or_else(|| wrong_shape(id, entry.shape, shape))
    }

    /// Reads a scalar that is not a Boolean, such as an index.
    #[inline(always)]
    pub(crate) fn scalar(&mut self, id: u32) -> Result<Value> {
        let Operand { shape, value, .. } = self.operand(id)?;
        let is_number = shape == Shape::WORD || shape.components() == 1 && shape.bit_size() >= 8;
        if is_number { Ok(value) } else { Err(RawError::of_id(id, "is not a scalar number")) }
    }

    /// Reads a scalar or a vector as a swizzle can use it: a value, the operand's shape, and the component of the value
    /// at which the operand starts. Unlike [`operand`](Self::operand), it emits no move for an extracted component.
    #[inline(always)]
    pub(crate) fn swizzle_source(&mut self, id: u32) -> Result<(Value, Shape, u8)> {
        let entry = self.module.ids.get(id);
        if entry.kind == Kind::Component && self.is_dominated_by(entry) {
            return Ok((entry.value, entry.shape, entry.payload as u8));
        }
        let operand = self.operand(id)?;
        Ok((operand.value, operand.shape, 0))
    }

    /// Converts a value to the shape of its SPIR-V type, or returns `None` if it does not fit. Only derefs can need
    /// that: a deref's IR type may say more than the SPIR-V type, such as a matrix's layout, and a physical pointer
    /// stays a deref until something needs its address.
    #[inline(never)]
    pub(crate) fn coerce(&mut self, value: Value, shape: Shape) -> Option<Value> {
        let found = self.b.shape(value);
        if found == shape {
            return Some(value);
        }
        let from = found.mode()?;
        match shape.mode() {
            Some(_) if self.b.is_undef(value) => Some(self.b.undef(shape)),
            Some(mode)
                if mode == from
                    || matches!((from, mode), (Mode::Ssbo, Mode::Ubo) | (Mode::Ubo, Mode::Ssbo)) =>
            {
                Some(self.b.deref_cast(value, mode, shape.pointee()))
            }
            None if Some(shape) == self.module.features.address_shape(from) => {
                Some(self.b.deref_address(shape, value))
            }
            _ => None,
        }
    }

    /// Reads a pointer or a handle as a deref.
    pub(crate) fn pointer(&mut self, id: u32) -> Result<Pointer> {
        let entry = self.operand(id)?;
        let deref = if entry.shape.is_pointer() { entry.value } else { self.deref_of_address(id)? };
        Ok(Pointer { deref, access: entry.access })
    }

    /// Casts a physical pointer that is held as an integer to a deref.
    #[inline(never)]
    fn deref_of_address(&mut self, id: u32) -> Result<Value> {
        let entry = self.operand(id)?;
        let Some(pointer) = self.module.types.pointer(entry.ty) else { bail!(id => "is not a pointer") };
        let pointee = self.module.types[pointer.pointee].stored_in(pointer.mode);
        Ok(self.b.deref_cast(entry.value, pointer.mode, pointee))
    }

    /// Reads a pointer through which a value of type `ty` is accessed. An untyped pointer is cast to that type.
    #[inline]
    pub(crate) fn pointer_to(&mut self, id: u32, ty: TypeRef) -> Result<Pointer> {
        let pointer = self.pointer(id)?;
        let is_untyped = self
            .module
            .types
            .pointer(self.module.type_of(id))
            .is_some_and(|pointer| pointer.pointee == TypeRef::VOID);
        Ok(if is_untyped { self.retyped(pointer, ty) } else { pointer })
    }

    /// Casts a pointer so that it points to `ty`, unless it already does.
    pub(crate) fn retyped(&mut self, pointer: Pointer, ty: TypeRef) -> Pointer {
        let shape = self.b.shape(pointer.deref);
        match shape.mode().map(|mode| (mode, self.module.types[ty].stored_in(mode))) {
            Some((mode, pointee)) if pointee != shape.pointee() => {
                Pointer { deref: self.b.deref_cast(pointer.deref, mode, pointee), ..pointer }
            }
            _ => pointer,
        }
    }

    /// Reads any operand as a tree, except a large one that is still in memory. Where the operand may be large, use
    /// [`memory::operand_tree`](crate::memory::operand_tree).
    #[inline(always)]
    pub(crate) fn small_tree(&mut self, id: u32) -> Result<Tree> {
        let entry = self.module.ids.get(id);
        match entry.kind {
            Kind::Constant if entry.shape == Shape::NONE => Ok(entry.tree()),
            Kind::Aggregate if self.state.note_use(entry.region()) => Ok(entry.tree()),
            _ => Ok(self.operand(id)?.value.into()),
        }
    }

    /// Reads a part of an aggregate that is one SSA value, such as a column or one half of a sampled image.
    pub(crate) fn part_value(&mut self, id: u32, index: u32) -> Result<Value> {
        let (tree, ty) = (self.small_tree(id)?, self.module.type_of(id));
        let Some(length) = self.module.types.length(ty).filter(|&length| index < length) else {
            bail!(id => "has no part {index}");
        };
        self.leaf_value(self.module.trees.part(tree, length, index), self.module.types.part(ty, index))
    }

    /// Reads a matrix into `columns`, which has its length.
    #[inline(always)]
    pub(crate) fn columns(&mut self, id: u32, column_type: TypeRef, columns: &mut [Value]) -> Result {
        let (tree, count) = (self.small_tree(id)?, columns.len() as u32);

        for (index, column) in (0..).zip(columns) {
            *column = self.leaf_value(self.module.trees.part(tree, count, index), column_type)?;
        }
        Ok(())
    }

    /// The place of an operand, if it is a large value of this function that is still in memory.
    pub(crate) fn large_value(&mut self, id: u32) -> Option<LargeValue> {
        let entry = self.module.ids.get(id);
        let is_large = entry.kind == Kind::InMemory && self.state.note_use(entry.region());
        is_large.then(|| self.state.large_values[entry.payload as usize])
    }
}
