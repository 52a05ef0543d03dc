//! The start and the end of the outputs: their initializers, the emission of a vertex, and the end of an invocation.

use nir::{BuiltIn, Constant, ConstantKind, Mode, Qualifiers, Stage, Type, Variable};

use super::Machine;
use super::access::Target;
use super::interface::UNEMITTED;
use super::pointer::Pointer;
use super::subgroup::Invocation;
use crate::error::Result;
use crate::value::Vector;

impl Machine<'_> {
    /// Stores the initializers of outputs, before any of these invocations runs. A mesh has no outputs yet.
    pub(super) fn initialize_outputs(&mut self, invocations: &[Invocation]) -> Result {
        let writers = match self.shader.stage() {
            Stage::Mesh if !self.shader.properties().flags().contains(nir::StageFlags::NV_MESH) => 0,
            stage if stage.shares_outputs() => 1,
            _ => usize::MAX,
        };
        for &id in &self.program.initialized_outputs {
            let (variable, start) = (self.shader.variable(id), self.variable(id)?);
            self.check_layout(variable.mode(), variable.ty())?;
            let initializer = variable.initializer().unwrap_or(Constant::NULL);
            for &invocation in invocations.iter().take(writers) {
                self.store_initializer(invocation, start, variable.ty(), initializer)?;
            }
        }
        Ok(())
    }

    /// Stores the initializers of the vertices and primitives that a mesh has, once it sets their numbers.
    pub(super) fn initialize_mesh(
        &mut self,
        invocation: Invocation,
        [vertices, primitives]: [u64; 2],
    ) -> Result {
        for &id in &self.program.initialized_outputs {
            let (variable, start) = (self.shader.variable(id), self.variable(id)?);
            let (ty, initializer) = (variable.ty(), variable.initializer().unwrap_or(Constant::NULL));
            let kind = self.shader.type_kind(ty);
            let Some((element, length)) =
                kind.element().zip(kind.length()).filter(|_| variable.is_arrayed(self.shader))
            else {
                self.store_initializer(invocation, start, ty, initializer)?;
                continue;
            };
            let count = if self.is_per_primitive(variable) { primitives } else { vertices };
            for index in 0..count.min(length.into()) as u32 {
                let part = self.shader.constant_part(initializer, index).unwrap_or(Constant::NULL);
                self.store_initializer(invocation, self.part(start, ty, index.into()), element, part)?;
            }
        }
        Ok(())
    }

    fn is_per_primitive(&self, output: &Variable) -> bool {
        use BuiltIn::{PrimitiveLineIndices, PrimitivePointIndices, PrimitiveTriangleIndices};
        let members = self.shader.members(self.shader.without_arrays(output.ty()));
        members.map(|member| member.decorations()).chain([output.decorations()]).any(|decorations| {
            decorations.qualifiers().contains(Qualifiers::PER_PRIMITIVE)
                || matches!(
                    decorations.built_in(),
                    Some(PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices)
                )
        })
    }

    fn store_initializer(
        &mut self,
        invocation: Invocation,
        start: Pointer,
        ty: Type,
        initializer: Constant,
    ) -> Result {
        // The stores are ordered before all else, as if by a barrier.
        let invocation = Invocation { barriers_passed: u16::MAX, ..invocation };
        self.for_each_constant_leaf(start, ty, initializer, |machine, pointer, ty, constant| {
            let value = match (constant, machine.shader.type_shape(ty)) {
                (ConstantKind::Literal(literal), _) => Vector::from(&literal),
                (_, Some(shape)) => Vector::new(shape, []),
                (_, None) => return Ok(()),
            };
            machine.store(invocation, Target::new(pointer, ty), &value)
        })
    }

    /// Makes the outputs of a stream the vertex with this number, and leaves all outputs undefined.
    pub(super) fn emit_outputs(&mut self, invocation: Invocation, stream: u32, vertex: u32) -> Result {
        self.forget_other_streams(invocation, stream)?;
        self.resources.move_outputs(UNEMITTED | invocation.number, Some(vertex));
        Ok(())
    }

    fn forget_other_streams(&mut self, invocation: Invocation, stream: u32) -> Result {
        let shader = self.shader;
        for (id, output) in shader.variables().filter(|(_, variable)| variable.mode() == Mode::ShaderOut) {
            let whole = (self.variable(id)?, output.decorations().stream().unwrap_or(0));
            let part = |machine: &Self, (pointer, outer), ty, index: u32| {
                let own = shader.member(ty, index).and_then(|member| member.decorations().stream());
                (machine.part(pointer, ty, index.into()), own.unwrap_or(outer))
            };
            self.for_each_leaf(whole, output.ty(), part, |machine, (pointer, own), ty| {
                match shader.type_shape(ty).filter(|_| own != stream) {
                    Some(shape) => {
                        machine.store(invocation, Target::new(pointer, ty), &Vector::undefined(shape))
                    }
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    /// Drops the outputs that go nowhere when an invocation ends.
    pub(super) fn finish_outputs(&mut self, invocation: Invocation) {
        match self.shader.stage() {
            Stage::Geometry => self.resources.move_outputs(UNEMITTED | invocation.number, None),
            _ if invocation.is_helper => self.resources.move_outputs(invocation.number, None),
            _ => {}
        }
    }
}
