//! Shaders with every kind of declaration and instruction. They are what files in `v1` hold, so they must not
//! change: what a later release adds gets a new sample and a new file.

use spirv2nir::nir::index::{Index, Kind};
use spirv2nir::nir::*;

fn with_entry_point(stage: Stage) -> (Shader, FunctionId) {
    let mut shader = Shader::new(stage);
    let name = shader.add_text("main");
    let main = shader.add_function(Function::new(&[]).with_name(name));
    shader.set_entry_point(main);
    (shader, main)
}

fn declare(shader: &mut Shader, name: &str, variable: Variable) -> VariableId {
    let name = shader.add_text(name);
    shader.add_variable(variable.with_name(name))
}

/// Each field has another value, so that no two can be taken for each other.
fn all_properties() -> Properties {
    Properties::default()
        .with_flags(StageFlags::CLOCKWISE | StageFlags::SAMPLE_SHADING)
        .with_workgroup_size(Some([2, 3, 4]))
        .with_workgroup_size_hint(Some([5, 6, 7]))
        .with_subgroup_size(Some(8))
        .with_subgroups_per_workgroup(Some(9))
        .with_input_primitive(Some(Primitive::Quads))
        .with_output_primitive(Some(Primitive::LineStrip))
        .with_output_vertices(Some(10))
        .with_output_primitives(Some(11))
        .with_invocations(Some(12))
        .with_tess_spacing(Some(TessSpacing::FractionalOdd))
        .with_depth_layout(Some(DepthLayout::Greater))
        .with_stencil_front_layout(Some(DepthLayout::Less))
        .with_stencil_back_layout(Some(DepthLayout::Unchanged))
        .with_float16_controls(FloatControls::DENORM_PRESERVE)
        .with_float32_controls(FloatControls::ROUND_TO_ZERO)
        .with_float64_controls(FloatControls::ROUND_TO_EVEN)
        .with_pointer_bits(Some(64))
        .with_shared_size(13)
        .with_scratch_size(14)
        .with_push_constant_size(16)
        .with_push_constant_start(15)
        .with_task_payload_size(17)
        .with_ray_payload_size(18)
        .with_incoming_ray_payload_size(19)
        .with_callable_data_size(20)
        .with_incoming_callable_data_size(21)
        .with_hit_attribute_size(22)
        .with_input_cull_start(Some(0))
        .with_output_cull_start(Some(1))
        .with_view_mask(u32::MAX)
}

fn all_decorations() -> Decorations {
    Decorations::new()
        .with_set(1)
        .with_binding(300)
        .with_location(70_000)
        .with_offset(4)
        .with_input_attachment(5)
        .with_xfb_stride(600)
        .with_xfb_buffer(7)
        .with_stream(8)
        .with_component(3)
        .with_blend_index(0)
        .with_alignment_log2(9)
        .with_built_in(Some(BuiltIn::Layer))
        .with_literal_sampler(Some(LiteralSampler::new(SamplerAddressing::Repeat, true, false)))
        .with_access(Access::COHERENT | Access::NON_READABLE)
        .with_qualifiers(Qualifiers::FLAT | Qualifiers::INVARIANT)
}

fn all_types(shader: &mut Shader) -> Vec<Type> {
    let image = ImageType::new(ImageDim::Cube, Some(BaseType::Int32))
        .with_arrayed(true)
        .with_format(ImageFormat::R32i);
    let kernel_image =
        ImageType::new(ImageDim::D2, None).with_multisampled(true).with_access(ImageAccess::all().nth(1));
    let kinds = [
        TypeKind::Scalar(BaseType::Bool),
        TypeKind::Vector(VectorType::new(BaseType::Float16, 16)),
        TypeKind::Vector(VectorType::new(BaseType::Float64, 3).with_stride(32)),
        TypeKind::Array(ArrayType::new(Type::INT32, 0).with_stride(16)),
        TypeKind::Texture(image.with_depth(DepthHint::Depth)),
        TypeKind::Image(kernel_image),
        TypeKind::Sampler,
        TypeKind::CombinedSampler(image),
        TypeKind::Pointer(Mode::Global, Type::VOID),
        TypeKind::AccelerationStructure,
        TypeKind::RayQuery,
        TypeKind::CooperativeMatrix(CooperativeMatrixType::new(
            BaseType::Float16,
            Scope::Subgroup,
            8,
            16,
            MatrixUse::B,
        )),
        TypeKind::BufferDescriptor(Mode::Ubo),
    ];
    let mut types = kinds.map(|kind| shader.add_type(kind)).to_vec();
    let (block, member) = (shader.add_text("Block"), shader.add_text("member \u{e9}"));
    let matrix = shader.add_matrix(BaseType::Float32, 2, 3, 48, true);
    let members =
        [Member::new(matrix).with_name(member).with_decorations(all_decorations()), Member::new(types[3])];
    types.push(shader.add_struct(block, StructFlags::BLOCK, members));
    types
}

pub fn objects() -> Shader {
    let (mut shader, _) = with_entry_point(Stage::RayGen);
    let flags = StageFlags::NV_REORDERING | StageFlags::ARITHMETIC_POISON;
    shader.set_properties(Properties::default().with_flags(flags).with_hit_object_attribute_size(24));
    let kinds = [TypeKind::HitObject, TypeKind::Tensor(TensorType::new(BaseType::Int8, 3))];
    let [object, tensor] = kinds.map(|kind| shader.add_type(kind));
    for (mode, ty) in
        [(Mode::Private, object), (Mode::Uniform, tensor), (Mode::HitObjectAttribute, Type::INT32)]
    {
        shader.add_variable(Variable::new(mode, ty));
    }
    shader
}

pub fn declarations() -> Shader {
    let (mut shader, _) = with_entry_point(Stage::Kernel);
    shader.set_properties(all_properties());
    let scale = shader.add_text("scale");
    shader.add_spec_constant(SpecConstant::new(7, BaseType::Int64, u64::MAX, scale));
    shader.add_constant_data(&[1, 2, 3, 4, 0xff]);
    for ty in all_types(&mut shader) {
        shader.add_variable(Variable::new(Mode::Uniform, ty));
    }

    let literal = shader.add_literal_constant(&Literal::new(Shape::new(64, 2), [1 << 63, 2]));
    let row = shader.add_aggregate_constant(&[literal, Constant::NULL]);
    let row_type = shader.add_type(TypeKind::Array(ArrayType::new(Type::vector(BaseType::Uint64, 2), 2)));
    let (rows, ty) =
        (shader.add_splat_constant(row), shader.add_type(TypeKind::Array(ArrayType::new(row_type, 1000))));
    let table = declare(&mut shader, "table", Variable::new(Mode::Constant, ty).with_initializer(Some(rows)));
    let address = shader.add_address_constant(table, -16);
    for (ty, initializer) in
        [(row_type, row), (Type::scalar(BaseType::Uint64), address), (Type::INT32, Constant::NULL)]
    {
        declare(
            &mut shader,
            "table",
            Variable::new(Mode::Global, ty)
                .with_initializer(Some(initializer))
                .with_decorations(all_decorations()),
        );
    }

    let params = [Shape::new(8, 3), Shape::pointer(Mode::Generic, ty)];
    for (name, linkage, hint) in [
        ("imported", Linkage::Import, Hint::None),
        ("exported", Linkage::Export, Hint::Prefer),
        ("helper", Linkage::Internal, Hint::Avoid),
    ] {
        let name = shader.add_text(name);
        shader.add_function(Function::new(&params).with_name(name).with_linkage(linkage).with_hint(hint));
    }
    shader
}

fn arithmetic(b: &mut Builder<'_>) -> Value {
    let (x, wide) =
        (b.param(0), b.constant(&Literal::new(Shape::new(64, 16), (0..16).map(|at| u64::MAX - at))));
    b.alu_with(AluOp::INEG, Shape::new(64, 16), &[AluSrc::new(wide, Swizzle::new((0..16).rev()))]);
    b.set_alu_flags(AluFlags::EXACT | AluFlags::PRESERVE_NAN);
    let (pair, undefined) = (b.vec(&[x, x]), b.undef(Shape::WORD));
    let sum = b.ffma(pair, x, undefined);
    b.set_alu_flags(AluFlags::empty());
    b.fdot2(sum, pair)
}

fn derefs(b: &mut Builder<'_>, index: Value, condition: Value) {
    let array = b.shader_mut().add_type(TypeKind::Array(ArrayType::new(Type::UINT32, 4)));
    let ty = b.shader_mut().add_struct(
        Name::NONE,
        StructFlags::PACKED,
        [Member::new(Type::BOOL), Member::new(array)],
    );
    let local = declare(b.shader_mut(), "local", Variable::new(Mode::Function, ty));
    let whole = b.deref_var(local);
    let member = b.deref_struct(whole, 1);
    let element = b.deref_array(member, index);
    b.store(element, index, Access::VOLATILE);

    let (address, null) = (b.imm(1 << 40, 64), b.imm_splat(Shape::pointer(Mode::Global, Type::UINT32), 0));
    let far = b.deref_cast(address, Mode::Global, Type::UINT32);
    let moved = b.deref_ptr_as_array(far, index, 12);
    b.select(condition, moved, null);
}

fn intrinsics(b: &mut Builder<'_>, x: Value) {
    let sources = [Operand::Any, Operand::Bits(32, 1), Operand::Number(0), Operand::Like(0), Operand::Rest];
    let own =
        IntrinsicInfo::new("own").with_sources(&sources).with_indices(&[Kind::Type, Kind::Slot, Kind::Base]);
    let own = b
        .shader_mut()
        .declare_intrinsic(own.with_result(Operand::Like(1)).with_effects(Effects::ARITHMETIC))
        .unwrap();
    let unused =
        IntrinsicInfo::new("unused").with_sources(&[Operand::Pointer]).with_result(Operand::PointeeOf(0));
    b.shader_mut().declare_intrinsic(unused);
    let ty = b.shader_mut().add_type(TypeKind::RayQuery);
    b.set_alu_flags(AluFlags::RELAXED_PRECISION);
    b.intrinsic(
        own,
        Shape::WORD,
        &[x; 6],
        &[index::Type::to_word(ty), index::Slot::to_word(Slot::SecondSource(2)), u32::MAX],
    );
    b.set_alu_flags(AluFlags::empty());

    let format = b.shader_mut().add_text("got %d");
    b.intrinsic(IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &[x], &[index::Format::to_word(format)]);
    let buffer = b.infer().resource_index(x, 1, 2, DescriptorType::StorageBuffer, 3);
    assert!(b.set_resource_type(buffer, ResourceType::ReadOnlyStorageBuffer));

    let image = ImageType::new(ImageDim::D2, Some(BaseType::Float32)).with_format(ImageFormat::Rgba8);
    b.infer().image_deref_levels(x, image, Access::NON_UNIFORM);
    let (mut gather, coord) = (Tex::new(TexOp::Tg4, image, BaseType::Float16), b.vec(&[x, x]));
    for (role, value) in [(TexSrc::Texture, x), (TexSrc::Sampler, buffer), (TexSrc::Coord, coord)] {
        gather.set_src(role, value);
    }
    gather.set_component(2);
    gather.set_flags(TexFlags::SAMPLER_NON_UNIFORM);
    b.infer().tex(&gather);
}

fn control_flow(b: &mut Builder<'_>, start: Value, condition: Value) {
    let node = b.push_loop();
    let counter = b.phi(node.start(), Shape::WORD, &[]);
    for (jump, hint) in [
        (Jump::Continue, Hint::None),
        (Jump::Break, Hint::Avoid),
        (Jump::Return, Hint::Prefer),
        (Jump::Halt, Hint::None),
    ] {
        let exit = b.push_if(condition);
        b.set_hint(exit.start(), hint);
        b.jump(jump);
        b.pop_if(exit);
    }
    b.push_continue(node);
    let next = b.iadd_imm(counter, 1);
    b.set_incoming(counter, &[(node.end(), next), (node.start(), start)]);
    b.set_hint(node.start(), Hint::Prefer);
    b.pop_loop(node);
    b.push_loop();
}

pub fn code() -> Shader {
    let (mut shader, main) = with_entry_point(Stage::Fragment);
    let (callee, file) =
        (shader.add_function(Function::new(&[Shape::WORD, Shape::BOOL])), shader.add_text("main.glsl"));
    let mut b = shader.builder(main);
    let arguments = [b.imm_float(-0.5, 32), b.imm_bool(true)];
    b.call(callee, &arguments);
    drop(b);

    let mut b = shader.builder(callee);
    let (x, condition) = (arithmetic(&mut b), b.param(1));
    b.set_location(Location::default().with_file(file).with_line(200).with_column(9).with_input_offset(40));
    derefs(&mut b, x, condition);
    b.set_location(Location::default());
    intrinsics(&mut b, x);
    b.set_location(Location::default().with_file(file).with_line(3));
    control_flow(&mut b, x, condition);
    drop(b);
    shader
}

/// One shader, made directly or with things that come in another order, come twice or go again.
pub fn with_history(takes_detours: bool) -> Shader {
    let (mut shader, main) = with_entry_point(Stage::Compute);
    if takes_detours {
        let ty = all_types(&mut shader)[13];
        let gone = declare(&mut shader, "gone", Variable::new(Mode::Private, ty));
        shader.remove_variable(gone);
    }
    let array = shader.add_type(TypeKind::Array(ArrayType::new(Type::UINT32, 2)));
    let ty = shader.add_struct(Name::NONE, StructFlags::empty(), [Member::new(array); 2]);
    let [first, second] = [(); 2].map(|()| {
        let literal = shader.add_literal_constant(&Literal::splat(Shape::WORD, 5));
        shader.add_splat_constant(literal)
    });
    let initializer = shader.add_aggregate_constant(&[first, if takes_detours { second } else { first }]);
    let early = takes_detours.then(|| shader.add_variable(Variable::new(Mode::Function, ty)));
    shader.add_variable(Variable::new(Mode::Private, ty).with_initializer(Some(initializer)));
    let local = early.unwrap_or_else(|| shader.add_variable(Variable::new(Mode::Function, ty)));

    let mut b = shader.builder(main);
    let (condition, one, two) = (b.imm_bool(true), b.imm_u32(1), b.imm_u32(2));
    let node = b.push_if(condition);
    b.pop_if(node);
    let mut incoming = [(node.else_marker(), one), (node.end(), two)];
    incoming.rotate_left(takes_detours.into());
    b.phi(node.end(), Shape::WORD, &incoming);
    let deref = b.deref_var(local);
    if takes_detours {
        let again = b.deref_var(local);
        b.replace(deref, again);
    }
    drop(b);
    shader
}
