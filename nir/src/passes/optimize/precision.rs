//! Keeping 16-bit floats narrow through phis, selects and vectors, like `nir_opt_phi_precision`.
//!
//! Relaxed arithmetic is a 16-bit operation between conversions, and the algebraic rules cancel those that meet. This pass
//! moves a conversion across a choice, so that it can meet another. It changes no result.
//!
//! ```text
//! phi(f2f32 a, f2f32 b, 0.5)     =>     f2f32 phi(a, b, 0.5)
//! f2f16 phi(x, y)                =>     phi(f2f16 x, f2f16 y)       if nothing else reads the phi
//! ```

use crate::analysis::Uses;
use crate::code::Class;
use crate::passes::Target;
use crate::passes::phis::map_incoming;
use crate::{AluFamily, AluFlags, AluOp, AluSrc, Body, Builder, Cursor, Instr, Literal, Value};

const NARROW: u8 = 16;
const WIDE: u8 = 32;

pub(in crate::passes) fn run(b: &mut Builder<'_>, target: &Target) -> bool {
    // A shader that only stores such floats may not be able to choose between them.
    let computes = |op: AluOp| op.family() == AluFamily::FloatArithmetic;
    if !b.has_any(|instr| instr.shape().bit_size() == NARROW && instr.alu_op().is_some_and(computes)) {
        return false;
    }
    let built = [(AluOp::F2F, WIDE), (AluOp::F2F, NARROW), (AluOp::BCSEL, NARROW)];
    let width = |(op, bit_size)| {
        if target.has_alu_op(op, bit_size) { target.vector_width_of(op, bit_size) } else { 0 }
    };
    let (uses, most_components) = (Uses::new(b), built.into_iter().map(width).min().unwrap_or(0));
    b.for_each(|b, instr| {
        let (this, value) = (b.at(instr), Value(instr.0));
        let is_choice =
            this.class() == Class::Phi || this.alu_op().is_some_and(|op| op == AluOp::BCSEL || op.is_vec());
        is_choice
            && this.shape().bit_size() == WIDE
            && this.shape().components() <= most_components
            && (widen_after(b, value) || narrow_before(b, &uses, value))
    })
}

/// The 16-bit operand and the flags of a conversion that widens.
fn widened(body: &Body, value: Value) -> Option<(AluSrc, AluFlags)> {
    let conversion = body.as_alu(value).filter(|alu| alu.op() == AluOp::F2F)?;
    (body.shape(conversion.src(0).value).bit_size() == NARROW)
        .then(|| (conversion.src(0), conversion.flags()))
}

/// A constant in 16 bits, if they hold it exactly and no flushing can change it.
fn narrow_constant(body: &Body, value: Value) -> Option<Literal> {
    /// The exponent of a 16-bit float.
    const EXPONENT: u64 = 0x7c00;
    let wide = body.as_const(value)?.literal();
    let narrow = AluOp::F2F.fold(wide.shape().with_bit_size(NARROW), &[wide])?;
    let is_normal = narrow.components().all(|bits| bits & EXPONENT != 0 || bits << (64 - 15) == 0);
    (is_normal && AluOp::F2F.fold(wide.shape(), &[narrow])? == wide).then_some(narrow)
}

/// Makes a choice among widened values a choice among the narrow ones.
fn widen_after(b: &mut Builder<'_>, choice: Value) -> bool {
    let operands = || b.sources(choice.instr()).filter(|&source| b.shape(source).bit_size() == WIDE);
    let is_narrow =
        |value| widened(b, value).is_some() || b.is_undef(value) || narrow_constant(b, value).is_some();
    let flags = operands().filter_map(|value| Some(widened(b, value)?.1)).reduce(AluFlags::union);
    let Some(flags) = flags.filter(|_| operands().all(is_narrow)) else { return false };
    let narrow_of = |b: &mut Builder<'_>, value: Value| match (widened(b, value), narrow_constant(b, value)) {
        (Some((src, _)), _) => b.swizzled(src, b.shape(value).components()),
        (_, Some(literal)) => b.constant(&literal),
        _ if b.shape(value).bit_size() == WIDE => b.undef(b.shape(value).with_bit_size(NARROW)),
        _ => value,
    };
    let shape = b.shape(choice).with_bit_size(NARROW);
    let narrow = match b.as_alu(choice).map(|alu| (alu.op(), alu.srcs().collect::<Vec<_>>())) {
        Some((op, srcs)) => {
            let srcs: Vec<_> = srcs.into_iter().map(|src| src.with_value(narrow_of(b, src.value))).collect();
            b.alu_with(op, shape, &srcs)
        }
        None => map_incoming(b, choice, shape, narrow_of),
    };
    b.set_alu_flags(flags - AluFlags::RELAXED_PRECISION);
    let wide = b.f2f(narrow, WIDE);
    b.replace(choice, wide);
    true
}

/// Converts on the edges of a phi that is only ever narrowed, if one of those conversions will then cancel.
fn narrow_before(b: &mut Builder<'_>, uses: &Uses, phi: Value) -> bool {
    let flags_of = |user: Instr| {
        b.as_alu(user)
            .filter(|alu| alu.op() == AluOp::F2F && alu.shape().bit_size() == NARROW)
            .map(|alu| alu.flags())
    };
    let Some(flags) = uses.of(phi).next().and_then(|first| flags_of(first.instr())) else { return false };
    let cancels = b.as_phi(phi).is_some_and(|phi| phi.incoming().any(|edge| widened(b, edge.1).is_some()));
    if !cancels || uses.of(phi).any(|user| flags_of(user.instr()) != Some(flags)) {
        return false;
    }
    b.set_alu_flags(flags);
    let narrow = map_incoming(b, phi, b.shape(phi).with_bit_size(NARROW), |b, value| b.f2f(value, NARROW));
    for user in uses.of(phi).map(|user| Value(user.instr().0)) {
        let Some(swizzle) = b.as_alu(user).map(|alu| alu.src(0).swizzle) else { continue };
        b.move_cursor(Cursor::Before(user.instr()));
        let read = b.swizzled(AluSrc::new(narrow, swizzle), b.shape(user).components());
        b.replace(user, read);
    }
    b.remove(phi.instr());
    true
}
