//! The intrinsics whose effect lies outside memory: discarding, emitting, printing and aborting. Each leaves an [`Event`].

use nir::{Intrinsic, IntrinsicFamily, IntrinsicOp as Op, Shape, Value, index};

use super::access::Target;
use super::pointer::{Pointer, Root};
use super::{Lane, Machine};
use crate::error::Result;
use crate::value::Vector;
use crate::{Event, printf};

/// A bound on the host's memory, of which an operand takes about 300 bytes.
const MOST_OPERANDS: usize = 1 << 20;

/// A call leaves the same event however it passes its payload.
pub(super) fn deref_form(op: Op) -> Op {
    op.with_payload_deref().map_or(op, |(op, _)| op)
}

impl<'a> Machine<'a> {
    pub(super) fn event_op(
        &mut self,
        lane: &mut Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let word = |word: u32| Vector::of(Shape::WORD, [word]);
        if lane.invocation().is_helper {
            return Ok(None);
        }
        self.check_stage(deref_form(intrinsic.op()))?;
        // Every kind of discard leaves the same event, without its condition. The scheduler ends a terminated invocation.
        let is_discard = intrinsic.op().family() == IntrinsicFamily::Discard;
        let op = if is_discard { Op::DEMOTE } else { deref_form(intrinsic.op()) };
        let mut operands = self.event_operands(lane, intrinsic, usize::from(is_discard))?;
        operands.extend(intrinsic.get(index::Base).map(word));
        if op == Op::EMIT_VERTEX {
            operands.push(word(self.emit_vertex(lane, intrinsic.get(index::Base).unwrap_or(0))?));
        } else if op == Op::SET_MESH_OUTPUTS && lane.invocation().position == 0 {
            self.initialize_mesh(lane.invocation(), [0, 1].map(|position| operands[position].at(0).bits))?;
        } else if let Some(format) = intrinsic.get(index::Format) {
            let message = printf::format(self.shader.text(format), &operands);
            self.charge(message.len() as u64)?;
            self.trace.messages.push(message);
        }
        self.add_event(lane, op, operands)?;
        lane.invocation_mut().is_helper = is_discard || op == Op::ABORT;
        // Only OpenCL's `printf` has a result, which is 0 on success.
        Ok(Some(word(0)))
    }

    /// Gives the number of the vertex. Each invocation has as many numbers as it may emit vertices.
    fn emit_vertex(&mut self, lane: &mut Lane<'_, 'a>, stream: u32) -> Result<u32> {
        let (invocation, most) = (lane.invocation(), self.shader.properties().output_vertices().unwrap_or(0));
        if invocation.vertices_emitted >= most {
            return Err(error!(
                OutOfBounds,
                "the shader emits more than the {most} vertices that it declares"
            ));
        }
        let vertex = invocation.number.wrapping_mul(most).wrapping_add(invocation.vertices_emitted);
        lane.invocation_mut().vertices_emitted += 1;
        self.emit_outputs(invocation, stream, vertex)?;
        Ok(vertex)
    }

    /// The values of the sources after the first `skipped`, with the contents of a payload in place of its pointer.
    pub(super) fn event_operands(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        skipped: usize,
    ) -> Result<Vec<Vector>> {
        let mut operands = Vec::new();
        for source in intrinsic.srcs().skip(skipped) {
            if lane.shape(source).is_pointer() {
                let payload = self.pointee_of(lane, source)?;
                self.append_contents(lane, payload, &mut operands)?;
            } else {
                operands.push(lane.get(source));
            }
        }
        if let Some(payload) = self.payload_by_offset(intrinsic) {
            self.append_contents(lane, payload, &mut operands)?;
        }
        Ok(operands)
    }

    pub(super) fn pointee_of(&mut self, lane: &Lane<'_, 'a>, pointer: Value) -> Result<Target> {
        Ok(Target::new(self.require_pointer(lane, pointer)?, lane.shape(pointer).pointee()))
    }

    /// The payload of a call that passes it at the start of its own memory.
    pub(super) fn payload_by_offset(&mut self, call: Intrinsic<'a>) -> Option<Target> {
        let (_, mode) = call.op().with_payload_deref()?;
        Some(Target::new(Pointer::new(Root::Memory(self.block(mode))), call.get(index::Type)?))
    }

    /// Visits the scalars and vectors of a payload.
    pub(super) fn for_each_number(
        &mut self,
        payload: Target,
        mut visit: impl FnMut(&mut Self, Target, Shape) -> Result,
    ) -> Result {
        let part = |machine: &Self, whole: Pointer, ty, index: u32| machine.part(whole, ty, index.into());
        self.for_each_leaf(payload.pointer, payload.ty, part, |machine, leaf, ty| {
            let shape = machine.shader.type_shape(ty).filter(|shape| shape.is_bits());
            shape.map_or(Ok(()), |shape| visit(machine, Target::new(leaf, ty), shape))
        })
    }

    fn append_contents(
        &mut self,
        lane: &Lane<'_, 'a>,
        payload: Target,
        operands: &mut Vec<Vector>,
    ) -> Result {
        self.for_each_number(payload, |machine, leaf, shape| {
            operands.push(machine.load(lane.invocation(), leaf, shape, Default::default())?);
            machine.check_events(operands.len())
        })
    }

    pub(super) fn add_event(&mut self, lane: &Lane<'_, 'a>, op: Op, operands: Vec<Vector>) -> Result {
        self.event_operands += operands.len() + 1;
        if !lane.invocation().is_helper {
            self.events.push(Event { invocation: lane.invocation().number, op, operands });
        }
        self.check_events(0)
    }

    fn check_events(&self, pending: usize) -> Result {
        if self.event_operands + pending > MOST_OPERANDS {
            return Err(error!(Limit, "the run has more events than the interpreter allows"));
        }
        Ok(())
    }
}
