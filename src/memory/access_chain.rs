//! Access chains, which become chains of derefs.

use nir::{Access, ArrayType, BaseType, Mode, Parts, Shape, TypeKind, Value};
use spirv::{Op, RawAccessChainOperands};

use super::aggregate::member_access;
use crate::fault::{Fault, Result};
use crate::translator::Translator;
use crate::values::{Operand, Pointer};
use crate::words::{Inst, split};

#[cold]
fn no_such_member(id: u32, index: u32) -> Fault {
    fault!(id => "is {index}, but the type that it indexes has no such member")
}

impl<'a> Translator<'a> {
    #[inline(always)]
    pub(crate) fn access_chain(&mut self, operands: &[u32]) -> Result {
        let ([result_type, result, base], indices) = split(operands)?;
        let Operand { value: deref, shape, access, .. } = self.operand(base)?;
        if !shape.is_pointer() {
            return self.chain_from_address(result_type, result, base, indices);
        }
        self.follow_chain(result_type, result, (Pointer { deref, access }, shape), indices)
    }

    #[cold]
    fn chain_from_address(&mut self, result_type: u32, result: u32, base: u32, indices: &[u32]) -> Result {
        let pointer = self.pointer(base)?;
        self.finish_chain(result_type, result, pointer, indices)
    }

    pub(crate) fn ptr_access_chain(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, base, element], indices) = inst.split()?;
        let pointer = self.pointer(base)?;
        let pointer = self.step_as_array(base, pointer, element)?;
        self.finish_chain(result_type, result, pointer, indices)
    }

    pub(crate) fn untyped_access_chain(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, base_type, base], mut indices) = inst.split()?;
        let pointer = self.pointer(base)?;
        let mut pointer = self.retyped(pointer, self.ty(base_type)?);
        if inst.is(Op::UntypedPtrAccessChainKHR) || inst.is(Op::UntypedInBoundsPtrAccessChainKHR) {
            pointer = self.step_as_array(base, pointer, crate::words::take(&mut indices)?)?;
        }
        self.finish_chain(result_type, result, pointer, indices)
    }

    /// Applies the `Element` operand, whose stride is on the type of `base`.
    fn step_as_array(&mut self, base: u32, mut pointer: Pointer, element: u32) -> Result<Pointer> {
        let (index, shape) = (self.scalar(element)?, self.b.shape(pointer.deref));
        ensure!(shape.pointee() != nir::Type::VOID, base => "points to no type");
        if self.b.const_bits(index) != Some(0) {
            let stride = self.pointer_stride(base, pointer.deref)?;
            if self.is_non_uniform(element) {
                pointer.access |= self.non_uniform_choice(shape);
            }
            pointer.deref = self.b.deref_ptr_as_array(pointer.deref, index, stride);
        }
        Ok(pointer)
    }

    #[inline(never)]
    fn finish_chain(&mut self, result_type: u32, result: u32, pointer: Pointer, indices: &[u32]) -> Result {
        self.follow_chain(result_type, result, (pointer, self.b.shape(pointer.deref)), indices)
    }

    #[inline(always)]
    fn follow_chain(
        &mut self,
        result_type: u32,
        result: u32,
        (mut pointer, mut shape): (Pointer, Shape),
        indices: &[u32],
    ) -> Result {
        for &index in indices {
            (pointer, shape) = self.step(pointer, shape, index)?;
        }
        let ty = self.ty(result_type)?;
        if self.types.pointer(ty).is_none() {
            return Err(self.ids.is_not(result_type, "a pointer type"));
        }
        if pointer.access.contains(Access::NON_UNIFORM) {
            pointer.access = self.non_uniform_chain(result, shape, pointer.access);
        }
        self.define_unchecked(result, ty, shape, pointer.deref)?.access |= pointer.access;
        Ok(())
    }

    #[cold]
    fn non_uniform_chain(&mut self, result: u32, shape: Shape, access: Access) -> Access {
        if self.b.shader().type_shape(shape.pointee()).is_some() {
            self.expect_non_uniform(result);
        }
        self.inherited_access(result, access)
    }

    /// Follows the IR's types, not the module's: only they know a matrix's layout.
    #[inline(always)]
    fn step(
        &mut self,
        Pointer { deref, mut access }: Pointer,
        shape: Shape,
        id: u32,
    ) -> Result<(Pointer, Shape)> {
        let (deref, shape) = match self.b.shader().parts(shape.pointee()) {
            Parts::Elements(element) => {
                let (index, shape) = (self.scalar(id)?, shape.with_pointee(element));
                if self.is_non_uniform(id) {
                    access |= self.non_uniform_choice(shape);
                }
                (self.b.deref_array_shaped(shape, deref, index), shape)
            }
            Parts::Members(members) => {
                let index = self.constant_u32(id)?;
                let Some(member) = members.get(index as usize) else { return Err(no_such_member(id, index)) };
                access |= member_access(member, shape);
                let shape = shape.with_pointee(member.ty());
                (self.b.deref_struct_shaped(shape, deref, index), shape)
            }
        };
        Ok((Pointer { deref, access }, shape))
    }

    /// `OpRawAccessChainNV`: a byte offset of `stride * index + offset`.
    pub(crate) fn raw_access_chain(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, base, stride, index, offset], rest) = inst.split()?;
        let flags =
            RawAccessChainOperands::from_bits_truncate(split::<1>(rest).map_or(0, |([flags], _)| flags));
        let Pointer { deref, mut access } = self.pointer(base)?;
        let Some(target) = self.types.pointer(self.ty(result_type)?) else {
            bail!(result_type => "is not a pointer type")
        };
        let mode =
            self.b.shape(deref).mode().filter(|mode| matches!(mode, Mode::Ssbo | Mode::Ubo | Mode::Global));
        let Some(mode) = mode else { bail!(base => "does not point to a buffer") };

        self.use_flags_of(result);
        let [stride, index, offset] = [self.word(stride)?, self.word(index)?, self.word(offset)?];
        let byte_array = ArrayType::new(nir::Type::scalar(BaseType::Uint8), 0).with_stride(1);
        let byte_array = self.b.shader_mut().add_type(TypeKind::Array(byte_array));
        let bytes = self.b.deref_cast(deref, mode, byte_array);
        let start = self.b.imul(index, stride);
        let mut position = self.b.iadd(start, offset);
        if flags.contains(RawAccessChainOperands::ROBUSTNESS_PER_ELEMENT_NV) && mode == Mode::Ssbo {
            // An element that is partly outside the buffer is all outside it.
            let size = self.b.deref_array_length(Shape::WORD, bytes, access);
            let whole_elements = self.b.udiv(size, stride);
            let is_inside = self.b.ult(index, whole_elements);
            position = self.b.bcsel(is_inside, position, size);
        }
        if mode == Mode::Global {
            // A deref's index is signed, but this offset is not.
            position = self.b.u2u(position, 64);
        }
        access.set(Access::BOUNDS_CHECKED, !flags.is_empty());
        let byte = Pointer { deref: self.b.deref_array(bytes, position), access };
        let pointer = self.retyped(byte, target.pointee);
        self.define_pointer(result_type, result, pointer)
    }

    fn word(&mut self, id: u32) -> Result<Value> {
        let value = self.scalar(id)?;
        Ok(self.b.u2u(value, 32))
    }
}
