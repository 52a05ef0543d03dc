//! Changing instructions that are already there.

use spirv2nir::nir::{Instr, Value};

use super::{Builder, Outcome, invalid, numbered};
use crate::walk::Handle;

impl Builder<'_, '_> {
    pub(super) fn check_same_shape(&self, old: Value, new: Value) -> Outcome {
        let [old, new] = [old, new].map(|value| self.inner.shape(value));
        if old == new {
            Ok(())
        } else {
            Err(invalid(format_args!("the new value is {new:?}, but must be {old:?}")))
        }
    }

    /// A value, and one that can take its place.
    fn replacement(&self, old: Handle, new: Handle) -> Outcome<(Value, Value)> {
        let (old, new) = (self.own(old).and_then(|_| self.value(old))?, self.value(new)?);
        self.check_same_shape(old, new).map(|()| (old, new))
    }

    /// An instruction that can stand anywhere in a block.
    fn plain(&self, handle: Handle) -> Outcome<Instr> {
        let is_plain =
            |&instr: &Instr| self.inner.as_marker(instr).is_none() && self.inner.as_phi(instr).is_none();
        Some(self.own(handle)?).filter(is_plain).ok_or_else(|| invalid("the operand is a marker or a phi"))
    }

    /// The first and the last marker of the if or the loop that a marker belongs to.
    fn construct(&self, marker: Instr) -> Option<(Instr, Instr)> {
        let as_if = self.inner.as_if(marker).map(|node| (node.start(), node.end()));
        as_if.or_else(|| self.inner.as_loop(marker).map(|node| (node.start(), node.end())))
    }
}

c_api! {
    builder {
        /// Removes the instruction that gives `old_value`, and makes all its uses read `new_value`, in constant time.
        fn spirv2nir_replace(b, old_value: Handle, new_value: Handle) {
            b.replacement(old_value, new_value).map(|(old, new)| b.edit().replace(old, new))
        }

        /// Makes the uses of `old_value` that come after `point` read `new_value`. The point is usually the instruction
        /// that computes the one from the other. It gives the handle that the old value has from then on.
        fn spirv2nir_replace_uses_after(b, old_value: Handle, new_value: Handle, point: Handle) -> Handle {
            let ((old, new), point) = (b.replacement(old_value, new_value)?, b.own(point)?);
            b.build(|b| b.replace_uses_after(old, new, point))
        }

        /// Removes an instruction whose value has no uses left. For a marker it removes the whole if or loop. It does
        /// nothing to what has been removed or replaced.
        fn spirv2nir_remove(b, instr: Handle) {
            if !b.inner.contains(b.instr_or_removed(instr)?) {
                return Ok(());
            }
            let instr = b.own(instr)?;
            if let Some((start, end)) = b.construct(instr) {
                b.inner.remove_between(start, end);
                [start, end].into_iter().for_each(|marker| b.inner.remove(marker));
            }
            b.edit().remove(instr);
            Ok(())
        }

        /// Moves an instruction that is neither a marker nor a phi to the cursor.
        fn spirv2nir_move_here(b, instr: Handle) {
            b.plain(instr).map(|instr| b.edit().move_here(instr, instr))
        }

        /// Inserts a copy of such an instruction, with the same sources.
        fn spirv2nir_duplicate(b, instr: Handle) -> Handle {
            let instr = b.plain(instr)?;
            b.build(|b| b.duplicate(instr))
        }

        /// Changes one source to a value of the same shape. A swizzle stays.
        fn spirv2nir_set_source(b, instr: Handle, position: u32, value: Handle) {
            let (instr, new) = (b.own(instr)?, b.value(value)?);
            let old = numbered(position, "source of the instruction", |at| b.inner.sources(instr).nth(at as usize))?;
            b.check_same_shape(old, new).map(|()| b.edit().set_source(instr, position as usize, new))
        }

        /// Changes a spirv2nir_index of an intrinsic.
        fn spirv2nir_set_index(b, instr: Handle, index: u32, value: u32) {
            let (instr, kind) = (b.own(instr)?, numbered(index, "index", spirv2nir::nir::index::Kind::from_number)?);
            if !b.edit().set_index_word(instr, kind, value) {
                return Err(invalid(format_args!("the instruction has no {kind}")));
            }
            Ok(b.inner.check_instr(instr)?)
        }
    }
}
