//! The intrinsics that talk to the pipeline: discards, aborts, geometry and mesh output, and reads of an invocation's
//! state. Those that only talk to the optimiser are here too.

use nir::{BaseType, Intrinsic, IntrinsicOp as I, Scope, StageFlags, index};
use spirv::{Capability, Decoration, Op};

use super::intrinsics::Case::{self, Compute, Effect};
use super::{Emitter, Typed};
use crate::declare::{float, uint};
use crate::module::{Target, newer};
use crate::{Error, Result};

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::TERMINATE => Effect(|e, _| e.terminate_invocation()),
        I::DEMOTE => Effect(|e, _| e.demote()),
        I::EMIT_VERTEX => Effect(|e, it| e.on_stream(it, Op::EmitVertex, Op::EmitStreamVertex)),
        I::END_PRIMITIVE => Effect(|e, it| e.on_stream(it, Op::EndPrimitive, Op::EndStreamPrimitive)),
        I::SET_MESH_OUTPUTS => Effect(|e, it| e.with_uint_sources(it, Op::SetMeshOutputsEXT)),
        I::LAUNCH_MESH_WORKGROUPS | I::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF => {
            Effect(|e, it| e.launch_meshes(it))
        }
        I::IS_HELPER_INVOCATION => Compute(|e, _| e.is_helper_invocation()),
        I::SHADER_CLOCK => Compute(|e, it| e.clock(it)),
        I::ABORT => Effect(|e, it| e.abort(it)),
        I::FREEZE => Compute(|e, it| e.freeze(it)),
        I::ARITHMETIC_FENCE => Compute(|e, it| e.arithmetic_fence(it)),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    /// Writes an instruction without a result, whose operands are the intrinsic's sources as unsigned integers.
    pub(super) fn with_uint_sources(&mut self, intrinsic: Intrinsic<'_>, op: Op) -> Result<()> {
        let operands = self.uints(intrinsic, 0);
        self.effect(op, &operands);
        Ok(())
    }

    fn terminate_invocation(&mut self) -> Result<()> {
        self.terminate(if self.has_version(1, 6) { Op::TerminateInvocation } else { Op::Kill }, &[]);
        Ok(())
    }

    fn demote(&mut self) -> Result<()> {
        self.require(Capability::DemoteToHelperInvocation);
        self.effect(Op::DemoteToHelperInvocation, &[]);
        Ok(())
    }

    /// Writes `single_stream` in a shader that has only stream 0, and otherwise `with_stream`.
    fn on_stream(&mut self, intrinsic: Intrinsic<'_>, single_stream: Op, with_stream: Op) -> Result<()> {
        let stream = intrinsic.get(index::Base).unwrap_or(0);
        if stream == 0 && !self.decls.module.has(Capability::GeometryStreams) {
            self.effect(single_stream, &[]);
        } else {
            self.require(Capability::GeometryStreams);
            let stream = self.decls.word(stream);
            self.effect(with_stream, &[stream]);
        }
        Ok(())
    }

    fn launch_meshes(&mut self, launch: Intrinsic<'_>) -> Result<()> {
        let grid = self.get_converted(launch.src(0), BaseType::Uint32);
        let mut operands = self.components(grid);
        if let Some(payload) = launch.srcs().nth(1) {
            operands.push(self.pointer_value(payload)?);
        }
        self.terminate(Op::EmitMeshTasksEXT, &operands);
        Ok(())
    }

    fn is_helper_invocation(&mut self) -> Result<Typed> {
        self.require(Capability::DemoteToHelperInvocation);
        self.decls.module.require_helper_query();
        Ok(self.compute(Op::IsHelperInvocationEXT, BaseType::Bool, 1, &[]))
    }

    /// The message is a struct of its words, and then of a half-word or a byte or both, so that it has its exact size.
    fn abort(&mut self, abort: Intrinsic<'_>) -> Result<()> {
        let (size, words) = (abort.get(index::Range).unwrap_or(0), self.uints(abort, 0));
        let (mut offset, mut members) = (0, Vec::new());
        while offset < size {
            let (bytes, mut part) = (1 << (size - offset).min(4).ilog2(), words[offset as usize / 4]);
            if offset % 4 != 0 {
                let shift = self.decls.word(offset % 4 * 8);
                part = self.compute(Op::ShiftRightLogical, BaseType::Uint32, 1, &[part, shift]).id;
            }
            let base = uint(bytes as u8 * 8);
            self.decls.require_arithmetic(base);
            members.push((
                offset,
                self.convert(Typed { id: part, base: BaseType::Uint32, components: 1 }, base),
            ));
            offset += bytes;
        }
        let types = Vec::from_iter(members.iter().map(|(_, member)| self.decls.vector_type(member.base, 1)));
        let ty = self.decls.module.new_id();
        self.decls.module.globals.push(Op::TypeStruct, &[ty], &types);
        for (index, &(offset, _)) in (0..).zip(&members) {
            self.decls.module.decorate(Target::Member(ty, index), Decoration::Offset, &[offset]);
        }
        let message =
            self.op(Op::CompositeConstruct, ty, &Vec::from_iter(members.iter().map(|(_, member)| member.id)));
        self.decls.module.require_newer(newer::ABORT);
        self.code.push_numbered(newer::OP_ABORT, &[ty, message], &[]);
        self.flow.block = None;
        Ok(())
    }

    fn freeze(&mut self, freeze: Intrinsic<'_>) -> Result<Typed> {
        if !self.decls.has_flag(StageFlags::ARITHMETIC_POISON) {
            return Err(Error::unsupported("a freeze in a shader without arithmetic poison"));
        }
        let (value, shape) = (freeze.src(0), freeze.shape());
        let base = self.base_of(value).unwrap_or(self.any_base(shape.bit_size()));
        let (ty, operand, id) =
            (self.value_type(shape, base)?, self.get_any(value, base)?, self.decls.module.new_id());
        self.code.push_numbered(newer::OP_FREEZE, &[ty, id], &[operand]);
        Ok(Typed::new(id, shape, base))
    }

    fn arithmetic_fence(&mut self, fence: Intrinsic<'_>) -> Result<Typed> {
        self.require(Capability::ArithmeticFenceEXT);
        let (operand, shape) = (self.get_float(fence.src(0)), fence.shape());
        Ok(self.compute(Op::ArithmeticFenceEXT, float(shape.bit_size()), shape.components(), &[operand]))
    }

    fn clock(&mut self, clock: Intrinsic<'_>) -> Result<Typed> {
        self.require(Capability::ShaderClockKHR);
        let scope = self.scope(clock.get(index::ExecutionScope).unwrap_or(Scope::Subgroup));
        Ok(self.compute(Op::ReadClockKHR, BaseType::Uint32, 2, &[scope]))
    }
}
