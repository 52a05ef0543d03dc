//! Reading types and operands: what every handler uses.

use nir::{Access, BaseType, Literal, Mode, Shape, Value, VariableId};

use super::{Entry, Kind, Tree, TypeRef};
use crate::fault::{Fault, Result};
use crate::translator::Translator;

/// A deref, with the flags that every access through it carries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    pub(crate) deref: Value,
    pub(crate) access: Access,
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
    #[inline(always)]
    fn from(&Entry { value, shape, ty, access, .. }: &Entry) -> Self {
        Self { value, shape, ty, access }
    }
}

#[cold]
pub(super) fn wrong_shape(id: u32, found: Shape, needed: Shape) -> Fault {
    fault!(id => "has the wrong type: its size is {found}, where {needed} is needed")
}

/// Types.
impl Translator<'_> {
    /// The entry of an id that must be a type.
    #[inline(always)]
    pub(crate) fn type_entry(&self, id: u32) -> Result<&Entry> {
        let entry = self.ids.get(id);
        if entry.kind == Kind::Type { Ok(entry) } else { Err(self.ids.is_not(id, "a type")) }
    }

    /// The type that an id declares.
    #[inline(always)]
    pub(crate) fn ty(&self, id: u32) -> Result<TypeRef> {
        Ok(self.type_entry(id)?.ty)
    }

    /// The shape of a type's values, which is [`Shape::NONE`] for an aggregate.
    #[inline(always)]
    pub(crate) fn shape_of_type(&self, id: u32) -> Result<Shape> {
        Ok(self.type_entry(id)?.shape)
    }

    /// The base type and component count of a type that must be a scalar or a vector.
    #[inline(always)]
    pub(crate) fn numeric_type(&self, id: u32) -> Result<(BaseType, u8)> {
        self.ty(id)?.as_numeric().ok_or_else(|| Fault::of_id(id, "is not a scalar or vector type"))
    }

    /// The type of a value, or void.
    #[inline(always)]
    pub(crate) fn type_of(&self, id: u32) -> TypeRef {
        self.ids.get(id).ty
    }
}

/// Operands.
impl Translator<'_> {
    /// An operand that is one SSA value, with that value ready in this function.
    #[inline(always)]
    pub(crate) fn operand(&mut self, id: u32) -> Result<Operand> {
        let entry = self.ids.get(id);
        if self.flow.visibility.sees(entry.owner) {
            return Ok(entry.into());
        }
        let value = self.indirect_operand(id)?;
        Ok(Operand { value, ..self.ids.get(id).into() })
    }

    /// An operand with no visible value. A constant or a global's deref is emitted at the start of the function,
    /// where all its uses can share it. Scalars and declared globals are most, and need no further call.
    #[cold]
    #[inline(never)]
    fn indirect_operand(&mut self, id: u32) -> Result<Value> {
        let Some(entry) = self.ids.dense_mut(id) else { return self.uncommon_operand(id) };
        entry.value = match (entry.kind, self.trees.scalar_literal(entry.tree())) {
            (Kind::Variable, _) => {
                let variable = VariableId::from_index(entry.payload as usize);
                let declared = self.b.shader().variable(variable);
                entry.shape = Shape::pointer(declared.mode(), declared.ty());
                self.b.at_start(|b| b.deref_var_shaped(entry.shape, variable))
            }
            (Kind::Constant, Some(bits)) if entry.shape == Shape::WORD => {
                self.b.at_start(|b| b.imm_u32(bits as u32))
            }
            _ => return self.uncommon_operand(id),
        };
        entry.owner = self.flow.visibility.function;
        Ok(entry.value)
    }

    #[inline(never)]
    fn uncommon_operand(&mut self, id: u32) -> Result<Value> {
        let &Entry { kind, ty, shape, value, payload, owner, .. } = self.ids.get(id);
        let value = match kind {
            Kind::Constant if shape != Shape::NONE => {
                self.at_start(|t| t.leaf_value(Tree::from_word(payload), ty))?
            }
            Kind::Variable | Kind::UnusedVariable => {
                let variable = self.global_variable(id)?;
                self.b.at_start(|b| b.deref_var(variable))
            }
            Kind::Value | Kind::Component => {
                ensure!(self.flow.visibility.admit(owner & !Entry::INDIRECT), id => "belongs to another function");
                return Ok(if kind == Kind::Value { value } else { self.b.channel(value, payload as u8) });
            }
            _ => return Err(self.ids.is_not(id, "a scalar, a vector, a pointer or a handle")),
        };
        let (shape, owner) = (self.b.shape(value), self.flow.visibility.function);
        let entry = self.ids.get_mut(id)?;
        (entry.value, entry.shape, entry.owner) = (value, shape, owner);
        Ok(value)
    }

    #[inline]
    pub(crate) fn at_start<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = self.b.cursor();
        let first = self.b.next(nir::Instr::START);
        self.b.move_cursor(nir::Cursor::Before(first));
        let result = build(self);
        self.b.move_cursor(cursor);
        result
    }

    /// A scalar or a vector. A physical pointer gives its address.
    #[inline(always)]
    pub(crate) fn value(&mut self, id: u32) -> Result<Value> {
        let entry = self.operand(id)?;
        if entry.shape.is_pointer() { self.address(id) } else { Ok(entry.value) }
    }

    #[cold]
    fn address(&mut self, id: u32) -> Result<Value> {
        let shape = self.types[self.type_of(id)].shape;
        ensure!(shape.is_bits(), id => "is not a scalar or a vector");
        self.value_shaped(id, shape)
    }

    /// An operand that must have this shape, which is not [`Shape::NONE`].
    #[inline(always)]
    pub(crate) fn value_shaped(&mut self, id: u32, shape: Shape) -> Result<Value> {
        let entry = self.operand(id)?;
        if entry.shape == shape {
            return Ok(entry.value);
        }
        self.coerce(entry.value, shape).ok_or_else(|| wrong_shape(id, entry.shape, shape))
    }

    /// A scalar of 8 bits or more, such as an index.
    #[inline(always)]
    pub(crate) fn scalar(&mut self, id: u32) -> Result<Value> {
        let Operand { shape, value, .. } = self.operand(id)?;
        let is_number = shape == Shape::WORD || shape.components() == 1 && shape.bit_size() >= 8;
        if is_number { Ok(value) } else { Err(Fault::of_id(id, "is not a scalar number")) }
    }

    /// A value in the shape that its type gives it. Derefs may differ from that: they know more than the type
    /// does, such as a matrix's layout, and a physical pointer stays a deref until it is stored.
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
            None if Some(shape) == self.module.address_shape(from) => {
                Some(self.b.deref_address(shape, value))
            }
            _ => None,
        }
    }

    /// A pointer, or a handle, which is a pointer to its descriptor.
    #[inline(always)]
    pub(crate) fn pointer(&mut self, id: u32) -> Result<Pointer> {
        let entry = self.operand(id)?;
        let deref = if entry.shape.is_pointer() { entry.value } else { self.deref_of_address(id)? };
        Ok(Pointer { deref, access: entry.access })
    }

    #[inline(never)]
    fn deref_of_address(&mut self, id: u32) -> Result<Value> {
        let entry = self.operand(id)?;
        let Some(pointer) = self.types.pointer(entry.ty) else { bail!(id => "is not a pointer") };
        let pointee = self.types[pointer.pointee].stored_in(pointer.mode);
        Ok(self.b.deref_cast(entry.value, pointer.mode, pointee))
    }

    /// A pointer through which a value of type `ty` is accessed. An untyped one is cast to that type.
    #[inline]
    pub(crate) fn pointer_to(&mut self, id: u32, ty: TypeRef) -> Result<Pointer> {
        let pointer = self.pointer(id)?;
        let is_untyped =
            self.types.pointer(self.type_of(id)).is_some_and(|pointer| pointer.pointee == TypeRef::VOID);
        Ok(if is_untyped { self.retyped(pointer, ty) } else { pointer })
    }

    /// The same place as a pointer to `ty`.
    pub(crate) fn retyped(&mut self, pointer: Pointer, ty: TypeRef) -> Pointer {
        let shape = self.b.shape(pointer.deref);
        match shape.mode().map(|mode| (mode, self.types[ty].stored_in(mode))) {
            Some((mode, pointee)) if pointee != shape.pointee() => {
                Pointer { deref: self.b.deref_cast(pointer.deref, mode, pointee), ..pointer }
            }
            _ => pointer,
        }
    }

    /// Any value or constant as a tree.
    #[inline(always)]
    pub(crate) fn tree(&mut self, id: u32) -> Result<Tree> {
        let entry = self.ids.get(id);
        match entry.kind {
            Kind::Constant if entry.shape == Shape::NONE => Ok(entry.tree()),
            Kind::InMemory => self.load_large_value(id),
            Kind::Aggregate if self.flow.visibility.admit(entry.region()) => Ok(entry.tree()),
            _ => Ok(self.operand(id)?.value.into()),
        }
    }

    /// One part of an aggregate, where that part is one SSA value: a column, or a half of a sampled image.
    pub(crate) fn part_value(&mut self, id: u32, index: u32) -> Result<Value> {
        let (tree, ty) = (self.tree(id)?, self.type_of(id));
        let Some(length) = self.types.length(ty).filter(|&length| index < length) else {
            bail!(id => "has no part {index}");
        };
        self.leaf_value(self.trees.part(tree, length, index), self.types.part(ty, index))
    }

    /// Fills `columns` with as many of a matrix's as it has room for.
    #[inline(always)]
    pub(crate) fn columns(&mut self, id: u32, column_type: TypeRef, columns: &mut [Value]) -> Result {
        let tree = self.tree(id)?;
        if self.trees.read_values(tree, columns) {
            debug_assert!(
                columns.iter().all(|&column| self.b.shape(column) == self.types[column_type].shape)
            );
            return Ok(());
        }
        self.constant_columns(tree, column_type, columns)
    }

    #[inline(never)]
    fn constant_columns(&mut self, tree: Tree, column_type: TypeRef, columns: &mut [Value]) -> Result {
        let count = columns.len() as u32;
        for (index, column) in (0..).zip(columns) {
            *column = self.leaf_value(self.trees.part(tree, count, index), column_type)?;
        }
        Ok(())
    }

    /// A constant scalar or vector, if the id is one.
    #[inline]
    pub(crate) fn constant(&self, id: u32) -> Option<Literal> {
        let entry = self.ids.get(id);
        self.trees.literal(entry.tree(), entry.shape).filter(|_| entry.kind == Kind::Constant)
    }

    /// The bits of a scalar that must be a constant.
    #[inline(always)]
    pub(crate) fn constant_bits(&self, id: u32) -> Result<u64> {
        let entry = self.ids.get(id);
        let is_scalar_constant = entry.kind == Kind::Constant && entry.shape.components() == 1;
        let bits = self.trees.component(entry.tree(), 0).filter(|_| is_scalar_constant);
        bits.ok_or_else(|| self.ids.is_not(id, "a scalar constant"))
    }

    /// A scalar constant that must fit in 32 bits.
    #[inline(always)]
    pub(crate) fn constant_u32(&self, id: u32) -> Result<u32> {
        let entry = self.ids.get(id);
        match self.trees.scalar_literal(entry.tree()) {
            Some(bits) if entry.kind == Kind::Constant && entry.shape == Shape::WORD => Ok(bits as u32),
            _ => self.uncommon_u32(id),
        }
    }

    #[cold]
    fn uncommon_u32(&self, id: u32) -> Result<u32> {
        u32::try_from(self.constant_bits(id)?).map_err(|_| fault!(id => "does not fit in 32 bits"))
    }
}
