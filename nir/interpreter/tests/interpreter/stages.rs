//! The graphics stages: their inputs, outputs, built-ins and events.

use nir::Slot::{self, Location};
use nir::{BuiltIn, IntrinsicOp as Op, Mode};
use nir_interpreter::{Inputs, Outputs};

use crate::{UNDEFINED, WORDS, assert_floats, assert_words, bits, glsl, run_both, with_words};

const POSITION: Slot = Slot::BuiltIn(BuiltIn::Position);

#[track_caller]
fn assert_output(outputs: &Outputs, vertex: u32, slot: Slot, expected: &[f32]) {
    assert_floats(&outputs.output(vertex, slot, 0), expected, &format!("{slot} of vertex {vertex}"));
}

/// Each event's invocation and op, and all components of its operands.
pub fn events(outputs: &Outputs) -> Vec<(u32, Op, Vec<u32>)> {
    let mut events = Vec::new();
    for event in outputs.events() {
        let mut words = Vec::new();
        for operand in event.operands() {
            words.extend(operand.unwrap().components().map(|bits| bits as u32));
        }
        events.push((event.invocation(), event.op(), words));
    }
    events
}

fn set_floats<const N: usize>(inputs: &mut Inputs, slot: Slot, vertices: &[[f32; N]]) {
    for (vertex, floats) in (0..).zip(vertices) {
        inputs.set_input(vertex, slot, &bits(floats));
    }
}

#[test]
fn vertex_outputs_have_their_locations_and_components() {
    let source = "
        layout(location = 0) in mat2 matrix;
        layout(location = 2, component = 1) in float scale;
        layout(location = 3) in float unset;
        layout(location = 0, component = 2) out vec2 high;
        layout(location = 1) out Block { float list[2]; vec2 next; layout(location = 7) float far; } block;
        out float gl_ClipDistance[2];
        void main() {
            gl_Position = vec4(matrix[1], scale, gl_VertexIndex);
            gl_ClipDistance[1] = 5;
            high = matrix[0];
            block.list[gl_VertexIndex] = 6; block.next = vec2(7, unset); block.far = 8;
        }";
    let mut inputs = Inputs::new();
    inputs.set_invocations(2);
    inputs.set_input(1, Location(0), &bits(&[1.0, 2.0, 0.0, 0.0, 3.0, 4.0]));
    inputs.set_input(1, Location(2), &bits(&[0.0, 9.0]));
    for outputs in run_both(&glsl("vert", "", source), &inputs) {
        assert_output(&outputs, 0, POSITION, &[UNDEFINED, UNDEFINED, UNDEFINED, 0.0]);
        assert_output(&outputs, 1, POSITION, &[3.0, 4.0, 9.0, 1.0]);
        assert_output(&outputs, 1, Location(0), &[UNDEFINED, UNDEFINED, 1.0, 2.0]);
        assert_output(&outputs, 1, Location(1), &[UNDEFINED]);
        assert_output(&outputs, 1, Location(2), &[6.0]);
        assert_output(&outputs, 1, Location(3), &[7.0, UNDEFINED]);
        assert_output(&outputs, 1, Location(7), &[8.0]);
        assert_floats(&outputs.output(1, Slot::BuiltIn(BuiltIn::ClipDistance), 1), &[5.0], "the distance");
    }
}

#[test]
fn fragments_interpolate_what_vertices_wrote() {
    let varyings = "layout(location = 0) DIRECTION float correct;
        layout(location = 1) noperspective DIRECTION float affine;
        layout(location = 2) DIRECTION Block { flat float first; centroid float inner; } block;";
    let vertex = varyings.replace("DIRECTION", "out")
        + "void main() {
            gl_Position = vec4[](vec4(-1, -1, 0, 1), vec4(6, -2, 1, 2), vec4(-4, 12, 4, 4))[gl_VertexIndex];
            correct = affine = block.first = block.inner = float[](1, 12, 23)[gl_VertexIndex];
        }";
    let fragment = varyings.replace("DIRECTION", "in")
        + "layout(location = 0) out vec4 color[3];
        void main() {
            color[0] = vec4(correct, affine, block.first, block.inner);
            color[1] = gl_FragCoord;
            color[2] = vec4(gl_BaryCoordNoPerspEXT, interpolateAtOffset(affine, vec2(0.25, 0)));
            gl_FragDepth = 0.125;
        }";
    let fragment = glsl("frag", "EXT_fragment_shader_barycentric", &fragment);
    let mut inputs = Inputs::new();
    inputs.set_invocations(3);
    for vertices in run_both(&glsl("vert", "", &vertex), &inputs) {
        let mut inputs = Inputs::new();
        for index in 0..3 {
            inputs.set_vertex(index, &vertices, index);
        }
        // The corners lie at the pixels (0, 0), (2, 0) and (0, 2), so their weights are 1/2, 1/4 and 1/4. Divided by w
        // they are 8/16, 2/16 and 1/16, whose sum is 11/16.
        let correct = (8.0 * 1.0 + 2.0 * 12.0 + 23.0) / 11.0;
        for outputs in run_both(&fragment, &inputs) {
            assert_output(&outputs, 0, Location(0), &[correct, 9.25, 1.0, correct]);
            assert_output(&outputs, 0, Location(1), &[0.5, 0.5, 0.375, 11.0 / 16.0]);
            assert_output(&outputs, 0, Location(2), &[0.5, 0.25, 0.25, 9.25 + 11.0 / 8.0]);
            assert_output(&outputs, 0, Slot::BuiltIn(BuiltIn::FragDepth), &[0.125]);
        }
    }
}

/// All edges of these triangles run through the centres of pixels. `F` is a front face and `b` a back face.
#[test]
fn coverage_follows_the_top_left_rule() {
    let shader = glsl(
        "frag",
        "",
        "layout(location = 0) out uint front; void main() { front = uint(gl_FrontFacing); }",
    );
    for (corners, expected) in [
        ([[0.5, 0.5], [3.5, 0.5], [0.5, 3.5]], "bbb. bb.. b... ...."),
        ([[0.5, 0.5], [0.5, 3.5], [3.5, 0.5]], "FFF. FF.. F... ...."),
        ([[3.5, 0.5], [3.5, 3.5], [0.5, 3.5]], ".... ..b. .bb. ...."),
        ([[0.5, 0.5], [1.5, 1.5], [3.5, 3.5]], ".... .... .... ...."),
    ] {
        let mut inputs = Inputs::new();
        inputs.set_viewport(4, 4);
        set_floats(&mut inputs, POSITION, &corners.map(|[x, y]| [x / 2.0 - 1.0, y / 2.0 - 1.0, 0.0, 1.0]));
        for outputs in run_both(&shader, &inputs) {
            let pixel =
                |at| outputs.output(at, Location(0), 0)[0].map_or('.', |front| ['b', 'F'][front as usize]);
            let rows = [0, 4, 8, 12].map(|first| String::from_iter((first..first + 4).map(pixel)));
            assert_eq!(rows.join(" "), expected);
        }
    }
}

#[test]
fn helper_invocations_give_derivatives_and_write_nothing() {
    let main = "layout(location = 0) out vec4 color;
        void main() {
            float product = gl_FragCoord.x * gl_FragCoord.y;
            color = vec4(dFdxFine(product), dFdyFine(product), dFdxCoarse(product), dFdx(float(gl_HelperInvocation)));
            atomicAdd(words[0], 1);
        }";
    let (mut inputs, buffer) = with_words(&[0]);
    inputs.set_viewport(3, 2);
    for outputs in run_both(&glsl("frag", "", &format!("{WORDS} {main}")), &inputs) {
        assert_output(&outputs, 0, Location(0), &[0.5, 0.5, 0.5, 0.0]);
        assert_output(&outputs, 5, Location(0), &[1.5, 2.5, 0.5, 1.0]);
        assert_words(&outputs, buffer, &[6]);
    }
}

#[test]
fn a_demoted_invocation_serves_its_quad_and_a_terminated_one_does_not() {
    for (discard, expected) in [("demote", [1.0, 1.0]), ("terminateInvocation", [UNDEFINED; 2])] {
        let source = format!(
            "{WORDS} layout(location = 0) out vec2 color;
            void main() {{
                color = vec2(7);
                atomicAdd(words[0], 1);
                if (gl_FragCoord.x > 1) {discard};
                atomicAdd(words[1], 1);
                color = dFdxFine(vec2(gl_FragCoord.x, helperInvocationEXT()));
            }}"
        );
        let (mut inputs, buffer) = with_words(&[0; 2]);
        inputs.set_viewport(2, 1);
        let shader = glsl("frag", "EXT_demote_to_helper_invocation EXT_terminate_invocation", &source);
        for outputs in run_both(&shader, &inputs) {
            assert_output(&outputs, 0, Location(0), &expected);
            assert_output(&outputs, 1, Location(0), &[UNDEFINED; 2]);
            assert_words(&outputs, buffer, &[2, 1]);
            assert_eq!(events(&outputs), [(1, Op::DEMOTE, vec![])]);
        }
    }
}

#[test]
fn geometry_shaders_emit_to_streams() {
    let source = "
        layout(lines, invocations = 2) in;
        layout(points, max_vertices = 2) out;
        layout(location = 0) in float given[];
        layout(location = 0, stream = 0) out float first;
        layout(location = 1, stream = 1) out float second;
        void main() {
            first = given[gl_InvocationID]; EmitStreamVertex(0);
            second = gl_in[1].gl_Position.x; EmitStreamVertex(1); EndStreamPrimitive(1);
        }";
    let mut inputs = Inputs::new();
    set_floats(&mut inputs, Location(0), &[[3.0], [4.0]]);
    set_floats(&mut inputs, POSITION, &[[5.0], [6.0]]);
    for outputs in run_both(&glsl("geom", "", source), &inputs) {
        let of_invocation = |at| {
            let emit = |stream| (at, Op::EMIT_VERTEX, vec![stream, 2 * at + stream]);
            [emit(0), emit(1), (at, Op::END_PRIMITIVE, vec![1])]
        };
        assert_eq!(events(&outputs), [0, 1].map(of_invocation).concat());
        for (vertex, first, second) in [(0, 3.0, UNDEFINED), (2, 4.0, UNDEFINED), (3, UNDEFINED, 6.0)] {
            assert_output(&outputs, vertex, Location(0), &[first]);
            assert_output(&outputs, vertex, Location(1), &[second]);
        }
    }
}

#[test]
fn tessellation_passes_a_patch_from_control_to_evaluation() {
    let control = "
        layout(vertices = 3) out;
        layout(location = 0) in float given[];
        layout(location = 0) out float doubled[];
        layout(location = 1) patch out float sum;
        void main() {
            doubled[gl_InvocationID] = 2 * given[gl_InvocationID];
            gl_TessLevelOuter[gl_InvocationID] = 1 + gl_InvocationID;
            barrier();
            if (gl_InvocationID == 2) sum = doubled[0] + doubled[1] + doubled[2];
        }";
    let evaluation = "
        layout(triangles) in;
        layout(location = 0) in float doubled[];
        layout(location = 1) patch in float sum;
        void main() {
            gl_Position = vec4(dot(gl_TessCoord, vec3(doubled[0], doubled[1], doubled[2])), sum, gl_TessLevelOuter[2], 1);
        }";
    let (evaluation, mut inputs) = (glsl("tese", "", evaluation), Inputs::new());
    set_floats(&mut inputs, Location(0), &[[1.0], [2.0], [4.0]]);
    for patch in run_both(&glsl("tesc", "", control), &inputs) {
        let mut inputs = Inputs::new();
        inputs.set_invocations(2);
        set_floats(&mut inputs, Slot::BuiltIn(BuiltIn::TessCoord), &[[1.0, 0.0, 0.0], [0.25, 0.25, 0.5]]);
        for vertex in 0..3 {
            inputs.set_vertex(vertex, &patch, vertex);
        }
        for outputs in run_both(&evaluation, &inputs) {
            assert_output(&outputs, 0, POSITION, &[2.0, 14.0, 3.0]);
            assert_output(&outputs, 1, POSITION, &[5.5, 14.0, 3.0]);
        }
    }
}

#[test]
fn task_shaders_launch_mesh_shaders_with_a_payload() {
    let common = "layout(local_size_x = 2) in; taskPayloadSharedEXT uint payload[2];\n#define id gl_LocalInvocationIndex\n";
    let task = "void main() { payload[id] = 5 + id; barrier(); EmitMeshTasksEXT(3, 2, 1); }";
    for outputs in run_both(&glsl("task", "EXT_mesh_shader", &format!("{common}{task}")), &Inputs::new()) {
        assert_eq!(
            events(&outputs)[0],
            (0, Op::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF, vec![3, 2, 1, 5, 6])
        );
    }
    let mesh = "
        layout(lines, max_vertices = 2, max_primitives = 2) out;
        layout(location = 0) perprimitiveEXT out float shade[];
        void main() {
            SetMeshOutputsEXT(2, 2);
            gl_MeshVerticesEXT[id].gl_Position = vec4(payload[id]);
            gl_PrimitiveLineIndicesEXT[id] = uvec2(id, 1 - id);
            shade[1 - id] = id;
        }";
    let mut inputs = Inputs::new();
    inputs.set_block(Mode::TaskPayload, &testkit::to_bytes(&[5, 6]));
    for outputs in run_both(&glsl("mesh", "EXT_mesh_shader", &format!("{common}{mesh}")), &inputs) {
        assert_eq!(events(&outputs)[0], (0, Op::SET_MESH_OUTPUTS, vec![2, 2]));
        assert_output(&outputs, 1, POSITION, &[6.0; 4]);
        assert_output(&outputs, 0, Location(0), &[1.0]);
        assert_eq!(
            outputs.output(1, Slot::BuiltIn(BuiltIn::PrimitiveLineIndices), 0),
            [Some(1), Some(0), None, None]
        );
    }
}
