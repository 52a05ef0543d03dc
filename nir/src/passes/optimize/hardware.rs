//! Which ALU ops the hardware has. The algebraic rules never introduce one that it lacks, and `expand-ops` removes them.

use crate::passes::Options;
use crate::{AluOp, Shader};

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::passes) struct Hardware {
    /// A bit for each op.
    lacking: [u64; 4],
    pub(super) fuses_multiply_add: bool,
}

impl Hardware {
    pub(super) fn has(&self, op: AluOp) -> bool {
        self.lacking[usize::from(op.0 / 64)] >> (op.0 % 64) & 1 == 0
    }

    /// The same hardware, taken to have every operation that a shader uses.
    pub(super) fn with_ops_of(mut self, shader: &Shader) -> Self {
        for body in shader.function_ids().map(|function| shader.function(function).body()) {
            for op in body.instrs().filter_map(|instr| body.as_alu(instr)).map(|alu| alu.op()) {
                self.lacking[usize::from(op.0 / 64)] &= !(1 << (op.0 % 64));
            }
        }
        self
    }

    pub(super) fn has_every_op(&self) -> bool {
        self.lacking == [0; 4]
    }
}

/// The settings of the optimiser.
impl Options {
    /// Names an operation that the hardware lacks. By default it has all.
    ///
    /// Neither `optimize` nor a lowering brings such an operation in, and `optimize` expands those that are there. A
    /// pass fails if one has no expansion into operations that the hardware has.
    #[must_use]
    pub fn without_op(mut self, op: AluOp) -> Self {
        self.hardware.lacking[usize::from(op.0 / 64)] |= 1 << (op.0 % 64);
        self
    }

    /// Whether `optimize` joins a multiplication and an addition into `ffma` where neither is exact. Off by default.
    #[must_use]
    pub fn fuse_multiply_add(mut self, fuses: bool) -> Self {
        self.hardware.fuses_multiply_add = fuses;
        self
    }
}
