//! Copying instructions, within a body or from another one, and compaction.
//!
//! A `map` is indexed by the handles of the original instructions, and gives the handles of their copies.

use std::ops::Range;

use super::record::{Class, INLINE_WORDS, Record};
use super::{NewInstr, record::deref_op};
use crate::{Body, Instr};

impl Body {
    /// Inserts a copy of one of this body's instructions, with the same operands.
    #[inline(always)]
    pub(crate) fn insert_duplicate(&mut self, instr: Instr, before: Instr) -> Instr {
        let mut record = *self.record(instr);
        if record.is_pooled() {
            self.pool.extend_from_within(record.relocate(self.pool.len()));
        }
        let copy = self.insert(NewInstr(record), before);
        if self.provisional.contains(instr) {
            self.provisional.insert(copy);
        }
        copy
    }

    /// Inserts a copy of another body's instruction. It names that body's instructions until it is
    /// [remapped](Self::remap).
    #[inline(always)]
    pub(crate) fn insert_copy(&mut self, from: &Body, instr: Instr, before: Instr) -> Instr {
        let mut record = *from.record(instr);
        if record.is_pooled() {
            let (sources, attributes) = from.operands(instr);
            record = Record::new(record.head(), sources, attributes, &mut self.pool);
        }
        let copy = self.insert(NewInstr(record), before);
        if from.provisional.contains(instr) {
            self.provisional.insert(copy);
        }
        copy
    }

    /// Maps all handles in an instruction: its sources, a marker's links and a phi's edges.
    #[inline(always)]
    pub(crate) fn remap(&mut self, instr: Instr, map: &[Instr]) {
        self.records[instr.index()].remap(&mut self.pool, |handle| map[handle as usize].0);
    }

    /// The fast path of inlining. Copies and remaps another body's instructions from `next` on, for as long as they
    /// are constants, arithmetic, intrinsics or derefs that name no variable, and enters them in `map`.
    ///
    /// Returns the first instruction that it left to the caller. It may stop at any point. It saves about 1.5% of the
    /// instructions executed from SPIR-V to SSA form.
    #[inline(never)]
    pub(crate) fn copy_simple_run(
        &mut self,
        from: &Body,
        mut next: Instr,
        map: &mut [Instr],
        before: Instr,
    ) -> Instr {
        // A body that was never built has no record even for its end.
        if next == Instr::END || from.has_locations() || !from.provisional.is_empty() {
            return next;
        }
        let first = self.records.len() as u32;
        let mut index = first;
        loop {
            let record = from.record(next);
            let is_simple =
                matches!(record.class, Class::Alu | Class::Deref | Class::Intrinsic | Class::Const)
                    & ((record.class, record.op) != (Class::Deref, deref_op::VAR));
            if !is_simple || record.is_pooled() {
                break;
            }
            // The copies are linked to each other here, and into the list as one run at the end.
            self.records.extend_from_slice(std::slice::from_ref(record));
            let Some(copy) = self.records.last_mut() else { break };
            (copy.prev, copy.next) = (index - 1, index + 1);
            copy.map_inline_sources(|source| map[source as usize].0);
            (map[next.index()], index, next) = (Instr(index), index + 1, Instr(record.next));
        }
        if index != first {
            self.link(Instr(first), Instr(index - 1), before);
        }
        next
    }

    /// Frees removed instructions and numbers the rest in list order. Every handle into the body becomes stale.
    pub(crate) fn compact(&mut self) {
        self.apply_replacements();
        let mut packed = Self { records: Vec::with_capacity(self.live_count()), ..Self::default() };
        packed.open();
        if self.has_locations() || !self.provisional.is_empty() {
            self.compact_side_tables(&mut packed);
        }
        let mut map = vec![Instr::START.0; self.bound()];
        self.gather_in_order(&mut packed.records, &mut map);
        packed.pool.reserve_exact(self.pool.len().min(self.live_count()));
        debug_assert_eq!(self.instrs().count() + Instr::FIRST.index(), packed.records.len());
        packed.renumber(&self.pool, &map);
        *self = Self { custom_intrinsics: std::mem::take(&mut self.custom_intrinsics), ..packed };
    }

    /// Appends the records as they are, and enters their new handles in `map`.
    #[inline(never)]
    fn gather_in_order(&self, records: &mut Vec<Record>, map: &mut [u32]) {
        let (old, mut next) = (&self.records[..], self.next(Instr::START).index());
        let (map, count) = (&mut map[..old.len()], self.live_count() as u32);
        map[Instr::END.index()] = Instr::END.0;
        records.extend((Instr::FIRST.0..count).map(move |index| {
            let record = &old[next];
            (map[next], next) = (index, record.next as usize);
            *record
        }));
    }

    /// Links the gathered records, maps their handles, and fetches their pooled operands.
    #[inline(never)]
    fn renumber(&mut self, old_pool: &[u32], map: &[u32]) {
        for (index, record) in (Instr::FIRST.0..).zip(&mut self.records[Instr::FIRST.index()..]) {
            (record.prev, record.next) = (index - 1, index + 1);
            if record.is_pooled() {
                self.pool.extend_from_slice(&old_pool[record.relocate(self.pool.len())]);
            }
            record.remap(&mut self.pool, |handle| map[handle as usize]);
        }
        let last = Instr::from_index(self.records.len() - 1);
        if last >= Instr::FIRST {
            self.link(Instr::FIRST, last, Instr::END);
        }
    }

    /// Gives the compacted body the locations and the provisional flags.
    #[cold]
    fn compact_side_tables(&self, packed: &mut Self) {
        for (index, instr) in (Instr::FIRST.0..).zip(self.instrs()) {
            packed.start_location_at(index, self.location(instr).unwrap_or_default());
            if self.provisional.contains(instr) {
                packed.provisional.insert(Instr(index));
            }
        }
    }
}

impl Record {
    /// Makes a pooled record name operands from `new_start` on. Returns where they lie now, for the caller to copy.
    #[inline]
    fn relocate(&mut self, new_start: usize) -> Range<usize> {
        let [start, _, total, _] = self.words.map(|word| word as usize);
        self.words[0] = new_start as u32;
        start..start + total
    }

    /// Maps the sources of a record that is not pooled.
    #[inline(always)]
    fn map_inline_sources(&mut self, map: impl Fn(u32) -> u32) {
        let count = self.inline_source_count();
        for position in (0..INLINE_WORDS).take_while(|&position| position < count) {
            self.words[position] = map(self.words[position]);
        }
    }

    /// Maps all its handles.
    #[inline(always)]
    fn remap(&mut self, pool: &mut [u32], map: impl Fn(u32) -> u32) {
        let has_links = matches!(self.class, Class::Marker | Class::Phi);
        if self.is_alu_of(2) {
            self.words[..2].iter_mut().for_each(|source| *source = map(*source));
        } else if !has_links && !self.is_pooled() {
            self.map_inline_sources(map);
        } else {
            let (sources, attributes) = self.operands_mut(pool);
            sources.iter_mut().for_each(|source| *source = map(*source));
            if has_links {
                attributes.iter_mut().for_each(|link| *link = map(*link));
            }
        }
    }
}
