//! `--run` on the graphics stages: their inputs and outputs.

use super::*;

/// The output of a run, which lowering must not change.
#[track_caller]
fn output_of(flags: &str, shader: &[u8]) -> String {
    let output = run_on(&format!("--run {flags}"), shader).output();
    assert_eq!(run_on(&format!("--passes optimize,lower-all --run {flags}"), shader).output(), output);
    output
}

#[test]
fn inputs_are_converted_to_their_types_for_each_vertex() {
    let shader = glsl(
        "vert",
        "layout(location = 0) in vec4 p; layout(location = 1) in mat2 m; layout(location = 3) in int i;
        layout(location = 0) out vec2 v; layout(location = 1) out ivec2 n; layout(location = 2) out dvec3 d;
        void main() { gl_Position = p; v = m * p.xy; n.x = i + gl_InstanceIndex; d = dvec3(p.xyw); }",
    );
    let expected = "\
        vertex 0 location 0: 7.0 10.0\nvertex 0 location 1: -3 undefined\n\
        vertex 0 location 2: 1.0 2.0 1.0\nvertex 0 position: 1.0 2.0 0.0 1.0\n\
        vertex 1 location 0: 0.5 1.0\nvertex 1 location 1: -3 undefined\n\
        vertex 1 location 2: 0.5 0.0 1.0\nvertex 1 position: 0.5 0.0 0.0 1.0\n";
    let flags = "--input 0=1,2/0.5 --input 1=1,2,3,4 --input 3=-5 --input instance_index=2";
    assert_eq!(output_of(flags, &shader), expected);
    run_on("--run --input 7=1", &shader).assert_fails(1, &["no input 7", "0, 1, 2, 3, instance_index"]);
    run_on("--run --input 3=1,2", &shader).assert_fails(1, &["2 values, and it takes 1"]);
    run_on("--run --input 3=1.5", &shader).assert_fails(1, &["a value that is no int"]);
}

#[test]
fn a_fragment_input_that_is_not_set_runs_from_0_to_1() {
    let shader = glsl(
        "frag",
        "layout(location = 0) in vec2 uv; layout(location = 0) out vec2 color;
        void main() { color = uv; if (uv.x + uv.y > 1.25) discard; }",
    );
    let expected = "pixel 0,0 location 0: 0.25 0.25\npixel 1,0 location 0: 0.75 0.25\n\
        pixel 0,1 location 0: 0.25 0.75\npixel 1,1: discarded\n";
    assert_eq!(output_of("--viewport 2x2", &shader), expected);
    assert_eq!(output_of("--input 0=0.125,1", &shader), "pixel 0,0 location 0: 0.125 1.0\n");
    run_on("--run --viewport 2x2 --trace 0,1", &shader).assert_fails(0, &["// (0.25, 0.75)"]);
    run_on("--run --trace 0,1", &shader).assert_fails(1, &["outside the viewport"]);
}

#[test]
fn geometry_tessellation_and_mesh_shaders_show_their_vertices() {
    let geometry = glsl(
        "geom",
        "layout(lines) in; layout(points, max_vertices = 2) out;
        layout(location = 0) in float a[]; layout(location = 0) out float b;
        void main() { b = a[1]; EmitVertex(); b = a[0]; EmitVertex(); }",
    );
    assert_eq!(output_of("--input 0=3/4", &geometry), "vertex 0 location 0: 4.0\nvertex 1 location 0: 3.0\n");
    let control = glsl(
        "tesc",
        "layout(vertices = 2) out; layout(location = 0) out int id[]; layout(location = 1) patch out int p;
        void main() { id[gl_InvocationID] = gl_InvocationID + 5; if (gl_InvocationID == 0) p = 9; }",
    );
    assert_eq!(
        output_of("", &control),
        "vertex 0 location 0: 5\nvertex 1 location 0: 6\npatch location 1: 9\n"
    );
    let mesh = glsl(
        "mesh",
        "#extension GL_EXT_mesh_shader : require
        layout(lines, max_vertices = 4, max_primitives = 4) out; layout(location = 0) out int id[];
        void main() { SetMeshOutputsEXT(2, 1); id[0] = 7; id[1] = 8; gl_PrimitiveLineIndicesEXT[0] = uvec2(1, 0); }",
    );
    let expected = "invocation 0 set_mesh_outputs: 2 1\nvertex 0 location 0: 7\nvertex 1 location 0: 8\n\
        primitive 0 primitive_line_indices: 1 0\n";
    assert_eq!(output_of("", &mesh), expected);
}
