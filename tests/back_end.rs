//! What the back end declares: capabilities, versions and the interface.

use spirv2nir::nir::{self, passes};
use spirv2nir_backend::{Options, emit};

fn translate(stage: &str, source: &str) -> nir::Shader {
    let words = testkit::compile_glsl(&format!("#version 460\n{source}"), stage, "vulkan1.3").unwrap();
    spirv2nir::translate(&words, &spirv2nir::Options::new()).unwrap()
}

/// The text of a valid module.
fn text_of(shader: &nir::Shader, options: &Options) -> String {
    let words = emit(shader, options).unwrap();
    testkit::validate(&words).unwrap();
    testkit::disassemble(&words).unwrap()
}

/// The operand of each instruction with this opcode.
fn operands<'a>(text: &'a str, opcode: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix(opcode)).map(str::trim).collect()
}

/// Checks the capabilities beyond `Shader`, before and after `to_ssa`.
fn assert_capabilities(stage: &str, source: &str, expected: &[&str]) {
    let mut shader = translate(stage, source);
    for _ in 0..2 {
        assert_eq!(operands(&text_of(&shader, &Options::new()), "OpCapability")[1..], *expected);
        passes::to_ssa(&mut shader).unwrap();
    }
}

#[test]
fn small_types_that_are_only_converted_need_no_arithmetic() {
    let source = "#extension GL_EXT_shader_16bit_storage : require
        #extension GL_EXT_shader_8bit_storage : require
        layout(binding = 0) buffer B { f16vec2 half2; int16_t signed16; uint8_t unsigned8; };
        void main() {
            half2 = f16vec2(vec2(half2) * 2.0);
            signed16 = int16_t(int(signed16) + int(uint(unsigned8)));
            unsigned8 = uint8_t(gl_LocalInvocationIndex);
        }";
    assert_capabilities("comp", source, &["StorageBuffer16BitAccess", "StorageBuffer8BitAccess"]);
}

#[test]
fn half_floats_need_no_short_integers() {
    let source = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
        layout(binding = 0) buffer B { float x; int n; };
        float16_t halve(float16_t value) { return value * 0.5hf; }
        void main() {
            float16_t sum = 1.0hf;
            for (int i = 0; i < n; i++) sum = i > 3 ? 2.0hf : halve(sum);
            x = float(sum);
        }";
    assert_capabilities("comp", source, &["Float16"]);
}

#[test]
fn addresses_and_doubles_need_no_long_integers() {
    let source = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; uvec2 bits; };
        layout(push_constant) uniform P { Node head; int steps; };
        void main() {
            Node node = head;
            for (int i = 0; i < steps; i++) node = node.next;
            node.bits = unpackDouble2x32(packDouble2x32(node.bits) * 2.0);
        }";
    assert_capabilities("comp", source, &["Float64", "PhysicalStorageBufferAddresses"]);
}

#[test]
fn a_distance_needs_its_capability_only_if_it_is_written() {
    assert_capabilities("vert", "void main() { gl_Position = vec4(1); }", &[]);
    assert_capabilities("vert", "void main() { gl_CullDistance[0] = 1; }", &["CullDistance"]);
}

#[test]
fn a_long_array_can_be_passed_by_value() {
    let source = "layout(binding = 0) buffer B { float x; };
        float last(const in float values[300]) { return values[299]; }
        void main() { float values[300]; values[299] = x; x = last(values); }";
    assert_capabilities("comp", source, &[]);
}

#[test]
fn an_old_version_gets_extensions_or_else_is_raised() {
    let oldest = Options::new().spirv_version(1, 0);
    let shader = translate("vert", "void main() { gl_Position = vec4(gl_DrawID); }");
    assert_eq!(operands(&text_of(&shader, &oldest), "OpExtension"), ["\"SPV_KHR_shader_draw_parameters\""]);
    assert_eq!(operands(&text_of(&shader, &oldest), "; Version:"), ["1.0"]);
    assert_eq!(operands(&text_of(&shader, &Options::new()), "OpExtension"), [""; 0]);

    let source = "#extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer B { bool first; };
        void main() { first = subgroupElect(); }";
    let text = text_of(&translate("comp", source), &oldest);
    assert_eq!(operands(&text, "; Version:"), ["1.3"]);
    assert_eq!(operands(&text, "OpExtension"), [""; 0]);
}

#[test]
fn an_access_with_another_sign_than_its_image_raises_the_version() {
    let source = "layout(binding = 0, r32ui) uniform uimage1D image;
        void main() { imageStore(image, 0, uvec4(1)); }";
    let words = testkit::compile_glsl(&format!("#version 460\n{source}"), "comp", "vulkan1.3").unwrap();
    let signed =
        testkit::disassemble(&words).unwrap().replace("R32ui", "R32i").replace("ZeroExtend", "SignExtend");
    let words = testkit::assemble(&signed, "vulkan1.3").unwrap();
    let shader = spirv2nir::translate(&words, &spirv2nir::Options::new()).unwrap();
    let text = text_of(&shader, &Options::new().spirv_version(1, 0));
    assert!(operands(&text, "; Version:") == ["1.4"] && text.contains("SignExtend"), "{text}");
}

#[test]
fn the_interface_is_kept_even_where_no_code_uses_it() {
    let source = "layout(location = 3, component = 2) in vec2 position;
        layout(location = 5, xfb_buffer = 1, xfb_offset = 8, xfb_stride = 32) flat out int captured;
        layout(set = 2, binding = 7) uniform sampler2D heights;
        void main() { gl_Position = texture(heights, position); }";
    let text = text_of(&translate("vert", source), &Options::new().entry_point("other"));
    assert_eq!(operands(&text, "OpDecorate %position"), ["Location 3", "Component 2"]);
    let captured = ["Location 5", "Offset 8", "XfbBuffer 1", "XfbStride 32", "Flat"];
    assert_eq!(operands(&text, "OpDecorate %captured"), captured);
    assert_eq!(operands(&text, "OpDecorate %heights"), ["DescriptorSet 2", "Binding 7"]);
    assert!(text.contains("\"other\"") && text.contains(" Xfb\n"), "{text}");
}

#[test]
fn the_very_operand_of_a_sample_is_non_uniform() {
    let source = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform texture2D textures[];
        layout(binding = 1) uniform sampler linear;
        layout(location = 0) flat in int material;
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(sampler2D(textures[nonuniformEXT(material)], linear), vec2(0)); }";
    let text = text_of(&translate("frag", source), &Options::new());
    let sampled = text.lines().find_map(|line| line.trim_start().split_once(" = OpSampledImage")).unwrap().0;
    assert!(text.contains(&format!("OpDecorate {sampled} NonUniform")), "{text}");
    assert!(text.contains("OpCapability SampledImageArrayNonUniformIndexing"), "{text}");
}

#[test]
fn deep_types_and_constants_need_little_stack() {
    let mut shader = nir::Shader::new(nir::Stage::Vertex);
    let (mut ty, mut constant) = (nir::Type::FLOAT32, nir::Constant::NULL);
    for _ in 0..20_000 {
        ty = shader.add_type(nir::TypeKind::Array(nir::ArrayType::new(ty, 1)));
        constant = shader.add_aggregate_constant(&[constant]);
    }
    shader.add_variable(nir::Variable::new(nir::Mode::ShaderOut, ty).with_initializer(Some(constant)));
    let main = shader.add_function(nir::Function::new(&[]));
    shader.set_entry_point(main);
    let twice = move || [(); 2].map(|()| emit(&shader, &Options::new()).unwrap());
    let [first, second] =
        std::thread::Builder::new().stack_size(256 << 10).spawn(twice).unwrap().join().unwrap();
    assert!(first == second && first.len() > 20_000 * 8);
}

#[test]
fn repeated_constants_cannot_make_the_output_endless() {
    let mut shader = nir::Shader::new(nir::Stage::Vertex);
    let ty = shader.add_type(nir::TypeKind::Array(nir::ArrayType::new(nir::Type::FLOAT32, 65_000)));
    // Expanded element by element, these would take 26 GB.
    for bits in 0..100_000 {
        let element = shader.add_literal_constant(&nir::Literal::splat(nir::Shape::WORD, bits));
        let array = shader.add_splat_constant(element);
        shader.add_variable(nir::Variable::new(nir::Mode::ShaderOut, ty).with_initializer(Some(array)));
    }
    let main = shader.add_function(nir::Function::new(&[]));
    shader.set_entry_point(main);
    assert_eq!(emit(&shader, &Options::new()).unwrap_err().kind(), spirv2nir_backend::ErrorKind::Limit);
}

#[test]
fn small_types_behind_an_address_need_no_arithmetic() {
    let source = "#extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_16bit_storage : require
        #extension GL_EXT_shader_8bit_storage : require
        layout(buffer_reference) buffer Small { f16vec2 halves; int16_t shorts[2]; uint8_t byte; };
        layout(push_constant) uniform P { Small small; };
        void main() { small.halves = f16vec2(vec2(int(small.shorts[1]), uint(small.byte))); }";
    let expected = ["StorageBuffer16BitAccess", "StorageBuffer8BitAccess", "PhysicalStorageBufferAddresses"];
    assert_capabilities("comp", source, &expected);
}

/// The resource types of the descriptors that a shader uses.
fn resource_types(shader: &nir::Shader) -> Vec<nir::ResourceType> {
    let info = nir::analysis::ShaderInfo::new(shader);
    let used = info.bindings().filter(|binding| !binding.usage().is_empty());
    let mut types: Vec<_> = used.map(|binding| binding.resource_type()).collect();
    types.sort();
    types
}

#[test]
fn each_resource_type_at_one_binding_survives_every_pipeline() {
    use nir::ResourceType::*;
    let source = "#version 460
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform sampler bare;
        layout(binding = 0) uniform itexture1D picture;
        layout(binding = 0) uniform itextureBuffer texels;
        layout(binding = 0, r32i) uniform readonly iimage1D read_only_image;
        layout(binding = 0, r32i) uniform iimage1D image;
        layout(binding = 0) uniform isampler1D combined;
        layout(binding = 0) uniform isamplerBuffer combined_texels;
        layout(binding = 0) uniform U { int uniform_word; };
        layout(binding = 0) readonly buffer R { int read_only_word; };
        layout(binding = 0) buffer W { int word; };
        layout(location = 0) out ivec4 color;
        void main() {
            color = texture(isampler1D(picture, bare), 0.5) + texelFetch(texels, 0) + imageLoad(read_only_image, 0)
                + imageLoad(image, 0) + texture(combined, 0.5) + texelFetch(combined_texels, 0) + uniform_word
                + read_only_word + word;
        }";
    #[rustfmt::skip]
    let expected = [
        Sampler, SampledImage, SampledImage, ReadOnlyImage, ReadWriteImage, CombinedSampledImage,
        CombinedSampledImage, UniformBuffer, ReadOnlyStorageBuffer, ReadWriteStorageBuffer,
    ];
    let words = testkit::compile_glsl(source, "frag", "vulkan1.1").unwrap();
    for list in
        ["", "optimize", "explicit-io,optimize", "lower-all", "explicit-io,lower-descriptors,optimize"]
    {
        let mut shader = spirv2nir::translate(&words, &spirv2nir::Options::new()).unwrap();
        passes::run(&mut shader, list).unwrap();
        assert_eq!(resource_types(&shader), expected, "{list}");

        let output = emit(&shader, &Options::new().spirv_version(1, 3)).unwrap();
        testkit::validate(&output).unwrap();
        let again = spirv2nir::translate(&output, &spirv2nir::Options::new()).unwrap();
        assert_eq!(resource_types(&again), expected, "the output after {list}");

        let mut asked = Vec::new();
        passes::run(&mut shader, "lower-explicit-io").unwrap();
        let layout = |_: &mut nir::Builder<'_>, descriptor: passes::Descriptor| {
            asked.push(descriptor.resource_type());
            descriptor.index()
        };
        passes::lower_descriptors(&mut shader, layout).unwrap();
        asked.sort();
        assert_eq!(asked, expected, "the layout after {list}");
    }
}

#[test]
fn a_lowered_uniform_block_is_no_larger_than_it_was_declared() {
    let bytes = |index: &str| {
        let source = format!(
            "layout(binding = 0) uniform U {{ ivec4 table[3]; }};
            layout(binding = 1) buffer B {{ int n; }};
            void main() {{ n = table[{index}].y; }}"
        );
        let mut shader = translate("comp", &source);
        passes::run(&mut shader, "explicit-io").unwrap();
        let again =
            spirv2nir::translate(&emit(&shader, &Options::new()).unwrap(), &Default::default()).unwrap();
        let (_, block) = again.variables().find(|(_, variable)| variable.mode() == nir::Mode::Ubo).unwrap();
        nir::Layouts::new(&again).size(block.ty())
    };
    assert_eq!([bytes("1"), bytes("n")], [24, 48]);
}

#[test]
fn a_buffer_alignment_of_zero_promises_nothing() {
    let mut shader = translate("comp", "layout(binding = 0) buffer B { uint n; }; void main() { n = 1; }");
    let refusal = passes::run(&mut shader, "buffer-alignment=0,explicit-io").unwrap_err();
    assert_eq!(refusal.kind(), passes::ErrorKind::UnknownPass);

    let options = passes::Options::new().buffer_alignment(0);
    passes::find("explicit-io").unwrap().run(&mut shader, &options).unwrap();
    let body = shader.entry_body().unwrap();
    let claimed = body.instrs().find_map(|instr| body.as_intrinsic(instr)?.get(nir::index::Alignment));
    assert_eq!(claimed, Some(4));
}

#[test]
fn hints_are_written() {
    let source = "#extension GL_EXT_control_flow_attributes : require
        layout(binding = 0) buffer B { int n; };
        void main() {
            [[unroll]] while (n < 4) n++;
            [[dont_unroll]] while (n < 8) n++;
            [[dont_flatten]] switch (n) { case 9: n = 1; }
        }";
    let text = text_of(&translate("comp", source), &Options::new());
    let controls = |op| {
        operands(&text, op)
            .iter()
            .filter_map(|it| it.rsplit(' ').next().map(str::to_owned))
            .collect::<Vec<_>>()
    };
    assert_eq!(controls("OpLoopMerge"), ["Unroll", "DontUnroll"]);
    assert!(controls("OpSelectionMerge").contains(&"DontFlatten".to_owned()));
}
