//! The table of passes and pipelines. A new pass is one row here, which gives it its name in the API and in the tool.

use std::ops::ControlFlow;

use super::lower;
use super::optimize::{self, memory, simplify};
use super::propagate::invariance;
use super::runner::Runner;
use super::walk::{for_each_function, grow_each_function, try_grow_each_function};
use super::{Error, Options, ssa};
use crate::Shader;

/// One row for each pass and pipeline, in the order in which they are listed.
static PASSES: &[Pass] = &[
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
        Ok(memory::run(shader, options, memory::Steps::LOADS))
    }),
    Pass::single("dead-stores", "Removes stores that are overwritten unseen", |shader, options| {
        Ok(memory::run(shader, options, memory::Steps::STORES))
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
        "lower-explicit-io",
        "Reaches buffers, push constants and shared memory by byte offset",
        lower::explicit_io::run,
    ),
    Pass::lowering(
        "lower-descriptors",
        "Names textures, samplers and images by set, binding and index",
        |shader, _| lower::descriptors::run(shader),
    ),
    Pass::lowering(
        "lower-non-uniform",
        "Loops over the descriptors that differ within a subgroup",
        |shader, _| grow_each_function(shader, lower::non_uniform::run),
    ),
    Pass::lowering(
        "lower-partitions",
        "Loops over the parts of a partitioned subgroup operation",
        |shader, _| grow_each_function(shader, lower::partitions::run),
    ),
    Pass::single("combine-samplers", "Joins a texture and a sampler at one binding", |shader, _| {
        Ok(lower::samplers::combine(shader))
    }),
    Pass::lowering(
        "split-samplers",
        "Splits each combined sampler into a texture and a sampler",
        |shader, _| lower::samplers::split(shader),
    ),
    Pass::lowering(
        "readonly-images-to-tex",
        "Makes textures of the storage images that are only read",
        |shader, _| Ok(lower::images::readonly_to_tex(shader)),
    ),
    Pass::lowering(
        "lower-input-attachments",
        "Makes input attachments textures, fetched at the fragment",
        lower::images::lower_input_attachments,
    ),
    Pass::lowering(
        "lower-system-values",
        "Loads built-in inputs by intrinsics, and computes those that follow from others",
        lower::interface::system_values::run,
    ),
    Pass::single(
        "remove-unread-varyings",
        "Removes the outputs that the next stage never reads",
        lower::interface::varyings::run,
    ),
    Pass::lowering("lower-io", "Reaches inputs and outputs by location and component", |shader, _| {
        lower::interface::io::run(shader)
    }),
    Pass::lowering(
        "kernel-to-compute",
        "Makes a Vulkan compute shader of a linked kernel",
        lower::kernel::run,
    ),
    Pass::lowering("scalarize-alu", "Splits vector arithmetic into scalars", |shader, _| {
        grow_each_function(shader, lower::scalar::alu)
    }),
    Pass::single("scalarize-phis", "Splits vector phis into scalars", |shader, _| {
        try_grow_each_function(shader, lower::scalar::phis)
    }),
    Pass::lowering("lower-small-ints", "Does 8- and 16-bit integer arithmetic in 32 bits", |shader, _| {
        grow_each_function(shader, lower::small_ints::run)
    }),
    Pass::lowering("lower-int64", "Does 64-bit integer arithmetic on pairs of 32-bit halves", |shader, _| {
        try_grow_each_function(shader, lower::int64::run)
    }),
    Pass::lowering(
        "lower-tex-projection",
        "Divides projective texture coordinates before sampling",
        |shader, _| {
            // A division that feeds an invariant output must be exact, and a tex instruction has no flag to hand on.
            let progress = grow_each_function(shader, lower::projection::run)?;
            if progress {
                invariance::run(shader);
            }
            Ok(progress)
        },
    ),
    Pass::single("from-ssa", "Replaces phis with registers", |shader, _| {
        grow_each_function(shader, lower::registers::run)
    }),
];

pub(super) const SSA: Pass =
    Pass::pipeline("ssa", "Gives one function, with its locals in SSA form and no dead code", ssa::pipeline);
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
        Ok(memory::run(shader, options, memory::Steps::all()))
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
    Pass::single("unwrap-loops", "Turns loops of one trip into plain code and ifs", |shader, _| {
        Ok(for_each_function(shader, optimize::unwrap::run))
    });
pub(super) const IF_TO_SELECT: Pass =
    Pass::single("if-to-select", "Turns small ifs into selects", |shader, options| {
        Ok(for_each_function(shader, |b| optimize::select::run(b, options)))
    });
pub(super) const UNROLL_LOOPS: Pass =
    Pass::single("unroll-loops", "Unrolls short loops that make a constant number of trips", |shader, _| {
        Ok(optimize::unroll::run(shader))
    });
pub(super) const EXPAND_OPS: Pass =
    Pass::single("expand-ops", "Expands the ALU operations that the hardware lacks", optimize::expand::run);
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
type PipelineFn = fn(&mut Runner<'_>) -> Result<bool, Error>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Single(PassFn),
    /// A pass that may build any ALU op. The runner then expands those that the hardware lacks.
    Lowering(PassFn),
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
        Runner::new(shader, options, &mut |_| ControlFlow::Continue(())).run_pass(self)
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
