//! Folding `mov` and `vec` into the swizzles of the ALU instructions that read them.

use crate::code::record::{Class, Record};
use crate::{AluOp, AluSrc, Body, Builder, Instr, Swizzle, Value};

/// Whether it is a `mov` or a `vec`.
#[inline(always)]
pub(super) fn is_copy(record: &Record) -> bool {
    record.class == Class::Alu && AluOp(record.op as u8) <= AluOp::VEC16
}

/// Whether it is a copy that may give a whole value unchanged.
#[inline(always)]
pub(super) fn may_be_whole(records: &[Record], pool: &[u32], instr: Instr) -> bool {
    let record = &records[instr.index()];
    if AluOp(record.op as u8) > AluOp::VEC16 {
        return false;
    }
    let sources = record.operands(pool).0;
    sources.first() == sources.last() && records[sources[0] as usize].shape == record.shape
}

/// Makes an ALU instruction read through copies, and removes it if it then only copies a whole value. Returns whether
/// it did either. It brings the sources up to date, and the copies must have been through this already.
#[inline(never)]
pub(super) fn propagate(b: &mut Builder<'_>, instr: Instr) -> bool {
    let progress = propagate_narrow(&mut b.body.records, &mut b.body.pool, instr)
        .unwrap_or_else(|| propagate_wide(b, instr));
    progress | (may_be_whole(&b.records, &b.pool, instr) && remove_whole_copy(b, Value(instr.0)))
}

/// The usual case, where every swizzle is a byte. Gives `None` in the others.
#[inline(always)]
pub(super) fn propagate_narrow(records: &mut [Record], pool: &mut [u32], instr: Instr) -> Option<bool> {
    let record = &records[instr.index()];
    let (mut sources, length, bytes) = record.narrow_operands(pool)?;
    let count =
        Some(AluOp(record.op as u8).source_components(0, record.shape)).filter(|&count| count <= 4)?;
    let (mut bytes, mut progress) = (bytes.to_le_bytes(), false);
    for (source, byte) in sources[..length].iter_mut().zip(&mut bytes) {
        loop {
            let origin = &records[*source as usize];
            if origin.class == Class::Forward {
                *source = origin.words[0];
                continue;
            } else if !is_copy(origin) {
                break;
            }
            let Some(found) = narrow_origin(origin.narrow_operands(pool)?, *byte, count) else { break };
            ((*source, *byte), progress) = (found, true);
        }
    }
    let (record, bytes) = (&mut records[instr.index()], u32::from_le_bytes(bytes));
    match length {
        4 => pool[record.words[0] as usize..][..5]
            .copy_from_slice(&[sources[0], sources[1], sources[2], sources[3], bytes]),
        _ => (record.words, record.words[length]) = (sources, bytes),
    }
    Some(progress)
}

/// Where a copy with these operands takes what `count` positions of `byte` read, if from one value.
#[inline(always)]
fn narrow_origin((parts, length, bytes): ([u32; 4], usize, u32), byte: u8, count: u8) -> Option<(u32, u8)> {
    let component = |position: u8| u32::from(byte >> (2 * position) & 3);
    // A `mov` has one source and one byte for all positions, and a `vec` a source and a byte for each.
    let (value, bits) = if length == 1 { (parts[0], 2) } else { (parts[component(0) as usize], 8) };
    let mut composed = bytes >> (component(0) * bits) & 3;
    for position in (1..4).take_while(|&position| position < count) {
        if length != 1 && parts[component(position) as usize] != value {
            return None;
        }
        composed |= (bytes >> (component(position) * bits) & 3) << (2 * position);
    }
    Some((value, composed as u8))
}

#[cold]
fn propagate_wide(b: &mut Builder<'_>, instr: Instr) -> bool {
    let Some(alu) = b.as_alu(instr) else { return false };
    let furthest = |(index, src)| {
        std::iter::successors(Some(src), |&src| origin(b, src, alu.src_components(index))).last()
    };
    let srcs: Vec<AluSrc> = alu.srcs().enumerate().filter_map(furthest).collect();
    let progress = !alu.srcs().eq(srcs.iter().copied());
    let (op, flags, shape) = (alu.op(), alu.flags(), alu.shape());
    let record = b.alu_record(op, flags, shape, &srcs);
    b.overwrite(instr, record);
    progress
}

/// Where the first `count` positions of an operand are copied from, if that is one value.
fn origin(body: &Body, src: AluSrc, count: u8) -> Option<AluSrc> {
    let copy = body.as_alu(src.value).filter(|alu| alu.op() <= AluOp::VEC16)?;
    if copy.op() == AluOp::MOV {
        let whole = copy.src(0);
        return Some(whole.with_swizzle(whole.swizzle.then(src.swizzle, count)));
    }
    let parts = (0..count).map(|position| copy.src(src.swizzle.get(position).into()));
    let value = parts.clone().next()?.value;
    parts
        .clone()
        .all(|part| part.value == value)
        .then(|| AluSrc::new(value, Swizzle::new(parts.map(|part| part.swizzle.get(0)))))
}

/// The copy must have the shape of its first source.
#[inline]
fn remove_whole_copy(b: &mut Builder<'_>, copy: Value) -> bool {
    let ((sources, swizzles), count) = (b.operands(copy.instr()), b.shape(copy).components());
    let whole = Value(sources[0]);
    let is_identity = match (sources.len(), swizzles) {
        (1, &[byte]) => Swizzle::from_byte(byte).is_identity(count),
        (_, &[bytes]) => bytes == 0x0302_0100 & u32::MAX >> (32 - 8 * u32::from(count)),
        _ => origin(b, copy.into(), count).is_some_and(|src| src.swizzle.is_identity(count)),
    };
    let is_whole = is_identity && sources.iter().all(|&source| source == whole.0);
    if is_whole {
        b.replace(copy, whole);
    }
    is_whole
}
