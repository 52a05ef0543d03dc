//! The C API. Its manual is `include/spirv2nir.h`, which a test writes from the declarations in these modules.
//!
//! All `unsafe` is in `pointers`, except for the calls of callbacks.

#[macro_use]
mod declare;

mod build;
mod cache;
mod diagnostic;
#[cfg(test)]
mod header;
mod hooks;
mod kernel;
mod options;
mod passes;
mod pointers;
mod shader;
mod status;
mod target;
mod walk;
mod ycbcr;
