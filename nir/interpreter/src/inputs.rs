//! What a shader runs on: its resources, and the size of the dispatch or draw.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use nir::{Mode, Slot};

use crate::memory::{Fill, Owner, REGION_SIZE, Space, region};
use crate::resources::{MemoryId, Resources, Window};
use crate::{Descriptor, Image, Outputs, Sampler};

/// A buffer of one [`Inputs`], and of the [`Outputs`] of a run on them. With any other, it stands for an empty buffer or
/// for another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer(u32);

impl Buffer {
    pub(crate) fn space(self) -> Space {
        Space::Buffer(self.0)
    }
}

/// How many invocations run, and on what kind of machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    pub groups: [u32; 3],
    pub first_group: [u32; 3],
    pub workgroup_size: [u32; 3],
    pub invocations: u32,
    pub first_vertex: u32,
    pub viewport: [u32; 2],
    pub subgroup_size: u32,
    pub step_limit: u64,
    pub is_robust: bool,
}

/// All that a run needs besides the shader. `Display` lists it, for people.
///
/// | stage | what runs |
/// |---|---|
/// | compute, task, mesh, kernel | [a grid](Self::set_groups) of workgroups, one after another |
/// | vertex, tessellation evaluation, ray tracing | [a number](Self::set_invocations) of invocations |
/// | tessellation control | one patch |
/// | geometry | the invocations of one primitive |
/// | fragment | the pixels of one triangle in [the viewport](Self::set_viewport), with helper invocations to fill each quad |
///
/// The triangle's corners are the `Position` [inputs](Self::set_input) of vertices 0 to 2, which must lie in front of the
/// eye. Set all three or none. Without them the corners are (-1, -1), (3, -1) and (-1, 3), so the triangle covers the viewport.
/// That triangle faces the front, and so does a given one whose corners run counterclockwise on the screen.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) resources: Resources,
    pub(crate) launch: Launch,
}

impl Default for Inputs {
    fn default() -> Self {
        Self::new()
    }
}

impl Inputs {
    /// One workgroup, invocation or pixel, with subgroups of 32, a limit of 100 million steps, and nothing bound.
    pub fn new() -> Self {
        let launch = Launch {
            groups: [1; 3],
            first_group: [0; 3],
            workgroup_size: [1; 3],
            invocations: 1,
            first_vertex: 0,
            viewport: [1; 2],
            subgroup_size: 32,
            step_limit: 100_000_000,
            is_robust: false,
        };
        Self { resources: Resources::default(), launch }
    }

    /// Adds a buffer with these contents. A shader reaches it through a descriptor, or by its address.
    pub fn add_buffer(&mut self, bytes: &[u8]) -> Buffer {
        self.add_buffer_at(self.resources.free_address(), bytes)
    }

    /// Adds a buffer at a device address of your choice, such as the one that it had in a capture. The address must not
    /// be 0, and no two buffers may overlap.
    pub fn add_buffer_at(&mut self, address: u64, bytes: &[u8]) -> Buffer {
        let buffer = Buffer(self.resources.memory_count() as u32);
        let memory = self.set_memory(buffer.space(), bytes);
        self.resources.set_address(memory, address);
        buffer
    }

    /// Overwrites part of a buffer, for instance with the address of another. Bytes beyond its end have no effect.
    pub fn write_buffer(&mut self, buffer: Buffer, offset: u64, bytes: &[u8]) {
        let memory = self.memory_of(buffer);
        self.resources.change(memory, |memory| memory.set_initial(offset, bytes));
    }

    /// The device address of a buffer.
    pub fn buffer_address(&self, buffer: Buffer) -> u64 {
        self.resources.find(buffer.space()).map_or(0, |memory| self.resources.known_address(memory))
    }

    /// Binds a range of a buffer's bytes as a uniform or storage buffer. The range ends where the buffer does at the latest.
    pub fn bind_buffer(&mut self, descriptor: Descriptor, buffer: Buffer, range: impl RangeBounds<u64>) {
        let memory = self.memory_of(buffer);
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => u64::MAX,
        };
        let size = end.min(self.resources.memory(memory).size).saturating_sub(start);
        self.resources.bound_mut(descriptor).buffer = Some(Window { memory, start, size });
    }

    /// Binds a buffer's bytes as the texels of a texture, a storage image, a texel buffer or an input attachment.
    pub fn bind_image(&mut self, descriptor: Descriptor, texels: Buffer, image: Image) {
        self.resources.bound_mut(descriptor).images = vec![(self.memory_of(texels), image)];
    }

    /// Binds a sampler. A combined sampler is an image and a sampler at one descriptor.
    pub fn bind_sampler(&mut self, descriptor: Descriptor, sampler: Sampler) {
        self.resources.bound_mut(descriptor).sampler = Some(sampler);
    }

    /// Sets the memory of a mode that has only one: the push constants, the shader record, a mesh shader's task payload, or
    /// the first invocation's incoming payload, callable data or hit attributes. The layout is that of [`nir::Layouts`].
    pub fn set_block(&mut self, mode: Mode, bytes: &[u8]) {
        self.set_memory(Space::Block(mode), bytes);
    }

    /// Sets a kernel's argument, or one of OpenGL's loose uniforms. A pointer is a device address of 8 bytes.
    pub fn set_uniform(&mut self, location: u32, bytes: &[u8]) {
        self.set_memory(Space::Uniform(location), bytes);
    }

    /// Sets an input of one vertex, from its first component on. Each word is one component, and a fifth word starts the next
    /// location, or the next element of a built-in array. What is not set is undefined, or 0 for a built-in.
    ///
    /// A vertex shader's invocation `n` reads vertex `n`, and so does a tessellation coordinate or a built-in of ray tracing.
    /// Any other input that is not arrayed or interpolated comes from vertex 0.
    pub fn set_input(&mut self, vertex: u32, slot: Slot, words: &[u32]) {
        let (first, offset) = Space::locate(slot);
        let memory = self.resources.input_memory(Space::Input(first), missing_input(slot), REGION_SIZE);
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.resources.change(memory, |memory| memory.set_initial(region(vertex) + offset, &bytes));
    }

    /// Sets the inputs of one vertex to the defined outputs of a vertex of the stage before.
    pub fn set_vertex(&mut self, vertex: u32, earlier_stage: &Outputs, its_vertex: u32) {
        for (slot, offset, bytes) in earlier_stage.defined_outputs(its_vertex) {
            let memory = self.resources.input_memory(Space::Input(slot), missing_input(slot), REGION_SIZE);
            self.resources.change(memory, |memory| memory.set_initial(region(vertex) + offset, &bytes));
        }
    }

    /// Sets the number of workgroups.
    pub fn set_groups(&mut self, groups: [u32; 3]) {
        self.launch.groups = groups;
    }

    /// Sets the size of a workgroup, for a kernel that declares none.
    pub fn set_workgroup_size(&mut self, size: [u32; 3]) {
        self.launch.workgroup_size = size;
    }

    /// Sets the number of vertices or rays.
    pub fn set_invocations(&mut self, count: u32) {
        self.launch.invocations = count;
    }

    /// Sets the size of the framebuffer in pixels. The viewport covers it.
    pub fn set_viewport(&mut self, width: u32, height: u32) {
        self.launch.viewport = [width, height];
    }

    /// Sets the size of a subgroup, which is a power of two up to 128, and at least 4 where there are derivatives.
    /// A kernel's own requirement takes precedence.
    pub fn set_subgroup_size(&mut self, size: u32) {
        self.launch.subgroup_size = size;
    }

    /// Sets how many steps a run may take. A step is one instruction of one invocation.
    pub fn set_step_limit(&mut self, steps: u64) {
        self.launch.step_limit = steps;
    }

    /// With robust access, a read outside a buffer or an image gives zeros, and a write there does nothing.
    pub fn set_robust_access(&mut self, is_robust: bool) {
        self.launch.is_robust = is_robust;
    }

    fn memory_of(&mut self, buffer: Buffer) -> MemoryId {
        self.resources.memory_of(buffer.space(), Owner::Outside, Fill::Zero, 0)
    }

    fn set_memory(&mut self, space: Space, bytes: &[u8]) -> MemoryId {
        let memory = self.resources.memory_of(space, Owner::Outside, Fill::Undefined, 0);
        self.resources.change(memory, |memory| {
            memory.size = bytes.len() as u64;
            memory.set_initial(0, bytes);
        });
        memory
    }
}

/// What an input holds that nobody set.
pub(crate) fn missing_input(slot: Slot) -> Fill {
    if matches!(slot, Slot::BuiltIn(_)) { Fill::Zero } else { Fill::Undefined }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Launch {
            groups,
            first_group,
            invocations,
            first_vertex,
            viewport: [width, height],
            subgroup_size,
            ..
        } = self.launch;
        writeln!(
            f,
            "subgroups of {subgroup_size}; {groups:?} workgroups from {first_group:?}, \
             {invocations} vertices from {first_vertex}, or {width}x{height} pixels"
        )?;
        self.resources.fmt(f)
    }
}
