//! The table of passes and pipelines. A new pass is one row, which gives it its name in the API and in the tool. The
//! lowerings have a file for each part of the [target](super::Target).

mod arithmetic;
mod interface;
mod memory;
mod optimizations;
mod subgroups;
mod textures;
mod variables;

use std::sync::LazyLock;

pub(super) use optimizations::*;

use super::lower;
use super::optimize::memory::{Steps as MemorySteps, run as simplify_memory};
use super::optimize::{self, simplify};
use super::propagate::invariance;
use super::runner::Runner;
use super::walk::for_each_function;
use super::{Error, Hooks, Options, finalize, ssa};
use crate::Shader;

/// The rows in the order in which they are listed.
const GROUPS: [&[Pass]; 8] = [
    GENERAL,
    optimizations::PASSES,
    arithmetic::PASSES,
    variables::PASSES,
    memory::PASSES,
    interface::PASSES,
    textures::PASSES,
    subgroups::PASSES,
];

static PASSES: LazyLock<Vec<Pass>> = LazyLock::new(|| GROUPS.concat());

const GENERAL: &[Pass] = &[
    SSA,
    Pass::pipeline(
        "optimize",
        "Runs ssa, then the optimisations until none makes progress",
        optimize::pipeline,
    ),
    Pass::pipeline("explicit-io", "Runs ssa, then lower-explicit-io", |runner| {
        runner.run("ssa,lower-explicit-io")
    }),
    Pass::pipeline(
        "lower-all",
        "Runs ssa, then each lowering that a scalar 32-bit machine needs",
        |runner| runner.run(lower::ALL),
    ),
    FINALIZE,
    CHECK_TARGET,
    Pass::single("link", "Gives imported functions their bodies from libraries", |shader, options| {
        super::link(shader, &options.libraries.iter().map(|library| &**library).collect::<Vec<_>>())
    }),
    INLINE,
    LOCALS_TO_SSA,
    COPY_PROP,
    DEAD_CODE,
    SIMPLIFY_LOCALS,
    PROPAGATE_INVARIANCE,
    SIMPLIFY,
    Pass::single("fold-constants", "Computes arithmetic on constants", |shader, options| {
        Ok(simplify::run(shader, options, simplify::Steps::FOLD))
    }),
    Pass::single(
        "algebraic",
        "Rewrites arithmetic by a table of rules, and folds constants",
        |shader, options| Ok(simplify::run(shader, options, simplify::Steps::ALGEBRAIC)),
    ),
    Pass::single("cse", "Merges equal instructions", |shader, options| {
        Ok(simplify::run(shader, options, simplify::Steps::CSE))
    }),
    SIMPLIFY_MEMORY,
    Pass::single("copy-prop-vars", "Removes loads whose results are known", |shader, options| {
        Ok(simplify_memory(shader, options, MemorySteps::LOADS))
    }),
    Pass::single("dead-stores", "Removes stores that are overwritten unseen", |shader, options| {
        Ok(simplify_memory(shader, options, MemorySteps::STORES))
    }),
    DEAD_VARIABLES,
    DEAD_FLOW,
    UNWRAP_LOOPS,
    IF_TO_SELECT,
    UNROLL_LOOPS,
    EXPAND_OPS,
    FUSE_MULTIPLY_ADD,
    Pass::lowering("remove-continue-lists", "Leaves loops that have only a body", |shader, _| {
        optimize::continues::run(shader)
    }),
    COMPACT,
    Pass::lowering(
        "kernel-to-compute",
        "Makes a Vulkan compute shader of a linked kernel",
        lower::kernel::run,
    ),
];

pub(super) const SSA: Pass =
    Pass::pipeline("ssa", "Gives one function, with its locals in SSA form and no dead code", ssa::pipeline);
pub(super) const FINALIZE: Pass = Pass::pipeline(
    "finalize",
    "Runs every lowering and optimisation that the target needs",
    finalize::pipeline,
);
pub(super) const CHECK_TARGET: Pass = Pass::single(
    "check-target",
    "Fails if the shader holds something that the target lacks",
    |shader, options| options.target.check(shader).map(|()| false),
);
pub(super) const INLINE: Pass =
    Pass::single("inline", "Inlines every call of a function that has code", |shader, _| {
        ssa::inline::run(shader)
    });
pub(super) const LOCALS_TO_SSA: Pass = Pass::single(
    "locals-to-ssa",
    "Splits locals and private variables into SSA values, then does what copy-prop does",
    |shader, _| ssa::locals::run(shader),
);
pub(super) const COPY_PROP: Pass = Pass::single(
    "copy-prop",
    "Folds moves into swizzles, removes trivial phis and casts, and makes handles direct derefs",
    |shader, _| Ok(for_each_function(shader, ssa::copy_prop::run)),
);
pub(super) const DEAD_CODE: Pass =
    Pass::single("dead-code", "Removes unused values and locals", |shader, _| {
        Ok(ssa::dead_code::run(shader))
    });
pub(super) const SIMPLIFY_LOCALS: Pass =
    Pass::single("simplify-locals", "Does locals-to-ssa and dead-code in fewer walks", |shader, _| {
        ssa::locals::run_with_dead_code(shader)
    });
pub(super) const PROPAGATE_INVARIANCE: Pass = Pass::single(
    "propagate-invariance",
    "Makes exact the float arithmetic that an invariant output depends on",
    |shader, _| Ok(invariance::run(shader)),
);
pub(super) const SIMPLIFY: Pass = Pass::single(
    "simplify",
    "Does copy-prop, fold-constants, algebraic and cse in one walk",
    |shader, options| Ok(simplify::run(shader, options, simplify::Steps::all())),
);
pub(super) const SIMPLIFY_MEMORY: Pass =
    Pass::single("simplify-memory", "Does copy-prop-vars and dead-stores in one walk", |shader, options| {
        Ok(simplify_memory(shader, options, MemorySteps::all()))
    });
pub(super) const DEAD_VARIABLES: Pass =
    Pass::single("dead-variables", "Removes variables that nothing reads, with their stores", |shader, _| {
        Ok(optimize::dead_variables::run(shader))
    });
pub(super) const DEAD_FLOW: Pass = Pass::single(
    "dead-flow",
    "Removes unreachable code, constant ifs, and whatever no side effect needs",
    |shader, _| Ok(optimize::dead_flow::run(shader)),
);
pub(super) const UNWRAP_LOOPS: Pass =
    Pass::lowering("unwrap-loops", "Turns loops of one trip into plain code and ifs", |shader, _| {
        optimize::unwrap::run(shader)
    });
pub(super) const IF_TO_SELECT: Pass =
    Pass::lowering("if-to-select", "Turns small ifs into selects", |shader, options| {
        Ok(for_each_function(shader, |b| optimize::select::run(b, options)))
    });
pub(super) const UNROLL_LOOPS: Pass =
    Pass::lowering("unroll-loops", "Unrolls loops whose trips have a known bound", |shader, options| {
        optimize::unroll::run(shader, options.target.unrolling)
    });
pub(super) const EXPAND_OPS: Pass =
    Pass::single("expand-ops", "Expands the ALU operations that the hardware lacks", |shader, options| {
        optimize::expand::run(shader, options, optimize::expand::Steps::OPS)
    });
pub(super) const FUSE_MULTIPLY_ADD: Pass = Pass::single(
    "fuse-multiply-add",
    "Joins multiplications and additions into ffma, if the options ask for it",
    |shader, options| Ok(optimize::fuse::run(shader, options)),
);
pub(super) const COMPACT: Pass = Pass::single(
    "compact",
    "Frees the room of removed instructions and numbers the rest in order",
    |shader, _| {
        Ok(for_each_function(shader, |b| {
            b.compact();
            false
        }))
    },
);

type PassFn = fn(&mut Shader, &Options) -> Result<bool, Error>;
type HookedFn = fn(&mut Shader, &Options, &mut dyn Hooks) -> Result<bool, Error>;
type PipelineFn = fn(&mut Runner<'_>) -> Result<bool, Error>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Single(PassFn),
    /// A pass that may build any ALU op. The runner then expands those that the hardware lacks.
    Lowering(PassFn),
    /// A lowering that also asks the driver.
    Hooked(HookedFn),
    /// Runs other rows through the runner, so that its observer sees each.
    Pipeline(PipelineFn),
}

/// A pass, or a pipeline of passes.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    pub(super) action: Action,
}

impl Pass {
    const fn single(name: &'static str, summary: &'static str, run: PassFn) -> Self {
        Self { name, summary, action: Action::Single(run) }
    }

    const fn lowering(name: &'static str, summary: &'static str, run: PassFn) -> Self {
        Self { name, summary, action: Action::Lowering(run) }
    }

    const fn hooked(name: &'static str, summary: &'static str, run: HookedFn) -> Self {
        Self { name, summary, action: Action::Hooked(run) }
    }

    const fn pipeline(name: &'static str, summary: &'static str, run: PipelineFn) -> Self {
        Self { name, summary, action: Action::Pipeline(run) }
    }

    /// The name, such as `optimize`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether it runs other passes.
    pub fn is_pipeline(&self) -> bool {
        matches!(self.action, Action::Pipeline(_))
    }

    /// Runs it. Returns whether the shader changed.
    ///
    /// # Errors
    /// If the result would pass a limit, or cannot be expressed.
    pub fn run(&self, shader: &mut Shader, options: &Options) -> Result<bool, Error> {
        Runner::new(shader, options, &mut ()).run_pass(self)
    }
}

/// Every pass and pipeline.
pub fn all() -> impl ExactSizeIterator<Item = Pass> + Clone {
    PASSES.iter().copied()
}

/// The pass or pipeline with this name.
pub fn find(name: &str) -> Option<Pass> {
    all().find(|pass| pass.name == name)
}
