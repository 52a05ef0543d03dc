//! The SPIR-V frontend of a Vulkan driver: it translates a module's words to a [`nir::Shader`].
//!
//! ```
//! use spirv2nir::{Options, nir};
//!
//! # let bytes = std::fs::read("examples/shaders/textured.frag.spv")?;
//! # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
//! let options = Options::new().stage("fs".parse()?).entry_point("main");
//! let mut shader = spirv2nir::translate(&words, &options)?;
//! nir::passes::to_ssa(&mut shader)?;
//! shader.validate()?;
//! println!("{shader}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Any sequence of words gives either IR that validates or an [`Error`]. No validator need run first.
//!
//! From there a driver reads the interface, lowers the shader for its hardware, and walks the code:
//!
//! ```
//! use spirv2nir::nir::{IntrinsicOp, analysis::ShaderInfo, passes};
//!
//! # let bytes = std::fs::read("examples/shaders/transform.vert.spv")?;
//! # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
//! let mut shader = spirv2nir::translate(&words, &spirv2nir::Options::new())?;
//! let info = ShaderInfo::new(&shader);
//! assert!(info.bindings().map(|found| (found.set(), found.binding())).eq([(0, 2)]));
//! assert_eq!(info.push_constant_range(), Some(0..12));
//!
//! passes::run(&mut shader, "explicit-io,optimize")?;
//! let body = shader.entry_body().ok_or("a library")?;
//! let intrinsics = body.instrs().filter_map(|instr| body.as_intrinsic(instr));
//! let loads = intrinsics.filter(|intrinsic| intrinsic.op() == IntrinsicOp::LOAD_UBO);
//! let offsets: Vec<u64> = loads.filter_map(|load| body.const_bits(load.src(1))).collect();
//! assert_eq!(offsets, [0, 16, 32, 48]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this documentation shows stays in every later release. Printed text and the exact instructions may change.

#![forbid(unsafe_code)]

// The layers, lowest first. Each uses only those above it in this list, which `tests/layers.rs` checks.
// `docs/frontend.md` describes them.

// Errors without their place.
#[macro_use]
mod error;
// The numbers that the `spirv` crate lacks.
mod numbers;
// The word stream.
#[macro_use]
mod words;
// The public types.
mod api;
// Vectors in the arena.
mod arena;
// The list of fast paths.
mod fast_path;
// Formulas in terms of the IR alone.
mod expand;
// What holds for the whole module.
mod module;
// The state of one function, its operands and its results.
mod function;
// Textures, samplers and images.
mod handles;
// Reads the declarations.
mod declarations;
// Loads, stores and copies of any type.
mod memory;
// The dispatch, and a handler for each instruction in a block.
mod instructions;
// Functions and their control flow.
mod flow;
// The steps that need the whole shader.
mod finish;
// Runs all steps.
mod driver;

pub use api::{Diagnostic, EntryPoint, Environment, Error, Limit, Options, SpecValue, entry_points};
pub use error::ErrorKind;
pub use nir;

/// Translates one entry point of a module, given as words in the host's byte order.
///
/// Warnings go to [`log`].
///
/// ```
/// use spirv2nir::{Options, SpecValue};
///
/// # let bytes = std::fs::read("examples/shaders/blur.comp.spv")?;
/// # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
/// let shader = spirv2nir::translate(&words, &Options::new().specialize(0, SpecValue::Int(5)))?;
/// assert_eq!(shader.properties().workgroup_size(), Some([64, 1, 1]));
/// assert!(shader.spec_constants().map(|constant| (constant.id(), constant.bits())).eq([(0, 5)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the module is refused, for a reason that [`ErrorKind`] lists.
pub fn translate(words: &[u32], options: &Options) -> Result<nir::Shader, Error> {
    driver::run(words, options, None)
}

/// Like [`translate`], and also passes `warn` the first instance of each rule that the module breaks in a way that
/// is tolerated.
///
/// ```
/// # let bytes = std::fs::read("examples/shaders/blur.comp.spv")?;
/// # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
/// let padded = [&words[..], &[0, 0]].concat();
/// let mut warnings = Vec::new();
/// spirv2nir::translate_with_warnings(&padded, &Default::default(), &mut |warning| warnings.push(warning))?;
/// assert_eq!(warnings[0].byte_offset(), Some(words.len() * 4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`translate`].
pub fn translate_with_warnings(
    words: &[u32],
    options: &Options,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<nir::Shader, Error> {
    driver::run(words, options, Some(warn))
}
