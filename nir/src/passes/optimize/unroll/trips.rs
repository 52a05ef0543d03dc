//! Bounding the trips of a loop.
//!
//! There is no analysis of induction variables. The arithmetic that a break's test depends on is run trip by trip, so any
//! kind of counter works. Constants go through the folder, and all else as [ranges](Ranges). That also bounds
//! `i < min(n, 4)`, `i < n && i < 4`, and a counter that starts at the local invocation index.

use crate::analysis::{IntegerRange, Ranges};
use crate::passes::optimize::float_rules::FloatRules;
use crate::passes::optimize::fold;
use crate::passes::optimize::loops::{Break, LoopSummary};
use crate::{Alu, AluFamily, AluOp, Body, If, Instr, Loop, Shape, Value};

/// The most values of a test that are followed through the trips. The rest count with their ranges.
const MAX_COUNTER_SIZE: usize = 24;
/// The most breaks of one loop that are tried.
const MAX_TESTS: usize = 8;

/// A test that surely leaves its loop.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// It stands directly in the loop, and runs in every trip.
    pub(super) test: If,
    /// The condition for which it breaks.
    pub(super) breaks_if: bool,
    /// How often at most it lets the loop go on.
    pub(super) trips: usize,
    /// Whether it surely does so that often.
    pub(super) is_exact: bool,
}

/// The lowest bound, if it is at most `limit`.
pub(super) fn bound(
    body: &Body,
    rules: &FloatRules,
    ranges: &Ranges,
    summary: &LoopSummary,
    limit: usize,
) -> Option<Bound> {
    let node = summary.node;
    // Control enters the loop, and runs on from each of its lists.
    let mut ends = [node.start, node.end].into_iter().chain(node.continuing);
    if !ends.all(|marker| body.edge_before(marker) == marker) {
        return None;
    }
    let bound_by = |found: &Break| {
        let (test, breaks_if) = found.guard(body).filter(|_| !found.may_be_skipped)?;
        let staying_end = if breaks_if { test.end } else { test.else_marker };
        let condition = body.condition(test);
        if [test.start, staying_end].iter().any(|&end| body.edge_before(end) != end)
            || body.as_const(condition).is_some()
        {
            return None;
        }
        let (trips, is_exact) = Counter::new(body, ranges, node, condition)?.run(rules, breaks_if, limit)?;
        Some(Bound { test, breaks_if, trips, is_exact })
    };
    summary.breaks.iter().take(MAX_TESTS).filter_map(bound_by).min_by_key(|bound| bound.trips)
}

/// The position of a value's first component in [`Counter::known`].
type Slot = usize;

/// An ALU instruction that is run in each trip.
struct Step<'a> {
    alu: Alu<'a>,
    value: Value,
    result: Slot,
    /// The position of its first operand in [`Counter::operands`].
    operands: usize,
}

/// What a loop's test depends on.
struct Counter<'a> {
    body: &'a Body,
    ranges: &'a Ranges,
    node: Loop,
    condition: Value,
    slots: Vec<(Value, Slot)>,
    /// What each component of those values may be in the current trip. The bits of a float are either known or not.
    known: Vec<IntegerRange>,
    /// The header's phis, each with what the loop carries back to it.
    phis: Vec<(Slot, Value)>,
    /// The arithmetic, with operands before their users.
    steps: Vec<Step<'a>>,
    operands: Vec<Slot>,
}

impl<'a> Counter<'a> {
    /// Gives `None` if the test depends on no counter.
    fn new(body: &'a Body, ranges: &'a Ranges, node: Loop, condition: Value) -> Option<Self> {
        const USUAL_SIZE: usize = 8;
        let mut counter = Self {
            body,
            ranges,
            node,
            condition,
            slots: Vec::with_capacity(USUAL_SIZE),
            known: Vec::with_capacity(USUAL_SIZE),
            phis: Vec::new(),
            steps: Vec::new(),
            operands: Vec::with_capacity(USUAL_SIZE),
        };
        let (mut fuel, mut followed) = (MAX_COUNTER_SIZE, 0);
        counter.add(condition, &mut fuel);
        while let Some(&(_, next)) = counter.phis.get(followed) {
            counter.add(next, &mut fuel);
            followed += 1;
        }
        (followed > 0).then_some(counter)
    }

    fn slot(&self, value: Value) -> Option<Slot> {
        self.slots.iter().find(|known| known.0 == value).map(|known| known.1)
    }

    /// Adds a value after all that it is computed from. `fuel` bounds the recursion.
    fn add(&mut self, value: Value, fuel: &mut usize) {
        if self.slot(value).is_some() {
            return;
        }
        if let Some(alu) = self.body.as_alu(value).filter(|_| *fuel > 0) {
            *fuel -= 1;
            alu.srcs().for_each(|src| self.add(src.value(), fuel));
            let operands = self.operands.len();
            for src in alu.srcs() {
                self.operands.extend(self.slot(src.value()));
            }
            let any = IntegerRange::any(alu.shape().bit_size());
            let result = self.reserve(value, |_| any);
            self.steps.push(Step { alu, value, result, operands });
            return;
        }
        let phi = self.entry_and_next(value).filter(|_| *fuel > 0);
        let (body, ranges, first) = (self.body, self.ranges, phi.map_or(value, |phi| phi.0));
        let slot = self.reserve(value, |component| ranges.integer(body, first, component));
        if let Some((_, next)) = phi {
            *fuel -= 1;
            self.phis.push((slot, next));
        }
    }

    fn reserve(&mut self, value: Value, range_of: impl Fn(u8) -> IntegerRange) -> Slot {
        let slot = self.known.len();
        self.slots.push((value, slot));
        self.known.extend((0..self.body.shape(value).components()).map(range_of));
        slot
    }

    /// The two values of a phi of the header, if all back edges carry the same.
    fn entry_and_next(&self, phi: Value) -> Option<(Value, Value)> {
        let incoming = self.body.as_phi(phi)?.incoming();
        let is_entry = |edge: &(Instr, Value)| edge.0 == self.node.start;
        let (first, mut back) = (incoming.clone().find(is_entry)?.1, incoming.filter(|edge| !is_entry(edge)));
        let next = back.next()?.1;
        back.all(|edge| edge.1 == next).then_some((first, next))
    }

    /// The trips, and whether the test surely lets each of them pass.
    fn run(mut self, rules: &FloatRules, breaks_if: bool, limit: usize) -> Option<(usize, bool)> {
        let (condition, mut is_exact) = (self.slot(self.condition)?, true);
        // For each component of each phi: where it goes, where it comes from, and its range on the way.
        let mut moves = Vec::new();
        for &(phi, next) in &self.phis {
            let (from, count) = (self.slot(next)?, usize::from(self.body.shape(next).components()));
            moves.extend((0..count).map(|at| (phi + at, from + at, self.known[phi])));
        }
        for trips in 0..=limit {
            (0..self.steps.len()).try_for_each(|position| self.evaluate(rules, position))?;
            match self.known[condition].constant() {
                Some(bits) if (bits != 0) == breaks_if => return Some((trips, is_exact)),
                None if self.compares_with_anything() => return None,
                outcome => is_exact &= outcome.is_some(),
            }
            moves.iter_mut().for_each(|(_, from, range)| *range = self.known[*from]);
            moves.iter().for_each(|&(to, _, range)| self.known[to] = range);
        }
        None
    }

    /// Whether the test is a comparison with a value of which nothing is known. Most unbounded loops end here.
    fn compares_with_anything(&self) -> bool {
        let test = self.steps.iter().find(|step| step.value == self.condition);
        test.is_some_and(|step| {
            step.alu.op().family() == AluFamily::Comparison
                && (0..step.alu.srcs().len()).any(|at| self.operand(step, at, 0).is_any())
        })
    }

    fn operand(&self, step: &Step<'_>, at: usize, position: u8) -> &IntegerRange {
        let component = step.alu.src(at).swizzle().get(position);
        &self.known[self.operands[step.operands + at] + usize::from(component)]
    }

    /// Runs one step. Gives `None` if the float controls leave its result open.
    fn evaluate(&mut self, rules: &FloatRules, position: usize) -> Option<()> {
        let step @ &Step { alu, value, result, operands } = &self.steps[position];
        let (bit_size, components) = (alu.shape().bit_size(), alu.shape().components());
        let word = |at: usize, source| {
            let bits = self.known[self.operands[operands + at]].constant();
            bits.filter(|_| self.body.shape(source) == Shape::WORD).map(|bits| bits as u32)
        };
        if let Some(bits) = fold::evaluate_words(rules, self.body.at(value), word) {
            self.known[result] = IntegerRange::exactly(bits, bit_size);
            return Some(());
        }
        let is_constant =
            |at| (0..alu.src_components(at)).all(|it| self.operand(step, at, it).constant().is_some());
        if (0..alu.srcs().len()).all(is_constant) {
            let bits = |at: usize, _, component: u8| {
                *self.known[self.operands[operands + at] + usize::from(component)].unsigned().start()
            };
            let literal = fold::evaluate(rules, self.body, alu, bits)?;
            for (known, bits) in self.known[result..].iter_mut().zip(literal.components()) {
                *known = IntegerRange::exactly(bits, bit_size);
            }
        } else if components > 1 {
            for (known, component) in self.known[result..].iter_mut().zip(0..components) {
                *known = self.ranges.integer(self.body, value, component);
            }
        } else {
            let operand = |at| *self.operand(step, at, 0);
            self.known[result] = match alu.op() {
                AluOp::MOV => operand(0),
                op => IntegerRange::of_op(op, bit_size, operand),
            };
        }
        Some(())
    }
}
