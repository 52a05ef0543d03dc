//! No shader reaches the driver untranslated.

use ash::vk::{self, Handle};
use spirv2nir_vulkan_tests::{Creation, Device, Level, Program, stages_in};

use crate::child::under_layer;
use crate::compute::{Compute, create_pipeline, create_pipelines};

fn are_null<T: Handle + Copy>(handles: &[T]) -> Vec<bool> {
    handles.iter().map(|handle| handle.is_null()).collect()
}

#[test]
fn only_the_pipeline_of_a_refused_stage_fails() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let good = compute.pipeline_info();
        let bad = good.stage(good.stage.name(c"absent"));
        let (pipelines, result) = create_pipelines(vk::PipelineCache::null(), &[good, bad, good]);
        assert_eq!((are_null(&pipelines), result), (vec![false, true, false], vk::Result::ERROR_UNKNOWN));
        assert_eq!(compute.run_pipeline(pipelines[2])?, 1);

        let last = bad.flags(vk::PipelineCreateFlags::EARLY_RETURN_ON_FAILURE);
        let (pipelines, result) = create_pipelines(vk::PipelineCache::null(), &[last, good]);
        assert_eq!((are_null(&pipelines), result), (vec![true, true], vk::Result::ERROR_UNKNOWN));
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok cs", "failed cs", "ok cs", "failed cs"]);
    let (_, reason) = run.log[1].split_once(": ").unwrap();
    assert!(reason.contains("absent"), "{reason}");
    assert!(run.stderr.contains(&run.log[1]), "{}", run.stderr);
}

#[test]
fn every_stage_of_a_failing_pipeline_is_logged() {
    let run = under_layer(&[], || {
        let mut stages = stages_in("mesh");
        stages[1].1.truncate(40);
        let program = Program::new(Device::shared(), &stages).creation(Creation::Inline);
        assert_eq!(
            program.draw(&Level::Original, 16, 1).unwrap_err().downcast_ref(),
            Some(&vk::Result::ERROR_UNKNOWN)
        );
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok task", "failed fs", "ok mesh"]);
}

#[test]
fn a_refused_shader_object_fails_its_call() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let infos = [compute.object_info(), compute.object_info().name(c"absent")];
        // SAFETY: the layer keeps the wrong name from the driver.
        let (shaders, result) = unsafe { compute.shader_objects.create_shaders(&infos, None) }.unwrap_err();
        assert_eq!((are_null(&shaders), result), (vec![true, true], vk::Result::ERROR_UNKNOWN));
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok cs", "failed cs"]);
}

#[test]
fn identifiers_and_binaries_are_answered_with_a_request_for_the_code() {
    let run = under_layer(&[], || {
        let compute = Compute::new()?;
        let mut identifier =
            vk::PipelineShaderStageModuleIdentifierCreateInfoEXT::default().identifier(&[7; 16]);
        let info = compute.pipeline_info().flags(vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED);
        let stage = info.stage.module(vk::ShaderModule::null()).push_next(&mut identifier);
        assert_eq!(create_pipeline(info.stage(stage)), Err(vk::Result::PIPELINE_COMPILE_REQUIRED));

        let objects = &compute.shader_objects;
        // SAFETY: the binary is the driver's own.
        let result = unsafe {
            let shader = objects.create_shaders(&[compute.object_info()], None).unwrap()[0];
            let binary = objects.get_shader_binary_data(shader)?;
            let info = compute.object_info().code_type(vk::ShaderCodeTypeEXT::BINARY).code(&binary);
            objects.create_shaders(&[info], None).unwrap_err().1
        };
        assert_eq!(result, vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT);
        Ok(())
    });
    assert_eq!(run.outcomes(), ["ok cs"]);
}

#[test]
fn an_extension_that_goes_past_the_layer_is_hidden_and_refused() {
    let run = under_layer(&[], || {
        let device = Device::shared();
        assert!(
            device.has_extension("VK_EXT_shader_object") && !device.has_extension("VK_AMDX_shader_enqueue")
        );
        let names = [vk::AMDX_SHADER_ENQUEUE_NAME.as_ptr()];
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        // SAFETY: all that the info points at outlives the call.
        let created = unsafe { device.instance().create_device(device.physical(), &info, None) };
        assert_eq!(created.err(), Some(vk::Result::ERROR_EXTENSION_NOT_PRESENT));
        Ok(())
    });
    assert!(run.log.is_empty());
}
