//! Copies between objects that have the same structure but perhaps different layouts, such as an array in a buffer
//! and a local one. `copy_deref` needs equal types, so the objects are split until their parts have those.

use nir::{Access, AluFlags, Jump, Loop, TypeKind, Value};

use super::aggregate::pointer_to_part;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};

/// A longer array is copied by a loop.
const LONGEST_UNROLLED: u32 = 32;

/// What remains to be done. Types nest as deeply as the module likes, so a stack takes the place of recursion.
enum Task {
    /// Copies the parts of the second object to the first, from this index on.
    Copy([Pointer; 2], u32),
    EndLoop(Loop),
}

pub(super) fn copy_between_layouts(
    t: &mut FunctionTranslator<'_>,
    target: Pointer,
    source: Pointer,
) -> Result {
    t.b.set_alu_flags(AluFlags::empty());
    let mut tasks = vec![Task::Copy([target, source], 0)];
    while let Some(task) = tasks.pop() {
        t.module.spend(1)?;
        match task {
            Task::Copy(pointers, index) => copy_step(t, pointers, index, &mut tasks),
            Task::EndLoop(node) => t.b.pop_loop(node),
        }
    }
    Ok(())
}

fn copy_step(
    t: &mut FunctionTranslator<'_>,
    pointers @ [target, source]: [Pointer; 2],
    index: u32,
    tasks: &mut Vec<Task>,
) {
    let types = pointers.map(|pointer| t.b.shape(pointer.deref).pointee());
    let kinds = types.map(|ty| t.b.shader().type_kind(ty));
    let length = kinds[0].length().unwrap_or(0);
    if kinds[0].shape().is_some() {
        let value = t.b.load(source.deref, source.access);
        t.b.store(target.deref, value, target.access);
    } else if types[0] == types[1] {
        t.b.copy_deref(target.deref, source.deref, target.access, source.access);
    } else if matches!(kinds, [TypeKind::Array(_), TypeKind::Array(_)]) && length > LONGEST_UNROLLED {
        let (node, counter) = push_counted_loop(t, length);
        let elements =
            pointers.map(|array| Pointer { deref: t.b.deref_array(array.deref, counter), ..array });
        tasks.extend([Task::EndLoop(node), Task::Copy(elements, 0)]);
    } else if index < length {
        let parts = pointers.map(|whole| pointer_to_part(t, whole, t.b.shape(whole.deref), index).0);
        tasks.extend([Task::Copy(pointers, index + 1), Task::Copy(parts, 0)]);
    }
}

/// Opens a loop whose body runs `trips` times. Returns it, and the index of the current iteration.
fn push_counted_loop(t: &mut FunctionTranslator<'_>, trips: u32) -> (Loop, Value) {
    let (local, b) = (t.temporary(nir::Type::UINT32), &mut t.b);
    let zero = b.imm_u32(0);
    b.store(local, zero, Access::empty());
    let node = b.push_loop();
    let counter = b.load(local, Access::empty());
    let is_done = b.ieq_imm(counter, trips.into());
    let test = b.push_if(is_done);
    b.jump(Jump::Break);
    b.pop_if(test);
    let next = b.iadd_imm(counter, 1);
    b.store(local, next, Access::empty());
    (node, counter)
}
