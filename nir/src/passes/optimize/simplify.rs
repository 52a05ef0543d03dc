//! Constant folding, algebraic rules and common subexpressions, in the one walk of copy propagation.
//!
//! Each instruction is looked at when its sources are final, so a chain of any length folds in one go.

use super::cse::Subexpressions;
use super::float_rules::FloatRules;
use super::{algebraic, fold};
use crate::code::Class;
use crate::passes::Options;
use crate::passes::ssa::copy_prop;
use crate::passes::walk::for_each_function;
use crate::{Marker, Shader};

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
pub(in crate::passes) struct Outcome {
    pub(in crate::passes) progress: bool,
    /// What a loop carries back to its phis is not final when the walk passes them.
    pub(super) has_loops: bool,
    /// Whether a rule would have fitted, if nothing else read one of its instructions.
    pub(super) has_met_other_readers: bool,
}

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options, steps: Steps) -> Outcome {
    let mut outcome = Outcome::default();
    let rules = FloatRules::new(shader);
    // The rules gather constants, and count on those being folded.
    let folds = steps.intersects(Steps::FOLD | Steps::ALGEBRAIC);
    outcome.progress = for_each_function(shader, |b| {
        let mut subexpressions = Subexpressions::new(b.bound());
        let rewriter = algebraic::Rewriter::new(b.shader, options, &rules);
        let rules_end = if steps.contains(Steps::ALGEBRAIC) { b.bound() * (1 + MAX_GROWTH) } else { 0 };
        let progress = copy_prop::run_with(b, |b, instr| {
            let has_rules = b.bound() < rules_end;
            let rewritten = match b.at(instr).class() {
                Class::Alu => {
                    folds && fold::instr(b, &rules, instr)
                        || has_rules
                            && (fold::narrow_constants(b, instr)
                                || rewriter.apply(b, instr)
                                || fold::split_select(b, instr))
                }
                Class::Deref => has_rules && fold::only_element(b, instr),
                _ => {
                    outcome.has_loops |= b.at(instr).is_marker(Marker::Loop);
                    false
                }
            };
            rewritten || steps.contains(Steps::CSE) && subexpressions.visit(b, instr)
        });
        outcome.has_met_other_readers |= rewriter.has_met_other_readers();
        progress
    });
    outcome
}
