//! The blocks of a body, numbered in order, and the regions that they lie in.
//!
//! Each construct is a region. A then list is a region inside its if, and a body that a continue list follows is
//! one inside its loop. So control enters a region only at its first block, and whatever runs after a region and
//! inside its parent comes through the block that follows it.

use crate::{Body, Instr, Jump, Marker};

const NONE: u32 = u32::MAX;
/// The region of the whole body.
const ROOT: u32 = 0;

#[derive(Clone, Copy)]
struct Block {
    region: u32,
    reachable: bool,
    /// How a phi names it.
    edge: Instr,
    /// The next predecessor of the same join.
    sibling: u32,
}

/// The start of a block, with its predecessors.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub(super) marker: Instr,
    first: u32,
    /// The number of its predecessors, which is that of a phi's edges.
    pub(super) count: u32,
    reachable_count: u32,
    last_reachable: u32,
}

impl Join {
    const EMPTY: Self =
        Self { marker: Instr::START, first: NONE, count: 0, reachable_count: 0, last_reachable: NONE };

    /// The one predecessor that control can come from, if there is just one.
    #[inline]
    pub(super) fn only_way_in(&self) -> Option<u32> {
        (self.reachable_count == 1).then_some(self.last_reachable)
    }
}

#[derive(Clone, Copy)]
struct Region {
    first_block: u32,
    last_block: u32,
    parent: u32,
    /// A further ancestor, chosen so that a search upwards takes logarithmic time.
    shortcut: u32,
    depth: u32,
    /// The innermost loop around it, which may be itself, or [`ROOT`].
    enclosing_loop: u32,
    /// A loop's first block.
    header: Join,
    /// The block after the region.
    exit: Join,
}

/// The control flow of a body. Block `n` lies after the `n`th marker.
#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<Block>,
    regions: Vec<Region>,
}

impl Flow {
    /// Takes all markers of the body in order, without its start and end.
    pub(super) fn new(body: &Body, markers: &[Instr]) -> Self {
        let mut flow = Self {
            blocks: Vec::with_capacity(markers.len() + 1),
            regions: Vec::with_capacity(markers.len() * 2 / 3 + 1),
        };
        flow.regions.push(Region {
            first_block: 0,
            last_block: NONE,
            parent: ROOT,
            shortcut: ROOT,
            depth: 0,
            enclosing_loop: ROOT,
            header: Join::EMPTY,
            exit: Join::EMPTY,
        });
        flow.start_block(ROOT, true);
        markers.iter().for_each(|&marker| flow.cross(body, marker));
        flow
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

    #[inline]
    fn add_exit(&mut self, region: u32) {
        Self::add_last_block(&mut self.blocks, &mut self.regions[region as usize].exit);
    }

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

    pub(super) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub(super) fn is_reachable(&self, block: u32) -> bool {
        self.blocks[block as usize].reachable
    }

    /// The predecessors of a join, reachable or not, with their edges.
    pub(super) fn predecessors(&self, join: &Join) -> impl Iterator<Item = (u32, Instr)> {
        let mut next = join.first;
        std::iter::from_fn(move || {
            let block = self.blocks.get(next as usize)?;
            Some((std::mem::replace(&mut next, block.sibling), block.edge))
        })
    }

    /// Every join that can have phis.
    pub(super) fn joins(&self) -> impl Iterator<Item = &Join> {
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

    /// The last place on the way from `block` to `later` where other paths may join. If there is none, `block`
    /// dominates `later`.
    #[inline]
    pub(super) fn last_join_between(&self, block: u32, later: u32) -> Option<&Join> {
        Some(&self.outermost_before(block, later)?.exit)
    }

    /// The header of the innermost loop around both `block` and `later`, if it is block `since` or a later one.
    #[inline]
    pub(super) fn header_around(&self, block: u32, later: u32, since: u32) -> Option<&Join> {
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
