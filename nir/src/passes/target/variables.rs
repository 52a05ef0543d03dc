//! What the target has for variables.

use crate::passes::Setting;
use crate::{Body, Instr, Shader};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::passes) struct Variables {}

impl Variables {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn desktop() -> Self {
        Self::default()
    }

    pub(in crate::passes) fn lowers_locals(&self) -> bool {
        false
    }

    /// What the target lacks to run an instruction, if anything, such as "64-bit iadd".
    pub(super) fn lacks(&self, _shader: &Shader, _body: &Body, _instr: Instr) -> Option<String> {
        None
    }
}

pub(super) const SETTINGS: &[Setting] = &[];
