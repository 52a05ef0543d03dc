//! The hash table of value numbering, with open addressing and double hashing.
//!
//! An instruction's first slot lies near the index of one of its sources. A walk then goes through the table as it goes
//! through the code, which in a large function saves most misses of the cache.

use crate::analysis::ScopeId;
use crate::{Body, Instr};

/// Instructions with the same source spread over this many first slots.
const WINDOW: u32 = 64;
/// At most one slot in this many is taken.
const SLOTS_PER_ENTRY: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// [`Instr::START`] in a free slot.
    pub(super) instr: Instr,
    pub(super) scope: ScopeId,
    pub(super) hash: u32,
}

pub(super) struct Table {
    /// Their number is a power of two.
    slots: Vec<Entry>,
    /// How many more entries fit.
    room: usize,
}

impl Table {
    pub(super) fn new(entries: usize) -> Self {
        let count = (entries.max(1) * SLOTS_PER_ENTRY).next_power_of_two();
        let free = Entry { instr: Instr::START, scope: ScopeId::ROOT, hash: 0 };
        Self { slots: vec![free; count], room: count / SLOTS_PER_ENTRY }
    }

    /// The entry of an equal instruction, or else `None` once this one is added.
    #[inline(always)]
    pub(super) fn find_or_add(&mut self, body: &Body, instr: Instr, scope: ScopeId) -> Option<&mut Entry> {
        if self.room == 0 {
            self.grow(body);
        }
        let (hash, mask) = (body.hash_instr(instr), self.slots.len() - 1);
        let near = |source: u32| source as usize * SLOTS_PER_ENTRY + (hash.bits % WINDOW) as usize;
        let mut position = hash.near.map_or(hash.bits as usize, near) & mask;
        loop {
            let slot = &mut self.slots[position];
            if slot.instr == Instr::START {
                (*slot, self.room) = (Entry { instr, scope, hash: hash.bits }, self.room - 1);
                return None;
            }
            if slot.hash == hash.bits && body.are_equal(slot.instr, instr) {
                return Some(&mut self.slots[position]);
            }
            // An odd stride reaches every slot.
            position = (position + ((hash.bits / WINDOW) as usize | 1)) & mask;
        }
    }

    #[cold]
    fn grow(&mut self, body: &Body) {
        let old = std::mem::replace(self, Self::new(self.slots.len()));
        for entry in old.slots.iter().filter(|entry| entry.instr != Instr::START) {
            self.find_or_add(body, entry.instr, entry.scope);
        }
    }
}
