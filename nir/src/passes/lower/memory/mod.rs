//! Lowerings of the accesses by offset or address that `lower-memory-derefs` leaves, to those that the target has.
//!
//! `finalize` runs them in this order:
//!
//! 1. [`bounds`] comes first, so that a check covers exactly the bytes that the shader asked for.
//! 2. [`join`] and [`sizes`] then work on offsets, of which more is known than of device addresses.
//! 3. [`atomics`] replaces the atomics that are missing, also those that a widened store has become.
//! 4. [`addresses`] turns buffers into device memory.
//! 5. [`fold`] takes the constants out of the final offsets, after they are optimised.

pub(in crate::passes) mod addresses;
pub(in crate::passes) mod atomics;
pub(in crate::passes) mod bounds;
mod bytes;
pub(in crate::passes) mod fold;
pub(in crate::passes) mod join;
mod offset;
mod pieces;
mod runs;

pub(in crate::passes) mod sizes;
mod widen;

pub(super) use offset::{Offset, Overflow};

use crate::Body;
use crate::analysis::MemoryAccess;

/// The accesses by offset or address, in order.
fn accesses(body: &Body) -> impl Iterator<Item = MemoryAccess> + '_ {
    body.instrs().filter_map(|instr| MemoryAccess::of(body, instr))
}
