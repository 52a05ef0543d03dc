//! Sampling the planes of an image, with Vulkan's chroma reconstruction.
//!
//! A subsampled image has even sides and one level, and its sampler clamps normalized coordinates to the edge. So the
//! same coordinates reach the same place in every plane, which is right for chroma at the midpoints. Cosited chroma is
//! read half a luma texel further on.
//!
//! *Implicit* reconstruction is one such sample. *Explicit* reconstruction takes one at the centre of each luma texel
//! that the sampler's filter reads, and blends them with that filter's weights.

use super::color;
use super::conversion::{ChromaFilter, ChromaLocation, ChromaSubsampling, YcbcrConversion, YcbcrPlanes};
use crate::passes::lower::projection;
use crate::passes::lower::textures::{at_level, base_size, float_src, floats, with_leading, with_residency};
use crate::{BaseType, Builder, Shape, Tex, TexFlags, TexSrc, Value};

/// Replaces a sample of a converted image.
pub(super) fn sample(b: &mut Builder<'_>, mut tex: Tex, conversion: &YcbcrConversion) -> Value {
    let bit_size = tex.result_type().bit_size();
    tex.set_result_type(BaseType::Float32);
    let taps = Taps::new(b, &mut tex, conversion);
    let mut reads = Vec::new();
    let first = read_plane(b, tex, 0, &mut reads);
    let mut chroma = |b: &mut Builder<'_>, plane| match &taps {
        Some(taps) => taps.read(b, plane, &mut reads),
        None => read_plane(b, tex, plane, &mut reads),
    };
    let sources = match conversion.planes {
        YcbcrPlanes::One => [0, 1, 2, 3].map(|channel| (first, channel)),
        YcbcrPlanes::Two => {
            let both = chroma(b, 1);
            [(both, 1), (first, 0), (both, 0), (floats(b, [1.0]), 0)]
        }
        YcbcrPlanes::Three => {
            let [blue, red] = [1, 2].map(|plane| chroma(b, plane));
            [(red, 0), (first, 0), (blue, 0), (floats(b, [1.0]), 0)]
        }
    };
    let components = sources.map(|(texel, channel)| b.channel(texel, channel));
    let color = color::convert(b, conversion, components);
    let color = b.f2f(color, bit_size);
    with_residency(b, &tex, color, &reads)
}

/// Samples one plane, and adds the result to `reads`.
fn read_plane(b: &mut Builder<'_>, mut tex: Tex, plane: u32, reads: &mut Vec<Value>) -> Value {
    tex.set_src(TexSrc::Plane, b.imm_u32(plane));
    let read = b.tex(Shape::new(32, 4 + u8::from(tex.flags().contains(TexFlags::SPARSE))), &tex);
    reads.push(read);
    read
}

/// The samples that reconstruct a subsampled plane.
enum Taps {
    One(Tex),
    /// A square of samples, row by row, and the weights of the second column and of the second row.
    Four(Box<[Tex; 4]>, Value),
}

impl Taps {
    /// Gives `None` where the chroma planes are sampled just as the luma plane is.
    fn new(b: &mut Builder<'_>, tex: &mut Tex, conversion: &YcbcrConversion) -> Option<Self> {
        let axes = subsampled_axes(conversion);
        // The locations mean nothing to explicit nearest reconstruction, and an implicit one may ignore them.
        let is_linear = conversion.chroma_filter == ChromaFilter::Linear;
        let shift = [0, 1].map(|axis| {
            let is_cosited =
                axis < axes && is_linear && conversion.locations[axis] == ChromaLocation::CositedEven;
            if is_cosited { 0.5 } else { 0.0 }
        });
        // Two nearest filters in a row pick the same texel as one.
        let explicit = conversion
            .explicit_filter
            .filter(|&filter| axes > 0 && (is_linear || filter == ChromaFilter::Linear));
        if explicit.is_none() && shift == [0.0; 2] {
            return None;
        }
        projection::divide(b, tex);
        let coord = float_src(b, tex, TexSrc::Coord)?;
        let (position, size) = (b.channels(coord, 0..2), base_size(b, tex, 2));
        let tap = |b: &mut Builder<'_>, mut tap: Tex, position| {
            tap.set_src(TexSrc::Coord, with_leading(b, coord, position));
            tap
        };
        let Some(filter) = explicit else {
            let shift = floats(b, shift);
            let distance = b.fdiv(shift, size);
            let moved = b.fadd(position, distance);
            return Some(Self::One(tap(b, *tex, moved)));
        };
        // Coordinates that jump from texel to texel have no useful derivatives, and these need none.
        let (mut texels, level_zero) = (b.fmul(position, size), at_level(*tex, floats(b, [0.0])));
        if filter == ChromaFilter::Linear {
            let half = floats(b, [0.5]);
            texels = b.fsub(texels, half);
        }
        let first = b.ffloor(texels);
        let at_texel = |b: &mut Builder<'_>, [column, row]: [f64; 2]| {
            let centre = floats(b, [column + 0.5 + shift[0], row + 0.5 + shift[1]]);
            let texels = b.fadd(first, centre);
            let position = b.fdiv(texels, size);
            tap(b, level_zero, position)
        };
        Some(match filter {
            ChromaFilter::Nearest => Self::One(at_texel(b, [0.0; 2])),
            ChromaFilter::Linear => {
                let square =
                    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|corner| at_texel(b, corner));
                Self::Four(Box::new(square), b.fsub(texels, first))
            }
        })
    }

    fn read(&self, b: &mut Builder<'_>, plane: u32, reads: &mut Vec<Value>) -> Value {
        let (square, weights) = match self {
            Self::One(tap) => return read_plane(b, *tap, plane, reads),
            Self::Four(square, weights) => (square, *weights),
        };
        let corners = square.map(|tap| {
            let texel = read_plane(b, tap, plane, reads);
            b.channels(texel, 0..2)
        });
        let [across, down] = [0, 1].map(|axis| b.channel(weights, axis));
        let [top, bottom] = [0, 2].map(|left| b.flrp(corners[left], corners[left + 1], across));
        b.flrp(top, bottom, down)
    }
}

/// The number of axes, from x on, along which the shader must reconstruct chroma.
pub(super) fn subsampled_axes(conversion: &YcbcrConversion) -> usize {
    match (conversion.planes, conversion.subsampling) {
        (YcbcrPlanes::One, _) | (_, ChromaSubsampling::None) => 0,
        (_, ChromaSubsampling::Horizontal) => 1,
        (_, ChromaSubsampling::Both) => 2,
    }
}
