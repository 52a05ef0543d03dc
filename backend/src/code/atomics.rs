//! Atomics, barriers, scopes and memory semantics.

use nir::{
    Access, AtomicOp, BaseType, Intrinsic, IntrinsicOp as I, MemorySemantics as Semantics, Scope, Value,
    index,
};
use spirv::Capability::{self, *};
use spirv::Op;

use super::intrinsics::Case::{self, Atomic, Effect};
use super::memory::access_of;
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

/// What an atomic does, whether to memory or to a texel.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// A read-modify-write with the intrinsic's [`AtomicOp`].
    Combine,
    CompareExchange,
    Load,
    Store,
}

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::DEREF_ATOMIC | I::IMAGE_DEREF_ATOMIC => Atomic(Kind::Combine),
        I::DEREF_ATOMIC_SWAP | I::IMAGE_DEREF_ATOMIC_SWAP => Atomic(Kind::CompareExchange),
        I::DEREF_ATOMIC_LOAD | I::IMAGE_DEREF_ATOMIC_LOAD => Atomic(Kind::Load),
        I::DEREF_ATOMIC_STORE | I::IMAGE_DEREF_ATOMIC_STORE => Atomic(Kind::Store),
        I::BARRIER => Effect(|e, it| e.barrier(it, None)),
        I::BARRIER_ARRIVE => Effect(|e, it| e.barrier(it, Some(Op::ControlBarrierArriveINTEL))),
        I::BARRIER_WAIT => Effect(|e, it| e.barrier(it, Some(Op::ControlBarrierWaitINTEL))),
        I::BEGIN_INVOCATION_INTERLOCK => {
            Effect(|e, it| e.with_uint_sources(it, Op::BeginInvocationInterlockEXT))
        }
        I::END_INVOCATION_INTERLOCK => Effect(|e, it| e.with_uint_sources(it, Op::EndInvocationInterlockEXT)),
        _ => return None,
    })
}

const ORDERINGS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);

impl Emitter<'_, '_> {
    /// The constant for a scope, or for the nearest one that Vulkan and the memory model allow.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let scope = match (scope, self.decls.uses_vulkan_memory_model()) {
            (Scope::CrossDevice, _) | (Scope::QueueFamily, false) => Scope::Device,
            _ => scope,
        };
        if scope == Scope::Device && self.decls.uses_vulkan_memory_model() {
            self.require(VulkanMemoryModelDeviceScope);
        }
        self.decls.word(scope.number())
    }

    /// An intrinsic's memory semantics in SPIR-V's bits, limited to the `possible` orderings and to what the memory
    /// model has.
    fn semantics(&self, intrinsic: Intrinsic<'_>, possible: Semantics) -> u32 {
        let given = intrinsic.get(index::Semantics).unwrap_or_default();
        let ordering = given & possible;
        let mut memory = given & (Semantics::BUFFER | Semantics::SHARED | Semantics::IMAGE);
        let mut extras = Semantics::empty();
        if self.decls.uses_vulkan_memory_model() {
            memory |= given & Semantics::OUTPUT;
            extras.set(Semantics::MAKE_VISIBLE, ordering.contains(Semantics::ACQUIRE));
            extras.set(Semantics::MAKE_AVAILABLE, ordering.contains(Semantics::RELEASE));
        }
        if ordering.is_empty()
            || memory.is_empty()
            || intrinsic.get(index::MemoryScope) == Some(Scope::Invocation)
        {
            return 0;
        }
        let both = spirv::MemorySemantics::ACQUIRE_RELEASE.bits();
        (memory | given & extras).bits() | if ordering == ORDERINGS { both } else { ordering.bits() }
    }

    /// Writes a barrier. `half` is the instruction for one half of a split barrier.
    fn barrier(&mut self, barrier: Intrinsic<'_>, half: Option<Op>) -> Result<()> {
        let semantics = self.semantics(barrier, ORDERINGS);
        let execution = barrier.get(index::ExecutionScope).unwrap_or(Scope::Invocation);
        let memory = barrier.get(index::MemoryScope).filter(|_| semantics != 0).unwrap_or(Scope::Invocation);
        if [execution, memory].contains(&Scope::Subgroup) {
            self.decls.module.require_version((1, 3));
        }
        let operands = [self.scope(execution), self.scope(memory), self.decls.word(semantics)];
        if let Some(op) = half {
            self.require(SplitBarrierINTEL);
            self.effect(op, &operands);
        } else if execution != Scope::Invocation {
            self.effect(Op::ControlBarrier, &operands);
        } else if semantics != 0 {
            self.effect(Op::MemoryBarrier, &operands[1..]);
        }
        Ok(())
    }

    /// Writes an atomic on memory or on a texel.
    pub(super) fn atomic(&mut self, atomic: Intrinsic<'_>, kind: Kind) -> Result<Option<Typed>> {
        // The data follows the pointer, or the image, its coordinate and its sample.
        let image = atomic.get(index::Image);
        let data: Vec<Value> = atomic.srcs().skip(if image.is_some() { 3 } else { 1 }).collect();
        let components = data.first().map_or(atomic.shape(), |&data| self.body.shape(data)).components();
        let (pointer, base) = match image {
            Some(image) => self.texel_pointer(atomic, image, components)?,
            None => {
                let pointer = self.pointer(atomic.src(0), access_of(atomic))?;
                (pointer.id, self.pointee_base(pointer))
            }
        };
        // The instruction, and the orderings that each of its semantics operands may have.
        let (op, orderings): (Op, &[Semantics]) = match kind {
            Kind::Combine => {
                let op = atomic.get(index::AtomicOp).ok_or_else(|| self.unsupported(atomic))?;
                (self.combining_atomic(op, base, components)?, &[ORDERINGS])
            }
            Kind::CompareExchange => (Op::AtomicCompareExchange, &[ORDERINGS, Semantics::ACQUIRE]),
            Kind::Load => (Op::AtomicLoad, &[Semantics::ACQUIRE]),
            Kind::Store => (Op::AtomicStore, &[Semantics::RELEASE]),
        };
        if base.is_integer() && base.bit_size() == 64 {
            self.require(Int64Atomics);
        }
        let is_volatile =
            access_of(atomic).contains(Access::VOLATILE) && self.decls.uses_vulkan_memory_model();
        let volatile = if is_volatile { spirv::MemorySemantics::VOLATILE.bits() } else { 0 };
        let mut operands = vec![pointer, self.scope(atomic.get(index::MemoryScope).unwrap_or(Scope::Device))];
        operands.extend(
            orderings.iter().map(|&possible| self.decls.word(self.semantics(atomic, possible) | volatile)),
        );
        // SPIR-V has the new value before the one to compare with.
        operands.extend(data.iter().rev().map(|&value| self.get(value, base)));
        if op == Op::AtomicStore {
            self.effect(op, &operands);
            return Ok(None);
        }
        let result = self.compute(op, base, components, &operands);
        self.decorate_intrinsic(result.id, atomic, base);
        Ok(Some(result))
    }

    /// The instruction for a read-modify-write. Declares the capabilities that it needs on floats.
    fn combining_atomic(&mut self, op: AtomicOp, base: BaseType, components: u8) -> Result<Op> {
        let by_size = |[half, single, double]: [Capability; 3]| match base.bit_size() {
            16 => half,
            32 => single,
            _ => double,
        };
        match op {
            _ if components > 1 => self.require(AtomicFloat16VectorNV),
            AtomicOp::Fadd => {
                self.require(by_size([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]))
            }
            AtomicOp::Fmin | AtomicOp::Fmax => {
                self.require(by_size([
                    AtomicFloat16MinMaxEXT,
                    AtomicFloat32MinMaxEXT,
                    AtomicFloat64MinMaxEXT,
                ]));
            }
            _ => {}
        }
        if op == AtomicOp::Fadd {
            self.decls.module.require_extension("SPV_EXT_shader_atomic_float_add");
        }
        Ok(match (op, base.is_float()) {
            (AtomicOp::Xchg, _) => Op::AtomicExchange,
            (AtomicOp::Iadd, false) => Op::AtomicIAdd,
            (AtomicOp::Imin, false) => Op::AtomicSMin,
            (AtomicOp::Umin, false) => Op::AtomicUMin,
            (AtomicOp::Imax, false) => Op::AtomicSMax,
            (AtomicOp::Umax, false) => Op::AtomicUMax,
            (AtomicOp::Iand, false) => Op::AtomicAnd,
            (AtomicOp::Ior, false) => Op::AtomicOr,
            (AtomicOp::Ixor, false) => Op::AtomicXor,
            (AtomicOp::Fadd, true) => Op::AtomicFAddEXT,
            (AtomicOp::Fmin, true) => Op::AtomicFMinEXT,
            (AtomicOp::Fmax, true) => Op::AtomicFMaxEXT,
            _ => return Err(Error::unsupported(format_args!("an atomic {op} on a {base}"))),
        })
    }
}
