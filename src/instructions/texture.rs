//! Sampling, fetching from and querying textures, which become tex instructions. [`handles`]
//! explains how textures and samplers get here, and what becomes of undefined ones.

use nir::{Access, AluOp, BaseType, ImageDim, Shape, Tex, TexFlags, TexOp, TexSrc};

use super::context::{Context, expected};
use super::dispatch::Row;
use super::image;
use super::image_operands::{self, TexelResult};
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::handles::{self, Handle};

bitflags::bitflags! {
    /// The variants of an opcode.
    #[derive(Clone, Copy)]
    struct Form: u8 {
        const PROJECTIVE = 1;
        const SHADOW = 1 << 1;
        const SPARSE = 1 << 2;
    }
}

pub(super) const HANDLERS: &[Row] = handlers! {
    SampledImage => Validated(sampled_image),
    Image => Validated(texture_of_sampled_image),
    ImageQuerySize => Validated(|cx| query(cx, TexOp::Txs, false)),
    ImageQuerySizeLod => Validated(|cx| query(cx, TexOp::Txs, true)),
    ImageQueryLevels => Validated(|cx| query(cx, TexOp::QueryLevels, false)),
    ImageQuerySamples => Validated(|cx| query(cx, TexOp::TextureSamples, false)),
    ImageQueryLod => Validated(query_lod),
    FragmentMaskFetchAMD => Validated(|cx| fetch_fragment(cx, TexOp::FragmentMaskFetch)),
    FragmentFetchAMD => Validated(|cx| fetch_fragment(cx, TexOp::FragmentFetch)),
    ImageSampleImplicitLod => Validated(|cx| read_texel(cx, TexOp::Tex, Form::empty())),
    ImageSampleExplicitLod => Validated(|cx| read_texel(cx, TexOp::Txl, Form::empty())),
    ImageSampleDrefImplicitLod => Validated(|cx| read_texel(cx, TexOp::Tex, Form::SHADOW)),
    ImageSampleDrefExplicitLod => Validated(|cx| read_texel(cx, TexOp::Txl, Form::SHADOW)),
    ImageSampleProjImplicitLod => Validated(|cx| read_texel(cx, TexOp::Tex, Form::PROJECTIVE)),
    ImageSampleProjExplicitLod => Validated(|cx| read_texel(cx, TexOp::Txl, Form::PROJECTIVE)),
    ImageSampleProjDrefImplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Tex, Form::PROJECTIVE | Form::SHADOW)),
    ImageSampleProjDrefExplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Txl, Form::PROJECTIVE | Form::SHADOW)),
    ImageFetch => Validated(|cx| read_texel(cx, TexOp::Txf, Form::empty())),
    ImageGather => Validated(|cx| read_texel(cx, TexOp::Tg4, Form::empty())),
    ImageDrefGather => Validated(|cx| read_texel(cx, TexOp::Tg4, Form::SHADOW)),
    ImageSparseSampleImplicitLod => Validated(|cx| read_texel(cx, TexOp::Tex, Form::SPARSE)),
    ImageSparseSampleExplicitLod => Validated(|cx| read_texel(cx, TexOp::Txl, Form::SPARSE)),
    ImageSparseSampleDrefImplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Tex, Form::SPARSE | Form::SHADOW)),
    ImageSparseSampleDrefExplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Txl, Form::SPARSE | Form::SHADOW)),
    ImageSparseSampleProjImplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Tex, Form::SPARSE | Form::PROJECTIVE)),
    ImageSparseSampleProjExplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Txl, Form::SPARSE | Form::PROJECTIVE)),
    ImageSparseSampleProjDrefImplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Tex, Form::SPARSE | Form::PROJECTIVE | Form::SHADOW)),
    ImageSparseSampleProjDrefExplicitLod =>
        Validated(|cx| read_texel(cx, TexOp::Txl, Form::SPARSE | Form::PROJECTIVE | Form::SHADOW)),
    ImageSparseFetch => Validated(|cx| read_texel(cx, TexOp::Txf, Form::SPARSE)),
    ImageSparseGather => Validated(|cx| read_texel(cx, TexOp::Tg4, Form::SPARSE)),
    ImageSparseDrefGather => Validated(|cx| read_texel(cx, TexOp::Tg4, Form::SPARSE | Form::SHADOW)),
};

fn sampled_image(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (texture, sampler) = (cx.handle()?, cx.word()?);
    handles::combine(cx.t, cx.result_type, cx.result, texture, sampler)
}

fn texture_of_sampled_image(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let handle = cx.handle()?;
    handles::extract_texture(cx.t, cx.result_type, cx.result, handle)
}

/// A sample, a fetch or a gather. `op` is the operation before the image operands [`refine`] it.
fn read_texel(cx: &mut Context<'_, '_>, op: TexOp, form: Form) -> Result {
    let result = TexelResult::read(cx, form.contains(Form::SPARSE))?;
    let handle = cx.handle()?;
    let mut tex = handle.tex(op, result.ty.base)?;
    coordinates(cx, &mut tex, form)?;
    if form.contains(Form::SHADOW) {
        tex.set_src(TexSrc::Comparator, cx.leading(Class::Float, 1)?);
    } else if op == TexOp::Tg4 {
        // Another component gives an undefined value, in a valid module.
        tex.set_component(cx.constant()? as u8);
    }
    let level = if op == TexOp::Txf { Class::Integer } else { Class::Float };
    let texel = image_operands::read(cx, handle.image, level, |role, value| tex.set_src(role, value))?;
    tex.set_op(refine(&tex));
    if tex.op() == TexOp::TxfMs {
        // A multisampled image has one level.
        tex.take_src(TexSrc::Lod);
    }
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }

    let base = result.access_base(texel, handle.image);
    let mut flags = tex.flags();
    flags.set(TexFlags::SPARSE, result.is_sparse);
    flags.set(TexFlags::NON_TEMPORAL, texel.access.contains(Access::NON_TEMPORAL));
    flags.set(TexFlags::RELAXED_PRECISION, cx.is_relaxed());
    tex.set_flags(flags);
    tex.set_result_type(base);
    let components = if tex.is_shadow() && op != TexOp::Tg4 { 1 } else { 4 };
    let loaded = cx.b().tex(result.access_shape(base, components), &tex);
    result.define(cx, loaded, base)
}

/// Reads the coordinates. With a projection, the component after them is the divisor.
fn coordinates(cx: &mut Context<'_, '_>, tex: &mut Tex, form: Form) -> Result {
    let is_fetch = tex.op() == TexOp::Txf;
    let mut given = cx.numeric_operand()?;
    // A kernel may sample at whole coordinates.
    if !is_fetch && given.ty.base.is_integer() {
        given.value = cx.b().i2f(given.value, 32);
        given.ty = given.ty.with_base(BaseType::Float32);
    }
    let class = if is_fetch { Class::Integer } else { Class::Float };
    if !class.admits(given.ty.base) {
        return Err(expected(given.id, class.description()));
    }
    let count = tex.image().coordinates();
    tex.set_src(TexSrc::Coord, cx.leading_of(given, count)?);
    if form.contains(Form::PROJECTIVE) {
        let with_projector = cx.leading_of(given, count + 1)?;
        tex.set_src(TexSrc::Projector, cx.b().channel(with_projector, count));
    }
    Ok(())
}

/// The operation that an instruction's image operands select. The validator refuses operands that do not suit it.
fn refine(tex: &Tex) -> TexOp {
    let has = |role| tex.src(role).is_some();
    match tex.op() {
        TexOp::Tex if has(TexSrc::Bias) => TexOp::Txb,
        TexOp::Txl if has(TexSrc::Ddx) => TexOp::Txd,
        TexOp::Txf if has(TexSrc::MsIndex) => TexOp::TxfMs,
        op => op,
    }
}

fn query(cx: &mut Context<'_, '_>, op: TexOp, has_level: bool) -> Result {
    let (ty, handle) = (cx.result_of(Class::Integer)?, cx.handle()?);
    let level = if has_level { Some(cx.index()?) } else { None };
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let shape = Shape::new(32, if op == TexOp::Txs { handle.image.size_components() } else { 1 });
    let value = if handle.is_storage {
        image::query(cx, &handle, op, shape, level)
    } else {
        let mut tex = handle.tex(op, BaseType::Int32)?;
        if let Some(level) = level {
            tex.set_src(TexSrc::Lod, level);
        }
        cx.b().tex(shape, &tex)
    };
    let value = cx.b().swizzled(value.into(), ty.components.min(shape.components()));
    cx.define_resized(AluOp::U2U, value, ty)
}

fn query_lod(cx: &mut Context<'_, '_>) -> Result {
    let (ty, handle) = (cx.result_of(Class::Float)?, cx.handle()?);
    let mut tex = handle.tex(TexOp::Lod, BaseType::Float32)?;
    tex.set_src(TexSrc::Coord, cx.leading(Class::Float, handle.image.dim().coordinates())?);
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let value = cx.b().tex(Numeric::FLOAT.with_components(2).shape(), &tex);
    cx.define_resized(AluOp::F2F, value, ty)
}

fn fetch_fragment(cx: &mut Context<'_, '_>, op: TexOp) -> Result {
    let (result, handle) = (TexelResult::read(cx, false)?, cx.handle()?);
    if !handle.image.multisampled() || handle.is_storage && handle.image.dim() != ImageDim::Subpass {
        return Err(expected(handle.id, "a multisampled texture or input attachment"));
    }
    let coord = cx.leading(Class::Integer, handle.image.coordinates())?;
    let fragment = if op == TexOp::FragmentFetch { Some(cx.index()?) } else { None };
    if handle.is_undefined(cx.b()) {
        return cx.define_undef();
    }
    let (base, components) = match fragment {
        Some(_) => (result.access_base(Default::default(), handle.image), 4),
        None => (BaseType::Uint32, 1),
    };
    let (b, shape, Handle { deref, image, access, .. }) =
        (cx.b(), result.access_shape(base, components), handle);
    let loaded = match (handle.is_storage, fragment) {
        (true, Some(at)) => b.image_deref_fragment_load_amd(shape, deref, coord, at, image, access, base),
        (true, None) => b.image_deref_fragment_mask_load_amd(shape, deref, coord, image, access),
        (false, _) => {
            let mut tex = handle.tex(op, base)?;
            tex.set_src(TexSrc::Coord, coord);
            if let Some(fragment) = fragment {
                tex.set_src(TexSrc::MsIndex, fragment);
            }
            b.tex(shape, &tex)
        }
    };
    result.define(cx, loaded, base)
}
