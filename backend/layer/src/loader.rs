//! The interface to the Vulkan loader: negotiation, the commands that the layer takes over, and the map from
//! a handle to the layer's own data.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::{Arc, PoisonError, RwLock};

use ash::vk::{self, Handle};

use crate::device::{self, DEVICES};
use crate::instance::{self, INSTANCES};
use crate::{pipeline, raw, shader_object};

const INTERFACE_VERSION: u32 = 2;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
struct Negotiation {
    structure: u32,
    next: *mut c_void,
    version: u32,
    get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    get_physical_device_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
}

#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
extern "system" fn negotiate(negotiation: &mut Negotiation) -> vk::Result {
    if negotiation.version < INTERFACE_VERSION {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    negotiation.version = INTERFACE_VERSION;
    negotiation.get_instance_proc_addr = Some(get_instance_proc_addr);
    negotiation.get_device_proc_addr = Some(get_device_proc_addr);
    negotiation.get_physical_device_proc_addr = None;
    vk::Result::SUCCESS
}

/// Looks a name up in a table of commands, and checks each command's signature.
macro_rules! commands {
    ($name:expr; $($text:literal => $function:path as $signature:ident,)*) => {
        match $name.to_bytes() {
            // SAFETY: the caller casts the pointer back to the signature that goes with the name.
            $($text => unsafe { transmute::<vk::$signature, vk::PFN_vkVoidFunction>($function) },)*
            _ => None,
        }
    };
}

fn instance_command(name: &CStr) -> vk::PFN_vkVoidFunction {
    commands! { name;
        b"vkGetInstanceProcAddr" => get_instance_proc_addr as PFN_vkGetInstanceProcAddr,
        b"vkCreateInstance" => instance::create as PFN_vkCreateInstance,
        b"vkDestroyInstance" => instance::destroy as PFN_vkDestroyInstance,
        b"vkEnumerateDeviceExtensionProperties" =>
            instance::enumerate_device_extensions as PFN_vkEnumerateDeviceExtensionProperties,
        b"vkGetPhysicalDeviceFeatures2" => instance::get_features as PFN_vkGetPhysicalDeviceFeatures2,
        b"vkGetPhysicalDeviceFeatures2KHR" => instance::get_features as PFN_vkGetPhysicalDeviceFeatures2,
        b"vkCreateDevice" => device::create as PFN_vkCreateDevice,
    }
}

fn device_command(name: &CStr) -> vk::PFN_vkVoidFunction {
    commands! { name;
        b"vkGetDeviceProcAddr" => get_device_proc_addr as PFN_vkGetDeviceProcAddr,
        b"vkDestroyDevice" => device::destroy as PFN_vkDestroyDevice,
        b"vkCreateShaderModule" => device::create_module as PFN_vkCreateShaderModule,
        b"vkDestroyShaderModule" => device::destroy_module as PFN_vkDestroyShaderModule,
        b"vkCreateComputePipelines" => pipeline::create_compute as PFN_vkCreateComputePipelines,
        b"vkCreateGraphicsPipelines" => pipeline::create_graphics as PFN_vkCreateGraphicsPipelines,
        b"vkCreateRayTracingPipelinesKHR" => pipeline::create_ray_tracing as PFN_vkCreateRayTracingPipelinesKHR,
        b"vkCreateShadersEXT" => shader_object::create as PFN_vkCreateShadersEXT,
    }
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: `name` is a C string, and `instance` is null or valid.
    unsafe {
        let text = CStr::from_ptr(name);
        instance_command(text).or_else(|| {
            let next = (INSTANCES.find(instance)?.next_proc_addr)(instance, name)?;
            device_command(text).or(Some(next))
        })
    }
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: `name` is a C string, and `device` is valid.
    unsafe {
        // A command that the driver lacks stays absent.
        let next = (DEVICES.find(device)?.next_proc_addr)(device, name)?;
        device_command(CStr::from_ptr(name)).or(Some(next))
    }
}

/// `VkLayerInstanceLink` or `VkLayerDeviceLink`: the entry points of the next layer or the driver.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Link {
    next: *const Link,
    pub instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// Meaningful only in a device's link.
    pub device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// `VkLayerInstanceCreateInfo` or `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LoaderInfo {
    header: vk::BaseInStructure<'static>,
    function: u32,
    link: *const Link,
}

/// Takes this layer's link from the loader's structure in the chain, and leaves the next layer's there.
pub unsafe fn take_link(chain: *const c_void, structure: vk::StructureType) -> Option<Link> {
    const LINK_INFO: u32 = 0;
    // SAFETY: the loader owns these structures, and expects each layer to advance the link.
    unsafe {
        let mut infos = raw::chained(chain, structure).map(|info| &mut *info.cast::<LoaderInfo>());
        let info = infos.find(|info| info.function == LINK_INFO)?;
        let link = *info.link.as_ref()?;
        info.link = link.next;
        Some(link)
    }
}

/// The layer's data for each instance or each device.
pub struct Registry<T>(RwLock<BTreeMap<usize, Arc<T>>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Registry(RwLock::new(BTreeMap::new()))
    }

    pub unsafe fn insert(&self, handle: impl Handle, data: T) {
        // SAFETY: the handle is dispatchable.
        if let Some(key) = unsafe { dispatch_key(handle) } {
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::new(data));
        }
    }

    pub unsafe fn find(&self, handle: impl Handle) -> Option<Arc<T>> {
        // SAFETY: the handle is null or dispatchable.
        let key = unsafe { dispatch_key(handle) }?;
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    pub unsafe fn remove(&self, handle: impl Handle) -> Option<Arc<T>> {
        // SAFETY: the handle is null or dispatchable.
        let key = unsafe { dispatch_key(handle) }?;
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&key)
    }
}

/// The address of the loader's dispatch table, which an instance shares with its physical devices.
unsafe fn dispatch_key(handle: impl Handle) -> Option<usize> {
    // SAFETY: a dispatchable handle points at an object that starts with that address.
    unsafe { (handle.as_raw() as *const usize).as_ref().copied() }
}

/// Runs the body of a command. It returns `Result` so that it can use `?`, and Vulkan has one type for both outcomes.
pub fn command(body: impl FnOnce() -> Result<vk::Result, vk::Result>) -> vk::Result {
    body().unwrap_or_else(|error| error)
}
