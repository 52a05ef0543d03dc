//! The sizes of a device's descriptors in a heap, which `OpConstantSizeOfEXT` gives to a shader.

use std::ffi::c_void;

use ash::vk;
use spirv::{Capability, Op};
use spirv2nir::Options;

/// `VkPhysicalDeviceDescriptorHeapPropertiesEXT`, which is newer than ash.
#[repr(C)]
#[derive(Default)]
struct Properties {
    header: vk::BaseOutStructure<'static>,
    heap_limits: [vk::DeviceSize; 7],
    /// Of a sampler, an image and a buffer.
    sizes: [vk::DeviceSize; 3],
    alignments: [vk::DeviceSize; 3],
    max_push_data_size: vk::DeviceSize,
    opaque_data_size: usize,
    other_limits: [u32; 4],
}

const PROPERTIES: vk::StructureType = vk::StructureType::from_raw(1_000_135_008);

/// The bytes of a sampler's, an image's and a buffer's descriptor, each rounded up to its alignment.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct DescriptorSizes([u32; 3]);

impl DescriptorSizes {
    /// Gives `None` for a device without `VK_EXT_descriptor_heap`.
    pub unsafe fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        extensions: &[vk::ExtensionProperties],
    ) -> Option<Self> {
        extensions.iter().find(|it| it.extension_name_as_c_str() == Ok(c"VK_EXT_descriptor_heap"))?;
        let mut heap = Properties::default();
        heap.header.s_type = PROPERTIES;
        let p_next: *mut c_void = (&raw mut heap).cast();
        // SAFETY: `physical` belongs to `instance`, and `heap` has the layout of its structure type.
        unsafe {
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2 { p_next, ..Default::default() },
            );
        }
        Some(Self::aligned(heap.sizes, heap.alignments))
    }

    fn aligned(sizes: [vk::DeviceSize; 3], alignments: [vk::DeviceSize; 3]) -> Self {
        Self(std::array::from_fn(|kind| sizes[kind].next_multiple_of(alignments[kind].max(1)) as u32))
    }

    /// Whether a module can ask for the sizes.
    pub fn matter_to(module: &[u32]) -> bool {
        const HEADER_WORDS: usize = 5;
        let (pairs, _) = module.get(HEADER_WORDS..).unwrap_or_default().as_chunks();
        let mut capabilities =
            pairs.iter().take_while(|[first, _]| *first == 2 << 16 | Op::Capability as u32);
        capabilities.any(|[_, capability]| *capability == Capability::DescriptorHeapEXT as u32)
    }

    pub fn apply(self, options: Options) -> Options {
        let [sampler, image, buffer] = self.0;
        options.sampler_descriptor_size(sampler).image_descriptor_size(image).buffer_descriptor_size(buffer)
    }

    /// The flags with which the command-line tool does as [`apply`](Self::apply) does.
    pub fn tool_arguments(self) -> String {
        let [sampler, image, buffer] = self.0;
        format!(
            " --sampler-descriptor-size {sampler} --image-descriptor-size {image} --buffer-descriptor-size {buffer}"
        )
    }
}

#[test]
fn a_size_is_rounded_up_to_its_own_alignment() {
    assert_eq!(DescriptorSizes::aligned([16, 40, 12], [32, 16, 4]), DescriptorSizes([32, 48, 12]));
}
