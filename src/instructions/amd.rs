//! AMD's four extended instruction sets. Each function reads the instruction's number, and translates it.

use nir::{AluOp, BaseType, Builder, IntrinsicOp, Scope, Shape, Value};

use super::context::{Context, expected, unsupported};
use super::glsl::{self, FLOAT_ORDER, SIGNED_ORDER, UNSIGNED_ORDER};
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::expand::{float, geometry};

const UNKNOWN: &str = "this instruction of AMD's set";

/// `SPV_AMD_gcn_shader`.
pub(super) fn gcn_shader(cx: &mut Context<'_, '_>) -> Result {
    const CUBE_FACE_INDEX: u32 = 1;
    const CUBE_FACE_COORD: u32 = 2;
    const TIME: u32 = 3;
    let number = cx.word()?;
    cx.result_ids()?;
    let value = match number {
        CUBE_FACE_INDEX => cx.operand(Numeric::VEC3).map(|at| geometry::cube_face_index(cx.b(), at))?,
        CUBE_FACE_COORD => cx.operand(Numeric::VEC3).map(|at| geometry::cube_face_coord(cx.b(), at))?,
        TIME => {
            let words = cx.b().shader_clock(Shape::new(32, 2), Scope::Subgroup);
            cx.b().pack_64_2x32(words)
        }
        _ => return Err(unsupported(UNKNOWN)),
    };
    cx.define(value)
}

/// `SPV_AMD_shader_ballot`.
pub(super) fn shader_ballot(cx: &mut Context<'_, '_>) -> Result {
    const SWIZZLE: u32 = 1;
    const SWIZZLE_MASKED: u32 = 2;
    const WRITE_INVOCATION: u32 = 3;
    const MASKED_BIT_COUNT: u32 = 4;
    let number = cx.word()?;
    let ty = cx.result()?;
    let value = match number {
        SWIZZLE => {
            let (value, swizzle) = (cx.operand(ty)?, packed_constant(cx, 4, 2)?);
            cx.b().quad_swizzle_amd(ty.shape(), value, swizzle)
        }
        SWIZZLE_MASKED => {
            let (value, masks) = (cx.operand(ty)?, packed_constant(cx, 3, 5)?);
            cx.b().masked_swizzle_amd(ty.shape(), value, masks)
        }
        WRITE_INVOCATION => {
            let ([value, written], invocation) = (cx.operands(ty)?, cx.index()?);
            cx.b().write_invocation_amd(ty.shape(), value, written, invocation)
        }
        MASKED_BIT_COUNT => {
            let (mask, b) = (cx.integers(1)?, cx.b());
            let halves = [b.u2u(mask, 64), b.imm(0, 64)].map(|half| b.unpack_64_2x32(half));
            let ballot = b.vec(&halves);
            b.ballot_bit_count_exclusive(Shape::WORD, ballot)
        }
        _ => return Err(unsupported(UNKNOWN)),
    };
    cx.define(value)
}

/// Reads a constant vector, and packs the low `bits` bits of each component into one word, with the first lowest.
fn packed_constant(cx: &mut Context<'_, '_>, components: u8, bits: u8) -> Result<u32> {
    let (id, vector) = (cx.peek(), cx.operand(Numeric::new(BaseType::Uint32, components))?);
    let known = cx.b().as_const(vector).ok_or_else(|| expected(id, "a constant"))?;
    let field = |at: u8| (known.bits(at) as u32 & ((1 << bits) - 1)) << (at * bits);
    Ok((0..components).map(field).sum())
}

/// `SPV_AMD_shader_explicit_vertex_parameter`.
pub(super) fn explicit_vertex_parameter(cx: &mut Context<'_, '_>) -> Result {
    const INTERPOLATE_AT_VERTEX: u32 = 1;
    let number = cx.word()?;
    match number {
        INTERPOLATE_AT_VERTEX => super::interpolation::interpolate(cx, IntrinsicOp::INTERP_DEREF_AT_VERTEX),
        _ => Err(unsupported(UNKNOWN)),
    }
}

/// `SPV_AMD_shader_trinary_minmax`: the minimum, maximum and median, each of floats, unsigned and signed integers.
pub(super) fn trinary_minmax(cx: &mut Context<'_, '_>) -> Result {
    let number = cx.word()?;
    let position = number.checked_sub(1).filter(|&at| at < 9).ok_or_else(|| unsupported(UNKNOWN))? as usize;
    let (function, order) = (position / 3, [FLOAT_ORDER, UNSIGNED_ORDER, SIGNED_ORDER][position % 3]);
    let build = move |b: &mut Builder<'_>, [x, y, z]: [Value; 3]| match order.get(function) {
        Some(&op) => [y, z].into_iter().fold(x, |so_far, next| b.alu(op, &[so_far, next])),
        None => float::median(b, order, [x, y, z]),
    };
    if order[0] == AluOp::FMIN { glsl::order(cx, false, build) } else { cx.map(Class::Integer, build) }
}
