//! Finding the loops whose unrolling makes something else possible, by what their counters are used for.

use crate::code::{Class, InstrRef};
use crate::{Builder, DerefKind, Instr, Jump, Marker, Value, VariableId};

/// Sorted lists of loops, by their opening markers.
pub(super) struct Gains {
    indexing: Vec<Instr>,
    bounding: Vec<Instr>,
}

impl Gains {
    /// One walk.
    pub(super) fn find(b: &Builder<'_>) -> Self {
        let mut walk = Walk {
            origins: vec![Origin::Other; b.bound()],
            is_stuck: vec![false; b.shader.variable_bound()],
            ..Walk::default()
        };
        for instr in b.instrs() {
            walk.origins[instr.index()] = walk.visit(b, instr);
        }
        let Walk { is_stuck, indexed, loops, mut bounding, .. } = walk;
        let freed = indexed.into_iter().filter(|(root, _)| !is_stuck[root.index()]);
        let mut indexing: Vec<Instr> = freed.map(|(_, number)| loops[number as usize].start).collect();
        indexing.sort_unstable();
        bounding.sort_unstable();
        Self { indexing, bounding }
    }

    /// Whether a loop indexes a local whose every index would be constant, if all loops were unrolled.
    pub(super) fn frees_local(&self, start: Instr) -> bool {
        self.indexing.binary_search(&start).is_ok()
    }

    /// Whether a loop's counter decides the trips of an inner loop.
    pub(super) fn bounds_inner_loop(&self, start: Instr) -> bool {
        self.bounding.binary_search(&start).is_ok()
    }
}

/// A loop's number, in the order in which loops start.
type Number = u32;

/// What a value is computed from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Constants,
    /// Constants, and counters that start from such values. It has the outermost and the innermost of their loops.
    Counters(Number, Number),
    /// It points into this local.
    Local(VariableId),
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

struct CountedLoop {
    start: Instr,
    /// The ifs in it around the walk's position, and how many of those lie around the first that tests other data.
    ifs: u32,
    ifs_around_data_test: Option<u32>,
    /// Whether other data than counters decides when it ends. Its counters are then unknown after it, also unrolled.
    ends_by_data: bool,
    has_ended: bool,
}

#[derive(Default)]
struct Walk {
    origins: Vec<Origin>,
    loops: Vec<CountedLoop>,
    open: Vec<Number>,
    is_in_header: bool,
    /// For each variable, whether it has an index that no unrolling makes constant.
    is_stuck: Vec<bool>,
    indexed: Vec<(VariableId, Number)>,
    bounding: Vec<Instr>,
}

impl Walk {
    fn origin(&self, value: Value) -> Origin {
        self.origins[value.index()]
    }

    #[inline]
    fn visit(&mut self, b: &Builder<'_>, instr: Instr) -> Origin {
        let this = b.at(instr);
        match this.class() {
            Class::Const => return Origin::Constants,
            Class::Alu => {
                let mut origin = Origin::Constants;
                this.for_each_source(|source| origin = origin.with(self.origin(source)));
                return origin;
            }
            Class::Phi if self.is_in_header => return self.counter(b, instr).unwrap_or(Origin::Other),
            Class::Deref => return self.deref(this),
            Class::Marker => self.cross(this, instr),
            Class::Jump if b.as_jump(instr) == Some(Jump::Break) => {
                if let Some(&number) = self.open.last() {
                    let node = &mut self.loops[number as usize];
                    node.ends_by_data |= node.ifs_around_data_test.is_some();
                }
            }
            _ => {}
        }
        Origin::Other
    }

    fn counter(&self, b: &Builder<'_>, phi: Instr) -> Option<Origin> {
        let own = *self.open.last()?;
        let (_, first) = b.as_phi(phi)?.incoming().find(|edge| edge.0 == self.loops[own as usize].start)?;
        Some(self.origin(first).with(Origin::Counters(own, own)))
    }

    fn deref(&mut self, deref: InstrRef<'_>) -> Origin {
        let (parent, index) = match deref.deref_kind() {
            Some(DerefKind::Var(variable)) if deref.shape().points_into_temporary() => {
                return Origin::Local(variable);
            }
            Some(DerefKind::Array(parent, index)) => (parent, self.origin(index)),
            Some(
                DerefKind::Struct(parent, _) | DerefKind::PtrAsArray(parent, ..) | DerefKind::Cast(parent),
            ) => (parent, Origin::Constants),
            _ => return Origin::Other,
        };
        let Origin::Local(root) = self.origin(parent) else { return Origin::Other };
        let is_unknown = |number: Number| {
            let node = &self.loops[number as usize];
            node.has_ended && node.ends_by_data
        };
        match index {
            Origin::Constants => {}
            Origin::Counters(outer, inner) if !is_unknown(inner) => {
                self.indexed.extend([(root, outer), (root, inner)]);
            }
            _ => self.is_stuck[root.index()] = true,
        }
        Origin::Local(root)
    }

    fn cross(&mut self, marker: InstrRef<'_>, instr: Instr) {
        let test = marker.sources().next().map(|condition| self.origin(condition));
        if let Some(Origin::Counters(outer, inner)) = test {
            self.bounding.extend((outer != inner).then_some(self.loops[outer as usize].start));
        }
        self.is_in_header = marker.is_marker(Marker::Loop);
        if self.is_in_header {
            self.open.push(self.loops.len() as Number);
            let (ends_by_data, has_ended) = (false, false);
            self.loops.push(CountedLoop {
                start: instr,
                ifs: 0,
                ifs_around_data_test: None,
                ends_by_data,
                has_ended,
            });
        }
        let Some(node) = self.open.last().map(|&number| &mut self.loops[number as usize]) else { return };
        if test == Some(Origin::Other) {
            node.ifs_around_data_test.get_or_insert(node.ifs);
        }
        if marker.is_marker(Marker::If) {
            node.ifs += 1;
        } else if marker.is_marker(Marker::EndIf) {
            node.ifs -= 1;
            node.ifs_around_data_test.take_if(|around| *around == node.ifs);
        } else if marker.is_marker(Marker::EndLoop) {
            node.has_ended = true;
            self.open.pop();
        }
    }
}
