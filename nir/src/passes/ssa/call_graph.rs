//! What inlining must know of each function before it starts: its calls, its returns, and its size once inlined.

use crate::code::Class;
use crate::{Body, FunctionId, Instr, Jump, Linkage, Marker, Shader};

/// An upper bound on the instructions that inlining adds for one early return, or for one loop that a return leaves.
const EXIT_COST: u64 = 6;

#[derive(Clone, Default)]
pub(super) struct Summary {
    /// Its calls of functions that have code, last first.
    pub(super) calls: Vec<(Instr, FunctionId)>,
    /// The returns after which nothing would run anyway, last first.
    pub(super) tail_returns: Vec<Instr>,
    /// Whether it must be inlined inside a loop of one trip. Other returns then break from that loop, and a `halt` at
    /// its end stays the last instruction of a block.
    pub(super) needs_loop: bool,
    /// Whether a return lies in a loop.
    pub(super) returns_from_loop: bool,
    pub(super) is_called: bool,
    /// A bound on its instructions once its calls are inlined.
    pub(super) size: u64,
}

/// Summarizes all functions, in time linear in their size before inlining.
pub(super) fn summarize(shader: &Shader) -> Vec<Summary> {
    let mut summaries: Vec<_> =
        shader.functions.iter().map(|function| scan(shader, &function.body)).collect();
    let mut entered = vec![false; summaries.len()];
    let mut stack = Vec::new();
    // A depth-first search adds each callee's final size to its callers'. An entry is a function and its next call.
    for root in 0..summaries.len() {
        if !std::mem::replace(&mut entered[root], true) {
            stack.push((root, 0));
        }
        while let Some((caller, done)) = stack.pop() {
            let Some(callee) = summaries[caller].calls.get(done).map(|call| call.1.index()) else { continue };
            if std::mem::replace(&mut entered[callee], true) {
                summaries[caller].size = summaries[caller].size.saturating_add(summaries[callee].size);
                summaries[callee].is_called = true;
                stack.push((caller, done + 1));
            } else {
                stack.extend([(caller, done), (callee, 0)]);
            }
        }
    }
    summaries
}

/// Summarizes one function without its callees, in a backward walk.
fn scan(shader: &Shader, body: &Body) -> Summary {
    if body.instrs().next().is_none() {
        return Summary::default();
    }
    let needs_loop = body.as_jump(body.prev(Instr::END)) == Some(Jump::Halt);
    let size = body.extra_operand_size() as u64;
    let mut summary = Summary { needs_loop, size, ..Summary::default() };
    let mut at = Instr::END;
    // Whether nothing but the ends of ifs lies between here and the end, and the same for the end of each open if.
    let (mut at_tail, mut tails, mut loop_depth) = (true, Vec::new(), 0);
    loop {
        let (instr, passed) = previous_control_instr(body, at);
        (at, at_tail) = (instr, at_tail && passed == 0);
        summary.size += passed + 1;
        match body.at(instr).class() {
            _ if instr == Instr::START => return summary,
            Class::Marker => match body.as_marker(instr) {
                Some(Marker::EndIf) => tails.push(at_tail),
                Some(Marker::Else) => at_tail = tails.pop() == Some(true),
                Some(Marker::EndLoop) => (at_tail, loop_depth) = (false, loop_depth + 1),
                Some(Marker::Loop) => {
                    (at_tail, loop_depth) = (false, loop_depth - 1);
                    summary.size += if summary.returns_from_loop { EXIT_COST } else { 0 };
                }
                _ => at_tail = false,
            },
            Class::Jump if body.as_jump(instr) == Some(Jump::Return) => {
                if at_tail {
                    summary.tail_returns.push(instr);
                } else {
                    summary.needs_loop = true;
                    summary.returns_from_loop |= loop_depth > 0;
                    summary.size += EXIT_COST;
                }
            }
            Class::Call => {
                let callee = body.as_call(instr).map(|call| call.callee());
                let has_code = |&callee: &FunctionId| shader.function(callee).linkage != Linkage::Import;
                summary.calls.extend(callee.filter(has_code).map(|callee| (instr, callee)));
                at_tail = false;
            }
            _ => at_tail = false,
        }
    }
}

/// The last marker, jump or call before an instruction, and the number of instructions in between.
#[inline]
fn previous_control_instr(body: &Body, instr: Instr) -> (Instr, u64) {
    let (mut at, mut passed) = (body.at(instr).prev(), 0);
    while !matches!(body.at(at).class(), Class::Marker | Class::Jump | Class::Call) {
        (at, passed) = (body.at(at).prev(), passed + 1);
    }
    (at, passed)
}
