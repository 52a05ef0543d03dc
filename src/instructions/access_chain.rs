//! Access chains, which become chains of derefs.

use nir::{Access, ArrayType, BaseType, Mode, Parts, Shape, TypeKind};
use spirv::RawAccessChainOperands;

use super::context::Context;
use super::dispatch::Row;
use super::pointers::pointer_stride;
use crate::error::{RawError, Result};
use crate::function::{FunctionTranslator, Pointer};
use crate::memory;

pub(super) const HANDLERS: &[Row] = handlers! {
    AccessChain | InBoundsAccessChain => SelfChecked(access_chain),
    PtrAccessChain | InBoundsPtrAccessChain => Validated(ptr_access_chain),
    UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => Validated(|cx| untyped_access_chain(cx, false)),
    UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR =>
        Validated(|cx| untyped_access_chain(cx, true)),
    RawAccessChainNV => Validated(raw_access_chain),
};

fn access_chain(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (_, pointer) = cx.pointer()?;
    finish_chain(cx, pointer)
}

fn ptr_access_chain(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let [base, element] = cx.words()?;
    let pointer = cx.t.pointer(base)?;
    let pointer = step_as_array(cx.t, base, pointer, element)?;
    finish_chain(cx, pointer)
}

fn untyped_access_chain(cx: &mut Context<'_, '_>, has_element: bool) -> Result {
    cx.result_ids()?;
    let (base_type, (base, pointer)) = (cx.word()?, cx.pointer()?);
    let mut pointer = cx.t.retyped(pointer, cx.t.module.ty(base_type)?);
    if has_element {
        let element = cx.word()?;
        pointer = step_as_array(cx.t, base, pointer, element)?;
    }
    finish_chain(cx, pointer)
}

/// Applies the `Element` operand, which indexes the pointer `base` as if it pointed into an array.
fn step_as_array(
    t: &mut FunctionTranslator<'_>,
    base: u32,
    mut pointer: Pointer,
    element: u32,
) -> Result<Pointer> {
    let (index, shape) = (t.scalar(element)?, t.b.shape(pointer.deref));
    ensure!(shape.pointee() != nir::Type::VOID, base => "points to no type");
    if t.b.const_bits(index) != Some(0) {
        let stride = pointer_stride(t, base, pointer.deref)?;
        if t.module.is_non_uniform(element) {
            pointer.access |= non_uniform_choice(t, shape);
        }
        pointer.deref = t.b.deref_ptr_as_array(pointer.deref, index, stride);
    }
    Ok(pointer)
}

/// Reads the remaining operands as indices, and defines the result.
#[inline(never)]
fn finish_chain(cx: &mut Context<'_, '_>, pointer: Pointer) -> Result {
    let indices = cx.remaining();
    follow_chain(cx.t, [cx.result_type, cx.result], pointer, cx.t.b.shape(pointer.deref), indices)
}

/// Defines a result as the pointer that `indices` reach from `pointer`, whose deref has this shape.
#[inline(always)]
pub(super) fn follow_chain(
    t: &mut FunctionTranslator<'_>,
    [result_type, result]: [u32; 2],
    mut pointer: Pointer,
    mut shape: Shape,
    indices: &[u32],
) -> Result {
    for &index in indices {
        (pointer, shape) = step(t, pointer, shape, index)?;
    }
    let ty = t.module.ty(result_type)?;
    if t.module.types.pointer(ty).is_none() {
        return Err(t.module.ids.is_not(result_type, "a pointer type"));
    }
    if pointer.access.contains(Access::NON_UNIFORM) {
        pointer.access = non_uniform_chain(t, result, shape, pointer.access);
    }
    t.define_with_access(result, ty, shape, pointer.deref, pointer.access)
}

/// Applies one index. It follows the IR's types and not SPIR-V's, because only the IR's include a matrix's layout.
#[inline(always)]
fn step(
    t: &mut FunctionTranslator<'_>,
    Pointer { deref, mut access }: Pointer,
    shape: Shape,
    id: u32,
) -> Result<(Pointer, Shape)> {
    let (deref, shape) = match t.b.shader().parts(shape.pointee()) {
        Parts::Elements(element) => {
            let (index, shape) = (t.scalar(id)?, shape.with_pointee(element));
            if t.module.is_non_uniform(id) {
                access |= non_uniform_choice(t, shape);
            }
            (t.b.deref_array_shaped(shape, deref, index), shape)
        }
        Parts::Members(members) => {
            let index = t.module.constant_u32(id)?;
            let Some(member) = members.get(index as usize) else { return Err(no_such_member(id, index)) };
            access |= memory::member_access(member, shape);
            let shape = shape.with_pointee(member.ty());
            (t.b.deref_struct_shaped(shape, deref, index), shape)
        }
    };
    Ok((Pointer { deref, access }, shape))
}

#[cold]
fn no_such_member(id: u32, index: u32) -> RawError {
    error!(id => "is {index}, but the type that it indexes has no such member")
}

/// The flag for an element that a non-uniform index chooses. Many producers decorate only the index, and that matters
/// where the element is a descriptor.
#[cold]
fn non_uniform_choice(t: &FunctionTranslator<'_>, element: Shape) -> Access {
    if nir::frontend::chooses_descriptor(t.b.shader(), element) {
        Access::NON_UNIFORM
    } else {
        Access::empty()
    }
}

/// The flags of a chain through something non-uniform. One that ends at a scalar or a vector is the operand of an
/// access, so it should have been decorated itself.
#[cold]
fn non_uniform_chain(t: &mut FunctionTranslator<'_>, result: u32, shape: Shape, access: Access) -> Access {
    if t.b.shader().type_shape(shape.pointee()).is_some() {
        t.module.expect_non_uniform(result);
    }
    t.module.inherited_access(result, access)
}

/// `OpRawAccessChainNV`: a byte offset of `stride * index + offset` into a buffer.
fn raw_access_chain(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let [base, stride, index, offset] = cx.words()?;
    let flags = RawAccessChainOperands::from_bits_truncate(cx.optional_word().unwrap_or(0));
    let (Pointer { deref, mut access }, target) = (cx.t.pointer(base)?, cx.pointer_result()?);
    let Some(mode @ (Mode::Ssbo | Mode::Ubo | Mode::Global)) = cx.t.b.shape(deref).mode() else {
        bail!(base => "does not point to a buffer")
    };

    cx.t.use_flags_of(cx.result);
    let mut word = |id| cx.t.scalar(id).map(|value| cx.t.b.u2u(value, 32));
    let ([stride, index, offset], b) = ([word(stride)?, word(index)?, word(offset)?], cx.b());
    let byte_array = ArrayType::new(nir::Type::scalar(BaseType::Uint8), 0).with_stride(1);
    let byte_array = b.shader_mut().add_type(TypeKind::Array(byte_array));
    let bytes = b.deref_cast(deref, mode, byte_array);
    let start = b.imul(index, stride);
    let mut position = b.iadd(start, offset);
    if flags.contains(RawAccessChainOperands::ROBUSTNESS_PER_ELEMENT_NV) && mode == Mode::Ssbo {
        // An element that is partly outside the buffer counts as wholly outside it.
        let size = b.deref_array_length(Shape::WORD, bytes, access);
        let whole_elements = b.udiv(size, stride);
        let is_inside = b.ult(index, whole_elements);
        position = b.bcsel(is_inside, position, size);
    }
    if mode == Mode::Global {
        // A deref's index is signed, but this offset is not.
        position = b.u2u(position, 64);
    }
    access.set(Access::BOUNDS_CHECKED, !flags.is_empty());
    let byte = Pointer { deref: b.deref_array(bytes, position), access };
    let pointer = cx.t.retyped(byte, target.pointee);
    cx.define_pointer(pointer)
}
