//! The results of a run as a set of scalars, each at a place that has the same name in every run.

use std::collections::BTreeSet;

use crate::Outputs;
use crate::memory::{Fill, Memory, Owner, Space, region};
use crate::value::Scalar;

/// A scalar in a memory that outlives the run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub space: Space,
    pub offset: u64,
    pub size: u8,
}

impl Place {
    /// What a run left here. `None` means that it neither wrote nor read the place, so that it keeps an unknown value.
    pub fn value_in(self, outputs: &Outputs) -> Option<Scalar> {
        match (outputs.memory(self.space), self.space) {
            (Some(memory), _) => memory.read(self.offset, self.size, None),
            (None, Space::Output(_)) => Some(Scalar::undefined(self.size * 8)),
            (None, _) => None,
        }
    }
}

/// Writes each invocation's events into a memory, so that they are compared like all other results.
pub(super) fn with_events_in_memory(mut outputs: Outputs) -> Outputs {
    let memory = outputs.resources.memory_of(Space::Events, Owner::Outside, Fill::Generated, u64::MAX);
    for events in outputs.events.chunk_by(|a, b| a.invocation == b.invocation) {
        let mut offset = region(events[0].invocation);
        let mut append = |memory: &mut Memory, scalar, size| {
            memory.write(offset, size, scalar, None, true);
            offset = offset.wrapping_add(8);
        };
        outputs.resources.change(memory, |memory| {
            for event in events {
                append(memory, Scalar::new(event.op.number()), 4);
                for operand in &event.operands {
                    for &component in operand.components() {
                        append(memory, component, operand.bit_size().div_ceil(8));
                    }
                }
            }
        });
    }
    outputs
}

fn written(outputs: &Outputs) -> impl Iterator<Item = Place> + '_ {
    outputs.resources.owned_by(Owner::Outside).flat_map(|(_, memory)| {
        memory.written_scalars().map(|(offset, size)| Place { space: memory.space, offset, size })
    })
}

pub(super) fn has_defined_result(outputs: &Outputs) -> bool {
    written(outputs).any(|place| place.value_in(outputs).is_some_and(Scalar::is_defined))
}

/// The places at which `found` lacks a bit that `expected` defines, or changes what `expected` leaves alone.
pub(super) fn mismatches(expected: &Outputs, found: &Outputs) -> BTreeSet<Place> {
    // Where both wrote, the original's scalars say which bytes belong together.
    let only_found = written(found).filter(|place| {
        let memory = expected.memory(place.space);
        (0..place.size.into())
            .any(|at| memory.is_none_or(|memory| !memory.is_written(place.offset.wrapping_add(at))))
    });
    let differs = |place: &Place| match (place.value_in(expected), place.value_in(found)) {
        (Some(expected), Some(found)) => (expected.bits ^ found.bits) & !expected.undefined != 0,
        (Some(expected), None) => {
            expected != Scalar { bits: expected.bits, ..Scalar::undefined(place.size * 8) }
        }
        (None, _) => true,
    };
    written(expected).chain(only_found).filter(differs).collect()
}
