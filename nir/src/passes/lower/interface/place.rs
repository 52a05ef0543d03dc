//! Where in the interface a deref of an input or an output points.

use super::slots::Slots;
use crate::passes::Error;
use crate::passes::lower::{ByValue, unsupported, unsupported_use};
use crate::passes::walk::check_limit;
use crate::{
    BaseType, Builder, BuiltIn, Decorations, DerefKind, Instr, Mode, Qualifiers, Shader, Slot, Stage, Type,
    TypeKind, Value, VariableId,
};

/// What the derefs so far have selected of an input or an output, with the decorations that apply to it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) variable: VariableId,
    pub(super) mode: Mode,
    pub(super) built_in: Option<BuiltIn>,
    location: Option<u32>,
    is_second_source: bool,
    pub(super) component: u32,
    pub(super) qualifiers: Qualifiers,
    /// The slots that `offset` can reach.
    pub(super) range: u32,
    pub(super) offset: u32,
    pub(super) dynamic_offset: Option<Value>,
    /// Whether an index has been applied, after which the location and the range are fixed.
    is_indexed: bool,
    /// Whether the next array index chooses a vertex, and not a slot.
    awaits_vertex: bool,
    pub(super) vertex: Option<Value>,
    /// The type that it points to, or the whole vector if it points to the component `lane`.
    pub(super) ty: Type,
    pub(super) lane: Option<Value>,
}

impl Place {
    pub(super) fn slot(&self) -> Result<Slot, Error> {
        let location = self.location.and_then(|location| u16::try_from(location).ok());
        let numbered = location.map(if self.is_second_source { Slot::SecondSource } else { Slot::Location });
        let slot = self.built_in.map(Slot::BuiltIn).or(numbered);
        slot.ok_or_else(|| unsupported(format!("a {} variable has no location below 65536", self.mode)))
    }

    /// Whether no slot can name it, because its variable has several views at each location.
    pub(super) fn is_per_view(&self, shader: &Shader) -> bool {
        shader.variable(self.variable).is_per_view(shader)
    }

    /// The built-in, if this is an input that no earlier stage writes.
    pub(super) fn system_value(&self, stage: Stage) -> Option<BuiltIn> {
        self.built_in.filter(|&built_in| self.mode == Mode::ShaderIn && built_in.is_system_value(stage))
    }

    /// Whether an input with components of this type varies across a primitive.
    pub(super) fn is_interpolated(&self, stage: Stage, base: BaseType) -> bool {
        stage == Stage::Fragment
            && matches!(base, BaseType::Float16 | BaseType::Float32)
            && !self.qualifiers.intersects(Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE)
            && self.vertex.is_none()
    }

    /// The type of the components, and their number.
    pub(super) fn vector(&self, shader: &Shader) -> Option<(BaseType, u8)> {
        match shader.type_kind(self.ty) {
            TypeKind::Scalar(base) => Some((base, 1)),
            TypeKind::Vector(vector) => Some((vector.base(), vector.components())),
            _ => None,
        }
    }

    pub(super) fn of_variable(shader: &Shader, slots: &Slots, id: VariableId) -> Self {
        let variable = shader.variable(id);
        let (mode, ty, decorations) = (variable.mode(), variable.ty(), variable.decorations());
        let mut place = Self {
            variable: id,
            mode,
            built_in: None,
            location: decorations.location(),
            is_second_source: decorations.blend_index() == Some(1),
            component: 0,
            qualifiers: Qualifiers::empty(),
            range: 0,
            offset: 0,
            dynamic_offset: None,
            is_indexed: false,
            awaits_vertex: variable.is_arrayed(shader),
            vertex: None,
            ty,
            lane: None,
        };
        place.decorate(decorations);
        place.with_range(shader, slots)
    }

    fn decorate(&mut self, decorations: Decorations) {
        self.built_in = decorations.built_in().or(self.built_in);
        self.component = decorations.component().unwrap_or(self.component);
        self.qualifiers |= decorations.qualifiers();
        self.qualifiers |= match self.built_in {
            Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) => Qualifiers::PATCH,
            Some(
                BuiltIn::PrimitivePointIndices
                | BuiltIn::PrimitiveLineIndices
                | BuiltIn::PrimitiveTriangleIndices,
            ) => Qualifiers::PER_PRIMITIVE,
            _ => Qualifiers::empty(),
        };
    }

    fn with_range(self, shader: &Shader, slots: &Slots) -> Self {
        let ty = if self.awaits_vertex { shader.part_type(self.ty, 0).unwrap_or(self.ty) } else { self.ty };
        Self { range: slots.count(ty), ..self }
    }

    fn member(mut self, shader: &Shader, slots: &Slots, position: u32) -> Option<Self> {
        let (member, slot) = (shader.member(self.ty, position)?, slots.member(self.ty, position)?);
        self.decorate(member.decorations());
        self.ty = member.ty();
        self.location = slot.anchor.or(self.location);
        if self.is_indexed {
            return Some(Self { offset: self.offset.saturating_add(slot.distance), ..self });
        }
        let location = self.location.map(|first| first.saturating_add(slot.distance));
        Some(Self { location, ..self }.with_range(shader, slots))
    }

    fn element(self, b: &mut Builder<'_>, slots: &Slots, index: Value) -> Option<Self> {
        let kind = b.shader().type_kind(self.ty);
        let (ty, constant) = (kind.element()?, b.const_bits(index));
        let index = if constant.is_some() && !self.awaits_vertex { index } else { b.i2i(index, 32) };
        if self.awaits_vertex {
            return Some(Self { awaits_vertex: false, vertex: Some(index), ty, ..self });
        }
        if matches!(kind, TypeKind::Vector(_)) {
            return Some(Self { lane: Some(index), ..self });
        }
        let (mut place, stride) = (Self { ty, is_indexed: true, ..self }, slots.count(ty));
        if let Some(constant) = constant {
            place.offset = place.offset.wrapping_add(stride.wrapping_mul(constant as u32));
        } else {
            let skipped = b.imul_imm(index, stride.into());
            place.dynamic_offset = Some(self.dynamic_offset.map_or(skipped, |outer| b.iadd(outer, skipped)));
        }
        Some(place)
    }
}

/// Calls `visit` on each intrinsic whose first source is a deref of one of `modes`, with the cursor before it.
///
/// Copies must have been expanded. Any other use of such a deref is an error.
pub(super) fn for_each_access(
    b: &mut Builder<'_>,
    slots: &Slots,
    modes: &[Mode],
    mut visit: impl FnMut(&mut Builder<'_>, Instr, Place) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let mut places = ByValue::<Place>::new(b);
    b.try_for_each(|b, instr| {
        let is_chosen = |value| b.shape(value).mode().is_some_and(|mode| modes.contains(&mode));
        if let Some(pointer) = b.result(instr).filter(|&value| is_chosen(value)) {
            let place = match b.as_deref(pointer).map(|deref| deref.kind()) {
                Some(DerefKind::Var(variable)) => Some(Place::of_variable(b.shader(), slots, variable)),
                Some(DerefKind::Array(parent, index)) => {
                    places.get(parent).and_then(|all| all.element(b, slots, index))
                }
                Some(DerefKind::Struct(parent, at)) => {
                    places.get(parent).and_then(|all| all.member(b.shader(), slots, at))
                }
                _ => None,
            };
            places.set(pointer, Some(place.ok_or_else(|| unsupported_use(b, instr))?));
            return Ok(false);
        }
        let Some(position) = b.sources(instr).position(is_chosen) else { return Ok(false) };
        match b.as_intrinsic(instr).filter(|_| position == 0).and_then(|access| places.get(access.src(0))) {
            Some(place) => check_limit(b).and_then(|()| visit(b, instr, place)),
            None => Err(unsupported_use(b, instr)),
        }
    })
}
