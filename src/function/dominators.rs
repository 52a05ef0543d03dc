//! Tracks which code dominates the cursor, while structured control flow is emitted from top to bottom.
//!
//! Each block opens a *region*. The regions that dominate the current one form a path in the dominator tree, which is
//! kept as a stack. Closing a construct pops the regions that control can bypass, and those are then *hidden*:
//!
//! ```text
//! region 1: a = ...      path 1
//! if {   region 2: b = ...  path 1 2
//! } else { region 3         path 1 3      2 is hidden
//! }
//! region 4: a + b        path 1 4      3 is hidden, and the use of b is not dominated
//! ```
//!
//! The answer is conservative: a region that dominates after all may be hidden, which costs a needless local in the
//! [repair](crate::flow) and never changes a result. A region on the path always dominates.
//!
//! This is the frontend's only notion of dominance. It does not use [`nir::analysis::Dominance`], which needs a
//! finished body, while this answers for each operand in one load. Building that analysis for each function, even
//! without any query, would add 11% to the instructions that translating small shaders takes, and 21% for large
//! ones.

use bumpalo::Bump;

use crate::arena::ArenaVec;
use crate::module::Region;

/// In `hidden_from`, marks a region that is on the path.
const NOT_HIDDEN: Region = Region::MAX;

pub(crate) struct Dominators<'a> {
    /// For each region, the first later region that it does not dominate, or [`NOT_HIDDEN`].
    hidden_from: ArenaVec<'a, Region>,
    /// The regions that dominate the cursor, outermost first.
    path: ArenaVec<'a, Region>,
    current: Region,
}

impl<'a> Dominators<'a> {
    /// As the argument of [`hide_after`](Self::hide_after), hides nothing.
    pub(crate) const KEEP_ALL: Region = Region::MAX;

    #[inline]
    pub(crate) fn new(arena: &'a Bump) -> Self {
        const TYPICAL_REGIONS: usize = 16;
        let mut hidden_from = ArenaVec::with_capacity_in(TYPICAL_REGIONS, arena);
        // Region 0 stands for no region, and dominates nothing.
        hidden_from.push(0);
        Self { hidden_from, path: ArenaVec::with_capacity_in(TYPICAL_REGIONS, arena), current: 0 }
    }

    /// Hides every region, and moves the tables out for the next function. The numbering goes on, because the
    /// module's ids still name the regions of this one.
    pub(super) fn take_closed(&mut self) -> Self {
        self.hide_after(0);
        let take =
            |table: &mut ArenaVec<'a, Region>| std::mem::replace(table, ArenaVec::new_in(table.bump()));
        Self { hidden_from: take(&mut self.hidden_from), path: take(&mut self.path), current: 0 }
    }

    /// Makes room for more regions at once, since the arena cannot reuse what a growing vector leaves behind.
    pub(crate) fn reserve(&mut self, regions: usize) {
        self.hidden_from.reserve(regions);
        self.path.reserve(regions);
    }

    pub(crate) fn current(&self) -> Region {
        self.current
    }

    /// Whether a region dominates the cursor. A number that is no region does not.
    pub(crate) fn dominates(&self, region: Region) -> bool {
        self.hidden_from.get(region as usize) == Some(&NOT_HIDDEN)
    }

    /// Whether `region` dominated the cursor when `earlier` was the current region.
    pub(crate) fn dominated(&self, region: Region, earlier: Region) -> bool {
        region <= earlier && self.hidden_from.get(region as usize).is_some_and(|&hidden| hidden > earlier)
    }

    /// Opens a region that everything on the path dominates.
    pub(crate) fn start_region(&mut self) -> Region {
        self.current = self.hidden_from.len() as Region;
        self.hidden_from.push(NOT_HIDDEN);
        self.path.push(self.current);
        self.current
    }

    /// Takes the regions after `last_kept` off the path.
    pub(crate) fn hide_after(&mut self, last_kept: Region) {
        let next = self.hidden_from.len() as Region;
        while let Some(&region) = self.path.last().filter(|&&region| region > last_kept) {
            self.hidden_from[region as usize] = next;
            self.path.pop();
        }
    }
}
