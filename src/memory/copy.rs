//! Copies between objects that have the same structure but perhaps different layouts, such as an array in a buffer
//! and a local one. `copy_deref` needs equal types, so the objects are split until their parts have those.

use nir::{AluFlags, Loop, TypeKind};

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
        let trips = t.b.imm_u32(length);
        let (node, counter) = t.push_counted_loop(trips);
        let elements =
            pointers.map(|array| Pointer { deref: t.b.deref_array(array.deref, counter), ..array });
        tasks.extend([Task::EndLoop(node), Task::Copy(elements, 0)]);
    } else if index < length {
        let parts = pointers.map(|whole| pointer_to_part(t, whole, t.b.shape(whole.deref), index).0);
        tasks.extend([Task::Copy(pointers, index + 1), Task::Copy(parts, 0)]);
    }
}
