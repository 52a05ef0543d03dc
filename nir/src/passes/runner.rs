//! Running passes by name, with an observer.

use std::ops::ControlFlow;

use super::optimize::expand;
use super::registry::Action;
use super::walk::{compact_if_sparse, for_each_function};
use super::{Error, ErrorKind, Hooks, Options, Pass, Phase, find};
use crate::Shader;

/// A pass that has just run.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    name: &'static str,
    progress: bool,
    shader: &'a Shader,
}

impl<'a> Step<'a> {
    /// The name of the pass.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it changed the shader.
    pub fn progress(&self) -> bool {
        self.progress
    }

    /// The shader as the pass left it.
    pub fn shader(&self) -> &'a Shader {
        self.shader
    }
}

/// The hooks of a caller that only watches.
pub(super) struct Observer<'a>(pub(super) &'a mut dyn FnMut(Step<'_>) -> ControlFlow<()>);

impl Hooks for Observer<'_> {
    fn after_pass(&mut self, step: Step<'_>) -> ControlFlow<()> {
        (self.0)(step)
    }
}

/// What a pipeline runs its passes with.
pub(super) struct Runner<'a> {
    shader: &'a mut Shader,
    pub(super) options: &'a Options,
    hooks: &'a mut dyn Hooks,
    /// Whether the ALU ops that a lowering brings in can wait, because a later pass makes all arithmetic legal.
    pub(super) defers_expansion: bool,
}

impl<'a> Runner<'a> {
    pub(super) fn new(shader: &'a mut Shader, options: &'a Options, hooks: &'a mut dyn Hooks) -> Self {
        Self { shader, options, hooks, defers_expansion: false }
    }

    /// Runs a comma-separated list, once all its names are found.
    pub(super) fn run(&mut self, list: &str) -> Result<bool, Error> {
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        let unknown = |name| Error::new(ErrorKind::UnknownPass, format!("there is no pass named {name:?}"));
        let passes: Vec<Pass> =
            names.map(|name| find(name).ok_or_else(|| unknown(name))).collect::<Result<_, _>>()?;
        passes.iter().try_fold(false, |progress, pass| Ok(progress | self.run_pass(pass)?))
    }

    pub(super) fn run_pass(&mut self, pass: &Pass) -> Result<bool, Error> {
        let outcome = match pass.action {
            Action::Pipeline(run) => return run(self),
            Action::Single(run) => run(self.shader, self.options),
            Action::Lowering(run) => self.lower(|shader, options, _| run(shader, options)),
            Action::Hooked(run) => self.lower(run),
        };
        self.report(pass.name(), outcome)
    }

    pub(super) fn shader(&self) -> &Shader {
        self.shader
    }

    /// Runs a function as this pass, for a pipeline that wants a variant of it, or to know more than its progress.
    pub(super) fn run_as<T>(
        &mut self,
        pass: &Pass,
        run: impl FnOnce(&mut Shader, &Options) -> Result<T, Error>,
        is_progress: impl FnOnce(&T) -> bool,
    ) -> Result<T, Error> {
        let outcome = run(self.shader, self.options).map_err(|error| error.in_pass(pass.name()))?;
        self.report(pass.name(), Ok(is_progress(&outcome))).map(|_| outcome)
    }

    /// Runs a step that is no pass of its own. The observer sees it only if it changes something.
    pub(super) fn run_unlisted(
        &mut self,
        name: &'static str,
        run: fn(&mut Shader, &Options) -> bool,
    ) -> Result<bool, Error> {
        if run(self.shader, self.options) { self.report(name, Ok(true)) } else { Ok(false) }
    }

    /// Compacts the functions that have many removed instructions. A round of lowerings has many passes, and some of them
    /// copy the shader, so that pays sooner than in the optimisation loop. The observer sees no change.
    pub(super) fn compact_for_lowerings(&mut self) {
        const LIVE_PER_REMOVED: usize = 4;
        for_each_function(self.shader, |b| {
            compact_if_sparse(b, LIVE_PER_REMOVED);
            false
        });
    }

    /// Runs the driver's own passes for a phase of `finalize`.
    pub(super) fn run_driver_passes(&mut self, phase: Phase) -> Result<bool, Error> {
        match self.hooks.run_passes(phase, self.shader) {
            Ok(false) => Ok(false),
            outcome => self.report("driver", outcome),
        }
    }

    fn lower(
        &mut self,
        run: impl FnOnce(&mut Shader, &Options, &mut dyn Hooks) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        if self.defers_expansion {
            return run(self.shader, self.options, self.hooks);
        }
        expand::after(self.shader, self.options, |shader, options| run(shader, options, self.hooks))
    }

    fn report(&mut self, name: &'static str, outcome: Result<bool, Error>) -> Result<bool, Error> {
        let progress = outcome.map_err(|error| error.in_pass(name))?;
        match self.hooks.after_pass(Step { name, progress, shader: self.shader }) {
            ControlFlow::Continue(()) => Ok(progress),
            ControlFlow::Break(()) => Err(Error::new(ErrorKind::Stopped, "stopped on request").in_pass(name)),
        }
    }
}
