//! Robust buffer access in the shader, with one check for a run of accesses.
//!
//! The accesses of a [run](runs) are in one buffer, and their offsets differ only by constants. Where the run is partly outside, each access is checked by itself:
//!
//! ```text
//! if i + 32 <= size { x = load i; y = load i + 16 }
//! else              { x = i + 16 <= size ? load i : 0; y = 0 }
//! ```

use super::{Offset, Overflow, accesses, runs};
use crate::analysis::MemoryAccess;

use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, Options};
use crate::{Access, Builder, Cursor, Instr, Shader, Shape, Value, index};

/// Puts each access that is flagged `BOUNDS_CHECKED` under a check and clears the flag, unless the target checks it.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let needs_check =
        |access: &MemoryAccess| access.is_bounded() && !options.target.memory.checks_bounds(access.mode);
    grow_each_function(shader, |b| {
        if !accesses(b).any(|access| needs_check(&access)) {
            return false;
        }
        let key_of =
            |access: &MemoryAccess| (Offset::of(b, access, true).dynamic, access.flags & Access::NON_UNIFORM);
        for run in runs::find(b, needs_check, key_of) {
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
