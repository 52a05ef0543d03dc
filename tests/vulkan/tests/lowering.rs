//! Lowerings whose result needs further work by a driver. These tests do that work themselves.

#[path = "lowering/subgroups.rs"]
mod subgroups;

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

/// Invocation `i` takes pointer `i` of a private table, and adds `10 + i` through it unless it is null.
const POINTER_TABLE: &str = r#"
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %single %pair %table
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpMemberDecorate %Block 1 Offset 4
OpDecorate %single DescriptorSet 0
OpDecorate %single Binding 0
OpDecorate %pair DescriptorSet 0
OpDecorate %pair Binding 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u4 = OpConstant %uint 4
%u10 = OpConstant %uint 10
%Block = OpTypeStruct %uint %uint
%Pair = OpTypeArray %Block %u2
%WordPtr = OpTypePointer StorageBuffer %uint
%Table = OpTypeArray %WordPtr %u4
%InputPtr = OpTypePointer Input %uint
%BlockPtr = OpTypePointer StorageBuffer %Block
%PairPtr = OpTypePointer StorageBuffer %Pair
%TablePtr = OpTypePointer Private %Table
%EntryPtr = OpTypePointer Private %WordPtr
%null = OpConstantNull %WordPtr
%nulls = OpConstantNull %Table
%id = OpVariable %InputPtr Input
%single = OpVariable %BlockPtr StorageBuffer
%pair = OpVariable %PairPtr StorageBuffer
%table = OpVariable %TablePtr Private %nulls
%main = OpFunction %void None %Main
%entry = OpLabel
%first = OpAccessChain %WordPtr %single %u0
%first_entry = OpAccessChain %EntryPtr %table %u0
OpStore %first_entry %first
%second = OpAccessChain %WordPtr %pair %u1 %u1
%second_entry = OpAccessChain %EntryPtr %table %u1
OpStore %second_entry %second
%third = OpAccessChain %WordPtr %pair %u0 %u0
%third_entry = OpAccessChain %EntryPtr %table %u2
OpStore %third_entry %third
%i = OpLoad %uint %id
%own_entry = OpAccessChain %EntryPtr %table %i
%own = OpLoad %WordPtr %own_entry
%is_null = OpPtrEqual %bool %own %null
OpSelectionMerge %done None
OpBranchConditional %is_null %done %add
%add = OpLabel
%amount = OpIAdd %uint %i %u10
%old = OpAtomicIAdd %uint %own %u1 %u0 %amount
OpBranch %done
%done = OpLabel
OpReturn
OpFunctionEnd
"#;

#[test]
fn stored_pointers_keep_their_buffer_and_their_null() -> Result<()> {
    let words = testkit::assemble(POINTER_TABLE, "vulkan1.3").map_err(Error::msg)?;
    for level in ["explicit-io", "robust=ssbo,explicit-io,optimize,lower-all"] {
        let buffers = [100, 200, 300].map(|first| Device::shared().buffer_of_words(&[first, first]));
        let dispatch =
            Dispatch::new(&words).storage(0, &buffers[0]).storage(1, &buffers[1]).storage(1, &buffers[2]);
        dispatch.run(&Level::named(level))?;
        assert_eq!(
            buffers.each_ref().map(|buffer| buffer.words()),
            [[110, 100], [212, 200], [300, 311]],
            "at {level}"
        );
    }
    Ok(())
}
