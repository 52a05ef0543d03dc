//! SSA construction: which value a slot holds at a point, with phis made on demand.
//!
//! A *slot* is anything that is written and read: a part of a local for promotion, or one value for SSA repair. As in
//! the algorithm of Braun et al., a read searches backwards and makes a phi where it meets a join. But that algorithm
//! steps through every block on the way, for each slot. Here the control flow is structured, so a read only looks at
//! the two writes next to it in the list, and the [`RegionTree`] tells it where to go in one step:
//!
//! 1. If a loop holds both the read and the *next* write, and starts after the *previous* write, the value is a phi in
//!    the header of the innermost such loop.
//! 2. Otherwise, if a region around the previous write has ended before the read, the value is a phi at the exit of the
//!    outermost such region.
//! 3. Otherwise the previous write dominates the read, and gives the value. Without one, the slot has its initial value.
//!
//! A join with only one reachable predecessor needs no phi, and the search goes on from the end of that predecessor.
//! A new phi starts empty. Once all writes are known, each of its edges is one more read, at the end of that block.
//!
//! ```text
//! b0  x = 0
//!     loop {
//! b1      read x          Rule 1, by the write in b2: %p = phi(b0, b4) in b1.
//!         if c {
//! b2          x = 1
//!         } else { b3 }
//! b4      read x          Rule 2, by the write in b2: %q = phi(b2, b3) in b4.
//!     }
//! ```
//!
//! The edges then give `%p = phi(0, %q)` and `%q = phi(1, %p)`. From b3, the last join is the start of the else list,
//! whose only predecessor is b1, where rule 1 finds `%p` again.
//!
//! # Invariants
//!
//! - The blocks of all writes are known at the start, and each slot's reads and writes come in list order. So the value
//!   of every earlier write is known when a read asks for it.
//! - A slot has at most one phi at each join, which bounds the work by [`SsaBuilder::max_edges`].
//! - Only a read makes a phi, so the result is pruned. It need not be minimal: the caller removes trivial phis.
//!
//! The time is that of the reads and the phis' edges, times a logarithm. The edges have a [budget](super::budget), and if
//! it runs out, the body is put back as it was.

use crate::analysis::{Join, RegionTree};
use crate::hash::WordMap;
use crate::{Body, Builder, Instr, Shape, Value};

/// Whether what one iteration of a loop writes can be read in the next, which turns rule 1 on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoopCarried {
    Yes,
    No,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The block of the last read or write, and what the slot held after it.
    latest: Option<(u32, Value)>,
    initial: Option<Value>,
    /// Its part of [`SsaBuilder::writes`], in which the values before `next_write` are known.
    first_write: u32,
    next_write: u32,
    end_write: u32,
}

/// Builds SSA form for numbered slots. Reads and writes come in the order of the list.
pub(super) struct SsaBuilder<'a> {
    /// Empty if there is only one block.
    regions: &'a RegionTree,
    slots: Vec<Slot>,
    /// The block and the value of each write, by slot and then in order.
    writes: Vec<(u32, Value)>,
    loop_carried: LoopCarried,
    /// How many edges the searches have followed. Once that passes `budget` they give up, and the values are wrong.
    edges: u64,
    budget: u64,
    /// The body as it was, if the budget can run out.
    original: Option<Body>,
    /// What a slot holds at a join, by the slot and the join's marker.
    joined: WordMap<(u32, Instr), Value>,
    /// The joins that the current search has passed, because they have only one reachable predecessor.
    passed: Vec<Instr>,
    /// The phis that were made, with their slots.
    phis: Vec<(Value, u32, &'a Join)>,
}

impl<'a> SsaBuilder<'a> {
    /// `writes` gives the slot and the block of every write to come. It may be empty if there is only one block.
    /// `budget` is the number of edges that the searches may follow.
    pub(super) fn new(
        body: &Body,
        regions: &'a RegionTree,
        slot_count: usize,
        writes: impl Iterator<Item = (u32, u32)> + Clone,
        loop_carried: LoopCarried,
        budget: u64,
    ) -> Self {
        // A counting sort of the writes by slot.
        let mut slots = vec![Slot::default(); slot_count];
        for (slot, _) in writes.clone() {
            slots[slot as usize].end_write += 1;
        }
        let mut total = 0;
        for slot in &mut slots {
            let count = slot.end_write;
            (slot.first_write, slot.next_write, slot.end_write) = (total, total, total);
            total += count;
        }
        let mut sorted = vec![(0, Value(0)); total as usize];
        for (slot, block) in writes {
            let end = &mut slots[slot as usize].end_write;
            sorted[*end as usize].0 = block;
            *end += 1;
        }
        let joins = regions.block_count().min(sorted.len());
        let joined = WordMap::with_capacity_and_hasher(joins, Default::default());
        let (passed, phis) = (Vec::new(), Vec::with_capacity(joins));
        let original = (Self::max_edges(regions, slot_count) > budget).then(|| body.clone());
        Self {
            regions,
            slots,
            writes: sorted,
            loop_carried,
            edges: 0,
            budget,
            original,
            joined,
            passed,
            phis,
        }
    }

    /// A bound on the edges that the searches can follow: each block's, once for each slot.
    pub(super) fn max_edges(regions: &RegionTree, slot_count: usize) -> u64 {
        slot_count as u64 * regions.block_count() as u64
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
    #[inline]
    pub(super) fn known_in_block(&self, slot: u32, block: u32) -> Option<Value> {
        self.slots[slot as usize].latest.filter(|&(known_in, _)| known_in == block).map(|(_, value)| value)
    }

    /// What a slot holds at the current position, which is in `block`.
    #[inline]
    pub(super) fn read(&mut self, b: &mut Builder<'_>, slot: u32, block: u32, shape: Shape) -> Value {
        self.known_in_block(slot, block).unwrap_or_else(|| {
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
            let Some(predecessor) = join.only_predecessor() else {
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

    /// Applies the three rules. In unreachable code, or once the budget has run out, any value will do.
    #[inline]
    fn source(&self, slot: u32, block: u32, at_end: bool) -> Source<'a> {
        if block == 0 && !at_end || self.edges > self.budget || !self.regions.is_reachable(block) {
            return Source::Start;
        }
        let Slot { first_write, end_write, .. } = self.slots[slot as usize];
        let writes = &self.writes[first_write as usize..end_write as usize];
        let (earlier, later) =
            writes.split_at(writes.partition_point(|write| write.0 < block + u32::from(at_end)));
        // The first block after the previous write.
        let since = earlier.last().map_or(0, |write| write.0 + 1);
        let next = later.first().filter(|_| self.loop_carried == LoopCarried::Yes);
        if let Some(header) = next.and_then(|write| self.regions.header_around(block, write.0, since)) {
            return Source::Join(header);
        }
        let Some(&(written_in, value)) = earlier.last() else { return Source::Start };
        self.regions.last_join_between(written_in, block).map_or(Source::Write(value), Source::Join)
    }

    /// Gives the phis their values, once all writes are known. Returns the edges that were followed.
    ///
    /// If those pass the budget, it undoes every change to the body since [`new`](Self::new) and returns `None`.
    pub(super) fn finish(&mut self, b: &mut Builder<'_>) -> Option<u64> {
        let (regions, mut incoming, mut done) = (self.regions, Vec::new(), 0);
        // A search may add phis, so the list is a worklist.
        while let Some(&(phi, slot, join)) = self.phis.get(done).filter(|_| self.edges <= self.budget) {
            let shape = b.shape(phi);
            incoming.clear();
            for (block, edge) in regions.predecessors(join) {
                incoming.push((edge, self.search(b, slot, block, true, shape)));
            }
            b.set_incoming(phi, &incoming);
            done += 1;
        }
        if self.edges <= self.budget {
            return Some(self.edges);
        }
        let original = self.original.take().expect("the edges are at most `max_edges`");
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
