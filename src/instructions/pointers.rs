//! Instructions that compute with pointers without accessing memory.

use nir::{Access, DerefKind, Mode, Shape, TypeKind, Value};

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::TypeRef;

pub(super) const HANDLERS: &[Row] = handlers! {
    ArrayLength => Validated(|cx| array_length(cx, false)),
    UntypedArrayLengthKHR => Validated(|cx| array_length(cx, true)),
    PtrDiff => Validated(difference),
    PtrEqual => Validated(|cx| compare(cx, true)),
    PtrNotEqual => Validated(|cx| compare(cx, false)),
    ConvertPtrToU | ConvertUToPtr => Validated(convert_address),
    BufferPointerEXT => Validated(buffer_pointer),
};

/// The stride for arithmetic on the pointer `id`, whose deref is `deref`. It is 0 where the size of the pointee counts.
pub(super) fn pointer_stride(t: &mut FunctionTranslator<'_>, id: u32, deref: Value) -> Result<u32> {
    let declared = t.module.types.pointer(t.module.type_of(id)).map_or(0, |pointer| pointer.stride);
    if t.b.shape(deref).mode() != Some(Mode::Shared) || t.module.is_kernel() {
        return Ok(declared);
    }
    let Some(strides) = t.module.implicit_shared_strides(t.b.shader()) else { return Ok(declared) };
    // The array itself is known if the pointer comes straight from an access chain.
    if let Some(DerefKind::Array(array, _)) = t.b.as_deref(deref).map(|deref| deref.kind())
        && let TypeKind::Array(array) = t.b.shader().type_kind(t.b.shape(array).pointee())
    {
        return Ok(array.stride());
    }
    let stride = strides.get(&t.b.shape(deref).pointee()).copied().unwrap_or(Some(0));
    stride.ok_or_else(|| error!(Unsupported, "%{id} may point into workgroup arrays with different strides"))
}

fn array_length(cx: &mut Context<'_, '_>, is_untyped: bool) -> Result {
    cx.result_ids()?;
    let block_type = if is_untyped { Some(cx.word()?) } else { None };
    let ([block, member], t) = (cx.words()?, &mut *cx.t);
    let mut block = t.pointer(block)?;
    if let Some(block_type) = block_type {
        block = t.retyped(block, t.module.ty(block_type)?);
    }
    let shader = t.b.shader();
    let kind =
        shader.member(t.b.shape(block.deref).pointee(), member).map(|member| shader.type_kind(member.ty()));
    ensure!(
        matches!(kind, Some(TypeKind::Array(_))),
        Invalid,
        "member {member} of the operand is not an array"
    );
    let array = t.b.deref_struct(block.deref, member);
    let length = t.b.deref_array_length(t.module.shape_of_type(cx.result_type)?, array, block.access);
    cx.define(length)
}

/// `OpPtrDiff`, which counts elements, or bytes between untyped pointers.
fn difference(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([a, b], t) = (cx.words()?, &mut *cx.t);
    let Some(ty) = t.module.types.pointer(t.module.type_of(a)) else { bail!(a => "is not a pointer") };
    let (mut first, second) = (t.pointer(a)?, t.pointer(b)?);
    let stride = if ty.pointee == TypeRef::VOID {
        first = t.retyped(first, TypeRef::VOID);
        1
    } else {
        pointer_stride(t, a, first.deref)?
    };
    let Some(second) = t.coerce(second.deref, t.b.shape(first.deref)) else {
        bail!(Invalid, "the operands have different types")
    };
    let difference =
        t.b.deref_difference(t.module.shape_of_type(cx.result_type)?, first.deref, second, stride);
    cx.define(difference)
}

/// Compares logical pointers as derefs, and physical ones as integers.
fn compare(cx: &mut Context<'_, '_>, wants_equal: bool) -> Result {
    cx.result_ids()?;
    let ([a, b], t) = (cx.words()?, &mut *cx.t);
    ensure!(t.module.types.pointer(t.module.type_of(a)).is_some(), a => "is not a pointer");
    t.use_flags_of(cx.result);
    let mut shape = t.module.types[t.module.type_of(a)].shape;
    if shape.is_pointer() {
        shape = t.operand(a)?.shape;
    }
    let (a, b) = (t.value_shaped(a, shape)?, t.value_shaped(b, shape)?);
    let equal = if shape.is_pointer() { t.b.deref_equal(Shape::BOOL, a, b) } else { t.b.ieq(a, b) };
    let value = if wants_equal { equal } else { t.b.inot(equal) };
    cx.define(value)
}

/// `OpConvertPtrToU` and `OpConvertUToPtr`. A physical pointer's value is its address, so only the size can change.
fn convert_address(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let operand = cx.word()?;
    let (value, shape) = (cx.t.value(operand)?, cx.t.module.shape_of_type(cx.result_type)?);
    ensure!(shape.is_bits(), cx.result_type => "is neither an integer nor a physical pointer");
    cx.t.use_flags_of(cx.result);
    let converted = cx.b().u2u(value, shape.bit_size());
    cx.define(converted)
}

/// `OpBufferPointerEXT`: a pointer to the buffer that a descriptor in a heap describes.
fn buffer_pointer(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (descriptor, target, t) = (cx.word()?, cx.pointer_result()?, &mut *cx.t);
    let Pointer { mut deref, access } = t.pointer(descriptor)?;
    let ty = t.b.shader_mut().add_type(TypeKind::BufferDescriptor(target.mode));
    if t.b.shape(deref).pointee() != ty {
        deref = t.b.deref_cast(deref, Mode::Uniform, ty);
    }
    let deref = t.b.deref_cast(deref, target.mode, t.module.types[target.pointee].ir);
    let access = t.module.inherited_access(cx.result, access & Access::NON_UNIFORM);
    cx.define_pointer(Pointer { deref, access })
}
