//! The op tables: ALU operations, intrinsics and texture operations.
//!
//! Each op is one row, which gives its constant, builder method, printed name, signature, family and properties, and its
//! entry in `docs/ops.md`. Passes, analyses and back ends ask the row what kind of op it is, so they handle a new op
//! according to its columns.

pub(crate) mod alu;
pub(crate) mod attributes;
pub mod index;
pub(crate) mod interface;
#[macro_use]
pub(crate) mod intrinsic;
pub(crate) mod intrinsic_family;
mod intrinsics;
pub(crate) mod tex;
pub(crate) mod tex_table;
