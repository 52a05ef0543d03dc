//! Facts about code, computed on demand.
//!
//! An analysis expects IR that validates. It borrows nothing, so it can be kept while a
//! [`Builder`](crate::Builder) works, but it describes the code as it was when it was made.

mod cfg;
mod dominance;
mod groups;
mod uses;

pub use cfg::{BlockId, Cfg};
pub use dominance::Dominance;
pub use uses::{Use, Uses};
