//! Removing control flow that cannot run, that always goes one way, or that computes nothing, like `nir_opt_dead_cf`.
//!
//! A forward walk [prunes](super::prune) the first two kinds, and [aggressive dead-code elimination](aggressive_dce)
//! then removes the third.

use super::float_rules::FloatRules;
use super::prune::Pruner;
use super::{aggressive_dce, fold};
use crate::passes::ssa::dead_code;
use crate::passes::walk::{compact_if_sparse, for_each_function};
use crate::{Builder, Instr, Shader};

/// The most that a run has removed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::passes) enum Removed {
    Nothing,
    /// Only what nothing needs, so every instruction that stays has the operands that it had.
    Unused,
    Flow,
}

/// What the caller knows of a shader's control flow.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::passes) enum Flow {
    Unknown,
    /// It has just been pruned.
    Pruned,
    /// There is none.
    Absent,
}

/// Also removes unused values. Linear in the size of the shader.
pub(in crate::passes) fn run(shader: &mut Shader, flow: Flow) -> Removed {
    let mut most = Removed::Nothing;
    for_each_function(shader, |b| {
        let is_pruned = flow == Flow::Unknown && prune(b);
        let removed = match flow {
            Flow::Absent if dead_code::run_on_function(b) => Removed::Unused,
            Flow::Absent => Removed::Nothing,
            _ => aggressive_dce::run(b),
        };
        compact_if_sparse(b, 1);
        most = most.max(if is_pruned { Removed::Flow } else { removed });
        most != Removed::Nothing
    });
    most
}

fn prune(b: &mut Builder<'_>) -> bool {
    let (rules, mut pruner) = (FloatRules::new(b.shader), Pruner::default());
    let mut instr = b.next_flow(Instr::START);
    while instr != Instr::END {
        if b.at(instr).is_flow() {
            instr = pruner.visit(b, instr);
        } else {
            // What a removed if has made constant may decide the next one.
            fold::instr(b, &rules, instr);
        }
        instr = if pruner.progress { b.at(instr).next() } else { b.next_flow(instr) };
    }
    pruner.finish(b);
    b.body.apply_replacements();
    pruner.progress
}
