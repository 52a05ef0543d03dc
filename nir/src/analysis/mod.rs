//! Facts about code, computed on demand.
//!
//! An analysis expects IR that validates. It borrows nothing, so it can be kept while a
//! [`Builder`](crate::Builder) works, but it describes the code as it was when it was made.

mod cfg;
mod divergence;
mod dominance;
mod groups;
mod info;
mod liveness;
mod uses;

pub use cfg::{BlockId, Cfg};
pub use divergence::Divergence;
pub use dominance::Dominance;
pub use info::{Binding, Features, ShaderInfo, Usage, Varying};
pub use liveness::Liveness;
pub use uses::{Use, Uses};
