//! Every way to create a shader leads through the layer.

use std::thread;

use ash::khr::{deferred_host_operations, ray_tracing_pipeline};
use ash::vk::{self, DescriptorType, Handle};
use spirv2nir_vulkan_tests::{Creation, Device, Dispatch, Level, Program, Resource, stages_in};

use crate::child::under_layer;
use crate::compute::{
    Compute, SPECIALIZATION, create_pipeline, create_pipelines, device, object_info, specialized,
};

const CREATIONS: [Creation; 3] = [Creation::Modules, Creation::Inline, Creation::Libraries];

fn all_ok(stages: &str, times: usize) -> Vec<String> {
    [stages].repeat(times).join(" ").split(' ').map(|stage| format!("ok {stage}")).collect()
}

#[test]
fn a_module_is_translated_anew_for_each_specialization() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let infos = [
            compute.pipeline_info().flags(vk::PipelineCreateFlags::ALLOW_DERIVATIVES),
            specialized(compute.pipeline_info())
                .flags(vk::PipelineCreateFlags::DERIVATIVE)
                .base_pipeline_index(0),
        ];
        let (pipelines, result) = create_pipelines(vk::PipelineCache::null(), &infos);
        result.result()?;
        assert_eq!((compute.run_pipeline(pipelines[0])?, compute.run_pipeline(pipelines[1])?), (1, 42));
        Ok(())
    });
    assert_eq!(run.outcomes(), all_ok("cs", 2));
    assert!(run.log[0].starts_with("ok cs store ") && run.log[0] != run.log[1], "{:?}", run.log);
}

#[test]
fn code_chained_behind_another_structure() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let mut code = vk::ShaderModuleCreateInfo::default().code(&compute.words);
        let mut no_identifier = vk::PipelineShaderStageModuleIdentifierCreateInfoEXT::default();
        let info = specialized(compute.pipeline_info());
        let stage =
            info.stage.module(vk::ShaderModule::null()).push_next(&mut code).push_next(&mut no_identifier);
        assert_eq!(compute.run_pipeline(create_pipeline(info.stage(stage))?)?, 42);
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok cs"]);
}

#[test]
fn a_pipeline_cache_does_not_bypass_the_layer() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        // SAFETY: the info is complete.
        let cache = unsafe { device().create_pipeline_cache(&Default::default(), None) }?;
        for _ in 0..2 {
            let (pipelines, result) = create_pipelines(cache, &[specialized(compute.pipeline_info())]);
            assert_eq!(compute.run_pipeline(result.result_with_success(pipelines[0])?)?, 42);
        }
        Ok(())
    });
    assert_eq!(run.outcomes(), all_ok("cs", 2));
}

#[test]
fn shader_objects_alone_and_linked() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let stages = stages_in("mesh");
        let linked: Vec<_> = stages
            .iter()
            .map(|(stage, words)| object_info(*stage, words).flags(vk::ShaderCreateFlagsEXT::LINK_STAGE))
            .collect();
        // SAFETY: all that the infos point at outlives the calls.
        let create = |infos| {
            unsafe { compute.shader_objects.create_shaders(infos, None) }.map_err(|failure| failure.1)
        };
        let alone = [compute.object_info().specialization_info(&SPECIALIZATION)];
        assert_eq!(compute.run_object(create(&alone)?[0])?, 42);
        assert!(create(&linked)?.iter().all(|shader| !shader.is_null()));
        Ok(())
    });
    assert_eq!(run.outcomes(), all_ok("cs task fs mesh", 1));
}

#[test]
fn graphics_pipelines() {
    let run = under_layer(&[], || {
        for (folder, count, last_pixel) in [("tessellation", 3, [15, 15, 7, 2]), ("mesh", 4, [15, 15, 40, 4])]
        {
            let stages = stages_in(folder);
            for creation in CREATIONS {
                let pixels = Program::new(Device::shared(), &stages).creation(creation).draw(
                    &Level::Original,
                    16,
                    count,
                )?;
                assert_eq!(pixels.last(), Some(&last_pixel), "{folder} from {creation:?}");
            }
        }
        Ok(())
    });
    let mut outcomes = run.outcomes();
    outcomes.sort();
    let mut expected = all_ok("vs tcs tes gs fs task mesh fs", CREATIONS.len());
    expected.sort();
    assert_eq!(outcomes, expected);
}

#[test]
fn ray_tracing_pipelines() {
    let run = under_layer(&[], || {
        let (geometry, stages) = (Device::shared().geometry()?, stages_in("ray-tracing"));
        for creation in CREATIONS {
            let results = Device::shared().buffer_of_words(&[0; 8]);
            Program::new(Device::shared(), &stages)
                .creation(creation)
                .bind(0, DescriptorType::ACCELERATION_STRUCTURE_KHR, Resource::Geometry(&geometry))
                .bind(1, DescriptorType::STORAGE_BUFFER, Resource::Buffer(&results))
                .trace(&Level::Original, 1)?;
            assert_eq!(results.words()[..3], [103.0, 3.0, 70.0].map(f32::to_bits), "from {creation:?}");
        }
        Ok(())
    });
    assert_eq!(run.outcomes(), all_ok("rgen rmiss rmiss rahit rchit rint rchit rcall", CREATIONS.len()));
}

#[test]
fn a_deferred_creation_is_done_at_once() {
    let run = under_layer(&[], || {
        let source = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}";
        let words = testkit::compile_glsl(source, "rgen", "vulkan1.3").unwrap();
        let mut code = vk::ShaderModuleCreateInfo::default().code(&words);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::RAYGEN_KHR);
        let stages = [stage.name(c"main").push_next(&mut code)];
        let groups = [vk::RayTracingShaderGroupCreateInfoKHR::default()
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR)];
        let instance = Device::shared().instance();
        // SAFETY: all that the infos point at outlives the calls.
        let (pipelines, result) = unsafe {
            let layout = device().create_pipeline_layout(&Default::default(), None)?;
            let info =
                vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups).layout(layout);
            let operation =
                deferred_host_operations::Device::new(instance, device()).create_deferred_operation(None)?;
            let tracing = ray_tracing_pipeline::Device::new(instance, device());
            tracing.create_ray_tracing_pipelines(operation, Default::default(), &[info], None).unwrap_err()
        };
        assert_eq!((result, pipelines[0].is_null()), (vk::Result::OPERATION_NOT_DEFERRED_KHR, false));
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok rgen"]);
}

#[test]
fn many_threads_on_several_devices() {
    const THREADS: u32 = 8;
    const ROUNDS: u32 = 12;
    const SOURCE: &str = "#version 460
        layout(constant_id = 0) const uint number = 0;
        layout(binding = 0) buffer Result { uint word; };
        void main() { word = number; }";
    let run = under_layer(&[], || {
        let words = testkit::compile_glsl(SOURCE, "comp", "vulkan1.3").unwrap();
        let devices = [Device::shared(), &Device::open(&[])?];
        let work = |thread: u32| {
            let device = devices[thread as usize % devices.len()];
            for number in thread * ROUNDS..(thread + 1) * ROUNDS {
                let result = device.buffer_of_words(&[u32::MAX]);
                let dispatch = Dispatch::new(&words).specialize(0, &number.to_le_bytes()).storage(0, &result);
                dispatch.run_on(device, &Level::Original).unwrap();
                assert_eq!(result.words(), [number]);
            }
        };
        thread::scope(|scope| {
            for thread in 0..THREADS {
                scope.spawn(move || work(thread));
            }
        });
        Ok(())
    });
    assert_eq!(run.outcomes(), all_ok("cs", (THREADS * ROUNDS) as usize));
}
