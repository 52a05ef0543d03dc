//! What the target has for ALU operations.

use crate::AluOp;
use crate::passes::Options;
use crate::passes::Setting;
use crate::{Body, Instr, Shader};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::passes) struct Arithmetic {
    /// A bit for each op.
    lacking: [u64; 4],
    pub(in crate::passes) fuses_multiply_add: bool,
}

impl Arithmetic {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn desktop() -> Self {
        Self::default()
    }

    /// What the target lacks to run an instruction, if anything, such as "64-bit iadd".
    pub(super) fn lacks(&self, _shader: &Shader, _body: &Body, _instr: Instr) -> Option<String> {
        None
    }

    pub(in crate::passes) fn has(&self, op: AluOp) -> bool {
        self.lacking[usize::from(op.0 / 64)] >> (op.0 % 64) & 1 == 0
    }

    /// The same hardware, taken to have every operation that a shader uses.
    pub(in crate::passes) fn with_ops_of(mut self, shader: &Shader) -> Self {
        for body in shader.function_ids().map(|function| shader.function(function).body()) {
            for op in body.instrs().filter_map(|instr| body.as_alu(instr)).map(|alu| alu.op()) {
                self.lacking[usize::from(op.0 / 64)] &= !(1 << (op.0 % 64));
            }
        }
        self
    }

    pub(in crate::passes) fn has_every_op(&self) -> bool {
        self.lacking == [0; 4]
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    Setting {
        name: "without",
        summary: "An ALU operation that the hardware lacks, or several, such as fdiv+flrp",
        apply: |options, value| {
            value.split('+').try_fold(options, |options, name| {
                Some(options.without_op(AluOp::all().find(|op| op.name() == name)?))
            })
        },
    },
    Setting {
        name: "fuse",
        summary: "true or false: whether optimize joins multiplications and additions into ffma",
        apply: |options, value| Some(options.fuse_multiply_add(value.parse().ok()?)),
    },
];

/// The settings of the optimiser.
impl Options {
    /// Names an operation that the hardware lacks. By default it has all.
    ///
    /// Neither `optimize` nor a lowering brings such an operation in, and `optimize` expands those that are there. A
    /// pass fails if one has no expansion into operations that the hardware has.
    #[must_use]
    pub fn without_op(mut self, op: AluOp) -> Self {
        self.target.arithmetic.lacking[usize::from(op.0 / 64)] |= 1 << (op.0 % 64);
        self
    }

    /// Whether `optimize` joins a multiplication and an addition into `ffma` where neither is exact. Off by default.
    #[must_use]
    pub fn fuse_multiply_add(mut self, fuses: bool) -> Self {
        self.target.arithmetic.fuses_multiply_add = fuses;
        self
    }
}
