//! Listing the loops of a body with their jumps, for the passes that unroll, unwrap or restructure them.

use crate::{Body, If, Instr, Jump, Loop, Marker};

/// Passes that nest code in new ifs stop at this depth, so that a back end's own limit is not reached through them.
const MAX_NESTING: usize = 128;

/// A jump out of a loop.
#[derive(Clone, Copy)]
pub(super) struct Break {
    pub(super) jump: Instr,
    pub(super) in_continue_list: bool,
    /// Whether a continue may pass it by.
    pub(super) may_be_skipped: bool,
    /// How many ifs lie between it and its loop.
    depth: u32,
}

impl Break {
    /// If the break ends a list of an if that stands directly in the loop: that if, and whether it is the then list.
    pub(super) fn guard(&self, body: &Body) -> Option<(If, bool)> {
        let marker = body.next(self.jump);
        let node = body.as_if(marker).filter(|node| self.depth == 1 && node.start != marker)?;
        Some((node, marker == node.else_marker))
    }
}

pub(super) struct LoopSummary {
    pub(super) node: Loop,
    pub(super) breaks: Vec<Break>,
    pub(super) continues: Vec<Instr>,
    /// The instructions inside, those of inner loops too.
    pub(super) size: usize,
    /// How many of the summaries just before this one are of loops inside it.
    pub(super) inner_loops: usize,
    /// The most ifs and loops around any instruction inside, counted from the top of the function.
    deepest: usize,
}

impl LoopSummary {
    /// Whether the code inside may be nested this many levels deeper.
    pub(super) fn may_nest(&self, levels: usize) -> bool {
        levels == 0 || self.deepest + levels <= MAX_NESTING
    }
}

/// All loops, in the order in which they end. One walk.
pub(super) fn summarize(body: &Body) -> Vec<LoopSummary> {
    // While a loop is open, `size` and `inner_loops` hold the counts at its start. Beside it is what a break at the
    // current position would be.
    let (mut done, mut open, mut nesting) = (Vec::new(), Vec::<(LoopSummary, Break)>::new(), 0);
    for (position, (instr, _)) in body.ordered().enumerate().filter(|(_, (_, this))| this.is_flow()) {
        let marker = body.as_marker(instr);
        nesting += usize::from(matches!(marker, Some(Marker::If | Marker::Loop)));
        nesting -= usize::from(matches!(marker, Some(Marker::EndIf | Marker::EndLoop)));
        match (marker, body.as_jump(instr), open.last_mut()) {
            (Some(Marker::Loop), ..) => open.extend(body.as_loop(instr).map(|node| {
                let (breaks, continues, inner_loops) = (Vec::new(), Vec::new(), done.len());
                (
                    LoopSummary { node, breaks, continues, size: position, inner_loops, deepest: nesting },
                    Break { jump: instr, in_continue_list: false, may_be_skipped: false, depth: 0 },
                )
            })),
            (Some(Marker::EndLoop), ..) => {
                let Some((start, _)) = open.pop() else { continue };
                if let Some((outer, _)) = open.last_mut() {
                    outer.deepest = outer.deepest.max(start.deepest);
                }
                let (size, inner_loops) = (position - start.size, done.len() - start.inner_loops);
                done.push(LoopSummary { size, inner_loops, ..start });
            }
            (Some(Marker::If), _, Some((summary, here))) => {
                (summary.deepest, here.depth) = (summary.deepest.max(nesting), here.depth + 1);
            }
            (Some(Marker::Continuing), _, Some((_, here))) => {
                (here.in_continue_list, here.may_be_skipped) = (true, false);
            }
            (Some(Marker::EndIf), _, Some((_, here))) => here.depth -= 1,
            (_, Some(Jump::Break), Some((summary, here))) => {
                summary.breaks.push(Break { jump: instr, ..*here })
            }
            (_, Some(Jump::Continue), Some((summary, here))) => {
                summary.continues.push(instr);
                here.may_be_skipped = true;
            }
            _ => {}
        }
    }
    done
}
