//! Robust buffer access in the shader, with one check for a run of accesses.
//!
//! A *run* is a set of loads, or of stores, in one block and one buffer, whose offsets differ only by constants and
//! which can move next to each other. Where the run is partly outside, each access is checked by itself:
//!
//! ```text
//! if i + 32 <= size { x = load i; y = load i + 16 }
//! else              { x = i + 16 <= size ? load i : 0; y = 0 }
//! ```

use super::{Offset, Overflow, accesses};
use crate::analysis::MemoryAccess;
use crate::passes::hash::WordMap;
use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, Options};
use crate::{Access, Body, Builder, Cursor, Effects, Instr, InstrKind, Mode, Shader, Shape, Value, index};

/// Puts each access that is flagged `BOUNDS_CHECKED` under a check and clears the flag, unless the target checks it.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let needs_check =
        |access: &MemoryAccess| access.is_bounded() && !options.target.memory.checks_bounds(access.mode);
    grow_each_function(shader, |b| {
        if !accesses(b).any(|access| needs_check(&access)) {
            return false;
        }
        for run in find_runs(b, needs_check) {
            if has_room(b) {
                check_run(b, &run);
            }
        }
        true
    })
}

/// Whether the `bytes` from a 32-bit offset on lie in a range of `size` bytes. No sum is formed, so none can wrap.
pub(in crate::passes::lower) fn is_inside(
    b: &mut Builder<'_>,
    offset: Value,
    bytes: u64,
    size: Value,
) -> Value {
    let all_but_one = b.imm(bytes.saturating_sub(1).min(u32::MAX.into()), 32);
    let first_outside = b.usub_sat(size, all_but_one);
    b.ult(offset, first_outside)
}

/// What the accesses of a run have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RunKey {
    mode: Mode,
    buffer: Option<Value>,
    dynamic: Option<(Value, u8)>,
    is_store: bool,
    is_non_uniform: bool,
}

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
    fn count_for(&self, key: RunKey) -> u32 {
        match (key.is_store, key.mode) {
            (true, _) => self.reads,
            (false, Mode::Ubo) => self.blocks,
            (false, _) => self.effects,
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
                (false, has_effect, has_effect || !effects.contains(Effects::CAN_REORDER))
            }
            _ => return,
        };
        self.blocks += u32::from(ends_block);
        self.effects += u32::from(has_effect);
        self.reads += u32::from(reads);
    }
}

fn find_runs(body: &Body, needs_check: impl Fn(&MemoryAccess) -> bool) -> Vec<Vec<Instr>> {
    let (mut runs, mut obstacles) = (Vec::<Vec<Instr>>::new(), Obstacles::default());
    // For each key, its latest run and the count of obstacles just after that run's last access.
    let mut latest: WordMap<RunKey, (usize, u32)> = WordMap::default();
    for instr in body.instrs() {
        let access = MemoryAccess::of(body, instr).filter(&needs_check);
        let key = access.and_then(|access| key_of(body, &access));
        let open = key.and_then(|key| latest.get(&key).filter(|run| run.1 == obstacles.count_for(key)));
        let number = open.map_or(runs.len(), |run| run.0);
        match runs.get_mut(number) {
            Some(run) => run.push(instr),
            None => runs.extend(access.map(|_| vec![instr])),
        }
        obstacles.pass(body, instr);
        if let Some(key) = key {
            latest.insert(key, (number, obstacles.count_for(key)));
        }
    }
    runs
}

/// Gives `None` for an access that must stay where it is.
fn key_of(body: &Body, access: &MemoryAccess) -> Option<RunKey> {
    let can_move = (access.is_load() || access.is_store()) && !access.flags.is_observable();
    can_move.then(|| RunKey {
        mode: access.mode,
        buffer: access.buffer,
        dynamic: Offset::of(body, access, true).dynamic,
        is_store: access.is_store(),
        is_non_uniform: access.flags.contains(Access::NON_UNIFORM),
    })
}

/// An access of a run, with its offset taken apart.
#[derive(Clone, Copy)]
struct Member {
    access: MemoryAccess,
    offset: Offset,
}

impl Member {
    /// The bytes from the dynamic part of the offset to the end of the access.
    fn reach(&self) -> u64 {
        self.offset.constant + u64::from(self.access.bytes())
    }

    fn is_inside(&self, b: &mut Builder<'_>, size: Value) -> Value {
        match self.offset.dynamic_part(b) {
            Some(dynamic) => is_inside(b, dynamic, self.reach(), size),
            None if self.reach() > u32::MAX.into() => b.imm_bool(false),
            None => b.uge_imm(size, self.reach()),
        }
    }

    /// Builds the access where it is known to be inside.
    fn unchecked(&self, b: &mut Builder<'_>) -> Option<Value> {
        let mut offset = self.offset;
        offset.overflow = Overflow::Never;
        let offset = offset.build(b);
        let copy = b.duplicate(self.access.instr);
        b.set_source(copy, self.access.position, offset);
        b.set_index(copy, index::Access, self.access.flags - Access::BOUNDS_CHECKED);
        b.result(copy)
    }

    fn skipped(&self, b: &mut Builder<'_>) -> Option<Value> {
        b.result(self.access.instr).map(|_| b.imm_splat(self.access.shape, 0))
    }
}

/// Loads move up to the first of their run, and stores down to the last, so their sources still dominate them.
fn check_run(b: &mut Builder<'_>, run: &[Instr]) {
    let decoded = run.iter().filter_map(|&instr| MemoryAccess::of(b, instr));
    let members: Vec<_> =
        decoded.map(|access| Member { access, offset: Offset::of(b, &access, true) }).collect();
    let (Some(first), Some(last)) = (members.first().map(|it| it.access), members.last()) else { return };
    let Some(buffer) = first.buffer else { return };
    b.set_cursor(Cursor::Before(if first.is_store() { last.access.instr } else { first.instr }));
    let ends = members.iter().fold(0, |all, member| all | member.access.alignment | member.access.bytes());
    let flags = first.flags & Access::NON_UNIFORM;
    let size = b.buffer_size(Shape::WORD, buffer, first.mode, flags, 1 << ends.trailing_zeros());
    let results = check_all(b, &members, size, |b, reach| {
        // Whatever reaches as far as the whole run does is outside too.
        let check = |member: &Member| match member.reach() == reach {
            true => member.skipped(b),
            false => check_all(b, &[*member], size, |b, _| vec![member.skipped(b)])[0],
        };
        members.iter().map(check).collect()
    });
    for (member, result) in members.iter().zip(results) {
        b.replace_instr(member.access.instr, result);
    }
}

/// Builds the accesses under one check of the furthest reach, and `otherwise` for where that fails.
fn check_all(
    b: &mut Builder<'_>,
    members: &[Member],
    size: Value,
    otherwise: impl FnOnce(&mut Builder<'_>, u64) -> Vec<Option<Value>>,
) -> Vec<Option<Value>> {
    let Some(furthest) = members.iter().max_by_key(|member| member.reach()) else { return Vec::new() };
    let is_inside = furthest.is_inside(b, size);
    let node = b.push_if(is_inside);
    let inside: Vec<_> = members.iter().map(|member| member.unchecked(b)).collect();
    b.push_else(node);
    let outside = otherwise(b, furthest.reach());
    b.pop_if(node);
    inside.into_iter().zip(outside).map(|(inside, outside)| Some(b.if_phi(node, inside?, outside?))).collect()
}
