//! Accesses to storage images, input attachments and tile images. [`handles`](crate::handles) explains their
//! operands.

use nir::{AluOp, BaseType, ImageDim, IntrinsicOp, Mode, Shape, TexOp, TexSrc, Value};
use spirv::Op;

use super::context::{Context, expected, invalid};
use super::dispatch::Row;
use super::image_operands::{self, TexelResult, TexelUse, resize_op};
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::handles::Handle;
use crate::memory;
use crate::module::Kind;
use crate::words::Inst;

/// One texel of a storage image.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    pub(super) handle: Handle,
    pub(super) coord: Value,
    pub(super) sample: Value,
}

pub(super) const HANDLERS: &[Row] = handlers! {
    ImageRead => Validated(|cx| read(cx, false)),
    ImageSparseRead => Validated(|cx| read(cx, true)),
    ImageWrite => Validated(write),
    ImageTexelPointer | UntypedImageTexelPointerEXT => Validated(texel_pointer),
    ImageSparseTexelsResident => Validated(is_resident),
    ImageQueryFormat => Validated(|cx| query_channels(cx, IntrinsicOp::IMAGE_DEREF_FORMAT)),
    ImageQueryOrder => Validated(|cx| query_channels(cx, IntrinsicOp::IMAGE_DEREF_ORDER)),
    ColorAttachmentReadEXT => Validated(read_tile_color),
    DepthAttachmentReadEXT => Validated(|cx| read_tile(cx, Class::Float, IntrinsicOp::LOAD_TILE_DEPTH)),
    StencilAttachmentReadEXT => Validated(|cx| read_tile(cx, Class::Integer, IntrinsicOp::LOAD_TILE_STENCIL)),
};

fn storage(handle: Handle) -> Result<Handle> {
    if handle.is_storage { Ok(handle) } else { Err(expected(handle.id, "a storage image")) }
}

/// Reads a storage image and a coordinate in it.
fn image_and_coord(cx: &mut Context<'_, '_>) -> Result<(Handle, Value)> {
    let handle = storage(cx.handle()?)?;
    Ok((handle, cx.leading(Class::Integer, handle.image.texel_coordinates())?))
}

/// Reads the image operands. Also returns the sample and the level, each of which is 0 if it is not given.
fn sample_and_level(cx: &mut Context<'_, '_>, handle: &Handle) -> Result<(TexelUse, Value, Value)> {
    let (mut sample, mut level, mut is_unsuitable) = (None, None, false);
    let mut texel = image_operands::read(cx, handle.image, Class::Integer, |role, value| match role {
        TexSrc::MsIndex => sample = Some(value).filter(|_| handle.image.multisampled()),
        TexSrc::Lod => level = Some(value),
        _ => is_unsuitable = true,
    })?;
    if is_unsuitable {
        return Err(invalid("an image operand does not suit a storage image"));
    }
    texel.access |= handle.access;
    let zero = cx.b().imm_u32(0);
    Ok((texel, sample.unwrap_or(zero), level.unwrap_or(zero)))
}

fn read(cx: &mut Context<'_, '_>, is_sparse: bool) -> Result {
    let result = TexelResult::read(cx, is_sparse)?;
    let (handle, coord) = image_and_coord(cx)?;
    let (texel, sample, level) = sample_and_level(cx, &handle)?;
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let base = result.access_base(texel, handle.image);
    let load = if is_sparse { nir::Builder::image_deref_sparse_load } else { nir::Builder::image_deref_load };
    let shape = result.access_shape(base, result.ty.components);
    let loaded = load(cx.b(), shape, handle.deref, coord, sample, level, handle.image, texel.access, base);
    result.define(cx, loaded, base)
}

fn write(cx: &mut Context<'_, '_>) -> Result {
    let ((handle, coord), data) = (image_and_coord(cx)?, cx.numeric_operand()?);
    if data.ty.components > 4 || !data.ty.has_arithmetic() {
        return Err(expected(data.id, "a texel of up to four floats or integers"));
    }
    let (texel, sample, level) = sample_and_level(cx, &handle)?;
    let (b, base) = (cx.b(), texel.base(handle.image, data.ty.base));
    if !handle.is_undefined(b) {
        let data = b.convert(resize_op(base), data.value, base.bit_size());
        b.image_deref_store(handle.deref, coord, sample, data, level, handle.image, texel.access, base);
    }
    Ok(())
}

/// `OpImageTexelPointer` emits nothing. Each atomic that uses it reads its operands instead, through [`texel`].
fn texel_pointer(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ty = cx.t.module.ty(cx.result_type)?;
    let offset = cx.t.module.position() as u32;
    cx.t.module.ids.define_typed(cx.result, Kind::TexelPointer, offset, ty, Shape::NONE)
}

/// The texel that an id points to, or `None` if it is not a texel pointer.
pub(super) fn texel(t: &mut FunctionTranslator<'_>, id: u32) -> Result<Option<Texel>> {
    let entry = *t.module.ids.get(id);
    if entry.kind != Kind::TexelPointer {
        return Ok(None);
    }
    let inst = Inst::at(t.module.words, entry.payload as usize)?;
    let cx = &mut Context::new(t, inst);
    cx.result_ids()?;
    let named_type = if inst.is(Op::ImageTexelPointer) {
        None
    } else {
        Some(cx.word().and_then(|id| cx.t.module.ty(id))?)
    };
    let image = cx.word()?;
    let pointee = cx.t.module.types.pointer(cx.t.module.type_of(image)).map(|pointer| pointer.pointee);
    let ty = named_type.or(pointee).ok_or_else(|| expected(image, "a pointer to an image"))?;
    let mut pointer = cx.t.pointer_to(image, ty)?;
    if cx.b().shape(pointer.deref).mode() != Some(Mode::Uniform) {
        let loaded = memory::load_tree(cx.t, pointer, 0, ty)?;
        pointer.deref = cx.t.leaf_value(loaded, ty)?;
    }
    pointer.access |= entry.access;
    let handle = storage(Handle::bare(&cx.t.module, image, ty, pointer)?)?;
    let (coord, sample) = (cx.leading(Class::Integer, handle.image.texel_coordinates())?, cx.index()?);
    Ok(Some(Texel { handle, coord, sample }))
}

/// Queries the size, the number of levels or the number of samples of a storage image.
pub(super) fn query(
    cx: &mut Context<'_, '_>,
    handle: &Handle,
    op: TexOp,
    shape: Shape,
    level: Option<Value>,
) -> Value {
    let (b, &Handle { deref, image, access, .. }) = (cx.b(), handle);
    match op {
        TexOp::QueryLevels => b.image_deref_levels(shape, deref, image, access),
        TexOp::TextureSamples => b.image_deref_samples(shape, deref, image, access),
        _ => {
            let level = level.unwrap_or_else(|| b.imm_u32(0));
            b.image_deref_size(shape, deref, level, image, access)
        }
    }
}

fn query_channels(cx: &mut Context<'_, '_>, op: IntrinsicOp) -> Result {
    let (ty, handle) = (cx.result_of(Class::Integer)?, storage(cx.handle()?)?);
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let is_format = op == IntrinsicOp::IMAGE_DEREF_FORMAT;
    let query = if is_format { nir::Builder::image_deref_format } else { nir::Builder::image_deref_order };
    let value = query(cx.b(), Shape::WORD, handle.deref, handle.image, handle.access);
    cx.define_resized(AluOp::U2U, value, ty)
}

fn is_resident(cx: &mut Context<'_, '_>) -> Result {
    cx.result_of(Class::Bool)?;
    let code = cx.index()?;
    let value = cx.b().is_sparse_texels_resident(Shape::BOOL, code);
    cx.define(value)
}

fn optional_sample(cx: &mut Context<'_, '_>) -> Result<Value> {
    if cx.has_more() { cx.index() } else { Ok(cx.b().imm_u32(0)) }
}

fn read_tile_color(cx: &mut Context<'_, '_>) -> Result {
    let (result, handle) = (TexelResult::read(cx, false)?, cx.handle()?);
    if handle.image.dim() != ImageDim::Tile || !handle.is_storage {
        return Err(expected(handle.id, "a tile image"));
    }
    let sample = optional_sample(cx)?;
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let base = result.access_base(TexelUse::default(), handle.image);
    let shape = result.access_shape(base, result.ty.components);
    let loaded = cx.b().image_deref_tile_load(shape, handle.deref, sample, handle.image, handle.access, base);
    result.define(cx, loaded, base)
}

fn read_tile(cx: &mut Context<'_, '_>, class: Class, op: IntrinsicOp) -> Result {
    let (ty, sample) = (cx.result_of(class)?, optional_sample(cx)?);
    let value = cx.b().intrinsic_value(op, Numeric::UINT.shape(), &[sample], &[]);
    cx.define_resized(resize_op(if class == Class::Float { ty.base } else { BaseType::Uint32 }), value, ty)
}
