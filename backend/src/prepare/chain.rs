//! Deref chains that are taken apart, to be built again from another root or with other indices.

use nir::{Body, Builder, DerefKind, Mode, Shape, Type, Value};

use crate::{Error, Result};

/// The code of a choice holds the number of a path and its indices in one vector.
const MAX_STEPS: usize = Shape::MAX_COMPONENTS as usize - 1;

/// A deref without its sources.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Element,
    Member(u32),
    Cast(Mode, Type),
}

/// A deref chain: where it starts, its steps, and the index of each [`Step::Element`].
pub(super) struct Chain {
    pub(super) root: Value,
    pub(super) steps: Vec<Step>,
    pub(super) indices: Vec<Value>,
}

impl Chain {
    pub(super) fn new(body: &Body, pointer: Value) -> Result<Self> {
        let mut chain = Self { root: pointer, steps: Vec::new(), indices: Vec::new() };
        while let Some(deref) = body.as_deref(chain.root) {
            let (parent, step) = match deref.kind() {
                DerefKind::Array(parent, index) => {
                    chain.indices.insert(0, index);
                    (parent, Step::Element)
                }
                DerefKind::Struct(parent, member) => (parent, Step::Member(member)),
                DerefKind::Cast(parent) => (parent, Step::Cast(deref.mode(), deref.ty())),
                _ => break,
            };
            if chain.steps.len() == MAX_STEPS {
                return Err(Error::limit("derefs on the way to or from a chosen pointer", MAX_STEPS));
            }
            chain.steps.insert(0, step);
            chain.root = parent;
        }
        Ok(chain)
    }
}

/// Builds the derefs of `steps`, starting at `root`.
pub(super) fn follow(b: &mut Builder<'_>, root: Value, steps: &[Step], indices: &[Value]) -> Value {
    let mut indices = indices.iter();
    steps.iter().fold(root, |parent, step| match *step {
        Step::Element => indices.next().map_or(parent, |&index| b.deref_array(parent, index)),
        Step::Member(member) => b.deref_struct(parent, member),
        Step::Cast(mode, ty) => b.deref_cast(parent, mode, ty),
    })
}
