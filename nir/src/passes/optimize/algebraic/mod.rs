//! Algebraic simplification, like `nir_opt_algebraic`: matching the [rules](rules), and building what they give.

mod conditions;
mod features;
mod filter;
mod matcher;
mod readers;
mod replacement;
mod rules;
#[cfg(test)]
mod tests;

pub(super) use features::{Features, Offers, Operands};
pub(super) use filter::Triggers;
pub(super) use readers::Obstacles;
pub use rules::Rules;

use self::filter::Orders;
use self::matcher::Match;
use self::readers::Readers;
use self::replacement::Replacement;
use self::rules::{BUILT_IN, Pattern, Rule};
use super::float_rules::FloatRules;
use crate::analysis::Ranges;
use crate::passes::Options;
use crate::{AluClass, AluFamily, AluOp, Builder, Cursor, Instr, Literal, Shader, Value};

/// The state of one walk through a function.
pub(super) struct Rewriter<'a> {
    options: &'a Options,
    built_in: &'a Rules,
    floats: &'a FloatRules,
    ranges: Ranges,
    readers: Readers,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(shader: &Shader, options: &'a Options, floats: &'a FloatRules) -> Self {
        Self {
            options,
            built_in: &BUILT_IN,
            floats,
            ranges: Ranges::new(shader),
            readers: Readers::default(),
        }
    }

    /// Ends the walk, and adds the values that a rule would have rewritten if nothing else read them.
    pub(super) fn list_obstacles(self, b: &Builder<'_>, obstacles: &mut Obstacles) {
        self.readers.list_obstacles(b, obstacles);
    }

    /// For each op, the features of which an instruction needs one if [`apply`](Self::apply) is to change it.
    pub(super) fn triggers(&self) -> &'a Triggers {
        static ALL: Triggers = [Features::all(); 1 << u8::BITS];
        if self.options.rules.is_empty() { &self.built_in.0.filter.triggers } else { &ALL }
    }

    /// Rewrites an ALU instruction by the first rule that fits, or by its range if that is one number.
    #[inline(never)]
    pub(super) fn apply(&self, b: &mut Builder<'_>, instr: Instr, op: AluOp, offered: &Operands) -> bool {
        self.options.rules.iter().any(|rules| self.try_rules(b, instr, op, offered, rules))
            || self.try_rules(b, instr, op, offered, self.built_in)
            || may_be_decided_by_ranges(op) && self.fold_range(b, Value(instr.0))
    }

    #[inline(always)]
    fn try_rules(
        &self,
        b: &mut Builder<'_>,
        instr: Instr,
        op: AluOp,
        offered: &Operands,
        Rules(table): &Rules,
    ) -> bool {
        let (mut entries, all) = (table.filter.entries(op).iter(), offered.all);
        while let Some(entry) = entries.find(|entry| all.contains(entry.wanted.all)) {
            let orders = entry.orders(b, instr, offered);
            if !orders.is_empty() && self.try_rule(b, instr, &table.rules[entry.position], orders) {
                return true;
            }
        }
        false
    }

    #[inline(never)]
    fn try_rule(&self, b: &mut Builder<'_>, instr: Instr, rule: &Rule, orders: Orders) -> bool {
        let Some(alu) = b.as_alu(instr) else { return false };
        // Counting uses takes a walk of its own, so it waits until all else fits.
        let mut found = Match::new(self, b, rule, alu);
        if !found.fits_rule(Value(instr.0), orders, false) {
            return false;
        }
        if rule.counts_uses && !found.fits_rule(Value(instr.0), orders, true) {
            return false;
        }
        let (Match { bound, flags, .. }, shape) = (found, alu.shape());
        let replacement = Replacement { bound: &bound, shape, has_one_size: rule.has_one_size };
        if !replacement.is_allowed(b, &self.options.target.arithmetic, alu, &rule.to) {
            return false;
        }
        b.set_cursor(Cursor::Before(instr));
        let outer_flags = std::mem::replace(&mut b.alu_flags, flags);
        let result = replacement.build(b, &rule.to, shape.bit_size());
        b.alu_flags = outer_flags;
        let result = b.swizzled(result, shape.components());
        b.replace(Value(instr.0), result);
        true
    }

    fn fold_range(&self, b: &mut Builder<'_>, value: Value) -> bool {
        let shape = b.shape(value);
        let mut each = (0..shape.components()).map(|at| self.ranges.integer(b, value, at).constant());
        if !each.clone().all(|bits| bits.is_some()) {
            return false;
        }
        let literal = Literal::new(shape, each.by_ref().flatten());
        b.set_cursor(Cursor::Before(value.instr()));
        let constant = b.constant(&literal);
        b.replace(value, constant);
        true
    }
}

/// Whether an op can give one number for operands that vary.
fn may_be_decided_by_ranges(op: AluOp) -> bool {
    matches!(op, AluOp::IAND | AluOp::USHR | AluOp::ISHR | AluOp::UDIV | AluOp::UMOD | AluOp::U2U)
        || op.family() == AluFamily::Comparison && op.source(0).is_some_and(|ty| ty.class != AluClass::Float)
}

impl Pattern {
    /// The bits of a constant at this size, if it has that size.
    fn constant_bits(&self, bit_size: u8) -> Option<u64> {
        match *self {
            Self::Float(value) if bit_size >= 16 => Some(Literal::float_bits(value, bit_size)),
            Self::Int(value) => Some(Literal::truncate(value as u64, bit_size)),
            _ => None,
        }
    }
}
