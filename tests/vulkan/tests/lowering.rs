//! Lowerings that need a driver's part too, which these tests play.

use anyhow::{Error, Result};
use nir::{IntrinsicOp, index};
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, translate};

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

    let words = testkit::compile_glsl(CHECKED_COPY, "comp", "vulkan1.3").map_err(Error::msg)?;
    let passes =
        "robust=ubo,robust=ssbo,address-format=ubo:address64,address-format=ssbo:address64,explicit-io";
    let mut shader = translate(&words, &Options::new(), passes)?;
    nir::passes::lower_descriptors(&mut shader, |b, descriptor| b.imm_u32(descriptor.binding()))?;
    shader.builder(shader.entry_point().unwrap()).rewrite(|b, instr| {
        let query = b.as_intrinsic(instr).filter(|query| query.get(index::Mode).is_some())?;
        let (address, size) = table[b.const_bits(query.src(0))? as usize];
        Some(if query.op() == IntrinsicOp::BUFFER_SIZE { b.imm_u32(size) } else { b.imm(address, 64) })
    });
    nir::passes::run(&mut shader, "optimize")?;

    Dispatch::new(&spirv2nir_backend::emit(&shader, &Default::default())?).run(&Level::Original)?;
    assert_eq!(target.words(), [6 * 4, 102, 106, 1, 1, 9, 9, 9, 9, 9, 9]);
    Ok(())
}
