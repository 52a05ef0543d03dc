//! Loads, stores and copies through derefs, and queries of pointers.

use nir::{Access, BaseType, DerefKind, Intrinsic, IntrinsicOp as I, Mode, Scope, StageFlags, Value, index};
use spirv::{MemoryAccess, Op};

use super::demand::base_type;
use super::intrinsics::Case::{self, Compute, Effect};
use super::pointers::Pointer;
use super::{Emitter, Typed};
use crate::declare::uint;
use crate::module::Id;
use crate::{Error, Result};

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::LOAD_DEREF => Compute(|e, it| e.load(it)),
        I::STORE_DEREF => Effect(|e, it| e.store(it)),
        I::COPY_DEREF => Effect(|e, it| e.copy(it)),
        I::DEREF_ARRAY_LENGTH => Compute(|e, it| e.array_length(it)),
        I::DEREF_ADDRESS => Compute(|e, it| e.address_of(it)),
        I::DEREF_EQUAL => Compute(|e, it| e.pointers_equal(it)),
        I::DEREF_DIFFERENCE => Compute(|e, it| e.pointer_difference(it)),
        _ => return None,
    })
}

/// The scope at which each flag makes an access coherent, widest first.
const COHERENCE: [(Access, Scope); 6] = [
    (Access::DEVICE_COHERENT, Scope::Device),
    (Access::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
    (Access::COHERENT, Scope::QueueFamily),
    (Access::SHADER_CALL_COHERENT, Scope::ShaderCall),
    (Access::WORKGROUP_COHERENT, Scope::Workgroup),
    (Access::SUBGROUP_COHERENT, Scope::Subgroup),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
}

pub(super) fn access_of(intrinsic: Intrinsic<'_>) -> Access {
    intrinsic.get(index::Access).unwrap_or_default()
}

impl Emitter<'_, '_> {
    fn load(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        let pointer = self.pointer(load.src(0), access_of(load))?;
        let id = self.read(pointer, access_of(load), load.get(index::Alignment).unwrap_or(0))?;
        Ok(Typed::new(id, load.shape(), self.pointee_base(pointer)))
    }

    fn store(&mut self, store: Intrinsic<'_>) -> Result<()> {
        let pointer = self.pointer(store.src(0), access_of(store))?;
        let value = self.get_any(store.src(1), self.pointee_base(pointer))?;
        self.write(pointer, value, access_of(store), store.get(index::Alignment).unwrap_or(0))
    }

    /// The type of the components that a pointer points to. A stored pointer counts as an address.
    pub(super) fn pointee_base(&self, pointer: Pointer) -> BaseType {
        base_type(self.shader, pointer.pointee).unwrap_or(BaseType::Uint64)
    }

    /// Loads a whole object.
    pub(super) fn read(&mut self, pointer: Pointer, access: Access, alignment: u32) -> Result<Id> {
        let ty = self.decls.memory_type(pointer.mode, pointer.pointee)?;
        let options = self.memory_operands(pointer, Direction::Read, access, alignment);
        Ok(self.op(Op::Load, ty, &[&[pointer.id], &options[..]].concat()))
    }

    /// Stores a whole object.
    pub(super) fn write(
        &mut self,
        pointer: Pointer,
        value: Id,
        access: Access,
        alignment: u32,
    ) -> Result<()> {
        // An untyped pointer has not declared its pointee, or the capabilities that storing it needs.
        self.decls.memory_type(pointer.mode, pointer.pointee)?;
        let options = self.memory_operands(pointer, Direction::Write, access, alignment);
        self.code.push(Op::Store, &[pointer.id, value], &options);
        Ok(())
    }

    fn copy(&mut self, copy: Intrinsic<'_>) -> Result<()> {
        let (access, source_access) = (access_of(copy), copy.get(index::SourceAccess).unwrap_or_default());
        let (target, source) =
            (self.pointer(copy.src(0), access)?, self.pointer(copy.src(1), source_access)?);
        if self.shader.type_shape(source.pointee).is_none() {
            self.decls.require_arithmetic_within(source.pointee);
        }
        let mut value = self.read(source, source_access, 0)?;
        let ty = self.decls.memory_type(target.mode, target.pointee)?;
        if ty != self.decls.memory_type(source.mode, source.pointee)? {
            self.decls.module.require_version((1, 4));
            value = self.op(Op::CopyLogical, ty, &[value]);
        }
        self.write(target, value, access, 0)
    }

    /// The scope to which an access is made available or visible. Only Vulkan's memory model has that.
    pub(super) fn coherence(&mut self, access: Access) -> Option<Id> {
        let &(_, scope) = COHERENCE.iter().find(|row| access.contains(row.0))?;
        self.decls.uses_vulkan_memory_model().then(|| self.scope(scope))
    }

    /// The mask of a load or a store and its operands, or nothing if the mask is empty.
    pub(super) fn memory_operands(
        &mut self,
        pointer: Pointer,
        direction: Direction,
        access: Access,
        alignment: u32,
    ) -> Vec<u32> {
        // The first word is a placeholder for the mask.
        let (mut mask, mut operands) = (MemoryAccess::NONE, vec![0]);
        mask.set(MemoryAccess::VOLATILE, access.contains(Access::VOLATILE));
        mask.set(MemoryAccess::NONTEMPORAL, access.contains(Access::NON_TEMPORAL));
        if pointer.mode == Mode::Global {
            mask |= MemoryAccess::ALIGNED;
            operands.push(alignment.max(self.decls.scalar_alignment(pointer.pointee)));
        }
        let is_shared = matches!(pointer.mode, Mode::Ssbo | Mode::Ubo | Mode::Global | Mode::Shared);
        if is_shared && self.decls.uses_vulkan_memory_model() {
            mask.set(MemoryAccess::NON_PRIVATE_POINTER, access.contains(Access::NON_PRIVATE));
            if let Some(scope) = self.coherence(access) {
                mask |= MemoryAccess::NON_PRIVATE_POINTER;
                mask |= match direction {
                    Direction::Read => MemoryAccess::MAKE_POINTER_VISIBLE,
                    Direction::Write => MemoryAccess::MAKE_POINTER_AVAILABLE,
                };
                operands.push(scope);
            }
        }
        operands[0] = mask.bits();
        if mask.is_empty() { Vec::new() } else { operands }
    }

    /// `OpArrayLength` takes a block and the index of its last member, so an array that comes from a cast is wrapped in
    /// a block.
    fn array_length(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let member = match self.body.as_deref(query.src(0)).map(|deref| deref.kind()) {
            Some(DerefKind::Struct(block, member)) => Some((block, member)),
            _ => None,
        };
        let (block, index) = member.unwrap_or((query.src(0), 0));
        let block = self.pointer(block, access_of(query))?;
        let base = uint(if self.decls.has_flag(StageFlags::INDEXING_64) {
            query.shape().bit_size().max(32)
        } else {
            32
        });
        let length = if block.is_untyped {
            let (ty, _) = self.decls.standalone_type(block.mode, block.pointee)?;
            self.compute(Op::UntypedArrayLengthKHR, base, 1, &[ty, block.id, index])
        } else if member.is_some() {
            self.compute(Op::ArrayLength, base, 1, &[block.id, index])
        } else {
            return Err(Error::unsupported("the length of an array that is no member of a block"));
        };
        Ok(self.convert(length, uint(query.shape().bit_size())))
    }

    fn is_global(&self, pointer: Value) -> bool {
        self.body.shape(pointer).mode() == Some(Mode::Global)
    }

    fn address_of(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let address = match self.body.shape(query.src(0)) {
            shape if shape.mode() == Some(Mode::Global) => Typed::pointer(self.pointer_value(query.src(0))?),
            shape if shape.mode() == Some(Mode::Ssbo) => self.address_in_buffer(query.src(0))?,
            shape => return Err(Error::unsupported(format_args!("the address in a {shape}"))),
        };
        Ok(self.convert(address, uint(query.shape().bit_size())))
    }

    fn pointers_equal(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        // This declares the capability for comparing such pointers, or fails if there is none.
        self.value_type(self.body.shape(query.src(0)), BaseType::Uint64)?;
        let operands = [self.pointer_value(query.src(0))?, self.pointer_value(query.src(1))?];
        if self.is_global(query.src(0)) {
            self.decls.require_arithmetic(BaseType::Uint64);
            return Ok(self.compute(Op::IEqual, BaseType::Bool, 1, &operands));
        }
        self.decls.module.require_version((1, 4));
        Ok(self.compute(Op::PtrEqual, BaseType::Bool, 1, &operands))
    }

    fn pointer_difference(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let (a, b, stride) = (query.src(0), query.src(1), query.get(index::Stride).unwrap_or(0));
        let base = uint(query.shape().bit_size());
        if self.is_global(a) {
            let addresses = [self.pointer_value(a)?, self.pointer_value(b)?];
            let bytes = self.compute(Op::ISub, BaseType::Uint64, 1, &addresses);
            let stride = self.stride_of(self.body.shape(a), stride);
            let operands = [bytes.id, self.decls.scalar(BaseType::Uint64, stride)];
            let elements = self.compute(Op::SDiv, BaseType::Uint64, 1, &operands);
            return Ok(self.convert(elements, base));
        }
        let shape = self.body.shape(a);
        let (a, b) = (self.strided_pointer(a, stride)?, self.strided_pointer(b, stride)?);
        self.decls.require_variable_pointers(a.mode)?;
        self.decls.module.require_version((1, 4));
        let difference = self.compute(Op::PtrDiff, base, 1, &[a.id, b.id]);
        // Between untyped pointers SPIR-V counts bytes.
        let divisor = if a.is_untyped { self.stride_of(shape, stride) } else { 1 };
        if divisor == 1 {
            return Ok(difference);
        }
        let operands = [difference.id, self.decls.scalar(base, divisor)];
        Ok(self.compute(Op::SDiv, base, 1, &operands))
    }
}
