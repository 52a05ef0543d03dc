//! Passes that carry a fact along the flow of data, across calls and through memory.
//!
//! [`invariance`] goes backwards from the invariant outputs, and [`non_uniform`] forwards from the values that a
//! frontend has marked. Both search the one [`graph`], and take IR in any state.

mod graph;
pub(crate) mod invariance;
pub(crate) mod non_uniform;
