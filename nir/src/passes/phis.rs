//! Helpers for phis that several passes share.

use crate::hash::WordMap;
use crate::{Body, Builder, Cursor, Instr, Marker, Shape, Value};

/// Replaces a phi in the block after `marker` if it is trivial: if it has only one value besides itself, or only one
/// constant besides undefs. Returns whether it did.
pub(super) fn remove_if_trivial(b: &mut Builder<'_>, marker: Instr, phi: Value) -> bool {
    b.body.update_sources(phi.instr());
    let (mut only, mut has_undef) = (None, false);
    for value in b.at(phi).sources() {
        if b.is_undef(value) {
            has_undef = true;
        } else if value != phi && *only.get_or_insert(value) != value {
            return false;
        }
    }
    let shape = b.shape(phi);
    // In a loop that follows a jump, the one value may be defined by way of the phi itself.
    let is_never_entered = b.as_marker(marker) == Some(Marker::Loop) && b.edge_before(marker) != marker;
    let value = match only.filter(|_| !is_never_entered) {
        None => b.at_start(|b| b.undef(shape)),
        Some(value) if !has_undef => value,
        // Beside undefs, the value need not dominate the phi. A constant can be built again where it does.
        Some(value) if b.as_const(value).is_some() => Value(b.at_start(|b| b.duplicate(value.instr())).0),
        Some(_) => return false,
    };
    b.replace(phi, value);
    true
}

/// What [`Cursor::After`] means for each value. Each run of phis is walked once, however many of them are asked for.
pub(super) fn cursors_after(body: &Body, values: &[Value]) -> Vec<Cursor> {
    let (mut last_of, mut passed) = (WordMap::<Instr, Instr>::default(), Vec::new());
    let cursor_after = |value: &Value| {
        let mut last = value.instr();
        while body.as_phi(body.next(last)).is_some() {
            passed.push(last);
            last = last_of.get(&last).copied().unwrap_or_else(|| body.next(last));
        }
        last_of.extend(passed.drain(..).map(|phi| (phi, last)));
        Cursor::After(last)
    };
    values.iter().map(cursor_after).collect()
}

/// What a phi gives when control comes by an edge, or the phi itself if it has no such edge.
pub(super) fn value_on(body: &Body, phi: Value, edge: Instr) -> Value {
    let mut incoming = body.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
    incoming.find(|known| known.0 == edge).map_or(phi, |known| known.1)
}

/// Replaces the phis after `marker` with what they give on the one edge that control can come by.
pub(super) fn take_edge(b: &mut Builder<'_>, marker: Instr, edge: Instr) -> bool {
    let mut progress = false;
    while let Some(phi) = { b.phis_after(marker).next() } {
        let (value, shape) = (value_on(b, phi, edge), b.shape(phi));
        let value = if value == phi { b.at_start(|b| b.undef(shape)) } else { value };
        b.replace(phi, value);
        progress = true;
    }
    progress
}

/// Builds a phi beside another, of what `map` builds from each of its values at that value's edge. The cursor is left
/// after the phis.
pub(super) fn map_incoming(
    b: &mut Builder<'_>,
    phi: Value,
    shape: Shape,
    mut map: impl FnMut(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let mut incoming: Vec<(Instr, Value)> =
        b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
    for (edge, value) in &mut incoming {
        b.move_cursor(Cursor::Before(*edge));
        *value = map(b, *value);
    }
    let new = b.phi(phi.instr(), shape, &incoming);
    b.move_cursor(Cursor::After(new.instr()));
    new
}
