//! Instances, and the device extensions and features that a program gets to see.

use std::ffi::c_char;
use std::sync::Arc;

use ash::vk;

use crate::hidden::HIDDEN;
use crate::loader::{Registry, command, take_link};
use crate::report::complain;
use crate::round_trip::Settings;

/// The back end's output may be SPIR-V 1.6, whatever version the program asks for.
const LEAST_API_VERSION: u32 = vk::API_VERSION_1_3;

pub static INSTANCES: Registry<Instance> = Registry::new();

/// What the layer keeps for a `VkInstance`.
pub struct Instance {
    pub next_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub next: ash::Instance,
    pub settings: Arc<Settings>,
}

pub unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    handle: *mut vk::Instance,
) -> vk::Result {
    const FAILED: vk::Result = vk::Result::ERROR_INITIALIZATION_FAILED;
    // SAFETY: the arguments are valid, and `application` outlives the call that reads it.
    command(|| unsafe {
        let settings = Settings::from_environment().inspect_err(|error| complain(error)).or(Err(FAILED))?;
        let link = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).ok_or(FAILED)?;
        let next_proc_addr = link.instance_proc_addr;

        let mut application = (*info).p_application_info.as_ref().copied().unwrap_or_default();
        application.api_version = application.api_version.max(LEAST_API_VERSION);
        let info = (*info).application_info(&application);
        let create = next_proc_addr(vk::Instance::null(), c"vkCreateInstance".as_ptr()).ok_or(FAILED)?;
        let create: vk::PFN_vkCreateInstance = std::mem::transmute(create);
        create(&info, allocator, handle).result()?;

        let next = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: next_proc_addr }, *handle);
        INSTANCES.insert(*handle, Instance { next_proc_addr, next, settings: Arc::new(settings) });
        Ok(vk::Result::SUCCESS)
    })
}

pub unsafe extern "system" fn destroy(handle: vk::Instance, allocator: *const vk::AllocationCallbacks) {
    // SAFETY: the arguments are valid.
    unsafe {
        if let Some(instance) = INSTANCES.remove(handle) {
            (instance.next.fp_v1_0().destroy_instance)(handle, allocator);
        }
    }
}

pub unsafe extern "system" fn enumerate_device_extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: the arguments are valid, so `properties` is null or has room for `count` elements.
    command(|| unsafe {
        let next = &INSTANCES.find(physical).ok_or(vk::Result::ERROR_UNKNOWN)?.next;
        if !layer.is_null() {
            return Ok((next.fp_v1_0().enumerate_device_extension_properties)(
                physical, layer, count, properties,
            ));
        }
        let mut shown = next.enumerate_device_extension_properties(physical)?;
        shown.retain(|it| !it.extension_name_as_c_str().is_ok_and(|name| HIDDEN.has_extension(name)));
        let mut written = shown.len();
        if !properties.is_null() {
            written = written.min(*count as usize);
            properties.copy_from_nonoverlapping(shown.as_ptr(), written);
        }
        count.write(written as u32);
        Ok(if written < shown.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS })
    })
}

pub unsafe extern "system" fn get_features(
    physical: vk::PhysicalDevice,
    features: *mut vk::PhysicalDeviceFeatures2,
) {
    // SAFETY: the arguments are valid, and a query's chain is there to be written.
    unsafe {
        if let Some(instance) = INSTANCES.find(physical) {
            (instance.next.fp_v1_1().get_physical_device_features2)(physical, features);
            HIDDEN.clear_features((*features).p_next);
        }
    }
}
