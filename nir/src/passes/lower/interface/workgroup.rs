//! An invocation's id and index within its workgroup: either from the other, and 0 along a side of 1.

use crate::passes::lower::expand;
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, IoFeatures, Options};
use crate::{
    AluSrc, BaseType, Body, Builder, BuiltIn, Instr, IntrinsicOp, Shader, Shape, Stage, Value, index,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    if !shader.stage().has_workgroups() {
        return Ok(false);
    }
    let has = |feature| options.target.interface.has(feature);
    let (has_id, has_index) = (has(IoFeatures::LOCAL_ID), has(IoFeatures::LOCAL_INDEX));
    let size = shader.properties().workgroup_size().filter(|size| !size.contains(&0));
    let derived = grow_each_function(shader, |b| {
        has_id != has_index
            && expand(b, |b, instr| {
                let (built_in, shape) = loaded_built_in(b, instr)?;
                let bit_size = shape.bit_size();
                match built_in {
                    BuiltIn::LocalInvocationIndex if has_id && shape.components() == 1 => {
                        let sides = sides(b, size, bit_size);
                        Some(index_from_id(b, sides, bit_size))
                    }
                    BuiltIn::LocalInvocationId if has_index && shape.components() <= 3 => {
                        let sides = sides(b, size, bit_size);
                        let id = id_from_index(b, sides, bit_size);
                        Some(b.vec(&id[..shape.components().into()]))
                    }
                    _ => None,
                }
            })
    })?;
    let Some(size) = size.filter(|size| size.contains(&1)) else { return Ok(derived) };
    Ok(derived | grow_each_function(shader, |b| fold_unit_sides(b, size))?)
}

/// The built-in that a `load_system_value` of 32 or 64 bits loads, and its shape.
fn loaded_built_in(body: &Body, instr: Instr) -> Option<(BuiltIn, Shape)> {
    let is_load = |op| matches!(op, IntrinsicOp::LOAD_SYSTEM_VALUE | IntrinsicOp::LOAD_VOLATILE_SYSTEM_VALUE);
    let load = body.as_intrinsic(instr).filter(|load| is_load(load.op()) && load.shape().bit_size() >= 32)?;
    Some((load.get(index::BuiltIn)?, load.shape()))
}

fn load(b: &mut Builder<'_>, built_in: BuiltIn, shape: Shape) -> Value {
    b.load_system_value(shape, built_in, 0, BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Uint32))
}

/// The sides of the workgroup. A kernel's last workgroup may be smaller than it declares, unless the side is 1.
fn sides(b: &mut Builder<'_>, size: Option<[u32; 3]>, bit_size: u8) -> [Value; 3] {
    let is_fixed = |side: &u32| *side == 1 || b.shader().stage() != Stage::Kernel;
    let known = [0, 1, 2].map(|axis| size.map(|size| size[axis]).filter(is_fixed));
    [0, 1, 2].map(|axis| match known[usize::from(axis)] {
        Some(side) => b.imm(side.into(), bit_size),
        None => {
            let size = load(b, BuiltIn::WorkgroupSize, Shape::new(bit_size, 3));
            b.channel(size, axis)
        }
    })
}

pub(super) fn index_from_id(b: &mut Builder<'_>, sides: [Value; 3], bit_size: u8) -> Value {
    let id = load(b, BuiltIn::LocalInvocationId, Shape::new(bit_size, 3));
    [1, 0].into_iter().fold(b.channel(id, 2), |outer, axis| {
        let side = sides[usize::from(axis)];
        let skipped = if b.const_bits(side) == Some(1) { outer } else { b.imul(outer, side) };
        let inner = b.channel(id, axis);
        b.iadd(skipped, inner)
    })
}

fn id_from_index(b: &mut Builder<'_>, sides: [Value; 3], bit_size: u8) -> [Value; 3] {
    let is_unit = sides.map(|side| b.const_bits(side) == Some(1));
    let mut rest = load(b, BuiltIn::LocalInvocationIndex, Shape::scalar(bit_size));
    [0, 1, 2].map(|axis| {
        if is_unit[axis] {
            return b.imm(0, bit_size);
        }
        // The index is in range, so the last side that counts needs no remainder.
        if is_unit[axis + 1..].iter().all(|&is_unit| is_unit) {
            return rest;
        }
        let coordinate = b.umod(rest, sides[axis]);
        rest = b.udiv(rest, sides[axis]);
        coordinate
    })
}

/// Makes whatever reads the id along a side of 1 read 0, and so too the index in a workgroup of one.
fn fold_unit_sides(b: &mut Builder<'_>, size: [u32; 3]) -> bool {
    let is_zero = |body: &Body, value: Value, component: u8| match loaded_built_in(body, value.instr()) {
        Some((BuiltIn::LocalInvocationId, _)) => size.get(usize::from(component)) == Some(&1),
        Some((BuiltIn::LocalInvocationIndex, _)) => size == [1; 3],
        _ => false,
    };
    let mut is_read_as_zero = vec![false; b.bound()];
    for instr in b.instrs() {
        for (position, value) in b.sources(instr).enumerate() {
            let (src, count) = match b.as_alu(instr) {
                Some(alu) => (alu.src(position), alu.src_components(position)),
                None => (AluSrc::from(value), b.shape(value).components()),
            };
            is_read_as_zero[value.index()] |= (0..count).any(|at| is_zero(b, value, src.swizzle.get(at)));
        }
    }
    b.rewrite(|b, instr| {
        is_read_as_zero.get(instr.index()).filter(|&&is_read| is_read)?;
        let old = b.result(instr)?;
        let (shape, copy) = (b.shape(old), b.duplicate(instr));
        let (loaded, zero) = (b.result(copy)?, b.imm(0, shape.bit_size()));
        let parts = (0..shape.components())
            .map(|at| if is_zero(b, old, at) { zero.into() } else { AluSrc::component(loaded, at) });
        let parts: Vec<AluSrc> = parts.collect();
        Some(b.vec_of(&parts))
    })
}
