//! Finding the loops whose unrolling makes something else possible, by what their counters are used for.

use std::collections::HashSet;

use crate::{Builder, Deref, DerefKind, Instr, InstrKind, Marker, Mode, VariableId};

/// Sets of loops, by their opening markers.
pub(super) struct Gains {
    /// Those that index a local whose every index would be constant, if all loops were unrolled.
    pub(super) indexing: HashSet<Instr>,
    /// Those whose counter decides the trips of an inner loop.
    pub(super) bounding: HashSet<Instr>,
}

/// A loop's number in the order of the list, and its opening marker.
type Counted = (u32, Instr);

/// What an integer is computed from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Constants,
    /// Constants, and counters that start from such values. It has the outermost and the innermost of their loops.
    Counters(Counted, Counted),
    Other,
}

impl Origin {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constants, either) | (either, Self::Constants) => either,
            (Self::Counters(a, b), Self::Counters(c, d)) => Self::Counters(a.min(c), b.max(d)),
            _ => Self::Other,
        }
    }
}

impl Gains {
    /// One walk.
    pub(super) fn find(b: &Builder<'_>) -> Self {
        let mut origins = vec![Origin::Other; b.bound()];
        let mut roots: Vec<Option<VariableId>> = vec![None; b.bound()];
        let (mut is_stuck, mut indexed) = (vec![false; b.shader.variable_bound()], Vec::new());
        let (mut bounding, mut header) = (HashSet::new(), None);
        for (number, instr) in (0..).zip(b.instrs()) {
            match b.kind(instr) {
                InstrKind::Marker(marker) => {
                    header = (marker == Marker::Loop).then_some((number, instr));
                    if let Some(Origin::Counters(outer, inner)) =
                        b.sources(instr).next().map(|it| origins[it.index()])
                    {
                        bounding.extend((outer != inner).then_some(outer.1));
                    }
                }
                InstrKind::Const(_) => origins[instr.index()] = Origin::Constants,
                InstrKind::Alu(_) => {
                    let each = b.sources(instr).map(|source| origins[source.index()]);
                    origins[instr.index()] = each.fold(Origin::Constants, Origin::with);
                }
                InstrKind::Phi(phi) => {
                    let Some(own) = header else { continue };
                    let first =
                        phi.incoming().find(|edge| edge.0 == own.1).map(|edge| origins[edge.1.index()]);
                    origins[instr.index()] = first.unwrap_or(Origin::Other).with(Origin::Counters(own, own));
                }
                InstrKind::Deref(Deref {
                    kind: DerefKind::Var(variable),
                    mode: Mode::Function | Mode::Private,
                    ..
                }) => {
                    roots[instr.index()] = Some(variable);
                }
                InstrKind::Deref(deref) => {
                    roots[instr.index()] = deref.parent().and_then(|parent| roots[parent.index()]);
                    let (Some(root), DerefKind::Array(_, index)) = (roots[instr.index()], deref.kind) else {
                        continue;
                    };
                    match origins[index.index()] {
                        Origin::Constants => {}
                        Origin::Counters(outer, inner) => indexed.extend([(root, outer.1), (root, inner.1)]),
                        Origin::Other => is_stuck[root.index()] = true,
                    }
                }
                _ => {}
            }
        }
        let indexing =
            indexed.into_iter().filter(|(root, _)| !is_stuck[root.index()]).map(|(_, start)| start);
        Self { indexing: indexing.collect(), bounding }
    }
}
