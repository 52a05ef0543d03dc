//! The steps that need the whole shader, and so run after all functions are translated. Most shaders need no fixup.

mod interpolants;
mod sample_shading;

pub(crate) use sample_shading::detect_sample_shading;

use nir::Shader;

use crate::api::Error;
use crate::error::Result;
use crate::module::{Fixups, MISPLACED_NON_UNIFORM};

/// Does the work that translation has noted in `fixups`. `warn` takes a message and the word offset that it is about.
#[cold]
pub(crate) fn apply_fixups(
    shader: &mut Shader,
    fixups: &Fixups,
    words: &[u32],
    mut warn: impl FnMut(&'static str, usize),
) -> Result<(), Error> {
    if !fixups.non_uniform().is_empty() {
        let has_added_flags = nir::frontend::spread_non_uniform(shader, fixups.non_uniform());
        if has_added_flags && let Some(at) = fixups.first_non_uniform_escape() {
            warn(MISPLACED_NON_UNIFORM, at);
        }
    }
    if let Some(at) = fixups.first_copied_interpolant() {
        interpolants::trace_copies(shader).map_err(|error| Error::new(error, words, at))?;
    }
    if fixups.has_invariant() {
        nir::frontend::mark_invariance(shader);
    }
    Ok(())
}
