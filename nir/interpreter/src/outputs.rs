//! What a run leaves: its buffers, its outputs, and its events.

use nir::{IntrinsicOp, Literal, Mode, Slot};

use crate::Buffer;
use crate::memory::{Memory, Owner, REGION_SIZE, SLOT_SIZE, Space, region};
use crate::resources::Resources;
use crate::value::{Scalar, Vector};

/// Something that an invocation did, other than writing memory: it emitted a vertex, ended a primitive, set or launched
/// mesh outputs, discarded its fragment, printed, or traced, reported or ended a ray.
#[derive(Clone, Debug)]
pub struct Event {
    pub(crate) invocation: u32,
    pub(crate) op: IntrinsicOp,
    pub(crate) operands: Vec<Vector>,
}

impl Event {
    /// The [number](crate::Interpreter::trace_invocation) of the invocation.
    pub fn invocation(&self) -> u32 {
        self.invocation
    }

    /// The intrinsic. A discarded fragment has one event, `demote`, however it was discarded.
    pub fn op(&self) -> IntrinsicOp {
        self.op
    }

    /// The intrinsic's sources, with `None` for one that is not wholly defined. A payload comes as its scalars and vectors.
    /// `end_primitive` has its stream, and `emit_vertex` its stream and the number of its [output](Outputs::output) vertex.
    pub fn operands(&self) -> impl ExactSizeIterator<Item = Option<Literal>> + '_ {
        self.operands.iter().map(Vector::literal)
    }
}

/// The results of a run.
#[derive(Clone, Debug)]
pub struct Outputs {
    pub(crate) resources: Resources,
    pub(crate) events: Vec<Event>,
    pub(crate) steps: u64,
}

impl Outputs {
    /// The contents of a buffer. Undefined bits hold arbitrary values.
    pub fn buffer(&self, buffer: Buffer) -> Vec<u8> {
        self.bytes(buffer.space()).map(|byte| byte.bits as u8).collect()
    }

    /// The offsets of the bytes of a buffer that hold an undefined bit, in order.
    pub fn undefined_bytes(&self, buffer: Buffer) -> impl Iterator<Item = u64> + '_ {
        (0..).zip(self.bytes(buffer.space())).filter(|(_, byte)| !byte.is_defined()).map(|(offset, _)| offset)
    }

    /// The contents of a memory that [`Inputs::set_block`](crate::Inputs::set_block) set, such as an incoming payload.
    pub fn block(&self, mode: Mode) -> Vec<u8> {
        self.bytes(Space::Block(mode)).map(|byte| byte.bits as u8).collect()
    }

    /// The four components of an output, with `None` for one that is undefined or was never written. `element` counts
    /// further locations, or the elements of a built-in array. A 16-bit component is zero-extended.
    ///
    /// | stage | `vertex` is |
    /// |---|---|
    /// | vertex, tessellation evaluation | the invocation |
    /// | tessellation control, mesh | the index in an arrayed output, and otherwise 0. A later workgroup overwrites an earlier one |
    /// | geometry | what the [event](Event::operands) of `emit_vertex` says |
    /// | fragment | `y * width + x`. A pixel that is discarded or not covered has no outputs |
    pub fn output(&self, vertex: u32, slot: Slot, element: u32) -> [Option<u32>; 4] {
        let (first, offset) = Space::locate(slot);
        let start = (region(vertex) + offset).wrapping_add(u64::from(element) * SLOT_SIZE);
        [0, 4, 8, 12].map(|component| {
            let (memory, offset) = (self.memory(Space::Output(first))?, start.wrapping_add(component));
            let size = if memory.is_written(offset.wrapping_add(2)) { 4 } else { 2 };
            Some(memory.read(offset, size, None)?.get()? as u32)
        })
    }

    /// The events, by invocation and then in the order in which they happened.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.events.iter()
    }

    /// The number of instructions that all invocations ran.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn memory(&self, space: Space) -> Option<&Memory> {
        Some(self.resources.memory(self.resources.find(space)?))
    }

    fn bytes(&self, space: Space) -> impl Iterator<Item = Scalar> + '_ {
        // A generated memory has no real size.
        let memory = self.memory(space).filter(|memory| memory.size < REGION_SIZE);
        memory
            .into_iter()
            .flat_map(|memory| (0..memory.size).map(|at| memory.read(at, 1, None).unwrap_or_default()))
    }

    /// Each defined scalar among the outputs of a vertex: its memory's slot, its offset and its bytes.
    pub(crate) fn defined_outputs(&self, vertex: u32) -> Vec<(Slot, u64, Vec<u8>)> {
        let mut found = Vec::new();
        for (_, memory) in self.resources.owned_by(Owner::Outside) {
            let Space::Output(slot) = memory.space else { continue };
            for (offset, size) in
                memory.written_scalars().filter(|(offset, _)| offset / REGION_SIZE == vertex.into())
            {
                if let Some(bits) = memory.read(offset, size, None).and_then(Scalar::get) {
                    found.push((slot, offset % REGION_SIZE, bits.to_le_bytes()[..size.into()].to_vec()));
                }
            }
        }
        found
    }
}
