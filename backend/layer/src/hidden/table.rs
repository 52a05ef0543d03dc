//! The extensions and features that let a shader declare a capability which the frontend may lack.
//!
//! The facts are those of the Vulkan registry, version 1.4.360. A row whose capabilities the frontend has gained
//! hides nothing, and can be removed.

use std::ffi::CStr;

use ash::vk::StructureType;
use spirv::Capability::*;

pub struct Extension {
    pub name: &'static CStr,
    /// The capabilities that come with the extension itself, with a feature that it requires, or with an extension
    /// that it depends on.
    pub needs: &'static [u32],
    /// Its feature structure, with the number of members.
    pub structure: Option<(StructureType, usize)>,
    /// The members that bring further capabilities, by position.
    pub features: &'static [(usize, &'static [u32])],
}

/// Stands for a path on which shaders reach the driver without passing through the layer. No capability has this
/// number, so the frontend refuses it.
const BYPASS: u32 = u32::MAX;

/// The capabilities that are newer than the `spirv` crate.
enum Newer {
    Float8UnsignedE8M0EXT = 4226,
    MXInt8EXT = 4227,
    Float6EXT = 4228,
    Float4EXT = 4229,
    BitcastExtractEXT = 4232,
    MultipleWaitQueuesQCOM = 4539,
    ImageGatherLinearQCOM = 4543,
    ImageGatherExtendedModesQCOM = 4544,
    CooperativeMatrixConversionsEXT = 5429,
    CooperativeMatrixGetCoordinateEXT = 5438,
    CooperativeMatrixDecodeVectorNV = 5447,
    RayTracingOpacityMicromapExecutionModeKHR = 6032,
    ClusterCullingShadingHUAWEI = 6273,
}

/// A row is `NAME [NEEDS] STRUCTURE_TYPE [MEMBERS]`, and then `POSITION => [CAPABILITIES]` for single features.
macro_rules! extensions {
    (@structure) => { None };
    (@structure $structure:literal $members:literal) => { Some((StructureType::from_raw($structure), $members)) };
    ($($name:literal [$($need:expr),*]
        $($structure:literal [$members:literal] $($position:literal => [$($capability:expr),*])*)?;
    )*) => {
        &[$(Extension {
            name: $name,
            needs: &[$($need as u32),*],
            structure: extensions!(@structure $($structure $members)?),
            features: &[$($(($position, &[$($capability as u32),*])),*)?],
        }),*]
    };
}

pub const EXTENSIONS: &[Extension] = extensions! {
    c"VK_AMDX_shader_enqueue" [BYPASS] 1_000_134_000 [2];
    c"VK_ARM_data_graph" [BYPASS] 1_000_507_006 [5];
    c"VK_ARM_data_graph_instruction_set_tosa" [BYPASS];
    c"VK_ARM_data_graph_optical_flow" [BYPASS] 1_000_631_000 [1];
    c"VK_KHR_pipeline_binary" [BYPASS] 1_000_483_000 [1];
    c"VK_NV_device_generated_commands" [BYPASS] 1_000_277_007 [1];
    c"VK_NV_device_generated_commands_compute" [BYPASS] 1_000_428_000 [3];
    c"VK_NV_glsl_shader" [BYPASS];
    c"VK_NV_ray_tracing" [BYPASS];
    c"VK_QCOM_data_graph_model" [BYPASS] 1_000_629_000 [1];

    c"VK_EXT_cooperative_matrix_maintenance1" [] 1_000_659_000 [5]
        2 => [Newer::CooperativeMatrixConversionsEXT]
        4 => [Newer::CooperativeMatrixGetCoordinateEXT];
    c"VK_EXT_shader_ocp_microscaling_types" [] 1_000_672_000 [4]
        0 => [Newer::Float4EXT, Newer::BitcastExtractEXT]
        1 => [Newer::Float6EXT, Newer::BitcastExtractEXT]
        2 => [Newer::Float8UnsignedE8M0EXT]
        3 => [Newer::MXInt8EXT];
    c"VK_HUAWEI_cluster_culling_shader" [Newer::ClusterCullingShadingHUAWEI] 1_000_404_000 [2];
    c"VK_KHR_opacity_micromap" [Newer::RayTracingOpacityMicromapExecutionModeKHR] 1_000_623_000 [1];
    c"VK_NV_cooperative_matrix" [CooperativeMatrixNV] 1_000_249_000 [2];
    c"VK_NV_cooperative_matrix_decode_vector" [Newer::CooperativeMatrixDecodeVectorNV] 1_000_689_000 [1];
    c"VK_NV_cooperative_vector" [CooperativeVectorNV] 1_000_491_000 [2]
        1 => [CooperativeVectorTrainingNV];
    c"VK_NV_displacement_micromap" [DisplacementMicromapNV, RayTracingDisplacementMicromapNV] 1_000_397_000 [1];
    c"VK_NV_geometry_shader_passthrough" [GeometryShaderPassthroughNV];
    c"VK_NV_push_constant_bank" [PushConstantBanksNV] 1_000_580_001 [1];
    c"VK_NV_ray_tracing_linear_swept_spheres" [] 1_000_429_008 [2]
        0 => [RayTracingSpheresGeometryNV]
        1 => [RayTracingLinearSweptSpheresGeometryNV];
    c"VK_NV_ray_tracing_motion_blur" [RayTracingMotionBlurNV] 1_000_327_001 [2];
    c"VK_NV_sample_mask_override_coverage" [SampleMaskOverrideCoverageNV];
    c"VK_NV_shader_image_footprint" [ImageFootprintNV] 1_000_204_000 [1];
    c"VK_QCOM_cooperative_matrix_conversion" [CooperativeMatrixConversionQCOM] 1_000_172_000 [1];
    c"VK_QCOM_image_processing3" [Newer::ImageGatherLinearQCOM] 1_000_303_000 [3]
        1 => [Newer::ImageGatherExtendedModesQCOM];
    c"VK_QCOM_shader_multiple_wait_queues" [Newer::MultipleWaitQueuesQCOM] 1_000_304_000 [1];
    c"VK_QCOM_tile_shading" [TileShadingQCOM] 1_000_309_000 [14];
};
