//! Liveness: where each value may still be read, as one interval of the instruction list.

use std::collections::BTreeSet;
use std::ops::Range;

use super::groups::Groups;
use super::{BlockId, Cfg, Uses};
use crate::{Body, Instr, Marker, Value};

/// The live range of each value, as a register allocator wants it.
///
/// A set of values for each block would be quadratic, so this holds one interval for each value, which covers every
/// place where the value is live. [`Liveness::live_in_blocks`] gives the exact answer for one value.
#[derive(Clone, Debug)]
pub struct Liveness {
    positions: Vec<u32>,
    ranges: Vec<Range<u32>>,
}

impl Liveness {
    /// Finds all ranges, in O(n log n).
    pub fn new(body: &Body) -> Self {
        let (mut positions, mut ranges) = (vec![0; body.bound()], vec![0..0; body.bound()]);
        let (mut reads, mut block_start) = (Vec::new(), 0);
        for (position, instr) in (1..).zip(body.instrs()) {
            positions[instr.index()] = position;
            if body.as_marker(instr).is_some() {
                block_start = position;
            }
            if let Some(phi) = body.as_phi(instr) {
                ranges[instr.index()] = block_start..block_start;
                reads.extend(phi.incoming().map(|(edge, value)| (edge.0, value)));
            } else {
                ranges[instr.index()] = position..position;
                reads.extend(body.sources(instr).map(|value| (instr.0, value)));
            }
        }
        let mut liveness = Self { positions, ranges };
        liveness.extend_to_reads(body, &Groups::new(body.bound(), &reads));
        liveness
    }

    /// A value that a loop reads but does not define is needed again in the next iteration.
    fn extend_to_reads(&mut self, body: &Body, reads: &Groups<Value>) {
        let mut loops: Vec<Range<u32>> = Vec::new();
        for instr in body.instrs() {
            let position = self.position(instr);
            for value in reads.get(instr.index()) {
                let range = &mut self.ranges[value.index()];
                let outermost = loops.get(loops.partition_point(|span| span.start <= range.start));
                range.end = range.end.max(outermost.map_or(position, |span| span.end + 1));
            }
            match (body.as_marker(instr), body.as_loop(instr)) {
                (Some(Marker::Loop), Some(node)) => loops.push(position..self.position(node.end)),
                (Some(Marker::EndLoop), _) => loops.truncate(loops.len().saturating_sub(1)),
                _ => {}
            }
        }
    }

    /// An instruction's place in the list, from 1.
    #[inline]
    pub fn position(&self, instr: Instr) -> u32 {
        self.positions[instr.index()]
    }

    /// The positions after which a value may still be read. The range is empty if nothing reads it.
    ///
    /// A phi is defined at the marker that starts its block, and reads each of its values at that value's edge.
    #[inline]
    pub fn range(&self, value: Value) -> Range<u32> {
        self.ranges[value.index()].clone()
    }

    /// Whether a value may still be read after an instruction has run.
    pub fn is_live_after(&self, value: Value, instr: Instr) -> bool {
        self.range(value).contains(&self.position(instr))
    }

    /// Whether the ranges of two values overlap. If not, they can share a register.
    pub fn interfere(&self, a: Value, b: Value) -> bool {
        let (a, b) = (self.range(a), self.range(b));
        a.start.max(b.start) < a.end.min(b.end)
    }

    /// Exactly the blocks that a value is live into, in order. The time is nearly linear in their number.
    pub fn live_in_blocks(body: &Body, cfg: &Cfg, uses: &Uses, value: Value) -> Vec<BlockId> {
        let reader = |read: super::Use| {
            let edge = body.as_phi(read.instr()).and_then(|phi| phi.edge(read.position() as usize));
            cfg.block_of(edge.unwrap_or(read.instr()))
        };
        let mut pending: Vec<BlockId> = uses.of(value).map(reader).collect();
        let mut live = BTreeSet::new();
        while let Some(block) = pending.pop() {
            if block != cfg.block_of(value) && cfg.is_reachable(block) && live.insert(block) {
                pending.extend(cfg.predecessors(block));
            }
        }
        live.into_iter().collect()
    }
}
