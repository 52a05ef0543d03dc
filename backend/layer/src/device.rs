//! Creates and destroys devices, and keeps the code of their shader modules until a pipeline uses it.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;

use crate::features::{Request, Support};
use crate::heap::DescriptorSizes;
use crate::hidden::HIDDEN;
use crate::instance::INSTANCES;
use crate::loader::{Registry, command, take_link};
use crate::raw;
use crate::report::complain;
use crate::round_trip::Settings;

pub static DEVICES: Registry<Device> = Registry::new();

type Modules = BTreeMap<vk::ShaderModule, Arc<[u32]>>;

/// What the layer keeps for a `VkDevice`.
pub struct Device {
    pub next_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub next: ash::Device,
    pub next_ray_tracing: ash::khr::ray_tracing_pipeline::DeviceFn,
    pub next_shader_object: ash::ext::shader_object::DeviceFn,
    pub settings: Arc<Settings>,
    pub descriptor_sizes: Option<DescriptorSizes>,
    /// The words of the program's modules. Translation has to wait for an entry point and specialization.
    modules: Mutex<Modules>,
}

impl Device {
    pub unsafe fn of(handle: vk::Device) -> Result<Arc<Device>, vk::Result> {
        // SAFETY: the handle is valid.
        unsafe { DEVICES.find(handle) }.ok_or(vk::Result::ERROR_UNKNOWN)
    }

    pub fn words_of(&self, module: vk::ShaderModule) -> Option<Arc<[u32]>> {
        self.modules().get(&module).cloned()
    }

    fn modules(&self) -> MutexGuard<'_, Modules> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub unsafe extern "system" fn create(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    handle: *mut vk::Device,
) -> vk::Result {
    const FAILED: vk::Result = vk::Result::ERROR_INITIALIZATION_FAILED;
    // SAFETY: the arguments are valid, and `request` outlives the call that reads it.
    command(|| unsafe {
        let instance = INSTANCES.find(physical).ok_or(FAILED)?;
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO).ok_or(FAILED)?;
        let next_proc_addr = link.device_proc_addr.ok_or(FAILED)?;

        let request = Request::new(&*info);
        let mut request = request
            .inspect_err(|error| complain(format_args!("cannot copy the device's chain: {error}")))
            .or(Err(FAILED))?;
        refuse_hidden(&request, (*info).p_next)?;
        let extensions = instance.next.enumerate_device_extension_properties(physical)?;
        request.add(&Support::query(&instance.next, physical, &extensions));
        let create =
            (link.instance_proc_addr)(instance.next.handle(), c"vkCreateDevice".as_ptr()).ok_or(FAILED)?;
        let create: vk::PFN_vkCreateDevice = std::mem::transmute(create);
        create(physical, &request.info(), allocator, handle).result()?;

        let load = |name: &CStr| {
            next_proc_addr(*handle, name.as_ptr())
                .map_or(std::ptr::null(), |command| command as *const c_void)
        };
        let device = Device {
            next_proc_addr,
            next: ash::Device::load_with(load, *handle),
            next_ray_tracing: ash::khr::ray_tracing_pipeline::DeviceFn::load(load),
            next_shader_object: ash::ext::shader_object::DeviceFn::load(load),
            settings: instance.settings.clone(),
            descriptor_sizes: DescriptorSizes::query(&instance.next, physical, &extensions),
            modules: Mutex::default(),
        };
        DEVICES.insert(*handle, device);
        Ok(vk::Result::SUCCESS)
    })
}

/// Answers a request for a hidden extension or feature as a device that lacks it would.
unsafe fn refuse_hidden(request: &Request, chain: *const c_void) -> Result<(), vk::Result> {
    const REASON: &str = "the layer could not translate all of its shaders";
    if let Some(extension) = request.extensions().find(|name| HIDDEN.has_extension(name)) {
        complain(format_args!("{extension:?} is not available: {REASON}"));
        return Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT);
    }
    // SAFETY: the chain is valid.
    if let Some(extension) = unsafe { HIDDEN.requested_feature(chain) } {
        complain(format_args!("a feature of {extension:?} is not available: {REASON}"));
        return Err(vk::Result::ERROR_FEATURE_NOT_PRESENT);
    }
    Ok(())
}

pub unsafe extern "system" fn destroy(handle: vk::Device, allocator: *const vk::AllocationCallbacks) {
    // SAFETY: the arguments are valid.
    unsafe {
        if let Some(device) = DEVICES.remove(handle) {
            (device.next.fp_v1_0().destroy_device)(handle, allocator);
        }
    }
}

/// The driver still creates the module, so that its handle works in every command. No pipeline gets it.
pub unsafe extern "system" fn create_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the arguments are valid.
    command(|| unsafe {
        let device = Device::of(handle)?;
        (device.next.fp_v1_0().create_shader_module)(handle, info, allocator, module).result()?;
        let words = raw::words((*info).p_code.cast(), (*info).code_size);
        device.modules().insert(*module, words);
        Ok(vk::Result::SUCCESS)
    })
}

pub unsafe extern "system" fn destroy_module(
    handle: vk::Device,
    module: vk::ShaderModule,
    allocator: *const vk::AllocationCallbacks,
) {
    // SAFETY: the arguments are valid.
    unsafe {
        if let Ok(device) = Device::of(handle) {
            // Forget it first: once the driver has freed the handle, another thread may be given it.
            device.modules().remove(&module);
            (device.next.fp_v1_0().destroy_shader_module)(handle, module, allocator);
        }
    }
}
