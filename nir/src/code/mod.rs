//! The code of a function: how instructions are stored, read and edited.
//!
//! Only this module knows how an instruction is encoded. The builder, the passes, the analyses and the validator go
//! through the typed accessors below, so the encoding can change without touching them.
//!
//! | file | holds |
//! |---|---|
//! | `record` | the encoding: 32 bytes for each instruction |
//! | `body`, `tree` | the list of instructions, and the same list seen as a tree of ifs and loops |
//! | `instr`, `alu`, `shape` | the public handles and views |
//! | `instr_ref` | a cheaper view, for loops that look at every instruction |
//! | `encode`, `edit`, `copy` | making instructions, changing them in place, and copying them |
//! | `rewrite` | the deferred replacement of values, which stands in for use lists |
//! | `equality`, `swizzles` | two operations that are fast because they work on the encoded form |
//! | `exactness` | the side table of provisionally exact instructions |
//!
//! # Inlining hints
//!
//! Accessors are `#[inline]`, because the frontend calls them across the crate boundary. `#[inline(always)]` is only on
//! two groups of functions, here and in their callers, which a profile showed as calls without it. The constructors of
//! the commonest instructions fold to a few stores once their operand counts and swizzles are known, and the steps that
//! passes take for every instruction cost little more than a call. With plain `#[inline]` throughout, the benchmark's
//! small shaders execute 13% more instructions to translate, 10% more to reach SSA form, and 8% more to optimize.

mod alu;
mod body;
mod copy;
mod edit;
mod encode;
mod equality;
mod exactness;
mod instr;
mod instr_ref;
mod record;
mod rewrite;
mod shape;
mod swizzles;
mod tree;

pub use alu::{Alu, AluFlags, AluSrc, Swizzle};
pub use body::{Body, Instrs, Location};
pub(crate) use encode::NewInstr;
pub(crate) use exactness::Exactness;
pub use instr::{Call, Const, Deref, DerefKind, Instr, InstrKind, Intrinsic, Jump, Marker, Phi, Value};
pub(crate) use instr_ref::{DerefAccess, InstrRef, MarkerLinks, ShortSources};
pub(crate) use record::Class;
pub use shape::Shape;
pub use tree::{Block, CfNode, CfNodes, If, Loop};
