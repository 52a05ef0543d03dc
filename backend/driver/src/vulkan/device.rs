//! The logical device.

use std::ffi::CStr;

use ash::vk;

use super::features;
use super::ffi::{Allocator, LoaderData, Out, Result, array, find_in, refuse};
use super::instance::PhysicalDevice;
use super::queue::Queue;

#[repr(C)]
pub struct Device {
    loader_data: LoaderData,
    pub queue: Queue,
    /// Whether the program has asked for `robustBufferAccess`.
    pub is_robust: bool,
}

commands!(
    fn vkCreateDevice(
        _: &PhysicalDevice,
        info: &vk::DeviceCreateInfo,
        _: Allocator,
        out: Out<Box<Device>>,
    ) -> Result {
        let names = array(info.pp_enabled_extension_names, info.enabled_extension_count).iter();
        let mut names = names.map(|&name| CStr::from_ptr(name));
        if let Some(name) = names.find(|&name| features::extensions().all(|known| known != name)) {
            return Err(refuse(
                vk::Result::ERROR_EXTENSION_NOT_PRESENT,
                format!("the device lacks {name:?}"),
            ));
        }
        let chained = find_in::<vk::PhysicalDeviceFeatures2>(info.p_next).map(|it| &it.features);
        let core = info.p_enabled_features.as_ref().or(chained).copied().unwrap_or_default();
        let all = vk::PhysicalDeviceFeatures2 {
            p_next: info.p_next.cast_mut(),
            features: core,
            ..Default::default()
        };
        if !features::has_all((&raw const all).cast()) {
            return Err(refuse(
                vk::Result::ERROR_FEATURE_NOT_PRESENT,
                "the device lacks a requested feature",
            ));
        }
        let is_robust = core.robust_buffer_access != vk::FALSE;
        out.write(Box::new(Device { loader_data: LoaderData::default(), queue: Queue::start(), is_robust }));
        Ok(())
    }

    fn vkDestroyDevice(_: Option<Box<Device>>, _: Allocator) {}

    fn vkGetDeviceQueue(device: &Device, _: u32, _: u32, out: Out<*const Queue>) {
        out.write(&device.queue);
    }

    fn vkGetDeviceQueue2(device: &Device, _: &vk::DeviceQueueInfo2, out: Out<*const Queue>) {
        out.write(&device.queue);
    }

    fn vkDeviceWaitIdle(device: &Device) -> Result {
        device.queue.wait_until_idle()
    }
);
