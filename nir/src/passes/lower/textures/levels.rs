//! Making the level of detail explicit: from gradients, or as 0 in a stage that has no derivatives.

use super::{at_level, base_size, float_src, lower_missing, query, tex_and_shape};
use crate::passes::lower::projection;
use crate::passes::{Error, Options, TextureFeatures as F};
use crate::{AluSrc, BaseType, Builder, ImageDim, Shader, Shape, Swizzle, Tex, TexOp, TexSrc, Value};

/// The least squared length of a gradient, in texels. It keeps the logarithm finite, and its level of -50 is below
/// what any sampler's bias can raise to 0.
const LEAST_SQUARE: f64 = 1.0 / (1u128 << 100) as f64;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let handled = F::GRADIENTS | F::CUBE_GRADIENTS | F::SHADOW_GRADIENTS | F::IMPLICIT_LOD_ANYWHERE;
    let knows_sampler_bias = options.target.texture_features().contains(F::SAMPLER_BIAS);
    lower_missing(shader, options, handled, |b, instr, _| {
        let (mut tex, shape) = tex_and_shape(b, instr)?;
        let mut level = match tex.op() {
            TexOp::Lod => return Some(b.imm_splat(shape, 0)),
            TexOp::Txd => level_of_gradients(b, &mut tex)?,
            _ => float_src(b, &tex, TexSrc::Bias).unwrap_or_else(|| b.imm_float(0.0, 32)),
        };
        if let Some(mut least) = float_src(b, &tex, TexSrc::MinLod) {
            // The sampler adds its bias to an explicit level too, but `min_lod` bounds the sum.
            if knows_sampler_bias {
                let bias = b.tex(Shape::WORD, &query(&tex, TexOp::SamplerBias, BaseType::Float32));
                least = b.fsub(least, bias);
            }
            level = b.fmax(level, least);
        }
        Some(b.tex(shape, &at_level(tex, level)))
    })
}

/// Vulkan's isotropic level of detail: the logarithm of the length of the longer gradient, in texels of the base level.
fn level_of_gradients(b: &mut Builder<'_>, tex: &mut Tex) -> Option<Value> {
    let gradients = [float_src(b, tex, TexSrc::Ddx)?, float_src(b, tex, TexSrc::Ddy)?];
    let in_texels = match tex.image().dim() {
        ImageDim::Rect => gradients,
        ImageDim::Cube => {
            // Gradients are those of the coordinates after any projection.
            projection::divide(b, tex);
            in_cube_face(b, tex, gradients)?
        }
        dim => {
            let size = base_size(b, tex, dim.coordinates());
            gradients.map(|gradient| b.fmul(gradient, size))
        }
    };
    let [x, y] = in_texels.map(|gradient| match b.shape(gradient).components() {
        1 => b.fmul(gradient, gradient),
        2 => b.fdot2(gradient, gradient),
        _ => b.fdot3(gradient, gradient),
    });
    let (longer, least) = (b.fmax(x, y), b.imm_float(LEAST_SQUARE, 32));
    let square = b.fmax(longer, least);
    let (twice, half) = (b.flog2(square), b.imm_float(0.5, 32));
    Some(b.fmul(twice, half))
}

/// The gradients of a direction as texels of the face that it points at.
///
/// With the major axis `m`, a face's coordinate is `s / 2m` plus a constant, whose derivative is `(ds - dm * s / m) / 2m`.
/// Only the length matters, so the face's orientation is left out.
fn in_cube_face(b: &mut Builder<'_>, tex: &Tex, gradients: [Value; 2]) -> Option<[Value; 2]> {
    let coord = float_src(b, tex, TexSrc::Coord)?;
    let direction = b.channels(coord, 0..3);
    let magnitudes = b.fabs(direction);
    let [x, y, z] = [0, 1, 2].map(|axis| b.channel(magnitudes, axis));
    let larger = b.fmax(x, y);
    // In a tie z wins over y, and y over x.
    let (is_z_major, is_y_over_x) = (b.fge(z, larger), b.fge(y, x));
    let split = |b: &mut Builder<'_>, vector| {
        let [x_last, y_last] =
            [[1, 2, 0], [0, 2, 1]].map(|order| b.swizzled(AluSrc::new(vector, Swizzle::new(order)), 3));
        let other = b.bcsel(is_y_over_x, y_last, x_last);
        let major_last = b.bcsel(is_z_major, vector, other);
        (b.channels(major_last, 0..2), b.channel(major_last, 2))
    };
    let (minor, major) = split(b, direction);
    let (inverse, side, half) = (b.frcp(major), base_size(b, tex, 1), b.imm_float(0.5, 32));
    let (position, half_side) = (b.fmul(minor, inverse), b.fmul(side, half));
    let scale = b.fmul(half_side, inverse);
    Some(gradients.map(|gradient| {
        let (minor_change, major_change) = split(b, gradient);
        let shrinkage = b.fmul(position, major_change);
        let change = b.fsub(minor_change, shrinkage);
        b.fmul(change, scale)
    }))
}
