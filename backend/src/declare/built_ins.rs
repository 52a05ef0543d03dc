//! The capabilities and extensions that built-in variables need.

use nir::BuiltIn::{self, *};
use nir::Stage;
use spirv::Capability;

use super::Declarations;
use crate::{Error, Result};

impl Declarations<'_> {
    /// Requires what declaring a built-in needs, and returns its SPIR-V number.
    pub(super) fn declare_built_in(&mut self, built_in: BuiltIn) -> Result<u32> {
        match built_in {
            InstanceId if self.shader.stage().is_ray_tracing() => {}
            VertexId
            | InstanceId
            | WorkgroupSize
            | WorkDim
            | GlobalSize
            | EnqueuedWorkgroupSize
            | GlobalOffset
            | GlobalLinearId
            | SubgroupMaxSize
            | NumEnqueuedSubgroups => {
                return Err(Error::unsupported(format_args!("the built-in {built_in}")));
            }
            HitT => return Ok(RayTmax.number()),
            BaryCoordNoPerspAmd
            | BaryCoordNoPerspCentroidAmd
            | BaryCoordNoPerspSampleAmd
            | BaryCoordSmoothAmd
            | BaryCoordSmoothCentroidAmd
            | BaryCoordSmoothSampleAmd
            | BaryCoordPullModelAmd => {
                self.module.require_extension("SPV_AMD_shader_explicit_vertex_parameter");
            }
            _ => {
                if let Some(capability) = self.capability_of(built_in) {
                    self.module.require(capability);
                }
            }
        }
        Ok(built_in.number())
    }

    /// Requires what accessing a built-in needs. These few are in every vertex block, so only an access needs their
    /// capability.
    pub(crate) fn access_built_in(&mut self, built_in: BuiltIn) {
        self.module.require(match (built_in, self.shader.stage()) {
            (ClipDistance, _) => Capability::ClipDistance,
            (CullDistance, _) => Capability::CullDistance,
            (ClipDistancePerViewNv, _) => Capability::ClipDistance,
            (CullDistancePerViewNv, _) => Capability::CullDistance,
            (ViewportMaskNv, _) => Capability::ShaderViewportMaskNV,
            (PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            (PointSize, Stage::TessControl | Stage::TessEval) => Capability::TessellationPointSize,
            _ => return,
        });
    }

    /// The capability that a built-in needs beyond that of the stage.
    fn capability_of(&self, built_in: BuiltIn) -> Option<Capability> {
        let stage = self.shader.stage();
        let precedes_geometry = matches!(stage, Stage::Vertex | Stage::TessEval);
        Some(match built_in {
            Layer | ViewportIndex if precedes_geometry && self.module.version() < (1, 5) => {
                Capability::ShaderViewportIndexLayerEXT
            }
            Layer if precedes_geometry => Capability::ShaderLayer,
            ViewportIndex if precedes_geometry => Capability::ShaderViewportIndex,
            ViewportIndex if stage != Stage::Mesh => Capability::MultiViewport,
            Layer | PrimitiveId if stage == Stage::Fragment => Capability::Geometry,
            SampleId | SamplePosition => Capability::SampleRateShading,
            SubgroupSize | NumSubgroups | SubgroupId | SubgroupLocalInvocationId => {
                Capability::GroupNonUniform
            }
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                Capability::GroupNonUniformBallot
            }
            CoreIdArm | CoreCountArm | CoreMaxIdArm | WarpIdArm | WarpMaxIdArm => Capability::CoreBuiltinsARM,
            BaseVertex | BaseInstance | DrawIndex if stage == Stage::Vertex => Capability::DrawParameters,
            PrimitiveShadingRate | ShadingRate => Capability::FragmentShadingRateKHR,
            DeviceIndex => Capability::DeviceGroup,
            ViewIndex => Capability::MultiView,
            FragStencilRef => Capability::StencilExportEXT,
            SamplerHeap | ResourceHeap => Capability::DescriptorHeapEXT,
            FullyCovered => Capability::FragmentFullyCoveredEXT,
            BaryCoord | BaryCoordNoPersp => Capability::FragmentBarycentricKHR,
            FragSize | FragInvocationCount => Capability::FragmentDensityEXT,
            HitTriangleVertexPositions => Capability::RayTracingPositionFetchKHR,
            WarpsPerSm | SmCount | WarpId | SmId => Capability::ShaderSMBuiltinsNV,
            ClusterId => Capability::RayTracingClusterAccelerationStructureNV,
            CullMask => Capability::RayCullMaskKHR,
            ViewportMaskNv if stage != Stage::Mesh => Capability::ShaderViewportMaskNV,
            PositionPerViewNv | ViewportMaskPerViewNv if stage != Stage::Mesh => {
                Capability::PerViewAttributesNV
            }
            _ => return None,
        })
    }
}
