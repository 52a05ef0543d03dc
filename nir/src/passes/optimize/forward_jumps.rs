//! Turning the jumps to the end of a list into ifs, as `nir_lower_returns` does for returns.
//!
//! Those are the continues of a loop, or the breaks of a loop of one trip. What a jump skips moves into the other list of
//! its if. Where the jump lies deeper, a flag guards it instead:
//!
//! ```text
//! if a { continue }                  if a {} else {
//! if b {                                 if b {
//!     if c { continue }       =>             if c { flag = true } else { X }
//!     X                                  }
//! }                                      if flag {} else { Y }
//! Y                                  }
//! ```
//!
//! The same invocations run each instruction together as before. Each jump nests the code at most as many levels
//! deeper as it has ifs around it, and the walk goes backwards, so that each move takes constant time.

use crate::passes::phis;
use crate::passes::ssa::demote;
use crate::passes::ssa::exit_flag::ExitFlag;
use crate::{Builder, Cursor, If, Instr, Jump, Marker};

/// Whether control that enters a list leaves it by one of the jumps.
#[derive(Clone, Copy, PartialEq)]
enum Jumps {
    Never,
    Sometimes,
    Always,
}

/// A list that the walk is in.
#[derive(Clone, Copy)]
struct List {
    end: Instr,
    /// What holds for the part that the walk has passed.
    jumps: Jumps,
    /// In a then list, what holds for its else list.
    in_else: Jumps,
}

/// Removes the jumps of one kind between two markers, but for those of inner loops. Control then runs into `end`.
///
/// The phis after `target`, where the jumps went, become locals. The caller repairs SSA form and promotes the locals.
pub(super) fn remove(b: &mut Builder<'_>, kind: Jump, [start, end]: [Instr; 2], target: Instr) {
    demote::phis_after(b, target, |_| true);
    let (mut remover, mut jumps) = (Remover { start, flag: None }, Vec::new());
    let (mut list, mut outer) = (List { end, jumps: Jumps::Never, in_else: Jumps::Never }, Vec::new());
    let mut instr = b.prev(end);
    while instr != start {
        match (b.as_marker(instr), b.as_if(instr)) {
            (Some(Marker::EndLoop), _) => instr = b.as_loop(instr).map_or(instr, |inner| inner.start),
            (Some(Marker::EndIf), _) => {
                outer.push(list);
                list = List { end: instr, jumps: Jumps::Never, in_else: Jumps::Never };
            }
            (Some(Marker::Else), _) => list = List { end: instr, jumps: Jumps::Never, in_else: list.jumps },
            (Some(Marker::If), Some(node)) => {
                let lists = [list.jumps, list.in_else];
                list = outer.pop().unwrap_or(list);
                list.jumps = remover.skip_the_rest(b, node, lists, list);
            }
            _ if b.as_jump(instr) == Some(kind) => {
                keep_unreachable(b, instr, list.end);
                jumps.push(instr);
                list.jumps = Jumps::Always;
            }
            _ => {}
        }
        instr = b.prev(instr);
    }
    for jump in jumps {
        if let Some(flag) = remover.flag {
            b.move_cursor(Cursor::Before(jump));
            flag.set(b);
        }
        b.remove(jump);
    }
}

/// Puts the constructs that follow a jump in its list under an if that never runs them.
fn keep_unreachable(b: &mut Builder<'_>, jump: Instr, end: Instr) {
    let (first, last) = (b.next(jump), b.prev(end));
    if first != end {
        let never = b.at_start(|b| b.imm_bool(false));
        b.move_cursor(Cursor::Before(first));
        b.push_if(never);
        b.move_here(first, last);
    }
}

struct Remover {
    start: Instr,
    flag: Option<ExitFlag>,
}

impl Remover {
    /// Makes the jumps in an if's two lists skip the rest of the list around it. Returns what holds from the if on.
    fn skip_the_rest(&mut self, b: &mut Builder<'_>, node: If, lists: [Jumps; 2], rest: List) -> Jumps {
        let going_on = match lists {
            [Jumps::Never, Jumps::Never] => return rest.jumps,
            [Jumps::Always, Jumps::Never] => Some(node.end),
            [Jumps::Never, Jumps::Always] => Some(node.else_marker),
            _ => None,
        };
        let going_on = going_on.filter(|&end| b.edge_before(end) == end);
        if let Some(edge) = going_on {
            phis::take_edge(b, node.end, edge);
        }
        b.set_cursor(Cursor::After(node.end));
        let (first, last) = (b.before, b.prev(rest.end));
        if first != rest.end {
            let place = going_on.unwrap_or_else(|| self.flag(b).push_if_set(b).end);
            b.move_cursor(Cursor::Before(place));
            b.move_here(first, last);
        }
        if rest.jumps == Jumps::Always || lists == [Jumps::Always; 2] {
            Jumps::Always
        } else {
            Jumps::Sometimes
        }
    }

    fn flag(&mut self, b: &mut Builder<'_>) -> ExitFlag {
        *self.flag.get_or_insert_with(|| {
            let cursor = b.cursor();
            b.move_cursor(Cursor::After(self.start));
            let flag = ExitFlag::new(b);
            b.move_cursor(cursor);
            flag
        })
    }
}
