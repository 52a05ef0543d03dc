//! What inlining must know of each function before it starts.

use crate::code::record::{Class, Record};
use crate::{Body, FunctionId, Instr, Jump, Linkage, Marker, Shader};

/// More than the instructions that stand for a call's start and end, or for a return or a loop that one leaves.
const EXIT_COST: u64 = 6;
/// A record holds this many words. A phi with many edges, or a call with many arguments, counts as several.
const WORDS_PER_INSTR: usize = size_of::<Record>() / size_of::<u32>();

#[derive(Clone, Default)]
pub(super) struct Summary {
    /// Its calls of functions that have code, last first.
    pub(super) calls: Vec<(Instr, FunctionId)>,
    /// The returns after which nothing would run anyway, last first.
    pub(super) tail_returns: Vec<Instr>,
    /// Whether it must be inlined in a loop of one trip: for other returns to break from, or to end its last block.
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
    for root in 0..summaries.len() {
        stack.extend((!std::mem::replace(&mut entered[root], true)).then_some((root, 0)));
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

fn scan(shader: &Shader, body: &Body) -> Summary {
    if body.records.is_empty() {
        return Summary::default();
    }
    let needs_loop = body.as_jump(body.prev(Instr::END)) == Some(Jump::Halt);
    let size = (body.pool.len() / WORDS_PER_INSTR) as u64;
    let mut summary = Summary { needs_loop, size, ..Summary::default() };
    let (records, mut at) = (&body.records[..], Instr::END);
    // Whether nothing but the ends of ifs lies between here and the end, and the same for the end of each open if.
    let (mut at_tail, mut tails, mut loop_depth) = (true, Vec::new(), 0);
    loop {
        let (instr, passed) = previous_landmark(records, at);
        (at, at_tail) = (instr, at_tail && passed == 0);
        summary.size += passed + 1;
        match body.record(instr).class {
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
#[inline(always)]
fn previous_landmark(records: &[Record], instr: Instr) -> (Instr, u64) {
    let (mut at, mut passed) = (records[instr.index()].prev, 0);
    while !matches!(records[at as usize].class, Class::Marker | Class::Jump | Class::Call) {
        (at, passed) = (records[at as usize].prev, passed + 1);
    }
    (Instr(at), passed)
}
