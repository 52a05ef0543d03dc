//! Two-dimensional images, each with a sampler.

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::{Buffer, Device};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// A 2D image of one level and layer, to sample, store to or draw to. Its sampler repeats.
pub struct Image<'d> {
    device: &'d Device,
    raw: vk::Image,
    memory: vk::DeviceMemory,
    view: vk::ImageView,
    sampler: vk::Sampler,
    region: vk::BufferImageCopy,
    staging: Buffer<'d>,
    pub(crate) format: vk::Format,
    pub(crate) filter: vk::Filter,
}

impl Device {
    /// An image that holds these tightly packed texels, and a sampler with this filter.
    ///
    /// `D32_SFLOAT` gives a shadow map, whose sampler passes a reference that is less than the texel.
    pub fn image(
        &self,
        format: vk::Format,
        [width, height]: [u32; 2],
        texels: &[u32],
        filter: vk::Filter,
    ) -> Result<Image<'_>> {
        let device = self.raw();
        let extent = vk::Extent3D { width, height, depth: 1 };
        let is_depth = format == vk::Format::D32_SFLOAT;
        let (aspect, usage) = if is_depth {
            (vk::ImageAspectFlags::DEPTH, Usage::empty())
        } else if self.is_example_driver() {
            (vk::ImageAspectFlags::COLOR, Usage::STORAGE)
        } else {
            (vk::ImageAspectFlags::COLOR, Usage::STORAGE | Usage::COLOR_ATTACHMENT)
        };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let staging = self.buffer_of_words(texels);
        // SAFETY: each handle is created before its use; the caller gives as many texels as the image has.
        unsafe {
            let raw = device.create_image(&info, None)?;
            let memory = self.allocate(device.get_image_memory_requirements(raw))?;
            device.bind_image_memory(raw, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D);
            let view =
                device.create_image_view(&info.image(raw).format(format).subresource_range(range), None)?;
            let info = vk::SamplerCreateInfo::default().min_filter(filter).mag_filter(filter);
            let info = info.compare_enable(is_depth).compare_op(vk::CompareOp::LESS);
            let sampler = device.create_sampler(&info, None)?;

            let barrier = vk::ImageMemoryBarrier::default().image(raw).subresource_range(range);
            let barrier = barrier.new_layout(LAYOUT).dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            self.submit(|commands| {
                device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
                device.cmd_copy_buffer_to_image(commands, staging.raw(), raw, LAYOUT, &[region]);
            })?;
            Ok(Image { device: self, raw, memory, view, sampler, region, staging, format, filter })
        }
    }
}

impl Image<'_> {
    pub(crate) fn extent(&self) -> [u32; 2] {
        [self.region.image_extent.width, self.region.image_extent.height]
    }

    /// A copy of the texels, tightly packed.
    pub fn words(&self) -> Result<Vec<u32>> {
        // SAFETY: the staging buffer has the size of the image.
        self.device.submit(|commands| unsafe {
            let to = self.staging.raw();
            self.device.raw().cmd_copy_image_to_buffer(commands, self.raw, LAYOUT, to, &[self.region]);
        })?;
        Ok(self.staging.words())
    }

    /// The view and the sampler, of which a descriptor takes what its type needs.
    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        vk::DescriptorImageInfo { sampler: self.sampler, image_view: self.view, image_layout: LAYOUT }
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        let device = self.device.raw();
        // SAFETY: the handles are this value's own, and no submission is pending.
        unsafe {
            device.destroy_sampler(self.sampler, None);
            device.destroy_image_view(self.view, None);
            device.destroy_image(self.raw, None);
            device.free_memory(self.memory, None);
        }
    }
}
