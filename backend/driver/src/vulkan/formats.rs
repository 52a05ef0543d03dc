//! The formats of images and texel buffers: those that SPIR-V can name, apart from 64-bit ones, and two for depth.

use ash::vk::{self, Format, FormatFeatureFlags2 as Features, ImageUsageFlags as Usage};
use nir::ImageFormat::{self, *};

use super::ffi::Result;
use super::properties::{MAX_ALLOCATION, MAX_IMAGE_LAYERS, MAX_IMAGE_SIDE};

const FLOAT: &[(Format, ImageFormat)] = &[
    (Format::R32G32B32A32_SFLOAT, Rgba32f),
    (Format::R32G32_SFLOAT, Rg32f),
    (Format::R32_SFLOAT, R32f),
    (Format::R16G16B16A16_SFLOAT, Rgba16f),
    (Format::R16G16_SFLOAT, Rg16f),
    (Format::R16_SFLOAT, R16f),
    (Format::B10G11R11_UFLOAT_PACK32, R11fG11fB10f),
    (Format::R16G16B16A16_UNORM, Rgba16),
    (Format::R16G16_UNORM, Rg16),
    (Format::R16_UNORM, R16),
    (Format::A2B10G10R10_UNORM_PACK32, Rgb10A2),
    (Format::R8G8B8A8_UNORM, Rgba8),
    (Format::R8G8_UNORM, Rg8),
    (Format::R8_UNORM, R8),
    (Format::R16G16B16A16_SNORM, Rgba16Snorm),
    (Format::R16G16_SNORM, Rg16Snorm),
    (Format::R16_SNORM, R16Snorm),
    (Format::R8G8B8A8_SNORM, Rgba8Snorm),
    (Format::R8G8_SNORM, Rg8Snorm),
    (Format::R8_SNORM, R8Snorm),
];

const INTEGER: &[(Format, ImageFormat)] = &[
    (Format::R32G32B32A32_SINT, Rgba32i),
    (Format::R32G32_SINT, Rg32i),
    (Format::R32_SINT, R32i),
    (Format::R16G16B16A16_SINT, Rgba16i),
    (Format::R16G16_SINT, Rg16i),
    (Format::R16_SINT, R16i),
    (Format::R8G8B8A8_SINT, Rgba8i),
    (Format::R8G8_SINT, Rg8i),
    (Format::R8_SINT, R8i),
    (Format::R32G32B32A32_UINT, Rgba32ui),
    (Format::R32G32_UINT, Rg32ui),
    (Format::R32_UINT, R32ui),
    (Format::R16G16B16A16_UINT, Rgba16ui),
    (Format::R16G16_UINT, Rg16ui),
    (Format::R16_UINT, R16ui),
    (Format::A2B10G10R10_UINT_PACK32, Rgb10A2ui),
    (Format::R8G8B8A8_UINT, Rgba8ui),
    (Format::R8G8_UINT, Rg8ui),
    (Format::R8_UINT, R8ui),
];

const DEPTH: &[(Format, ImageFormat)] = &[(Format::D32_SFLOAT, R32f), (Format::D16_UNORM, R16)];

fn find(list: &[(Format, ImageFormat)], format: Format) -> Option<ImageFormat> {
    list.iter().find(|row| row.0 == format).map(|row| row.1)
}

/// The format as the texel rules know it.
pub fn texels(format: Format) -> Result<ImageFormat> {
    let found = [FLOAT, INTEGER, DEPTH].into_iter().find_map(|list| find(list, format));
    found.ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)
}

pub fn properties(format: Format) -> vk::FormatProperties3<'static> {
    let (mut image, mut buffer) = (Features::empty(), Features::empty());
    if texels(format).is_ok() {
        image |= Features::SAMPLED_IMAGE | Features::TRANSFER_SRC | Features::TRANSFER_DST;
    }
    if find(FLOAT, format).or(find(DEPTH, format)).is_some() {
        image |= Features::SAMPLED_IMAGE_FILTER_LINEAR | Features::SAMPLED_IMAGE_DEPTH_COMPARISON;
    }
    if find(FLOAT, format).or(find(INTEGER, format)).is_some() {
        let without_format = Features::STORAGE_READ_WITHOUT_FORMAT | Features::STORAGE_WRITE_WITHOUT_FORMAT;
        image |= Features::STORAGE_IMAGE | without_format;
        buffer |= Features::UNIFORM_TEXEL_BUFFER | Features::STORAGE_TEXEL_BUFFER | without_format;
    }
    if matches!(format, Format::R32_UINT | Format::R32_SINT | Format::R32_SFLOAT) {
        image |= Features::STORAGE_IMAGE_ATOMIC;
        buffer |= Features::STORAGE_TEXEL_BUFFER_ATOMIC;
    }
    // Every image is laid out linearly.
    vk::FormatProperties3::default()
        .linear_tiling_features(image)
        .optimal_tiling_features(image)
        .buffer_features(buffer)
}

/// The same in the older structure, which has the low 31 bits.
pub fn basic_properties(format: Format) -> vk::FormatProperties {
    let low =
        |features: Features| vk::FormatFeatureFlags::from_raw(features.as_raw() as u32 & i32::MAX as u32);
    let all = properties(format);
    vk::FormatProperties {
        linear_tiling_features: low(all.linear_tiling_features),
        optimal_tiling_features: low(all.optimal_tiling_features),
        buffer_features: low(all.buffer_features),
    }
}

pub fn image_properties(
    format: Format,
    ty: vk::ImageType,
    usage: Usage,
    flags: vk::ImageCreateFlags,
) -> Result<vk::ImageFormatProperties> {
    use vk::ImageCreateFlags as Flags;
    texels(format)?;
    let storage = if find(DEPTH, format).is_some() { Usage::empty() } else { Usage::STORAGE };
    let usages = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | storage;
    let known_flags = Flags::MUTABLE_FORMAT | Flags::CUBE_COMPATIBLE | Flags::ALIAS | Flags::EXTENDED_USAGE;
    if !usages.contains(usage) || !known_flags.contains(flags) {
        return Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED);
    }
    // `VkImageType` counts the sides from 0.
    let [width, height, depth] = [0, 1, 2].map(|axis| if axis <= ty.as_raw() { MAX_IMAGE_SIDE } else { 1 });
    Ok(vk::ImageFormatProperties {
        max_extent: vk::Extent3D { width, height, depth },
        max_mip_levels: MAX_IMAGE_SIDE.ilog2() + 1,
        max_array_layers: if ty == vk::ImageType::TYPE_3D { 1 } else { MAX_IMAGE_LAYERS },
        sample_counts: vk::SampleCountFlags::TYPE_1,
        max_resource_size: MAX_ALLOCATION,
    })
}
