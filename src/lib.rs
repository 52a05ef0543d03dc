//! The SPIR-V frontend of a Vulkan driver: it translates a module's words to a [`nir::Shader`].
//!
//! ```
//! use spirv2nir::{Options, nir};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let bytes = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shaders/textured.frag.spv"));
//! # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
//! let options = Options::new().stage("fs".parse()?).entry_point("main");
//! let mut shader = spirv2nir::translate(&words, &options)?;
//! nir::passes::to_ssa(&mut shader)?;
//! shader.validate()?;
//! println!("{shader}");
//! # Ok(())
//! # }
//! ```
//!
//! Any sequence of words gives either IR that validates or an [`Error`]. No validator need run first.

#![forbid(unsafe_code)]

#[macro_use]
mod fault;
#[macro_use]
mod words;

mod api;
mod declarations;
mod flow;
mod instructions;
mod kernel;
mod memory;
mod translator;
mod values;

pub use api::{
    Diagnostic, EntryPoint, Environment, Error, ErrorKind, Limit, Options, SpecValue, entry_points,
};
pub use nir;

/// Translates one entry point of a module, given as words in the host's byte order.
///
/// Warnings go to [`log`].
pub fn translate(words: &[u32], options: &Options) -> Result<nir::Shader, Error> {
    translator::run(words, options, None)
}

/// Like [`translate`], and also passes `warn` the first instance of each fault that was tolerated.
pub fn translate_with_warnings(
    words: &[u32],
    options: &Options,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<nir::Shader, Error> {
    translator::run(words, options, Some(warn))
}
