//! Lowerings: passes that trade a high-level form for one that is nearer to the hardware.
//!
//! They use only the crate's public interface, and each takes time linear in the size of the shader.

pub(super) mod int64;
pub(super) mod options;
mod phis;
pub(super) mod projection;
pub(super) mod registers;
pub(super) mod scalar;
pub(super) mod small_ints;

use super::{Error, ErrorKind};
use crate::{AluSrc, Builder, Instr, Shader, Value};

/// Runs a pass on each function, and holds it to the shader's instruction limit.
pub(super) fn each_function(
    shader: &mut Shader,
    mut pass: impl FnMut(&mut Builder<'_>) -> bool,
) -> Result<bool, Error> {
    shader.function_ids().try_fold(false, |progress, function| {
        let mut b = shader.builder(function);
        let changed = pass(&mut b);
        if changed {
            check_limit(&b)?;
        }
        Ok(progress | changed)
    })
}

fn check_limit(b: &Builder<'_>) -> Result<(), Error> {
    let limit = b.shader().instruction_limit();
    if b.bound() <= limit as usize {
        return Ok(());
    }
    Err(Error::new(ErrorKind::LimitExceeded, format!("a function grows past {limit} instructions")))
}

/// The operands of an ALU instruction as values, with their swizzles applied.
fn operands(b: &mut Builder<'_>, instr: Instr) -> Vec<Value> {
    let Some(alu) = b.as_alu(instr) else { return Vec::new() };
    let srcs: Vec<(AluSrc, u8)> =
        alu.srcs().enumerate().map(|(at, src)| (src, alu.src_components(at))).collect();
    srcs.into_iter().map(|(src, components)| b.swizzled(src, components)).collect()
}
