//! Pointers: how derefs compute them, and how registers and variables hold them.
//!
//! A pointer is a [`Root`], which says what it points into, and an offset. A deref never fails. It notes an undefined or
//! out-of-range index in the pointer, and only an access through that pointer is an error.

use std::collections::HashMap;

use nir::{
    AluOp, Deref, DerefKind, Intrinsic, IntrinsicOp as Op, LiteralSampler, Mode, Shape, Stage, Type,
    TypeKind, Value, index,
};

use super::interface::Varying;
use super::promises::check_root;
use super::{Lane, Machine, unsupported};
use crate::Descriptor;
use crate::error::Result;
use crate::memory::{Owner, Space};
use crate::resources::MemoryId;
use crate::value::{Scalar, Vector};

/// The interpreter's own resource words start here, far from the table indices that a driver's layout gives.
const FIRST_RESOURCE: u32 = 0xd000_0000;
/// A bound on the host's memory.
const MOST_ROOTS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Root {
    /// The offset is a device address.
    Address,
    Memory(MemoryId),
    /// A descriptor, or the first of an array of them while `rest` is still an array type. The offset lies in its buffer.
    Descriptor {
        descriptor: Descriptor,
        rest: Type,
        is_element: bool,
    },
    /// The offset is that of a descriptor in this heap.
    Heap(Descriptor),
    Varying(Varying),
    Sampler(LiteralSampler),
}

impl Root {
    pub fn of(descriptor: Descriptor) -> Self {
        Self::Descriptor { descriptor, rest: Type::VOID, is_element: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pointer {
    pub root: Root,
    pub offset: Scalar,
    /// Whether an index on the way lay outside its array.
    pub is_out_of_range: bool,
}

impl Pointer {
    pub const NULL: Self =
        Self { root: Root::Address, offset: Scalar { bits: 0, undefined: 0 }, is_out_of_range: false };

    pub fn new(root: Root) -> Self {
        Self { root, ..Self::NULL }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: Scalar { bits: self.offset.bits.wrapping_add(bytes), ..self.offset }, ..self }
    }

    /// The descriptor that a handle or a buffer's pointer names.
    pub fn descriptor(self) -> Option<Descriptor> {
        match self.root {
            Root::Descriptor { descriptor, .. } => Some(descriptor),
            Root::Heap(heap) => Some(heap.at(self.offset.bits as u32)),
            _ => None,
        }
    }
}

/// Numbers the roots of a run, so that a pointer fits in two registers and a descriptor in a word.
#[derive(Default)]
pub(super) struct Pointers {
    roots: Vec<Root>,
    numbers: HashMap<Root, u32>,
    /// By variable, once the run has used it.
    pub variables: Vec<Option<Pointer>>,
}

/// The second register of a pointer has a number in its low half, and these flags. All zeros are the null pointer.
const IS_MEMORY: u64 = 1 << 32;
const IS_NUMBERED: u64 = 1 << 33;
const IS_OUT_OF_RANGE: u64 = 1 << 34;

impl Pointers {
    fn number(&mut self, root: Root) -> u32 {
        *self.numbers.entry(root).or_insert_with(|| {
            self.roots.push(root);
            self.roots.len() as u32 - 1
        })
    }

    pub fn encode(&mut self, pointer: Pointer) -> Vector {
        let root = match pointer.root {
            Root::Address => 0,
            Root::Memory(memory) => IS_MEMORY | u64::from(memory.0),
            root => IS_NUMBERED | u64::from(self.number(root)),
        };
        let flag = if pointer.is_out_of_range { IS_OUT_OF_RANGE } else { 0 };
        Vector::new(Vector::POINTER, [pointer.offset, Scalar::new(root | flag)])
    }

    fn check_size(&self) -> Result {
        if self.roots.len() > MOST_ROOTS {
            return Err(error!(Limit, "the run uses more descriptors than the interpreter allows"));
        }
        Ok(())
    }
}

impl<'a> Machine<'a> {
    /// The pointer that a value holds, or `None` if that is undefined.
    pub(super) fn pointer(&self, lane: &Lane<'_, 'a>, value: Value) -> Option<Pointer> {
        let held = lane.get(value);
        let tagged = held.at(1).get()?;
        // A cast can make any bytes look like a pointer, so the numbers are checked.
        let root = match (tagged & (IS_MEMORY | IS_NUMBERED), tagged as u32) {
            (0, _) => Root::Address,
            (IS_MEMORY, id) if (id as usize) < self.resources.memory_count() => Root::Memory(MemoryId(id)),
            (IS_NUMBERED, number) => *self.pointers.roots.get(number as usize)?,
            _ => return None,
        };
        // A kernel's addresses wrap at the size of its pointers.
        let bit_size =
            self.shader.properties().pointer_bits().filter(|_| root == Root::Address).unwrap_or(64);
        Some(Pointer {
            root,
            offset: held.at(0).truncated(bit_size),
            is_out_of_range: tagged & IS_OUT_OF_RANGE != 0,
        })
    }

    pub(super) fn require_pointer(&mut self, lane: &Lane<'_, 'a>, value: Value) -> Result<Pointer> {
        let pointer = self.pointer(lane, value);
        let pointer =
            pointer.ok_or_else(|| error!(UndefinedValue, "the pointer of an access is undefined"))?;
        self.check_mode(pointer, lane.shape(value).mode().unwrap_or(Mode::Generic))?;
        Ok(pointer)
    }

    pub(super) fn deref(&mut self, lane: &Lane<'_, 'a>, deref: Deref) -> Result<Option<Pointer>> {
        self.pointers.check_size()?;
        if matches!(deref.kind(), DerefKind::Var(_) | DerefKind::Cast(_)) {
            self.check_layout(deref.mode(), deref.ty())?;
        }
        let pointee = |parent| lane.shape(parent).pointee();
        let indexed = |pointer: Pointer, index: &Vector| Pointer {
            offset: pointer.offset.defined_if(index.is_defined(), 64),
            ..pointer
        };
        Ok(match deref.kind() {
            DerefKind::Var(variable) => check_root(Some(self.variable(variable)?), deref.mode())?,
            DerefKind::Struct(parent, member) => {
                self.pointer(lane, parent).map(|whole| self.part(whole, pointee(parent), member.into()))
            }
            DerefKind::Array(parent, index) => self.pointer(lane, parent).map(|array| {
                let index = lane.get(index);
                indexed(self.part(array, pointee(parent), index.int(0)), &index)
            }),
            DerefKind::PtrAsArray(parent, index, stride) => self.pointer(lane, parent).map(|first| {
                let index = lane.get(index);
                indexed(self.neighbour(first, pointee(parent), index.int(0), stride), &index)
            }),
            DerefKind::Cast(source) => match self.cast(lane, source, deref.mode()) {
                // Their sizes here are the interpreter's own, and would not give the heap's offsets.
                Some(Pointer { root: Root::Heap(_), .. }) if self.layout.is_opaque(deref.ty()) => {
                    return Err(error!(
                        InvalidShader,
                        "a heap holds no pointers, ray queries or cooperative matrices"
                    ));
                }
                pointer => check_root(pointer, deref.mode())?,
            },
            DerefKind::Select(condition, then, otherwise) => match lane.scalar(condition).get() {
                Some(holds) => self.pointer(lane, if holds != 0 { then } else { otherwise }),
                None => {
                    self.pointer(lane, then).map(|chosen| indexed(chosen, &Vector::undefined(Shape::BOOL)))
                }
            },
            _ => return Err(error!(Unsupported, "the interpreter does not know this kind of deref")),
        })
    }

    /// A member, element, column or component of the `ty` that `whole` points to.
    pub(super) fn part(&self, whole: Pointer, ty: Type, index: i64) -> Pointer {
        let kind = self.shader.type_kind(ty);
        let (part, length) = match (whole.root, kind) {
            (Root::Varying(varying), _) => (self.varying_part(whole, varying, ty, index), kind.length()),
            (_, TypeKind::Struct(_)) => return whole.plus(self.layout.member_offset(ty, index as u32)),
            (Root::Descriptor { descriptor, rest, .. }, _) if rest != self.shader.without_arrays(rest) => (
                self.descriptor_element(whole, descriptor, rest, index),
                self.shader.type_kind(rest).length(),
            ),
            // C code indexes beyond an array's declared length, and only the allocation bounds that.
            (Root::Address, _) => return whole.plus((index as u64).wrapping_mul(self.layout.stride(ty))),
            (_, TypeKind::CooperativeMatrix(matrix)) => {
                let element = whole.plus((index as u64).wrapping_mul(self.layout.stride(ty)));
                (element, Some(self.layout.elements_per_invocation(matrix)))
            }
            _ => (whole.plus((index as u64).wrapping_mul(self.layout.stride(ty))), kind.length()),
        };
        // A runtime array has length 0, and its buffer bounds it.
        let length = length.filter(|&length| length != 0).unwrap_or(u32::MAX);
        Pointer { is_out_of_range: part.is_out_of_range || !(0..length.into()).contains(&index), ..part }
    }

    fn descriptor_element(&self, array: Pointer, first: Descriptor, ty: Type, index: i64) -> Pointer {
        let rest = self.shader.part_type(ty, 0).unwrap_or(ty);
        let (mut count, mut inner) = (1u32, rest);
        while let TypeKind::Array(nested) = self.shader.type_kind(inner) {
            (count, inner) = (count.wrapping_mul(nested.length()), nested.element());
        }
        let descriptor = first.at(first.index().wrapping_add(count.wrapping_mul(index as u32)));
        // Robust access does not cover an index beyond the descriptors, so that leads to no defined place.
        let is_beyond =
            self.shader.type_kind(ty).length().is_some_and(|length| length != 0 && index >= length.into());
        let offset = if is_beyond || index < 0 {
            Scalar { undefined: u64::MAX, ..array.offset }
        } else {
            array.offset
        };
        Pointer { root: Root::Descriptor { descriptor, rest, is_element: true }, offset, ..array }
    }

    /// The `ty` that lies a number of strides from `first`. The neighbour of a block in an array is the next descriptor.
    fn neighbour(&self, first: Pointer, ty: Type, distance: i64, stride: u32) -> Pointer {
        match first.root {
            Root::Descriptor { descriptor, rest, is_element: true } if rest == ty => {
                let descriptor = descriptor.at(descriptor.index().wrapping_add(distance as u32));
                Pointer { root: Root::Descriptor { descriptor, rest, is_element: true }, ..first }
            }
            _ => first.plus((distance as u64).wrapping_mul(self.stride_or_size(stride, ty))),
        }
    }

    fn stride_or_size(&self, stride: u32, ty: Type) -> u64 {
        if stride == 0 { self.layout.padded_size(ty) } else { stride.into() }
    }

    fn cast(&self, lane: &Lane<'_, 'a>, source: Value, mode: Mode) -> Option<Pointer> {
        if !lane.shape(source).is_pointer() {
            return Some(Pointer { offset: lane.scalar(source), ..Pointer::NULL });
        }
        let pointer = self.pointer(lane, source)?;
        Some(match (pointer.root, pointer.descriptor(), mode) {
            // The start of the buffer that a descriptor in a heap describes.
            (Root::Heap(_), Some(descriptor), Mode::Ubo | Mode::Ssbo) => Pointer {
                root: Root::of(descriptor),
                offset: Scalar { bits: 0, ..pointer.offset },
                ..pointer
            },
            _ => pointer,
        })
    }

    /// The pointer that a deref or a resource word stands for, or `None` if that is undefined.
    pub(super) fn handle(&self, lane: &Lane<'_, 'a>, source: Value) -> Result<Option<Pointer>> {
        if lane.shape(source).is_pointer() {
            return Ok(self.pointer(lane, source));
        }
        let word = lane.scalar(source);
        let own = (word.bits as u32)
            .checked_sub(FIRST_RESOURCE)
            .and_then(|number| self.pointers.roots.get(number as usize));
        let root = own.copied().or_else(|| self.driver?.descriptor(word.bits as u32).map(Root::of));
        match root {
            Some(root) => Ok(Some(Pointer {
                offset: Scalar::default().defined_if(word.is_defined(), 64),
                ..Pointer::new(root)
            })),
            None if !word.is_defined() => Ok(None),
            None => Err(error!(Unsupported, "the resource {} needs a driver's pipeline layout", word.bits)),
        }
    }

    fn resource_word(&mut self, root: Root, is_defined: bool) -> Result<Vector> {
        self.pointers.check_size()?;
        Ok(Vector::of(Shape::WORD, [FIRST_RESOURCE + self.pointers.number(root)]).defined_if(is_defined))
    }

    /// Runs the intrinsics that ask about a pointer or a descriptor without accessing its memory.
    pub(super) fn pointer_query(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let (shape, base) = (intrinsic.shape(), intrinsic.get(index::Base).unwrap_or(0));
        let mode = intrinsic.get(index::Mode).unwrap_or(Mode::PushConstant);
        Ok(Some(match intrinsic.op() {
            Op::RESOURCE_INDEX => {
                let [set, binding] = [intrinsic.get(index::DescriptorSet), intrinsic.get(index::Binding)];
                let first = Descriptor::new(set.unwrap_or(0), binding.unwrap_or(0));
                self.element_word(Root::of(first), lane.scalar(intrinsic.src(0)))?
            }
            Op::VARIABLE_RESOURCE => {
                let first = self.located_variable(mode, base)?;
                self.element_word(first.root, lane.scalar(intrinsic.src(0)))?
            }
            // A driver tells its descriptors apart by their first word.
            Op::WIDE_RESOURCE => {
                let descriptor = lane.get(intrinsic.src(0));
                Vector::from_fn(shape, |_| descriptor.at(0).truncated(32))
            }
            Op::VARIABLE_ADDRESS => {
                let variable = self.located_variable(mode, base)?;
                Vector::of(shape, [self.address(variable)?])
            }
            Op::LOAD_BASE_ADDRESS => {
                let block = self.block(mode);
                Vector::of(shape, [self.resources.address_of(block)])
            }
            Op::ADD_BASE => {
                let sources = [lane.get(intrinsic.src(0)), Vector::of(shape, [base])];
                self.arithmetic.apply(AluOp::IADD, intrinsic.flags(), &sources)
            }
            _ => return self.handle_query(lane, intrinsic),
        }))
    }

    /// The resource of an element of the array of descriptors that starts at `first`.
    fn element_word(&mut self, first: Root, element: Scalar) -> Result<Vector> {
        let descriptor = Pointer::new(first).descriptor();
        let root = descriptor.map_or(first, |first| Root::of(first.at(element.bits as u32)));
        self.resource_word(root, element.is_defined())
    }

    /// Runs a query whose sources are all pointers or resources.
    fn handle_query(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Result<Option<Vector>> {
        let shape = intrinsic.shape();
        let handles =
            intrinsic.srcs().map(|source| self.handle(lane, source)).collect::<Result<Option<Vec<_>>>>()?;
        let Some(pointers) = handles else { return Ok(None) };
        let is_defined = pointers.iter().all(|pointer| pointer.offset.is_defined());
        let pointee = |position| lane.shape(intrinsic.src(position)).pointee();
        let number = match (intrinsic.op(), &pointers[..]) {
            (Op::DEREF_RESOURCE, &[handle]) => {
                return self
                    .resource_word(handle.descriptor().map_or(handle.root, Root::of), is_defined)
                    .map(Some);
            }
            (Op::DEREF_ADDRESS, &[pointer]) => self.address(pointer)?,
            (Op::BUFFER_ADDRESS, &[buffer]) => {
                let address = self.address(buffer)?;
                if shape.bit_size() == 32 && address.saturating_add(self.buffer_size(lane, buffer)?) > 1 << 32
                {
                    return Err(error!(Unsupported, "the buffers do not fit in addresses of 32 bits"));
                }
                address
            }
            (Op::DEREF_EQUAL | Op::DEREF_DIFFERENCE, &[a, b]) if !self.are_comparable(a, b) => {
                return Ok(None);
            }
            (Op::DEREF_EQUAL, &[a, b]) => (self.identity(a) == self.identity(b)).into(),
            (Op::DEREF_DIFFERENCE, &[a, b]) => {
                let stride = self.stride_or_size(intrinsic.get(index::Stride).unwrap_or(0), pointee(0));
                let Some(elements) = self.difference(a, b, stride) else { return Ok(None) };
                elements as u64
            }
            (Op::DEREF_MODE_IS, &[pointer]) => {
                (Some(self.mode_of(pointer)) == intrinsic.get(index::Mode)).into()
            }
            (Op::BUFFER_SIZE, &[buffer]) => self.buffer_size(lane, buffer)?,
            (Op::DEREF_ARRAY_LENGTH, &[array]) => {
                self.buffer_size(lane, array)?.saturating_sub(array.offset.bits)
                    / self.layout.stride(pointee(0)).max(1)
            }
            _ => return Err(unsupported(self.shader, intrinsic)),
        };
        Ok(Some(Vector::of(shape, [number]).defined_if(is_defined)))
    }

    fn buffer_size(&mut self, lane: &Lane<'_, 'a>, pointer: Pointer) -> Result<u64> {
        Ok(self.window(lane.invocation(), Pointer { offset: Scalar::default(), ..pointer })?.0.size)
    }

    pub(super) fn address(&mut self, pointer: Pointer) -> Result<u64> {
        let start = match pointer.root {
            Root::Address => 0,
            Root::Memory(memory) => self.resources.address_of(memory),
            Root::Descriptor { descriptor, .. } => {
                let buffer = self.buffer(descriptor)?;
                self.resources.address_of(buffer.memory).wrapping_add(buffer.start)
            }
            _ => return Err(error!(Unsupported, "only memory has an address")),
        };
        Ok(start.wrapping_add(pointer.offset.bits))
    }

    /// The memory that an address lies in, and the offset in it.
    pub(super) fn resolve_address(&mut self, address: u64) -> Result<(MemoryId, u64)> {
        match self.local_tag().filter(|&tag| address / tag == 1) {
            Some(tag) => Ok((self.block(Mode::Shared), address - tag)),
            None => self.resources.resolve_address(address),
        }
    }

    /// In a kernel on generated inputs, the address of the memory that its `local` arguments point into. It is the tag
    /// that `explicit-io` expects of such an argument, so the same inputs serve before and after that pass.
    pub(super) fn local_tag(&self) -> Option<u64> {
        let has_local_arguments =
            self.shader.stage() == Stage::Kernel && self.resources.generator().is_some();
        has_local_arguments
            .then(|| 1 << (self.shader.properties().pointer_bits().unwrap_or(64).clamp(32, 64) - 2))
    }

    /// Whether the places of two pointers have a defined relation. An offset may wrap at 32 bits, and beyond the end of
    /// one variable there may lie another.
    fn are_comparable(&self, a: Pointer, b: Pointer) -> bool {
        [(a, b.root), (b, a.root)].iter().all(|&(pointer, other)| match (pointer.root, other) {
            (Root::Address, _) => true,
            (Root::Memory(own), Root::Memory(other)) if own != other => {
                pointer.offset.bits < self.resources.memory(own).size
            }
            _ => pointer.offset.bits <= i32::MAX as u64,
        })
    }

    /// The number of strides from `b` to `a`, if they can be elements of one array.
    fn difference(&mut self, a: Pointer, b: Pointer, stride: u64) -> Option<i64> {
        let are_apart = matches!((a.root, b.root), (Root::Memory(one), Root::Memory(other)) if one != other);
        let ((a, to), (b, from)) = (self.identity(a), self.identity(b));
        let (bytes, stride) = (to.wrapping_sub(from) as i64, (stride as i64).max(1));
        (a == b && !are_apart && bytes % stride == 0).then_some(bytes / stride)
    }

    /// The place that a pointer names, in a form that does not depend on how it was reached.
    fn identity(&mut self, pointer: Pointer) -> (Root, u64) {
        let offset = pointer.offset.bits;
        match pointer.root {
            Root::Descriptor { descriptor, .. } => (Root::of(descriptor), offset),
            Root::Memory(memory) => (Root::Address, self.resources.address_of(memory).wrapping_add(offset)),
            root => (root, offset),
        }
    }

    /// The memory that a generic pointer points into.
    pub(super) fn mode_of(&mut self, pointer: Pointer) -> Mode {
        let memory = match pointer.root {
            Root::Memory(memory) => Some(memory),
            _ => self.resolve_address(pointer.offset.bits).ok().map(|found| found.0),
        };
        match memory.map(|memory| self.resources.memory(memory)).map(|memory| (memory.space, memory.owner)) {
            Some((Space::Variable(_) | Space::Block(_), Owner::Invocation)) => Mode::Function,
            Some((_, Owner::Workgroup)) => Mode::Shared,
            _ => Mode::Global,
        }
    }
}
