//! The built-in intrinsics, one file for each family.

mod cooperative;
mod deref;
mod derivative;
mod image;
mod interface;
mod invocation;
mod memory;
mod ray;
mod subgroup;
mod sync;
mod system;

/// Indexed by the number that each family gives itself.
pub(super) static FAMILIES: &[&[crate::IntrinsicInfo]] = &[
    &deref::ROWS,
    &invocation::ROWS,
    &derivative::ROWS,
    &sync::ROWS,
    &image::ROWS,
    &subgroup::ROWS,
    &ray::ROWS,
    &cooperative::ROWS,
    &system::ROWS,
    &memory::ROWS,
    &interface::ROWS,
];
