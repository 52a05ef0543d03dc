//! Translates control flow without merge information: a kernel's, or that of a shader whose own cannot be followed.
//!
//! The blocks may form any graph, even an irreducible one. [`branches`] reads that [`graph`], [`loops`] finds its
//! loops, and [`plan`] lays it out as a list of steps. Those three know nothing of the IR. This module emits the
//! steps.

mod branches;
mod graph;
mod loops;
mod plan;

pub(super) use self::branches::typed_results;

use std::collections::BTreeSet;

use nir::{AluFlags, Builder, If, Jump, Loop, Name, Value};

use self::branches::Branches;
use self::plan::Step;
use super::blocks::{BlockRef, Blocks, Terminator};
use super::selector::Selector;
use super::{phis, repair};
use crate::api::Limit;
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::module::FunctionInfo;

/// Emits the steps of one function's plan.
struct Emitter<'t, 'a> {
    t: &'t mut FunctionTranslator<'a>,
    blocks: &'t mut Blocks<'a>,
    branches: Branches,
    /// The condition for each edge out of a translated block that has more than one.
    conditions: Vec<Option<Condition>>,
    /// The open ifs and loops, innermost last.
    ifs: Vec<If>,
    loops: Vec<Loop>,
    selector: Option<Selector>,
}

/// An edge is taken if a Boolean holds, or if it fails. The negation is emitted only where the plan tests that edge.
#[derive(Clone, Copy)]
enum Condition {
    Holds(Value),
    Fails(Value),
}

/// Translates the blocks of the current function by their branches alone.
pub(super) fn translate<'a>(
    t: &mut FunctionTranslator<'a>,
    blocks: &mut Blocks<'a>,
    function: &FunctionInfo,
) -> Result {
    let branches = Branches::read(&mut t.module, blocks, function)?;
    let (steps, conditions) = (plan::plan(&branches.graph), vec![None; branches.graph.edge_count()]);
    let mut emitter =
        Emitter { t, blocks, branches, conditions, ifs: Vec::new(), loops: Vec::new(), selector: None };
    for step in steps {
        emitter.emit(step)?;
        emitter.t.module.options.check(Limit::ControlFlowNesting, emitter.ifs.len() + emitter.loops.len())?;
    }
    phis::store_incoming_values(t, blocks)?;
    // The steps do not hide regions as they go, so every function needs the full check.
    repair::run(t)
}

impl Emitter<'_, '_> {
    fn emit(&mut self, step: Step) -> Result {
        let b = &mut self.t.b;
        b.set_alu_flags(AluFlags::empty());
        match step {
            Step::Block(block) => self.emit_block(block)?,
            Step::Edge { label: None, .. } => {}
            Step::Edge { label: Some(label), .. } => self.selector().set(&mut self.t.b, label),
            Step::IfTaken { edge, .. } => {
                let condition = match self.conditions[edge] {
                    Some(Condition::Holds(condition)) => condition,
                    Some(Condition::Fails(condition)) => b.inot(condition),
                    None => bail!(Invalid, "a block has more than one terminator"),
                };
                self.ifs.push(b.push_if(condition));
            }
            Step::IfSelected { first, count } => {
                let (selector, b) = (self.selector(), &mut self.t.b);
                let condition = selector.load(b).is_among(b, first, count);
                self.ifs.push(b.push_if(condition));
            }
            Step::Else => {
                if let Some(&node) = self.ifs.last() {
                    b.push_else(node);
                }
            }
            Step::EndIf => {
                if let Some(node) = self.ifs.pop() {
                    b.pop_if(node);
                }
            }
            Step::Loop => self.loops.push(b.push_loop()),
            Step::EndLoop => {
                if let Some(node) = self.loops.pop() {
                    b.pop_loop(node);
                }
            }
            Step::Break => _ = b.jump(Jump::Break),
            Step::Continue => _ = b.jump(Jump::Continue),
        }
        Ok(())
    }

    fn selector(&mut self) -> Selector {
        *self.selector.get_or_insert_with(|| Selector::new(&mut self.t.b, Name::NONE))
    }

    /// Translates a block, and records the conditions of its edges.
    fn emit_block(&mut self, block: BlockRef) -> Result {
        let (terminator, _) = self.blocks.translate(self.t, block)?;
        let b = &mut self.t.b;
        b.set_alu_flags(AluFlags::empty());
        match (terminator, &mut self.conditions[self.branches.graph.edges(block)]) {
            (Terminator::Leave(Jump::Return), []) if self.ifs.is_empty() && self.loops.is_empty() => {}
            (Terminator::Leave(jump), []) => _ = b.jump(jump),
            (Terminator::Demoted, []) => _ = b.jump(Jump::Return),
            (Terminator::Leave(_) | Terminator::Demoted, _) | (_, []) => {
                bail!(Invalid, "a block has more than one terminator")
            }
            (Terminator::Conditional { condition, .. }, [then, otherwise]) => {
                (*then, *otherwise) = (Some(Condition::Holds(condition)), Some(Condition::Fails(condition)));
            }
            (Terminator::Switch { selector, .. }, [default, cases @ ..]) => {
                *default = test_cases(b, selector, self.branches.cases(block), cases)?.map(Condition::Fails);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Fills in the conditions of a switch's edges, apart from the default's. Returns the condition that any of them holds.
fn test_cases(
    b: &mut Builder<'_>,
    selector: Value,
    cases: &[branches::Case],
    conditions: &mut [Option<Condition>],
) -> Result<Option<Value>> {
    let (bit_size, mut any, mut seen) = (b.shape(selector).bit_size(), None, BTreeSet::new());
    for case in cases {
        let literal = case.literal & u64::MAX >> (64 - bit_size);
        ensure!(seen.insert(literal), Invalid, "the switch has two cases for {literal}");
        let equal = b.ieq_imm(selector, literal);
        let condition = &mut conditions[case.successor - 1];
        *condition = Some(Condition::Holds(match *condition {
            Some(Condition::Holds(earlier)) => b.ior(earlier, equal),
            _ => equal,
        }));
        any = Some(match any {
            Some(earlier) => b.ior(earlier, equal),
            None => equal,
        });
    }
    Ok(any)
}
