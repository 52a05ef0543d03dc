//! Loads and stores of cooperative matrices through a [tensor layout](super::tensor_layout).
//!
//! Each invocation works out where each of its elements lies, by the steps of `SPV_NV_cooperative_matrix2`, and accesses
//! it with a plain load or store, or calls the function that decodes it.

use nir::{Access, AluFlags, Builder, DerefKind, Mode, Shape, TypeKind, Value};
use spirv::{TensorAddressingOperands as Operands, TensorClampMode as Clamp};

use super::call::{call_with, find_callee};
use super::context::{Context, expected, unsupported};
use super::cooperative::Cooperative;
use super::dispatch::Row;
use super::per_element::{Element, for_each_element};
use super::tensor_layout::{Layout, View, dense_strides};
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};

pub(super) const HANDLERS: &[Row] = handlers! {
    CooperativeMatrixLoadTensorNV => Validated(load),
    CooperativeMatrixStoreTensorNV => Validated(store),
};

/// The operands that loads and stores share.
struct Addressing {
    layout: Layout,
    view: Option<View>,
    access: Access,
    /// The id of the function that decodes an element.
    decoder: Option<u32>,
}

/// Where an element lies in the tensor.
struct Position {
    /// It counts blocks from the pointer.
    index: Value,
    block: Vec<Value>,
    in_block: Vec<Value>,
    /// Whether it lies in the tensor, if the clamp mode asks that.
    is_inside: Option<Value>,
}

impl Addressing {
    fn read(cx: &mut Context<'_, '_>, pointer: Pointer) -> Result<Self> {
        let (layout, access) = (Layout::read(cx)?, pointer.access | cx.memory_operands()?.access);
        let mask =
            Operands::from_bits(cx.word()?).ok_or_else(|| unsupported("this tensor addressing operand"))?;
        let (id, view) =
            (cx.peek(), mask.contains(Operands::TENSOR_VIEW).then(|| View::read(cx)).transpose()?);
        if view
            .as_ref()
            .is_some_and(|view| !view.ty.has_dimensions && view.ty.dimensions != layout.ty.dimensions)
        {
            return Err(expected(id, "a view with the dimensions of the layout"));
        }
        let decoder = mask.contains(Operands::DECODE_FUNC).then(|| cx.word()).transpose()?;
        cx.b().set_alu_flags(AluFlags::empty());
        Ok(Self { layout, view, access, decoder })
    }

    /// Builds a loop that visits each element that the view does not clip.
    fn for_each<'a>(
        &self,
        t: &mut FunctionTranslator<'a>,
        (matrix, clamp): (Cooperative, Clamp),
        visit: impl FnOnce(&mut FunctionTranslator<'a>, Element, Position) -> Result,
    ) -> Result {
        for_each_element(t, matrix, |t, element| {
            let columns = t.b.imm_u32(matrix.ty.columns());
            let Some(view) = &self.view else {
                let index = linear(&mut t.b, element.row, columns, element.column);
                let position = self.position(&mut t.b, index, clamp);
                return visit(t, element, position);
            };
            let [(row, has_row), (column, has_column)] =
                [(element.row, 0), (element.column, 2)].map(|(at, first)| {
                    let (start, count) = (view.clip[first], view.clip[first + 1]);
                    let (within, has_started) = (t.b.isub(at, start), t.b.uge(at, start));
                    let is_before_end = t.b.ult(within, count);
                    (within, t.b.iand(has_started, is_before_end))
                });
            let is_kept = t.b.iand(has_row, has_column);
            let node = t.b.push_if(is_kept);
            let width = t.b.umin(columns, view.clip[3]);
            let in_view = linear(&mut t.b, row, width, column);
            let index = self.through_view(&mut t.b, view, in_view);
            let position = self.position(&mut t.b, index, clamp);
            visit(t, element, position)?;
            t.b.pop_if(node);
            Ok(())
        })
    }

    /// Turns an index in the view's permuted dimensions into one in the slice.
    fn through_view(&self, b: &mut Builder<'_>, view: &View, mut index: Value) -> Value {
        let (lengths, strides) = match view.ty.has_dimensions {
            true => (&view.lengths, view.strides.clone()),
            false => (&self.layout.spans, dense_strides(b, &self.layout.spans)),
        };
        let innermost_first = view.ty.permutation[..view.ty.dimensions].iter().rev();
        innermost_first.fold(b.imm_u32(0), |sum, &axis| {
            let coordinate = split_off(b, &mut index, lengths[axis]);
            linear(b, coordinate, strides[axis], sum)
        })
    }

    /// The position of the element at an index in the slice.
    fn position(&self, b: &mut Builder<'_>, mut index: Value, clamp: Clamp) -> Position {
        let layout = &self.layout;
        let mut position =
            Position { index: b.imm_u32(0), block: Vec::new(), in_block: Vec::new(), is_inside: None };
        for axis in (0..layout.ty.dimensions).rev() {
            let in_slice = split_off(b, &mut index, layout.spans[axis]);
            let (unclamped, length) = (b.iadd(in_slice, layout.offsets[axis]), layout.lengths[axis]);
            if clamp == Clamp::Constant {
                // A negative coordinate is a large unsigned one.
                let is_inside = b.ult(unclamped, length);
                position.is_inside =
                    Some(position.is_inside.map_or(is_inside, |others| b.iand(others, is_inside)));
            }
            let mut block = clamped(b, unclamped, length, clamp);
            position.in_block.insert(0, split_off(b, &mut block, layout.block_sizes[axis]));
            position.block.insert(0, block);
            position.index = linear(b, block, layout.strides[axis], position.index);
        }
        position
    }
}

/// `outer * stride + inner`.
fn linear(b: &mut Builder<'_>, outer: Value, stride: Value, inner: Value) -> Value {
    let skipped = b.imul(outer, stride);
    b.iadd(skipped, inner)
}

/// Divides the index by a length, and returns the remainder.
fn split_off(b: &mut Builder<'_>, index: &mut Value, length: Value) -> Value {
    let remainder = b.umod(*index, length);
    *index = b.udiv(*index, length);
    remainder
}

/// Brings a signed coordinate into the tensor, if the mode does that.
fn clamped(b: &mut Builder<'_>, at: Value, length: Value, clamp: Clamp) -> Value {
    if matches!(clamp, Clamp::Undefined | Clamp::Constant) {
        return at;
    }
    let (zero, last) = (b.imm_u32(0), b.iadd_imm(length, u32::MAX.into()));
    match clamp {
        Clamp::ClampToEdge => {
            let not_negative = b.imax(at, zero);
            b.imin(not_negative, last)
        }
        Clamp::Repeat => b.imod(at, length),
        _ => {
            // The period is 0 for a length of 1, whose only coordinate is 0.
            let (twice, one) = (b.iadd(last, last), b.imm_u32(1));
            let period = b.umax(twice, one);
            let forwards = b.imod(at, period);
            let backwards = b.isub(twice, forwards);
            b.umin(forwards, backwards)
        }
    }
}

/// Gives a function that makes the pointer to the element at an index from `first`, whatever that points to.
fn elements(
    b: &mut Builder<'_>,
    first: Value,
    matrix: Cooperative,
) -> impl Fn(&mut Builder<'_>, Value) -> Value + use<> {
    let (shape, element) = (b.shape(first), matrix.element().shape());
    let bytes = u32::from(element.bit_size() / 8);
    let is_dense = |array: Value| matches!(b.shader().type_kind(b.shape(array).pointee()), TypeKind::Array(array) if [0, bytes].contains(&array.stride()));
    // Indexing the array itself needs no pointer arithmetic, which SPIR-V has only for some memory.
    let in_array = match b.as_deref(first).map(|deref| deref.kind()) {
        Some(DerefKind::Array(array, start)) if b.shader().type_shape(shape.pointee()) == Some(element) => {
            Some((array, start)).filter(|_| is_dense(array))
        }
        _ => None,
    };
    move |b, index| {
        let mode = shape.mode().unwrap_or(Mode::Global);
        // A deref's index is signed, but this one is not.
        let index = if mode == Mode::Global { b.u2u(index, 64) } else { index };
        let Some((array, start)) = in_array else {
            let cast = b.deref_cast(first, mode, nir::Type::scalar(matrix.ty.base()));
            return b.deref_ptr_as_array(cast, index, bytes);
        };
        let bit_size = b.shape(index).bit_size().max(b.shape(start).bit_size());
        let (start, index) = (b.i2i(start, bit_size), b.u2u(index, bit_size));
        let sum = b.iadd(start, index);
        b.deref_array(array, sum)
    }
}

/// The device address of a pointer that is passed to a decoding function, and the size of the blocks that it decodes.
fn encoded_blocks(t: &mut FunctionTranslator<'_>, pointer: Pointer, decoder: u32) -> Result<(Value, u64)> {
    let parameter = find_callee(t, decoder)?.2.first().map(|&id| t.module.ty(id)).transpose()?;
    let block =
        parameter.and_then(|ty| t.module.types.pointer(ty)).filter(|block| block.mode == Mode::Global);
    let Some(block) = block else { bail!(decoder => "does not take a device address") };
    let is_buffer = matches!(t.b.shape(pointer.deref).mode(), Some(Mode::Ssbo | Mode::Global));
    ensure!(is_buffer, Invalid, "only a matrix in a storage buffer can be decoded");
    let size = t.layouts()?.padded_size(t.module.types[block.pointee].ir);
    Ok((t.b.deref_address(Shape::scalar(64), pointer.deref), size))
}

fn load(cx: &mut Context<'_, '_>) -> Result {
    let (result, (_, pointer)) = (cx.cooperative_result()?, cx.pointer()?);
    let (old, addressing) = (cx.cooperative()?.like(&result)?, Addressing::read(cx, pointer)?);
    let (t, shape) = (&mut *cx.t, result.element().shape());
    if addressing.view.is_some() {
        t.b.copy_deref(result.deref, old, Access::empty(), Access::empty());
    }
    let blocks = addressing.decoder.map(|decoder| encoded_blocks(t, pointer, decoder)).transpose()?;
    let element_at = elements(&mut t.b, pointer.deref, result);
    addressing.for_each(t, (result, addressing.layout.ty.clamp), |t, element, position| {
        let node = position.is_inside.map(|is_inside| t.b.push_if(is_inside));
        let value = match addressing.decoder.zip(blocks) {
            Some((decoder, (start, size))) => {
                let (index, size) = (t.b.u2u(position.index, 64), t.b.imm(size, 64));
                let address = linear(&mut t.b, index, size, start);
                call_with(t, decoder, shape, &[vec![address], position.block, position.in_block].concat())?
            }
            None => {
                let place = element_at(&mut t.b, position.index);
                t.b.load_deref(shape, place, addressing.access, 0)
            }
        };
        element.store(t, result.deref, value);
        if let Some(node) = node {
            t.b.push_else(node);
            let bits = t.b.u2u(addressing.layout.clamp_value, shape.bit_size());
            element.store(t, result.deref, bits);
            t.b.pop_if(node);
        }
        Ok(())
    })?;
    cx.define(result.deref)
}

fn store(cx: &mut Context<'_, '_>) -> Result {
    let ((_, pointer), matrix) = (cx.pointer()?, cx.cooperative()?);
    let addressing = Addressing::read(cx, pointer)?;
    ensure!(addressing.decoder.is_none(), Invalid, "a store cannot have a decoding function");
    // Every mode that defines a store outside the tensor discards it.
    let clamp =
        if addressing.layout.ty.clamp == Clamp::Undefined { Clamp::Undefined } else { Clamp::Constant };
    let element_at = elements(cx.b(), pointer.deref, matrix);
    addressing.for_each(cx.t, (matrix, clamp), |t, element, position| {
        let node = position.is_inside.map(|is_inside| t.b.push_if(is_inside));
        let (place, value) = (element_at(&mut t.b, position.index), element.load(t, matrix.deref));
        t.b.store_deref(place, value, addressing.access, 0);
        node.into_iter().for_each(|node| t.b.pop_if(node));
        Ok(())
    })
}
