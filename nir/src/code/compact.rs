//! Tidying a body after edits.

use super::record::{Class, Record};
use crate::{Body, Instr};

impl Body {
    /// Rewrites every source that names a forwarded value. Linear in the size of the body.
    #[inline(always)]
    pub(crate) fn apply_forwards(&mut self) {
        if self.has_forwards {
            self.rewrite_forwarded_sources();
        }
    }

    fn rewrite_forwarded_sources(&mut self) {
        for instr in (0..self.records.len() as u32).map(Instr) {
            if self
                .record(instr)
                .any_source(&self.pool, |source| self.records[source as usize].class == Class::Forward)
            {
                self.shorten_sources(instr);
                self.update_sources(instr, |records, source| {
                    let target = &records[source as usize];
                    if target.class == Class::Forward { target.words[0] } else { source }
                });
            }
        }
        self.has_forwards = false;
    }

    /// Changes each raw source of an instruction to what `update` gives for it and the records.
    #[inline(always)]
    pub(crate) fn update_sources(&mut self, instr: Instr, mut update: impl FnMut(&[Record], u32) -> u32) {
        let record = &self.records[instr.index()];
        if record.is_pooled() {
            for source in &mut self.pool[record.words[0] as usize..][..record.words[1] as usize] {
                *source = update(&self.records, *source);
            }
            return;
        }
        for position in 0..record.inline_source_count() {
            let source = update(&self.records, self.records[instr.index()].words[position]);
            self.records[instr.index()].words[position] = source;
        }
    }

    /// Does [`shorten_forwards`](Self::shorten_forwards) for each source of an instruction.
    #[inline]
    pub(crate) fn shorten_sources(&mut self, instr: Instr) {
        (0..self.operands(instr).0.len())
            .for_each(|position| self.shorten_forwards(self.operands(instr).0[position]));
    }

    /// Points every link of a chain of forwards at its end.
    #[inline]
    pub(crate) fn shorten_forwards(&mut self, mut at: u32) {
        let end = self.resolve(at).0;
        while at != end {
            at = std::mem::replace(&mut self.records[at as usize].words[0], end);
        }
    }

    /// Drops removed records and numbers the rest in order. Every handle into the body becomes stale.
    pub(crate) fn compact(&mut self) {
        self.apply_forwards();
        let mut new_index = vec![0; self.bound()];
        new_index[Instr::END.index()] = Instr::END.0;
        let mut count = 2;
        for instr in self.instrs() {
            new_index[instr.index()] = count;
            count += 1;
        }
        let mut packed = Self { records: Vec::with_capacity(count as usize), ..Self::default() };
        packed.open();
        for instr in self.instrs() {
            if !self.locations.is_empty() {
                packed.start_location(self.location(instr).unwrap_or_default());
            }
            let record = packed.renumbered(self.record(instr), &self.pool, &new_index);
            packed.insert(record, Instr::END);
        }
        *self = Self { custom_intrinsics: std::mem::take(&mut self.custom_intrinsics), ..packed };
    }

    /// A copy of another body's record, for this one, with the instructions that it names renumbered.
    #[inline]
    pub(crate) fn renumbered(&mut self, original: &Record, pool: &[u32], new_index: &[u32]) -> Record {
        let mut record = *original;
        if record.is_pooled() {
            let (sources, attributes) = original.operands(pool);
            record = Record::new(record.head(), sources, attributes, &mut self.pool);
        }
        record.renumber(&mut self.pool, new_index);
        record
    }

    /// Renumbers the instructions that one of this body's names.
    pub(crate) fn renumber(&mut self, instr: Instr, new_index: &[u32]) {
        self.records[instr.index()].renumber(&mut self.pool, new_index);
    }
}
