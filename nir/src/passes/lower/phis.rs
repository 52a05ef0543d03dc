//! Replacing a phi by one phi for each part of its value.

use crate::{Builder, Cursor, Instr, Shape, Value};

/// How the values of some phis are taken apart.
pub(super) struct Parts {
    /// The shape and the number of the parts, for the phis that are to be split.
    pub(super) of_shape: fn(Shape) -> Option<(Shape, u8)>,
    pub(super) extract: fn(&mut Builder<'_>, Value, u8) -> Value,
    pub(super) join: fn(&mut Builder<'_>, &[Value]) -> Value,
}

/// The place after the phis of the block that a marker starts. Unlike `Cursor::After`, it is found only once.
pub(super) fn after_phis(b: &Builder<'_>, marker: Instr) -> Cursor {
    Cursor::Before(b.next(b.phis_after(marker).last().map_or(marker, Value::instr)))
}

/// Takes values apart on each edge, and joins the new phis after the last of them.
pub(super) fn split_phis(b: &mut Builder<'_>, parts: &Parts) -> bool {
    b.for_each(|b, marker| {
        if b.as_marker(marker).is_none() {
            return false;
        }
        let chosen = b.phis_after(marker).filter_map(|phi| Some((phi, (parts.of_shape)(b.shape(phi))?)));
        let chosen: Vec<_> = chosen.collect();
        let joins = after_phis(b, marker);
        let mut pending = Vec::new();
        for &(phi, (shape, count)) in &chosen {
            let incoming: Vec<_> = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
            let part_phis: Vec<Value> = (0..count).map(|_| b.phi(marker, shape, &[])).collect();
            b.set_cursor(joins);
            let joined = (parts.join)(b, &part_phis);
            b.replace(phi, joined);
            pending.push((part_phis, incoming));
        }
        // The edges come last, as one of them may end the very block that holds the joins.
        for (part_phis, incoming) in pending {
            for (part, phi) in (0..).zip(part_phis) {
                let on_edge = |&(edge, value)| {
                    b.set_cursor(Cursor::Before(edge));
                    (edge, (parts.extract)(b, b.current(value), part))
                };
                let incoming: Vec<_> = incoming.iter().map(on_edge).collect();
                b.set_incoming(phi, &incoming);
            }
        }
        !chosen.is_empty()
    })
}
