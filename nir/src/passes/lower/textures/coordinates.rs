//! Folding projectors and offsets into the coordinates.

use super::{base_size, float_src, lower_missing, tex_and_shape, with_leading, with_residency};
use crate::passes::lower::projection;
use crate::passes::{Error, Options, TextureFeatures as F};
use crate::{AluSrc, Builder, ImageDim, Shader, Shape, Tex, TexSrc, Value};

/// The component of a gather's result that holds the texel with the lowest coordinates, which Vulkan calls i0j0.
const FIRST_TEXEL: u8 = 3;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let handled = F::PROJECTION | F::FETCH_OFFSET | F::GATHER_OFFSET | F::GATHER_OFFSETS;
    let has_gather_offset = options.target.texture_features().contains(F::GATHER_OFFSET);
    lower_missing(shader, options, handled, |b, instr, missing| {
        let (mut tex, shape) = tex_and_shape(b, instr)?;
        if missing.contains(F::GATHER_OFFSETS) {
            return four_gathers(b, tex, shape, has_gather_offset);
        } else if missing.contains(F::GATHER_OFFSET) {
            fold_gather_offset(b, &mut tex)?;
        } else if missing.contains(F::FETCH_OFFSET) {
            fold_fetch_offset(b, &mut tex)?;
        } else {
            projection::divide(b, &mut tex)?;
        }
        Some(b.tex(shape, &tex))
    })
}

fn fold_fetch_offset(b: &mut Builder<'_>, tex: &mut Tex) -> Option<()> {
    let [coord, offset] = [tex.src(TexSrc::Coord)?, tex.take_src(TexSrc::Offset)?];
    // The sum of narrow integers must not wrap.
    let bit_size = b.shape(coord).bit_size().max(32);
    let [coord, offset] = [coord, offset].map(|value| b.i2i(value, bit_size));
    let position = b.channels(coord, 0..b.shape(offset).components());
    let moved = b.iadd(position, offset);
    tex.set_src(TexSrc::Coord, with_leading(b, coord, moved));
    Some(())
}

/// Whether a gather's offsets can move its coordinates. SPIR-V has no others: it forbids offsets on cubes.
fn is_flat(gather: &Tex) -> bool {
    matches!(gather.image().dim(), ImageDim::D2 | ImageDim::Rect)
}

/// Moves the coordinates of a gather from the base level by whole texels. Vulkan forbids offsets with unnormalized
/// coordinates, so only those of a rectangle texture count texels.
fn fold_gather_offset(b: &mut Builder<'_>, tex: &mut Tex) -> Option<()> {
    let offset = tex.take_src(TexSrc::Offset).filter(|_| is_flat(tex))?;
    let coord = float_src(b, tex, TexSrc::Coord)?;
    let mut distance = b.i2f(offset, 32);
    if tex.image().dim() != ImageDim::Rect {
        let size = base_size(b, tex, 2);
        distance = b.fdiv(distance, size);
    }
    let position = b.channels(coord, 0..2);
    let moved = b.fadd(position, distance);
    tex.set_src(TexSrc::Coord, with_leading(b, coord, moved));
    Some(())
}

/// Each of the four offsets names the first texel of the footprint that a gather with that one offset has.
fn four_gathers(b: &mut Builder<'_>, mut tex: Tex, shape: Shape, has_gather_offset: bool) -> Option<Value> {
    let offsets = tex.take_src(TexSrc::GatherOffsets).filter(|_| is_flat(&tex))?;
    let offsets = b.i2i(offsets, 32);
    let common = tex.src(TexSrc::Offset).map(|offset| b.i2i(offset, 32));
    let gathers = [0, 2, 4, 6].map(|x| {
        let (mut gather, own) = (tex, b.channels(offsets, x..x + 2));
        gather.set_src(TexSrc::Offset, common.map_or(own, |common| b.iadd(common, own)));
        if !has_gather_offset && gather.gathers_from_base_level() {
            fold_gather_offset(b, &mut gather);
        }
        b.tex(shape, &gather)
    });
    let texels = b.vec_of(&gathers.map(|gather| AluSrc::component(gather, FIRST_TEXEL)));
    Some(with_residency(b, &tex, texels, &gathers))
}
