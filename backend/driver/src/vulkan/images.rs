//! Images, their views, the views of buffers, and samplers. Each is a description for the interpreter's texel rules.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use ash::vk;
use nir::{ImageDim, ImageFormat};
use nir_interpreter::{AddressMode, CompareOp, Filter, Sampler};

use super::device::Device;
use super::ffi::{Allocator, Handle, Out, Result, array};
use super::formats;
use super::memory::{Memory, report_requirements, requirements};
use crate::runtime::Texture;

handles!(vk::Image => Image, vk::ImageView => Texture, vk::BufferView => Texture, vk::Sampler => Sampler);

pub struct Image {
    format: ImageFormat,
    /// A 1D image counts as a 2D image of one row. So the third coordinate is always the slice or the layer.
    whole: nir_interpreter::Image,
    pub levels: u32,
    layers: u32,
    /// Null until memory is bound.
    start: Cell<*mut u8>,
}

impl Image {
    fn new(info: &vk::ImageCreateInfo<'_>) -> Result<Self> {
        _ = formats::image_properties(info.format, info.image_type, info.usage, info.flags)?;
        let (format, levels, layers) = (formats::texels(info.format)?, info.mip_levels, info.array_layers);
        let dim = if info.image_type == vk::ImageType::TYPE_3D { ImageDim::D3 } else { ImageDim::D2 };
        let extent = [info.extent.width, info.extent.height, info.extent.depth];
        let whole = nir_interpreter::Image::new(format, dim, extent).with_levels(levels).with_layers(layers);
        Ok(Self { format, whole, levels, layers, start: Cell::new(ptr::null_mut()) })
    }

    fn size(&self) -> u64 {
        self.whole.size().unwrap_or(0)
    }

    pub fn texel_size(&self) -> u64 {
        texel_size(self.format)
    }

    pub fn texture(&self) -> Texture {
        Texture::new(self.whole, self.start.get())
    }

    /// Some layers, whose count may be `VK_REMAINING_ARRAY_LAYERS`.
    pub fn layers(&self, first: u32, count: u32) -> Range<u32> {
        first..first.saturating_add(count).min(self.layers)
    }
}

fn texel_size(format: ImageFormat) -> u64 {
    nir_interpreter::Image::new(format, ImageDim::D1, [1; 3]).size().unwrap_or(1)
}

fn view(image: &Image, info: &vk::ImageViewCreateInfo<'_>) -> Result<Texture> {
    let dim = match info.view_type {
        vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_1D_ARRAY => ImageDim::D1,
        vk::ImageViewType::TYPE_3D => ImageDim::D3,
        vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY => ImageDim::Cube,
        _ => ImageDim::D2,
    };
    let (range, vk::ComponentMapping { r, g, b, a }) = (info.subresource_range, info.components);
    let levels = range.base_mip_level..range.base_mip_level.saturating_add(range.level_count);
    let layers = image.layers(range.base_array_layer, range.layer_count);
    let swizzle = [(0, r), (1, g), (2, b), (3, a)].map(|(own, swizzle)| match swizzle {
        vk::ComponentSwizzle::IDENTITY => own,
        vk::ComponentSwizzle::ZERO => Texture::ZERO,
        vk::ComponentSwizzle::ONE => Texture::ONE,
        channel => (channel.as_raw() - vk::ComponentSwizzle::R.as_raw()) as u8,
    });
    Ok(Texture {
        image: image.whole.view(formats::texels(info.format)?, dim, levels, layers),
        swizzle,
        ..image.texture()
    })
}

fn sampler(info: &vk::SamplerCreateInfo<'_>) -> Sampler {
    use {AddressMode::*, CompareOp::*};
    // Each table is in the order of Vulkan's enum.
    let filter = |number: i32| [Filter::Nearest, Filter::Linear][number as usize];
    let modes = [Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge];
    let comparisons = [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always];
    // Each border colour comes as floats and then as integers.
    let borders = [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [1.0; 4]];

    let address_modes = [info.address_mode_u, info.address_mode_v, info.address_mode_w];
    let sampler = Sampler::new(filter(info.mag_filter.as_raw()))
        .with_min_filter(filter(info.min_filter.as_raw()))
        .with_mip_filter(filter(info.mipmap_mode.as_raw()))
        .with_address_modes(address_modes.map(|mode| modes[mode.as_raw() as usize]))
        // These two need not be valid in a sampler that does not use them.
        .with_border(borders.get(info.border_color.as_raw() as usize / 2).copied().unwrap_or_default())
        .with_compare_op(comparisons.get(info.compare_op.as_raw() as usize).copied().unwrap_or(Never))
        .with_lod_bias(info.mip_lod_bias)
        .with_lod_range(info.min_lod, info.max_lod);
    sampler.with_unnormalized_coordinates(info.unnormalized_coordinates != vk::FALSE)
}

commands!(
    fn vkCreateImage(_: &Device, info: &vk::ImageCreateInfo, _: Allocator, out: Out<Box<Image>>) -> Result {
        out.write(Box::new(Image::new(info)?));
        Ok(())
    }

    fn vkDestroyImage(_: &Device, _: Option<Box<Image>>, _: Allocator) {}

    fn vkGetImageMemoryRequirements(_: &Device, image: &Image, out: Out<vk::MemoryRequirements>) {
        out.write(requirements(image.size()));
    }

    fn vkGetImageMemoryRequirements2(
        _: &Device,
        info: &vk::ImageMemoryRequirementsInfo2,
        out: &mut vk::MemoryRequirements2,
    ) {
        report_requirements(info.image.object().size(), out);
    }

    fn vkGetDeviceImageMemoryRequirements(
        _: &Device,
        info: &vk::DeviceImageMemoryRequirements,
        out: &mut vk::MemoryRequirements2,
    ) {
        report_requirements(Image::new(&*info.p_create_info).map_or(0, |image| image.size()), out);
    }

    fn vkBindImageMemory(_: &Device, image: &Image, memory: &Memory, offset: u64) -> Result {
        image.start.set(memory.at(offset));
        Ok(())
    }

    fn vkBindImageMemory2(_: &Device, count: u32, infos: *const vk::BindImageMemoryInfo) -> Result {
        for info in array(infos, count) {
            info.image.object().start.set(info.memory.object().at(info.memory_offset));
        }
        Ok(())
    }

    fn vkGetImageSubresourceLayout(
        _: &Device,
        image: &Image,
        part: &vk::ImageSubresource,
        out: Out<vk::SubresourceLayout>,
    ) {
        let [width, height, depth] = image.whole.extent(part.mip_level).map(u64::from);
        let first =
            image.whole.texel_bytes([0, 0, part.array_layer.into()], part.mip_level).unwrap_or_default();
        let (offset, row_pitch) = (first.start, width * image.texel_size());
        let (depth_pitch, size) = (row_pitch * height, row_pitch * height * depth);
        out.write(vk::SubresourceLayout { offset, size, row_pitch, array_pitch: size, depth_pitch });
    }

    fn vkCreateImageView(
        _: &Device,
        info: &vk::ImageViewCreateInfo,
        _: Allocator,
        out: Out<Box<Texture>>,
    ) -> Result {
        out.write(Box::new(view(info.image.object(), info)?));
        Ok(())
    }

    fn vkDestroyImageView(_: &Device, _: Option<Box<Texture>>, _: Allocator) {}

    fn vkCreateBufferView(
        _: &Device,
        info: &vk::BufferViewCreateInfo,
        _: Allocator,
        out: Out<Box<Texture>>,
    ) -> Result {
        let (buffer, format) = (info.buffer.object(), formats::texels(info.format)?);
        let texels = buffer.size_of(info.offset, info.range) / texel_size(format);
        let image = nir_interpreter::Image::new(format, ImageDim::Buffer, [texels as u32, 1, 1]);
        // An image has at least one texel, so a view of none gets no format, and then none lies inside it.
        let image =
            if texels == 0 { image.view(ImageFormat::Unknown, ImageDim::Buffer, 0..1, 0..1) } else { image };
        out.write(Box::new(Texture::new(image, buffer.at(info.offset))));
        Ok(())
    }

    fn vkDestroyBufferView(_: &Device, _: Option<Box<Texture>>, _: Allocator) {}

    fn vkCreateSampler(
        _: &Device,
        info: &vk::SamplerCreateInfo,
        _: Allocator,
        out: Out<Box<Sampler>>,
    ) -> Result {
        out.write(Box::new(sampler(info)));
        Ok(())
    }

    fn vkDestroySampler(_: &Device, _: Option<Box<Sampler>>, _: Allocator) {}
);
