//! The lowerings of variables.

use super::{Pass, Schedule};

pub(super) const PASSES: &[Pass] = &[];

pub(super) const SCHEDULE: Schedule = Schedule { ..Schedule::EMPTY };
