//! Inputs and outputs, through variables and in their lowered form.
//!
//! Both forms reach the same bytes: a vertex has a region, a location has 16 bytes of it, and a component 4 of those. The
//! locations of a variable's parts follow from the rules of Vulkan's "Location Assignment" here, apart from `lower-io`, so
//! that a comparison checks that pass.

use nir::{
    BaseType, BuiltIn, Decorations, Intrinsic, IntrinsicFamily, IntrinsicOp as Op, Mode, Qualifiers, Shader,
    Shape, Slot, Stage, Type, TypeKind, VariableId, index,
};

use super::access::{Target, as_boolean};
use super::pointer::{Pointer, Root};
use super::raster::{Barycentric, Position};
use super::subgroup::Invocation;
use super::uses::ComponentUses;
use super::{Lane, Machine, unsupported};
use crate::error::Result;
use crate::generator::Use;
use crate::inputs::missing_input;
use crate::memory::{REGION_SIZE, SLOT_SIZE, Space, region};
use crate::resources::MemoryId;
use crate::value::{Scalar, Vector, float_value};

/// A geometry shader builds each vertex in the region with this bit and its invocation's number, until it emits it.
pub(super) const UNEMITTED: u32 = 1 << 31;

/// The root of a pointer to an input or output. Indices go into the pointer's offset, and all else is here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Varying {
    is_output: bool,
    slot: Slot,
    component: u32,
    qualifiers: Qualifiers,
    vertex: Vertex,
    /// The variable, unless the access is a lowered one.
    variable: Option<VariableId>,
    /// Whether a `Component` decoration on the way is one that Vulkan forbids.
    is_misplaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Vertex {
    /// The variable is not arrayed, so the stage decides.
    Implied,
    /// The next index chooses it.
    Pending,
    /// The pointer's offset lies in its region.
    Chosen,
}

impl Varying {
    pub fn of_variable(shader: &Shader, id: VariableId) -> Self {
        let variable = shader.variable(id);
        let vertex = if variable.is_arrayed(shader) { Vertex::Pending } else { Vertex::Implied };
        let undecorated = Self::new(variable.mode() == Mode::ShaderOut, Slot::Location(0), vertex);
        Self { variable: Some(id), ..undecorated }.decorated(shader, variable.ty(), variable.decorations())
    }

    fn new(is_output: bool, slot: Slot, vertex: Vertex) -> Self {
        Self {
            is_output,
            slot,
            component: 0,
            qualifiers: Qualifiers::empty(),
            vertex,
            variable: None,
            is_misplaced: false,
        }
    }

    pub fn is_declared_output(self) -> bool {
        self.is_output && self.variable.is_some()
    }

    /// Applies the decorations of a variable or a member of this type.
    fn decorated(self, shader: &Shader, ty: Type, decorations: Decorations) -> Self {
        let slot = Slot::of(decorations).unwrap_or(self.slot);
        let component = decorations.component().unwrap_or(self.component);
        // Only a scalar or a vector may start within a location, and it must end there too.
        let fits = |shape: Shape| {
            let size = component_layout(shape.bit_size()).1 * u64::from(shape.components());
            !matches!(slot, Slot::BuiltIn(_)) && 4 * u64::from(component) + size <= SLOT_SIZE
        };
        let is_placed = component == 0 || shader.type_shape(shader.without_arrays(ty)).is_some_and(fits);
        Self {
            slot,
            component,
            is_misplaced: self.is_misplaced || !is_placed,
            qualifiers: self.qualifiers | decorations.qualifiers(),
            ..self
        }
    }

    /// Where a plain load of an interpolated input reads it.
    fn position(self) -> Position {
        match self.qualifiers {
            qualifiers if qualifiers.contains(Qualifiers::SAMPLE) => Position::OwnSample,
            qualifiers if qualifiers.contains(Qualifiers::CENTROID) => Position::Centroid,
            _ => Position::Center,
        }
    }

    fn has_perspective(self) -> bool {
        match self.slot {
            Slot::BuiltIn(BuiltIn::BaryCoord) => true,
            Slot::BuiltIn(BuiltIn::BaryCoordNoPersp) => false,
            _ => !self.qualifiers.contains(Qualifiers::NO_PERSPECTIVE),
        }
    }
}

/// The bytes of a scalar, and the distance to the next. Nothing takes less than one component.
fn component_layout(bit_size: u8) -> (u8, u64) {
    let size = if bit_size == 1 { 4 } else { bit_size / 8 };
    (size, size.max(4).into())
}

impl<'a> Machine<'a> {
    pub(super) fn varying_part(&self, whole: Pointer, varying: Varying, ty: Type, index: i64) -> Pointer {
        let (varying, stride) = match self.shader.type_kind(ty) {
            _ if varying.vertex == Vertex::Pending => {
                (Varying { vertex: Vertex::Chosen, ..varying }, REGION_SIZE)
            }
            TypeKind::Struct(_) => (self.varying_member(varying, ty, index as usize), 0),
            TypeKind::Vector(vector) => (varying, component_layout(vector.base().bit_size()).1),
            kind => (
                varying,
                SLOT_SIZE * u64::from(kind.element().map_or(0, |element| self.layout.locations(element))),
            ),
        };
        Pointer { root: Root::Varying(varying), ..whole.plus(stride.wrapping_mul(index as u64)) }
    }

    /// A member without a location of its own follows the member before it.
    fn varying_member(&self, mut varying: Varying, ty: Type, index: usize) -> Varying {
        for earlier in self.shader.members(ty).take(index) {
            let start = earlier
                .decorations()
                .location()
                .map_or(varying.slot, |location| Slot::Location(location as u16));
            if let Slot::Location(location) = start {
                varying.slot =
                    Slot::Location(location.wrapping_add(self.layout.locations(earlier.ty()) as u16));
            }
        }
        self.shader
            .member(ty, index as u32)
            .map_or(varying, |member| varying.decorated(self.shader, member.ty(), member.decorations()))
    }

    pub(super) fn interface_access(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let (invocation, shape) = (lane.invocation(), intrinsic.shape());
        let operand = |position| lane.get(intrinsic.src(position));
        let position = match intrinsic.op() {
            Op::LOAD_BARYCENTRIC_PIXEL => Position::Center,
            Op::LOAD_BARYCENTRIC_SAMPLE => Position::OwnSample,
            Op::LOAD_BARYCENTRIC_CENTROID | Op::INTERP_DEREF_AT_CENTROID => Position::Centroid,
            Op::LOAD_BARYCENTRIC_AT_SAMPLE => Position::Sample(operand(0).at(0)),
            Op::INTERP_DEREF_AT_SAMPLE => Position::Sample(operand(1).at(0)),
            Op::LOAD_BARYCENTRIC_AT_OFFSET => Position::Offset([0, 1].map(|axis| operand(0).at(axis))),
            Op::INTERP_DEREF_AT_OFFSET => Position::Offset([0, 1].map(|axis| operand(1).at(axis))),
            Op::INTERP_DEREF_AT_VERTEX => Position::Center,
            _ => return self.lowered_access(lane, intrinsic),
        };
        if intrinsic.op().family() == IntrinsicFamily::Barycentric {
            let has_perspective = intrinsic.get(index::Flag) != Some(true);
            return Ok(Some(Vector::new(shape, self.barycentric(invocation, position, has_perspective)?)));
        }
        let mut pointer = self.require_pointer(lane, intrinsic.src(0))?;
        let Root::Varying(mut varying) = pointer.root else {
            return Err(unsupported(self.shader, intrinsic));
        };
        if intrinsic.op() == Op::INTERP_DEREF_AT_VERTEX {
            pointer = pointer
                .plus(region(self.require_defined(operand(1).at(0), "the vertex of an input")? as u32));
            varying.vertex = Vertex::Chosen;
        }
        let at = self.barycentric(invocation, position, varying.has_perspective())?;
        let base = self.base_type(lane.shape(intrinsic.src(0)).pointee());
        let uses = lane.uses().map(|usage| usage.or_type(base));
        self.load_varying(invocation, varying, pointer, (shape, base), uses, Some(at)).map(Some)
    }

    /// Runs an access by slot, or the load of a system value.
    fn lowered_access(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Result<Option<Vector>> {
        let sources: Vec<Vector> = intrinsic.srcs().map(|source| lane.get(source)).collect();
        let element = Vector::of(Shape::WORD, [intrinsic.get(index::Base).unwrap_or(0)]);
        let (is_output, vertex, at, element, stored) = match (intrinsic.op(), &sources[..]) {
            (Op::LOAD_INPUT, [element]) => (false, None, None, element, None),
            (Op::LOAD_PER_VERTEX_INPUT, [vertex, element]) => (false, Some(vertex), None, element, None),
            (Op::LOAD_INTERPOLATED_INPUT, [at, element]) => (false, None, Some(at), element, None),
            (Op::LOAD_OUTPUT, [element]) => (true, None, None, element, None),
            (Op::LOAD_PER_VERTEX_OUTPUT, [vertex, element]) => (true, Some(vertex), None, element, None),
            (Op::STORE_OUTPUT, [element, value]) => (true, None, None, element, Some(value)),
            (Op::STORE_PER_VERTEX_OUTPUT, [vertex, element, value]) => {
                (true, Some(vertex), None, element, Some(value))
            }
            (Op::LOAD_SYSTEM_VALUE | Op::LOAD_VOLATILE_SYSTEM_VALUE, []) => {
                (false, None, None, &element, None)
            }
            (Op::LOAD_INTERPOLATED_SYSTEM_VALUE, [at]) => (false, None, Some(at), &element, None),
            _ => return Err(unsupported(self.shader, intrinsic)),
        };
        let slot = intrinsic.get(index::Slot).or(intrinsic.get(index::BuiltIn).map(Slot::BuiltIn));
        let slot = slot.ok_or_else(|| unsupported(self.shader, intrinsic))?;
        let mode = if is_output { Mode::ShaderOut } else { Mode::ShaderIn };
        let (slot, position) = self.shader.properties().unmerged(mode, slot, element.at(0).bits as u32);
        let mut varying =
            Varying::new(is_output, slot, if vertex.is_some() { Vertex::Chosen } else { Vertex::Implied });
        varying.component = intrinsic.get(index::Component).unwrap_or(0);
        // The op alone says whether a lowered load interpolates.
        varying.qualifiers.set(Qualifiers::FLAT, at.is_none());

        let offset = region(vertex.map_or(0, |vertex| vertex.at(0).bits as u32))
            .wrapping_add(u64::from(position) * SLOT_SIZE);
        let pointer = Pointer {
            root: Root::Varying(varying),
            offset: Scalar::new(offset)
                .defined_if(element.is_defined() && vertex.is_none_or(Vector::is_defined), 64),
            is_out_of_range: intrinsic
                .get(index::Range)
                .is_some_and(|range| range != 0 && element.at(0).bits >= range.into()),
        };
        if let Some(value) = stored {
            return self.store_varying(lane.invocation(), varying, pointer, value).map(|()| None);
        }
        let (base, at) = (intrinsic.get(index::DestType), at.map(|at| [at.at(0), at.at(1)]));
        let uses = lane.uses().map(|usage| usage.or_type(base));
        self.load_varying(lane.invocation(), varying, pointer, (intrinsic.shape(), base), uses, at).map(Some)
    }

    /// The memory of an input or output, and the offset in it of the value of this shape that a pointer names.
    fn locate_varying(
        &mut self,
        invocation: Invocation,
        varying: Varying,
        pointer: Pointer,
        shape: Shape,
    ) -> Result<(MemoryId, u64)> {
        if varying.is_misplaced {
            return Err(error!(
                InvalidShader,
                "an input or output cannot start at component {}", varying.component
            ));
        }
        let offset = self.require_defined(pointer.offset, "the index of an input or output")?;
        if pointer.is_out_of_range {
            return Err(error!(OutOfBounds, "an index lies outside its array of inputs or outputs"));
        }
        let vertex =
            if varying.vertex == Vertex::Implied { self.implied_vertex(invocation, varying) } else { 0 };
        let (first, start) = Space::locate(self.stored_slot(varying));
        let memory = match varying.is_output {
            true => self.resources.output_memory(Space::Output(first)),
            false => self.resources.input_memory(Space::Input(first), missing_input(first), REGION_SIZE),
        };
        let offset = offset.wrapping_add(region(vertex) + start + 4 * u64::from(varying.component));
        self.claim_output(
            varying,
            memory,
            offset,
            component_layout(shape.bit_size()).1 * u64::from(shape.components()),
        )?;
        Ok((memory, offset))
    }

    /// With multiview a fragment's layer is its view, and `lower-input-attachments` may use either for the other.
    fn stored_slot(&self, varying: Varying) -> Slot {
        let is_generated_fragment =
            self.shader.stage() == Stage::Fragment && self.resources.generator().is_some();
        match varying.slot {
            Slot::BuiltIn(BuiltIn::ViewIndex) if is_generated_fragment => Slot::BuiltIn(BuiltIn::Layer),
            slot => slot,
        }
    }

    fn implied_vertex(&self, invocation: Invocation, varying: Varying) -> u32 {
        match (self.shader.stage(), varying.is_output, varying.slot) {
            (Stage::Geometry, true, _) => UNEMITTED | invocation.number,
            (Stage::Vertex | Stage::TessEval | Stage::Fragment, true, _)
            | (Stage::Vertex, false, Slot::Location(_))
            | (_, false, Slot::BuiltIn(BuiltIn::TessCoord)) => invocation.number,
            (stage, ..) if stage.is_ray_tracing() => invocation.number,
            _ => 0,
        }
    }

    /// Loads an input or output. If it is interpolated, that happens `at` these coordinates, or else as its qualifiers say.
    pub(super) fn load_varying(
        &mut self,
        invocation: Invocation,
        varying: Varying,
        pointer: Pointer,
        (shape, base): (Shape, Option<BaseType>),
        uses: ComponentUses,
        at: Option<Barycentric>,
    ) -> Result<Vector> {
        let (memory, offset) = self.locate_varying(invocation, varying, pointer, Vector::shape_for(shape))?;
        let bit_size = Vector::shape_for(shape).bit_size();
        let (size, stride) = component_layout(bit_size);
        let at = self.interpolation_point(invocation, varying, base, at)?;
        let computed = match varying.slot {
            Slot::BuiltIn(built_in) if !varying.is_output => {
                self.system_value(invocation, built_in, bit_size, at)?
            }
            _ => None,
        };
        if let Some(whole) = computed {
            let first = (offset % REGION_SIZE / stride).min(Shape::MAX_COMPONENTS.into()) as u8;
            return Ok(Vector::from_fn(shape, |component| whole.at(first + component)));
        }
        let reader = self.accessor(invocation);
        Vector::try_from_fn(shape, |component| {
            let (offset, usage) =
                (offset.wrapping_add(u64::from(component) * stride), uses[usize::from(component)]);
            let mut read = |vertex, usage| {
                self.resources.read(memory, offset.wrapping_add(region(vertex)), size, usage, reader)
            };
            Ok(match at {
                Some(at) => interpolate(
                    [read(0, Use::Float)?, read(1, Use::Float)?, read(2, Use::Float)?],
                    at,
                    bit_size,
                ),
                None if bit_size == 1 => as_boolean(read(0, usage)?),
                None => read(0, usage)?,
            })
        })
    }

    /// Where a load interpolates, if it does. `named` is the place that the instruction itself gives.
    fn interpolation_point(
        &mut self,
        invocation: Invocation,
        mut varying: Varying,
        base: Option<BaseType>,
        named: Option<Barycentric>,
    ) -> Result<Option<Barycentric>> {
        let is_flat = varying.qualifiers.intersects(Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE);
        let may_vary = self.shader.stage() == Stage::Fragment
            && !varying.is_output
            && varying.vertex == Vertex::Implied
            && matches!(base, Some(BaseType::Float16 | BaseType::Float32));
        match varying.slot {
            _ if !may_vary => return Ok(None),
            _ if named.is_some() && !is_flat => return Ok(named),
            // A system value is never flat, and only three of them can be moved from the pixel's centre.
            Slot::BuiltIn(built_in) if built_in.is_system_value(Stage::Fragment) => {
                let is_moved =
                    matches!(built_in, BuiltIn::PointCoord | BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp)
                        && varying.qualifiers.intersects(Qualifiers::CENTROID | Qualifiers::SAMPLE);
                if is_flat || !is_moved {
                    varying.qualifiers = Qualifiers::empty();
                }
            }
            _ if is_flat => return Ok(None),
            _ => {}
        }
        self.barycentric(invocation, varying.position(), varying.has_perspective()).map(Some)
    }

    /// A built-in input that is not interpolated.
    pub(super) fn built_in_input(&mut self, invocation: Invocation, built_in: BuiltIn) -> Result<Scalar> {
        let varying = Varying::new(false, Slot::BuiltIn(built_in), Vertex::Implied);
        Ok(self
            .load(
                invocation,
                Target::new(Pointer::new(Root::Varying(varying)), Type::UINT32),
                Shape::WORD,
                Default::default(),
            )?
            .at(0))
    }

    pub(super) fn store_varying(
        &mut self,
        invocation: Invocation,
        varying: Varying,
        pointer: Pointer,
        value: &Vector,
    ) -> Result {
        let (memory, offset) = self.locate_varying(invocation, varying, pointer, value.shape())?;
        let (size, stride) = component_layout(value.bit_size());
        for (at, &component) in (0..).zip(value.components()) {
            self.write(invocation, memory, (offset.wrapping_add(at * stride), size), component, false)?;
        }
        Ok(())
    }
}

fn interpolate(corners: [Scalar; 3], at: Barycentric, bit_size: u8) -> Scalar {
    let ([first, second, third], [i, j]) =
        (corners.map(|it| float_value(it.bits, bit_size)), at.map(|it| float_value(it.bits, 32)));
    let is_defined = corners.iter().chain(&at).all(|scalar| scalar.is_defined());
    // Equal corners give exactly their value, even if that is infinite.
    let value = if first == second && first == third {
        first
    } else {
        first + i * (second - first) + j * (third - first)
    };
    Scalar::float(value, bit_size).defined_if(is_defined, bit_size)
}
