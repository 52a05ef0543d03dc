//! Blocks, ifs, jumps and phis.
//!
//! Each if and loop becomes one SPIR-V construct, so invocations reconverge where the IR says. Code that
//! nothing reaches is left out.

use std::collections::HashMap;

use nir::{BaseType, Body, If, Instr, Jump, Marker, Value};
use spirv::Op;

use super::loops::{ExitTests, OpenLoop, find_exit_tests};
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

/// SPIR-V's limit on the depth of control flow.
const MAX_NESTING: usize = 1023;

/// The current block, and the constructs that are open around it.
pub(super) struct Flow {
    /// The label of the block that is being written. There is none in unreachable code.
    pub(super) block: Option<Id>,
    ifs: Vec<OpenIf>,
    pub(super) loops: Vec<OpenLoop>,
    pub(super) exit_tests: ExitTests,
}

impl Flow {
    pub(super) fn new(body: &Body) -> Result<Self> {
        let exit_tests = find_exit_tests(body).ok_or_else(misplaced)?;
        Ok(Self { block: None, ifs: Vec::new(), loops: Vec::new(), exit_tests })
    }
}

/// An if that is being written.
struct OpenIf {
    otherwise: Id,
    merge: Join,
}

/// A block in which control-flow edges meet.
pub(super) struct Join {
    pub(super) label: Id,
    /// Each phi, with its type once the first edge has decided it.
    pub(super) phis: Vec<(Value, Option<BaseType>)>,
    /// The operands of the phis on each edge.
    carried: HashMap<Instr, Vec<Value>>,
    /// The edges that have been written: the label of the predecessor, and an id for each phi.
    pub(super) arrivals: Vec<(Id, Vec<Id>)>,
}

impl Emitter<'_, '_> {
    pub(super) fn is_reachable(&self) -> bool {
        self.flow.block.is_some()
    }

    /// Handles a marker, and returns the instruction after which to go on: the marker, or the end of a skipped
    /// construct.
    pub(super) fn marker(&mut self, instr: Instr, marker: Marker) -> Result<Instr> {
        match (marker, self.body.as_if(instr), self.body.as_loop(instr)) {
            (Marker::If, Some(node), _) if !self.is_reachable() || self.is_exit_test(node) => {
                return Ok(node.end());
            }
            (Marker::Loop, _, Some(node)) if !self.is_reachable() => return Ok(node.end()),
            (Marker::If, Some(node), _) => self.open_if(node),
            (Marker::Else | Marker::EndIf, ..) => self.end_arm(instr, marker)?,
            (Marker::Loop, _, Some(node)) => self.open_loop(node)?,
            (Marker::Continuing, ..) => self.start_continue_list(instr)?,
            (Marker::EndLoop, ..) => self.close_loop(instr)?,
            _ => return Err(misplaced()),
        }
        if self.flow.ifs.len() + self.flow.loops.len() > MAX_NESTING {
            return Err(Error::limit("levels of control flow", MAX_NESTING));
        }
        Ok(instr)
    }

    fn open_if(&mut self, node: If) {
        let condition = self.get_uint(self.body.condition(node));
        let [then, otherwise] = self.new_labels();
        let merge = self.join_after(node.end());
        self.effect(Op::SelectionMerge, &[merge.label, self.body.hint(node.start()).number()]);
        self.terminate(Op::BranchConditional, &[condition, then, otherwise]);
        self.start_block(then);
        self.flow.ifs.push(OpenIf { otherwise, merge });
    }

    /// Ends the then list at `Else`, or the else list at `EndIf`.
    fn end_arm(&mut self, edge: Instr, marker: Marker) -> Result<()> {
        let mut open = self.flow.ifs.pop().ok_or_else(misplaced)?;
        self.branch(&mut open.merge, edge)?;
        if marker == Marker::EndIf {
            return self.enter(&open.merge);
        }
        self.start_block(open.otherwise);
        self.flow.ifs.push(open);
        Ok(())
    }

    pub(super) fn jump(&mut self, edge: Instr, jump: Jump) -> Result<()> {
        if !matches!(jump, Jump::Break | Jump::Continue) {
            // A halt either follows a terminator or, thanks to `prepare`, is in the entry point, where it is a return.
            self.terminate(Op::Return, &[]);
            return Ok(());
        }
        let mut open = self.flow.loops.pop().ok_or_else(misplaced)?;
        self.branch(if jump == Jump::Break { &mut open.exit } else { &mut open.latch }, edge)?;
        self.flow.loops.push(open);
        Ok(())
    }

    pub(super) fn new_labels<const N: usize>(&mut self) -> [Id; N] {
        std::array::from_fn(|_| self.decls.module.new_id())
    }

    pub(super) fn start_block(&mut self, label: Id) {
        self.effect(Op::Label, &[label]);
        (self.flow.block, self.line) = (Some(label), nir::Location::default());
    }

    /// Ends the current block, if there is one.
    pub(super) fn terminate(&mut self, op: Op, operands: &[u32]) {
        if self.flow.block.take().is_some() {
            self.effect(op, operands);
        }
    }

    /// A new block for the phis that follow a marker.
    pub(super) fn join_after(&mut self, marker: Instr) -> Join {
        let phis: Vec<_> = self.body.phis_after(marker).map(|phi| (phi, None)).collect();
        let mut carried: HashMap<Instr, Vec<Value>> = HashMap::new();
        for phi in phis.iter().filter_map(|&(phi, _)| self.body.as_phi(phi)) {
            for (edge, value) in phi.incoming() {
                carried.entry(edge).or_default().push(value);
            }
        }
        Join { label: self.decls.module.new_id(), phis, carried, arrivals: Vec::new() }
    }

    /// The values that an edge carries to a block, each in the type of its phi.
    pub(super) fn carry(&mut self, join: &mut Join, edge: Instr) -> Result<Vec<Id>> {
        let values = join.carried.get(&edge).into_iter().flatten();
        let carry = |((phi, base), &value): (&mut (Value, Option<BaseType>), &Value)| {
            let base = *base.get_or_insert_with(|| self.choose_base(*phi, [value]));
            self.get_any(value, base)
        };
        join.phis.iter_mut().zip(values).map(carry).collect()
    }

    /// Records an edge from the current block, if there is one.
    pub(super) fn arrive(&mut self, join: &mut Join, edge: Instr) -> Result<()> {
        if let Some(from) = self.flow.block {
            let ids = self.carry(join, edge)?;
            join.arrivals.push((from, ids));
        }
        Ok(())
    }

    /// Ends the current block, if there is one, with a branch to a join block.
    pub(super) fn branch(&mut self, join: &mut Join, edge: Instr) -> Result<()> {
        self.arrive(join, edge)?;
        self.terminate(Op::Branch, &[join.label]);
        Ok(())
    }

    /// Starts a block with its phis, and returns their results. If no edge has arrived they are undefined.
    pub(super) fn merge(&mut self, join: &Join) -> Result<Vec<Typed>> {
        self.start_block(join.label);
        let mut results = Vec::new();
        for (position, &(phi, base)) in join.phis.iter().enumerate() {
            let Some(base) = base else { break };
            let (shape, pairs) = (self.body.shape(phi), join.arrivals.iter());
            let operands: Vec<u32> = pairs.flat_map(|(from, ids)| [ids[position], *from]).collect();
            let ty = self.value_type(shape, base)?;
            let id = match *operands {
                [] => self.decls.module.constant(Op::Undef, ty, &[]),
                _ => self.op(Op::Phi, ty, &operands),
            };
            results.push(Typed::new(id, shape, base));
        }
        Ok(results)
    }

    /// Continues in a join block. If no edge reaches it, the code that follows is unreachable.
    pub(super) fn enter(&mut self, join: &Join) -> Result<()> {
        let results = self.merge(join)?;
        if join.arrivals.is_empty() {
            self.terminate(Op::Unreachable, &[]);
        }
        self.define_phis(join, results);
        Ok(())
    }

    pub(super) fn define_phis(&mut self, join: &Join, results: Vec<Typed>) {
        for (&(phi, _), result) in join.phis.iter().zip(results) {
            self.define(phi, result);
        }
    }
}

pub(super) fn misplaced() -> Error {
    Error::invalid("a marker or a jump is out of place")
}
