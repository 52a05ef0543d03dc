//! Expanding the ALU operations that the hardware lacks into those that it has.
//!
//! Each expansion is within the precision that Vulkan demands of its operation, given that of the ones it uses, and
//! follows the shader's float controls. None needs a type that its operation did not: the bits of a 16- or 64-bit float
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

mod float;
mod halves;
mod integer;
mod packing;
mod transcendental;

use crate::passes::target::arithmetic::Arithmetic;
use crate::passes::walk::{check_limit, operands, try_grow_each_function};
use crate::passes::{Error, ErrorKind, Options};
use crate::{AluClass, AluFlags, AluOp, Builder, Cursor, FloatControls, Instr, Shader, Value};

/// Expansions use each other. A depth beyond this means that they form a cycle.
const MAX_DEPTH: u32 = 8;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    expand_all(shader, &options.target.arithmetic)
}

/// Runs a lowering, and expands the missing operations that it brings in. Those that the shader had before are left to
/// `expand-ops`.
pub(in crate::passes) fn after(
    shader: &mut Shader,
    options: &Options,
    lower: impl FnOnce(&mut Shader, &Options) -> Result<bool, Error>,
) -> Result<bool, Error> {
    if options.target.arithmetic.has_every_op() {
        return lower(shader, options);
    }
    let hardware = options.target.arithmetic.with_ops_of(shader);
    Ok(lower(shader, options)? && (expand_all(shader, &hardware)? | true))
}

fn expand_all(shader: &mut Shader, hardware: &Arithmetic) -> Result<bool, Error> {
    if hardware.has_every_op() {
        return Ok(false);
    }
    try_grow_each_function(shader, |b| expand_between(b, hardware, Instr::START, Instr::END, 0))
}

fn expand_between(
    b: &mut Builder<'_>,
    hardware: &Arithmetic,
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
            let value = (depth < MAX_DEPTH).then(|| expand(b, instr)).flatten().ok_or_else(|| {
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

fn expand(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let alu = b.as_alu(instr)?;
    let (op, shape, flags) = (alu.op(), alu.shape(), alu.flags());
    b.set_cursor(Cursor::Before(instr));
    b.set_alu_flags(
        flags - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP - AluFlags::RELAXED_PRECISION,
    );
    let operands = operands(b, instr);
    let bits = Some(b.shape(operands[0]).bit_size()).filter(|&bits| bits != 1).unwrap_or(shape.bit_size());
    let mut expander = Expander { b, bits };
    if bits == 16 && (float::ON_BITS.contains(&op) || transcendental::expands(op)) {
        return Some(expander.widened(op, &operands));
    }
    let families = [float::expand, transcendental::expand, halves::expand, integer::expand, packing::expand];
    families.into_iter().find_map(|family| family(&mut expander, op, &operands))
}

struct Expander<'a, 'b> {
    b: &'a mut Builder<'b>,
    /// The size of the first operand, or of the result if that operand is a Boolean.
    bits: u8,
}

impl Expander<'_, '_> {
    fn has_control(&self, bit_size: u8, control: FloatControls) -> bool {
        self.b.shader().properties().float_controls(bit_size).contains(control)
    }

    /// Does an operation on 16-bit floats in 32 bits, where it is then expanded in turn.
    fn widened(&mut self, op: AluOp, operands: &[Value]) -> Value {
        let widen = |(ty, &operand): (crate::AluType, &Value)| match ty.class {
            AluClass::Float => self.b.f2f(operand, 32),
            _ => operand,
        };
        let operands: Vec<Value> = op.sources().zip(operands).map(widen).collect();
        let result = self.b.alu(op, &operands);
        if op.result().class == AluClass::Float { self.b.f2f(result, 16) } else { result }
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
