//! The intrinsics that talk to the pipeline: discards, geometry and mesh output, and reads of an invocation's state.

use nir::{BaseType, Intrinsic, IntrinsicOp as I, Scope, index};
use spirv::{Capability, Op};

use super::intrinsics::Case::{self, Compute, Effect};
use super::{Emitter, Typed};
use crate::Result;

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

    fn clock(&mut self, clock: Intrinsic<'_>) -> Result<Typed> {
        self.require(Capability::ShaderClockKHR);
        let scope = self.scope(clock.get(index::ExecutionScope).unwrap_or(Scope::Subgroup));
        Ok(self.compute(Op::ReadClockKHR, BaseType::Uint32, 2, &[scope]))
    }
}
