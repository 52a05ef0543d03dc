//! Bounding the trips of a loop.
//!
//! There is no analysis of induction variables. The arithmetic that a break's test depends on is run trip by trip, so any
//! kind of counter works. Constants go through the folder, and all else as [ranges](Ranges). That also bounds
//! `i < min(n, 4)`, `i < n && i < 4`, and a counter that starts at the local invocation index.

use crate::analysis::{IntegerRange, Ranges};
use crate::passes::optimize::float_rules::FloatRules;
use crate::passes::optimize::fold;
use crate::passes::optimize::loops::{Break, LoopSummary};
use crate::{AluFamily, AluOp, Body, If, Instr, Literal, Loop, Value};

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
        if body.edge_before(staying_end) != staying_end || body.as_const(condition).is_some() {
            return None;
        }
        let (trips, is_exact) =
            Counter::new(body, ranges, node, condition)?.run(body, rules, breaks_if, limit)?;
        Some(Bound { test, breaks_if, trips, is_exact })
    };
    summary.breaks.iter().take(MAX_TESTS).filter_map(bound_by).min_by_key(|bound| bound.trips)
}

/// What is known of a value in one trip. A vector is either constant or unknown.
#[derive(Clone, Copy)]
enum Known {
    Constant(Literal),
    Within(IntegerRange),
}

/// What a loop's test depends on.
struct Counter<'a> {
    ranges: &'a Ranges,
    node: Loop,
    condition: Value,
    /// The header's phis, each with its value in the current trip, and what the loop carries back to it.
    phis: Vec<(Value, Known, Value)>,
    /// The arithmetic, with operands before their users.
    steps: Vec<(Value, Option<Known>)>,
}

impl<'a> Counter<'a> {
    /// Gives `None` if the test depends on no counter.
    fn new(body: &Body, ranges: &'a Ranges, node: Loop, condition: Value) -> Option<Self> {
        let mut counter = Self { ranges, node, condition, phis: Vec::new(), steps: Vec::new() };
        let (mut fuel, mut followed) = (MAX_COUNTER_SIZE, 0);
        counter.add(body, condition, &mut fuel);
        while let Some(&(_, _, next)) = counter.phis.get(followed) {
            counter.add(body, next, &mut fuel);
            followed += 1;
        }
        (followed > 0).then_some(counter)
    }

    /// Adds a value after all that it is computed from. `fuel` bounds the recursion.
    fn add(&mut self, body: &Body, value: Value, fuel: &mut usize) {
        let is_known =
            self.phis.iter().any(|phi| phi.0 == value) || self.steps.iter().any(|step| step.0 == value);
        if is_known || *fuel == 0 {
            return;
        }
        if let Some(alu) = body.as_alu(value) {
            *fuel -= 1;
            alu.srcs().for_each(|src| self.add(body, src.value(), fuel));
            self.steps.push((value, None));
        } else if let Some((first, next)) = self.entry_and_next(body, value) {
            *fuel -= 1;
            self.phis.push((value, self.anywhere(body, first), next));
        }
    }

    /// The two values of a phi of the header, if all back edges carry the same.
    fn entry_and_next(&self, body: &Body, phi: Value) -> Option<(Value, Value)> {
        let incoming = body.as_phi(phi)?.incoming();
        let is_entry = |edge: &(Instr, Value)| edge.0 == self.node.start;
        let (first, mut back) = (incoming.clone().find(is_entry)?.1, incoming.filter(|edge| !is_entry(edge)));
        let next = back.next()?.1;
        back.all(|edge| edge.1 == next).then_some((first, next))
    }

    /// The trips, and whether the test surely lets each of them pass.
    fn run(
        mut self,
        body: &Body,
        rules: &FloatRules,
        breaks_if: bool,
        limit: usize,
    ) -> Option<(usize, bool)> {
        let mut is_exact = true;
        for trips in 0..=limit {
            for position in 0..self.steps.len() {
                self.steps[position].1 = Some(self.evaluate(body, rules, self.steps[position].0)?);
            }
            match self.range(body, self.condition, 0).constant() {
                Some(bits) if (bits != 0) == breaks_if => return Some((trips, is_exact)),
                None if self.compares_with_anything(body) => return None,
                outcome => is_exact &= outcome.is_some(),
            }
            let next: Vec<Known> = self.phis.iter().map(|phi| self.get(body, phi.2)).collect();
            self.phis.iter_mut().zip(next).for_each(|(phi, known)| phi.1 = known);
        }
        None
    }

    /// Whether the test is a comparison with a value of which nothing is known. Most unbounded loops end here.
    fn compares_with_anything(&self, body: &Body) -> bool {
        let comparison = body.as_alu(self.condition).filter(|alu| alu.op().family() == AluFamily::Comparison);
        comparison.is_some_and(|alu| {
            alu.srcs().any(|src| self.range(body, src.value(), src.swizzle().get(0)).is_any())
        })
    }

    fn evaluate(&self, body: &Body, rules: &FloatRules, value: Value) -> Option<Known> {
        let alu = body.as_alu(value)?;
        let literal = |source| match self.get(body, source) {
            Known::Constant(literal) => Some(literal),
            Known::Within(_) => None,
        };
        if alu.srcs().all(|src| literal(src.value()).is_some()) {
            let zero = Literal::splat(alu.shape(), 0);
            return fold::evaluate(rules, alu, |source| literal(source).unwrap_or(zero)).map(Known::Constant);
        }
        let operand = |at| self.range(body, alu.src(at).value(), alu.src(at).swizzle().get(0));
        Some(Known::Within(match alu.op() {
            AluOp::MOV => operand(0),
            op => IntegerRange::of_op(op, alu.shape().bit_size(), operand),
        }))
    }

    fn get(&self, body: &Body, value: Value) -> Known {
        let of_phi = self.phis.iter().find(|phi| phi.0 == value).map(|phi| phi.1);
        let of_step = || self.steps.iter().find(|step| step.0 == value)?.1;
        of_phi.or_else(of_step).unwrap_or_else(|| self.anywhere(body, value))
    }

    /// What holds for a value in every trip.
    fn anywhere(&self, body: &Body, value: Value) -> Known {
        match body.as_const(value) {
            Some(constant) => Known::Constant(constant.literal()),
            None => Known::Within(self.ranges.integer(body, value, 0)),
        }
    }

    fn range(&self, body: &Body, value: Value, component: u8) -> IntegerRange {
        let shape = body.shape(value);
        match self.get(body, value) {
            Known::Constant(literal) => IntegerRange::exactly(literal.bits(component), shape.bit_size()),
            Known::Within(range) if shape.components() == 1 => range,
            Known::Within(_) => self.ranges.integer(body, value, component),
        }
    }
}
