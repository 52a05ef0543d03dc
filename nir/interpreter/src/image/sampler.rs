//! The state of a sampler.

use nir::{LiteralSampler, SamplerAddressing};

/// How texels, or mip levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Takes the nearest one.
    Nearest,
    /// Blends the neighbours by their distance.
    Linear,
}

/// What a coordinate outside the image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AddressMode {
    /// The image repeats.
    Repeat,
    /// The image repeats, and every second copy is mirrored.
    MirroredRepeat,
    /// The nearest edge.
    ClampToEdge,
    /// The border colour.
    ClampToBorder,
    /// The image is mirrored once about 0, and beyond that the nearest edge is read.
    MirrorClampToEdge,
}

impl AddressMode {
    /// Vulkan's wrapping operation. Gives `None` for the border.
    pub(super) fn wrap(self, coordinate: i64, size: u32) -> Option<i64> {
        let size = i64::from(size);
        let mirror = |n: i64| if n >= 0 { n } else { -(1 + n) };
        match self {
            Self::Repeat => Some(coordinate.rem_euclid(size)),
            Self::MirroredRepeat => Some(size - 1 - mirror(coordinate.rem_euclid(2 * size) - size)),
            Self::ClampToEdge => Some(coordinate.clamp(0, size - 1)),
            Self::ClampToBorder => (0..size).contains(&coordinate).then_some(coordinate),
            Self::MirrorClampToEdge => Some(mirror(coordinate).min(size - 1)),
        }
    }
}

/// When a depth comparison passes. The shader's reference is the left operand, and the texel the right. The
/// variants are in the order of `VkCompareOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CompareOp {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

impl CompareOp {
    pub(super) fn passes(self, reference: f64, texel: f64) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < texel,
            Self::Equal => reference == texel,
            Self::LessOrEqual => reference <= texel,
            Self::Greater => reference > texel,
            Self::NotEqual => reference != texel,
            Self::GreaterOrEqual => reference >= texel,
            Self::Always => true,
        }
    }
}

/// The state of a sampler, as in `VkSamplerCreateInfo`. Filtering is isotropic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub(super) mag_filter: Filter,
    pub(super) min_filter: Filter,
    pub(super) mip_filter: Filter,
    pub(super) address_modes: [AddressMode; 3],
    pub(super) border: [f32; 4],
    pub(crate) compare_op: CompareOp,
    pub(crate) lod_bias: f32,
    pub(super) min_lod: f32,
    pub(super) max_lod: f32,
    pub(super) is_normalized: bool,
}

impl Sampler {
    /// A sampler with this filter for magnification, minification and mip levels. It repeats, reaches every level, has a
    /// border of transparent black, and compares with [`CompareOp::Less`].
    pub fn new(filter: Filter) -> Self {
        Self {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            address_modes: [AddressMode::Repeat; 3],
            border: [0.0; 4],
            compare_op: CompareOp::Less,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: f32::MAX,
            is_normalized: true,
        }
    }

    /// The sampler with another filter for minification.
    #[must_use]
    pub fn with_min_filter(self, min_filter: Filter) -> Self {
        Self { min_filter, ..self }
    }

    /// The sampler with another filter between mip levels.
    #[must_use]
    pub fn with_mip_filter(self, mip_filter: Filter) -> Self {
        Self { mip_filter, ..self }
    }

    /// The sampler with these address modes for u, v and w.
    #[must_use]
    pub fn with_address_modes(self, address_modes: [AddressMode; 3]) -> Self {
        Self { address_modes, ..self }
    }

    /// The sampler with another border colour. For an image of integers it is converted to them.
    #[must_use]
    pub fn with_border(self, border: [f32; 4]) -> Self {
        Self { border, ..self }
    }

    /// The sampler with another comparison. Only instructions that have a comparator use it.
    #[must_use]
    pub fn with_compare_op(self, compare_op: CompareOp) -> Self {
        Self { compare_op, ..self }
    }

    /// The sampler with a bias that is added to each level of detail.
    #[must_use]
    pub fn with_lod_bias(self, lod_bias: f32) -> Self {
        Self { lod_bias, ..self }
    }

    /// The sampler with a range that each level of detail is clamped to.
    #[must_use]
    pub fn with_lod_range(self, min_lod: f32, max_lod: f32) -> Self {
        Self { min_lod, max_lod, ..self }
    }

    /// Whether coordinates count texels, and do not run from 0 to 1. Off by default.
    #[must_use]
    pub fn with_unnormalized_coordinates(self, is_unnormalized: bool) -> Self {
        Self { is_normalized: !is_unnormalized, ..self }
    }

    pub(crate) fn of_literal(literal: LiteralSampler) -> Self {
        let mode = match literal.addressing() {
            SamplerAddressing::Clamp => AddressMode::ClampToBorder,
            SamplerAddressing::Repeat => AddressMode::Repeat,
            SamplerAddressing::RepeatMirrored => AddressMode::MirroredRepeat,
            _ => AddressMode::ClampToEdge,
        };
        let filter = if literal.linear() { Filter::Linear } else { Filter::Nearest };
        Self { is_normalized: literal.normalized(), ..Self::new(filter).with_address_modes([mode; 3]) }
    }
}
