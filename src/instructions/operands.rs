//! The methods of [`Context`] that read scalar and vector operands, with the checks that keep the IR valid.

use nir::{AluFlags, AluOp, AluSrc, BaseType, Value};

use super::context::{Context, expected};
use super::numeric::{Class, Numeric, NumericOperand};
use crate::error::Result;

impl Context<'_, '_> {
    /// Reads the result's type and id. The type must be a scalar or a vector of this class.
    #[inline(always)]
    pub(super) fn result_of(&mut self, class: Class) -> Result<Numeric> {
        let ty = self.result()?;
        if class.admits(ty.base) { Ok(ty) } else { Err(self.wrong_result(class.description())) }
    }

    /// Reads a scalar or a vector of this class.
    #[inline]
    pub(super) fn operand_of(&mut self, class: Class) -> Result<NumericOperand> {
        let number = self.numeric_operand()?;
        if class.admits(number.ty.base) { Ok(number) } else { Err(expected(number.id, class.description())) }
    }

    /// Reads an operand of this type.
    #[inline(always)]
    pub(super) fn operand(&mut self, ty: Numeric) -> Result<Value> {
        let number = self.numeric_operand()?;
        if number.ty.matches(ty) { Ok(number.value) } else { self.tolerate(number, ty) }
    }

    /// Reads `N` operands of this type.
    #[inline(always)]
    pub(super) fn operands<const N: usize>(&mut self, ty: Numeric) -> Result<[Value; N]> {
        let mut values = [self.operand(ty)?; N];
        for value in &mut values[1..] {
            *value = self.operand(ty)?;
        }
        Ok(values)
    }

    /// Reads `N` operands that all have the type of the first, which must be of this class.
    #[inline]
    pub(super) fn same_type_operands<const N: usize>(
        &mut self,
        class: Class,
    ) -> Result<(Numeric, [Value; N])> {
        let first = self.operand_of(class)?;
        let mut values = [first.value; N];
        for value in &mut values[1..] {
            *value = self.operand(first.ty)?;
        }
        Ok((first.ty, values))
    }

    /// Accepts an operand of the wrong type with a warning, if its meaning is still clear.
    #[cold]
    fn tolerate(&mut self, number: NumericOperand, ty: Numeric) -> Result<Value> {
        if number.ty.shape() == ty.shape() && number.ty.has_arithmetic() && ty.has_arithmetic() {
            self.t.module.warn("an integer stands for a float, or a float for an integer");
            return Ok(number.value);
        }
        if !number.ty.matches(ty.scalar()) {
            return Err(expected(number.id, "of the type that this operand must have"));
        }
        self.t.module.warn("a scalar stands where a vector is needed");
        Ok(self.b().swizzled(AluSrc::component(number.value, 0), ty.components))
    }

    /// Reads integers of any size, with this many components.
    pub(super) fn integers(&mut self, components: u8) -> Result<Value> {
        let number = self.operand_of(Class::Integer)?;
        self.operand_as(number, number.ty.with_components(components))
    }

    /// Checks that an operand that was already read has this type.
    pub(super) fn operand_as(&mut self, number: NumericOperand, ty: Numeric) -> Result<Value> {
        if number.ty.matches(ty) { Ok(number.value) } else { self.tolerate(number, ty) }
    }

    /// Reads an integer scalar of any size as an unsigned 32-bit one.
    pub(super) fn index(&mut self) -> Result<Value> {
        let value = self.integers(1)?;
        Ok(self.resized(AluOp::U2U, value, 32))
    }

    /// Reads a vector of floats or signed integers, and returns its first components, converted to 32 bits.
    pub(super) fn leading(&mut self, class: Class, components: u8) -> Result<Value> {
        let number = self.operand_of(class)?;
        self.leading_of(number, components)
    }

    /// Like [`leading`](Self::leading), for an operand that was already read.
    pub(super) fn leading_of(&mut self, number: NumericOperand, components: u8) -> Result<Value> {
        if number.ty.components < components {
            return Err(expected(number.id, "a vector with enough components for this image"));
        }
        let value = self.b().swizzled(number.value.into(), components);
        Ok(self.resized(if number.ty.base.is_float() { AluOp::F2F } else { AluOp::I2I }, value, 32))
    }

    /// Converts a value to a bit size. A constant is folded, because texel offsets and quad indices must stay
    /// constants.
    #[inline]
    pub(super) fn resized(&mut self, op: AluOp, value: Value, bit_size: u8) -> Value {
        let b = self.b();
        let shape = b.shape(value);
        if shape.bit_size() == bit_size {
            return value;
        }
        match b.as_const(value).and_then(|known| op.fold(shape.with_bit_size(bit_size), &[known.literal()])) {
            Some(folded) => b.constant(&folded),
            None => b.convert(op, value, bit_size),
        }
    }

    /// A whole handler: reads the result and `N` operands of the result's type, and defines the result as what
    /// `build` returns.
    #[inline]
    pub(super) fn map<const N: usize>(
        &mut self,
        class: Class,
        build: impl FnOnce(&mut nir::Builder<'_>, [Value; N]) -> Value,
    ) -> Result {
        let ty = self.result_of(class)?;
        let operands = self.operands(ty)?;
        self.compute(ty, operands, build)
    }

    /// Defines the result as what `build` makes of operands of type `ty`, under the result's flags. Floats of
    /// relaxed precision are computed in 16 bits if the driver asks for that.
    #[inline]
    pub(super) fn compute<const N: usize>(
        &mut self,
        ty: Numeric,
        operands: [Value; N],
        build: impl FnOnce(&mut nir::Builder<'_>, [Value; N]) -> Value,
    ) -> Result {
        self.set_alu_flags(ty.base);
        if self.wants_16_bits() && ty.base == BaseType::Float32 {
            return self.compute_in_16_bits(AluOp::F2F, operands, build);
        }
        let value = build(self.b(), operands);
        self.define(value)
    }

    /// Narrows the operands with `resize`, runs `build`, and widens its result again.
    #[cold]
    pub(super) fn compute_in_16_bits<const N: usize>(
        &mut self,
        resize: AluOp,
        operands: [Value; N],
        build: impl FnOnce(&mut nir::Builder<'_>, [Value; N]) -> Value,
    ) -> Result {
        let b = self.b();
        b.set_alu_flags(b.alu_flags() - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP);
        let operands = operands.map(|operand| b.convert(resize, operand, 16));
        let narrow = build(b, operands);
        let value = b.convert(resize, narrow, 32);
        self.define(value)
    }

    /// Converts a value to the size of the result's type `ty` with `op`, and defines the result as that.
    pub(super) fn define_resized(&mut self, op: AluOp, value: Value, ty: Numeric) -> Result {
        let value = self.resized(op, value, ty.bit_size());
        self.define(value)
    }
}
