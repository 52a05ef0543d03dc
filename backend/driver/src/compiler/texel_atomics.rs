//! The driver's own pass: an atomic on a texel becomes one on the texel's address.
//!
//! That is a fact about this machine, whose images lie in plain memory. `finalize` then lowers the new atomics like
//! any others, so float atomics on images need no further code.

use nir::{Builder, Effects, Instr, IntrinsicInfo, IntrinsicOp, Mode, Operand, Shader, Shape, index};

/// The intrinsic that gives the address of a texel, from the image and the coordinates.
pub const TEXEL_ADDRESS: &str = "texel_address";

/// Each atomic on a texel, and the one through a deref that has the same data and indices.
const FORMS: [(IntrinsicOp, IntrinsicOp); 4] = [
    (IntrinsicOp::IMAGE_DEREF_ATOMIC, IntrinsicOp::DEREF_ATOMIC),
    (IntrinsicOp::IMAGE_DEREF_ATOMIC_SWAP, IntrinsicOp::DEREF_ATOMIC_SWAP),
    (IntrinsicOp::IMAGE_DEREF_ATOMIC_LOAD, IntrinsicOp::DEREF_ATOMIC_LOAD),
    (IntrinsicOp::IMAGE_DEREF_ATOMIC_STORE, IntrinsicOp::DEREF_ATOMIC_STORE),
];

/// Returns whether the shader changed.
pub fn lower(shader: &mut Shader) -> Option<bool> {
    // It stands for the access to the image, so the optimiser must take it for a write.
    let info = IntrinsicInfo::new(TEXEL_ADDRESS)
        .with_sources(&[Operand::Any, Operand::Bits(32, 0)])
        .with_indices(&[index::Kind::Image])
        .with_result(Operand::Bits(64, 1))
        .with_effects(Effects::READS_MEMORY | Effects::WRITES_MEMORY | Effects::DIVERGENT);
    let (texel_address, main) = (shader.declare_intrinsic(info)?, shader.entry_point()?);
    Some(shader.builder(main).for_each(|b, instr| rewrite(b, instr, texel_address).is_some()))
}

fn rewrite(b: &mut Builder<'_>, instr: Instr, texel_address: IntrinsicOp) -> Option<()> {
    let atomic = b.as_intrinsic(instr)?;
    let op = FORMS.iter().find(|forms| forms.0 == atomic.op())?.1.by_address(Mode::Global)?;
    // The sources are the image, the coordinates, a sample that is 0 on this device, and any data.
    let (shape, sources, indices) =
        (atomic.shape(), Vec::from_iter(atomic.srcs()), Vec::from_iter(atomic.index_words()));
    let (image_type, indices) = indices.split_at(1);
    let address = b.intrinsic_value(texel_address, Shape::scalar(64), &sources[..2], image_type);
    let new = b.intrinsic(op, shape, &[&[address], &sources[3..]].concat(), indices);
    b.replace_instr(instr, b.result(new));
    Some(())
}
