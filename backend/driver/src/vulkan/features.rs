//! The features and extensions of the device, each with the SPIR-V capabilities that it allows.
//!
//! The frontend is given exactly these capabilities, so a shader that needs more is refused with the name of one.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::offset_of;

use ash::vk::{self, *};
use spirv::Capability::{self, *};

use super::ffi::chain;

/// The capabilities that Vulkan 1.3 allows without a feature, or by one of the device's properties.
const CORE: &[Capability] = &[
    Matrix,
    Shader,
    Sampled1D,
    Image1D,
    SampledBuffer,
    ImageBuffer,
    ImageQuery,
    DerivativeControl,
    InputAttachment,
    StorageImageExtendedFormats,
    DeviceGroup,
    ShaderNonUniform,
    UniformDecoration,
    GroupNonUniform,
    GroupNonUniformVote,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformClustered,
    GroupNonUniformQuad,
    SignedZeroInfNanPreserve,
    DenormPreserve,
    RoundingModeRTE,
];

/// The extensions that have no structure of features. None of the device's extensions has a command.
const PLAIN_EXTENSIONS: &[(&CStr, &[Capability])] = &[
    (KHR_DRIVER_PROPERTIES_NAME, &[]),
    (KHR_FORMAT_FEATURE_FLAGS2_NAME, &[]),
    (KHR_RELAXED_BLOCK_LAYOUT_NAME, &[]),
    (KHR_SHADER_FLOAT_CONTROLS_NAME, &[]),
    (KHR_SHADER_NON_SEMANTIC_INFO_NAME, &[]),
    (KHR_SPIRV_1_4_NAME, &[]),
    (KHR_STORAGE_BUFFER_STORAGE_CLASS_NAME, &[]),
    (EXT_SHADER_SUBGROUP_BALLOT_NAME, &[SubgroupBallotKHR]),
    (EXT_SHADER_SUBGROUP_VOTE_NAME, &[SubgroupVoteKHR]),
    (NV_SHADER_SUBGROUP_PARTITIONED_NAME, &[GroupNonUniformPartitionedEXT]),
    (AMD_SHADER_TRINARY_MINMAX_NAME, &[]),
];

/// Features that belong together.
struct Group {
    extension: Option<&'static CStr>,
    /// The structures that list them.
    structures: &'static [Structure],
    capabilities: &'static [Capability],
}

struct Structure {
    ty: StructureType,
    /// Where its Booleans end, and where those of the group lie.
    end: usize,
    offsets: &'static [usize],
}

/// A group is `[Structure, ..; EXTENSION] { feature: Capability .., }`. A feature that no group names is missing.
macro_rules! groups {
    ($([$($structure:ty),+ $(; $extension:expr)?] $features:tt)*) => {
        const GROUPS: &[Group] = &[$(Group {
            extension: groups!(@extension $($extension)?),
            structures: &[$(groups!(@structure $structure, $features)),+],
            capabilities: groups!(@capabilities $features),
        }),*];
    };
    (@extension) => { None };
    (@extension $name:expr) => { Some($name) };
    (@structure $ty:ty, { $($($feature:ident).+ $(: $($capability:ident)+)?,)* }) => {
        Structure {
            ty: <$ty>::STRUCTURE_TYPE,
            end: offset_of!($ty, _marker),
            offsets: &[$(offset_of!($ty, $($feature).+)),*],
        }
    };
    (@capabilities { $($($feature:ident).+ $(: $($capability:ident)+)?,)* }) => { &[$($($($capability,)+)?)*] };
}

type Vulkan11 = PhysicalDeviceVulkan11Features<'static>;
type Vulkan12 = PhysicalDeviceVulkan12Features<'static>;
type Vulkan13 = PhysicalDeviceVulkan13Features<'static>;

/// The structure of an extension with one feature, which `ash` does not know yet.
#[repr(C)]
struct Single<const TYPE: i32> {
    header: BaseOutStructure<'static>,
    feature: Bool32,
    _marker: PhantomData<()>,
}

// SAFETY: it starts with the header of a structure.
unsafe impl<const TYPE: i32> TaggedStructure for Single<TYPE> {
    const STRUCTURE_TYPE: StructureType = StructureType::from_raw(TYPE);
}

groups! {
    [PhysicalDeviceFeatures2] {
        features.robust_buffer_access,
        features.image_cube_array: ImageCubeArray SampledCubeArray,
        features.shader_image_gather_extended: ImageGatherExtended,
        features.shader_storage_image_extended_formats,
        features.shader_storage_image_read_without_format: StorageImageReadWithoutFormat,
        features.shader_storage_image_write_without_format: StorageImageWriteWithoutFormat,
        features.shader_uniform_buffer_array_dynamic_indexing: UniformBufferArrayDynamicIndexing,
        features.shader_sampled_image_array_dynamic_indexing: SampledImageArrayDynamicIndexing,
        features.shader_storage_buffer_array_dynamic_indexing: StorageBufferArrayDynamicIndexing,
        features.shader_storage_image_array_dynamic_indexing: StorageImageArrayDynamicIndexing,
        features.shader_float64: Float64,
        features.shader_int64: Int64,
        features.shader_int16: Int16,
        features.shader_resource_min_lod: MinLod,
    }
    [Vulkan11, PhysicalDevice16BitStorageFeatures; KHR_16BIT_STORAGE_NAME] {
        storage_buffer16_bit_access: StorageBuffer16BitAccess,
        uniform_and_storage_buffer16_bit_access: UniformAndStorageBuffer16BitAccess,
        storage_push_constant16: StoragePushConstant16,
    }
    [Vulkan11, PhysicalDeviceVariablePointersFeatures; KHR_VARIABLE_POINTERS_NAME] {
        variable_pointers_storage_buffer: VariablePointersStorageBuffer,
        variable_pointers: VariablePointers,
    }
    [Vulkan12] {
        sampler_mirror_clamp_to_edge,
        subgroup_broadcast_dynamic_id,
        descriptor_indexing,
    }
    [Vulkan12, PhysicalDevice8BitStorageFeatures; KHR_8BIT_STORAGE_NAME] {
        storage_buffer8_bit_access: StorageBuffer8BitAccess,
        uniform_and_storage_buffer8_bit_access: UniformAndStorageBuffer8BitAccess,
        storage_push_constant8: StoragePushConstant8,
    }
    [Vulkan12, PhysicalDeviceShaderAtomicInt64Features; KHR_SHADER_ATOMIC_INT64_NAME] {
        shader_buffer_int64_atomics: Int64Atomics,
        shader_shared_int64_atomics,
    }
    [Vulkan12, PhysicalDeviceShaderFloat16Int8Features; KHR_SHADER_FLOAT16_INT8_NAME] {
        shader_float16: Float16,
        shader_int8: Int8,
    }
    [Vulkan12, PhysicalDeviceDescriptorIndexingFeatures; EXT_DESCRIPTOR_INDEXING_NAME] {
        shader_uniform_texel_buffer_array_dynamic_indexing: UniformTexelBufferArrayDynamicIndexing,
        shader_storage_texel_buffer_array_dynamic_indexing: StorageTexelBufferArrayDynamicIndexing,
        shader_uniform_buffer_array_non_uniform_indexing: UniformBufferArrayNonUniformIndexing,
        shader_sampled_image_array_non_uniform_indexing: SampledImageArrayNonUniformIndexing,
        shader_storage_buffer_array_non_uniform_indexing: StorageBufferArrayNonUniformIndexing,
        shader_storage_image_array_non_uniform_indexing: StorageImageArrayNonUniformIndexing,
        shader_uniform_texel_buffer_array_non_uniform_indexing: UniformTexelBufferArrayNonUniformIndexing,
        shader_storage_texel_buffer_array_non_uniform_indexing: StorageTexelBufferArrayNonUniformIndexing,
        descriptor_binding_uniform_buffer_update_after_bind,
        descriptor_binding_sampled_image_update_after_bind,
        descriptor_binding_storage_image_update_after_bind,
        descriptor_binding_storage_buffer_update_after_bind,
        descriptor_binding_uniform_texel_buffer_update_after_bind,
        descriptor_binding_storage_texel_buffer_update_after_bind,
        descriptor_binding_update_unused_while_pending,
        descriptor_binding_partially_bound,
        runtime_descriptor_array: RuntimeDescriptorArray,
    }
    [Vulkan12, PhysicalDeviceScalarBlockLayoutFeatures; EXT_SCALAR_BLOCK_LAYOUT_NAME] { scalar_block_layout, }
    [Vulkan12, PhysicalDeviceUniformBufferStandardLayoutFeatures; KHR_UNIFORM_BUFFER_STANDARD_LAYOUT_NAME] {
        uniform_buffer_standard_layout,
    }
    [Vulkan12, PhysicalDeviceShaderSubgroupExtendedTypesFeatures; KHR_SHADER_SUBGROUP_EXTENDED_TYPES_NAME] {
        shader_subgroup_extended_types,
    }
    [Vulkan12, PhysicalDeviceTimelineSemaphoreFeatures] { timeline_semaphore, }
    [Vulkan12, PhysicalDeviceBufferDeviceAddressFeatures] { buffer_device_address: PhysicalStorageBufferAddresses, }
    [Vulkan12, PhysicalDeviceVulkanMemoryModelFeatures; KHR_VULKAN_MEMORY_MODEL_NAME] {
        vulkan_memory_model: VulkanMemoryModel,
        vulkan_memory_model_device_scope: VulkanMemoryModelDeviceScope,
        vulkan_memory_model_availability_visibility_chains,
    }
    [Vulkan13, PhysicalDeviceImageRobustnessFeatures; EXT_IMAGE_ROBUSTNESS_NAME] { robust_image_access, }
    [Vulkan13, PhysicalDevicePipelineCreationCacheControlFeatures] { pipeline_creation_cache_control, }
    [Vulkan13, PhysicalDeviceSubgroupSizeControlFeatures; EXT_SUBGROUP_SIZE_CONTROL_NAME] {
        subgroup_size_control,
        compute_full_subgroups,
    }
    [Vulkan13, PhysicalDeviceSynchronization2Features] { synchronization2, }
    [Vulkan13, PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures; KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_NAME] {
        shader_zero_initialize_workgroup_memory,
    }
    [Vulkan13, PhysicalDeviceShaderIntegerDotProductFeatures; KHR_SHADER_INTEGER_DOT_PRODUCT_NAME] {
        shader_integer_dot_product: DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked,
    }
    [Vulkan13, PhysicalDeviceMaintenance4Features] { maintenance4, }

    [PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR; KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_NAME] {
        workgroup_memory_explicit_layout: WorkgroupMemoryExplicitLayoutKHR,
        workgroup_memory_explicit_layout_scalar_block_layout,
        workgroup_memory_explicit_layout8_bit_access: WorkgroupMemoryExplicitLayout8BitAccessKHR,
        workgroup_memory_explicit_layout16_bit_access: WorkgroupMemoryExplicitLayout16BitAccessKHR,
    }
    [PhysicalDeviceShaderAtomicFloatFeaturesEXT; EXT_SHADER_ATOMIC_FLOAT_NAME] {
        shader_buffer_float32_atomics,
        shader_buffer_float32_atomic_add: AtomicFloat32AddEXT,
        shader_buffer_float64_atomics,
        shader_buffer_float64_atomic_add: AtomicFloat64AddEXT,
        shader_shared_float32_atomics,
        shader_shared_float32_atomic_add,
        shader_shared_float64_atomics,
        shader_shared_float64_atomic_add,
        shader_image_float32_atomics,
        shader_image_float32_atomic_add,
    }
    [PhysicalDeviceShaderAtomicFloat2FeaturesEXT; EXT_SHADER_ATOMIC_FLOAT2_NAME] {
        shader_buffer_float16_atomics,
        shader_buffer_float16_atomic_add: AtomicFloat16AddEXT,
        shader_buffer_float16_atomic_min_max: AtomicFloat16MinMaxEXT,
        shader_buffer_float32_atomic_min_max: AtomicFloat32MinMaxEXT,
        shader_buffer_float64_atomic_min_max: AtomicFloat64MinMaxEXT,
        shader_shared_float16_atomics,
        shader_shared_float16_atomic_add,
        shader_shared_float16_atomic_min_max,
        shader_shared_float32_atomic_min_max,
        shader_shared_float64_atomic_min_max,
        shader_image_float32_atomic_min_max,
    }
    [PhysicalDeviceShaderExpectAssumeFeaturesKHR; KHR_SHADER_EXPECT_ASSUME_NAME] {
        shader_expect_assume: ExpectAssumeKHR,
    }
    [PhysicalDeviceShaderFloatControls2FeaturesKHR; KHR_SHADER_FLOAT_CONTROLS2_NAME] {
        shader_float_controls2: FloatControls2,
    }
    [PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR; KHR_SHADER_MAXIMAL_RECONVERGENCE_NAME] {
        shader_maximal_reconvergence,
    }
    [PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR; KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_NAME] {
        shader_subgroup_uniform_control_flow,
    }
    [PhysicalDeviceShaderQuadControlFeaturesKHR; KHR_SHADER_QUAD_CONTROL_NAME] { shader_quad_control: QuadControlKHR, }
    [PhysicalDeviceShaderSubgroupRotateFeaturesKHR; KHR_SHADER_SUBGROUP_ROTATE_NAME] {
        shader_subgroup_rotate: GroupNonUniformRotateKHR,
        shader_subgroup_rotate_clustered,
    }
    [PhysicalDeviceShaderIntegerFunctions2FeaturesINTEL; INTEL_SHADER_INTEGER_FUNCTIONS2_NAME] {
        shader_integer_functions2: IntegerFunctions2INTEL,
    }
    [PhysicalDeviceRawAccessChainsFeaturesNV; NV_RAW_ACCESS_CHAINS_NAME] {
        shader_raw_access_chains: RawAccessChainsNV,
    }
    [Single<1_000_387_000>; c"VK_KHR_shader_untyped_pointers"] { feature: UntypedPointersKHR, }
    [Single<1_000_558_000>; c"VK_KHR_shader_relaxed_extended_instruction"] { feature, }
    [Single<1_000_564_000>; c"VK_EXT_shader_replicated_composites"] { feature: ReplicatedCompositesEXT, }
    // Vulkan 1.3's other structures, of which the device has nothing.
    [
        PhysicalDeviceMultiviewFeatures, PhysicalDeviceProtectedMemoryFeatures,
        PhysicalDeviceSamplerYcbcrConversionFeatures, PhysicalDeviceShaderDrawParametersFeatures,
        PhysicalDeviceImagelessFramebufferFeatures, PhysicalDeviceSeparateDepthStencilLayoutsFeatures,
        PhysicalDeviceHostQueryResetFeatures, PhysicalDeviceInlineUniformBlockFeatures,
        PhysicalDevicePrivateDataFeatures, PhysicalDeviceShaderDemoteToHelperInvocationFeatures,
        PhysicalDeviceShaderTerminateInvocationFeatures, PhysicalDeviceTextureCompressionASTCHDRFeatures,
        PhysicalDeviceDynamicRenderingFeatures
    ] {}
}

pub fn extensions() -> impl Iterator<Item = &'static CStr> {
    PLAIN_EXTENSIONS.iter().map(|row| row.0).chain(GROUPS.iter().filter_map(|group| group.extension))
}

pub fn capabilities() -> impl Iterator<Item = u32> {
    let lists = PLAIN_EXTENSIONS.iter().map(|row| row.1).chain(GROUPS.iter().map(|group| group.capabilities));
    lists.chain([CORE]).flatten().map(|&capability| capability as u32)
}

/// Each Boolean of the known structures in a chain, and whether the device has that feature.
unsafe fn booleans(first: *const c_void) -> impl Iterator<Item = (*mut Bool32, bool)> {
    unsafe { chain(first) }.flat_map(|(ty, start)| {
        let rows = move || GROUPS.iter().flat_map(|group| group.structures).filter(move |it| it.ty == ty);
        let all = size_of::<BaseOutStructure<'_>>()..rows().next().map_or(0, |structure| structure.end);
        all.step_by(size_of::<Bool32>()).map(move |offset| {
            (
                start.wrapping_byte_add(offset).cast(),
                rows().any(|structure| structure.offsets.contains(&offset)),
            )
        })
    })
}

/// Fills in a chain of structures.
pub unsafe fn report(first: *mut c_void) {
    unsafe { booleans(first).for_each(|(boolean, is_present)| boolean.write(is_present.into())) }
}

/// Whether the device has all that a chain of structures asks for.
pub unsafe fn has_all(first: *const c_void) -> bool {
    unsafe { booleans(first).all(|(boolean, is_present)| is_present || boolean.read() == vk::FALSE) }
}
