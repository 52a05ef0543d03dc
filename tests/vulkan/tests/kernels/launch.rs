//! Runs a kernel as a compute shader, as an OpenCL runtime on Vulkan would.

use anyhow::{Context, Result};
use nir::{AluOp, Shader, passes};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, validate};

const LOCAL_BYTES: u32 = 4096;

/// The work-items of a launch.
#[derive(Clone, Copy)]
pub struct Range {
    pub dimensions: u32,
    pub global_size: [u32; 3],
    pub local_size: [u32; 3],
}

impl Range {
    pub const TWO_GROUPS: Range = Range { dimensions: 1, global_size: [32, 1, 1], local_size: [16, 1, 1] };
}

impl Default for Range {
    fn default() -> Range {
        Range { dimensions: 1, global_size: [1; 3], local_size: [1; 3] }
    }
}

/// Runs `before`, makes a compute shader, runs `after`, and launches that with the bytes of each argument.
pub fn launch(
    mut kernel: Shader,
    range: Range,
    [before, after]: [&str; 2],
    arguments: &[&[u8]],
) -> Result<()> {
    let options = passes::Options::new().workgroup_size(range.local_size).local_memory(LOCAL_BYTES);
    passes::run(&mut kernel, before)?;
    let layout = passes::kernel_to_compute(&mut kernel, &options)?;
    kernel.validate().context("after kernel-to-compute")?;
    passes::run(&mut kernel, after)?;
    unfuse(&mut kernel);
    let local_size = kernel.properties().workgroup_size().context("no workgroup size")?;
    let words = spirv2nir_backend::emit(&kernel, &Default::default())?;
    validate(&words)?;

    let mut bytes = vec![0; layout.data_size().max(1) as usize];
    let data = Device::shared().buffer(&bytes);
    layout.write_data(data.address(), &mut bytes);
    data.write(0, &bytes);

    let (address, dimensions) = (data.address().to_le_bytes(), range.dimensions.to_le_bytes());
    let implied = [(layout.data_address_offset(), &address[..]), (layout.work_dim_offset(), &dimensions)];
    let given = (0..).zip(arguments).map(|(position, &bytes)| (layout.argument_offset(position), bytes));
    let mut push_constants = [0; 256];
    for (offset, bytes) in given.chain(implied).filter_map(|(offset, bytes)| Some((offset? as usize, bytes)))
    {
        push_constants[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    let groups = [0, 1, 2].map(|axis| range.global_size[axis] / local_size[axis]);
    Dispatch::new(&words).push_constants(&push_constants).groups(groups).run(&Level::Original)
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
