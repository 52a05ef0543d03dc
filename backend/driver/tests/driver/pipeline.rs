//! A pipeline with one set, for tests that record their own commands. Its objects live until the process ends.

use anyhow::Result;
use ash::vk;
use spirv2nir_vulkan_tests::Device;

pub struct Pipeline {
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
    module: vk::ShaderModule,
}

impl Pipeline {
    /// `bindings` has the type and the count of each binding, from 0 on.
    pub fn new(device: &Device, words: &[u32], bindings: &[(vk::DescriptorType, u32)]) -> Result<Self> {
        let binding = |(number, &(ty, count))| {
            let binding =
                vk::DescriptorSetLayoutBinding::default().stage_flags(vk::ShaderStageFlags::COMPUTE);
            binding.binding(number).descriptor_type(ty).descriptor_count(count)
        };
        let sizes = Vec::from_iter(
            bindings.iter().map(|&(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count }),
        );
        let (raw, bindings) = (device.raw(), Vec::from_iter((0..).zip(bindings).map(binding)));
        unsafe {
            let sets = [raw.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let pool = raw.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            Ok(Self {
                layout: raw.create_pipeline_layout(
                    &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets),
                    None,
                )?,
                set: raw.allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets),
                )?[0],
                module: raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?,
            })
        }
    }

    pub fn write(&self, binding: u32, ty: vk::DescriptorType) -> vk::WriteDescriptorSet<'static> {
        vk::WriteDescriptorSet::default().dst_set(self.set).dst_binding(binding).descriptor_type(ty)
    }

    /// Compiles it with a value for specialization constant 0.
    pub fn compile(
        &self,
        device: &Device,
        constant: u32,
        cache: vk::PipelineCache,
        flags: vk::PipelineCreateFlags,
    ) -> Result<vk::Pipeline, vk::Result> {
        let (entries, data) =
            ([vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }], constant.to_ne_bytes());
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
        let stage = stage.module(self.module).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout).flags(flags);
        unsafe { device.raw().create_compute_pipelines(cache, &[info], None) }
            .map(|all| all[0])
            .map_err(|error| error.1)
    }

    pub fn bind(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        pipeline: vk::Pipeline,
        offsets: &[u32],
    ) {
        let point = vk::PipelineBindPoint::COMPUTE;
        unsafe {
            device.raw().cmd_bind_pipeline(commands, point, pipeline);
            device.raw().cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[self.set], offsets);
        }
    }
}
