//! One run of a compute shader.

use std::ffi::CString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::vk::{self, DescriptorType};

use crate::descriptors::{Bindings, Descriptors};
use crate::interpret::Mirror;
use crate::{Buffer, Device, Level, Resource};

/// A module, and what a pipeline stage says about it.
#[derive(Clone)]
pub(crate) struct Shader<'a> {
    pub words: &'a [u32],
    pub entry_point: &'a str,
    pub specialization: Vec<vk::SpecializationMapEntry>,
    pub specialization_data: Vec<u8>,
}

impl<'a> Shader<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Shader { words, entry_point: "main", specialization: Vec::new(), specialization_data: Vec::new() }
    }
}

/// A compute shader and all that it runs on. By default one workgroup of `main` runs on the shared device.
#[derive(Clone)]
pub struct Dispatch<'a> {
    shader: Shader<'a>,
    bindings: Bindings<'a>,
    push_constants: Vec<u8>,
    groups: [u32; 3],
    flags: vk::PipelineShaderStageCreateFlags,
    subgroup_size: Option<u32>,
    may_overrun: bool,
}

impl<'a> Dispatch<'a> {
    /// A dispatch of this module.
    pub fn new(words: &'a [u32]) -> Self {
        Dispatch {
            shader: Shader::new(words),
            bindings: Bindings::new(),
            push_constants: Vec::new(),
            groups: [1; 3],
            flags: Default::default(),
            subgroup_size: None,
            may_overrun: false,
        }
    }

    /// Chooses the entry point.
    pub fn entry_point(mut self, name: &'a str) -> Self {
        self.shader.entry_point = name;
        self
    }

    /// Gives a specialization constant these bytes.
    pub fn specialize(mut self, constant_id: u32, value: &[u8]) -> Self {
        let offset = self.shader.specialization_data.len() as u32;
        self.shader.specialization.push(vk::SpecializationMapEntry {
            constant_id,
            offset,
            size: value.len(),
        });
        self.shader.specialization_data.extend(value);
        self
    }

    /// Binds a storage buffer in set 0.
    pub fn storage(self, binding: u32, buffer: &'a Buffer<'a>) -> Self {
        self.bind(0, binding, DescriptorType::STORAGE_BUFFER, Resource::Buffer(buffer))
    }

    /// Binds a uniform buffer in set 0.
    pub fn uniform(self, binding: u32, buffer: &'a Buffer<'a>) -> Self {
        self.bind(0, binding, DescriptorType::UNIFORM_BUFFER, Resource::Buffer(buffer))
    }

    /// Binds any resource. Using the same set and binding again adds an array element.
    pub fn bind(mut self, set: u32, binding: u32, ty: DescriptorType, resource: Resource<'a>) -> Self {
        self.bindings.entry((set, binding)).or_insert((ty, Vec::new())).1.push(resource);
        self
    }

    /// Sets the push constants from offset 0, up to 256 bytes.
    pub fn push_constants(mut self, bytes: &[u8]) -> Self {
        self.push_constants = bytes.to_vec();
        self.push_constants.resize(bytes.len().next_multiple_of(4), 0);
        self
    }

    /// Sets the number of workgroups.
    pub fn groups(mut self, groups: [u32; 3]) -> Self {
        self.groups = groups;
        self
    }

    /// Sets the stage's flags, which ask for full subgroups or allow their size to vary.
    pub fn stage_flags(mut self, flags: vk::PipelineShaderStageCreateFlags) -> Self {
        self.flags = flags;
        self
    }

    /// Requires a subgroup size.
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.subgroup_size = Some(size);
        self
    }

    /// Lets the shader access buffers out of bounds, which lavapipe ignores and the interpreter would report.
    pub fn allow_overruns(mut self) -> Self {
        self.may_overrun = true;
        self
    }

    /// Takes the shader through `level`, runs it, and waits for it.
    pub fn run(&self, level: &Level) -> Result<()> {
        self.run_on(Device::shared(), level)
    }

    /// The same, on the device that the resources came from where that is not the shared one.
    pub fn run_on(&self, device: &Device, level: &Level) -> Result<()> {
        if let Level::Interpreted(_) = level {
            return self.interpret(&level.translate(&self.shader)?);
        }
        self.run_timed(device, &level.apply(&self.shader)?, &[self.groups]).map(drop)
    }

    /// Makes a pipeline from the original words, and runs it once for each of these numbers of workgroups. Gives the time
    /// of each run, and that of the first includes making the pipeline.
    pub fn time(&self, runs: &[[u32; 3]]) -> Result<Vec<Duration>> {
        self.run_timed(Device::shared(), self.shader.words, runs)
    }

    fn run_timed(&self, device: &Device, words: &[u32], runs: &[[u32; 3]]) -> Result<Vec<Duration>> {
        let (raw, descriptors) = (device.raw(), Descriptors::new(device, &self.bindings)?);
        let mut start = Instant::now();
        let pipeline = self.create_pipeline(raw, words, descriptors.layout)?;
        // SAFETY: the pipeline and the descriptors outlive each submission, which finishes before it returns.
        unsafe {
            let run = |&[x, y, z]: &[u32; 3]| {
                device.submit(|commands| {
                    raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                    descriptors.bind(commands, vk::PipelineBindPoint::COMPUTE);
                    if !self.push_constants.is_empty() {
                        let stage = vk::ShaderStageFlags::ALL;
                        raw.cmd_push_constants(commands, descriptors.layout, stage, 0, &self.push_constants);
                    }
                    raw.cmd_dispatch(commands, x, y, z);
                })?;
                Ok(std::mem::replace(&mut start, Instant::now()).elapsed())
            };
            let times = runs.iter().map(run).collect();
            raw.destroy_pipeline(pipeline, None);
            times
        }
    }

    fn interpret(&self, shader: &nir::Shader) -> Result<()> {
        let mut mirror = Mirror::new(&self.bindings)?;
        mirror.inputs.set_block(nir::Mode::PushConstant, &self.push_constants);
        mirror.inputs.set_groups(self.groups);
        mirror.inputs.set_robust_access(self.may_overrun);
        if let Some(size) = self.subgroup_size {
            mirror.inputs.set_subgroup_size(size);
        }
        mirror.run(shader).map(drop)
    }

    fn create_pipeline(
        &self,
        device: &ash::Device,
        words: &[u32],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let name = CString::new(self.shader.entry_point)?;
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&self.shader.specialization)
            .data(&self.shader.specialization_data);
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .flags(self.flags)
            .stage(vk::ShaderStageFlags::COMPUTE)
            .name(&name)
            .specialization_info(&specialization);
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = self.subgroup_size {
            required.required_subgroup_size = size;
            stage = stage.push_next(&mut required);
        }
        // SAFETY: the tests hand the driver valid SPIR-V, and all that the infos point at outlives the calls.
        let pipelines = unsafe {
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(layout);
            let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            pipelines
        };
        Ok(pipelines.map_err(|(_, error)| error).context("vkCreateComputePipelines")?[0])
    }
}
