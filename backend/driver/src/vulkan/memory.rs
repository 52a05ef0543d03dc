//! Device memory, which is the host's, and buffers.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr;

use ash::vk;

use super::device::Device;
use super::ffi::{Allocator, Handle, Out, Result, answer_in, array};
use super::properties::MAX_ALLOCATION;

/// What each allocation, and so each buffer and image, is aligned to.
pub const ALIGNMENT: usize = 64;

handles!(vk::DeviceMemory => Memory, vk::Buffer => Buffer);

pub struct Memory {
    start: *mut u8,
    layout: Layout,
}

impl Memory {
    pub fn at(&self, offset: u64) -> *mut u8 {
        self.start.wrapping_add(offset as usize)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start, self.layout) }
    }
}

pub struct Buffer {
    size: u64,
    /// Null until memory is bound.
    start: Cell<*mut u8>,
}

impl Buffer {
    pub fn at(&self, offset: u64) -> *mut u8 {
        self.start.get().wrapping_add(offset as usize)
    }

    /// The size of a range, which may be given as `VK_WHOLE_SIZE`.
    pub fn size_of(&self, offset: u64, size: u64) -> u64 {
        size.min(self.size.saturating_sub(offset))
    }
}

pub fn requirements(size: u64) -> vk::MemoryRequirements {
    vk::MemoryRequirements { size, alignment: ALIGNMENT as u64, memory_type_bits: 1 }
}

pub unsafe fn report_requirements(size: u64, out: &mut vk::MemoryRequirements2<'_>) {
    out.memory_requirements = requirements(size);
    unsafe { answer_in(out.p_next, vk::MemoryDedicatedRequirements::default()) };
}

commands!(
    fn vkAllocateMemory(
        _: &Device,
        info: &vk::MemoryAllocateInfo,
        _: Allocator,
        out: Out<Box<Memory>>,
    ) -> Result {
        let layout = Layout::from_size_align(info.allocation_size.max(1) as usize, ALIGNMENT).ok();
        let layout = layout.filter(|_| info.allocation_size <= MAX_ALLOCATION);
        let layout = layout.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let start = alloc::alloc_zeroed(layout);
        if start.is_null() {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        out.write(Box::new(Memory { start, layout }));
        Ok(())
    }

    fn vkFreeMemory(_: &Device, _: Option<Box<Memory>>, _: Allocator) {}

    fn vkMapMemory(
        _: &Device,
        memory: &Memory,
        offset: u64,
        _: u64,
        _: vk::MemoryMapFlags,
        out: Out<*mut u8>,
    ) -> Result {
        out.write(memory.at(offset));
        Ok(())
    }

    fn vkCreateBuffer(
        _: &Device,
        info: &vk::BufferCreateInfo,
        _: Allocator,
        out: Out<Box<Buffer>>,
    ) -> Result {
        out.write(Box::new(Buffer { size: info.size, start: Cell::new(ptr::null_mut()) }));
        Ok(())
    }

    fn vkDestroyBuffer(_: &Device, _: Option<Box<Buffer>>, _: Allocator) {}

    fn vkGetBufferMemoryRequirements(_: &Device, buffer: &Buffer, out: Out<vk::MemoryRequirements>) {
        out.write(requirements(buffer.size));
    }

    fn vkGetBufferMemoryRequirements2(
        _: &Device,
        info: &vk::BufferMemoryRequirementsInfo2,
        out: &mut vk::MemoryRequirements2,
    ) {
        report_requirements(info.buffer.object().size, out);
    }

    fn vkGetDeviceBufferMemoryRequirements(
        _: &Device,
        info: &vk::DeviceBufferMemoryRequirements,
        out: &mut vk::MemoryRequirements2,
    ) {
        report_requirements((*info.p_create_info).size, out);
    }

    fn vkBindBufferMemory(_: &Device, buffer: &Buffer, memory: &Memory, offset: u64) -> Result {
        buffer.start.set(memory.at(offset));
        Ok(())
    }

    fn vkBindBufferMemory2(_: &Device, count: u32, infos: *const vk::BindBufferMemoryInfo) -> Result {
        for info in array(infos, count) {
            info.buffer.object().start.set(info.memory.object().at(info.memory_offset));
        }
        Ok(())
    }

    fn vkGetBufferDeviceAddress(_: &Device, info: &vk::BufferDeviceAddressInfo) -> u64 {
        info.buffer.object().at(0) as u64
    }
);
