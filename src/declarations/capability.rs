//! `OpCapability`, and the list of capabilities that are implemented.

use nir::{Stage, StageFlags};
use spirv::Capability::{self, *};

use super::Reader;
use crate::error::Result;
use crate::numbers::NewerCapabilities;
use crate::words::Inst;

/// Sorted by number, for a binary search. The [newer ones](NewerCapabilities) are implemented too.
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
    SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
    GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad,
    ShaderLayer, ShaderViewportIndex, UniformDecoration, CoreBuiltinsARM, TileImageColorReadAccessEXT,
    TileImageDepthReadAccessEXT, TileImageStencilReadAccessEXT, TensorsARM,
    StorageTensorArrayDynamicIndexingARM, StorageTensorArrayNonUniformIndexingARM, Float8EXT,
    Float8CooperativeMatrixEXT, FragmentShadingRateKHR, SubgroupBallotKHR, DrawParameters,
    WorkgroupMemoryExplicitLayoutKHR, WorkgroupMemoryExplicitLayout8BitAccessKHR,
    WorkgroupMemoryExplicitLayout16BitAccessKHR, SubgroupVoteKHR, StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16, DeviceGroup, MultiView,
    VariablePointersStorageBuffer, VariablePointers, AtomicStorageOps, SampleMaskPostDepthCoverage,
    StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8, DenormPreserve,
    DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE, RoundingModeRTZ, RayQueryKHR,
    UntypedPointersKHR, RayTraversalPrimitiveCullingKHR, RayTracingKHR, TextureSampleWeightedQCOM,
    TextureBoxFilterQCOM, TextureBlockMatchQCOM, TextureBlockMatch2QCOM, ImageGatherBiasLodAMD,
    FragmentMaskAMD, StencilExportEXT, ImageReadWriteLodAMD, Int64ImageEXT, ShaderClockKHR, QuadControlKHR,
    BFloat16TypeKHR, BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR, DescriptorHeapEXT,
    ShaderViewportIndexLayerEXT, ShaderViewportMaskNV, PerViewAttributesNV, FragmentFullyCoveredEXT,
    MeshShadingNV, MeshShadingEXT, FragmentBarycentricKHR, ComputeDerivativeGroupQuadsKHR, FragmentDensityEXT,
    GroupNonUniformPartitionedEXT, ShaderNonUniform, RuntimeDescriptorArray,
    InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing,
    SampledImageArrayNonUniformIndexing, StorageBufferArrayNonUniformIndexing,
    StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
    UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,
    RayTracingPositionFetchKHR, RayTracingNV, VulkanMemoryModel, VulkanMemoryModelDeviceScope,
    PhysicalStorageBufferAddresses, ComputeDerivativeGroupLinearKHR, FragmentShaderSampleInterlockEXT,
    FragmentShaderShadingRateInterlockEXT, ShaderSMBuiltinsNV, FragmentShaderPixelInterlockEXT,
    DemoteToHelperInvocation, RayTracingOpacityMicromapEXT, ShaderInvocationReorderNV,
    ShaderInvocationReorderEXT, RayQueryPositionFetchKHR, AtomicFloat16VectorNV, RawAccessChainsNV,
    LongVectorEXT, Shader64BitIndexingEXT, CooperativeMatrixReductionsNV, CooperativeMatrixConversionsNV,
    CooperativeMatrixPerElementOperationsNV, CooperativeMatrixTensorAddressingNV,
    CooperativeMatrixBlockLoadsNV, RayTracingClusterAccelerationStructureNV, TensorAddressingNV,
    SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, IntegerFunctions2INTEL, AtomicFloat32MinMaxEXT,
    AtomicFloat64MinMaxEXT, AtomicFloat16MinMaxEXT, ExpectAssumeKHR, DotProductInputAll,
    DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProduct, RayCullMaskKHR, CooperativeMatrixKHR,
    ReplicatedCompositesEXT, BitInstructions, GroupNonUniformRotateKHR, FloatControls2, FMAKHR,
    AtomicFloat32AddEXT, AtomicFloat64AddEXT, OptNoneEXT, AtomicFloat16AddEXT, SplitBarrierINTEL,
    ArithmeticFenceEXT, GroupUniformArithmeticKHR,
];

impl Reader<'_, '_> {
    pub(super) fn capability(&mut self, inst: Inst<'_>) -> Result {
        let [number] = inst.first()?;
        let known = IMPLEMENTED.binary_search_by_key(&number, |&capability| capability as u32).ok();
        ensure!(known.is_some() || Capability::name_of(number).is_some(), Unsupported, "{}", refusal(number));
        let is_allowed =
            self.module.options.capabilities.as_ref().is_none_or(|allowed| allowed.contains(&number));
        ensure!(
            is_allowed,
            Unsupported,
            "the driver does not have the capability {}",
            name(number).unwrap_or_default()
        );
        match known.map(|index| IMPLEMENTED[index]) {
            Some(RayTracingOpacityMicromapEXT) => self.add_stage_flags(StageFlags::OPACITY_MICROMAPS),
            Some(MeshShadingNV) if self.shader.stage() == Stage::Fragment => {
                self.add_stage_flags(StageFlags::NV_MESH)
            }
            Some(capability) => self.module.features.add_capability(capability),
            None => {}
        }
        Ok(())
    }
}

#[cold]
fn name(number: u32) -> Option<String> {
    let known = Capability::from_u32(number).map(|capability| format!("{capability:?}"));
    known.or(Capability::name_of(number).map(String::from))
}

#[cold]
fn refusal(number: u32) -> String {
    name(number).map_or(format!("capability {number} is unknown"), |name| {
        format!("the capability {name} is not supported")
    })
}

#[test]
fn the_table_is_sorted() {
    assert!(IMPLEMENTED.is_sorted_by_key(|&capability| capability as u32));
}
