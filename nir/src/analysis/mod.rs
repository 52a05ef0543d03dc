//! Facts about code, computed on demand.
//!
//! An analysis expects IR that validates. It borrows nothing, so it can be kept while a
//! [`Builder`](crate::Builder) works, but it describes the code as it was when it was made.
//!
//! ```
//! # use nir::*;
//! use nir::analysis::{Cfg, Divergence, Dominance, Uses};
//!
//! # let mut shader = Shader::new(Stage::Compute);
//! # let main = shader.add_function(Function::new(&[]));
//! let mut b = shader.builder(main);
//! let is_first = b.elect(Shape::BOOL);
//! let node = b.push_if(is_first);
//! let inside = b.imm_u32(1);
//! b.pop_if(node);
//! let after = b.imm_u32(2);
//! drop(b);
//!
//! let body = shader.function(main).body();
//! let cfg = Cfg::new(body);
//! assert!(!Dominance::new(&cfg).dominates(cfg.block_of(inside), cfg.block_of(after)));
//! assert_eq!(Uses::new(body).count(is_first), 1);
//! assert!(Divergence::new(&shader, main).is_divergent(node.start()));
//! ```

mod access;
mod alignment;
mod cfg;
mod divergence;
mod dominance;
mod feedback;
mod groups;
mod info;
mod leaves;
mod liveness;
mod ranges;
mod reachable;
mod regions;
mod scopes;
mod uses;

pub(crate) use access::{MemoryAccess, bytes_of};
pub use alignment::{Alignment, Alignments};
pub use cfg::{BlockId, Cfg};
pub use divergence::Divergence;
pub use dominance::Dominance;
pub use feedback::{CapturedOutput, TransformFeedback};
pub(crate) use groups::Groups;
pub use info::{Binding, Features, ShaderInfo, Usage, Varying};
pub(crate) use info::{EarlierUses, PartUsages};
pub(crate) use leaves::{Leaf, MAX_PARTS, leaves};
pub use liveness::Liveness;
pub use ranges::{FloatRange, IntegerRange, Ranges};
pub(crate) use reachable::reachable;
pub(crate) use regions::{Join, RegionTree};
pub(crate) use scopes::{ScopeId, Scopes};
pub use uses::{Use, Uses};
