//! The stages and resources of a graphics or ray-tracing pipeline.

use anyhow::{Context, Result};
use ash::vk::{self, DescriptorType, ShaderStageFlags};

use crate::descriptors::{Bindings, Descriptors};
use crate::dispatch::Shader;
use crate::{Device, Level, Resource};

/// How a program's code gets into a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creation {
    /// In shader modules.
    Modules,
    /// Chained to the stages.
    Inline,
    /// In modules of pipeline libraries, which are then linked.
    Libraries,
}

/// Shaders that run together, each from its `main`, and what they have bound in set 0.
#[derive(Clone)]
pub struct Program<'a> {
    pub(crate) device: &'a Device,
    pub(crate) stages: Vec<(ShaderStageFlags, &'a [u32])>,
    pub(crate) creation: Creation,
    pub(crate) bindings: Bindings<'a>,
}

impl<'a> Program<'a> {
    /// A program of these stages.
    pub fn new(device: &'a Device, stages: &'a [(ShaderStageFlags, Vec<u32>)]) -> Self {
        let stages = stages.iter().map(|(stage, words)| (*stage, words.as_slice())).collect();
        Program { device, stages, creation: Creation::Modules, bindings: Bindings::new() }
    }

    /// Chooses how the pipeline is created.
    pub fn creation(self, creation: Creation) -> Self {
        Program { creation, ..self }
    }

    /// Binds a resource. Using the same binding again adds an array element.
    pub fn bind(mut self, binding: u32, ty: DescriptorType, resource: Resource<'a>) -> Self {
        self.bindings.entry((0, binding)).or_insert((ty, Vec::new())).1.push(resource);
        self
    }

    /// Takes each stage through `level`, and calls `run` with what a pipeline is made from.
    pub(crate) fn with_stages<T>(
        &self,
        level: &Level,
        run: impl FnOnce(&[vk::PipelineShaderStageCreateInfo], &Descriptors) -> Result<T>,
    ) -> Result<T> {
        let device = self.device.raw();
        let descriptors = Descriptors::new(self.device, &self.bindings)?;
        let convert =
            |&(stage, words)| level.apply(&Shader::new(words)).with_context(|| format!("stage {stage:?}"));
        let code = self.stages.iter().map(convert).collect::<Result<Vec<_>>>()?;
        let mut module_infos: Vec<_> =
            code.iter().map(|words| vk::ShaderModuleCreateInfo::default().code(words)).collect();
        let mut stages = Vec::new();
        // SAFETY: the tests hand the driver valid SPIR-V, and the modules outlive `run`.
        unsafe {
            for (&(stage, _), module) in self.stages.iter().zip(&mut module_infos) {
                let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).name(c"main");
                stages.push(match self.creation {
                    Creation::Inline => info.push_next(module),
                    _ => info.module(device.create_shader_module(module, None)?),
                });
            }
            let outcome = run(&stages, &descriptors);
            for stage in &stages {
                device.destroy_shader_module(stage.module, None);
            }
            outcome
        }
    }
}

/// A pipeline that is destroyed on drop.
pub(crate) struct Pipeline<'d> {
    device: &'d Device,
    pub raw: vk::Pipeline,
    libraries: Vec<Pipeline<'d>>,
}

impl<'d> Pipeline<'d> {
    /// Takes the result of creating one pipeline.
    pub fn new(
        device: &'d Device,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Self> {
        let raw = created.map_err(|(_, error)| error).context("cannot create the pipeline")?[0];
        Ok(Pipeline { device, raw, libraries: Vec::new() })
    }

    /// Takes over the libraries that it was linked from, which must live as long as it does.
    pub fn keeping(mut self, libraries: impl IntoIterator<Item = Self>) -> Self {
        self.libraries.extend(libraries);
        self
    }
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own, and no submission is pending.
        unsafe { self.device.raw().destroy_pipeline(self.raw, None) }
    }
}

/// Builds the shaders in a folder of `tests/vulkan/programs`, in the order of their names. `x.frag` is GLSL, and
/// `x.frag.spvasm` assembly. Panics if one does not build or is not valid.
pub fn stages_in(folder: &str) -> Vec<(ShaderStageFlags, Vec<u32>)> {
    const STAGES: [(&str, ShaderStageFlags); 14] = [
        ("vert", ShaderStageFlags::VERTEX),
        ("tesc", ShaderStageFlags::TESSELLATION_CONTROL),
        ("tese", ShaderStageFlags::TESSELLATION_EVALUATION),
        ("geom", ShaderStageFlags::GEOMETRY),
        ("frag", ShaderStageFlags::FRAGMENT),
        ("comp", ShaderStageFlags::COMPUTE),
        ("task", ShaderStageFlags::TASK_EXT),
        ("mesh", ShaderStageFlags::MESH_EXT),
        ("rgen", ShaderStageFlags::RAYGEN_KHR),
        ("rahit", ShaderStageFlags::ANY_HIT_KHR),
        ("rchit", ShaderStageFlags::CLOSEST_HIT_KHR),
        ("rmiss", ShaderStageFlags::MISS_KHR),
        ("rint", ShaderStageFlags::INTERSECTION_KHR),
        ("rcall", ShaderStageFlags::CALLABLE_KHR),
    ];
    let build = |path: &std::path::Path| {
        let name = path.file_name()?.to_str()?;
        let &(suffix, stage) = STAGES.iter().find(|row| Some(row.0) == name.split('.').nth(1))?;
        let text = std::fs::read_to_string(path).ok()?;
        let words = if name.ends_with(".spvasm") {
            testkit::assemble(&text, "vulkan1.3")
        } else {
            testkit::compile_glsl(&text, suffix, "vulkan1.3")
        };
        let words = words.and_then(|words| testkit::validate(&words).map(|()| words));
        Some((stage, words.unwrap_or_else(|error| panic!("{name}: {error}"))))
    };
    let files = testkit::files_under(testkit::repository().join("tests/vulkan/programs").join(folder));
    files
        .iter()
        .map(|path| build(path).unwrap_or_else(|| panic!("{} is no shader", path.display())))
        .collect()
}
