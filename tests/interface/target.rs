//! The lowerings of inputs and outputs to a target keep what a shader computes, declares and captures.

use nir_interpreter::{Comparison, Inputs, Interpreter, Outputs, Verdict};
use spirv2nir::nir::analysis::{ShaderInfo, Usage};
use spirv2nir::nir::{BuiltIn, IntrinsicOp, Shader, Slot, passes};

use crate::{after, assemble, compile, emit, intrinsics, preamble, translate};

const LAYER: Slot = Slot::BuiltIn(BuiltIn::Layer);

#[track_caller]
fn assert_same(original: &Shader, changed: &Shader) {
    let verdict = Comparison::new().with_trials(8).compare(original, changed);
    assert!(matches!(verdict, Verdict::Same), "{verdict:?}\n{changed}");
}

/// Each input that is read and each output that is written.
fn used(shader: &Shader) -> Vec<(Option<Slot>, u32)> {
    let info = ShaderInfo::new(shader);
    let inputs = info.inputs().filter(|input| input.usage().contains(Usage::READ));
    let outputs = info.outputs().filter(|output| output.usage().contains(Usage::WRITE));
    inputs.chain(outputs).map(|varying| (varying.slot(), varying.component())).collect()
}

/// Checks the result of each preset and the module that the back end makes of it. `passes` must all change the shader.
#[track_caller]
fn check(words: &[u32], passes: &[&str]) {
    let (original, mut changed_by) = (translate(words), Vec::new());
    for list in ["target=minimal,finalize", "target=desktop,finalize"] {
        let mut shader = original.clone();
        let mut note = |step: passes::Step<'_>| {
            changed_by.extend(step.progress().then_some(step.name()));
            std::ops::ControlFlow::Continue(())
        };
        passes::run_with(&mut shader, list, &passes::Options::new(), &mut note).unwrap();
        shader.validate().unwrap();
        assert_same(&original, &shader);
        assert_eq!(used(&shader), used(&after("optimize", &original)), "{shader}");
        if list.contains("minimal") {
            let output = emit(&shader);
            testkit::validate(&output).unwrap();
            assert_same(&original, &translate(&output));
        }
    }
    assert!(passes.iter().all(|pass| changed_by.contains(pass)), "{changed_by:?}");
}

#[test]
fn vertex_outputs_are_indexed_and_read_back() {
    let source = "struct Item { vec2 weight; int id; dvec3 wide; };
        layout(location = 0) in int i;
        layout(location = 1) in dvec3 far[2];
        layout(location = 5) in mat2 turns[2];
        layout(location = 0) flat out Item items[2];
        layout(location = 8) out float low;
        layout(location = 8, component = 1) out vec2 high;
        out float gl_ClipDistance[2], gl_CullDistance[3];
        invariant gl_Position;
        void main() {
            items[0] = items[1] = Item(vec2(1), 2, dvec3(3));
            items[i & 1].wide = far[i >> 1 & 1];
            items[i >> 1 & 1].id += 5;
            low = 1; high = turns[i & 1][1];
            gl_Position = vec4(items[i & 1].id);
            gl_Position[i & 3] = low;
            gl_ClipDistance[1] = 4; gl_CullDistance[uint(i) % 3] = 6;
            if (i > 2) return;
            gl_Position.y = -gl_Position.y;
        }";
    check(
        &compile("vert", source),
        &["write-outputs-once", "lower-io-indexing", "lower-io-64", "merge-distances"],
    );
}

#[test]
fn fragments_interpolate_indexed_inputs() {
    let source = "layout(location = 0) in vec2 list[3];
        layout(location = 3) flat in uint i;
        layout(location = 4) flat in dvec4 wide;
        layout(location = 0) out vec4 colours[2];
        in float gl_ClipDistance[1], gl_CullDistance[2];
        void main() {
            colours[i & 1] = vec4(interpolateAtOffset(list[i % 3], vec2(0.25)), wide.w, gl_CullDistance[i & 1]);
            gl_FragDepth = gl_ClipDistance[0];
            if (i == 3) discard;
            gl_SampleMask[0] = int(i);
        }";
    check(
        &compile("frag", source),
        &["write-outputs-once", "lower-io-indexing", "lower-io-64", "merge-distances"],
    );
}

#[test]
fn vertices_take_the_outputs_of_their_stream() {
    let source = "#extension GL_EXT_control_flow_attributes : require
        layout(lines) in; layout(points, max_vertices = 6) out;
        layout(location = 0) in ivec2 given[][2];
        layout(location = 0, stream = 0) out int first;
        layout(location = 1, stream = 1) out Second { double wide; int list[2]; };
        void main() {
            [[dont_unroll]] for (int i = 0; i < (given[0][0].x & 1) + 1; i++) {
                first = given[i][1 - i].y; wide = 2; list[i] = first;
                EmitStreamVertex(1);
                first = i; wide = 3;
                EmitStreamVertex(0);
            }
        }";
    check(&compile("geom", source), &["write-outputs-once", "lower-io-indexing", "lower-io-64"]);
}

#[test]
fn a_patch_still_shares_its_outputs() {
    let source = "layout(vertices = 3) out;
        layout(location = 0) in dvec2 given[][2];
        layout(location = 0) out dvec2 passed[];
        layout(location = 1) patch out int list[3];
        void main() {
            list[gl_InvocationID] = gl_InvocationID + 1;
            passed[gl_InvocationID] = given[gl_InvocationID][gl_InvocationID & 1];
            barrier();
            gl_TessLevelOuter[gl_InvocationID] = list[2 - gl_InvocationID];
        }";
    check(&compile("tesc", source), &["lower-io-indexing", "lower-io-64"]);
}

#[test]
fn a_mesh_initializes_only_what_it_has() {
    let text = preamble("MeshEXT", "", "%vertex %primitive", "LocalSize 2 1 1")
        + "
        OpDecorate %vertex Location 0
        OpDecorate %primitive Location 1
        OpDecorate %primitive PerPrimitiveEXT
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %three = OpConstant %uint 3
        %array = OpTypeArray %uint %three
        %pointer = OpTypePointer Output %array
        %rising = OpConstantComposite %array %one %two %three
        %zeros = OpConstantNull %array
        %vertex = OpVariable %pointer Output %rising
        %primitive = OpVariable %pointer Output %zeros
        %main = OpFunction %void None %signature
        %start = OpLabel
        OpSetMeshOutputsEXT %two %one
        OpReturn
        OpFunctionEnd";
    let words = assemble(&text);
    check(&words, &["lower-io"]);
    let lowered = after("lower-io", &translate(&words));
    let outputs = run(&lowered, &Inputs::new());
    let each = |location| [0, 1, 2].map(|index| outputs.output(index, Slot::Location(location), 0)[0]);
    assert_eq!([each(0), each(1)], [[Some(1), Some(2), None], [Some(0), None, None]]);
}

#[test]
fn ids_and_indices_follow_from_each_other() {
    for [x, y, z] in [[1, 1, 1], [5, 1, 1], [1, 3, 1], [3, 1, 2], [1, 2, 3], [3, 2, 5]] {
        let source = format!(
            "layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;
            layout(binding = 0) buffer Ids {{ uvec4 ids[]; }};
            void main() {{ ids[gl_LocalInvocationIndex] = uvec4(gl_LocalInvocationID, gl_GlobalInvocationID.y); }}"
        );
        let original = translate(&compile("comp", &source));
        for features in ["local-id", "local-index"] {
            assert_same(&original, &after(&format!("io-features={features},finalize"), &original));
        }
    }
}

fn run(shader: &Shader, inputs: &Inputs) -> Outputs {
    Interpreter::new(shader).unwrap().run(inputs).unwrap()
}

/// A shader for the views 1, 2 and 5, which are drawn as instances.
fn instanced(stage: &str, source: &str) -> Shader {
    let words = compile(stage, &format!("#extension GL_EXT_multiview : require\n{source}"));
    // A second run must not divide the instance again.
    after("io-features=local-id,view-mask=38,finalize,finalize", &translate(&words))
}

#[test]
fn each_instance_is_drawn_once_for_each_view() {
    let shader = instanced(
        "vert",
        "layout(location = 0) out ivec2 o; void main() { o = ivec2(gl_InstanceIndex, gl_ViewIndex); }",
    );
    let expected = [(10, 1), (10, 2), (10, 5), (11, 1), (11, 2), (11, 5), (12, 1)];
    for (drawn, (instance, view)) in (10..).zip(expected) {
        let mut inputs = Inputs::new();
        inputs.set_input(0, Slot::BuiltIn(BuiltIn::BaseInstance), &[10]);
        inputs.set_input(0, Slot::BuiltIn(BuiltIn::InstanceIndex), &[drawn]);
        let outputs = run(&shader, &inputs);
        assert_eq!(outputs.output(0, Slot::Location(0), 0)[..2], [Some(instance), Some(view)]);
        assert_eq!(outputs.output(0, LAYER, 0)[0], Some(view));
    }
}

#[test]
fn later_stages_pass_the_view_on() {
    let stages = [
        (
            "tesc",
            "layout(vertices = 2) out; layout(location = 0) out int o[];",
            "o[gl_InvocationID] = gl_ViewIndex;",
        ),
        ("tese", "layout(quads) in; layout(location = 0) out int o;", "o = gl_ViewIndex;"),
        (
            "geom",
            "layout(points) in; layout(points, max_vertices = 2) out; layout(location = 0) out int o;",
            "o = gl_ViewIndex; EmitVertex(); o = gl_ViewIndex; EmitVertex();",
        ),
    ];
    for (stage, declarations, code) in stages {
        let shader = instanced(stage, &format!("{declarations} void main() {{ {code} }}"));
        let mut inputs = Inputs::new();
        inputs.set_invocations(2);
        inputs.set_input(0, LAYER, &[5]);
        let outputs = run(&shader, &inputs);
        let found = [LAYER, Slot::Location(0)].map(|slot| outputs.output(1, slot, 0)[0]);
        assert_eq!(found, [Some(5); 2], "{shader}");
        assert!(intrinsics(&shader).all(|load| load.op() != IntrinsicOp::LOAD_OUTPUT));
    }
}
