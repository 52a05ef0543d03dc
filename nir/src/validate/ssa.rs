//! The rules of SSA form: definitions dominate their uses, and phis match their block's edges.

use super::Check;
use crate::analysis::{BlockId, Cfg, Dominance};
use crate::{Body, Instr, Phi, Value};

struct Form<'a> {
    body: &'a Body,
    positions: &'a [u32],
    cfg: Cfg,
    dominance: Dominance,
    /// The last phi that had a value for each block.
    last_phi: Vec<Instr>,
}

/// `positions` gives each instruction's place in the list, whose nesting is known to be sound.
pub(super) fn check(body: &Body, positions: &[u32]) -> Check {
    let cfg = Cfg::new(body);
    let (dominance, last_phi) = (Dominance::new(&cfg), vec![Instr::START; cfg.blocks().len()]);
    let mut form = Form { body, positions, cfg, dominance, last_phi };
    body.instrs().try_for_each(|instr| form.instr(instr).map_err(|error| error.at(instr)))
}

/// Most functions are one block, which has no phis and needs no control-flow graph.
pub(super) fn check_single_block(body: &Body, positions: &[u32]) -> Check {
    for (instr, this) in body.ordered() {
        for (position, value) in this.sources().enumerate() {
            precedes(positions, position, value, positions[instr.index()])
                .map_err(|error| error.at(instr))?;
        }
    }
    Ok(())
}

#[inline]
fn precedes(positions: &[u32], position: usize, value: Value, place: u32) -> Check {
    ensure!(positions[value.index()] < place, "source {position} is used before its definition");
    Ok(())
}

/// Checks only that each value is defined before it is read, which for a phi is at the edge.
pub(super) fn check_order(body: &Body, positions: &[u32]) -> Check {
    let is_ordered = |instr: Instr| {
        body.sources(instr).enumerate().all(|(position, value)| {
            let edge = body.as_phi(instr).and_then(|phi| phi.edge(position)).unwrap_or(instr);
            !body.contains(edge)
                || positions[value.index()] < positions[edge.index()].max(positions[instr.index()])
        })
    };
    let early = body.instrs().find(|&instr| !is_ordered(instr));
    early.map_or(Ok(()), |instr| Err(invalid!("a source is used before its definition").at(instr)))
}

impl Form<'_> {
    fn instr(&mut self, instr: Instr) -> Check {
        if let Some(phi) = self.body.as_phi(instr) {
            return self.phi(instr, phi);
        }
        let (block, place) = (self.cfg.block_of(instr), self.positions[instr.index()]);
        let mut sources = self.body.sources(instr).enumerate();
        sources.try_for_each(|(position, value)| self.available(position, value, block, place))
    }

    fn phi(&mut self, instr: Instr, phi: Phi<'_>) -> Check {
        let block = self.cfg.block_of(instr);
        let (given, wanted) = (phi.incoming().len(), self.cfg.predecessors(block).len());
        ensure!(given == wanted, "the phi has {given} values, but its block has {wanted} predecessors");
        for (position, (edge, value)) in phi.incoming().enumerate() {
            ensure!(self.body.contains(edge), "edge {position} does not exist");
            let from = self.cfg.block_of(edge);
            let enters = self.cfg.edge(from) == edge && self.cfg.successors(from).any(|to| to == block);
            ensure!(enters, "edge {position} does not enter the phi's block");
            let last = std::mem::replace(&mut self.last_phi[from.index()], instr);
            ensure!(last != instr, "the phi has two values for {from}");
            let place = self.positions[edge.index()].max(self.positions[instr.index()]);
            self.available(position, value, from, place)?;
        }
        Ok(())
    }

    fn available(&self, position: usize, value: Value, block: BlockId, place: u32) -> Check {
        precedes(self.positions, position, value, place)?;
        let home = self.cfg.block_of(value);
        ensure!(
            home == block || !self.cfg.is_reachable(block) || self.dominance.dominates(home, block),
            "source {position} is defined in {home}, which does not dominate {block}"
        );
        Ok(())
    }
}
