//! `OpCapability`, and the list of capabilities that are implemented.

use spirv::Capability::{self, *};

use super::Reader;
use crate::error::Result;
use crate::words::Inst;

/// Sorted by number, for a binary search.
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

impl Reader<'_, '_> {
    pub(super) fn capability(&mut self, inst: Inst<'_>) -> Result {
        let [number] = inst.first()?;
        let Ok(index) = IMPLEMENTED.binary_search_by_key(&number, |&capability| capability as u32) else {
            match Capability::from_u32(number) {
                Some(capability) => bail!(Unsupported, "the capability {capability:?} is not supported"),
                None => bail!(Unsupported, "capability {number} is unknown"),
            }
        };
        let is_allowed =
            self.module.options.capabilities.as_ref().is_none_or(|allowed| allowed.contains(&number));
        ensure!(is_allowed, Unsupported, "the driver does not have the capability {:?}", IMPLEMENTED[index]);
        self.module.features.add_capability(IMPLEMENTED[index]);
        Ok(())
    }
}

#[test]
fn the_table_is_sorted() {
    assert!(IMPLEMENTED.is_sorted_by_key(|&capability| capability as u32));
}
