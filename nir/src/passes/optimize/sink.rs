//! Moving constants and loads down to their first use, like `nir_opt_sink` and `nir_opt_move`. That shortens live ranges,
//! and a load that one branch needs then runs only there.
//!
//! An instruction goes to the nearest block that dominates all its uses, but never into or out of a loop. The walk goes
//! backwards, so the uses have their final places by then, and a load takes its derefs along.

use super::cse::can_move;
use crate::analysis::{BlockId, Cfg, Dominance};
use crate::code::Class;
use crate::{Builder, Cursor, Instr, IntrinsicFamily, IntrinsicOp, Value};

/// A use inside more loops than this, counted from the definition, keeps the definition where it is.
const MAX_LOOP_DEPTH: usize = 32;

/// What the uses so far allow.
#[derive(Clone, Copy)]
enum Demand {
    Unused,
    /// The block that dominates them, and the instruction before which the first of them stands.
    Before(BlockId, Instr),
    Pinned,
}

struct Sinker {
    cfg: Cfg,
    dominance: Dominance,
    positions: Vec<u32>,
    demands: Vec<Demand>,
}

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    let (cfg, order) = (Cfg::new(b), b.instrs().collect::<Vec<_>>());
    let (positions, demands) = (vec![u32::MAX; b.bound()], vec![Demand::Unused; b.bound()]);
    let mut sinker = Sinker { dominance: Dominance::new(&cfg), cfg, positions, demands };
    for (position, instr) in (0..).zip(&order) {
        sinker.positions[instr.index()] = position;
    }
    for (edge, value) in order.iter().filter_map(|&instr| b.as_phi(instr)).flat_map(|phi| phi.incoming()) {
        sinker.note_use(value, edge);
    }
    // For each instruction, the first of those that have been put before it.
    let (mut fronts, mut progress) = ((0..b.bound()).map(Instr::from_index).collect::<Vec<_>>(), false);
    for &instr in order.iter().rev().filter(|&&instr| b.as_phi(instr).is_none()).collect::<Vec<_>>() {
        let anchor = sinker.anchor(instr).filter(|_| is_worth_sinking(b, instr));
        if let Some(anchor) = anchor {
            let front = std::mem::replace(&mut fronts[anchor.index()], instr);
            progress |= b.next(instr) != front;
            b.move_cursor(Cursor::Before(front));
            b.move_here(instr, instr);
        }
        // Most sources are arithmetic, which stays where it is.
        let movable = b.sources(instr).filter(|&source| b.at(source).class() != Class::Alu);
        movable.for_each(|source| sinker.note_use(source, anchor.unwrap_or(instr)));
    }
    progress
}

fn is_worth_sinking(b: &Builder<'_>, instr: Instr) -> bool {
    use IntrinsicFamily::{Descriptor, Memory, SystemValue};
    let is_load = |op: IntrinsicOp| match op {
        IntrinsicOp::LOAD_INPUT | IntrinsicOp::LOAD_PER_VERTEX_INPUT => true,
        // Interpolation may need the whole quad, which a branch can split.
        IntrinsicOp::LOAD_INTERPOLATED_SYSTEM_VALUE => false,
        _ => op == IntrinsicOp::ADD_BASE || matches!(op.family(), Memory | Descriptor | SystemValue),
    };
    matches!(b.at(instr).class(), Class::Const | Class::Undef | Class::Deref)
        || b.as_intrinsic(instr).is_some_and(|load| is_load(load.op()) && can_move(b, instr))
}

impl Sinker {
    fn note_use(&mut self, value: Value, point: Instr) {
        let (block, demand) = (self.cfg.block_of(point), &mut self.demands[value.index()]);
        let (known, first) = match *demand {
            Demand::Pinned => return,
            Demand::Unused => (block, point),
            Demand::Before(known, first) => (known, first),
        };
        let first = std::cmp::min_by_key(first, point, |instr| self.positions[instr.index()]);
        *demand = self
            .dominance
            .common_dominator(known, block)
            .map_or(Demand::Pinned, |it| Demand::Before(it, first));
    }

    /// The instruction or edge before which one can go.
    fn anchor(&self, instr: Instr) -> Option<Instr> {
        let Demand::Before(block, first) = self.demands[instr.index()] else { return None };
        let own_loop = self.cfg.enclosing_loop(self.cfg.block_of(instr));
        let before_loop = |&block: &BlockId| Some(self.cfg.block_of(self.cfg.enclosing_loop(block)?.start));
        let mut outwards = std::iter::successors(Some(block), before_loop).take(MAX_LOOP_DEPTH);
        let block = outwards.find(|&block| self.cfg.enclosing_loop(block) == own_loop)?;
        Some(if self.cfg.block_of(first) == block { first } else { self.cfg.edge(block) })
    }
}
