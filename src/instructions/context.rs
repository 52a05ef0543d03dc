//! [`Context`], through which every handler reads its instruction and defines its result.

use nir::{AluFlags, BaseType, Builder, Value};

use super::numeric::{Numeric, NumericOperand};
use crate::error::{RawError, Result};
use crate::function::{FunctionTranslator, Pointer};
use crate::handles::Handle;
use crate::memory;
use crate::module::{PointerType, Tree, TypeRef};
use crate::words::{self, Inst};

/// One instruction as its handler sees it. Each method that "reads" an operand consumes the next word or words.
pub(super) struct Context<'t, 'a> {
    pub(super) t: &'t mut FunctionTranslator<'a>,
    opcode: u16,
    /// The operands that are not read yet.
    rest: &'a [u32],
    /// The ids of the result's type and of the result, once [`result_ids`](Self::result_ids) has read them.
    pub(super) result_type: u32,
    pub(super) result: u32,
    has_result_ids: bool,
}

/// The error for an operand that is not `what`.
#[cold]
pub(super) fn expected(id: u32, what: &str) -> RawError {
    error!(id => "is not {what}")
}

#[cold]
pub(super) fn invalid(why: &str) -> RawError {
    error!(Invalid, "{why}")
}

#[cold]
pub(super) fn unsupported(what: &str) -> RawError {
    error!(Unsupported, "{what} is not supported")
}

/// Words.
impl<'t, 'a> Context<'t, 'a> {
    /// Starts on an instruction. No ALU flags carry over from the previous one.
    pub(super) fn new(t: &'t mut FunctionTranslator<'a>, inst: Inst<'a>) -> Self {
        t.b.set_alu_flags(AluFlags::empty());
        Self { t, opcode: inst.opcode, rest: inst.operands, result_type: 0, result: 0, has_result_ids: false }
    }

    /// The instruction, with only the operands that are not read yet. They stay unread.
    pub(super) fn unread(&self) -> Inst<'a> {
        Inst { opcode: self.opcode, operands: self.rest }
    }

    pub(super) fn b(&mut self) -> &mut Builder<'a> {
        &mut self.t.b
    }

    pub(super) fn word(&mut self) -> Result<u32> {
        self.optional_word().ok_or_else(RawError::too_few_operands)
    }

    pub(super) fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, rest) = words::split(self.rest)?;
        self.rest = rest;
        Ok(words)
    }

    /// Reads all remaining words.
    pub(super) fn remaining(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.rest)
    }

    #[inline]
    pub(super) fn optional_word(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    /// The next word without reading it, or 0 if there is none.
    pub(super) fn peek(&self) -> u32 {
        self.rest.first().copied().unwrap_or(0)
    }

    pub(super) fn has_more(&self) -> bool {
        !self.rest.is_empty()
    }
}

/// Operands.
impl Context<'_, '_> {
    /// Reads a scalar constant.
    #[inline]
    pub(super) fn constant(&mut self) -> Result<u32> {
        let id = self.word()?;
        self.t.module.constant_u32(id)
    }

    /// Reads a scalar or a vector.
    #[inline(always)]
    pub(super) fn numeric_operand(&mut self) -> Result<NumericOperand> {
        let id = self.word()?;
        let entry = self.t.operand(id)?;
        Ok(NumericOperand { id, value: entry.value, ty: self.numeric(entry.ty, id)? })
    }

    /// Checks that `ty` is a scalar or vector type. `id` is the value or the type to name in the error.
    pub(super) fn numeric(&self, ty: TypeRef, id: u32) -> Result<Numeric> {
        match ty.as_numeric() {
            Some((base, components)) => Ok(Numeric::new(base, components)),
            None => Err(self.t.module.ids.is_not(id, "a scalar or a vector")),
        }
    }

    /// One part of an aggregate, which must be a scalar or a vector.
    pub(super) fn part(&mut self, id: u32, index: u32) -> Result<NumericOperand> {
        let value = self.t.part_value(id, index)?;
        Ok(NumericOperand {
            id,
            value,
            ty: self.numeric(self.t.module.types.part(self.t.module.type_of(id), index), id)?,
        })
    }

    /// Reads a scalar, a vector or an aggregate of them, and returns all its scalars in order.
    #[cold]
    pub(super) fn scalars(&mut self) -> Result<Vec<Value>> {
        let (id, t) = (self.word()?, &mut *self.t);
        let (start, tree, mut scalars) = (t.leaves.len(), memory::operand_tree(t, id)?, Vec::new());
        t.push_leaves(tree, t.module.type_of(id))?;
        for leaf in t.leaves.drain(start..) {
            let shape = t.b.shape(leaf);
            ensure!(shape.is_bits(), id => "is not made of numbers");
            scalars.extend((0..shape.components()).map(|component| t.b.channel(leaf, component)));
        }
        Ok(scalars)
    }

    /// Reads a pointer, and returns its id too.
    pub(super) fn pointer(&mut self) -> Result<(u32, Pointer)> {
        let id = self.word()?;
        Ok((id, self.t.pointer(id)?))
    }

    /// Reads a texture, a storage image or a sampled image.
    pub(super) fn handle(&mut self) -> Result<Handle> {
        let id = self.word()?;
        Handle::read(self.t, id)
    }

    /// Casts an untyped pointer to this type. A typed pointer is returned as it is.
    pub(super) fn typed(&mut self, id: u32, mut pointer: Pointer, ty: Numeric) -> Pointer {
        let is_untyped = self
            .t
            .module
            .types
            .pointer(self.t.module.type_of(id))
            .is_some_and(|to| to.pointee == TypeRef::VOID);
        if let Some(mode) = self.t.b.shape(pointer.deref).mode().filter(|_| is_untyped) {
            pointer.deref =
                self.t.b.deref_cast(pointer.deref, mode, nir::Type::vector(ty.base, ty.components));
        }
        pointer
    }

    /// Reads a pointer through which a value of this type is accessed.
    pub(super) fn pointer_to(&mut self, ty: Numeric) -> Result<Pointer> {
        let (id, pointer) = self.pointer()?;
        let (pointer, b) = (self.typed(id, pointer, ty), self.b());
        let fits = b.shader().type_shape(b.shape(pointer.deref).pointee()) == Some(ty.shape());
        if fits { Ok(pointer) } else { Err(expected(id, "a pointer to the type that is accessed")) }
    }
}

/// The result.
impl Context<'_, '_> {
    /// Reads the ids of the result's type and of the result, unless they are already read.
    pub(super) fn result_ids(&mut self) -> Result {
        if !self.has_result_ids {
            [self.result_type, self.result] = self.words()?;
            self.has_result_ids = true;
        }
        Ok(())
    }

    /// The type of a result whose ids are read.
    pub(super) fn result_ty(&self) -> Result<TypeRef> {
        self.t.module.ty(self.result_type)
    }

    /// The type of a result whose ids are read, which must be a pointer type.
    pub(super) fn pointer_result(&self) -> Result<PointerType> {
        self.t.module.types.pointer(self.result_ty()?).ok_or_else(|| self.wrong_result("a pointer type"))
    }

    /// Reads the result's type, which must be a scalar or a vector, and its id.
    #[inline(always)]
    pub(super) fn result(&mut self) -> Result<Numeric> {
        self.result_ids()?;
        self.numeric_result()
    }

    /// The type of a result whose ids are read.
    pub(super) fn numeric_result(&self) -> Result<Numeric> {
        self.numeric(self.t.module.ty(self.result_type)?, self.result_type)
    }

    /// The type of the second member of a result whose ids are read.
    pub(super) fn second_member(&self) -> Result<Numeric> {
        let ty = self.t.module.ty(self.result_type)?;
        ensure!(
            self.t.module.types.length(ty) == Some(2),
            self.result_type => "is not a struct of two members"
        );
        self.numeric(self.t.module.types.part(ty, 1), self.result_type)
    }

    #[cold]
    pub(super) fn wrong_result(&self, what: &str) -> RawError {
        expected(self.result_type, what)
    }

    /// Gives the instructions that are built from now on the result's flags, for arithmetic on this type.
    pub(super) fn set_alu_flags(&mut self, base: BaseType) {
        self.t.use_float_flags_of(self.result, self.t.module.features.float_defaults.of(base));
    }

    /// Like [`set_alu_flags`](Self::set_alu_flags), for an instruction that works on several types. It keeps the
    /// flags of each.
    #[inline]
    pub(super) fn set_mixed_alu_flags(&mut self, bases: &[BaseType]) {
        let defaults = bases.iter().map(|&base| self.t.module.features.float_defaults.of(base)).collect();
        self.t.use_float_flags_of(self.result, defaults);
    }

    /// Whether the result is decorated `RelaxedPrecision`.
    pub(super) fn is_relaxed(&self) -> bool {
        self.t.module.ids.get(self.result).alu_flags.contains(AluFlags::RELAXED_PRECISION)
    }

    /// Whether the result is relaxed, and the driver wants such results computed in 16 bits.
    pub(super) fn wants_16_bits(&self) -> bool {
        self.t.module.options.switches.relaxed_precision_as_16_bit && self.is_relaxed()
    }

    pub(super) fn define(&mut self, value: Value) -> Result {
        self.t.define(self.result_type, self.result, value)
    }

    pub(super) fn define_pointer(&mut self, pointer: Pointer) -> Result {
        self.t.define_pointer(self.result_type, self.result, pointer)
    }

    pub(super) fn define_parts(&mut self, parts: &[Value]) -> Result {
        self.t.define_parts(self.result_type, self.result, parts)
    }

    /// Defines a scalar, a vector, or an array of scalars, from all its scalars.
    #[cold]
    pub(super) fn define_scalars(&mut self, scalars: &[Value]) -> Result {
        let Some((base, components)) = self.result_ty()?.as_numeric() else {
            return self.define_parts(scalars);
        };
        let fits = |&scalar: &Value| self.t.b.shape(scalar) == nir::Shape::scalar(base.bit_size());
        if scalars.len() != components.into() || !scalars.iter().all(fits) {
            return Err(self.wrong_result("the type of these components"));
        }
        let vector = self.b().vec(scalars);
        self.define(vector)
    }

    pub(super) fn define_undef(&mut self) -> Result {
        self.t.define_tree(self.t.module.ty(self.result_type)?, self.result, Tree::UNDEF)
    }
}
