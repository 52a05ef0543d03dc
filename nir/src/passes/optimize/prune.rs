//! Removing control flow that cannot run or that always goes one way, as a forward walk comes to it.
//!
//! It folds the ifs whose condition is constant and discards unreachable code. It counts the live edges into each join as
//! it goes, so it knows at every marker whether the next block is reachable, and it replaces the phis of a join with only
//! one. Until it is finished, it changes nothing that the walk has passed. So `simplify` can drive it, and then never looks
//! at the code that goes.

use crate::code::{Class, MarkerLinks};
use crate::hash::WordMap;
use crate::passes::phis;
use crate::{Builder, If, Instr, Jump, Marker, Shape, Value};

/// The edges into a block that control can take.
#[derive(Clone, Copy, Default)]
struct LiveEdges {
    count: u32,
    last: Option<Instr>,
}

impl LiveEdges {
    fn add(&mut self, edge: Option<Instr>) {
        self.count += u32::from(edge.is_some());
        self.last = edge.or(self.last);
    }
}

/// A construct that the walk is in.
#[derive(Clone, Copy)]
struct OpenConstruct {
    start: Instr,
    end: Instr,
    /// The marker that ends the current list.
    list_end: Instr,
    /// The edges to the block after the construct.
    exits: LiveEdges,
    /// The edges to the end of a loop's current list.
    continues: LiveEdges,
    /// The position of the loop around it.
    outer_loop: Option<usize>,
}

/// The state of one walk.
#[derive(Default)]
pub(super) struct Pruner {
    open: Vec<OpenConstruct>,
    /// The position of the innermost loop in `open`.
    innermost_loop: Option<usize>,
    /// Whether the walk has just passed a jump, or a marker that control cannot get past.
    is_unreachable: bool,
    /// The loops that never repeat, and so are only entered from above.
    single_trips: Vec<Instr>,
    pub(super) progress: bool,
    /// Whether a jump was removed or exposed, so that phis may have the wrong edges.
    edges_changed: bool,
}

impl Pruner {
    /// Takes each marker and jump in order. Afterwards the walk goes on behind the instruction that it returns. That is
    /// the same one, unless it was an if that has been folded.
    #[inline(never)]
    pub(super) fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> Instr {
        let (this, previous) = (b.at(instr), b.at(instr).prev());
        if this.class() == Class::Jump {
            self.jump(b, instr);
            self.is_unreachable = true;
        } else if this.has_sources() && self.fold_if(b, instr) {
            return previous;
        } else {
            self.is_unreachable = !self.cross(b, instr, !self.is_unreachable);
        }
        if self.is_unreachable {
            self.discard(b, instr, self.open.last().map_or(Instr::END, |open| open.list_end));
        }
        instr
    }

    /// Brings the phis that the walk has passed up to date. Returns whether there may have been any to change.
    pub(super) fn finish(&mut self, b: &mut Builder<'_>) -> bool {
        let mut has_changed = self.edges_changed;
        for &header in &self.single_trips {
            has_changed |= phis::take_edge(b, header, header);
        }
        if self.edges_changed {
            b.repair_phi_edges();
        }
        self.progress |= has_changed;
        has_changed
    }

    fn jump(&mut self, b: &Builder<'_>, jump: Instr) {
        match (b.as_jump(jump), self.innermost_loop.map(|position| &mut self.open[position])) {
            (Some(Jump::Break), Some(open)) => open.exits.add(Some(jump)),
            (Some(Jump::Continue), Some(open)) => open.continues.add(Some(jump)),
            _ => {}
        }
    }

    /// Returns whether the block after the marker is reachable. The one before an if or a loop always is.
    fn cross(&mut self, b: &mut Builder<'_>, marker: Instr, reachable: bool) -> bool {
        let kind = b.as_marker(marker);
        if let Some(MarkerLinks::Opening { middle, end }) = b.at(marker).marker_links() {
            const USUAL_DEPTH: usize = 8;
            self.open.reserve(USUAL_DEPTH.saturating_sub(self.open.len()));
            let outer_loop = self.innermost_loop;
            if kind == Some(Marker::Loop) {
                self.innermost_loop = Some(self.open.len());
            }
            self.open.push(OpenConstruct {
                start: marker,
                end,
                list_end: middle.unwrap_or(end),
                exits: LiveEdges::default(),
                continues: LiveEdges::default(),
                outer_loop,
            });
            return true;
        }
        let Some(open) = self.open.last_mut() else { return true };
        let edges = if matches!(kind, Some(Marker::Else | Marker::EndIf)) {
            &mut open.exits
        } else {
            &mut open.continues
        };
        edges.add(reachable.then_some(marker));
        open.list_end = open.end;
        let entries = match kind {
            Some(Marker::Else) => LiveEdges { count: 1, last: Some(open.start) },
            Some(Marker::Continuing) => std::mem::take(&mut open.continues),
            Some(Marker::EndLoop) => {
                self.innermost_loop = open.outer_loop;
                self.single_trips.extend((open.continues.count == 0).then_some(open.start));
                open.exits
            }
            _ => open.exits,
        };
        if marker == open.end {
            self.open.pop();
        }
        if let LiveEdges { count: 1, last: Some(edge) } = entries {
            self.progress |= phis::take_edge(b, marker, edge);
        }
        entries.count > 0
    }

    /// Replaces an if whose condition is known with the list that it runs.
    fn fold_if(&mut self, b: &mut Builder<'_>, marker: Instr) -> bool {
        let Some(condition) = b.sources(marker).next() else { return false };
        let Some(bits) = b.const_bits(condition).or(b.is_undef(condition).then_some(0)) else { return false };
        let Some(If { start, else_marker, end }) = b.as_if(marker) else { return false };
        let (kept_end, dropped) =
            if bits != 0 { (else_marker, (else_marker, end)) } else { (end, (start, else_marker)) };
        self.edges_changed |= b.edge_before(kept_end) != kept_end;
        phis::take_edge(b, end, kept_end);
        self.discard(b, dropped.0, dropped.1);
        for marker in [start, else_marker, end] {
            b.remove(marker);
        }
        self.progress = true;
        true
    }

    /// Removes the code between two instructions, which cannot run.
    fn discard(&mut self, b: &mut Builder<'_>, after: Instr, before: Instr) {
        if b.at(after).next() != before {
            self.edges_changed |= remove_unreachable(b, after, before);
            self.progress = true;
        }
    }
}

/// Removes code that cannot run. Whatever still reads its values cannot run either, and gets an undef. Returns whether
/// there was a jump.
pub(super) fn remove_unreachable(b: &mut Builder<'_>, after: Instr, before: Instr) -> bool {
    let (mut undefs, mut has_jump) = (WordMap::default(), false);
    while let Some(instr) = b.instrs_between(after, before).next() {
        has_jump |= b.at(instr).class() == Class::Jump;
        match b.at(instr).shape() {
            Shape::NONE => b.remove(instr),
            shape => {
                let undef = *undefs.entry(shape).or_insert_with(|| b.at_start(|b| b.undef(shape)));
                b.replace_by_live(Value(instr.0), undef);
            }
        }
    }
    has_jump
}
