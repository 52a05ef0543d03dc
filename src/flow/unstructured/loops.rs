//! Finds the loops of any graph, reducible or not, and how they nest.
//!
//! This is Havlak's loop forest, with Ramalingam's change that makes it nearly linear: an edge is not considered
//! until the search is back at the common ancestor of its ends. A loop's header is the first of its blocks that a
//! depth-first search reaches. An irreducible loop also has *side entries*, which edges from outside lead into
//! directly.
//!
//! Each block gets a *label*, such that the blocks of any loop have consecutive labels. So one range check tells
//! whether a block is in a loop, both here and at run time, where the selector holds a label.

use super::graph::Graph;

const NONE: u32 = u32::MAX;

/// What the plan lays out in one piece: a block, or the whole loop that a block heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Block(u32),
    Loop(u32),
}

/// A block's place in the loop forest.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// The header of the innermost loop around the block. A header's own loop does not count.
    parent: u32,
    pub(super) is_header: bool,
    /// The blocks of a loop have consecutive labels, the header's first.
    pub(super) label: u32,
    /// The number of blocks in the loop that the block heads, or 1.
    pub(super) size: u32,
    /// The number of loops around the block, again without its own.
    pub(super) depth: u32,
    /// For a header, the other units of its loop that edges from outside lead into.
    pub(super) side_entries: Vec<Unit>,
    /// The first header, in preorder, of the loops that an edge enters on its way into this block or its loop.
    outermost_entered: u32,
}

pub(super) struct Loops {
    pub(super) nodes: Vec<Node>,
    /// For each edge, the outermost unit that it enters. Back edges and unreachable ones have none.
    pub(super) entered: Vec<Option<Unit>>,
}

/// The result of a depth-first search from block 0.
struct Search {
    order: Vec<u32>,
    preorder: Vec<u32>,
    /// The sources of the back edges to each block.
    back_edges: Vec<Vec<u32>>,
    /// The other edges, with their sources, by the common ancestor of their ends.
    edges_below: Vec<Vec<(u32, usize)>>,
}

impl Search {
    fn new(graph: &Graph) -> Self {
        let count = graph.block_count();
        let (back_edges, edges_below) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut search = Self { order: vec![0], preorder: vec![NONE; count], back_edges, edges_below };
        search.preorder[0] = 0;
        let mut path = vec![(0, graph.edges(0))];
        while let Some((from, edges)) = path.last_mut() {
            let (from, Some(edge)) = (*from, edges.next()) else {
                path.pop();
                continue;
            };
            let to = graph.target(edge);
            let number = search.preorder[to as usize];
            let ancestor =
                path[path.partition_point(|step| search.preorder[step.0 as usize] <= number) - 1].0;
            if ancestor == to {
                search.back_edges[to as usize].push(from);
            } else {
                search.edges_below[ancestor as usize].push((from, edge));
            }
            if number == NONE {
                search.preorder[to as usize] = search.order.len() as u32;
                search.order.push(to);
                path.push((to, graph.edges(to)));
            }
        }
        search
    }
}

/// A union-find structure, in which the header of each loop found so far stands for all its blocks.
struct Collapsed(Vec<u32>);

impl Collapsed {
    fn find(&mut self, mut block: u32) -> u32 {
        while self.0[block as usize] != block {
            self.0[block as usize] = self.0[self.0[block as usize] as usize];
            block = self.0[block as usize];
        }
        block
    }
}

impl Loops {
    pub(super) fn new(graph: &Graph) -> Self {
        let node = Node {
            parent: NONE,
            is_header: false,
            label: 0,
            size: 1,
            depth: 0,
            side_entries: Vec::new(),
            outermost_entered: NONE,
        };
        let mut loops =
            Self { nodes: vec![node; graph.block_count()], entered: vec![None; graph.edge_count()] };
        let mut search = Search::new(graph);
        loops.collapse(graph, &mut search);
        loops.sum_up(&search);
        loops.label(&search.order);
        loops
    }

    /// The loop that a block heads, or else the block.
    pub(super) fn unit(&self, block: u32) -> Unit {
        if self.nodes[block as usize].is_header { Unit::Loop(block) } else { Unit::Block(block) }
    }

    /// Whether a block lies, at any depth, in the loop with this header.
    pub(super) fn contains(&self, header: u32, block: u32) -> bool {
        let header = &self.nodes[header as usize];
        self.nodes[block as usize].label.wrapping_sub(header.label) < header.size
    }

    /// Finds each loop, inner ones first, by following predecessors from its back edges up to its header.
    fn collapse(&mut self, graph: &Graph, search: &mut Search) {
        let mut collapsed = Collapsed((0..graph.block_count() as u32).collect());
        let mut predecessors = vec![Vec::new(); graph.block_count()];
        for &header in search.order.iter().rev() {
            for &(from, edge) in &search.edges_below[header as usize] {
                let (to, outermost) = (graph.target(edge), collapsed.find(graph.target(edge)));
                predecessors[outermost as usize].push(from);
                self.entered[edge] = Some(self.unit(outermost));
                let first = &mut self.nodes[to as usize].outermost_entered;
                *first = search.preorder[outermost as usize].min(*first);
            }
            let mut pending = std::mem::take(&mut search.back_edges[header as usize]);
            self.nodes[header as usize].is_header = !pending.is_empty();
            while let Some(member) = pending.pop().map(|block| collapsed.find(block)) {
                if member != header {
                    (self.nodes[member as usize].parent, collapsed.0[member as usize]) = (header, header);
                    pending.append(&mut predecessors[member as usize]);
                }
            }
        }
    }

    /// Computes each loop's size and side entries from those of its members.
    fn sum_up(&mut self, search: &Search) {
        for &block in search.order.iter().rev() {
            let (Node { parent, size, outermost_entered, .. }, unit) =
                (&self.nodes[block as usize], self.unit(block));
            let (parent, size, outermost_entered) = (*parent as usize, *size, *outermost_entered);
            let Some(header) = self.nodes.get_mut(parent) else { continue };
            header.size += size;
            header.outermost_entered = header.outermost_entered.min(outermost_entered);
            header.side_entries.extend((outermost_entered <= search.preorder[parent]).then_some(unit));
        }
    }

    /// Assigns the labels and the depths. Preorder visits a header before the members of its loop.
    fn label(&mut self, order: &[u32]) {
        let (mut next_in_loop, mut next_outside) = (vec![0; self.nodes.len()], 0);
        for &block in order {
            let parent = self.nodes[block as usize].parent as usize;
            let depth = self.nodes.get(parent).map_or(0, |header| header.depth + 1);
            let (node, next) =
                (&mut self.nodes[block as usize], next_in_loop.get_mut(parent).unwrap_or(&mut next_outside));
            (node.label, node.depth) = (*next, depth);
            *next += node.size;
            next_in_loop[block as usize] = node.label + 1;
        }
    }
}
