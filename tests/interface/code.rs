//! What single instructions say: memory and image operands, memory semantics, non-uniformity and float modes.

use spirv2nir::nir::{
    Access as A, AluClass, AluFlags, AluOp, Effects, InstrKind, MemorySemantics as S, Scope, Shader,
    TexFlags, index,
};

use crate::{assemble, assert_survives, compile, intrinsics};

/// A compute shader with Vulkan's memory model. Its code is in a callee, and has a pointer into each kind of memory.
fn module(decorations: &str, code: &str) -> Vec<u32> {
    assemble(&format!(
        "OpCapability Shader
        OpCapability VulkanMemoryModel
        OpCapability VulkanMemoryModelDeviceScope
        OpCapability PhysicalStorageBufferAddresses
        OpCapability ShaderNonUniform
        OpCapability StorageBufferArrayNonUniformIndexing
        OpCapability StorageImageArrayNonUniformIndexing
        OpCapability SampledImageArrayNonUniformIndexing
        OpMemoryModel PhysicalStorageBuffer64 Vulkan
        OpEntryPoint GLCompute %main \"main\" %buffers %images %textures %shared %index
        OpExecutionMode %main LocalSize 4 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpMemberDecorate %Block 1 Offset 4
        OpMemberDecorate %Block 2 Offset 8
        OpDecorate %buffers DescriptorSet 0
        OpDecorate %buffers Binding 0
        OpDecorate %images DescriptorSet 0
        OpDecorate %images Binding 1
        OpDecorate %textures DescriptorSet 0
        OpDecorate %textures Binding 2
        {decorations}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %uvec4 = OpTypeVector %uint 4
        %uvec2 = OpTypeVector %uint 2
        %u0 = OpConstant %uint 0
        %device = OpConstant %uint 1
        %workgroup = OpConstant %uint 2
        %subgroup = OpConstant %uint 3
        %u4 = OpConstant %uint 4
        %queue_family = OpConstant %uint 5
        %volatile = OpConstant %uint 0x8000
        %release_buffers = OpConstant %uint 0x2044
        %acquire_images = OpConstant %uint 0x4802
        %both_shared = OpConstant %uint 0x108
        %corner = OpConstantNull %uvec2
        %ptr_global = OpTypePointer PhysicalStorageBuffer %uint
        %Block = OpTypeStruct %uint %uint %ptr_global
        %Image = OpTypeImage %uint 2D 0 0 0 2 R32ui
        %Texture = OpTypeImage %uint 2D 0 0 0 1 Unknown
        %Blocks = OpTypeArray %Block %u4
        %Images = OpTypeArray %Image %u4
        %Textures = OpTypeArray %Texture %u4
        %ptr_Blocks = OpTypePointer StorageBuffer %Blocks
        %ptr_Images = OpTypePointer UniformConstant %Images
        %ptr_Textures = OpTypePointer UniformConstant %Textures
        %ptr_Image = OpTypePointer UniformConstant %Image
        %ptr_Texture = OpTypePointer UniformConstant %Texture
        %ptr_word = OpTypePointer StorageBuffer %uint
        %ptr_address = OpTypePointer StorageBuffer %ptr_global
        %ptr_shared = OpTypePointer Workgroup %uint
        %ptr_texel = OpTypePointer Image %uint
        %ptr_input = OpTypePointer Input %uint
        %buffers = OpVariable %ptr_Blocks StorageBuffer
        %images = OpVariable %ptr_Images UniformConstant
        %textures = OpVariable %ptr_Textures UniformConstant
        %shared = OpVariable %ptr_shared Workgroup
        %index = OpVariable %ptr_input Input
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %call = OpFunctionCall %void %callee
        OpReturn
        OpFunctionEnd
        %callee = OpFunction %void None %fn
        %body = OpLabel
        %i = OpLoad %uint %index
        %word = OpAccessChain %ptr_word %buffers %i %u0
        %out = OpAccessChain %ptr_word %buffers %u0 %device
        %address = OpAccessChain %ptr_address %buffers %u0 %workgroup
        %global = OpLoad %ptr_global %address
        %image_place = OpAccessChain %ptr_Image %images %i
        %image = OpLoad %Image %image_place
        %texture_place = OpAccessChain %ptr_Texture %textures %i
        %texture = OpLoad %Texture %texture_place
        {code}
        OpReturn
        OpFunctionEnd"
    ))
}

const KEEP: &str = "OpStore %out %x";
const KEEP_TEXEL: &str = "%x = OpCompositeExtract %uint %texel 0\nOpStore %out %x";

fn has_access(shader: &Shader, flags: A) -> bool {
    let mut accesses = intrinsics(shader).flat_map(|it| [it.get(index::Access), it.get(index::SourceAccess)]);
    accesses.any(|access| access.is_some_and(|access| access.contains(flags)))
}

#[test]
fn memory_and_image_operands() {
    let coherent = |scope: A| scope | A::NON_PRIVATE;
    let operands = [
        ("Volatile", "VolatileTexel", "", A::VOLATILE),
        ("Nontemporal", "Nontemporal", "", A::NON_TEMPORAL),
        ("NonPrivatePointer", "NonPrivateTexel", "", A::NON_PRIVATE),
        (
            "NonPrivatePointer|MakePointer*",
            "NonPrivateTexel|MakeTexel*",
            "%subgroup",
            coherent(A::SUBGROUP_COHERENT),
        ),
        (
            "NonPrivatePointer|MakePointer*",
            "NonPrivateTexel|MakeTexel*",
            "%workgroup",
            coherent(A::WORKGROUP_COHERENT),
        ),
        (
            "NonPrivatePointer|MakePointer*",
            "NonPrivateTexel|MakeTexel*",
            "%queue_family",
            coherent(A::QUEUE_FAMILY_COHERENT),
        ),
        (
            "NonPrivatePointer|MakePointer*",
            "NonPrivateTexel|MakeTexel*",
            "%device",
            coherent(A::DEVICE_COHERENT),
        ),
    ];
    for (memory, texel, scope, flags) in operands {
        let [read, read_texel] = [memory, texel].map(|mask| mask.replace('*', "Visible"));
        let [write, write_texel] = [memory, texel].map(|mask| mask.replace('*', "Available"));
        for code in [
            format!("%x = OpLoad %uint %word {read} {scope}\n{KEEP}"),
            format!("%x = OpLoad %uint %global Aligned|{read} 4 {scope}\n{KEEP}"),
            format!("OpStore %word %i {write} {scope}"),
            format!(
                "OpStore %shared %i {write} {scope}\nOpControlBarrier %workgroup %workgroup %both_shared\nOpCopyMemory %out %shared"
            ),
            format!("OpCopyMemory %word %out {write} {scope} None"),
            format!("OpCopyMemory %out %word None {read} {scope}"),
            format!("%texel = OpImageRead %uvec4 %image %corner {read_texel} {scope}\n{KEEP_TEXEL}"),
            format!("OpImageWrite %image %corner %i {write_texel} {scope}"),
        ] {
            assert_survives(&code, &module("", &code), |shader| has_access(shader, flags));
        }
    }
}

#[test]
fn the_alignment_of_an_address() {
    assert_survives("Aligned", &module("", "OpStore %global %i Aligned 4"), |shader| {
        intrinsics(shader).any(|store| store.get(index::Alignment) == Some(4))
    });
}

#[test]
fn scopes_and_semantics() {
    let (release, acquire) =
        (S::RELEASE | S::BUFFER | S::MAKE_AVAILABLE, S::ACQUIRE | S::IMAGE | S::MAKE_VISIBLE);
    let texel = "%at = OpImageTexelPointer %ptr_texel %image_place %corner %u0";
    for (code, scope, semantics) in [
        ("OpMemoryBarrier %queue_family %release_buffers", Scope::QueueFamily, release),
        (
            "OpControlBarrier %workgroup %subgroup %both_shared",
            Scope::Subgroup,
            S::ACQUIRE | S::RELEASE | S::SHARED,
        ),
        ("OpAtomicStore %word %device %release_buffers %i", Scope::Device, release),
        ("%x = OpAtomicLoad %uint %global %workgroup %acquire_images", Scope::Workgroup, acquire),
        ("%x = OpAtomicIAdd %uint %shared %workgroup %release_buffers %i", Scope::Workgroup, release),
        (&format!("{texel}\n%x = OpAtomicUMax %uint %at %device %acquire_images %i"), Scope::Device, acquire),
    ] {
        assert_survives(code, &module("", code), |shader| {
            intrinsics(shader).any(|it| {
                it.get(index::MemoryScope) == Some(scope)
                    && it.get(index::Semantics).is_some_and(|found| found.contains(semantics))
            })
        });
    }
    let volatile = module("", "%x = OpAtomicLoad %uint %word %device %volatile");
    assert_survives("a volatile atomic", &volatile, |shader| has_access(shader, A::VOLATILE));
}

/// After `lower-non-uniform` the flag is gone, and a loop over the descriptors has its effect.
#[test]
fn non_uniformity() {
    let is_non_uniform = |shader: &Shader| {
        let body = shader.function_ids().map(|function| shader.function(function).body());
        let mut textures = body.flat_map(|body| body.instrs().filter_map(|instr| body.as_tex(instr)));
        has_access(shader, A::NON_UNIFORM)
            || textures.any(|tex| tex.flags().contains(TexFlags::TEXTURE_NON_UNIFORM))
            || intrinsics(shader).any(|it| it.op() == spirv2nir::nir::IntrinsicOp::READ_FIRST_INVOCATION)
    };
    for (marked, code) in [
        ("%word", "OpStore %word %i"),
        ("%word", "OpCopyMemory %out %word"),
        ("%word", "%x = OpAtomicIAdd %uint %word %device %u0 %i"),
        ("%image", "OpImageWrite %image %corner %i"),
        (
            "%at",
            "%at = OpImageTexelPointer %ptr_texel %image_place %corner %u0\nOpAtomicStore %at %device %u0 %i",
        ),
        ("%texture", &format!("%texel = OpImageFetch %uvec4 %texture %corner\n{KEEP_TEXEL}")),
    ] {
        assert!(!is_non_uniform(&crate::translate(&module("", code))), "{code}");
        assert_survives(code, &module(&format!("OpDecorate {marked} NonUniform"), code), is_non_uniform);
    }
}

/// The flags of each instruction that computes with floats.
fn float_flags(shader: &Shader) -> Vec<AluFlags> {
    let has_floats = |op: AluOp| op.sources().chain([op.result()]).any(|ty| ty.class() == AluClass::Float);
    let is_arithmetic = |op| shader.intrinsic_info(op).unwrap().effects().contains(Effects::ARITHMETIC);
    let bodies = shader.function_ids().map(|function| shader.function(function).body());
    let flags =
        bodies.flat_map(|body| body.instrs().map(|instr| body.kind(instr))).filter_map(|kind| match kind {
            // These have only one possible result.
            InstrKind::Alu(alu) if matches!(alu.op(), AluOp::FISNAN | AluOp::FISINF | AluOp::B2F) => None,
            InstrKind::Alu(alu) if has_floats(alu.op()) => Some(alu.flags()),
            InstrKind::Intrinsic(intrinsic) if is_arithmetic(intrinsic.op()) => Some(intrinsic.flags()),
            _ => None,
        });
    flags.collect()
}

#[test]
fn a_fast_math_default_reaches_all_float_arithmetic() {
    let strict =
        AluFlags::EXACT | AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF | AluFlags::PRESERVE_SIGNED_ZERO;
    for expression in [
        "-a * b + a / b - mod(a, b)",
        "m * a + a * m + (m * m)[1] + outerProduct(a, b)[2] + inverse(m)[0] + determinant(m) + dot(a, b)",
        "normalize(a) + reflect(a, b) + refract(a, b, a.x) + faceforward(a, b, a) + length(a) + distance(a, b)",
        "mix(a, b, a) + step(a, b) + smoothstep(a, b, a) + clamp(a, b, a * b) + fma(a, b, a) + pow(a, b)",
        "radians(a) + atan(a, b) + ldexp(a, ivec4(b)) + modf(a, b) + sign(a) + vec4(cross(a.xyz, b.xyz), 0)",
        "vec4(lessThan(a, b)) + vec4(isnan(a)) + unpackUnorm4x8(packSnorm4x8(a))",
        "dFdx(a) + dFdyFine(a) + fwidthCoarse(a)",
        "subgroupAdd(a) + subgroupInclusiveMin(a) + subgroupClusteredMul(a, 2) + float(subgroupAllEqual(a))",
        "a + atomicAdd(sum, b.x) + frexp(a, exponents)",
    ] {
        let source = format!(
            "#extension GL_KHR_shader_subgroup_clustered : require
            #extension GL_KHR_shader_subgroup_arithmetic : require
            #extension GL_KHR_shader_subgroup_vote : require
            #extension GL_EXT_shader_atomic_float : require
            layout(binding = 0) buffer B {{ vec4 a, b; mat4 m; float sum; uint zero; ivec4 exponents; }};
            void main() {{ zero = 0u; a = {expression}; }}"
        );
        let text = testkit::disassemble(&compile("frag", &source)).unwrap();
        let text = text.replacen("OpCapability", "OpCapability FloatControls2\nOpCapability", 1).replace(
            "OriginUpperLeft",
            "OriginUpperLeft\nOpExecutionModeId %main FPFastMathDefault %float %uint_0",
        );
        let import = text.lines().find(|line| line.contains("OpExtInstImport")).unwrap();
        let text = text.replace(import, &format!("OpExtension \"SPV_KHR_float_controls2\"\n{import}"));
        assert_survives(expression, &assemble(&text), |shader| {
            let flags = float_flags(shader);
            !flags.is_empty() && flags.iter().all(|flags| flags.contains(strict))
        });
    }
}
