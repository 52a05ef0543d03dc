//! Instructions that compute with pointers and do not access memory.

use nir::{Shape, TypeKind};
use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Pointer, TypeRef};
use crate::words::Inst;

impl<'a> Translator<'a> {
    pub(crate) fn runtime_array_length(&mut self, inst: Inst<'a>) -> Result {
        let (result_type, result, block, member) = if inst.is(Op::ArrayLength) {
            let [result_type, result, block, member] = inst.first()?;
            (result_type, result, self.pointer(block)?, member)
        } else {
            let [result_type, result, block_type, block, member] = inst.first()?;
            let block = self.pointer(block)?;
            (result_type, result, self.retyped(block, self.ty(block_type)?), member)
        };
        let shader = self.b.shader();
        let kind = shader
            .member(self.b.shape(block.deref).pointee(), member)
            .map(|member| shader.type_kind(member.ty()));
        ensure!(
            matches!(kind, Some(TypeKind::Array(_))),
            Invalid,
            "member {member} of the operand is not an array"
        );
        let array = self.b.deref_struct(block.deref, member);
        let length = self.b.deref_array_length(self.shape_of_type(result_type)?, array, block.access);
        self.define(result_type, result, length)
    }

    /// `OpPtrDiff`, which counts elements, or bytes between untyped pointers.
    pub(crate) fn pointer_difference(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, a, b] = inst.first()?;
        let Some(ty) = self.types.pointer(self.type_of(a)) else { bail!(a => "is not a pointer") };
        let (mut first, second) = (self.pointer(a)?, self.pointer(b)?);
        let stride = if ty.pointee == TypeRef::VOID {
            first = self.retyped(first, TypeRef::VOID);
            1
        } else {
            self.pointer_stride(a, first.deref)?
        };
        let Some(second) = self.coerce(second.deref, self.b.shape(first.deref)) else {
            bail!(Invalid, "the operands have different types")
        };
        let difference =
            self.b.deref_difference(self.shape_of_type(result_type)?, first.deref, second, stride);
        self.define(result_type, result, difference)
    }

    /// `OpPtrEqual` and `OpPtrNotEqual`.
    pub(crate) fn compare_pointers(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, a, b] = inst.first()?;
        ensure!(self.types.pointer(self.type_of(a)).is_some(), a => "is not a pointer");
        self.use_flags_of(result);
        let mut shape = self.types[self.type_of(a)].shape;
        if shape.is_pointer() {
            shape = self.operand(a)?.shape;
        }
        let (a, b) = (self.value_shaped(a, shape)?, self.value_shaped(b, shape)?);
        let equal = if shape.is_pointer() { self.b.deref_equal(Shape::BOOL, a, b) } else { self.b.ieq(a, b) };
        let value = if inst.is(Op::PtrEqual) { equal } else { self.b.inot(equal) };
        self.define(result_type, result, value)
    }

    /// `OpConvertPtrToU` and `OpConvertUToPtr`. A physical pointer is its address.
    pub(crate) fn convert_address(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, operand] = inst.first()?;
        let (value, shape) = (self.value(operand)?, self.shape_of_type(result_type)?);
        ensure!(shape.is_bits(), result_type => "is neither an integer nor a physical pointer");
        self.use_flags_of(result);
        let converted = self.b.u2u(value, shape.bit_size());
        self.define(result_type, result, converted)
    }

    /// An `OpBitcast` from a pointer to a pointer. Returns whether it is one.
    #[inline]
    pub(crate) fn bitcast_pointer(&mut self, inst: Inst<'a>) -> Result<bool> {
        let [result_type, result, operand] = inst.first()?;
        let (Some(target), Some(_)) =
            (self.types.pointer(self.ty(result_type)?), self.types.pointer(self.type_of(operand)))
        else {
            return Ok(false);
        };
        let pointer = self.pointer(operand)?;
        let pointer = self.retyped(pointer, target.pointee);
        self.define_pointer(result_type, result, pointer).map(|()| true)
    }

    /// `OpBufferPointerEXT`: the buffer that a descriptor in a heap describes.
    pub(crate) fn buffer_pointer(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, descriptor] = inst.first()?;
        let Some(target) = self.types.pointer(self.ty(result_type)?) else {
            bail!(result_type => "is not a pointer type")
        };
        let Pointer { mut deref, access } = self.pointer(descriptor)?;
        let ty = self.b.shader_mut().add_type(TypeKind::BufferDescriptor(target.mode));
        if self.b.shape(deref).pointee() != ty {
            deref = self.b.deref_cast(deref, nir::Mode::Uniform, ty);
        }
        let deref = self.b.deref_cast(deref, target.mode, self.types[target.pointee].ir);
        let access = self.inherited_access(result, access & nir::Access::NON_UNIFORM);
        self.define_pointer(result_type, result, Pointer { deref, access })
    }
}
