//! The rules that a shader may break and still validate, and on which passes rely. A shader that breaks one has no
//! meaning, so its run ends with an error.

use nir::{IntrinsicOp, Mode, Stage, Type};

use super::interface::Varying;
use super::pointer::{Pointer, Root};
use super::{Machine, Purpose};
use crate::error::Result;
use crate::resources::MemoryId;

/// Checks that a variable or a cast gives a pointer into a buffer only by way of a descriptor, or as null.
pub(super) fn check_root(pointer: Option<Pointer>, mode: Mode) -> Result<Option<Pointer>> {
    let has_no_descriptor =
        |pointer: Pointer| pointer.root != Root::Address && pointer.descriptor().is_none();
    if matches!(mode, Mode::Ubo | Mode::Ssbo) && pointer.is_some_and(has_no_descriptor) {
        return Err(error!(InvalidShader, "a {mode} pointer does not come from a descriptor"));
    }
    Ok(pointer)
}

impl Machine<'_> {
    /// Checks that an op which ends or demotes the invocation is in the one stage that has it. Passes assume that no
    /// outputs are left to write after such an op.
    pub(super) fn check_stage(&self, op: IntrinsicOp) -> Result {
        use IntrinsicOp as Op;
        let (stage, name) = (self.shader.stage(), op.info().map_or("", |info| info.name()));
        let own_stage = match op {
            _ if op.family() == nir::IntrinsicFamily::Discard => Stage::Fragment,
            Op::TERMINATE_RAY | Op::IGNORE_RAY_INTERSECTION => Stage::AnyHit,
            Op::LAUNCH_MESH_WORKGROUPS | Op::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF => Stage::Task,
            _ => stage,
        };
        if stage == own_stage {
            Ok(())
        } else {
            Err(error!(InvalidShader, "the stage {stage} has no {name}"))
        }
    }

    /// Checks the type of a variable, or the one that a pointer is cast to.
    pub(super) fn check_layout(&self, mode: Mode, ty: Type) -> Result {
        use Mode::{Constant, Global, PushConstant, ShaderIn, ShaderOut, ShaderRecord, Ssbo, Ubo, Uniform};
        // Parts that nothing writes may share bytes, and inputs and outputs are placed by location.
        let may_overlap =
            matches!(mode, Ubo | PushConstant | Constant | ShaderRecord | Uniform | ShaderIn | ShaderOut);
        let is_external = matches!(
            mode,
            Ubo | Ssbo | PushConstant | ShaderRecord | Global | Constant | ShaderIn | ShaderOut
        );
        let flaw = if !may_overlap && self.layout.overlaps(ty) {
            "has parts that overlap"
        } else if is_external && self.layout.is_opaque(ty) {
            "holds a logical pointer or another value without bytes"
        } else {
            return Ok(());
        };
        Err(error!(InvalidShader, "the {mode} type {} {flaw}", self.shader.display_type(ty)))
    }

    /// Checks that an address lies in the kind of memory that its pointer claims. Outside kernels only a device address
    /// is a number, so any other such pointer derives from null.
    pub(super) fn check_mode(&mut self, pointer: Pointer, mode: Mode) -> Result {
        let may_be_anywhere = matches!(mode, Mode::Global | Mode::Constant | Mode::Generic);
        if pointer.root == Root::Address && !may_be_anywhere && self.mode_of(pointer) != mode {
            return Err(error!(OutOfBounds, "the pointer of an access does not point into {mode} memory"));
        }
        Ok(())
    }

    /// Checks that no load has promised that these bytes never change. Only a variation remembers such loads.
    pub(super) fn check_writable(&self, memory: MemoryId, offset: u64, size: u8) -> Result {
        let nearby = (memory, offset.saturating_sub(7))..(memory, offset.saturating_add(size.into()));
        if self
            .read_only_scalars
            .range(nearby)
            .any(|(&(_, start), &size)| start.saturating_add(size.into()) > offset)
        {
            let place = self.resources.memory(memory).space.describe(offset);
            return Err(error!(
                InvalidShader,
                "{place} is written, but was loaded as memory that never changes"
            ));
        }
        Ok(())
    }

    /// Checks that only one declaration reaches these bytes of an output. Like a data race, this is only looked for in a
    /// variation, because it costs memory for each component.
    pub(super) fn claim_output(
        &mut self,
        varying: Varying,
        memory: MemoryId,
        offset: u64,
        size: u64,
    ) -> Result {
        if !varying.is_declared_output() || !matches!(self.purpose, Purpose::Variation(_)) {
            return Ok(());
        }
        for component in (0..size).step_by(4).map(|at| offset.wrapping_add(at)) {
            if *self.output_owners.entry((memory, component)).or_insert(varying) != varying {
                let place = self.resources.memory(memory).space.describe(component);
                return Err(error!(InvalidShader, "two outputs overlap in {place}"));
            }
        }
        Ok(())
    }
}
