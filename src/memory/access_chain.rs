//! Access chains, which become chains of derefs.

use nir::{Access, ArrayType, BaseType, Mode, StructFlags, TypeKind, Value};
use spirv::{Op, RawAccessChainOperands};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::Pointer;
use crate::words::{Inst, split};

impl<'a> Translator<'a> {
    #[inline]
    pub(crate) fn access_chain(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, base], indices) = inst.split()?;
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
            let stride = self.types.pointer(self.type_of(base)).map_or(0, |pointer| pointer.stride);
            pointer.access |= self.non_uniform_index(element, shape.mode(), shape.pointee());
            pointer.deref = self.b.deref_ptr_as_array(pointer.deref, index, stride);
        }
        Ok(pointer)
    }

    #[inline(always)]
    fn finish_chain(
        &mut self,
        result_type: u32,
        result: u32,
        mut pointer: Pointer,
        indices: &[u32],
    ) -> Result {
        for &index in indices {
            pointer = self.step(pointer, index)?;
        }
        let ty = self.ty(result_type)?;
        ensure!(self.types.pointer(ty).is_some(), result_type => "is not a pointer type");
        let shape = self.b.shape(pointer.deref);
        if pointer.access.contains(Access::NON_UNIFORM)
            && self.b.shader().type_shape(shape.pointee()).is_some()
        {
            self.expect_non_uniform(result);
        }
        self.define_unchecked(result, ty, shape, pointer.deref)?.access |= pointer.access;
        Ok(())
    }

    /// Warns unless a result that an access will use, and that is made from something non-uniform, says so itself.
    #[cold]
    pub(crate) fn expect_non_uniform(&mut self, result: u32) {
        let switches = &self.options.switches;
        if !self.is_non_uniform(result) && !switches.non_uniform_textures && !switches.non_uniform_buffers {
            self.warn("NonUniform marks what the operand of an access is made from, but not that operand");
        }
    }

    /// Follows the IR's types, not the module's: only they know a matrix's layout.
    #[inline(always)]
    fn step(&mut self, Pointer { deref, access }: Pointer, index_id: u32) -> Result<Pointer> {
        let shape = self.b.shape(deref);
        if let Some(element) = self.b.shader().element_type(shape.pointee()) {
            let index = self.scalar(index_id)?;
            let access = access | self.non_uniform_index(index_id, shape.mode(), element);
            return Ok(Pointer { deref: self.b.deref_array(deref, index), access });
        }
        let index = self.constant_u32(index_id)?;
        let Some(member) = self.b.shader().member(shape.pointee(), index) else {
            bail!(index_id => "is {index}, but the type that it indexes has no such member");
        };
        let access = access | member.decorations().access();
        Ok(Pointer { deref: self.b.deref_struct(deref, index), access })
    }

    /// Producers mark the index instead of the access. That matters where it chooses a descriptor.
    #[inline(always)]
    fn non_uniform_index(&self, index: u32, mode: Option<Mode>, element: nir::Type) -> Access {
        let is_block = || {
            let shader = self.b.shader();
            matches!(shader.type_kind(shader.without_arrays(element)), TypeKind::Struct(s) if s.flags().contains(StructFlags::BLOCK))
        };
        let chooses_descriptor =
            || mode == Some(Mode::Uniform) || matches!(mode, Some(Mode::Ubo | Mode::Ssbo)) && is_block();
        if self.is_non_uniform(index) && chooses_descriptor() { Access::NON_UNIFORM } else { Access::empty() }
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

        self.use_flags_of(result, 0);
        let [stride, index, offset] = [self.word(stride)?, self.word(index)?, self.word(offset)?];
        let byte_array = ArrayType::new(nir::Type::scalar(BaseType::Uint8), 0).with_stride(1);
        let byte_array = self.b.shader_mut().add_type(TypeKind::Array(byte_array));
        let bytes = self.b.deref_cast(deref, mode, byte_array);
        let start = self.b.imul(index, stride);
        let mut position = self.b.iadd(start, offset);
        if flags.contains(RawAccessChainOperands::ROBUSTNESS_PER_ELEMENT_NV) && mode == Mode::Ssbo {
            // An element that is partly outside the buffer is all outside it.
            let size = self.b.deref_array_length(nir::Shape::WORD, bytes, access);
            let whole_elements = self.b.udiv(size, stride);
            let is_inside = self.b.ult(index, whole_elements);
            position = self.b.bcsel(is_inside, position, size);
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
