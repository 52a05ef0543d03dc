//! Loads, stores, copies and atomics. An access by address becomes a [`Pointer`] first, so both forms take the same path.

use nir::{Access, AluOp, AtomicOp, Intrinsic, IntrinsicOp as Op, Mode, Shape, Type, TypeKind, Value, index};

use super::pointer::{Pointer, Root};
use super::subgroup::Invocation;
use super::uses::ComponentUses;
use super::widened::overhangs;
use super::{Lane, Machine, Purpose, unsupported};
use crate::Descriptor;
use crate::error::Result;
use crate::generator::Use;
use crate::memory::{Accessor, Owner, Space, region};
use crate::resources::{MemoryId, Window};
use crate::value::{Scalar, Vector};

/// Nothing writes the memory of an access that has both flags. The same holds for uniform buffers and textures.
pub(super) const READ_ONLY: Access = Access::RESTRICT.union(Access::NON_WRITEABLE);

/// The flags that hold for every access to memory of this mode.
fn implied_by(mode: Option<Mode>) -> Access {
    use Mode::{Constant, ConstantData, PushConstant, ShaderIn, ShaderRecord, Ubo, Uniform};
    match mode {
        Some(Constant | ConstantData | PushConstant | ShaderIn | ShaderRecord | Ubo | Uniform) => READ_ONLY,
        _ => Access::empty(),
    }
}

/// The scalar, vector or pointer that an access reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub pointer: Pointer,
    /// Its declared type, which is void for an access by address.
    pub ty: Type,
    pub access: Access,
    pub is_atomic: bool,
}

impl Target {
    pub fn new(pointer: Pointer, ty: Type) -> Self {
        Self { pointer, ty, access: Access::empty(), is_atomic: false }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn memory_access(
        &mut self,
        lane: &mut Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        if intrinsic.op() == Op::COPY_DEREF {
            return self.copy(lane, intrinsic).map(|()| None);
        }
        let (op, mut target, data) = self.decode_access(lane, intrinsic, 0)?;
        let (invocation, shape) = (lane.invocation(), intrinsic.shape());
        target.is_atomic = !matches!(op, Op::LOAD_DEREF | Op::STORE_DEREF);
        let data: Vec<Vector> = data.into_iter().map(|source| lane.get(source)).collect();
        match (op, &data[..]) {
            (Op::LOAD_DEREF | Op::DEREF_ATOMIC_LOAD, []) => {
                self.load(invocation, target, shape, lane.uses()).map(Some)
            }
            (Op::STORE_DEREF | Op::DEREF_ATOMIC_STORE, [value]) => {
                self.store(invocation, target, value).map(|()| None)
            }
            (Op::DEREF_ATOMIC | Op::DEREF_ATOMIC_SWAP, _) => {
                let old = self.load(invocation, target, shape, atomic_uses(intrinsic))?;
                let new = self.combine_atomically(intrinsic, &old, &data)?;
                match intrinsic.get(index::AtomicOp).filter(|_| target.access.contains(Access::WIDENED)) {
                    Some(op) => self.store_affected_bytes(invocation, target, &new, (op, &data[0]))?,
                    None => self.store(invocation, target, &new)?,
                }
                Ok(Some(old.defined_if(!invocation.is_helper)))
            }
            _ => Err(unsupported(self.shader, intrinsic)),
        }
    }

    /// Reads the pointer or the address that starts at one of an intrinsic's sources. Gives the op's form for a deref, the
    /// target, and the sources after the address.
    pub(super) fn decode_access(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        position: usize,
    ) -> Result<(Op, Target, Vec<Value>)> {
        let (first, access) = (intrinsic.src(position), intrinsic.get(index::Access).unwrap_or_default());
        let at = |root, offset| Pointer { offset: lane.scalar(offset), ..Pointer::new(root) };
        let (pointer, sources) = match intrinsic.op().by_deref().map(|(_, mode)| mode) {
            None => (self.require_pointer(lane, first)?, 1),
            Some(Mode::Global | Mode::Constant) => (at(Root::Address, first), 1),
            Some(Mode::Ubo | Mode::Ssbo) => {
                let buffer = self
                    .handle(lane, first)?
                    .ok_or_else(|| error!(UndefinedValue, "the buffer is undefined"))?;
                self.require_defined(buffer.offset, "the index of a descriptor")?;
                (at(buffer.root, intrinsic.src(position + 1)), 2)
            }
            Some(Mode::Uniform) => (self.uniform_at(lane.scalar(first))?, 1),
            Some(mode) => (at(Root::Memory(self.block(mode)), first), 1),
        };
        let shape = lane.shape(first);
        self.check_uniform(lane.invocation(), 0, pointer, access.contains(Access::NON_UNIFORM))?;
        // Each uniform is a memory of its own here, but its alignment counts from the start of them all.
        let is_uniform = intrinsic.op() == Op::LOAD_UNIFORM;
        let place = if is_uniform { Pointer { offset: lane.scalar(first), ..pointer } } else { pointer };
        self.check_alignment(place, shape, intrinsic.get(index::Alignment).unwrap_or(0))?;
        let op = intrinsic.op().by_deref().map_or(intrinsic.op(), |(op, _)| op);
        let mode = intrinsic.op().by_deref().map(|(_, mode)| mode).or(shape.mode());
        let target = Target { access: access | implied_by(mode), ..Target::new(pointer, shape.pointee()) };
        Ok((op, target, intrinsic.srcs().skip(position + sources).collect()))
    }

    /// Holds an access to the alignment that it claims. The start of every buffer counts as aligned.
    fn check_alignment(&self, pointer: Pointer, shape: Shape, claimed: u32) -> Result {
        let natural =
            shape.mode().map_or(1, |mode| self.layout.natural_alignment(self.shader, mode, shape.pointee()));
        let (alignment, offset) = (if claimed == 0 { natural } else { claimed }, pointer.offset);
        if offset.is_defined() && !pointer.is_out_of_range && !offset.bits.is_multiple_of(alignment.into()) {
            return Err(error!(
                Misaligned,
                "the offset {:#x} is no multiple of the alignment {alignment}", offset.bits
            ));
        }
        Ok(())
    }

    /// Checks that all invocations use the same descriptor for one of an instruction's sources, unless it is flagged.
    pub(super) fn check_uniform(
        &mut self,
        invocation: Invocation,
        source: usize,
        handle: Pointer,
        is_flagged: bool,
    ) -> Result {
        let is_exempt = is_flagged || invocation.is_helper || !handle.offset.is_defined();
        let Some(descriptor) = handle.descriptor().filter(|_| !is_exempt) else { return Ok(()) };
        match *self.descriptors_used[source].get_or_insert(descriptor) {
            first if first == descriptor => Ok(()),
            first => Err(error!(
                NonUniformDescriptor,
                "one subgroup uses the descriptors {first} and {descriptor} in an access that is not flagged non-uniform"
            )),
        }
    }

    fn copy(&mut self, lane: &Lane<'_, 'a>, copy: Intrinsic<'a>) -> Result {
        let (invocation, ty) = (lane.invocation(), lane.shape(copy.src(0)).pointee());
        let flags = [copy.get(index::Access), copy.get(index::SourceAccess)].map(Option::unwrap_or_default);
        let flags = [0, 1].map(|end| flags[end] | implied_by(lane.shape(copy.src(end)).mode()));
        let ends = [self.require_pointer(lane, copy.src(0))?, self.require_pointer(lane, copy.src(1))?];
        for end in 0..2 {
            self.check_uniform(invocation, end, ends[end], flags[end].contains(Access::NON_UNIFORM))?;
        }
        let part = |machine: &Self, ends: [Pointer; 2], ty, index: u32| {
            ends.map(|end| machine.part(end, ty, index.into()))
        };
        self.for_each_leaf(ends, ty, part, |machine, ends, ty| {
            // A leaf without a shape is a ray query, whose state is copied as words.
            let (shape, ty, words) = match machine.shader.type_shape(ty) {
                Some(shape) => (shape, ty, 1),
                None => (Shape::WORD, Type::VOID, machine.layout.size(ty) / 4),
            };
            for word in 0..words {
                let [to, from] = [0, 1]
                    .map(|end| Target { access: flags[end], ..Target::new(ends[end].plus(4 * word), ty) });
                let value = machine.load(invocation, from, shape, ComponentUses::default())?;
                machine.store(invocation, to, &value)?;
            }
            Ok(())
        })
    }

    /// What an atomic leaves in memory. `data` are its sources after the address.
    pub(super) fn combine_atomically(
        &mut self,
        atomic: Intrinsic<'_>,
        old: &Vector,
        data: &[Vector],
    ) -> Result<Vector> {
        let (op, operand) = match (atomic.get(index::AtomicOp), data) {
            (None, [expected, new]) => {
                let stored = if old.bits() == expected.bits() { new } else { old };
                return Ok(stored.clone().defined_if(old.is_defined() && expected.is_defined()));
            }
            (Some(AtomicOp::Xchg), [new]) => return Ok(new.clone()),
            // Every other atomic has the name of the ALU op that it applies.
            (Some(op), [operand]) => (AluOp::all().find(|alu| alu.name() == op.name()), operand),
            _ => (None, old),
        };
        let op = op.ok_or_else(|| unsupported(self.shader, atomic))?;
        Ok(self.arithmetic.apply(op, atomic.flags(), &[old.clone(), operand.clone()]))
    }

    /// The type of the components of a scalar or a vector.
    pub(super) fn base_type(&self, ty: Type) -> Option<nir::BaseType> {
        match self.shader.type_kind(ty) {
            TypeKind::Scalar(base) => Some(base),
            TypeKind::Vector(vector) => Some(vector.base()),
            _ => None,
        }
    }

    /// The bytes of each component of a value in memory, and the distance between them.
    pub(super) fn component_layout(&self, ty: Type, shape: Shape) -> (u8, u64) {
        let size = if shape.bit_size() == 1 { 4 } else { shape.bit_size() / 8 };
        let is_vector = matches!(self.shader.type_kind(ty), TypeKind::Vector(_));
        (size, if is_vector { self.layout.stride(ty) } else { size.into() })
    }

    pub(super) fn load(
        &mut self,
        invocation: Invocation,
        target: Target,
        shape: Shape,
        uses: ComponentUses,
    ) -> Result<Vector> {
        let base = self.base_type(target.ty);
        let uses = uses.map(|usage| usage.or_type(base));
        if let Root::Varying(varying) = target.pointer.root {
            return self.load_varying(invocation, varying, target.pointer, (shape, base), uses, None);
        }
        let (window, offset) = self.window(invocation, target.pointer)?;
        if overhangs(window, offset, shape, target) {
            return self.load_overhanging(invocation, target, shape, window.size.saturating_sub(offset));
        }
        let (size, stride) = self.component_layout(target.ty, Vector::shape_for(shape));
        let is_argument =
            shape.is_pointer() && matches!(self.resources.memory(window.memory).space, Space::Uniform(_));
        let reader = self.reader(invocation, target.access, target.is_atomic);
        Vector::try_from_fn(shape, |at| {
            // A kernel's pointer argument is a bare address.
            let usage = if is_argument { Use::Address } else { uses[usize::from(at)] };
            if is_argument && at > 0 {
                return Ok(Scalar::default());
            }
            let scalar =
                match self.bounded(window, offset.wrapping_add(u64::from(at) * stride), size, target)? {
                    Some(offset) => {
                        if reader.is_some_and(|reader| reader.is_read_only) {
                            self.read_only_scalars.insert((window.memory, offset), size);
                        }
                        self.resources.read(window.memory, offset, size, usage, reader)?
                    }
                    None => Scalar::default(),
                };
            Ok(if shape.bit_size() == 1 { as_boolean(scalar) } else { scalar })
        })
    }

    pub(super) fn store(&mut self, invocation: Invocation, target: Target, value: &Vector) -> Result {
        if target.access.contains(READ_ONLY) {
            return Err(error!(InvalidShader, "read-only memory is written"));
        }
        if let Root::Varying(varying) = target.pointer.root {
            return self.store_varying(invocation, varying, target.pointer, value);
        }
        let (window, offset) = self.window(invocation, target.pointer)?;
        if overhangs(window, offset, value.shape(), target) {
            return self.store_bytes(invocation, target, value, |at| offset + at < window.size);
        }
        let (size, stride) = self.component_layout(target.ty, value.shape());
        for (at, &component) in (0..).zip(value.components()) {
            if let Some(offset) = self.bounded(window, offset.wrapping_add(at * stride), size, target)? {
                self.write(invocation, window.memory, (offset, size), component, target.is_atomic)?;
            }
        }
        Ok(())
    }

    /// Writes a scalar at an offset and size that are in bounds. A helper invocation writes only its own memory.
    pub(super) fn write(
        &mut self,
        invocation: Invocation,
        memory: MemoryId,
        (offset, size): (u64, u8),
        value: Scalar,
        is_atomic: bool,
    ) -> Result {
        let held = self.resources.memory(memory);
        if invocation.is_helper && held.owner != Owner::Invocation && !matches!(held.space, Space::Output(_))
        {
            return Ok(());
        }
        self.check_writable(memory, offset, size)?;
        let writer = self.accessor(invocation);
        self.resources.write(memory, |memory| memory.write(offset, size, value, writer, is_atomic))
    }

    /// Only a variation looks for data races.
    pub(super) fn accessor(&self, invocation: Invocation) -> Option<Accessor> {
        let accessor = Accessor {
            invocation: invocation.number as u16,
            barriers: invocation.barriers_passed,
            is_read_only: false,
        };
        matches!(self.purpose, Purpose::Variation(_)).then_some(accessor)
    }

    /// The accessor of a read, unless the read is meant to see the writes of other invocations.
    pub(super) fn reader(&self, invocation: Invocation, access: Access, is_atomic: bool) -> Option<Accessor> {
        let reader = self.accessor(invocation).filter(|_| !is_atomic && !access.is_observable())?;
        Some(Accessor { is_read_only: access.contains(READ_ONLY), ..reader })
    }

    pub(super) fn buffer(&mut self, descriptor: Descriptor) -> Result<Window> {
        self.resources.buffer(descriptor, |elements| self.program.buffer_size(descriptor, elements))
    }

    /// The bytes that an invocation may reach through a pointer, and the pointer's offset among them.
    pub(super) fn window(&mut self, invocation: Invocation, pointer: Pointer) -> Result<(Window, u64)> {
        let offset = self.require_defined(pointer.offset, "the address of an access")?;
        let (memory, offset) = match pointer.root {
            Root::Memory(memory) => (memory, offset),
            Root::Address => self.resolve_address(offset)?,
            Root::Descriptor { descriptor, .. } => return Ok((self.buffer(descriptor)?, offset)),
            _ => {
                return Err(error!(
                    Unsupported,
                    "the interpreter cannot access this kind of variable as memory"
                ));
            }
        };
        let held = self.resources.memory(memory);
        let start = match (held.owner, held.space) {
            (Owner::Invocation, _) => region(invocation.position),
            (_, Space::Block(Mode::IncomingRayPayload | Mode::IncomingCallableData | Mode::HitAttribute)) => {
                region(invocation.number)
            }
            _ => 0,
        };
        Ok((Window { memory, start, size: held.size }, offset))
    }

    /// Where in its memory a scalar lies. Gives `None` for one that is out of bounds in a robust access.
    fn bounded(&self, window: Window, offset: u64, size: u8, target: Target) -> Result<Option<u64>> {
        let is_inside = offset.checked_add(size.into()).is_some_and(|end| end <= window.size);
        let is_robust = matches!(target.pointer.root, Root::Descriptor { .. })
            && (self.launch.is_robust || target.access.contains(Access::BOUNDS_CHECKED));
        let space = self.resources.memory(window.memory).space;
        match (is_inside, target.pointer.descriptor()) {
            (true, _) if is_robust || !target.pointer.is_out_of_range => {
                Ok(Some(window.start.wrapping_add(offset)))
            }
            _ if is_robust => Ok(None),
            _ if target.pointer.is_out_of_range => {
                Err(error!(OutOfBounds, "an index lies outside its array"))
            }
            (_, Some(descriptor)) => Err(error!(
                OutOfBounds,
                "byte {offset} lies outside buffer {descriptor}, which has {} bytes", window.size
            )),
            (_, None) => Err(error!(
                OutOfBounds,
                "byte {offset} lies outside {space}, which has {} bytes", window.size
            )),
        }
    }
}

/// A Boolean is stored as a word, and any but 0 is true.
pub(super) fn as_boolean(word: Scalar) -> Scalar {
    Scalar::new(word.bits != 0).defined_if(word.is_defined(), 1)
}

/// What an atomic does with the memory that it reads.
pub(super) fn atomic_uses(atomic: Intrinsic<'_>) -> ComponentUses {
    let is_float =
        matches!(atomic.get(index::AtomicOp), Some(AtomicOp::Fadd | AtomicOp::Fmin | AtomicOp::Fmax));
    [if is_float { Use::Float } else { Use::Integer }; Shape::MAX_COMPONENTS as usize]
}
