//! Removing control flow that cannot run, that always goes one way, or that computes nothing, like `nir_opt_dead_cf`.
//!
//! A forward walk folds the ifs whose condition is constant and discards unreachable code. It counts the live edges into
//! each join as it goes, so it knows at every marker whether the next block is reachable, and it replaces the phis of a
//! join with only one. [Aggressive dead-code elimination](aggressive_dce) then removes what computes nothing.

use super::float_rules::FloatRules;
use super::{aggressive_dce, fold};
use crate::code::{Class, InstrRef, MarkerLinks};
use crate::passes::phis;
use crate::passes::ssa::dead_code;
use crate::passes::walk::{compact_if_sparse, for_each_function};
use crate::{Builder, If, Instr, Jump, Marker, Shader, Value};

/// The most that a run has removed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::passes) enum Removed {
    Nothing,
    /// Only what nothing needs, so every instruction that stays has the operands that it had.
    Unused,
    Flow,
}

/// Also removes unused values. Linear in the size of the shader.
pub(in crate::passes) fn run(shader: &mut Shader) -> Removed {
    let (rules, mut most) = (FloatRules::new(shader), Removed::Nothing);
    for_each_function(shader, |b| {
        let removed = prune(b, &rules);
        compact_if_sparse(b, 1);
        most = most.max(removed);
        removed != Removed::Nothing
    });
    most
}

fn prune(b: &mut Builder<'_>, rules: &FloatRules) -> Removed {
    let unused_if = |progress| if progress { Removed::Unused } else { Removed::Nothing };
    let is_flow = |it: InstrRef<'_>| {
        it.class() == Class::Jump || it.is_marker(Marker::If) || it.is_marker(Marker::Loop)
    };
    if !b.has_any(is_flow) {
        return unused_if(dead_code::run_on_function(b));
    }
    let mut pruner =
        Pruner { rules, open: Vec::new(), loops: Vec::new(), progress: false, edges_changed: false };
    pruner.run(b);
    if pruner.edges_changed {
        b.repair_phi_edges();
    }
    b.body.apply_replacements();
    let removed = aggressive_dce::run(b);
    if pruner.progress { Removed::Flow } else { removed }
}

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
}

/// The state of the forward walk.
struct Pruner<'a> {
    rules: &'a FloatRules,
    open: Vec<OpenConstruct>,
    /// The positions of the loops in `open`.
    loops: Vec<usize>,
    progress: bool,
    /// Whether a jump was removed or exposed, so that phis may have the wrong edges.
    edges_changed: bool,
}

impl Pruner<'_> {
    fn run(&mut self, b: &mut Builder<'_>) {
        let (mut previous, mut reachable) = (Instr::START, true);
        loop {
            if !reachable {
                self.discard(b, previous, self.open.last().map_or(Instr::END, |open| open.list_end));
            }
            let instr = b.at(previous).next();
            let class = b.at(instr).class();
            match class {
                _ if instr == Instr::END => return,
                Class::Marker if self.fold_if(b, instr) => continue,
                Class::Marker => reachable = self.cross(b, instr, reachable),
                Class::Jump => {
                    self.jump(b, instr);
                    reachable = false;
                }
                // What a removed if has made constant may decide the next one.
                Class::Alu if self.progress && fold::instr(b, self.rules, instr) => continue,
                _ => {}
            }
            previous = instr;
        }
    }

    fn jump(&mut self, b: &Builder<'_>, jump: Instr) {
        match (b.as_jump(jump), self.loops.last().map(|&position| &mut self.open[position])) {
            (Some(Jump::Break), Some(open)) => open.exits.add(Some(jump)),
            (Some(Jump::Continue), Some(open)) => open.continues.add(Some(jump)),
            _ => {}
        }
    }

    /// Returns whether the block after the marker is reachable. The one before an if or a loop always is.
    fn cross(&mut self, b: &mut Builder<'_>, marker: Instr, reachable: bool) -> bool {
        let kind = b.as_marker(marker);
        if let Some(MarkerLinks::Opening { middle, end }) = b.at(marker).marker_links() {
            if kind == Some(Marker::Loop) {
                self.loops.push(self.open.len());
            }
            self.open.push(OpenConstruct {
                start: marker,
                end,
                list_end: middle.unwrap_or(end),
                exits: LiveEdges::default(),
                continues: LiveEdges::default(),
            });
            return true;
        }
        let Some(mut open) = self.open.pop() else { return true };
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
                self.loops.pop();
                // A loop that never repeats is only entered from above.
                if open.continues.count == 0 {
                    self.progress |= phis::take_edge(b, open.start, open.start);
                }
                open.exits
            }
            _ => open.exits,
        };
        if marker != open.end {
            self.open.push(open);
        }
        if let LiveEdges { count: 1, last: Some(edge) } = entries {
            self.progress |= phis::take_edge(b, marker, edge);
        }
        entries.count > 0
    }

    /// Replaces an if whose condition is known with the list that it runs.
    fn fold_if(&mut self, b: &mut Builder<'_>, marker: Instr) -> bool {
        let Some(node @ If { start, else_marker, end }) = b.as_if(marker).filter(|node| node.start == marker)
        else {
            return false;
        };
        let condition = b.condition(node);
        let Some(bits) = b.const_bits(condition).or(b.is_undef(condition).then_some(0)) else { return false };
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

    /// Removes code that cannot run. Whatever still reads its values cannot run either.
    fn discard(&mut self, b: &mut Builder<'_>, after: Instr, before: Instr) {
        while let Some(instr) = b.instrs_between(after, before).next() {
            self.edges_changed |= b.as_jump(instr).is_some();
            self.progress = true;
            match b.result(instr).map(|value| (value, b.shape(value))) {
                Some((value, shape)) => {
                    let undef: Value = b.at_start(|b| b.undef(shape));
                    b.replace(value, undef);
                }
                None => b.remove(instr),
            }
        }
    }
}
