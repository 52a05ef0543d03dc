//! What a driver tells the passes.

use std::sync::Arc;

use crate::Shader;

/// What a driver tells the passes about its hardware. Each pass reads the settings that concern it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) hardware: super::optimize::hardware::Hardware,
    pub(super) lower: super::lower::options::LowerOptions,
    pub(super) libraries: Vec<Arc<Shader>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a library for `link`. Where two export one name, the earlier counts.
    #[must_use]
    pub fn library(mut self, library: Arc<Shader>) -> Self {
        self.libraries.push(library);
        self
    }
}
