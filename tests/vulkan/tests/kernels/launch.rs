//! Runs a kernel as a compute shader, as an OpenCL runtime on Vulkan would.

use anyhow::{Context, Result};
use nir::{AluOp, Shader, passes};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, validate};

pub const GROUP_SIZE: u32 = 16;
pub const GROUPS: u32 = 2;

const LOCAL_BYTES: u32 = 256;

/// Runs `before`, makes a compute shader, runs `after`, and launches that with the bytes of each argument.
pub fn launch(mut kernel: Shader, [before, after]: [&str; 2], arguments: &[&[u8]]) -> Result<()> {
    let options = passes::Options::new().workgroup_size([GROUP_SIZE, 1, 1]).local_memory(LOCAL_BYTES);
    passes::run(&mut kernel, before)?;
    let layout = passes::kernel_to_compute(&mut kernel, &options)?;
    kernel.validate().context("after kernel-to-compute")?;
    passes::run(&mut kernel, after)?;
    unfuse(&mut kernel);
    let words = spirv2nir_backend::emit(&kernel, &Default::default())?;
    validate(&words)?;

    let mut bytes = vec![0; layout.data_size().max(1) as usize];
    let data = Device::shared().buffer(&bytes);
    layout.write_data(data.address(), &mut bytes);
    data.write(0, &bytes);

    let (address, dimensions) = (data.address().to_le_bytes(), 1u32.to_le_bytes());
    let implied = [(layout.data_address_offset(), &address[..]), (layout.work_dim_offset(), &dimensions)];
    let given = (0..).zip(arguments).map(|(position, &bytes)| (layout.argument_offset(position), bytes));
    let mut push_constants = [0; 128];
    for (offset, bytes) in given.chain(implied).filter_map(|(offset, bytes)| Some((offset? as usize, bytes)))
    {
        push_constants[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    Dispatch::new(&words).push_constants(&push_constants).groups([GROUPS, 1, 1]).run(&Level::Original)
}

/// lavapipe lacks `VK_KHR_shader_fma`, which libclc's functions of doubles would need for their last bits.
fn unfuse(shader: &mut Shader) {
    shader.builder(shader.entry_point().unwrap()).rewrite(|b, instr| {
        let fused = b.as_alu(instr).filter(|alu| alu.op() == AluOp::FFMA_FUSED)?;
        let (shape, srcs) = (fused.shape(), [0, 1, 2].map(|position| fused.src(position)));
        Some(b.alu_with(AluOp::FFMA, shape, &srcs))
    });
}

/// Words that look random.
pub fn random_words(mut state: u64) -> impl Iterator<Item = u32> {
    std::iter::repeat_with(move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    })
}
