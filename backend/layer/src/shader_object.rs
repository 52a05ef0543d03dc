//! The creation of shader objects.

use ash::vk;

use crate::device::Device;
use crate::loader::command;
use crate::raw;
use crate::stage::Source;

/// The shaders of one call may be linked, so they reach the driver together or not at all.
pub unsafe extern "system" fn create(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    shaders: *mut vk::ShaderEXT,
) -> vk::Result {
    // SAFETY: the arguments are valid, and `modules` outlives the call that reads it.
    command(|| unsafe {
        let shaders = raw::null_handles(shaders, count);
        let device = Device::of(handle)?;
        let mut infos = raw::array(infos, count as usize).to_vec();
        // A driver's binary may stem from a run without the layer. This answer makes the program send SPIR-V.
        if infos.iter().any(|info| info.code_type != vk::ShaderCodeTypeEXT::SPIRV) {
            return Err(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT);
        }
        let sources: Vec<_> = infos.iter().map(|info| Source::of_shader_object(&device, info)).collect();
        let modules = device.settings.round_trip(&sources, false)?;
        for (info, words) in infos.iter_mut().zip(&modules) {
            info.p_code = words.as_ptr().cast();
            info.code_size = size_of_val(words.as_slice());
            info.p_specialization_info = std::ptr::null();
        }
        let create = device.next_shader_object.create_shaders_ext;
        Ok(create(handle, count, infos.as_ptr(), allocator, shaders.as_mut_ptr()))
    })
}
