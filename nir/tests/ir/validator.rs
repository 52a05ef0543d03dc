//! The validator rejects each kind of invalid IR, and its message says what is wrong.

use nir::*;

use crate::{build, build_valid, declare, load_new};

const IMAGE: ImageType = ImageType::new(ImageDim::D2, Some(BaseType::Float32));
const VEC2: Shape = Shape::new(32, 2);
const VEC4: Shape = Shape::new(32, 4);
const NONE: Access = Access::empty();

/// Each row is a test: a part of the expected message, and the code that causes it. The flag before the rows says whether
/// their errors lie within one instruction, so that `check_since` must find them too.
macro_rules! invalid_cases {
    ($is_local:literal; $($name:ident: $reason:literal, |$b:ident| $code:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_rejected($is_local, $reason, |$b| {
                $code;
            });
        }
    )*};
}

fn assert_rejected(is_local: bool, reason: &str, code: impl FnOnce(&mut Builder<'_>)) {
    let (shader, early) = build(Stage::Fragment, |b| {
        code(b);
        b.check_since(0)
    });
    let error = shader.validate().expect_err("the shader is invalid");
    assert!(error.message().contains(reason), "{error}");
    assert_eq!(early.err(), is_local.then_some(error));
    assert!(shader.to_string().contains("impl main"), "invalid IR can still be printed");
}

fn local(b: &mut Builder<'_>, ty: Type) -> Value {
    declare(b, "local", Variable::new(Mode::Function, ty))
}

fn handle(b: &mut Builder<'_>, kind: TypeKind) -> Value {
    let ty = b.shader_mut().add_type(kind);
    declare(b, "handle", Variable::new(Mode::Uniform, ty))
}

/// A valid sample, changed by `edit`.
fn sample(b: &mut Builder<'_>, shape: Shape, edit: impl FnOnce(&mut Builder<'_>, &mut Tex)) {
    let mut tex = Tex::new(TexOp::Tex, IMAGE, BaseType::Float32);
    tex.set_src(TexSrc::Texture, handle(b, TypeKind::Texture(IMAGE)));
    tex.set_src(TexSrc::Sampler, handle(b, TypeKind::Sampler));
    tex.set_src(TexSrc::Coord, b.undef(VEC2));
    edit(b, &mut tex);
    b.tex(shape, &tex);
}

/// Calls `code` with new undefined values of these shapes.
fn with<const N: usize, T>(
    b: &mut Builder<'_>,
    shapes: [Shape; N],
    code: impl FnOnce(&mut Builder<'_>, [Value; N]) -> T,
) {
    let values = shapes.map(|shape| b.undef(shape));
    code(b, values);
}

/// Calls `code` after an if, with a word from its then list and one from before it.
fn after_if<T>(b: &mut Builder<'_>, code: impl FnOnce(&mut Builder<'_>, If, Value, Value) -> T) {
    let (condition, outer) = (b.undef(Shape::BOOL), b.imm_u32(0));
    let node = b.push_if(condition);
    let inner = b.imm_u32(1);
    b.pop_if(node);
    code(b, node, inner, outer);
}

fn initialize(b: &mut Builder<'_>, mode: Mode, ty: Type, constant: Constant) {
    declare(b, "table", Variable::new(mode, ty).with_initializer(Some(constant)));
}

invalid_cases! {
    true;
    illegal_shape: "cannot have the shape 24", |b| b.undef(Shape::scalar(24));
    missing_source: "does not exist", |b| b.alu_plain(AluOp::INEG, Shape::WORD, [Value::from_index(99)]);
    removed_source: "was removed", |b| with(b, [Shape::WORD], |b, [x]| (b.ineg(x), b.remove(x.instr())));
    resized_constant: "do not fit", |b| { let x = b.imm_u32(256); b.set_shape(x, Shape::scalar(8)) };
    missing_parameter: "no parameter 0", |b| b.param(0);
    mixed_sizes: "source 1 of fadd is 64", |b| with(b, [Shape::WORD, Shape::scalar(64)], |b, [x, y]| b.fadd(x, y));
    float_of_one_byte: "source 0 of fneg", |b| with(b, [Shape::scalar(8)], |b, [x]| b.fneg(x));
    swizzle_out_of_range: "lacks a component", |b| with(b, [VEC2], |b, [x]| b.channel(x, 2));
    too_few_operands: "takes 2 sources", |b| with(b, [VEC2], |b, [x]| b.alu_plain(AluOp::FADD, VEC2, [x]));
    wrong_result: "cannot give 32", |b| with(b, [Shape::WORD], |b, [x]| b.alu_plain(AluOp::FLT, Shape::WORD, [x, x]));
    word_as_condition: "the condition is 32", |b| with(b, [Shape::WORD], |b, [x]| b.push_if(x));
    element_of_scalar: "float has no elements", |b| { let p = local(b, Type::FLOAT32); let i = b.imm_u32(0); b.deref_array(p, i) };
    member_of_scalar: "has no member 3", |b| { let p = local(b, Type::FLOAT32); b.deref_struct(p, 3) };
    deref_of_number: "start from a pointer", |b| with(b, [Shape::WORD], |b, [x]| b.deref_array(x, x));
    vector_index: "the index is 32x2", |b| { let p = local(b, Type::INT32); with(b, [VEC2], |b, [i]| b.deref_ptr_as_array(p, i, 4)) };
    removed_variable: "variable does not exist", |b| { local(b, Type::INT32); b.shader_mut().remove_variable(VariableId::from_index(0)) };
    select_of_two_types: "second choice", |b| {
        let (p, q, c) = (local(b, Type::INT32), local(b, Type::FLOAT32), b.imm_bool(true));
        b.select(c, p, q)
    };
    store_of_wrong_shape: "source 1 of store_deref", |b| { let p = local(b, Type::INT32); with(b, [VEC2], |b, [x]| b.store(p, x, NONE)) };
    load_of_handle: "result of load_deref", |b| { let p = handle(b, TypeKind::Sampler); b.load(p, NONE) };
    copy_between_types: "source of a copy", |b| { let (p, q) = (local(b, Type::INT32), local(b, Type::UINT32)); b.copy_deref(p, q, NONE, NONE) };
    cast_of_vector: "a vector is no address", |b| with(b, [VEC2], |b, [x]| b.deref_cast(x, Mode::Global, Type::INT32));
    odd_alignment: "align of load_deref", |b| { let p = local(b, Type::INT32); b.load_deref(Shape::WORD, p, NONE, 12) };
    missing_index: "takes 1 indices", |b| b.intrinsic(IntrinsicOp::EMIT_VERTEX, Shape::NONE, &[], &[]);
    image_load_of_texture: "image of image_deref_load", |b| {
        let texture = handle(b, TypeKind::Texture(IMAGE));
        with(b, [VEC2, Shape::WORD], |b, [xy, n]| b.image_deref_load(VEC4, texture, xy, n, n, IMAGE, NONE, BaseType::Float32))
    };
    image_load_of_another_size: "cannot take 32x4 for float16_t", |b| {
        let image = handle(b, TypeKind::Image(IMAGE));
        with(b, [VEC2, Shape::WORD], |b, [xy, n]| b.image_deref_load(VEC4, image, xy, n, n, IMAGE, NONE, BaseType::Float16))
    };
    image_store_of_another_size: "cannot take 32x4 for int64_t", |b| {
        let image = handle(b, TypeKind::Image(IMAGE));
        with(b, [VEC2, Shape::WORD, VEC4], |b, [xy, n, texel]| b.image_deref_store(image, xy, n, texel, n, IMAGE, NONE, BaseType::Int64))
    };
    sample_without_sampler: "needs a sampler", |b| sample(b, VEC4, |_, tex| _ = tex.take_src(TexSrc::Sampler));
    fetch_with_sampler: "takes no sampler", |b| sample(b, VEC4, |_, tex| tex.set_op(TexOp::Txf));
    short_coordinate: "the coord is 32,", |b| sample(b, VEC4, |b, tex| tex.set_src(TexSrc::Coord, b.imm_u32(0)));
    shadow_of_four: "must be 32", |b| sample(b, VEC4, |b, tex| tex.set_src(TexSrc::Comparator, b.imm_u32(0)));
    sample_of_storage_image: "cannot be a image2D", |b| {
        sample(b, VEC4, |b, tex| tex.set_src(TexSrc::Texture, handle(b, TypeKind::Image(IMAGE))))
    };
    wrong_argument: "an argument is 32x2", |b| {
        let callee = b.shader_mut().add_function(Function::new(&[Shape::WORD]));
        with(b, [VEC2], |b, [x]| b.call(callee, &[x]))
    };
    phi_of_two_shapes: "a value is 32,", |b| after_if(b, |b, node, x, _| b.phi(node.end(), VEC2, &[(node.end(), x)]));
}

invalid_cases! {
    false;
    cut_list: "links", |b| with(b, [VEC2; 3], |b, [x, y, z]| { b.set_cursor(Cursor::Before(y.instr())); b.move_here(x.instr(), z.instr()) });
    missing_else: "do not nest", |b| after_if(b, |b, node, _, _| b.remove(node.else_marker()));
    missing_end: "never closed", |b| after_if(b, |b, node, _, _| b.remove(node.end()));
    break_outside_loop: "in no loop", |b| b.jump(Jump::Break);
    code_after_jump: "follows a jump", |b| (b.jump(Jump::Return), b.imm_u32(0));
    continue_in_continue_list: "cannot continue", |b| { let node = b.push_loop(); b.push_continue(node); b.jump(Jump::Continue) };
    terminate_without_halt: "must end in a halt", |b| b.terminate();
    phi_in_then_list: "phi must come first", |b| after_if(b, |b, node, _, _| b.phi(node.start(), VEC2, &[]));
    phi_without_an_edge: "has 2 predecessors", |b| after_if(b, |b, node, _, x| b.phi(node.end(), Shape::WORD, &[(node.end(), x)]));
    phi_with_an_edge_twice: "two values", |b| after_if(b, |b, node, _, x| b.phi(node.end(), Shape::WORD, &[(node.end(), x); 2]));
    phi_with_a_foreign_edge: "does not enter", |b| after_if(b, |b, node, _, x| b.phi(node.end(), Shape::WORD, &[(node.start(), x); 2]));
    phi_from_the_other_list: "does not dominate", |b| after_if(b, |b, node, inner, _| b.if_phi(node, inner, inner));
    use_after_if: "b1, which does not dominate b3", |b| after_if(b, |b, _, inner, _| b.ineg(inner));
    use_before_definition: "before its definition", |b| with(b, [VEC2], |b, [x]| b.at_start(|b| b.ineg(x)));
    use_before_definition_beside_an_if: "before its definition", |b| after_if(b, |b, _, _, x| b.at_start(|b| b.ineg(x)));
    recursion: "recursion", |b| b.call(b.function(), &[]);
    local_of_two_functions: "another function", |b| {
        local(b, Type::INT32);
        let other = b.shader_mut().add_function(Function::new(&[]));
        b.switch_to(other);
        b.deref_var(VariableId::from_index(0))
    };
    entry_point_with_parameters: "has parameters", |b| {
        let other = b.shader_mut().add_function(Function::new(&[VEC2]));
        b.shader_mut().set_entry_point(other)
    };
    array_of_nothing: "element", |b| b.shader_mut().add_type(TypeKind::Array(ArrayType::new(Type::VOID, 2)));
    matrix_of_integers: "holds floats", |b| b.shader_mut().add_matrix(BaseType::Int32, 2, 2, 0, false);
    initialized_local: "cannot have an initializer", |b| initialize(b, Mode::Function, Type::INT32, Constant::NULL);
    short_initializer: "no int[2]", |b| {
        let ty = b.shader_mut().add_type(TypeKind::Array(ArrayType::new(Type::INT32, 2)));
        let constant = b.shader_mut().add_aggregate_constant(&[Constant::NULL]);
        initialize(b, Mode::Private, ty, constant)
    };
}

#[test]
fn the_message_quotes_the_instruction() {
    let (shader, sum) = build(Stage::Compute, |b| {
        let (x, y) = (b.imm_u32(7), b.undef(Shape::scalar(16)));
        b.iadd(x, y)
    });
    let error = shader.validate().unwrap_err();
    assert_eq!((error.function(), error.instr()), (shader.entry_point(), Some(sum.instr())));
    assert_eq!(
        error.to_string(),
        "invalid IR in function main, at `32 %2 = iadd %0 (7), %1`: source 1 of iadd is 16, which is the wrong size"
    );
}

#[test]
fn check_since_skips_what_came_before() {
    build(Stage::Compute, |b| {
        b.undef(Shape::scalar(3));
        let first = b.bound();
        sample(b, VEC4, |_, _| {});
        assert_eq!(b.check_since(first), Ok(()));
    });
}

#[test]
fn unreachable_code_needs_no_dominance() {
    build_valid(Stage::Compute, |b| {
        let node = b.push_loop();
        let x = load_new(b, Mode::Private, Type::INT32);
        b.pop_loop(node);
        after_if(b, |b, _, inner, _| b.iadd(inner, x));
    });
}

#[test]
fn a_matrix_operand_is_a_local_matrix() {
    let matrix = nir::CooperativeMatrixType::new(
        nir::BaseType::Float32,
        nir::Scope::Subgroup,
        8,
        8,
        nir::MatrixUse::A,
    );
    for (mode, is_matrix, is_valid) in
        [(Mode::Function, true, true), (Mode::Ssbo, true, false), (Mode::Function, false, false)]
    {
        let (shader, _) = build(Stage::Compute, |b| {
            let ty = if is_matrix {
                b.shader_mut().add_type(TypeKind::CooperativeMatrix(matrix))
            } else {
                Type::FLOAT32
            };
            let (target, element) = (b.undef(Shape::pointer(mode, ty)), b.imm_u32(0));
            b.cmat_construct(target, element);
        });
        assert_eq!(shader.validate().is_ok(), is_valid, "{shader}");
    }
}

#[test]
fn a_declared_intrinsic_is_held_to_its_signature() {
    let info =
        IntrinsicInfo::new("blend").with_sources(&[Operand::Bits(32, 4)]).with_result(Operand::Like(0));
    build(Stage::Fragment, |b| {
        let (op, color) = (b.shader_mut().declare_intrinsic(info).unwrap(), b.undef(VEC4));
        b.intrinsic(op, VEC4, &[color], &[]);
        assert_eq!(b.check_since(0), Ok(()));
        b.intrinsic(op, VEC2, &[color], &[]);
        assert_eq!(
            b.check_since(0).unwrap_err().message(),
            "the result of blend is 32x2, but must be like source 0"
        );
    });
}
