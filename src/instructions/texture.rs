//! Sampling, fetching from and querying textures.

use nir::{Access, AluOp, BaseType, ImageDim, Shape, Tex, TexFlags, TexOp, TexSrc};
use spirv::Op;

use super::context::{Context, expected};
use super::handle::Handle;
use super::image_operands::{self, TexelResult};
use super::numeric::{Class, Numeric};
use super::{handle, image};
use crate::fault::Result;

bitflags::bitflags! {
    /// The variants of an opcode.
    #[derive(Clone, Copy)]
    struct Form: u8 {
        const PROJECTIVE = 1;
        const SHADOW = 1 << 1;
        const SPARSE = 1 << 2;
    }
}

/// The operation of each opcode that reads texels, before its image operands refine it.
const fn texel_op(op: Op) -> Option<(TexOp, Form)> {
    const PROJECTIVE: u8 = Form::PROJECTIVE.bits();
    const SHADOW: u8 = Form::SHADOW.bits();
    const SPARSE: u8 = Form::SPARSE.bits();
    let (op, form) = match op {
        Op::ImageSampleImplicitLod => (TexOp::Tex, 0),
        Op::ImageSampleExplicitLod => (TexOp::Txl, 0),
        Op::ImageSampleDrefImplicitLod => (TexOp::Tex, SHADOW),
        Op::ImageSampleDrefExplicitLod => (TexOp::Txl, SHADOW),
        Op::ImageSampleProjImplicitLod => (TexOp::Tex, PROJECTIVE),
        Op::ImageSampleProjExplicitLod => (TexOp::Txl, PROJECTIVE),
        Op::ImageSampleProjDrefImplicitLod => (TexOp::Tex, PROJECTIVE | SHADOW),
        Op::ImageSampleProjDrefExplicitLod => (TexOp::Txl, PROJECTIVE | SHADOW),
        Op::ImageFetch => (TexOp::Txf, 0),
        Op::ImageGather => (TexOp::Tg4, 0),
        Op::ImageDrefGather => (TexOp::Tg4, SHADOW),
        Op::ImageSparseSampleImplicitLod => (TexOp::Tex, SPARSE),
        Op::ImageSparseSampleExplicitLod => (TexOp::Txl, SPARSE),
        Op::ImageSparseSampleDrefImplicitLod => (TexOp::Tex, SPARSE | SHADOW),
        Op::ImageSparseSampleDrefExplicitLod => (TexOp::Txl, SPARSE | SHADOW),
        Op::ImageSparseSampleProjImplicitLod => (TexOp::Tex, SPARSE | PROJECTIVE),
        Op::ImageSparseSampleProjExplicitLod => (TexOp::Txl, SPARSE | PROJECTIVE),
        Op::ImageSparseSampleProjDrefImplicitLod => (TexOp::Tex, SPARSE | PROJECTIVE | SHADOW),
        Op::ImageSparseSampleProjDrefExplicitLod => (TexOp::Txl, SPARSE | PROJECTIVE | SHADOW),
        Op::ImageSparseFetch => (TexOp::Txf, SPARSE),
        Op::ImageSparseGather => (TexOp::Tg4, SPARSE),
        Op::ImageSparseDrefGather => (TexOp::Tg4, SPARSE | SHADOW),
        _ => return None,
    };
    Some((op, Form::from_bits_retain(form)))
}

#[inline]
pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::SampledImage => handle::pair(cx),
        Op::Image => handle::texture_of_pair(cx),
        Op::ImageQuerySize => query(cx, TexOp::Txs, false),
        Op::ImageQuerySizeLod => query(cx, TexOp::Txs, true),
        Op::ImageQueryLevels => query(cx, TexOp::QueryLevels, false),
        Op::ImageQuerySamples => query(cx, TexOp::TextureSamples, false),
        Op::ImageQueryLod => query_lod(cx),
        Op::FragmentMaskFetchAMD => fetch_fragment(cx, TexOp::FragmentMaskFetch),
        Op::FragmentFetchAMD => fetch_fragment(cx, TexOp::FragmentFetch),
        _ => {
            let (op, form) = texel_op(op)?;
            read_texel(cx, op, form)
        }
    })
}

/// An operation with its texture, any sampler that it needs, and their flags.
fn start(handle: &Handle, op: TexOp, result_type: BaseType) -> Result<Tex> {
    let mut tex = Tex::new(op, handle.image, result_type);
    let mut flags = TexFlags::empty();
    tex.set_src(TexSrc::Texture, handle.deref);
    let is_non_uniform = handle.access.contains(Access::NON_UNIFORM);
    flags.set(TexFlags::TEXTURE_NON_UNIFORM, is_non_uniform);
    if op.needs_sampler() {
        let sampler = handle.sampler.ok_or_else(|| expected(handle.id, "a sampled image"))?;
        tex.set_src(TexSrc::Sampler, sampler);
        flags.set(TexFlags::SAMPLER_NON_UNIFORM, is_non_uniform);
    }
    tex.set_flags(flags);
    Ok(tex)
}

fn read_texel(cx: &mut Context<'_, '_>, op: TexOp, form: Form) -> Result {
    let result = TexelResult::read(cx, form.contains(Form::SPARSE))?;
    let handle = cx.handle()?;
    let mut tex = start(&handle, op, result.ty.base)?;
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
    if cx.b().is_undef(handle.deref) {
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

fn coordinates(cx: &mut Context<'_, '_>, tex: &mut Tex, form: Form) -> Result {
    let is_fetch = tex.op() == TexOp::Txf;
    let mut given = cx.number()?;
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

/// The operation that the image operands make of an instruction. The validator refuses those that do not suit it.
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
    if cx.b().is_undef(handle.deref) {
        return cx.define_undef();
    }
    let shape = Shape::new(32, if op == TexOp::Txs { handle.image.size_components() } else { 1 });
    let value = if handle.is_storage {
        image::query(cx, &handle, op, shape, level)
    } else {
        let mut tex = start(&handle, op, BaseType::Int32)?;
        level.into_iter().for_each(|level| tex.set_src(TexSrc::Lod, level));
        cx.b().tex(shape, &tex)
    };
    let value = cx.b().swizzled(value.into(), ty.components.min(shape.components()));
    cx.define_resized(AluOp::U2U, value, ty)
}

fn query_lod(cx: &mut Context<'_, '_>) -> Result {
    let (ty, handle) = (cx.result_of(Class::Float)?, cx.handle()?);
    let mut tex = start(&handle, TexOp::Lod, BaseType::Float32)?;
    tex.set_src(TexSrc::Coord, cx.leading(Class::Float, handle.image.dim().coordinates())?);
    if cx.b().is_undef(handle.deref) {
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
    if cx.b().is_undef(handle.deref) {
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
            let mut tex = start(&handle, op, base)?;
            tex.set_src(TexSrc::Coord, coord);
            fragment.into_iter().for_each(|at| tex.set_src(TexSrc::MsIndex, at));
            b.tex(shape, &tex)
        }
    };
    result.define(cx, loaded, base)
}
