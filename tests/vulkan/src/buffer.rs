//! Buffers that the host can read and write.

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage};

use crate::Device;

/// A mapped buffer with a device address, which is fit for any use.
pub struct Buffer<'d> {
    device: &'d Device,
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u8,
    size: usize,
}

impl Device {
    /// A buffer that holds `bytes`, which must not be empty.
    pub fn buffer(&self, bytes: &[u8]) -> Buffer<'_> {
        let buffer = Buffer::new(self, bytes.len()).expect("cannot create a buffer");
        buffer.write(0, bytes);
        buffer
    }

    /// A buffer that holds `words`, which must not be empty.
    pub fn buffer_of_words(&self, words: &[u32]) -> Buffer<'_> {
        self.buffer(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }
}

impl<'d> Buffer<'d> {
    fn new(device: &'d Device, size: usize) -> Result<Self> {
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::SHADER_BINDING_TABLE_KHR
            | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
            | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the memory is allocated for this buffer's needs, and is host-visible.
        unsafe {
            let raw = device.raw().create_buffer(&info, None)?;
            let memory = device.allocate(device.raw().get_buffer_memory_requirements(raw))?;
            device.raw().bind_buffer_memory(raw, memory, 0)?;
            let mapped = device.raw().map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            Ok(Buffer { device, raw, memory, mapped, size })
        }
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// The address of the first byte, for physical storage buffer pointers.
    pub fn address(&self) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: the buffer and its memory were created for device addresses.
        unsafe { self.device.raw().get_buffer_device_address(&info) }
    }

    /// Overwrites the bytes from `offset` on.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset <= self.size && bytes.len() <= self.size - offset, "write past a buffer's end");
        // SAFETY: the range is mapped, no reference into it exists, and submissions finish before they return.
        unsafe { self.mapped.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// A copy of the contents.
    pub fn bytes(&self) -> Vec<u8> {
        // SAFETY: the range is mapped and initialised, and submissions finish before they return.
        unsafe { std::slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }

    /// A copy of the contents, as words.
    pub fn words(&self) -> Vec<u32> {
        self.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    /// A view of the whole buffer as texels.
    pub fn texels(&self, format: vk::Format) -> Result<TexelView<'_>> {
        let info = vk::BufferViewCreateInfo::default().buffer(self.raw).format(format).range(vk::WHOLE_SIZE);
        // SAFETY: the buffer was created for texel use, and the view borrows it.
        let raw = unsafe { self.device.raw().create_buffer_view(&info, None) }?;
        Ok(TexelView { buffer: self, format, raw })
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: both handles are this value's own, and no submission is pending.
        unsafe {
            self.device.raw().destroy_buffer(self.raw, None);
            self.device.raw().free_memory(self.memory, None);
        }
    }
}

/// A buffer seen as texels of one format.
pub struct TexelView<'b> {
    pub(crate) buffer: &'b Buffer<'b>,
    pub(crate) format: vk::Format,
    pub(crate) raw: vk::BufferView,
}

impl Drop for TexelView<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own, and no submission is pending.
        unsafe { self.buffer.device.raw().destroy_buffer_view(self.raw, None) }
    }
}
