//! The second pass: a function's blocks, ifs and loops, and the names of its values.
//!
//! Two things are completed only after the last line, when there is a control-flow graph. A phi may name later blocks
//! and values. And a constant array index is printed as a number, so the constant that it stands for must be found.

use std::collections::HashMap;

use nir::analysis::{Cfg, Dominance};
use nir::{Builder, If, Instr, Jump, Loop, Shader, Value};

use super::Parsed;
use super::declarations::{BodyText, Symbols};
use super::scanner::Line;

/// The position of the index among the sources of an array deref.
const INDEX_SOURCE: usize = 1;

pub struct FunctionParser<'a, 't> {
    pub b: Builder<'a>,
    pub symbols: &'a Symbols,
    values: HashMap<&'t str, Value>,
    /// The marker that starts each labelled block.
    blocks: HashMap<&'t str, Instr>,
    open: Vec<Construct>,
    /// The marker that starts the current block.
    block_start: Instr,
    /// The constants that were written as operands, by bits and bit size. They stand at the start of the function.
    immediates: HashMap<(u64, u8), Value>,
    /// The scalar constants so far that could be an array index, by their signed value.
    index_constants: HashMap<i64, Vec<Value>>,
    constant_indices: Vec<(Instr, i64)>,
    phis: Vec<PendingPhi<'t>>,
}

/// An if or a loop that is not closed yet.
#[derive(Clone, Copy)]
enum Construct {
    Then(If),
    Else(If),
    Body(Loop),
    Continue(Loop),
}

pub struct PendingPhi<'t> {
    pub phi: Value,
    /// Each source with the label of its block. Without labels they are in the order of the predecessors.
    pub sources: Vec<(Option<&'t str>, PhiSource<'t>)>,
    pub line: Line<'t>,
}

#[derive(Clone, Copy)]
pub enum PhiSource<'t> {
    Named(&'t str),
    Immediate(Value),
}

/// The first instruction index that each line made, and the number of that line.
pub struct LineTable(Vec<(usize, usize)>);

impl LineTable {
    pub fn line_of(&self, instr: Instr) -> Option<usize> {
        Some(self.0.iter().rfind(|&&(first, _)| first <= instr.index())?.1)
    }
}

/// Builds the code of one function.
pub fn parse(shader: &mut Shader, symbols: &Symbols, text: &BodyText<'_>) -> Parsed<LineTable> {
    let mut parser = FunctionParser {
        b: shader.builder(text.function),
        symbols,
        values: HashMap::new(),
        blocks: HashMap::new(),
        open: Vec::new(),
        block_start: Instr::START,
        immediates: HashMap::new(),
        index_constants: HashMap::new(),
        constant_indices: Vec::new(),
        phis: Vec::new(),
    };
    for &(position, name) in &text.named_params {
        let param = parser.b.param(position);
        parser.define(name, param, &text.header)?;
    }
    let mut table = Vec::new();
    for mut line in text.lines.iter().copied() {
        table.push((parser.b.bound(), line.number));
        parser.statement(&mut line)?;
        line.expect_end()?;
    }
    let cfg = Cfg::new(&parser.b);
    parser.complete_phis(&cfg)?;
    parser.complete_indices(&cfg);
    Ok(LineTable(table))
}

impl<'t> FunctionParser<'_, 't> {
    fn statement(&mut self, line: &mut Line<'t>) -> Parsed {
        if line.eat_keyword("block") {
            let name = line.word("the name of a block")?;
            if self.blocks.insert(name, self.block_start).is_some() {
                return Err(line.error(format!("there are two blocks `{name}`")));
            }
            return line.expect(":");
        }
        if line.eat("}") {
            return self.close(line);
        }
        if self.b.as_jump(self.last_instr()).is_some() {
            return Err(line.error("nothing may follow a jump in its block"));
        }
        if line.eat_keyword("if") {
            let condition = self.operand(line)?;
            let node = self.b.push_if(condition);
            self.b.set_hint(node.start(), line.eat_hint("flatten").unwrap_or_default());
            self.enter(Construct::Then(node), node.start(), line)
        } else if line.eat_keyword("loop") {
            let node = self.b.push_loop();
            self.b.set_hint(node.start(), line.eat_hint("unroll").unwrap_or_default());
            self.enter(Construct::Body(node), node.start(), line)
        } else if let Some(jump) = line.eat_one_of(Jump::all()) {
            self.jump(jump, line)
        } else {
            self.instruction(line)
        }
    }

    /// Starts the list of a construct that follows `marker`.
    fn enter(&mut self, list: Construct, marker: Instr, line: &mut Line<'t>) -> Parsed {
        self.open.push(list);
        self.block_start = marker;
        line.expect("{")
    }

    /// Reads what follows a `}`: `else {`, `continue {` or nothing.
    fn close(&mut self, line: &mut Line<'t>) -> Parsed {
        match self.open.pop().ok_or_else(|| line.error("no if or loop is open"))? {
            Construct::Then(node) if line.eat_keyword("else") => {
                self.b.push_else(node);
                return self.enter(Construct::Else(node), node.else_marker(), line);
            }
            Construct::Body(node) if line.eat_keyword("continue") => {
                let node = self.b.push_continue(node);
                return self.enter(Construct::Continue(node), self.last_instr(), line);
            }
            Construct::Then(node) | Construct::Else(node) => {
                self.b.pop_if(node);
                self.block_start = node.end();
            }
            Construct::Body(node) | Construct::Continue(node) => {
                self.b.pop_loop(node);
                self.block_start = node.end();
            }
        }
        Ok(())
    }

    /// The validator has the same rules, but the graph that completes the phis is built before it runs.
    fn jump(&mut self, jump: Jump, line: &Line<'t>) -> Parsed {
        let is_loop = |list: &&Construct| matches!(list, Construct::Body(_) | Construct::Continue(_));
        match (jump, self.open.iter().rfind(is_loop)) {
            (Jump::Break | Jump::Continue, None) => Err(line.error(format!("`{jump}` is in no loop"))),
            (Jump::Continue, Some(Construct::Continue(_))) => {
                Err(line.error("a continue list cannot continue"))
            }
            _ => {
                self.b.jump(jump);
                Ok(())
            }
        }
    }

    /// The instruction or marker just before the cursor.
    pub fn last_instr(&self) -> Instr {
        match self.b.cursor() {
            nir::Cursor::Before(next) => self.b.prev(next),
            other => unreachable!("a builder reports its cursor by the next instruction, not as {other:?}"),
        }
    }

    pub fn define(&mut self, name: &'t str, value: Value, line: &Line<'t>) -> Parsed {
        if let Some(literal) = self.b.as_const(value).map(|constant| constant.literal())
            && literal.shape().components() == 1
            && literal.shape().bit_size() > 1
        {
            self.index_constants.entry(literal.int(0)).or_default().push(value);
        }
        match self.values.insert(name, value) {
            Some(_) => Err(line.error(format!("`%{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    pub fn value(&self, name: &str, line: &Line<'t>) -> Parsed<Value> {
        self.values.get(name).copied().ok_or_else(|| line.error(format!("`%{name}` is not defined")))
    }

    /// A scalar constant at the start of the function, which all its uses share.
    pub fn immediate(&mut self, bits: u64, bit_size: u8) -> Value {
        *self.immediates.entry((bits, bit_size)).or_insert_with(|| self.b.at_start(|b| b.imm(bits, bit_size)))
    }

    pub fn defer_phi(&mut self, phi: PendingPhi<'t>) {
        self.phis.push(phi);
    }

    /// Notes that the index of an array deref is still to be set to a constant.
    pub fn defer_index(&mut self, deref: Value, index: i64) {
        self.constant_indices.push((deref.instr(), index));
    }

    pub fn phi_source(&self, source: PhiSource<'t>, line: &Line<'t>) -> Parsed<Value> {
        match source {
            PhiSource::Named(name) => self.value(name, line),
            PhiSource::Immediate(value) => Ok(value),
        }
    }

    fn complete_phis(&mut self, cfg: &Cfg) -> Parsed {
        for PendingPhi { phi, sources, line } in std::mem::take(&mut self.phis) {
            let predecessors: Vec<_> = cfg.predecessors(cfg.block_of(phi)).collect();
            if sources.len() != predecessors.len() {
                let (given, wanted) = (sources.len(), predecessors.len());
                return Err(line.error(format!("the phi has {given} sources for {wanted} predecessors")));
            }
            let mut incoming = Vec::new();
            for ((label, source), mut block) in sources.into_iter().zip(predecessors) {
                if let Some(label) = label {
                    let start = self.blocks.get(label);
                    let start = start.ok_or_else(|| line.error(format!("there is no block `{label}`")))?;
                    block = cfg.block_after(*start);
                }
                incoming.push((cfg.edge(block), self.phi_source(source, &line)?));
            }
            self.b.set_incoming(phi, &incoming);
        }
        Ok(())
    }

    /// Gives each constant index the nearest equal constant that dominates it, or else a new one.
    fn complete_indices(&mut self, cfg: &Cfg) {
        let dominance = Dominance::new(cfg);
        for (deref, index) in std::mem::take(&mut self.constant_indices) {
            let block = cfg.block_of(deref);
            let dominates = |constant: &&Value| {
                // Named instructions were built in the order of the list.
                constant.index() < deref.index()
                    && (!cfg.is_reachable(block) || dominance.dominates(cfg.block_of(**constant), block))
            };
            let found = self.index_constants.get(&index).and_then(|all| all.iter().rfind(dominates)).copied();
            let constant = found.unwrap_or_else(|| match i32::try_from(index) {
                Ok(narrow) => self.immediate((narrow as u32).into(), 32),
                Err(_) => self.immediate(index as u64, 64),
            });
            self.b.set_source(deref, INDEX_SOURCE, constant);
        }
    }
}
