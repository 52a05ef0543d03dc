//! Scalarization: splitting vector arithmetic and phis into scalars, or into the narrower vectors that a target has.

use std::ops::Range;

use super::expand;
use super::phis::{Parts, split_phis};
use crate::passes::Error;
use crate::{AluFamily, AluOp, AluSrc, Builder, Instr, Shape, Swizzle, Value};

/// Leaves vectors only to `mov`, `vec` and the ops that pack or unpack them.
pub(in crate::passes) fn alu(b: &mut Builder<'_>) -> bool {
    expand(b, |b, instr| narrow(b, instr, 1))
}

/// Splits each phi that is wider than `width` gives for its bit size, into the widest equal parts that fit.
pub(in crate::passes) fn narrow_phis(b: &mut Builder<'_>, width: impl Fn(u8) -> u8) -> Result<bool, Error> {
    let part_width = |shape: Shape| {
        (1..=width(shape.bit_size())).rev().find(|&part| shape.components().is_multiple_of(part)).unwrap_or(1)
    };
    let components = Parts {
        of_shape: |shape| {
            let part = (shape.components() > width(shape.bit_size())).then(|| part_width(shape))?;
            Some((shape.with_components(part), shape.components() / part))
        },
        extract: |b, vector, at| {
            let part = part_width(b.shape(vector));
            let src = positions(b, vector.into(), at * part..(at + 1) * part);
            b.swizzled(src, part)
        },
        join: |b, parts| b.vec(parts),
    };
    split_phis(b, &components)
}

/// Makes each phi of one-bit Booleans a phi of words.
pub(in crate::passes) fn word_phis(b: &mut Builder<'_>) -> Result<bool, Error> {
    let words = Parts {
        of_shape: |shape| {
            (!shape.is_pointer() && shape.bit_size() == 1).then(|| (shape.with_bit_size(32), 1))
        },
        extract: |b, value, _| b.b2b32(value),
        join: |b, words| b.b2b1(words[0]),
    };
    split_phis(b, &words)
}

/// Rebuilds an instruction of more than `width` components in parts. A dot product always becomes scalars.
pub(in crate::passes) fn narrow(b: &mut Builder<'_>, instr: Instr, width: u8) -> Option<Value> {
    let alu = b.as_alu(instr)?;
    let (op, shape, components) = (alu.op(), alu.shape(), alu.src_components(0));
    let is_dot = op.family() == AluFamily::Dot;
    if components <= width || op == AluOp::MOV || !(op.is_per_component() || is_dot) {
        return None;
    }
    // An op that works on each component has at most four operands.
    let count = alu.srcs().len();
    let whole: [AluSrc; 4] = std::array::from_fn(|at| alu.src(at.min(count - 1)));
    let (op, width) = if is_dot { (AluOp::FMUL, 1) } else { (op, width) };
    let (mut parts, mut srcs) = ([Value(0); Shape::MAX_COMPONENTS as usize], whole);
    let parts = &mut parts[..components.div_ceil(width).into()];
    for (part, first) in parts.iter_mut().zip((0..components).step_by(width.into())) {
        let range = first..components.min(first + width);
        for at in 0..count {
            srcs[at] = positions(b, whole[at], range.clone());
        }
        *part = b.alu_with(op, shape.with_components(range.len() as u8), &srcs[..count]);
    }
    if is_dot {
        parts.iter().copied().reduce(|sum, product| b.fadd(sum, product))
    } else {
        Some(b.vec(parts))
    }
}

/// Some positions of an operand. A single one looks through a `vec`, so that lowered instructions read each other directly.
fn positions(b: &Builder<'_>, src: AluSrc, range: Range<u8>) -> AluSrc {
    if range.len() > 1 {
        return src.with_swizzle(Swizzle::new(range.map(|position| src.swizzle().get(position))));
    }
    let at = src.swizzle().get(range.start);
    match b.as_alu(src.value()) {
        Some(vec) if vec.op().is_vec() => vec.src(at.into()),
        _ => AluSrc::component(src.value(), at),
    }
}
