//! Copying the trips of a loop that has no continue.

use super::trips::Bound;
use crate::passes::optimize::loops::LoopSummary;
use crate::passes::phis;
use crate::{Builder, Cursor, Instr, Loop, Value};

/// Copies all trips but the last to the top of the loop, and replaces the header's phis with what the last copy leaves.
///
/// `map` is scratch space, in which an instruction maps to itself unless it is being copied.
pub(super) fn trips(b: &mut Builder<'_>, summary: &LoopSummary, bound: Bound, map: &mut Vec<Instr>) {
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
    let trip = instrs_of_trip(b, node, bound);
    for &instr in &trip {
        b.body.update_sources(instr);
    }
    // Each phi after the loop, with its edges, to which those of the copies are added.
    let edges = |phi| b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect::<Vec<_>>();
    let mut exits: Vec<_> = b.phis_after(node.end).map(|phi| (phi, edges(phi))).collect();

    map.extend((map.len()..b.bound()).map(Instr::from_index));
    b.set_cursor(Cursor::After(node.start));
    for _ in 0..bound.trips {
        for (phi, value) in header_phis.iter().zip(&carried) {
            map[phi.index()] = value.instr();
        }
        copy(b, &trip, map);
        let copied = |value: Value| Value(map[value.index()].0);
        carried = next.iter().map(|&value| copied(value)).collect();
        for (_, edges) in &mut exits {
            for position in 0..summary.breaks.len() {
                let (edge, value) = edges[position];
                edges.extend((map[edge.index()] != edge).then(|| (map[edge.index()], copied(value))));
            }
        }
    }
    for instr in trip.iter().copied().chain(header_phis.iter().map(|phi| phi.instr())) {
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
fn instrs_of_trip(b: &Builder<'_>, node: Loop, Bound { test, breaks_if, is_exact, .. }: Bound) -> Vec<Instr> {
    let (leaving_start, leaving_end) =
        if breaks_if { (test.start, test.else_marker) } else { (test.else_marker, test.end) };
    let mut is_leaving = false;
    let is_copied = |&instr: &Instr| {
        is_leaving = (is_leaving || instr == leaving_start) && instr != leaving_end;
        let is_of_test = is_leaving || [test.start, test.else_marker, test.end].contains(&instr);
        !(is_exact && is_of_test) && Some(instr) != node.continuing
    };
    b.instrs_between(node.start, node.end).skip(b.phis_after(node.start).count()).filter(is_copied).collect()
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
