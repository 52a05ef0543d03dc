//! Passes over a shader, and the pipelines made of them.
//!
//! Each has a name, by which [`run`] and [`find`] know it, and reports whether it changed the shader. All take
//! valid IR and leave valid IR. One that fails leaves a shader that means the same, and that later passes may take.
//!
//! ```
//! # use nir::*;
//! # let mut shader = Shader::new(Stage::Fragment);
//! # let main = shader.add_function(Function::new(&[]));
//! # shader.set_entry_point(main);
//! let output = shader.add_variable(Variable::new(Mode::ShaderOut, Type::UINT32));
//! let mut b = shader.builder(main);
//! let (target, two) = (b.deref_var(output), b.imm_u32(2));
//! let sum = b.iadd(two, two);
//! b.store(target, sum, Access::empty());
//! drop(b);
//!
//! assert!(passes::run(&mut shader, "fold-constants,dead-code")?);
//! let body = shader.function(main).body();
//! let store = body.as_intrinsic(body.prev(Instr::END)).unwrap();
//! assert_eq!(body.const_bits(store.src(1)), Some(4));
//! # Ok::<(), nir::passes::Error>(())
//! ```

mod error;
mod finalize;
mod handles;
mod key;
mod link;
mod lower;
mod optimize;
mod options;
mod phis;
pub(crate) mod propagate;
mod registry;
mod runner;
mod settings;
mod ssa;
mod target;
mod walk;

use std::ops::ControlFlow;

pub use error::{Error, ErrorKind};
pub use finalize::{Hooks, Phase, finalize};
pub use lower::descriptors::{Descriptor, lower_descriptors};
pub use lower::interface::link::{VaryingCounts, link_stages};
pub use lower::kernel::{KernelLayout, kernel_to_compute};
pub use lower::layout::{DescriptorPart, PipelineLayout};
pub use lower::textures::ycbcr::conversion::{
    ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle, YcbcrConversion, YcbcrModel,
    YcbcrPlanes, YcbcrRange,
};
pub use lower::textures::ycbcr::{ImmutableSampler, lower_ycbcr};
pub use optimize::algebraic::Rules;
pub use options::Options;
pub use registry::{Pass, all, find};
pub use runner::Step;
pub use settings::{Setting, settings};
pub use target::{
    AddressFormat, AluFeatures, IoFeatures, MemoryFeatures, SubgroupFeatures, Target, TextureFeatures,
    VariableFeatures,
};

use crate::Shader;

/// The pipeline `ssa`: one function, locals in SSA form, no dead code. Returns whether the shader changed.
///
/// ```
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Fragment);
/// # let main = shader.add_function(Function::new(&[]));
/// # shader.set_entry_point(main);
/// let local = shader.add_variable(Variable::new(Mode::Function, Type::UINT32));
/// let output = shader.add_variable(Variable::new(Mode::ShaderOut, Type::UINT32));
/// let mut b = shader.builder(main);
/// let (place, target, seven) = (b.deref_var(local), b.deref_var(output), b.imm_u32(7));
/// b.store(place, seven, Access::empty());
/// let loaded = b.load(place, Access::empty());
/// b.store(target, loaded, Access::empty());
/// drop(b);
///
/// passes::to_ssa(&mut shader)?;
/// let body = shader.entry_body().unwrap();
/// let store = body.as_intrinsic(body.prev(Instr::END)).unwrap();
/// assert_eq!((body.root_variable(store.src(0)), body.const_bits(store.src(1))), (Some(output), Some(7)));
/// # Ok::<(), passes::Error>(())
/// ```
///
/// # Errors
/// If inlining, or the phis, would pass the shader's [`instruction_limit`](Shader::instruction_limit).
pub fn to_ssa(shader: &mut Shader) -> Result<bool, Error> {
    // Building a target for each call would take a noticeable share of a small shader's time.
    static DEFAULTS: std::sync::LazyLock<Options> = std::sync::LazyLock::new(Options::new);
    Pass::SSA.run(shader, &DEFAULTS)
}

/// The pass `link`: gives each function that the shader imports the body that one of the libraries exports, with all
/// that it needs. Returns whether there were imports.
///
/// # Errors
/// If no library exports one of them with the same parameters. The error names it, and the shader is unchanged.
pub fn link(shader: &mut Shader, libraries: &[&Shader]) -> Result<bool, Error> {
    link::run(shader, libraries).map_err(|error| error.in_pass("link"))
}

/// Runs the passes and pipelines of a comma-separated list, with the default options. Returns whether any
/// changed the shader. An item `name=value` is a [`Setting`].
///
/// # Errors
/// If a name is unknown, in which case nothing has run, or if a pass fails.
pub fn run(shader: &mut Shader, list: &str) -> Result<bool, Error> {
    run_with(shader, list, &Options::new(), &mut |_| ControlFlow::Continue(()))
}

/// Like [`run`], with options. It calls `observer` after every single pass, also inside pipelines.
///
/// # Errors
/// As [`run`], and [`ErrorKind::Stopped`] if the observer breaks.
pub fn run_with(
    shader: &mut Shader,
    list: &str,
    options: &Options,
    observer: &mut dyn FnMut(Step<'_>) -> ControlFlow<()>,
) -> Result<bool, Error> {
    let hooks = &mut runner::Observer(observer);
    if !list.contains('=') {
        return runner::Runner::new(shader, options, hooks).run(list);
    }
    let (options, list) = settings::split(list, options)?;
    runner::Runner::new(shader, &options, hooks).run(&list)
}
