//! The one way in which the frontend makes a jump that the IR's break and continue cannot.
//!
//! The jump stores the number of its target in a local, the *selector*, and then breaks or runs off the end of its
//! list. Tests of the selector along the way lead control to the target. Targets are numbered so that those on one
//! side of any loop form a range, and so one comparison decides at each loop, however many jumps pass it.
//!
//! [`structured`](super::structured) only ever jumps to an enclosing construct, and numbers those by depth.
//! [`unstructured`](super::unstructured) can jump to any block, and numbers the blocks loop by loop.

use nir::{Access, AluFlags, Builder, Mode, Name, Value, Variable};

#[derive(Clone, Copy)]
pub(super) struct Selector(Value);

impl Selector {
    pub(super) fn new(b: &mut Builder<'_>, name: Name) -> Self {
        let variable =
            b.shader_mut().add_variable(Variable::new(Mode::Function, nir::Type::UINT32).with_name(name));
        Self(b.at_start(|b| b.deref_var(variable)))
    }

    /// Stores the number of a target, at the cursor.
    pub(super) fn set(self, b: &mut Builder<'_>, target: u32) {
        let target = b.imm_u32(target);
        b.store(self.0, target, Access::empty());
    }

    /// Loads the selector at the cursor, for one or more tests.
    pub(super) fn load(self, b: &mut Builder<'_>) -> Selected {
        b.set_alu_flags(AluFlags::empty());
        Selected(b.load(self.0, Access::empty()))
    }
}

/// The number that was loaded from a selector.
#[derive(Clone, Copy)]
pub(super) struct Selected(Value);

impl Selected {
    pub(super) fn is(self, b: &mut Builder<'_>, target: u32) -> Value {
        b.ieq_imm(self.0, target.into())
    }

    pub(super) fn is_below(self, b: &mut Builder<'_>, bound: u32) -> Value {
        b.ult_imm(self.0, bound.into())
    }

    /// Whether it is one of the `count` targets from `first` on.
    pub(super) fn is_among(self, b: &mut Builder<'_>, first: u32, count: u32) -> Value {
        if count == 1 {
            return self.is(b, first);
        }
        Self(b.iadd_imm(self.0, first.wrapping_neg().into())).is_below(b, count)
    }
}
