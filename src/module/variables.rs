//! Variables. A global enters the shader only when code first uses it, or when it belongs to the entry point's
//! interface, so a module with many entry points costs little more than the chosen one.

use std::collections::BTreeMap;

use bumpalo::Bump;
use nir::{Access, Decorations, Mode, Shader, Shape, Variable, VariableId};
use spirv::Op;

use super::{DecorationRecord, Entry, Kind, Module, Role, TypeRef, apply_decoration, is_block};
use crate::arena::ArenaVec;
use crate::error::Result;
use crate::fast_path::FastPath;
use crate::words::{Inst, first_word};

/// What is kept about global variables and constants, beyond their entries.
pub(super) struct Globals<'a> {
    /// The constant that is decorated as the `WorkgroupSize` built-in.
    pub(super) workgroup_size: Option<u32>,
    /// The types of the workgroup variables.
    pub(super) shared_types: ArenaVec<'a, TypeRef>,
    /// The ids of the ray payloads and the callable data.
    payloads: ArenaVec<'a, u32>,
    /// The variables that hold constant tables, by the id of the constant.
    tables: BTreeMap<u32, VariableId>,
}

impl<'a> Globals<'a> {
    pub(super) fn new(arena: &'a Bump) -> Self {
        Self {
            workgroup_size: None,
            shared_types: ArenaVec::new_in(arena),
            payloads: ArenaVec::new_in(arena),
            tables: BTreeMap::new(),
        }
    }
}

/// The operands of `OpVariable` or `OpUntypedVariableKHR`.
pub(crate) struct VariableDeclaration {
    pub(crate) result: u32,
    pub(crate) pointer_type: TypeRef,
    pub(crate) mode: Mode,
    pub(crate) data_type: TypeRef,
    pub(crate) initializer: Option<u32>,
}

impl<'a> Module<'a> {
    #[inline(always)]
    pub(crate) fn read_variable(
        &mut self,
        shader: &mut Shader,
        inst: Inst<'a>,
    ) -> Result<VariableDeclaration> {
        let ([result_type, result, class], mut rest) = inst.split()?;
        let pointer_type = self.ty(result_type)?;
        let Some(pointer) = self.types.pointer(pointer_type) else {
            bail!(result_type => "is not a pointer type")
        };
        let (mut mode, mut data_type) = (pointer.mode, pointer.pointee);
        if !inst.is(Op::Variable) {
            data_type = rest.split_off_first().map_or(Ok(TypeRef::VOID), |&id| self.part_type(shader, id))?;
            mode = self.mode(class, self.types[data_type].buffer_block)?;
        }
        Ok(VariableDeclaration { result, pointer_type, mode, data_type, initializer: rest.first().copied() })
    }

    /// Records the global that the current instruction declares, without adding it to the shader.
    #[inline(always)]
    pub(crate) fn declare_global(&mut self, shader: &mut Shader, inst: Inst<'a>) -> Result {
        let VariableDeclaration { result, pointer_type, mode, data_type, .. } =
            self.read_variable(shader, inst)?;
        match mode {
            Mode::Function => bail!(result => "is outside a function, but has the storage class Function"),
            Mode::Generic => bail!(result => "has the storage class Generic, which only pointers may have"),
            Mode::RayPayload | Mode::IncomingRayPayload | Mode::CallableData | Mode::IncomingCallableData => {
                self.globals.payloads.push(result);
            }
            Mode::Shared => self.globals.shared_types.push(data_type),
            _ => {}
        }
        self.ids.define_typed(result, Kind::UnusedVariable, self.position as u32, pointer_type, Shape::NONE)
    }

    /// The ids of the ray payloads and the callable data, which NVIDIA's opcodes find by location.
    pub(crate) fn payloads(&self) -> &[u32] {
        &self.globals.payloads
    }

    /// The constant that is decorated as the `WorkgroupSize` built-in.
    pub(crate) fn workgroup_size_constant(&self) -> Option<u32> {
        self.globals.workgroup_size.filter(|&id| self.ids.get(id).kind == Kind::Constant)
    }

    /// The IR variable of a global, which is added to the shader if this is its first use.
    pub(crate) fn global_variable(&mut self, shader: &mut Shader, id: u32) -> Result<VariableId> {
        if self.ids.get(id).kind != Kind::Variable {
            self.first_use_of_global(shader, id)?;
        }
        Ok(VariableId::from_index(self.ids.get(id).payload as usize))
    }

    #[inline(never)]
    fn first_use_of_global(&mut self, shader: &mut Shader, id: u32) -> Result {
        let user = self.position;
        if let (variable, Some(initializer)) = self.add_global(shader, id)? {
            self.initialize(shader, variable, initializer)?;
        }
        self.position = user;
        Ok(())
    }

    /// Adds an unused global to the shader without its initializer. Returns the initializer's id and type too.
    /// The current position moves to the declaration, so that errors are reported there.
    #[inline(always)]
    pub(super) fn add_global(
        &mut self,
        shader: &mut Shader,
        id: u32,
    ) -> Result<(VariableId, Option<(u32, TypeRef)>)> {
        let Entry { kind, payload, ty: pointer_type, .. } = *self.ids.get(id);
        if kind != Kind::UnusedVariable {
            return Err(self.ids.is_not(id, "a variable"));
        }
        self.position = payload as usize;
        let first = self.words[self.position];
        let (mode, data_type, initializer) = match self.types.pointer(pointer_type) {
            // Without an initializer, the pointer type says everything.
            Some(pointer)
                if FastPath::PlainGlobal.is_on(self.options) && first == first_word(Op::Variable, 4) =>
            {
                (pointer.mode, pointer.pointee, None)
            }
            _ => self.read_variable_again(shader)?,
        };
        let mode = if self.features.has_nv_mesh() && self.is_task_memory(id, data_type) {
            Mode::TaskPayload
        } else {
            mode
        };
        let ty = self.types.stored_in(data_type, mode);
        let is_untyped = first as u16 != Op::Variable as u16;
        ensure!(ty != nir::Type::VOID || is_untyped, id => "has a type that memory cannot hold");
        let is_misplaced = mode != Mode::Private && self.types.holds_objects(data_type);
        ensure!(!is_misplaced, id => "holds a cooperative matrix, a ray query or a hit object, but is not private");
        let variable = self.new_variable(shader, id, mode, ty)?;
        if mode == Mode::Shared {
            self.separate_unless_aliased(shader, variable);
        }
        let implied = self.implied_non_uniform(shader, mode, ty);
        let entry = self.ids.get_mut(id)?;
        (entry.kind, entry.payload) = (Kind::Variable, variable.index() as u32);
        entry.access |= implied;
        Ok((variable, initializer.map(|initializer| (initializer, data_type))))
    }

    /// Whether an input or an output is decorated `PerTaskNV`, itself or in its members.
    #[cold]
    fn is_task_memory(&self, id: u32, ty: TypeRef) -> bool {
        self.types.role(ty) == Some(Role::TaskMemory)
            || self.decoration(id, spirv::Decoration::PerTaskNV).is_some()
    }

    #[cold]
    fn read_variable_again(&mut self, shader: &mut Shader) -> Result<(Mode, TypeRef, Option<u32>)> {
        let declared = self.read_variable(shader, Inst::at(self.words, self.position)?)?;
        Ok((declared.mode, declared.data_type, declared.initializer))
    }

    /// Workgroup blocks overlap, except that with untyped pointers one that is not decorated `Aliased` has storage of
    /// its own. Such a block is marked `RESTRICT`.
    #[cold]
    fn separate_unless_aliased(&self, shader: &mut Shader, variable: VariableId) {
        if is_block(shader, shader.variable(variable).ty()) {
            let decorations = shader.decorations_mut(variable);
            let mut access = decorations.access();
            access.set(
                Access::RESTRICT,
                self.features.has_untyped_pointers() && !access.contains(Access::ALIASED),
            );
            *decorations = decorations.with_access(access);
        }
    }

    /// Adds a variable with the name and the decorations of an id.
    #[inline(always)]
    pub(crate) fn new_variable(
        &self,
        shader: &mut Shader,
        id: u32,
        mode: Mode,
        ty: nir::Type,
    ) -> Result<VariableId> {
        let (name, decorations) = (self.name_of(id), self.decorations(id));
        let variable = shader.add_variable(Variable::new(mode, ty).with_name(name));
        let all = shader.decorations_mut(variable);
        for decoration in decorations {
            if decoration.member == DecorationRecord::WHOLE {
                apply_decoration(all, decoration)?;
            }
        }
        Ok(variable)
    }

    /// A read-only variable that is initialized with a constant array. It is added on first use.
    pub(crate) fn constant_table(&mut self, shader: &mut Shader, constant: u32) -> Result<VariableId> {
        if let Some(&table) = self.globals.tables.get(&constant) {
            return Ok(table);
        }
        let (ty, name) = (self.type_of(constant), self.name_of(constant));
        let read_only = Decorations::new().with_access(Access::NON_WRITEABLE);
        let table = shader.add_variable(
            Variable::new(Mode::Private, self.types[ty].ir).with_name(name).with_decorations(read_only),
        );
        self.globals.tables.insert(constant, table);
        self.initialize(shader, table, (constant, ty))?;
        Ok(table)
    }
}
