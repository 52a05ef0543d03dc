//! The creation of compute, graphics and ray-tracing pipelines, libraries included.

use std::ffi::c_void;

use ash::vk::{self, Handle, PipelineShaderStageCreateInfo as StageInfo};

use crate::device::Device;
use crate::loader::command;
use crate::raw;
use crate::stage::Source;

/// What the three kinds of create info have in common.
trait PipelineInfo<'a>: Copy {
    unsafe fn stages(&self) -> &[StageInfo<'a>];
    fn set_stages(&mut self, stages: &[StageInfo<'a>]);
    fn chain_and_flags(&self) -> (*const c_void, vk::PipelineCreateFlags);
    fn base(&mut self) -> (&mut vk::Pipeline, &mut i32);
}

macro_rules! pipeline_info {
    ($info:ident, |$this:ident| $stages:expr, |$new:ident| $set_stages:expr) => {
        impl<'a> PipelineInfo<'a> for vk::$info<'a> {
            unsafe fn stages(&self) -> &[StageInfo<'a>] {
                let $this = self;
                let (stages, count) = $stages;
                // SAFETY: the info is valid.
                unsafe { raw::array(stages, count as usize) }
            }
            fn set_stages(&mut self, $new: &[StageInfo<'a>]) {
                let $this = self;
                $set_stages
            }
            fn chain_and_flags(&self) -> (*const c_void, vk::PipelineCreateFlags) {
                (self.p_next, self.flags)
            }
            fn base(&mut self) -> (&mut vk::Pipeline, &mut i32) {
                (&mut self.base_pipeline_handle, &mut self.base_pipeline_index)
            }
        }
    };
}

pipeline_info!(ComputePipelineCreateInfo, |it| (&it.stage, 1), |new| it.stage = new[0]);
pipeline_info!(GraphicsPipelineCreateInfo, |it| (it.p_stages, it.stage_count), |new| it.p_stages =
    new.as_ptr());
pipeline_info!(RayTracingPipelineCreateInfoKHR, |it| (it.p_stages, it.stage_count), |new| it.p_stages =
    new.as_ptr());

pub unsafe extern "system" fn create_compute(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the arguments are valid.
    unsafe {
        create_each(handle, count, infos, pipelines, |device, info, pipeline| {
            (device.next.fp_v1_0().create_compute_pipelines)(handle, cache, 1, info, allocator, pipeline)
        })
    }
}

pub unsafe extern "system" fn create_graphics(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the arguments are valid.
    unsafe {
        create_each(handle, count, infos, pipelines, |device, info, pipeline| {
            (device.next.fp_v1_0().create_graphics_pipelines)(handle, cache, 1, info, allocator, pipeline)
        })
    }
}

/// Never defers, as Vulkan permits: the new modules last only as long as this call.
pub unsafe extern "system" fn create_ray_tracing(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the arguments are valid.
    let result = unsafe {
        create_each(handle, count, infos, pipelines, |device, info, pipeline| {
            let create = device.next_ray_tracing.create_ray_tracing_pipelines_khr;
            create(handle, vk::DeferredOperationKHR::null(), cache, 1, info, allocator, pipeline)
        })
    };
    if result == vk::Result::SUCCESS && !deferred.is_null() {
        vk::Result::OPERATION_NOT_DEFERRED_KHR
    } else {
        result
    }
}

/// Creates the pipelines one by one, so that a failure leaves only its own handle null.
unsafe fn create_each<'a, I: PipelineInfo<'a>>(
    handle: vk::Device,
    count: u32,
    infos: *const I,
    pipelines: *mut vk::Pipeline,
    create: impl Fn(&Device, &I, &mut vk::Pipeline) -> vk::Result,
) -> vk::Result {
    // SAFETY: the arguments are valid, and `stages` outlives the call that reads it.
    command(|| unsafe {
        let pipelines = raw::null_handles(pipelines, count);
        let device = Device::of(handle)?;
        let mut overall = vk::Result::SUCCESS;
        for (index, mut info) in raw::array(infos, count as usize).iter().copied().enumerate() {
            name_base_by_handle(&mut info, &pipelines[..index]);
            let result = command(|| {
                let stages = Stages::new(&device, info.stages())?;
                info.set_stages(&stages.infos);
                Ok(create(&device, &info, &mut pipelines[index]))
            });
            if result == vk::Result::SUCCESS {
                continue;
            }
            // An error outranks VK_PIPELINE_COMPILE_REQUIRED.
            if overall.as_raw() >= 0 {
                overall = result;
            }
            if returns_early(&info) {
                break;
            }
        }
        Ok(overall)
    })
}

/// A derivative pipeline may name its base by an index into the batch. The driver gets one pipeline at a time, so this
/// replaces the index with the handle.
fn name_base_by_handle<'a>(info: &mut impl PipelineInfo<'a>, earlier: &[vk::Pipeline]) {
    let (handle, index) = info.base();
    if let Some(&base) = usize::try_from(*index).ok().and_then(|index| earlier.get(index)) {
        (*handle, *index) = (base, -1);
    }
}

unsafe fn returns_early<'a>(info: &impl PipelineInfo<'a>) -> bool {
    let (chain, flags) = info.chain_and_flags();
    // SAFETY: the info is valid.
    match unsafe { raw::find::<vk::PipelineCreateFlags2CreateInfoKHR>(chain) } {
        Some(wide) => wide.flags.contains(vk::PipelineCreateFlags2KHR::EARLY_RETURN_ON_FAILURE),
        None => flags.contains(vk::PipelineCreateFlags::EARLY_RETURN_ON_FAILURE),
    }
}

/// The stages of one pipeline after their round trip, each with a module of its own.
struct Stages<'a, 'd> {
    device: &'d Device,
    infos: Vec<StageInfo<'a>>,
}

impl<'a, 'd> Stages<'a, 'd> {
    unsafe fn new(device: &'d Device, originals: &[StageInfo<'a>]) -> Result<Self, vk::Result> {
        // SAFETY: the infos are valid, and the back end's output is valid SPIR-V.
        unsafe {
            // An identifier brings no code. This answer, like a miss in the cache, makes the program send it.
            if originals.iter().any(|stage| has_identifier(stage)) {
                return Err(vk::Result::PIPELINE_COMPILE_REQUIRED);
            }
            let sources: Vec<_> =
                originals.iter().map(|stage| Source::of_pipeline_stage(device, stage)).collect();
            let is_graphics =
                sources.iter().all(|source| source.stage.is_some_and(|stage| !stage.is_ray_tracing()));
            let outcomes = device.settings.round_trip(&sources, is_graphics)?;
            let mut stages = Stages { device, infos: Vec::new() };
            for (original, words) in originals.iter().zip(outcomes) {
                let module = device
                    .next
                    .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
                // A module takes precedence over code in the chain, so the chain can stay as it is.
                stages.infos.push(StageInfo { module, p_specialization_info: std::ptr::null(), ..*original });
            }
            Ok(stages)
        }
    }
}

unsafe fn has_identifier(stage: &StageInfo) -> bool {
    // SAFETY: the info is valid.
    unsafe { raw::find::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.p_next) }
        .is_some_and(|identifier| identifier.identifier_size > 0)
}

impl Drop for Stages<'_, '_> {
    fn drop(&mut self) {
        for stage in &self.infos {
            // SAFETY: the module is this value's own, and a pipeline does not need it once it is created.
            unsafe { self.device.next.destroy_shader_module(stage.module, None) }
        }
    }
}
