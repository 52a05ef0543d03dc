//! Lets C read a shader through handles.
//!
//! A handle holds the shader's generation, which each change increments, so a stale handle gives an error and never
//! reaches freed or reused data. The submodules fill in the description structs of the header.

pub(crate) mod code;
pub(crate) mod declarations;
pub(crate) mod info;

use spirv2nir::nir::analysis::{CapturedOutput, ShaderInfo, TransformFeedback};
use spirv2nir::nir::{self, Body, Constant, FunctionId, Instr, Layouts, Name, Type, VariableId};

use crate::diagnostic::Text;
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::{Result, Status};

/// `generation << 36 | kind << 32 | index`, or 0 for none.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Handle(u64);

#[derive(Clone, Copy)]
enum Kind {
    Type = 1,
    Variable,
    Constant,
    Function,
    Instr,
}

/// The lookup tables that are computed once for each generation of a shader.
#[derive(Clone)]
pub(crate) struct Tables {
    /// Instructions are numbered through all functions. This is each function's first number, and then their count.
    first_instrs: Vec<u32>,
    variables: Vec<VariableId>,
    /// The constants that initializers reach, in order.
    constants: Vec<Constant>,
    info: ShaderInfo,
    /// `None` if the outputs have too many parts to list.
    captured: Option<Vec<CapturedOutput>>,
    constant_data: Vec<u8>,
    layouts: Layouts,
}

impl Tables {
    pub(crate) fn new(shader: &nir::Shader) -> Self {
        let (mut first_instrs, mut count) = (vec![0], 0u32);
        for id in shader.function_ids() {
            count = count.saturating_add(shader.function(id).body().bound() as u32);
            first_instrs.push(count);
        }
        Self {
            first_instrs,
            variables: shader.variables().map(|(id, _)| id).collect(),
            constants: reachable_constants(shader),
            info: ShaderInfo::new(shader),
            captured: TransformFeedback::new(shader).map(|table| table.outputs().collect()),
            constant_data: shader.constant_data().collect(),
            layouts: Layouts::new(shader),
        }
    }
}

fn reachable_constants(shader: &nir::Shader) -> Vec<Constant> {
    let mut found = std::collections::BTreeSet::new();
    let mut work: Vec<_> = shader.variables().filter_map(|(_, variable)| variable.initializer()).collect();
    while let Some(constant) = work.pop() {
        match found.insert(constant).then(|| shader.constant_kind(constant)) {
            Some(nir::ConstantKind::Splat(part)) => work.push(part),
            Some(nir::ConstantKind::Aggregate(count)) => {
                work.extend((0..count).filter_map(|at| shader.constant_part(constant, at)))
            }
            _ => {}
        }
    }
    found.into_iter().collect()
}

/// One generation of a shader, which makes handles and checks them.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    shader: &'a nir::Shader,
    generation: u64,
    tables: &'a Tables,
}

impl<'a> View<'a> {
    pub(crate) fn new(shader: &'a nir::Shader, generation: u32, tables: &'a Tables) -> Self {
        Self { shader, generation: u64::from(generation) << 36, tables }
    }

    fn text(self, name: Name) -> Text {
        self.shader.text(name).into()
    }

    fn handle(self, kind: Kind, index: usize) -> Handle {
        Handle(self.generation | (kind as u64) << 32 | index as u64)
    }

    fn type_handle(self, ty: Type) -> Handle {
        self.handle(Kind::Type, ty.index())
    }

    fn variable_handle(self, variable: Option<VariableId>) -> Handle {
        variable.map(|id| self.handle(Kind::Variable, id.index())).unwrap_or_default()
    }

    fn constant_handle(self, constant: Option<Constant>) -> Handle {
        constant.map(|constant| self.handle(Kind::Constant, constant.index())).unwrap_or_default()
    }

    fn function_handle(self, function: Option<FunctionId>) -> Handle {
        function.map(|id| self.handle(Kind::Function, id.index())).unwrap_or_default()
    }

    /// The two ends of a body are not instructions to C.
    fn instr_handle(self, function: FunctionId, instr: impl Into<Instr>) -> Handle {
        let (instr, first) = (instr.into(), self.tables.first_instrs[function.index()] as usize);
        if instr > Instr::END { self.handle(Kind::Instr, first + instr.index()) } else { Handle::default() }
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

    fn ty(self, handle: Handle) -> Result<Type> {
        self.open(handle, Kind::Type, |index| {
            (index < self.shader.type_bound()).then(|| Type::from_index(index))
        })
    }

    fn variable(self, handle: Handle) -> Result<&'a nir::Variable> {
        self.open(handle, Kind::Variable, |index| self.shader.get_variable(VariableId::from_index(index)))
    }

    fn constant(self, handle: Handle) -> Result<Constant> {
        let is_known = |constant: &Constant| self.tables.constants.binary_search(constant).is_ok();
        self.open(handle, Kind::Constant, |index| Some(Constant::from_index(index)).filter(is_known))
    }

    fn function(self, handle: Handle) -> Result<FunctionId> {
        self.open(handle, Kind::Function, |index| self.shader.function_ids().nth(index))
    }

    fn instr(self, handle: Handle) -> Result<(FunctionId, &'a Body, Instr)> {
        self.open(handle, Kind::Instr, |number| {
            let firsts = &self.tables.first_instrs;
            let position = firsts.partition_point(|&first| first as usize <= number) - 1;
            let function = self.shader.function_ids().nth(position)?;
            let (body, instr) = (
                self.shader.function(function).body(),
                Instr::from_index(number - firsts[position] as usize),
            );
            (instr > Instr::END && body.contains(instr)).then_some((function, body, instr))
        })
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
const NONE: u32 = u32::MAX;

fn or_none(number: Option<impl Into<u32>>) -> u32 {
    number.map_or(NONE, Into::into)
}
