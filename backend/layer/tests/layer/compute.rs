//! A compute shader to create in any way, and to run.

use std::ffi::CStr;

use anyhow::Result;
use ash::ext::shader_object;
use ash::vk::{self, ShaderStageFlags};
use spirv2nir_vulkan_tests::Device;

/// Stores its constants through the address in its push constant. The layer gives the driver no specialization
/// data, so a value other than the default shows that the driver ran the back end's output.
const SOURCE: &str = "
    #version 460
    #extension GL_EXT_buffer_reference : require
    layout(constant_id = 3) const uint number = 1;
    layout(constant_id = 8) const bool doubled = false;
    layout(buffer_reference) buffer Result { uint word; };
    layout(push_constant) uniform Push { Result result; };
    void main() { result.word = doubled ? 2 * number : number; }";

/// Makes the shader store 42.
pub const SPECIALIZATION: vk::SpecializationInfo = vk::SpecializationInfo {
    map_entry_count: 2,
    p_map_entries: [
        vk::SpecializationMapEntry { constant_id: 8, offset: 0, size: 4 },
        vk::SpecializationMapEntry { constant_id: 3, offset: 8, size: 4 },
    ]
    .as_ptr(),
    data_size: 12,
    p_data: [1_u32, 99, 21].as_ptr().cast(),
    _marker: std::marker::PhantomData,
};

const PUSH_CONSTANTS: &[vk::PushConstantRange] =
    &[vk::PushConstantRange { stage_flags: ShaderStageFlags::COMPUTE, offset: 0, size: 8 }];

/// The shader's module and layout. They, and all that is made from them, last until the process ends.
pub struct Compute {
    pub words: Vec<u32>,
    pub module: vk::ShaderModule,
    pub shader_objects: shader_object::Device,
    layout: vk::PipelineLayout,
}

pub fn device() -> &'static ash::Device {
    Device::shared().raw()
}

impl Compute {
    pub const ENTRY_POINT: &CStr = c"store";

    pub fn words() -> Vec<u32> {
        let arguments = ["-V", "--target-env", "vulkan1.2", "-S", "comp", "-o", "output"];
        let renamed = ["-e", "store", "--source-entrypoint", "main"];
        let bytes =
            testkit::run_tool("glslangValidator", &[&arguments[..], &renamed].concat(), SOURCE.as_bytes());
        testkit::to_words(&bytes.unwrap())
    }

    pub fn new() -> Result<Self> {
        let words = Self::words();
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(PUSH_CONSTANTS);
        let shader_objects = shader_object::Device::new(Device::shared().instance(), device());
        // SAFETY: all that the infos point at outlives the calls.
        unsafe {
            let module =
                device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            Ok(Compute {
                words,
                module,
                shader_objects,
                layout: device().create_pipeline_layout(&layout, None)?,
            })
        }
    }

    pub fn pipeline_info(&self) -> vk::ComputePipelineCreateInfo<'static> {
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(ShaderStageFlags::COMPUTE);
        let stage = stage.module(self.module).name(Self::ENTRY_POINT);
        vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout)
    }

    pub fn object_info(&self) -> vk::ShaderCreateInfoEXT<'_> {
        object_info(ShaderStageFlags::COMPUTE, &self.words)
            .name(Self::ENTRY_POINT)
            .push_constant_ranges(PUSH_CONSTANTS)
    }

    /// The word that a pipeline stores.
    pub fn run_pipeline(&self, pipeline: vk::Pipeline) -> Result<u32> {
        // SAFETY: the pipeline is a compute pipeline.
        self.run(|commands| unsafe {
            device().cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline)
        })
    }

    /// The word that a shader object stores.
    pub fn run_object(&self, shader: vk::ShaderEXT) -> Result<u32> {
        // SAFETY: the shader is a compute shader.
        self.run(|commands| unsafe {
            self.shader_objects.cmd_bind_shaders(commands, &[ShaderStageFlags::COMPUTE], &[shader])
        })
    }

    fn run(&self, bind: impl FnOnce(vk::CommandBuffer)) -> Result<u32> {
        let result = Device::shared().buffer_of_words(&[0]);
        let address = result.address().to_le_bytes();
        // SAFETY: the buffer outlives the submission, which finishes before it returns.
        Device::shared().submit(|commands| unsafe {
            bind(commands);
            device().cmd_push_constants(commands, self.layout, ShaderStageFlags::COMPUTE, 0, &address);
            device().cmd_dispatch(commands, 1, 1, 1);
        })?;
        Ok(result.words()[0])
    }
}

pub fn object_info(stage: ShaderStageFlags, words: &[u32]) -> vk::ShaderCreateInfoEXT<'_> {
    let info = vk::ShaderCreateInfoEXT {
        p_code: words.as_ptr().cast(),
        code_size: size_of_val(words),
        ..Default::default()
    };
    info.stage(stage).code_type(vk::ShaderCodeTypeEXT::SPIRV).name(c"main")
}

/// The handles that one call leaves, and its result.
pub fn create_pipelines(
    cache: vk::PipelineCache,
    infos: &[vk::ComputePipelineCreateInfo],
) -> (Vec<vk::Pipeline>, vk::Result) {
    // SAFETY: whatever is wrong with an info, the layer must keep from the driver.
    match unsafe { device().create_compute_pipelines(cache, infos, None) } {
        Ok(pipelines) => (pipelines, vk::Result::SUCCESS),
        Err(failure) => failure,
    }
}

pub fn create_pipeline(info: vk::ComputePipelineCreateInfo) -> Result<vk::Pipeline, vk::Result> {
    let (pipelines, result) = create_pipelines(vk::PipelineCache::null(), &[info]);
    result.result_with_success(pipelines[0])
}

pub fn specialized(mut info: vk::ComputePipelineCreateInfo) -> vk::ComputePipelineCreateInfo {
    info.stage.p_specialization_info = &SPECIALIZATION;
    info
}
