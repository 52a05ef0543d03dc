//! A driver's own algebraic rules.

use std::ops::ControlFlow;

use nir::passes::{self, Options};
use nir::{Access, AluOp, Mode, Stage, Type, Variable};

use crate::{build_valid, declare, load_new};

/// The ALU ops that `optimize` leaves of `out = 3 * x`, with these rules.
fn ops_with(rules: &str) -> Vec<AluOp> {
    let (mut shader, _) = build_valid(Stage::Vertex, |b| {
        let (three, x) = (b.imm_u32(3), load_new(b, Mode::ShaderIn, Type::UINT32));
        let (product, out) =
            (b.imul(three, x), declare(b, "out", Variable::new(Mode::ShaderOut, Type::UINT32)));
        b.store(out, product, Access::empty())
    });
    let options = Options::new().rules(rules.parse().unwrap());
    passes::run_with(&mut shader, "optimize", &options, &mut |_| ControlFlow::Continue(())).unwrap();
    shader.validate().unwrap();
    let body = shader.entry_body().unwrap();
    body.instrs().filter_map(|instr| Some(body.as_alu(instr)?.op())).collect()
}

#[test]
fn a_rule_applies_to_commuted_operands() {
    assert_eq!(ops_with(""), [AluOp::IMUL]);
    assert_eq!(ops_with("(imul a 3) => (iadd (ishl a 1) a);"), [AluOp::ISHL, AluOp::IADD]);
}

#[test]
fn a_replacement_whose_sizes_do_not_fit_is_not_built() {
    assert_eq!(ops_with("(imul a 3) => (ieq a 3); (imul a 3) => (bcsel a a a);"), [AluOp::IMUL]);
}

#[test]
fn a_rule_that_undoes_itself_ends() {
    assert_eq!(ops_with("(imul a b) => (imul b a);"), [AluOp::IMUL]);
}
