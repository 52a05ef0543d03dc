//! Instruction selection for intrinsics.
//!
//! [`select`] passes an op to the file of its family, which has one case for each op. No case has a default, so an op
//! without one is refused and never mistaken for a relative. A test walks the IR's table, and fails for such an op.

use nir::{Intrinsic, IntrinsicFamily as Family, IntrinsicOp as I, Value};

use super::{
    Emitter, Typed, atomics, cooperative, derivatives, hit_objects, images, memory, printf, processing, rays,
    stage, subgroups, tensors,
};
use crate::module::Id;
use crate::{Error, Result};

/// How an intrinsic is written.
#[derive(Clone, Copy)]
pub(super) enum Case {
    /// By a function that returns its result.
    Compute(fn(&mut Emitter<'_, '_>, Intrinsic<'_>) -> Result<Typed>),
    /// By a function, where it has no result.
    Effect(fn(&mut Emitter<'_, '_>, Intrinsic<'_>) -> Result<()>),
    Atomic(atomics::Kind),
    Ray(rays::Selection),
    Subgroup(subgroups::Selection),
}

/// The case of an op, or `None` if SPIR-V has no instruction for it.
fn select(op: I) -> Option<Case> {
    match op.family() {
        Family::Memory | Family::PointerQuery | Family::Address => memory::select(op),
        Family::Atomic | Family::Barrier => atomics::select(op),
        Family::Derivative | Family::Interpolation => derivatives::select(op),
        Family::Discard | Family::Emit | Family::State | Family::Abort | Family::Opaque => stage::select(op),
        Family::Tensor => tensors::select(op),
        Family::ImageProcessing => processing::select(op),
        Family::Image => images::select(op),
        Family::Subgroup => subgroups::select(op).map(Case::Subgroup),
        Family::RayTracing | Family::RayQuery | Family::HitObject => {
            rays::select(op).or(hit_objects::select(op))
        }
        Family::CooperativeMatrix => cooperative::select(op),
        Family::Print => printf::select(op),
        _ => None,
    }
}

impl Emitter<'_, '_> {
    /// Writes an intrinsic, and returns its result unless it has none or that is undefined.
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic<'_>) -> Result<Option<Typed>> {
        // An access through an undefined pointer is left out. The value of a store may be such a pointer, though.
        let accessed = if intrinsic.op() == I::STORE_DEREF { 1 } else { usize::MAX };
        if intrinsic.srcs().take(accessed).any(|source| self.is_undefined_pointer(source)) {
            return Ok(None);
        }
        match select(intrinsic.op()).ok_or_else(|| self.unsupported(intrinsic))? {
            Case::Compute(write) => write(self, intrinsic).map(Some),
            Case::Effect(write) => write(self, intrinsic).map(|()| None),
            Case::Atomic(kind) => self.atomic(intrinsic, kind),
            Case::Ray(selection) => self.ray(intrinsic, selection),
            Case::Subgroup(selection) => self.subgroup(value, intrinsic, selection).map(Some),
        }
    }

    /// The error for an intrinsic that cannot be written.
    pub(super) fn unsupported(&self, intrinsic: Intrinsic<'_>) -> Error {
        let name = self.shader.intrinsic_info(intrinsic.op()).map_or("", nir::IntrinsicInfo::name);
        Error::unsupported(format_args!("the intrinsic {name}"))
    }

    /// The sources from a position on, as unsigned integers or Booleans.
    pub(super) fn uints(&mut self, intrinsic: Intrinsic<'_>, first: usize) -> Vec<Id> {
        intrinsic.srcs().skip(first).map(|source| self.get_uint(source)).collect()
    }

    /// The operands of an `OpExtInst` from a set that has the name of its extension.
    pub(super) fn vendor_instruction(&mut self, set: &'static str, number: u32, operands: &[Id]) -> Vec<u32> {
        self.decls.module.require_extension(set);
        [&[self.decls.module.import(set), number], operands].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lowered::is_lowered;

    /// The ops that Vulkan's SPIR-V cannot express: those of kernels, a size in faces, and most addresses of bound memory.
    const REFUSED: [I; 8] = [
        I::DEREF_MODE_IS,
        I::IMAGE_DEREF_FACE_SIZE,
        I::IMAGE_DEREF_LEVELS,
        I::IMAGE_DEREF_FORMAT,
        I::IMAGE_DEREF_ORDER,
        I::PRINTF,
        I::LOAD_BASE_ADDRESS,
        I::VARIABLE_ADDRESS,
    ];

    #[test]
    fn every_intrinsic_is_selected_raised_or_refused() {
        for op in I::all() {
            let name = op.info().unwrap().name();
            let is_raised = is_lowered(op) || crate::prepare::CONDITIONAL_DISCARDS.contains(&op);
            let ways = [select(op).is_some(), is_raised, REFUSED.contains(&op)];
            let count = ways.into_iter().filter(|&applies| applies).count();
            assert_eq!(
                count, 1,
                "{name} needs a case in its family's `select`, or else a place in `REFUSED`"
            );
        }
    }

    #[test]
    fn each_case_has_a_result_if_its_op_does() {
        for op in I::all() {
            let info = op.info().unwrap();
            match select(op) {
                Some(Case::Compute(_) | Case::Subgroup(_)) => {
                    assert!(info.result().is_some(), "{}", info.name())
                }
                Some(Case::Effect(_)) => assert!(info.result().is_none(), "{}", info.name()),
                _ => {}
            }
        }
    }
}
