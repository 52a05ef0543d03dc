//! The dominator tree.
//!
//! Structured control flow is reducible, and its blocks are numbered in topological order, apart from back edges. So a
//! block's immediate dominator is the nearest common ancestor of its earlier predecessors, and no iteration is needed.
//! Numbering the finished tree in preorder then makes each query one comparison.

use super::{BlockId, Cfg};

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: u32,
    /// An ancestor, spaced as in Myers's skew-binary lists, so that any ancestor is O(log n) steps away.
    skip: u32,
    depth: u32,
    /// The position in a preorder walk of the tree.
    preorder: u32,
    /// The number of blocks that this one dominates, which is 0 if it is unreachable.
    size: u32,
}

/// Which blocks lie on every path from the entry to which others.
///
/// Only reachable blocks take part: an unreachable one neither dominates nor is dominated.
#[derive(Clone, Debug)]
pub struct Dominance(Vec<Node>);

impl Dominance {
    /// Builds the tree in O(n log n). The graph is reducible and in topological order, so one sweep is enough.
    pub fn new(cfg: &Cfg) -> Self {
        let mut tree = Self(vec![Node::default(); cfg.blocks().len()]);
        tree.0[0].size = 1;
        for block in cfg.blocks().skip(1) {
            let entries = cfg.predecessors(block).filter(|&from| from < block && cfg.is_reachable(from));
            if let Some(parent) = entries.map(|from| from.0).reduce(|a, b| tree.meet(a, b)) {
                tree.0[block.index()] = tree.child_of(parent);
            }
        }
        tree.number();
        tree
    }

    fn node(&self, block: u32) -> Node {
        self.0[block as usize]
    }

    fn child_of(&self, parent: u32) -> Node {
        let above = self.node(parent);
        let skipped = self.node(above.skip);
        let are_even = above.depth - skipped.depth == skipped.depth - self.node(skipped.skip).depth;
        let skip = if are_even { skipped.skip } else { parent };
        Node { parent, skip, depth: above.depth + 1, preorder: 0, size: 1 }
    }

    /// The nearest common ancestor.
    fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let (first, second) = (self.node(a), self.node(b));
            if first.depth < second.depth {
                (a, b) = (b, a);
            } else if first.depth > second.depth {
                a = if self.node(first.skip).depth >= second.depth { first.skip } else { first.parent };
            } else if first.skip != second.skip {
                (a, b) = (first.skip, second.skip);
            } else {
                (a, b) = (first.parent, second.parent);
            }
        }
        a
    }

    /// Gives each subtree a run of preorder numbers. A parent always comes before its children.
    fn number(&mut self) {
        for index in (1..self.0.len()).rev() {
            let Node { parent, size, .. } = self.0[index];
            self.0[index].preorder = self.0[parent as usize].size;
            self.0[parent as usize].size += size;
        }
        for index in 1..self.0.len() {
            self.0[index].preorder += self.node(self.0[index].parent).preorder;
        }
    }

    /// Whether every path to `b` goes through `a`, in constant time. A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (a, b) = (self.0[a.index()], self.0[b.index()]);
        b.size != 0 && b.preorder.wrapping_sub(a.preorder) < a.size
    }

    /// The nearest other block that dominates this one. The entry has none.
    #[inline]
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let node = self.0[block.index()];
        (node.depth != 0).then_some(BlockId(node.parent))
    }

    /// The nearest block that dominates both, in O(log n).
    pub fn common_dominator(&self, a: BlockId, b: BlockId) -> Option<BlockId> {
        (self.node(a.0).size != 0 && self.node(b.0).size != 0).then(|| BlockId(self.meet(a.0, b.0)))
    }
}
