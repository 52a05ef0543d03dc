//! Expanding the ALU operations that the hardware lacks into those that it has.
//!
//! Each expansion is within the precision that Vulkan demands of its operation, given that of the ones it uses.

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

mod float;
mod integer;
mod packing;
mod transcendental;

use super::hardware::Hardware;
use crate::passes::walk::{check_limit, operands, try_grow_each_function};
use crate::passes::{Error, ErrorKind, Options};
use crate::{AluFlags, AluOp, Builder, Cursor, Instr, Shader, Value};

/// Expansions use each other, less deeply than this unless they go round in a circle.
const MAX_DEPTH: u32 = 8;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let hardware = &options.hardware;
    if hardware.has_every_op() {
        return Ok(false);
    }
    try_grow_each_function(shader, |b| expand_between(b, hardware, Instr::START, Instr::END, 0))
}

fn expand_between(
    b: &mut Builder<'_>,
    hardware: &Hardware,
    after: Instr,
    before: Instr,
    depth: u32,
) -> Result<bool, Error> {
    let (mut previous, mut progress) = (after, false);
    while let Some(instr) = b.instrs_between(previous, before).next() {
        let next = b.next(instr);
        if let Some(op) = b.as_alu(instr).map(|alu| alu.op()).filter(|&op| !hardware.has(op)) {
            check_limit(b)?;
            let bits = b.sources(instr).next().map_or(0, |source| b.shape(source).bit_size());
            let value =
                (depth < MAX_DEPTH).then(|| expand(b, hardware, instr)).flatten().ok_or_else(|| {
                    let message = format!(
                        "the hardware lacks {op}, which its other operations cannot express at {bits} bits"
                    );
                    Error::new(ErrorKind::Unsupported, message)
                })?;
            b.replace(Value(instr.0), value);
            expand_between(b, hardware, previous, next, depth + 1)?;
            progress = true;
        }
        previous = b.prev(next);
    }
    Ok(progress)
}

fn expand(b: &mut Builder<'_>, hardware: &Hardware, instr: Instr) -> Option<Value> {
    let alu = b.as_alu(instr)?;
    let (op, shape, flags) = (alu.op(), alu.shape(), alu.flags());
    b.set_cursor(Cursor::Before(instr));
    b.set_alu_flags(
        flags - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP - AluFlags::RELAXED_PRECISION,
    );
    let operands = operands(b, instr);
    let bits = Some(b.shape(operands[0]).bit_size()).filter(|&bits| bits != 1).unwrap_or(shape.bit_size());
    let mut expander = Expander { b, hardware, bits };
    let families = [float::expand, transcendental::expand, integer::expand, packing::expand];
    families.into_iter().find_map(|family| family(&mut expander, op, &operands))
}

struct Expander<'a, 'b> {
    b: &'a mut Builder<'b>,
    hardware: &'a Hardware,
    /// The size of the first operand, or of the result if that operand is a Boolean.
    bits: u8,
}

impl Expander<'_, '_> {
    fn has(&self, op: AluOp) -> bool {
        self.hardware.has(op)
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

    /// The magnitude of one float with the sign of another.
    fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        let bit = self.sign_bit();
        build!(self, (IOR (IAND magnitude {!bit}) (IAND sign {bit})))
    }
}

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
