//! Restoring SSA form after edits to control flow.

use super::flow::Flow;
use super::phis;
use super::reaching::Reaching;
use crate::{Builder, Instr, Value};

impl Builder<'_> {
    /// Restores SSA form after jumps or constructs were added or removed. Returns whether it changed anything.
    ///
    /// Phis lose the edges that are gone, and are undefined on new ones. A use that its definition no longer
    /// dominates reads a new phi, which is undefined on the paths that miss the definition in the same iteration.
    /// Definitions must still come before their uses in the list. Nearly linear in the size of the body.
    pub fn repair_ssa(&mut self) -> bool {
        let (flow, mut block_of) = self.number_blocks();
        let mended = mend_edges(self, &flow, &block_of);
        block_of.resize(self.bound(), 0);
        mended | mend_uses(self, &flow, &block_of)
    }

    /// The part of [`repair_ssa`](Self::repair_ssa) that is enough where no path was added.
    pub(in crate::passes) fn repair_phi_edges(&mut self) {
        let (flow, block_of) = self.number_blocks();
        mend_edges(self, &flow, &block_of);
    }

    /// Gives the control flow, and the block of each instruction.
    fn number_blocks(&self) -> (Flow, Vec<u32>) {
        let mut markers = Vec::new();
        // A marker counts as part of the block that it ends, as an edge and an if's condition do.
        let mut block_of = vec![0; self.bound()];
        for instr in self.instrs() {
            block_of[instr.index()] = markers.len() as u32;
            if self.as_marker(instr).is_some() {
                markers.push(instr);
            }
        }
        (Flow::new(self, &markers), block_of)
    }
}

fn mend_edges(b: &mut Builder<'_>, flow: &Flow, block_of: &[u32]) -> bool {
    let mut progress = false;
    let mut known = vec![None; flow.block_count()];
    let (mut phis, mut incoming) = (Vec::new(), Vec::new());
    for join in flow.joins() {
        phis.extend(b.phis_after(join.marker));
        for phi in phis.drain(..) {
            let mut old_count = 0;
            for (edge, value) in b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()) {
                old_count += 1;
                if b.contains(edge) && b.contains(value.instr()) {
                    known[block_of[edge.index()] as usize] = Some((phi, edge, value));
                }
            }
            let (shape, mut undef) = (b.shape(phi), None);
            incoming.clear();
            incoming.extend(flow.predecessors(join).map(|(block, edge)| match known[block as usize] {
                Some((owner, old_edge, value)) if (owner, old_edge) == (phi, edge) => (edge, value),
                _ => (edge, *undef.get_or_insert_with(|| b.at_start(|b| b.undef(shape)))),
            }));
            if undef.is_some() || incoming.len() != old_count {
                b.set_incoming(phi, &incoming);
                progress = true;
            }
        }
    }
    progress
}

/// A source that its definition may not dominate.
struct Use {
    instr: Instr,
    position: usize,
    block: u32,
    value: Value,
}

fn mend_uses(b: &mut Builder<'_>, flow: &Flow, block_of: &[u32]) -> bool {
    let mut uses = Vec::new();
    for instr in b.instrs() {
        let edges = b.as_phi(instr).map(|_| b.operands(instr).1);
        for (position, value) in b.sources(instr).enumerate() {
            let block = block_of[edges.map_or(instr.index(), |edges| edges[position] as usize)];
            if flow.is_reachable(block) && flow.last_join_between(block_of[value.index()], block).is_some() {
                uses.push(Use { instr, position, block, value });
            }
        }
    }
    uses.sort_by_key(|found| found.value);
    let groups = (0..).zip(uses.chunk_by(|a, b| a.value == b.value));
    let writes = groups.clone().map(|(slot, group)| (slot, block_of[group[0].value.index()]));
    let mut reaching = Reaching::new(flow, writes.clone().count(), writes, false, i64::MAX);
    let mut new_values = Vec::with_capacity(uses.len());
    for (slot, group) in groups {
        let value = group[0].value;
        let shape = b.shape(value);
        reaching.write(slot, block_of[value.index()], value);
        new_values.extend(group.iter().map(|found| reaching.read(b, slot, found.block, shape)));
    }
    reaching.finish(b);
    for (marker, phi) in reaching.phis().rev() {
        phis::remove_if_trivial(b, marker, phi);
    }
    let mut progress = false;
    for (found, new) in uses.iter().zip(new_values) {
        progress |= b.current(new) != found.value;
        b.set_source(found.instr, found.position, new);
    }
    progress
}
