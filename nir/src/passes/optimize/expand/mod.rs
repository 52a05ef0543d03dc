//! Expanding the ALU operations that the hardware lacks into those that it has. `legalize` chooses the expansions and
//! repeats them.
//!
//! Each expansion is within the precision that Vulkan demands of its operation, given that of the ones it uses, and
//! follows the shader's float controls. None needs a type other than of 32 bits that its operation did not: the bits of a 16- or 64-bit float
//! are handled in 32-bit words, because a device may have such floats without integers of their size.

/// Builds an expression. `(OP x y)` is an operation and `(OP: 32, x)` a conversion. `[1.0]` is a float and `{1}` an
/// integer of the expander's size, and `(word 1)` has 32 bits. Anything else names a value.
macro_rules! build {
    ($e:ident, (word $word:expr)) => { $e.b.imm_u32($word) };
    ($e:ident, ($op:ident: $bits:expr, $operand:tt)) => {{
        let operand = build!($e, $operand);
        $e.b.convert(crate::AluOp::$op, operand, $bits)
    }};
    ($e:ident, ($op:ident $($operand:tt)+)) => {{
        let operands = [$(build!($e, $operand)),+];
        $e.b.alu(crate::AluOp::$op, &operands)
    }};
    ($e:ident, [$float:expr]) => { $e.b.imm_float($float, $e.bits) };
    ($e:ident, {$int:expr}) => { $e.b.imm($int, $e.bits) };
    ($e:ident, $value:ident) => { $value };
}

/// A row is `OP(operand, ..) if condition => expression;`, or `= code` in place of the arrow. The first that fits is
/// taken.
macro_rules! expansions {
    (|$e:ident| $($op:ident($($operand:ident),+) $(if ($condition:expr))? $(=> $tree:tt)? $(= $code:expr)?;)*) => {
        pub(super) fn expand($e: &mut super::Expander<'_, '_>, op: crate::AluOp, operands: &[Value]) -> Option<Value> {
            Some(match (op, operands) {
                $((crate::AluOp::$op, &[$($operand),+]) $(if $condition)? => $(build!($e, $tree))? $($code)?,)*
                _ => return None,
            })
        }
    };
}

mod booleans;
mod constant_division;
mod division;
mod doubles;
mod float;
mod float16;
mod halves;
mod integer;
mod legalize;
mod packing;
mod transcendental;

pub(in crate::passes) use legalize::{Steps, after, divide_by_constants, run};

use super::float_rules::{FloatDemands, FloatRules};
use crate::passes::target::arithmetic::Arithmetic;
use crate::passes::walk::operands;
use crate::{AluFamily, AluFlags, Builder, FloatControls, Instr, Value};

/// The state in which one instruction is expanded.
struct Expander<'a, 'b> {
    b: &'a mut Builder<'b>,
    target: &'a Arithmetic,
    /// The size of the first operand, or of the result if that operand is a Boolean.
    bits: u8,
    /// What the instruction must keep, if it works on floats.
    demands: FloatDemands,
}

impl Expander<'_, '_> {
    /// Builds what a step makes of an instruction, if that step has a way.
    fn expand(b: &mut Builder<'_>, target: &Arithmetic, step: Steps, instr: Instr) -> Option<Value> {
        let alu = b.as_alu(instr)?;
        let (op, result_bits, first_bits) =
            (alu.op(), alu.shape().bit_size(), b.shape(alu.src(0).value).bit_size());
        let bits = if first_bits == 1 { result_bits } else { first_bits };
        let demands = FloatRules::new(b.shader()).demands(alu, bits);
        let divisors = (op.family() == AluFamily::IntDivision).then(|| constant_division::divisors(b, alu));
        b.alu_flags -= AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP | AluFlags::RELAXED_PRECISION;
        let operands = operands(b, instr);
        let e = &mut Expander { b, target, bits, demands };
        let needs_words = bits == 16 && (float::ON_BITS.contains(&op) || transcendental::expands(op));
        match step {
            Steps::CONSTANT_DIVISION => Some(constant_division::expand(e, op, operands[0], &divisors??)),
            Steps::DIVISION => division::expand(e, op, &operands),
            Steps::DOUBLES => doubles::expand(e, op, &operands),
            _ if step == Steps::FLOAT16 || needs_words => {
                Some(float16::expand(e, op, &operands, result_bits))
            }
            _ => {
                let tables = [
                    float::expand,
                    transcendental::expand,
                    halves::expand,
                    integer::expand,
                    packing::expand,
                    booleans::expand,
                ];
                tables.into_iter().find_map(|table| table(e, op, &operands))
            }
        }
    }

    fn has_control(&self, bit_size: u8, control: FloatControls) -> bool {
        self.b.shader().properties().float_controls(bit_size).contains(control)
    }

    /// Makes the 32-bit ops that follow keep NaNs, infinities and signed zeros, if the shader keeps them at this size.
    fn carry_special_values(&mut self, bit_size: u8) {
        let preserves = |bit_size| self.has_control(bit_size, FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE);
        if preserves(bit_size) && !preserves(32) {
            self.b.alu_flags |=
                AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF | AluFlags::PRESERVE_SIGNED_ZERO;
        }
    }

    /// Makes what follows round as it is written.
    fn be_exact(&mut self) {
        self.b.alu_flags |= AluFlags::EXACT;
    }

    fn sign_bit(&self) -> u64 {
        1 << (self.bits - 1)
    }

    fn all_ones(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn shift_right(&mut self, value: Value, count: Value, is_signed: bool) -> Value {
        if is_signed { self.b.ishr(value, count) } else { self.b.ushr(value, count) }
    }

    /// Some bits of a 32-bit value, extended.
    fn field(&mut self, value: Value, offset: u32, width: u32, is_signed: bool) -> Value {
        let (at_top, unused) =
            (self.b.ishl_imm(value, (32 - width - offset).into()), self.b.imm_u32(32 - width));
        self.shift_right(at_top, unused, is_signed)
    }

    /// The word of a 32- or 64-bit float that holds its sign and its exponent.
    fn high_word(&mut self, float: Value) -> Value {
        if self.bits == 64 { self.b.unpack_64_2x32_split_y(float) } else { float }
    }

    /// A 32- or 64-bit float with another [`high_word`](Self::high_word).
    fn with_high_word(&mut self, float: Value, high: Value) -> Value {
        if self.bits == 64 {
            build!(self, (PACK_64_2X32_SPLIT (UNPACK_64_2X32_SPLIT_X float) high))
        } else {
            high
        }
    }

    /// The magnitude of one 32- or 64-bit float with the sign of another.
    fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        let [high, sign] = [magnitude, sign].map(|float| self.high_word(float));
        let high = build!(self, (IOR (IAND high (word !SIGN)) (IAND sign (word SIGN))));
        self.with_high_word(magnitude, high)
    }
}

/// The sign bit of a float's high word.
const SIGN: u32 = 1 << 31;

/// The bits of a float's significand that are stored.
pub(super) fn fraction_bits(bit_size: u8) -> u32 {
    match bit_size {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

#[cfg(test)]
mod tests;
