//! Translates the instructions inside a block.
//!
//! Each family of instructions has a file with its handlers and a table, `HANDLERS`, that maps opcodes to them.
//! [`dispatch`] joins those tables into one, and runs the loop over a block. Every handler is a function of a
//! [`Context`](context::Context), from which it reads its operands in order and through which it defines its result.
//! [`fast_paths`] takes the commonest forms before the dispatch sees them.
//!
//! To add an instruction, write its handler and add a `Validated` row to its family's table.

#[macro_use]
mod dispatch;

mod abort;
mod access_chain;
mod alu;
mod amd;
mod atomic;
mod call;
mod composite;
mod context;
mod convert;
mod cooperative;
mod extended;
mod fast_paths;
mod glsl;
mod hit_object;
mod image;
mod image_operands;
mod interpolation;
mod load_store;
mod locals;
mod long_vector;
mod matrix;
mod mesh;
mod numeric;
mod opaque;
mod opencl;
mod operands;
mod per_component;
mod per_element;
mod pointers;
mod processing;
mod ray;
mod select;
mod stage;
mod subgroup;
mod sync;
mod tensor;
mod tensor_access;
mod tensor_layout;
mod texture;
mod vector;

pub(crate) use abort::abort;
pub(crate) use call::declare_function;
pub(crate) use dispatch::{compute_deferred, translate_straight_line};
