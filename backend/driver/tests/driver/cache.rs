//! The pipeline cache. A pipeline that forbids compiling can only come from the cache, so that shows each hit.

use anyhow::Result;
use ash::vk::{self, DescriptorType as Type, PipelineCreateFlags as Flags};
use spirv2nir_vulkan_tests::Device;

use crate::pipeline::Pipeline;
use crate::{glsl, on_driver};

const ONLY_CACHED: Flags = Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED;
const MISS: Result<u32, vk::Result> = Err(vk::Result::PIPELINE_COMPILE_REQUIRED);

/// It has constant data and shared memory, which the stored form must carry too.
fn shader() -> Vec<u32> {
    glsl(
        "WORDS layout(constant_id = 0) const uint factor = 1;
        const uint primes[6] = { 2, 3, 5, 7, 11, 13 };
        shared uint cell;
        void main() { cell = primes[words[0]]; barrier(); words[0] = factor * cell; }",
    )
}

/// One run of a program, on a device of its own: gives the shader's result for 4, and leaves the saved cache in `data`.
fn run(words: &[u32], data: &mut Vec<u8>, factor: u32, flags: Flags) -> Result<Result<u32, vk::Result>> {
    let device = Device::open(&[])?;
    let (raw, buffer) = (device.raw(), device.buffer_of_words(&[4]));
    let pipeline = Pipeline::new(&device, words, &[(Type::STORAGE_BUFFER, 1)])?;
    unsafe {
        let cache =
            raw.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None)?;
        let compiled = pipeline.compile(&device, factor, cache, flags);
        *data = raw.get_pipeline_cache_data(cache)?;
        let range = [vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: 0, range: vk::WHOLE_SIZE }];
        raw.update_descriptor_sets(&[pipeline.write(0, Type::STORAGE_BUFFER).buffer_info(&range)], &[]);
        if let Ok(compiled) = compiled {
            device.submit(|commands| {
                pipeline.bind(&device, commands, compiled, &[]);
                raw.cmd_dispatch(commands, 1, 1, 1);
            })?;
        }
        Ok(compiled.map(|_| buffer.words()[0]))
    }
}

#[test]
fn a_second_run_skips_translation() {
    on_driver(|_| {
        let (words, mut data) = (shader(), Vec::new());
        assert_eq!(run(&words, &mut data, 3, ONLY_CACHED)?, MISS);
        assert_eq!(run(&words, &mut data, 3, Flags::empty())?, Ok(33));
        assert_eq!(run(&words, &mut data, 3, ONLY_CACHED)?, Ok(33));
        // Another specialization is another shader, and the first one stays.
        assert_eq!(run(&words, &mut data, 5, ONLY_CACHED)?, MISS);
        assert_eq!(run(&words, &mut data, 5, Flags::empty())?, Ok(55));
        assert_eq!(run(&words, &mut data, 3, ONLY_CACHED)?, Ok(33));
        Ok(())
    });
}

#[test]
fn a_damaged_cache_is_ignored_and_mended() {
    on_driver(|_| {
        let (words, mut good) = (shader(), Vec::new());
        run(&words, &mut good, 3, Flags::empty())??;
        // These lie in the header, the key, the length, and the start, the middle and the end of the stored form.
        for at in [0, 20, 40, 64, 70, good.len() / 2, good.len() - 1] {
            let mut flipped = good.clone();
            flipped[at] ^= 0x10;
            for mut data in [flipped, good[..at].to_vec()] {
                assert_eq!(run(&words, &mut data, 3, ONLY_CACHED)?, MISS, "byte {at}");
                assert_eq!(run(&words, &mut data, 3, Flags::empty())?, Ok(33), "byte {at}");
                assert_eq!(run(&words, &mut data, 3, ONLY_CACHED)?, Ok(33), "byte {at}");
            }
        }
        Ok(())
    });
}
