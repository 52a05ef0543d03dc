//! Scalarization: splitting vector arithmetic and phis into one instruction for each component.

use super::expand;
use super::phis::{Parts, split_phis};
use crate::passes::Error;
use crate::{AluFamily, AluOp, AluSrc, Builder, Instr, Shape, Value};

/// Leaves vectors only to `mov`, `vec` and the ops that pack or unpack them.
pub(in crate::passes) fn alu(b: &mut Builder<'_>) -> bool {
    expand(b, scalarize)
}

pub(in crate::passes) fn phis(b: &mut Builder<'_>) -> Result<bool, Error> {
    let components = Parts {
        of_shape: |shape| (shape.components() > 1).then(|| (shape.with_components(1), shape.components())),
        extract: |b, vector, at| {
            let src = component(b, vector.into(), at);
            b.swizzled(src, 1)
        },
        join: |b, scalars| b.vec(scalars),
    };
    split_phis(b, &components)
}

fn scalarize(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let alu = b.as_alu(instr)?;
    let (op, shape, width) = (alu.op(), alu.shape(), alu.src_components(0));
    let is_dot = op.family() == AluFamily::Dot;
    if width == 1 || op == AluOp::MOV || !(op.is_per_component() || is_dot) {
        return None;
    }
    let srcs: Vec<AluSrc> = alu.srcs().collect();
    let lane_op = if is_dot { AluOp::FMUL } else { op };
    let lanes: Vec<Value> = (0..width).map(|at| lane(b, lane_op, shape, &srcs, at)).collect();
    if is_dot { lanes.into_iter().reduce(|sum, product| b.fadd(sum, product)) } else { Some(b.vec(&lanes)) }
}

fn lane(b: &mut Builder<'_>, op: AluOp, shape: Shape, srcs: &[AluSrc], at: u8) -> Value {
    let srcs: Vec<AluSrc> = srcs.iter().map(|&src| component(b, src, at)).collect();
    b.alu_with(op, shape.with_components(1), &srcs)
}

/// One position of an operand. It looks through a `vec`, so that lowered instructions read each other directly.
fn component(b: &Builder<'_>, src: AluSrc, position: u8) -> AluSrc {
    let at = src.swizzle().get(position);
    match b.as_alu(src.value()) {
        Some(vec) if vec.op().is_vec() => vec.src(at.into()),
        _ => AluSrc::component(src.value(), at),
    }
}
