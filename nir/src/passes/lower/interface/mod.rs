//! Inputs and outputs.
//!
//! `system_values` and `io` replace the derefs, and `varyings` removes what nothing reads. The other passes take the
//! lowered accesses to what the target has. They read them through `access`, and the variables through `declared`.

pub(in crate::passes) mod access;
mod barycentric;
mod declared;
pub(in crate::passes) mod distances;
mod exits;
pub(in crate::passes) mod indexing;
pub(in crate::passes) mod io;
pub(in crate::passes) mod link;
mod mesh;
pub(in crate::passes) mod multiview;
pub(in crate::passes) mod outputs;
pub(in crate::passes) mod pairs;
mod place;
pub(in crate::passes) mod selects;
mod slots;
pub(in crate::passes) mod system_values;
pub(in crate::passes) mod varyings;
pub(in crate::passes) mod workgroup;
