//! Attributes lowered accesses to the variables that they came from, so that lowering does not change a summary.
//!
//! A lowered access names only a *place*, a binding or a slot, which several variables or block members may share. So
//! each lowering first records how the code uses each variable. Later, the accesses left at a place say which usages
//! are still live, and the record says whose they are. For example, if `a` was read and `b` written at one binding, and
//! only a store is left there, then `a` is unused and `b` is written.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::scan::{PartUsages, Scan};
use super::{ShaderInfo, Usage};
use crate::{Mode, Shader, VariableId};

/// What lowering has erased from a shader's code.
#[derive(Clone, Debug, Default)]
pub(crate) struct EarlierUses {
    /// How the derefs were used that have been lowered.
    pub(super) parts: PartUsages,
    /// The usage of each binding when the driver's pipeline layout took the place of its `resource_index`.
    pub(crate) laid_out: BTreeMap<VariableId, Usage>,
}

impl EarlierUses {
    /// Each variable or member whose derefs have been lowered, with its usage.
    pub(crate) fn parts(&self) -> impl Iterator<Item = ((VariableId, Option<u32>), Usage)> {
        self.parts.iter()
    }

    pub(crate) fn add_part(&mut self, part: (VariableId, Option<u32>), usage: Usage) {
        self.parts.add(part, usage);
    }
}

impl Shader {
    /// Records how the variables of these modes are used, before their derefs are lowered. Returns the usage of
    /// all variables.
    pub(crate) fn record_uses(&mut self, modes: &[Mode]) -> PartUsages {
        let parts = Scan::new(self).parts;
        for (part, usage) in parts.iter() {
            if self.get_variable(part.0).is_some_and(|variable| modes.contains(&variable.mode)) {
                self.earlier_uses.get_or_insert_default().parts.add(part, usage);
            }
        }
        parts
    }

    /// Records how the bindings are used, before the driver's layout replaces the instructions that name them.
    pub(crate) fn record_bindings(&mut self) {
        let used: BTreeMap<_, _> = self.used_bindings().collect();
        self.earlier_uses.get_or_insert_default().laid_out = used;
    }

    /// The variables of the bindings that the code uses, also through lowered accesses.
    pub(crate) fn used_bindings(&self) -> impl Iterator<Item = (VariableId, Usage)> + use<> {
        let used = ShaderInfo::new(self).bindings.into_iter().filter(|binding| !binding.usage.is_empty());
        used.filter_map(|binding| Some((binding.variable?, binding.usage)))
    }
}

/// An entry of the summary that comes from a variable or a member.
pub(super) struct Declared<K, T> {
    pub(super) entry: T,
    /// The places that it covers.
    pub(super) places: Vec<RangeInclusive<K>>,
    /// How it was used before lowering.
    pub(super) earlier: Usage,
}

/// Adds the usage at each `lowered` place to the entries that cover it. A place without one keeps its own entry.
pub(super) fn merge<K: Ord + Copy, T>(
    declared: Vec<Declared<K, T>>,
    mut lowered: BTreeMap<K, T>,
    usage_of: fn(&mut T) -> &mut Usage,
) -> Vec<T> {
    // For each covered place, the union of the earlier usages of its entries.
    let mut explained: BTreeMap<K, Usage> = BTreeMap::new();
    for Declared { places, earlier, .. } in &declared {
        for (&place, _) in places.iter().flat_map(|places| lowered.range(places.clone())) {
            *explained.entry(place).or_default() |= *earlier;
        }
    }
    let mut entries = Vec::new();
    for Declared { mut entry, places, earlier } in declared {
        for places in places {
            for (place, accesses) in lowered.range_mut(places) {
                let live = *usage_of(accesses);
                let kept = if live.contains(Usage::ESCAPES) { earlier } else { earlier & live };
                // What no entry did earlier was added by a pass, and may be meant for any of them.
                *usage_of(&mut entry) |= kept | (live - explained[place]);
            }
        }
        entries.push(entry);
    }
    entries.extend(
        lowered.into_iter().filter(|(place, _)| !explained.contains_key(place)).map(|(_, entry)| entry),
    );
    entries
}
