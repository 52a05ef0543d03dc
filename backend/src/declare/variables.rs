//! Global variables, and the interface list of the entry point.

use nir::{Mode, Type, TypeKind, Variable, VariableId};
use spirv::{Capability, Op};

use super::Declarations;
use crate::module::Id;
use crate::{Error, Result};

impl Declarations<'_> {
    /// The id of a global variable, which is declared at its first use.
    pub(crate) fn variable(&mut self, variable: VariableId) -> Result<Id> {
        if let Some(id) = self.variables[variable.index()] {
            return Ok(id);
        }
        let declaration = self.shader.variable(variable);
        self.check_variable(declaration)?;
        let (mode, ty) = (declaration.mode(), declaration.ty());
        let pointee = (ty != Type::VOID).then(|| self.memory_type(mode, ty)).transpose()?;
        let pointer = self.pointer_to(mode, pointee, 0)?;
        let initializer =
            declaration.initializer().map(|first| self.initializer(first, mode, ty)).transpose()?;
        if mode == Mode::Shared && initializer.is_some() {
            self.check_shared_initializer(declaration)?;
        }
        let (id, class) = (self.module.new_id(), self.storage_class(mode)?);
        let op = if pointee.is_some() { Op::Variable } else { Op::UntypedVariableKHR };
        self.module.globals.push(op, &[pointer, id, class], initializer.as_slice());
        self.module.name(id, self.shader.text(declaration.name()));
        self.decorate_variable(id, declaration)?;
        Ok(*self.variables[variable.index()].insert(id))
    }

    /// Refuses what only OpenGL has, and requires the capability for a runtime array of descriptors.
    fn check_variable(&mut self, variable: &Variable) -> Result<()> {
        let element = self.shader.type_kind(self.shader.without_arrays(variable.ty()));
        let is_data = element.length().is_some() || matches!(element, TypeKind::Scalar(_));
        if variable.mode() == Mode::Global || variable.mode() == Mode::Uniform && is_data {
            let name = self.shader.text(variable.name());
            return Err(Error::unsupported(format_args!("the {} variable {name:?}", variable.mode())));
        }
        if matches!(self.shader.type_kind(variable.ty()), TypeKind::Array(array) if array.length() == 0) {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        Ok(())
    }

    fn check_shared_initializer(&self, variable: &Variable) -> Result<()> {
        match variable.initializer() {
            Some(nir::Constant::NULL) => Ok(()),
            _ => Err(Error::unsupported("shared memory that starts other than as zeros")),
        }
    }

    /// The variables that the entry point lists: since SPIR-V 1.4 all, and before it the inputs and outputs.
    pub(super) fn interface(&self) -> impl Iterator<Item = Id> {
        let lists_all = self.module.version() >= (1, 4);
        let is_listed =
            move |mode| lists_all || matches!(mode, Mode::ShaderIn | Mode::ShaderOut | Mode::TaskPayload);
        let listed = self.shader.variables().filter(move |(_, variable)| is_listed(variable.mode()));
        listed.filter_map(|(id, _)| self.variables[id.index()])
    }
}
