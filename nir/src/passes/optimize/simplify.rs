//! Constant folding, algebraic rules and common subexpressions, in the one walk of copy propagation.
//!
//! Each instruction is looked at when its sources are final, so a chain of any length folds in one go.

use super::algebraic::{Features, Rewriter, Settled, Traits};
use super::cse::Subexpressions;
use super::float_rules::FloatRules;
use super::fold;
use crate::code::Class;
use crate::passes::Options;
use crate::passes::ssa::copy_prop;
use crate::passes::walk::for_each_function;
use crate::{AluOp, Builder, Instr, Shader};

bitflags::bitflags! {
    /// What the walk does.
    #[derive(Clone, Copy)]
    pub(in crate::passes) struct Steps: u8 {
        const FOLD = 1;
        const ALGEBRAIC = 1 << 1;
        const CSE = 1 << 2;
    }
}

/// How many instructions the rules may add for each that a function has. No real code comes near it, and it ends the walk
/// even if some rules undo each other.
const MAX_GROWTH: usize = 16;

/// What a run has done, and why another might do more.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub(super) progress: bool,
    /// Whether an instruction changed after the walk had passed it, as when a loop carries a new value back to its phi.
    pub(super) has_late_changes: bool,
    /// Whether a rule would have fitted, if nothing else read one of its instructions.
    pub(super) has_met_other_readers: bool,
}

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options, steps: Steps) -> bool {
    run_again(shader, options, steps, &mut Settled::default()).progress
}

/// Like [`run`], for a caller that keeps what earlier runs on this shader have settled.
pub(super) fn run_again(
    shader: &mut Shader,
    options: &Options,
    steps: Steps,
    settled: &mut Settled,
) -> Outcome {
    let (mut outcome, floats) = (Outcome::default(), FloatRules::new(shader));
    outcome.progress = for_each_function(shader, |b| {
        if b.shader.functions.len() > 1 {
            *settled = Settled::default();
        }
        let mut walk = Walk {
            steps,
            floats: &floats,
            rules_end: if steps.contains(Steps::ALGEBRAIC) { b.bound() * (1 + MAX_GROWTH) } else { 0 },
            rewriter: Rewriter::new(b.shader, options, &floats),
            traits: Traits::new(b),
            settled,
            subexpressions: Subexpressions::new(if steps.contains(Steps::CSE) { b.live_count() } else { 0 }),
        };
        let changes = copy_prop::run_with(b, |b, instr| walk.visit(b, instr));
        outcome.has_late_changes |= changes.leave_work;
        outcome.has_met_other_readers |= walk.rewriter.has_met_other_readers();
        changes.any
    });
    outcome
}

/// The state of the walk through one function.
struct Walk<'a> {
    steps: Steps,
    floats: &'a FloatRules,
    /// The size of the function from which no rule applies.
    rules_end: usize,
    rewriter: Rewriter<'a>,
    traits: Traits,
    settled: &'a mut Settled,
    subexpressions: Subexpressions,
}

impl Walk<'_> {
    #[inline(always)]
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let this = b.at(instr);
        let Some(op) = this.alu_op() else {
            return this.class() == Class::Deref
                && b.bound() < self.rules_end
                && fold::only_element(b, instr)
                || self.merge(b, instr);
        };
        let operands = self.traits.visit(b, instr, op);
        if operands.are_constant() && self.fold(b, instr) {
            return true;
        }
        b.bound() < self.rules_end && self.rewrite(b, instr, op, operands)
            || self.steps.contains(Steps::CSE) && self.subexpressions.visit_alu(b, instr)
    }

    #[inline(always)]
    fn merge(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        self.steps.contains(Steps::CSE) && self.subexpressions.visit(b, instr)
    }

    /// The rules gather constants, and count on those being folded.
    #[inline(never)]
    fn fold(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let has_folded =
            self.steps.intersects(Steps::FOLD | Steps::ALGEBRAIC) && fold::instr(b, self.floats, instr);
        if has_folded {
            self.traits.forget(instr);
            self.merge(b, instr);
        }
        has_folded
    }

    #[inline(always)]
    fn rewrite(&mut self, b: &mut Builder<'_>, instr: Instr, op: AluOp, operands: Features) -> bool {
        operands.has_vector_constant() && fold::narrow_constants(b, instr)
            || self.rewriter.may_apply(op, operands) && self.rewriter.apply(b, instr, operands, self.settled)
            || op == AluOp::BCSEL && fold::split_select(b, instr)
    }
}
