//! A script of either language, and how it runs.

use std::rc::Rc;

use anyhow::{Context, Error, Result, ensure};
use ash::vk::{self, DescriptorType};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, Resource};

use crate::data::{DataType, Probe};

/// An index into a script's buffers.
pub type BufferId = usize;

#[derive(Default)]
pub struct Script {
    /// The contents of each buffer at the start.
    pub buffers: Vec<Vec<u8>>,
    /// The commands, each with its line number.
    pub commands: Vec<(usize, Command)>,
}

#[derive(Clone)]
pub enum Command {
    /// Writes bytes at an offset, and grows the buffer to fit.
    Write(BufferId, usize, Vec<u8>),
    Copy {
        from: BufferId,
        to: BufferId,
    },
    Run(Pipeline, [u32; 3]),
    Probe(BufferId, Probe),
    SameBytes(BufferId, BufferId),
    /// The root of the mean squared difference is at most this.
    Close(BufferId, BufferId, DataType, f64),
}

#[derive(Clone, Default)]
pub struct Pipeline {
    pub words: Rc<[u32]>,
    pub entry_point: Option<String>,
    pub specialization: Vec<(u32, Vec<u8>)>,
    pub bindings: Vec<Binding>,
    pub push_constants: Option<BufferId>,
    pub flags: vk::PipelineShaderStageCreateFlags,
    pub subgroup_size: Option<u32>,
}

/// One descriptor. Those with the same set and binding form an array.
#[derive(Clone)]
pub struct Binding {
    pub set_and_binding: (u32, u32),
    pub ty: DescriptorType,
    pub buffer: BufferId,
    pub texel_format: Option<vk::Format>,
    pub offset: u64,
    pub size: u64,
    pub dynamic_offset: u32,
}

impl Binding {
    pub fn whole(set_and_binding: (u32, u32), ty: DescriptorType, buffer: BufferId) -> Binding {
        Binding {
            set_and_binding,
            ty,
            buffer,
            texel_format: None,
            offset: 0,
            size: vk::WHOLE_SIZE,
            dynamic_offset: 0,
        }
    }
}

pub enum Language {
    Glsl,
    Assembly,
    Hex,
}

/// Compiles a compute shader for a target as Amber names it: `spv1.3`, `vulkan1.1` or `vulkan1.1spv1.4`.
pub fn compile(language: Language, source: &str, target: &str) -> Result<Rc<[u32]>> {
    let words = match language {
        Language::Assembly => testkit::assemble(source, target),
        Language::Glsl => {
            let spirv = target.split_once("spv").map(|(_, version)| format!("spirv{version}"));
            testkit::compile_glsl(source, "comp", spirv.as_deref().unwrap_or(target))
        }
        Language::Hex => {
            let bytes =
                source.split_whitespace().map(|byte| u8::from_str_radix(byte.trim_start_matches("0x"), 16));
            Ok(testkit::to_words(&bytes.collect::<Result<Vec<_>, _>>()?))
        }
    };
    Ok(words.map_err(Error::msg)?.into())
}

/// Checks that the device has an extension. It has every feature of its extensions enabled.
pub fn require_extension(name: &str) -> Result<()> {
    ensure!(Device::shared().has_extension(name), "the device lacks {name}");
    Ok(())
}

impl Script {
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> BufferId {
        self.buffers.push(bytes);
        self.buffers.len() - 1
    }

    pub fn run(&self, level: &Level) -> Result<()> {
        let mut buffers = self.buffers.clone();
        for (line, command) in &self.commands {
            command.run(&mut buffers, level).with_context(|| format!("line {line}"))?;
        }
        Ok(())
    }
}

impl Command {
    fn run(&self, buffers: &mut [Vec<u8>], level: &Level) -> Result<()> {
        match *self {
            Command::Write(buffer, offset, ref bytes) => {
                let (buffer, end) = (&mut buffers[buffer], offset + bytes.len());
                buffer.resize(buffer.len().max(end), 0);
                buffer[offset..end].copy_from_slice(bytes);
            }
            Command::Copy { from, to } => buffers[to] = buffers[from].clone(),
            Command::Run(ref pipeline, groups) => pipeline.run(groups, buffers, level)?,
            Command::Probe(buffer, ref probe) => probe.check(&buffers[buffer])?,
            Command::SameBytes(a, b) => {
                let first = std::iter::zip(&buffers[a], &buffers[b]).position(|(a, b)| a != b);
                ensure!(buffers[a] == buffers[b], "the buffers differ, first at byte {first:?}");
            }
            Command::Close(a, b, data_type, limit) => {
                let values =
                    |buffer: BufferId| data_type.decode(&buffers[buffer], 0).map(|(_, it)| it.to_f64());
                let squares: Vec<_> = values(a).zip(values(b)).map(|(a, b)| (a - b).powi(2)).collect();
                let error = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
                ensure!(
                    buffers[a].len() == buffers[b].len() && error <= limit,
                    "the buffers differ by {error}"
                );
            }
        }
        Ok(())
    }
}

impl Pipeline {
    fn run(&self, groups: [u32; 3], buffers: &mut [Vec<u8>], level: &Level) -> Result<()> {
        ensure!(!self.words.is_empty(), "the pipeline has no shader");
        let mut on_device = std::collections::BTreeMap::new();
        for &Binding { buffer, .. } in &self.bindings {
            ensure!(!buffers[buffer].is_empty(), "a bound buffer is empty");
            on_device.entry(buffer).or_insert_with(|| Device::shared().buffer(&buffers[buffer]));
        }
        let view =
            |it: &Binding| it.texel_format.map(|format| on_device[&it.buffer].texels(format)).transpose();
        let views = self.bindings.iter().map(view).collect::<Result<Vec<_>>>()?;

        // Ten scripts of the suite write past the end of a buffer, or index past the declared length of an array.
        let mut dispatch = Dispatch::new(&self.words).groups(groups).stage_flags(self.flags).allow_overruns();
        for (binding, view) in self.bindings.iter().zip(&views) {
            let &Binding { set_and_binding: (set, number), ty, buffer, offset, size, dynamic_offset, .. } =
                binding;
            // A whole range would end past the buffer once the dynamic offset is added.
            let size =
                size.min((buffers[buffer].len() as u64).saturating_sub(offset + u64::from(dynamic_offset)));
            let range = Resource::BufferRange { buffer: &on_device[&buffer], offset, size, dynamic_offset };
            dispatch = dispatch.bind(set, number, ty, view.as_ref().map_or(range, Resource::Texels));
        }
        for (id, value) in &self.specialization {
            dispatch = dispatch.specialize(*id, value);
        }
        if let Some(name) = &self.entry_point {
            dispatch = dispatch.entry_point(name);
        }
        if let Some(buffer) = self.push_constants {
            dispatch = dispatch.push_constants(&buffers[buffer]);
        }
        if let Some(size) = self.subgroup_size {
            dispatch = dispatch.subgroup_size(size);
        }
        dispatch.run(level)?;
        for (&id, buffer) in &on_device {
            buffers[id] = buffer.bytes();
        }
        Ok(())
    }
}
