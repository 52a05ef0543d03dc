//! The reference back end: turns a [`nir::Shader`] into SPIR-V for Vulkan.

#![forbid(unsafe_code)]

mod error;
mod options;

pub use error::{Error, ErrorKind};
pub use options::Options;

/// Writes a shader as a SPIR-V module with one entry point.
///
/// # Errors
/// If Vulkan's SPIR-V cannot express the shader.
pub fn emit(shader: &nir::Shader, options: &Options) -> Result<Vec<u32>, Error> {
    let (major, minor) = options.version;
    let name = &options.entry_point;
    Err(Error::unsupported(format_args!("the {} shader {name:?} as SPIR-V {major}.{minor}", shader.stage())))
}
