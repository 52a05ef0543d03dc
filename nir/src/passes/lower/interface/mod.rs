//! Inputs and outputs: their slots, the system values among them, and those that nothing reads.

mod barycentric;
pub(in crate::passes) mod io;
mod place;
mod slots;
pub(in crate::passes) mod system_values;
pub(in crate::passes) mod varyings;
