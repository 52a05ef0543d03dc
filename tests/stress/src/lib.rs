//! Hostile input, and the invariants that must hold for it. The fuzz targets and the property tests share both.

#![forbid(unsafe_code)]

mod invariants;
mod meaning;
mod module;
mod mutate;
mod stored;

pub use invariants::{TARGET_VARIATIONS, check_frontend, check_pipelines, choices};
pub use meaning::check_meaning;
pub use mutate::{mutate, mutate_meaning};
pub use stored::{assert_round_trip, check_stored, mend_checksum, mutate_stored, stored_form};
