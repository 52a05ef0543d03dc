//! What `ShaderInfo` reports.

use nir::analysis::{Features, ShaderInfo, Usage};
use nir::*;

use crate::{build_valid, declare, load_new};

const NONE: Access = Access::empty();

fn info<T>(stage: Stage, code: impl FnOnce(&mut Builder<'_>) -> T) -> ShaderInfo {
    ShaderInfo::new(&build_valid(stage, code).0)
}

fn bound(b: &mut Builder<'_>, mode: Mode, ty: Type, binding: u32) -> Value {
    declare(
        b,
        "",
        Variable::new(mode, ty).with_decorations(Decorations::new().with_set(0).with_binding(binding)),
    )
}

fn block<const N: usize>(b: &mut Builder<'_>, members: [(Type, Decorations); N]) -> Type {
    let members = members.map(|(ty, decorations)| Member::new(ty).with_decorations(decorations));
    b.shader_mut().add_struct(Name::NONE, StructFlags::BLOCK, members)
}

#[test]
fn bindings_say_how_they_are_used() {
    let info = info(Stage::Fragment, |b| {
        let image = ImageType::new(ImageDim::D1, Some(BaseType::Float32));
        let combined = b.shader_mut().add_type(TypeKind::CombinedSampler(image));
        let array = b.shader_mut().add_type(TypeKind::Array(ArrayType::new(combined, 4)));
        let (buffer, zero) = (bound(b, Mode::Ssbo, Type::UINT32, 2), b.imm_u32(0));
        b.store(buffer, zero, NONE);
        bound(b, Mode::Ubo, Type::UINT32, 1);
        let samplers = bound(b, Mode::Uniform, array, 0);
        let (mut tex, sampler) =
            (Tex::new(TexOp::Tex, image, BaseType::Float32), b.deref_array(samplers, zero));
        for (role, value) in [(TexSrc::Texture, sampler), (TexSrc::Sampler, sampler), (TexSrc::Coord, zero)] {
            tex.set_src(role, value);
        }
        b.tex(Shape::new(32, 4), &tex);
        let lowered = b.resource_index(Shape::WORD, zero, 1, 0, DescriptorType::StorageBuffer, 1);
        b.load_ssbo(Shape::WORD, lowered, zero, NONE, 4);
        b.demote();
    });
    let found: Vec<_> = info.bindings().map(|it| (it.descriptor_type(), it.count(), it.usage())).collect();
    let expected = [
        (DescriptorType::CombinedImageSampler, 4, Usage::SAMPLE),
        (DescriptorType::UniformBuffer, 1, Usage::empty()),
        (DescriptorType::StorageBuffer, 1, Usage::WRITE),
        (DescriptorType::StorageBuffer, 1, Usage::READ),
    ];
    assert_eq!(found, expected);
    assert_eq!(
        info.features(),
        Features::DISCARD | Features::DEMOTE | Features::DERIVATIVES | Features::WRITES_MEMORY
    );
}

#[test]
fn a_pointer_that_escapes_may_be_written() {
    let info = info(Stage::Compute, |b| {
        let (first, second) = (bound(b, Mode::Ssbo, Type::UINT32, 0), bound(b, Mode::Ssbo, Type::UINT32, 1));
        let condition = b.undef(Shape::BOOL);
        b.select(condition, first, second)
    });
    let usages: Vec<_> = info.bindings().map(|binding| binding.usage()).collect();
    assert_eq!(usages, [Usage::ESCAPES | Usage::READ | Usage::WRITE; 2]);
}

#[test]
fn block_members_take_consecutive_locations() {
    let info = info(Stage::Vertex, |b| {
        let (plain, wide) = (Decorations::new(), Type::vector(BaseType::Float64, 3));
        let ty = block(b, [(wide, plain), (Type::UINT32, plain)]);
        let output =
            declare(b, "", Variable::new(Mode::ShaderOut, ty).with_decorations(plain.with_location(4)));
        let index = Variable::new(Mode::ShaderIn, Type::UINT32);
        let index = declare(b, "", index.with_decorations(plain.with_built_in(Some(BuiltIn::VertexIndex))));
        let (member, value) = (b.deref_struct(output, 1), b.load(index, NONE));
        b.store(member, value, NONE);
    });
    let outputs: Vec<_> = info.outputs().map(|output| (output.slot().unwrap(), output.usage())).collect();
    assert_eq!(outputs, [(Slot::Location(4), Usage::empty()), (Slot::Location(6), Usage::WRITE)]);
    assert!(info.system_values().eq([BuiltIn::VertexIndex]) && info.inputs().len() == 0);
}

#[test]
fn sizes_cover_only_what_is_used() {
    let info = info(Stage::Compute, |b| {
        let ty = block(b, [0, 16, 32].map(|offset| (Type::UINT32, Decorations::new().with_offset(offset))));
        let constants = declare(b, "", Variable::new(Mode::PushConstant, ty));
        let member = b.deref_struct(constants, 1);
        b.load(member, NONE);
        load_new(b, Mode::Shared, Type::UINT32);
        declare(b, "", Variable::new(Mode::Shared, Type::vector(BaseType::Float32, 4)));
        load_new(b, Mode::Shared, Type::scalar(BaseType::Float64));
    });
    assert_eq!((info.push_constant_range(), info.shared_size()), (Some(16..20), 16));
}
