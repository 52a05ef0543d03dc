//! Listing the loops of a body with their jumps, for the passes that unroll, unwrap or restructure them.

use crate::code::Class;
use crate::{Body, If, Instr, Jump, Loop, Marker};

/// A jump out of a loop.
#[derive(Clone, Copy)]
pub(super) struct Break {
    pub(super) jump: Instr,
    pub(super) in_continue_list: bool,
    /// How many ifs lie between it and its loop.
    depth: u32,
}

impl Break {
    pub(super) fn is_unconditional(&self) -> bool {
        self.depth == 0
    }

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
}

/// All loops, in the order in which they end. One walk.
pub(super) fn summarize(body: &Body) -> Vec<LoopSummary> {
    // While a loop is open, `size` and `inner_loops` hold the counts at its start. Beside it is what a break at the
    // current position would be.
    let (mut done, mut open) = (Vec::new(), Vec::<(LoopSummary, Break)>::new());
    for (position, instr) in body.instrs().enumerate() {
        if !matches!(body.at(instr).class(), Class::Marker | Class::Jump) {
            continue;
        }
        match (body.as_marker(instr), body.as_jump(instr), open.last_mut()) {
            (Some(Marker::Loop), ..) => open.extend(body.as_loop(instr).map(|node| {
                (
                    LoopSummary {
                        node,
                        breaks: Vec::new(),
                        continues: Vec::new(),
                        size: position,
                        inner_loops: done.len(),
                    },
                    Break { jump: instr, in_continue_list: false, depth: 0 },
                )
            })),
            (Some(Marker::EndLoop), ..) => {
                let count = done.len();
                done.extend(open.pop().map(|(start, _)| LoopSummary {
                    size: position - start.size,
                    inner_loops: count - start.inner_loops,
                    ..start
                }));
            }
            (Some(Marker::If), _, Some((_, here))) => here.depth += 1,
            (Some(Marker::Continuing), _, Some((_, here))) => here.in_continue_list = true,
            (Some(Marker::EndIf), _, Some((_, here))) => here.depth -= 1,
            (_, Some(Jump::Break), Some((summary, here))) => {
                summary.breaks.push(Break { jump: instr, ..*here })
            }
            (_, Some(Jump::Continue), Some((summary, _))) => summary.continues.push(instr),
            _ => {}
        }
    }
    done
}
