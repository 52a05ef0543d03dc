//! Unrolling short loops that make a constant number of trips.
//!
//! There is no analysis of induction variables. The trips are counted by running the arithmetic that the loop's one
//! break depends on through the constant folder, so any kind of counter works. That many trips are then peeled off in
//! front of the loop. What remains is the last, partial trip, whose test is made constant:
//!
//! ```text
//!                                  body(0); body(1)
//! loop {                           loop {
//!     i = phi 0, i + 1                 i = phi 2, i + 1
//!     if i >= 2 { break }    =>        if true { break }
//!     body(i)                          body(i)
//! }                                }
//! ```
//!
//! `dead-flow` and `unwrap-loops` then remove the loop.
//!
//! # Invariants
//!
//! - The loop has one break, which ends a list of an if that stands directly in it, and no continue. So a trip is the
//!   loop's instructions in order, without that if's markers and the list that leaves.
//! - The original instructions stay, and run last. So every use after the loop still reads the right value, and SSA form
//!   needs no repair.

use super::float_rules::FloatRules;
use super::fold;
use super::loops::{self, LoopSummary};
use crate::passes::phis;
use crate::passes::target::Unrolling;
use crate::passes::walk::for_each_function;
use crate::{Builder, Cursor, If, Instr, Literal, Loop, Shader, Value};

/// The most values that a loop's test may depend on.
const MAX_COUNTER_SIZE: usize = 24;

/// Linear in the size of the result. A loop around one that is unrolled waits for the next run.
pub(in crate::passes) fn run(shader: &mut Shader, limits: Unrolling) -> bool {
    let rules = FloatRules::new(shader);
    for_each_function(shader, |b| {
        let (mut last_unrolled, mut map) = (None, Vec::new());
        for (position, summary) in loops::summarize(b).iter().enumerate() {
            let holds_unrolled = last_unrolled.is_some_and(|inner| inner + summary.inner_loops >= position);
            // Unrolling is optional, so it leaves half of the instruction limit to the passes that are not.
            let has_room = b.bound().saturating_add(limits.size) < b.shader.instruction_limit() as usize / 2;
            if !holds_unrolled && has_room && unroll(b, &rules, limits, summary, &mut map).is_some() {
                last_unrolled = Some(position);
            }
        }
        last_unrolled.is_some()
    })
}

/// Unrolls one loop if it can. `map` is scratch space, in which an instruction maps to itself unless it is being copied.
fn unroll(
    b: &mut Builder<'_>,
    rules: &FloatRules,
    limits: Unrolling,
    summary: &LoopSummary,
    map: &mut Vec<Instr>,
) -> Option<()> {
    let (node, &[only_break]) = (summary.node, &summary.breaks[..]) else { return None };
    let (test, breaks_if) = only_break.guard(b)?;
    let staying_end = if breaks_if { test.end } else { test.else_marker };
    // No other jump interrupts a trip, and no phi depends on a marker that the copies leave out.
    let is_plain = [node.start, test.start, staying_end, node.end]
        .into_iter()
        .chain(node.continuing)
        .all(|marker| b.edge_before(marker) == marker)
        && node.continuing.into_iter().chain([test.end]).all(|marker| b.phis_after(marker).next().is_none());
    if !is_plain
        || !summary.continues.is_empty()
        || summary.size > limits.size
        || b.as_const(b.condition(test)).is_some()
    {
        return None;
    }
    let trips = count_trips(b, rules, node, test, breaks_if, limits.trips.min(limits.size / summary.size))?;
    let trip = instrs_of_trip(b, node, test, breaks_if);
    peel(b, node, &trip, trips, map);
    let leaves = b.imm_bool(breaks_if);
    b.set_source(test.start, 0, leaves);
    Some(())
}

/// What a trip that does not break runs, without the header's phis.
fn instrs_of_trip(b: &Builder<'_>, node: Loop, test: If, breaks_if: bool) -> Vec<Instr> {
    let (leaving_start, leaving_end) =
        if breaks_if { (test.start, test.else_marker) } else { (test.else_marker, test.end) };
    let mut is_leaving = false;
    let is_copied = |&instr: &Instr| {
        is_leaving = (is_leaving || instr == leaving_start) && instr != leaving_end;
        !is_leaving
            && ![test.start, test.else_marker, test.end].contains(&instr)
            && Some(instr) != node.continuing
    };
    b.instrs_between(node.start, node.end).skip(b.phis_after(node.start).count()).filter(is_copied).collect()
}

/// Copies a trip `trips` times in front of its loop, and makes the loop start from what the last copy leaves.
fn peel(b: &mut Builder<'_>, node: Loop, trip: &[Instr], trips: usize, map: &mut Vec<Instr>) {
    map.extend((map.len()..b.bound()).map(Instr::from_index));
    let header_phis: Vec<Value> = b.phis_after(node.start).collect();
    let mut carried: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.start)).collect();
    let next: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.end)).collect();
    b.set_cursor(Cursor::Before(node.start));
    for _ in 0..trips {
        for (phi, value) in header_phis.iter().zip(&carried) {
            map[phi.index()] = value.instr();
        }
        copy(b, trip, map);
        carried = next.iter().map(|value| Value(map[value.index()].0)).collect();
    }
    for instr in trip.iter().copied().chain(header_phis.iter().map(|phi| phi.instr())) {
        map[instr.index()] = instr;
    }
    for ((&phi, first), next) in header_phis.iter().zip(carried).zip(next) {
        b.set_incoming(phi, &[(node.start, first), (node.end, next)]);
    }
}

/// Copies instructions and whole constructs to the cursor.
fn copy(b: &mut Builder<'_>, instrs: &[Instr], map: &mut [Instr]) {
    // Markers and phis name later instructions, so all copies are entered in the map before any is made.
    for (copy, instr) in (b.bound()..).zip(instrs) {
        map[instr.index()] = Instr::from_index(copy);
    }
    for &instr in instrs {
        if b.has_locations() {
            b.set_location(b.location(instr).unwrap_or_default());
        }
        let copy = b.duplicate(instr);
        b.body.remap(copy, map);
    }
}

/// How often the test lets the loop go on, if that is known and at most `limit`.
fn count_trips(
    b: &Builder<'_>,
    rules: &FloatRules,
    node: Loop,
    test: If,
    breaks_if: bool,
    limit: usize,
) -> Option<usize> {
    let condition = b.condition(test);
    let mut counter = Counter::find(b, node, condition)?;
    for trips in 0..=limit {
        for position in counter.phi_count..counter.values.len() {
            let alu = b.as_alu(counter.values[position].0)?;
            counter.values[position].1 = fold::evaluate(rules, alu, |source| counter.get(b, source))?;
        }
        if (counter.get(b, condition).bits(0) != 0) == breaks_if {
            return Some(trips);
        }
        let phis = &counter.values[..counter.phi_count];
        let next: Vec<_> =
            phis.iter().map(|&(phi, _)| counter.get(b, phis::value_on(b, phi, node.end))).collect();
        for (known, literal) in counter.values.iter_mut().zip(next) {
            known.1 = literal;
        }
    }
    None
}

/// What a loop's test depends on.
struct Counter {
    /// The loop's phis, then arithmetic in order, each with its value in the current trip.
    values: Vec<(Value, Literal)>,
    phi_count: usize,
}

impl Counter {
    /// Gives `None` unless the test depends only on constants, on the loop's arithmetic, and on phis that start constant.
    fn find(b: &Builder<'_>, node: Loop, condition: Value) -> Option<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![condition]);
        let mut values = Vec::new();
        while let Some(value) = pending.pop() {
            if b.as_const(value).is_some() || found.contains(&value) {
                continue;
            }
            found.push(value);
            match b.as_phi(value) {
                _ if found.len() > MAX_COUNTER_SIZE => return None,
                Some(phi) => {
                    let (_, first) = phi.incoming().find(|&(edge, _)| edge == node.start)?;
                    values.push((value, b.as_const(first)?.literal()));
                    pending.push(phis::value_on(b, value, node.end));
                }
                None => pending.extend(b.as_alu(value)?.srcs().map(|src| src.value)),
            }
        }
        let phi_count = values.len();
        let in_order = b
            .instrs_between(node.start, node.end)
            .filter_map(|instr| b.as_alu(instr).map(|_| Value(instr.0)));
        values.extend(
            in_order
                .filter(|value| found.contains(value))
                .map(|value| (value, Literal::splat(b.shape(value), 0))),
        );
        (values.len() == found.len()).then_some(Self { values, phi_count })
    }

    fn get(&self, b: &Builder<'_>, value: Value) -> Literal {
        let known = self.values.iter().find(|known| known.0 == value).map(|known| known.1);
        known.or_else(|| Some(b.as_const(value)?.literal())).unwrap_or(Literal::splat(b.shape(value), 0))
    }
}
