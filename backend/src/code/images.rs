//! Storage images and attachments, and what they have in common with textures.

use nir::{
    Access, BaseType, ImageDim, ImageFormat, ImageType, Intrinsic, IntrinsicOp as I, Shape, Swizzle, Value,
    index,
};
use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::intrinsics::Case::{self, Compute, Effect};
use super::memory::{Direction, access_of};
use super::{Emitter, Typed};
use crate::declare::uint;
use crate::module::Id;
use crate::{Error, Result};

pub(super) fn select(op: I) -> Option<Case> {
    use BaseType::{Bool, Float32, Uint32};
    use Capability::{SparseResidency, TileImageDepthReadAccessEXT, TileImageStencilReadAccessEXT};
    Some(match op {
        I::IMAGE_DEREF_LOAD | I::IMAGE_DEREF_SPARSE_LOAD => Compute(|e, it| e.load_texel(it)),
        I::IMAGE_DEREF_STORE => Effect(|e, it| e.store_texel(it)),
        I::IMAGE_DEREF_SIZE => Compute(|e, it| e.image_size(it)),
        I::IMAGE_DEREF_SAMPLES => Compute(|e, it| e.image_samples(it)),
        I::IMAGE_DEREF_FRAGMENT_MASK_LOAD_AMD | I::IMAGE_DEREF_FRAGMENT_LOAD_AMD => {
            Compute(|e, it| e.load_fragment(it))
        }
        I::IMAGE_DEREF_TILE_LOAD => Compute(|e, it| e.load_tile_color(it)),
        I::LOAD_TILE_DEPTH => Compute(|e, it| {
            e.without_image(it, Op::DepthAttachmentReadEXT, Float32, TileImageDepthReadAccessEXT)
        }),
        I::LOAD_TILE_STENCIL => Compute(|e, it| {
            e.without_image(it, Op::StencilAttachmentReadEXT, Uint32, TileImageStencilReadAccessEXT)
        }),
        I::IS_SPARSE_TEXELS_RESIDENT => {
            Compute(|e, it| e.without_image(it, Op::ImageSparseTexelsResident, Bool, SparseResidency))
        }
        _ => return None,
    })
}

/// The optional operands of an image instruction. The caller adds those that have an id in the order of their bits.
#[derive(Default)]
pub(super) struct Options {
    mask: u32,
    ids: Vec<Id>,
}

impl Options {
    pub(super) fn add(&mut self, bit: ImageOperands, id: Option<Id>) {
        self.mask |= bit.bits();
        self.ids.extend(id);
    }

    pub(super) fn append_to(self, operands: &mut Vec<u32>) {
        if self.mask != 0 {
            operands.push(self.mask);
            operands.extend(self.ids);
        }
    }
}

fn texel_base(image: ImageType) -> BaseType {
    image.texel().unwrap_or(BaseType::Float32)
}

fn sparse_form(op: Op) -> Result<Op> {
    Ok(match op {
        Op::ImageSampleImplicitLod => Op::ImageSparseSampleImplicitLod,
        Op::ImageSampleExplicitLod => Op::ImageSparseSampleExplicitLod,
        Op::ImageSampleDrefImplicitLod => Op::ImageSparseSampleDrefImplicitLod,
        Op::ImageSampleDrefExplicitLod => Op::ImageSparseSampleDrefExplicitLod,
        Op::ImageFetch => Op::ImageSparseFetch,
        Op::ImageGather => Op::ImageSparseGather,
        Op::ImageDrefGather => Op::ImageSparseDrefGather,
        Op::ImageRead => Op::ImageSparseRead,
        _ => return Err(Error::unsupported("a sparse projective sample")),
    })
}

impl Emitter<'_, '_> {
    /// Loads the image that an intrinsic accesses, and returns it with its type.
    fn image(&mut self, intrinsic: Intrinsic<'_>) -> Result<(Id, ImageType)> {
        let image = intrinsic.get(index::Image).ok_or_else(|| self.unsupported(intrinsic))?;
        Ok((self.handle(intrinsic.src(0), access_of(intrinsic))?.id, image))
    }

    /// Lets `write` compute a result from the intrinsic's image, and converts that to the intrinsic's shape.
    fn read_image(
        &mut self,
        intrinsic: Intrinsic<'_>,
        write: impl FnOnce(&mut Self, Id, ImageType) -> Typed,
    ) -> Result<Typed> {
        let (handle, image) = self.image(intrinsic)?;
        let result = write(self, handle, image);
        let base = intrinsic.get(index::DestType).unwrap_or(result.base);
        Ok(self.fit(result, base, intrinsic.shape().components()))
    }

    fn image_size(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        self.read_image(query, |e, handle, image| e.query_size(handle, image, None, false))
    }

    fn image_samples(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        self.read_image(query, |e, handle, _| e.query(Op::ImageQuerySamples, BaseType::Uint32, 1, &[handle]))
    }

    fn load_fragment(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        self.read_image(load, |e, handle, image| {
            e.fetch_fragment(handle, image, load.src(1), load.srcs().nth(2))
        })
    }

    fn load_tile_color(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        self.read_image(load, |e, handle, image| {
            let operands = [handle, e.get(load.src(1), BaseType::Int32)];
            e.compute(Op::ColorAttachmentReadEXT, texel_base(image), 4, &operands)
        })
    }

    /// Writes an instruction that takes one integer and no image, and gives a scalar of type `base`.
    fn without_image(
        &mut self,
        intrinsic: Intrinsic<'_>,
        op: Op,
        base: BaseType,
        capability: Capability,
    ) -> Result<Typed> {
        self.require(capability);
        let operand = self.get(intrinsic.src(0), BaseType::Int32);
        Ok(self.compute(op, base, 1, &[operand]))
    }

    fn load_texel(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        let (handle, image) = self.image(load)?;
        if image.format() == ImageFormat::Unknown && image.dim() != ImageDim::Subpass {
            self.require(Capability::StorageImageReadWithoutFormat);
        }
        let base = load.get(index::DestType).unwrap_or(texel_base(image));
        let mut operands = vec![handle, self.get(load.src(1), BaseType::Int32)];
        let mut options = self.texel_options(load, image, load.src(3), Direction::Read);
        self.extend_texels(&mut options, image, base);
        options.append_to(&mut operands);
        let (texel, code) =
            self.read_texel(Op::ImageRead, image, 4, load.op() == I::IMAGE_DEREF_SPARSE_LOAD, &operands)?;
        Ok(self.texel_result(texel, code, base, load.shape()))
    }

    fn store_texel(&mut self, store: Intrinsic<'_>) -> Result<()> {
        let (handle, image) = self.image(store)?;
        if image.format() == ImageFormat::Unknown {
            self.require(Capability::StorageImageWriteWithoutFormat);
        }
        let (base, declared) = (store.get(index::SourceType).unwrap_or(texel_base(image)), texel_base(image));
        let texel = self.get_converted(store.src(3), super::conversions::resized(base, declared.bit_size()));
        let mut operands =
            vec![handle, self.get(store.src(1), BaseType::Int32), self.cast(texel, declared).id];
        let mut options = self.texel_options(store, image, store.src(4), Direction::Write);
        self.extend_texels(&mut options, image, base);
        options.append_to(&mut operands);
        self.effect(Op::ImageWrite, &operands);
        Ok(())
    }

    /// The image operands that loads and stores of texels have in common.
    fn texel_options(
        &mut self,
        intrinsic: Intrinsic<'_>,
        image: ImageType,
        lod: Value,
        direction: Direction,
    ) -> Options {
        let (mut options, access) = (Options::default(), access_of(intrinsic));
        if self.body.const_bits(lod) != Some(0) && !self.body.is_undef(lod) {
            self.require(Capability::ImageReadWriteLodAMD);
            options.add(ImageOperands::LOD, Some(self.get(lod, BaseType::Int32)));
        }
        if image.multisampled() {
            options.add(ImageOperands::SAMPLE, Some(self.get(intrinsic.src(2), BaseType::Int32)));
        }
        if let Some(scope) = self.coherence(access) {
            let bit = match direction {
                Direction::Read => ImageOperands::MAKE_TEXEL_VISIBLE,
                Direction::Write => ImageOperands::MAKE_TEXEL_AVAILABLE,
            };
            options.add(bit | ImageOperands::NON_PRIVATE_TEXEL, Some(scope));
        }
        let has_model = self.decls.uses_vulkan_memory_model();
        let switches = [
            (Access::NON_PRIVATE, ImageOperands::NON_PRIVATE_TEXEL, has_model),
            (Access::VOLATILE, ImageOperands::VOLATILE_TEXEL, has_model),
            (Access::NON_TEMPORAL, ImageOperands::NONTEMPORAL, self.has_version(1, 6)),
        ];
        for (flag, bit, is_available) in switches {
            if is_available && access.contains(flag) {
                options.add(bit, None);
            }
        }
        options
    }

    /// A pointer to the texel that an atomic of this many components accesses, and the type of those components.
    pub(super) fn texel_pointer(
        &mut self,
        atomic: Intrinsic<'_>,
        image: ImageType,
        components: u8,
    ) -> Result<(Id, BaseType)> {
        let (variable, base) = (self.pointer(atomic.src(0), access_of(atomic))?, texel_base(image));
        let sample = if image.multisampled() { self.get_uint(atomic.src(2)) } else { self.decls.word(0) };
        let location = [variable.id, self.get(atomic.src(1), BaseType::Int32), sample];
        // The only atomics on vectors are those on 16-bit floats.
        let base = if components > 1 { BaseType::Float16 } else { base };
        let class = StorageClass::Image as u32;
        let texel = if variable.is_untyped {
            let ty = self.decls.module.ty(Op::TypeUntypedPointerKHR, &[class]);
            let image = self.decls.memory_type(variable.mode, variable.pointee)?;
            self.op(Op::UntypedImageTexelPointerEXT, ty, &[&[image], &location[..]].concat())
        } else {
            let pointee = self.decls.vector_type(base, components);
            let ty = self.decls.module.ty(Op::TypePointer, &[class, pointee]);
            self.op(Op::ImageTexelPointer, ty, &location)
        };
        if access_of(atomic).contains(Access::NON_UNIFORM) {
            self.mark_non_uniform(texel);
        }
        Ok((texel, base))
    }

    /// Adds `SignExtend` or `ZeroExtend` where an access and its image disagree on the sign of integer texels.
    pub(super) fn extend_texels(&mut self, options: &mut Options, image: ImageType, base: BaseType) {
        if base.is_integer()
            && texel_base(image).is_integer()
            && base.is_signed() != texel_base(image).is_signed()
        {
            self.decls.module.require_version((1, 4));
            options.add(
                if base.is_signed() { ImageOperands::SIGN_EXTEND } else { ImageOperands::ZERO_EXTEND },
                None,
            );
        }
    }

    /// Writes an instruction that reads a texel. A sparse one gives a residency code too.
    pub(super) fn read_texel(
        &mut self,
        op: Op,
        image: ImageType,
        components: u8,
        is_sparse: bool,
        operands: &[u32],
    ) -> Result<(Typed, Option<Typed>)> {
        let base = texel_base(image);
        if !is_sparse {
            return Ok((self.compute(op, base, components, operands), None));
        }
        self.require(Capability::SparseResidency);
        let members = [self.decls.vector_type(BaseType::Uint32, 1), self.decls.vector_type(base, components)];
        let ty = self.decls.module.ty(Op::TypeStruct, &members);
        let pair = self.op(sparse_form(op)?, ty, operands);
        let code = self.compute(Op::CompositeExtract, BaseType::Uint32, 1, &[pair, 0]);
        Ok((self.compute(Op::CompositeExtract, base, components, &[pair, 1]), Some(code)))
    }

    /// A texel in the IR's shape, which has any residency code last.
    pub(super) fn texel_result(
        &mut self,
        texel: Typed,
        code: Option<Typed>,
        base: BaseType,
        shape: Shape,
    ) -> Typed {
        let Some(code) = code else { return self.fit(texel, base, shape.components()) };
        let bits = uint(shape.bit_size());
        let texel = self.fit(texel, base, shape.components() - 1);
        let texel = self.cast(texel, bits);
        let mut parts = self.components(texel);
        parts.push(self.convert(code, bits).id);
        self.join(bits, &parts)
    }

    /// The first `components` of a result, converted to the size of `base`.
    pub(super) fn fit(&mut self, result: Typed, base: BaseType, components: u8) -> Typed {
        let last = result.components - 1;
        let first = self.select_components(
            result,
            Swizzle::new((0..components).map(|position| position.min(last))),
            components,
        );
        if base.bit_size() == result.base.bit_size() { first } else { self.convert(first, base) }
    }

    pub(super) fn query(&mut self, op: Op, base: BaseType, components: u8, operands: &[Id]) -> Typed {
        self.require(Capability::ImageQuery);
        self.compute(op, base, components, operands)
    }

    pub(super) fn query_size(
        &mut self,
        handle: Id,
        image: ImageType,
        lod: Option<Value>,
        has_levels: bool,
    ) -> Typed {
        if !has_levels {
            return self.query(Op::ImageQuerySize, BaseType::Uint32, image.size_components(), &[handle]);
        }
        let lod = match lod {
            Some(lod) => self.get_converted(lod, BaseType::Int32).id,
            None => self.decls.word(0),
        };
        self.query(Op::ImageQuerySizeLod, BaseType::Uint32, image.size_components(), &[handle, lod])
    }

    /// Fetches one fragment of a compressed texel, or without a fragment its mask.
    pub(super) fn fetch_fragment(
        &mut self,
        handle: Id,
        image: ImageType,
        coordinate: Value,
        fragment: Option<Value>,
    ) -> Typed {
        self.require(Capability::FragmentMaskAMD);
        let coordinate = self.get_converted(coordinate, BaseType::Int32).id;
        match fragment.map(|fragment| self.get_converted(fragment, BaseType::Uint32).id) {
            Some(fragment) => {
                self.compute(Op::FragmentFetchAMD, texel_base(image), 4, &[handle, coordinate, fragment])
            }
            None => self.compute(Op::FragmentMaskFetchAMD, BaseType::Uint32, 1, &[handle, coordinate]),
        }
    }
}
