//! What the printer writes, and how much.

use nir::*;

use crate::{build_valid, declare};

fn counting_loop() -> Shader {
    let code = |b: &mut Builder<'_>| {
        let output = Variable::new(Mode::ShaderOut, Type::vector(BaseType::Float32, 2));
        let output = declare(b, "color", output.with_decorations(Decorations::new().with_location(1)));
        let (zero, one) = (b.imm_u32(0), b.imm_float(1.0, 32));
        let node = b.push_loop();
        let count = b.phi(node.start(), Shape::WORD, &[]);
        let is_done = b.fge(count, one);
        let test = b.push_if(is_done);
        b.jump(Jump::Break);
        b.pop_if(test);
        b.push_continue(node);
        b.set_location(Location::default().with_input_offset(40));
        let next = b.fadd(count, one);
        b.set_location(Location::default());
        b.set_incoming(count, &[(node.start(), zero), (node.end(), next)]);
        b.pop_loop(node);
        let pair = b.vec(&[count, count]);
        b.store(output, pair, Access::VOLATILE);
    };
    build_valid(Stage::Fragment, code).0
}

#[test]
fn a_listing_reads_like_nir() {
    let expected = "\
shader: fs
decl_var shader_out vec2 color (location=1)
decl_function main () (entrypoint)

impl main {
    block b0:  // preds:, succs: b1
    ptr   %0 = deref_var &color (shader_out vec2)
    32    %1 = load_const (0x00000000 = 0)
    32    %2 = load_const (0x3f800000 = 1.0)
    loop {
        block b1:  // preds: b0 b5, succs: b2 b3
        32    %3 = phi b0: %1 (0), b5: %5
        1     %4 = fge %3, %2 (1.0)
        if %4 {
            block b2:  // preds: b1, succs: b6
                       break
        } else {
            block b3:  // preds: b1, succs: b4
        }
        block b4:  // preds: b3, succs: b5
    } continue {
        block b5:  // preds: b4, succs: b1
        32    %5 = fadd %3, %2 (1.0)
    }
    block b6:  // preds: b2, succs:
    32x2  %6 = mov %3.xx
               @store_deref (%0, %6) (access=volatile)
}
";
    assert_eq!(counting_loop().to_string(), expected);
}

#[test]
fn annotations_stay_on_their_line() {
    let shader = counting_loop();
    let note = |body: &Body, instr| Some(format!("at\n{}", body.location(instr)?.input_offset()));
    assert!(shader.display_annotated(note).to_string().contains("fadd %3, %2 (1.0)  // at\\n40\n"));
}

#[test]
fn dot_draws_every_edge() {
    let dot = counting_loop().display_dot().to_string();
    assert_eq!(dot.matches(" -> ").count(), 7);
    assert!(dot.contains("f0b1 -> f0b2 [label=then]") && dot.contains("f0b5 -> f0b1 [style=dashed"), "{dot}");
}

#[test]
fn names_are_escaped_and_told_apart() {
    let (shader, _) = build_valid(Stage::Compute, |b| {
        ["x", "x", "", "a\n\"\u{1b}"].map(|name| declare(b, name, Variable::new(Mode::Private, Type::BOOL)))
    });
    let text = shader.to_string();
    for label in ["&x ", "&x#1 ", "&#2 ", r#"&"a\n\"\u{1b}" "#] {
        assert!(text.contains(label), "{label} in {text}");
    }
    assert!(shader.display_dot().to_string().contains(r#"&\"a\\n\\\"\\u{1b}\" "#));
}

#[test]
fn types_have_glsl_names() {
    let image = ImageType::new(ImageDim::D2, Some(BaseType::Float32));
    let mut shader = Shader::new(Stage::Fragment);
    let row = shader.add_type(TypeKind::Array(ArrayType::new(Type::FLOAT32, 3)));
    let cases = [
        (TypeKind::Texture(image), "texture2D"),
        (TypeKind::Sampler, "sampler"),
        (TypeKind::CombinedSampler(image.with_texel(Some(BaseType::Int32))), "isampler2D"),
        (
            TypeKind::CombinedSampler(image.with_arrayed(true).with_depth(DepthHint::Depth)),
            "sampler2DArrayShadow",
        ),
        (TypeKind::Image(image.with_format(ImageFormat::Rgba32f)), "rgba32f image2D"),
        (TypeKind::Image(image.with_dim(ImageDim::Subpass)), "subpassInput"),
        (TypeKind::Array(ArrayType::new(row, 2)), "float[2][3]"),
        (TypeKind::Pointer(Mode::Ssbo, row), "(ssbo float[3])*"),
    ];
    for (kind, name) in cases {
        let ty = shader.add_type(kind);
        assert_eq!(shader.display_type(ty).to_string(), name);
    }
}

#[test]
fn depth_and_sharing_cost_linear_text_and_no_stack() {
    const DEPTH: usize = 5000;
    let code = |b: &mut Builder<'_>| {
        let (mut ty, mut shared, mut chain) = (Type::INT32, Constant::NULL, Constant::NULL);
        for _ in 0..DEPTH {
            ty = b.shader_mut().add_type(TypeKind::Array(ArrayType::new(ty, 2)));
            shared = b.shader_mut().add_aggregate_constant(&[shared, shared]);
            chain = b.shader_mut().add_splat_constant(chain);
        }
        let table = Variable::new(Mode::Private, ty);
        declare(b, "chain", table.with_initializer(Some(chain)));
        let mut pointer = declare(b, &"long".repeat(DEPTH), table.with_initializer(Some(shared)));
        let condition = b.imm_bool(true);
        for _ in 0..DEPTH {
            b.push_if(condition);
            b.deref_var(VariableId::from_index(1));
            pointer = b.deref_part(pointer, 1);
        }
    };
    let print = move || build_valid(Stage::Compute, code).0.to_string().len();
    let length = std::thread::Builder::new().stack_size(128 << 10).spawn(print).unwrap().join().unwrap();
    assert!(length < DEPTH * 2000, "{length} bytes");
}
