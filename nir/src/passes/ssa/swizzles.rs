//! Folding copies, which are `mov` and `vec`, into the swizzles of the ALU instructions that read them.
//!
//! ```text
//! %2 = vec3 %0.z, %0.x, %1.y
//! %3 = fneg %2.yx                =>      %3 = fneg %0.xz
//! ```
//!
//! An operand can only be folded if all the components that it reads come from one value. A copy that ends up giving
//! a whole value unchanged is replaced by that value. Other copies stay until dead-code elimination finds them unused.
//!
//! Copies must be folded in list order, and before their other users. Each then already reads past the copies before
//! it, which keeps the time linear.

use crate::code::Class;
use crate::{AluOp, AluSrc, Body, Builder, Instr, Swizzle, Value};

/// Updates the sources of an ALU instruction until it is clear that [`fold`] may change it, and returns whether so.
#[inline(always)]
pub(super) fn may_fold(body: &mut Body, instr: Instr) -> bool {
    body.update_sources_until(instr, |definition| definition.is_copy()) || body.may_be_identity_copy(instr)
}

/// Makes an ALU instruction read past copies and replaced values, and replaces it if it is then an identity copy.
/// Returns whether it folded or replaced anything.
#[inline(never)]
pub(super) fn fold(b: &mut Builder<'_>, instr: Instr) -> bool {
    let progress = b.body.fold_narrow_swizzles(instr).unwrap_or_else(|| fold_wide(&mut b.body, instr));
    let Some(whole) = b.identity_copy_source(instr) else { return progress };
    b.replace(Value(instr.0), whole);
    true
}

/// Does [`fold`] if the instruction is a copy.
#[inline]
pub(super) fn fold_if_copy(b: &mut Builder<'_>, instr: Instr) {
    if b.at(instr).is_copy() && may_fold(&mut b.body, instr) {
        fold(b, instr);
    }
}

/// Updates the sources of any instruction, and folds the copies that it reads if their swizzles are narrow. It removes
/// nothing, so once all copies have been folded, the other instructions can come in any order.
#[inline(never)]
pub(super) fn update_user(body: &mut Body, instr: Instr) {
    let is_alu = body.at(instr).class() == Class::Alu;
    if body.update_sources_until(instr, |definition| is_alu && definition.is_copy())
        && body.fold_narrow_swizzles(instr).is_none()
    {
        body.update_sources(instr);
    }
}

/// The general path, for vectors of more than four components.
#[cold]
fn fold_wide(body: &mut Body, instr: Instr) -> bool {
    let Some(alu) = body.as_alu(instr) else { return false };
    let mut srcs: Vec<AluSrc> = alu.srcs().collect();
    let mut progress = false;
    for (index, src) in srcs.iter_mut().enumerate() {
        while let Some(origin) = copied_from(body, *src, alu.src_components(index)) {
            (*src, progress) = (origin, true);
        }
    }
    let new = body.encode_alu(alu.op(), alu.flags(), alu.shape(), alu.src_components(0), &srcs);
    body.overwrite(instr, new);
    progress
}

/// If an operand reads a copy, where its first `count` positions are copied from, provided that is one value.
fn copied_from(body: &Body, src: AluSrc, count: u8) -> Option<AluSrc> {
    let copy = body.as_alu(src.value).filter(|alu| alu.op().is_copy())?;
    if copy.op() == AluOp::MOV {
        let whole = copy.src(0);
        return Some(whole.with_swizzle(whole.swizzle.then(src.swizzle, count)));
    }
    let parts = (0..count).map(|position| copy.src(src.swizzle.get(position).into()));
    let value = parts.clone().next()?.value;
    let has_one_source = parts.clone().all(|part| part.value == value);
    has_one_source.then(|| AluSrc::new(value, Swizzle::new(parts.map(|part| part.swizzle.get(0)))))
}
