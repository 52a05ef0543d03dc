//! Removes what only a machine has use for, so that the other parts see plain accesses and calls.

use nir::{Access, Builder, IntrinsicOp as I, Mode, Shader, Shape, TypeKind, index};

use super::{replace_each, run_passes};
use crate::Result;

/// The memories that become one array of words. A payload then has the same type in each stage that shares it.
const IN_WORDS: [Mode; 9] = [
    Mode::ConstantData,
    Mode::ShaderRecord,
    Mode::TaskPayload,
    Mode::RayPayload,
    Mode::IncomingRayPayload,
    Mode::CallableData,
    Mode::IncomingCallableData,
    Mode::HitAttribute,
    Mode::HitObjectAttribute,
];

pub(super) fn is_in_words(mode: Mode) -> bool {
    IN_WORDS.contains(&mode)
}

/// Spells out the checks of bounded accesses, and widens the accesses to the memories of words.
pub(super) fn legalize_accesses(shader: &mut Shader) -> Result<()> {
    let Some(body) = shader.entry_body() else { return Ok(()) };
    let (mut is_bounded, mut has_words) = (false, false);
    for access in body.instrs().filter_map(|instr| body.as_intrinsic(instr)) {
        let Some((_, mode)) = access.op().by_deref() else { continue };
        has_words |= is_in_words(mode);
        is_bounded |= access.get(index::Access).is_some_and(|flags| flags.contains(Access::BOUNDS_CHECKED));
    }
    if is_bounded {
        run_passes(shader, "memory-features=+no-bounded-access,lower-bounds-checks")?;
    }
    if has_words {
        let sizes: String = IN_WORDS.iter().map(|mode| format!("access-sizes={mode}:32:128:4,")).collect();
        run_passes(shader, &format!("{sizes}legalize-memory"))?;
    }
    Ok(())
}

/// Adds each folded constant to its offset again.
pub(super) fn add_bases(b: &mut Builder<'_>) -> Result<()> {
    replace_each(b, |b, instr| {
        let sum = b.as_intrinsic(instr).filter(|sum| sum.op() == I::ADD_BASE)?;
        let (offset, base) = (sum.src(0), sum.get(index::Base)?);
        Some(Ok(Some(b.iadd_imm(offset, base.into()))))
    })
}

/// Turns each acceleration structure that is given by its address into a handle.
pub(super) fn convert_scene_addresses(b: &mut Builder<'_>) {
    b.for_each(|b, instr| {
        let position = b.as_intrinsic(instr).and_then(|call| call.op().scene_position());
        let source = position.and_then(|position| Some((position, b.sources(instr).nth(position)?)));
        let Some((position, address)) = source.filter(|source| b.shape(source.1) == Shape::scalar(64)) else {
            return false;
        };
        let scene = b.shader_mut().add_type(TypeKind::AccelerationStructure);
        let handle = b.deref_cast(address, Mode::Uniform, scene);
        b.set_source(instr, position, handle);
        true
    });
}
