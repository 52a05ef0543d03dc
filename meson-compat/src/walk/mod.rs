//! Lets C read a shader through handles.
//!
//! A handle holds the shader's generation, which each change increments, so a stale handle gives an error and never
//! reaches freed or reused data. The submodules fill in the description structs of the header.

pub(crate) mod analyses;
pub(crate) mod code;
pub(crate) mod declarations;
pub(crate) mod info;

mod tables;

use spirv2nir::nir::{self, Body, Constant, FunctionId, Instr, Name, Type, VariableId};

pub(crate) use self::tables::Tables;

use crate::diagnostic::Text;
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::{Result, Status};

/// `generation << 36 | kind << 32 | index`, or 0 for none.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub(crate) struct Handle(u64);

impl Handle {
    pub(crate) fn given(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Type = 1,
    Variable,
    Constant,
    Function,
    /// The instructions of a shader are numbered through all its functions.
    Instr,
    /// One that a builder has made, by its index in that builder's function.
    NewInstr,
}

/// The function that a builder holds. Its earlier instructions keep the handles that they have in the shader.
#[derive(Clone, Copy)]
pub(crate) struct Open<'a> {
    pub(crate) function: FunctionId,
    pub(crate) body: &'a Body,
    /// The number of its first instruction in the shader, and how many it had there.
    pub(crate) earlier: (usize, usize),
}

/// One generation of a shader, which makes handles and checks them.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    shader: &'a nir::Shader,
    generation: u64,
    tables: &'a Tables,
    open: Option<Open<'a>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        shader: &'a nir::Shader,
        generation: u32,
        tables: &'a Tables,
        open: Option<Open<'a>>,
    ) -> Self {
        Self { shader, generation: u64::from(generation) << 36, tables, open }
    }

    fn text(self, name: Name) -> Text {
        self.shader.text(name).into()
    }

    fn handle(self, kind: Kind, index: usize) -> Handle {
        Handle(self.generation | (kind as u64) << 32 | index as u64)
    }

    pub(crate) fn type_handle(self, ty: Type) -> Handle {
        self.handle(Kind::Type, ty.index())
    }

    pub(crate) fn variable_handle(self, variable: Option<VariableId>) -> Handle {
        variable.map(|id| self.handle(Kind::Variable, id.index())).unwrap_or_default()
    }

    pub(crate) fn constant_handle(self, constant: Option<Constant>) -> Handle {
        constant.map(|constant| self.handle(Kind::Constant, constant.index())).unwrap_or_default()
    }

    pub(crate) fn function_handle(self, function: Option<FunctionId>) -> Handle {
        function.map(|id| self.handle(Kind::Function, id.index())).unwrap_or_default()
    }

    /// The two ends of a body are not instructions to C.
    pub(crate) fn instr_handle(self, function: FunctionId, instr: impl Into<Instr>) -> Handle {
        match (instr.into(), self.open.map(|open| open.earlier)) {
            (Instr::START | Instr::END, _) => Handle::default(),
            (instr, Some((_, count))) if instr.index() >= count => self.handle(Kind::NewInstr, instr.index()),
            (instr, Some((first, _))) => self.handle(Kind::Instr, first + instr.index()),
            (instr, None) => {
                self.handle(Kind::Instr, self.first_instrs()[function.index()] as usize + instr.index())
            }
        }
    }

    /// Looks a handle's index up with `find`, if the handle is current and of this kind.
    fn open<T>(self, Handle(bits): Handle, kind: Kind, find: impl FnOnce(usize) -> Option<T>) -> Result<T> {
        if bits >> 32 & 15 != kind as u64 {
            return Err(Status::InvalidHandle);
        }
        if bits >> 36 << 36 != self.generation {
            return Err(Status::StaleHandle);
        }
        find(bits as u32 as usize).ok_or(Status::InvalidHandle)
    }

    pub(crate) fn ty(self, handle: Handle) -> Result<Type> {
        self.open(handle, Kind::Type, |index| {
            // Not every number below the declared types is a scalar or a vector.
            Some(Type::from_index(index))
                .filter(|&ty| ty == Type::VOID || self.shader.type_kind(ty) != nir::TypeKind::Void)
        })
    }

    pub(crate) fn variable(self, handle: Handle) -> Result<(VariableId, &'a nir::Variable)> {
        self.open(handle, Kind::Variable, |index| {
            let id = VariableId::from_index(index);
            Some((id, self.shader.get_variable(id)?))
        })
    }

    pub(crate) fn constant(self, handle: Handle) -> Result<Constant> {
        let is_known = |constant: &Constant| self.constants().contains(constant);
        self.open(handle, Kind::Constant, |index| Some(Constant::from_index(index)).filter(is_known))
    }

    pub(crate) fn function(self, handle: Handle) -> Result<FunctionId> {
        self.open(handle, Kind::Function, |index| self.shader.function_ids().nth(index))
    }

    fn instr(self, handle: Handle) -> Result<(FunctionId, &'a Body, Instr)> {
        let found = self.instr_or_removed(handle)?;
        if found.1.contains(found.2) { Ok(found) } else { Err(Status::InvalidHandle) }
    }

    /// A builder finds only the instructions of its own function.
    pub(crate) fn instr_or_removed(self, handle: Handle) -> Result<(FunctionId, &'a Body, Instr)> {
        let in_body = |function, body: &'a Body, index: usize| {
            (Instr::END.index() + 1..body.bound())
                .contains(&index)
                .then(|| (function, body, Instr::from_index(index)))
        };
        match self.open {
            Some(Open { function, body, .. }) if handle.0 >> 32 & 15 == Kind::NewInstr as u64 => {
                self.open(handle, Kind::NewInstr, |index| in_body(function, body, index))
            }
            Some(Open { function, body, earlier: (first, count) }) => {
                self.open(handle, Kind::Instr, |number| {
                    in_body(function, body, number.checked_sub(first).filter(|&index| index < count)?)
                })
            }
            None => self.open(handle, Kind::Instr, |number| {
                let firsts = self.first_instrs();
                let position = firsts.partition_point(|&first| first as usize <= number) - 1;
                let function = self.shader.function_ids().nth(position)?;
                in_body(function, self.shader.function(function).body(), number - firsts[position] as usize)
            }),
        }
    }
}

/// Fills in the caller's struct with the description that `describe` returns.
fn get<T: Copy>(
    shader: &In<Shader>,
    desc: &Out<T>,
    size: usize,
    describe: impl FnOnce(View<'_>) -> Result<T>,
) -> Result {
    desc.fill(size, describe(shader.get()?.view()?)?)
}

fn nth<T>(mut items: impl Iterator<Item = T>, index: u32) -> Result<T> {
    items.nth(index as usize).ok_or(Status::OutOfRange)
}

/// `SPIRV2NIR_NONE`.
pub(crate) const NONE: u32 = u32::MAX;

fn or_none(number: Option<impl Into<u32>>) -> u32 {
    number.map_or(NONE, Into::into)
}
