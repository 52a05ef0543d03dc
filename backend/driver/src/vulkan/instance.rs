//! The instance, and the queries of its one physical device.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

use super::ffi::{Allocator, LoaderData, Out, Result, answer_in, enumerate};
use super::{features, formats, properties};

#[derive(Default)]
#[repr(C)]
pub struct Instance {
    loader_data: LoaderData,
    physical: PhysicalDevice,
}

#[derive(Default)]
#[repr(C)]
pub struct PhysicalDevice(LoaderData);

const QUEUE_FAMILY: vk::QueueFamilyProperties = vk::QueueFamilyProperties {
    queue_flags: vk::QueueFlags::from_raw(
        vk::QueueFlags::COMPUTE.as_raw() | vk::QueueFlags::TRANSFER.as_raw(),
    ),
    queue_count: 1,
    timestamp_valid_bits: 0,
    min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
};

/// The extensions whose revision is not the first.
const LATER_REVISIONS: &[(&CStr, u32)] = &[
    (vk::EXT_DESCRIPTOR_INDEXING_NAME, 2),
    (vk::EXT_SUBGROUP_SIZE_CONTROL_NAME, 2),
    (vk::KHR_FORMAT_FEATURE_FLAGS2_NAME, 2),
    (vk::KHR_GET_PHYSICAL_DEVICE_PROPERTIES2_NAME, 2),
    (vk::KHR_SHADER_FLOAT_CONTROLS_NAME, 4),
    (vk::KHR_SHADER_SUBGROUP_ROTATE_NAME, 2),
    (vk::KHR_VULKAN_MEMORY_MODEL_NAME, 3),
];

unsafe fn list_extensions(
    names: impl IntoIterator<Item = &'static CStr>,
    count: &mut u32,
    out: *mut vk::ExtensionProperties,
) -> Result {
    let revision = |name| LATER_REVISIONS.iter().find(|row| row.0 == name).map_or(1, |row| row.1);
    let describe =
        |name| vk::ExtensionProperties::default().spec_version(revision(name)).extension_name(name).ok();
    unsafe { enumerate(&Vec::from_iter(names.into_iter().filter_map(describe)), count, out) }
}

commands!(
    fn vkEnumerateInstanceVersion(out: Out<u32>) -> Result {
        out.write(vk::API_VERSION_1_3);
        Ok(())
    }

    fn vkEnumerateInstanceExtensionProperties(
        _: *const c_char,
        count: &mut u32,
        out: *mut vk::ExtensionProperties,
    ) -> Result {
        list_extensions([vk::KHR_GET_PHYSICAL_DEVICE_PROPERTIES2_NAME], count, out)
    }

    fn vkCreateInstance(_: &vk::InstanceCreateInfo, _: Allocator, out: Out<Box<Instance>>) -> Result {
        out.write(Box::default());
        Ok(())
    }

    fn vkDestroyInstance(_: Option<Box<Instance>>, _: Allocator) {}

    fn vkEnumeratePhysicalDevices(
        instance: &Instance,
        count: &mut u32,
        out: *mut *const PhysicalDevice,
    ) -> Result {
        enumerate(&[&raw const instance.physical], count, out)
    }

    fn vkEnumerateDeviceExtensionProperties(
        _: &PhysicalDevice,
        _: *const c_char,
        count: &mut u32,
        out: *mut vk::ExtensionProperties,
    ) -> Result {
        list_extensions(features::extensions(), count, out)
    }

    fn vkGetPhysicalDeviceFeatures(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceFeatures>) {
        let mut all = vk::PhysicalDeviceFeatures2::default();
        features::report((&raw mut all).cast());
        out.write(all.features);
    }

    fn vkGetPhysicalDeviceFeatures2(_: &PhysicalDevice, out: *mut c_void) {
        features::report(out);
    }

    fn vkGetPhysicalDeviceProperties(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceProperties>) {
        out.write(properties::basic());
    }

    fn vkGetPhysicalDeviceProperties2(_: &PhysicalDevice, out: &mut vk::PhysicalDeviceProperties2) {
        out.properties = properties::basic();
        properties::report(out.p_next);
    }

    fn vkGetPhysicalDeviceQueueFamilyProperties(
        _: &PhysicalDevice,
        count: &mut u32,
        out: *mut vk::QueueFamilyProperties,
    ) {
        _ = enumerate(&[QUEUE_FAMILY], count, out);
    }

    fn vkGetPhysicalDeviceQueueFamilyProperties2(
        _: &PhysicalDevice,
        count: &mut u32,
        out: *mut vk::QueueFamilyProperties2,
    ) {
        let first = out.as_mut().map_or(std::ptr::null_mut(), |out| &raw mut out.queue_family_properties);
        _ = enumerate(&[QUEUE_FAMILY], count, first);
    }

    fn vkGetPhysicalDeviceMemoryProperties(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceMemoryProperties>) {
        out.write(properties::memory());
    }

    fn vkGetPhysicalDeviceMemoryProperties2(
        _: &PhysicalDevice,
        out: &mut vk::PhysicalDeviceMemoryProperties2,
    ) {
        out.memory_properties = properties::memory();
    }

    fn vkGetPhysicalDeviceFormatProperties(
        _: &PhysicalDevice,
        format: vk::Format,
        out: Out<vk::FormatProperties>,
    ) {
        out.write(formats::basic_properties(format));
    }

    fn vkGetPhysicalDeviceFormatProperties2(
        _: &PhysicalDevice,
        format: vk::Format,
        out: &mut vk::FormatProperties2,
    ) {
        out.format_properties = formats::basic_properties(format);
        answer_in(out.p_next, formats::properties(format));
    }

    fn vkGetPhysicalDeviceImageFormatProperties(
        _: &PhysicalDevice,
        format: vk::Format,
        ty: vk::ImageType,
        _: vk::ImageTiling,
        usage: vk::ImageUsageFlags,
        flags: vk::ImageCreateFlags,
        out: Out<vk::ImageFormatProperties>,
    ) -> Result {
        out.write(Default::default());
        out.write(formats::image_properties(format, ty, usage, flags)?);
        Ok(())
    }

    fn vkGetPhysicalDeviceImageFormatProperties2(
        _: &PhysicalDevice,
        info: &vk::PhysicalDeviceImageFormatInfo2,
        out: &mut vk::ImageFormatProperties2,
    ) -> Result {
        out.image_format_properties = Default::default();
        out.image_format_properties =
            formats::image_properties(info.format, info.ty, info.usage, info.flags)?;
        Ok(())
    }

    fn vkGetPhysicalDeviceSparseImageFormatProperties(
        _: &PhysicalDevice,
        _: vk::Format,
        _: vk::ImageType,
        _: vk::SampleCountFlags,
        _: vk::ImageUsageFlags,
        _: vk::ImageTiling,
        count: Out<u32>,
        _: *mut c_void,
    ) {
        count.write(0);
    }
);
