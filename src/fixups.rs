//! The steps that need the whole shader, and so wait until all its functions are translated. Most shaders need none.

use nir::{FunctionId, Shader, Value};

use crate::Error;
use crate::instructions::interpolation;

#[derive(Default)]
pub(crate) struct Fixups {
    /// Whether anything is decorated `Invariant`.
    pub(crate) has_invariant: bool,
    /// The non-uniform values that cross a call, a phi or a local, where their marks cannot follow.
    pub(crate) non_uniform: Vec<(FunctionId, Value)>,
    /// The word offset of the first of those crossings that a decoration of the module is behind.
    pub(crate) first_crossing: Option<usize>,
    /// The word offset of the first interpolation of a copy of an input.
    pub(crate) first_copied_interpolant: Option<usize>,
}

impl Fixups {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        !self.has_invariant && self.non_uniform.is_empty() && self.first_copied_interpolant.is_none()
    }

    #[cold]
    pub(crate) fn apply(
        self,
        shader: &mut Shader,
        words: &[u32],
        mut warn: impl FnMut(&'static str, usize),
    ) -> Result<(), Error> {
        if !self.non_uniform.is_empty()
            && nir::frontend::spread_non_uniform(shader, &self.non_uniform)
            && let Some(at) = self.first_crossing
        {
            warn(crate::values::MISPLACED_NON_UNIFORM, at);
        }
        if let Some(at) = self.first_copied_interpolant {
            interpolation::trace_copies(shader).map_err(|fault| Error::new(fault, words, at))?;
        }
        if self.has_invariant {
            nir::frontend::mark_invariance(shader);
        }
        Ok(())
    }
}
