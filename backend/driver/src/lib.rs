//! An example Vulkan driver that runs compute shaders on the CPU. It draws nothing and is not conformant.
//!
//! `docs/driver.md` says how to run it, and `docs/backend.md` follows its compiler step by step.

// Each module uses only those below it:
//
//   vulkan      the commands that the loader calls, and their objects
//   compiler    from SPIR-V words to machine code, with no knowledge of Vulkan's API
//   runtime     runs that code, and has the functions that it calls
mod compiler;
mod runtime;
mod vulkan;

/// Why a shader was refused.
type Error = Box<dyn std::error::Error + Send + Sync>;
