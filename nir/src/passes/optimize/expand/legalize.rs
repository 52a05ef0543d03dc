//! Legalization: rewriting each ALU instruction that the target lacks until only legal ones are left.
//!
//! One [step](Steps) replaces one instruction, and may build any op at any size and width. The walk then goes through what
//! the step has built, so it reaches a fixed point in one pass over the function. A vector `idiv` of 64 bits, for
//! example, becomes scalar divisions, then 64-bit products, and then products of halves.

use super::{Expander, booleans, constant_division, doubles};
use crate::passes::lower::{int64, scalar, small_ints};
use crate::passes::target::arithmetic::{Arithmetic, Form};
use crate::passes::walk::{check_limit, try_grow_each_function};
use crate::passes::{AluFeatures, Error, ErrorKind, Options};
use crate::{Alu, AluClass, AluFamily, AluOp, Builder, Cursor, Instr, Shader, Value};

bitflags::bitflags! {
    /// The ways to replace an instruction.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(in crate::passes) struct Steps: u16 {
        const VECTORS = 1;
        const CONSTANT_DIVISION = 1 << 1;
        const DIVISION = 1 << 2;
        const DOUBLES = 1 << 3;
        const INT64 = 1 << 4;
        const SMALL_INTS = 1 << 5;
        const FLOAT16 = 1 << 6;
        /// The tables of expansions into other ops of the same size.
        const EXPANSIONS = 1 << 7;
        const BOOLEANS = 1 << 8;
        /// Splitting the phis of 64 bits.
        const WIDE_PHIS = 1 << 9;
    }
}

impl Steps {
    /// The steps that replace an op which the target lacks at its size.
    pub(in crate::passes) const OPS: Self =
        Self::all().difference(Self::VECTORS).difference(Self::BOOLEANS).difference(Self::WIDE_PHIS);
}

/// Steps use each other. A depth beyond this means that they form a cycle.
const MAX_DEPTH: u32 = 16;

/// Takes the given steps on the instructions that need them, and makes legal what those bring in. Booleans stay as they
/// are unless that step is given, since the optimiser knows more about those of one bit.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options, steps: Steps) -> Result<bool, Error> {
    let target = &options.target.arithmetic;
    if target.has_everything() {
        return Ok(false);
    }
    legalize(shader, target, steps)
}

/// Replaces the divisions by constants, which is faster also on a target that can divide.
pub(in crate::passes) fn divide_by_constants(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    legalize(shader, &options.target.arithmetic, Steps::CONSTANT_DIVISION)
}

/// Runs a lowering, and makes legal the kinds of arithmetic that it brings in. Those that the shader had before stay.
pub(in crate::passes) fn after(
    shader: &mut Shader,
    options: &Options,
    lower: impl FnOnce(&mut Shader, &Options) -> Result<bool, Error>,
) -> Result<bool, Error> {
    if options.target.arithmetic.has_everything() {
        return lower(shader, options);
    }
    let target = options.target.arithmetic.with_ops_of(shader);
    Ok(lower(shader, options)? && (legalize(shader, &target, Steps::all())? | true))
}

fn legalize(shader: &mut Shader, target: &Arithmetic, steps: Steps) -> Result<bool, Error> {
    try_grow_each_function(shader, |b| {
        let walk = Walk { target, steps, first_new: b.bound() };
        // Taking a phi apart builds ALU instructions, so the phis come first.
        Ok(walk.split_phis(b)? | walk.between(b, Instr::START, Instr::END, 0)?)
    })
}

struct Walk<'a> {
    target: &'a Arithmetic,
    /// The steps for the function's own instructions.
    steps: Steps,
    /// The instructions from this number on were built by the walk.
    first_new: usize,
}

impl Walk<'_> {
    fn split_phis(&self, b: &mut Builder<'_>) -> Result<bool, Error> {
        if !self.target.limits_shapes() {
            return Ok(false);
        }
        let lacks = |step, feature| self.steps.contains(step) && !self.target.has_feature(feature);
        let mut progress = lacks(Steps::BOOLEANS, AluFeatures::ONE_BIT_BOOLEANS) && scalar::word_phis(b)?;
        progress |= lacks(Steps::WIDE_PHIS, AluFeatures::WIDE_PHIS) && int64::split_wide_phis(b)?;
        if self.steps.contains(Steps::VECTORS) {
            progress |= scalar::narrow_phis(b, |bit_size| self.target.phi_width(bit_size))?;
        }
        Ok(progress)
    }

    fn between(&self, b: &mut Builder<'_>, after: Instr, before: Instr, depth: u32) -> Result<bool, Error> {
        let (mut instr, mut progress) = (b.next(after), false);
        while instr != before {
            let next = b.next(instr);
            if let Some(step) = b.as_alu(instr).and_then(|alu| self.choose(b, instr, alu)) {
                check_limit(b)?;
                let previous = b.prev(instr);
                let value = (depth < MAX_DEPTH).then(|| self.take(b, step, instr)).flatten();
                let value = value.ok_or_else(|| inexpressible(b, instr))?;
                b.replace(Value(instr.0), value);
                self.between(b, previous, next, depth + 1)?;
                progress = true;
            }
            instr = next;
        }
        Ok(progress)
    }

    /// The step to take on an instruction, if any. Vectors are split first, so that each later step sees the scalars
    /// that the one before it gave.
    fn choose(&self, b: &Builder<'_>, instr: Instr, alu: Alu<'_>) -> Option<Steps> {
        let is_new = instr.index() >= self.first_new;
        if !is_new && self.steps == Steps::CONSTANT_DIVISION {
            return constant_division::applies(b, alu).then_some(self.steps);
        }
        let allowed = if is_new { self.steps | Steps::BOOLEANS.complement() } else { self.steps };
        let form = Form::of(b, alu);
        if allowed.contains(Steps::VECTORS) && form.width > self.target.width(form) {
            return Some(Steps::VECTORS);
        }
        let for_op = self.target.lacking_type(form).map(|ty| self.step_for_op(b, alu, form, ty));
        for_op.filter(|&step| allowed.contains(step)).or_else(|| {
            let needs_words = || self.target.lacks_booleans_of(form) || booleans::is_round_trip(b, alu);
            let lacks_booleans = !self.target.has_feature(AluFeatures::ONE_BIT_BOOLEANS);
            (allowed.contains(Steps::BOOLEANS) && lacks_booleans && needs_words()).then_some(Steps::BOOLEANS)
        })
    }

    /// The step for an op that the target lacks at this type of an operand or of the result.
    fn step_for_op(&self, b: &Builder<'_>, alu: Alu<'_>, form: Form, (class, bits): (AluClass, u8)) -> Steps {
        let (op, is_float) = (form.op, class == AluClass::Float);
        let is_division = op.family() == AluFamily::IntDivision;
        let has_type = self.target.has_at(if is_float { AluOp::FADD } else { AluOp::IADD }, bits);
        match bits {
            _ if constant_division::applies(b, alu) => Steps::CONSTANT_DIVISION,
            _ if is_division && !self.target.has_at(AluOp::UDIV, bits.max(32)) => Steps::DIVISION,
            64 if doubles::replaces(self.target, op) => Steps::DOUBLES,
            // Another size is no help if the op is missing there too, or has only the one.
            _ if has_type && !self.target.has_at(op, 32) || !form.is_sized() => Steps::EXPANSIONS,
            _ if op.family() == AluFamily::WordBoolean => Steps::EXPANSIONS,
            64 if !is_float && !is_division => Steps::INT64,
            16 if is_float => Steps::FLOAT16,
            8 | 16 => Steps::SMALL_INTS,
            _ => Steps::EXPANSIONS,
        }
    }

    /// Builds the replacement of an instruction, if the step has one.
    fn take(&self, b: &mut Builder<'_>, step: Steps, instr: Instr) -> Option<Value> {
        b.set_cursor(Cursor::Before(instr));
        b.set_alu_flags(b.flags(instr));
        match step {
            Steps::VECTORS => scalar::narrow(b, instr, self.target.width(Form::of(b, b.as_alu(instr)?))),
            Steps::INT64 => int64::lower(b, instr),
            Steps::SMALL_INTS => small_ints::widen(b, instr, self.first_new),
            Steps::BOOLEANS => booleans::to_words(b, instr),
            _ => Expander::expand(b, self.target, step, instr),
        }
    }
}

fn inexpressible(b: &Builder<'_>, instr: Instr) -> Error {
    let message = b.as_alu(instr).map(|alu| Form::of(b, alu)).map(|form| {
        let (op, bits) = (form.op, form.source_bits);
        format!("the hardware lacks {op}, which its other operations cannot express at {bits} bits")
    });
    Error::new(ErrorKind::Unsupported, message.unwrap_or_default())
}
