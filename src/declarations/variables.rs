//! Variables. A global enters the shader when code first uses it, or when it is an input or an output.

use nir::{Access, Decorations, Mode, Shape, StructFlags, TypeKind, Variable, VariableId};
use spirv::Op;

use super::decorations::{self, Decoration};
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, Pointer, TypeRef};
use crate::words::Inst;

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
        let Declared { result, pointer_type, mode, .. } = self.read_variable(inst)?;
        ensure!(mode != Mode::Function, result => "is outside a function, but has the storage class Function");
        ensure!(mode != Mode::Generic, result => "has the storage class Generic, which only pointers may have");
        if matches!(
            mode,
            Mode::RayPayload | Mode::IncomingRayPayload | Mode::CallableData | Mode::IncomingCallableData
        ) {
            self.module.payloads.push(result);
        }
        self.ids.define(result, Kind::UnusedVariable, self.at as u32)?.ty = pointer_type;
        Ok(())
    }

    /// Declares the entry point's inputs and outputs, which the neighbouring stages see whether or not it uses them.
    /// Shared blocks overlap, so the size and the initializer of an unused one count too.
    pub(super) fn declare_interface(&mut self, interface: &[u32]) -> Result {
        for &id in interface {
            let is_seen = self.types.pointer(self.type_of(id)).is_some_and(|pointer| {
                match (pointer.mode, self.b.shader().type_kind(self.types[pointer.pointee].ir)) {
                    (Mode::Shared, TypeKind::Struct(declared)) => {
                        declared.flags().contains(StructFlags::BLOCK)
                    }
                    (mode, _) => matches!(mode, Mode::ShaderIn | Mode::ShaderOut),
                }
            });
            if is_seen && self.ids.get(id).kind == Kind::UnusedVariable {
                self.global_variable(id)?;
            }
        }
        Ok(())
    }

    /// The IR variable of a global.
    #[inline(always)]
    pub(crate) fn global_variable(&mut self, id: u32) -> Result<VariableId> {
        let entry = self.ids.get(id);
        if entry.kind == Kind::Variable {
            return Ok(VariableId::from_index(entry.payload as usize));
        }
        let user = self.at;
        let (variable, initializer) = self.add_global(id)?;
        if let Some(initializer) = initializer {
            self.initialize(variable, initializer)?;
        }
        self.at = user;
        Ok(variable)
    }

    /// Adds an unused global to the shader, and gives the id and the type of its initializer.
    #[inline]
    pub(super) fn add_global(&mut self, id: u32) -> Result<(VariableId, Option<(u32, TypeRef)>)> {
        let inst = self.go_to(self.ids.payload(id, Kind::UnusedVariable, "a variable")? as usize)?;
        let Declared { mode, data_type, initializer, .. } = self.read_variable(inst)?;
        let ty = self.types[data_type].stored_in(mode);
        ensure!(ty != nir::Type::VOID || !inst.is(Op::Variable), id => "has a type that memory cannot hold");
        let variable = self.new_variable(id, mode, ty)?;
        let forced = self.forced_non_uniform(mode, ty);
        let entry = self.ids.get_mut(id)?;
        (entry.kind, entry.payload) = (Kind::Variable, variable.index() as u32);
        entry.access |= forced;
        Ok((variable, initializer.map(|initializer| (initializer, data_type))))
    }

    #[inline]
    fn forced_non_uniform(&self, mode: Mode, ty: nir::Type) -> Access {
        let is_forced = match mode {
            Mode::Uniform => self.options.switches.non_uniform_textures,
            Mode::Ubo | Mode::Ssbo => self.options.switches.non_uniform_buffers,
            _ => false,
        };
        // A single descriptor cannot differ between invocations.
        let is_many = || matches!(self.b.shader().type_kind(ty), TypeKind::Array(_) | TypeKind::Void);
        if is_forced && is_many() { Access::NON_UNIFORM } else { Access::empty() }
    }

    #[inline]
    fn new_variable(&mut self, id: u32, mode: Mode, ty: nir::Type) -> Result<VariableId> {
        let mut all = Decorations::new();
        let mut link = self.ids.get(id).decorations;
        while let Some(decoration) = self.next_decoration(&mut link) {
            if decoration.member == Decoration::WHOLE {
                decorations::apply(&mut all, &decoration)?;
            }
        }
        let variable = Variable::new(mode, ty).with_name(self.keep_name(id)).with_decorations(all);
        Ok(self.b.shader_mut().add_variable(variable))
    }

    #[inline]
    pub(crate) fn local_variable(&mut self, inst: Inst<'a>) -> Result {
        let Declared { result, pointer_type, mode, data_type, initializer } = self.read_variable(inst)?;
        ensure!(mode == Mode::Function, result => "is in a function, but its storage class is not Function");
        let (ty, stored) = (self.types[data_type].local, self.types[data_type].ir);
        if ty == nir::Type::VOID {
            self.warn("a local variable has a type that memory cannot hold");
            return self.define_other(result, Kind::Other);
        }
        if ty != stored && !self.is_kernel() {
            self.warn("a local variable holds a texture, a sampler or another handle");
        }
        let variable = if self.ids.get(result).decorations == 0 {
            let variable = Variable::new(mode, ty).with_name(self.keep_name(result));
            self.b.shader_mut().add_variable(variable)
        } else {
            self.new_variable(result, mode, ty)?
        };
        let deref = self.b.deref_var(variable);
        self.define_unchecked(result, pointer_type, Shape::pointer(mode, ty), deref)?;
        initializer.map_or(Ok(()), |id| self.store_id(Pointer { deref, access: Access::empty() }, 0, id))
    }
}
