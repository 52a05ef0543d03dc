//! Lowering derefs of inputs and outputs to intrinsics that name a slot and a component, like `nir_lower_io`.

use super::access::IoAccess;
use super::barycentric::Barycentric;
use super::mesh;
use super::place::{Place, for_each_access};
use super::slots::Slots;
use crate::passes::Error;
use crate::passes::lower::copies::{expand_copies, expand_initializers};
use crate::passes::lower::{all_or_nothing, remove_dead_code, unsupported_use};
use crate::passes::walk::try_grow_each_function;
use crate::{
    BaseType, Builder, BuiltIn, Cursor, Instr, IntrinsicOp, MemorySemantics, Mode, Scope, Shader, Shape,
    Slot, Stage, StageFlags, Value, Variable,
};

/// A slot holds this many 32-bit components.
const SLOT_COMPONENTS: u32 = 4;

const MODES: [Mode; 2] = [Mode::ShaderIn, Mode::ShaderOut];

/// Lowers all but the system values and the per-view outputs. The variables stay, for reflection.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    if !shader.variables().any(|(_, variable)| MODES.contains(&variable.mode())) {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        // A depth that only an initializer gives need not be declared as written, but a stored one must.
        if shader.variables().any(|(_, output)| {
            output.decorations().built_in() == Some(BuiltIn::FragDepth) && output.initializer().is_some()
        }) {
            let properties = shader.properties();
            shader.set_properties(properties.with_flags(properties.flags() | StageFlags::DEPTH_REPLACING));
        }
        wait_for_initializers(shader);
        let initialized = match shader.stage() {
            Stage::Task | Stage::Mesh => mesh::expand_initializers(shader)?,
            _ => expand_initializers(shader, |variable| variable.mode() == Mode::ShaderOut)?,
        };
        shader.record_uses(&MODES);
        let slots = Slots::new(shader);
        let lowered = try_grow_each_function(shader, |b| {
            let expanded =
                expand_copies(b, |_, shape| shape.mode().is_some_and(|mode| MODES.contains(&mode)))?;
            Ok(for_each_access(b, &slots, &MODES, lower)? | expanded)
        })?;
        remove_dead_code(shader);
        Ok(initialized | lowered)
    })
}

/// Each invocation of a patch will store the initializers of the outputs that they share. A barrier after those stores
/// keeps a late one from undoing what another invocation has written since.
fn wait_for_initializers(shader: &mut Shader) {
    let is_initialized =
        |variable: &Variable| variable.mode() == Mode::ShaderOut && variable.initializer().is_some();
    let must_wait =
        shader.stage() == Stage::TessControl && shader.variables().any(|(_, output)| is_initialized(output));
    if let Some(entry_point) = shader.entry_point().filter(|_| must_wait) {
        let mut b = shader.builder(entry_point);
        b.set_cursor(Cursor::After(Instr::START));
        let semantics = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::OUTPUT;
        b.barrier(Scope::Workgroup, Scope::Workgroup, semantics);
    }
}

fn lower(b: &mut Builder<'_>, instr: Instr, place: Place) -> Result<bool, Error> {
    if place.system_value(b.shader().stage()).is_some() || place.is_per_view(b.shader()) {
        return Ok(false);
    }
    let (intrinsic, (base, components)) =
        b.as_intrinsic(instr).zip(place.vector(b.shader())).ok_or_else(|| unsupported_use(b, instr))?;
    let (op, operand) = (intrinsic.op(), intrinsic.srcs().nth(1));
    let (op, first) = addressing(b, op, operand, &place, base).ok_or_else(|| unsupported_use(b, instr))?;
    let vector = Vector { op, first, place, slot: place.slot()?, base };
    let is_store = op.info().is_some_and(|info| info.result().is_none());
    let lane =
        place.lane.map(|lane| (lane, b.const_bits(lane).map(|at| at.min((components - 1).into()) as u8)));
    let result = match (lane, operand.filter(|_| is_store)) {
        (None, data) => vector.access(b, 0..components, data),
        (Some((_, Some(at))), data) => vector.access(b, at..at + 1, data),
        (Some((lane, None)), None) => {
            vector.access(b, 0..components, None).map(|whole| b.extract_dynamic(whole, lane))
        }
        // Other invocations may own the other components, so those are not written back.
        (Some((lane, None)), data) => {
            for at in 0..components {
                let is_chosen = b.ieq_imm(lane, at.into());
                let node = b.push_if(is_chosen);
                vector.access(b, at..at + 1, data);
                b.pop_if(node);
            }
            None
        }
    };
    b.replace_instr(instr, result);
    Ok(true)
}

/// The op that stands for one on a deref, and its source before the offset: a vertex or barycentric coordinates.
fn addressing(
    b: &mut Builder<'_>,
    op: IntrinsicOp,
    operand: Option<Value>,
    place: &Place,
    base: BaseType,
) -> Option<(IntrinsicOp, Option<Value>)> {
    use IntrinsicOp as Op;
    let by_vertex =
        |plain, per_vertex| Some((if place.vertex.is_some() { per_vertex } else { plain }, place.vertex));
    match op {
        Op::STORE_DEREF if place.mode == Mode::ShaderOut => {
            by_vertex(Op::STORE_OUTPUT, Op::STORE_PER_VERTEX_OUTPUT)
        }
        Op::LOAD_DEREF if place.mode == Mode::ShaderOut => {
            by_vertex(Op::LOAD_OUTPUT, Op::LOAD_PER_VERTEX_OUTPUT)
        }
        Op::INTERP_DEREF_AT_VERTEX => Some((Op::LOAD_PER_VERTEX_INPUT, operand)),
        _ => {
            let barycentric = Barycentric::of(op, operand, place)?;
            if !place.is_interpolated(b.shader().stage(), base) {
                return by_vertex(Op::LOAD_INPUT, Op::LOAD_PER_VERTEX_INPUT);
            }
            Some((Op::LOAD_INTERPOLATED_INPUT, Some(barycentric.build(b))))
        }
    }
}

/// A scalar or a vector in the interface, and how to reach it.
struct Vector {
    op: IntrinsicOp,
    first: Option<Value>,
    place: Place,
    slot: Slot,
    base: BaseType,
}

impl Vector {
    /// Loads some components, or stores `data` in them, with one intrinsic for each slot that they lie in.
    fn access(&self, b: &mut Builder<'_>, lanes: std::ops::Range<u8>, data: Option<Value>) -> Option<Value> {
        let (place, bit_size) = (&self.place, self.base.bit_size());
        // Positions count 32-bit components from the start of the first slot. A 64-bit lane takes two.
        let position = |lane: u8| place.component + u32::from(lane) * u32::from(bit_size.max(32) / 32);
        let mut loaded = Vec::new();
        let all: Vec<u8> = lanes.clone().collect();
        for run in all.chunk_by(|&x, &y| position(x) / SLOT_COMPONENTS == position(y) / SLOT_COMPONENTS) {
            let (start, count) = (run[0], run.len() as u8);
            let constant = place.offset.wrapping_add(position(start) / SLOT_COMPONENTS);
            let offset = match place.dynamic_offset {
                Some(dynamic) => b.iadd_imm(dynamic, constant.into()),
                None => b.imm_u32(constant),
            };
            let part = data.map(|data| b.channels(data, start - lanes.start..start - lanes.start + count));
            let access = IoAccess {
                op: self.op,
                first: self.first,
                offset,
                data: part,
                shape: Shape::new(bit_size, count),
                slot: self.slot,
                component: position(start) % SLOT_COMPONENTS,
                range: place.range,
                base: self.base,
                qualifiers: place.qualifiers,
            };
            loaded.extend(access.build(b));
        }
        (!loaded.is_empty()).then(|| b.vec(&loaded))
    }
}
