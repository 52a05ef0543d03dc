//! Loops.
//!
//! An IR loop becomes a header, a body, a continue target (the latch) and a merge block (the exit). The IR lets a
//! continue list break, return or halt anywhere. SPIR-V is stricter: every block of a continue construct must lead to
//! the back edge, and only that branch may leave the loop. So a list fits if it has no way out, or if its only one is
//! an *exit test* at its very end, which becomes the conditional back edge:
//!
//! ```text
//! loop { body } continue { list; if c { break } }    becomes    body; list; OpBranchConditional c exit header
//! ```
//!
//! If any list of a shader does not fit, `prepare` first runs the IR's `remove-continue-lists` pass.

use std::collections::HashMap;

use nir::{Body, If, Instr, InstrKind, Jump, Loop, Marker};
use spirv::Op;

use super::Emitter;
use super::flow::{Join, misplaced};
use crate::Result;
use crate::module::Id;

/// An if at the very end of a continue list that holds nothing but a break.
#[derive(Clone, Copy)]
pub(super) struct ExitTest {
    node: If,
    jump: Instr,
}

/// The exit test of each loop that has one, by the loop's first marker.
pub(super) type ExitTests = HashMap<Instr, ExitTest>;

/// Whether SPIR-V can express every continue list of a function.
pub(crate) fn continue_lists_fit(body: &Body) -> bool {
    find_exit_tests(body).is_some()
}

/// Finds the exit tests of a function, or returns `None` if a continue list has another way out.
///
/// A way out is a break from the list's own loop, or a *dead end*: a block without a successor, which is a return, a
/// halt or a merge block that nothing reaches. One pass counts both, and compares the counts at the two ends of a list.
pub(super) fn find_exit_tests(body: &Body) -> Option<ExitTests> {
    let mut tests = ExitTests::new();
    let mut dead_ends = 0;
    // For each open loop, its breaks so far.
    let mut breaks = Vec::new();
    // For each open continue list, the sum of both counts at its start.
    let mut at_continuing = Vec::new();
    let follows_jump = |marker| body.as_jump(body.prev(marker)).is_some();
    for instr in body.instrs() {
        match body.kind(instr) {
            InstrKind::Jump(Jump::Return | Jump::Halt) => dead_ends += 1,
            InstrKind::Jump(Jump::Break) => *breaks.last_mut()? += 1,
            // Both arms jump, so nothing reaches the merge block.
            InstrKind::Marker(Marker::EndIf)
                if follows_jump(instr) && follows_jump(body.as_if(instr)?.else_marker()) =>
            {
                dead_ends += 1
            }
            InstrKind::Marker(Marker::Loop) => breaks.push(0),
            InstrKind::Marker(Marker::Continuing) => at_continuing.push(dead_ends + breaks.last()?),
            InstrKind::Marker(Marker::EndLoop) => {
                let (node, own_breaks): (Loop, usize) = (body.as_loop(instr)?, breaks.pop()?);
                if node.continuing().is_some() {
                    let ways_out = dead_ends + own_breaks - at_continuing.pop()?;
                    if ways_out > 0 {
                        tests.insert(node.start(), exit_test(body, node).filter(|_| ways_out == 1)?);
                    }
                }
                // Nothing reaches the merge block of an endless loop.
                dead_ends += usize::from(own_breaks == 0);
            }
            _ => {}
        }
    }
    Some(tests)
}

/// Finds `if (condition) break;`, or its opposite, at the very end of a loop.
fn exit_test(body: &Body, looped: Loop) -> Option<ExitTest> {
    let node = body.as_if(body.prev(looped.end()))?;
    let mut inside =
        body.instrs_between(node.start(), node.end()).filter(|&instr| instr != node.else_marker());
    let jump = inside.next().filter(|&only| body.as_jump(only) == Some(Jump::Break))?;
    inside.next().is_none().then_some(ExitTest { node, jump })
}

/// A loop that is being written.
pub(super) struct OpenLoop {
    node: Loop,
    test: Option<ExitTest>,
    header: Join,
    /// The continue target. Without a continue list, it merges what the IR's back edges carry to the header.
    pub(super) latch: Join,
    pub(super) exit: Join,
    /// For each phi of the header, the position in the code of its back edge's value and label.
    back_edges: Vec<usize>,
}

impl Emitter<'_, '_> {
    /// Whether an if is the current loop's exit test, which the back edge stands for.
    pub(super) fn is_exit_test(&self, node: If) -> bool {
        self.flow.loops.last().and_then(|open| open.test).is_some_and(|test| test.node == node)
    }

    pub(super) fn open_loop(&mut self, node: Loop) -> Result<()> {
        let header = self.join_after(node.start());
        let mut open = OpenLoop {
            node,
            test: self.flow.exit_tests.get(&node.start()).copied(),
            header,
            latch: self.join_after(node.continuing().unwrap_or(node.start())),
            exit: self.join_after(node.end()),
            back_edges: Vec::new(),
        };
        let before = self.flow.block.ok_or_else(misplaced)?;
        let first_values = self.carry(&mut open.header, node.start())?;
        if node.continuing().is_none() {
            // The latch's phis must have the types that the entry edge has just given the header's.
            open.latch.phis.clone_from(&open.header.phis);
        }
        self.write_header(&mut open, before, first_values)?;
        self.flow.loops.push(open);
        Ok(())
    }

    /// Writes the header, and starts the body. `before` is the block that enters the loop with `first_values`.
    fn write_header(&mut self, open: &mut OpenLoop, before: Id, first_values: Vec<Id>) -> Result<()> {
        const LABEL_WORDS: usize = 2;
        /// A value and a label.
        const EDGE_WORDS: usize = 2;
        /// The opcode, the type, the result and two edges.
        const PHI_WORDS: usize = 3 + 2 * EDGE_WORDS;
        self.terminate(Op::Branch, &[open.header.label]);
        // The back edge is not known yet, so a copy of the entry edge holds its place until `complete_header`.
        open.header.arrivals = vec![(before, first_values); 2];
        let first_phi = self.code.position() + LABEL_WORDS;
        let results = self.merge(&open.header)?;
        open.back_edges =
            (1..=results.len()).map(|count| first_phi + count * PHI_WORDS - EDGE_WORDS).collect();
        self.define_phis(&open.header, results);

        let [body] = self.new_labels();
        self.effect(
            Op::LoopMerge,
            &[open.exit.label, open.latch.label, self.body.hint(open.node.start()).number()],
        );
        self.terminate(Op::Branch, &[body]);
        self.start_block(body);
        Ok(())
    }

    pub(super) fn start_continue_list(&mut self, edge: Instr) -> Result<()> {
        let mut open = self.flow.loops.pop().ok_or_else(misplaced)?;
        self.branch(&mut open.latch, edge)?;
        let results = self.merge(&open.latch)?;
        self.define_phis(&open.latch, results);
        if open.latch.arrivals.is_empty() {
            self.leave_unreached_latch(&open)?;
        }
        self.flow.loops.push(open);
        Ok(())
    }

    /// SPIR-V requires a back edge even where nothing can take it.
    fn leave_unreached_latch(&mut self, open: &OpenLoop) -> Result<()> {
        let mut undefined = Vec::new();
        for &(phi, base) in &open.header.phis {
            let ty = self.value_type(self.body.shape(phi), base.ok_or_else(misplaced)?)?;
            undefined.push(self.decls.module.constant(Op::Undef, ty, &[]));
        }
        self.complete_header(open, &undefined);
        self.terminate(Op::Branch, &[open.header.label]);
        Ok(())
    }

    /// Patches the header's phis with the values that the current block carries back to them.
    fn complete_header(&mut self, open: &OpenLoop, ids: &[Id]) {
        let Some(from) = self.flow.block else { return };
        for (&position, &id) in open.back_edges.iter().zip(ids) {
            self.code.patch(position, &[id, from]);
        }
    }

    pub(super) fn close_loop(&mut self, edge: Instr) -> Result<()> {
        let mut open = self.flow.loops.pop().ok_or_else(misplaced)?;
        if open.node.continuing().is_none() {
            self.branch(&mut open.latch, edge)?;
            let ids: Vec<Id> = self.merge(&open.latch)?.iter().map(|result| result.id).collect();
            self.complete_header(&open, &ids);
            self.terminate(Op::Branch, &[open.header.label]);
        } else if self.is_reachable() {
            self.end_continue_list(&mut open, edge)?;
        }
        self.enter(&open.exit)
    }

    /// Writes the back edge.
    fn end_continue_list(&mut self, open: &mut OpenLoop, edge: Instr) -> Result<()> {
        let ids = self.carry(&mut open.header, edge)?;
        self.complete_header(open, &ids);
        let Some(ExitTest { node, jump }) = open.test else {
            self.terminate(Op::Branch, &[open.header.label]);
            return Ok(());
        };
        self.arrive(&mut open.exit, jump)?;
        let mut operands = [self.get_uint(self.body.condition(node)), open.exit.label, open.header.label];
        let breaks_in_else = self.body.prev(jump) == node.else_marker();
        if breaks_in_else {
            operands.swap(1, 2);
        }
        self.terminate(Op::BranchConditional, &operands);
        Ok(())
    }
}
