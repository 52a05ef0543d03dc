//! Making a Vulkan compute shader of an OpenCL kernel.
//!
//! [`interface`] moves what the OpenCL runtime would supply into push constants, with [`data`] for the program's own
//! variables and [`built_ins`] for the work-item functions.

mod built_ins;
mod data;
mod interface;

use std::collections::BTreeMap;

use self::data::Data;
use super::{all_or_nothing, explicit_io, unsupported};
use crate::passes::walk::try_grow_each_function;
use crate::passes::{Error, Options, link, to_ssa};
use crate::{Builder, Instr, IntrinsicOp, Linkage, MemorySemantics, Scope, Shader, Stage, index};

/// What a kernel that has become a compute shader expects in its push constants, and in a buffer of its own.
#[derive(Clone, Debug, Default)]
pub struct KernelLayout {
    offsets: BTreeMap<Input, u32>,
    data: Data,
}

/// A member of the push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    Argument(u32),
    DataAddress,
    WorkDim,
}

impl KernelLayout {
    /// Where the argument at a position goes, unless a pass has found it unused. It has OpenCL C's layout.
    ///
    /// A global or constant pointer is a 64-bit device address. A local one is a 64-bit offset into the bytes that
    /// [`Options::local_memory`] sets aside.
    pub fn argument_offset(&self, position: u32) -> Option<u32> {
        self.offsets.get(&Input::Argument(position)).copied()
    }

    /// Where the 32-bit number of dimensions goes, if the kernel asks for it.
    pub fn work_dim_offset(&self) -> Option<u32> {
        self.offsets.get(&Input::WorkDim).copied()
    }

    /// Where the 64-bit device address of the program's own global and constant variables goes, if it has any.
    pub fn data_address_offset(&self) -> Option<u32> {
        self.offsets.get(&Input::DataAddress).copied()
    }

    /// The bytes that those variables take.
    pub fn data_size(&self) -> u64 {
        self.data.size
    }

    /// What their address must be a multiple of.
    pub fn data_alignment(&self) -> u64 {
        self.data.alignment
    }

    /// Writes their initial values for a buffer at a device address, up to the end of `bytes`.
    pub fn write_data(&self, address: u64, bytes: &mut [u8]) {
        self.data.write(address, bytes);
    }
}

/// Makes a linked kernel with 64-bit addresses a compute shader that reaches all memory by address or offset.
///
/// The launch has no global offset and only whole workgroups, as a dispatch does.
///
/// # Errors
/// If the kernel still imports a function, has 32-bit addresses, or uses images or `printf`. It is then unchanged.
pub fn kernel_to_compute(shader: &mut Shader, options: &Options) -> Result<KernelLayout, Error> {
    if shader.stage() != Stage::Kernel || shader.properties().pointer_bits() != Some(64) {
        return Err(unsupported("only a kernel with 64-bit addresses can become a compute shader"));
    }
    shader.entry_point().ok_or_else(|| unsupported("a library has no entry point"))?;
    if let Some(import) = shader.function_ids().find(|&id| shader.function(id).linkage() == Linkage::Import) {
        return Err(link::unresolved(shader.text(shader.function(import).name())));
    }
    let mut layout = KernelLayout::default();
    all_or_nothing(shader, |shader| {
        let (properties, asked) = (*shader.properties(), options.lower.workgroup_size);
        let size =
            properties.workgroup_size().or(asked).or(properties.workgroup_size_hint()).unwrap_or([1; 3]);
        shader.set_properties(properties.with_workgroup_size(Some(size)));
        to_ssa(shader)?;
        layout = interface::lower(shader, options.lower.local_memory)?;
        built_ins::lower(shader, size)?;
        to_ssa(shader)?;
        explicit_io::run(shader, &Options::new())?;
        try_grow_each_function(shader, |b| b.try_for_each(restate_for_vulkan))?;
        shader.set_stage(Stage::Compute);
        shader.set_properties(shader.properties().with_pointer_bits(None));
        Ok(true)
    })?;
    Ok(layout)
}

/// The pass, which leaves other stages as they are.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    if shader.stage() == Stage::Kernel { kernel_to_compute(shader, options).map(|_| true) } else { Ok(false) }
}

/// Translates memory semantics and scopes. In Vulkan, global memory is buffer memory, there is only one device, and there
/// is no sequential consistency.
fn restate_for_vulkan(b: &mut Builder<'_>, instr: Instr) -> Result<bool, Error> {
    let Some(intrinsic) = b.as_intrinsic(instr) else { return Ok(false) };
    if intrinsic.op() == IntrinsicOp::PRINTF {
        return Err(unsupported("a kernel with printf cannot become a compute shader"));
    }
    let Some((mut semantics, scope)) = intrinsic.get(index::Semantics).zip(intrinsic.get(index::MemoryScope))
    else {
        return Ok(false);
    };
    semantics.set(
        MemorySemantics::BUFFER,
        semantics.intersects(MemorySemantics::BUFFER | MemorySemantics::GLOBAL),
    );
    b.set_index(instr, index::Semantics, semantics - MemorySemantics::GLOBAL - MemorySemantics::SEQUENTIAL);
    Ok(b.set_index(
        instr,
        index::MemoryScope,
        if scope == Scope::CrossDevice { Scope::Device } else { scope },
    ))
}
