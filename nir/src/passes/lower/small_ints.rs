//! Lowering integer arithmetic of 8 and 16 bits: the operands are extended to 32 bits, and the result is truncated.

use super::expand;
use crate::passes::walk::operands;
use crate::{AluClass, AluFamily, AluFlags, AluOp, AluProperties, AluType, Builder, Instr, Value};

/// Leaves small integers only to moves, packing, and conversions from and to 32-bit integers.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    expand(b, |b, instr| widen(b, instr, usize::MAX))
}

/// The ops for which each bit of the result depends on no higher bit of an operand.
const IGNORE_HIGH_BITS: [AluOp; 10] = [
    AluOp::BCSEL,
    AluOp::INOT,
    AluOp::IAND,
    AluOp::IOR,
    AluOp::IXOR,
    AluOp::ISHL,
    AluOp::INEG,
    AluOp::IADD,
    AluOp::ISUB,
    AluOp::IMUL,
];

fn is_small(ty: AluType, bit_size: u8) -> bool {
    ty.bit_size() == 0 && ty.class() != AluClass::Float && matches!(bit_size, 8 | 16)
}

/// Rebuilds an instruction in 32 bits, if it takes or gives small integers.
///
/// The instructions from number `first_new` on are earlier results of this function. An op that ignores the high bits of its
/// operands reads those from before their truncation.
pub(in crate::passes) fn widen(b: &mut Builder<'_>, instr: Instr, first_new: usize) -> Option<Value> {
    let alu = b.as_alu(instr).filter(|alu| alu.op().is_per_component() && alu.op() != AluOp::MOV)?;
    let (op, result_bits) = (alu.op(), alu.shape().bit_size());
    let source_bits = b.shape(alu.src(0).value()).bit_size();
    let narrows = is_small(op.result(), result_bits);
    let is_final = matches!(op, AluOp::I2I | AluOp::U2U) && (source_bits == 32 || result_bits == 32);
    if is_final || !(narrows || is_small(op.source(0)?, source_bits)) {
        return None;
    }
    // What did not wrap in a few bits, read as signed, may well wrap in 32 after zero-extension.
    b.set_alu_flags(b.alu_flags() - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP);
    let mut sources = operands(b, instr);
    for (source, ty) in sources.iter_mut().zip(op.sources()) {
        if is_small(ty, b.shape(*source).bit_size()) {
            let can_reuse = source.index() >= first_new && IGNORE_HIGH_BITS.contains(&op);
            *source = match can_reuse.then(|| untruncated(b, *source)).flatten() {
                Some(word) => word,
                None if ty.class() == AluClass::Int => b.i2i(*source, 32),
                None => b.u2u(*source, 32),
            };
        }
    }
    let wide = if op.properties().contains(AluProperties::CONVERSION) {
        b.convert(op, sources[0], if narrows { 32 } else { result_bits })
    } else {
        compute(b, op, &sources, source_bits.into())
    };
    Some(if narrows { b.u2u(wide, result_bits) } else { wide })
}

/// The 32-bit value that a small one was cut from.
fn untruncated(b: &mut Builder<'_>, value: Value) -> Option<Value> {
    let cut = b.as_alu(value).filter(|alu| alu.op() == AluOp::U2U)?;
    let (src, components) = (cut.src(0), cut.shape().components());
    (b.shape(src.value()).bit_size() == 32).then(|| b.swizzled(src, components))
}

/// A value whose low bits are the result of `op` at `bits` bits. Most ops give that as they are.
fn compute(b: &mut Builder<'_>, op: AluOp, sources: &[Value], bits: u64) -> Value {
    let (shift, inner) = match op {
        AluOp::IMUL_HIGH | AluOp::UMUL_HIGH => (bits, AluOp::IMUL),
        AluOp::UADD_CARRY => (bits, AluOp::IADD),
        AluOp::BITFIELD_REVERSE => (32 - bits, op),
        _ if op.family() == AluFamily::Shift => {
            let count = b.iand_imm(sources[1], bits - 1);
            return b.alu(op, &[sources[0], count]);
        }
        AluOp::UADD_SAT => {
            let (sum, largest) = (b.alu(AluOp::IADD, sources), b.imm((1 << bits) - 1, 32));
            return b.umin(sum, largest);
        }
        AluOp::IADD_SAT | AluOp::ISUB_SAT => {
            let exact = b.alu(if op == AluOp::IADD_SAT { AluOp::IADD } else { AluOp::ISUB }, sources);
            let largest = (1 << (bits - 1)) - 1;
            let (largest, smallest) = (b.imm(largest, 32), b.imm(!largest, 32));
            let capped = b.imin(exact, largest);
            return b.imax(capped, smallest);
        }
        _ => (0, op),
    };
    let value = b.alu(inner, sources);
    b.ushr_imm(value, shift)
}
