//! Undefined behaviour, limits and bad inputs, the modes that change a run, and what a run records for people.

use nir::{BuiltIn, ImageDim, ImageFormat, Mode, Shader, Slot};
use nir_interpreter::ErrorKind::{self, *};
use nir_interpreter::{Descriptor, Filter, Image, Inputs, Interpreter, Sampler};

use crate::{after, assert_words, both_forms, compute, glsl, run, run_both, with_words, words};

const ADDRESSES: &str = "EXT_buffer_reference EXT_buffer_reference_uvec2";

fn failure(shader: &Shader, inputs: &Inputs) -> Option<ErrorKind> {
    Interpreter::new(shader)
        .and_then(|mut interpreter| interpreter.run(inputs))
        .err()
        .map(|error| error.kind())
}

#[test]
fn robust_access_does_not_cover_an_index_beyond_the_descriptors() {
    let shader = compute(
        1,
        "",
        "layout(binding = 1) buffer B { uint word; } pair[2];",
        "words[0] = pair[words[0]].word;",
    );
    for (index, fails) in [(1, false), (2, true)] {
        let (mut inputs, buffer) = with_words(&[index]);
        inputs.bind_buffer(Descriptor::new(0, 1).at(index), buffer, ..);
        inputs.set_robust_access(true);
        assert_eq!(failure(&shader, &inputs).is_some(), fails);
    }
}

/// One shader holds all the cases, and the last word of the buffer picks one.
#[test]
fn undefined_behaviour_and_limits_end_the_run() {
    let declarations = "shared uint unset, list[2];
        layout(buffer_reference, buffer_reference_align = 8) buffer Far { uint word; };
        layout(binding = 1) buffer Unbound { uint unbound; };
        layout(binding = 2) uniform sampler2D missing;
        layout(push_constant) uniform Constants { uint constant; };";
    let cases = [
        ("words[0] = unset;", None),
        ("if (unset == 1) words[0] = 1;", Some(UndefinedValue)),
        ("if ((unset & 0xf0 | 1) << 28 != 0) words[0] = 1;", None),
        ("if (1 / id == 1) words[0] = 1;", Some(UndefinedValue)),
        ("if (pow(float(id), -float(id)) == 1) words[0] = 1;", Some(UndefinedValue)),
        ("words[unset] = 1;", Some(UndefinedValue)),
        ("words[3 + id] = 1;", Some(OutOfBounds)),
        ("list[2 + id] = 1; words[0] = list[id] + list[id + 4096];", Some(OutOfBounds)),
        ("Far(uvec2(words[0] + 8, words[1])).word = 1;", None),
        ("Far(uvec2(words[0] + 4, words[1])).word = 1;", Some(Misaligned)),
        ("Far(uvec2(words[0] + 16, words[1])).word = 1;", Some(OutOfBounds)),
        ("Far(uvec2(id)).word = 1;", Some(OutOfBounds)),
        ("while (id == 0) words[0]++;", Some(Limit)),
        ("unbound = 1;", Some(InvalidInputs)),
        ("words[0] = textureSize(missing, 0).x;", Some(InvalidInputs)),
        ("words[0] = constant;", Some(OutOfBounds)),
    ];
    let arms = cases
        .iter()
        .enumerate()
        .map(|(index, (text, _))| format!("if (words[2] == {index}) {{ {text} return; }}\n"));
    let (mut inputs, buffer) = with_words(&[0; 3]);
    inputs.write_buffer(buffer, 0, &inputs.buffer_address(buffer).to_le_bytes());
    inputs.set_step_limit(5000);
    for form in both_forms(&compute(1, ADDRESSES, declarations, &String::from_iter(arms))) {
        for (index, (text, expected)) in (0u32..).zip(cases) {
            inputs.write_buffer(buffer, 8, &index.to_le_bytes());
            assert_eq!(failure(&form, &inputs), expected, "{text}");
        }
    }
}

#[test]
fn an_error_names_its_invocation_and_instruction() {
    let shader = compute(4, "", "", "words[id] = 1;");
    let error = Interpreter::new(&shader).unwrap().run(&with_words(&[0; 2]).0).unwrap_err();
    assert_eq!(error.to_string(), "byte 8 lies outside buffer 0.0, which has 8 bytes, in invocation 2");
    assert_eq!(error.invocation(), Some(2));
    assert!(error.quote(&shader).unwrap().contains("@store_deref"));
}

#[test]
fn robust_access_reads_zeros_and_drops_writes() {
    let (mut inputs, buffer) = with_words(&[1, 2, 3, 4]);
    inputs.bind_buffer(Descriptor::new(0, 0), buffer, 4..12);
    inputs.set_robust_access(true);
    for outputs in run_both(
        &compute(1, "", "", "words[2] = 9; words[0] = words[2]; words[1] = words.length();"),
        &inputs,
    ) {
        assert_words(&outputs, buffer, &[1, 0, 2, 4]);
    }
}

#[test]
fn a_descriptor_that_differs_within_a_subgroup_needs_the_flag() {
    let declarations = "layout(binding = 1) buffer Table { uint entry; } tables[2];
        layout(binding = 2) uniform usamplerBuffer texels[2];";
    let (mut inputs, buffer) = with_words(&[0; 8]);
    inputs.set_subgroup_size(4);
    for index in 0..2 {
        let entry = inputs.add_buffer(&(5u32 + index).to_le_bytes());
        inputs.bind_buffer(Descriptor::new(0, 1).at(index), entry, ..);
        inputs.bind_image(
            Descriptor::new(0, 2).at(index),
            entry,
            Image::new(ImageFormat::R32ui, ImageDim::Buffer, [1; 3]),
        );
    }
    for access in ["tables[INDEX].entry", "texelFetch(texels[INDEX], 0).x"] {
        let shader = |index| {
            let body = format!("words[id] = {};", access.replace("INDEX", index));
            compute(8, "EXT_nonuniform_qualifier", declarations, &body)
        };
        for form in both_forms(&shader("id % 2")) {
            assert_eq!(failure(&form, &inputs), Some(NonUniformDescriptor), "{access}");
        }
        for (index, expected) in
            [("nonuniformEXT(id % 2)", [5, 6, 5, 6, 5, 6, 5, 6]), ("id / 4", [5, 5, 5, 5, 6, 6, 6, 6])]
        {
            for outputs in run_both(&shader(index), &inputs) {
                assert_words(&outputs, buffer, &expected);
            }
        }
    }
}

#[test]
fn an_undefined_image_reads_as_undefined_and_ignores_writes() {
    let shader = testkit::parse_ir(
        "impl main {
            %buffer = @resource_index (0) (desc_type=storage_buffer, range=1)
            32 %image = undefined
            @image_deref_store (%image, 0, 0, 7, 0) (image=1D, src_type=uint)
            32 %texel = @image_deref_load (%image, 0, 0, 0) (image=1D, dest_type=uint)
            @store_ssbo (%buffer, 0, %texel) (align=4)
        }",
    );
    let (inputs, buffer) = with_words(&[1, 2]);
    assert_eq!(words(&run(&shader.unwrap(), &inputs), buffer), [None, Some(2)]);
}

#[test]
fn a_register_is_undefined_until_it_is_stored() {
    let shader = testkit::parse_ir(
        "impl main {
            %buffer = @resource_index (0) (desc_type=storage_buffer, range=1)
            32 %register = @decl_reg ()
            %first = @load_reg (%register)
            @store_reg (%register, 7)
            %second = @load_reg (%register)
            @store_reg (%register, 8)
            @store_ssbo (%buffer, 0, %first) (align=4)
            @store_ssbo (%buffer, 4, %second) (align=4)
        }",
    );
    let (inputs, buffer) = with_words(&[1, 2]);
    assert_eq!(words(&run(&shader.unwrap(), &inputs), buffer), [None, Some(7)]);
}

#[test]
fn a_shader_without_an_entry_point_is_invalid() {
    assert_eq!(failure(&Shader::new(nir::Stage::Compute), &Inputs::new()), Some(InvalidShader));
}

#[test]
fn float_controls_flush_and_round() {
    // The sum is 1 + 3/4 ULP, the product a denormal, and the integer 2^24 + 3.
    let body = "float one = uintBitsToFloat(words[0]), small = uintBitsToFloat(words[1]);
        words[0] = floatBitsToUint(one + 3.0 / 33554432);
        words[1] = floatBitsToUint(small * 0.5);
        words[2] = floatBitsToUint(float(words[2]));";
    let (inputs, buffer) = with_words(&[0x3f80_0000, 0x8080_0000, 0x0100_0003]);
    // The numbers in SPIR-V of the capability and the execution mode.
    let (denorm_preserve, denorm_flush_to_zero, rounding_mode_rtz) =
        ((4464, 4459), (4465, 4460), (4468, 4463));
    for ((capability, mode), expected) in [
        (denorm_preserve, [0x3f80_0001, 0x8040_0000, 0x4b80_0002]),
        (denorm_flush_to_zero, [0x3f80_0001, 0x8000_0000, 0x4b80_0002]),
        (rounding_mode_rtz, [0x3f80_0000, 0x8040_0000, 0x4b80_0001]),
    ] {
        let declaration = format!("spirv_execution_mode(capabilities = [{capability}], {mode}, 32);");
        for outputs in run_both(&compute(1, "EXT_spirv_intrinsics", &declaration, body), &inputs) {
            assert_words(&outputs, buffer, &expected);
        }
    }
}

type Change = fn(&mut Inputs);

fn check_changes(shader: &Shader, inputs: &Inputs, cases: &[(Change, Option<ErrorKind>)]) {
    for (index, (change, expected)) in cases.iter().enumerate() {
        let mut inputs = inputs.clone();
        inputs.set_step_limit(2000);
        change(&mut inputs);
        assert_eq!(failure(shader, &inputs), *expected, "case {index}");
    }
}

#[test]
fn odd_launches_and_buffers_do_not_panic() {
    const BINDING: Descriptor = Descriptor::new(0, 0);
    let (inputs, _) = with_words(&[0]);
    check_changes(
        &compute(1, "", "", "words[0] = 1;"),
        &inputs,
        &[
            (|it| it.set_groups([0, u32::MAX, 1]), None),
            (|it| it.set_groups([u32::MAX; 3]), Some(Limit)),
            (|it| it.set_subgroup_size(0), Some(InvalidInputs)),
            (|it| it.set_subgroup_size(48), Some(InvalidInputs)),
            (|it| it.set_subgroup_size(256), Some(InvalidInputs)),
            (|it| it.set_step_limit(0), Some(Limit)),
            (|it| it.bind_buffer(BINDING, with_words(&[]).1, u64::MAX..=u64::MAX), Some(OutOfBounds)),
            (|it| it.bind_buffer(BINDING, with_words(&[]).0.add_buffer(&[0; 4]), ..), Some(OutOfBounds)),
            (|it| it.write_buffer(with_words(&[]).1, u64::MAX, &[1; 8]), None),
            (|it| it.set_input(u32::MAX, Slot::Location(u16::MAX), &[1; 8]), None),
            (|it| it.set_block(Mode::Function, &[]), None),
        ],
    );
    let vertex = glsl("vert", "", "void main() { gl_Position = vec4(1); }");
    check_changes(
        &vertex,
        &inputs,
        &[(|it| it.set_invocations(0), None), (|it| it.set_invocations(u32::MAX), Some(Limit))],
    );
    assert_eq!(run(&vertex, &inputs).output(u32::MAX, Slot::Location(u16::MAX), u32::MAX), [None; 4]);
}

#[test]
fn odd_images_and_triangles_do_not_panic() {
    const BINDING: Descriptor = Descriptor::new(0, 1);
    fn set_corners(inputs: &mut Inputs, position: [f32; 4]) {
        for vertex in 0..3 {
            inputs.set_input(vertex, Slot::BuiltIn(BuiltIn::Position), &position.map(f32::to_bits));
        }
    }
    fn cube(extent: [u32; 3]) -> Image {
        Image::new(ImageFormat::R8, ImageDim::Cube, extent)
    }
    fn bind(inputs: &mut Inputs, image: Image) {
        let texels = inputs.add_buffer(&[0; 256]);
        inputs.bind_image(BINDING, texels, image);
    }
    let source = "layout(binding = 1) uniform samplerCubeArray cubes;
        layout(location = 0) out vec4 color;
        void main() {
            color = texture(cubes, vec4(1, -1, 1, 1e30)) + textureLod(cubes, vec4(0), 1e30) + textureGather(cubes, vec4(1));
        }";
    let mut inputs = Inputs::new();
    bind(&mut inputs, cube([1; 3]));
    inputs.bind_sampler(BINDING, Sampler::new(Filter::Linear));
    check_changes(
        &glsl("frag", "", source),
        &inputs,
        &[
            (|it| bind(it, cube([0; 3]).with_layers(0).with_levels(0).with_samples(0)), None),
            (|it| bind(it, cube([5, 1, 1]).with_layers(7).with_levels(u32::MAX)), None),
            (|it| bind(it, cube([u32::MAX; 3]).with_levels(u32::MAX)), Some(InvalidInputs)),
            (|it| bind(it, cube([16; 3])), Some(InvalidInputs)),
            (|it| bind(it, cube([1; 3]).with_samples(2)), Some(InvalidInputs)),
            (|it| bind(it, Image::new(ImageFormat::R8, ImageDim::D2, [1; 3])), Some(InvalidInputs)),
            (|it| bind(it, Image::new(ImageFormat::R8ui, ImageDim::Cube, [1; 3])), Some(InvalidInputs)),
            (|it| bind(it, Image::new(ImageFormat::Unknown, ImageDim::Cube, [1; 3])), Some(InvalidInputs)),
            (
                |it| {
                    it.bind_sampler(
                        BINDING,
                        Sampler::new(Filter::Linear).with_lod_range(f32::INFINITY, f32::NAN),
                    )
                },
                None,
            ),
            (|it| it.bind_sampler(BINDING, Sampler::new(Filter::Nearest).with_lod_bias(f32::NAN)), None),
            (|it| it.set_viewport(0, 0), None),
            (|it| it.set_viewport(1 << 15, 1 << 15), Some(Limit)),
            (|it| it.set_viewport(u32::MAX, 1), Some(InvalidInputs)),
            (|it| set_corners(it, [0.0; 4]), Some(InvalidInputs)),
            (|it| set_corners(it, [f32::NAN, f32::INFINITY, 0.0, f32::MIN_POSITIVE]), None),
        ],
    );
}

#[test]
fn messages_and_the_trace_outlive_a_failure() {
    let body = r#"debugPrintfEXT("%u has %.1v2f", id, vec2(id, 0.5)); words[id * 1234] = 1;"#;
    let shader = after("ssa", &compute(2, "EXT_debug_printf", "", body));
    let mut interpreter = Interpreter::new(&shader).unwrap();
    interpreter.trace_invocation(1);
    for _ in 0..2 {
        assert_eq!(interpreter.run(&with_words(&[0]).0).unwrap_err().kind(), OutOfBounds);
        assert_eq!(Vec::from_iter(interpreter.messages()), ["0 has 0.0, 0.5", "1 has 1.0, 0.5"]);
        let trace = interpreter.trace().to_string();
        assert!(trace.lines().any(|line| line.contains("imul") && line.ends_with("// 1234")), "{trace}");
    }
}
