//! The capabilities that are implemented.

use spirv::Capability::{self, *};

use crate::fault::Result;
use crate::translator::Translator;
use crate::words::Inst;

/// In order of their numbers.
#[rustfmt::skip]
const IMPLEMENTED: &[Capability] = &[
    Matrix, Shader, Geometry, Tessellation, Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16,
    Float64, Int64, Int64Atomics, ImageBasic, ImageReadWrite, ImageMipmap, Groups, LiteralSampler,
    AtomicStorage, Int16, TessellationPointSize, GeometryPointSize, ImageGatherExtended,
    StorageImageMultisample, UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing,
    StorageBufferArrayDynamicIndexing, StorageImageArrayDynamicIndexing, ClipDistance, CullDistance,
    ImageCubeArray, SampleRateShading, ImageRect, SampledRect, GenericPointer, Int8, InputAttachment,
    SparseResidency, MinLod, Sampled1D, Image1D, SampledCubeArray, SampledBuffer, ImageBuffer, ImageMSArray,
    StorageImageExtendedFormats, ImageQuery, DerivativeControl, InterpolationFunction, TransformFeedback,
    GeometryStreams, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat, MultiViewport,
    SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic,
    GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered,
    GroupNonUniformQuad, ShaderLayer, ShaderViewportIndex, UniformDecoration, CoreBuiltinsARM,
    TileImageColorReadAccessEXT, TileImageDepthReadAccessEXT, TileImageStencilReadAccessEXT, Float8EXT,
    Float8CooperativeMatrixEXT, FragmentShadingRateKHR, SubgroupBallotKHR, DrawParameters,
    WorkgroupMemoryExplicitLayoutKHR, WorkgroupMemoryExplicitLayout8BitAccessKHR,
    WorkgroupMemoryExplicitLayout16BitAccessKHR, SubgroupVoteKHR, StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16, DeviceGroup, MultiView,
    VariablePointersStorageBuffer, VariablePointers, SampleMaskPostDepthCoverage, StorageBuffer8BitAccess,
    UniformAndStorageBuffer8BitAccess, StoragePushConstant8, DenormPreserve, DenormFlushToZero,
    SignedZeroInfNanPreserve, RoundingModeRTE, RoundingModeRTZ, RayQueryKHR, UntypedPointersKHR,
    RayTraversalPrimitiveCullingKHR, RayTracingKHR, ImageGatherBiasLodAMD, FragmentMaskAMD,
    StencilExportEXT, ImageReadWriteLodAMD, Int64ImageEXT, ShaderClockKHR, QuadControlKHR, BFloat16TypeKHR,
    BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR, DescriptorHeapEXT, ShaderViewportIndexLayerEXT,
    FragmentFullyCoveredEXT, MeshShadingEXT, FragmentBarycentricKHR, ComputeDerivativeGroupQuadsKHR,
    FragmentDensityEXT, GroupNonUniformPartitionedEXT, ShaderNonUniform, RuntimeDescriptorArray,
    InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing,
    SampledImageArrayNonUniformIndexing, StorageBufferArrayNonUniformIndexing,
    StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
    UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,
    RayTracingPositionFetchKHR, RayTracingNV, VulkanMemoryModel, VulkanMemoryModelDeviceScope,
    PhysicalStorageBufferAddresses, ComputeDerivativeGroupLinearKHR, FragmentShaderSampleInterlockEXT,
    ShaderSMBuiltinsNV, FragmentShaderPixelInterlockEXT, DemoteToHelperInvocation, RayQueryPositionFetchKHR,
    AtomicFloat16VectorNV, RawAccessChainsNV, CooperativeMatrixConversionsNV,
    RayTracingClusterAccelerationStructureNV, SubgroupShuffleINTEL,
    SubgroupBufferBlockIOINTEL, IntegerFunctions2INTEL, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    AtomicFloat16MinMaxEXT, ExpectAssumeKHR, DotProductInputAll, DotProductInput4x8Bit,
    DotProductInput4x8BitPacked, DotProduct, RayCullMaskKHR, CooperativeMatrixKHR, ReplicatedCompositesEXT,
    BitInstructions, GroupNonUniformRotateKHR, FloatControls2, FMAKHR, AtomicFloat32AddEXT,
    AtomicFloat64AddEXT, OptNoneEXT, AtomicFloat16AddEXT, SplitBarrierINTEL, GroupUniformArithmeticKHR,
];

impl Translator<'_> {
    #[inline(always)]
    pub(super) fn capability(&mut self, inst: Inst<'_>) -> Result {
        let [number] = inst.first()?;
        if number == Shader as u32 && self.options.capabilities.is_none() {
            return Ok(());
        }
        self.check_capability(number)
    }

    #[inline(never)]
    fn check_capability(&mut self, number: u32) -> Result {
        let Ok(index) = IMPLEMENTED.binary_search_by_key(&number, |&capability| capability as u32) else {
            match Capability::from_u32(number) {
                Some(capability) => bail!(Unsupported, "the capability {capability:?} is not supported"),
                None => bail!(Unsupported, "capability {number} is unknown"),
            }
        };
        let is_admitted =
            self.options.capabilities.as_ref().is_none_or(|admitted| admitted.contains(&number));
        ensure!(is_admitted, Unsupported, "the driver does not have the capability {:?}", IMPLEMENTED[index]);
        self.module.has_descriptor_heaps |= IMPLEMENTED[index] == DescriptorHeapEXT;
        self.module.has_untyped_pointers |=
            matches!(IMPLEMENTED[index], UntypedPointersKHR | DescriptorHeapEXT);
        self.module.has_demotion |= IMPLEMENTED[index] == DemoteToHelperInvocation;
        let bytes = match IMPLEMENTED[index] {
            StorageBuffer8BitAccess
            | UniformAndStorageBuffer8BitAccess
            | StoragePushConstant8
            | WorkgroupMemoryExplicitLayout8BitAccessKHR => 1,
            StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | WorkgroupMemoryExplicitLayout16BitAccessKHR => 2,
            _ => 4,
        };
        self.module.narrowest_access = self.module.narrowest_access.min(bytes);
        Ok(())
    }
}

#[test]
fn the_table_is_sorted() {
    assert!(IMPLEMENTED.is_sorted_by_key(|&capability| capability as u32));
}
