//! Which bits of an ALU result are undefined.
//!
//! An op that only moves or masks bits is followed bit by bit, as Valgrind's Memcheck does, because shaders do fill a
//! word or a vector piece by piece. For any other op, one undefined bit in an operand spoils the whole component.

use nir::{AluFamily, AluFlags, AluOp, Literal};

use crate::value::{Scalar, Vector, mask};

/// Marks the undefined bits of `result`, which the op computed from `sources`.
pub(super) fn propagate(op: AluOp, flags: AluFlags, sources: &[Vector], mut result: Vector) -> Vector {
    let (shape, bit_size) = (result.shape(), result.bit_size());
    if !sources.iter().all(Vector::is_defined) {
        let moved = moved_masks(op, sources, &result);
        for (at, component) in (0..).zip(result.components_mut()) {
            component.undefined |= inherited(op, sources, moved.as_ref(), at) & mask(bit_size);
        }
    }
    for (at, component) in (0..shape.components()).zip(result.components_mut()) {
        if is_outside_domain(op, sources, at, bit_size) || wraps(op, flags, sources, at) {
            *component = Scalar::undefined(bit_size);
        }
    }
    result
}

/// How many of an op's first sources it only moves bits from. The others say where the bits go.
fn moved_sources(op: AluOp) -> usize {
    match (op.family(), op) {
        (AluFamily::Copy | AluFamily::BitPacking, _) => op.sources().len(),
        (AluFamily::Shift, _) => 1,
        (_, AluOp::U2U | AluOp::I2I | AluOp::BITFIELD_REVERSE) => 1,
        (_, AluOp::UBITFIELD_EXTRACT | AluOp::IBITFIELD_EXTRACT) => 1,
        (_, AluOp::BITFIELD_INSERT) => 2,
        _ => 0,
    }
}

/// For an op that moves bits, the same op moves their masks.
fn moved_masks(op: AluOp, sources: &[Vector], result: &Vector) -> Option<Literal> {
    let moved = Some(moved_sources(op)).filter(|&moved| moved > 0)?;
    let masks =
        |source: &Vector| Literal::new(source.shape(), source.components().iter().map(|it| it.undefined));
    let (data, positions) = sources.split_at(moved);
    let operands: Vec<Literal> = data.iter().map(masks).chain(positions.iter().map(Vector::bits)).collect();
    op.fold(result.shape(), &operands)
}

/// The undefined bits that one component of the result takes from the sources.
fn inherited(op: AluOp, sources: &[Vector], moved: Option<&Literal>, at: u8) -> u64 {
    let operand = |position: usize| sources[position].at(at);
    let spoils = |source: &Vector| {
        if op.is_per_component() { !source.at(at).is_defined() } else { !source.is_defined() }
    };
    match (op, moved) {
        (_, Some(moved)) if !sources[moved_sources(op)..].iter().any(spoils) => moved.bits(at),
        (AluOp::BCSEL | AluOp::B32CSEL, _) if operand(0).is_defined() => {
            operand(if operand(0).bits != 0 { 1 } else { 2 }).undefined
        }
        (AluOp::INOT, _) => operand(0).undefined,
        (AluOp::IXOR, _) => operand(0).undefined | operand(1).undefined,
        (AluOp::IAND | AluOp::IOR, _) => {
            // A defined 0 decides an `and` alone, and a defined 1 an `or`.
            let decides = |it: Scalar| !it.undefined & if op == AluOp::IAND { !it.bits } else { it.bits };
            (operand(0).undefined | operand(1).undefined) & !decides(operand(0)) & !decides(operand(1))
        }
        _ if sources.iter().any(spoils) => u64::MAX,
        _ => 0,
    }
}

/// Whether the op leaves its result undefined for these operands.
fn is_outside_domain(op: AluOp, sources: &[Vector], at: u8, result_size: u8) -> bool {
    let (bits, size) = (|position: usize| sources[position].at(at).bits, u64::from(result_size));
    let is_within = |low: f64, high: f64| (low..high).contains(&sources[0].float(at).trunc());
    let half_range = || 2f64.powi(i32::from(result_size) - 1);
    match (op.family(), op) {
        (AluFamily::Shift, _) => bits(1) >= size,
        (_, AluOp::IDIV | AluOp::IREM | AluOp::IMOD) if sources[1].int(at) == -1 => {
            bits(0) == 1 << (size - 1)
        }
        (AluFamily::IntDivision, _) => bits(1) == 0,
        (_, AluOp::UBITFIELD_EXTRACT | AluOp::IBITFIELD_EXTRACT) => bits(1) + bits(2) > size,
        (_, AluOp::BITFIELD_INSERT) => bits(2) + bits(3) > size,
        (_, AluOp::F2I) => !is_within(-half_range(), half_range()),
        (_, AluOp::F2U) => !is_within(0.0, 2.0 * half_range()),
        (_, AluOp::B2B1 | AluOp::B32CSEL) => bits(0) != 0 && bits(0) != mask(32),
        (_, AluOp::FPOW) => {
            sources[0].float(at) < 0.0 || sources[0].float(at) == 0.0 && sources[1].float(at) <= 0.0
        }
        _ => false,
    }
}

/// Whether the result breaks the instruction's promise not to overflow.
fn wraps(op: AluOp, flags: AluFlags, sources: &[Vector], at: u8) -> bool {
    if !flags.intersects(AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP) {
        return false;
    }
    let exact = |operand: &dyn Fn(&Vector) -> i128| match (op, sources) {
        (AluOp::IADD, [a, b]) => Some(operand(a) + operand(b)),
        (AluOp::ISUB, [a, b]) => Some(operand(a) - operand(b)),
        (AluOp::IMUL, [a, b]) => Some(operand(a).saturating_mul(operand(b))),
        (AluOp::ISHL, [a, count]) => Some(operand(a) << (count.at(at).bits % 64)),
        (AluOp::INEG, [a]) => Some(-operand(a)),
        _ => None,
    };
    let range = 1i128 << sources[0].bit_size();
    let signed =
        exact(&|source| source.int(at).into()).is_some_and(|it| !(-range / 2..range / 2).contains(&it));
    let unsigned = exact(&|source| source.at(at).bits.into()).is_some_and(|it| !(0..range).contains(&it));
    signed && flags.contains(AluFlags::NO_SIGNED_WRAP)
        || unsigned && flags.contains(AluFlags::NO_UNSIGNED_WRAP)
}
