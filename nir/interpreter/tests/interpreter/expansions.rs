//! Extensions that the frontend expands into portable IR. The expected values are worked out from their specifications.

use nir::{IntrinsicOp, Shader};
use spirv2nir::Options;

use crate::{after, assert_leaves, bits, compute, glsl, run, with_words};

/// Checks the five components of `r`, after `body` has seen `a` as 1 to 5 and `b` as 10 to 50.
#[track_caller]
fn assert_long(element: &str, body: &str, expected: &[u32]) {
    let store = if element == "float" { "floatBitsToUint" } else { "uint" };
    let body = format!(
        "vector<{element}, 5> a, b, r; for (int i = 0; i < 5; i++) {{ a[i] = {element}(words[i]); b[i] = {element}(10 * words[i]); }}
        {body}; for (int i = 0; i < 5; i++) words[5 + i] = {store}(r[i]);"
    );
    assert_leaves(&compute(1, "EXT_long_vector", "", &body), &[1, 2, 3, 4, 5], 5, expected);
}

#[test]
fn long_vectors_compute_by_component() {
    assert_long("uint", "r = a * b + (b >> a)", &[15, 45, 93, 162, 251]);
    assert_long("uint", "r = mix(a, b, greaterThan(a, vector<uint, 5>(3u)))", &[1, 2, 3, 40, 50]);
    assert_long("uint", "uaddCarry(~a, vector<uint, 5>(4u), r)", &[1, 1, 1, 0, 0]);
    assert_long("float", "r = clamp(a * 2.0, 3.0, 9.0)", &bits(&[3.0, 4.0, 6.0, 8.0, 9.0]));
    assert_long("float", "modf(b / 4.0, r)", &bits(&[2.0, 5.0, 7.0, 10.0, 12.0]));
}

#[test]
fn long_vectors_mix_their_components() {
    assert_long("uint", "r = vector<uint, 5>(uvec2(b[2], b[0]), a[4], uvec2(a[1]))", &[30, 10, 5, 2, 2]);
    assert_long("uint", "r = a; r[words[2]] = (a + b)[words[3]]", &[1, 2, 3, 55, 5]);
    let (any, all) = ("any(equal(a, vector<uint, 5>(5u)))", "all(lessThan(a, vector<uint, 5>(5u)))");
    assert_long("uint", &format!("r = vector<uint, 5>({any}, {all}, 0, 0, 0)"), &[1, 0, 0, 0, 0]);
    assert_long("float", "r = vector<float, 5>(dot(a, b))", &bits(&[550.0; 5]));
    // The squares of 1, 2, 2, 4 and 0 add up to 25.
    assert_long("float", "a[2] = 2; a[4] = 0; r = vector<float, 5>(length(a))", &bits(&[5.0; 5]));
    let mirror = "r = reflect(a, vector<float, 5>(0, 0, 0, 0, 1))";
    assert_long("float", mirror, &bits(&[1.0, 2.0, 3.0, 4.0, -5.0]));
}

/// A compute shader from assembly. In `code`, `LOAD` gives word 0 of its buffer as `%first`, and `STORE` puts `%result` in word 1.
fn assembled(
    capabilities: &str,
    annotations: &str,
    declarations: &str,
    code: &str,
    options: &Options,
) -> Shader {
    let capabilities: String = capabilities.split(' ').map(|name| format!("OpCapability {name}\n")).collect();
    let text = format!(
        r#"OpCapability Shader; {capabilities} OpMemoryModel Logical GLSL450; OpEntryPoint GLCompute %main "main" %buffer
        OpExecutionMode %main LocalSize 1 1 1; OpDecorate %Block Block; OpMemberDecorate %Block 0 Offset 0
        OpMemberDecorate %Block 1 Offset 4; OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0; {annotations}
        %void = OpTypeVoid; %function = OpTypeFunction %void; %uint = OpTypeInt 32 0; %float = OpTypeFloat 32
        %Block = OpTypeStruct %uint %uint; %to_block = OpTypePointer StorageBuffer %Block
        %to_word = OpTypePointer StorageBuffer %uint; %buffer = OpVariable %to_block StorageBuffer
        %zero = OpConstant %uint 0; %one = OpConstant %uint 1; {declarations}
        %main = OpFunction %void None %function; %entry = OpLabel; {code}; OpFunctionEnd"#
    );
    let text = text
        .replace("LOAD", "%in = OpAccessChain %to_word %buffer %zero; %first = OpLoad %uint %in")
        .replace("STORE", "%out = OpAccessChain %to_word %buffer %one; OpStore %out %result; OpReturn");
    spirv2nir::translate(&testkit::assemble(&text.replace(';', "\n"), "vulkan1.3").unwrap(), options).unwrap()
}

/// The word holds 256 and 0.5 as halves, so the square of the first is beyond their range.
#[test]
fn a_mixed_dot_product_accumulates_in_32_bits() {
    let declarations = "%half = OpTypeFloat 16; %pair = OpTypeVector %half 2; %before = OpConstant %float 3";
    let code = "LOAD; %x = OpBitcast %pair %first; %sum = OpFDot2MixAcc32VALVE %float %x %x %before
        %result = OpBitcast %uint %sum; STORE";
    let shader =
        assembled("Float16 DotProductFloat16AccFloat32VALVE", "", declarations, code, &Options::new());
    assert_leaves(&shader, &[0x3800_5c00], 1, &bits(&[65539.25]));
}

/// The bytes are 1, 2, 0.5 and -3 in the format E4M3.
#[test]
fn a_mixed_dot_product_takes_four_8_bit_floats() {
    let declarations =
        "%byte = OpTypeFloat 8 Float8E4M3EXT; %four = OpTypeVector %byte 4; %before = OpConstant %float 100";
    let code = "LOAD; %x = OpBitcast %four %first; %sum = OpFDot4MixAcc32VALVE %float %x %x %before
        %result = OpBitcast %uint %sum; STORE";
    let shader =
        assembled("Float8EXT DotProductFloat8AccFloat32VALVE", "", declarations, code, &Options::new());
    assert_leaves(&shader, &[0xc430_4038], 1, &bits(&[114.25]));
}

#[test]
fn constant_data_is_packed_from_the_low_bits_and_can_be_specialized() {
    let declarations =
        "%byte = OpTypeInt 8 0; %length = OpSpecConstant %uint 5; %Bytes = OpTypeArray %byte %length
        %data = OpSpecConstantDataKHR %Bytes 0x44332211 0xffffff55; %to_bytes = OpTypePointer Private %Bytes
        %to_byte = OpTypePointer Private %byte; %table = OpVariable %to_bytes Private %data";
    let code = "LOAD; %at = OpAccessChain %to_byte %table %first; %found = OpLoad %byte %at
        %result = OpUConvert %uint %found; STORE";
    let ids = "OpDecorate %length SpecId 0; OpDecorate %data SpecId 1";
    let with = |options: &Options| assembled("Int8 ConstantDataKHR", ids, declarations, code, options);
    for (index, byte) in [(0, 0x11), (3, 0x44), (4, 0x55)] {
        assert_leaves(&with(&Options::new()), &[index], 1, &[byte]);
    }
    let data = [&7u32.to_ne_bytes()[..], b"example"].concat();
    assert_leaves(
        &with(&Options::new().specialization_data([(0, 0, 4), (1, 4, 7)], &data)),
        &[5],
        1,
        &[b'l'.into()],
    );
}

#[test]
fn an_abort_lays_its_message_out_and_ends_the_invocation() {
    let offsets = "OpMemberDecorate %Message 0 Offset 0; OpMemberDecorate %Message 1 Offset 2
        OpMemberDecorate %Message 2 Offset 8";
    let declarations =
        "%byte = OpTypeInt 8 0; %short = OpTypeInt 16 0; %Message = OpTypeStruct %byte %short %uint
        %b = OpConstant %byte 0x12; %s = OpConstant %short 0x3456";
    let code = "LOAD; %message = OpCompositeConstruct %Message %b %s %first; OpAbortKHR %Message %message";
    let shader = assembled("Int8 Int16 AbortKHR", offsets, declarations, code, &Options::new());
    for form in [after("target=minimal,finalize", &shader), shader] {
        let outputs = run(&form, &with_words(&[77, 0]).0);
        let [event] = outputs.events().collect::<Vec<_>>()[..] else { panic!("one event is expected") };
        let message = Vec::from_iter(event.operands().map(|word| word.unwrap().bits(0)));
        assert_eq!((event.op(), message), (IntrinsicOp::ABORT, vec![0x3456_0012, 0, 77]));
    }
}

/// Each of 32 invocations holds 8 elements of a 16 x 16 matrix.
#[test]
fn the_length_of_a_matrix_can_be_a_specialization_constant() {
    let declarations = "%subgroup = OpConstant %uint 3; %side = OpConstant %uint 16
        %Matrix = OpTypeCooperativeMatrixKHR %float %subgroup %side %side %zero
        %held = OpSpecConstantOp %uint CooperativeMatrixLengthKHR %Matrix; %result = OpSpecConstantOp %uint IAdd %held %side";
    assert_leaves(
        &assembled("CooperativeMatrixKHR", "", declarations, "STORE", &Options::new()),
        &[],
        1,
        &[24],
    );
}

#[test]
fn packed_primitive_indices_start_at_the_lowest_byte() {
    let source = "layout(local_size_x = 1) in; layout(triangles, max_vertices = 8, max_primitives = 3) out;
        layout(binding = 0) buffer Words { uint words[]; };
        void main() {
            writePackedPrimitiveIndices4x8NV(4, words[0]);
            for (int i = 0; i < 4; i++) words[1 + i] = gl_PrimitiveIndicesNV[4 + i];
        }";
    assert_leaves(&glsl("mesh", "NV_mesh_shader", source), &[0x0701_0502], 1, &[2, 5, 1, 7]);
}
