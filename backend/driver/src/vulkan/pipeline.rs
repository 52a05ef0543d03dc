//! Shader modules, pipeline layouts and compute pipelines.

use std::ffi::CStr;
use std::time::Instant;

use ash::vk::{self, PipelineCreateFlags as Flags, PipelineCreationFeedbackFlags as Feedback};

use super::cache::Cache;
use super::device::Device;
use super::features;
use super::ffi::{Allocator, Handle, Out, Result, array, bytes, find_in, guard, refuse};
use crate::compiler::{self, SetLayout, Source};
use crate::runtime::Program;

pub struct Module(Vec<u32>);
pub struct Layout(Vec<SetLayout>);

handles!(vk::ShaderModule => Module, vk::PipelineLayout => Layout);

unsafe fn source<'a>(device: &Device, info: &vk::ComputePipelineCreateInfo<'_>) -> Source<'a> {
    unsafe {
        let mut frontend = spirv2nir::Options::new()
            .stage(nir::Stage::Compute)
            .entry_point(CStr::from_ptr(info.stage.p_name).to_string_lossy())
            .capabilities(features::capabilities())
            .names(false);
        if let Some(constants) = info.stage.p_specialization_info.as_ref() {
            let entries = array(constants.p_map_entries, constants.map_entry_count).iter();
            let entries = entries.map(|entry| (entry.constant_id, entry.offset as usize, entry.size));
            frontend = frontend.specialization_data(entries, bytes(constants.p_data, constants.data_size));
        }
        let (words, sets) = (&info.stage.module.object().0, &info.layout.object().0);
        Source { words, frontend, sets, is_robust: device.is_robust }
    }
}

/// Gives the program, and whether its IR came from the cache.
fn compile(source: &Source<'_>, cache: Option<&Cache>, flags: Flags) -> Result<(Program, bool)> {
    let entry = cache.map(|cache| (cache, source.key()));
    let cached = entry.and_then(|(cache, key)| cache.get(&key));
    if let Some(program) = cached.and_then(|shader| compiler::generate(&shader).ok()) {
        return Ok((program, true));
    }
    if flags.contains(Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED) {
        return Err(vk::Result::PIPELINE_COMPILE_REQUIRED);
    }
    let refused = |error| refuse(vk::Result::ERROR_UNKNOWN, format!("the shader is refused: {error}"));
    let shader = source.lower().map_err(refused)?;
    let program = compiler::generate(&shader).map_err(refused)?;
    entry.into_iter().for_each(|(cache, key)| cache.insert(key, &shader));
    Ok((program, false))
}

unsafe fn create(
    device: &Device,
    cache: Option<&Cache>,
    info: &vk::ComputePipelineCreateInfo<'_>,
) -> Result<Program> {
    let start = Instant::now();
    let (program, was_cached) = compile(&unsafe { source(device, info) }, cache, info.flags)?;
    if let Some(out) = unsafe { find_in::<vk::PipelineCreationFeedbackCreateInfo<'_>>(info.p_next) } {
        let hit = if was_cached { Feedback::APPLICATION_PIPELINE_CACHE_HIT } else { Feedback::empty() };
        let feedback = vk::PipelineCreationFeedback {
            flags: Feedback::VALID | hit,
            duration: start.elapsed().as_nanos() as u64,
        };
        let stages = (0..out.pipeline_stage_creation_feedback_count as usize)
            .map(|at| out.p_pipeline_stage_creation_feedbacks.wrapping_add(at));
        stages.chain([out.p_pipeline_creation_feedback]).for_each(|out| unsafe { out.write(feedback) });
    }
    Ok(program)
}

commands!(
    fn vkCreateShaderModule(
        _: &Device,
        info: &vk::ShaderModuleCreateInfo,
        _: Allocator,
        out: Out<Box<Module>>,
    ) -> Result {
        out.write(Box::new(Module(array(info.p_code, (info.code_size / size_of::<u32>()) as u32).to_vec())));
        Ok(())
    }

    fn vkDestroyShaderModule(_: &Device, _: Option<Box<Module>>, _: Allocator) {}

    fn vkCreatePipelineLayout(
        _: &Device,
        info: &vk::PipelineLayoutCreateInfo,
        _: Allocator,
        out: Out<Box<Layout>>,
    ) -> Result {
        let sets = array(info.p_set_layouts, info.set_layout_count).iter();
        out.write(Box::new(Layout(sets.map(|set| SetLayout::clone(&set.object().bindings)).collect())));
        Ok(())
    }

    fn vkDestroyPipelineLayout(_: &Device, _: Option<Box<Layout>>, _: Allocator) {}

    fn vkCreateComputePipelines(
        device: &Device,
        cache: Option<&Cache>,
        count: u32,
        infos: *const vk::ComputePipelineCreateInfo,
        _: Allocator,
        out: *mut Option<Box<Program>>,
    ) -> Result {
        (0..count as usize).for_each(|at| out.add(at).write(None));
        let mut worst = vk::Result::SUCCESS;
        for (at, info) in array(infos, count).iter().enumerate() {
            let status =
                guard(|| create(device, cache, info).map(|it| out.add(at).write(Some(Box::new(it)))));
            // An error, which is negative, outranks `VK_PIPELINE_COMPILE_REQUIRED`.
            if status != vk::Result::SUCCESS && worst.as_raw() >= 0 {
                worst = status;
            }
            if status != vk::Result::SUCCESS && info.flags.contains(Flags::EARLY_RETURN_ON_FAILURE) {
                break;
            }
        }
        worst.result()
    }

    fn vkDestroyPipeline(_: &Device, _: Option<Box<Program>>, _: Allocator) {}
);
