//! Which values dominate the code that is being translated.
//!
//! Each function and each block opens a region, to which the values defined in it belong. Closing a construct hides
//! the regions that control can bypass. Using a hidden value is no error: it only means that the function needs
//! [`repair`](super::repair), which most therefore never pay for.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

/// A region's number. They count up in the order of translation, and 0 is none.
pub(crate) type Region = u32;
pub(super) const NEVER: Region = Region::MAX;

pub(crate) struct Visibility<'a> {
    /// For each region, the first one that it does not dominate, or [`NEVER`] while it is visible.
    hidden_from: BumpVec<'a, Region>,
    /// The visible regions, in order.
    path: BumpVec<'a, Region>,
    pub(crate) current: Region,
    /// The region of the function's parameters and constants, which is its first.
    pub(crate) function: Region,
    /// Whether this function uses a value that is hidden.
    pub(crate) needs_repair: bool,
}

impl<'a> Visibility<'a> {
    #[inline(always)]
    pub(super) fn new(arena: &'a Bump) -> Self {
        let (mut hidden_from, path) =
            (BumpVec::with_capacity_in(16, arena), BumpVec::with_capacity_in(16, arena));
        hidden_from.push(0);
        Self { hidden_from, path, current: 0, function: NEVER, needs_repair: false }
    }

    /// Whether a region dominates the current one. Any other number is not visible.
    #[inline(always)]
    pub(crate) fn sees(&self, region: Region) -> bool {
        self.hidden_from.get(region as usize) == Some(&NEVER)
    }

    /// Whether a region dominated another one when that was current.
    pub(super) fn saw(&self, region: Region, from: Region) -> bool {
        region <= from && self.hidden_from.get(region as usize).is_some_and(|&hidden| hidden > from)
    }

    /// Notes a use of a value of a region that may be hidden. Returns whether the region is of this function.
    #[inline]
    pub(crate) fn admit(&mut self, region: Region) -> bool {
        self.needs_repair |= !self.sees(region);
        region >= self.function
    }

    #[inline]
    pub(super) fn reserve(&mut self, blocks: usize) {
        self.hidden_from.reserve(blocks + 1);
        self.path.reserve(blocks + 1);
    }

    #[inline]
    pub(super) fn start_function(&mut self) {
        self.hide_after(0);
        self.start_region();
        (self.function, self.needs_repair) = (self.current, false);
    }

    #[inline(always)]
    pub(super) fn start_region(&mut self) {
        self.current = self.hidden_from.len() as Region;
        self.hidden_from.push(NEVER);
        self.path.push(self.current);
    }

    #[inline]
    pub(super) fn hide_after(&mut self, last_kept: Region) {
        let next = self.hidden_from.len() as Region;
        while let Some(&region) = self.path.last().filter(|&&region| region > last_kept) {
            self.hidden_from[region as usize] = next;
            self.path.pop();
        }
    }
}
