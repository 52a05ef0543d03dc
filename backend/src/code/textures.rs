//! Texture instructions. The IR has separate texture and sampler sources, which this combines into a sampled image
//! at each use.

use nir::{
    Access, BaseType, ImageDim, ImageType, Shape, Swizzle, Tex, TexFamily, TexFlags, TexOp, TexSrc, TypeKind,
    Value,
};
use spirv::{Capability, Decoration, ImageOperands, Op};

use super::images::Options;
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

/// The sampling instructions by `projective * 4 + shadow * 2 + explicit level`.
const SAMPLES: [Op; 8] = [
    Op::ImageSampleImplicitLod,
    Op::ImageSampleExplicitLod,
    Op::ImageSampleDrefImplicitLod,
    Op::ImageSampleDrefExplicitLod,
    Op::ImageSampleProjImplicitLod,
    Op::ImageSampleProjExplicitLod,
    Op::ImageSampleProjDrefImplicitLod,
    Op::ImageSampleProjDrefExplicitLod,
];

/// A loaded texture, sampler or image.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub(super) id: Id,
    /// The pointers that its texture and its sampler were loaded through.
    pub(super) sources: [Id; 2],
    kind: TypeKind,
    is_non_uniform: bool,
}

impl Emitter<'_, '_> {
    pub(super) fn handle(&mut self, deref: Value, access: Access) -> Result<Handle> {
        if !self.body.shape(deref).is_pointer() {
            return Err(Error::unsupported("a descriptor that is lowered to an integer"));
        }
        let pointer = self.pointer(deref, access)?;
        let id = self.read(pointer, Access::empty(), 0)?;
        let is_non_uniform = access.contains(Access::NON_UNIFORM);
        Ok(self.new_handle(id, [pointer.id; 2], self.shader.type_kind(pointer.pointee), is_non_uniform))
    }

    /// Vulkan requires `NonUniform` on the operand of the access itself, so every id that leads to it is decorated.
    fn new_handle(&mut self, id: Id, sources: [Id; 2], kind: TypeKind, is_non_uniform: bool) -> Handle {
        if is_non_uniform {
            self.mark_non_uniform(id);
        }
        Handle { id, sources, kind, is_non_uniform }
    }

    /// Loads a texture without its sampler.
    fn texture(&mut self, (deref, access): (Value, Access)) -> Result<Handle> {
        let handle = self.handle(deref, access)?;
        match handle.kind {
            TypeKind::CombinedSampler(image) if self.decls.can_combine(image) => {
                let ty = self.decls.handle_type(TypeKind::Texture(image))?;
                let id = self.op(Op::Image, ty, &[handle.id]);
                Ok(self.new_handle(id, handle.sources, TypeKind::Texture(image), handle.is_non_uniform))
            }
            _ => Ok(handle),
        }
    }

    /// Loads a texture and a sampler, each with its non-uniform flag, as one sampled image.
    pub(super) fn sampled_image(&mut self, [texture, sampler]: [(Value, Access); 2]) -> Result<Handle> {
        let (texture_root, sampler_chain) = (self.chain(texture.0)?.root, self.chain(sampler.0)?);
        if matches!(self.shader.type_kind(sampler_chain.shape.pointee()), TypeKind::CombinedSampler(_)) {
            if self.variable_of(texture_root) != self.variable_of(sampler_chain.root) {
                return Err(Error::unsupported("the sampler of a combined sampler with another texture"));
            }
            return self.handle(sampler.0, texture.1 | sampler.1);
        }
        let (texture, sampler) = (self.texture(texture)?, self.handle(sampler.0, sampler.1)?);
        let image = texture.kind.image().ok_or_else(|| Error::invalid("a texture is expected"))?;
        let ty = self.decls.handle_type(TypeKind::CombinedSampler(image))?;
        let id = self.op(Op::SampledImage, ty, &[texture.id, sampler.id]);
        let is_non_uniform = texture.is_non_uniform || sampler.is_non_uniform;
        Ok(self.new_handle(
            id,
            [texture.sources[0], sampler.sources[1]],
            TypeKind::CombinedSampler(image),
            is_non_uniform,
        ))
    }

    /// Loads the texture of an instruction, with the sampler if it needs one.
    fn tex_handle(&mut self, tex: &Tex) -> Result<Handle> {
        let half = |role, non_uniform| {
            let access =
                if tex.flags().contains(non_uniform) { Access::NON_UNIFORM } else { Access::empty() };
            source(tex, role).map(|deref| (deref, access))
        };
        let texture = half(TexSrc::Texture, TexFlags::TEXTURE_NON_UNIFORM)?;
        match tex.op().needs_sampler() {
            true => self.sampled_image([texture, half(TexSrc::Sampler, TexFlags::SAMPLER_NON_UNIFORM)?]),
            false => self.texture(texture),
        }
    }

    /// Writes a texture instruction. With an undefined handle, its result is left undefined.
    pub(super) fn tex(&mut self, value: Value) -> Result<Option<Typed>> {
        let tex =
            self.body.as_tex(value).ok_or_else(|| Error::invalid("a texture instruction is malformed"))?;
        if tex.srcs().any(|(_, source)| self.is_undefined_pointer(source)) {
            return Ok(None);
        }
        if tex.src(TexSrc::Plane).is_some() {
            return Err(Error::unsupported("a sample of one plane of a Y'CbCr image"));
        }
        let handle = self.tex_handle(&tex)?;
        let (image, shape) = (handle.kind.image().unwrap_or(tex.image()), self.body.shape(value));
        let result = match tex.op() {
            TexOp::Txs => self.query_size(handle.id, image, tex.src(TexSrc::Lod), has_levels(image)),
            TexOp::QueryLevels => self.query(Op::ImageQueryLevels, BaseType::Uint32, 1, &[handle.id]),
            TexOp::TextureSamples => self.query(Op::ImageQuerySamples, BaseType::Uint32, 1, &[handle.id]),
            TexOp::Lod => {
                let operands = [handle.id, self.coordinate(&tex)?];
                self.query(Op::ImageQueryLod, BaseType::Float32, 2, &operands)
            }
            TexOp::FragmentFetch | TexOp::FragmentMaskFetch => {
                self.fetch_fragment(handle.id, image, source(&tex, TexSrc::Coord)?, tex.src(TexSrc::MsIndex))
            }
            TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd | TexOp::Txf | TexOp::TxfMs | TexOp::Tg4 => {
                return self.read_texture(&tex, handle.id, image, shape).map(Some);
            }
            op => return Err(Error::unsupported(format_args!("the texture operation {op}"))),
        };
        Ok(Some(self.fit(result, tex.result_type(), shape.components())))
    }

    /// Writes a sample, a gather or a fetch.
    fn read_texture(&mut self, tex: &Tex, handle: Id, image: ImageType, shape: Shape) -> Result<Typed> {
        let mut operands = vec![handle, self.coordinate(tex)?];
        if let Some(depth) = tex.src(TexSrc::Comparator) {
            operands.push(self.get_converted(depth, BaseType::Float32).id);
        }
        let op = match tex.op().family() {
            TexFamily::Fetch => Op::ImageFetch,
            TexFamily::Gather if tex.is_shadow() => Op::ImageDrefGather,
            TexFamily::Gather => {
                operands.push(self.decls.word(tex.component().into()));
                Op::ImageGather
            }
            _ => {
                let (projective, shadow) = (tex.src(TexSrc::Projector).is_some(), tex.is_shadow());
                let explicit_level = !tex.has_implicit_derivatives();
                SAMPLES[usize::from(projective) * 4 + usize::from(shadow) * 2 + usize::from(explicit_level)]
            }
        };
        let mut options = self.tex_options(tex, image)?;
        self.extend_texels(&mut options, image, tex.result_type());
        options.append_to(&mut operands);
        let components = if tex.is_shadow() && tex.op().family() != TexFamily::Gather { 1 } else { 4 };
        let (texel, code) =
            self.read_texel(op, image, components, tex.flags().contains(TexFlags::SPARSE), &operands)?;
        if tex.flags().contains(TexFlags::RELAXED_PRECISION) && texel.base.bit_size() == 32 {
            self.decorate(texel.id, Decoration::RelaxedPrecision);
        }
        Ok(self.texel_result(texel, code, tex.result_type(), shape))
    }

    /// The coordinates, with the projector after them.
    fn coordinate(&mut self, tex: &Tex) -> Result<Id> {
        let base = if tex.op().needs_sampler() { BaseType::Float32 } else { BaseType::Int32 };
        let coordinate = self.get_converted(source(tex, TexSrc::Coord)?, base);
        let Some(projector) = tex.src(TexSrc::Projector) else { return Ok(coordinate.id) };
        let parts = [coordinate.id, self.get_converted(projector, base).id];
        Ok(self.compute(Op::CompositeConstruct, base, coordinate.components + 1, &parts).id)
    }

    /// The image operands. The IR orders its sources as SPIR-V orders the bits of the mask.
    fn tex_options(&mut self, tex: &Tex, image: ImageType) -> Result<Options> {
        let mut options = Options::default();
        let level = if tex.op().needs_sampler() { BaseType::Float32 } else { BaseType::Int32 };
        for (role, value) in tex.srcs() {
            if tex.op().family() == TexFamily::Gather && matches!(role, TexSrc::Bias | TexSrc::Lod) {
                self.require(Capability::ImageGatherBiasLodAMD);
            }
            let (bit, id) = match role {
                TexSrc::Bias => (ImageOperands::BIAS, self.get_converted(value, BaseType::Float32).id),
                TexSrc::Lod if has_levels(image) => (ImageOperands::LOD, self.get_converted(value, level).id),
                TexSrc::Ddx | TexSrc::Ddy => {
                    (ImageOperands::GRAD, self.get_converted(value, BaseType::Float32).id)
                }
                TexSrc::Offset => self.offset(value),
                TexSrc::GatherOffsets => (ImageOperands::CONST_OFFSETS, self.gather_offsets(value)?),
                TexSrc::MsIndex => (ImageOperands::SAMPLE, self.get_converted(value, BaseType::Int32).id),
                TexSrc::MinLod => {
                    self.require(Capability::MinLod);
                    (ImageOperands::MIN_LOD, self.get_converted(value, BaseType::Float32).id)
                }
                _ => continue,
            };
            options.add(bit, Some(id));
        }
        if tex.flags().contains(TexFlags::NON_TEMPORAL) && self.has_version(1, 6) {
            options.add(ImageOperands::NONTEMPORAL, None);
        }
        Ok(options)
    }

    /// A constant vector of offsets as 32-bit integers. Also folds a `vec` of constants, as the shader may be
    /// unoptimised.
    fn constant_offsets(&self, value: Value) -> Option<nir::Literal> {
        let literal = match self.body.as_alu(value) {
            Some(alu) => {
                let constant = |src: nir::AluSrc| {
                    Some(self.body.as_const(src.value())?.literal().swizzled(src.swizzle(), 16))
                };
                alu.op().fold(alu.shape(), &alu.srcs().map(constant).collect::<Option<Vec<_>>>()?)?
            }
            None => self.body.as_const(value)?.literal(),
        };
        let shape = literal.shape().with_bit_size(32);
        Some(nir::Literal::new(shape, (0..shape.components()).map(|component| literal.int(component) as u64)))
    }

    fn offset(&mut self, value: Value) -> (ImageOperands, Id) {
        if let Some(offset) = self.constant_offsets(value) {
            return (ImageOperands::CONST_OFFSET, self.decls.literal(BaseType::Int32, &offset));
        }
        self.require(Capability::ImageGatherExtended);
        (ImageOperands::OFFSET, self.get_converted(value, BaseType::Int32).id)
    }

    fn gather_offsets(&mut self, value: Value) -> Result<Id> {
        let offsets = self
            .constant_offsets(value)
            .ok_or_else(|| Error::unsupported("four gather offsets that vary"))?;
        self.require(Capability::ImageGatherExtended);
        let pairs = [0, 2, 4, 6]
            .map(|x| self.decls.literal(BaseType::Int32, &offsets.swizzled(Swizzle::new([x, x + 1]), 2)));
        let operands = [self.decls.vector_type(BaseType::Int32, 2), self.decls.word(4)];
        let ty = self.decls.module.ty(Op::TypeArray, &operands);
        Ok(self.decls.module.constant(Op::ConstantComposite, ty, &pairs))
    }
}

fn source(tex: &Tex, role: TexSrc) -> Result<Value> {
    tex.src(role).ok_or_else(|| Error::invalid(format_args!("{} has no {role}", tex.op())))
}

fn has_levels(image: ImageType) -> bool {
    !image.multisampled() && image.dim() != ImageDim::Buffer
}
