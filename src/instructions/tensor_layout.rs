//! NVIDIA's tensor layouts and views, which say where the elements of a cooperative matrix lie in memory.
//!
//! Each is an array of words: its lists with an entry for each dimension, one after another, and then its scalars.

use nir::{Builder, Value};

use super::context::{Context, expected};
use super::dispatch::Row;
use crate::error::Result;
use crate::module::{LayoutType, Role, ViewType};

pub(super) const HANDLERS: &[Row] = handlers! {
    CreateTensorLayoutNV => Validated(create_layout),
    TensorLayoutSetDimensionNV => Validated(|cx| change_layout(cx, set_lengths)),
    TensorLayoutSetBlockSizeNV => Validated(|cx| change_layout(cx, |cx, layout| read_into(cx, &mut layout.block_sizes))),
    TensorLayoutSetStrideNV => Validated(|cx| change_layout(cx, |cx, layout| read_into(cx, &mut layout.strides))),
    TensorLayoutSliceNV => Validated(|cx| change_layout(cx, slice)),
    TensorLayoutSetClampValueNV =>
        Validated(|cx| change_layout(cx, |cx, layout| read_into(cx, std::slice::from_mut(&mut layout.clamp_value)))),
    CreateTensorViewNV => Validated(create_view),
    TensorViewSetDimensionNV => Validated(|cx| change_view(cx, set_view_lengths)),
    TensorViewSetStrideNV => Validated(|cx| change_view(cx, |cx, view| read_into(cx, &mut view.strides))),
    TensorViewSetClipNV => Validated(|cx| change_view(cx, |cx, view| read_into(cx, &mut view.clip))),
};

/// The state of a layout. Each list starts with the outermost dimension.
pub(super) struct Layout {
    pub(super) ty: LayoutType,
    pub(super) block_sizes: Vec<Value>,
    pub(super) lengths: Vec<Value>,
    /// They count blocks.
    pub(super) strides: Vec<Value>,
    /// The start and the size of the slice that is accessed.
    pub(super) offsets: Vec<Value>,
    pub(super) spans: Vec<Value>,
    pub(super) clamp_value: Value,
}

/// The state of a view.
pub(super) struct View {
    pub(super) ty: ViewType,
    pub(super) lengths: Vec<Value>,
    pub(super) strides: Vec<Value>,
    /// The first row and the number of rows that are accessed, and then the same for columns.
    pub(super) clip: Vec<Value>,
}

fn role_of(cx: &Context<'_, '_>, id: u32) -> Option<Role> {
    cx.t.module.types.role(cx.t.module.type_of(id))
}

/// Splits off the first `count` words.
fn take(words: &mut Vec<Value>, count: usize) -> Vec<Value> {
    words.drain(..count).collect()
}

impl Layout {
    pub(super) fn read(cx: &mut Context<'_, '_>) -> Result<Self> {
        let Some(Role::TensorLayout(ty)) = role_of(cx, cx.peek()) else {
            return Err(expected(cx.peek(), "a tensor layout"));
        };
        let mut words = cx.scalars()?;
        let [block_sizes, lengths, strides, offsets, spans] =
            std::array::from_fn(|_| take(&mut words, ty.dimensions));
        Ok(Self { ty, block_sizes, lengths, strides, offsets, spans, clamp_value: words[0] })
    }
}

impl View {
    pub(super) fn read(cx: &mut Context<'_, '_>) -> Result<Self> {
        let Some(Role::TensorView(ty)) = role_of(cx, cx.peek()) else {
            return Err(expected(cx.peek(), "a tensor view"));
        };
        let mut words = cx.scalars()?;
        let [lengths, strides] = std::array::from_fn(|_| take(&mut words, ty.dimensions));
        Ok(Self { ty, lengths, strides, clip: words })
    }
}

fn create_layout(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let Some(Role::TensorLayout(ty)) = role_of(cx, cx.result_type) else {
        return Err(cx.wrong_result("a tensor layout"));
    };
    let mut words = vec![cx.b().imm_u32(0); ty.words()];
    words[..ty.dimensions].fill(cx.b().imm_u32(1));
    cx.define_parts(&words)
}

fn create_view(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let Some(Role::TensorView(ty)) = role_of(cx, cx.result_type) else {
        return Err(cx.wrong_result("a tensor view"));
    };
    let (zero, all) = (cx.b().imm_u32(0), cx.b().imm_u32(u32::MAX));
    cx.define_parts(&[vec![zero; 2 * ty.dimensions], vec![zero, all, zero, all]].concat())
}

fn change_layout(
    cx: &mut Context<'_, '_>,
    change: fn(&mut Context<'_, '_>, &mut Layout) -> Result,
) -> Result {
    cx.result_ids()?;
    let mut layout = Layout::read(cx)?;
    change(cx, &mut layout)?;
    let Layout { block_sizes, lengths, strides, offsets, spans, clamp_value, .. } = layout;
    cx.define_parts(&[block_sizes, lengths, strides, offsets, spans, vec![clamp_value]].concat())
}

fn change_view(cx: &mut Context<'_, '_>, change: fn(&mut Context<'_, '_>, &mut View) -> Result) -> Result {
    cx.result_ids()?;
    let mut view = View::read(cx)?;
    change(cx, &mut view)?;
    cx.define_parts(&[view.lengths, view.strides, view.clip].concat())
}

/// Reads an operand for each entry.
fn read_into(cx: &mut Context<'_, '_>, entries: &mut [Value]) -> Result {
    entries.iter_mut().try_for_each(|entry| cx.index().map(|value| *entry = value))
}

/// The strides of a tensor of these lengths without gaps.
pub(super) fn dense_strides(b: &mut Builder<'_>, lengths: &[Value]) -> Vec<Value> {
    let mut strides = vec![b.imm_u32(1); lengths.len()];
    for axis in (1..lengths.len()).rev() {
        strides[axis - 1] = b.imul(strides[axis], lengths[axis]);
    }
    strides
}

fn set_lengths(cx: &mut Context<'_, '_>, layout: &mut Layout) -> Result {
    read_into(cx, &mut layout.lengths)?;
    let b = cx.b();
    let in_blocks = layout.lengths.iter().zip(&layout.block_sizes).map(|(&length, &block)| {
        let most_missing = b.iadd_imm(block, u32::MAX.into());
        let padded = b.iadd(length, most_missing);
        b.udiv(padded, block)
    });
    let in_blocks: Vec<Value> = in_blocks.collect();
    (layout.strides, layout.spans) = (dense_strides(b, &in_blocks), layout.lengths.clone());
    layout.offsets.fill(b.imm_u32(0));
    Ok(())
}

fn slice(cx: &mut Context<'_, '_>, layout: &mut Layout) -> Result {
    for (offset, span) in layout.offsets.iter_mut().zip(&mut layout.spans) {
        let further = cx.index()?;
        (*offset, *span) = (cx.b().iadd(*offset, further), cx.index()?);
    }
    Ok(())
}

fn set_view_lengths(cx: &mut Context<'_, '_>, view: &mut View) -> Result {
    read_into(cx, &mut view.lengths)?;
    view.strides = dense_strides(cx.b(), &view.lengths);
    Ok(())
}
