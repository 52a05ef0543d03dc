//! What both examples need: a shader to work on.

use std::error::Error;

use spirv2nir::{Options, nir};

pub const TRANSFORM: &[u8] = include_bytes!("../shaders/transform.vert.spv");

pub fn translate(module: &[u8]) -> Result<nir::Shader, Box<dyn Error>> {
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Ok(spirv2nir::translate(&words, &Options::new())?)
}

/// The module that the command line names, or else a sample vertex shader.
pub fn shader_from_arguments() -> Result<nir::Shader, Box<dyn Error>> {
    match std::env::args_os().nth(1) {
        Some(path) => translate(&std::fs::read(path)?),
        None => translate(TRANSFORM),
    }
}
