//! SSA repair: restoring SSA form after edits to the control flow, like NIR's `nir_repair_ssa`.
//!
//! It has three steps:
//!
//! 1. Each phi gets exactly the edges of its block. It is undefined on new ones.
//! 2. The uses that their definitions no longer dominate are found. Constants and derefs are built again at the use.
//! 3. Each other such value becomes a slot of the [`SsaBuilder`], with its definition as the only write, and the uses
//!    become reads.
//!
//! Here an inlined return has become a break, which opens a path around `%1`:
//!
//! ```text
//! loop {                               loop {
//!     if a { flag = true; break }          if a { flag = true; break }
//!     %1 = ...                             %1 = ...
//!     if b { break }              =>       if b { break }
//! }                                    }
//!                                      %2 = phi undef, %1
//! if flag { break }                    if flag { break }
//! use %1                               use %2
//! ```
//!
//! # Invariants
//!
//! - Definitions still precede their uses in the list. Only dominance may be broken.
//! - No path that misses a definition really reaches its use, as the flag ensures above. So such a path may bring an
//!   undef, and no value needs to be carried around a loop.
//! - A repair never fails. What does not fit in the [budget](super::budget) for phis goes through locals.

use super::budget::PhiBudget;
use super::construct::{LoopCarried, SsaBuilder};
use super::{demote, wide_joins};
use crate::analysis::{BlockId, Cfg, Dominance, Join, RegionTree};
use crate::code::Class;
use crate::passes::phis;
use crate::passes::walk::has_room;
use crate::{Access, Body, Builder, Cursor, DerefKind, Instr, InstrKind, Value};

impl Builder<'_> {
    /// Restores SSA form after jumps or constructs were added or removed. Returns whether it changed anything.
    ///
    /// Phis lose the edges that are gone, and are undefined on new ones. A use that its definition no longer
    /// dominates reads a new phi, which is undefined on the paths that miss the definition in the same iteration. A
    /// constant or a deref is built again at the use instead. Definitions must still come before their uses in the
    /// list. Nearly linear in the size of the body and of the new phis.
    ///
    /// If the new edges of phis would pass the [`instruction_limit`](crate::Shader::instruction_limit), the values
    /// go through new locals instead. The result is valid and means the same, and
    /// [`to_ssa`](crate::passes::to_ssa) either promotes those locals or reports the limit.
    pub fn repair_ssa(&mut self) -> bool {
        let cursor = self.cursor();
        let progress = within_budget(self, &mut PhiBudget::new(self.shader));
        self.move_cursor(cursor);
        progress
    }

    /// Like [`repair_ssa`](Self::repair_ssa), for a pass that promotes locals afterwards and holds no handles of
    /// loops. Where the phis turn out to be quadratic, it first [splits the wide joins](wide_joins).
    pub(in crate::passes) fn repair_ssa_compactly(&mut self, budget: &mut PhiBudget) {
        let mut blocks = Blocks::new(self);
        if !wide_joins::exist(&blocks.regions) {
            repair(self, blocks, budget);
            return;
        }
        budget.spend(repair_edges(self, &mut blocks, budget.linear_share(self)).edges);
        let (uses, _) = find_broken_uses(self, &mut blocks);
        match add_phis(self, &blocks, &uses, budget.linear_share(self)) {
            Some(edges) => _ = budget.spend(edges),
            None => {
                wide_joins::split(self);
                within_budget(self, budget);
            }
        }
    }

    /// The part of [`repair_ssa`](Self::repair_ssa) that is enough where no path was added.
    pub(in crate::passes) fn repair_phi_edges(&mut self) {
        let mut blocks = Blocks::new(self);
        repair_edges(self, &mut blocks, self.shader.instruction_limit().into());
    }
}

/// Repairs without changing the control flow. Returns whether anything changed.
pub(super) fn within_budget(b: &mut Builder<'_>, budget: &mut PhiBudget) -> bool {
    repair(b, Blocks::new(b), budget)
}

/// The three steps. Returns whether anything changed.
fn repair(b: &mut Builder<'_>, mut blocks: Blocks, budget: &mut PhiBudget) -> bool {
    let EdgeRepair { progress, edges } = repair_edges(b, &mut blocks, budget.left());
    budget.spend(edges);
    let (uses, has_rebuilt) = find_broken_uses(b, &mut blocks);
    match add_phis(b, &blocks, &uses, budget.left()) {
        Some(edges) => _ = budget.spend(edges),
        None => {
            budget.exceed();
            add_locals(b, &uses);
        }
    }
    progress || has_rebuilt || !uses.is_empty()
}

/// The control flow of a body, and the block of each instruction.
struct Blocks {
    regions: RegionTree,
    /// A marker counts as part of the block that it ends, as an edge and an if's condition do.
    block_of: Vec<u32>,
}

impl Blocks {
    fn new(body: &Body) -> Self {
        let (mut markers, mut block_of) = (Vec::new(), vec![0; body.bound()]);
        for (instr, this) in body.ordered() {
            block_of[instr.index()] = markers.len() as u32;
            if this.class() == Class::Marker {
                markers.push(instr);
            }
        }
        Self { regions: RegionTree::new(body, &markers), block_of }
    }

    fn of(&self, instr: impl Into<Instr>) -> u32 {
        self.block_of[instr.into().index()]
    }
}

#[derive(Default)]
struct EdgeRepair {
    progress: bool,
    /// How many edges the phis gained.
    edges: u64,
}

/// Gives each phi exactly the edges of its join. The phis of a join that would pass `budget` become locals.
fn repair_edges(b: &mut Builder<'_>, blocks: &mut Blocks, budget: u64) -> EdgeRepair {
    let (mut repair, mut has_demoted) = (EdgeRepair::default(), false);
    // For each predecessor, the last phi that had a value for it, with the edge and that value.
    let mut known = vec![None; blocks.regions.block_count()];
    let (mut phis, mut incoming) = (Vec::new(), Vec::new());
    for join in blocks.regions.joins() {
        let gained = gained_edges(b, join);
        if repair.edges + gained > budget {
            demote::phis(b, &blocks.regions, join);
            (repair.progress, has_demoted) = (true, true);
            continue;
        }
        repair.edges += gained;
        phis.extend(b.phis_after(join.marker));
        for phi in phis.drain(..) {
            let mut old_count = 0;
            for (edge, value) in b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()) {
                old_count += 1;
                if b.contains(edge) && b.contains(value.instr()) {
                    known[blocks.of(edge) as usize] = Some((phi, edge, value));
                }
            }
            let (shape, mut undef) = (b.shape(phi), None);
            incoming.clear();
            incoming.extend(blocks.regions.predecessors(join).map(|(block, edge)| {
                match known[block as usize] {
                    Some((owner, old_edge, value)) if (owner, old_edge) == (phi, edge) => (edge, value),
                    _ => (edge, *undef.get_or_insert_with(|| b.at_start(|b| b.undef(shape)))),
                }
            }));
            if undef.is_some() || incoming.len() != old_count {
                b.set_incoming(phi, &incoming);
                repair.progress = true;
            }
        }
    }
    if has_demoted {
        *blocks = Blocks::new(b);
    }
    // The new undefs are in the first block.
    blocks.block_of.resize(b.bound(), 0);
    repair
}

/// How many more edges a join's phis need than they have.
fn gained_edges(body: &Body, join: &Join) -> u64 {
    let missing = |phi: Value| u64::from(join.count).saturating_sub(body.sources(phi.instr()).len() as u64);
    body.phis_after(join.marker).map(missing).sum()
}

/// One use of a value.
#[derive(Clone, Copy)]
struct Use {
    instr: Instr,
    position: usize,
    /// Where the value must be ready: the instruction itself, or a phi's edge.
    point: Instr,
    value: Value,
    /// How many rebuilt derefs lie between it and the instruction that needed them.
    depth: u8,
}

/// Longer chains of derefs go through a phi, so that rebuilding stays linear.
const MAX_REBUILT_DEPTH: u8 = 16;

/// Gives the uses that their definitions do not dominate, sorted by value.
///
/// Constants and derefs are not among them, but are built again at the use: a phi of pointers would keep a local in
/// memory, and make a variable pointer of a buffer's. The second result tells whether any was.
fn find_broken_uses(b: &mut Builder<'_>, blocks: &mut Blocks) -> (Vec<Use>, bool) {
    let cfg = Cfg::new(b);
    let (dominance, old_bound) = (Dominance::new(&cfg), b.bound());
    let is_broken = |blocks: &Blocks, found: &Use| {
        let block = BlockId(blocks.of(found.point));
        cfg.is_reachable(block) && !dominance.dominates(BlockId(blocks.of(found.value)), block)
    };
    let mut pending = Vec::new();
    for (instr, this) in b.ordered() {
        // Most instructions only read values of their own block and of the first.
        let is_from_afar = |source| ![0, blocks.of(instr)].contains(&blocks.of(b.current(source)));
        if this.class() != Class::Phi && !this.any_source(is_from_afar) {
            continue;
        }
        let phi = b.as_phi(instr);
        for (position, value) in b.sources(instr).enumerate() {
            let point = phi.and_then(|phi| phi.edge(position)).unwrap_or(instr);
            let found = Use { instr, position, point, value, depth: 0 };
            if is_broken(blocks, &found) {
                pending.push(found);
            }
        }
    }
    let mut broken = Vec::new();
    while let Some(found) = pending.pop() {
        if found.depth == MAX_REBUILT_DEPTH || !is_rebuildable(b, found.value) || !has_room(b) {
            broken.push(found);
            continue;
        }
        b.move_cursor(Cursor::Before(found.point));
        let copy = b.duplicate(found.value.instr());
        blocks.block_of.push(blocks.of(found.point));
        b.set_source(found.instr, found.position, Value(copy.0));
        let use_of =
            |(position, value)| Use { instr: copy, position, point: copy, value, depth: found.depth + 1 };
        pending.extend(b.sources(copy).enumerate().map(use_of).filter(|found| is_broken(blocks, found)));
    }
    broken.sort_by_key(|found| found.value);
    (broken, b.bound() != old_bound)
}

fn is_rebuildable(body: &Body, value: Value) -> bool {
    match body.kind(value) {
        InstrKind::Deref(deref) => !matches!(deref.kind, DerefKind::Select(..)),
        kind => matches!(kind, InstrKind::Const(_) | InstrKind::Undef),
    }
}

/// Makes the uses read new phis, and gives the edges that this took. Changes nothing if those would pass `budget`.
fn add_phis(b: &mut Builder<'_>, blocks: &Blocks, uses: &[Use], budget: u64) -> Option<u64> {
    let groups: Vec<(u32, &[Use])> = (0..).zip(uses.chunk_by(|a, b| a.value == b.value)).collect();
    let writes = groups.iter().map(|&(slot, group)| (slot, blocks.of(group[0].value)));
    let mut ssa = SsaBuilder::new(b, &blocks.regions, groups.len(), writes, LoopCarried::No, budget);
    let mut new_values = Vec::with_capacity(uses.len());
    for &(slot, group) in &groups {
        let value = group[0].value;
        let shape = b.shape(value);
        ssa.write(slot, blocks.of(value), value);
        new_values.extend(group.iter().map(|found| ssa.read(b, slot, blocks.of(found.point), shape)));
    }
    let edges = ssa.finish(b)?;
    for (marker, phi) in ssa.phis().rev() {
        phis::remove_if_trivial(b, marker, phi);
    }
    for (found, new) in uses.iter().zip(new_values) {
        b.set_source(found.instr, found.position, new);
    }
    Some(edges)
}

/// Makes the uses load their values from new locals.
fn add_locals(b: &mut Builder<'_>, uses: &[Use]) {
    let groups: Vec<&[Use]> = uses.chunk_by(|a, b| a.value == b.value).collect();
    let values: Vec<Value> = groups.iter().map(|group| group[0].value).collect();
    for (group, after) in groups.into_iter().zip(phis::cursors_after(b, &values)) {
        b.move_cursor(after);
        let local = demote::value(b, group[0].value);
        for found in group {
            b.move_cursor(Cursor::Before(found.point));
            let loaded = b.load(local, Access::empty());
            b.set_source(found.instr, found.position, loaded);
        }
    }
}
