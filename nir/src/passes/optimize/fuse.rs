//! Fusing a multiplication and an addition into `ffma`, where neither is exact and the driver asks for it.

use super::float_rules::{FloatDemands, FloatRules};
use crate::passes::target::arithmetic::Form;
use crate::passes::walk::for_each_function;
use crate::passes::{AluFeatures, Options};
use crate::{AluFlags, AluOp, AluSrc, Builder, Instr, Shader, Value};

/// Fuses each product that only additions read. Others would have to be computed twice.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> bool {
    let hardware = &options.target.arithmetic;
    if !hardware.has_feature(AluFeatures::FAST_MULTIPLY_ADD) || !hardware.has(AluOp::FFMA) {
        return false;
    }
    let rules = FloatRules::new(shader);
    let is_inexact = |b: &Builder<'_>, instr: Instr, op| {
        b.as_alu(instr).is_some_and(|alu| {
            alu.op() == op && !rules.demands(alu, alu.shape().bit_size()).contains(FloatDemands::ROUNDING)
        })
    };
    let is_sum = |b: &Builder<'_>, instr| {
        let has = |op| b.as_alu(instr).is_some_and(|alu| hardware.admits(Form { op, ..Form::of(b, alu) }));
        (is_inexact(b, instr, AluOp::FADD) || is_inexact(b, instr, AluOp::FSUB) && has(AluOp::FNEG))
            && has(AluOp::FFMA)
    };
    for_each_function(shader, |b| {
        let mut is_needed = vec![false; b.bound()];
        for instr in b.instrs().filter(|&instr| !is_sum(b, instr)) {
            for source in b.sources(instr) {
                is_needed[source.index()] = true;
            }
        }
        b.for_each(|b, instr| {
            let can_go =
                |source: Value| is_inexact(b, source.instr(), AluOp::FMUL) && !is_needed[source.index()];
            let product = if is_sum(b, instr) { b.sources(instr).position(can_go) } else { None };
            let Some(position) = product else { return false };
            fuse(b, instr, position).is_some()
        })
    })
}

/// Makes a sum or a difference, whose operand at `position` is a product, an `ffma`.
fn fuse(b: &mut Builder<'_>, instr: Instr, position: usize) -> Option<()> {
    let sum = b.as_alu(instr)?;
    let (shape, term) = (sum.shape(), sum.src(position));
    let product = b.as_alu(term.value)?;
    let factor = |src: AluSrc| src.with_swizzle(src.swizzle.then(term.swizzle, shape.components()));
    // A sum of relaxed precision may round the product, but not its factors.
    let flags = sum.flags() - (AluFlags::RELAXED_PRECISION - product.flags());
    let mut srcs = [factor(product.src(0)), factor(product.src(1)), sum.src(1 - position)];
    let is_difference = sum.op() == AluOp::FSUB;
    b.set_alu_flags(flags);
    if is_difference {
        let negated = &mut srcs[if position == 0 { 2 } else { 0 }];
        *negated = b.alu_with(AluOp::FNEG, shape, &[*negated]).into();
    }
    b.set_alu(Value(instr.0), AluOp::FFMA, &srcs);
    Some(())
}
