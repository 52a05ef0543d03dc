//! Linking between stages. The interpreter runs the linked stages one after another, and the back end must accept each.

use nir_interpreter::{Inputs, Interpreter, Outputs};
use spirv2nir::nir::analysis::{ShaderInfo, TransformFeedback};
use spirv2nir::nir::passes::{self, ErrorKind};
use spirv2nir::nir::{AluFlags, AluOp, BuiltIn, Qualifiers, Shader, Slot};

use crate::{compile, emit_text, translate};

/// At the one pixel of the viewport, the corners of this triangle have the weights 1/2, 1/4 and 1/4.
const CORNERS: &str = "gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);";

/// A vertex shader whose input `x` is 4, 8 and 16 at the corners, and so 8 at the pixel.
fn vertex(outputs: &str, code: &str) -> (&'static str, String) {
    ("vert", format!("layout(location = 0) in float x; {outputs} void main() {{ {CORNERS} {code} }}"))
}

fn fragment(inputs: &str, color: &str) -> (&'static str, String) {
    ("frag", format!("{inputs} layout(location = 0) out vec4 color; void main() {{ color = {color}; }}"))
}

/// The linked stages, and how many components of varyings they had before and have now.
fn link<const N: usize>(sources: [(&str, String); N]) -> ([Shader; N], (u32, u32)) {
    let mut stages = sources.map(|(stage, source)| translate(&compile(stage, &source)));
    let counts = passes::link_stages(&mut stages.each_mut(), &passes::Options::new()).unwrap();
    for shader in &stages {
        shader.validate().unwrap();
        emit_text(shader);
    }
    (stages, (counts.before(), counts.after()))
}

/// Runs the stages on three vertices, and gives the outputs of the last.
fn run(stages: &[Shader]) -> Outputs {
    let mut outputs: Option<Outputs> = None;
    for shader in stages {
        let mut inputs = Inputs::new();
        inputs.set_invocations(3);
        inputs.set_viewport(1, 1);
        for vertex in 0..3 {
            match &outputs {
                Some(earlier) => inputs.set_vertex(vertex, earlier, vertex),
                None => inputs.set_input(vertex, Slot::Location(0), &[((4 << vertex) as f32).to_bits()]),
            }
        }
        outputs = Some(Interpreter::new(shader).unwrap().run(&inputs).unwrap());
    }
    outputs.unwrap()
}

#[track_caller]
fn assert_gives(stages: &[Shader], slot: Slot, expected: [f32; 4]) {
    assert_eq!(run(stages).output(0, slot, 0).map(|bits| bits.map(f32::from_bits)), expected.map(Some));
}

fn locations_read(shader: &Shader) -> Vec<u16> {
    let slots = ShaderInfo::new(shader).inputs().filter_map(|input| input.slot()).collect::<Vec<_>>();
    slots
        .into_iter()
        .filter_map(|slot| if let Slot::Location(location) = slot { Some(location) } else { None })
        .collect()
}

#[test]
fn unread_constant_and_duplicate_components_go_and_the_rest_is_packed() {
    let varyings = |mode| {
        format!(
            "layout(location = 2) {mode} vec4 a; layout(location = 5) {mode} vec2 b; layout(location = 6) {mode} vec3 c;"
        )
    };
    let (stages, counts) = link([
        vertex(&varyings("out"), "a = vec4(x, 7, x * x, x); b = vec2(x * 3, x + 1); c = vec3(sin(x));"),
        fragment(&varyings("in"), "vec4(a.x, a.y, a.w, b.y)"),
    ]);
    assert_eq!((counts, locations_read(&stages[1])), ((9, 2), vec![0]));
    assert!(!stages[0].to_string().contains("fsin"));
    assert_gives(&stages, Slot::Location(0), [8.0, 7.0, 8.0, 9.0]);
}

#[test]
fn equal_values_with_different_interpolation_stay_apart() {
    let varyings = |mode| {
        format!(
            "layout(location = 0) {mode} float a; layout(location = 1) flat {mode} float b; layout(location = 2) flat {mode} int c;"
        )
    };
    let (stages, counts) = link([
        vertex(&varyings("out"), "a = b = x; c = int(x) + 1;"),
        fragment(&varyings("in"), "vec4(a, b, c, 0)"),
    ]);
    // The flat float and the flat integer share a location.
    assert_eq!((counts, locations_read(&stages[1])), ((3, 3), vec![0, 1]));
    assert_gives(&stages, Slot::Location(0), [8.0, 4.0, 5.0, 0.0]);
}

#[test]
fn a_value_that_only_one_path_stores_is_no_constant_or_duplicate() {
    let varyings = |mode| format!("layout(location = 0) {mode} vec3 a;");
    let code = "a = vec3(2, x, x); if (x > 5) a.xz = vec2(6, 0);";
    let (stages, counts) = link([vertex(&varyings("out"), code), fragment(&varyings("in"), "vec4(a, 0)")]);
    assert_eq!(counts, (3, 3));
    assert_gives(&stages, Slot::Location(0), [4.0, 8.0, 2.0, 0.0]);
}

#[test]
fn an_indexed_array_stays_where_it_is() {
    let varyings = |mode| {
        format!("layout(location = 0) {mode} float list[2]; layout(location = 7) flat {mode} int index;")
    };
    let code = "list[0] = 1; list[1] = x; index = int(x) / 4;";
    let (stages, _) = link([vertex(&varyings("out"), code), fragment(&varyings("in"), "vec4(list[index])")]);
    assert_gives(&stages, Slot::Location(0), [8.0; 4]);
}

#[test]
fn what_transform_feedback_captures_stays_where_it_is() {
    let outputs = "layout(location = 3, xfb_buffer = 0, xfb_offset = 0) out vec2 captured; layout(location = 4) out float other;";
    let (stages, counts) = link([
        vertex(outputs, "captured = vec2(x, 3); other = x;"),
        fragment("layout(location = 3) in vec2 captured;", "vec4(captured.y)"),
    ]);
    // The other output gives the buffer's stride too, so it stays declared.
    assert_eq!((counts, run(&stages[..1]).output(0, Slot::Location(4), 0)[0]), ((3, 3), None));
    let table = TransformFeedback::new(&stages[0]).unwrap();
    assert_eq!(
        Vec::from_iter(table.outputs().map(|it| (it.slot(), it.components()))),
        [(Slot::Location(3), 2)]
    );
    assert_eq!(
        run(&stages[..1]).output(0, Slot::Location(3), 0)[..2],
        [4.0f32, 3.0].map(|it| Some(it.to_bits()))
    );
    assert_gives(&stages, Slot::Location(0), [3.0; 4]);
}

#[test]
fn an_invariant_output_stays_invariant_and_gets_no_constant_folded_into_it() {
    let geometry =
        "layout(points) in; layout(points, max_vertices = 1) out; layout(location = 1) in float a[];
        invariant gl_Position; void main() { gl_Position = vec4(sin(a[0])); EmitVertex(); }";
    let (stages, counts) =
        link([vertex("layout(location = 1) invariant out float a;", "a = 0.5;"), ("geom", geometry.into())]);
    assert_eq!(counts, (1, 1));
    assert!(stages[1].to_string().contains("fsin"));
    let info = ShaderInfo::new(&stages[0]);
    assert!(info.outputs().any(|it| it.slot() == Some(Slot::Location(0)) && it.qualifiers().contains(Qualifiers::INVARIANT)));
}

#[test]
fn tessellation_keeps_what_its_control_stage_reads_back_and_passes_a_constant_through() {
    let control = "layout(vertices = 3) out; layout(location = 0) in vec3 a[];
        layout(location = 1) out vec3 b[]; layout(location = 2) out float own[]; layout(location = 3) patch out vec2 sums;
        #define id gl_InvocationID
        void main() { b[id] = a[id]; own[id] = a[id].x * 2; barrier(); sums = vec2(own[0] + own[1] + own[2], own[1]); }";
    let evaluation =
        "layout(triangles) in; layout(location = 1) in vec3 b[]; layout(location = 3) patch in vec2 sums;
        void main() { gl_Position = vec4(b[2].x, b[1].y, sums.x, 1); }";
    let (stages, counts) = link([
        vertex("layout(location = 0) out vec3 a;", "a = vec3(x, 5, -x);"),
        ("tesc", control.into()),
        ("tese", evaluation.into()),
    ]);
    // Left are `a.x`, then `b.x`, `own` and `sums.x`.
    assert_eq!(counts, (9, 4));
    assert_gives(&stages, Slot::BuiltIn(BuiltIn::Position), [16.0, 5.0, 56.0, 1.0]);
}

#[test]
fn a_mesh_shader_packs_vertices_and_primitives_apart() {
    let extension = "#extension GL_EXT_mesh_shader : require\n";
    let mesh = format!(
        "{extension}layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 3) out;
        layout(location = 2) flat out vec2 a[]; layout(location = 5) perprimitiveEXT out vec4 b[];
        void main() {{ uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(3, 3); a[i] = vec2(i + 1, i); b[i] = vec4(9, i + 2, i, i); }}"
    );
    let inputs = format!(
        "{extension}layout(location = 2) flat in vec2 a; layout(location = 5) perprimitiveEXT in vec4 b;"
    );
    let (stages, counts) = link([fragment(&inputs, "vec4(a.x, b.xy, 0)"), ("mesh", mesh)]);
    assert_eq!((counts, locations_read(&stages[0])), ((6, 2), vec![0, 1]));
    let outputs = run(&stages[1..]);
    let values = [0, 1].map(|location| outputs.output(2, Slot::Location(location), 0)[0].map(f32::from_bits));
    assert_eq!(values, [Some(3.0), Some(4.0)]);
}

#[test]
fn a_sum_that_is_compared_with_a_forwarded_constant_becomes_exact() {
    let inputs = "layout(location = 0) flat in float limit; layout(location = 1) in float y;";
    let (stages, _) = link([
        vertex(
            "layout(location = 0) flat out float limit; layout(location = 1) out float y;",
            "limit = 39.0; y = x;",
        ),
        fragment(inputs, "vec4(y + 31.0 == limit ? 1.0 : 0.0, y * 3.0, 0, 0)"),
    ]);
    let body = stages[1].entry_body().unwrap();
    let exact = body
        .instrs()
        .filter_map(|instr| body.as_alu(instr))
        .filter(|alu| alu.flags().contains(AluFlags::EXACT));
    assert!(exact.map(|alu| alu.op()).eq([AluOp::FADD]));
    assert_gives(&stages, Slot::Location(0), [1.0, 24.0, 0.0, 0.0]);
}

#[test]
fn stages_that_make_no_pipeline_are_refused_and_unchanged() {
    let (_, source) = vertex("", "");
    let mut stages = [(); 2].map(|()| translate(&compile("vert", &source)));
    let before = stages[0].to_string();
    let error = passes::link_stages(&mut stages.each_mut(), &passes::Options::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("cannot follow"), "{error}");
    assert_eq!(stages[0].to_string(), before);
}
