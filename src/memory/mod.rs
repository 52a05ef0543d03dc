//! Pointers and the accesses through them.

mod access_chain;
mod aggregate;
mod copy;
mod large;
mod load_store;
mod numbers;
mod pointer_ops;
mod stride;
mod table;

pub(crate) use aggregate::PROMISES;
pub(crate) use large::LargeValue;
pub(crate) use load_store::MemoryOperands;
pub(crate) use stride::{SharedLayout, is_block};
