//! Translates the functions that the entry point reaches, and turns their control flow into the IR's ifs and loops.
//!
//! Each function goes through these steps:
//!
//! 1. [`parameters`] defines its parameters.
//! 2. [`structured`] follows the merge information, and translates the [`blocks`] in the order in which the IR nests
//!    them. In a kernel, or if the merge information is wrong, [`unstructured`] finds a nesting from the branches
//!    alone. Both use a [`selector`] for a jump that a break or a continue cannot make.
//! 3. [`phis`] stores the incoming values of each `OpPhi` in its predecessors.
//! 4. [`repair`] fixes any use that its definition no longer dominates.
//!
//! After the last function, [`call_graph`] refuses recursion and [`discard`] ends the loops of demoted invocations.

mod blocks;
mod call_graph;
mod discard;
mod parameters;
mod phis;
mod repair;
mod selector;
mod structured;
mod unstructured;

use nir::{Instr, Linkage, Mode, VariableId};
use spirv::Op;

use self::blocks::Blocks;
use self::discard::Discards;
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::instructions;
use crate::module::{FunctionInfo, Kind, TypeRef};
use crate::words::first_word;

/// Translates the entry point, or a library's exports, and everything that they call. `start` is the offset of the
/// module's first function.
pub(crate) fn translate_functions(t: &mut FunctionTranslator<'_>, start: usize) -> Result {
    t.module.functions.set_start(start);
    let mut discards = Discards::default();
    if t.module.options.switches.library {
        queue_exports(t)?;
    } else {
        match begin_entry_point(t, start)? {
            Begun::WholeModule => return Ok(()),
            Begun::Nothing => translate_entry_point(t, None, &mut discards)?,
            Begun::UpTo(offset) => translate_entry_point(t, Some(offset), &mut discards)?,
        }
    }
    let mut done = 0;
    while let Some(&index) = t.module.functions.queue().get(done) {
        translate_function(t, index, None, &mut discards)?;
        done += 1;
    }
    call_graph::refuse_recursion(t)?;
    discards.end_loops(t)
}

/// How much [`begin_entry_point`] has translated.
enum Begun {
    Nothing,
    /// The first block, up to the instruction at this offset.
    UpTo(usize),
    WholeModule,
}

/// Translates the straight-line code of the entry point's first block before the functions are scanned, if it is the
/// module's first function.
///
/// Only branches and calls need the scan. Half of all shaders have neither, and in the others the scan can skip what
/// is already translated. That saves 2.5% for small shaders. It is not a [fast path](crate::fast_path), because of
/// two errors in a module it may find the other one first.
fn begin_entry_point(t: &mut FunctionTranslator<'_>, start: usize) -> Result<Begun> {
    const FUNCTION: u32 = first_word(Op::Function, 5);
    const LABEL: u32 = first_word(Op::Label, 2);
    const MODULE_END: [u32; 2] = [first_word(Op::Return, 1), first_word(Op::FunctionEnd, 1)];

    t.module.set_position(start);
    let Some(head @ &[FUNCTION, _, id, _, type_id, LABEL, label]) = t.module.words[start..].first_chunk()
    else {
        return Ok(Begun::Nothing);
    };
    if id != t.module.functions.entry_point()
        || t.module.is_kernel()
        || !t.module.deferred().is_empty()
        || !matches!(t.module.signature(type_id), Ok((TypeRef::VOID, [])))
    {
        return Ok(Begun::Nothing);
    }
    instructions::translate_straight_line(t, start + head.len())?;
    let end = t.module.position();
    if t.module.words[end..] != MODULE_END || t.module.functions.is_scanned() {
        return Ok(Begun::UpTo(end));
    }
    // The scan would have defined these two ids, and so found it if either is defined twice.
    t.module.set_position(start);
    t.module.define_other(id, Kind::Other)?;
    t.module.define_other(label, Kind::Other)?;
    t.finish_function();
    Ok(Begun::WholeModule)
}

#[inline(never)]
fn translate_entry_point(
    t: &mut FunctionTranslator<'_>,
    resume_at: Option<usize>,
    discards: &mut Discards,
) -> Result {
    t.module.scan_functions()?;
    t.module.set_position(0);
    let id = t.module.functions.entry_point();
    let index = t.module.ids.payload(id, Kind::Function, "the entry point's function")?;
    t.module.functions.set_ir(index, t.b.function());
    let FunctionInfo { type_id, words, .. } = t.module.functions.get(index).clone();
    t.module.set_position(words.start);
    let (result, parameters) = t.module.signature(type_id)?;
    let fits = result == TypeRef::VOID && (parameters.is_empty() || t.module.is_kernel());
    ensure!(fits, id => "is an entry point, but has parameters or a result");
    translate_function(t, index, resume_at, discards)
}

fn queue_exports(t: &mut FunctionTranslator<'_>) -> Result {
    t.module.set_position(0);
    t.module.scan_functions()?;
    for index in 0..t.module.functions.all().len() as u32 {
        t.module.set_position(t.module.functions.get(index).words.start);
        if let Some((_, Linkage::Export)) = t.module.symbol(t.module.functions.get(index)) {
            instructions::declare_function(t, index)?;
        }
    }
    t.module.set_position(0);
    ensure!(!t.module.functions.queue().is_empty(), EntryPoint, "the module exports no function");
    Ok(())
}

/// Translates the module's function at `index`. `resume_at` is where its first block goes on, if that was begun.
#[inline(never)]
fn translate_function(
    t: &mut FunctionTranslator<'_>,
    index: u32,
    resume_at: Option<usize>,
    discards: &mut Discards,
) -> Result {
    let info = t.module.functions.get(index).clone();
    t.module.set_position(info.words.start);
    let Some(function) = info.ir.filter(|_| !info.blocks.is_empty()) else {
        bail!(info.id => "is called, but has no body")
    };
    t.b.switch_to(function);
    t.b.reserve(info.expected_instructions().saturating_sub(t.b.bound()));

    // A function that was begun is the first, so all locals are its own.
    let first_variable = if resume_at.is_some() { 0 } else { t.b.shader().variable_bound() };
    let mut blocks = match resume_at {
        Some(_) => Blocks::new(t, &info, None, resume_at),
        None => start_function(t, &info)?,
    };
    if t.module.is_kernel() {
        unstructured::translate(t, &mut blocks, &info)?;
    } else if let Err(error) = structured::translate(t, &mut blocks) {
        if !error.is_in_merge_information() {
            return Err(error);
        }
        t.module
            .warn("the merge information cannot be followed, so the branches alone decide the control flow");
        erase_function(t, &info, first_variable)?;
        blocks = start_function(t, &info)?;
        unstructured::translate(t, &mut blocks, &info)?;
    }
    discards.add(function, blocks.demotions());
    t.finish_function();
    Ok(())
}

/// Starts on a function with fresh state, and defines its parameters.
fn start_function<'a>(t: &mut FunctionTranslator<'a>, info: &FunctionInfo) -> Result<Blocks<'a>> {
    t.start_function();
    let result = parameters::define(t, info)?;
    if !t.module.deferred().is_empty() {
        instructions::compute_deferred(t)?;
    }
    Ok(Blocks::new(t, info, result, None))
}

/// Undoes a failed attempt at a function: its ids, its code, and its locals, which start at `first_variable`.
#[cold]
fn erase_function(t: &mut FunctionTranslator<'_>, info: &FunctionInfo, first_variable: usize) -> Result {
    use Kind::*;
    for (_, result) in unstructured::typed_results(&t.module, info)? {
        if matches!(
            t.module.ids.get(result).kind,
            Value | Component | Aggregate | InMemory | Constant | TexelPointer | Other
        ) {
            t.module.ids.undefine(result)?;
        }
    }
    t.b.remove_between(Instr::START, Instr::END);
    t.b.compact();
    let shader = t.b.shader_mut();
    for id in (first_variable..shader.variable_bound()).map(VariableId::from_index) {
        if shader.variable(id).mode() == Mode::Function {
            shader.remove_variable(id);
        }
    }
    Ok(())
}
