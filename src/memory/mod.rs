//! Loads, stores and copies values of any type through pointers.
//!
//! The IR loads and stores only scalars, vectors and pointers, so an aggregate is split into its leaves, as vtn does.
//! This folder reads no instruction's words: the handlers, phis and calls all use it.
//!
//! | object | how it is accessed |
//! |---|---|
//! | plain data in memory of its own type | [`plain_data`]: one walk over the type |
//! | any other aggregate | [`aggregate`]: the memory's leaves are matched with the value's by position |
//! | an aggregate of more than 256 leaves | [`large`]: it stays in memory, and is copied whole by [`copy`] |
//! | a long constant array | [`table`]: a copy from an initialized variable |

mod aggregate;
mod copy;
mod large;
mod operands;
mod plain_data;
mod table;

pub(crate) use aggregate::{PROMISES, load_tree, member_access, store_tree};
pub(crate) use large::{
    LargePart, defer_load, define_in_local, extract_from_large, large_argument, points_to_large, stabilize,
};
pub(crate) use operands::{note_escape, operand_tree, operand_tree_as, store_operand};
pub(crate) use plain_data::{load_plain_data, points_to_plain_data};
