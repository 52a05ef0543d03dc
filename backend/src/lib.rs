//! The reference back end: turns a [`nir::Shader`] into SPIR-V for Vulkan.
//!
//! [`emit`] reads the IR through the public API alone, so it is also the worked example of a driver's back end.
//!
//! The work has five parts. Each uses only those after it, except that the first two ask `code` what it can write:
//!
//! - `prepare` rewrites, in a copy of the shader, the few things that SPIR-V cannot express.
//! - `lowered` turns what the lowerings leave, such as accesses by offset, back into variables and derefs.
//! - `code` walks each function once and selects instructions.
//! - `declare` writes types, constants and variables when code first asks for them.
//! - `module` holds the words, and knows which extension each capability needs.

#![forbid(unsafe_code)]

mod code;
mod declare;
mod error;
mod lowered;
mod module;
mod options;
mod prepare;

pub use error::{Error, ErrorKind};
pub use options::Options;

use declare::Declarations;
use module::{Module, Version};

type Result<T, E = Error> = std::result::Result<T, E>;

/// Writes a shader as a SPIR-V module with one entry point. Equal shaders give equal words.
///
/// ```
/// let mut shader = nir::Shader::new(nir::Stage::Vertex);
/// let main = shader.add_function(nir::Function::new(&[]));
/// shader.set_entry_point(main);
///
/// let options = spirv2nir_backend::Options::new().spirv_version(1, 3);
/// let words = spirv2nir_backend::emit(&shader, &options)?;
/// assert_eq!(words[..2], [0x0723_0203, 0x0001_0300]);
/// # Ok::<(), spirv2nir_backend::Error>(())
/// ```
///
/// # Errors
/// If Vulkan's SPIR-V cannot express the shader, as for a kernel or a driver's own intrinsic.
pub fn emit(shader: &nir::Shader, options: &Options) -> Result<Vec<u32>, Error> {
    let shader = prepare::prepare(shader)?;
    // Many choices depend on the target, so a shader that needs more than it has is written again. The target only
    // grows, so the loop ends.
    let mut target = Target { version: options.version, has_int64: false };
    loop {
        let module = write(&shader, target, &options.entry_point)?;
        let has_int64 = target.has_int64 || module.has(spirv::Capability::Int64);
        let needed = Target { version: module.needed_version(), has_int64 };
        if needed == target {
            return module.into_words();
        }
        target = needed;
    }
}

/// What the output may rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Target {
    version: Version,
    /// Without 64-bit integers, an address is a pair of words.
    has_int64: bool,
}

fn write(shader: &nir::Shader, target: Target, name: &str) -> Result<Module> {
    let entry = shader.entry_point().ok_or_else(|| Error::unsupported("a shader without an entry point"))?;
    let mut declarations = Declarations::new(shader, target)?;
    let function = code::write_functions(&mut declarations, entry)?;
    declarations.finish(function, name)
}
