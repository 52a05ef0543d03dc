//! Lowering projective texturing: the coordinates and the comparator are divided by the projector before sampling.

use super::textures;
use crate::passes::Error;
use crate::{AluSrc, Builder, Shader, Tex, TexSrc};

/// Lowers every projector, whatever the target.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    textures::rewrite(shader, |b, instr| {
        let mut tex = b.as_tex(instr)?;
        divide(b, &mut tex)?;
        Some(b.tex(b.shape(b.result(instr)?), &tex))
    })
}

/// Takes the projector out of an operation. Gives `None` if it has none.
pub(super) fn divide(b: &mut Builder<'_>, tex: &mut Tex) -> Option<()> {
    let (projector, coord) = (tex.take_src(TexSrc::Projector)?, tex.src(TexSrc::Coord)?);
    let project = |b: &mut Builder<'_>, value| {
        let divisor = b.f2f(projector, b.shape(value).bit_size());
        b.fdiv(value, divisor)
    };
    // An array layer is not divided.
    let (projected, layer) = (project(b, coord), tex.image().dim().coordinates());
    let part = |at| AluSrc::component(if at < layer { projected } else { coord }, at);
    let parts: Vec<AluSrc> = (0..b.shape(coord).components()).map(part).collect();
    tex.set_src(TexSrc::Coord, b.vec_of(&parts));
    if let Some(comparator) = tex.src(TexSrc::Comparator) {
        tex.set_src(TexSrc::Comparator, project(b, comparator));
    }
    Some(())
}
