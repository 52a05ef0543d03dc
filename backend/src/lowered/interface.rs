//! Raises lowered inputs, outputs and system values to accesses to variables.
//!
//! The lowerings leave the variables in the shader, because declaring one has effects: on linking, transform feedback
//! and rasterization. So an access goes to the variable that lies at its slot. The intrinsics take precedence,
//! though: a variable that they contradict is removed, and where there is none, one is made for each component.

use std::collections::HashSet;

use nir::{
    Access, ArrayType, BaseType, Builder, BuiltIn, Decorations, DerefKind, Instr, Intrinsic,
    IntrinsicOp as I, Mode, Primitive, Qualifiers, Shader, Shape, Slot, Stage, StageFlags, Type, TypeKind,
    Value, Variable, VariableId, index,
};

use super::variables::{Interface, Leaf, Position, words};
use super::{check_growth, load_or_store, replace_each, switch};
use crate::{Error, Result};

/// The length of a per-vertex array whose stage does not declare one.
const MAX_PATCH_VERTICES: u32 = 32;
/// No device has more locations, so a dynamic offset has no more cases.
const MAX_LOCATIONS: u32 = 256;

/// Each op, its mode, and whether its first source is a vertex or barycentric coordinates.
const OPS: [(I, Mode, bool); 10] = [
    (I::LOAD_INPUT, Mode::ShaderIn, false),
    (I::LOAD_PER_VERTEX_INPUT, Mode::ShaderIn, true),
    (I::LOAD_INTERPOLATED_INPUT, Mode::ShaderIn, true),
    (I::LOAD_OUTPUT, Mode::ShaderOut, false),
    (I::LOAD_PER_VERTEX_OUTPUT, Mode::ShaderOut, true),
    (I::STORE_OUTPUT, Mode::ShaderOut, false),
    (I::STORE_PER_VERTEX_OUTPUT, Mode::ShaderOut, true),
    (I::LOAD_SYSTEM_VALUE, Mode::ShaderIn, false),
    (I::LOAD_VOLATILE_SYSTEM_VALUE, Mode::ShaderIn, false),
    (I::LOAD_INTERPOLATED_SYSTEM_VALUE, Mode::ShaderIn, true),
];

pub(super) fn is_io(op: I) -> bool {
    OPS.iter().any(|row| row.0 == op)
}

pub(super) fn raise(b: &mut Builder<'_>) -> Result<()> {
    if !b.instrs().filter_map(|instr| b.as_intrinsic(instr)).any(|intrinsic| is_io(intrinsic.op())) {
        return Ok(());
    }
    let mut interface = Interface::new(b.shader())?;
    join_pairs(b, &interface)?;
    let operations: Vec<_> = b.instrs().filter_map(|instr| Operation::of(b, instr)).collect::<Result<_>>()?;
    remove_contradicted(b, &interface, &operations)?;
    // Variables that are made on the way must not narrow the cases of later accesses.
    let cases: Vec<_> = operations.iter().map(|operation| operation.cases(b.shader(), &interface)).collect();
    let mut cases = cases.into_iter();
    replace_each(b, |b, instr| {
        let (operation, cases) = (Operation::of(b, instr)?, cases.next()?);
        Some(operation.and_then(|operation| operation.build(b, &mut interface, &cases)))
    })
}

/// The scalar or vector at an offset in a built-in. Only the distances for each view are an array of arrays.
fn slot_of(b: &mut Builder<'_>, whole: Value, offset: Value) -> Value {
    let (shader, ty) = (b.shader(), b.shape(whole).pointee());
    match shader.part_type(ty, 0).map(|element| shader.type_kind(element)) {
        _ if shader.type_shape(ty).is_some() => whole,
        Some(TypeKind::Array(inner)) => {
            let length = b.imm_u32(inner.length());
            let (view, distance) = (b.udiv(offset, length), b.umod(offset, length));
            let of_view = b.deref_array(whole, view);
            b.deref_array(of_view, distance)
        }
        _ => b.deref_array(whole, offset),
    }
}

/// Makes each access to pairs of words an access to the 64-bit numbers that are declared there.
fn join_pairs(b: &mut Builder<'_>, interface: &Interface) -> Result<()> {
    replace_each(b, |b, instr| {
        let words = Operation::of(b, instr)?.ok()?;
        let wide = words.as_pairs(b.shader(), interface)?;
        let joined = wide.data.map(|data| b.bitcast(data, 64));
        let copy = b.duplicate(instr);
        let last = b.sources(copy).len() - 1;
        match joined {
            Some(data) => b.set_source(copy, last, data),
            None => b.set_shape(b.result(copy)?, Shape::new(64, wide.components)),
        }
        b.set_index(copy, index::SourceType, wide.base);
        b.set_index(copy, index::DestType, wide.base);
        Some(Ok(b.result(copy).map(|loaded| b.bitcast(loaded, 32))))
    })
}

/// Removes each variable at whose locations an access has another type or other qualifiers.
fn remove_contradicted(b: &mut Builder<'_>, interface: &Interface, operations: &[Operation]) -> Result<()> {
    let shader = b.shader();
    let mut contradicted = HashSet::new();
    for operation in operations.iter().filter(|operation| !matches!(operation.slot, Slot::BuiltIn(_))) {
        if !operation.offsets().any(|offset| operation.is_declared(shader, interface, offset)) {
            let positions = operation.offsets().flat_map(|offset| operation.positions(offset));
            contradicted.extend(positions.flat_map(|at| interface.at(shader, at)).map(|leaf| leaf.variable));
        }
    }
    for deref in b.instrs().filter_map(|instr| b.as_deref(instr)) {
        if let DerefKind::Var(still_named) = deref.kind() {
            contradicted.remove(&still_named);
        }
    }
    if contradicted.iter().any(|&id| may_be_captured(shader, id)) {
        return Err(Error::unsupported("a captured output that is reached as another type"));
    }
    for id in contradicted {
        b.shader_mut().remove_variable(id);
    }
    Ok(())
}

fn may_be_captured(shader: &Shader, id: VariableId) -> bool {
    let variable = shader.variable(id);
    let has_feedback = shader.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK);
    variable.mode() == Mode::ShaderOut && (has_feedback || variable.decorations().stream().is_some())
}

#[derive(Clone, Copy)]
enum Offset {
    Constant(u32),
    Dynamic(Value),
}

/// A lowered load or store, decoded.
#[derive(Clone, Copy)]
struct Operation {
    mode: Mode,
    slot: Slot,
    range: u32,
    component: u32,
    components: u8,
    base: BaseType,
    qualifiers: Qualifiers,
    access: Access,
    vertex: Option<Value>,
    offset: Offset,
    data: Option<Value>,
    /// The intrinsic that interpolates elsewhere than the qualifiers say, and its operand.
    interpolation: Option<(I, Option<Value>)>,
}

impl Operation {
    fn of(b: &Builder<'_>, instr: Instr) -> Option<Result<Self>> {
        let intrinsic = b.as_intrinsic(instr)?;
        let &(op, mode, has_first) = OPS.iter().find(|row| row.0 == intrinsic.op())?;
        let mut sources = intrinsic.srcs();
        let (vertex, offset, data) =
            (if has_first { sources.next() } else { None }, sources.next(), sources.next());
        let offset = match offset {
            Some(value) => {
                b.const_bits(value).map_or(Offset::Dynamic(value), |bits| Offset::Constant(bits as u32))
            }
            None => Offset::Constant(intrinsic.get(index::Base).unwrap_or(0)),
        };
        let operation = Self {
            mode,
            slot: intrinsic.get(index::Slot).or(intrinsic.get(index::BuiltIn).map(Slot::BuiltIn))?,
            range: intrinsic.get(index::Range).unwrap_or(1).max(1),
            component: intrinsic.get(index::Component).unwrap_or(0).min(3),
            components: data.map_or(intrinsic.shape(), |data| b.shape(data)).components(),
            base: intrinsic.get(index::DestType).or(intrinsic.get(index::SourceType))?,
            qualifiers: intrinsic.get(index::Qualifiers).unwrap_or_default(),
            access: if op == I::LOAD_VOLATILE_SYSTEM_VALUE { Access::VOLATILE } else { Access::empty() },
            vertex,
            offset,
            data,
            interpolation: None,
        };
        Some(operation.unmerged(b.shader()).and_then(|operation| operation.with_interpolation(b, op)))
    }

    /// Tells the cull distances from the clip distances again.
    fn unmerged(self, shader: &Shader) -> Result<Self> {
        let unmerged = |element| shader.properties().unmerged(self.mode, self.slot, element);
        let (last_slot, last) = unmerged(self.range - 1);
        match self.offset {
            _ if last_slot == self.slot => Ok(self),
            Offset::Dynamic(_) => Err(Error::unsupported("a run-time offset into merged distances")),
            Offset::Constant(element) => {
                let (slot, element) = unmerged(element);
                let range = if slot == self.slot { self.range - last - 1 } else { last + 1 };
                Ok(Self { slot, range, offset: Offset::Constant(element), ..self })
            }
        }
    }

    /// The access to 64-bit numbers that this stands for, if it reaches them as pairs of words.
    fn as_pairs(&self, shader: &Shader, interface: &Interface) -> Option<Self> {
        let is_even = self.base == BaseType::Uint32 && self.components.is_multiple_of(2);
        if !is_even || matches!(self.slot, Slot::BuiltIn(_)) {
            return None;
        }
        let wide = [BaseType::Float64, BaseType::Int64, BaseType::Uint64].map(|base| Self {
            base,
            components: self.components / 2,
            ..*self
        });
        // A constant offset comes first, and so decides. Words that are declared as such stay.
        let candidates = || [*self].into_iter().chain(wide);
        let declared = self
            .offsets()
            .find_map(|offset| candidates().find(|it| it.is_declared(shader, interface, offset)));
        declared.filter(|found| found.base != self.base)
    }

    /// Moves the first source to `interpolation` unless it indexes the variable.
    fn with_interpolation(mut self, b: &Builder<'_>, op: I) -> Result<Self> {
        if matches!(op, I::LOAD_INTERPOLATED_INPUT | I::LOAD_INTERPOLATED_SYSTEM_VALUE) {
            let position = self.vertex.take().and_then(|barycentric| b.as_intrinsic(barycentric));
            self.interpolation = interpolation(position, self.qualifiers)?;
        } else if self.qualifiers.contains(Qualifiers::EXPLICIT_INTERPOLATION) {
            self.interpolation = self.vertex.take().map(|vertex| (I::INTERP_DEREF_AT_VERTEX, Some(vertex)));
        }
        Ok(self)
    }

    /// The offsets in its range, with the one that it names first.
    fn offsets(&self) -> impl Iterator<Item = u32> {
        self.constant_offset().into_iter().chain(0..self.range.min(MAX_LOCATIONS))
    }

    fn constant_offset(&self) -> Option<u32> {
        match self.offset {
            Offset::Constant(offset) if offset < self.range => Some(offset),
            _ => None,
        }
    }

    /// Where each component lies, `offset` slots after the first. All of a built-in lies at one position.
    fn positions(&self, offset: u32) -> impl Iterator<Item = Position> {
        let moved = |first: u16| first.saturating_add(offset.try_into().unwrap_or(u16::MAX));
        let slot = match self.slot {
            Slot::Location(first) => Slot::Location(moved(first)),
            Slot::SecondSource(first) => Slot::SecondSource(moved(first)),
            other => other,
        };
        let component = |at| self.component + at * words(self.base);
        (0..self.components.into())
            .map(move |at| Position::new(self.mode, slot, component(at), self.qualifiers))
    }

    /// Whether an access chain to the leaf can serve this access.
    fn fits(&self, leaf: &Leaf) -> bool {
        leaf.is_arrayed == self.vertex.is_some() && leaf.base.bit_size() == self.base.bit_size()
    }

    fn agrees_with(&self, leaf: &Leaf) -> bool {
        self.fits(leaf) && leaf.base == self.base && leaf.qualifiers == self.qualifiers
    }

    fn is_declared(&self, shader: &Shader, interface: &Interface, offset: u32) -> bool {
        self.positions(offset).all(|at| interface.at(shader, at).any(|leaf| self.agrees_with(&leaf)))
    }

    /// The offsets that need an access. In an array of structs, only some locations hold the member that is meant.
    fn cases(&self, shader: &Shader, interface: &Interface) -> Vec<u32> {
        let is_declared = |&offset: &u32| self.is_declared(shader, interface, offset);
        let is_vacant = |offset| self.positions(offset).all(|at| interface.at(shader, at).next().is_none());
        match (self.slot, self.offset, self.constant_offset()) {
            (Slot::BuiltIn(_), ..) => vec![0],
            (.., Some(offset)) if is_vacant(offset) => vec![offset],
            // An index that is out of bounds may reach any part of the variable.
            (_, Offset::Constant(_), offset) => {
                vec![self.offsets().find(is_declared).or(offset).unwrap_or(0)]
            }
            _ => {
                let declared: Vec<u32> = self.offsets().filter(is_declared).collect();
                if declared.is_empty() { self.offsets().collect() } else { declared }
            }
        }
    }

    fn build(&self, b: &mut Builder<'_>, interface: &mut Interface, cases: &[u32]) -> Result<Option<Value>> {
        let selector = match self.offset {
            Offset::Constant(offset) => b.imm_u32(offset),
            Offset::Dynamic(_) if self.range > MAX_LOCATIONS && !matches!(self.slot, Slot::BuiltIn(_)) => {
                return Err(Error::limit("locations that an index chooses from", MAX_LOCATIONS));
            }
            Offset::Dynamic(offset) => offset,
        };
        switch(b, selector, cases, |b, offset| {
            let mut loaded = Vec::new();
            for (at, position) in (0..).zip(self.positions(offset)) {
                check_growth(b)?;
                let leaf = self.leaf(b.shader_mut(), interface, position, (offset, at))?;
                let (vector, lane) = self.vector(b, interface, leaf, selector, at);
                let width = b.shader().type_shape(b.shape(vector).pointee()).map_or(0, Shape::components);
                if (at, lane, width) == (0, 0, self.components) {
                    return Ok(self.access(b, vector, self.data, width));
                }
                if lane >= width.into() {
                    return Err(Error::invalid(format_args!("{} has no component {lane}", self.slot)));
                }
                let scalar = if width == 1 { vector } else { b.deref_part(vector, lane) };
                let data = self.data.map(|data| b.channel(data, at));
                loaded.extend(self.access(b, scalar, data, 1));
            }
            Ok(self.data.is_none().then(|| b.vec(&loaded)))
        })
    }

    /// A deref of the scalar or vector that holds the component `at` of the access, and its lane in there.
    fn vector(
        &self,
        b: &mut Builder<'_>,
        interface: &Interface,
        leaf: Leaf,
        offset: Value,
        at: u8,
    ) -> (Value, u32) {
        let whole = interface.deref(b, leaf, self.vertex);
        if !matches!(self.slot, Slot::BuiltIn(_)) {
            return (whole, leaf.lane);
        }
        let vector = slot_of(b, whole, offset);
        (vector, self.component / words(self.base) + u32::from(at))
    }

    fn access(
        &self,
        b: &mut Builder<'_>,
        pointer: Value,
        data: Option<Value>,
        components: u8,
    ) -> Option<Value> {
        let Some((op, operand)) = self.interpolation else {
            return load_or_store(b, pointer, data, self.access);
        };
        let sources: Vec<Value> = [pointer].into_iter().chain(operand).collect();
        let instr = b.intrinsic(op, Shape::new(self.base.bit_size(), components), &sources, &[]);
        b.result(instr)
    }

    /// The leaf at a position, which is declared if there is none.
    fn leaf(
        &self,
        shader: &mut Shader,
        interface: &mut Interface,
        position: Position,
        (offset, at): (u32, u8),
    ) -> Result<Leaf> {
        if interface.at(shader, position).next().is_none() {
            let variable = self.new_variable(shader, offset, at)?;
            return Ok(interface.declare(shader, variable, (position, self.base, self.vertex.is_some())));
        }
        let fitting = interface.at(shader, position).filter(|leaf| self.fits(leaf));
        fitting
            .min_by_key(|leaf| !self.agrees_with(leaf))
            .ok_or_else(|| Error::unsupported("an input or output that is reached as two types"))
    }

    fn new_variable(&self, shader: &mut Shader, offset: u32, at: u8) -> Result<Variable> {
        let qualified = Decorations::new().with_qualifiers(self.qualifiers).with_access(self.access);
        let component = self.component + u32::from(at) * words(self.base);
        let located = |first: u16| {
            qualified.with_location(offset.saturating_add(first.into())).with_component(component)
        };
        let (decorations, element) = match self.slot {
            Slot::BuiltIn(built_in) => {
                (qualified.with_built_in(Some(built_in)), self.built_in_type(shader, built_in))
            }
            Slot::Location(first) => (located(first), Type::scalar(self.base)),
            Slot::SecondSource(first) => (located(first).with_blend_index(1), Type::scalar(self.base)),
            _ => return Err(Error::unsupported(format_args!("the slot {}", self.slot))),
        };
        let vertices =
            self.vertex.map(|_| TypeKind::Array(ArrayType::new(element, self.vertex_count(shader))));
        let ty = vertices.map_or(element, |array| shader.add_type(array));
        Ok(Variable::new(self.mode, ty).with_decorations(decorations))
    }

    fn built_in_type(&self, shader: &mut Shader, built_in: BuiltIn) -> Type {
        use BuiltIn::*;
        let (components, length) = match built_in {
            ObjectToWorld | WorldToObject => return shader.add_matrix(BaseType::Float32, 3, 4, 0, false),
            Position => (4, None),
            PrimitiveTriangleIndices => (3, None),
            PrimitiveLineIndices => (2, None),
            HitTriangleVertexPositions => (3, Some(3)),
            ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask => {
                (1, Some(self.range))
            }
            _ => (self.components, None),
        };
        let vector = Type::vector(self.base, components);
        length.map_or(vector, |length| shader.add_type(TypeKind::Array(ArrayType::new(vector, length))))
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
        count.unwrap_or(MAX_PATCH_VERTICES).max(1)
    }
}

/// How to read an input with these qualifiers at the position that a barycentric intrinsic gave, unless a plain load
/// does that.
fn interpolation(
    position: Option<Intrinsic<'_>>,
    qualifiers: Qualifiers,
) -> Result<Option<(I, Option<Value>)>> {
    let is_at_centroid = qualifiers & (Qualifiers::CENTROID | Qualifiers::SAMPLE) == Qualifiers::CENTROID;
    Ok(match position.map(|position| (position.op(), position.srcs().next())) {
        Some((I::LOAD_BARYCENTRIC_CENTROID, _)) if !is_at_centroid => {
            Some((I::INTERP_DEREF_AT_CENTROID, None))
        }
        Some((I::LOAD_BARYCENTRIC_PIXEL | I::LOAD_BARYCENTRIC_CENTROID | I::LOAD_BARYCENTRIC_SAMPLE, _)) => {
            None
        }
        Some((I::LOAD_BARYCENTRIC_AT_SAMPLE, sample)) => Some((I::INTERP_DEREF_AT_SAMPLE, sample)),
        Some((I::LOAD_BARYCENTRIC_AT_OFFSET, offset)) => Some((I::INTERP_DEREF_AT_OFFSET, offset)),
        _ => return Err(Error::unsupported("barycentric coordinates that are computed")),
    })
}
