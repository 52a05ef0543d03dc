//! Lowerings that need a driver's part too, which these tests play.

use anyhow::{Error, Result};
use ash::vk::{DescriptorType, Filter, Format, ShaderStageFlags};
use nir::{IntrinsicOp, Shader, index, passes};
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, Program, Resource, translate, validate};

fn shader_of(source: &str, stage: &str, list: &str) -> Result<Shader> {
    translate(&testkit::compile_glsl(source, stage, "vulkan1.3").map_err(Error::msg)?, &Options::new(), list)
}

fn emit(shader: &Shader) -> Result<Vec<u32>> {
    let words = spirv2nir_backend::emit(shader, &Default::default())?;
    validate(&words)?;
    Ok(words)
}

const CHECKED_COPY: &str = "#version 460
layout(local_size_x = 6) in;
layout(binding = 0) uniform Source { uvec4 source[8]; };
layout(binding = 1) buffer Target { uint count; uint target[]; };
void main() {
    uint at = gl_LocalInvocationIndex;
    target[at] = source[at].y + source[0x10000000u + at].x + 1u;
    atomicAdd(count, atomicOr(target[at + 4u], 0u) + target.length());
}";

/// A device would check the bounds of a descriptor itself. Nothing checks an address, and more memory follows each
/// range here, so a missing check shows.
#[test]
fn bounds_checks_guard_buffers_that_are_reached_by_address() -> Result<()> {
    let source = Device::shared().buffer_of_words(&(100..132).collect::<Vec<_>>());
    let target = Device::shared().buffer_of_words(&[0, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9]);
    // The address and the size of each binding. The last vector of the source is cut short.
    let table = [(source.address(), 38), (target.address(), 20)];

    let list =
        "robust=ubo,robust=ssbo,address-format=ubo:address64,address-format=ssbo:address64,explicit-io";
    let mut shader = shader_of(CHECKED_COPY, "comp", list)?;
    passes::lower_descriptors(&mut shader, |b, descriptor| b.imm_u32(descriptor.binding()))?;
    shader.builder(shader.entry_point().unwrap()).rewrite(|b, instr| {
        let query = b.as_intrinsic(instr).filter(|query| query.get(index::Mode).is_some())?;
        let (address, size) = table[b.const_bits(query.src(0))? as usize];
        Some(if query.op() == IntrinsicOp::BUFFER_SIZE { b.imm_u32(size) } else { b.imm(address, 64) })
    });
    passes::run(&mut shader, "optimize")?;

    Dispatch::new(&emit(&shader)?).run(&Level::Original)?;
    assert_eq!(target.words(), [6 * 4, 102, 106, 1, 1, 9, 9, 9, 9, 9, 9]);
    Ok(())
}

const FULL_SCREEN: &str = "#version 460
layout(location = 0) flat out uvec2 unread_half;
layout(location = 0, component = 2) flat out uvec2 read_half;
layout(location = 1) out vec4 unread;
void main() {
    unread_half = uvec2(1, 2);
    read_half = unread_half + 40u;
    unread = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
    gl_Position = unread;
}";

const READS_ATTACHMENT: &str = "#version 460
layout(input_attachment_index = 0, binding = 0) uniform subpassInput previous;
layout(location = 0, component = 2) flat in uvec2 read_half;
layout(location = 0) out vec4 color;
void main() { color = vec4(subpassLoad(previous).xy, vec2(read_half) / 255.0); }";

#[test]
fn linked_stages_read_an_attachment_as_a_texture() -> Result<()> {
    let texels: Vec<u32> = (0..16).map(|at| u32::from_le_bytes([at, 100 + at, 0, 0])).collect();
    let image = Device::shared().image(Format::R8G8B8A8_UNORM, [4, 4], &texels, Filter::NEAREST)?;
    let fragment = shader_of(READS_ATTACHMENT, "frag", "ssa,lower-input-attachments")?;
    let options = passes::Options::new().next_stage(&fragment);
    for list in ["remove-unread-varyings,ssa,lower-io", "ssa,lower-io,remove-unread-varyings"] {
        let mut vertex = shader_of(FULL_SCREEN, "vert", "")?;
        passes::run_with(&mut vertex, list, &options, &mut |_| std::ops::ControlFlow::Continue(()))?;
        // Lowered outputs that the shader reads back have no variable to become private.
        let stores = vertex.to_string().matches("@store_output").count();
        assert_eq!(stores, if list.starts_with("remove") { 2 } else { 4 }, "{vertex}");

        let stages =
            [(ShaderStageFlags::VERTEX, emit(&vertex)?), (ShaderStageFlags::FRAGMENT, emit(&fragment)?)];
        let program = Program::new(Device::shared(), &stages).bind(
            0,
            DescriptorType::SAMPLED_IMAGE,
            Resource::Image(&image),
        );
        let expected: Vec<_> = (0..16).map(|at| [at, 100 + at, 41, 42]).collect();
        assert_eq!(program.draw(&Level::Original, 4, 3)?, expected);
    }
    Ok(())
}
