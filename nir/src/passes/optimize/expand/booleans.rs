//! Booleans as 32-bit words of all ones or all zeros, and the way back.
//!
//! Each instruction on one-bit Booleans becomes one on words, followed by a `b2b1` if it gave a Boolean. Its readers look
//! through that conversion, so only those before an `if`, a deref or an intrinsic stay in use.

use super::Expander;
use crate::{Alu, AluFamily, AluOp, AluSrc, Body, Builder, Instr, Literal, Value};

/// Expands an op on words into its one-bit form.
pub(super) fn expand(e: &mut Expander<'_, '_>, op: AluOp, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (AluOp::B2B1, &[a]) => build!(e, (INE a (word 0))),
        (AluOp::B2B32, &[a]) => build!(e, (BCSEL a (word u32::MAX) (word 0))),
        (AluOp::B32CSEL, &[condition, a, b]) => build!(e, (BCSEL (B2B1 condition) a b)),
        _ if op.family() == AluFamily::WordBoolean => {
            let holds = e.b.alu(op.on_booleans(), operands);
            build!(e, (B2B32 holds))
        }
        _ => return None,
    })
}

/// Whether an instruction makes a word of a Boolean that was just made of one.
pub(super) fn is_round_trip(body: &Body, alu: Alu<'_>) -> bool {
    alu.op() == AluOp::B2B32 && body.as_alu(alu.src(0).value).is_some_and(|inner| inner.op() == AluOp::B2B1)
}

/// Rebuilds an instruction that takes or gives one-bit Booleans.
pub(super) fn to_words(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let alu = b.as_alu(instr)?;
    let (op, shape, read) = (alu.op(), alu.shape(), alu.src_components(0));
    let mut srcs: Vec<AluSrc> = alu.srcs().collect();
    for src in &mut srcs {
        *src = word(b, *src, read);
    }
    let bit_size = shape.bit_size();
    let mut constant = |bits| AluSrc::component(b.imm(bits, bit_size), 0);
    let op = match op {
        AluOp::B2B32 => return Some(b.swizzled(srcs[0], read)),
        AluOp::B2I if bit_size == 32 => {
            srcs.push(constant(1));
            AluOp::IAND
        }
        AluOp::B2I | AluOp::B2F => {
            let one = if op == AluOp::B2F { Literal::float_bits(1.0, bit_size) } else { 1 };
            srcs.extend([one, 0].map(constant));
            AluOp::B32CSEL
        }
        _ => op.on_words(),
    };
    if bit_size != 1 {
        return Some(b.alu_with(op, shape, &srcs));
    }
    let result = b.alu_with(op, shape.with_bit_size(32), &srcs);
    Some(b.b2b1(result))
}

/// An operand as a word, if it is a Boolean.
fn word(b: &mut Builder<'_>, src: AluSrc, components: u8) -> AluSrc {
    let shape = b.shape(src.value);
    if shape.bit_size() != 1 {
        return src;
    }
    if let Some(inner) = b.as_alu(src.value).filter(|alu| alu.op() == AluOp::B2B1).map(|alu| alu.src(0)) {
        return inner.with_swizzle(inner.swizzle.then(src.swizzle, components));
    }
    let known =
        b.as_const(src.value).and_then(|it| AluOp::B2B32.fold(shape.with_bit_size(32), &[it.literal()]));
    src.with_value(match known {
        Some(words) => b.constant(&words),
        None => b.b2b32(src.value),
    })
}
