//! The second half of [`ShaderInfo`]: joins what the code touches with what the variables declare.

use std::ops::{Range, RangeInclusive};

use super::lowered::{Declared, EarlierUses, merge};
use super::scan::{BindingKey, Part, PartUsages, Scan, VaryingKey};
use super::{Binding, ShaderInfo, Usage, Varying};
use crate::{
    Access, Decorations, DescriptorType, Layouts, Mode, Name, ResourceType, Shader, Slot, StructFlags, Type,
    TypeKind, Variable, VariableId,
};

/// No device has more locations. An entry covers no more, which bounds the search for its lowered accesses.
const MAX_LOCATIONS: u32 = 256;

/// Collects an entry for each variable, and for each member of an input or output block.
struct Describer<'a> {
    shader: &'a Shader,
    layouts: Layouts,
    scan: Scan,
    earlier: &'a EarlierUses,
    inputs: Vec<Declared<VaryingKey, Varying>>,
    outputs: Vec<Declared<VaryingKey, Varying>>,
    bindings: Vec<Declared<BindingKey, Binding>>,
}

pub(super) fn describe(shader: &Shader, scan: Scan) -> ShaderInfo {
    let none = EarlierUses::default();
    let (layouts, earlier) = (Layouts::new(shader), shader.earlier_uses.as_deref().unwrap_or(&none));
    let mut describer = Describer {
        shader,
        layouts,
        scan,
        earlier,
        inputs: Vec::new(),
        outputs: Vec::new(),
        bindings: Vec::new(),
    };
    for (id, variable) in shader.variables() {
        match variable.mode {
            Mode::ShaderIn | Mode::ShaderOut => describer.varyings(id, variable),
            _ => describer.bindings.extend(describer.binding(id, variable)),
        }
    }
    describer.finish()
}

impl Describer<'_> {
    fn finish(self) -> ShaderInfo {
        let (push_constants, shared_size) = (self.push_constants(), self.shared_size());
        let Self { shader, scan, inputs, outputs, bindings, .. } = self;
        let [inputs, outputs] =
            [(inputs, scan.lowered_inputs), (outputs, scan.lowered_outputs)].map(|(declared, lowered)| {
                let mut varyings = merge(declared, lowered, |varying| &mut varying.usage);
                varyings.sort_by_key(|varying| (varying.slot, varying.component));
                varyings
            });
        let mut bindings = merge(bindings, scan.lowered_bindings, |binding| &mut binding.usage);
        for binding in &mut bindings {
            binding.limit_usage(shader);
        }
        bindings.sort_by_key(|binding| (binding.set, binding.binding));
        let (system_values, features) = (scan.system_values.into_iter().collect(), scan.features);
        ShaderInfo { inputs, outputs, system_values, bindings, push_constants, shared_size, features }
    }

    fn is_block(&self, ty: Type) -> bool {
        matches!(self.shader.type_kind(ty), TypeKind::Struct(structure) if structure.flags.contains(StructFlags::BLOCK))
    }

    /// Adds the entry of an input or output variable, or one for each member if it is a block.
    fn varyings(&mut self, id: VariableId, variable: &Variable) {
        // The outer array of a per-vertex variable takes no locations.
        let vertex = self.shader.part_type(variable.ty, 0).filter(|_| variable.is_arrayed(self.shader));
        let (ty, block) = (vertex.unwrap_or(variable.ty), self.shader.without_arrays(variable.ty));
        let places_members = |first: &crate::Member| Slot::of(first.decorations).is_some();
        if !self.is_block(block) && !self.shader.member(block, 0).is_some_and(places_members) {
            let places = self.places(variable.decorations, ty);
            return self.varying((id, None), variable.name, variable.ty, variable.decorations, places);
        }
        let mut next = variable.decorations.location();
        for (index, member) in (0..).zip(self.shader.members(block)) {
            let location = member.decorations.location().or(next);
            next = location.map(|location| location.saturating_add(self.layouts.locations(member.ty)));
            let qualifiers = member.decorations.qualifiers() | variable.decorations.qualifiers();
            let decorations =
                member.decorations.with_location(location.unwrap_or(u32::MAX)).with_qualifiers(qualifiers);
            let mut places = self.places(decorations, member.ty);
            if ty != block {
                // An access to an array of blocks names the slot of the array.
                places.extend(self.places(variable.decorations, ty));
            }
            self.varying((id, Some(index)), member.name, member.ty, decorations, places);
        }
    }

    /// For each component, the slots that an input or an output covers.
    fn places(&self, decorations: Decorations, ty: Type) -> Vec<RangeInclusive<VaryingKey>> {
        let Some(first) = Slot::of(decorations) else { return Vec::new() };
        let further = (self.layouts.locations(ty).clamp(1, MAX_LOCATIONS) - 1) as u16;
        let last = match first {
            Slot::Location(location) => Slot::Location(location.saturating_add(further)),
            other => other,
        };
        let shape = self.shader.type_shape(self.shader.without_arrays(ty));
        let width =
            shape.map_or(4, |shape| u32::from(shape.components()) * u32::from(shape.bit_size().max(32) / 32));
        let start = decorations.component().unwrap_or(0);
        (start..(start + width).min(4)).map(|component| (component, first)..=(component, last)).collect()
    }

    /// Adds one entry to the inputs, the outputs or the system values.
    fn varying(
        &mut self,
        part: Part,
        name: Name,
        ty: Type,
        decorations: Decorations,
        places: Vec<RangeInclusive<VaryingKey>>,
    ) {
        let (variable, mut usage) = (self.shader.variable(part.0), self.scan.parts.of(part));
        let list = match decorations.built_in() {
            _ if variable.mode == Mode::ShaderOut => {
                usage.set(Usage::WRITE, usage.contains(Usage::WRITE) || variable.initializer.is_some());
                &mut self.outputs
            }
            Some(built_in) if built_in.is_system_value(self.shader.stage()) => {
                if !usage.is_empty() {
                    self.scan.system_values.insert(built_in);
                }
                return;
            }
            _ => {
                usage -= Usage::WRITE;
                &mut self.inputs
            }
        };
        let (slot, qualifiers) = (Slot::of(decorations), decorations.qualifiers());
        let component = decorations.component().unwrap_or(0);
        let entry = Varying { slot, component, variable: Some(part.0), name, ty, qualifiers, usage };
        list.push(Declared { entry, places, earlier: self.earlier.parts.of(part) });
    }

    /// The bytes that are read, through variables or by lowered accesses.
    fn push_constants(&self) -> Option<Range<u64>> {
        let properties = self.shader.properties();
        let lowered = u64::from(properties.push_constant_start)..properties.push_constant_size.into();
        let blocks = self.shader.variables().filter(|(_, variable)| variable.mode == Mode::PushConstant);
        let declared =
            blocks.filter_map(|(id, _)| self.scan.parts.used_bytes(self.shader, &self.layouts, id));
        declared.chain((!lowered.is_empty()).then_some(lowered)).reduce(hull)
    }

    /// Aliased blocks overlap at offset 0, where even an unused one counts, and the other variables follow them.
    fn shared_size(&self) -> u64 {
        let shared = self.shader.variables().filter(|(_, variable)| variable.mode == Mode::Shared);
        let (blocks, others): (Vec<_>, Vec<_>) =
            shared.partition(|(_, variable)| self.shader.overlays_shared_memory(variable));
        let sizes = blocks.iter().map(|(_, block)| self.layouts.size(block.ty));
        let start = sizes.fold(self.shader.properties().shared_size.into(), u64::max);
        let used = others.into_iter().filter(|&(id, _)| self.scan.parts.is_used(id));
        used.fold(start, |end, (_, variable)| {
            let declared = variable.decorations.alignment_log2().map_or(1, |log2| 1 << log2.min(31));
            let start =
                end.checked_next_multiple_of(self.layouts.alignment(variable.ty).max(declared).into());
            start.unwrap_or(u64::MAX).saturating_add(self.layouts.size(variable.ty))
        })
    }

    fn binding(&self, id: VariableId, variable: &Variable) -> Option<Declared<BindingKey, Binding>> {
        let laid_out = self.earlier.laid_out.get(&id).copied().unwrap_or_default();
        let entry = Binding {
            set: variable.decorations.set().unwrap_or(0),
            binding: variable.decorations.binding()?,
            descriptor_type: DescriptorType::of(self.shader, variable.mode, variable.ty)?,
            resource_type: ResourceType::of(self.shader, variable)?,
            count: descriptor_count(self.shader, variable.ty),
            variable: Some(id),
            name: variable.name,
            usage: self.scan.parts.of((id, None)) | laid_out,
        };
        Some(Declared {
            entry,
            places: vec![entry.key()..=entry.key()],
            earlier: self.earlier.parts.of((id, None)),
        })
    }
}

impl PartUsages {
    /// The bytes that cover each used member of a variable.
    pub(crate) fn used_bytes(
        &self,
        shader: &Shader,
        layouts: &Layouts,
        id: VariableId,
    ) -> Option<Range<u64>> {
        let ty = shader.variable(id).ty;
        if shader.member(ty, 0).is_none() {
            return self.is_used(id).then(|| 0..layouts.size(ty));
        }
        let used = (0..).zip(shader.members(ty)).filter(|&(index, _)| !self.of((id, Some(index))).is_empty());
        let bytes = used.map(|(index, member)| {
            let start = layouts.member_offset(ty, index);
            start..start.saturating_add(layouts.size(member.ty))
        });
        bytes.reduce(hull)
    }
}

/// The smallest range that covers both.
fn hull(one: Range<u64>, other: Range<u64>) -> Range<u64> {
    one.start.min(other.start)..one.end.max(other.end)
}

/// The number of elements in nested arrays, which is 0 if one has no length.
fn descriptor_count(shader: &Shader, mut ty: Type) -> u32 {
    let mut count = 1u32;
    while let TypeKind::Array(array) = shader.type_kind(ty) {
        (count, ty) = (count.saturating_mul(array.length), array.element);
    }
    count
}

impl Binding {
    pub(super) fn key(&self) -> BindingKey {
        (self.set, self.binding, self.descriptor_type, self.resource_type)
    }

    /// Clears `WRITE`, which an escape implies, if the descriptor's type or flags forbid writing.
    fn limit_usage(&mut self, shader: &Shader) {
        use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer};
        let is_storage = matches!(self.descriptor_type, StorageBuffer | StorageImage | StorageTexelBuffer);
        let access = self.variable.map_or(Access::empty(), |id| shader.variable(id).decorations.access());
        if !is_storage || access.contains(Access::NON_WRITEABLE) {
            self.usage -= Usage::WRITE;
        }
    }
}
