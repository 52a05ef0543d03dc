//! Algebraic simplification, like `nir_opt_algebraic`: matching the [rules](rules), and building what they give.

mod conditions;
mod filter;
mod replacement;
mod rules;
#[cfg(test)]
mod tests;

use std::cell::{Cell, OnceCell};

pub(super) use filter::{Features, Traits};
pub use rules::Rules;

use self::conditions::Subject;
use self::replacement::{Bindings, Replacement};
use self::rules::{BUILT_IN, Pattern, Rule};
use super::float_rules::{FloatDemands, FloatRules};
use crate::analysis::Ranges;
use crate::passes::Options;
use crate::{
    Alu, AluClass, AluFamily, AluFlags, AluOp, AluProperties, AluSrc, Body, Builder, Cursor, Instr, Literal,
    Shader, Shape, Value,
};

/// The state of one walk through a function.
pub(super) struct Rewriter<'a> {
    options: &'a Options,
    built_in: &'a Rules,
    floats: &'a FloatRules,
    ranges: Ranges,
    /// How often each value was read when a rule first asked. That is only a guide to profit, so it may be stale.
    use_counts: OnceCell<Vec<u8>>,
    /// How many rules have failed only because one of their instructions is read elsewhere too.
    waiting_rules: Cell<u32>,
}

/// The ALU instructions that no rule fitted in an earlier walk, each with the fingerprint that it had then. The rules are
/// not tried again while that stays the same. A wrong entry, as after compaction, can only cost a simplification.
#[derive(Default)]
pub(in crate::passes) struct Settled(Vec<u32>);

impl<'a> Rewriter<'a> {
    pub(super) fn new(shader: &Shader, options: &'a Options, floats: &'a FloatRules) -> Self {
        Self {
            options,
            built_in: &BUILT_IN,
            floats,
            ranges: Ranges::new(shader),
            use_counts: OnceCell::new(),
            waiting_rules: Cell::new(0),
        }
    }

    /// Whether a rule has failed only because one of its instructions is read elsewhere too.
    pub(super) fn has_met_other_readers(&self) -> bool {
        self.waiting_rules.get() > 0
    }

    /// A quick test that rules out most instructions before [`apply`](Self::apply).
    #[inline]
    pub(super) fn may_apply(&self, op: AluOp, offered: Features) -> bool {
        self.built_in.0.filter.is_triggered(op, offered) || !self.options.rules.is_empty() && !op.is_copy()
    }

    /// Rewrites an ALU instruction by the first rule that fits, or by its range if that is one number.
    #[inline(never)]
    pub(super) fn apply(
        &self,
        b: &mut Builder<'_>,
        instr: Instr,
        offered: Features,
        Settled(settled): &mut Settled,
    ) -> bool {
        let (fingerprint, waiting) = (offered.fingerprint(b, instr), self.waiting_rules.get());
        if settled.get(instr.index()) == Some(&fingerprint) {
            return false;
        }
        let progress = self.try_all(b, instr, offered);
        if !progress && self.waiting_rules.get() == waiting {
            if settled.len() <= instr.index() {
                settled.resize(b.bound() + b.bound() / 4, 0);
            }
            settled[instr.index()] = fingerprint;
        }
        progress
    }

    fn try_all(&self, b: &mut Builder<'_>, instr: Instr, offered: Features) -> bool {
        let Some(op) = b.at(instr).alu_op() else { return false };
        for Rules(table) in self.options.rules.iter().chain([self.built_in]) {
            if table.filter.candidates(op, offered).any(|at| self.try_rule(b, instr, &table.rules[at])) {
                return true;
            }
        }
        may_be_decided_by_ranges(op) && self.fold_range(b, Value(instr.0))
    }

    fn try_rule(&self, b: &mut Builder<'_>, instr: Instr, rule: &Rule) -> bool {
        let Some(alu) = b.as_alu(instr) else { return false };
        let (shape, flags) = (alu.shape(), alu.flags() & AluFlags::RELAXED_PRECISION);
        let attempt = |counts_uses| {
            let bound = Bindings::default();
            let mut found = Match { shape, changes: rule.changes, bound, flags, counts_uses };
            found.fits(self, b, &rule.from, Value(instr.0).into(), shape.bit_size()).then_some(found)
        };
        // Counting uses takes a walk of its own, so it waits until all else fits.
        let Some(fitting) = attempt(false) else { return false };
        let Some(found) = (if rule.counts_uses { attempt(true) } else { Some(fitting) }) else {
            self.waiting_rules.set(self.waiting_rules.get().saturating_add(1));
            return false;
        };
        let replacement = Replacement { bound: found.bound, shape };
        if !replacement.is_allowed(b, &self.options.target.arithmetic, alu, &rule.to) {
            return false;
        }
        b.set_cursor(Cursor::Before(instr));
        let outer_flags = std::mem::replace(&mut b.alu_flags, found.flags);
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

    fn is_used_once(&self, body: &Body, value: Value) -> bool {
        let counts = self.use_counts.get_or_init(|| {
            let mut counts = vec![0_u8; body.bound()];
            for source in body.instrs().flat_map(|instr| body.sources(instr)) {
                counts[source.index()] = counts[source.index()].saturating_add(1);
            }
            counts
        });
        counts.get(value.index()) == Some(&1)
    }
}

/// Whether an op can give one number for operands that vary.
fn may_be_decided_by_ranges(op: AluOp) -> bool {
    matches!(op, AluOp::IAND | AluOp::USHR | AluOp::ISHR | AluOp::UDIV | AluOp::UMOD | AluOp::U2U)
        || op.family() == AluFamily::Comparison && op.source(0).is_some_and(|ty| ty.class != AluClass::Float)
}

/// A rule that is being tried. Recursion goes only as deep as the rule.
#[derive(Clone, Copy)]
struct Match {
    shape: Shape,
    changes: FloatDemands,
    bound: Bindings,
    /// The flags for the new instructions.
    flags: AluFlags,
    counts_uses: bool,
}

impl Match {
    /// `user_bits` is the bit size of the op that reads `src`.
    fn fits(
        &mut self,
        walk: &Rewriter<'_>,
        body: &Body,
        pattern: &Pattern,
        src: AluSrc,
        user_bits: u8,
    ) -> bool {
        match *pattern {
            Pattern::Operand(slot, condition) => {
                let subject =
                    Subject { body, ranges: &walk.ranges, src, position: 0, result: self.shape, user_bits };
                self.bound.bind(slot, src)
                    && condition.is_none_or(|it| it.holds(subject, self.bound.get(it.other)))
            }
            Pattern::Int(_) | Pattern::Float(_) => body
                .const_splat(src, self.shape.components())
                .is_some_and(|bits| Some(bits) == pattern.constant_bits(body.shape(src.value).bit_size())),
            Pattern::Op { op, ref operands, is_used_once } => {
                let Some(alu) = body.as_alu(src.value).filter(|alu| alu.op() == op) else { return false };
                self.operands_fit(walk, body, operands, alu, src)
                    && self.may_change(walk, body, alu)
                    && (!(is_used_once && self.counts_uses) || walk.is_used_once(body, src.value))
            }
        }
    }

    /// Tries the operands of the instruction that gives `src`, in both orders if they commute.
    fn operands_fit(
        &mut self,
        walk: &Rewriter<'_>,
        body: &Body,
        patterns: &[Pattern],
        alu: Alu<'_>,
        src: AluSrc,
    ) -> bool {
        self.add_flags(alu.flags());
        let orders = if alu.op().properties().contains(AluProperties::COMMUTATIVE) { 2 } else { 1 };
        let before = (self.bound.slots, self.flags);
        (0..orders).any(|swap| {
            (self.bound.slots, self.flags) = before;
            patterns.iter().enumerate().all(|(at, pattern)| {
                let operand = alu.src(if at < 2 { at ^ swap } else { at });
                let read = operand.with_swizzle(operand.swizzle.then(src.swizzle, self.shape.components()));
                match *pattern {
                    Pattern::Operand(slot, None) => self.bound.bind(slot, read),
                    _ => self.fits(walk, body, pattern, read, alu.shape().bit_size()),
                }
            })
        })
    }

    /// A conversion has the demands of both its sizes.
    fn may_change(&self, walk: &Rewriter<'_>, body: &Body, alu: Alu<'_>) -> bool {
        let demands = |shape: Shape| walk.floats.demands(alu, shape.bit_size());
        self.changes.is_empty()
            || !(demands(alu.shape()) | demands(body.shape(alu.src(0).value))).intersects(self.changes)
    }

    /// Demands add up, precision is relaxed only if it was throughout, and promises not to wrap are dropped.
    fn add_flags(&mut self, flags: AluFlags) {
        let promises = AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP | AluFlags::RELAXED_PRECISION;
        self.flags =
            (self.flags | flags).difference(promises) | (self.flags & flags & AluFlags::RELAXED_PRECISION);
    }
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
