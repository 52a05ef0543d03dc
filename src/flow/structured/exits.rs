//! Completes the jumps that leave constructs.
//!
//! A break leaves exactly one IR loop. A selection or a switch becomes a loop too if something breaks out of it, which
//! is known only when it closes. So each jump is first emitted as if its target were the innermost loop, and is checked
//! here at the end of the function.
//!
//! A jump that must pass other loops stores its [`code`] in a [`Selector`] and breaks. After each loop that it passes,
//! a test breaks again, or continues. Here a `continue` of the outer loop, at depth 1, lies in a switch that is a loop:
//!
//! ```text
//! loop {                                   depth 1
//!     selector = NO_EXIT
//!     loop {                               depth 2, the switch
//!         if c { selector = 3; break }     3 = code(depth 1, continue)
//!         ...; break
//!     }
//!     if selector == 3 { continue }
//!     ...
//! }
//! ```
//!
//! Invariants:
//!
//! - Codes grow with depth, so a jump leaves a loop *and* goes further exactly if its code is below that loop's own.
//! - The selector is set to [`NO_EXIT`] before each loop that has a test after it, so no test sees a stale code.
//! - A loop gets at most two tests, however many jumps pass it, and a function without such jumps gets no selector.

use nir::{Builder, Cursor, Instr, Jump, Value};

use super::{Construct, FUNCTION_SCOPE, ScopeRef, Structurizer};
use crate::flow::selector::Selector;

/// A jump that was emitted inside the scope `from`, to leave or continue the scope `target`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub(super) instr: Instr,
    pub(super) from: ScopeRef,
    pub(super) target: ScopeRef,
    pub(super) jump: Jump,
}

/// The selector's value while no jump is under way. It is above every code.
const NO_EXIT: u32 = u32::MAX;

/// The number of a jump that leaves or continues the construct at this depth.
fn code(depth: u32, jump: Jump) -> u32 {
    2 * depth + u32::from(jump == Jump::Continue)
}

/// What is known about the jumps that pass a scope.
#[derive(Clone, Copy)]
struct Passage {
    /// The innermost scope around its code that is a loop in the IR. That may be the scope itself.
    in_loop: ScopeRef,
    /// The smallest code of the jumps that start inside it and use the selector.
    outermost_code: u32,
    /// Whether a jump that uses the selector continues it.
    is_continued: bool,
}

impl Structurizer<'_, '_> {
    pub(super) fn resolve_exits(&mut self) {
        if self.exits.is_empty() {
            return;
        }
        let blank = Passage { in_loop: FUNCTION_SCOPE, outermost_code: NO_EXIT, is_continued: false };
        let passages = self.t.module.arena.alloc_slice_fill_copy(self.scopes.len(), blank);
        for (index, scope) in self.scopes.iter().enumerate() {
            passages[index].in_loop = if scope.ir_loop.is_some() {
                index as ScopeRef
            } else {
                passages[scope.parent as usize].in_loop
            };
        }
        let (b, mut selector) = (&mut self.t.b, None);
        for &Exit { instr, from, target, jump } in self.exits.iter() {
            let first_loop = passages[from as usize].in_loop;
            if first_loop == target {
                continue;
            }
            let code = code(self.scopes[target as usize].depth, jump);
            let selector = *selector.get_or_insert_with(|| {
                let name = b.shader_mut().add_text("exit_selector");
                Selector::new(b, name)
            });
            b.set_cursor(Cursor::Before(instr));
            selector.set(b, code);
            b.set_jump(instr, Jump::Break);
            let passage = &mut passages[first_loop as usize];
            passage.outermost_code = passage.outermost_code.min(code);
            passages[target as usize].is_continued |= jump == Jump::Continue;
        }
        let Some(selector) = selector else { return };
        // The tests add paths that the dominators did not see.
        self.t.set_needs_repair(true);
        // Scopes come after their parents, so this goes from the inside out.
        for scope in (1..passages.len()).rev() {
            self.test_after_loop(scope as ScopeRef, passages, selector);
        }
    }

    /// If the scope is an IR loop that some jump must pass, tests the selector after it, and hands the jump on to the
    /// next loop.
    fn test_after_loop(&mut self, index: ScopeRef, passages: &mut [Passage], selector: Selector) {
        let (scope, outermost) = (self.scopes[index as usize], passages[index as usize].outermost_code);
        let own_code = code(scope.depth, Jump::Break);
        let Some(node) = scope.ir_loop.filter(|_| outermost < own_code) else { return };
        let outer_index = passages[scope.parent as usize].in_loop;
        let (outer, passage) = (self.scopes[outer_index as usize], &mut passages[outer_index as usize]);
        passage.outermost_code = passage.outermost_code.min(outermost);
        // The IR allows no continue inside a continue list, and no jump from there needs one.
        let in_continue_list = match outer.construct {
            Construct::Loop(state) => state.continue_scopes.is_some_and(|first| index >= first),
            _ => false,
        };
        let (may_continue, continue_code) =
            (passage.is_continued && !in_continue_list, code(outer.depth, Jump::Continue));

        let b = &mut self.t.b;
        b.set_cursor(Cursor::Before(node.start()));
        selector.set(b, NO_EXIT);
        b.set_cursor(Cursor::After(node.end()));
        let selected = selector.load(b);
        if may_continue {
            let condition = selected.is(b, continue_code);
            jump_if(b, condition, Jump::Continue);
        }
        if !may_continue || outermost != continue_code {
            let condition = selected.is_below(b, own_code);
            jump_if(b, condition, Jump::Break);
        }
    }
}

fn jump_if(b: &mut Builder<'_>, condition: Value, jump: Jump) {
    let test = b.push_if(condition);
    b.jump(jump);
    b.pop_if(test);
}
