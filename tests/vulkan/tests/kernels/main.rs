//! OpenCL kernels, libraries, OpenGL modules and unstructured control flow.
//!
//! The ignored tests need Debian's `clang-15`, `llvm-spirv-15`, `libclc-15` and `piglit`.

mod compile;
mod graphs;
mod host;
mod launch;
mod outside;
mod piglit;
mod script;
