//! What a `Driver` supplies: ray traversal, its own intrinsics and its pipeline layout. Also kernels and their arguments.

use nir::{BuiltIn, IntrinsicInfo, IntrinsicOp as Op, Literal, Mode, Operand, Shader, Shape, Slot};
use nir_interpreter::{
    Call, Comparison, Descriptor, Driver, Error, ErrorKind, Inputs, Interpreter, Outputs, Verdict,
};

use crate::stages::events;
use crate::{WORDS, after, assert_words, bits, both_forms, compute, glsl, run, run_both, with_words};

const SCENE: &str = "layout(binding = 1) uniform accelerationStructureEXT scene;";

struct Mock;

fn word(word: u64) -> Literal {
    Literal::new(Shape::WORD, [word])
}

impl Driver for Mock {
    fn intrinsic(&self, call: &mut Call<'_>) -> Result<bool, Error> {
        let source = |call: &Call<'_>, position| call.source(position).unwrap().bits(0);
        match call.name() {
            // Adds the miss index to the second word of the payload.
            "trace_ray" => {
                assert_eq!(call.descriptor(0), Some(Descriptor::new(0, 1)));
                let old = call.load(10, 4, Shape::WORD)?.unwrap().bits(0);
                call.store(10, 4, &word(old + source(call, 5)))?;
            }
            "report_ray_intersection" => {
                call.set_result(&Literal::new(Shape::BOOL, [(source(call, 1) == 7).into()]))
            }
            // A query has as many candidates as its cull mask says, and numbers them downwards.
            "rq_initialize" => call.store(0, 0, &word(source(call, 3) + 1))?,
            "rq_proceed" => {
                let left = call.load(0, 0, Shape::WORD)?.unwrap().bits(0) - 1;
                call.store(0, 0, &word(left))?;
                call.set_result(&Literal::new(Shape::BOOL, [(left != 0).into()]));
            }
            "rq_load" => {
                let left = call.load(0, 0, Shape::WORD)?.unwrap();
                call.set_result(&left);
            }
            "load_user_register" => {
                let value = call.load_block(Mode::PushConstant, source(call, 0), Shape::WORD)?.unwrap();
                call.set_result(&value);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Each binding has eight entries of a table.
    fn descriptor(&self, resource: u32) -> Option<Descriptor> {
        Some(Descriptor::new(0, resource / 8).at(resource % 8))
    }
}

/// Runs a shader that needs the driver.
fn run_with_driver(shader: &Shader, inputs: &Inputs) -> Outputs {
    let mut interpreter = Interpreter::new(shader).unwrap();
    assert_eq!(interpreter.run(inputs).unwrap_err().kind(), ErrorKind::Unsupported);
    interpreter.set_driver(&Mock);
    interpreter.run(inputs).unwrap()
}

#[track_caller]
fn assert_same(comparison: Comparison<'_>, before: &Shader, after: &Shader) {
    let verdict = comparison.compare(before, after);
    assert!(matches!(verdict, Verdict::Same), "{verdict:?}");
}

#[test]
fn a_traced_ray_changes_its_payload() {
    let main = "layout(location = 0) rayPayloadEXT uvec2 payload;
        void main() {
            payload = uvec2(gl_LaunchSizeEXT.x, 10);
            traceRayEXT(scene, 1, 2, 3, 4, 5 + gl_LaunchIDEXT.x, vec3(0), 0, vec3(0), 0, 0);
            words[gl_LaunchIDEXT.x] = payload.y;
        }";
    let (mut inputs, buffer) = with_words(&[0; 2]);
    inputs.set_invocations(2);
    let forms = both_forms(&glsl("rgen", "EXT_ray_tracing", &format!("{WORDS} {SCENE} {main}")));
    for form in &forms {
        let outputs = run_with_driver(form, &inputs);
        assert_words(&outputs, buffer, &[15, 16]);
        assert_eq!(
            events(&outputs)[1],
            (1, Op::TRACE_RAY, [&[1, 2, 3, 4, 6][..], &[0; 8], &[2, 10]].concat())
        );
    }
    assert_same(Comparison::new(), &forms[0], &forms[1]);
}

#[test]
fn an_any_hit_shader_ends_and_keeps_its_payload() {
    let source = "layout(location = 0) rayPayloadInEXT float payload;
        hitAttributeEXT vec2 weights;
        layout(shaderRecordEXT) buffer Record { float scale; };
        void main() {
            payload += weights.y * scale + gl_WorldRayOriginEXT.z;
            if (payload > 0) ignoreIntersectionEXT;
            payload = 0;
        }";
    let (mut inputs, bytes) = (Inputs::new(), |floats: &[f32]| testkit::to_bytes(&bits(floats)));
    inputs.set_block(Mode::IncomingRayPayload, &bytes(&[1.0]));
    inputs.set_block(Mode::HitAttribute, &bytes(&[0.0, 0.5]));
    inputs.set_block(Mode::ShaderRecord, &bytes(&[4.0]));
    inputs.set_input(0, Slot::BuiltIn(BuiltIn::WorldRayOrigin), &bits(&[0.0, 0.0, 8.0]));
    for outputs in run_both(&glsl("rahit", "EXT_ray_tracing", source), &inputs) {
        assert_eq!(outputs.block(Mode::IncomingRayPayload), bytes(&[11.0]));
        assert_eq!(events(&outputs), [(0, Op::IGNORE_RAY_INTERSECTION, vec![])]);
    }
}

#[test]
fn an_intersection_shader_learns_whether_its_hit_counts() {
    let main =
        "void main() { for (uint at = 0; at < 2; at++) words[at] = uint(reportIntersectionEXT(1, 6 + at)); }";
    let (inputs, buffer) = with_words(&[9; 2]);
    for form in both_forms(&glsl("rint", "EXT_ray_tracing", &format!("{WORDS} {main}"))) {
        assert_words(&run_with_driver(&form, &inputs), buffer, &[0, 1]);
    }
}

#[test]
fn each_ray_query_keeps_its_own_state() {
    let body = "rayQueryEXT query;
        rayQueryInitializeEXT(query, scene, 0, 2 + id, vec3(0), 0, vec3(1), 1);
        while (rayQueryProceedEXT(query)) words[id] = words[id] * 10 + rayQueryGetIntersectionPrimitiveIndexEXT(query, false);";
    let (inputs, buffer) = with_words(&[0; 2]);
    let forms = both_forms(&compute(2, "EXT_ray_query", SCENE, body));
    for form in &forms {
        assert_words(&run_with_driver(form, &inputs), buffer, &[21, 321]);
    }
    assert_same(Comparison::new(), &forms[0], &forms[1]);
}

#[test]
fn a_declared_intrinsic_and_a_pipeline_layout() {
    let declarations = "layout(push_constant) uniform Constants { uint first, second; };
        layout(binding = 2) buffer Table { uint entry; } tables[4];";
    let original = compute(1, "", declarations, "words[0] = tables[3].entry + second;");
    let (mut inputs, buffer) = with_words(&[0, 40]);
    inputs.bind_buffer(Descriptor::new(0, 2).at(3), buffer, 4..);
    inputs.set_block(Mode::PushConstant, &testkit::to_bytes(&[1, 2]));

    let mut with_layout = after("explicit-io", &original);
    let mut with_intrinsic = with_layout.clone();
    nir::passes::lower_descriptors(&mut with_layout, |b, descriptor| {
        b.iadd_imm(descriptor.index(), u64::from(descriptor.binding() * 8))
    })
    .unwrap();

    const WORD: Operand = Operand::Bits(32, 1);
    let info = IntrinsicInfo::new("load_user_register").with_sources(&[WORD]).with_result(WORD);
    let (op, main) = (with_intrinsic.declare_intrinsic(info).unwrap(), original.entry_point().unwrap());
    with_intrinsic.builder(main).rewrite(|b, instr| {
        let offset = b.as_intrinsic(instr).filter(|load| load.op() == Op::LOAD_PUSH_CONSTANT)?.src(0);
        let read = b.intrinsic(op, Shape::WORD, &[offset], &[]);
        b.result(read)
    });

    for lowered in [with_layout, with_intrinsic] {
        assert_words(&run_with_driver(&lowered, &inputs), buffer, &[42, 40]);
        assert!(matches!(nir_interpreter::compare(&original, &lowered), Verdict::NotCompared(_)));
        assert_same(Comparison::new().with_driver(&Mock), &original, &lowered);
    }
}

#[test]
fn a_kernel_takes_its_arguments_and_its_workgroup_size() {
    let kernel = testkit::parse_ir(
        "shader: cl
        pointer_bits: 64
        decl_var uniform uint64_t base (location=0)
        decl_var uniform uint step (location=1)
        impl main {
            64x3 %id = @load_system_value () (built_in=global_invocation_id, dest_type=uint64_t)
            64 %base = @load_deref (&base)
            32 %step = @load_deref (&step)
            64 %size = load_const (4)
            64 %offset = imul %id.x, %size
            %address = iadd %base, %offset
            32 %old = @load_global (%address) (align=4)
            %new = iadd %old, %step
            @store_global (%address, %new) (align=4)
        }",
    );
    let (mut inputs, buffer) = with_words(&[1, 2, 3, 4, 5]);
    inputs.set_uniform(0, &inputs.buffer_address(buffer).to_le_bytes());
    inputs.set_uniform(1, &10u32.to_le_bytes());
    inputs.set_workgroup_size([2, 1, 1]);
    inputs.set_groups([2, 1, 1]);
    assert_words(&run(&kernel.unwrap(), &inputs), buffer, &[11, 12, 13, 14, 5]);
}
