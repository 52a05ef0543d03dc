//! The variables of lowered inputs, outputs and system values.

use std::collections::{HashMap, HashSet};

use nir::{
    Access, ArrayType, BaseType, Builder, BuiltIn, Decorations, DerefKind, Instr, IntrinsicOp as I, Layouts,
    Mode, Qualifiers, Shader, Slot, StageFlags, Type, TypeKind, Value, Variable, VariableId, index,
};

use crate::{Error, Result};

/// No device has more locations, so a dynamic offset has no more cases.
pub(super) const MOST_LOCATIONS: u32 = 256;

pub(super) fn built_in_components(built_in: BuiltIn) -> u8 {
    match built_in {
        BuiltIn::Position => 4,
        BuiltIn::PrimitiveTriangleIndices => 3,
        BuiltIn::PrimitiveLineIndices => 2,
        _ => 1,
    }
}

/// The type of a built-in whose slots hold `vector`, and which has `range` of them if that is open.
pub(super) fn built_in_type(shader: &mut Shader, built_in: BuiltIn, vector: Type, range: u32) -> Type {
    use BuiltIn::*;
    let length = match built_in {
        ObjectToWorld | WorldToObject => return shader.add_matrix(BaseType::Float32, 3, 4, 0, false),
        HitTriangleVertexPositions => 3,
        ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask => range.max(1),
        _ => return vector,
    };
    shader.add_type(TypeKind::Array(ArrayType::new(vector, length)))
}

/// An input or output, by its slot, its component and whether it is per patch: zink numbers those apart.
type Key = (Mode, Option<Slot>, Option<u32>, bool);

fn key(mode: Mode, decorations: Decorations) -> Key {
    let is_per_patch =
        decorations.built_in().is_none() && decorations.qualifiers().contains(Qualifiers::PATCH);
    (mode, Slot::of(decorations), decorations.component(), is_per_patch)
}

#[derive(Default)]
pub(super) struct Variables {
    made: HashMap<Key, VariableId>,
    /// The stream and the place in a transform-feedback buffer, which only the old variables tell.
    captures: HashMap<Key, Decorations>,
}

impl Variables {
    /// Removes the old variables that lowered intrinsics have taken over from, and notes the built-ins that stay.
    /// Without `has_io`, only system values have been lowered.
    pub(super) fn take_unnamed(b: &mut Builder<'_>, has_io: bool) -> Result<Self> {
        let roots = b.instrs().filter_map(|instr| b.as_deref(instr).map(|deref| deref.kind()));
        let named: HashSet<_> =
            roots.filter_map(|kind| if let DerefKind::Var(id) = kind { Some(id) } else { None }).collect();
        let old =
            b.shader().variables().filter(|(_, old)| matches!(old.mode(), Mode::ShaderIn | Mode::ShaderOut));
        let old: Vec<_> = old.map(|(id, old)| (id, *old)).collect();
        let (mut variables, layouts) = (Self::default(), Layouts::new(b.shader()));
        for (id, old) in old {
            let is_system_value = old
                .decorations()
                .built_in()
                .is_some_and(|built_in| built_in.is_system_value(b.shader().stage()));
            if named.contains(&id) || !(has_io || is_system_value && old.mode() == Mode::ShaderIn) {
                variables.made.insert(key(old.mode(), old.decorations()), id);
                continue;
            }
            variables.note_capture(b.shader(), &layouts, &old)?;
            b.shader_mut().remove_variable(id);
        }
        Ok(variables)
    }

    fn note_capture(&mut self, shader: &Shader, layouts: &Layouts, old: &Variable) -> Result<()> {
        let (whole, element) = (old.decorations(), shader.without_arrays(old.ty()));
        let is_relevant =
            shader.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK) || whole.stream().is_some();
        if old.mode() != Mode::ShaderOut || !is_relevant {
            return Ok(());
        }
        let numbers = shader.type_shape(element).filter(|shape| shape.is_bits());
        let (Some(shape), Some(first)) = (numbers, whole.location()) else {
            let is_marked = |part: Decorations| {
                part.offset().is_some() || part.stream().is_some_and(|stream| stream != 0)
            };
            let is_aggregate = whole.built_in().is_none();
            if is_aggregate
                && (is_marked(whole) || shader.members(element).any(|member| is_marked(member.decorations())))
            {
                return Err(Error::unsupported(
                    "a lowered struct or matrix in a stream or in transform feedback",
                ));
            }
            self.captures.insert(key(old.mode(), whole), whole);
            return Ok(());
        };
        let (width, bytes) = (u32::from(shape.bit_size().max(32) / 32), u32::from(shape.bit_size() / 8));
        let mut offset = whole.offset();
        for location in
            (0..layouts.locations(old.ty()).min(MOST_LOCATIONS)).step_by(layouts.locations(element) as usize)
        {
            for at in 0..u32::from(shape.components()) {
                let position = whole.component().unwrap_or(0) + at * width;
                let place = whole
                    .with_location(first.saturating_add(location + position / 4))
                    .with_component(position % 4);
                self.captures.insert(key(old.mode(), place), place.with_offset(offset.unwrap_or(u32::MAX)));
                offset = offset.map(|offset| offset.saturating_add(bytes));
            }
        }
        Ok(())
    }

    pub(super) fn deref(&mut self, b: &mut Builder<'_>, wanted: Variable) -> Result<Value> {
        let key = key(wanted.mode(), wanted.decorations());
        let id = *self.made.entry(key).or_insert_with(|| {
            let decorations = self.captures.get(&key).copied().unwrap_or(wanted.decorations());
            b.shader_mut().add_variable(wanted.with_decorations(decorations))
        });
        let [found, wanted] = [b.shader().variable(id).ty(), wanted.ty()];
        let [found_shape, wanted_shape] = [found, wanted].map(|ty| b.shader().type_shape(ty));
        if found == wanted || found_shape.is_some() && found_shape == wanted_shape {
            return Ok(b.deref_var(id));
        }
        Err(Error::unsupported("an input or output that is reached as two types"))
    }

    pub(super) fn system_value(&mut self, b: &mut Builder<'_>, instr: Instr) -> Option<Result<Value>> {
        let load = b
            .as_intrinsic(instr)
            .filter(|load| matches!(load.op(), I::LOAD_SYSTEM_VALUE | I::LOAD_VOLATILE_SYSTEM_VALUE))?;
        let access = if load.op() == I::LOAD_SYSTEM_VALUE { Access::empty() } else { Access::VOLATILE };
        let (built_in, element) = (load.get(index::BuiltIn)?, load.get(index::Base)?);
        let vector = Type::vector(load.get(index::DestType)?, load.shape().components());
        let ty = built_in_type(b.shader_mut(), built_in, vector, 1);
        let decorations = Decorations::new().with_built_in(Some(built_in)).with_access(access);
        Some(self.deref(b, Variable::new(Mode::ShaderIn, ty).with_decorations(decorations)).map(|whole| {
            let pointer = if ty == vector { whole } else { b.deref_part(whole, element) };
            b.load(pointer, access)
        }))
    }
}
