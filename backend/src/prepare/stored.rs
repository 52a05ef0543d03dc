//! Gets handles and other fixed pointers out of memory, where SPIR-V cannot keep them.
//!
//! After `to_ssa`, one is still in memory only if its array has a dynamic index. This rewrites each such access into a
//! select over all elements, with constant indices, so that a second `to_ssa` can promote the array.

use nir::{Access, Body, Builder, Cursor, Instr, IntrinsicOp, Shader, Value};

use super::chain::{Chain, Step, follow};
use super::is_fixed_pointer;
use crate::Result;
use crate::lowered::check_growth;

/// Whether an instruction loads or stores a fixed pointer.
pub(super) fn moves_fixed_pointer(body: &Body, instr: Instr) -> bool {
    let moved = body.as_intrinsic(instr).and_then(|access| match access.op() {
        IntrinsicOp::LOAD_DEREF => body.result(instr),
        IntrinsicOp::STORE_DEREF => Some(access.src(1)),
        _ => None,
    });
    moved.is_some_and(|value| is_fixed_pointer(body, value))
}

/// Rewrites a shader that has one function, and returns whether it kept any such pointer in memory.
pub(super) fn make_promotable(shader: &mut Shader) -> Result<bool> {
    let Some(entry) = shader.entry_point() else { return Ok(false) };
    let b = &mut shader.builder(entry);
    let mut accesses: Vec<Instr> = b.instrs().filter(|&instr| moves_fixed_pointer(b, instr)).collect();
    if accesses.is_empty() {
        return Ok(false);
    }

    while let Some(access) = accesses.pop() {
        spread_over_elements(b, access, &mut accesses)?;
    }
    Ok(true)
}

/// Replaces an access that has a dynamic index with one for each element. Those go to `pending`.
fn spread_over_elements(b: &mut Builder<'_>, access: Instr, pending: &mut Vec<Instr>) -> Result<()> {
    let sources: Vec<Value> = b.sources(access).collect();
    let Chain { root, steps, mut indices } = Chain::new(b, sources[0])?;
    let mut elements = (0..steps.len()).filter(|&step| steps[step] == Step::Element).enumerate();
    let Some((position, step)) = elements.find(|&(position, _)| b.as_const(indices[position]).is_none())
    else {
        return Ok(());
    };
    b.set_cursor(Cursor::Before(access));
    let (array, index) = (follow(b, root, &steps[..step], &indices), indices[position]);
    let mut loaded = b.result(access).map(|value| b.undef(b.shape(value)));
    for element in 0..b.shader().type_kind(b.shape(array).pointee()).length().unwrap_or(0) {
        check_growth(b)?;
        indices[position] = b.imm(element.into(), b.shape(index).bit_size());
        let (pointer, is_chosen) = (follow(b, root, &steps, &indices), b.ieq(index, indices[position]));
        let held = b.load(pointer, Access::empty());
        pending.push(held.instr());
        loaded = loaded.map(|others| b.select(is_chosen, held, others));
        if let Some(&stored) = sources.get(1) {
            let new = b.select(is_chosen, stored, held);
            pending.push(b.store(pointer, new, Access::empty()));
        }
    }
    b.replace_instr(access, loaded);
    Ok(())
}
