//! Builds the ALU operations that Vulkan lacks from those that it has.

use nir::{AluOp, Body, Builder, Instr, Shader, Value};

/// Whether an instruction is one of them. Vulkan's bit instructions take only 32 bits.
pub(super) fn is_lacking(body: &Body, instr: Instr) -> bool {
    let Some(alu) = body.as_alu(instr) else { return false };
    let op = alu.op();
    (AluOp::BITFIELD_INSERT..=AluOp::IFIND_MSB).contains(&op)
        && body.shape(alu.src(0).value()).bit_size() != 32
        || (AluOp::IADD_SAT..=AluOp::USUB_SAT).contains(&op)
        || (AluOp::PACK_64_2X32_SPLIT..=AluOp::UNPACK_64_2X32_SPLIT_Y).contains(&op)
        || matches!(op, AluOp::FDOT8 | AluOp::FDOT16)
}

pub(super) fn expand_lacking_ops(shader: &mut Shader) {
    for function in shader.function_ids() {
        shader.builder(function).rewrite(|b, instr| {
            let alu = b.as_alu(instr).filter(|_| is_lacking(b, instr))?;
            let op = alu.op();
            let srcs: Vec<_> =
                alu.srcs().enumerate().map(|(position, src)| (src, alu.src_components(position))).collect();
            let sources: Vec<Value> =
                srcs.into_iter().map(|(src, components)| b.swizzled(src, components)).collect();
            Some(expand(b, op, &sources))
        });
    }
}

fn expand(b: &mut Builder<'_>, op: AluOp, sources: &[Value]) -> Value {
    match (op, sources) {
        (AluOp::FDOT8 | AluOp::FDOT16, &[x, y]) => long_dot(b, x, y),
        (AluOp::PACK_64_2X32_SPLIT, &[low, high]) => join_halves(b, low, high),
        (AluOp::UNPACK_64_2X32_SPLIT_X, &[x]) => halves(b, x)[0],
        (AluOp::UNPACK_64_2X32_SPLIT_Y, &[x]) => halves(b, x)[1],
        (AluOp::BITFIELD_INSERT, &[base, insert, offset, count]) => {
            let (mask, moved) = (low_mask(b, base, count), b.ishl(insert, offset));
            let (mask, changed) = (b.ishl(mask, offset), b.ixor(base, moved));
            let changed = b.iand(changed, mask);
            b.ixor(base, changed)
        }
        (_, &[base, offset, count]) => extract(b, op == AluOp::IBITFIELD_EXTRACT, base, offset, count),
        (_, &[x, y]) => saturate(b, op, x, y),
        _ if b.shape(sources[0]).bit_size() == 64 => on_halves(b, op, sources[0]),
        _ => widened(b, op, sources[0]),
    }
}

fn splat(b: &mut Builder<'_>, like: Value, bits: u64) -> Value {
    b.imm_splat(b.shape(like), bits)
}

fn long_dot(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let mut sum = None;
    for first in (0..b.shape(x).components()).step_by(4) {
        let (x, y) = (b.channels(x, first..first + 4), b.channels(y, first..first + 4));
        let part = b.fdot4(x, y);
        sum = Some(sum.map_or(part, |sum| b.fadd(sum, part)));
    }
    sum.unwrap_or(x)
}

/// Goes by single components, so that doubles need no 64-bit integers.
fn join_halves(b: &mut Builder<'_>, low: Value, high: Value) -> Value {
    let components = 0..b.shape(low).components();
    let join = |component| {
        let pair = [low, high].map(|half| b.channel(half, component));
        let pair = b.vec(&pair);
        b.pack_64_2x32(pair)
    };
    let parts: Vec<Value> = components.map(join).collect();
    b.vec(&parts)
}

fn halves(b: &mut Builder<'_>, x: Value) -> [Value; 2] {
    let components = 0..b.shape(x).components();
    let split = |component| {
        let whole = b.channel(x, component);
        b.unpack_64_2x32(whole)
    };
    let pairs: Vec<Value> = components.map(split).collect();
    [0, 1].map(|half| {
        b.vec_of(&pairs.iter().map(|&pair| nir::AluSrc::component(pair, half)).collect::<Vec<_>>())
    })
}

/// The bit size of `like`, less `count`.
fn bits_above(b: &mut Builder<'_>, like: Value, count: Value) -> Value {
    let size = splat(b, count, b.shape(like).bit_size().into());
    b.isub(size, count)
}

/// A field of no bits would need a shift by the whole size, which is undefined.
fn unless_empty(b: &mut Builder<'_>, count: Value, field: Value) -> Value {
    let (none, zero) = (splat(b, count, 0), splat(b, field, 0));
    let is_empty = b.ieq(count, none);
    b.bcsel(is_empty, zero, field)
}

fn low_mask(b: &mut Builder<'_>, like: Value, count: Value) -> Value {
    let (ones, spare) = (splat(b, like, u64::MAX), bits_above(b, like, count));
    let mask = b.ushr(ones, spare);
    unless_empty(b, count, mask)
}

fn extract(b: &mut Builder<'_>, is_signed: bool, base: Value, offset: Value, count: Value) -> Value {
    let spare = bits_above(b, base, count);
    let above = b.isub(spare, offset);
    let top = b.ishl(base, above);
    let field = if is_signed { b.ishr(top, spare) } else { b.ushr(top, spare) };
    unless_empty(b, count, field)
}

/// Moves `y` into the range in which the plain operation cannot overflow.
fn saturate(b: &mut Builder<'_>, op: AluOp, x: Value, y: Value) -> Value {
    let largest = u64::MAX >> (65 - b.shape(x).bit_size());
    let (max, min) = (splat(b, x, largest), splat(b, x, !largest));
    let limited = match op {
        AluOp::USUB_SAT => b.umin(y, x),
        AluOp::UADD_SAT => {
            let room = b.inot(x);
            b.umin(y, room)
        }
        AluOp::IADD_SAT => {
            let zero = splat(b, x, 0);
            let (below, above) = (b.imin(x, zero), b.imax(x, zero));
            let (low, high) = (b.isub(min, below), b.isub(max, above));
            clamp(b, y, low, high)
        }
        _ => {
            let minus_one = splat(b, x, u64::MAX);
            let (below, above) = (b.imin(x, minus_one), b.imax(x, minus_one));
            let (low, high) = (b.isub(above, max), b.isub(below, min));
            clamp(b, y, low, high)
        }
    };
    if matches!(op, AluOp::IADD_SAT | AluOp::UADD_SAT) { b.iadd(x, limited) } else { b.isub(x, limited) }
}

fn clamp(b: &mut Builder<'_>, x: Value, low: Value, high: Value) -> Value {
    let raised = b.imax(x, low);
    b.imin(raised, high)
}

/// A bit operation on 8 or 16 bits.
fn widened(b: &mut Builder<'_>, op: AluOp, x: Value) -> Value {
    let bit_size = b.shape(x).bit_size();
    let wide = if op == AluOp::IFIND_MSB { b.i2i(x, 32) } else { b.u2u(x, 32) };
    let result = b.alu(op, &[wide]);
    if op != AluOp::BITFIELD_REVERSE {
        return result;
    }
    let spare = splat(b, wide, 32 - u64::from(bit_size));
    let low = b.ushr(result, spare);
    b.u2u(low, bit_size)
}

/// A bit operation on 64 bits.
fn on_halves(b: &mut Builder<'_>, mut op: AluOp, mut x: Value) -> Value {
    if op == AluOp::IFIND_MSB {
        let top = b.imm_u32(63);
        let signs = b.ishr(x, top);
        (op, x) = (AluOp::UFIND_MSB, b.ixor(x, signs));
    }
    let [low, high] = halves(b, x).map(|half| b.alu(op, &[half]));
    // A half without a set bit gives -1, which this leaves as it is.
    let upper = splat(b, high, 32);
    let position = b.ior(high, upper);
    match op {
        AluOp::BITFIELD_REVERSE => join_halves(b, high, low),
        AluOp::BIT_COUNT => b.iadd(low, high),
        AluOp::FIND_LSB => b.umin(low, position),
        _ => b.imax(low, position),
    }
}
