//! Integer dot products, averages and bit counts.

use nir::{AluOp, Builder, Value};

use super::fold_components;

/// The op that changes an integer's size.
pub(crate) const fn resize_op(signed: bool) -> AluOp {
    if signed { AluOp::I2I } else { AluOp::U2U }
}

/// The low bits of the dot product of two vectors, or of two words of four bytes each. `signed` tells how each
/// is read; if the second is signed, so is the first.
pub(crate) fn dot(b: &mut Builder<'_>, mut vectors: [Value; 2], signed: [bool; 2], bit_size: u8) -> Value {
    let shape = b.shape(vectors[0]);
    match (shape.bit_size(), shape.components()) {
        (32, 1) => {}
        (8, 4) => vectors = vectors.map(|bytes| b.pack_32_4x8(bytes)),
        _ => {
            let [x, y] = [0, 1].map(|at| b.convert(resize_op(signed[at]), vectors[at], bit_size));
            let products = b.imul(x, y);
            return fold_components(b, AluOp::IADD, products);
        }
    }
    let op = match signed {
        [true, true] => AluOp::SDOT_4X8,
        [true, false] => AluOp::SUDOT_4X8,
        [false, _] => AluOp::UDOT_4X8,
    };
    let sum = b.alu(op, &vectors);
    b.convert(resize_op(signed[0]), sum, bit_size)
}

/// Half the sum, which cannot overflow.
pub(crate) fn average(b: &mut Builder<'_>, x: Value, y: Value, signed: bool, round_up: bool) -> Value {
    let (differing, one) = (b.ixor(x, y), b.imm_u32(1));
    let half = b.alu(if signed { AluOp::ISHR } else { AluOp::USHR }, &[differing, one]);
    let (join, adjust) = if round_up { (AluOp::IOR, AluOp::ISUB) } else { (AluOp::IAND, AluOp::IADD) };
    let joined = b.alu(join, &[x, y]);
    b.alu(adjust, &[joined, half])
}

/// The distance between two integers, as an unsigned one.
pub(crate) fn absolute_difference(b: &mut Builder<'_>, x: Value, y: Value, signed: bool) -> Value {
    let (larger, smaller) = if signed { (b.imax(x, y), b.imin(x, y)) } else { (b.umax(x, y), b.umin(x, y)) };
    b.isub(larger, smaller)
}

/// `x` times the low 16 bits of `y`.
pub(crate) fn mul_by_low_half(b: &mut Builder<'_>, x: Value, y: Value, signed: bool) -> Value {
    let (offset, count) = (b.imm_u32(0), b.imm_u32(16));
    let extract = if signed { AluOp::IBITFIELD_EXTRACT } else { AluOp::UBITFIELD_EXTRACT };
    let low = b.alu(extract, &[y, offset, count]);
    b.imul(x, low)
}

pub(crate) fn leading_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let bit_size = b.shape(x).bit_size();
    let (top, highest) = (b.imm_u32(u32::from(bit_size) - 1), b.ufind_msb(x));
    let count = b.isub(top, highest);
    b.u2u(count, bit_size)
}

pub(crate) fn trailing_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let bit_size = b.shape(x).bit_size();
    let (all, lowest) = (b.imm_u32(bit_size.into()), b.find_lsb(x));
    let count = b.umin(lowest, all);
    b.u2u(count, bit_size)
}
