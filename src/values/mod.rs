//! What ids stand for: the table of entries, types, aggregate values, and how handlers read and define them.

mod ids;
mod leaves;
mod non_uniform;
mod operands;
mod results;
mod tree;
mod types;

pub(crate) use ids::{Entry, ExtSet, Ids, Kind};
pub(crate) use non_uniform::MISPLACED_NON_UNIFORM;
pub(crate) use operands::{Operand, Pointer};
pub(crate) use tree::{Node, Tree, Trees};
pub(crate) use types::{PointerType, Type, TypeInfo, TypeRef, Types};
