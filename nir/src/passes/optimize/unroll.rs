//! Unrolling short loops that make a constant number of trips.
//!
//! The trips are counted by running the arithmetic that the loop's one break depends on. The whole trips are then
//! copied in front of the loop, whose test becomes constant, and `dead-flow` and `unwrap-loops` do the rest.

use super::float_rules::FloatRules;
use super::fold;
use super::loops::{self, LoopSummary};
use crate::passes::ssa::phis;
use crate::passes::walk::for_each_function;
use crate::{Builder, Cursor, If, Instr, Literal, Loop, Shader, Value};

const MAX_TRIPS: usize = 32;
/// The most instructions that one loop may become.
const MAX_SIZE: usize = 512;
/// The most values that its test may depend on.
const MAX_COUNTER_SIZE: usize = 24;

/// Linear in the size of the result. A loop around one that is unrolled waits for the next run.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let rules = FloatRules::new(shader);
    for_each_function(shader, |b| {
        let (mut last_unrolled, mut map) = (None, Vec::new());
        for (position, summary) in loops::summarize(b).iter().enumerate() {
            let holds_unrolled = last_unrolled.is_some_and(|inner| inner + summary.inner_loops >= position);
            let has_room = b.bound() + MAX_SIZE < b.shader.instruction_limit() as usize / 2;
            if !holds_unrolled && has_room && unroll(b, &rules, summary, &mut map).is_some() {
                last_unrolled = Some(position);
            }
        }
        last_unrolled.is_some()
    })
}

/// `map` is scratch space, in which an instruction maps to itself unless it is being copied.
fn unroll(b: &mut Builder<'_>, rules: &FloatRules, summary: &LoopSummary, map: &mut Vec<u32>) -> Option<()> {
    let (node, &[only_break]) = (summary.node, &summary.breaks[..]) else { return None };
    let (test, breaks_if) = only_break.guard(b)?;
    let (leaving_end, staying_end) =
        if breaks_if { (test.else_marker, test.end) } else { (test.end, test.else_marker) };
    let is_plain = [node.start, test.start, staying_end, node.end]
        .into_iter()
        .chain(node.continuing)
        .all(|marker| b.edge_before(marker) == marker)
        && node.continuing.into_iter().chain([test.end]).all(|marker| b.phis_after(marker).next().is_none());
    if !is_plain
        || !summary.continues.is_empty()
        || summary.size > MAX_SIZE
        || b.as_const(b.condition(test)).is_some()
    {
        return None;
    }
    let trips = count_trips(b, rules, node, test, breaks_if, MAX_TRIPS.min(MAX_SIZE / summary.size))?;
    map.extend(map.len() as u32..b.bound() as u32);
    let header_phis: Vec<Value> = b.phis_after(node.start).collect();
    let (leaving_start, mut is_leaving) = (if breaks_if { test.start } else { test.else_marker }, false);
    let is_copied = |&instr: &Instr| {
        is_leaving = (is_leaving || instr == leaving_start) && instr != leaving_end;
        !is_leaving
            && ![test.start, test.else_marker, test.end].contains(&instr)
            && Some(instr) != node.continuing
    };
    let trip: Vec<Instr> =
        b.instrs_between(node.start, node.end).skip(header_phis.len()).filter(is_copied).collect();

    let mut carried: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.start)).collect();
    let next: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.end)).collect();
    b.set_cursor(Cursor::Before(node.start));
    for _ in 0..trips {
        header_phis.iter().zip(&carried).for_each(|(phi, value)| map[phi.index()] = value.0);
        copy(b, &trip, map);
        carried = next.iter().map(|value| Value(map[value.index()])).collect();
    }
    trip.iter()
        .copied()
        .chain(header_phis.iter().map(|phi| phi.instr()))
        .for_each(|instr| map[instr.index()] = instr.0);
    for ((&phi, first), next) in header_phis.iter().zip(carried).zip(next) {
        b.set_incoming(phi, &[(node.start, first), (node.end, next)]);
    }
    let leaves = b.imm_bool(breaks_if);
    b.set_source(test.start, 0, leaves);
    Some(())
}

/// Copies instructions and whole constructs to the cursor.
fn copy(b: &mut Builder<'_>, instrs: &[Instr], map: &mut [u32]) {
    (b.bound() as u32..).zip(instrs).for_each(|(copy, instr)| map[instr.index()] = copy);
    for &instr in instrs {
        if !b.locations.is_empty() {
            b.set_location(b.location(instr).unwrap_or_default());
        }
        let copy = b.duplicate(instr);
        b.body.renumber(copy, map);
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
        counter.values.iter_mut().zip(next).for_each(|(known, literal)| known.1 = literal);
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
