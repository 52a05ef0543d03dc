//! Exits through several loops.
//!
//! A jump of the IR only reaches the innermost loop. To get further, code sets a Boolean local and breaks, and a test
//! after the loop passes the jump on. Promotion later turns the local into phis. Inlining, the splitting of wide joins
//! and the removal of continue lists all do it this way:
//!
//! ```text
//! flag = false                            // ExitFlag::new
//! loop {
//!     if done { flag = true; break }      // set
//!     ...
//! }
//! if flag { break }                       // jump_if_set
//! ```
//!
//! The new paths can leave a definition without dominance over its uses, so the caller repairs SSA form afterwards.

use crate::{Access, Builder, If, Instr, Jump, Mode, Type, Value, Variable};

/// A deref of the local that says that an exit is under way.
#[derive(Clone, Copy)]
pub(in crate::passes) struct ExitFlag(Value);

impl ExitFlag {
    /// Declares a flag and clears it at the cursor, which must dominate all its uses.
    pub(in crate::passes) fn new(b: &mut Builder<'_>) -> Self {
        let variable = b.shader.add_variable(Variable::new(Mode::Function, Type::BOOL));
        let flag = Self(b.deref_var(variable));
        flag.store(b, false);
        flag
    }

    /// Sets the flag at the cursor, where the exit starts.
    pub(in crate::passes) fn set(self, b: &mut Builder<'_>) {
        self.store(b, true);
    }

    /// Builds `if flag { jump }` at the cursor, and returns the jump.
    pub(in crate::passes) fn jump_if_set(self, b: &mut Builder<'_>, kind: Jump) -> Instr {
        let node = self.push_if_set(b);
        let jump = b.jump(kind);
        b.pop_if(node);
        jump
    }

    /// Opens an if on the flag at the cursor.
    pub(in crate::passes) fn push_if_set(self, b: &mut Builder<'_>) -> If {
        let is_set = b.load(self.0, Access::empty());
        b.push_if(is_set)
    }

    fn store(self, b: &mut Builder<'_>, value: bool) {
        let value = b.imm_bool(value);
        b.store(self.0, value, Access::empty());
    }
}
