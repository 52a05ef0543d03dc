//! A control-flow graph of numbered blocks and edges, in two flat arrays.

use std::ops::Range;

/// Blocks are numbered from 0, which is the entry. Edges are numbered too, in the order of their source blocks.
#[derive(Debug, Default)]
pub(super) struct Graph {
    /// Where each block's edges end.
    ends: Vec<usize>,
    targets: Vec<u32>,
}

impl Graph {
    /// Adds the next block.
    pub(super) fn push(&mut self, successors: impl IntoIterator<Item = u32>) {
        self.targets.extend(successors);
        self.ends.push(self.targets.len());
    }

    pub(super) fn block_count(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The edges that leave a block.
    pub(super) fn edges(&self, block: u32) -> Range<usize> {
        let start = block.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        start..self.ends[block as usize]
    }

    pub(super) fn target(&self, edge: usize) -> u32 {
        self.targets[edge]
    }
}
