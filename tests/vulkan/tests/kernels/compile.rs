//! OpenCL C to SPIR-V, and libclc to the IR.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Error, Result};
use nir::Shader;
use spirv2nir::Options;

pub const OPTIMISATION_LEVELS: [&str; 2] = ["-O0", "-O2"];

pub static LIBCLC: LazyLock<Shader> = LazyLock::new(|| library("spirv64-mesa3d-.spv"));

/// Translates one of libclc's modules, from the folder `SPIRV2NIR_LIBCLC` or else from Debian's.
pub fn library(name: &str) -> Shader {
    let folder = std::env::var("SPIRV2NIR_LIBCLC").unwrap_or_else(|_| "/usr/lib/clc".into());
    let words = testkit::read_words(Path::new(&folder).join(name));
    spirv2nir::translate(&words, &Options::new().library(true))
        .unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Compiles a file with these further flags of Clang's.
pub fn compile(path: &Path, flags: &[&str]) -> Result<Vec<u32>> {
    let include = format!("-I{}", path.parent().unwrap_or(path).display());
    let arguments = [&["-c", "-w", "-emit-llvm", "-o", "output", &include], flags, &["-x", "cl"]].concat();
    let bitcode = testkit::run_tool("clang-15", &arguments, &std::fs::read(path)?).map_err(Error::msg)?;
    let bytes = testkit::run_tool("llvm-spirv-15", &["-o", "output"], &bitcode).map_err(Error::msg)?;
    Ok(testkit::to_words(&bytes))
}
