//! The types of the indices that name a part of a shader's interface.

use std::fmt;

use crate::BuiltIn;

numbered_enum! {
    /// What a binding holds. The numbers are Vulkan's.
    pub enum DescriptorType: u32 {
        Sampler = 0 "sampler",
        CombinedImageSampler = 1 "combined_image_sampler",
        SampledImage = 2 "sampled_image",
        StorageImage = 3 "storage_image",
        UniformTexelBuffer = 4 "uniform_texel_buffer",
        StorageTexelBuffer = 5 "storage_texel_buffer",
        UniformBuffer = 6 "uniform_buffer",
        StorageBuffer = 7 "storage_buffer",
        InputAttachment = 10 "input_attachment",
        AccelerationStructure = 1000150000 "acceleration_structure",
    }
}

/// Where an input or an output lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// A location.
    Location(u16),
    /// The second input of dual-source blending at a location.
    SecondSource(u16),
    /// A built-in that passes between stages, or out of the last.
    BuiltIn(BuiltIn),
}

impl Slot {
    pub(super) fn to_word(self) -> u32 {
        match self {
            Self::Location(location) => location.into(),
            Self::SecondSource(location) => 1 << 16 | u32::from(location),
            Self::BuiltIn(built_in) => 2 << 16 | built_in.number(),
        }
    }

    pub(super) fn from_word(word: u32) -> Option<Self> {
        match word >> 16 {
            0 => Some(Self::Location(word as u16)),
            1 => Some(Self::SecondSource(word as u16)),
            2 => BuiltIn::from_number(word & 0xffff).map(Self::BuiltIn),
            _ => None,
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Location(location) => write!(f, "location{location}"),
            Self::SecondSource(location) => write!(f, "location{location}.1"),
            Self::BuiltIn(built_in) => built_in.fmt(f),
        }
    }
}
