//! Declares the types of handles. [The parent module](super) describes what their values are.

use nir::{
    BaseType, Decorations, DepthHint, ImageAccess, ImageDim, ImageFormat, ImageType, LiteralSampler, Member,
    Mode, Name, SamplerAddressing, Shader, Shape, StructFlags, TensorType, TypeKind, Variable,
};
use spirv::Op;

use crate::error::Result;
use crate::module::{Kind, Module, Type, TypeInfo, TypeRef};
use crate::words::Inst;

/// The values of an image type's `Sampled` operand.
const USE_UNKNOWN: u32 = 0;
const USE_SAMPLED: u32 = 1;
const USE_STORAGE: u32 = 2;

/// Describes a type whose values are derefs of descriptors. In a local it is a pointer to the descriptor.
fn handle_info(shader: &mut Shader, kind: Type, descriptor: TypeKind) -> TypeInfo {
    let is_tile = descriptor.image().is_some_and(|image| image.dim() == ImageDim::Tile);
    let mode = if is_tile { Mode::TileImage } else { Mode::Uniform };
    let ir = shader.add_type(descriptor);
    let local = shader.add_type(TypeKind::Pointer(mode, ir));
    TypeInfo { local, ..TypeInfo::new(kind, Shape::pointer(mode, ir), ir) }
}

/// `OpTypeImage`, which declares either a texture or a storage image.
pub(crate) fn declare_image_type(module: &mut Module<'_>, shader: &mut Shader, inst: Inst<'_>) -> Result {
    let ([result, texel, dim, depth, arrayed, multisampled, sampled, format], access) = inst.split()?;
    let texel = if module.ty(texel)? == TypeRef::VOID { None } else { Some(module.scalar_type(texel)?) };
    let (Some(dim), Some(depth), Some(format)) =
        (ImageDim::from_number(dim), DepthHint::from_number(depth), ImageFormat::from_number(format))
    else {
        bail!(Invalid, "the image's Dim, Depth or Image Format is unknown");
    };
    ensure!(
        arrayed <= 1 && multisampled <= 1 && sampled <= USE_STORAGE,
        Invalid,
        "the image's Arrayed, MS or Sampled is out of range"
    );
    ensure!(texel != Some(BaseType::Bool), Invalid, "an image cannot hold Booleans");
    let image = ImageType::new(dim, texel)
        .with_depth(depth)
        .with_format(format)
        .with_arrayed(arrayed == 1)
        .with_multisampled(multisampled == 1)
        .with_access(access.first().copied().and_then(ImageAccess::from_number));
    // Sampled 0 leaves the use open. Only kernels may say that, and they say how they access it instead.
    let info = if sampled == USE_SAMPLED || sampled == USE_UNKNOWN && !module.is_kernel() {
        handle_info(shader, Type::Texture(image), TypeKind::Texture(image))
    } else {
        handle_info(shader, Type::StorageImage(image), TypeKind::Image(image))
    };
    module.define_type(result, info)
}

/// `OpTypeSampler`.
pub(crate) fn declare_sampler_type(module: &mut Module<'_>, shader: &mut Shader, inst: Inst<'_>) -> Result {
    let info = handle_info(shader, Type::Sampler, TypeKind::Sampler);
    module.define_type(inst.first::<1>()?[0], info)
}

/// `OpTypeSampledImage`. Its descriptor is one combined sampler, but its value is a pair, and so in a local it is a
/// struct of two pointers.
pub(crate) fn declare_sampled_image_type(
    module: &mut Module<'_>,
    shader: &mut Shader,
    inst: Inst<'_>,
) -> Result {
    let [result, image_id] = inst.first()?;
    let texture = module.ty(image_id)?;
    let image = match module.types[texture].kind {
        Type::Texture(image) => image,
        Type::StorageImage(image) if module.is_kernel() => image,
        Type::StorageImage(_) => {
            bail!(Invalid, "%{image_id} is a storage image, but its Sampled must be 0 or 1")
        }
        _ => bail!(image_id => "is not an image type"),
    };
    let sampler = handle_info(shader, Type::Sampler, TypeKind::Sampler);
    let halves = [module.types[texture].local, sampler.local].map(Member::new);

    let ir = shader.add_type(TypeKind::CombinedSampler(image));
    let local = shader.add_struct(Name::NONE, StructFlags::empty(), halves);
    let kind = Type::SampledImage { first: module.types.next_member() };
    let sampler = module.types.add(sampler);
    module.types.push_member(texture);
    module.types.push_member(sampler);
    module.define_type(result, TypeInfo { local, depth: 1, ..TypeInfo::new(kind, Shape::NONE, ir) })
}

/// `OpTypeAccelerationStructureKHR`, `OpTypeTensorARM` and `OpTypeBufferEXT`, whose values are derefs of descriptors too.
pub(crate) fn declare_descriptor_type(
    module: &mut Module<'_>,
    shader: &mut Shader,
    inst: Inst<'_>,
) -> Result {
    let [result] = inst.first()?;
    let descriptor = if inst.is(Op::TypeBufferEXT) {
        TypeKind::BufferDescriptor(module.mode(inst.first::<2>()?[1], false)?)
    } else if inst.is(Op::TypeTensorARM) {
        // A shape only promises what a query of the size would give.
        let ([_, element], rank) = inst.split()?;
        let rank = rank.first().map_or(Ok(0), |&id| module.constant_u32(id))?;
        ensure!(
            rank <= Shape::MAX_COMPONENTS.into(),
            Unsupported,
            "tensors of {rank} dimensions are not supported"
        );
        TypeKind::Tensor(TensorType::new(module.scalar_type(element)?, rank as u8))
    } else {
        TypeKind::AccelerationStructure
    };
    module.define_type(result, handle_info(shader, Type::Opaque, descriptor))
}

/// `OpConstantSampler`, a kernel's sampler with fixed state. It becomes a sampler variable that carries the state.
pub(crate) fn declare_literal_sampler(
    module: &mut Module<'_>,
    shader: &mut Shader,
    inst: Inst<'_>,
) -> Result {
    let [result_type, result, addressing, normalized, filter] = inst.first()?;
    let ty = module.ty(result_type)?;
    ensure!(module.types[ty].kind == Type::Sampler, result_type => "is not a sampler type");
    let Some(addressing) =
        SamplerAddressing::from_number(addressing).filter(|_| normalized <= 1 && filter <= 1)
    else {
        bail!(Invalid, "the sampler's addressing mode, normalization or filter is unknown");
    };
    let state = LiteralSampler::new(addressing, normalized == 1, filter == 1);
    let sampler = Variable::new(Mode::Uniform, module.types[ty].ir)
        .with_name(module.name_of(result))
        .with_decorations(Decorations::new().with_literal_sampler(Some(state)));
    let variable = shader.add_variable(sampler);
    module.ids.define_typed(result, Kind::Variable, variable.index() as u32, ty, Shape::NONE)
}
