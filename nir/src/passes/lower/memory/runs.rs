//! Finding *runs*: loads, or stores, of one block that are alike and can move next to each other.
//!
//! The loads of a run can all move up to its first, and the stores down to its last.

use std::hash::Hash;

use crate::analysis::MemoryAccess;
use crate::hash::WordMap;
use crate::{Access, Body, Effects, Instr, InstrKind, IntrinsicFamily, index};

/// Counts what an access may not move across. A run grows only while its count stands still.
#[derive(Default)]
struct Obstacles {
    /// Nothing writes a uniform buffer, so its loads only stay in their block.
    blocks: u32,
    /// Those and all side effects, for the loads of storage buffers.
    effects: u32,
    /// Those and all reads of memory that can change, for stores.
    reads: u32,
}

impl Obstacles {
    fn count_for(&self, body: &Body, access: &MemoryAccess) -> u32 {
        let info = body.as_intrinsic(access.instr).and_then(|intrinsic| intrinsic.info());
        match access.is_store() {
            true => self.reads,
            false if info.is_some_and(|info| info.effects().contains(Effects::CAN_REORDER)) => self.blocks,
            false => self.effects,
        }
    }

    fn pass(&mut self, body: &Body, instr: Instr) {
        let (ends_block, has_effect, reads) = match body.kind(instr) {
            InstrKind::Marker(_) => (true, true, true),
            InstrKind::Call(_) => (false, true, true),
            InstrKind::Intrinsic(intrinsic) => {
                let effects = intrinsic.info().map_or(Effects::empty(), |info| info.effects());
                let is_observable = intrinsic.get(index::Access).is_some_and(Access::is_observable);
                let has_effect = is_observable || !effects.contains(Effects::CAN_ELIMINATE);
                let may_end = intrinsic.op().family() == IntrinsicFamily::Discard;
                (may_end, has_effect, has_effect || !effects.contains(Effects::CAN_REORDER))
            }
            _ => return,
        };
        self.blocks += u32::from(ends_block);
        self.effects += u32::from(has_effect);
        self.reads += u32::from(reads);
    }
}

/// The runs among the accesses that are chosen. Those of a run have equal keys. An atomic or an observable access is a
/// run by itself.
pub(super) fn find<Key: Hash + Eq>(
    body: &Body,
    is_chosen: impl Fn(&MemoryAccess) -> bool,
    key_of: impl Fn(&MemoryAccess) -> Key,
) -> Vec<Vec<Instr>> {
    let (mut runs, mut obstacles) = (Vec::<Vec<Instr>>::new(), Obstacles::default());
    // For each key, its latest run and the count of obstacles just after that run's last access.
    let mut latest = WordMap::<_, (usize, u32)>::default();
    for instr in body.instrs() {
        let Some(access) = MemoryAccess::of(body, instr).filter(&is_chosen) else {
            obstacles.pass(body, instr);
            continue;
        };
        let can_move = (access.is_load() || access.is_store()) && !access.flags.is_observable();
        let key = can_move.then(|| (access.mode, access.buffer, access.is_store(), key_of(&access)));
        let open = key.as_ref().and_then(|key| latest.get(key));
        let number =
            open.filter(|run| run.1 == obstacles.count_for(body, &access)).map_or(runs.len(), |run| run.0);
        runs.resize_with(runs.len().max(number + 1), Vec::new);
        runs[number].push(instr);
        obstacles.pass(body, instr);
        latest.extend(key.map(|key| (key, (number, obstacles.count_for(body, &access)))));
    }
    runs
}
