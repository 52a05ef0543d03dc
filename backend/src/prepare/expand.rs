//! Expands the ALU operations that Vulkan lacks into those that it has.
//!
//! The IR's `expand-ops` pass serves only for Booleans as words. Its other expansions work in 32 bits or with 64-bit integers,
//! where SPIR-V has shorter ones that need no further capability.

use nir::{AluFamily, AluOp, Body, Builder, Instr, Shader, Value};

use crate::declare::MAX_VECTOR;
use crate::lowered::run_passes;
use crate::{Error, Result};

/// Whether Vulkan lacks an op at every bit size.
pub(crate) fn is_always_expanded(op: AluOp) -> bool {
    match op.family() {
        AluFamily::Saturating | AluFamily::WordBoolean => true,
        AluFamily::BitPacking => op.is_per_component(),
        AluFamily::Dot => op.source(0).is_some_and(|source| source.components() > MAX_VECTOR),
        _ => false,
    }
}

/// Whether Vulkan lacks an instruction. Its bit-field instructions take only 32 bits.
pub(super) fn is_lacking(body: &Body, instr: Instr) -> bool {
    let Some(alu) = body.as_alu(instr) else { return false };
    let is_32_bit = body.shape(alu.src(0).value()).bit_size() == 32;
    is_always_expanded(alu.op()) || alu.op().family() == AluFamily::BitField && !is_32_bit
}

pub(super) fn expand_lacking_ops(shader: &mut Shader) -> Result<()> {
    let on_words = AluOp::all().filter(|op| op.family() == AluFamily::WordBoolean).map(AluOp::name);
    run_passes(shader, &format!("without={},expand-ops", Vec::from_iter(on_words).join("+")))?;
    for function in shader.function_ids() {
        shader.builder(function).try_for_each(|b, instr| {
            let Some(alu) = b.as_alu(instr).filter(|_| is_lacking(b, instr)) else { return Ok(false) };
            let op = alu.op();
            let srcs: Vec<_> =
                alu.srcs().enumerate().map(|(position, src)| (src, alu.src_components(position))).collect();
            let sources: Vec<Value> =
                srcs.into_iter().map(|(src, components)| b.swizzled(src, components)).collect();
            let result = expand(b, op, &sources)
                .ok_or_else(|| Error::unsupported(format_args!("the operation {op}")))?;
            b.replace_instr(instr, Some(result));
            Ok(true)
        })?;
    }
    Ok(())
}

/// Builds the expansion of an op, if it has one.
fn expand(b: &mut Builder<'_>, op: AluOp, sources: &[Value]) -> Option<Value> {
    Some(match (op, sources) {
        (AluOp::FDOT8 | AluOp::FDOT16, &[x, y]) => long_dot(b, x, y),
        (AluOp::PACK_64_2X32_SPLIT, &[low, high]) => join_halves(b, low, high),
        (AluOp::UNPACK_64_2X32_SPLIT_X, &[x]) => halves(b, x)[0],
        (AluOp::UNPACK_64_2X32_SPLIT_Y, &[x]) => halves(b, x)[1],
        (AluOp::IADD_SAT | AluOp::UADD_SAT | AluOp::ISUB_SAT | AluOp::USUB_SAT, &[x, y]) => {
            saturate(b, op, x, y)
        }
        (AluOp::BITFIELD_INSERT, &[base, insert, offset, count]) => {
            // base ^ ((base ^ insert << offset) & mask << offset)
            let (mask, moved) = (low_mask(b, base, count), b.ishl(insert, offset));
            let (mask, changed) = (b.ishl(mask, offset), b.ixor(base, moved));
            let changed = b.iand(changed, mask);
            b.ixor(base, changed)
        }
        (AluOp::UBITFIELD_EXTRACT, &[base, offset, count]) => extract(b, false, base, offset, count),
        (AluOp::IBITFIELD_EXTRACT, &[base, offset, count]) => extract(b, true, base, offset, count),
        (
            AluOp::BITFIELD_REVERSE
            | AluOp::BIT_COUNT
            | AluOp::FIND_LSB
            | AluOp::UFIND_MSB
            | AluOp::IFIND_MSB,
            &[x],
        ) => {
            if b.shape(x).bit_size() == 64 {
                on_halves(b, op, x)
            } else {
                widened(b, op, x)
            }
        }
        _ => return None,
    })
}

/// A constant with the shape of `like`.
fn splat(b: &mut Builder<'_>, like: Value, bits: u64) -> Value {
    b.imm_splat(b.shape(like), bits)
}

/// A dot product as a sum of those of four components.
fn long_dot(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let mut sum = None;
    for first in (0..b.shape(x).components()).step_by(4) {
        let (x, y) = (b.channels(x, first..first + 4), b.channels(y, first..first + 4));
        let part = b.fdot4(x, y);
        sum = Some(sum.map_or(part, |sum| b.fadd(sum, part)));
    }
    sum.unwrap_or(x)
}

/// Packs one component at a time, which is a bit cast in SPIR-V, so that doubles need no 64-bit integers.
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

/// The low and the high halves of a 64-bit scalar or vector.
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

/// `field`, or 0 if `count` is 0. Computing an empty field shifts by the whole size, which is undefined.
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

/// Shifts the field to the top, and then down to bit 0.
fn extract(b: &mut Builder<'_>, is_signed: bool, base: Value, offset: Value, count: Value) -> Value {
    let spare = bits_above(b, base, count);
    let above = b.isub(spare, offset);
    let top = b.ishl(base, above);
    let field = if is_signed { b.ishr(top, spare) } else { b.ushr(top, spare) };
    unless_empty(b, count, field)
}

/// Clamps `y` to the range in which the plain operation cannot overflow.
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

/// Reverses, counts or searches 8 or 16 bits, by extending them to 32.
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

/// Reverses, counts or searches 64 bits, by combining the results for the two halves.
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

#[test]
fn every_lacking_op_has_an_expansion() {
    let mut shader = Shader::new(nir::Stage::Compute);
    let main = shader.add_function(nir::Function::new(&[]));
    let b = &mut shader.builder(main);
    let is_expanded_here = |op: &AluOp| match op.family() {
        AluFamily::WordBoolean => false,
        family => is_always_expanded(*op) || family == AluFamily::BitField,
    };
    for op in AluOp::all().filter(is_expanded_here) {
        let shape = |ty: nir::AluType| {
            nir::Shape::new(if ty.bit_size() == 0 { 64 } else { ty.bit_size() }, ty.components().max(1))
        };
        let sources: Vec<Value> = op.sources().map(|ty| b.undef(shape(ty))).collect();
        assert!(expand(b, op, &sources).is_some(), "{op} has no expansion");
    }
}
