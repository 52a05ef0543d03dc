//! What a driver tells the passes.

/// What a driver tells the passes about its hardware. Each pass reads the settings that concern it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub(super) hardware: super::optimize::hardware::Hardware,
    pub(super) lower: super::lower::options::LowerOptions,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }
}
