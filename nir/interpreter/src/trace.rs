//! What a run records for people: the instructions that it reached, its messages, and the values of one invocation.

use std::collections::BTreeMap;
use std::fmt;

use nir::{Body, FunctionId, Instr, InstrKind, Shader};

/// An instruction in a loop shows this many of its first values, and then its last.
const SHOWN_VALUES: usize = 4;

#[derive(Default)]
pub(crate) struct Trace {
    /// The invocation whose values are recorded.
    pub invocation: Option<u32>,
    pub messages: Vec<String>,
    /// By function and instruction.
    reached: Vec<Vec<bool>>,
    values: BTreeMap<(FunctionId, Instr), Values>,
}

#[derive(Default)]
struct Values {
    shown: Vec<String>,
    count: usize,
}

impl Trace {
    pub fn new(shader: &Shader) -> Self {
        let reached =
            shader.function_ids().map(|id| vec![false; shader.function(id).body().bound()]).collect();
        Self { reached, ..Self::default() }
    }

    /// Forgets the last run.
    pub fn restart(&mut self) {
        for instrs in &mut self.reached {
            instrs.fill(false);
        }
        self.messages.clear();
        self.values.clear();
    }

    pub fn reach(&mut self, function: FunctionId, instr: Instr) {
        self.reached[function.index()][instr.index()] = true;
    }

    pub fn reached(&self) -> impl Iterator<Item = (FunctionId, Instr)> + '_ {
        self.reached.iter().enumerate().flat_map(|(function, instrs)| {
            let reached = instrs.iter().enumerate().filter(|&(_, &is_reached)| is_reached);
            reached.map(move |(instr, _)| (FunctionId::from_index(function), Instr::from_index(instr)))
        })
    }

    pub fn record(&mut self, function: FunctionId, instr: Instr, value: String) {
        let values = self.values.entry((function, instr)).or_default();
        values.shown.truncate(SHOWN_VALUES);
        values.shown.push(value);
        values.count += 1;
    }

    /// The shader, with the recorded values beside its instructions.
    pub fn display<'a>(&'a self, shader: &'a Shader) -> impl fmt::Display + 'a {
        let functions: BTreeMap<*const Body, FunctionId> =
            shader.function_ids().map(|id| (std::ptr::from_ref(shader.function(id).body()), id)).collect();
        shader.display_annotated(move |body, instr| {
            let values = self.values.get(&(*functions.get(&std::ptr::from_ref(body))?, instr))?;
            let (last, first) = values.shown.split_last()?;
            match body.kind(instr) {
                InstrKind::Const(_) => None,
                _ if values.count > values.shown.len() => {
                    Some(format!("{}; ...; {last} ({} times)", first.join("; "), values.count))
                }
                _ => Some(values.shown.join("; ")),
            }
        })
    }
}
