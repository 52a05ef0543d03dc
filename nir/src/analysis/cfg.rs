//! The control-flow graph (CFG) that the tree of ifs and loops implies.

use std::fmt;

use super::groups::Groups;
use crate::{Block, Body, Instr, Jump, Loop, Marker};

handle! {
    /// A block of a [`Cfg`]. Blocks are numbered in the order of the list, so only a loop's back edges go to a
    /// number that is not higher.
    pub struct BlockId;
}

impl BlockId {
    /// The block that a function starts in.
    pub const ENTRY: Self = Self(0);
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

#[derive(Clone, Debug)]
struct Node {
    block: Block,
    edge: Instr,
    enclosing_loop: Option<Loop>,
    successors: [Option<BlockId>; 2],
    is_reachable: bool,
}

/// A body's blocks and the edges between them.
///
/// Edges are structural: an unreachable block has them too, and conditions are not looked at.
#[derive(Clone, Debug)]
pub struct Cfg {
    nodes: Vec<Node>,
    block_of: Vec<BlockId>,
    predecessors: Groups<BlockId>,
}

impl Cfg {
    /// Builds the graph, in linear time.
    pub fn new(body: &Body) -> Self {
        let (mut nodes, block_of) = number_blocks(body);
        let mut edges = Vec::with_capacity(nodes.len() * 2);
        nodes[0].is_reachable = true;
        for index in 0..nodes.len() {
            let targets = target_markers(body, &nodes[index]);
            let successors = targets.map(|marker| Some(BlockId(block_of[marker?.index()].0 + 1)));
            nodes[index].successors = successors;
            for successor in successors.into_iter().flatten() {
                nodes[successor.index()].is_reachable |= nodes[index].is_reachable;
                edges.push((successor.0, BlockId::from_index(index)));
            }
        }
        Self { predecessors: Groups::new(nodes.len(), &edges), nodes, block_of }
    }

    /// All blocks, in order. There is always one.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = BlockId> + DoubleEndedIterator + Clone + use<> {
        (0..self.nodes.len() as u32).map(BlockId)
    }

    /// The markers around a block.
    #[inline]
    pub fn block(&self, block: BlockId) -> Block {
        self.nodes[block.index()].block
    }

    /// The block that holds an instruction or value. A marker belongs to the block that it ends, so for a phi's
    /// edge this is the predecessor.
    ///
    /// # Panics
    /// If the instruction was made after the graph.
    #[inline]
    pub fn block_of(&self, instr: impl Into<Instr>) -> BlockId {
        self.block_of[instr.into().index()]
    }

    /// The block that a marker other than [`Instr::END`] starts.
    #[inline]
    pub fn block_after(&self, marker: Instr) -> BlockId {
        BlockId(self.block_of(marker).0 + u32::from(marker != Instr::START))
    }

    /// The jump that ends a block, or else the marker that it runs into. Phis name the block by it.
    #[inline]
    pub fn edge(&self, block: BlockId) -> Instr {
        self.nodes[block.index()].edge
    }

    /// Where control goes next. Before an if, that is the then list and the else list.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone + use<> {
        self.nodes[block.index()].successors.into_iter().flatten()
    }

    /// Where control comes from, in order.
    #[inline]
    pub fn predecessors(
        &self,
        block: BlockId,
    ) -> impl ExactSizeIterator<Item = BlockId> + DoubleEndedIterator + Clone + '_ {
        self.predecessors.get(block.index()).iter().copied()
    }

    /// Whether a path leads from the entry to a block.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block.index()].is_reachable
    }

    /// The innermost loop around a block.
    #[inline]
    pub fn enclosing_loop(&self, block: BlockId) -> Option<Loop> {
        self.nodes[block.index()].enclosing_loop
    }
}

fn number_blocks(body: &Body) -> (Vec<Node>, Vec<BlockId>) {
    let mut nodes = Vec::new();
    let mut block_of = vec![BlockId::ENTRY; body.bound()];
    let mut loops = Vec::new();
    let mut start = Instr::START;
    for instr in body.instrs().chain([Instr::END]) {
        block_of[instr.index()] = BlockId::from_index(nodes.len());
        let marker = body.as_marker(instr);
        if marker.is_none() && instr != Instr::END {
            continue;
        }
        nodes.push(Node {
            block: Block { start, end: instr },
            edge: body.edge_before(instr),
            enclosing_loop: loops.last().copied(),
            successors: [None; 2],
            is_reachable: false,
        });
        start = instr;
        match marker {
            Some(Marker::Loop) => loops.extend(body.as_loop(instr)),
            Some(Marker::EndLoop) => loops.truncate(loops.len().saturating_sub(1)),
            _ => {}
        }
    }
    (nodes, block_of)
}

/// The markers that start a block's successors.
fn target_markers(body: &Body, node: &Node) -> [Option<Instr>; 2] {
    let (edge, around) = (node.edge, node.enclosing_loop);
    let only = match (body.as_jump(edge), body.as_marker(edge)) {
        (Some(Jump::Break), _) => around.map(|node| node.end),
        (Some(Jump::Continue), _) => around.map(|node| node.continuing.unwrap_or(node.start)),
        (_, Some(Marker::If)) => return [Some(edge), body.as_if(edge).map(|node| node.else_marker)],
        (_, Some(Marker::Else)) => body.as_if(edge).map(|node| node.end),
        (_, Some(Marker::EndIf | Marker::Loop | Marker::Continuing)) => Some(edge),
        (_, Some(Marker::EndLoop)) => around.map(|node| node.start),
        _ => None,
    };
    [only, None]
}
