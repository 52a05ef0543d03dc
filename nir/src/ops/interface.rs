//! The types of the indices that name a part of a shader's interface.

use std::fmt;

use crate::{Access, BuiltIn, Decorations, ImageDim, Mode, Shader, Type, TypeKind, Variable};

numbered_enum! {
    /// What a binding holds. The numbers are Vulkan's.
    pub enum DescriptorType {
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
        Tensor = 1000460000 "tensor",
    }
}

impl DescriptorType {
    /// What a variable of this mode and type is bound to, if it is a descriptor or an array of them.
    pub fn of(shader: &Shader, mode: Mode, ty: Type) -> Option<Self> {
        let kind = shader.type_kind(shader.without_arrays(ty));
        Some(match (mode, kind, kind.image().map(|image| image.dim)) {
            (Mode::Ubo, ..) => Self::UniformBuffer,
            (Mode::Ssbo, ..) => Self::StorageBuffer,
            (Mode::Uniform, TypeKind::Sampler, _) => Self::Sampler,
            (Mode::Uniform, TypeKind::AccelerationStructure, _) => Self::AccelerationStructure,
            (Mode::Uniform, TypeKind::Tensor(_), _) => Self::Tensor,
            (Mode::Uniform, TypeKind::Image(_), Some(ImageDim::Subpass)) => Self::InputAttachment,
            (Mode::Uniform, TypeKind::Image(_), Some(ImageDim::Buffer)) => Self::StorageTexelBuffer,
            (Mode::Uniform, TypeKind::Image(_), _) => Self::StorageImage,
            (Mode::Uniform, _, Some(ImageDim::Buffer)) => Self::UniformTexelBuffer,
            (Mode::Uniform, TypeKind::Texture(_), _) => Self::SampledImage,
            (Mode::Uniform, TypeKind::CombinedSampler(_), _) => Self::CombinedImageSampler,
            _ => return None,
        })
    }
}

numbered_enum! {
    /// How a shader declares a descriptor. The numbers are those of `VkSpirvResourceTypeFlagBitsEXT`.
    ///
    /// With `VK_EXT_descriptor_heap`, each resource type at one set and binding may be mapped to other memory.
    pub enum ResourceType {
        Sampler = 0x1 "sampler",
        SampledImage = 0x2 "sampled_image",
        ReadOnlyImage = 0x4 "read_only_image",
        ReadWriteImage = 0x8 "read_write_image",
        CombinedSampledImage = 0x10 "combined_sampled_image",
        UniformBuffer = 0x20 "uniform_buffer",
        ReadOnlyStorageBuffer = 0x40 "read_only_storage_buffer",
        ReadWriteStorageBuffer = 0x80 "read_write_storage_buffer",
        AccelerationStructure = 0x100 "acceleration_structure",
        Tensor = 0x200 "tensor",
    }
}

impl ResourceType {
    /// The resource type of a variable, if it is a descriptor or an array of them.
    ///
    /// Only the variable's own `NonWritable` makes it read-only. That of its members does not.
    pub fn of(shader: &Shader, variable: &Variable) -> Option<Self> {
        let is_read_only = variable.decorations.access().contains(Access::NON_WRITEABLE);
        let kind = shader.type_kind(shader.without_arrays(variable.ty));
        Some(match Self::implied_by(DescriptorType::of(shader, variable.mode, variable.ty)?) {
            Self::ReadWriteImage if is_read_only => Self::ReadOnlyImage,
            Self::ReadWriteStorageBuffer if is_read_only => Self::ReadOnlyStorageBuffer,
            Self::SampledImage if matches!(kind, TypeKind::CombinedSampler(_)) => Self::CombinedSampledImage,
            implied => implied,
        })
    }

    /// The resource type of a descriptor that is neither read-only nor a texel buffer with a sampler.
    pub(crate) const fn implied_by(descriptor_type: DescriptorType) -> Self {
        use DescriptorType as D;
        match descriptor_type {
            D::Sampler => Self::Sampler,
            D::CombinedImageSampler => Self::CombinedSampledImage,
            D::SampledImage | D::UniformTexelBuffer => Self::SampledImage,
            D::StorageImage | D::StorageTexelBuffer | D::InputAttachment => Self::ReadWriteImage,
            D::UniformBuffer => Self::UniformBuffer,
            D::StorageBuffer => Self::ReadWriteStorageBuffer,
            D::AccelerationStructure => Self::AccelerationStructure,
            D::Tensor => Self::Tensor,
        }
    }

    /// Whether a descriptor of this type can be declared with this resource type.
    pub(crate) fn fits(self, descriptor_type: DescriptorType) -> bool {
        let implied = Self::implied_by(descriptor_type);
        match self {
            Self::ReadOnlyImage => implied == Self::ReadWriteImage,
            Self::ReadOnlyStorageBuffer => implied == Self::ReadWriteStorageBuffer,
            Self::CombinedSampledImage if descriptor_type == DescriptorType::UniformTexelBuffer => true,
            _ => self == implied,
        }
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
    /// Where an input or output with these decorations starts, if they say.
    pub fn of(decorations: Decorations) -> Option<Self> {
        let located = if decorations.blend_index() == Some(1) { Self::SecondSource } else { Self::Location };
        let location = decorations.location().and_then(|location| location.try_into().ok());
        decorations.built_in().map(Self::BuiltIn).or(location.map(located))
    }

    /// Packs the variant above its 16-bit payload. The C header's `SPIRV2NIR_SLOT_KIND` relies on this.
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
