//! Replacing a phi by others that carry something derived from its values.

use crate::passes::Error;
use crate::passes::ssa::budget::PhiBudget;
use crate::{Builder, Cursor, Instr, Shape, Value};

/// A new phi beside an old one. Its edges are filled in later, once what a back edge carries is known.
pub(super) struct DerivedPhi {
    pub(super) value: Value,
    original: Vec<(Instr, Value)>,
}

impl DerivedPhi {
    pub(super) fn new(b: &mut Builder<'_>, original: Value, shape: Shape) -> Self {
        let value = b.phi(b.prev(original.instr()), shape, &[]);
        Self { value, original: b.as_phi(original).into_iter().flat_map(|phi| phi.incoming()).collect() }
    }

    /// Gives each edge what `derive` builds there from the old phi's value.
    pub(super) fn connect(
        self,
        b: &mut Builder<'_>,
        mut derive: impl FnMut(&mut Builder<'_>, Value) -> Value,
    ) {
        let on_edge = |(edge, value)| {
            b.set_cursor(Cursor::Before(edge));
            (edge, derive(b, b.current(value)))
        };
        let incoming: Vec<_> = self.original.into_iter().map(on_edge).collect();
        b.set_incoming(self.value, &incoming);
    }
}

/// How the values of some phis are taken apart.
pub(super) struct Parts<S, E>
where
    S: Fn(Shape) -> Option<(Shape, u8)>,
    E: Fn(&mut Builder<'_>, Value, u8) -> Value,
{
    /// The shape and the number of the parts, for the phis that are to be split.
    pub(super) of_shape: S,
    pub(super) extract: E,
    pub(super) join: fn(&mut Builder<'_>, &[Value]) -> Value,
}

/// The place after the phis of the block that a marker starts. Unlike `Cursor::After`, it is found only once.
pub(super) fn after_phis(b: &Builder<'_>, marker: Instr) -> Cursor {
    Cursor::Before(b.next(b.phis_after(marker).last().map_or(marker, Value::instr)))
}

/// Takes values apart on each edge, and joins the new phis after the last of them.
///
/// It fails, with the later phis left whole, once the new ones have more edges than the instruction limit allows.
pub(super) fn split_phis<S, E>(b: &mut Builder<'_>, parts: &Parts<S, E>) -> Result<bool, Error>
where
    S: Fn(Shape) -> Option<(Shape, u8)>,
    E: Fn(&mut Builder<'_>, Value, u8) -> Value,
{
    let (mut pending, mut budget) = (Vec::new(), PhiBudget::new(b.shader()));
    let is_marker = |body: &crate::Body, instr| body.as_marker(instr).is_some();
    b.for_each_wanted(is_marker, |b, marker| {
        let chosen = b.phis_after(marker).filter_map(|phi| Some((phi, (parts.of_shape)(b.shape(phi))?)));
        let chosen: Vec<_> = chosen.collect();
        b.set_cursor(after_phis(b, marker));
        for (phi, (shape, count)) in chosen {
            if !budget.spend(u64::from(count) * b.sources(phi.instr()).len() as u64) {
                break;
            }
            let first = pending.len();
            pending.extend((0..count).map(|part| (DerivedPhi::new(b, phi, shape), part)));
            let values: Vec<Value> = pending[first..].iter().map(|(part_phi, _)| part_phi.value).collect();
            let joined = (parts.join)(b, &values);
            b.replace(phi, joined);
        }
        false
    });
    let progress = !pending.is_empty();
    for (phi, part) in pending {
        phi.connect(b, |b, whole| (parts.extract)(b, whole, part));
    }
    budget.check().map(|()| progress)
}
