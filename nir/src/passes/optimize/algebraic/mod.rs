//! Algebraic simplification, like `nir_opt_algebraic`: matching the [rules](table), and building what they give.

mod filter;
mod table;

use filter::{CHAINS, END, WANTED, features};
use table::RULES;

use super::float_rules::{FloatDemands, FloatRules};
use crate::passes::target::arithmetic::{Arithmetic, Form};
use crate::{
    Alu, AluClass, AluFlags, AluOp, AluProperties, AluSrc, Builder, Cursor, Instr, Literal, Shape, Swizzle,
    Value,
};

/// A tree of per-component operations.
#[derive(Clone, Copy, Debug)]
enum Pattern {
    /// Any operand. The same number means the same operand.
    Any(usize),
    /// An operand that passes a test, which it binds like [`Any`](Self::Any).
    Such(usize, Test),
    /// These bits, cut to size, in every component.
    Int(i64),
    Float(f64),
    Op(AluOp, &'static [Pattern]),
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Constant,
    Undefined,
    Boolean,
    /// Unsigned powers of two.
    PowerOfTwo,
    /// Floats whose reciprocals are exact and normal.
    ExactReciprocal,
    /// As many bits as the result has.
    ResultSize,
    /// Any operand, if the result has 32 bits. A shader may move or store other sizes without arithmetic of their type.
    GivesWord,
}

#[derive(Clone, Copy, Debug)]
struct Rule {
    from: Pattern,
    to: Pattern,
    /// It does not apply where an instruction that it matches demands any of these.
    changes: FloatDemands,
}

/// The most operands that one rule names.
const MAX_BINDINGS: usize = 4;
const F64_FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
/// What is normal at 16 bits is normal at every size.
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

/// Rewrites an ALU instruction by the first rule that fits.
pub(super) fn apply(b: &mut Builder<'_>, rules: &FloatRules, hardware: &Arithmetic, instr: Instr) -> bool {
    let Some(alu) = b.as_alu(instr) else { return false };
    let (shape, mut index) = (alu.shape(), CHAINS.0[usize::from(alu.op().0)]);
    if index == END {
        return false;
    }
    let offered = features(b, instr);
    while let Some(rule) = RULES.get(usize::from(index)) {
        let wanted = WANTED[usize::from(index)];
        index = CHAINS.1[usize::from(index)];
        if wanted & !offered != 0 {
            continue;
        }
        let flags = alu.flags() & AluFlags::RELAXED_PRECISION;
        let mut found = Match { shape, changes: rule.changes, bound: [None; MAX_BINDINGS], flags };
        if found.fits(b, rules, &rule.from, Value(instr.0).into())
            && found.is_allowed(b, hardware, alu, &rule.to)
        {
            b.set_cursor(Cursor::Before(instr));
            let outer_flags = std::mem::replace(&mut b.alu_flags, found.flags);
            let result = found.build(b, &rule.to, shape.bit_size());
            b.alu_flags = outer_flags;
            let result = b.swizzled(result, shape.components());
            b.replace(Value(instr.0), result);
            return true;
        }
    }
    false
}

/// A rule that is being tried. Recursion goes only as deep as the rule.
#[derive(Clone, Copy)]
struct Match {
    shape: Shape,
    changes: FloatDemands,
    bound: [Option<AluSrc>; MAX_BINDINGS],
    /// The flags for the new instructions.
    flags: AluFlags,
}

impl Match {
    fn fits(&mut self, b: &Builder<'_>, rules: &FloatRules, pattern: &Pattern, src: AluSrc) -> bool {
        let (count, bit_size) = (self.shape.components(), b.shape(src.value).bit_size());
        match *pattern {
            Pattern::Such(_, test) if !self.passes(b, test, src) => false,
            Pattern::Any(slot) | Pattern::Such(slot, _) => *self.bound[slot].get_or_insert(src) == src,
            Pattern::Int(_) | Pattern::Float(_) => {
                b.const_splat(src, count) == Some(constant_bits(pattern, bit_size))
            }
            Pattern::Op(op, patterns) => {
                let Some(alu) =
                    b.as_alu(src.value).filter(|alu| alu.op() == op && self.may_change(b, rules, *alu))
                else {
                    return false;
                };
                self.add_flags(alu.flags());
                let orders = if op.properties().contains(AluProperties::COMMUTATIVE) { 2 } else { 1 };
                let before = *self;
                (0..orders).any(|swap| {
                    *self = before;
                    patterns.iter().enumerate().all(|(at, pattern)| {
                        let operand = alu.src(if at < 2 { at ^ swap } else { at });
                        self.fits(
                            b,
                            rules,
                            pattern,
                            operand.with_swizzle(operand.swizzle.then(src.swizzle, count)),
                        )
                    })
                })
            }
        }
    }

    fn may_change(&self, b: &Builder<'_>, rules: &FloatRules, alu: Alu<'_>) -> bool {
        if self.changes.is_empty() {
            return true;
        }
        let float =
            if alu.op().result().class == AluClass::Float { alu.shape() } else { b.shape(alu.src(0).value) };
        !rules.demands(alu, float.bit_size()).intersects(self.changes)
    }

    /// Demands add up, precision is relaxed only if it was throughout, and promises not to wrap are dropped.
    fn add_flags(&mut self, flags: AluFlags) {
        let promises = AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP | AluFlags::RELAXED_PRECISION;
        self.flags =
            (self.flags | flags).difference(promises) | (self.flags & flags & AluFlags::RELAXED_PRECISION);
    }

    fn passes(&self, b: &Builder<'_>, test: Test, src: AluSrc) -> bool {
        let bit_size = b.shape(src.value).bit_size();
        let all = |holds: &dyn Fn(u64) -> bool| {
            let positions = 0..self.shape.components();
            b.as_const(src.value)
                .is_some_and(|known| positions.map(|at| known.bits(src.swizzle.get(at))).all(holds))
        };
        match test {
            Test::Constant => b.as_const(src.value).is_some(),
            Test::Undefined => b.is_undef(src.value),
            Test::Boolean => bit_size == 1,
            Test::ResultSize => bit_size == self.shape.bit_size(),
            Test::GivesWord => self.shape.bit_size() == 32,
            Test::PowerOfTwo => all(&u64::is_power_of_two),
            Test::ExactReciprocal => all(&|bits| {
                let magnitude = Literal::float_value(bits, bit_size).abs();
                let is_power_of_two = magnitude.to_bits() & F64_FRACTION == 0;
                is_power_of_two && (SMALLEST_NORMAL_HALF..=1.0 / SMALLEST_NORMAL_HALF).contains(&magnitude)
            }),
        }
    }

    /// The bit size of a pattern, unless it takes that from its surroundings.
    fn bit_size(&self, b: &Builder<'_>, pattern: &Pattern) -> Option<u8> {
        match *pattern {
            Pattern::Any(slot) | Pattern::Such(slot, _) => Some(b.shape(self.bound[slot]?.value).bit_size()),
            Pattern::Op(op, _) if op.result().bit_size != 0 => Some(op.result().bit_size),
            Pattern::Op(op, operands) if !op.properties().contains(AluProperties::CONVERSION) => {
                self.operand_size(b, op, operands)
            }
            _ => None,
        }
    }

    fn operand_size(&self, b: &Builder<'_>, op: AluOp, operands: &[Pattern]) -> Option<u8> {
        op.sources()
            .zip(operands)
            .filter(|(ty, _)| ty.bit_size == 0)
            .find_map(|(_, operand)| self.bit_size(b, operand))
    }

    /// Whether the target has the ops of a replacement. If the instruction itself has yet to be made legal, their sizes and
    /// widths do not matter.
    fn is_allowed(&self, b: &Builder<'_>, target: &Arithmetic, alu: Alu<'_>, replacement: &Pattern) -> bool {
        target.has_everything() || {
            let is_legal = target.admits(Form::of(b, alu));
            let has = |form: Form| if is_legal { target.admits(form) } else { target.has(form.op) };
            self.all_forms(b, replacement, self.shape.bit_size(), &has)
        }
    }

    /// Tests each instruction that [`build`](Self::build) would make.
    fn all_forms(
        &self,
        b: &Builder<'_>,
        pattern: &Pattern,
        bit_size: u8,
        test: &dyn Fn(Form) -> bool,
    ) -> bool {
        let Pattern::Op(op, operands) = *pattern else { return true };
        let shared = self.operand_size(b, op, operands).unwrap_or(bit_size);
        test(Form::new(op, shared, bit_size, self.shape.components()))
            && op.sources().zip(operands).all(|(ty, operand)| {
                self.all_forms(b, operand, if ty.bit_size == 0 { shared } else { ty.bit_size }, test)
            })
    }

    fn build(&self, b: &mut Builder<'_>, pattern: &Pattern, bit_size: u8) -> AluSrc {
        match *pattern {
            Pattern::Any(slot) | Pattern::Such(slot, _) => {
                self.bound[slot].expect("the rule binds what it uses")
            }
            Pattern::Int(_) | Pattern::Float(_) => {
                AluSrc::new(b.imm(constant_bits(pattern, bit_size), bit_size), Swizzle::splat(0))
            }
            Pattern::Op(op, operands) => {
                let shared = self.operand_size(b, op, operands).unwrap_or(bit_size);
                let mut srcs = [AluSrc::from(Value(0)); 4];
                for ((src, ty), operand) in srcs.iter_mut().zip(op.sources()).zip(operands) {
                    *src = self.build(b, operand, if ty.bit_size == 0 { shared } else { ty.bit_size });
                }
                b.alu_with(op, self.shape.with_bit_size(bit_size), &srcs[..operands.len()]).into()
            }
        }
    }
}

fn constant_bits(pattern: &Pattern, bit_size: u8) -> u64 {
    match *pattern {
        Pattern::Float(value) if bit_size >= 16 => Literal::float_bits(value, bit_size),
        Pattern::Int(value) => Literal::truncate(value as u64, bit_size),
        // No constant of this size has these bits.
        _ => u64::MAX,
    }
}

#[cfg(test)]
mod tests;
