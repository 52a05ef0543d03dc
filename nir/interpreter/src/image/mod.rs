//! Images and samplers, and Vulkan's rules for reading texels through them.
//!
//! An [`Image`] only describes how a buffer's bytes form texels. `format` converts one texel, and `sampling` turns
//! coordinates into a weighted set of texels. Neither touches memory: the caller passes a function that fetches. `direct`
//! offers these rules to code that runs shaders by itself.

mod cube;
mod direct;
mod format;
mod sampler;
mod sampling;

use std::ops::Range;

use nir::{ImageDim, ImageFormat, TexSrc};

pub(crate) use format::{Format, Texel, texel_to_value, value_to_texel};
pub use sampler::{AddressMode, CompareOp, Filter, Sampler};
pub(crate) use sampling::{Lod, Request, Sampling, floats};

use crate::value::Vector;

/// Gives the value of a texture instruction's source, if it has one in that role.
pub(crate) type Operands<'a> = &'a dyn Fn(TexSrc) -> Option<Vector>;

/// The most mip levels that an extent of 32 bits has.
const MOST_LEVELS: u32 = 32;

/// How the bytes of a buffer form an image.
///
/// The texels are tightly packed: level after level, and within a level by layer, slice, row, column and sample. Every
/// [`ImageFormat`] but `Unknown` is supported, and a depth image is `R32f` or `R16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    format: ImageFormat,
    dim: ImageDim,
    /// That of the first level in memory.
    extent: [u32; 3],
    layers: u32,
    levels: u32,
    samples: u32,
    /// The levels and layers in memory that a view leaves out.
    hidden: Hidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Hidden {
    levels_before: u32,
    layers_before: u32,
    layers_after: u32,
}

/// The integer coordinates of one sample of a texel. A cube's faces are layers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TexelPosition {
    pub xyz: [i64; 3],
    pub layer: i64,
    pub level: i64,
    pub sample: i64,
}

impl TexelPosition {
    /// The position that the integer coordinates of a fetch or a storage image name: the sides, then the layer.
    pub fn new(dim: ImageDim, coordinate: impl Fn(u8) -> i64) -> Self {
        let sides = if dim == ImageDim::Cube { 2 } else { dim.coordinates() };
        let xyz = [0, 1, 2].map(|side| if side < sides { coordinate(side) } else { 0 });
        Self { xyz, layer: coordinate(sides), level: 0, sample: 0 }
    }

    /// The position moved by the offset, the level and the sample of a fetch.
    pub fn for_fetch(self, operands: Operands<'_>) -> Self {
        let integer = |role, component| operands(role).map_or(0, |operand| operand.int(component));
        Self {
            xyz: [0, 1, 2]
                .map(|axis| self.xyz[usize::from(axis)].wrapping_add(integer(TexSrc::Offset, axis))),
            level: integer(TexSrc::Lod, 0),
            sample: integer(TexSrc::MsIndex, 0),
            ..self
        }
    }
}

impl Image {
    /// An image of one level and one sample, with one layer, or six for a cube. The sides that its dimensionality lacks
    /// count as 1. A 2D image also serves as a rectangle texture and as an input attachment.
    pub fn new(format: ImageFormat, dim: ImageDim, mut extent: [u32; 3]) -> Self {
        let dim = Self::stored_dim(dim);
        let (sides, layers) =
            if dim == ImageDim::Cube { (2, cube::FACES) } else { (dim.coordinates().into(), 1) };
        extent[sides..].fill(1);
        let extent = extent.map(|side| side.max(1));
        Self { format, dim, extent, layers, levels: 1, samples: 1, hidden: Hidden::default() }
    }

    /// The image with this many layers. A cube has six for each element of its array.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers: layers.max(1), ..self }
    }

    /// The image with this many mip levels.
    #[must_use]
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels: levels.clamp(1, MOST_LEVELS), ..self }
    }

    /// The image with this many samples in each texel.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples: samples.max(1), ..self }
    }

    /// Some levels and layers of the same bytes, as a `VkImageView` sees them. The format must have texels of the same
    /// size. The ranges are cut to what the image has, but keep at least one element.
    #[must_use]
    pub fn view(self, format: ImageFormat, dim: ImageDim, levels: Range<u32>, layers: Range<u32>) -> Self {
        let cut = |range: Range<u32>, count: u32| {
            let start = range.start.min(count - 1);
            start..range.end.clamp(start + 1, count)
        };
        let (levels, layers) = (cut(levels, self.levels), cut(layers, self.layers));
        let hidden = Hidden {
            levels_before: self.hidden.levels_before.saturating_add(levels.start).min(MOST_LEVELS),
            layers_before: self.hidden.layers_before.saturating_add(layers.start),
            layers_after: self.hidden.layers_after.saturating_add(self.layers - layers.end),
        };
        let (levels, layers) = (levels.end - levels.start, layers.end - layers.start);
        Self { format, dim: Self::stored_dim(dim), levels, layers, hidden, ..self }
    }

    /// The bytes up to the end of its last level, or `None` if the format is not supported.
    pub fn size(&self) -> Option<u64> {
        Some(self.texels_before(self.levels).saturating_mul(Format::of(self.format)?.size()))
    }

    /// The dimensionality of the images that a shader can bind where it declares `dim`.
    pub(crate) fn stored_dim(dim: ImageDim) -> ImageDim {
        if matches!(dim, ImageDim::Rect | ImageDim::Subpass | ImageDim::Tile) { ImageDim::D2 } else { dim }
    }

    pub(crate) fn format(&self) -> Option<Format> {
        Format::of(self.format)
    }

    pub(crate) fn dim(&self) -> ImageDim {
        self.dim
    }

    pub(crate) fn levels(&self) -> u32 {
        self.levels
    }

    pub(crate) fn samples(&self) -> u32 {
        self.samples
    }

    /// The elements of the image's array, each of which is a whole cube for a cube.
    pub(crate) fn array_length(&self) -> u32 {
        if self.dim == ImageDim::Cube { self.layers / cube::FACES } else { self.layers }
    }

    /// The sides of a level, in texels.
    pub fn extent(&self, level: u32) -> [u32; 3] {
        self.stored_extent(level.saturating_add(self.hidden.levels_before))
    }

    fn stored_extent(&self, stored_level: u32) -> [u32; 3] {
        self.extent.map(|side| side.checked_shr(stored_level).unwrap_or(0).max(1))
    }

    /// The result of a size query: the sides of a level, then the length of the array or its number of faces. `None` if
    /// there is no such level.
    pub(crate) fn query_size(&self, level: i64, counts_faces: bool) -> Option<Vec<u32>> {
        let level = u32::try_from(level).ok().filter(|&level| level < self.levels)?;
        let sides = if self.dim == ImageDim::Cube { 2 } else { self.dim.coordinates().into() };
        Some(
            [&self.extent(level)[..sides], &[if counts_faces { self.layers } else { self.array_length() }]]
                .concat(),
        )
    }

    /// The number of texels that precede this one in memory, or `None` if it lies outside the image.
    pub(crate) fn texel_index(&self, at: TexelPosition) -> Option<u64> {
        let level = u32::try_from(at.level).ok().filter(|&level| level < self.levels)?;
        let ([width, height, depth], [x, y, z]) = (self.extent(level), at.xyz);
        let layer = u32::try_from(at.layer).ok().filter(|&layer| layer < self.layers)?;
        let mut index = u64::from(layer) + u64::from(self.hidden.layers_before);
        for (coordinate, count) in [(z, depth), (y, height), (x, width), (at.sample, self.samples)] {
            let coordinate = u32::try_from(coordinate).ok().filter(|&coordinate| coordinate < count)?;
            index = index.checked_mul(count.into())?.checked_add(coordinate.into())?;
        }
        index.checked_add(self.texels_before(level))
    }

    fn texels_before(&self, level: u32) -> u64 {
        let Hidden { levels_before, layers_before, layers_after } = self.hidden;
        let layers = self.layers.saturating_add(layers_before).saturating_add(layers_after);
        let texels = |level| {
            let factors = self.stored_extent(level).into_iter().chain([layers, self.samples]);
            factors.map(u64::from).fold(1, u64::saturating_mul)
        };
        (0..levels_before + level).map(texels).fold(0, u64::saturating_add)
    }
}

impl std::fmt::Display for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { format, dim, layers, levels, samples, .. }, [width, height, depth]) =
            (*self, self.extent(0));
        write!(
            f,
            "{format} {dim} {width}x{height}x{depth}, {layers} layers, {levels} levels, {samples} samples"
        )
    }
}
