//! Checks that a changed shader gives the results of the original.
//!
//! 1. The original runs in a few *trials*, each on generated inputs. A trial in which it does something undefined, or has
//!    no defined result, is dropped. The others form the [`Baseline`].
//! 2. The changed shader runs on the inputs of each trial. It must give every bit that the original defined.
//! 3. Most changes pass that test. Where one does not, the original runs again in *variations*, which use the freedom that
//!    the IR gives: other float results, another order of invocations, and undefined outcomes of data races. A result may
//!    differ by twice as much as the variations make it differ.
//!
//! So a tolerance is never a fixed number. An exact or an integer result has none, and `fract(sin(x) * 43758.5)` has all.

mod judge;
mod results;

use std::collections::BTreeSet;
use std::fmt;

use nir::{BuiltIn, Shader, Slot, Stage};

use crate::generator::Generator;
use crate::machine::Purpose;
use crate::resources::Resources;
use crate::{Driver, Error, ErrorKind, Inputs, Interpreter, Outputs};

/// A baseline gives up after this many attempts for each trial that it wants.
const ATTEMPTS_PER_TRIAL: u32 = 4;
/// Or after this many that reached the step limit, since those are the slow ones.
const MOST_OVERRUNS: u32 = 3;

/// Compares two shaders with the default settings of [`Comparison`].
///
/// ```
/// # let before = testkit::parse_ir("
/// # impl main {
/// #     %buffer = @resource_index (0) (desc_type=storage_buffer, range=1)
/// #     32 %old = @load_ssbo (%buffer, 0) (align=4)
/// #     %new = imul %old, 4
/// #     @store_ssbo (%buffer, 0, %new) (align=4)
/// # }").unwrap();
/// let mut after = before.clone();
/// nir::passes::run(&mut after, "optimize")?;
/// assert!(matches!(nir_interpreter::compare(&before, &after), nir_interpreter::Verdict::Same));
/// # Ok::<(), nir::passes::Error>(())
/// ```
pub fn compare(before: &Shader, after: &Shader) -> Verdict {
    Comparison::new().compare(before, after)
}

/// The outcome of a comparison.
#[derive(Debug)]
#[must_use]
#[non_exhaustive]
pub enum Verdict {
    /// At least one trial could be judged, and none showed a difference.
    Same,
    /// A result differs by more than the IR allows, or only the changed shader does something undefined.
    Different(Box<Difference>),
    /// No trial could be run or judged, for this reason.
    NotCompared(Error),
}

/// The first result that differs. `Display` names it and its two values.
#[derive(Debug)]
pub struct Difference {
    description: String,
    inputs: Inputs,
}

impl Difference {
    /// The inputs that show it: all that the original shader read. An [`Interpreter`] can run either shader on them.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl std::error::Error for Difference {}

/// The settings of a comparison.
#[derive(Clone, Copy)]
pub struct Comparison<'d> {
    seed: u64,
    trials: u32,
    subgroup_size: u32,
    step_limit: u64,
    driver: Option<&'d dyn Driver>,
}

impl Default for Comparison<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'d> Comparison<'d> {
    /// Four trials from seed 0, with subgroups of 8 and a limit of two million steps for each run of the original.
    pub fn new() -> Self {
        Self { seed: 0, trials: 4, subgroup_size: 8, step_limit: 2_000_000, driver: None }
    }

    /// The settings with another seed for the inputs.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The settings with another number of trials. More of them reach more of a shader's branches. No further one
    /// starts once they have taken a quarter of the step limit.
    #[must_use]
    pub fn with_trials(self, trials: u32) -> Self {
        Self { trials: trials.max(1), ..self }
    }

    /// The settings with another subgroup size. It must be the one that any pass was told to assume.
    #[must_use]
    pub fn with_subgroup_size(self, subgroup_size: u32) -> Self {
        Self { subgroup_size, ..self }
    }

    /// The settings with another [step limit](Inputs::set_step_limit) for each run of the original shader.
    #[must_use]
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// The settings with a driver, for its own intrinsics and pipeline layout. Ray traversal needs none: its answers are
    /// generated.
    #[must_use]
    pub fn with_driver(self, driver: &'d dyn Driver) -> Self {
        Self { driver: Some(driver), ..self }
    }

    /// Compares a shader before and after a change.
    pub fn compare(&self, before: &Shader, after: &Shader) -> Verdict {
        match self.baseline(before) {
            Ok(baseline) => baseline.check(after),
            Err(error) => Verdict::NotCompared(error),
        }
    }

    /// Runs the trials of a shader once, so that it can be checked after each of several passes.
    ///
    /// # Errors
    /// If no trial has a defined result. The error is that of the first attempt.
    pub fn baseline(&self, shader: &Shader) -> Result<Baseline<'d>, Error> {
        let mut interpreter = self.interpreter(shader)?;
        let (mut trials, mut first_error, mut overruns) = (Vec::new(), None, 0);
        let mut reached = BTreeSet::new();
        for attempt in 0..self.trials.saturating_mul(ATTEMPTS_PER_TRIAL) {
            match Trial::run(&mut interpreter, self.inputs(shader, attempt)) {
                Ok(trial) => {
                    reached.extend(interpreter.reached());
                    trials.push(trial);
                }
                Err(error) => {
                    overruns += u32::from(error.kind() == ErrorKind::Limit);
                    first_error.get_or_insert(error);
                }
            }
            // A shader that takes long gets fewer trials.
            let steps: u64 = trials.iter().map(|trial| trial.outputs.steps).sum();
            if trials.len() as u32 == self.trials || steps > self.step_limit / 4 || overruns == MOST_OVERRUNS
            {
                break;
            }
        }
        if let Some(error) = first_error.filter(|_| trials.is_empty()) {
            return Err(error);
        }
        let bodies = shader.function_ids().map(|id| (id, shader.function(id).body()));
        let instrs = bodies.flat_map(|(id, body)| {
            body.instrs().filter(|&it| body.as_marker(it).is_none()).map(move |it| (id, it))
        });
        let coverage =
            instrs.fold((0, 0), |(hit, all), instr| (hit + usize::from(reached.contains(&instr)), all + 1));
        Ok(Baseline { settings: *self, shader: shader.clone(), trials, coverage })
    }

    fn interpreter<'s>(&self, shader: &'s Shader) -> Result<Interpreter<'s>, Error>
    where
        'd: 's,
    {
        let mut interpreter = Interpreter::new(shader)?;
        if let Some(driver) = self.driver {
            interpreter.set_driver(driver);
        }
        Ok(interpreter)
    }

    /// The inputs of an attempt, before the shader has read any: one workgroup, a few vertices, or two quads.
    fn inputs(&self, shader: &Shader, attempt: u32) -> Inputs {
        let generator = Generator::new(self.seed, attempt);
        let mut random = generator.random("launch");
        let mut inputs = Inputs { resources: Resources::generated(generator), ..Inputs::new() };
        inputs.set_subgroup_size(self.subgroup_size);
        inputs.set_step_limit(self.step_limit);
        inputs.set_workgroup_size([4, 1, 1]);
        inputs.set_invocations(3);
        inputs.set_viewport(4, 2);
        // Many shaders do their work only near the origin, so every second attempt stays there.
        if attempt.is_multiple_of(2) {
            inputs.launch.first_group = [1, random.below(2) as u32, 0];
            inputs.launch.first_vertex = random.below(3) as u32;
        }
        if shader.stage() == Stage::Fragment {
            // The narrower triangle leaves helper invocations. Swapping two corners turns the face.
            let mut corners = [[-1.0, -1.0], [random.pick([1.5, 3.0]), -1.0], [-1.0, 3.0f32]];
            if random.coin() {
                corners.swap(1, 2);
            }
            for (vertex, [x, y]) in (0..).zip(corners) {
                let (depth, w) = (random.pick([0.25, 0.5, 0.75]), random.pick([1.0, 2.0]));
                inputs.set_input(
                    vertex,
                    Slot::BuiltIn(BuiltIn::Position),
                    &[x * w, y * w, depth * w, w].map(f32::to_bits),
                );
            }
        }
        inputs
    }
}

/// One run of the original shader.
struct Trial {
    inputs: Inputs,
    outputs: Outputs,
}

impl Trial {
    fn run(interpreter: &mut Interpreter<'_>, inputs: Inputs) -> Result<Self, Error> {
        let outputs = interpreter.run_for(Purpose::Baseline, &inputs)?;
        let inputs = Inputs { resources: outputs.resources.clone().into_initial(), ..inputs };
        let outputs = results::with_events_in_memory(outputs);
        if !results::has_defined_result(&outputs) {
            return Err(error!(NoResult, "the shader writes nothing that is defined"));
        }
        Ok(Self { inputs, outputs })
    }
}

/// The results of a shader on generated inputs, against which changed versions of it are checked.
pub struct Baseline<'d> {
    settings: Comparison<'d>,
    shader: Shader,
    trials: Vec<Trial>,
    coverage: (usize, usize),
}

impl Baseline<'_> {
    /// Runs a changed shader in each trial. It must have the interface of the original.
    pub fn check(&self, after: &Shader) -> Verdict {
        let interpreters = self
            .settings
            .interpreter(&self.shader)
            .and_then(|before| Ok((before, self.settings.interpreter(after)?)));
        let (mut before, mut after) = match interpreters {
            Ok(both) => both,
            Err(error) => return Verdict::NotCompared(error),
        };
        let mut verdict = None;
        for trial in &self.trials {
            match judge::judge(trial, &mut before, &mut after) {
                different @ Verdict::Different(_) => return different,
                Verdict::Same => verdict = Some(Verdict::Same),
                undecided => verdict = verdict.or(Some(undecided)),
            }
        }
        verdict.unwrap_or(Verdict::Same)
    }

    /// The number of the shader's instructions that ran in some trial.
    pub fn instructions_reached(&self) -> usize {
        self.coverage.0
    }

    /// The number of the shader's instructions.
    pub fn instructions(&self) -> usize {
        self.coverage.1
    }
}
