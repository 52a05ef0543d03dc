//! Copies between objects of the same structure whose layouts may differ, such as a buffer's array and a local one.

use nir::{Access, AluFlags, Jump, Loop, TypeKind, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::Pointer;

/// A longer array is copied by a loop.
const LONGEST_UNROLLED: u32 = 32;

/// What is left to do. Types nest as deep as the input likes, so this is a stack and not recursion.
enum Task {
    /// Copies the parts of the second object to the first, from this index on.
    Copy([Pointer; 2], u32),
    EndLoop(Loop),
}

impl Translator<'_> {
    pub(super) fn copy_between_layouts(&mut self, target: Pointer, source: Pointer) -> Result {
        self.b.set_alu_flags(AluFlags::empty());
        let mut tasks = vec![Task::Copy([target, source], 0)];
        while let Some(task) = tasks.pop() {
            self.spend(1)?;
            match task {
                Task::Copy(pointers, index) => self.copy_step(pointers, index, &mut tasks),
                Task::EndLoop(node) => self.b.pop_loop(node),
            }
        }
        Ok(())
    }

    fn copy_step(&mut self, pointers @ [target, source]: [Pointer; 2], index: u32, tasks: &mut Vec<Task>) {
        let types = pointers.map(|pointer| self.b.shape(pointer.deref).pointee());
        let kinds = types.map(|ty| self.b.shader().type_kind(ty));
        let length = kinds[0].length().unwrap_or(0);
        if kinds[0].shape().is_some() {
            let value = self.b.load(source.deref, source.access);
            self.b.store(target.deref, value, target.access);
        } else if types[0] == types[1] {
            self.b.copy_deref(target.deref, source.deref, target.access, source.access);
        } else if matches!(kinds, [TypeKind::Array(_), TypeKind::Array(_)]) && length > LONGEST_UNROLLED {
            let (node, counter) = self.push_counted_loop(length);
            let elements =
                pointers.map(|array| Pointer { deref: self.b.deref_array(array.deref, counter), ..array });
            tasks.extend([Task::EndLoop(node), Task::Copy(elements, 0)]);
        } else if index < length {
            let parts = pointers.map(|whole| self.pointer_to_part(whole, self.b.shape(whole.deref), index).0);
            tasks.extend([Task::Copy(pointers, index + 1), Task::Copy(parts, 0)]);
        }
    }

    /// Opens a loop whose body runs this many times, and gives the number of each trip.
    fn push_counted_loop(&mut self, trips: u32) -> (Loop, Value) {
        let (local, b) = (self.temporary(nir::Type::UINT32), &mut self.b);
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
}
