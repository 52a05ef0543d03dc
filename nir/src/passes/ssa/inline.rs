//! Inlining every call of a function that has code.
//!
//! Each callee is copied straight into the outermost caller, with an explicit stack for the calls inside it. Nothing is
//! copied twice, so the time is linear in the size of the result, which is checked against the limit beforehand.
//!
//! # Returns
//!
//! A return after which nothing would run anyway is dropped. A callee with any other goes inside a loop of one trip, the
//! *wrapper*, and those returns become breaks. A return inside the callee's own loops also sets an [`ExitFlag`], which
//! is tested after each of those loops:
//!
//! ```text
//!                                  returned = false
//!                                  loop {
//! if a { return }                      if a { break }
//! loop {                               loop {
//!     if b { return }      =>              if b { returned = true; break }
//!     ...                                  ...
//! }                                    }
//!                                      if returned { break }
//! rest                                 rest
//! return                               break
//!                                  }
//! ```
//!
//! # Invariants
//!
//! - A function gives its result through a pointer, so no value of a callee is used after its wrapper.
//! - Only a flag's break adds a path inside a callee. SSA form is therefore repaired only if a flag was made.
//! - All invocations that entered the call meet again after the wrapper, as they did after the call.

use std::mem;

use super::budget::PhiBudget;
use super::call_graph::{Summary, summarize};
use super::exit_flag::ExitFlag;
use crate::code::{Class, MarkerLinks};
use crate::passes::{Error, ErrorKind};
use crate::{
    Body, Builder, Cursor, FunctionId, Instr, Jump, Linkage, Loop, Marker, Mode, Shader, Value, VariableId,
};

/// Room is reserved for one more instruction in this many, for the phis and vectors that promotion adds next. Reserving
/// saves 0.5% of the instructions executed from SPIR-V to SSA form for large shaders.
const INSTRS_PER_SPARE: usize = 8;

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
        // A function that stays and is also called is copied from a clone, because a builder is about to change it.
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
        map: vec![Instr::START; map_size],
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
    // Values whose phis did not fit are in locals, so the shader is valid whether or not this fails.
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

/// Removes the functions that are not kept, and renumbers the rest. Returns whether there were any.
fn remove_functions(shader: &mut Shader, kept: &[bool]) -> bool {
    let number =
        |count: &mut u32, &is_kept| Some(FunctionId(mem::replace(count, *count + u32::from(is_kept))));
    let new_ids: Vec<FunctionId> = kept.iter().scan(0, number).collect();
    let mut flags = kept.iter();
    shader.functions.retain(|_| flags.next() == Some(&true));
    shader.entry_point = shader.entry_point.map(|entry| new_ids[entry.index()]);
    if shader.functions.len() > 1 {
        for body in shader.functions.iter_mut().map(|function| &mut function.body) {
            for instr in body.handles() {
                if let Some(call) = body.as_call(instr) {
                    body.set_callee(instr, new_ids[call.callee().index()]);
                }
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
    /// A number, from 1, that tells this copy of the callee from its others.
    instance: u32,
    /// Where its parts of [`Inliner::args`] and [`Inliner::phis`] start.
    first_arg: usize,
    first_phi: usize,
    /// The returns still to come that can be dropped, the next one last.
    tail_returns: &'a [Instr],
    wrapper: Option<Loop>,
    returned: Option<ExitFlag>,
    /// How many of the callee's own loops are open.
    loop_depth: u32,
    /// How many of the open loops, from the outermost on, hold a return.
    loops_with_return: u32,
}

struct Inliner<'a> {
    callees: &'a [Callee<'a>],
    /// The copy of each instruction of each callee.
    map: Vec<Instr>,
    /// For each local, the last instance of its function that named it, and its copy there.
    locals: Vec<(u32, VariableId)>,
    frames: Vec<Frame<'a>>,
    /// The arguments of all calls on the stack.
    args: Vec<Value>,
    /// Copies of phis that are not remapped yet. A phi may name later instructions, so that waits for the callee's end.
    phis: Vec<Instr>,
    instances: u32,
    broke_dominance: bool,
    budget: PhiBudget,
}

impl<'a> Inliner<'a> {
    fn inline_calls(&mut self, b: &mut Builder<'_>, summary: &Summary) {
        let size = summary.size as usize;
        b.body.reserve((size + size / INSTRS_PER_SPARE).saturating_sub(b.body.bound()));
        for &(call, callee) in summary.calls.iter().rev() {
            b.set_cursor(Cursor::Before(call));
            self.args.extend(b.sources(call));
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
        let returned = callee.summary.returns_from_loop.then(|| ExitFlag::new(b));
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
            let instr = b.body.copy_simple_run(body, frame.next, &mut self.map[*map_start..], b.before);
            if instr == Instr::END {
                break;
            }
            frame.next = body.at(instr).next();
            if body.has_locations() {
                b.set_location(body.location(instr).unwrap_or_default());
            }
            if let Some(call) = body.as_call(instr)
                && b.shader.function(call.callee()).linkage != Linkage::Import
            {
                let first_arg = self.args.len();
                self.args.extend(call.args().map(|arg| Value(self.map[map_start + arg.index()].0)));
                self.frames.push(frame);
                return self.enter(b, call.callee(), first_arg);
            }
            self.map[map_start + instr.index()] = self.copy(b, &mut frame, instr);
        }
        self.leave(b, &frame);
    }

    /// Copies any instruction but a call that is inlined, and returns what stands for it.
    #[inline]
    fn copy(&mut self, b: &mut Builder<'_>, frame: &mut Frame<'a>, instr: Instr) -> Instr {
        let Callee { body, map_start, .. } = frame.callee;
        let (this, map) = (body.at(instr), &self.map[*map_start..]);
        if let Some(variable) = this.variable().filter(|_| this.shape().points_into(Mode::Function)) {
            let local = self.local(b.shader, frame, variable);
            return b.deref_var(local).instr();
        }
        if let Some(position) = this.param() {
            return self.args[frame.first_arg + position as usize].instr();
        }
        match this.class() {
            Class::Marker => frame.copy_marker(b, instr, map),
            Class::Jump if body.as_jump(instr) == Some(Jump::Return) => frame.copy_return(b, instr),
            Class::Phi => {
                // It goes after the copy of its predecessor, because a test of the flag may stand before the cursor.
                let before = b.next(map[this.prev().index()]);
                let phi = b.body.insert_copy(body, instr, before);
                self.phis.push(phi);
                phi
            }
            _ => {
                let copy = b.body.insert_copy(body, instr, b.before);
                b.body.remap(copy, map);
                copy
            }
        }
    }

    fn leave(&mut self, b: &mut Builder<'_>, frame: &Frame<'_>) {
        for phi in self.phis.drain(frame.first_phi..) {
            b.body.remap(phi, &self.map[frame.callee.map_start..]);
        }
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

impl Frame<'_> {
    /// A whole construct is built at its first marker, so most of the others only move the cursor past their copy.
    fn copy_marker(&mut self, b: &mut Builder<'_>, marker: Instr, map: &[Instr]) -> Instr {
        let body = &self.callee.body;
        match body.as_marker(marker) {
            Some(Marker::If) => {
                let condition = body.at(marker).sources().next().map(|value| Value(map[value.index()].0));
                return condition.map_or(Instr::START, |condition| b.push_if(condition).start);
            }
            Some(Marker::Loop) => {
                self.loop_depth += 1;
                return b.push_loop().start;
            }
            Some(Marker::Continuing) => {
                let Some(MarkerLinks::Later { opening }) = body.at(marker).marker_links() else {
                    return Instr::START;
                };
                let node = b.as_loop(map[opening.index()]).map(|node| b.push_continue(node));
                return node.and_then(|node| node.continuing).unwrap_or(Instr::START);
            }
            Some(Marker::EndLoop) => self.loop_depth -= 1,
            _ => {}
        }
        let marker = b.before;
        b.before = b.next(marker);
        // A loop that holds a return has just ended, so the exit goes on to the next one.
        if let Some(flag) = self.returned.filter(|_| self.loops_with_return > self.loop_depth) {
            self.loops_with_return = self.loop_depth;
            flag.jump_if_set(b, Jump::Break);
        }
        marker
    }

    fn copy_return(&mut self, b: &mut Builder<'_>, instr: Instr) -> Instr {
        if let Some((_, rest)) = self.tail_returns.split_last().filter(|(next, _)| **next == instr) {
            self.tail_returns = rest;
            return Instr::START;
        }
        if let Some(flag) = self.returned.filter(|_| self.loop_depth > 0) {
            flag.set(b);
            self.loops_with_return = self.loop_depth;
        }
        b.jump(Jump::Break)
    }
}
