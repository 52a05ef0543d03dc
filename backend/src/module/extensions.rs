//! Which extension or version brings each capability.

use spirv::Capability::{self, *};

use super::Version;

/// The numbers that the `spirv` crate lacks. Each capability comes with its extension.
pub(crate) mod newer {
    pub(crate) const ABORT: (u32, &str) = (5120, "SPV_KHR_abort");
    pub(crate) const OP_ABORT: u32 = 5121;
    pub(crate) const POISON_FREEZE: (u32, &str) = (5156, "SPV_KHR_poison_freeze");
    pub(crate) const MODE_ARITHMETIC_POISON: u32 = 5157;
    pub(crate) const OP_FREEZE: u32 = 5159;
}

/// The extensions that became core in a later version.
const PROMOTED: &[(&str, Version)] = &[
    ("SPV_KHR_16bit_storage", (1, 3)),
    ("SPV_KHR_device_group", (1, 3)),
    ("SPV_KHR_multiview", (1, 3)),
    ("SPV_KHR_shader_draw_parameters", (1, 3)),
    ("SPV_KHR_storage_buffer_storage_class", (1, 3)),
    ("SPV_KHR_variable_pointers", (1, 3)),
    ("SPV_KHR_float_controls", (1, 4)),
    ("SPV_EXT_descriptor_indexing", (1, 5)),
    ("SPV_KHR_8bit_storage", (1, 5)),
    ("SPV_KHR_physical_storage_buffer", (1, 5)),
    ("SPV_KHR_vulkan_memory_model", (1, 5)),
    ("SPV_EXT_demote_to_helper_invocation", (1, 6)),
    ("SPV_KHR_integer_dot_product", (1, 6)),
    ("SPV_KHR_non_semantic_info", (1, 6)),
];

/// The version from which an extension need not be declared.
pub(super) fn core_since(extension: &str) -> Option<Version> {
    PROMOTED.iter().find(|(name, _)| *name == extension).map(|&(_, version)| version)
}

/// The earliest version that can have a capability, even with its extension.
pub(super) fn earliest_version(capability: Capability) -> Version {
    match capability {
        GroupNonUniform
        | GroupNonUniformVote
        | GroupNonUniformArithmetic
        | GroupNonUniformBallot
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleRelative
        | GroupNonUniformClustered
        | GroupNonUniformQuad
        | GroupNonUniformRotateKHR
        | GroupNonUniformPartitionedEXT
        | QuadControlKHR
        | VulkanMemoryModel
        | MeshShadingNV
        | CooperativeMatrixKHR => (1, 3),
        TensorAddressingNV | CooperativeMatrixPerElementOperationsNV | CooperativeMatrixReductionsNV => {
            (1, 6)
        }
        FloatControls2 => (1, 2),
        MeshShadingEXT
        | RayTracingKHR
        | ShaderInvocationReorderEXT
        | ShaderInvocationReorderNV
        | RayTracingOpacityMicromapEXT
        | TextureSampleWeightedQCOM
        | TextureBoxFilterQCOM
        | TextureBlockMatchQCOM
        | TextureBlockMatch2QCOM
        | RayTracingClusterAccelerationStructureNV
        | WorkgroupMemoryExplicitLayoutKHR => (1, 4),
        _ => (1, 0),
    }
}

/// The extension that defines a capability, if SPIR-V 1.0 or a later core version does not.
pub(super) fn extension_of(capability: Capability) -> Option<&'static str> {
    Some(match capability {
        AtomicFloat16AddEXT => "SPV_EXT_shader_atomic_float16_add",
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => "SPV_EXT_shader_atomic_float_add",
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            "SPV_EXT_shader_atomic_float_min_max"
        }
        AtomicFloat16VectorNV => "SPV_NV_shader_atomic_fp16_vector",
        BFloat16TypeKHR | BFloat16CooperativeMatrixKHR => "SPV_KHR_bfloat16",
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => {
            "SPV_KHR_compute_shader_derivatives"
        }
        ArithmeticFenceEXT => "SPV_EXT_arithmetic_fence",
        CooperativeMatrixConversionsNV
        | CooperativeMatrixReductionsNV
        | CooperativeMatrixPerElementOperationsNV
        | CooperativeMatrixTensorAddressingNV
        | CooperativeMatrixBlockLoadsNV => "SPV_NV_cooperative_matrix2",
        MeshShadingNV => "SPV_NV_mesh_shader",
        PerViewAttributesNV => "SPV_NVX_multiview_per_view_attributes",
        RayTracingOpacityMicromapEXT => "SPV_EXT_opacity_micromap",
        Shader64BitIndexingEXT => "SPV_EXT_shader_64bit_indexing",
        ShaderInvocationReorderEXT => "SPV_EXT_shader_invocation_reorder",
        ShaderInvocationReorderNV => "SPV_NV_shader_invocation_reorder",
        ShaderViewportMaskNV => "SPV_NV_viewport_array2",
        TensorAddressingNV => "SPV_NV_tensor_addressing",
        TensorsARM => "SPV_ARM_tensors",
        TextureSampleWeightedQCOM | TextureBoxFilterQCOM | TextureBlockMatchQCOM => {
            "SPV_QCOM_image_processing"
        }
        TextureBlockMatch2QCOM => "SPV_QCOM_image_processing2",
        CooperativeMatrixKHR => "SPV_KHR_cooperative_matrix",
        CoreBuiltinsARM => "SPV_ARM_core_builtins",
        DemoteToHelperInvocation => "SPV_EXT_demote_to_helper_invocation",
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
            "SPV_KHR_float_controls"
        }
        DescriptorHeapEXT => "SPV_EXT_descriptor_heap",
        DeviceGroup => "SPV_KHR_device_group",
        DotProduct | DotProductInput4x8BitPacked => "SPV_KHR_integer_dot_product",
        DrawParameters => "SPV_KHR_shader_draw_parameters",
        Float8EXT | Float8CooperativeMatrixEXT => "SPV_EXT_float8",
        FloatControls2 => "SPV_KHR_float_controls2",
        FMAKHR => "SPV_KHR_fma",
        FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric",
        FragmentDensityEXT => "SPV_EXT_fragment_invocation_density",
        FragmentFullyCoveredEXT => "SPV_EXT_fragment_fully_covered",
        FragmentMaskAMD => "SPV_AMD_shader_fragment_mask",
        FragmentShaderPixelInterlockEXT
        | FragmentShaderSampleInterlockEXT
        | FragmentShaderShadingRateInterlockEXT => "SPV_EXT_fragment_shader_interlock",
        FragmentShadingRateKHR => "SPV_KHR_fragment_shading_rate",
        GroupNonUniformPartitionedEXT => "SPV_NV_shader_subgroup_partitioned",
        GroupNonUniformRotateKHR => "SPV_KHR_subgroup_rotate",
        ImageGatherBiasLodAMD => "SPV_AMD_texture_gather_bias_lod",
        ImageReadWriteLodAMD => "SPV_AMD_shader_image_load_store_lod",
        Int64ImageEXT => "SPV_EXT_shader_image_int64",
        MeshShadingEXT => "SPV_EXT_mesh_shader",
        MultiView => "SPV_KHR_multiview",
        PhysicalStorageBufferAddresses => "SPV_KHR_physical_storage_buffer",
        QuadControlKHR => "SPV_KHR_quad_control",
        RayTracingClusterAccelerationStructureNV => "SPV_NV_cluster_acceleration_structure",
        RayCullMaskKHR => "SPV_KHR_ray_cull_mask",
        RayQueryKHR => "SPV_KHR_ray_query",
        RayTracingKHR => "SPV_KHR_ray_tracing",
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => "SPV_KHR_ray_tracing_position_fetch",
        SampleMaskPostDepthCoverage => "SPV_KHR_post_depth_coverage",
        ShaderClockKHR => "SPV_KHR_shader_clock",
        ShaderNonUniform
        | RuntimeDescriptorArray
        | InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing => "SPV_EXT_descriptor_indexing",
        ShaderSMBuiltinsNV => "SPV_NV_shader_sm_builtins",
        ShaderViewportIndexLayerEXT => "SPV_EXT_shader_viewport_index_layer",
        SplitBarrierINTEL => "SPV_INTEL_split_barrier",
        StencilExportEXT => "SPV_EXT_shader_stencil_export",
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            "SPV_KHR_8bit_storage"
        }
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => "SPV_KHR_16bit_storage",
        TileImageColorReadAccessEXT | TileImageDepthReadAccessEXT | TileImageStencilReadAccessEXT => {
            "SPV_EXT_shader_tile_image"
        }
        UntypedPointersKHR => "SPV_KHR_untyped_pointers",
        VariablePointers | VariablePointersStorageBuffer => "SPV_KHR_variable_pointers",
        VulkanMemoryModel => "SPV_KHR_vulkan_memory_model",
        WorkgroupMemoryExplicitLayoutKHR => "SPV_KHR_workgroup_memory_explicit_layout",
        _ => return None,
    })
}
