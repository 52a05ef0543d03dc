//! The built-in intrinsics, one file for each family.

mod deref;
mod invocation;

/// Indexed by the number that each family gives itself.
pub(super) static FAMILIES: &[&[crate::IntrinsicInfo]] = &[&deref::ROWS, &invocation::ROWS];
