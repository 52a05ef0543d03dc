//! Removing control flow that cannot run, that always goes one way, or that computes nothing.

use super::float_rules::FloatRules;
use super::{fold, needed};
use crate::code::record::Class;
use crate::passes::ssa::phis;
use crate::passes::walk::for_each_function;
use crate::{Builder, If, Instr, Jump, Marker, Shader, Value};

/// Also removes unused values. A few walks.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let rules = FloatRules::new(shader);
    for_each_function(shader, |b| {
        let mut walk = Walk {
            rules: &rules,
            open: Vec::new(),
            loops: Vec::new(),
            progress: false,
            edges_changed: false,
        };
        walk.run(b);
        if walk.edges_changed {
            b.repair_phi_edges();
        }
        b.body.apply_forwards();
        walk.progress | needed::remove_the_rest(b)
    })
}

/// The edges into a block that control can take.
#[derive(Clone, Copy, Default)]
struct Ways {
    count: u32,
    last: Option<Instr>,
}

impl Ways {
    fn add(&mut self, edge: Option<Instr>) {
        self.count += u32::from(edge.is_some());
        self.last = edge.or(self.last);
    }
}

/// A construct that the walk is in.
#[derive(Clone, Copy)]
struct Open {
    start: Instr,
    /// The marker that ends the current list.
    list_end: Instr,
    /// To the block after the construct.
    exits: Ways,
    /// To the end of a loop's current list.
    continues: Ways,
}

struct Walk<'a> {
    rules: &'a FloatRules,
    open: Vec<Open>,
    /// The positions of the loops in `open`.
    loops: Vec<usize>,
    progress: bool,
    edges_changed: bool,
}

impl Walk<'_> {
    fn run(&mut self, b: &mut Builder<'_>) {
        let (mut previous, mut reachable) = (Instr::START, true);
        loop {
            if !reachable {
                self.discard(b, previous, self.open.last().map_or(Instr::END, |open| open.list_end));
            }
            let instr = Instr(b.record(previous).next);
            let class = b.record(instr).class;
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
        let (kind, links) = (b.as_marker(marker), b.operands(marker).1);
        if let &[middle, end] = links {
            let list_end = Instr(if middle == Instr::START.0 { end } else { middle });
            self.loops.extend((kind == Some(Marker::Loop)).then_some(self.open.len()));
            self.open.push(Open {
                start: marker,
                list_end,
                exits: Ways::default(),
                continues: Ways::default(),
            });
            return true;
        }
        let Some(mut open) = self.open.pop() else { return true };
        let ways = if matches!(kind, Some(Marker::Else | Marker::EndIf)) {
            &mut open.exits
        } else {
            &mut open.continues
        };
        ways.add(reachable.then_some(marker));
        open.list_end = Instr(b.operands(open.start).1[1]);
        let ways_in = match kind {
            Some(Marker::Else) => Ways { count: 1, last: Some(open.start) },
            Some(Marker::Continuing) => std::mem::take(&mut open.continues),
            Some(Marker::EndLoop) => {
                self.loops.pop();
                if open.continues.count == 0 {
                    self.progress |= phis::take_edge(b, open.start, open.start);
                }
                open.exits
            }
            _ => open.exits,
        };
        self.open.extend((marker != open.list_end).then_some(open));
        if let Ways { count: 1, last: Some(edge) } = ways_in {
            self.progress |= phis::take_edge(b, marker, edge);
        }
        ways_in.count > 0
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
        [start, else_marker, end].into_iter().for_each(|marker| b.remove(marker));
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
