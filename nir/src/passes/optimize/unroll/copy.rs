//! Copying the trips of a loop that has no continue.

use super::trips::Bound;
use crate::passes::optimize::cse::can_move;
use crate::passes::optimize::float_rules::FloatRules;
use crate::passes::optimize::fold;
use crate::passes::optimize::loops::LoopSummary;
use crate::passes::optimize::prune::remove_unreachable;
use crate::passes::phis;
use crate::{Builder, Cursor, Instr, Loop, Marker, Value};

/// Copies all trips but the last to the top of the loop, and replaces the header's phis with what the last copy leaves.
///
/// `map` is scratch space, in which an instruction maps to itself unless it is being copied.
pub(super) fn trips(
    b: &mut Builder<'_>,
    summary: &LoopSummary,
    bound: Bound,
    rules: &FloatRules,
    map: &mut Vec<Instr>,
) {
    let node = summary.node;
    if let Some(continuing) = node.continuing {
        phis::take_edge(b, continuing, continuing);
    }
    if bound.is_exact {
        phis::take_edge(
            b,
            bound.test.end,
            if bound.breaks_if { bound.test.end } else { bound.test.else_marker },
        );
    }
    let header_phis: Vec<Value> = b.phis_after(node.start).collect();
    let mut carried: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.start)).collect();
    let next: Vec<Value> = header_phis.iter().map(|&phi| phis::value_on(b, phi, node.end)).collect();
    let first_trip = instrs_of_trip(b, summary, bound);
    for &instr in &first_trip {
        b.body.update_sources(instr);
    }
    // Each phi after the loop, with its edges, to which those of the copies are added.
    let edges = |phi| b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect::<Vec<_>>();
    let mut exits: Vec<_> = b.phis_after(node.end).map(|phi| (phi, edges(phi))).collect();

    map.extend((map.len()..b.bound()).map(Instr::from_index));
    let later_trip = without_invariants(b, &first_trip, &header_phis, map);
    b.body.reserve(first_trip.len() + later_trip.len() * bound.trips);
    b.set_cursor(Cursor::After(node.start));
    for number in 0..bound.trips {
        for (phi, value) in header_phis.iter().zip(&carried) {
            map[phi.index()] = value.instr();
        }
        copy(b, if number == 0 { &first_trip } else { &later_trip }, rules, map);
        let copied = |value: Value| Value(map[value.index()].0);
        carried.iter_mut().zip(&next).for_each(|(carried, &value)| *carried = copied(value));
        for (_, edges) in &mut exits {
            for position in 0..summary.breaks.len() {
                let (edge, value) = edges[position];
                edges.extend((map[edge.index()] != edge).then(|| (map[edge.index()], copied(value))));
            }
        }
    }
    for instr in first_trip.iter().copied().chain(header_phis.iter().map(|phi| phi.instr())) {
        map[instr.index()] = instr;
    }
    for (phi, edges) in exits {
        b.set_incoming(phi, &edges);
    }
    for (phi, value) in header_phis.into_iter().zip(carried) {
        b.replace(phi, value);
    }
}

/// What a trip runs, without the header's phis. If the bound is exact, that leaves out the test and its list that breaks.
fn instrs_of_trip(
    b: &Builder<'_>,
    summary: &LoopSummary,
    Bound { test, breaks_if, is_exact, .. }: Bound,
) -> Vec<Instr> {
    let LoopSummary { node, size, .. } = *summary;
    let (leaving_start, leaving_end) =
        if breaks_if { (test.start, test.else_marker) } else { (test.else_marker, test.end) };
    let mut is_leaving = false;
    let is_copied = |&instr: &Instr| {
        is_leaving = (is_leaving || instr == leaving_start) && instr != leaving_end;
        let is_of_test = is_leaving || [test.start, test.else_marker, test.end].contains(&instr);
        !(is_exact && is_of_test) && Some(instr) != node.continuing
    };
    let mut trip = Vec::with_capacity(size);
    trip.extend(
        b.instrs_between(node.start, node.end).skip(b.phis_after(node.start).count()).filter(is_copied),
    );
    trip
}

/// Leaves out of a trip what stands directly in the loop and gives the same each time. Later trips use its first copy.
fn without_invariants(
    b: &Builder<'_>,
    trip: &[Instr],
    header_phis: &[Value],
    map: &mut [Instr],
) -> Vec<Instr> {
    const VARIES: Instr = Instr::START;
    header_phis.iter().for_each(|phi| map[phi.index()] = VARIES);
    let (mut varying, mut depth) = (Vec::with_capacity(trip.len()), 0);
    for &instr in trip {
        let this = b.at(instr);
        depth += i32::from(this.is_marker(Marker::If) || this.is_marker(Marker::Loop));
        depth -= i32::from(this.is_marker(Marker::EndIf) || this.is_marker(Marker::EndLoop));
        if depth > 0 || this.any_source(|source| map[source.index()] == VARIES) || !can_move(b, instr) {
            map[instr.index()] = VARIES;
            varying.push(instr);
        }
    }
    varying
}

/// Moves the constants and undefs of a loop in front of it, where they serve all trips and the code after the loop.
pub(super) fn hoist_constants(b: &mut Builder<'_>, node: Loop) {
    b.move_cursor(Cursor::Before(node.start));
    let mut next = b.at(node.start).next();
    while next != node.end {
        let (instr, this) = (next, b.at(next));
        next = this.next();
        if this.is_const_or_undef() {
            b.move_here(instr, instr);
        }
    }
}

/// Removes a loop whose trips have been copied, and whose exact test has the only break. What stays of the last trip is
/// its way to that break.
pub(super) fn remove_loop(b: &mut Builder<'_>, node: Loop, Bound { test, breaks_if, .. }: Bound) {
    let (leaving_end, staying) = if breaks_if {
        (test.else_marker, [test.else_marker, test.end])
    } else {
        (test.end, [test.start, test.else_marker])
    };
    let only_break = b.prev(leaving_end);
    phis::take_edge(b, node.end, only_break);
    remove_unreachable(b, staying[0], staying[1]);
    remove_unreachable(b, test.end, node.end);
    for instr in [only_break, test.start, test.else_marker, test.end, node.start, node.end]
        .into_iter()
        .chain(node.continuing)
    {
        b.remove(instr);
    }
}

/// Copies instructions and whole constructs to the cursor, and folds what the counters make constant.
fn copy(b: &mut Builder<'_>, instrs: &[Instr], rules: &FloatRules, map: &mut [Instr]) {
    // Markers and phis name later instructions, so all copies are entered in the map before any is made.
    for (copy, instr) in (b.bound()..).zip(instrs) {
        map[instr.index()] = Instr::from_index(copy);
    }
    for &instr in instrs {
        if b.has_locations() {
            b.set_location(b.location(instr).unwrap_or_default());
        }
        let copy = b.body.insert_duplicate(instr, b.before);
        b.body.remap(copy, map);
        fold::instr(b, rules, copy);
    }
}
