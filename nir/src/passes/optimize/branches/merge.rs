//! Moving an if into the one just before it.
//!
//! ```text
//! if c { A } else { B }            =>     if c { A; C } else { B; D }              equal conditions
//! if c { C } else { D }
//!
//! if c { A } else { B }            =>     if c { A; if p { C } } else { B }        threading
//! if phi(p, false) { C }
//! ```
//!
//! In both, exactly the same invocations run each list together as before. The code that moves may read the first if's
//! phis, which now come after it. So a last walk gives each such use the phi's value for the list that it is in.
//! A jump that moves would also pass those phis by, so it stays if one of them is read where the jump leads.
//!
//! Control must reach the ends of both lists of the first if. Otherwise later code may read the values of one list
//! without any phi.

use std::collections::BTreeSet;

use super::phis::if_before;
use super::{move_run, rename_edges, run_between};
use crate::analysis::Cfg;
use crate::code::Class;
use crate::order::positions;
use crate::passes::phis::value_on;
use crate::{Body, Builder, If, Instr, Marker, Value};

/// The most instructions between two ifs that move in front of the first.
const MAX_BETWEEN: usize = 16;
/// Threading repeats each phi of the second if, and does so again at each level that the if moves down.
const MAX_THREADED_PHIS: usize = 24;

#[derive(Default)]
pub(super) struct Merger {
    /// The ends of the ifs that have a phi which is read beyond its loop's body or continue list. They are found just
    /// before the first merge.
    escaping: Option<BTreeSet<Instr>>,
    /// The ends of the ifs in which nothing reaches the end of a list, as after an endless loop. They are found with
    /// `escaping`.
    unfinished: Option<BTreeSet<Instr>>,
    has_merged: bool,
    /// Whether a list now ends in a jump, so that phis have edges that are gone.
    edges_changed: bool,
}

impl Merger {
    /// Moves `second` into `first`, if it can. No marker lies between them. `has_jump` is about all of `second`.
    pub(super) fn merge(&mut self, b: &mut Builder<'_>, first: If, second: If, has_jump: bool) -> bool {
        let ends = [first.else_marker, first.end];
        let goes_on =
            [first.start, first.else_marker, first.end, second.start].map(|it| b.edge_before(it) == it);
        let is_equal =
            b.condition(first) == b.condition(second) && b.hint(first.start) == b.hint(second.start);
        let thread = Thread::find(b, first, second);
        if goes_on.contains(&false) || !is_equal && thread.is_none() {
            return false;
        }
        let escaping = self.escaping.get_or_insert_with(|| ifs_with_escaping_phis(b));
        let unfinished = self.unfinished.get_or_insert_with(|| ifs_with_unfinished_lists(b));
        let is_pinned = unfinished.contains(&first.end) || has_jump && escaping.contains(&first.end);
        if is_pinned || !clear_between(b, first, second) {
            return false;
        }
        for ifs in [escaping, unfinished] {
            if ifs.contains(&second.end) {
                ifs.insert(first.end);
            }
        }
        let phis: Vec<Value> = b.phis_after(second.end).collect();
        match thread.filter(|_| !is_equal) {
            Some(thread) => thread.apply(b, first, second, &phis),
            None => {
                self.edges_changed |=
                    [second.else_marker, second.end].iter().any(|&it| b.edge_before(it) != it);
                move_run(b, run_between(b, second.start, second.else_marker), first.else_marker);
                move_run(b, run_between(b, second.else_marker, second.end), first.end);
                for phi in phis {
                    rename_edges(b, phi, second, ends);
                    resolve_sources(b, phi, first);
                }
                [second.start, second.else_marker, second.end]
                    .into_iter()
                    .for_each(|marker| b.remove(marker));
            }
        }

        self.has_merged = true;
        true
    }

    /// Returns whether anything was merged.
    pub(super) fn finish(self, b: &mut Builder<'_>) -> bool {
        if self.has_merged {
            resolve_early_uses(b);
        }
        if self.edges_changed {
            b.repair_phi_edges();
        }
        self.has_merged
    }
}

/// The second if does nothing when control comes from one list of the first.
struct Thread {
    /// The ends of the first if's two lists.
    idle_edge: Instr,
    busy_edge: Instr,
    /// The end of the second if's empty list.
    empty_edge: Instr,
}

impl Thread {
    fn find(body: &Body, first: If, second: If) -> Option<Self> {
        let phi = Some(body.condition(second)).filter(|&phi| if_before(body, phi) == Some(first))?;
        if body.phis_after(second.end).nth(MAX_THREADED_PHIS).is_some() {
            return None;
        }
        [[first.else_marker, first.end], [first.end, first.else_marker]].into_iter().find_map(
            |[idle_edge, busy_edge]| {
                let (start, empty_edge) = match body.const_bits(value_on(body, phi, idle_edge))? {
                    0 => (second.else_marker, second.end),
                    _ => (second.start, second.else_marker),
                };
                (body.next(start) == empty_edge).then_some(Self { idle_edge, busy_edge, empty_edge })
            },
        )
    }

    fn apply(self, b: &mut Builder<'_>, first: If, second: If, phis: &[Value]) {
        b.set_source(second.start, 0, value_on(b, b.condition(second), self.busy_edge));
        move_run(b, Some((second.start, second.end)), self.busy_edge);
        for &phi in phis {
            let incoming: Vec<_> = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
            let (inner, idle) =
                (b.phi(second.end, b.shape(phi), &incoming), value_on(b, phi, self.empty_edge));
            b.set_incoming(phi, &[(self.busy_edge, inner), (self.idle_edge, idle)]);
            resolve_sources(b, phi, first);
        }
    }
}

/// Moves all but the phis from between two ifs to before the first, if it is little, pure, and reads none of the phis.
fn clear_between(b: &mut Builder<'_>, first: If, second: If) -> bool {
    let backwards = b.instrs_between(first.end, second.start).rev();
    let between: Vec<Instr> =
        backwards.take_while(|&instr| b.as_phi(instr).is_none()).take(MAX_BETWEEN + 1).collect();
    let can_move = |&instr: &Instr| {
        let is_pure = match b.at(instr).alu_op() {
            // A jump inside the first if may have kept an invocation from it.
            Some(op) => op.can_speculate(),
            None => matches!(b.at(instr).class(), Class::Const | Class::Undef | Class::Deref),
        };
        is_pure && b.sources(instr).all(|source| if_before(b, source) != Some(first))
    };
    if between.len() > MAX_BETWEEN || !between.iter().all(can_move) {
        return false;
    }
    between.iter().for_each(|&instr| b.body.drop_promises(instr));
    move_run(b, between.last().copied().zip(between.first().copied()), first.start);
    true
}

/// Makes a phi that now follows `node` read past that if's other phis.
fn resolve_sources(b: &mut Builder<'_>, phi: Value, node: If) {
    let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
    let resolve =
        |edge, value| if if_before(b, value) == Some(node) { value_on(b, value, edge) } else { value };
    let resolved: Vec<_> = incoming.map(|(edge, value)| (edge, resolve(edge, value))).collect();
    b.set_incoming(phi, &resolved);
}

/// Where an instruction reads a source, which for a phi is at the edge.
fn point_of_use(body: &Body, instr: Instr, position: usize) -> Instr {
    body.as_phi(instr).and_then(|phi| phi.edge(position)).unwrap_or(instr)
}

#[inline]
fn reads_phi(body: &Body, instr: Instr) -> bool {
    body.at(instr).any_source(|source| body.at(body.current(source)).class() == Class::Phi)
}

fn ifs_with_unfinished_lists(body: &Body) -> BTreeSet<Instr> {
    let cfg = Cfg::new(body);
    let unreachable = cfg.blocks().filter(|&block| !cfg.is_reachable(block));
    let ended_if = |end| body.as_if(end).filter(|node| node.start != end).map(|node| node.end);
    unreachable.filter_map(|block| ended_if(cfg.block(block).end)).collect()
}

fn ifs_with_escaping_phis(body: &Body) -> BTreeSet<Instr> {
    let mut escaping = BTreeSet::new();
    if !body.has_any(|instr| instr.is_marker(Marker::Loop)) {
        return escaping;
    }
    // For each instruction, the position at which the innermost list of a loop around it ends.
    let (positions, mut limits, mut open) = (positions(body), vec![u32::MAX; body.bound()], Vec::new());
    for instr in body.instrs() {
        if let Some(node) = body.as_loop(instr) {
            if instr == node.start {
                open.extend([Some(node.end), node.continuing].into_iter().flatten());
            } else {
                open.pop();
            }
        }
        limits[instr.index()] = open.last().map_or(u32::MAX, |end| positions[end.index()]);
    }
    for (instr, _) in body.ordered().filter(|&(instr, _)| reads_phi(body, instr)) {
        for (position, source) in body.sources(instr).enumerate() {
            if positions[point_of_use(body, instr, position).index()] > limits[source.index()] {
                escaping.extend(if_before(body, source).map(|node| node.end));
            }
        }
    }
    escaping
}

/// Gives each use of a phi that lies inside the phi's own if the value for its list.
fn resolve_early_uses(b: &mut Builder<'_>) {
    let positions = positions(b);
    let position = |instr: Instr| positions[instr.index()];
    b.for_each_wanted(reads_phi, |b, instr| {
        let count = b.sources(instr).len();
        for at in 0..count {
            let point = position(point_of_use(b, instr, at));
            let Some(mut value) = b.at(instr).sources().nth(at).map(|source| b.current(source)) else {
                break;
            };
            while let Some(node) = if_before(b, value).filter(|node| point <= position(node.end)) {
                let edge = if point <= position(node.else_marker) { node.else_marker } else { node.end };
                match value_on(b, value, edge) {
                    // A list that ends in a jump gives the phi nothing. Only unreachable code can ask for that.
                    same if same == value => break,
                    inner => value = inner,
                }
            }
            b.set_source(instr, at, value);
        }
        false
    });
}
