//! The table of built-in intrinsics, split by topic into groups of one file each.
//!
//! An op's number is that of its group and the position of its row, so a new row goes last in its file. The group only
//! gives the number. What kind of op a row is, its [`IntrinsicFamily`](crate::IntrinsicFamily) column says.

mod cooperative;
mod deref;
mod derivative;
mod hit_object;
mod image;
mod interface;
mod invocation;
mod memory;
mod processing;
mod ray;
mod subgroup;
mod sync;
mod system;
mod tensor;
#[cfg(test)]
mod tests;
mod variables;

/// The rows of each group, indexed by the number that its file states.
pub(super) static GROUPS: &[&[crate::IntrinsicInfo]] = &[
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
    &variables::ROWS,
    &hit_object::ROWS,
    &tensor::ROWS,
    &processing::ROWS,
];
