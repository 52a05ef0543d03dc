//! Inlining every call of a function that has code.
//!
//! Each callee is copied straight into the outermost caller, so the time is linear in the size of the result. A
//! callee with early returns goes in a loop of one trip, and they become breaks. One that returns from inside its
//! own loops also sets a flag, which is tested after each of them.

use std::mem;

use super::budget::PhiBudget;
use super::call_graph::{Summary, summarize};
use super::flags::{break_if_set, new_flag, set_flag};
use crate::code::record::{Class, INLINE_WORDS, Record, deref_op};
use crate::passes::{Error, ErrorKind};
use crate::{
    Body, Builder, Cursor, FunctionId, Instr, Jump, Linkage, Loop, Marker, Mode, Shader, Value, VariableId,
};

/// Leaves the entry point, the exports and the imports. A library also keeps the functions that nothing calls.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    if shader.functions.len() < 2 {
        return Ok(false);
    }
    let summaries = summarize(shader);
    let stays = |id: FunctionId| {
        shader.function(id).linkage != Linkage::Internal
            || shader.entry_point.map_or(!summaries[id.index()].is_called, |entry| entry == id)
    };
    let kept: Vec<bool> = shader.function_ids().map(stays).collect();
    let callers =
        shader.function_ids().filter(|id| kept[id.index()] && !summaries[id.index()].calls.is_empty());
    let callers: Vec<FunctionId> = callers.collect();
    check_size(shader, callers.iter().fold(0, |sum, id| summaries[id.index()].size.saturating_add(sum)))?;

    let mut callees = Vec::with_capacity(summaries.len());
    let mut map_size = 0;
    for ((function, summary), &is_kept) in shader.functions.iter_mut().zip(&summaries).zip(&kept) {
        let body = match (is_kept, summary.is_called) {
            (false, _) => mem::take(&mut function.body),
            (true, true) => function.body.clone(),
            (true, false) => Body::default(),
        };
        let map_start = map_size;
        map_size += body.bound();
        callees.push(Callee { body, summary, is_kept, map_start });
    }
    let locals = vec![(0, VariableId(0)); shader.variable_bound()];
    let mut inliner = Inliner {
        callees: &callees,
        map: vec![0; map_size],
        locals,
        frames: Vec::new(),
        args: Vec::new(),
        phis: Vec::new(),
        instances: 0,
        broke_dominance: false,
        budget: PhiBudget::new(shader),
    };
    for &caller in &callers {
        inliner.inline_calls(&mut shader.builder(caller), &summaries[caller.index()]);
    }
    let progress = remove_functions(shader, &kept) || !callers.is_empty();
    // Values whose phis did not fit are in locals, so the shader is whole whether or not this fails.
    inliner.budget.check().map(|()| progress)
}

fn check_size(shader: &Shader, size: u64) -> Result<(), Error> {
    let limit = shader.instruction_limit();
    if size <= limit.into() {
        return Ok(());
    }
    let message = format!("inlining all calls would pass the instruction limit of {limit}");
    Err(Error::new(ErrorKind::Limit, message))
}

fn remove_functions(shader: &mut Shader, kept: &[bool]) -> bool {
    let new_ids: Vec<u32> = kept
        .iter()
        .scan(0, |count, &is_kept| Some(mem::replace(count, *count + u32::from(is_kept))))
        .collect();
    let mut flags = kept.iter();
    shader.functions.retain(|_| flags.next() == Some(&true));
    shader.entry_point = shader.entry_point.map(|entry| FunctionId(new_ids[entry.index()]));
    if shader.functions.len() > 1 {
        for Body { records, pool, .. } in shader.functions.iter_mut().map(|function| &mut function.body) {
            for call in records.iter_mut().filter(|record| record.class == Class::Call) {
                let callee = &mut call.operands_mut(pool).1[0];
                *callee = new_ids[*callee as usize];
            }
        }
    }
    shader.functions.len() < kept.len()
}

struct Callee<'a> {
    body: Body,
    summary: &'a Summary,
    /// Whether the original stays, and so keeps its locals.
    is_kept: bool,
    /// Where its part of [`Inliner::map`] starts. Nothing recurses, so one part is enough.
    map_start: usize,
}

/// A call that is being inlined.
struct Frame<'a> {
    callee: &'a Callee<'a>,
    /// The callee's next instruction.
    next: Instr,
    instance: u32,
    first_arg: usize,
    first_phi: usize,
    tail_returns: &'a [Instr],
    wrapper: Option<Loop>,
    /// A deref of the flag that says that the callee has returned.
    returned: Option<Value>,
    loop_depth: u32,
    /// How many of the open loops, from the outermost on, hold a return.
    loops_with_return: u32,
}

struct Inliner<'a> {
    callees: &'a [Callee<'a>],
    /// The copy of each instruction of each callee.
    map: Vec<u32>,
    /// For each local, the last instance of its function that named it, and its copy there.
    locals: Vec<(u32, VariableId)>,
    frames: Vec<Frame<'a>>,
    args: Vec<u32>,
    /// Copies of phis that still name the callee's instructions, as they may name later ones.
    phis: Vec<Instr>,
    instances: u32,
    broke_dominance: bool,
    budget: PhiBudget,
}

impl<'a> Inliner<'a> {
    fn inline_calls(&mut self, b: &mut Builder<'_>, summary: &Summary) {
        // Phis, and what stands for components, come soon after.
        b.reserve((summary.size as usize * 9 / 8).saturating_sub(b.bound()));
        for &(call, callee) in summary.calls.iter().rev() {
            b.set_cursor(Cursor::Before(call));
            self.args.extend_from_slice(b.operands(call).0);
            self.enter(b, callee, 0);
            while let Some(frame) = self.frames.pop() {
                self.resume(b, frame);
            }
            b.remove(call);
        }
        if mem::take(&mut self.broke_dominance) {
            b.repair_ssa_compactly(&mut self.budget);
        }
    }

    fn enter(&mut self, b: &mut Builder<'_>, callee: FunctionId, first_arg: usize) {
        let callee = &self.callees[callee.index()];
        let returned = callee.summary.returns_from_loop.then(|| new_flag(b));
        self.instances += 1;
        self.broke_dominance |= returned.is_some();
        self.frames.push(Frame {
            callee,
            next: callee.body.next(Instr::START),
            instance: self.instances,
            first_arg,
            first_phi: self.phis.len(),
            tail_returns: &callee.summary.tail_returns,
            wrapper: callee.summary.needs_loop.then(|| b.push_loop()),
            returned,
            loop_depth: 0,
            loops_with_return: 0,
        });
    }

    /// Copies the callee up to its end, or up to a call, for which it leaves both frames on the stack.
    fn resume(&mut self, b: &mut Builder<'_>, mut frame: Frame<'a>) {
        let Callee { body, map_start, .. } = frame.callee;
        loop {
            if body.locations.is_empty() {
                frame.next =
                    copy_ordinary(&mut b.body, b.before, body, &mut self.map[*map_start..], frame.next);
            }
            let instr = frame.next;
            if instr == Instr::END {
                break;
            }
            let record = body.record(instr);
            frame.next = Instr(record.next);
            if !body.locations.is_empty() {
                b.set_location(body.location(instr).unwrap_or_default());
            }
            let map = &self.map[*map_start..];
            self.map[map_start + instr.index()] = match record.class {
                Class::Param => self.args[frame.first_arg + record.words[0] as usize],
                Class::Deref if record.op == deref_op::VAR && record.shape.mode() == Some(Mode::Function) => {
                    let local = self.local(b.shader, &frame, VariableId(record.words[0]));
                    b.deref_var(local).0
                }
                Class::Marker => frame.copy_marker(b, record, map).0,
                Class::Jump if record.op == Jump::Return as u16 => frame.copy_return(b, instr).0,
                Class::Phi => {
                    let (values, edges) = body.operands(instr);
                    // Not at the cursor, as a test of the flag may stand before that.
                    let previous = Instr(map[record.prev as usize]);
                    let copy = Record::new(record.head(), values, edges, &mut b.body.pool);
                    let phi = b.body.insert(copy, b.next(previous));
                    self.phis.push(phi);
                    phi.0
                }
                _ => {
                    if let Some(callee) = body.as_call(instr).map(|call| call.callee())
                        && b.shader.function(callee).linkage != Linkage::Import
                    {
                        let first_arg = self.args.len();
                        self.args.extend(body.operands(instr).0.iter().map(|&arg| map[arg as usize]));
                        self.frames.push(frame);
                        return self.enter(b, callee, first_arg);
                    }
                    let copy = b.body.renumbered(record, &body.pool, map);
                    b.body.insert(copy, b.before).0
                }
            };
        }
        self.leave(b, &frame);
    }

    fn leave(&mut self, b: &mut Builder<'_>, frame: &Frame<'_>) {
        let map = &self.map[frame.callee.map_start..];
        self.phis.drain(frame.first_phi..).for_each(|phi| b.body.renumber(phi, map));
        self.args.truncate(frame.first_arg);
        if let Some(wrapper) = frame.wrapper {
            if b.edge_before(wrapper.end) == wrapper.end {
                b.jump(Jump::Break);
            }
            b.pop_loop(wrapper);
        }
    }

    /// The first copy of a function that goes away inherits its locals, and every other gets its own.
    fn local(&mut self, shader: &mut Shader, frame: &Frame<'_>, original: VariableId) -> VariableId {
        let (instance, copy) = &mut self.locals[original.index()];
        if *instance != frame.instance {
            let is_taken = *instance != 0 || frame.callee.is_kept;
            *copy = if is_taken { shader.add_variable(*shader.variable(original)) } else { original };
            *instance = frame.instance;
        }
        *copy
    }
}

/// Copies a callee's instructions from `next` on while they need only their sources renumbered, as most do. Gives the
/// first that needs more.
#[inline(never)]
fn copy_ordinary(caller: &mut Body, before: Instr, callee: &Body, map: &mut [u32], mut next: Instr) -> Instr {
    let first = caller.records.len() as u32;
    let mut index = first;
    loop {
        let record = callee.record(next);
        let is_ordinary = matches!(record.class, Class::Alu | Class::Deref | Class::Intrinsic | Class::Const)
            & ((record.class, record.op) != (Class::Deref, deref_op::VAR));
        if !is_ordinary || record.is_pooled() {
            break;
        }
        // The copies are linked to each other, and into the list as one run.
        caller.records.extend_from_slice(std::slice::from_ref(record));
        let Some(copy) = caller.records.last_mut() else { break };
        (copy.prev, copy.next) = (index - 1, index + 1);
        let count = record.inline_source_count();
        for position in (0..INLINE_WORDS).take_while(|&position| position < count) {
            copy.words[position] = map[record.words[position] as usize];
        }
        (map[next.index()], index, next) = (index, index + 1, Instr(record.next));
    }
    if index != first {
        caller.link(Instr(first), Instr(index - 1), before);
    }
    next
}

impl Frame<'_> {
    /// Whole constructs are made at their first marker, so the others only move the cursor.
    fn copy_marker(&mut self, b: &mut Builder<'_>, record: &Record, map: &[u32]) -> Instr {
        let first = map[record.words[0] as usize];
        match Marker::from_number(record.op.into()) {
            Some(Marker::If) => return b.push_if(Value(first)).start,
            Some(Marker::Loop) => {
                self.loop_depth += 1;
                return b.push_loop().start;
            }
            Some(Marker::Continuing) => {
                let node = b.as_loop(Instr(first)).map(|node| b.push_continue(node));
                return node.and_then(|node| node.continuing).unwrap_or(Instr::START);
            }
            Some(Marker::EndLoop) => self.loop_depth -= 1,
            _ => {}
        }
        let marker = b.before;
        b.before = b.next(marker);
        if let Some(flag) = self.returned.filter(|_| self.loops_with_return > self.loop_depth) {
            self.loops_with_return = self.loop_depth;
            break_if_set(b, flag);
        }
        marker
    }

    fn copy_return(&mut self, b: &mut Builder<'_>, instr: Instr) -> Instr {
        if let Some((_, rest)) = self.tail_returns.split_last().filter(|(next, _)| **next == instr) {
            self.tail_returns = rest;
            return Instr::START;
        }
        if let Some(flag) = self.returned.filter(|_| self.loop_depth > 0) {
            set_flag(b, flag, true);
            self.loops_with_return = self.loop_depth;
        }
        b.jump(Jump::Break)
    }
}
