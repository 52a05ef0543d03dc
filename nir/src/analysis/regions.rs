//! The nesting of a body's control flow, as a tree of single-entry regions.
//!
//! Blocks are numbered in list order, so block `n` follows the `n`th marker. Each if and each loop is a region. A then
//! list is a further region inside its if, and so is a loop's body if a continue list follows it:
//!
//! ```text
//! b0                        the root
//! loop {                    +- loop
//!     b1                    |
//!     if c {                |  +- if  +- then list
//!         b2; break         |  |      +-
//!     } else {              |  |
//!         b3                |  +-
//!     }                     |
//!     b4                    +-
//! }
//! b5
//! ```
//!
//! # Invariants
//!
//! - A region is a run of consecutive blocks, and control enters it only at the first.
//! - Whatever runs after a region, inside its parent, comes through the block that follows it. That block is the
//!   region's *exit* [`Join`]. The only other joins are the headers of loops.
//!
//! So a block dominates every later one in the innermost region that holds it. Once that region has ended, the exit of
//! the outermost ended region is the last place where other paths may have joined. From b3 to b4 that is the end of the
//! if, and from b3 to b5 the end of the loop. SSA construction puts its phis there.
//!
//! # Beside `Dominance`
//!
//! [`Dominance`](super::Dominance) is exact, and is what the validator and SSA repair ask. SSA construction needs the
//! joins, which a dominator tree does not give without its frontiers. This tree is also cheaper. Over the benchmark's
//! large shaders, it is 4% of the instructions executed from SPIR-V to SSA form, and a `Cfg` with its `Dominance` would
//! add 14%.

use crate::{Body, Instr, Jump, Marker};

/// No block.
const NONE: u32 = u32::MAX;
/// The region of the whole body.
const ROOT: u32 = 0;

#[derive(Clone, Copy)]
struct Block {
    /// The innermost region that holds it.
    region: u32,
    reachable: bool,
    /// How a phi names it.
    edge: Instr,
    /// The next predecessor of the same join.
    sibling: u32,
}

/// The start of a block where edges may meet, with its predecessors.
#[derive(Clone, Copy)]
pub(crate) struct Join {
    pub(crate) marker: Instr,
    /// The head of the list of predecessors, which [`Block::sibling`] links.
    first: u32,
    /// The number of its predecessors, which is that of a phi's edges.
    pub(crate) count: u32,
    reachable_count: u32,
    last_reachable: u32,
}

impl Join {
    const EMPTY: Self =
        Self { marker: Instr::START, first: NONE, count: 0, reachable_count: 0, last_reachable: NONE };

    /// The one predecessor that control can come from, if there is just one.
    #[inline]
    pub(crate) fn only_predecessor(&self) -> Option<u32> {
        (self.reachable_count == 1).then_some(self.last_reachable)
    }
}

#[derive(Clone, Copy)]
struct Region {
    first_block: u32,
    /// [`NONE`] while the region is open.
    last_block: u32,
    parent: u32,
    /// A further ancestor, spaced as in Myers's skew-binary lists, so that a search upwards takes logarithmic time.
    shortcut: u32,
    depth: u32,
    /// The innermost loop around it, which may be itself, or [`ROOT`].
    enclosing_loop: u32,
    /// A loop's first block.
    header: Join,
    /// The block after the region.
    exit: Join,
}

/// The blocks and regions of a body. The default has no blocks at all.
#[derive(Default)]
pub(crate) struct RegionTree {
    blocks: Vec<Block>,
    regions: Vec<Region>,
}

impl RegionTree {
    /// The tree of a whole body, from all its markers in order, without its start and end.
    pub(crate) fn new(body: &Body, markers: &[Instr]) -> Self {
        let mut tree = Self::with_capacity(markers.len());
        for &marker in markers {
            tree.cross(body, marker);
        }
        tree
    }

    fn with_capacity(markers: usize) -> Self {
        // An if has three markers and two regions. A loop has the same, or one less of each.
        let regions = Vec::with_capacity(markers * 2 / 3 + 1);
        let mut tree = Self { blocks: Vec::with_capacity(markers + 1), regions };
        tree.regions.push(Region {
            first_block: 0,
            last_block: NONE,
            parent: ROOT,
            shortcut: ROOT,
            depth: 0,
            enclosing_loop: ROOT,
            header: Join::EMPTY,
            exit: Join::EMPTY,
        });
        tree.start_block(ROOT, true);
        tree
    }

    #[inline]
    fn start_block(&mut self, region: u32, reachable: bool) {
        self.blocks.push(Block { region, reachable, edge: Instr::END, sibling: NONE });
    }

    /// Ends the current block at a marker, and starts the next.
    fn cross(&mut self, body: &Body, marker: Instr) {
        let block = self.blocks.len() - 1;
        let edge = body.edge_before(marker);
        self.blocks[block].edge = edge;
        let Block { region, reachable, .. } = self.blocks[block];
        let falls_through = edge == marker;
        let innermost = self.region(region).enclosing_loop;
        match body.as_jump(edge) {
            Some(Jump::Break) => self.add_exit(innermost),
            // The region of a body that a continue list follows is opened just after that of its loop.
            Some(Jump::Continue) if innermost != region && self.has_continue_list(body, innermost) => {
                self.add_exit(innermost + 1);
            }
            Some(Jump::Continue) => self.add_entry(innermost),
            _ => {}
        }
        match body.as_marker(marker) {
            Some(Marker::If) => {
                let node = self.open(region);
                let then = self.open(node);
                // The block after the then list is the else list, which the condition's block enters.
                if falls_through {
                    self.add_exit(then);
                }
                self.start_block(then, reachable && falls_through);
            }
            Some(Marker::Loop) => {
                let node = self.open(region);
                let opened = &mut self.regions[node as usize];
                (opened.enclosing_loop, opened.header.marker) = (node, marker);
                if falls_through {
                    self.add_entry(node);
                }
                let list = if self.has_continue_list(body, node) { self.open(node) } else { node };
                self.start_block(list, reachable && falls_through);
            }
            // Each of the other markers closes the innermost region.
            kind => {
                match kind {
                    _ if !falls_through => {}
                    Some(Marker::Else) => self.add_exit(self.region(region).parent),
                    Some(Marker::EndLoop) => self.add_entry(region),
                    _ => self.add_exit(region),
                }
                let closed = &mut self.regions[region as usize];
                (closed.last_block, closed.exit.marker) = (block as u32, marker);
                let (parent, reachable) = (closed.parent, closed.exit.reachable_count > 0);
                self.start_block(parent, reachable);
            }
        }
    }

    fn has_continue_list(&self, body: &Body, node: u32) -> bool {
        body.as_loop(self.region(node).header.marker).is_some_and(|node| node.continuing.is_some())
    }

    #[inline]
    fn open(&mut self, parent: u32) -> u32 {
        let outer = self.region(parent);
        let far = self.region(outer.shortcut);
        let hops_are_equal = outer.depth - far.depth == far.depth - self.region(far.shortcut).depth;
        self.regions.push(Region {
            first_block: self.blocks.len() as u32,
            last_block: NONE,
            parent,
            shortcut: if hops_are_equal { far.shortcut } else { parent },
            depth: outer.depth + 1,
            enclosing_loop: outer.enclosing_loop,
            header: Join::EMPTY,
            exit: Join::EMPTY,
        });
        self.regions.len() as u32 - 1
    }

    /// Makes the current block a predecessor of the block after a region.
    #[inline]
    fn add_exit(&mut self, region: u32) {
        Self::add_last_block(&mut self.blocks, &mut self.regions[region as usize].exit);
    }

    /// Makes the current block a predecessor of a loop's header.
    #[inline]
    fn add_entry(&mut self, region: u32) {
        Self::add_last_block(&mut self.blocks, &mut self.regions[region as usize].header);
    }

    #[inline]
    fn add_last_block(blocks: &mut [Block], join: &mut Join) {
        let index = blocks.len() - 1;
        blocks[index].sibling = std::mem::replace(&mut join.first, index as u32);
        join.count += 1;
        if blocks[index].reachable {
            join.reachable_count += 1;
            join.last_reachable = index as u32;
        }
    }

    #[inline]
    fn region(&self, region: u32) -> &Region {
        &self.regions[region as usize]
    }

    #[inline]
    fn region_of(&self, block: u32) -> u32 {
        self.blocks[block as usize].region
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub(crate) fn is_reachable(&self, block: u32) -> bool {
        self.blocks[block as usize].reachable
    }

    /// The predecessors of a join, reachable or not, with their edges.
    pub(crate) fn predecessors(&self, join: &Join) -> impl Iterator<Item = (u32, Instr)> {
        let mut next = join.first;
        std::iter::from_fn(move || {
            let block = self.blocks.get(next as usize)?;
            Some((std::mem::replace(&mut next, block.sibling), block.edge))
        })
    }

    /// Every join that can have phis.
    pub(crate) fn joins(&self) -> impl Iterator<Item = &Join> {
        let joins = self.regions.iter().flat_map(|region| [&region.header, &region.exit]);
        joins.filter(|join| join.marker != Instr::START)
    }

    /// The outermost region that holds `block` and ends before `later`.
    #[inline]
    fn outermost_before(&self, block: u32, later: u32) -> Option<&Region> {
        let ended = |region| Some(self.region(region)).filter(|region| region.last_block < later);
        let mut region = ended(self.region_of(block))?;
        while let Some(outer) = ended(region.shortcut).or_else(|| ended(region.parent)) {
            region = outer;
        }
        Some(region)
    }

    /// The last join on the way from `block` to `later`. If there is none, every path to `later` comes through `block`.
    #[inline]
    pub(crate) fn last_join_between(&self, block: u32, later: u32) -> Option<&Join> {
        Some(&self.outermost_before(block, later)?.exit)
    }

    /// The header of the innermost loop around both `block` and `later`, if it is block `since` or a later one.
    #[inline]
    pub(crate) fn header_around(&self, block: u32, later: u32, since: u32) -> Option<&Join> {
        let recent_loop = |region| {
            let node = self.region(region).enclosing_loop;
            Some(self.region(node)).filter(|found| node != ROOT && found.first_block >= since)
        };
        recent_loop(self.region_of(block))?;
        let common =
            self.outermost_before(block, later).map_or(self.region_of(block), |region| region.parent);
        Some(&recent_loop(common)?.header)
    }
}
