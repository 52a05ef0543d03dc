//! Running passes by name, with an observer.

use std::ops::ControlFlow;

use super::optimize::expand;
use super::registry::Action;
use super::{Error, ErrorKind, Options, Pass, find};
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

/// What a pipeline runs its passes with.
pub(super) struct Runner<'a> {
    shader: &'a mut Shader,
    options: &'a Options,
    observer: &'a mut dyn FnMut(Step<'_>) -> ControlFlow<()>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        shader: &'a mut Shader,
        options: &'a Options,
        observer: &'a mut dyn FnMut(Step<'_>) -> ControlFlow<()>,
    ) -> Self {
        Self { shader, options, observer }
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
        let name = pass.name();
        let outcome = match pass.action {
            Action::Pipeline(run) => return run(self),
            Action::Single(run) => run(self.shader, self.options),
            Action::Lowering(run) => expand::after(self.shader, self.options, run),
        };
        let progress = outcome.map_err(|error| error.in_pass(name))?;
        match (self.observer)(Step { name, progress, shader: self.shader }) {
            ControlFlow::Continue(()) => Ok(progress),
            ControlFlow::Break(()) => Err(Error::new(ErrorKind::Stopped, "stopped on request").in_pass(name)),
        }
    }
}
