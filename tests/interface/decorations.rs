//! Decorations of inputs and outputs. Vulkan counts a variable in the entry point's interface as statically used, so
//! each must survive both where code uses it and where none does.

use spirv2nir::nir::{
    Access, BuiltIn as B, Decorations, Mode, Qualifiers as Q, Shader, StageFlags, Type, Variable, index,
};

use crate::{assemble, assert_survives, intrinsics, preamble};

#[derive(Clone, Copy)]
enum Fact {
    BuiltIn(B),
    /// A built-in array and its length, which is the number of distances or of words in the mask.
    Array(B, u32),
    Qualifiers(Q),
    Number(fn(&Decorations) -> Option<u32>, u32),
    Volatile,
    PerSample,
}

/// Where SPIR-V allows the decorations.
#[derive(Clone, Copy, PartialEq)]
enum On {
    Variable,
    Either,
}

/// An execution model, the storage class, and the length of the array of vertices or primitives if there is one.
type Side = (&'static str, &'static str, Option<u32>);

const VS_IN: Side = ("Vertex", "Input", None);
const VS_OUT: Side = ("Vertex", "Output", None);
const TCS_IN: Side = ("TessellationControl", "Input", Some(32));
const TCS_OUT: Side = ("TessellationControl", "Output", Some(3));
const PATCH_OUT: Side = ("TessellationControl", "Output", None);
const PATCH_IN: Side = ("TessellationEvaluation", "Input", None);
const GS_IN: Side = ("Geometry", "Input", Some(1));
const GS_OUT: Side = ("Geometry", "Output", None);
const MESH_OUT: Side = ("MeshEXT", "Output", Some(3));
const FS_IN: Side = ("Fragment", "Input", None);
const FS_VERTEX_IN: Side = ("Fragment", "Input", Some(3));
const FS_OUT: Side = ("Fragment", "Output", None);
const CS_IN: Side = ("GLCompute", "Input", None);
const HIT_IN: Side = ("ClosestHitKHR", "Input", None);

const RAYS: &str = "RayTracingKHR SPV_KHR_ray_tracing";
const XFB: &str = "TransformFeedback";
const SAMPLES: &str = "SampleRateShading";
const BARYCENTRICS: &str = "SampleRateShading FragmentBarycentricKHR SPV_KHR_fragment_shader_barycentric";
const RATE: &str = "FragmentShadingRateKHR SPV_KHR_fragment_shading_rate";

/// The side, the capabilities and extensions, the type, the decorations, where they are allowed, and what they mean.
type Row = (Side, &'static str, &'static str, &'static str, On, &'static [Fact]);

#[rustfmt::skip]
const ROWS: &[Row] = {
    use {Decorations as D, Fact::*, On::*};
    &[
        // Locations and components.
        (VS_IN, "", "float", "Location 3, Component 2", Variable, &[Number(D::location, 3), Number(D::component, 2)]),
        (VS_OUT, "", "float", "Location 3, Component 2", Either, &[Number(D::location, 3), Number(D::component, 2)]),
        (FS_OUT, "", "vec4", "Location 0, Index 1", Variable, &[Number(D::blend_index, 1)]),
        // Transform feedback.
        (VS_OUT, XFB, "vec3", "Location 0, XfbBuffer 2, XfbStride 32, Offset 8", Either, &[Number(D::xfb_buffer, 2), Number(D::xfb_stride, 32), Number(D::offset, 8)]),
        (VS_OUT, XFB, "mat3", "Location 0, XfbBuffer 1, XfbStride 64, Offset 4", Either, &[Number(D::xfb_buffer, 1), Number(D::offset, 4)]),
        (VS_OUT, XFB, "vec4", "BuiltIn Position, XfbBuffer 1, XfbStride 16, Offset 0", Either, &[Number(D::xfb_buffer, 1), Number(D::offset, 0)]),
        (VS_OUT, "TransformFeedback ClipDistance", "float2", "BuiltIn ClipDistance, XfbBuffer 0, XfbStride 16, Offset 4", Either, &[Number(D::offset, 4)]),
        (GS_OUT, "GeometryStreams", "vec4", "Location 0, Stream 1", Either, &[Number(D::stream, 1)]),
        // Qualifiers.
        (FS_IN, "", "float", "Location 0, Flat", Either, &[Qualifiers(Q::FLAT)]),
        (FS_IN, "", "float", "Location 0, NoPerspective", Either, &[Qualifiers(Q::NO_PERSPECTIVE)]),
        (FS_IN, "", "float", "Location 0, Centroid", Either, &[Qualifiers(Q::CENTROID)]),
        (FS_IN, SAMPLES, "float2", "Location 0, Sample", Either, &[Qualifiers(Q::SAMPLE), PerSample]),
        (VS_OUT, SAMPLES, "float", "Location 0, Sample", Either, &[Qualifiers(Q::SAMPLE)]),
        (FS_IN, "", "float", "Location 0, RelaxedPrecision", Either, &[Qualifiers(Q::RELAXED_PRECISION)]),
        (FS_IN, "MeshShadingEXT SPV_EXT_mesh_shader", "float", "Location 0, PerPrimitiveEXT", Either, &[Qualifiers(Q::PER_PRIMITIVE)]),
        (FS_VERTEX_IN, BARYCENTRICS, "float", "Location 0, PerVertexKHR", Variable, &[Qualifiers(Q::PER_VERTEX)]),
        (FS_IN, "SPV_AMD_shader_explicit_vertex_parameter", "float", "Location 0, ExplicitInterpAMD", Either, &[Qualifiers(Q::EXPLICIT_INTERPOLATION)]),
        (FS_IN, BARYCENTRICS, "vec3", "BuiltIn BaryCoordKHR, Centroid", Either, &[Qualifiers(Q::CENTROID)]),
        (FS_IN, BARYCENTRICS, "vec3", "BuiltIn BaryCoordNoPerspKHR, Sample", Either, &[Qualifiers(Q::SAMPLE), PerSample]),
        (VS_OUT, "", "vec4", "BuiltIn Position, Invariant", Either, &[Qualifiers(Q::INVARIANT)]),
        (VS_OUT, "", "vec4", "Location 0, Invariant", Either, &[Qualifiers(Q::INVARIANT)]),
        (PATCH_OUT, "", "float2", "Location 0, Patch", Either, &[Qualifiers(Q::PATCH)]),
        (PATCH_IN, "", "float2", "Location 0, Patch", Either, &[Qualifiers(Q::PATCH)]),
        (MESH_OUT, "", "float", "Location 0, PerPrimitiveEXT", Either, &[Qualifiers(Q::PER_PRIMITIVE)]),
        (FS_IN, "", "bool", "BuiltIn HelperInvocation, Volatile", Variable, &[Volatile]),
        // Built-ins that have an effect by being declared.
        (FS_IN, SAMPLES, "int", "BuiltIn SampleId, Flat", Either, &[BuiltIn(B::SampleId), PerSample]),
        (FS_IN, SAMPLES, "vec2", "BuiltIn SamplePosition", Either, &[BuiltIn(B::SamplePosition), PerSample]),
        (FS_IN, "", "int2", "BuiltIn SampleMask, Flat", Either, &[Array(B::SampleMask, 2)]),
        (FS_OUT, "", "int2", "BuiltIn SampleMask", Either, &[Array(B::SampleMask, 2)]),
        (FS_OUT, "", "float", "BuiltIn FragDepth", Either, &[BuiltIn(B::FragDepth)]),
        (FS_OUT, "StencilExportEXT SPV_EXT_shader_stencil_export", "int", "BuiltIn FragStencilRefEXT", Either, &[BuiltIn(B::FragStencilRef)]),
        (FS_IN, "Geometry", "int", "BuiltIn PrimitiveId, Flat", Either, &[BuiltIn(B::PrimitiveId)]),
        (FS_IN, "Geometry", "int", "BuiltIn Layer, Flat", Either, &[BuiltIn(B::Layer)]),
        (FS_IN, RATE, "int", "BuiltIn ShadingRateKHR, Flat", Either, &[BuiltIn(B::ShadingRate)]),
        (VS_IN, "MultiView", "int", "BuiltIn ViewIndex", Either, &[BuiltIn(B::ViewIndex)]),
        (VS_OUT, "", "float", "BuiltIn PointSize", Either, &[BuiltIn(B::PointSize)]),
        (VS_OUT, "ShaderLayer", "int", "BuiltIn Layer", Either, &[BuiltIn(B::Layer)]),
        (VS_OUT, "ShaderViewportIndex", "int", "BuiltIn ViewportIndex", Either, &[BuiltIn(B::ViewportIndex)]),
        (VS_OUT, RATE, "int", "BuiltIn PrimitiveShadingRateKHR", Either, &[BuiltIn(B::PrimitiveShadingRate)]),
        (VS_OUT, "ClipDistance", "float4", "BuiltIn ClipDistance", Either, &[Array(B::ClipDistance, 4)]),
        (VS_OUT, "CullDistance", "float2", "BuiltIn CullDistance", Either, &[Array(B::CullDistance, 2)]),
        (FS_IN, "ClipDistance", "float4", "BuiltIn ClipDistance", Either, &[Array(B::ClipDistance, 4)]),
        (TCS_IN, "ClipDistance", "float2", "BuiltIn ClipDistance", Either, &[BuiltIn(B::ClipDistance)]),
        (TCS_OUT, "", "vec4", "BuiltIn Position", Either, &[BuiltIn(B::Position)]),
        (PATCH_OUT, "", "float4", "BuiltIn TessLevelOuter, Patch", Either, &[Array(B::TessLevelOuter, 4)]),
        (PATCH_IN, "", "float2", "BuiltIn TessLevelInner, Patch", Either, &[Array(B::TessLevelInner, 2)]),
        (PATCH_IN, "", "vec3", "BuiltIn TessCoord", Either, &[BuiltIn(B::TessCoord)]),
        (GS_IN, "", "vec4", "BuiltIn Position", Either, &[BuiltIn(B::Position)]),
        (GS_OUT, "", "int", "BuiltIn PrimitiveId", Either, &[BuiltIn(B::PrimitiveId)]),
        (MESH_OUT, "", "bool", "BuiltIn CullPrimitiveEXT, PerPrimitiveEXT", Either, &[BuiltIn(B::CullPrimitive)]),
        (MESH_OUT, "", "int", "BuiltIn Layer, PerPrimitiveEXT", Either, &[BuiltIn(B::Layer)]),
        // System values of the other stages, which may be members of a block too.
        (("TessellationControl", "Input", None), "", "int", "BuiltIn InvocationId", Either, &[BuiltIn(B::InvocationId)]),
        (("Geometry", "Input", None), "", "int", "BuiltIn PrimitiveId", Either, &[BuiltIn(B::PrimitiveId)]),
        (("MeshEXT", "Input", None), "", "ivec3", "BuiltIn WorkgroupId", Either, &[BuiltIn(B::WorkgroupId)]),
        (HIT_IN, RAYS, "ivec3", "BuiltIn LaunchIdKHR", Either, &[BuiltIn(B::LaunchId)]),
        (HIT_IN, RAYS, "mat4x3", "BuiltIn ObjectToWorldKHR", Either, &[BuiltIn(B::ObjectToWorld)]),
        (CS_IN, "", "ivec3", "BuiltIn LocalInvocationId", Either, &[BuiltIn(B::LocalInvocationId)]),
        (CS_IN, "", "ivec3", "BuiltIn GlobalInvocationId", Either, &[BuiltIn(B::GlobalInvocationId)]),
    ]
};

const TYPES: &str = "
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %zero = OpConstant %int 0
    %two = OpConstant %int 2
    %four = OpConstant %int 4
    %ivec3 = OpTypeVector %int 3
    %vec2 = OpTypeVector %float 2
    %vec3 = OpTypeVector %float 3
    %vec4 = OpTypeVector %float 4
    %mat3 = OpTypeMatrix %vec3 3
    %mat4x3 = OpTypeMatrix %vec3 4
    %int2 = OpTypeArray %int %two
    %float2 = OpTypeArray %float %two
    %float4 = OpTypeArray %float %four";

/// A module whose variable `%it`, or the only member of it, has the decorations.
fn module((model, class, vertices): Side, needs: &str, ty: &str, list: &str, form: Form) -> String {
    let modes = match model {
        _ if needs.contains(XFB) => "Xfb",
        _ if list.contains("FragDepth") => "DepthReplacing",
        _ => "",
    };
    let target = if form.is_member { "OpMemberDecorate %Block 0" } else { "OpDecorate %it" };
    let decorations: String = list.split(", ").map(|each| format!("{target} {each}\n")).collect();
    let element = if form.is_member { "Block" } else { ty };
    let (whole, length) = vertices.map_or((element, 1), |length| ("Vertices", length));
    let vertex = if vertices.is_some() { "%zero" } else { "" };
    let member = if form.is_member { "%zero" } else { "" };
    let code = match (form.is_used, class) {
        (false, _) => String::new(),
        (true, "Input") => format!("%value = OpLoad %{ty} %part\nOpStore %sink %value Volatile"),
        (true, _) => "OpStore %part %null".to_owned(),
    };
    format!(
        "{}
        {decorations}
        OpDecorate %Block Block
        OpDecorate %Buffer Block
        OpMemberDecorate %Buffer 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        {TYPES}
        %length = OpConstant %int {length}
        %Block = OpTypeStruct %{ty}
        %Vertices = OpTypeArray %{element} %length
        %Buffer = OpTypeStruct %int
        %null = OpConstantNull %{ty}
        %contents = OpConstantNull %Buffer
        %it_pointer = OpTypePointer {class} %{whole}
        %part_pointer = OpTypePointer {class} %{ty}
        %sink_pointer = OpTypePointer Private %{ty}
        %buffer_pointer = OpTypePointer StorageBuffer %Buffer
        %it = OpVariable %it_pointer {class}
        %sink = OpVariable %sink_pointer Private
        %buffer = OpVariable %buffer_pointer StorageBuffer
        %main = OpFunction %void None %action
        %entry = OpLabel
        OpStore %buffer %contents
        %part = OpAccessChain %part_pointer %it {vertex} {member}
        {code}
        OpReturn
        OpFunctionEnd",
        preamble(model, needs, "%it %sink %buffer", modes)
    )
}

#[derive(Clone, Copy, Debug)]
struct Form {
    is_member: bool,
    is_used: bool,
}

/// The decorations and the type of the variable under test, or of its member.
fn declared(shader: &Shader) -> Option<(Decorations, Type)> {
    let is_interface = |variable: &&Variable| matches!(variable.mode(), Mode::ShaderIn | Mode::ShaderOut);
    let variable = shader.variables().map(|(_, variable)| variable).find(is_interface)?;
    let member = shader.member(shader.without_arrays(variable.ty()), 0);
    Some(member.map_or((variable.decorations(), variable.ty()), |member| (member.decorations(), member.ty())))
}

impl Fact {
    fn holds(self, shader: &Shader) -> bool {
        let Some((decorations, ty)) = declared(shader) else { return false };
        match self {
            Self::BuiltIn(built_in) => decorations.built_in() == Some(built_in),
            Self::Array(built_in, length) => {
                decorations.built_in() == Some(built_in) && shader.type_kind(ty).length() == Some(length)
            }
            Self::Qualifiers(qualifiers) => {
                let is_kept = |found: Q| found.contains(qualifiers);
                let mut lowered = intrinsics(shader).filter(|access| {
                    access.get(index::DestType).is_some() || access.get(index::Slot).is_some()
                });
                is_kept(decorations.qualifiers())
                    && lowered.all(|access| access.get(index::Qualifiers).is_some_and(is_kept))
            }
            Self::Number(get, number) => get(&decorations) == Some(number),
            Self::Volatile => decorations.access().contains(Access::VOLATILE),
            Self::PerSample => is_per_sample(shader),
        }
    }
}

fn is_per_sample(shader: &Shader) -> bool {
    shader.properties().flags().contains(StageFlags::SAMPLE_SHADING)
}

#[test]
fn every_decoration_survives_whether_or_not_it_is_used() {
    testkit::parallel_map(ROWS, |&(side, needs, ty, list, on, facts)| {
        let expects_samples = facts.iter().any(|fact| matches!(fact, Fact::PerSample));
        for (is_member, is_used) in [(false, false), (false, true), (true, false), (true, true)] {
            let form = Form { is_member, is_used };
            if on == On::Either || !is_member {
                let words = assemble(&module(side, needs, ty, list, form));
                assert_survives(&format!("{list} in {side:?}, {form:?},"), &words, |shader| {
                    facts.iter().all(|fact| fact.holds(shader)) && is_per_sample(shader) == expects_samples
                });
            }
        }
    });
}
