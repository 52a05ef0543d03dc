//! The bound on phis.
//!
//! SSA form can be quadratic in the size of the code: n values that each need a phi at a join of n edges, or at each
//! of n nested joins. So every caller of the [SSA builder](super::construct) pays for the edges from one budget.

use crate::passes::{Error, ErrorKind};
use crate::{Body, Shader};

/// The edges that any function may get before its phis count as quadratic.
const EDGES_FOR_ANY_BODY: u64 = 4096;
/// The further edges for each of its instructions.
const EDGES_PER_INSTR: u64 = 8;

/// How many phi edges a run of a pass may still add, in all functions together.
pub(in crate::passes) struct PhiBudget {
    limit: u32,
    left: u64,
    is_exceeded: bool,
}

impl PhiBudget {
    pub(in crate::passes) fn new(shader: &Shader) -> Self {
        let limit = shader.instruction_limit();
        Self { limit, left: limit.into(), is_exceeded: false }
    }

    pub(super) fn left(&self) -> u64 {
        self.left
    }

    /// The part of what is left that is in proportion to a function's size.
    pub(in crate::passes) fn linear_share(&self, body: &Body) -> u64 {
        self.left.min(EDGES_FOR_ANY_BODY + EDGES_PER_INSTR * body.bound() as u64)
    }

    /// Takes edges from the budget. Returns whether there were enough.
    pub(in crate::passes) fn spend(&mut self, edges: u64) -> bool {
        let fits = edges <= self.left;
        self.left = self.left.saturating_sub(edges);
        self.is_exceeded |= !fits;
        fits
    }

    /// Notes that some phis did not fit. Nothing is left, so that no later function tries in vain.
    pub(super) fn exceed(&mut self) {
        (self.left, self.is_exceeded) = (0, true);
    }

    /// Fails if any phis did not fit.
    pub(in crate::passes) fn check(&self) -> Result<(), Error> {
        if !self.is_exceeded {
            return Ok(());
        }
        let message = format!("the edges of the phis would pass the instruction limit of {}", self.limit);
        Err(Error::new(ErrorKind::Limit, message))
    }
}
