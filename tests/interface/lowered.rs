//! How the back end joins lowered accesses with the variables that a driver's pass may have left behind.

use spirv2nir::nir::{IntrinsicOp, Mode, Qualifiers, Shader, Slot, index};

use crate::{after, compile, emit_text, translate};

fn lowered(stage: &str, source: &str) -> Shader {
    after("lower-all", &translate(&compile(stage, source)))
}

fn remove_interface(shader: &mut Shader) {
    let all =
        shader.variables().filter(|(_, found)| matches!(found.mode(), Mode::ShaderIn | Mode::ShaderOut));
    for id in all.map(|(id, _)| id).collect::<Vec<_>>() {
        shader.remove_variable(id);
    }
}

/// Sets an index of each intrinsic with this op.
fn set_index<I: index::Index<Value: Copy> + Copy>(
    shader: &mut Shader,
    op: IntrinsicOp,
    index: I,
    value: I::Value,
) {
    shader.builder(shader.entry_point().unwrap()).for_each(|b, instr| {
        let is_chosen = b.as_intrinsic(instr).is_some_and(|found| found.op() == op);
        if is_chosen {
            b.set_index(instr, index, value);
        }
        is_chosen
    });
}

const COPY: &str = "layout(location = 2) centroid in vec2 source;
    layout(location = 1) out vec2 target;
    void main() { target = source; }";

#[test]
fn without_variables_each_component_gets_one() {
    let mut shader = lowered("frag", COPY);
    remove_interface(&mut shader);
    let text = emit_text(&shader);
    let counts =
        ["Location 1", "Location 2", "Component 1", "Centroid"].map(|wanted| text.matches(wanted).count());
    assert_eq!(counts, [2; 4], "{text}");
}

#[test]
fn an_indexed_array_without_a_variable_reaches_each_location() {
    let source = "layout(location = 0) out float values[3];
        void main() { values[0] = 1; values[gl_VertexIndex] = 2; gl_ClipDistance[1] = 3; }";
    let mut shader = lowered("vert", source);
    remove_interface(&mut shader);
    let text = emit_text(&shader);
    assert_eq!((text.matches("Location").count(), text.matches("OpStore").count()), (3, 5), "{text}");
}

#[test]
fn an_access_follows_its_slot() {
    let mut shader = lowered("frag", COPY);
    set_index(&mut shader, IntrinsicOp::STORE_OUTPUT, index::Slot, Slot::Location(4));
    let text = emit_text(&shader);
    assert!(text.contains("Location 4") && !text.contains("OpStore %target"), "{text}");
}

#[test]
fn the_qualifiers_of_an_access_overrule_its_variable() {
    let mut shader = lowered("frag", COPY);
    set_index(
        &mut shader,
        IntrinsicOp::LOAD_INTERPOLATED_INPUT,
        index::Qualifiers,
        Qualifiers::NO_PERSPECTIVE,
    );
    let text = emit_text(&shader);
    assert!(text.contains("NoPerspective") && !text.contains("%source"), "{text}");
}

#[test]
fn sample_shading_outlives_its_variable() {
    let mut shader = lowered("frag", "void main() { gl_SamplePosition; }");
    remove_interface(&mut shader);
    assert!(emit_text(&shader).contains("BuiltIn SampleId"));
}

/// The text of the back end's output for one of the file tests, after `lower-all`.
fn round_trip(file: &str) -> String {
    let path = testkit::repository().join("tests/files/lowering").join(file);
    let text = std::fs::read_to_string(path).unwrap();
    let words = match file.ends_with(".vert") {
        true => testkit::compile_glsl(&text, "vert", "vulkan1.3").unwrap(),
        false => crate::assemble(&text),
    };
    emit_text(&after("lower-all", &translate(&words)))
}

#[test]
fn the_output_keeps_captures_and_interpolation() {
    let expected: [(&str, &[&str]); 5] = [
        ("captured-position.spvasm", &["0 BuiltIn Position", "0 Offset 0", "XfbBuffer 0", "XfbStride 16"]),
        ("captured-but-unwritten.vert", &["%idle XfbBuffer 0", "%idle XfbStride 4", "%busy XfbBuffer 1"]),
        ("sample-id-unused.spvasm", &["BuiltIn SampleId"]),
        ("barycentrics-with-qualifier.spvasm", &[" Centroid\n", " Sample\n"]),
        ("interpolate-barycentrics.spvasm", &["InterpolateAtCentroid"]),
    ];
    for (file, lines) in expected {
        let text = round_trip(file);
        assert!(lines.iter().all(|line| text.contains(line)), "{file}:\n{text}");
    }
}

#[test]
fn an_index_into_an_array_of_structs_reaches_only_its_member() {
    let text = round_trip("indexed-mixed-varyings.spvasm");
    let chains = text.lines().filter(|line| line.contains("OpAccessChain"));
    // Each ends with the element and the member.
    let ends: Vec<_> = chains.filter_map(|line| line.split_once(" %uint_0 ")).map(|(_, end)| end).collect();
    assert_eq!(ends, ["%uint_1 %uint_0", "%uint_0 %uint_1", "%uint_1 %uint_1"], "{text}");
}

#[test]
fn built_ins_are_interpolated_at_samples_and_offsets() {
    let source = "#extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 0) out vec3 colour;
        void main() {
            colour = interpolateAtSample(gl_BaryCoordEXT, 1) + interpolateAtOffset(gl_BaryCoordNoPerspEXT, vec2(0.25));
            colour.x += interpolateAtCentroid(gl_BaryCoordEXT.y) + gl_BaryCoordEXT.z;
        }";
    let text = emit_text(&lowered("frag", source));
    for call in
        ["AtSample %gl_BaryCoordEXT", "AtOffset %gl_BaryCoordNoPerspEXT", "AtCentroid %gl_BaryCoordEXT"]
    {
        assert!(text.contains(call), "{text}");
    }
}
