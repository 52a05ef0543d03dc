//! Qualcomm's image processing: weighted samples, box filters and block matching.

use nir::{Access, BaseType, BlockMatch as How, Builder, ImageDim, Shape, Value};

use super::context::{Context, expected};
use super::dispatch::Row;
use super::numeric::Numeric;
use crate::error::Result;
use crate::handles::Handle;

pub(super) const HANDLERS: &[Row] = handlers! {
    ImageSampleWeightedQCOM => Validated(sample_weighted),
    ImageBoxFilterQCOM => Validated(box_filter),
    ImageBlockMatchSSDQCOM => Validated(|cx| block_match(cx, How::Ssd)),
    ImageBlockMatchSADQCOM => Validated(|cx| block_match(cx, How::Sad)),
    ImageBlockMatchWindowSSDQCOM => Validated(|cx| block_match(cx, How::WindowSsd)),
    ImageBlockMatchWindowSADQCOM => Validated(|cx| block_match(cx, How::WindowSad)),
    ImageBlockMatchGatherSSDQCOM => Validated(|cx| block_match(cx, How::GatherSsd)),
    ImageBlockMatchGatherSADQCOM => Validated(|cx| block_match(cx, How::GatherSad)),
};

const FLOATS: Numeric = Numeric::new(BaseType::Float32, 2);
const INTEGERS: Numeric = Numeric::new(BaseType::Uint32, 2);
const TEXEL: Shape = Shape::new(32, 4);

/// Reads a sampled image of one 2D layer.
fn plain_texture(cx: &mut Context<'_, '_>) -> Result<Handle> {
    let texture = cx.handle()?;
    let is_plain =
        texture.image.dim() == ImageDim::D2 && !texture.image.arrayed() && !texture.image.multisampled();
    if is_plain { Ok(texture) } else { Err(expected(texture.id, "a 2D texture without layers or samples")) }
}

/// Defines the result as what `build` makes, given the non-uniform flag. That of an undefined texture is undefined.
fn define(
    cx: &mut Context<'_, '_>,
    textures: &[Handle],
    build: impl FnOnce(&mut Builder<'_>, Access) -> Value,
) -> Result {
    if textures.iter().any(|texture| texture.is_undefined(&cx.t.b)) {
        return cx.define_undef();
    }
    let value = build(cx.b(), textures.iter().map(|texture| texture.access & Access::NON_UNIFORM).collect());
    cx.define(value)
}

fn sample_weighted(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (texture, coord, weights) = (plain_texture(cx)?, cx.operand(FLOATS)?, cx.handle()?);
    let ([image, sampler], [weight_image, weight_sampler]) = (texture.halves()?, weights.halves()?);
    let is_separable = weights.image.dim() == ImageDim::D1;
    define(cx, &[texture, weights], |b, access| {
        b.sample_weighted(TEXEL, image, sampler, weight_image, weight_sampler, coord, access, is_separable)
    })
}

fn box_filter(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (texture, [coord, size]) = (plain_texture(cx)?, cx.operands(FLOATS)?);
    let [image, sampler] = texture.halves()?;
    define(cx, &[texture], |b, access| b.box_filter(TEXEL, image, sampler, coord, size, access))
}

fn block_match(cx: &mut Context<'_, '_>, how: How) -> Result {
    cx.result_ids()?;
    let (target, at) = (plain_texture(cx)?, cx.operand(INTEGERS)?);
    let (reference, [reference_at, size]) = (plain_texture(cx)?, cx.operands(INTEGERS)?);
    let ([image, sampler], [other_image, other_sampler]) = (target.halves()?, reference.halves()?);
    define(cx, &[target, reference], |b, access| {
        b.block_match(TEXEL, image, sampler, other_image, other_sampler, at, reference_at, size, access, how)
    })
}
