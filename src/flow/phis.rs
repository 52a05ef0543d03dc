//! Completes the phis of a function. Each `OpPhi` has loaded a local, which its predecessors must now store.

use nir::{Access, Cursor};

use super::blocks::{BlockEnd, Blocks};
use crate::error::Result;
use crate::function::{FunctionTranslator, PendingPhi, Pointer};
use crate::memory;
use crate::module::{Entry, Kind};

/// Stores each phi's incoming values at the ends of the predecessors. One that was never reached is skipped.
pub(super) fn store_incoming_values(t: &mut FunctionTranslator<'_>, blocks: &Blocks<'_>) -> Result {
    // Reading an operand tests it against the end of the function, and may ask for a repair. What counts here is
    // whether it dominates the predecessor, so that request is overwritten.
    let mut needs_repair = t.needs_repair();
    for &PendingPhi { offset, local } in t.take_phis() {
        let ([result_type, _], incoming) = t.module.go_to(offset as usize)?.split()?;
        let &Entry { ty, shape, .. } = t.module.type_entry(result_type)?;
        for &[value, label] in incoming.as_chunks().0 {
            let Some(BlockEnd { last, region }) = blocks.end(blocks.find(&t.module, label)?) else {
                continue;
            };
            t.b.set_cursor(Cursor::After(last));
            if shape.components() != 0 {
                let stored = t.value_shaped(value, shape)?;
                t.b.store_deref(local, stored, Access::empty(), 0);
                memory::note_escape(t, value)?;
            } else {
                // A large value may lie in the local of another phi, whose store can still be inserted before this one.
                memory::stabilize(t, value);
                memory::store_operand(t, Pointer::plain(local), 0, value, ty)?;
            }
            let entry = t.module.ids.get(value);
            let (kind, defined_in) = (entry.kind, entry.region());
            needs_repair |= kind != Kind::Constant && !t.dominators().dominated(defined_in, region);
        }
    }
    t.set_needs_repair(needs_repair);
    Ok(())
}
