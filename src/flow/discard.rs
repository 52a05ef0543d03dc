//! Discards that are taken as demotions.
//!
//! HLSL's `discard` leaves a helper invocation, so that later derivatives still work. Before SPIR-V had demotion, its
//! compilers wrote `OpKill`, which has no successor. The helper goes on at the merge block of the innermost construct.
//!
//! A loop may have counted on the discard to end it. So the helper finishes the current trip of each loop that holds a
//! discard, directly or through a call, and then leaves it:
//!
//! ```text
//! loop { if c { demote; discarded = true } ... } continue { ...; if discarded { break } }
//! ```

use nir::{Access, Constant, Cursor, FunctionId, Instr, InstrKind, Jump, Loop, Marker, Mode, Variable};

use super::outline::BlockRef;
use crate::fault::Result;
use crate::translator::Translator;
use crate::words::Inst;

/// What a walk has seen so far of a loop.
#[derive(Clone, Copy, Default)]
struct OpenLoop {
    discards: bool,
    continues: bool,
}

impl Translator<'_> {
    /// Demotes the invocation, if a terminator is a discard that means that. Returns whether it is.
    pub(super) fn demote_for_discard(&mut self, terminator: Inst<'_>) -> bool {
        let is_forced = self.options.switches.terminate_as_demote;
        let demotes = match_opcode! { terminator.opcode;
            Kill => is_forced || self.module.kill_is_hlsl_discard(),
            TerminateInvocation => is_forced,
            _ => false,
        };
        if demotes {
            self.flow.discards.push((self.b.function(), self.b.demote()));
        }
        demotes
    }

    /// Branches to the merge block of the innermost construct that has one.
    #[cold]
    pub(super) fn go_on_as_helper(&mut self) -> Result<Option<BlockRef>> {
        let mut scope = *self.scope(self.flow.innermost);
        while scope.depth != 0 {
            self.spend(1)?;
            if let Some(merge) = scope.merge {
                return self.branch(merge.block);
            }
            scope = *self.scope(scope.parent);
        }
        self.b.jump(Jump::Return);
        Ok(None)
    }

    /// Keeps helpers from repeating the loops that hold discards. Call it once all functions are translated.
    #[inline]
    pub(crate) fn stop_loops_after_discards(&mut self) -> Result {
        if self.flow.discards.is_empty() { Ok(()) } else { self.add_loop_exits() }
    }

    #[cold]
    fn add_loop_exits(&mut self) -> Result {
        let (mut discards, mut flag) = (std::mem::take(&mut self.flow.discards), None);
        discards.sort_unstable();
        let may_discard = self.callers_of(discards.iter().map(|discard| discard.0).collect());
        for function in self.b.shader().function_ids().filter(|function| may_discard[function.index()]) {
            self.b.switch_to(function);
            let loops = self.repeating_loops(|t, instr| match t.b.as_call(instr) {
                Some(call) => may_discard[call.callee().index()],
                None => discards.binary_search(&(function, instr)).is_ok(),
            });
            for &node in &loops {
                let flag = *flag.get_or_insert_with(|| self.new_discard_flag());
                self.break_at_back_edge(node, flag);
            }
            if !loops.is_empty() {
                self.repair_dominance()?;
            }
        }
        let Some(flag) = flag else { return Ok(()) };
        for (function, demote) in discards {
            self.b.switch_to(function);
            self.b.set_cursor(Cursor::Before(demote));
            let (place, set) = (self.b.deref_var(flag), self.b.imm_bool(true));
            self.b.store(place, set, Access::empty());
        }
        Ok(())
    }

    /// For each function, whether it is one of these or calls one, however indirectly.
    fn callers_of(&self, mut pending: Vec<FunctionId>) -> Vec<bool> {
        let mut calls: Vec<_> =
            self.functions.calls.iter().map(|&(caller, callee)| (callee, caller)).collect();
        calls.sort_unstable();
        let mut is_found = vec![false; self.b.shader().function_ids().len()];
        while let Some(callee) = pending.pop() {
            if !std::mem::replace(&mut is_found[callee.index()], true) {
                let own = &calls[calls.partition_point(|call| call.0 < callee)..];
                pending.extend(own.iter().take_while(|call| call.0 == callee).map(|call| call.1));
            }
        }
        is_found
    }

    /// The loops of the current function that have a back edge, and hold an instruction that `discards`.
    fn repeating_loops(&self, discards: impl Fn(&Self, Instr) -> bool) -> Vec<Loop> {
        let (mut open, mut innermost, mut found) = (Vec::new(), OpenLoop::default(), Vec::new());
        for instr in self.b.instrs() {
            match self.b.kind(instr) {
                InstrKind::Marker(Marker::Loop) => open.push(std::mem::take(&mut innermost)),
                InstrKind::Marker(Marker::EndLoop) => {
                    let closed = std::mem::replace(&mut innermost, open.pop().unwrap_or_default());
                    innermost.discards |= closed.discards;
                    let repeats = closed.continues || self.b.edge_before(instr) == instr;
                    found.extend(self.b.as_loop(instr).filter(|_| closed.discards && repeats));
                }
                InstrKind::Jump(Jump::Continue) => innermost.continues = true,
                _ => innermost.discards |= discards(self, instr),
            }
        }
        found
    }

    fn new_discard_flag(&mut self) -> nir::VariableId {
        let shader = self.b.shader_mut();
        let name = shader.add_text("discarded");
        let flag = Variable::new(Mode::Private, nir::Type::BOOL).with_name(name);
        shader.add_variable(flag.with_initializer(Some(Constant::NULL)))
    }

    fn break_at_back_edge(&mut self, node: Loop, flag: nir::VariableId) {
        let b = &mut self.b;
        b.push_continue(node);
        b.set_cursor(Cursor::BlockEnd(node.end()));
        let place = b.deref_var(flag);
        let is_set = b.load(place, Access::empty());
        let test = b.push_if(is_set);
        b.jump(Jump::Break);
        b.pop_if(test);
    }
}
