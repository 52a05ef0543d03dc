//! A driver's own intrinsics are read, changed and honoured as the built-in ones are.

use nir::index::{self, Kind};
use nir::{
    Access, AluFlags, ArrayType, BaseType, Builder, Decorations, Effects, Function, ImageDim, ImageType,
    Instr, Intrinsic, IntrinsicInfo, IntrinsicOp, Mode, Operand, Shader, Shape, Stage, Type, TypeKind, Value,
    Variable, passes,
};

use super::{build_valid, declare};

/// Declares `info` with a word for its result, and builds one of it.
fn build_one(
    b: &mut Builder<'_>,
    info: IntrinsicInfo,
    sources: &[Value],
    indices: &[u32],
) -> (IntrinsicOp, Value) {
    let op = b.shader_mut().declare_intrinsic(info.with_result(Operand::Bits(32, 1))).unwrap();
    (op, b.intrinsic_value(op, Shape::WORD, sources, indices))
}

fn all_of(shader: &Shader, op: IntrinsicOp) -> Vec<Intrinsic<'_>> {
    let body = shader.entry_body().unwrap();
    body.instrs().filter_map(|instr| body.as_intrinsic(instr)).filter(|found| found.op() == op).collect()
}

#[test]
fn indices_are_read_and_set_by_name_through_every_pipeline() {
    let info = IntrinsicInfo::new("ring").with_indices(&[Kind::Range, Kind::Base]);
    let mut shader = Shader::new(Stage::Compute);
    let [callee, main] = [(); 2].map(|()| shader.add_function(Function::new(&[])));
    shader.set_entry_point(main);
    shader.builder(main).call(callee, &[]);

    let mut b = shader.builder(callee);
    let (op, value) = build_one(&mut b, info, &[], &[4, 7]);
    let instr: Instr = value.instr();
    assert_eq!(b.as_intrinsic(instr).unwrap().get(index::Base), Some(7));
    assert!(b.set_index(instr, index::Base, 9));
    assert!(!b.set_index(instr, index::Stride, 1));
    drop(b);

    for pipeline in passes::all().filter(|pass| pass.is_pipeline()) {
        let mut copy = shader.clone();
        pipeline.run(&mut copy, &passes::Options::new()).unwrap();
        let found = all_of(&copy, op)[0];
        let indices = [found.get(index::Range), found.get(index::Base), found.get(index::Stride)];
        assert_eq!(indices, [Some(4), Some(9), None], "{}", pipeline.name());
    }
}

#[test]
fn a_volatile_one_is_neither_removed_nor_merged() {
    for (access, left) in [(Access::VOLATILE, 2), (Access::empty(), 0)] {
        let info = IntrinsicInfo::new("peek").with_indices(&[Kind::Access]);
        let info = info.with_effects(Effects::CAN_ELIMINATE | Effects::CAN_REORDER);
        let (mut shader, op) = build_valid(Stage::Compute, |b| {
            let (op, value) = build_one(b, info, &[], &[access.bits()]);
            b.duplicate(value.instr());
            op
        });
        passes::run(&mut shader, "cse,optimize").unwrap();
        assert_eq!(all_of(&shader, op).len(), left);
    }
}

#[test]
fn an_arithmetic_one_has_flags() {
    let info = IntrinsicInfo::new("dot").with_indices(&[Kind::Base]).with_effects(Effects::ARITHMETIC);
    let (shader, (op, _)) = build_valid(Stage::Compute, |b| {
        b.set_alu_flags(AluFlags::EXACT);
        build_one(b, info, &[], &[3])
    });
    let found = all_of(&shader, op)[0];
    assert_eq!((found.flags(), found.index_words().collect()), (AluFlags::EXACT, vec![3]));
}

#[test]
fn a_non_uniform_one_gets_a_loop() {
    let info = IntrinsicInfo::new("probe").with_sources(&[Operand::Any]).with_indices(&[Kind::Access]);
    let (mut shader, (op, _)) = build_valid(Stage::Compute, |b| {
        let sampler = b.shader_mut().add_type(TypeKind::Sampler);
        let array = b.shader_mut().add_type(TypeKind::Array(ArrayType::new(sampler, 4)));
        let bound = Variable::new(Mode::Uniform, array)
            .with_decorations(Decorations::new().with_set(0).with_binding(0));
        let (samplers, index) =
            (declare(b, "samplers", bound), super::load_new(b, Mode::Shared, Type::UINT32));
        let element = b.deref_array(samplers, index);
        build_one(b, info, &[element], &[Access::NON_UNIFORM.bits()])
    });
    assert!(passes::run(&mut shader, "lower-non-uniform").unwrap());
    shader.validate().unwrap();
    assert_eq!(all_of(&shader, IntrinsicOp::READ_FIRST_INVOCATION).len(), 1);
    assert_eq!(all_of(&shader, op)[0].get(index::Access), Some(Access::empty()));
}

/// The built-in intrinsics that have these indices also have certain sources. A driver's need not.
#[test]
fn an_index_implies_no_source() {
    use nir::index::Index;
    let image = index::Image::to_word(ImageType::new(ImageDim::D2, Some(BaseType::Float32)));
    let info = IntrinsicInfo::new("bare").with_indices(&[Kind::Image, Kind::Access, Kind::SourceAccess]);
    let (shader, (op, _)) = build_valid(Stage::Compute, |b| {
        let coherent = Decorations::new().with_access(Access::COHERENT);
        declare(b, "", Variable::new(Mode::Shared, Type::UINT32).with_decorations(coherent));
        build_one(b, info, &[], &[image, 0, 0])
    });
    for pass in passes::all() {
        let mut copy = shader.clone();
        pass.run(&mut copy, &passes::Options::new()).unwrap();
        nir::analysis::ShaderInfo::new(&copy);
        assert_eq!(all_of(&copy, op).len(), 1, "{}", pass.name());
    }
}
