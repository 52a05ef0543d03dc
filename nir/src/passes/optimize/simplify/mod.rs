//! Copy propagation, constant folding, algebraic rules, value numbering and the pruning of control flow, in one walk.
//!
//! Each instruction is looked at when its sources are final, so a chain of any length folds in one go, also through the
//! phis of ifs that it decides. What a rule builds is visited next, before anything that reads it.

mod fast_paths;

use super::algebraic::{Features, Obstacles, Offers, Operands, Rewriter, Triggers};
use super::cse::Subexpressions;
use super::float_rules::FloatRules;
use super::fold;
use super::prune::Pruner;
use crate::code::Class;
use crate::passes::Options;
use crate::passes::ssa::copy_prop::Propagation;
use crate::passes::walk::for_each_function;
use crate::{AluOp, Builder, Instr, Shader};

bitflags::bitflags! {
    /// What the walk does.
    #[derive(Clone, Copy)]
    pub(in crate::passes) struct Steps: u8 {
        const FOLD = 1;
        const ALGEBRAIC = 1 << 1;
        const CSE = 1 << 2;
        const PRUNE = 1 << 3;
    }
}

/// How many instructions the rules may add for each that a function has. No real code comes near it, and it ends the walk
/// even if some rules undo each other.
const MAX_GROWTH: usize = 16;

/// What a run has done, and why another might do more.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) progress: bool,
    /// Whether an instruction changed after the walk had passed it, as when a loop carries a new value back to its phi.
    pub(super) has_late_changes: bool,
    pub(super) obstacles: Obstacles,
    /// Whether there was any marker or jump.
    pub(super) has_flow: bool,
}

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options, steps: Steps) -> bool {
    run_with_outcome(shader, options, steps).progress
}

pub(super) fn run_with_outcome(shader: &mut Shader, options: &Options, steps: Steps) -> Outcome {
    let (mut outcome, floats) = (Outcome::default(), FloatRules::new(shader));
    outcome.progress = for_each_function(shader, |b| {
        let rewriter = Rewriter::new(b.shader, options, &floats);
        let mut walk = Walk {
            steps,
            floats: &floats,
            rules_end: if steps.contains(Steps::ALGEBRAIC) { b.bound() * (1 + MAX_GROWTH) } else { 0 },
            triggers: rewriter.triggers(),
            rewriter,
            offers: Offers::new(b),
            propagation: Propagation::default(),
            subexpressions: Subexpressions::new(b, steps.contains(Steps::CSE)),
            pruner: Pruner::default(),
            has_flow: false,
            progress: false,
        };
        walk.run(b);
        let changes = walk.propagation.finish(b, |b| walk.pruner.finish(b));
        outcome.has_late_changes |= changes.leave_work;
        outcome.has_flow |= walk.has_flow;
        walk.rewriter.list_obstacles(b, &mut outcome.obstacles);
        walk.progress || walk.pruner.progress || changes.any || walk.subexpressions.has_merged()
    });
    outcome
}

/// The state of the walk through one function.
struct Walk<'a> {
    steps: Steps,
    floats: &'a FloatRules,
    /// The size of the function from which no rule applies.
    rules_end: usize,
    triggers: &'a Triggers,
    rewriter: Rewriter<'a>,
    offers: Offers,
    propagation: Propagation,
    subexpressions: Subexpressions,
    pruner: Pruner,
    has_flow: bool,
    /// Whether anything was folded or rewritten.
    progress: bool,
}

impl Walk<'_> {
    #[inline(never)]
    fn run(&mut self, b: &mut Builder<'_>) {
        let mut next = b.next(Instr::START);
        while next != Instr::END {
            let (instr, this) = (next, b.at(next));
            next = this.next();
            let detour = if let Some((op, sources)) = this.short_alu::<2>() {
                self.pass_alu(b, instr, op, sources)
            } else if let Some((op, sources)) = this.short_alu::<3>() {
                self.pass_alu(b, instr, op, sources)
            } else if let Some((op, sources)) = this.short_alu::<1>() {
                self.pass_alu(b, instr, op, sources)
            } else if this.is_flow() {
                Some(self.visit_flow(b, instr))
            } else if self.pass_other(b, instr) {
                None
            } else {
                self.visit(b, instr)
            };
            next = detour.unwrap_or(next);
        }
    }

    /// Takes any instruction through all steps. If that builds others just before it, the walk goes on from the first
    /// of those, which is returned.
    #[inline(never)]
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> Option<Instr> {
        self.propagation.visit(b, instr);
        self.offers.grow(b);
        let (this, first_new) = (b.at(instr), b.bound());
        if let Some(op) = this.alu_op() {
            return self.visit_alu(b, instr, op, &self.offers.of_sources(b, instr));
        }
        if this.class() == Class::Deref && first_new < self.rules_end && fold::only_element(b, instr) {
            return self.note_change(b, first_new);
        }
        if b.at(instr).is_live() {
            self.merge_or_keep(b, instr);
        }
        None
    }

    /// Takes a marker or a jump, and returns the instruction with which the walk goes on.
    #[inline(never)]
    fn visit_flow(&mut self, b: &mut Builder<'_>, instr: Instr) -> Instr {
        if b.at(instr).has_sources() {
            b.body.update_short_sources::<1>(instr);
        }
        let last = if self.steps.contains(Steps::PRUNE) { self.pruner.visit(b, instr) } else { instr };
        if last == instr {
            self.subexpressions.pass_effect(b.at(instr));
            self.has_flow = true;
        }
        self.offers.grow(b);
        b.at(last).next()
    }

    /// The steps after copy propagation.
    #[inline(never)]
    fn visit_alu(
        &mut self,
        b: &mut Builder<'_>,
        instr: Instr,
        op: AluOp,
        operands: &Operands,
    ) -> Option<Instr> {
        let first_new = b.bound();
        // The rules gather constants, and count on those being folded.
        if !operands.all.contains(Features::VARIES)
            && self.steps.intersects(Steps::FOLD | Steps::ALGEBRAIC)
            && fold::instr(b, self.floats, instr)
        {
            self.merge_or_keep(b, instr);
            return self.note_change(b, first_new);
        }
        if !op.is_copy() && first_new < self.rules_end && self.rewrite(b, instr, op, operands) {
            return self.note_change(b, first_new);
        }
        if !self.subexpressions.visit_alu(b, instr) {
            self.offers.keep_alu(instr, op, operands.all);
        }
        None
    }

    /// Gives the first instruction that a change has built, if there is one.
    #[inline]
    fn note_change(&mut self, b: &Builder<'_>, first_new: usize) -> Option<Instr> {
        self.progress = true;
        self.offers.grow(b);
        (b.bound() > first_new).then(|| Instr::from_index(first_new))
    }

    fn merge_or_keep(&mut self, b: &mut Builder<'_>, instr: Instr) {
        if !self.subexpressions.visit(b, instr) {
            self.offers.keep(instr, b.at(instr));
        }
    }

    #[inline(always)]
    fn rewrite(&mut self, b: &mut Builder<'_>, instr: Instr, op: AluOp, operands: &Operands) -> bool {
        operands.all.contains(Features::VECTOR_CONSTANT) && fold::narrow_constants(b, instr)
            || operands.all.intersects(self.triggers[usize::from(op.0)])
                && self.rewriter.apply(b, instr, op, operands)
            || op == AluOp::BCSEL && fold::split_select(b, instr)
    }
}
