//! Dead-code elimination: removing the instructions whose results nothing needs, and the locals that nothing names.
//!
//! One backward walk does it, because uses follow their definitions. An instruction is live if it has a side effect or
//! a live instruction has marked it, and it then marks its own sources. Control flow always counts as live.
//!
//! Only a loop header's phi reads a later instruction. So inside a loop, an unmarked instruction is not removed at
//! once, but put on a list of candidates. At the top of the outermost loop all its phis have been seen, and a worklist
//! revives the candidates that they need:
//!
//! ```text
//! loop {                      3. %1 has marked %2, so that stays. Nothing has marked %3, so that goes.
//!     %1 = phi %0, %2         2. The store has marked %1, which marks %0 and %2.
//!     store %1
//!     %2 = iadd %1, 1         1. Both are unmarked, and become candidates.
//!     %3 = imul %2, 2
//! }
//! ```
//!
//! `optimize` also has an aggressive form, `aggressive_dce`, which removes ifs and loops too and needs a worklist for
//! everything. That algorithm could do this pass's job too, but it executes 3 to 5% more instructions from SPIR-V to SSA
//! form over the benchmark's shaders.

use std::mem;

use super::swizzles;
use crate::code::{Class, InstrRef, ShortSources};
use crate::{
    Access, Body, Builder, Effects, Instr, Intrinsic, IntrinsicOp, Marker, Mode, Shader, Value, index,
};

/// What is known of an instruction or a variable.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unused,
    /// Unused so far, but inside a loop whose phis may still need it.
    Candidate,
    Live,
}

/// Runs on all functions, and then removes the locals that are left unused. Returns whether it removed anything.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let Shader { variables, functions, .. } = shader;
    // One allocation holds the marks of the variables and of each function.
    let instrs: usize = functions.iter().map(|function| function.body.bound()).sum();
    let mut marks = vec![Mark::Unused; variables.len() + instrs];
    let (variables, mut rest) = marks.split_at_mut(variables.len());
    let mut progress = false;
    for function in functions {
        let instrs;
        (instrs, rest) = rest.split_at_mut(function.body.bound());
        progress |= remove_unused::<false>(&mut function.body, instrs, variables);
    }
    progress | remove_unused_locals(shader, variables)
}

/// Runs on one function, and leaves the variables alone.
pub(in crate::passes) fn run_on_function(b: &mut Builder<'_>) -> bool {
    b.body.apply_replacements();
    let mut marks = vec![Mark::Unused; b.bound() + b.shader.variable_bound()];
    let (instrs, variables) = marks.split_at_mut(b.bound());
    remove_unused::<false>(&mut b.body, instrs, variables)
}

/// Like [`run`], for a shader's only function, whose copies have been [folded](swizzles) already. On its way it makes
/// each live instruction read past copies and replaced values, so that dead ones never need that.
pub(super) fn run_updating_sources(b: &mut Builder<'_>) {
    let mut marks = vec![Mark::Unused; b.bound() + b.shader.variable_bound()];
    let (instrs, variables) = marks.split_at_mut(b.bound());
    remove_unused::<true>(&mut b.body, instrs, variables);
    b.body.end_sweep();
    remove_unused_locals(b.shader, variables);
}

/// The backward walk. It also marks the variables that live derefs name.
#[inline(never)]
fn remove_unused<const UPDATES_SOURCES: bool>(
    body: &mut Body,
    marks: &mut [Mark],
    variables: &mut [Mark],
) -> bool {
    let (mut candidates, mut progress, mut loop_depth) = (Vec::new(), false, 0);
    let mut instr = body.prev(Instr::END);
    while instr != Instr::START {
        if !UPDATES_SOURCES {
            instr = mark_run(body, instr, marks, Mark::Live);
            if instr == Instr::START {
                break;
            }
        }
        let this = body.at(instr);
        let previous = this.prev();
        if marks[instr.index()] == Mark::Live || has_side_effect(this) {
            if this.has_sources() {
                if !UPDATES_SOURCES {
                    mark_sources(this, marks);
                } else if !try_mark_sources(body, this, marks) {
                    swizzles::update_user(body, instr);
                    mark_sources(body.at(instr), marks);
                }
            } else if this.class() == Class::Marker {
                loop_depth +=
                    i32::from(this.is_marker(Marker::EndLoop)) - i32::from(this.is_marker(Marker::Loop));
                if loop_depth == 0 && !candidates.is_empty() {
                    progress |= decide_candidates(body, marks, variables, &mut candidates, UPDATES_SOURCES);
                }
            } else if let Some(variable) = this.variable() {
                variables[variable.index()] = Mark::Live;
            }
        } else if loop_depth == 0 {
            body.remove(instr);
            progress = true;
        } else {
            marks[instr.index()] = Mark::Candidate;
            candidates.push(instr);
        }
        instr = previous;
    }
    progress
}

/// The fast path of a backward walk. From `instr` on, it passes the marked instructions that have up to three sources and
/// are no phis or markers, and marks those sources. Returns the first other instruction.
#[inline(never)]
pub(in crate::passes) fn mark_run<T: Copy + PartialEq>(
    body: &Body,
    mut instr: Instr,
    marks: &mut [T],
    live: T,
) -> Instr {
    loop {
        let this = body.at(instr);
        if marks[instr.index()] != live {
            return instr;
        }
        let mut mark = |source: Value| marks[source.index()] = live;
        if let Some((_, sources)) = this.short_alu::<2>() {
            sources.into_iter().for_each(mark);
        } else if this.is_flow() || this.class() == Class::Phi {
            return instr;
        } else {
            match this.short_sources() {
                ShortSources::One([only]) => mark(only),
                ShortSources::Two(sources) => sources.into_iter().for_each(mark),
                ShortSources::Three(sources) => sources.into_iter().for_each(mark),
                ShortSources::Other if this.class() == Class::Const => {}
                ShortSources::Other => return instr,
            }
        }
        instr = this.prev();
    }
}

#[inline(always)]
fn mark_sources(instr: InstrRef<'_>, marks: &mut [Mark]) {
    instr.for_each_source(
        #[inline(always)]
        |source| marks[source.index()] = Mark::Live,
    );
}

/// Marks an instruction's sources in order. It stops and returns false at one that must be updated first.
#[inline]
fn try_mark_sources(body: &Body, instr: InstrRef<'_>, marks: &mut [Mark]) -> bool {
    let mut is_stale = |source: Value, folds_copies: bool| {
        let definition = body.at(source);
        let is_stale = definition.class() == Class::Replaced || folds_copies && definition.is_copy();
        if !is_stale {
            marks[source.index()] = Mark::Live;
        }
        is_stale
    };
    // A copy has been folded already. The two calls keep that test out of the loop over the sources.
    if instr.class() == Class::Alu && !instr.is_copy() {
        !instr.any_source(|source| is_stale(source, true))
    } else {
        !instr.any_source(|source| is_stale(source, false))
    }
}

/// At the top of an outermost loop, keeps the candidates that its phis need and removes the rest.
#[cold]
fn decide_candidates(
    body: &mut Body,
    marks: &mut [Mark],
    variables: &mut [Mark],
    candidates: &mut Vec<Instr>,
    updates_sources: bool,
) -> bool {
    let mut revived: Vec<Instr> =
        candidates.iter().copied().filter(|instr| marks[instr.index()] == Mark::Live).collect();
    while let Some(instr) = revived.pop() {
        if updates_sources {
            swizzles::update_user(body, instr);
        }
        if let Some(variable) = body.at(instr).variable() {
            variables[variable.index()] = Mark::Live;
        }
        body.at(instr).for_each_source(|source| {
            if mem::replace(&mut marks[source.index()], Mark::Live) == Mark::Candidate {
                revived.push(source.instr());
            }
        });
    }
    let mut progress = false;
    for instr in candidates.drain(..).filter(|instr| marks[instr.index()] != Mark::Live) {
        body.remove(instr);
        progress = true;
    }
    progress
}

/// Whether an instruction must stay even if nothing uses its result.
#[inline]
pub(in crate::passes) fn has_side_effect(instr: InstrRef<'_>) -> bool {
    match instr.intrinsic() {
        // Stores are most of the intrinsics that get here, so they skip the table.
        Some(intrinsic) => intrinsic.op() == IntrinsicOp::STORE_DEREF || !can_eliminate(intrinsic),
        None => matches!(instr.class(), Class::Marker | Class::Jump | Class::Call),
    }
}

#[cold]
fn can_eliminate(intrinsic: Intrinsic<'_>) -> bool {
    intrinsic.info().is_some_and(|info| info.effects.contains(Effects::CAN_ELIMINATE))
        && !intrinsic.get(index::Access).is_some_and(|access| access.contains(Access::VOLATILE))
}

fn remove_unused_locals(shader: &mut Shader, marks: &mut [Mark]) -> bool {
    for variable in shader.constants.addresses() {
        marks[variable.index()] = Mark::Live;
    }
    let privates_are_local = shader.is_single_function();
    let is_local = |mode| mode == Mode::Function || privates_are_local && mode == Mode::Private;
    let mut progress = false;
    for (slot, &mark) in shader.variables.iter_mut().zip(&*marks) {
        progress |= slot.take_if(|variable| mark != Mark::Live && is_local(variable.mode)).is_some();
    }
    progress
}
