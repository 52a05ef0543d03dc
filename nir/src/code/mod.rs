//! The code of a function: how instructions are stored, and the views that read them.

mod alu;
mod body;
mod compact;
mod exactness;
mod instr;
pub(crate) mod record;
mod shape;
mod tree;

pub use alu::{Alu, AluFlags, AluSrc, Swizzle};
pub use body::{Body, Instrs, Location};
pub(crate) use exactness::Exactness;
pub use instr::{Call, Const, Deref, DerefKind, Instr, InstrKind, Intrinsic, Jump, Marker, Phi, Value};
pub use shape::Shape;
pub use tree::{Block, CfNode, CfNodes, If, Loop};
