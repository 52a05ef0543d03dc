//! Shaders that the driver refuses, and shaders that must not harm the program.

use ash::vk::DescriptorType;
use spirv2nir_vulkan_tests::{Dispatch, Level, Resource};

use crate::{glsl, on_driver};

#[test]
fn a_shader_runs_without_any_part_of_mesa() {
    on_driver(|device| {
        let buffer = device.buffer_of_words(&[0; 600]);
        let words = glsl(
            "WORDS layout(local_size_x = 3) in; shared uint ids[3];
            void main() {
                ids[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x;
                barrier();
                words[gl_GlobalInvocationID.x] = ids[2 - gl_LocalInvocationIndex];
            }",
        );
        Dispatch::new(&words).storage(0, &buffer).groups([200, 1, 1]).run(&Level::Original)?;
        assert_eq!(buffer.words(), Vec::from_iter((0..600).map(|id| id / 3 * 3 + 2 - id % 3)));
        let libraries = std::fs::read_to_string("/proc/self/maps")?;
        assert!(libraries.contains("libspirv2nir_driver"));
        assert!(
            ["libvulkan_lvp", "MESA", "libLLVM", "libgallium"].iter().all(|name| !libraries.contains(name))
        );
        Ok(())
    });
}

#[test]
fn a_refused_shader_gives_an_error_and_the_reason() {
    let stderr = on_driver(|device| {
        let buffer = device.buffer_of_words(&[0]);
        let clock =
            "#extension GL_ARB_shader_clock : require\nWORDS void main() { words[0] = clock2x32ARB().x; }";
        let unbound = "layout(binding = 7) buffer C { uint word; }; void main() { word = 1; }";
        let huge = "WORDS shared uint cells[1 << 20]; void main() { cells[words[0]] = 1; barrier(); words[0] = cells[1]; }";
        let cut = glsl("void main() {}")[..9].to_vec();
        for words in [glsl(clock), glsl(unbound), glsl(huge), cut] {
            let error = Dispatch::new(&words).storage(0, &buffer).run(&Level::Original).unwrap_err();
            assert_eq!(error.downcast_ref(), Some(&ash::vk::Result::ERROR_UNKNOWN));
        }
        Ok(())
    });
    assert_eq!(stderr.matches("spirv2nir-driver: the shader is refused").count(), 4, "{stderr}");
    for reason in ["ShaderClockKHR", "lacks set 0, binding 7", "4194304 bytes of shared memory"] {
        assert!(stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn undefined_operations_stay_inside_the_shader() {
    on_driver(|device| {
        // The bound range is the first four words: a large index, a zero, the lowest integer and -1.
        let buffer = device.buffer_of_words(&[0x3fff_ffff, 0, 1 << 31, u32::MAX, 55, 66]);
        let words = glsl(
            "WORDS shared uint cells[8];
            void main() {
                uint far = words[0], zero = words[1], local[40];
                int lowest = int(words[2]), minus_one = int(words[3]);
                cells[far] = local[far] = 1;
                words[2] = cells[far + zero] + local[far - zero] + far / zero + far % zero + lowest / minus_one;
                words[3] = lowest % minus_one + int(uintBitsToFloat(words[3]));
                words[1] = words[4] + words[far] + 9;
                words[4] = words[far] = 1;
                atomicAdd(words[5 + zero], 1);
            }",
        );
        let range = Resource::BufferRange { buffer: &buffer, offset: 0, size: 16, dynamic_offset: 0 };
        Dispatch::new(&words).bind(0, 0, DescriptorType::STORAGE_BUFFER, range).run(&Level::Original)?;
        let found = buffer.words();
        assert_eq!([found[1], found[4], found[5]], [9, 55, 66]);
        Ok(())
    });
}
