//! Atomics, barriers, scopes and memory semantics.

use nir::{
    Access, AtomicOp, BaseType, Intrinsic, IntrinsicOp as I, MemorySemantics as Semantics, Scope, Value,
    index,
};
use spirv::Capability::{self, *};
use spirv::Op;

use super::memory::access_of;
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

const ORDERINGS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);

impl Emitter<'_, '_> {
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

    /// The semantics of an intrinsic that can have only these orderings, as far as the memory model has them.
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

    pub(super) fn barrier(&mut self, barrier: Intrinsic<'_>) -> Result<()> {
        let semantics = self.semantics(barrier, ORDERINGS);
        let execution = barrier.get(index::ExecutionScope).unwrap_or(Scope::Invocation);
        let memory = barrier.get(index::MemoryScope).filter(|_| semantics != 0).unwrap_or(Scope::Invocation);
        if [execution, memory].contains(&Scope::Subgroup) {
            self.decls.module.require_version((1, 3));
        }
        let operands = [self.scope(execution), self.scope(memory), self.decls.word(semantics)];
        match barrier.op() {
            I::BARRIER if execution != Scope::Invocation => self.effect(Op::ControlBarrier, &operands),
            I::BARRIER if semantics != 0 => self.effect(Op::MemoryBarrier, &operands[1..]),
            I::BARRIER => {}
            op => {
                self.require(SplitBarrierINTEL);
                let op = if op == I::BARRIER_ARRIVE {
                    Op::ControlBarrierArriveINTEL
                } else {
                    Op::ControlBarrierWaitINTEL
                };
                self.effect(op, &operands);
            }
        }
        Ok(())
    }

    pub(super) fn deref_atomic(&mut self, atomic: Intrinsic<'_>) -> Result<Option<Typed>> {
        let pointer = self.pointer(atomic.src(0), access_of(atomic))?;
        let data: Vec<Value> = atomic.srcs().skip(1).collect();
        self.atomic(atomic, pointer.id, self.pointee_base(pointer), &data)
    }

    /// Writes an atomic on memory or on a texel. The number of its data sources tells which kind it is.
    pub(super) fn atomic(
        &mut self,
        atomic: Intrinsic<'_>,
        pointer: Id,
        base: BaseType,
        data: &[Value],
    ) -> Result<Option<Typed>> {
        let components = data.first().map_or(atomic.shape(), |&data| self.body.shape(data)).components();
        let (op, orderings): (Op, &[Semantics]) = match (atomic.get(index::AtomicOp), data.len()) {
            (Some(op), _) => (self.combining_atomic(op, base, components)?, &[ORDERINGS]),
            (None, 0) => (Op::AtomicLoad, &[Semantics::ACQUIRE]),
            (None, 1) => (Op::AtomicStore, &[Semantics::RELEASE]),
            (None, _) => (Op::AtomicCompareExchange, &[ORDERINGS, Semantics::ACQUIRE]),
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
