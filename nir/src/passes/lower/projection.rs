//! Lowering projective texturing: the coordinates and the comparator are divided by the projector before sampling.

use crate::{AluSrc, Builder, Instr, TexSrc, Value};

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    b.rewrite(divide)
}

fn divide(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let mut tex = b.as_tex(instr)?;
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
    Some(b.tex(b.shape(b.result(instr)?), &tex))
}
