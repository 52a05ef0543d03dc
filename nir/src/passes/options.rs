//! What a driver tells the passes.

use std::sync::Arc;

use super::Target;
use crate::Shader;

/// What a driver tells the passes about its hardware and the pipeline. Each pass reads the settings that concern it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) target: Target,
    pub(super) lower: super::lower::options::LowerOptions,
    pub(super) ends_in_registers: bool,
    pub(super) rules: Vec<super::Rules>,
    pub(super) libraries: Vec<Arc<Shader>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Describes the machine. It replaces what [`without_op`](Self::without_op), [`address_format`](Self::address_format)
    /// and the other settings of the machine have said so far, and those change it afterwards.
    #[must_use]
    pub fn target(mut self, target: Target) -> Self {
        self.target = target;
        self
    }

    /// Whether `finalize` ends with `from-ssa`, so that registers take the place of phis. Off by default.
    #[must_use]
    pub fn registers(mut self, has_registers: bool) -> Self {
        self.ends_in_registers = has_registers;
        self
    }

    /// Changes the target, for a setting.
    pub(super) fn with_target(self, change: impl FnOnce(Target) -> Target) -> Self {
        Self { target: change(self.target), ..self }
    }

    /// Adds a library for `link`. Where two export one name, the earlier counts.
    #[must_use]
    pub fn library(mut self, library: Arc<Shader>) -> Self {
        self.libraries.push(library);
        self
    }
}
