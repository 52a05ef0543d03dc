//! The pipeline `finalize`: all lowerings and optimisations, in a working order.
//!
//! It has four rounds of lowerings, each followed by the optimisation loop if it changed anything. A round may build any
//! arithmetic, because the last one makes all of that legal. A pass does nothing where the target has what it lowers.

mod deep_locals;
mod hooks;

pub use hooks::{Hooks, Phase};

use super::optimize::{hoist, prepare, to_fixed_point};
use super::registry::Pass;
use super::runner::Runner;
use super::{Error, Options};
use crate::Shader;

/// The passes that need derefs. Each texture pass may build what a later one lowers. Descriptors are made uniform
/// here, where accesses to several bindings still show their common index.
const ON_DEREFS: &str = "lower-ycbcr,lower-tex-comparison,lower-tex-levels,lower-tex-coordinates,lower-tex-sizes,\
    lower-constant-tables,lower-indexed-locals,lower-input-selects,lower-divergent-descriptors";

/// The passes that replace the derefs. Those for memory come before those for locals, because they turn the pointers in
/// locals into integers, and outgoing payloads into locals.
const TO_OFFSETS: &str = "lower-system-values,lower-io,lower-memory-derefs,lower-payloads,lower-indexed-locals,\
    lower-locals-to-scratch,lower-descriptors,lower-unbound-variables,zero-shared-memory,lower-workgroup-ids";

/// The passes on optimised offsets. A descriptor that a phi or a select chooses can only now be made uniform. Bounds
/// are checked before accesses change their size, and what the pipeline layout loads is made legal in turn.
const ON_OFFSETS: &str = "lower-multiview,merge-distances,write-outputs-once,lower-io-indexing,lower-io-64,\
    lower-divergent-descriptors,lower-bounds-checks,join-accesses,legalize-memory,lower-atomics,\
    lower-buffer-addresses,apply-pipeline-layout,legalize-memory,lower-subgroups,lower-workgroup-ids";

/// Constants leave the offsets while 64-bit sums are still whole.
const ARITHMETIC: &str = "fold-offsets,split-vectors,lower-constant-division,split-int64,expand-ops";

/// Booleans become words only now, because the optimiser knows more about those of one bit. `legalize-alu` also takes
/// care of the selects and phis that the last loop and `lcssa` have made, and keeps the loops closed.
const LAST: &str = "shrink-samples,copy-prop,fuse-multiply-add,dead-code,lcssa,legalize-alu,dead-code,conditional-discards,sink";

/// Takes a translated shader to the form that a back end selects instructions from, for the options' target.
///
/// The result is one function in loop-closed SSA form, unless the options ask for
/// [`registers`](Options::registers). It has passed the target's [`check`](super::Target::check).
///
/// ```
/// use nir::passes::{self, Options, Target};
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Compute);
/// # let main = shader.add_function(Function::new(&[]));
/// # shader.set_entry_point(main);
///
/// let target = Target::desktop().subgroup_size(32).alu_op(AluOp::FFRACT, 64, false);
/// passes::finalize(&mut shader, &Options::new().target(target), &mut ())?;
/// # Ok::<(), passes::Error>(())
/// ```
///
/// # Errors
/// If a pass or a hook fails, or if the shader needs something that the target lacks and that cannot be lowered.
pub fn finalize(shader: &mut Shader, options: &Options, hooks: &mut dyn Hooks) -> Result<(), Error> {
    Runner::new(shader, options, hooks).run_pass(&Pass::FINALIZE).map(drop)
}

pub(super) fn pipeline(runner: &mut Runner<'_>) -> Result<bool, Error> {
    runner.defers_expansion = true;
    let outcome = run_rounds(runner);
    runner.defers_expansion = false;
    outcome
}

fn run_rounds(runner: &mut Runner<'_>) -> Result<bool, Error> {
    let mut progress = runner.run_pass(&Pass::INLINE)?
        | runner.run_unlisted("pin-deep-locals", deep_locals::pin)?
        | prepare(runner)?
        | to_fixed_point(runner)?;
    let rounds = [
        (Some(Phase::Derefs), ON_DEREFS),
        (None, TO_OFFSETS),
        (Some(Phase::Offsets), ON_OFFSETS),
        (None, ARITHMETIC),
    ];
    for (phase, lowerings) in rounds {
        runner.compact_for_lowerings();
        let by_driver = phase.map_or(Ok(false), |phase| runner.run_driver_passes(phase))?;
        if by_driver | runner.run(lowerings)? {
            progress = true;
            to_fixed_point(runner)?;
        }
    }
    progress |= hoist(runner)? | runner.run(LAST)?;
    if runner.options.ends_in_registers {
        progress |= runner.run("from-ssa")?;
    }
    runner.run_pass(&Pass::COMPACT)?;
    runner.run_pass(&Pass::CHECK_TARGET)?;
    Ok(progress)
}
