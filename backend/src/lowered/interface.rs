//! Inputs, outputs and system values, as one variable for each built-in and for each component of each location.

use nir::{
    Access, ArrayType, BaseType, Builder, Decorations, Instr, IntrinsicOp as I, Mode, Primitive, Qualifiers,
    Shader, Slot, Stage, Type, TypeKind, Value, Variable, index,
};

use super::variables::{MOST_LOCATIONS, Variables, built_in_components, built_in_type};
use super::{load_or_store, replace_each, switch};
use crate::{Error, Result};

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
    let has_io = b.instrs().any(|instr| b.as_intrinsic(instr).is_some_and(|intrinsic| is_io(intrinsic.op())));
    let mut variables = Variables::take_unnamed(b, has_io)?;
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
            |first: u16| qualified.with_location(u32::from(first) + offset).with_component(component.into());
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
