//! Reaching uniform and storage buffers as device memory, where their address format asks for that.

use super::Offset;
use crate::analysis::MemoryAccess;
use crate::passes::lower::unsupported;
use crate::passes::walk::try_grow_each_function;
use crate::passes::{Error, Options};
use crate::{Builder, Instr, Shader, Shape, Value};

/// Turns each access by resource into one at `buffer_address` plus the offset.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    try_grow_each_function(shader, |b| b.try_for_each(|b, instr| lower(b, options, instr)))
}

fn lower(b: &mut Builder<'_>, options: &Options, instr: Instr) -> Result<bool, Error> {
    let memory = &options.target.memory;
    let Some((access, intrinsic)) = MemoryAccess::of(b, instr).zip(b.as_intrinsic(instr)) else {
        return Ok(false);
    };
    let op = access.form.by_address(memory.reached_as(access.mode));
    let (Some(bits), Some(buffer), Some(op)) = (memory.buffer_address_bits(access.mode), access.buffer, op)
    else {
        return Ok(false);
    };
    if access.is_bounded() {
        return Err(unsupported("an address has no bounds: run lower-bounds-checks first"));
    }
    let (shape, mut sources) = (intrinsic.shape(), intrinsic.srcs().collect::<Vec<Value>>());
    let indices: Vec<u32> = intrinsic.index_words().collect();
    let start = b.buffer_address(Shape::scalar(bits), buffer, access.mode, access.flags);
    sources[access.position] = Offset::of(b, &access, false).after(b, start).build(b);
    sources.remove(access.position - 1);
    let new = b.intrinsic(op, shape, &sources, &indices);
    b.replace_instr(instr, b.result(new));
    Ok(true)
}
