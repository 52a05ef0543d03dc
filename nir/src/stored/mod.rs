//! Storing a shader as bytes, for a pipeline cache or a pipeline library, like `nir_serialize`.
//!
//! ```
//! use nir::{Function, Shader, Stage, stored};
//!
//! let mut shader = Shader::new(Stage::Compute);
//! let main = shader.add_function(Function::new(&[]));
//! shader.set_entry_point(main);
//!
//! let bytes = stored::store(&shader, &stored::Options::new().names(false))?;
//! let loaded = stored::load(&bytes)?;
//! assert_eq!(loaded.to_string(), shader.to_string());
//! # Ok::<(), stored::Error>(())
//! ```
//!
//! The bytes depend only on what the shader holds, and not on its history or on the host, so equal shaders give equal
//! bytes. Every later release loads them. `docs/stored.md` describes the format.
//!
//! A loaded shader has new handles for its types, variables, constants and instructions. Its functions and its declared
//! intrinsics keep their numbers, and its variables keep their order, except for locals.

// `bytes` has the encodings of numbers, enums and records. `write` and `read` mirror each other, and `format` has the
// numbers that they share.
pub(crate) mod bytes;
mod error;
mod format;
mod header;
mod read;
mod write;

pub use error::{Error, ErrorKind};
pub use header::is_stored;

use crate::Shader;

/// What [`store`] keeps beyond the shader's meaning and interface. By default it keeps all.
#[derive(Clone, Debug)]
pub struct Options {
    names: bool,
    locations: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self { names: true, locations: true }
    }

    /// Whether to keep the names of variables, structs, members, specialization constants and functions. Those of the
    /// entry point, of imports and of exports always stay, as do format strings and the names of declared intrinsics.
    #[must_use]
    pub fn names(self, names: bool) -> Self {
        Self { names, ..self }
    }

    /// Whether to keep the [`Location`](crate::Location) of each instruction.
    #[must_use]
    pub fn locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }
}

/// Writes a shader in any state, from freshly translated to fully lowered.
///
/// # Errors
/// [`ErrorKind::Invalid`] if it does not validate, since it would not load.
pub fn store(shader: &Shader, options: &Options) -> Result<Vec<u8>, Error> {
    shader.validate()?;
    Ok(header::seal(write::shader(shader, options, header::blank())))
}

/// Reads and validates a shader. It has the default [`instruction_limit`](Shader::instruction_limit).
///
/// The bytes may be damaged or hostile. Time and memory are nearly linear in their number.
///
/// # Errors
/// If they are not a whole, valid shader of a version that this release knows.
pub fn load(bytes: &[u8]) -> Result<Shader, Error> {
    let shader = read::shader(header::open(bytes)?)?;
    shader.validate_within(bytes.len().saturating_add(Shader::DEFAULT_INSTRUCTION_LIMIT as usize))?;
    Ok(shader)
}
