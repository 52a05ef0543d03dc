//! Running a pass over a shader's functions, and holding it to the instruction limit.

use std::convert::Infallible;

use super::{Error, ErrorKind};
use crate::{AluSrc, Builder, Instr, Linkage, Shader, Value};

/// Runs a pass on each function that has code. Returns whether it made progress on any.
pub(super) fn for_each_function(shader: &mut Shader, mut pass: impl FnMut(&mut Builder<'_>) -> bool) -> bool {
    let Ok(progress) = try_for_each_function::<Infallible>(shader, |b| Ok(pass(b)));
    progress
}

/// The same for a pass that adds instructions, which fails if a function that it changed is then over the limit.
pub(super) fn grow_each_function(
    shader: &mut Shader,
    mut pass: impl FnMut(&mut Builder<'_>) -> bool,
) -> Result<bool, Error> {
    try_grow_each_function(shader, |b| Ok(pass(b)))
}

/// The same for a pass that can also fail by itself.
pub(super) fn try_grow_each_function(
    shader: &mut Shader,
    mut pass: impl FnMut(&mut Builder<'_>) -> Result<bool, Error>,
) -> Result<bool, Error> {
    try_for_each_function(shader, |b| if pass(b)? { check_limit(b).map(|()| true) } else { Ok(false) })
}

/// Runs a pass that may fail on each function that has code, up to the first error.
pub(super) fn try_for_each_function<E>(
    shader: &mut Shader,
    mut pass: impl FnMut(&mut Builder<'_>) -> Result<bool, E>,
) -> Result<bool, E> {
    let mut progress = false;
    for function in shader.function_ids() {
        if shader.function(function).linkage() != Linkage::Import {
            progress |= pass(&mut shader.builder(function))?;
        }
    }
    Ok(progress)
}

/// Whether the function is within the instruction limit. A pass that multiplies instructions stops once it is not, and
/// [`grow_each_function`] reports the error.
pub(super) fn has_room(b: &Builder<'_>) -> bool {
    b.bound() <= b.shader().instruction_limit() as usize
}

pub(super) fn check_limit(b: &Builder<'_>) -> Result<(), Error> {
    let too_long = || format!("a function grows past {} instructions", b.shader().instruction_limit());
    if has_room(b) { Ok(()) } else { Err(Error::new(ErrorKind::Limit, too_long())) }
}

/// Frees the removed instructions, if there is one for every `live_per_removed` others. Later passes size their tables by
/// the number of handles, so that pays unless the function is small.
pub(super) fn compact_if_sparse(b: &mut Builder<'_>, live_per_removed: usize) {
    const MIN_FREED: usize = 256;
    if b.bound() - b.live_count() > b.live_count() / live_per_removed + MIN_FREED {
        b.compact();
    }
}

/// The operands of an ALU instruction as values, with their swizzles applied.
pub(super) fn operands(b: &mut Builder<'_>, instr: Instr) -> Vec<Value> {
    let Some(alu) = b.as_alu(instr) else { return Vec::new() };
    let srcs: Vec<(AluSrc, u8)> =
        alu.srcs().enumerate().map(|(at, src)| (src, alu.src_components(at))).collect();
    srcs.into_iter().map(|(src, components)| b.swizzled(src, components)).collect()
}
