//! What the target has for subgroups.

use crate::passes::Options;
use crate::passes::Setting;
use crate::{Body, Instr, Shader};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::passes) struct Subgroups {
    pub(in crate::passes) size: Option<u32>,
}

impl Subgroups {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn desktop() -> Self {
        Self::default()
    }

    /// What the target lacks to run an instruction, if anything, such as "64-bit iadd".
    pub(super) fn lacks(&self, _shader: &Shader, _body: &Body, _instr: Instr) -> Option<String> {
        None
    }
}

pub(super) const SETTINGS: &[Setting] = &[Setting {
    name: "subgroup-size",
    summary: "The subgroup size that lower-system-values folds in",
    apply: |options, value| Some(options.subgroup_size(value.parse().ok()?)),
}];

impl Options {
    /// The subgroup size that the shader will run with, which `lower-system-values` then folds in. It must be a power
    /// of two up to 128.
    #[must_use]
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.target.subgroups.size = Some(size);
        self
    }
}
