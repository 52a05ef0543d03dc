//! The table of value numbering.
//!
//! Equal instructions have the same newest source, and most values are the newest source of only one instruction. So
//! each value has a *home* for its first such reader, which is found without a hash, and lies near the entries of the
//! code around it. Each variable has one for its deref. The other instructions go to a hash table with linear probing.

use crate::analysis::ScopeId;
use crate::{Body, Builder, Instr, Value, VariableId};

/// At most one slot of the hash table in this many is taken.
const SLOTS_PER_ENTRY: usize = 2;
const MIN_SLOTS: usize = 16;

/// The home of an instruction that has none.
pub(super) const NO_HOME: usize = usize::MAX;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// [`Instr::START`] in a free one.
    pub(super) instr: Instr,
    pub(super) scope: ScopeId,
}

const FREE: Entry = Entry { instr: Instr::START, scope: ScopeId::ROOT };

/// The default one never holds anything.
#[derive(Default)]
pub(super) struct Table {
    /// Those of the variables, and then those of the values that existed when the table was made.
    homes: Vec<Entry>,
    variables: usize,
    /// Their number is a power of two.
    slots: Vec<Entry>,
    /// How many more entries fit in those.
    room: usize,
}

impl Table {
    pub(super) fn new(b: &Builder<'_>) -> Self {
        // Only a few variables for each instruction, so that many small functions cost no more than one large one.
        let (count, variables) =
            (b.live_count().max(MIN_SLOTS).next_power_of_two(), b.shader.variable_bound().min(b.bound()));
        Self {
            homes: vec![FREE; variables + b.bound()],
            variables,
            slots: vec![FREE; count],
            room: count / SLOTS_PER_ENTRY,
        }
    }

    /// The home of the instructions whose newest source is this.
    #[inline]
    pub(super) fn home_of_value(&self, value: Value) -> usize {
        self.variables + value.index()
    }

    #[inline]
    pub(super) fn home_of_variable(&self, variable: VariableId) -> usize {
        if variable.index() < self.variables { variable.index() } else { NO_HOME }
    }

    /// The entry of an equal instruction, or else `None` once this one is added.
    #[inline(always)]
    pub(super) fn find_or_add(&mut self, body: &Body, new: Entry, home: usize) -> Option<&mut Entry> {
        if let Some(&Entry { instr: first, .. }) = self.homes.get(home) {
            if first == Instr::START {
                self.homes[home] = new;
                return None;
            } else if body.are_equal(first, new.instr) {
                return Some(&mut self.homes[home]);
            }
        }
        let position = body.hash_instr(new.instr) as usize & self.slots.len().wrapping_sub(1);
        let slot = self.slots.get_mut(position)?;
        if slot.instr == Instr::START && self.room > 0 {
            (*slot, self.room) = (new, self.room - 1);
            return None;
        }
        self.probe(body, new, position)
    }

    #[inline(never)]
    fn probe(&mut self, body: &Body, new: Entry, mut position: usize) -> Option<&mut Entry> {
        while self.slots[position].instr != Instr::START {
            if body.are_equal(self.slots[position].instr, new.instr) {
                return Some(&mut self.slots[position]);
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
        self.slots[position] = new;
        match self.room.checked_sub(1) {
            Some(room) => self.room = room,
            None => self.grow(body),
        }
        None
    }

    #[cold]
    fn grow(&mut self, body: &Body) {
        let larger = vec![FREE; self.slots.len() * 4];
        self.room = larger.len() / SLOTS_PER_ENTRY;
        for entry in std::mem::replace(&mut self.slots, larger) {
            if entry.instr != Instr::START {
                self.find_or_add(body, entry, NO_HOME);
            }
        }
    }
}
