//! Pointers and the accesses through them.

mod access_chain;
mod aggregate;
mod load_store;
mod numbers;
mod pointer_ops;
mod table;

pub(crate) use load_store::MemoryOperands;
