//! Notes on work that has to wait until all functions are translated. [`finish`](crate::finish) does that work.

use nir::{FunctionId, Value};

#[derive(Default)]
pub(crate) struct Fixups {
    has_invariant: bool,
    non_uniform: Vec<(FunctionId, Value)>,
    first_non_uniform_escape: Option<usize>,
    first_copied_interpolant: Option<usize>,
}

impl Fixups {
    pub(crate) fn is_empty(&self) -> bool {
        !self.has_invariant && self.non_uniform.is_empty() && self.first_copied_interpolant.is_none()
    }

    pub(super) fn note_invariant(&mut self) {
        self.has_invariant = true;
    }

    /// Whether anything is decorated `Invariant`.
    pub(crate) fn has_invariant(&self) -> bool {
        self.has_invariant
    }

    pub(crate) fn add_non_uniform(&mut self, function: FunctionId, value: Value) {
        self.non_uniform.push((function, value));
    }

    /// The non-uniform values that escape into a call, a phi or memory, where the flag of their id cannot follow.
    pub(crate) fn non_uniform(&self) -> &[(FunctionId, Value)] {
        &self.non_uniform
    }

    pub(super) fn note_non_uniform_escape(&mut self, offset: usize) {
        self.first_non_uniform_escape.get_or_insert(offset);
    }

    /// The word offset of the first such escape that a `NonUniform` decoration caused, for the warning.
    pub(crate) fn first_non_uniform_escape(&self) -> Option<usize> {
        self.first_non_uniform_escape
    }

    pub(crate) fn note_copied_interpolant(&mut self, offset: usize) {
        self.first_copied_interpolant.get_or_insert(offset);
    }

    /// The word offset of the first instruction that interpolates a copy of an input.
    pub(crate) fn first_copied_interpolant(&self) -> Option<usize> {
        self.first_copied_interpolant
    }
}
