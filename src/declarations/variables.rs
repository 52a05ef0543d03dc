//! Variables. A global enters the shader when code first uses it, or when it is an input or an output.

use nir::{Access, Mode, Shape, Variable, VariableId};
use spirv::Op;

use super::decorations::{self, Decoration};
use crate::fault::Result;
use crate::memory::is_block;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Pointer, TypeRef};
use crate::words::{Inst, first_word};

/// The first word of an `OpVariable` without an initializer.
const PLAIN_VARIABLE: u32 = first_word(Op::Variable, 4);

/// The operands of `OpVariable` and `OpUntypedVariableKHR`.
struct Declared {
    result: u32,
    pointer_type: TypeRef,
    mode: Mode,
    data_type: TypeRef,
    initializer: Option<u32>,
}

impl<'a> Translator<'a> {
    #[inline(always)]
    fn read_variable(&mut self, inst: Inst<'a>) -> Result<Declared> {
        let ([result_type, result, class], mut rest) = inst.split()?;
        let pointer_type = self.ty(result_type)?;
        let Some(pointer) = self.types.pointer(pointer_type) else {
            bail!(result_type => "is not a pointer type")
        };
        let (mut mode, mut data_type) = (pointer.mode, pointer.pointee);
        if !inst.is(Op::Variable) {
            data_type = rest.split_off_first().map_or(Ok(TypeRef::VOID), |&id| self.part_type(id))?;
            mode = self.mode(class, self.types[data_type].buffer_block)?;
        }
        Ok(Declared { result, pointer_type, mode, data_type, initializer: rest.first().copied() })
    }

    #[inline(always)]
    pub(super) fn declare_global(&mut self, inst: Inst<'a>) -> Result {
        let Declared { result, pointer_type, mode, data_type, .. } = self.read_variable(inst)?;
        ensure!(mode != Mode::Function, result => "is outside a function, but has the storage class Function");
        ensure!(mode != Mode::Generic, result => "has the storage class Generic, which only pointers may have");
        if matches!(
            mode,
            Mode::RayPayload | Mode::IncomingRayPayload | Mode::CallableData | Mode::IncomingCallableData
        ) {
            self.module.payloads.push(result);
        } else if mode == Mode::Shared {
            self.module.shared_types.push(data_type);
        }
        self.ids.define(result, Kind::UnusedVariable, self.at as u32)?.ty = pointer_type;
        Ok(())
    }

    /// Declares the entry point's inputs and outputs, which the neighbouring stages see whether or not it uses them.
    /// Shared blocks overlap, so the size and the initializer of an unused one count too.
    pub(super) fn declare_interface(&mut self, interface: &[u32]) -> Result {
        for &id in interface {
            let entry = self.ids.get(id);
            if entry.kind == Kind::UnusedVariable && self.is_seen_unused(entry.ty) {
                self.first_use_of_global(id)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_seen_unused(&self, pointer_type: TypeRef) -> bool {
        self.types.pointer(pointer_type).is_some_and(|pointer| {
            matches!(pointer.mode, Mode::ShaderIn | Mode::ShaderOut)
                || pointer.mode == Mode::Shared
                    && (pointer.pointee == TypeRef::VOID
                        || is_block(self.b.shader(), self.types[pointer.pointee].ir))
        })
    }

    /// The IR variable of a global.
    #[inline(always)]
    pub(crate) fn global_variable(&mut self, id: u32) -> Result<VariableId> {
        if self.ids.get(id).kind != Kind::Variable {
            self.first_use_of_global(id)?;
        }
        Ok(VariableId::from_index(self.ids.get(id).payload as usize))
    }

    #[inline(never)]
    fn first_use_of_global(&mut self, id: u32) -> Result {
        let user = self.at;
        if let (variable, Some(initializer)) = self.add_global(id)? {
            self.initialize(variable, initializer)?;
        }
        self.at = user;
        Ok(())
    }

    /// Adds an unused global to the shader, and gives the id and the type of its initializer.
    #[inline(always)]
    pub(super) fn add_global(&mut self, id: u32) -> Result<(VariableId, Option<(u32, TypeRef)>)> {
        self.at = self.ids.payload(id, Kind::UnusedVariable, "a variable")? as usize;
        let (mode, data_type, initializer) = match self.types.pointer(self.type_of(id)) {
            Some(pointer) if self.words[self.at] == PLAIN_VARIABLE => (pointer.mode, pointer.pointee, None),
            _ => self.read_variable_again()?,
        };
        let ty = self.types.stored_in(data_type, mode);
        let is_untyped = || self.words[self.at] as u16 != Op::Variable as u16;
        ensure!(ty != nir::Type::VOID || is_untyped(), id => "has a type that memory cannot hold");
        let variable = self.new_variable(id, mode, ty)?;
        if mode == Mode::Shared {
            self.separate_unless_aliased(variable);
        }
        let implied = self.implied_non_uniform(mode, ty);
        let entry = self.ids.get_mut(id)?;
        (entry.kind, entry.payload) = (Kind::Variable, variable.index() as u32);
        entry.access |= implied;
        Ok((variable, initializer.map(|initializer| (initializer, data_type))))
    }

    #[cold]
    fn read_variable_again(&mut self) -> Result<(Mode, TypeRef, Option<u32>)> {
        let declared = self.read_variable(Inst::at(self.words, self.at)?)?;
        Ok((declared.mode, declared.data_type, declared.initializer))
    }

    /// A workgroup block that is not decorated `Aliased` has storage of its own, but only untyped pointers allow that.
    #[cold]
    fn separate_unless_aliased(&mut self, variable: VariableId) {
        let (shader, may_be_separate) = (self.b.shader_mut(), self.module.has_untyped_pointers);
        if is_block(shader, shader.variable(variable).ty()) {
            let decorations = shader.decorations_mut(variable);
            let mut access = decorations.access();
            access.set(Access::RESTRICT, may_be_separate && !access.contains(Access::ALIASED));
            *decorations = decorations.with_access(access);
        }
    }

    #[inline(always)]
    fn new_variable(&mut self, id: u32, mode: Mode, ty: nir::Type) -> Result<VariableId> {
        let &Entry { name, decorations: mut link, .. } = self.ids.get(id);
        let shader = self.b.shader_mut();
        let variable = shader.add_variable(Variable::new(mode, ty).with_name(name));
        let all = shader.decorations_mut(variable);
        while let Some(decoration) = decorations::next(&self.decorations, &mut link) {
            if decoration.member == Decoration::WHOLE {
                decorations::apply(all, decoration)?;
            }
        }
        Ok(variable)
    }

    #[inline(always)]
    pub(crate) fn local_variable(&mut self, inst: Inst<'a>) -> Result {
        let Declared { result, pointer_type, mode, data_type, initializer } = self.read_variable(inst)?;
        ensure!(mode == Mode::Function, result => "is in a function, but its storage class is not Function");
        let (ty, stored) =
            (self.types.stored_in(data_type, mode), self.types.stored_in(data_type, Mode::Uniform));
        if ty == nir::Type::VOID {
            self.warn("a local variable has a type that memory cannot hold");
            return self.define_other(result, Kind::Other);
        }
        if ty != stored && !self.is_kernel() {
            self.warn("a local variable holds a texture, a sampler or another handle");
        }
        let (variable, shape) = (self.new_variable(result, mode, ty)?, Shape::pointer(mode, ty));
        let deref = self.b.deref_var_shaped(shape, variable);
        self.define_unchecked(result, pointer_type, shape, deref)?;
        initializer.map_or(Ok(()), |id| self.store_id(Pointer { deref, access: Access::empty() }, 0, id))
    }
}
