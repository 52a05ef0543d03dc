//! Splitting a `copy_deref` of a local into a load and a store for each slot, so that the local can be promoted.

use super::scan::{LocalScan, Place};
use super::slots::SlotLayout;
use crate::{Access, Builder, Cursor, Instr, Value, Variable, index};

/// Splits each listed copy that alone would keep a slot in memory, as far as the instruction limit allows.
pub(super) fn split(b: &mut Builder<'_>, scan: &mut LocalScan) -> bool {
    let mut progress = false;
    for copy in std::mem::take(&mut scan.copies) {
        let Some(intrinsic) = b.as_intrinsic(copy) else { continue };
        let pointers = [intrinsic.src(0), intrinsic.src(1)];
        let access = [intrinsic.get(index::Access), intrinsic.get(index::SourceAccess)];
        let ty = b.shape(pointers[0]).pointee();
        let count = scan.layout.split_count(b.shader(), ty).or(b.shader().type_shape(ty).map(|_| 1));
        let frees_a_slot = |pointer: &Value| {
            let (place, first) = (scan.place(*pointer), scan.place(*pointer).slot());
            place != Place::NONE && (first..first + count.unwrap_or(0)).any(|slot| scan.is_promotable(slot))
        };
        // A constant table is better left whole if the target of its copy must stay in memory anyway.
        let source = scan.place(pointers[1]);
        let is_table = source != Place::NONE && is_table(b.shader().variable(scan.variable(source.slot())));
        if (frees_a_slot(&pointers[0]) || !is_table && frees_a_slot(&pointers[1])) && has_room(b) {
            split_one(b, &mut scan.layout, copy, pointers, access.map(Option::unwrap_or_default));
            progress = true;
        }
    }
    progress
}

fn is_table(variable: &Variable) -> bool {
    variable.initializer.is_some() && variable.decorations.access().contains(Access::NON_WRITEABLE)
}

/// Splitting is optional, so it leaves half of the instruction limit to the passes that are not.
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
