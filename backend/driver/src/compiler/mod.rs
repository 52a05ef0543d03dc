//! The shader compiler. It has two halves, and a pipeline cache holds what passes between them:
//!
//! ```text
//! words --Source::lower--> finalized IR --generate--> machine code
//! ```

mod jit;
mod layout;
mod select;
mod target;
mod texel_atomics;

pub use jit::generate;
pub use layout::{Binding, SetLayout};
use nir::Shader;
use nir::passes::{self, Hooks, Phase, PipelineLayout};
use sha2::{Digest, Sha256};

use crate::Error;

/// A hash of all that the finalized IR depends on, apart from the build of the driver.
pub type Key = [u8; 32];

/// A compute shader, and what its pipeline says about it.
pub struct Source<'a> {
    pub words: &'a [u32],
    /// The entry point, the specialization and the capabilities.
    pub frontend: spirv2nir::Options,
    pub sets: &'a [SetLayout],
    /// Whether an access outside a buffer's bound range must be harmless.
    pub is_robust: bool,
}

impl Hooks for layout::Layout<'_> {
    fn run_passes(&mut self, phase: Phase, shader: &mut Shader) -> Result<bool, passes::Error> {
        let failed = || passes::Error::from_driver("the shader has no entry point, or too many intrinsics");
        Ok(phase == Phase::Offsets && texel_atomics::lower(shader).ok_or_else(failed)?)
    }

    fn pipeline_layout(&mut self) -> Option<&mut dyn PipelineLayout> {
        Some(self)
    }
}

impl Source<'_> {
    /// Translates the module, and lowers it until only instruction selection is left.
    pub fn lower(&self) -> Result<Shader, Error> {
        let mut shader = spirv2nir::translate(self.words, &self.frontend)?;
        passes::finalize(&mut shader, &self.pass_options(), &mut layout::Layout(self.sets))?;
        Ok(shader)
    }

    fn pass_options(&self) -> passes::Options {
        passes::Options::new()
            .target(target::TARGET.clone())
            .robust_uniform_buffers(self.is_robust)
            .robust_storage_buffers(self.is_robust)
    }

    pub fn key(&self) -> Key {
        let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
        let options = [bytes(self.words), self.frontend.cache_key(), self.pass_options().cache_key()];
        let mut hash = Sha256::new();
        for part in options.into_iter().chain(self.sets.iter().map(|set| bytes(&set.words()))) {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        }
        hash.finalize().into()
    }
}
