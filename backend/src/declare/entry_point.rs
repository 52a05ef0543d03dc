//! The memory model, the entry point and its execution modes.

use nir::{DepthLayout, FloatControls, Primitive, Stage, StageFlags, TessSpacing};
use spirv::ExecutionMode::{self, *};
use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op};

use super::Declarations;
use crate::module::{Id, Module, newer, text_words};
use crate::{Error, Result};

/// The stage flags that each become one execution mode.
const FLAG_MODES: &[(StageFlags, ExecutionMode)] = &[
    (StageFlags::EARLY_FRAGMENT_TESTS, EarlyFragmentTests),
    (StageFlags::EARLY_AND_LATE_FRAGMENT_TESTS, EarlyAndLateFragmentTestsAMD),
    (StageFlags::POST_DEPTH_COVERAGE, PostDepthCoverage),
    (StageFlags::DEPTH_REPLACING, DepthReplacing),
    (StageFlags::STENCIL_REPLACING, StencilRefReplacingEXT),
    (StageFlags::NON_COHERENT_COLOR_READS, NonCoherentColorAttachmentReadEXT),
    (StageFlags::NON_COHERENT_DEPTH_READS, NonCoherentDepthAttachmentReadEXT),
    (StageFlags::NON_COHERENT_STENCIL_READS, NonCoherentStencilAttachmentReadEXT),
    (StageFlags::CLOCKWISE, VertexOrderCw),
    (StageFlags::COUNTERCLOCKWISE, VertexOrderCcw),
    (StageFlags::POINT_MODE, PointMode),
    (StageFlags::TRANSFORM_FEEDBACK, Xfb),
    (StageFlags::DERIVATIVE_QUADS, DerivativeGroupQuadsKHR),
    (StageFlags::DERIVATIVE_LINEAR, DerivativeGroupLinearKHR),
    (StageFlags::MAXIMAL_RECONVERGENCE, MaximallyReconvergesKHR),
    (StageFlags::SUBGROUP_UNIFORM_CONTROL_FLOW, SubgroupUniformControlFlowKHR),
    (StageFlags::QUAD_DERIVATIVES, QuadDerivativesKHR),
    (StageFlags::FULL_QUADS, RequireFullQuadsKHR),
    (StageFlags::INDEXING_64, Shader64BitIndexingEXT),
];

/// The interlocks, each with its unordered and its ordered mode.
const INTERLOCKS: [(StageFlags, [ExecutionMode; 2]); 3] = [
    (StageFlags::SHADING_RATE_INTERLOCK, [ShadingRateInterlockUnorderedEXT, ShadingRateInterlockOrderedEXT]),
    (StageFlags::PIXEL_INTERLOCK, [PixelInterlockUnorderedEXT, PixelInterlockOrderedEXT]),
    (StageFlags::SAMPLE_INTERLOCK, [SampleInterlockUnorderedEXT, SampleInterlockOrderedEXT]),
];

const STENCIL_FRONT_LAYOUTS: [ExecutionMode; 3] =
    [StencilRefGreaterFrontAMD, StencilRefLessFrontAMD, StencilRefUnchangedFrontAMD];
const STENCIL_BACK_LAYOUTS: [ExecutionMode; 3] =
    [StencilRefGreaterBackAMD, StencilRefLessBackAMD, StencilRefUnchangedBackAMD];

const FLOAT_CONTROLS: [(FloatControls, ExecutionMode); 5] = [
    (FloatControls::DENORM_PRESERVE, DenormPreserve),
    (FloatControls::DENORM_FLUSH_TO_ZERO, DenormFlushToZero),
    (FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE, SignedZeroInfNanPreserve),
    (FloatControls::ROUND_TO_EVEN, RoundingModeRTE),
    (FloatControls::ROUND_TO_ZERO, RoundingModeRTZ),
];

impl Declarations<'_> {
    /// Completes the module, once all its code is written.
    pub(crate) fn finish(mut self, function: Id, name: &str) -> Result<Module> {
        self.require_unstored_types();
        self.write_memory_model();
        let (model, capability) = execution_model(self.shader.stage(), self.has_flag(StageFlags::NV_MESH))?;
        self.module.require(capability);
        let operands: Vec<u32> = text_words(name).into_iter().chain(self.interface()).collect();
        self.module.entry.push(Op::EntryPoint, &[model as u32, function], &operands);

        let mut modes = Modes { module: &mut self.module, function };
        let properties = self.shader.properties();
        modes.flags(self.shader.stage(), properties.flags())?;
        modes.sizes(self.shader.stage(), properties)?;
        modes.choices(self.shader.stage(), properties);
        for bit_size in [16, 32, 64] {
            let mut controls = properties.float_controls(bit_size);
            if self.rounds_to_even.contains(&bit_size) {
                controls |= FloatControls::ROUND_TO_EVEN;
            }
            for (control, mode) in FLOAT_CONTROLS {
                if controls.contains(control) {
                    modes.add(mode, &[bit_size.into()]);
                }
            }
        }
        Ok(self.module)
    }

    fn write_memory_model(&mut self) {
        let has_addresses = self.module.has(Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let memory = if self.uses_vulkan_memory_model() {
            self.module.require(Capability::VulkanMemoryModel);
            MemoryModel::Vulkan
        } else {
            MemoryModel::GLSL450
        };
        self.module.entry.push(Op::MemoryModel, &[addressing as u32, memory as u32], &[]);
    }
}

fn execution_model(stage: Stage, is_nv_mesh: bool) -> Result<(ExecutionModel, Capability)> {
    Ok(match stage {
        Stage::Task if is_nv_mesh => (ExecutionModel::TaskNV, Capability::MeshShadingNV),
        Stage::Mesh if is_nv_mesh => (ExecutionModel::MeshNV, Capability::MeshShadingNV),
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEval => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGen => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
        _ => return Err(Error::unsupported(format_args!("the stage {stage}"))),
    })
}

/// Writes the execution modes of one entry point.
struct Modes<'a> {
    module: &'a mut Module,
    function: Id,
}

impl Modes<'_> {
    fn flags(&mut self, stage: Stage, flags: StageFlags) -> Result<()> {
        if flags.intersects(StageFlags::ORIGIN_LOWER_LEFT | StageFlags::PIXEL_CENTER_INTEGER) {
            return Err(Error::unsupported("OpenGL's fragment coordinates"));
        }
        if stage == Stage::Fragment {
            self.add(OriginUpperLeft, &[]);
        }
        for &(flag, mode) in FLAG_MODES {
            if flags.contains(flag) {
                self.add(mode, &[]);
            }
        }
        if flags.contains(StageFlags::OPACITY_MICROMAPS) {
            self.module.require(Capability::RayTracingOpacityMicromapEXT);
        }
        if flags.contains(StageFlags::ARITHMETIC_POISON) {
            self.module.require_newer(newer::POISON_FREEZE);
            self.module.entry.push(Op::ExecutionMode, &[self.function, newer::MODE_ARITHMETIC_POISON], &[]);
        }
        for (_, modes) in INTERLOCKS.iter().filter(|row| flags.contains(row.0)) {
            self.add(modes[usize::from(flags.contains(StageFlags::INTERLOCK_ORDERED))], &[]);
        }
        Ok(())
    }

    fn sizes(&mut self, stage: Stage, properties: &nir::Properties) -> Result<()> {
        if stage.has_workgroups() {
            let size =
                properties.workgroup_size().ok_or_else(|| Error::unsupported("a workgroup of no size"))?;
            self.add(LocalSize, &size);
        }
        let counts = [
            (OutputVertices, properties.output_vertices()),
            (OutputPrimitivesEXT, properties.output_primitives()),
            (Invocations, properties.invocations()),
        ];
        for (mode, count) in counts {
            if let Some(count) = count {
                self.add(mode, &[count]);
            }
        }
        Ok(())
    }

    fn choices(&mut self, stage: Stage, properties: &nir::Properties) {
        let layout = |layout, [greater, less, unchanged]: [ExecutionMode; 3]| match layout? {
            DepthLayout::Greater => Some(greater),
            DepthLayout::Less => Some(less),
            DepthLayout::Unchanged => Some(unchanged),
            _ => None,
        };
        let chosen = [
            properties.input_primitive().and_then(input_mode),
            properties.output_primitive().and_then(|primitive| output_mode(stage, primitive)),
            properties.tess_spacing().and_then(spacing_mode),
            layout(properties.depth_layout(), [DepthGreater, DepthLess, DepthUnchanged]),
            layout(properties.stencil_front_layout(), STENCIL_FRONT_LAYOUTS),
            layout(properties.stencil_back_layout(), STENCIL_BACK_LAYOUTS),
        ];
        for mode in chosen.into_iter().flatten() {
            self.add(mode, &[]);
        }
    }

    fn add(&mut self, mode: ExecutionMode, operands: &[u32]) {
        if let Some(capability) = mode_capability(mode) {
            self.module.require(capability);
        }
        if let Some(extension) = mode_extension(mode) {
            self.module.require_extension(extension);
        }
        self.module.entry.push(Op::ExecutionMode, &[self.function, mode as u32], operands);
    }
}

fn input_mode(primitive: Primitive) -> Option<ExecutionMode> {
    Some(match primitive {
        Primitive::Points => InputPoints,
        Primitive::Lines => InputLines,
        Primitive::LinesAdjacency => InputLinesAdjacency,
        Primitive::Triangles => Triangles,
        Primitive::TrianglesAdjacency => InputTrianglesAdjacency,
        Primitive::Quads => Quads,
        Primitive::Isolines => Isolines,
        _ => return None,
    })
}

fn output_mode(stage: Stage, primitive: Primitive) -> Option<ExecutionMode> {
    Some(match (stage, primitive) {
        (_, Primitive::Points) => OutputPoints,
        (Stage::Geometry, Primitive::LineStrip) => OutputLineStrip,
        (Stage::Geometry, Primitive::TriangleStrip) => OutputTriangleStrip,
        (Stage::Mesh, Primitive::Lines) => OutputLinesEXT,
        (Stage::Mesh, Primitive::Triangles) => OutputTrianglesEXT,
        _ => return None,
    })
}

fn spacing_mode(spacing: TessSpacing) -> Option<ExecutionMode> {
    Some(match spacing {
        TessSpacing::Equal => SpacingEqual,
        TessSpacing::FractionalEven => SpacingFractionalEven,
        TessSpacing::FractionalOdd => SpacingFractionalOdd,
        _ => return None,
    })
}

fn is_stencil_layout(mode: ExecutionMode) -> bool {
    STENCIL_FRONT_LAYOUTS.contains(&mode) || STENCIL_BACK_LAYOUTS.contains(&mode)
}

fn mode_capability(mode: ExecutionMode) -> Option<Capability> {
    Some(match mode {
        Xfb => Capability::TransformFeedback,
        Shader64BitIndexingEXT => Capability::Shader64BitIndexingEXT,
        ShadingRateInterlockOrderedEXT | ShadingRateInterlockUnorderedEXT => {
            Capability::FragmentShaderShadingRateInterlockEXT
        }
        PostDepthCoverage => Capability::SampleMaskPostDepthCoverage,
        StencilRefReplacingEXT => Capability::StencilExportEXT,
        _ if is_stencil_layout(mode) => Capability::StencilExportEXT,
        NonCoherentColorAttachmentReadEXT => Capability::TileImageColorReadAccessEXT,
        NonCoherentDepthAttachmentReadEXT => Capability::TileImageDepthReadAccessEXT,
        NonCoherentStencilAttachmentReadEXT => Capability::TileImageStencilReadAccessEXT,
        PixelInterlockOrderedEXT | PixelInterlockUnorderedEXT => Capability::FragmentShaderPixelInterlockEXT,
        SampleInterlockOrderedEXT | SampleInterlockUnorderedEXT => {
            Capability::FragmentShaderSampleInterlockEXT
        }
        DerivativeGroupQuadsKHR => Capability::ComputeDerivativeGroupQuadsKHR,
        DerivativeGroupLinearKHR => Capability::ComputeDerivativeGroupLinearKHR,
        QuadDerivativesKHR | RequireFullQuadsKHR => Capability::QuadControlKHR,
        DenormPreserve => Capability::DenormPreserve,
        DenormFlushToZero => Capability::DenormFlushToZero,
        SignedZeroInfNanPreserve => Capability::SignedZeroInfNanPreserve,
        RoundingModeRTE => Capability::RoundingModeRTE,
        RoundingModeRTZ => Capability::RoundingModeRTZ,
        _ => return None,
    })
}

/// The extension of a mode that has no capability of its own.
fn mode_extension(mode: ExecutionMode) -> Option<&'static str> {
    Some(match mode {
        MaximallyReconvergesKHR => "SPV_KHR_maximal_reconvergence",
        SubgroupUniformControlFlowKHR => "SPV_KHR_subgroup_uniform_control_flow",
        _ if mode == EarlyAndLateFragmentTestsAMD || is_stencil_layout(mode) => {
            "SPV_AMD_shader_early_and_late_fragment_tests"
        }
        _ => return None,
    })
}
