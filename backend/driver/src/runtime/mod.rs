//! What compiled shaders run on: the records that they read, the functions that they call, and the cores.

mod cores;
pub mod math;
pub mod texels;
pub mod workgroup;

use std::ptr;
use std::sync::atomic::AtomicBool;

pub use cores::{Cores, Grid};
use nir_interpreter::Sampler;
pub use texels::{ImageOp, Operands, Texture};

pub const SUBGROUP_SIZE: u32 = 8;
pub const MAX_SETS: usize = 8;
pub const MAX_DYNAMIC_BUFFERS: usize = 16;
pub const MAX_PUSH_CONSTANTS: usize = 256;
pub const MAX_INVOCATIONS: u32 = 1024;
pub const MAX_SHARED_SIZE: u32 = 1 << 16;
pub const MAX_SCRATCH_SIZE: u32 = 1 << 20;
/// The stack that the code may take. As much again is left for the functions that it calls.
pub const MAX_FRAME_SIZE: u32 = 1 << 19;
/// What the start of each bound buffer range, and of shared and scratch memory, is a multiple of.
pub const BUFFER_ALIGNMENT: u32 = 16;

/// One descriptor of any type. The fields that its type lacks are null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    pub address: *mut u8,
    pub texture: *const Texture,
    pub sampler: *const Sampler,
    pub size: u32,
    /// Whether the layout has set the sampler, so that no update changes it.
    pub has_immutable_sampler: bool,
}

impl Descriptor {
    pub const NULL: Self = Self {
        address: ptr::null_mut(),
        texture: ptr::null(),
        sampler: ptr::null(),
        size: 0,
        has_immutable_sampler: false,
    };
}

/// What a command buffer has bound. Shaders read all of it as push constants, so the program's own come first.
#[repr(C, align(16))]
pub struct Arguments {
    pub push_constants: [u8; MAX_PUSH_CONSTANTS],
    pub sets: [*const Descriptor; MAX_SETS],
    pub dynamic_offsets: [[u32; MAX_DYNAMIC_BUFFERS]; MAX_SETS],
}

// SAFETY: a dispatch only reads the arguments, and the descriptors that it uses may not be updated while it runs.
unsafe impl Sync for Arguments {}

impl Arguments {
    pub const EMPTY: Self = Self {
        push_constants: [0; MAX_PUSH_CONSTANTS],
        sets: [ptr::null(); MAX_SETS],
        dynamic_offsets: [[0; MAX_DYNAMIC_BUFFERS]; MAX_SETS],
    };
}

/// All that one invocation knows.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Invocation {
    pub arguments: *const Arguments,
    pub shared: *mut u8,
    pub scratch: *mut u8,
    pub local_index: u32,
    pub local_id: [u32; 3],
    pub workgroup_id: [u32; 3],
    pub workgroup_count: [u32; 3],
    /// How it waits for others. It is null in a program that never does.
    suspension: *const workgroup::Suspension,
    /// Set if a function of the runtime has panicked.
    has_failed: *const AtomicBool,
}

/// The machine code of a shader, which runs one invocation.
pub type Entry = unsafe extern "C" fn(&Invocation);

/// A compiled shader.
pub struct Program {
    pub entry: Entry,
    pub workgroup_size: [u32; 3],
    pub shared_size: u32,
    pub scratch_size: u32,
    /// Whether it has a barrier or a subgroup operation.
    pub suspends: bool,
    /// The memory of the code, and of the data that it refers to.
    pub _owned: Box<dyn Send + Sync>,
}
