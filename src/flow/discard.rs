//! Discards that are translated as demotions.
//!
//! HLSL's `discard` turns the invocation into a helper, so that later derivatives still work. Before SPIR-V had
//! demotion, HLSL compilers wrote `OpKill`, which has no successor. The helper therefore continues at the merge
//! block of the innermost construct.
//!
//! A loop may rely on the discard to end it. So the helper finishes the current iteration of each loop that contains a
//! discard, directly or through a call, and then leaves that loop:
//!
//! ```text
//! loop { if c { discarded = true; demote } ... } continue { ...; if discarded { break } }
//! ```

use nir::{
    Access, Builder, Constant, Cursor, FunctionId, Instr, InstrKind, Jump, Loop, Marker, Mode, Shader, Stage,
    Variable, VariableId,
};

use super::{call_graph, repair};
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::module::Module;
use crate::words::Inst;

/// Whether a terminator is a discard that must become a demotion.
pub(super) fn is_demotion(module: &Module<'_>, terminator: Inst<'_>) -> bool {
    let is_forced = module.options.switches.terminate_as_demote;
    match_opcode! { terminator.opcode;
        Kill => is_forced || module.features.kill_is_hlsl_discard(),
        TerminateInvocation => is_forced,
        _ => false,
    }
}

/// The demotions in all functions that stand for discards.
#[derive(Default)]
pub(super) struct Discards(Vec<(FunctionId, Instr)>);

impl Discards {
    pub(super) fn add(&mut self, function: FunctionId, demotions: &[Instr]) {
        for &demote in demotions {
            self.0.push((function, demote));
        }
    }

    /// Keeps helpers from repeating the loops that contain discards. Call it once all functions are translated.
    pub(super) fn end_loops(self, t: &mut FunctionTranslator<'_>) -> Result {
        if self.0.is_empty() || t.b.shader().stage() != Stage::Fragment {
            Ok(())
        } else {
            add_loop_exits(t, self.0)
        }
    }
}

#[cold]
fn add_loop_exits(t: &mut FunctionTranslator<'_>, mut discards: Vec<(FunctionId, Instr)>) -> Result {
    discards.sort_unstable();
    let may_discard =
        call_graph::transitive_callers(t, discards.iter().map(|&(function, _)| function).collect());
    let mut flag = None;
    for function in t.b.shader().function_ids().filter(|function| may_discard[function.index()]) {
        t.b.switch_to(function);
        let loops = repeating_loops(&t.b, |instr| match t.b.as_call(instr) {
            Some(call) => may_discard[call.callee().index()],
            None => discards.binary_search(&(function, instr)).is_ok(),
        });
        for &node in &loops {
            let flag = *flag.get_or_insert_with(|| new_flag(t.b.shader_mut()));
            break_at_back_edge(&mut t.b, node, flag);
        }
        if !loops.is_empty() {
            repair::run(t)?;
        }
    }
    let Some(flag) = flag else { return Ok(()) };
    for (function, demote) in discards {
        t.b.switch_to(function);
        t.b.set_cursor(Cursor::Before(demote));
        let (place, set) = (t.b.deref_var(flag), t.b.imm_bool(true));
        t.b.store(place, set, Access::empty());
    }
    Ok(())
}

/// What has been seen so far of a loop whose end is not reached yet.
#[derive(Clone, Copy, Default)]
struct OpenLoop {
    discards: bool,
    continues: bool,
}

/// The loops of the current function that have a back edge and contain an instruction for which `discards` holds.
fn repeating_loops(b: &Builder<'_>, discards: impl Fn(Instr) -> bool) -> Vec<Loop> {
    let (mut open, mut innermost, mut found) = (Vec::new(), OpenLoop::default(), Vec::new());
    for instr in b.instrs() {
        match b.kind(instr) {
            InstrKind::Marker(Marker::Loop) => open.push(std::mem::take(&mut innermost)),
            InstrKind::Marker(Marker::EndLoop) => {
                let closed = std::mem::replace(&mut innermost, open.pop().unwrap_or_default());
                innermost.discards |= closed.discards;
                let repeats = closed.continues || b.edge_before(instr) == instr;
                if closed.discards && repeats {
                    found.extend(b.as_loop(instr));
                }
            }
            InstrKind::Jump(Jump::Continue) => innermost.continues = true,
            _ => innermost.discards |= discards(instr),
        }
    }
    found
}

fn new_flag(shader: &mut Shader) -> VariableId {
    let flag = Variable::new(Mode::Private, nir::Type::BOOL).with_name(shader.add_text("discarded"));
    shader.add_variable(flag.with_initializer(Some(Constant::NULL)))
}

/// Appends `if flag { break }` to a loop's continue list.
fn break_at_back_edge(b: &mut Builder<'_>, node: Loop, flag: VariableId) {
    b.push_continue(node);
    b.set_cursor(Cursor::BlockEnd(node.end()));
    let place = b.deref_var(flag);
    let is_set = b.load(place, Access::empty());
    let test = b.push_if(is_set);
    b.jump(Jump::Break);
    b.pop_if(test);
}
