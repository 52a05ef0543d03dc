//! Runs [`nir`] shaders without a GPU, and checks that a change to one keeps its meaning.
//!
//! An [`Interpreter`] runs a shader in any state, from freshly translated to fully lowered, on the [`Inputs`] that you
//! give it:
//!
//! ```
//! use nir_interpreter::{Descriptor, Inputs, Interpreter};
//!
//! # let shader = testkit::parse_ir("
//! # impl main {
//! #     %buffer = @resource_index (0) (desc_type=storage_buffer, range=1)
//! #     32 %old = @load_ssbo (%buffer, 0) (align=4)
//! #     %new = iadd %old, %old
//! #     @store_ssbo (%buffer, 0, %new) (align=4)
//! # }").unwrap();
//! // The shader doubles the first word of the buffer at set 0, binding 0.
//! let mut inputs = Inputs::new();
//! let buffer = inputs.add_buffer(&21u32.to_le_bytes());
//! inputs.bind_buffer(Descriptor::new(0, 0), buffer, ..);
//!
//! let outputs = Interpreter::new(&shader)?.run(&inputs)?;
//! assert_eq!(outputs.buffer(buffer), 42u32.to_le_bytes());
//! # Ok::<(), nir_interpreter::Error>(())
//! ```
//!
//! [`compare`] needs no inputs. It generates some that fit the shader, runs the shader before and after a change, and
//! reports the first result that differs by more than the IR allows.
//!
//! The invocations of a subgroup run in lockstep, and reconverge where the IR says. Every bit of every value is known to
//! be defined or undefined, and undefined behaviour ends the run with an [`Error`]. No shader and no input makes the
//! interpreter panic or run for ever.

// The modules depend on each other in one direction, from the top of this list to its bottom:
//
//   compare                      generated trials, and the judgement of their results
//   interpreter                  one run of one shader
//   machine                      the execution of each kind of instruction
//   inputs, outputs, resources   what is bound, and what a run leaves
//   generator                    seeded values for whatever is not bound
//   arithmetic, image, memory    ALU ops, texel rules and byte storage, which know nothing of invocations
//   value, random, error

#![forbid(unsafe_code)]

#[macro_use]
mod error;

mod arithmetic;
mod compare;
mod descriptor;
mod generator;
mod image;
mod inputs;
mod interpreter;
mod machine;
mod memory;
mod outputs;
mod printf;
mod random;
mod resources;
mod trace;
mod value;

pub use compare::{Baseline, Comparison, Difference, Verdict, compare};
pub use descriptor::Descriptor;
pub use error::{Error, ErrorKind};
pub use image::{AddressMode, CompareOp, Filter, Image, Sampler};
pub use inputs::{Buffer, Inputs};
pub use interpreter::Interpreter;
pub use machine::{Call, Driver};
pub use outputs::{Event, Outputs};
