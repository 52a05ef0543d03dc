//! The sources that take a descriptor, and what each needs of it.

use super::DescriptorPart;
use crate::analysis::MemoryAccess;
use crate::{
    Body, DescriptorType as Holds, ImageDim, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp, Mode, Operand,
    Shape, TexSrc, Value, index,
};

/// A source that is a resource.
#[derive(Clone, Copy)]
pub(super) struct DescriptorUse {
    pub(super) instr: Instr,
    pub(super) position: usize,
    pub(super) resource: Value,
    pub(super) part: DescriptorPart,
    /// What the binding may hold.
    pub(super) types: &'static [Holds],
}

/// A source's position, the part that it needs, and the types that it takes.
type Need = (usize, DescriptorPart, &'static [Holds]);

pub(super) fn descriptor_uses(body: &Body, instr: Instr) -> Vec<DescriptorUse> {
    let needs: Vec<Need> = match (body.as_tex(instr), body.as_intrinsic(instr)) {
        (Some(tex), _) => {
            let is_buffer = tex.image().dim() == ImageDim::Buffer;
            tex.srcs().enumerate().filter_map(|(at, (role, _))| need_of_tex(at, role, is_buffer)).collect()
        }
        (_, Some(intrinsic)) if intrinsic.op().family() == IntrinsicFamily::ImageProcessing => {
            let handles =
                intrinsic.info().map_or(0, |info| info.sources().filter(|&it| it == Operand::Any).count());
            let roles = [TexSrc::Texture, TexSrc::Sampler].into_iter().cycle().take(handles);
            roles.enumerate().filter_map(|(at, role)| need_of_tex(at, role, false)).collect()
        }
        (_, Some(intrinsic)) => need_of_intrinsic(body, instr, intrinsic).into_iter().collect(),
        _ => Vec::new(),
    };
    let used = |(position, part, types)| {
        let resource =
            body.sources(instr).nth(position).filter(|&source| body.shape(source) == Shape::WORD)?;
        Some(DescriptorUse { instr, position, resource, part, types })
    };
    needs.into_iter().filter_map(used).collect()
}

fn need_of_tex(position: usize, role: TexSrc, is_buffer: bool) -> Option<Need> {
    Some(match role {
        TexSrc::Texture if is_buffer => (position, DescriptorPart::Handle, &[Holds::UniformTexelBuffer]),
        TexSrc::Texture => {
            (position, DescriptorPart::Handle, &[Holds::SampledImage, Holds::CombinedImageSampler])
        }
        TexSrc::Sampler => {
            (position, DescriptorPart::Sampler, &[Holds::Sampler, Holds::CombinedImageSampler])
        }
        _ => return None,
    })
}

fn need_of_intrinsic(body: &Body, instr: Instr, intrinsic: Intrinsic<'_>) -> Option<Need> {
    let buffer = |mode| -> &[Holds] {
        if mode == Mode::Ubo { &[Holds::UniformBuffer] } else { &[Holds::StorageBuffer] }
    };
    if let Some(access) = MemoryAccess::of(body, instr) {
        return access.buffer.map(|_| (access.position - 1, DescriptorPart::Handle, buffer(access.mode)));
    }
    let types: &[Holds] = match (intrinsic.op(), intrinsic.get(index::Image).map(|image| image.dim())) {
        (IntrinsicOp::BUFFER_SIZE, _) => {
            return Some((0, DescriptorPart::Size, buffer(intrinsic.get(index::Mode)?)));
        }
        (IntrinsicOp::BUFFER_ADDRESS, _) => {
            return Some((0, DescriptorPart::Address, buffer(intrinsic.get(index::Mode)?)));
        }
        (_, Some(ImageDim::Buffer)) => &[Holds::StorageTexelBuffer],
        (_, Some(ImageDim::Subpass)) => &[Holds::InputAttachment],
        (_, Some(_)) => &[Holds::StorageImage],
        (op, None) if op.scene_position().is_some() => &[Holds::AccelerationStructure],
        (op, None) if op.family() == IntrinsicFamily::Tensor => &[Holds::Tensor],
        // A driver's own intrinsic gets a handle only for a binding that it names directly.
        _ => &[],
    };
    let position = intrinsic.info()?.sources().position(|operand| operand == Operand::Any)?;
    Some((position, DescriptorPart::Handle, types))
}
