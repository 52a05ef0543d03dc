//! Inputs, outputs and system values, as one variable for each built-in and for each component of each location.

use std::collections::{HashMap, HashSet};

use nir::{
    Access, ArrayType, BaseType, Builder, BuiltIn, Decorations, DerefKind, Instr, IntrinsicOp as I, Layouts,
    Mode, Primitive, Qualifiers, Shader, Slot, Stage, StageFlags, Type, TypeKind, Value, Variable,
    VariableId, index,
};

use super::{load_or_store, replace_each, switch};
use crate::{Error, Result};

/// No device has more locations, so a dynamic offset has no more cases.
const MOST_LOCATIONS: u32 = 256;
const MOST_PATCH_VERTICES: u32 = 32;

/// Each op, its mode, and whether a vertex or barycentric coordinates come before its offset.
const OPS: [(I, Mode, bool); 7] = [
    (I::LOAD_INPUT, Mode::ShaderIn, false),
    (I::LOAD_PER_VERTEX_INPUT, Mode::ShaderIn, true),
    (I::LOAD_INTERPOLATED_INPUT, Mode::ShaderIn, true),
    (I::LOAD_OUTPUT, Mode::ShaderOut, false),
    (I::LOAD_PER_VERTEX_OUTPUT, Mode::ShaderOut, true),
    (I::STORE_OUTPUT, Mode::ShaderOut, false),
    (I::STORE_PER_VERTEX_OUTPUT, Mode::ShaderOut, true),
];

pub(super) fn is_io(op: I) -> bool {
    OPS.iter().any(|row| row.0 == op)
}

pub(super) fn raise(b: &mut Builder<'_>) -> Result<()> {
    let mut variables = Variables::take_unnamed(b)?;
    replace_each(b, |b, instr| match Operation::of(b, instr) {
        Some(operation) => Some(operation.and_then(|operation| operation.build(b, &mut variables))),
        None => variables.system_value(b, instr).map(|value| value.map(Some)),
    })
}

/// A lowered load or store, taken apart.
struct Operation {
    mode: Mode,
    slot: Slot,
    range: u32,
    component: u8,
    components: u8,
    base: BaseType,
    qualifiers: Qualifiers,
    vertex: Option<Value>,
    offset: Value,
    data: Option<Value>,
    /// The intrinsic that interpolates elsewhere than the qualifiers say, and its operand.
    interpolation: Option<(I, Option<Value>)>,
}

impl Operation {
    fn of(b: &Builder<'_>, instr: Instr) -> Option<Result<Self>> {
        let intrinsic = b.as_intrinsic(instr)?;
        let &(op, mode, has_first) = OPS.iter().find(|row| row.0 == intrinsic.op())?;
        let (first, data) =
            (has_first.then(|| intrinsic.src(0)), intrinsic.srcs().nth(usize::from(has_first) + 1));
        let mut operation = Self {
            mode,
            slot: intrinsic.get(index::Slot)?,
            range: intrinsic.get(index::Range)?,
            component: intrinsic.get(index::Component)?.min(3) as u8,
            components: data.map_or(intrinsic.shape(), |data| b.shape(data)).components(),
            base: intrinsic.get(index::DestType).or(intrinsic.get(index::SourceType))?,
            qualifiers: intrinsic.get(index::Qualifiers)?,
            vertex: first,
            offset: intrinsic.src(has_first.into()),
            data,
            interpolation: None,
        };
        if op == I::LOAD_INTERPOLATED_INPUT {
            let place = operation.vertex.take().and_then(|barycentric| b.as_intrinsic(barycentric));
            operation.interpolation = match place.map(|place| (place.op(), place.srcs().next())) {
                Some((I::LOAD_BARYCENTRIC_CENTROID, _))
                    if operation.qualifiers & (Qualifiers::CENTROID | Qualifiers::SAMPLE)
                        != Qualifiers::CENTROID =>
                {
                    Some((I::INTERP_DEREF_AT_CENTROID, None))
                }
                Some((
                    I::LOAD_BARYCENTRIC_PIXEL | I::LOAD_BARYCENTRIC_CENTROID | I::LOAD_BARYCENTRIC_SAMPLE,
                    _,
                )) => None,
                Some((I::LOAD_BARYCENTRIC_AT_SAMPLE, sample)) => Some((I::INTERP_DEREF_AT_SAMPLE, sample)),
                Some((I::LOAD_BARYCENTRIC_AT_OFFSET, offset)) => Some((I::INTERP_DEREF_AT_OFFSET, offset)),
                _ => return Some(Err(Error::unsupported("barycentric coordinates that are computed"))),
            };
        } else if operation.qualifiers.contains(Qualifiers::EXPLICIT_INTERPOLATION) {
            operation.interpolation =
                operation.vertex.take().map(|vertex| (I::INTERP_DEREF_AT_VERTEX, Some(vertex)));
        }
        Some(Ok(operation))
    }

    fn build(&self, b: &mut Builder<'_>, variables: &mut Variables) -> Result<Option<Value>> {
        let cases: Vec<u32> = match (self.slot, b.const_bits(self.offset)) {
            (Slot::BuiltIn(_), _) => vec![0],
            (_, Some(offset)) => vec![(offset as u32).min(self.range.saturating_sub(1))],
            _ => (0..self.range.clamp(1, MOST_LOCATIONS)).collect(),
        };
        switch(b, self.offset, &cases, |b, offset| {
            let mut loaded = Vec::new();
            for at in 0..self.components {
                let pointer = self.pointer(b, variables, offset, at)?;
                let data = self.data.map(|data| b.channel(data, at));
                loaded.extend(match self.interpolation {
                    None => load_or_store(b, pointer, data, Access::empty()),
                    Some((op, operand)) => {
                        let sources: Vec<Value> = [pointer].into_iter().chain(operand).collect();
                        let instr = b.intrinsic(op, nir::Shape::scalar(self.base.bit_size()), &sources, &[]);
                        b.result(instr)
                    }
                });
            }
            Ok(self.data.is_none().then(|| b.vec(&loaded)))
        })
    }

    /// A deref of the scalar `at` components after the first. A location is `offset` slots after the first.
    fn pointer(&self, b: &mut Builder<'_>, variables: &mut Variables, offset: u32, at: u8) -> Result<Value> {
        let component = self.component + at * (self.base.bit_size().max(32) / 32);
        let qualified = Decorations::new().with_qualifiers(self.qualifiers);
        let located =
            |first: u16| qualified.with_location(u32::from(first) + offset).with_component(component);
        let (decorations, element) = match self.slot {
            Slot::BuiltIn(built_in) => {
                let vector = Type::vector(self.base, built_in_components(built_in));
                (
                    qualified.with_built_in(Some(built_in)),
                    built_in_type(b.shader_mut(), built_in, vector, self.range),
                )
            }
            Slot::Location(first) => (located(first), Type::scalar(self.base)),
            Slot::SecondSource(first) => (located(first).with_blend_index(1), Type::scalar(self.base)),
            _ => return Err(Error::unsupported(format_args!("the slot {}", self.slot))),
        };
        let vertices =
            self.vertex.map(|_| TypeKind::Array(ArrayType::new(element, self.vertex_count(b.shader()))));
        let ty = vertices.map_or(element, |array| b.shader_mut().add_type(array));
        let mut pointer = variables.deref(b, Variable::new(self.mode, ty).with_decorations(decorations))?;
        pointer = self.vertex.map_or(pointer, |vertex| b.deref_array(pointer, vertex));
        if matches!(b.shader().type_kind(element), TypeKind::Array(_)) {
            pointer = b.deref_array(pointer, self.offset);
        }
        let is_vector = matches!(b.shader().type_kind(b.shape(pointer).pointee()), TypeKind::Vector(_));
        Ok(if is_vector { b.deref_part(pointer, component.into()) } else { pointer })
    }

    fn vertex_count(&self, shader: &Shader) -> u32 {
        let properties = shader.properties();
        let count = match (shader.stage(), self.mode, properties.input_primitive()) {
            (_, Mode::ShaderOut, _) if self.qualifiers.contains(Qualifiers::PER_PRIMITIVE) => {
                properties.output_primitives()
            }
            (_, Mode::ShaderOut, _) => properties.output_vertices(),
            (Stage::Geometry, _, Some(Primitive::Points)) => Some(1),
            (Stage::Geometry, _, Some(Primitive::Lines)) => Some(2),
            (Stage::Geometry, _, Some(Primitive::LinesAdjacency)) => Some(4),
            (Stage::Geometry, _, Some(Primitive::TrianglesAdjacency)) => Some(6),
            (Stage::Geometry | Stage::Fragment, ..) => Some(3),
            _ => None,
        };
        count.unwrap_or(MOST_PATCH_VERTICES).max(1)
    }
}

fn built_in_components(built_in: BuiltIn) -> u8 {
    match built_in {
        BuiltIn::Position => 4,
        BuiltIn::PrimitiveTriangleIndices => 3,
        BuiltIn::PrimitiveLineIndices => 2,
        _ => 1,
    }
}

/// The type of a built-in whose slots hold `vector`, and which has `range` of them if that is open.
fn built_in_type(shader: &mut Shader, built_in: BuiltIn, vector: Type, range: u32) -> Type {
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
type Key = (Mode, Option<Slot>, Option<u8>, bool);

fn key(mode: Mode, decorations: Decorations) -> Key {
    let is_per_patch =
        decorations.built_in().is_none() && decorations.qualifiers().contains(Qualifiers::PATCH);
    (mode, Slot::of(decorations), decorations.component(), is_per_patch)
}

#[derive(Default)]
struct Variables {
    made: HashMap<Key, VariableId>,
    /// The stream and the place in a transform-feedback buffer, which only the old variables tell.
    captures: HashMap<Key, Decorations>,
}

impl Variables {
    /// Removes the old variables that lowered intrinsics have taken over from, and notes the built-ins that stay.
    fn take_unnamed(b: &mut Builder<'_>) -> Result<Self> {
        let has_io =
            b.instrs().any(|instr| b.as_intrinsic(instr).is_some_and(|intrinsic| is_io(intrinsic.op())));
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
        let (Some(shape), Some(first)) = (shader.type_shape(element), whole.location()) else {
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
                let position = u32::from(whole.component().unwrap_or(0)) + at * width;
                let place = whole
                    .with_location(first.saturating_add(location + position / 4))
                    .with_component(position as u8 % 4);
                self.captures.insert(key(old.mode(), place), place.with_offset(offset.unwrap_or(u32::MAX)));
                offset = offset.map(|offset| offset.saturating_add(bytes));
            }
        }
        Ok(())
    }

    fn deref(&mut self, b: &mut Builder<'_>, wanted: Variable) -> Result<Value> {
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

    fn system_value(&mut self, b: &mut Builder<'_>, instr: Instr) -> Option<Result<Value>> {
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
