//! Puts each discard that has a condition into an if, since SPIR-V has no such instruction.

use nir::{Body, Instr, IntrinsicOp, Jump, Shader};

pub(crate) const CONDITIONAL_DISCARDS: [IntrinsicOp; 2] = [IntrinsicOp::TERMINATE_IF, IntrinsicOp::DEMOTE_IF];

pub(super) fn is_conditional(body: &Body, instr: Instr) -> bool {
    body.as_intrinsic(instr).is_some_and(|it| CONDITIONAL_DISCARDS.contains(&it.op()))
}

pub(super) fn branch_around(shader: &mut Shader) {
    for function in shader.function_ids() {
        shader.builder(function).for_each(|b, instr| {
            let Some(discard) = b.as_intrinsic(instr).filter(|_| is_conditional(b, instr)) else {
                return false;
            };
            let (op, condition) = (discard.op(), discard.src(0));
            b.push_if(condition);
            if op == IntrinsicOp::DEMOTE_IF {
                b.demote();
            } else {
                b.terminate();
                b.jump(Jump::Halt);
            }
            b.remove(instr);
            true
        });
    }
}
