//! Qualcomm's image processing.

use nir::{BaseType, BlockMatch, Intrinsic, IntrinsicOp as I, index};
use spirv::Capability::{self, *};
use spirv::Decoration::{self, BlockMatchSamplerQCOM, BlockMatchTextureQCOM, WeightTextureQCOM};
use spirv::Op;

use super::intrinsics::Case::{self, Compute};
use super::memory::access_of;
use super::{Emitter, Typed};
use crate::Result;
use crate::module::Id;

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::SAMPLE_WEIGHTED => Compute(|e, it| {
            let operands =
                [e.pair(it, 0, &[])?, e.get_float(it.src(4)), e.pair(it, 2, &[WeightTextureQCOM])?];
            Ok(e.process(Op::ImageSampleWeightedQCOM, TextureSampleWeightedQCOM, &operands))
        }),
        I::BOX_FILTER => Compute(|e, it| {
            let operands = [e.pair(it, 0, &[])?, e.get_float(it.src(2)), e.get_float(it.src(3))];
            Ok(e.process(Op::ImageBoxFilterQCOM, TextureBoxFilterQCOM, &operands))
        }),
        I::BLOCK_MATCH => Compute(|e, it| e.block_match(it)),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    /// The sampled image of the texture at a position and the sampler after it. `roles` are the decorations that the two
    /// need. A variable has them already, but an element of an array gets them on its access chain.
    fn pair(&mut self, intrinsic: Intrinsic<'_>, position: usize, roles: &[Decoration]) -> Result<Id> {
        let halves = [position, position + 1].map(|at| (intrinsic.src(at), access_of(intrinsic)));
        let handle = self.sampled_image(halves)?;
        for ((&role, pointer), (deref, _)) in roles.iter().zip(handle.sources).zip(halves) {
            if !self.chain(deref)?.steps.is_empty() {
                self.decorate(pointer, role);
            }
        }
        Ok(handle.id)
    }

    fn process(&mut self, op: Op, capability: Capability, operands: &[Id]) -> Typed {
        self.require(capability);
        self.compute(op, BaseType::Float32, 4, operands)
    }

    fn block_match(&mut self, intrinsic: Intrinsic<'_>) -> Result<Typed> {
        let (op, capability) = match intrinsic.get(index::BlockMatch) {
            Some(BlockMatch::Ssd) => (Op::ImageBlockMatchSSDQCOM, TextureBlockMatchQCOM),
            Some(BlockMatch::Sad) => (Op::ImageBlockMatchSADQCOM, TextureBlockMatchQCOM),
            Some(BlockMatch::WindowSsd) => (Op::ImageBlockMatchWindowSSDQCOM, TextureBlockMatch2QCOM),
            Some(BlockMatch::WindowSad) => (Op::ImageBlockMatchWindowSADQCOM, TextureBlockMatch2QCOM),
            Some(BlockMatch::GatherSsd) => (Op::ImageBlockMatchGatherSSDQCOM, TextureBlockMatch2QCOM),
            Some(BlockMatch::GatherSad) => (Op::ImageBlockMatchGatherSADQCOM, TextureBlockMatch2QCOM),
            _ => return Err(self.unsupported(intrinsic)),
        };
        let has_window = matches!(op, Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM);
        let roles = &[BlockMatchTextureQCOM, BlockMatchSamplerQCOM][..1 + usize::from(has_window)];
        let (target, reference) = (self.pair(intrinsic, 0, roles)?, self.pair(intrinsic, 2, roles)?);
        let numbers = self.uints(intrinsic, 4);
        Ok(self.process(op, capability, &[target, numbers[0], reference, numbers[1], numbers[2]]))
    }
}
