//! Replacing the run-time offsets of inputs and outputs by a choice among accesses at constant offsets.

use super::access::IoAccess;
use super::declared::Declared;
use crate::passes::lower::flow::branch;
use crate::passes::walk::{check_limit, try_grow_each_function};
use crate::passes::{Error, Options};
use crate::{Body, Builder, Mode, Shader, Value};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let stage = shader.stage();
    lower(shader, |access| !options.target.interface.can_index(stage, access.mode()))
}

/// Gives a constant offset to each access that `is_chosen`. A vertex index stays.
pub(super) fn lower(shader: &mut Shader, is_chosen: impl Fn(&IoAccess) -> bool) -> Result<bool, Error> {
    let must_lower =
        |body: &Body, access: &IoAccess| is_chosen(access) && body.const_bits(access.offset).is_none();
    if !IoAccess::all(shader).any(|(body, access)| must_lower(body, &access)) {
        return Ok(false);
    }
    let declared = Declared::new(shader)?;
    try_grow_each_function(shader, |b| {
        b.try_for_each(|b, instr| {
            let Some(access) = IoAccess::of(b, instr).filter(|access| must_lower(b, access)) else {
                return Ok(false);
            };
            check_limit(b)?;
            let cases = declared.cases(b, &access)?;
            let result = match access.mode() {
                // Inputs can be read freely, and an interpolation must not move into divergent control flow.
                Mode::ShaderIn => select(b, access.offset, &cases, |b, offset| access.build_at(b, offset)),
                // Other invocations may own the other slots of an output.
                _ => search(b, &access, &cases)?,
            };
            b.replace_instr(instr, result);
            Ok(true)
        })
    })
}

/// Loads every case, and selects the one that `offset` names. The first is also the default.
pub(super) fn select(
    b: &mut Builder<'_>,
    offset: Value,
    cases: &[u32],
    mut load: impl FnMut(&mut Builder<'_>, u32) -> Option<Value>,
) -> Option<Value> {
    let (&first, others) = cases.split_first()?;
    others.iter().try_fold(load(b, first)?, |chosen, &case| {
        let (is_chosen, value) = (b.ieq_imm(offset, case.into()), load(b, case)?);
        Some(b.bcsel(is_chosen, value, chosen))
    })
}

/// Builds a binary search with the access at each leaf. The limit on cases bounds the depth at 8.
fn search(b: &mut Builder<'_>, access: &IoAccess, cases: &[u32]) -> Result<Option<Value>, Error> {
    let (low, high) = cases.split_at(cases.len() / 2);
    if low.is_empty() {
        return Ok(access.build_at(b, high[0]));
    }
    let is_low = b.ult_imm(access.offset, high[0].into());
    branch(b, is_low, |b, is_low| search(b, access, if is_low { low } else { high }))
}
