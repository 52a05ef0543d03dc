//! Descriptor sets and the pipeline layout, made from a list of bound resources.

use std::collections::BTreeMap;

use anyhow::Result;
use ash::vk::{self, DescriptorType};

use crate::{Buffer, Device, Geometry, Image, TexelView};

/// The push-constant range of every layout, in bytes.
const PUSH_CONSTANT_SIZE: u32 = 256;

/// What one descriptor refers to.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    /// A whole buffer.
    Buffer(&'a Buffer<'a>),
    /// Part of a buffer.
    BufferRange {
        /// The buffer.
        buffer: &'a Buffer<'a>,
        /// The descriptor's offset in bytes.
        offset: u64,
        /// The descriptor's size in bytes, or `vk::WHOLE_SIZE`.
        size: u64,
        /// What a dynamic descriptor adds to the offset when its set is bound.
        dynamic_offset: u32,
    },
    /// A texel buffer.
    Texels(&'a TexelView<'a>),
    /// An image, its sampler, or both.
    Image(&'a Image<'a>),
    /// An acceleration structure.
    Geometry(&'a Geometry<'a>),
}

/// The type and the array elements of each binding, by set and binding number.
pub(crate) type Bindings<'a> = BTreeMap<(u32, u32), (DescriptorType, Vec<Resource<'a>>)>;

/// Filled descriptor sets, and a pipeline layout that fits them.
pub(crate) struct Descriptors<'d> {
    device: &'d ash::Device,
    pool: vk::DescriptorPool,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    sets: Vec<vk::DescriptorSet>,
    dynamic_offsets: Vec<u32>,
    pub layout: vk::PipelineLayout,
}

impl<'d> Descriptors<'d> {
    pub fn new(device: &'d Device, bindings: &Bindings) -> Result<Self> {
        let device = device.raw();
        let set_count = bindings.last_key_value().map_or(1, |(&(set, _), _)| set + 1);
        let set_layouts =
            (0..set_count).map(|set| set_layout(device, bindings, set)).collect::<Result<Vec<_>>>()?;
        let sizes: Vec<_> = bindings
            .values()
            .map(|(ty, resources)| vk::DescriptorPoolSize {
                ty: *ty,
                descriptor_count: resources.len() as u32,
            })
            .collect();
        let push_constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(PUSH_CONSTANT_SIZE)];
        // SAFETY: the pool has room for exactly these sets, and all that the infos point at outlives the calls.
        let mut descriptors = unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
            let sets = device.allocate_descriptor_sets(&info)?;
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
            let layout = device.create_pipeline_layout(&info.push_constant_ranges(&push_constants), None)?;
            Descriptors { device, pool, set_layouts, sets, dynamic_offsets: Vec::new(), layout }
        };
        for (&(set, binding), (ty, resources)) in bindings {
            for (element, &resource) in (0..).zip(resources) {
                let to = vk::WriteDescriptorSet::default().dst_set(descriptors.sets[set as usize]);
                descriptors
                    .write(to.dst_binding(binding).dst_array_element(element).descriptor_type(*ty), resource);
            }
        }
        Ok(descriptors)
    }

    fn write(&mut self, to: vk::WriteDescriptorSet, resource: Resource) {
        // SAFETY: the set is not in use, and the resource outlives the dispatch.
        let update =
            |write: vk::WriteDescriptorSet| unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        match resource {
            Resource::Buffer(buffer) => self.write(
                to,
                Resource::BufferRange { buffer, offset: 0, size: vk::WHOLE_SIZE, dynamic_offset: 0 },
            ),
            Resource::BufferRange { buffer, offset, size, dynamic_offset } => {
                update(to.buffer_info(&[vk::DescriptorBufferInfo {
                    buffer: buffer.raw(),
                    offset,
                    range: size,
                }]));
                if let DescriptorType::UNIFORM_BUFFER_DYNAMIC | DescriptorType::STORAGE_BUFFER_DYNAMIC =
                    to.descriptor_type
                {
                    self.dynamic_offsets.push(dynamic_offset);
                }
            }
            Resource::Texels(view) => update(to.texel_buffer_view(&[view.raw])),
            Resource::Image(image) => update(to.image_info(&[image.descriptor()])),
            Resource::Geometry(geometry) => {
                let structures = [geometry.raw()];
                let mut write = vk::WriteDescriptorSetAccelerationStructureKHR::default()
                    .acceleration_structures(&structures);
                update(to.descriptor_count(1).push_next(&mut write));
            }
        }
    }

    /// Binds all the sets.
    ///
    /// # Safety
    /// `commands` is being recorded, and finishes before this value is dropped.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint) {
        // SAFETY: the sets were made for `layout`; the caller guarantees the rest.
        unsafe {
            self.device.cmd_bind_descriptor_sets(
                commands,
                point,
                self.layout,
                0,
                &self.sets,
                &self.dynamic_offsets,
            )
        }
    }
}

fn set_layout(device: &ash::Device, bindings: &Bindings, set: u32) -> Result<vk::DescriptorSetLayout> {
    let entries: Vec<_> = bindings
        .range((set, 0)..=(set, u32::MAX))
        .map(|(&(_, binding), (ty, resources))| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(*ty)
                .descriptor_count(resources.len() as u32)
                .stage_flags(vk::ShaderStageFlags::ALL)
        })
        .collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
    // SAFETY: `entries` outlives the call.
    Ok(unsafe { device.create_descriptor_set_layout(&info, None) }?)
}

impl Drop for Descriptors<'_> {
    fn drop(&mut self) {
        // SAFETY: the handles are this value's own, and no submission is pending.
        unsafe {
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_pool(self.pool, None);
            for &layout in &self.set_layouts {
                self.device.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}
