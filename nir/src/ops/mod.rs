//! The op tables. An op is stated once, and its constant, builder method, name, signature and meaning follow.

pub(crate) mod alu;
pub(crate) mod attributes;
pub mod index;
pub(crate) mod interface;
#[macro_use]
pub(crate) mod intrinsic;
mod intrinsics;
pub(crate) mod tex;
