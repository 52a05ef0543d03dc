//! The table of captured outputs. The expected offsets follow Vulkan's rule that the parts of an output are tightly
//! packed, with each 64-bit number at a multiple of 8.

use spirv2nir::nir::Shader;
use spirv2nir::nir::analysis::TransformFeedback;

use crate::{after, assert_survives, compile, emit, translate};

/// Each row as `buffer+offset/stride stream slot[element].component:components`.
fn table(shader: &Shader) -> Vec<String> {
    let table = TransformFeedback::new(shader).unwrap();
    let rows = table.outputs().map(|it| {
        let place = format!("{}[{}].{}:{}", it.slot(), it.element(), it.component(), it.components());
        format!("{}+{}/{} {} {place}", it.buffer(), it.offset(), it.stride(), it.stream())
    });
    rows.collect()
}

#[track_caller]
fn check(stage: &str, source: &str, expected: &[&str]) {
    let words = compile(stage, source);
    assert_eq!(table(&translate(&words)), expected);
    assert_survives("the table", &words, |shader| table(shader) == expected);
    let lowered = after("target=minimal,finalize", &translate(&words));
    assert_eq!(table(&lowered), expected);
    assert_eq!(table(&translate(&emit(&lowered))), expected);
}

#[test]
fn arrays_matrices_and_doubles_are_tightly_packed() {
    let source = "layout(location = 0, component = 1, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 96) out vec2 list[2];
        layout(location = 2, xfb_buffer = 1, xfb_offset = 24) out dvec3 wide;
        layout(location = 4, xfb_buffer = 1, xfb_offset = 48) out mat2x3 matrix;
        layout(location = 6, xfb_buffer = 1) out vec4 uncaptured;
        void main() { wide = dvec3(1); uncaptured = vec4(2); }";
    let expected = [
        "1+4/96 0 location0[0].1:2",
        "1+12/96 0 location1[0].1:2",
        "1+24/96 0 location2[0].0:4",
        "1+40/96 0 location3[0].0:2",
        "1+48/96 0 location4[0].0:3",
        "1+60/96 0 location5[0].0:3",
    ];
    check("vert", source, &expected);
}

#[test]
fn a_block_captures_the_members_that_have_offsets() {
    let source = "struct Pair { float narrow; double wide; };
        layout(location = 1, xfb_buffer = 2, xfb_stride = 64) out Block {
            vec4 skipped;
            layout(xfb_offset = 8) Pair pairs[2];
            layout(xfb_offset = 0) int first;
        };
        void main() { first = 1; }";
    let expected = [
        "2+0/64 0 location6[0].0:1",
        "2+8/64 0 location2[0].0:1",
        "2+16/64 0 location3[0].0:2",
        "2+24/64 0 location4[0].0:1",
        "2+32/64 0 location5[0].0:2",
    ];
    check("vert", source, &expected);
}

#[test]
fn each_block_of_an_array_has_its_own_buffer() {
    let source =
        "layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out Block { float x; vec2 y; } blocks[2];
        void main() { blocks[1].x = 1; }";
    let expected = [
        "1+0/12 0 location0[0].0:1",
        "1+4/12 0 location1[0].0:2",
        "2+0/12 0 location2[0].0:1",
        "2+4/12 0 location3[0].0:2",
    ];
    check("vert", source, &expected);
}

#[test]
fn built_ins_are_captured_by_element_and_with_their_stream() {
    let source = "layout(points) in; layout(points, max_vertices = 1) out;
        layout(xfb_buffer = 0) out gl_PerVertex {
            layout(xfb_offset = 0) vec4 gl_Position;
            layout(xfb_offset = 16) float gl_ClipDistance[2];
            layout(xfb_offset = 24) float gl_CullDistance[1];
        };
        layout(location = 0, stream = 2, xfb_buffer = 3, xfb_offset = 0) out int id;
        void main() { gl_ClipDistance[1] = 1; gl_CullDistance[0] = 2; EmitStreamVertex(0); }";
    let mut expected = [
        "0+0/28 0 position[0].0:4",
        "0+16/28 0 clip_distance[0].0:1",
        "0+20/28 0 clip_distance[1].0:1",
        "0+24/28 0 cull_distance[0].0:1",
        "3+0/4 2 location0[0].0:1",
    ];
    check("geom", source, &expected);
    expected[3] = "0+24/28 0 clip_distance[2].0:1";
    assert_eq!(table(&after("target=desktop,finalize", &translate(&compile("geom", source)))), expected);
}

#[test]
fn an_output_of_absurd_length_has_no_table() {
    let text = "shader: vs\nflags: transform_feedback\n\
        decl_var shader_out float[4000000000] all (location=0, offset=0, xfb_buffer=0)\nimpl main {\n}";
    assert_eq!(TransformFeedback::new(&testkit::parse_ir(text).unwrap()), None);
}
