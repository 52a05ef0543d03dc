//! Which value a slot holds at a point, with phis made on demand.
//!
//! A read looks only at the two writes next to it in the list. The control flow between them tells whether the
//! earlier one reaches it, or which join decides. So no phi is made that nothing reads, blocks that do not write
//! the slot cost nothing, and the time is that of the reads and the phis' edges, times a logarithm.
//!
//! The phis' edges have a [budget](super::budget). If it runs out, the body is put back as it was.

use super::flow::{Flow, Join};
use crate::passes::hash::WordMap;
use crate::{Body, Builder, Instr, Shape, Value};

#[derive(Clone, Copy, Default)]
struct Slot {
    /// What the slot holds now, if the reader is in that block.
    latest: Option<(u32, Value)>,
    initial: Option<Value>,
    /// Its part of [`Reaching::writes`], and how far the values are known.
    first_write: u32,
    next_write: u32,
    end_write: u32,
}

/// Builds SSA form for numbered slots. Reads and writes come in the order of the list.
pub(super) struct Reaching<'a> {
    /// Empty if there is only one block.
    flow: &'a Flow,
    slots: Vec<Slot>,
    /// The block and the value of each write, by slot and then in order.
    writes: Vec<(u32, Value)>,
    /// Whether what one iteration of a loop writes can be read in the next.
    loops_carry: bool,
    /// How many edges the searches have followed. Once that passes `budget` they give up, and the values are wrong.
    edges: u64,
    budget: u64,
    /// The body as it was, if the budget can run out.
    original: Option<Body>,
    /// What a slot holds after a marker.
    joined: WordMap<(u32, Instr), Value>,
    /// The joins that the current search has passed, because they have only one way in.
    passed: Vec<Instr>,
    /// The phis that were made, with their slots.
    phis: Vec<(Value, u32, &'a Join)>,
}

impl<'a> Reaching<'a> {
    /// Takes the slot and the block of every write to come, unless there is only one block.
    pub(super) fn new(
        body: &Body,
        flow: &'a Flow,
        slot_count: usize,
        writes: impl Iterator<Item = (u32, u32)> + Clone,
        loops_carry: bool,
        budget: u64,
    ) -> Self {
        let mut slots = super::filled(slot_count, Slot::default());
        writes.clone().for_each(|(slot, _)| slots[slot as usize].end_write += 1);
        let mut total = 0;
        for slot in &mut slots {
            let count = slot.end_write;
            (slot.first_write, slot.next_write, slot.end_write) = (total, total, total);
            total += count;
        }
        let mut sorted = super::filled(total as usize, (0, Value(0)));
        for (slot, block) in writes {
            let end = &mut slots[slot as usize].end_write;
            sorted[*end as usize].0 = block;
            *end += 1;
        }
        let joins = flow.block_count().min(sorted.len());
        let joined = WordMap::with_capacity_and_hasher(joins, Default::default());
        let (passed, phis) = (Vec::new(), Vec::with_capacity(joins));
        let original = (Self::most_edges(flow, slot_count) > budget).then(|| body.clone());
        Self { flow, slots, writes: sorted, loops_carry, edges: 0, budget, original, joined, passed, phis }
    }

    /// A bound on the edges that the searches can follow: each block's, once for each slot.
    pub(super) fn most_edges(flow: &Flow, slot_count: usize) -> u64 {
        slot_count as u64 * flow.block_count() as u64
    }

    /// Gives a slot a value at the start of the function, unless it has one. Otherwise it starts undefined.
    pub(super) fn initialize(&mut self, slot: u32, value: impl FnOnce() -> Value) -> Value {
        *self.slots[slot as usize].initial.get_or_insert_with(value)
    }

    #[inline]
    pub(super) fn write(&mut self, slot: u32, block: u32, value: Value) {
        let slot = &mut self.slots[slot as usize];
        slot.latest = Some((block, value));
        if let Some(write) = self.writes.get_mut(slot.next_write as usize) {
            write.1 = value;
            slot.next_write += 1;
        }
    }

    /// What a slot holds, if this block has written or read it.
    #[inline(always)]
    pub(super) fn latest(&self, slot: u32, block: u32) -> Option<Value> {
        self.slots[slot as usize].latest.filter(|&(known_in, _)| known_in == block).map(|(_, value)| value)
    }

    #[inline]
    pub(super) fn read(&mut self, b: &mut Builder<'_>, slot: u32, block: u32, shape: Shape) -> Value {
        self.latest(slot, block).unwrap_or_else(|| {
            let value = self.search(b, slot, block, false, shape);
            self.slots[slot as usize].latest = Some((block, value));
            value
        })
    }

    /// What a slot holds at the start or at the end of a block.
    fn search(
        &mut self,
        b: &mut Builder<'_>,
        slot: u32,
        mut block: u32,
        mut at_end: bool,
        shape: Shape,
    ) -> Value {
        let value = loop {
            let join = match self.source(slot, block, at_end) {
                Source::Write(value) => break value,
                Source::Start => break self.initialize(slot, || b.at_start(|b| b.undef(shape))),
                Source::Join(join) => join,
            };
            if let Some(&value) = self.joined.get(&(slot, join.marker)) {
                break value;
            }
            let Some(predecessor) = join.only_way_in() else {
                self.edges += u64::from(join.count);
                let phi = b.empty_phi(join.marker, shape);
                self.phis.push((phi, slot, join));
                self.joined.insert((slot, join.marker), phi);
                break phi;
            };
            self.edges += 1;
            self.passed.push(join.marker);
            (block, at_end) = (predecessor, true);
        };
        while let Some(marker) = self.passed.pop() {
            self.joined.insert((slot, marker), value);
        }
        value
    }

    #[inline(always)]
    fn source(&self, slot: u32, block: u32, at_end: bool) -> Source<'a> {
        if block == 0 && !at_end || self.edges > self.budget || !self.flow.is_reachable(block) {
            return Source::Start;
        }
        let Slot { first_write, end_write, .. } = self.slots[slot as usize];
        let writes = &self.writes[first_write as usize..end_write as usize];
        let (earlier, later) =
            writes.split_at(writes.partition_point(|write| write.0 < block + u32::from(at_end)));
        let since = earlier.last().map_or(0, |write| write.0 + 1);
        let next = later.first().filter(|_| self.loops_carry);
        if let Some(header) = next.and_then(|write| self.flow.header_around(block, write.0, since)) {
            return Source::Join(header);
        }
        let Some(&(written_in, value)) = earlier.last() else { return Source::Start };
        self.flow.last_join_between(written_in, block).map_or(Source::Write(value), Source::Join)
    }

    /// Gives the phis their values, once all writes are known. Returns the edges that were followed.
    ///
    /// If those pass the budget, it undoes every change to the body since [`new`](Self::new) and returns `None`.
    pub(super) fn finish(&mut self, b: &mut Builder<'_>) -> Option<u64> {
        let (flow, mut incoming, mut done) = (self.flow, Vec::new(), 0);
        while let Some(&(phi, slot, join)) = self.phis.get(done).filter(|_| self.edges <= self.budget) {
            let shape = b.shape(phi);
            incoming.clear();
            for (block, edge) in flow.predecessors(join) {
                incoming.push((edge, self.search(b, slot, block, true, shape)));
            }
            b.set_incoming(phi, &incoming);
            done += 1;
        }
        if self.edges <= self.budget {
            return Some(self.edges);
        }
        let original = self.original.take().expect("the edges are at most `most_edges`");
        (b.body, b.before) = (original, Instr::END);
        None
    }

    /// The phis that were made, with their markers.
    pub(super) fn phis(&self) -> impl DoubleEndedIterator<Item = (Instr, Value)> {
        self.phis.iter().map(|&(phi, _, join)| (join.marker, phi))
    }
}

/// Where a slot's value comes from.
enum Source<'a> {
    Start,
    Write(Value),
    Join(&'a Join),
}
