//! The table of passes and pipelines. A new pass is one row, which gives it its constant and its name. The
//! lowerings have a file for each part of the [target](super::Target).

/// Turns the rows of one file into `PASSES` and a constant of [`Pass`] for each. A row's kind is a variant of [`Action`].
macro_rules! passes {
    ($($constant:ident = $kind:ident($name:literal, $summary:literal, $run:expr $(,)?);)*) => {
        impl Pass {$(
            #[doc = concat!("`", $name, "`: ", $summary, ".")]
            pub const $constant: Self = Self::$kind($name, $summary, $run);
        )*}

        pub(super) const PASSES: &[Pass] = &[$(Pass::$constant),*];
    };
}

mod arithmetic;
mod interface;
mod memory;
mod optimizations;
mod subgroups;
mod textures;
mod variables;

use std::sync::LazyLock;

use super::lower;
use super::optimize::memory::{Steps as MemorySteps, run as simplify_memory};
use super::optimize::{self, dead_flow, simplify};
use super::propagate::invariance;
use super::runner::Runner;
use super::walk::for_each_function;
use super::{Error, Hooks, Options, finalize, ssa};
use crate::Shader;

/// The rows in the order in which they are listed.
const GROUPS: [&[Pass]; 8] = [
    PASSES,
    optimizations::PASSES,
    arithmetic::PASSES,
    variables::PASSES,
    memory::PASSES,
    interface::PASSES,
    textures::PASSES,
    subgroups::PASSES,
];

static ALL: LazyLock<Vec<Pass>> = LazyLock::new(|| GROUPS.concat());

passes! {
    SSA = pipeline(
        "ssa",
        "Gives one function, with its locals in SSA form and no dead code",
        ssa::pipeline,
    );
    OPTIMIZE = pipeline(
        "optimize",
        "Runs ssa, then the optimisations until none makes progress",
        optimize::pipeline,
    );
    EXPLICIT_IO = pipeline(
        "explicit-io",
        "Runs ssa, then lower-explicit-io",
        |runner| {
            runner.run("ssa,lower-explicit-io")
        },
    );
    LOWER_ALL = pipeline(
        "lower-all",
        "Runs ssa, then each lowering that a scalar 32-bit machine needs",
        |runner| runner.run(lower::ALL),
    );
    FINALIZE = pipeline(
        "finalize",
        "Runs every lowering and optimisation that the target needs",
        finalize::pipeline,
    );
    CHECK_TARGET = single(
        "check-target",
        "Fails if the shader holds something that the target lacks",
        |shader, options| options.target.check(shader).map(|()| false),
    );
    LINK = single(
        "link",
        "Gives imported functions their bodies from libraries",
        |shader, options| {
            super::link(shader, &options.libraries.iter().map(|library| &**library).collect::<Vec<_>>())
        },
    );
    INLINE = single(
        "inline",
        "Inlines every call of a function that has code",
        |shader, _| {
            ssa::inline::run(shader)
        },
    );
    LOCALS_TO_SSA = single(
        "locals-to-ssa",
        "Splits locals and private variables into SSA values, then does what copy-prop does",
        |shader, _| ssa::locals::run(shader),
    );
    COPY_PROP = single(
        "copy-prop",
        "Folds moves into swizzles, removes trivial phis and casts, and makes handles direct derefs",
        |shader, _| Ok(for_each_function(shader, ssa::copy_prop::run)),
    );
    DEAD_CODE = single(
        "dead-code",
        "Removes unused values and locals",
        |shader, _| {
            Ok(ssa::dead_code::run(shader))
        },
    );
    SIMPLIFY_LOCALS = single(
        "simplify-locals",
        "Does locals-to-ssa and dead-code in fewer walks",
        |shader, _| {
            ssa::locals::run_with_dead_code(shader)
        },
    );
    PROPAGATE_INVARIANCE = single(
        "propagate-invariance",
        "Makes exact the float arithmetic that an invariant output depends on",
        |shader, _| Ok(invariance::run(shader)),
    );
    SIMPLIFY = single(
        "simplify",
        "Does copy-prop, fold-constants, algebraic and cse in one walk, and removes the code that cannot run",
        |shader, options| Ok(simplify::run(shader, options, simplify::Steps::all())),
    );
    FOLD_CONSTANTS = single(
        "fold-constants",
        "Computes arithmetic on constants",
        |shader, options| {
            Ok(simplify::run(shader, options, simplify::Steps::FOLD))
        },
    );
    ALGEBRAIC = single(
        "algebraic",
        "Rewrites arithmetic by a table of rules, and folds constants",
        |shader, options| Ok(simplify::run(shader, options, simplify::Steps::ALGEBRAIC)),
    );
    CSE = single(
        "cse",
        "Merges equal instructions",
        |shader, options| {
            Ok(simplify::run(shader, options, simplify::Steps::CSE))
        },
    );
    SIMPLIFY_MEMORY = single(
        "simplify-memory",
        "Does copy-prop-vars and dead-stores in one walk",
        |shader, options| {
            Ok(simplify_memory(shader, options, MemorySteps::all()))
        },
    );
    COPY_PROP_VARS = single(
        "copy-prop-vars",
        "Removes loads whose results are known",
        |shader, options| {
            Ok(simplify_memory(shader, options, MemorySteps::LOADS))
        },
    );
    DEAD_STORES = single(
        "dead-stores",
        "Removes stores that are overwritten unseen",
        |shader, options| {
            Ok(simplify_memory(shader, options, MemorySteps::STORES))
        },
    );
    DEAD_VARIABLES = single(
        "dead-variables",
        "Removes variables that nothing reads, with their stores",
        |shader, _| {
            Ok(optimize::dead_variables::run(shader).anything())
        },
    );
    DEAD_FLOW = single(
        "dead-flow",
        "Removes unreachable code, constant ifs, and whatever no side effect needs",
        |shader, _| Ok(dead_flow::run(shader, dead_flow::Flow::Unknown) != dead_flow::Removed::Nothing),
    );
    UNWRAP_LOOPS = lowering(
        "unwrap-loops",
        "Turns loops of one trip into plain code and ifs",
        |shader, _| {
            optimize::unwrap::run(shader)
        },
    );
    IF_TO_SELECT = lowering(
        "if-to-select",
        "Turns small ifs into selects",
        |shader, options| {
            Ok(for_each_function(shader, |b| optimize::select::run(b, options)))
        },
    );
    UNROLL_LOOPS = lowering(
        "unroll-loops",
        "Unrolls loops whose trips have a known bound",
        |shader, options| {
            optimize::unroll::run(shader, options.target.unrolling)
        },
    );
    EXPAND_OPS = single(
        "expand-ops",
        "Expands the ALU operations that the hardware lacks",
        |shader, options| {
            optimize::expand::run(shader, options, optimize::expand::Steps::OPS)
        },
    );
    FUSE_MULTIPLY_ADD = single(
        "fuse-multiply-add",
        "Joins multiplications and additions into ffma, if the options ask for it",
        |shader, options| Ok(optimize::fuse::run(shader, options)),
    );
    REMOVE_CONTINUE_LISTS = lowering(
        "remove-continue-lists",
        "Leaves loops that have only a body",
        |shader, _| {
            optimize::continues::run(shader)
        },
    );
    COMPACT = single(
        "compact",
        "Frees the room of removed instructions and numbers the rest in order",
        |shader, _| {
            Ok(for_each_function(shader, |b| {
                b.compact();
                false
            }))
        },
    );
    KERNEL_TO_COMPUTE = lowering(
        "kernel-to-compute",
        "Makes a Vulkan compute shader of a linked kernel",
        lower::kernel::run,
    );
}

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

/// A pass, or a pipeline of passes. Each is a constant of this type, and [`find`] gives one by its name.
///
/// ```
/// use nir::passes::{Options, Pass};
///
/// # let mut shader = nir::Shader::new(nir::Stage::Compute);
/// let options = Options::new();
/// for pass in [Pass::SSA, Pass::SCALARIZE_ALU, Pass::OPTIMIZE] {
///     pass.run(&mut shader, &options)?;
/// }
/// # Ok::<(), nir::passes::Error>(())
/// ```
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
    ALL.iter().copied()
}

/// The pass or pipeline with this name.
pub fn find(name: &str) -> Option<Pass> {
    // Valgrind would tell a driver that a static hash table may have leaked.
    static BY_NAME: LazyLock<Vec<Pass>> = LazyLock::new(|| {
        let mut sorted = ALL.clone();
        sorted.sort_by_key(Pass::name);
        sorted
    });
    BY_NAME.binary_search_by(|pass| pass.name.cmp(name)).ok().map(|position| BY_NAME[position])
}

#[test]
fn names_are_unique() {
    let names: std::collections::BTreeSet<_> = all().map(|pass| pass.name).collect();
    assert_eq!(names.len(), all().len());
}
