//! Splitting copies of locals into loads and stores.

use super::places::Places;
use super::slots::SlotLayout;
use crate::{Access, Builder, Cursor, Instr, Value, Variable, index};

/// Splits each copy that alone would keep a part of a local in memory, as far as the instruction limit allows.
pub(super) fn split(b: &mut Builder<'_>, places: &mut Places) -> bool {
    let mut progress = false;
    for copy in std::mem::take(&mut places.copies) {
        let Some(intrinsic) = b.as_intrinsic(copy) else { continue };
        let pointers = [intrinsic.src(0), intrinsic.src(1)];
        let access = [intrinsic.get(index::Access), intrinsic.get(index::SourceAccess)];
        let ty = b.shape(pointers[0]).pointee();
        let count = places.layout.split_count(b.shader(), ty).or(b.shader().type_shape(ty).map(|_| 1));
        let frees_a_slot = |pointer: &Value| {
            let first = places.place(pointer.0).slot();
            first != 0 && (first..first + count.unwrap_or(0)).any(|slot| places.is_free(slot))
        };
        // A constant table is best left whole where its copy must stay in memory.
        let source = places.place(pointers[1].0).slot();
        let is_table = source != 0 && is_table(b.shader().variable(places.variable(source)));
        if (frees_a_slot(&pointers[0]) || !is_table && frees_a_slot(&pointers[1])) && has_room(b) {
            split_one(b, &mut places.layout, copy, pointers, access.map(Option::unwrap_or_default));
            progress = true;
        }
    }
    progress
}

fn is_table(variable: &Variable) -> bool {
    variable.initializer.is_some() && variable.decorations.access().contains(Access::NON_WRITEABLE)
}

fn has_room(b: &Builder<'_>) -> bool {
    b.bound() < b.shader().instruction_limit() as usize / 2
}

fn split_one(
    b: &mut Builder<'_>,
    layout: &mut SlotLayout,
    copy: Instr,
    pointers: [Value; 2],
    access: [Access; 2],
) {
    b.set_cursor(Cursor::Before(copy));
    let [target_access, source_access] = access;
    let mut pending = vec![pointers];
    while let Some([target, source]) = pending.pop() {
        let ty = b.shape(target).pointee();
        let kind = b.shader().type_kind(ty);
        if kind.shape().is_some() {
            let value = b.load(source, source_access);
            b.store(target, value, target_access);
        } else if layout.split_count(b.shader(), ty).is_some() && has_room(b) {
            let parts = (0..kind.length().unwrap_or(0)).rev();
            pending.extend(parts.map(|part| [target, source].map(|whole| b.deref_part(whole, part))));
        } else {
            b.copy_deref(target, source, target_access, source_access);
        }
    }
    b.remove(copy);
}
