//! Copying instructions, within a body or from another one, and compaction.
//!
//! A `map` is indexed by the handles of the original instructions, and gives the handles of their copies.

use super::record::{Class, INLINE_WORDS, Record};
use super::{NewInstr, record::deref_op};
use crate::{Body, Instr};

impl Body {
    /// Inserts a copy of one of this body's instructions, with the same operands.
    pub(crate) fn insert_duplicate(&mut self, instr: Instr, before: Instr) -> Instr {
        let mut record = *self.record(instr);
        if record.is_pooled() {
            let [start, _, total, _] = record.words.map(|word| word as usize);
            record.words[0] = self.pool.len() as u32;
            self.pool.extend_from_within(start..start + total);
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
        let record = &mut self.records[instr.index()];
        let has_links = matches!(record.class, Class::Marker | Class::Phi);
        if !has_links && !record.is_pooled() {
            let count = record.inline_source_count();
            for position in (0..INLINE_WORDS).take_while(|&position| position < count) {
                record.words[position] = map[record.words[position] as usize].0;
            }
            return;
        }
        let (sources, attributes) = record.operands_mut(&mut self.pool);
        for source in sources {
            *source = map[*source as usize].0;
        }
        if has_links {
            for link in attributes {
                *link = map[*link as usize].0;
            }
        }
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
            let count = record.inline_source_count();
            for position in (0..INLINE_WORDS).take_while(|&position| position < count) {
                copy.words[position] = map[record.words[position] as usize].0;
            }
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
        let mut map = vec![Instr::START; self.bound()];
        map[Instr::END.index()] = Instr::END;
        let records = Vec::with_capacity(self.live_count());
        let pool = Vec::with_capacity(self.pool.len().min(self.live_count()));
        let mut packed = Self { records, pool, ..Self::default() };
        packed.open();
        let has_side_tables = self.has_locations() || !self.provisional.is_empty();
        for instr in self.instrs() {
            let (record, index) = (self.record(instr), packed.records.len() as u32);
            if has_side_tables {
                packed.start_location(self.location(instr).unwrap_or_default());
                if self.provisional.contains(instr) {
                    packed.provisional.insert(Instr(index));
                }
            }
            // The copy is changed where it lies, which is quicker than on the way.
            packed.records.extend_from_slice(std::slice::from_ref(record));
            let Some(copy) = packed.records.last_mut() else { break };
            (copy.prev, copy.next, map[instr.index()]) = (index - 1, index + 1, Instr(index));
            if record.is_pooled() {
                let [start, _, total, _] = record.words.map(|word| word as usize);
                copy.words[0] = packed.pool.len() as u32;
                packed.pool.extend_from_slice(&self.pool[start..start + total]);
            }
        }
        let last = Instr::from_index(packed.records.len() - 1);
        if last >= Instr::FIRST {
            packed.link(Instr::FIRST, last, Instr::END);
        }
        for copy in packed.handles().skip(Instr::FIRST.index()) {
            packed.remap(copy, &map);
        }
        *self = Self { custom_intrinsics: std::mem::take(&mut self.custom_intrinsics), ..packed };
    }
}
