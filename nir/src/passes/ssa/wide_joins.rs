//! Splitting the joins of loops that have many jumps into trees of narrow ones.
//!
//! A phi has an edge for each predecessor, so n values that leave a loop with n breaks need n² edges. Here each
//! group of jumps goes in a loop of one trip, and leaves the outer loop by one jump:
//!
//! ```text
//! loop {                       loop {
//!     if a { break }               flag = false
//!     x = ...                      loop {
//!     if b { break }                   if a { flag = true; break }
//!     ...                =>            x = ...
//! }                                    if b { flag = true; break }
//!                                      break
//!                                  }
//!                                  if flag { break }
//!                                  ...
//!                              }
//! ```
//!
//! The new jumps are grouped in turn, until no join is wide. A value then needs a phi only at the groups around its
//! definition, which makes O(n log n) edges. No code runs between a group's two jumps, so the same invocations still
//! run each instruction together.
//!
//! The flags cost a little at run time, so this is only done once the phis have turned out to be quadratic.

use std::collections::HashSet;

use super::demote;
use super::exit_flag::ExitFlag;
use crate::analysis::RegionTree;
use crate::{Builder, Cursor, Hint, Instr, Jump, Marker, Value};

/// A group ends with the first if that brings it to this many jumps.
const GROUP_SIZE: usize = 8;
/// The most edges that leave a group: those before its last if, those of that if's two lists, and the final break.
const WIDEST_JOIN: u32 = 3 * GROUP_SIZE as u32;

/// Whether [`split`] would change anything.
pub(super) fn exist(regions: &RegionTree) -> bool {
    regions.joins().any(|join| join.count > WIDEST_JOIN)
}

/// Splits all wide joins. The flags, and the phis that the wide joins had, are left as locals. The caller must repair SSA form.
///
/// Each round is linear, and divides the number of jumps to a join by at least half of [`GROUP_SIZE`].
pub(super) fn split(b: &mut Builder<'_>) {
    loop {
        let markers: Vec<Instr> = b.instrs().filter(|&instr| b.as_marker(instr).is_some()).collect();
        let regions = RegionTree::new(b, &markers);
        let wide_joins = regions.joins().filter(|join| join.count > WIDEST_JOIN);
        let wide: HashSet<Instr> =
            wide_joins.filter_map(|join| Some(b.as_loop(join.marker)?.start)).collect();
        if wide.is_empty() {
            return;
        }
        for join in regions.joins() {
            if b.as_loop(join.marker).is_some_and(|node| wide.contains(&node.start)) {
                demote::phis(b, &regions, join);
            }
        }
        group_jumps(b, &markers, &wide);
    }
}

/// Sibling nodes that are being gathered into a group.
#[derive(Clone, Copy)]
struct Group {
    /// The start of its first if.
    start: Instr,
    /// Where its jumps start in the list of all.
    first_jump: usize,
}

/// An if or a loop that the walk is in.
struct OpenConstruct {
    /// Where its jumps start in the list of all.
    first_jump: usize,
    /// Whether the innermost loop, which may be itself, has a wide join.
    in_wide_loop: bool,
    /// The group that is open in its current list.
    group: Option<Group>,
}

/// One round, for the loops that start at the markers in `wide`.
fn group_jumps(b: &mut Builder<'_>, markers: &[Instr], wide: &HashSet<Instr>) {
    // The jumps so far to the wide loops that are open.
    let mut jumps = Vec::new();
    let mut open: Vec<OpenConstruct> = Vec::new();
    for &marker in markers {
        let (edge, in_wide_loop) = (b.edge_before(marker), open.last().is_some_and(|node| node.in_wide_loop));
        if in_wide_loop && matches!(b.as_jump(edge), Some(Jump::Break | Jump::Continue)) {
            jumps.push(edge);
        }
        let opened = |in_wide_loop| OpenConstruct { first_jump: jumps.len(), in_wide_loop, group: None };
        match b.as_marker(marker) {
            Some(Marker::If) => open.push(opened(in_wide_loop)),
            Some(Marker::Loop) => open.push(opened(wide.contains(&marker))),
            Some(Marker::EndLoop) => jumps.truncate(open.pop().map_or(0, |node| node.first_jump)),
            Some(Marker::EndIf) => {
                let first_jump = open.pop().map(|node| node.first_jump).filter(|&first| first < jumps.len());
                if let (Some(first_jump), Some(node), Some(parent)) =
                    (first_jump, b.as_if(marker), open.last_mut())
                {
                    let group = *parent.group.get_or_insert(Group { start: node.start, first_jump });
                    if jumps.len() - group.first_jump >= GROUP_SIZE {
                        let grouped = jumps.split_off(group.first_jump);
                        jumps.extend(wrap(b, group.start, marker, &grouped));
                        parent.group = None;
                    }
                }
            }
            // A group cannot reach from one list into the next.
            _ => {
                if let Some(node) = open.last_mut() {
                    node.group = None;
                }
            }
        }
    }
}

/// Puts the nodes from `start` to the if that ends at `end` in a loop of one trip. Gives the jumps that follow it.
fn wrap(b: &mut Builder<'_>, start: Instr, end: Instr, jumps: &[Instr]) -> Vec<Instr> {
    let mut flags = Vec::new();
    for kind in [Jump::Break, Jump::Continue] {
        let of_kind: Vec<Instr> =
            jumps.iter().copied().filter(|&jump| b.as_jump(jump) == Some(kind)).collect();
        if of_kind.is_empty() {
            continue;
        }
        b.move_cursor(Cursor::BlockEnd(start));
        let flag = ExitFlag::new(b);
        for jump in of_kind {
            b.move_cursor(Cursor::Before(jump));
            flag.set(b);
            b.set_jump(jump, Jump::Break);
        }
        flags.push((kind, flag));
    }
    let last = b.phis_after(end).last().map_or(end, Value::instr);
    b.move_cursor(Cursor::Before(start));
    let node = b.push_loop();
    // Unwrapping the group would only trade it for nested ifs, with many more phis.
    b.set_hint(node.start, Hint::Avoid);
    b.move_here(start, last);
    b.jump(Jump::Break);
    b.pop_loop(node);
    flags.into_iter().map(|(kind, flag)| flag.jump_if_set(b, kind)).collect()
}
