//! One instruction as its handler sees it: operands that are read in order, and a result to define.

use nir::{AluFlags, BaseType, Builder, Value};

use super::numeric::{Number, Numeric};
use crate::fault::{Fault, Result};
use crate::translator::Translator;
use crate::values::{Pointer, Tree, TypeRef};
use crate::words;

pub(super) struct Context<'t, 'a> {
    pub(super) t: &'t mut Translator<'a>,
    /// The operands that are not read yet.
    pub(super) rest: &'a [u32],
    /// The ids of the result's type and of the result, once they are read.
    pub(super) result_type: u32,
    pub(super) result: u32,
    /// Whether those were read along with an `OpExtInst`'s set and number.
    is_extended: bool,
}

/// The fault of an operand that is not what the instruction needs.
#[cold]
pub(super) fn expected(id: u32, what: &str) -> Fault {
    fault!(id => "is not {what}")
}

#[cold]
pub(super) fn invalid(why: &str) -> Fault {
    fault!(Invalid, "{why}")
}

#[cold]
pub(super) fn unsupported(what: &str) -> Fault {
    fault!(Unsupported, "{what} is not supported")
}

/// Words.
impl<'t, 'a> Context<'t, 'a> {
    #[inline(always)]
    pub(super) fn new(t: &'t mut Translator<'a>, operands: &'a [u32]) -> Self {
        t.b.set_alu_flags(AluFlags::empty());
        Self { t, rest: operands, result_type: 0, result: 0, is_extended: false }
    }

    /// The context of an `OpExtInst`, with the operands after its number.
    #[inline(always)]
    pub(super) fn extended(
        t: &'t mut Translator<'a>,
        result_type: u32,
        result: u32,
        operands: &'a [u32],
    ) -> Self {
        Self { result_type, result, is_extended: true, ..Self::new(t, operands) }
    }

    #[inline(always)]
    pub(super) fn b(&mut self) -> &mut Builder<'a> {
        &mut self.t.b
    }

    #[inline(always)]
    pub(super) fn word(&mut self) -> Result<u32> {
        words::take(&mut self.rest)
    }

    #[inline]
    pub(super) fn optional_word(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    /// The next word, which stays unread, or 0.
    #[inline(always)]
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
        self.t.constant_u32(id)
    }

    /// Reads a scalar or a vector.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Result<Number> {
        let id = self.word()?;
        let entry = self.t.operand(id)?;
        Ok(Number { id, value: entry.value, ty: self.numeric(entry.ty, id)? })
    }

    /// A type that must be a scalar or a vector, as `id` has or declares it.
    #[inline(always)]
    pub(super) fn numeric(&self, ty: TypeRef, id: u32) -> Result<Numeric> {
        match ty.as_numeric() {
            Some((base, components)) => Ok(Numeric::new(base, components)),
            None => Err(self.t.ids.is_not(id, "a scalar or a vector")),
        }
    }

    /// One part of an aggregate, which must be a scalar or a vector.
    pub(super) fn part(&mut self, id: u32, index: u32) -> Result<Number> {
        let value = self.t.part_value(id, index)?;
        Ok(Number { id, value, ty: self.numeric(self.t.types.part(self.t.type_of(id), index), id)? })
    }

    /// Reads a pointer, and gives its id too.
    pub(super) fn pointer(&mut self) -> Result<(u32, Pointer)> {
        let id = self.word()?;
        Ok((id, self.t.pointer(id)?))
    }

    /// Casts an untyped pointer to this type, and leaves any other as it is.
    pub(super) fn typed(&mut self, id: u32, mut pointer: Pointer, ty: Numeric) -> Pointer {
        let is_untyped =
            self.t.types.pointer(self.t.type_of(id)).is_some_and(|to| to.pointee == TypeRef::VOID);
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
    /// Reads the result's type and id.
    #[inline(always)]
    pub(super) fn result_ids(&mut self) -> Result {
        if !self.is_extended {
            ([self.result_type, self.result], self.rest) = words::split(self.rest)?;
        }
        Ok(())
    }

    /// Reads the result's type, which must be a scalar or a vector, and its id.
    #[inline(always)]
    pub(super) fn result(&mut self) -> Result<Numeric> {
        self.result_ids()?;
        self.numeric_result()
    }

    /// The type of a result whose ids are read.
    #[inline(always)]
    pub(super) fn numeric_result(&self) -> Result<Numeric> {
        self.numeric(self.t.ty(self.result_type)?, self.result_type)
    }

    /// The type of the second member of a result whose ids are read.
    pub(super) fn second_member(&self) -> Result<Numeric> {
        let ty = self.t.ty(self.result_type)?;
        ensure!(self.t.types.length(ty) == Some(2), self.result_type => "is not a struct of two members");
        self.numeric(self.t.types.part(ty, 1), self.result_type)
    }

    #[cold]
    pub(super) fn wrong_result(&self, what: &str) -> Fault {
        expected(self.result_type, what)
    }

    /// Gives what is built from now on the result's flags, for arithmetic on this type.
    #[inline(always)]
    pub(super) fn set_alu_flags(&mut self, base: BaseType) {
        self.t.use_float_flags_of(self.result, self.t.module.float_defaults.of(base));
    }

    /// The same for an instruction whose operands and result have several types. It keeps what any of them demands.
    #[inline]
    pub(super) fn set_mixed_alu_flags(&mut self, bases: &[BaseType]) {
        let defaults = bases.iter().map(|&base| self.t.module.float_defaults.of(base)).collect();
        self.t.use_float_flags_of(self.result, defaults);
    }

    /// Whether 16 bits of precision are enough for the result.
    #[inline(always)]
    pub(super) fn is_relaxed(&self) -> bool {
        self.t.ids.get(self.result).alu_flags.contains(AluFlags::RELAXED_PRECISION)
    }

    /// Whether the result is to be computed in 16 bits.
    #[inline(always)]
    pub(super) fn wants_16_bits(&self) -> bool {
        self.t.options.switches.relaxed_precision_as_16_bit && self.is_relaxed()
    }

    #[inline(always)]
    pub(super) fn define(&mut self, value: Value) -> Result {
        self.t.define(self.result_type, self.result, value)
    }

    pub(super) fn define_parts(&mut self, parts: &[Value]) -> Result {
        self.t.define_parts(self.result_type, self.result, parts)
    }

    pub(super) fn define_undef(&mut self) -> Result {
        self.t.define_tree(self.t.ty(self.result_type)?, self.result, Tree::UNDEF)
    }
}
