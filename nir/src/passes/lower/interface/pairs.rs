//! Passing each 64-bit input and output as a pair of words, low word first. The pair takes the same components.

use super::access::IoAccess;
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, IoFeatures, Options};
use crate::{BaseType, Builder, Instr, IntrinsicOp, Shader, Shape};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    if options.target.interface.has(IoFeatures::VALUES_64) {
        return Ok(false);
    }
    grow_each_function(shader, |b| b.for_each(split))
}

fn split(b: &mut Builder<'_>, instr: Instr) -> bool {
    // An access stays within its slot, which holds two such numbers, and they are never interpolated.
    let Some(access) = IoAccess::of(b, instr).filter(|access| {
        access.shape.bit_size() == 64
            && access.shape.components() <= 2
            && access.op != IntrinsicOp::LOAD_INTERPOLATED_INPUT
    }) else {
        return false;
    };
    let (shape, data) =
        (Shape::new(32, 2 * access.shape.components()), access.data.map(|data| b.bitcast(data, 32)));
    let words = IoAccess { shape, data, base: BaseType::Uint32, ..access }.build(b);
    let loaded = words.map(|words| b.bitcast(words, 64));
    b.replace_instr(instr, loaded);
    true
}
