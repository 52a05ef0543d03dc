//! The uses of each value. The IR keeps no use lists, so a pass that needs them builds this index.

use super::groups::Groups;
use crate::{Body, Instr, Value};

record! {
    /// One reading of a value.
    pub struct Use {
        /// The instruction or marker that reads it.
        instr: Instr,
        /// Its position in [`Body::sources`].
        position: u32,
    }
}

/// An index from values to their uses.
#[derive(Clone, Debug)]
pub struct Uses(Groups<Use>);

impl Uses {
    /// Indexes a body, in linear time.
    pub fn new(body: &Body) -> Self {
        let mut pairs = Vec::with_capacity(body.bound() * 2);
        for instr in body.instrs() {
            let sources = (0..).zip(body.sources(instr));
            pairs.extend(sources.map(|(position, value)| (value.0, Use { instr, position })));
        }
        Self(Groups::new(body.bound(), &pairs))
    }

    /// The uses of a value, in the order of the list. A value that was made later has none.
    #[inline]
    pub fn of(&self, value: Value) -> impl ExactSizeIterator<Item = Use> + DoubleEndedIterator + Clone + '_ {
        self.0.get(value.index()).iter().copied()
    }

    /// How often a value is read.
    #[inline]
    pub fn count(&self, value: Value) -> usize {
        self.of(value).len()
    }
}
