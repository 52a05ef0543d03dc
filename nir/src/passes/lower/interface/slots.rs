//! How many locations each type takes, and where the members of structs lie.

use crate::{Layouts, Shader, Type};

/// Where a member lies: at the location of the last member that names one, plus the slots of those between.
#[derive(Clone, Copy)]
pub(super) struct MemberSlot {
    pub(super) anchor: Option<u32>,
    pub(super) distance: u32,
}

pub(super) struct Slots {
    layouts: Layouts,
    /// By declared type: where its run of `members` starts.
    first_members: Vec<usize>,
    members: Vec<MemberSlot>,
}

impl Slots {
    pub(super) fn new(shader: &Shader) -> Self {
        let mut slots =
            Self { layouts: Layouts::new(shader), first_members: Vec::new(), members: Vec::new() };
        for ty in shader.declared_types() {
            slots.first_members.push(slots.members.len());
            let mut next = MemberSlot { anchor: None, distance: 0 };
            for member in shader.members(ty) {
                if let anchor @ Some(_) = member.decorations().location() {
                    next = MemberSlot { anchor, distance: 0 };
                }
                slots.members.push(next);
                next.distance = next.distance.saturating_add(slots.count(member.ty()));
            }
        }
        slots
    }

    pub(super) fn count(&self, ty: Type) -> u32 {
        self.layouts.locations(ty)
    }

    pub(super) fn member(&self, ty: Type, member: u32) -> Option<MemberSlot> {
        self.members.get(self.first_members.get(ty.declared_index()?)? + member as usize).copied()
    }
}
