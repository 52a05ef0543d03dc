//! The limits and other properties of the device. Those that only graphics has are 0.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, *};

use super::ffi::answer_in;
use super::{cache, memory};
use crate::runtime::{
    BUFFER_ALIGNMENT, MAX_DYNAMIC_BUFFERS, MAX_INVOCATIONS, MAX_PUSH_CONSTANTS, MAX_SETS, MAX_SHARED_SIZE,
    SUBGROUP_SIZE,
};

const NAME: &CStr = c"spirv2nir example driver";
pub const MAX_DESCRIPTORS: u32 = 1 << 20;
pub const MAX_IMAGE_SIDE: u32 = 1 << 14;
pub const MAX_IMAGE_LAYERS: u32 = 1 << 11;
pub const MAX_ALLOCATION: u64 = 1 << 31;

/// The driver has no vendor, and so no number of one.
pub const VENDOR_ID: u32 = 0;
pub const DEVICE_ID: u32 = 0;

fn text<const N: usize>(text: &CStr) -> [c_char; N] {
    std::array::from_fn(|at| text.to_bytes().get(at).map_or(0, |&byte| byte as c_char))
}

pub fn basic() -> PhysicalDeviceProperties {
    PhysicalDeviceProperties {
        api_version: API_VERSION_1_3,
        driver_version: 1,
        vendor_id: VENDOR_ID,
        device_id: DEVICE_ID,
        device_type: PhysicalDeviceType::CPU,
        device_name: text(NAME),
        pipeline_cache_uuid: cache::uuid(),
        limits: limits(),
        sparse_properties: Default::default(),
    }
}

fn limits() -> PhysicalDeviceLimits {
    let (alignment, one_sample) = (BUFFER_ALIGNMENT.into(), SampleCountFlags::TYPE_1);
    PhysicalDeviceLimits {
        max_image_dimension1_d: MAX_IMAGE_SIDE,
        max_image_dimension2_d: MAX_IMAGE_SIDE,
        max_image_dimension3_d: MAX_IMAGE_SIDE,
        max_image_dimension_cube: MAX_IMAGE_SIDE,
        max_image_array_layers: MAX_IMAGE_LAYERS,
        max_texel_buffer_elements: 1 << 27,
        max_uniform_buffer_range: MAX_ALLOCATION as u32,
        max_storage_buffer_range: MAX_ALLOCATION as u32,
        max_push_constants_size: MAX_PUSH_CONSTANTS as u32,
        max_memory_allocation_count: u32::MAX,
        max_sampler_allocation_count: u32::MAX,
        buffer_image_granularity: 1,
        max_bound_descriptor_sets: MAX_SETS as u32,
        max_per_stage_descriptor_samplers: MAX_DESCRIPTORS,
        max_per_stage_descriptor_uniform_buffers: MAX_DESCRIPTORS,
        max_per_stage_descriptor_storage_buffers: MAX_DESCRIPTORS,
        max_per_stage_descriptor_sampled_images: MAX_DESCRIPTORS,
        max_per_stage_descriptor_storage_images: MAX_DESCRIPTORS,
        max_per_stage_resources: MAX_DESCRIPTORS,
        max_descriptor_set_samplers: MAX_DESCRIPTORS,
        max_descriptor_set_uniform_buffers: MAX_DESCRIPTORS,
        max_descriptor_set_uniform_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
        max_descriptor_set_storage_buffers: MAX_DESCRIPTORS,
        max_descriptor_set_storage_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
        max_descriptor_set_sampled_images: MAX_DESCRIPTORS,
        max_descriptor_set_storage_images: MAX_DESCRIPTORS,
        // The rest is for padding, which Vulkan does not count.
        max_compute_shared_memory_size: MAX_SHARED_SIZE / 2,
        max_compute_work_group_count: [u16::MAX.into(); 3],
        max_compute_work_group_invocations: MAX_INVOCATIONS,
        max_compute_work_group_size: [MAX_INVOCATIONS; 3],
        sub_texel_precision_bits: 8,
        mipmap_precision_bits: 8,
        max_sampler_lod_bias: 16.0,
        max_sampler_anisotropy: 1.0,
        min_memory_map_alignment: memory::ALIGNMENT,
        min_texel_buffer_offset_alignment: alignment,
        min_uniform_buffer_offset_alignment: alignment,
        min_storage_buffer_offset_alignment: alignment,
        min_texel_offset: -32,
        max_texel_offset: 31,
        min_texel_gather_offset: -32,
        max_texel_gather_offset: 31,
        sampled_image_color_sample_counts: one_sample,
        sampled_image_integer_sample_counts: one_sample,
        sampled_image_depth_sample_counts: one_sample,
        storage_image_sample_counts: one_sample,
        discrete_queue_priorities: 2,
        optimal_buffer_copy_offset_alignment: 1,
        optimal_buffer_copy_row_pitch_alignment: 1,
        non_coherent_atom_size: 1,
        ..Default::default()
    }
}

/// One heap, and one type of memory that is good for everything.
pub fn memory() -> PhysicalDeviceMemoryProperties {
    use MemoryPropertyFlags as Flags;
    let flags = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    PhysicalDeviceMemoryProperties::default()
        .memory_types(&[MemoryType { property_flags: flags, heap_index: 0 }])
        .memory_heaps(&[MemoryHeap { size: 2 * MAX_ALLOCATION, flags: MemoryHeapFlags::DEVICE_LOCAL }])
}

/// Vulkan has each property twice: in the structure of a version, and in that of the extension which it came from.
/// This answers both from one list: the version's structure gets its own fields, and those of all that follow it.
macro_rules! answer {
    ($chain:expr, $version:ident { $($own:ident: $own_value:expr,)* } $($part:ident { $($field:ident: $value:expr,)* })*) => {
        answer_in($chain, $version { $($own: $own_value,)* $($($field: $value,)*)* ..Default::default() });
        $(answer_in($chain, $part { $($field: $value,)* ..Default::default() });)*
    };
}

/// Fills in a chain of structures.
pub unsafe fn report(chain: *mut c_void) {
    use SubgroupFeatureFlags as Ops;
    let operations = [
        Ops::BASIC,
        Ops::VOTE,
        Ops::ARITHMETIC,
        Ops::BALLOT,
        Ops::SHUFFLE,
        Ops::SHUFFLE_RELATIVE,
        Ops::CLUSTERED,
        Ops::QUAD,
        Ops::PARTITIONED_NV,
        Ops::ROTATE_KHR,
        Ops::ROTATE_CLUSTERED_KHR,
    ];
    let subgroups = PhysicalDeviceSubgroupProperties::default()
        .subgroup_size(SUBGROUP_SIZE)
        .supported_stages(ShaderStageFlags::COMPUTE)
        .supported_operations(operations.into_iter().fold(Ops::empty(), |all, one| all | one));
    unsafe {
        answer_in(chain, subgroups);
        answer! {
            chain,
            PhysicalDeviceVulkan11Properties {
                subgroup_size: subgroups.subgroup_size,
                subgroup_supported_stages: subgroups.supported_stages,
                subgroup_supported_operations: subgroups.supported_operations,
            }
            PhysicalDeviceIDProperties { device_uuid: cache::uuid(), driver_uuid: cache::uuid(), }
            PhysicalDeviceMaintenance3Properties {
                max_per_set_descriptors: MAX_DESCRIPTORS,
                max_memory_allocation_size: MAX_ALLOCATION,
            }
        }
        report_version_1_2(chain);
        answer! {
            chain,
            PhysicalDeviceVulkan13Properties {}
            PhysicalDeviceSubgroupSizeControlProperties {
                min_subgroup_size: SUBGROUP_SIZE,
                max_subgroup_size: SUBGROUP_SIZE,
                max_compute_workgroup_subgroups: MAX_INVOCATIONS / SUBGROUP_SIZE,
                required_subgroup_size_stages: ShaderStageFlags::COMPUTE,
            }
            PhysicalDeviceShaderIntegerDotProductProperties {}
            PhysicalDeviceTexelBufferAlignmentProperties {
                storage_texel_buffer_offset_alignment_bytes: BUFFER_ALIGNMENT.into(),
                uniform_texel_buffer_offset_alignment_bytes: BUFFER_ALIGNMENT.into(),
            }
            PhysicalDeviceMaintenance4Properties { max_buffer_size: MAX_ALLOCATION, }
        }
    }
}

unsafe fn report_version_1_2(chain: *mut c_void) {
    unsafe {
        answer! {
            chain,
            PhysicalDeviceVulkan12Properties {}
            PhysicalDeviceDriverProperties { driver_name: text(NAME), driver_info: text(c"Cranelift"), }
            PhysicalDeviceTimelineSemaphoreProperties { max_timeline_semaphore_value_difference: u64::MAX, }
            // The processor keeps everything and rounds to nearest, and the code never changes that.
            PhysicalDeviceFloatControlsProperties {
                denorm_behavior_independence: ShaderFloatControlsIndependence::ALL,
                rounding_mode_independence: ShaderFloatControlsIndependence::ALL,
                shader_signed_zero_inf_nan_preserve_float16: vk::TRUE,
                shader_signed_zero_inf_nan_preserve_float32: vk::TRUE,
                shader_signed_zero_inf_nan_preserve_float64: vk::TRUE,
                shader_denorm_preserve_float16: vk::TRUE,
                shader_denorm_preserve_float32: vk::TRUE,
                shader_denorm_preserve_float64: vk::TRUE,
                shader_rounding_mode_rte_float16: vk::TRUE,
                shader_rounding_mode_rte_float32: vk::TRUE,
                shader_rounding_mode_rte_float64: vk::TRUE,
            }
            PhysicalDeviceDescriptorIndexingProperties {
                max_update_after_bind_descriptors_in_all_pools: u32::MAX,
                robust_buffer_access_update_after_bind: vk::TRUE,
                max_per_stage_descriptor_update_after_bind_samplers: MAX_DESCRIPTORS,
                max_per_stage_descriptor_update_after_bind_uniform_buffers: MAX_DESCRIPTORS,
                max_per_stage_descriptor_update_after_bind_storage_buffers: MAX_DESCRIPTORS,
                max_per_stage_descriptor_update_after_bind_sampled_images: MAX_DESCRIPTORS,
                max_per_stage_descriptor_update_after_bind_storage_images: MAX_DESCRIPTORS,
                max_per_stage_update_after_bind_resources: MAX_DESCRIPTORS,
                max_descriptor_set_update_after_bind_samplers: MAX_DESCRIPTORS,
                max_descriptor_set_update_after_bind_uniform_buffers: MAX_DESCRIPTORS,
                max_descriptor_set_update_after_bind_uniform_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
                max_descriptor_set_update_after_bind_storage_buffers: MAX_DESCRIPTORS,
                max_descriptor_set_update_after_bind_storage_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
                max_descriptor_set_update_after_bind_sampled_images: MAX_DESCRIPTORS,
                max_descriptor_set_update_after_bind_storage_images: MAX_DESCRIPTORS,
            }
        }
    }
}
