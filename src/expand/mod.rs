//! Operations that the IR has no op for, written in terms of the ops that it has.
//!
//! These functions take a builder and values, and know nothing of ids. Callers have checked the operands' shapes.
//! The float formulas are those from which Vulkan derives the required precision.

pub(crate) mod convert;
pub(crate) mod float;
pub(crate) mod geometry;
pub(crate) mod integer;
pub(crate) mod interpolation;
pub(crate) mod matrix;
pub(crate) mod single_op;

use nir::{AluFlags, AluOp, AluSrc, Builder, Shape, Value};

/// A scalar float of the same size as `like`.
pub(crate) fn float_like(b: &mut Builder<'_>, value: f64, like: Value) -> Value {
    let bit_size = b.shape(like).bit_size();
    b.imm_float(value, bit_size)
}

/// A scalar integer of the same size as `like`.
pub(crate) fn int_like(b: &mut Builder<'_>, bits: u64, like: Value) -> Value {
    let bit_size = b.shape(like).bit_size();
    b.imm(bits, bit_size)
}

/// `x * y + addend`, in two steps where contraction is forbidden.
#[inline(always)]
fn mul_add(b: &mut Builder<'_>, shape: Shape, x: AluSrc, y: AluSrc, addend: Value) -> Value {
    if b.alu_flags().contains(AluFlags::EXACT) {
        return mul_then_add(b, shape, x, y, addend);
    }
    b.alu_per_component(AluOp::FFMA, shape, [x, y, addend.into()])
}

#[cold]
fn mul_then_add(b: &mut Builder<'_>, shape: Shape, x: AluSrc, y: AluSrc, addend: Value) -> Value {
    let product = b.alu_with(AluOp::FMUL, shape, &[x, y]);
    b.alu_plain(AluOp::FADD, shape, [product, addend])
}

/// Combines the components of a vector, from the first to the last.
pub(crate) fn fold_components(b: &mut Builder<'_>, op: AluOp, vector: Value) -> Value {
    let shape = b.shape(vector);
    (1..shape.components()).fold(vector, |so_far, at| {
        let srcs = [AluSrc::component(so_far, 0), AluSrc::component(vector, at)];
        b.alu_with(op, shape.with_components(1), &srcs)
    })
}

/// Runs `build` with these ALU flags added to the current ones.
pub(crate) fn with_flags<T>(
    b: &mut Builder<'_>,
    flags: AluFlags,
    build: impl FnOnce(&mut Builder<'_>) -> T,
) -> T {
    let saved = b.alu_flags();
    b.set_alu_flags(saved | flags);
    let result = build(b);
    b.set_alu_flags(saved);
    result
}
