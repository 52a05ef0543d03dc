//! One launch of a ray-tracing pipeline.

use anyhow::Result;
use ash::khr::ray_tracing_pipeline;
use ash::vk::{self, RayTracingShaderGroupTypeKHR as GroupType, ShaderStageFlags as Stage};

use crate::program::Pipeline;
use crate::{Creation, Level, Program};

/// The bytes of one record of the binding table: the driver's handle, then the number 100 plus the group's index.
const RECORD_SIZE: usize = 64;
const HANDLE_SIZE: usize = 32;

impl Program<'_> {
    /// Launches `width` invocations of the ray generation shader.
    ///
    /// The stages come in this order: ray generation, miss, hit groups, callable. A closest-hit shader ends
    /// its hit group.
    pub fn trace(&self, level: &Level, width: u32) -> Result<()> {
        let tracing = ray_tracing_pipeline::Device::new(self.device.instance(), self.device.raw());
        let (kinds, groups): (Vec<_>, Vec<_>) = self.groups().into_iter().unzip();
        let point = vk::PipelineBindPoint::RAY_TRACING_KHR;
        self.with_stages(level, |stages, descriptors| {
            let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(stages).groups(&groups);
            let pipeline = self.tracing_pipeline(&tracing, info, descriptors.layout)?;
            let count = groups.len();
            // SAFETY: the pipeline has that many groups, and lavapipe's handles have that size.
            let handles = unsafe {
                tracing.get_ray_tracing_shader_group_handles(
                    pipeline.raw,
                    0,
                    count as u32,
                    count * HANDLE_SIZE,
                )
            }?;
            let table = self.device.buffer(&vec![0; count * RECORD_SIZE]);
            for (index, handle) in handles.chunks(HANDLE_SIZE).enumerate() {
                table.write(index * RECORD_SIZE, &[handle, &(100 + index as u32).to_le_bytes()].concat());
            }
            let regions = [Stage::RAYGEN_KHR, Stage::MISS_KHR, Stage::CLOSEST_HIT_KHR, Stage::CALLABLE_KHR]
                .map(|kind| {
                    let first = kinds.iter().position(|&it| it == kind).unwrap_or(0);
                    vk::StridedDeviceAddressRegionKHR {
                        device_address: table.address() + (first * RECORD_SIZE) as u64,
                        stride: RECORD_SIZE as u64,
                        size: (kinds.iter().filter(|&&it| it == kind).count() * RECORD_SIZE) as u64,
                    }
                });
            let [generation, miss, hit, callable] = &regions;
            // SAFETY: all that the commands use outlives the submission, which finishes before it returns.
            self.device.submit(|commands| unsafe {
                self.device.raw().cmd_bind_pipeline(commands, point, pipeline.raw);
                descriptors.bind(commands, point);
                tracing.cmd_trace_rays(commands, generation, miss, hit, callable, width, 1, 1);
            })
        })
    }

    /// Each shader group, with the stage that ends it.
    fn groups(&self) -> Vec<(Stage, vk::RayTracingShaderGroupCreateInfoKHR<'static>)> {
        let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(GroupType::TRIANGLES_HIT_GROUP)
            .general_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let (mut groups, mut hit) = (Vec::new(), empty);
        for (index, &(stage, _)) in (0..).zip(&self.stages) {
            match stage {
                Stage::ANY_HIT_KHR => hit = hit.any_hit_shader(index),
                Stage::INTERSECTION_KHR => {
                    hit = hit.ty(GroupType::PROCEDURAL_HIT_GROUP).intersection_shader(index)
                }
                Stage::CLOSEST_HIT_KHR => {
                    groups.push((stage, std::mem::replace(&mut hit, empty).closest_hit_shader(index)))
                }
                _ => groups.push((stage, empty.ty(GroupType::GENERAL).general_shader(index))),
            }
        }
        groups
    }

    fn tracing_pipeline(
        &self,
        tracing: &ray_tracing_pipeline::Device,
        info: vk::RayTracingPipelineCreateInfoKHR,
        layout: vk::PipelineLayout,
    ) -> Result<Pipeline<'_>> {
        let interface = vk::RayTracingPipelineInterfaceCreateInfoKHR::default()
            .max_pipeline_ray_payload_size(256)
            .max_pipeline_ray_hit_attribute_size(32);
        let create = |info: vk::RayTracingPipelineCreateInfoKHR| {
            let info = info.layout(layout).max_pipeline_ray_recursion_depth(1).library_interface(&interface);
            let (now, no_cache) = Default::default();
            // SAFETY: all that the info points at outlives the call.
            Pipeline::new(self.device, unsafe {
                tracing.create_ray_tracing_pipelines(now, no_cache, &[info], None)
            })
        };
        if self.creation != Creation::Libraries {
            return create(info);
        }
        let library = create(info.flags(vk::PipelineCreateFlags::LIBRARY_KHR))?;
        let handles = [library.raw];
        let libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&handles);
        Ok(create(vk::RayTracingPipelineCreateInfoKHR::default().library_info(&libraries))?
            .keeping([library]))
    }
}
