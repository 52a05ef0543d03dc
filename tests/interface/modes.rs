//! Execution modes.

use spirv2nir::nir::{DepthLayout, Primitive, Properties, StageFlags as F, TessSpacing};

use crate::{assemble, assert_survives, preamble};

enum Fact {
    Flags(F),
    Input(Primitive),
    Output(Primitive),
    Spacing(TessSpacing),
    Layout(fn(&Properties) -> Option<DepthLayout>, DepthLayout),
    Count(fn(&Properties) -> Option<u32>, u32),
    Size([u32; 3]),
}

impl Fact {
    fn holds(&self, properties: &Properties) -> bool {
        match *self {
            Self::Flags(flags) => properties.flags() == flags,
            Self::Input(primitive) => properties.input_primitive() == Some(primitive),
            Self::Output(primitive) => properties.output_primitive() == Some(primitive),
            Self::Spacing(spacing) => properties.tess_spacing() == Some(spacing),
            Self::Layout(get, layout) => get(properties) == Some(layout),
            Self::Count(get, count) => get(properties) == Some(count),
            Self::Size(size) => properties.workgroup_size() == Some(size),
        }
    }
}

const STENCIL: &str =
    "StencilExportEXT SPV_EXT_shader_stencil_export SPV_AMD_shader_early_and_late_fragment_tests";
const INTERLOCK: &str =
    "FragmentShaderPixelInterlockEXT FragmentShaderSampleInterlockEXT SPV_EXT_fragment_shader_interlock";
const TILES: &str = "TileImageColorReadAccessEXT TileImageDepthReadAccessEXT TileImageStencilReadAccessEXT \
    SPV_EXT_shader_tile_image";
const DERIVATIVES: &str =
    "ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupLinearKHR SPV_KHR_compute_shader_derivatives";
const QUADS: &str = "QuadControlKHR SPV_KHR_quad_control";
const COVERAGE: &str = "SampleMaskPostDepthCoverage SPV_KHR_post_depth_coverage";

/// The execution model, the capabilities and extensions, the modes, and what they mean.
#[rustfmt::skip]
const MODES: &[(&str, &str, &str, Fact)] = {
    use {DepthLayout::*, Fact::*, Primitive::*, Properties as P};
    const TES: &str = "TessellationEvaluation";
    &[
        ("Vertex", "TransformFeedback", "Xfb", Flags(F::TRANSFORM_FEEDBACK)),
        ("TessellationControl", "", "OutputVertices 7", Count(P::output_vertices, 7)),
        (TES, "", "Triangles", Input(Triangles)),
        (TES, "", "Quads", Input(Quads)),
        (TES, "", "Isolines", Input(Isolines)),
        (TES, "", "SpacingEqual", Spacing(TessSpacing::Equal)),
        (TES, "", "SpacingFractionalEven", Spacing(TessSpacing::FractionalEven)),
        (TES, "", "SpacingFractionalOdd", Spacing(TessSpacing::FractionalOdd)),
        (TES, "", "VertexOrderCw", Flags(F::CLOCKWISE)),
        (TES, "", "VertexOrderCcw", Flags(F::COUNTERCLOCKWISE)),
        (TES, "", "PointMode", Flags(F::POINT_MODE)),
        ("Geometry", "", "InputPoints", Input(Points)),
        ("Geometry", "", "InputLines", Input(Lines)),
        ("Geometry", "", "InputLinesAdjacency", Input(LinesAdjacency)),
        ("Geometry", "", "Triangles", Input(Triangles)),
        ("Geometry", "", "InputTrianglesAdjacency", Input(TrianglesAdjacency)),
        ("Geometry", "", "OutputPoints", Output(Points)),
        ("Geometry", "", "OutputLineStrip", Output(LineStrip)),
        ("Geometry", "", "OutputTriangleStrip", Output(TriangleStrip)),
        ("Geometry", "", "OutputVertices 9", Count(P::output_vertices, 9)),
        ("Geometry", "", "Invocations 4", Count(P::invocations, 4)),
        ("MeshEXT", "", "OutputPoints", Output(Points)),
        ("MeshEXT", "", "OutputLinesEXT", Output(Lines)),
        ("MeshEXT", "", "OutputTrianglesEXT", Output(Triangles)),
        ("MeshEXT", "", "OutputPrimitivesEXT 5", Count(P::output_primitives, 5)),
        ("Fragment", "", "EarlyFragmentTests", Flags(F::EARLY_FRAGMENT_TESTS)),
        ("Fragment", STENCIL, "EarlyAndLateFragmentTestsAMD", Flags(F::EARLY_AND_LATE_FRAGMENT_TESTS)),
        ("Fragment", COVERAGE, "EarlyFragmentTests, PostDepthCoverage", Flags(F::EARLY_FRAGMENT_TESTS.union(F::POST_DEPTH_COVERAGE))),
        ("Fragment", "", "DepthReplacing", Flags(F::DEPTH_REPLACING)),
        ("Fragment", "", "DepthGreater", Layout(P::depth_layout, Greater)),
        ("Fragment", "", "DepthLess", Layout(P::depth_layout, Less)),
        ("Fragment", "", "DepthUnchanged", Layout(P::depth_layout, Unchanged)),
        ("Fragment", STENCIL, "StencilRefReplacingEXT", Flags(F::STENCIL_REPLACING)),
        ("Fragment", STENCIL, "StencilRefGreaterFrontAMD", Layout(P::stencil_front_layout, Greater)),
        ("Fragment", STENCIL, "StencilRefLessFrontAMD", Layout(P::stencil_front_layout, Less)),
        ("Fragment", STENCIL, "StencilRefUnchangedFrontAMD", Layout(P::stencil_front_layout, Unchanged)),
        ("Fragment", STENCIL, "StencilRefGreaterBackAMD", Layout(P::stencil_back_layout, Greater)),
        ("Fragment", STENCIL, "StencilRefLessBackAMD", Layout(P::stencil_back_layout, Less)),
        ("Fragment", STENCIL, "StencilRefUnchangedBackAMD", Layout(P::stencil_back_layout, Unchanged)),
        ("Fragment", INTERLOCK, "PixelInterlockUnorderedEXT", Flags(F::PIXEL_INTERLOCK)),
        ("Fragment", INTERLOCK, "PixelInterlockOrderedEXT", Flags(F::PIXEL_INTERLOCK.union(F::INTERLOCK_ORDERED))),
        ("Fragment", INTERLOCK, "SampleInterlockUnorderedEXT", Flags(F::SAMPLE_INTERLOCK)),
        ("Fragment", INTERLOCK, "SampleInterlockOrderedEXT", Flags(F::SAMPLE_INTERLOCK.union(F::INTERLOCK_ORDERED))),
        ("Fragment", TILES, "NonCoherentColorAttachmentReadEXT", Flags(F::NON_COHERENT_COLOR_READS)),
        ("Fragment", TILES, "NonCoherentDepthAttachmentReadEXT", Flags(F::NON_COHERENT_DEPTH_READS)),
        ("Fragment", TILES, "NonCoherentStencilAttachmentReadEXT", Flags(F::NON_COHERENT_STENCIL_READS)),
        ("Fragment", QUADS, "QuadDerivativesKHR", Flags(F::QUAD_DERIVATIVES)),
        ("Fragment", QUADS, "RequireFullQuadsKHR", Flags(F::FULL_QUADS)),
        ("GLCompute", "", "LocalSize 2 3 4", Size([2, 3, 4])),
        ("GLCompute", DERIVATIVES, "DerivativeGroupQuadsKHR", Flags(F::DERIVATIVE_QUADS)),
        ("GLCompute", DERIVATIVES, "DerivativeGroupLinearKHR", Flags(F::DERIVATIVE_LINEAR)),
        ("GLCompute", "SPV_KHR_maximal_reconvergence", "MaximallyReconvergesKHR", Flags(F::MAXIMAL_RECONVERGENCE)),
        ("GLCompute", "SPV_KHR_subgroup_uniform_control_flow", "SubgroupUniformControlFlowKHR", Flags(F::SUBGROUP_UNIFORM_CONTROL_FLOW)),
    ]
};

/// A store to a buffer, so that the lowerings have something to do in any stage.
const BODY: &str = "
    OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %Block = OpTypeStruct %uint
    %zero = OpConstantNull %Block
    %pointer = OpTypePointer StorageBuffer %Block
    %buffer = OpVariable %pointer StorageBuffer
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpStore %buffer %zero
    OpReturn
    OpFunctionEnd";

#[test]
fn every_execution_mode_survives() {
    testkit::parallel_map(MODES, |(model, needs, mode, fact)| {
        let words = assemble(&(preamble(model, needs, "%buffer", mode) + BODY));
        assert_survives(mode, &words, |shader| fact.holds(shader.properties()));
    });
}
