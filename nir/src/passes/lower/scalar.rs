//! Scalarization: splitting vector arithmetic and phis into scalars, or into the narrower vectors that a target has.

use std::ops::Range;

use super::phis::{Parts, split_phis};
use crate::code::NewInstr;
use crate::passes::Error;
use crate::passes::walk::has_room;
use crate::{Alu, AluFamily, AluFlags, AluOp, AluSrc, Builder, Cursor, Instr, Shape, Swizzle, Value};

/// Leaves vectors only to `mov`, `vec` and the ops that pack or unpack them.
///
/// Arithmetic then reads the scalars themselves, so the `vec` that stands for an old result is mostly unused.
pub(in crate::passes) fn alu(b: &mut Builder<'_>) -> bool {
    let Some(first) = b.ordered().find(|(_, this)| this.alu().is_some_and(|alu| is_wider_than(alu, 1)))
    else {
        return false;
    };
    let (mut next, count) = (first.0, b.live_count());
    b.body.reserve(count);
    while next != Instr::END {
        let (instr, this) = (next, b.at(next));
        next = this.next();
        let Some(alu) = this.alu() else { continue };
        if is_wider_than(alu, 1) {
            if !has_room(b) {
                break;
            }
            scalarize(b, instr);
        } else if this.any_source(|source| b.at(source).is_copy()) {
            b.body.fold_narrow_swizzles(instr);
            gather_directly(b, instr);
        }
    }
    true
}

/// Makes a vector operation the `vec` of new scalar ones, or a dot product the last of its sums.
#[inline(always)]
fn scalarize(b: &mut Builder<'_>, instr: Instr) {
    b.alu_flags = b.flags(instr);
    b.set_cursor(Cursor::Before(instr));
    if let Some(whole) = build_scalars(b, instr) {
        b.body.overwrite(instr, whole);
        b.body.forget_provisional(instr);
    }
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

/// Makes a `mov` of a `vec` a `vec` of its own, so that the components which it leaves out can die.
fn gather_directly(b: &mut Builder<'_>, instr: Instr) {
    let Some(mov) = b.as_alu(instr).filter(|alu| alu.op() == AluOp::MOV) else { return };
    let (whole, count) = (mov.src(0), mov.shape().components());
    if let Some(op) = AluOp::vec(count.into()).filter(|_| b.at(whole.value()).is_copy()) {
        let parts: Vec<AluSrc> = (0..count).map(|at| positions(b, whole, at..at + 1)).collect();
        b.set_alu_flags(AluFlags::empty());
        b.set_alu(Value(instr.0), op, &parts);
    }
}

#[inline]
fn is_wider_than(alu: Alu<'_>, width: u8) -> bool {
    let op = alu.op();
    match op.is_per_component() {
        true => alu.shape().components() > width && op != AluOp::MOV,
        false => op.family() == AluFamily::Dot && alu.src_components(0) > width,
    }
}

/// Rebuilds an instruction of more than `width` components in parts, just before it. A dot product always becomes
/// scalars.
pub(in crate::passes) fn narrow(b: &mut Builder<'_>, instr: Instr, width: u8) -> Option<Value> {
    let alu = b.as_alu(instr).filter(|&alu| is_wider_than(alu, width))?;
    if width == 1 || !alu.op().is_per_component() {
        return build_scalars(b, instr).map(|whole| b.insert_value(whole));
    }
    let (op, first) = (alu.op(), b.bound());
    build_parts(b, instr, op, width);
    Some(b.vec(&(first..b.bound()).map(|part| Value(part as u32)).collect::<Vec<_>>()))
}

/// Builds the scalars of an instruction just before it, and gives the instruction that makes its result of them.
#[inline(always)]
fn build_scalars(b: &mut Builder<'_>, instr: Instr) -> Option<NewInstr> {
    let alu = b.as_alu(instr)?;
    let (shape, count, is_dot) = (alu.shape(), alu.src_components(0), !alu.op().is_per_component());
    let (op, first) = (if is_dot { AluOp::FMUL } else { alu.op() }, b.bound() as u32);
    if b.body.insert_scalars(instr, op, count).is_none() {
        build_parts(b, instr, op, 1);
    }
    let part = |at: u8| Value(first + u32::from(at));
    if is_dot {
        let sum =
            (1..count - 1).fold(part(0), |sum, at| b.alu_unswizzled(AluOp::FADD, shape, 1, [sum, part(at)]));
        return Some(b.body.encode_unswizzled_alu(
            AluOp::FADD,
            b.alu_flags,
            shape,
            1,
            [sum, part(count - 1)],
        ));
    }
    let (vec, flags) = (AluOp::vec(count.into())?, AluFlags::empty());
    Some(match count {
        2 => b.body.encode_unswizzled_alu(vec, flags, shape, 1, [0, 1].map(part)),
        3 => b.body.encode_unswizzled_alu(vec, flags, shape, 1, [0, 1, 2].map(part)),
        4 => b.body.encode_unswizzled_alu(vec, flags, shape, 1, [0, 1, 2, 3].map(part)),
        _ => {
            b.body.encode_alu(vec, flags, shape, 1, &(0..count).map(|at| part(at).into()).collect::<Vec<_>>())
        }
    })
}

/// Builds one `op` for each run of `width` positions of an instruction's operands, and nothing else.
fn build_parts(b: &mut Builder<'_>, instr: Instr, op: AluOp, width: u8) {
    let Some(alu) = b.as_alu(instr) else { return };
    let (shape, components, whole) = (alu.shape(), alu.src_components(0), alu.srcs().collect::<Vec<_>>());
    for first in (0..components).step_by(width.into()) {
        let range = first..components.min(first + width);
        let srcs: Vec<AluSrc> = whole.iter().map(|&src| positions(b, src, range.clone())).collect();
        b.alu_with(op, shape.with_components(range.len() as u8), &srcs);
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
