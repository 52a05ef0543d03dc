//! Folding `mov` and `vec` into the swizzles of the ALU instructions that read them.

use crate::code::record::{Class, Record};
use crate::{AluOp, AluSrc, Body, Builder, Instr, Swizzle, Value};

/// Whether it is a `mov` or a `vec`.
#[inline(always)]
pub(super) fn is_copy(record: &Record) -> bool {
    record.class == Class::Alu && AluOp(record.op as u8) <= AluOp::VEC16
}

/// Brings the sources of an ALU instruction up to date, reads through copies, and removes it if it then only copies
/// a whole value. Returns whether it did more than the first. The copies must have been through this already.
#[inline]
pub(super) fn propagate(b: &mut Builder<'_>, instr: Instr) -> bool {
    let progress = propagate_narrow(&mut b.body, instr).unwrap_or_else(|| propagate_wide(b, instr));
    let record = b.record(instr);
    let may_be_whole = is_copy(record) && b.shape(Value(b.operands(instr).0[0])) == record.shape;
    progress | (may_be_whole && remove_whole_copy(b, Value(instr.0)))
}

/// The usual case, where every swizzle is a byte. Gives `None`, with nothing changed, in the others.
#[inline(always)]
fn propagate_narrow(body: &mut Body, instr: Instr) -> Option<bool> {
    let (records, pool) = (&body.records[..], &body.pool[..]);
    let record = &records[instr.index()];
    let (sources, &[old_bytes]) = record.operands(pool) else { return None };
    let count =
        Some(AluOp(record.op as u8).source_components(0, record.shape)).filter(|&count| count <= 4)?;
    let (mut new_sources, mut new_bytes, mut progress) = ([0; 4], old_bytes.to_le_bytes(), false);
    for position in 0..sources.len().min(4) {
        let (source, byte) = (&mut new_sources[position], &mut new_bytes[position]);
        *source = sources[position];
        loop {
            let origin = &records[*source as usize];
            if origin.class == Class::Forward {
                *source = origin.words[0];
                continue;
            }
            if !is_copy(origin) {
                break;
            }
            let (parts, &[bytes]) = origin.operands(pool) else { return None };
            let Some(found) = narrow_origin(parts, bytes, *byte, count) else { break };
            ((*source, *byte), progress) = (found, true);
        }
    }
    let (sources, swizzles) = body.records[instr.index()].operands_mut(&mut body.pool);
    swizzles[0] = u32::from_le_bytes(new_bytes);
    for (position, source) in new_sources.into_iter().enumerate() {
        let Some(slot) = sources.get_mut(position) else { break };
        *slot = source;
    }
    Some(progress)
}

/// Where a copy of `parts` with the swizzles `bytes` takes what `count` positions of `byte` read, if from one value.
#[inline(always)]
fn narrow_origin(parts: &[u32], bytes: u32, byte: u8, count: u8) -> Option<(u32, u8)> {
    // A `mov` has one byte for all positions, and a `vec` a source and a byte for each.
    let (part_mask, bits_per_component) = if parts.len() == 1 { (0, 2) } else { (3, 8) };
    let value = parts[usize::from(byte & part_mask)];
    let (mut composed, mut shift) = (bytes >> ((byte & 3) * bits_per_component) & 3, 2);
    while shift < 2 * count {
        let component = byte >> shift & 3;
        if parts[usize::from(component & part_mask)] != value {
            return None;
        }
        composed |= (bytes >> (component * bits_per_component) & 3) << shift;
        shift += 2;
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
    let (sources, count) = (b.operands(copy.instr()).0, b.shape(copy).components());
    let whole = Value(sources[0]);
    let is_whole = sources.iter().all(|&source| source == whole.0)
        && origin(b, copy.into(), count).is_some_and(|src| src.swizzle.is_identity(count));
    if is_whole {
        b.replace(copy, whole);
    }
    is_whole
}
