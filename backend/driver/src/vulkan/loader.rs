//! What the loader calls first, and how it finds every other command.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::ffi::{Address, Result, refuse};
use super::{
    cache, commands, descriptors, device, images, instance, memory, pipeline, queue, sync, transfers,
};

const MODULES: &[fn(&str) -> Option<Address>] = &[
    find,
    cache::find,
    commands::find,
    descriptors::find,
    device::find,
    images::find,
    instance::find,
    memory::find,
    pipeline::find,
    queue::find,
    sync::find,
    transfers::find,
];

/// Commands with nothing to do. The queue runs one command after another, all memory is coherent and always mapped, and
/// each image has one layout. What is destroyed here is never created, so its handle is null.
const NOTHING_TO_DO: &str = "vkCmdPipelineBarrier vkCmdPipelineBarrier2 vkCmdSetDeviceMask vkTrimCommandPool \
    vkFlushMappedMemoryRanges vkInvalidateMappedMemoryRanges vkUnmapMemory vkEndCommandBuffer \
    vkDestroyRenderPass vkDestroyFramebuffer vkDestroyQueryPool vkDestroySamplerYcbcrConversion vkDestroyPrivateDataSlot";

/// Commands that create what only graphics or a missing feature needs. The commands that use such objects are absent.
const REFUSED: &str = "vkCreateGraphicsPipelines vkCreateRenderPass vkCreateRenderPass2 vkCreateFramebuffer \
    vkCreateQueryPool vkCreateSamplerYcbcrConversion vkCreatePrivateDataSlot vkQueueBindSparse";

/// Commands whose second form differs only in arguments that the driver ignores.
const SAME_IN_BOTH_FORMS: &[&str] = &["vkCmdSetEvent", "vkCmdResetEvent", "vkCmdWaitEvents"];

unsafe fn address_of(name: *const c_char) -> Address {
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default();
    // The driver's one extension with commands is `VK_KHR_get_physical_device_properties2`.
    let name =
        name.strip_suffix("KHR").filter(|core| core.starts_with("vkGetPhysicalDevice")).unwrap_or(name);
    let name = name.strip_suffix('2').filter(|first| SAME_IN_BOTH_FORMS.contains(first)).unwrap_or(name);
    // The caller cleans up the arguments, so these two serve for any signature.
    let lists = [(NOTHING_TO_DO, succeed as Address), (REFUSED, refuse_to_create as Address)];
    let listed = || lists.into_iter().find(|list| list.0.split(' ').any(|it| it == name)).map(|list| list.1);
    MODULES.iter().find_map(|find| find(name)).or_else(listed).unwrap_or(std::ptr::null())
}

commands!(
    /// From version 5 on, the loader checks the version of Vulkan that a program asks for.
    #[unsafe(no_mangle)]
    fn vk_icdNegotiateLoaderICDInterfaceVersion(version: &mut u32) -> Result {
        *version = (*version).min(5);
        Ok(())
    }

    #[unsafe(no_mangle)]
    fn vk_icdGetInstanceProcAddr(_: vk::Instance, name: *const c_char) -> Address {
        address_of(name)
    }

    fn vkGetInstanceProcAddr(_: vk::Instance, name: *const c_char) -> Address {
        address_of(name)
    }

    fn vkGetDeviceProcAddr(_: vk::Device, name: *const c_char) -> Address {
        address_of(name)
    }

    fn succeed() -> Result {
        Ok(())
    }

    fn refuse_to_create() -> Result {
        let reason =
            "this driver has no graphics, queries, Y'CbCr conversions, private data or sparse resources";
        Err(refuse(vk::Result::ERROR_FEATURE_NOT_PRESENT, reason))
    }
);
