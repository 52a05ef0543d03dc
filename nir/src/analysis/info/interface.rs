//! Joins what the code touches with what the variables declare.

use std::ops::Range;

use super::scan::Scan;
use super::{Binding, ShaderInfo, Usage, Varying};
use crate::{
    Access, Decorations, DescriptorType, Layouts, Mode, Name, ResourceType, Shader, Slot, StructFlags, Type,
    TypeKind, Variable, VariableId,
};

struct Describer<'a> {
    shader: &'a Shader,
    layouts: Layouts,
    scan: Scan,
    info: ShaderInfo,
}

pub(super) fn describe(shader: &Shader, scan: Scan) -> ShaderInfo {
    let properties = shader.properties();
    let info = ShaderInfo {
        push_constants: (properties.push_constant_size != 0)
            .then_some(0..properties.push_constant_size.into()),
        shared_size: properties.shared_size.into(),
        features: scan.features,
        ..ShaderInfo::default()
    };
    let mut describer = Describer { shader, layouts: Layouts::new(shader), scan, info };
    for (id, variable) in shader.variables() {
        match variable.mode {
            Mode::Function | Mode::Private => {}
            Mode::ShaderIn | Mode::ShaderOut => describer.varyings(id, variable),
            Mode::PushConstant => describer.push_constants(id, variable),
            Mode::Shared => describer.shared(id, variable),
            _ => describer.info.bindings.extend(describer.binding(id, variable)),
        }
    }
    describer.finish()
}

impl Describer<'_> {
    fn finish(self) -> ShaderInfo {
        let Self { scan, mut info, .. } = self;
        for ((is_output, ..), varying) in scan.lowered_varyings {
            if is_output { &mut info.outputs } else { &mut info.inputs }.push(varying);
        }
        for varyings in [&mut info.inputs, &mut info.outputs] {
            varyings.sort_by_key(|varying| (varying.slot, varying.component));
        }
        let lowered = scan.lowered_bindings.into_values();
        info.bindings.extend(lowered.map(|binding| binding.limited_by(Access::empty())));
        info.bindings.sort_by_key(|binding| (binding.set, binding.binding));
        info.system_values.extend(scan.system_values);
        info.system_values.sort();
        info.system_values.dedup();
        info
    }

    /// How any part of a variable is used.
    fn usage(&self, id: VariableId) -> Usage {
        self.scan.parts.range((id, None)..=(id, Some(u32::MAX))).map(|(_, usage)| *usage).collect()
    }

    fn member_usage(&self, id: VariableId, member: u32) -> Usage {
        [None, Some(member)]
            .into_iter()
            .filter_map(|part| self.scan.parts.get(&(id, part)).copied())
            .collect()
    }

    fn is_block(&self, ty: Type) -> bool {
        matches!(self.shader.type_kind(ty), TypeKind::Struct(structure) if structure.flags.contains(StructFlags::BLOCK))
    }

    fn varyings(&mut self, id: VariableId, variable: &Variable) {
        let block = self.shader.without_arrays(variable.ty);
        if !self.is_block(block) {
            return self.varying(id, variable.name, variable.ty, variable.decorations, self.usage(id));
        }
        let mut next = variable.decorations.location();
        for (index, member) in (0..).zip(self.shader.members(block)) {
            let location = member.decorations.location().or(next);
            next = location.map(|location| location.saturating_add(self.layouts.locations(member.ty)));
            let qualifiers = member.decorations.qualifiers() | variable.decorations.qualifiers();
            let decorations =
                member.decorations.with_location(location.unwrap_or(u32::MAX)).with_qualifiers(qualifiers);
            self.varying(id, member.name, member.ty, decorations, self.member_usage(id, index));
        }
    }

    fn varying(&mut self, id: VariableId, name: Name, ty: Type, decorations: Decorations, usage: Usage) {
        let (slot, qualifiers) = (Slot::of(decorations), decorations.qualifiers());
        let component = decorations.component().unwrap_or(0);
        let varying = Varying { slot, component, variable: Some(id), name, ty, qualifiers, usage };
        match decorations.built_in() {
            _ if self.shader.variable(id).mode == Mode::ShaderOut => self.info.outputs.push(varying),
            Some(built_in) if built_in.is_system_value(self.shader.stage()) => {
                self.info.system_values.extend((!usage.is_empty()).then_some(built_in));
            }
            _ => self.info.inputs.push(Varying { usage: usage - Usage::WRITE, ..varying }),
        }
    }

    fn push_constants(&mut self, id: VariableId, variable: &Variable) {
        for (index, member) in (0..).zip(self.shader.members(variable.ty)) {
            if !self.member_usage(id, index).is_empty() {
                let start = self.layouts.member_offset(variable.ty, index);
                let end = start.saturating_add(self.layouts.size(member.ty));
                let widen = |known: Range<u64>| known.start.min(start)..known.end.max(end);
                self.info.push_constants = Some(self.info.push_constants.take().map_or(start..end, widen));
            }
        }
    }

    fn shared(&mut self, id: VariableId, variable: &Variable) {
        if self.usage(id).is_empty() {
            return;
        }
        let (known, alignment) = (self.info.shared_size, self.layouts.alignment(variable.ty));
        let after_others = known.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX);
        let start = if self.is_block(variable.ty) { 0 } else { after_others };
        self.info.shared_size = known.max(start.saturating_add(self.layouts.size(variable.ty)));
    }

    fn binding(&self, id: VariableId, variable: &Variable) -> Option<Binding> {
        let decorations = variable.decorations;
        let binding = Binding {
            set: decorations.set().unwrap_or(0),
            binding: decorations.binding()?,
            descriptor_type: DescriptorType::of(self.shader, variable.mode, variable.ty)?,
            resource_type: ResourceType::of(self.shader, variable)?,
            count: descriptor_count(self.shader, variable.ty),
            variable: Some(id),
            name: variable.name,
            usage: self.usage(id),
        };
        Some(binding.limited_by(decorations.access()))
    }
}

fn descriptor_count(shader: &Shader, mut ty: Type) -> u32 {
    let mut count = 1u32;
    while let TypeKind::Array(array) = shader.type_kind(ty) {
        (count, ty) = (count.saturating_mul(array.length), array.element);
    }
    count
}

impl Binding {
    /// Takes back what an escape was assumed to do, where the kind of descriptor or its flags rule that out.
    fn limited_by(mut self, access: Access) -> Self {
        use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer};
        let is_storage = matches!(self.descriptor_type, StorageBuffer | StorageImage | StorageTexelBuffer);
        if !is_storage || access.contains(Access::NON_WRITEABLE) {
            self.usage -= Usage::WRITE;
        }
        self
    }
}
