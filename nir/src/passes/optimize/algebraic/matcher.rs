//! Matching one rule's pattern against an instruction and those that give its operands.

use super::Rewriter;
use super::conditions::Subject;
use super::filter::Orders;
use super::replacement::Bindings;
use super::rules::{Pattern, Rule};
use crate::{Alu, AluFlags, AluProperties, AluSrc, Body, Shape, Swizzle, Value};

/// A rule that is being tried. Recursion goes only as deep as the rule.
pub(super) struct Match<'a> {
    walk: &'a Rewriter<'a>,
    body: &'a Body,
    rule: &'a Rule,
    shape: Shape,
    counts_uses: bool,
    pub(super) bound: Bindings,
    /// The flags for the new instructions.
    pub(super) flags: AluFlags,
}

impl<'a> Match<'a> {
    #[inline]
    pub(super) fn new(walk: &'a Rewriter<'a>, body: &'a Body, rule: &'a Rule, alu: Alu<'_>) -> Self {
        let (bound, flags) = (Bindings::default(), AluFlags::empty());
        Self { walk, body, rule, shape: alu.shape(), counts_uses: false, bound, flags }
    }

    /// Whether the whole pattern fits a value. Unless `counts_uses` is set, every instruction counts as read only once.
    #[inline]
    pub(super) fn fits_rule(&mut self, value: Value, orders: Orders, counts_uses: bool) -> bool {
        (self.counts_uses, self.bound.slots, self.flags) = (counts_uses, 0, AluFlags::RELAXED_PRECISION);
        self.op_fits(&self.rule.from, value.into(), orders)
    }

    /// Tries the instruction that gives `src`, with its operands in these orders as far as they commute.
    fn op_fits(&mut self, pattern: &Pattern, src: AluSrc, orders: Orders) -> bool {
        let Pattern::Op { op, ref operands, is_used_once } = *pattern else { return false };
        let Some(alu) = self.body.as_alu(src.value).filter(|alu| alu.op() == op) else { return false };
        self.add_flags(alu.flags());
        let before = (self.bound.slots, self.flags);
        let mut swap = usize::from(!orders.contains(Orders::AS_GIVEN));
        while !self.operands_fit(operands, alu, src.swizzle, swap) {
            if swap == 1
                || !orders.contains(Orders::SWAPPED)
                || !op.properties().contains(AluProperties::COMMUTATIVE)
            {
                return false;
            }
            ((self.bound.slots, self.flags), swap) = (before, 1);
        }
        self.may_change(alu)
            && (!(is_used_once && self.counts_uses) || self.walk.readers.has_one(self.body, src.value))
    }

    /// `outer` is the swizzle through which the pattern reads this instruction.
    #[inline(always)]
    fn operands_fit(&mut self, patterns: &[Pattern], alu: Alu<'_>, outer: Swizzle, swap: usize) -> bool {
        for (at, pattern) in patterns.iter().enumerate() {
            let operand = alu.src(if at < 2 { at ^ swap } else { at });
            let src = operand.with_swizzle(operand.swizzle.then(outer, self.shape.components()));
            let fits = match *pattern {
                Pattern::Operand(slot, None) => self.bound.bind(slot, src),
                Pattern::Operand(slot, Some(condition)) => {
                    let (body, ranges, user_bits) = (self.body, &self.walk.ranges, alu.shape().bit_size());
                    let subject = Subject { body, ranges, src, position: 0, result: self.shape, user_bits };
                    self.bound.bind(slot, src) && condition.holds(subject, self.bound.get(condition.other))
                }
                Pattern::Int(_) | Pattern::Float(_) => {
                    let bits = self.body.const_splat(src, self.shape.components());
                    bits.is_some() && bits == pattern.constant_bits(self.body.shape(src.value).bit_size())
                }
                Pattern::Op { op, .. } => {
                    self.body.at(src.value).alu_op() == Some(op) && self.op_fits(pattern, src, Orders::all())
                }
            };
            if !fits {
                return false;
            }
        }
        true
    }

    /// A conversion has the demands of both its sizes.
    #[inline]
    fn may_change(&self, alu: Alu<'_>) -> bool {
        let (floats, changes) = (self.walk.floats, self.rule.changes);
        let demands = |shape: Shape| floats.demands(alu, shape.bit_size());
        changes.is_empty()
            || floats.demands_nothing(alu)
            || !(demands(alu.shape()) | demands(self.body.shape(alu.src(0).value))).intersects(changes)
    }

    /// Demands add up, precision is relaxed only if it was throughout, and promises not to wrap are dropped.
    fn add_flags(&mut self, flags: AluFlags) {
        let promises = AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP | AluFlags::RELAXED_PRECISION;
        self.flags =
            (self.flags | flags).difference(promises) | (self.flags & flags & AluFlags::RELAXED_PRECISION);
    }
}
