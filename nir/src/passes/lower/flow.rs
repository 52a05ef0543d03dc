//! The loops and branches that several lowerings build.

use crate::{Builder, Jump, Loop, Shape, Value};

/// A loop whose counter runs from 0 to a constant.
#[derive(Clone, Copy)]
pub(super) struct CountedLoop {
    pub(super) node: Loop,
    pub(super) counter: Value,
    first: Value,
}

impl CountedLoop {
    /// Puts the cursor in the body of a loop that runs `count` times.
    pub(super) fn push(b: &mut Builder<'_>, count: u32) -> Self {
        let first = b.imm_u32(0);
        let node = b.push_loop();
        let counter = b.phi(node.start(), Shape::WORD, &[]);
        let is_done = b.uge_imm(counter, count.into());
        let exit = b.push_if(is_done);
        b.jump(Jump::Break);
        b.pop_if(exit);
        Self { node, counter, first }
    }

    /// Makes a phi of the loop start as `first` and go on as `next`.
    pub(super) fn carry(self, b: &mut Builder<'_>, phi: Value, first: Value, next: Value) {
        b.set_incoming(phi, &[(self.node.start(), first), (self.node.end(), next)]);
    }

    /// Ends the body, and puts the cursor after the loop.
    pub(super) fn pop(self, b: &mut Builder<'_>) {
        let next = b.iadd_imm(self.counter, 1);
        self.carry(b, self.counter, self.first, next);
        b.pop_loop(self.node);
    }
}

/// Builds an if with `arm(b, true)` and `arm(b, false)`, and gives the phi of their results, if they have any.
pub(super) fn branch<E>(
    b: &mut Builder<'_>,
    condition: Value,
    mut arm: impl FnMut(&mut Builder<'_>, bool) -> Result<Option<Value>, E>,
) -> Result<Option<Value>, E> {
    let node = b.push_if(condition);
    let then = arm(b, true)?;
    b.push_else(node);
    let otherwise = arm(b, false)?;
    b.pop_if(node);
    Ok(then.zip(otherwise).map(|(then, otherwise)| b.if_phi(node, then, otherwise)))
}
