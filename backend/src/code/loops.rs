//! Loops.
//!
//! A continue list may break, return or halt anywhere, but SPIR-V lets only the branch back to the header
//! leave the loop, and every block of the list must lead there. A loop whose list does more is rotated: the list
//! runs at the start of the next iteration.
//!
//! ```text
//! loop { body } continue { list }    becomes    loop { if (!first) { list } body }
//! ```

use std::collections::HashMap;

use nir::{BaseType, Body, If, Instr, InstrKind, Jump, Loop, Marker};
use spirv::Op;

use super::flow::{Join, misplaced};
use super::{Emitter, Typed};
use crate::Result;
use crate::module::Id;

/// How a loop gets from its continue list back to its start.
#[derive(Clone, Copy)]
enum Latch {
    /// The list runs to its end.
    Plain,
    /// The list ends in this if, which holds nothing but this break.
    Tested(If, Instr),
    Rotated,
}

/// The latch of each loop with a continue list, by the loop's first marker.
pub(super) struct Latches(HashMap<Instr, Latch>);

impl Latches {
    pub(super) fn new(body: &Body) -> Self {
        let mut latches = HashMap::new();
        // Counts since the function's start, and for each open loop since its own start. A dead end is where a
        // block may have no successor: a return, or a merge block that nothing reaches.
        let (mut dead_ends, mut breaks) = (0, Vec::new());
        let mut at_continuing = Vec::new();
        let follows_jump = |marker| body.as_jump(body.prev(marker)).is_some();
        for instr in body.instrs() {
            match body.kind(instr) {
                InstrKind::Jump(Jump::Return | Jump::Halt) => dead_ends += 1,
                InstrKind::Jump(Jump::Break) => breaks.last_mut().into_iter().for_each(|count| *count += 1),
                InstrKind::Marker(Marker::EndIf) if follows_jump(instr) => {
                    dead_ends +=
                        usize::from(body.as_if(instr).is_some_and(|node| follows_jump(node.else_marker())));
                }
                InstrKind::Marker(Marker::Loop) => breaks.push(0),
                InstrKind::Marker(Marker::Continuing) => {
                    at_continuing.extend(breaks.last().map(|own| dead_ends + own))
                }
                InstrKind::Marker(Marker::EndLoop) => {
                    let own_breaks = breaks.pop().unwrap_or(0);
                    let exits = dead_ends + own_breaks;
                    dead_ends += usize::from(own_breaks == 0);
                    let Some(node) = body.as_loop(instr).filter(|node| node.continuing().is_some()) else {
                        continue;
                    };
                    let latch = match exits - at_continuing.pop().unwrap_or(exits) {
                        0 => Latch::Plain,
                        1 => exit_test(body, node).unwrap_or(Latch::Rotated),
                        _ => Latch::Rotated,
                    };
                    dead_ends += usize::from(matches!(latch, Latch::Rotated));
                    latches.insert(node.start(), latch);
                }
                _ => {}
            }
        }
        Self(latches)
    }
}

/// Finds `if (condition) break;`, or its opposite, at the very end of a loop.
fn exit_test(body: &Body, node: Loop) -> Option<Latch> {
    let test = body.as_if(body.prev(node.end()))?;
    let mut inside =
        body.instrs_between(test.start(), test.end()).filter(|&instr| instr != test.else_marker());
    let jump = inside.next().filter(|&only| body.as_jump(only) == Some(Jump::Break))?;
    inside.next().is_none().then_some(Latch::Tested(test, jump))
}

/// A loop that the walk is inside.
pub(super) struct OpenLoop {
    node: Loop,
    kind: Latch,
    header: Id,
    /// The block with the IR's first phis: the header, or in a rotated loop the start of the body.
    start: Join,
    /// The continue target. Without a continue list, it merges what the back edges carry to `start`.
    pub(super) latch: Join,
    pub(super) exit: Join,
    /// For each phi of `start`, where its back edge's operands go in the code.
    back_edges: Vec<usize>,
    /// The block in which a rotated loop's continue list starts.
    list: Id,
}

impl Emitter<'_, '_> {
    /// Whether an if is left to the branch that closes its loop.
    pub(super) fn is_exit_test(&self, node: If) -> bool {
        matches!(self.flow.loops.last(), Some(OpenLoop { kind: Latch::Tested(test, _), .. }) if *test == node)
    }

    pub(super) fn open_loop(&mut self, node: Loop) -> Result<()> {
        let [header, list] = self.new_labels();
        let mut open = OpenLoop {
            node,
            kind: self.flow.latches.0.get(&node.start()).copied().unwrap_or(Latch::Plain),
            header,
            start: self.join_after(node.start()),
            latch: self.join_after(node.continuing().unwrap_or(node.start())),
            exit: self.join_after(node.end()),
            back_edges: Vec::new(),
            list,
        };
        let before = self.flow.block.ok_or_else(misplaced)?;
        let first_values = self.carry(&mut open.start, node.start())?;
        if node.continuing().is_none() {
            open.latch.phis.clone_from(&open.start.phis);
        }
        match open.kind {
            Latch::Rotated => self.write_rotated_header(&open, before, &first_values)?,
            _ => self.write_header(&mut open, before, first_values)?,
        }
        self.flow.loops.push(open);
        Ok(())
    }

    fn write_header(&mut self, open: &mut OpenLoop, before: Id, first_values: Vec<Id>) -> Result<()> {
        /// The words of a label, and of a phi with two edges.
        const WORDS: (usize, usize) = (2, 7);
        self.terminate(Op::Branch, &[open.header]);
        // The back edge is not written yet, so the first edge holds its place.
        open.start.label = open.header;
        open.start.arrivals = vec![(before, first_values); 2];
        let first_phi = self.code.position() + WORDS.0;
        let results = self.merge(&open.start)?;
        open.back_edges = (1..=results.len()).map(|count| first_phi + count * WORDS.1 - 2).collect();
        self.start_loop_body(open);
        self.define_phis(&open.start, results)
    }

    fn start_loop_body(&mut self, open: &OpenLoop) {
        let [body] = self.new_labels();
        self.effect(Op::LoopMerge, &[open.exit.label, open.latch.label, 0]);
        self.terminate(Op::Branch, &[body]);
        self.start_block(body);
    }

    fn write_rotated_header(&mut self, open: &OpenLoop, before: Id, first_values: &[Id]) -> Result<()> {
        self.flow.rotated += 1;
        self.assign_phis(&open.start, first_values)?;
        self.terminate(Op::Branch, &[open.header]);
        self.start_block(open.header);
        let [no, yes] = [0, 1].map(|bit| self.decls.scalar(BaseType::Bool, bit));
        let is_first = self.compute(Op::Phi, BaseType::Bool, 1, &[yes, before, no, open.latch.label]);
        self.start_loop_body(open);
        self.effect(Op::SelectionMerge, &[open.start.label, 0]);
        self.terminate(Op::BranchConditional, &[is_first.id, open.start.label, open.list]);
        self.start_block(open.start.label);
        Ok(())
    }

    /// Sets the locals that stand for the first phis of a rotated loop.
    fn assign_phis(&mut self, start: &Join, ids: &[Id]) -> Result<()> {
        start.phis.iter().zip(ids).try_for_each(|(&(phi, base), &id)| {
            self.define(phi, Typed::new(id, self.body.shape(phi), base.ok_or_else(misplaced)?))
        })
    }

    pub(super) fn start_continue_list(&mut self, edge: Instr) -> Result<()> {
        let mut open = self.flow.loops.pop().ok_or_else(misplaced)?;
        self.branch(&mut open.latch, edge)?;
        let results = self.merge(&open.latch)?;
        self.define_phis(&open.latch, results)?;
        let is_reached = !open.latch.arrivals.is_empty();
        if let Latch::Rotated = open.kind {
            self.terminate(Op::Branch, &[open.header]);
            self.start_block(open.list);
            if !is_reached {
                self.terminate(Op::Unreachable, &[]);
            }
        } else if !is_reached {
            self.leave_unreached_latch(&mut open)?;
        }
        self.flow.loops.push(open);
        Ok(())
    }

    /// SPIR-V wants a back edge even where nothing can take it.
    fn leave_unreached_latch(&mut self, open: &mut OpenLoop) -> Result<()> {
        let mut undefined = Vec::new();
        for &(phi, base) in &open.start.phis {
            let ty = self.value_type(self.body.shape(phi), base.ok_or_else(misplaced)?)?;
            undefined.push(self.decls.module.constant(Op::Undef, ty, &[]));
        }
        self.complete_header(open, &undefined);
        self.terminate(Op::Branch, &[open.header]);
        Ok(())
    }

    /// Tells the header's phis what the current block carries back to them.
    fn complete_header(&mut self, open: &OpenLoop, ids: &[Id]) {
        let Some(from) = self.flow.block else { return };
        open.back_edges.iter().zip(ids).for_each(|(&position, &id)| self.code.patch(position, &[id, from]));
    }

    pub(super) fn close_loop(&mut self, edge: Instr) -> Result<()> {
        let mut open = self.flow.loops.pop().ok_or_else(misplaced)?;
        if open.node.continuing().is_none() {
            self.branch(&mut open.latch, edge)?;
            let ids: Vec<Id> = self.merge(&open.latch)?.iter().map(|result| result.id).collect();
            self.complete_header(&open, &ids);
            self.terminate(Op::Branch, &[open.header]);
        } else if self.is_reachable() {
            self.end_continue_list(&mut open, edge)?;
        }
        self.flow.rotated -= usize::from(matches!(open.kind, Latch::Rotated));
        self.enter(&open.exit)
    }

    fn end_continue_list(&mut self, open: &mut OpenLoop, edge: Instr) -> Result<()> {
        let ids = self.carry(&mut open.start, edge)?;
        match open.kind {
            Latch::Plain => {
                self.complete_header(open, &ids);
                self.terminate(Op::Branch, &[open.header]);
            }
            Latch::Tested(test, jump) => {
                self.complete_header(open, &ids);
                self.arrive(&mut open.exit, jump)?;
                let mut operands = [self.get_uint(self.body.condition(test)), open.exit.label, open.header];
                if self.body.prev(jump) == test.else_marker() {
                    operands.swap(1, 2);
                }
                self.terminate(Op::BranchConditional, &operands);
            }
            Latch::Rotated => {
                self.assign_phis(&open.start, &ids)?;
                self.terminate(Op::Branch, &[open.start.label]);
            }
        }
        Ok(())
    }
}
