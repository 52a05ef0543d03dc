//! The types of textures, samplers, images and the other opaque objects.

use nir::{ImageDim, ImageFormat, ImageType, Mode, Type, TypeKind};
use spirv::Capability::{self, *};
use spirv::Op;

use super::Declarations;
use crate::module::Id;
use crate::{Error, Result};

impl Declarations<'_> {
    pub(crate) fn handle_type(&mut self, kind: TypeKind) -> Result<Id> {
        Ok(match kind {
            TypeKind::Texture(image) => self.image_type(image, true)?,
            TypeKind::Image(image) => self.image_type(image, false)?,
            TypeKind::Sampler => self.module.ty(Op::TypeSampler, &[]),
            TypeKind::CombinedSampler(image) if !self.can_combine(image) => self.image_type(image, true)?,
            TypeKind::CombinedSampler(image) => {
                let texture = self.image_type(image, true)?;
                self.module.ty(Op::TypeSampledImage, &[texture])
            }
            TypeKind::AccelerationStructure => {
                if !self.shader.stage().is_ray_tracing() {
                    self.module.require(RayQueryKHR);
                }
                self.module.ty(Op::TypeAccelerationStructureKHR, &[])
            }
            TypeKind::RayQuery => {
                self.module.require(RayQueryKHR);
                self.module.ty(Op::TypeRayQueryKHR, &[])
            }
            TypeKind::HitObject => {
                let op = self.reordering([Op::TypeHitObjectEXT, Op::TypeHitObjectNV]);
                self.module.ty(op, &[])
            }
            TypeKind::Tensor(tensor) => {
                self.module.require(TensorsARM);
                self.require_arithmetic(tensor.base());
                let mut operands = vec![self.vector_type(tensor.base(), 1)];
                operands.extend((tensor.rank() != 0).then(|| self.word(tensor.rank().into())));
                self.module.ty(Op::TypeTensorARM, &operands)
            }
            TypeKind::BufferDescriptor(mode) => {
                self.module.require(DescriptorHeapEXT);
                let class = self.storage_class(mode)?;
                self.module.ty(Op::TypeBufferEXT, &[class])
            }
            _ => return Err(Error::unsupported(format_args!("the type {kind:?}"))),
        })
    }

    /// Whether an image can have a sampler. Since SPIR-V 1.6 a texel buffer cannot. Before that a combined one stays
    /// combined, although no instruction uses its sampler, because a descriptor heap maps the two forms separately.
    pub(crate) fn can_combine(&self, image: ImageType) -> bool {
        image.dim() != ImageDim::Buffer || self.module.version() < (1, 6)
    }

    fn image_type(&mut self, image: ImageType, is_sampled: bool) -> Result<Id> {
        let texel = image.texel().ok_or_else(|| Error::unsupported("an image without a texel type"))?;
        if image.dim() == ImageDim::Rect {
            return Err(Error::unsupported("a rectangle texture"));
        }
        let either = |sampled, storage| if is_sampled { sampled } else { storage };
        let is_multisampled_storage = image.multisampled() && !is_sampled && image.dim() == ImageDim::D2;
        let needs = [
            (image.dim() == ImageDim::D1, either(Sampled1D, Image1D)),
            (image.dim() == ImageDim::Buffer, either(SampledBuffer, ImageBuffer)),
            (image.dim() == ImageDim::Cube && image.arrayed(), either(SampledCubeArray, ImageCubeArray)),
            (image.dim() == ImageDim::Subpass, InputAttachment),
            (image.dim() == ImageDim::Tile, TileImageColorReadAccessEXT),
            (is_multisampled_storage, StorageImageMultisample),
            (is_multisampled_storage && image.arrayed(), ImageMSArray),
            (is_extended(image.format()), StorageImageExtendedFormats),
            (
                texel.bit_size() == 64 || matches!(image.format(), ImageFormat::R64i | ImageFormat::R64ui),
                Int64ImageEXT,
            ),
        ];
        for (is_needed, capability) in needs {
            if is_needed {
                self.module.require(capability);
            }
        }
        self.require_arithmetic(texel);
        let operands = [
            self.vector_type(texel, 1),
            image.dim().number(),
            image.depth().number(),
            image.arrayed().into(),
            image.multisampled().into(),
            // The Sampled operand: 1 for a texture, and 2 for a storage image.
            if is_sampled { 1 } else { 2 },
            image.format().number(),
        ];
        Ok(self.module.ty(Op::TypeImage, &operands))
    }

    /// The capabilities for indexing an array of these descriptors by a uniform value, and by any value.
    pub(crate) fn indexing_capabilities(&self, mode: Mode, ty: Type) -> Option<[Capability; 2]> {
        let kind = self.shader.type_kind(self.shader.without_arrays(ty));
        let is_storage = matches!(kind, TypeKind::Image(_));
        Some(match (mode, kind.image().map(|image| image.dim())) {
            (Mode::Ubo, _) => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
            (Mode::Ssbo, _) => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
            (Mode::Uniform, Some(ImageDim::Subpass)) => {
                [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
            }
            (Mode::Uniform, Some(ImageDim::Buffer)) if is_storage => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            (Mode::Uniform, Some(ImageDim::Buffer)) => {
                [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
            }
            (Mode::Uniform, _) if matches!(kind, TypeKind::Tensor(_)) => {
                [StorageTensorArrayDynamicIndexingARM, StorageTensorArrayNonUniformIndexingARM]
            }
            (Mode::Uniform, _) if is_storage => {
                [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
            }
            (Mode::Uniform, dim) if dim.is_some() || kind == TypeKind::Sampler => {
                [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing]
            }
            _ => return None,
        })
    }
}

/// Whether a format needs `StorageImageExtendedFormats`.
fn is_extended(format: ImageFormat) -> bool {
    use ImageFormat::*;
    let floats = [Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm];
    let integers = [Rgba32i, Rgba16i, Rgba8i, R32i, Rgba32ui, Rgba16ui, Rgba8ui, R32ui];
    // The 64-bit formats have a capability of their own.
    !(matches!(format, Unknown | R64i | R64ui) || floats.contains(&format) || integers.contains(&format))
}
