//! Aiming the jumps that leave constructs.
//!
//! A break leaves one loop of the IR, and a selection or a switch becomes a loop only when it ends and something has
//! broken out of it. So jumps are aimed last. One that must pass several loops stores a code in a selector, which is
//! tested after each. The code is twice the depth of its target, plus one for a continue.

use nir::{Access, AluFlags, Cursor, Instr, Jump, Loop, Mode, Value, Variable};

use super::structure::{Construct, ScopeRef};
use crate::translator::Translator;

#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub(super) instr: Instr,
    pub(super) from: ScopeRef,
    pub(super) target: ScopeRef,
    pub(super) jump: Jump,
}

/// The selector's value while no jump is under way.
const NO_EXIT: u32 = u32::MAX;

/// What is known of a scope while jumps are aimed.
#[derive(Clone, Copy)]
struct Passage {
    /// The innermost scope around its code that is a loop in the IR. It may be itself.
    in_loop: ScopeRef,
    /// The smallest code of the jumps that start inside it and go through the selector.
    outermost_code: u32,
    is_continued_by_selector: bool,
}

impl Translator<'_> {
    pub(super) fn aim_exits(&mut self) {
        if self.flow.exits.is_empty() {
            return;
        }
        let blank = Passage { in_loop: 0, outermost_code: NO_EXIT, is_continued_by_selector: false };
        let passages = self.arena.alloc_slice_fill_copy(self.flow.scopes.len(), blank);
        for (index, scope) in self.flow.scopes.iter().enumerate() {
            passages[index].in_loop =
                scope.ir_loop.map_or(passages[scope.parent as usize].in_loop, |_| index as ScopeRef);
        }
        let mut selector = None;
        for index in 0..self.flow.exits.len() {
            let Exit { instr, from, target, jump } = self.flow.exits[index];
            let first_loop = passages[from as usize].in_loop;
            if first_loop != target {
                let code = 2 * self.scope(target).depth + u32::from(jump == Jump::Continue);
                let selector = *selector.get_or_insert_with(|| self.new_selector());
                self.store_code(Cursor::Before(instr), selector, code);
                self.b.set_jump(instr, Jump::Break);
                let passage = &mut passages[first_loop as usize];
                passage.outermost_code = passage.outermost_code.min(code);
                passages[target as usize].is_continued_by_selector |= jump == Jump::Continue;
            }
        }
        self.flow.exits.clear();
        if let Some(selector) = selector {
            // The tests add paths that the walk did not see.
            self.flow.visibility.needs_repair = true;
            // Scopes come after their parents, so this goes from the inside out.
            (1..passages.len())
                .rev()
                .for_each(|scope| self.pass_exits_on(scope as ScopeRef, passages, selector));
        }
    }

    fn new_selector(&mut self) -> Value {
        let shader = self.b.shader_mut();
        let name = shader.add_text("exit_selector");
        let variable = shader.add_variable(Variable::new(Mode::Function, nir::Type::UINT32).with_name(name));
        self.b.at_start(|b| b.deref_var(variable))
    }

    fn store_code(&mut self, cursor: Cursor, selector: Value, code: u32) {
        self.b.set_cursor(cursor);
        let code = self.b.imm_u32(code);
        self.b.store(selector, code, Access::empty());
    }

    /// Tests the selector after a loop, if a jump from inside it must go further.
    fn pass_exits_on(&mut self, index: ScopeRef, passages: &mut [Passage], selector: Value) {
        let (scope, code) = (*self.scope(index), passages[index as usize].outermost_code);
        let Some(node) = scope.ir_loop.filter(|_| code < 2 * scope.depth) else { return };
        let outer_index = passages[scope.parent as usize].in_loop;
        let (outer, passage) = (*self.scope(outer_index), &mut passages[outer_index as usize]);
        passage.outermost_code = passage.outermost_code.min(code);
        let in_continue_list = matches!(outer.construct, Construct::Loop(state) if state.continue_scopes.is_some_and(|first| index >= first));
        let continue_code =
            (passage.is_continued_by_selector && !in_continue_list).then_some(2 * outer.depth + 1);
        self.test_selector(
            node,
            selector,
            continue_code,
            (Some(code) != continue_code).then_some(2 * scope.depth),
        );
    }

    /// After a loop, continues if the selector is `continue_code`, and else breaks if it is below `break_below`.
    fn test_selector(
        &mut self,
        node: Loop,
        selector: Value,
        continue_code: Option<u32>,
        break_below: Option<u32>,
    ) {
        self.store_code(Cursor::Before(node.start()), selector, NO_EXIT);
        self.b.set_cursor(Cursor::After(node.end()));
        self.b.set_alu_flags(AluFlags::empty());
        let code = self.b.load(selector, Access::empty());
        for (bound, op, jump) in
            [(continue_code, nir::AluOp::IEQ, Jump::Continue), (break_below, nir::AluOp::ULT, Jump::Break)]
        {
            let Some(bound) = bound else { continue };
            let bound = self.b.imm_u32(bound);
            let condition = self.b.alu(op, &[code, bound]);
            let test = self.b.push_if(condition);
            self.b.jump(jump);
            self.b.pop_if(test);
        }
    }
}
