//! Boolean locals that pass a jump on through a loop, for a later promotion to turn into phis.

use crate::{Access, Builder, Instr, Jump, Mode, Type, Value, Variable};

/// Makes a flag that starts as false here, and gives its deref.
pub(in crate::passes) fn new_flag(b: &mut Builder<'_>) -> Value {
    let variable = b.shader.add_variable(Variable::new(Mode::Function, Type::BOOL));
    let flag = b.deref_var(variable);
    set_flag(b, flag, false);
    flag
}

pub(in crate::passes) fn set_flag(b: &mut Builder<'_>, flag: Value, value: bool) {
    let value = b.imm_bool(value);
    b.store(flag, value, Access::empty());
}

/// Gives the break.
pub(in crate::passes) fn break_if_set(b: &mut Builder<'_>, flag: Value) -> Instr {
    let is_set = b.load(flag, Access::empty());
    let node = b.push_if(is_set);
    let jump = b.jump(Jump::Break);
    b.pop_if(node);
    jump
}
