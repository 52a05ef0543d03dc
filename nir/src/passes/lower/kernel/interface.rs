//! A kernel's arguments, and the address of its own variables, as push constants.

use std::collections::BTreeMap;

use super::data::Data;
use super::{Input, KernelLayout};
use crate::passes::Error;
use crate::passes::lower::types::{Containing, update_deref_shapes};
use crate::passes::lower::{remove_dead_code, unsupported};
use crate::passes::walk::grow_each_function;
use crate::{
    Access, ArrayType, BaseType, Builder, BuiltIn, DerefKind, Instr, IntrinsicOp, Layouts, Member, Mode,
    Shader, StructFlags, Type, TypeKind, Value, Variable, VariableId,
};

const ADDRESS: Type = Type::scalar(BaseType::Uint64);

/// The alignment of OpenCL's widest type, `long16`.
const LOCAL_ALIGNMENT_LOG2: u32 = 7;

struct Interface {
    block: VariableId,
    /// The member of the block that stands for each variable.
    members: BTreeMap<VariableId, u32>,
    /// The member with the address of the data, which is the last.
    data_member: u32,
    data: Data,
    local_memory: VariableId,
}

pub(super) fn lower(shader: &mut Shader, local_memory: u32) -> Result<KernelLayout, Error> {
    let data = Data::new(shader)?;
    let mut inputs = find_inputs(shader)?;
    inputs.sort_by_key(|&(input, ..)| input);
    let members: BTreeMap<VariableId, u32> = inputs.iter().map(|&(_, id, _)| id).zip(0..).collect();
    let address =
        (!data.places.is_empty()).then(|| Member::new(ADDRESS).with_name(shader.add_text("data_address")));
    let name = shader.add_text("arguments");
    let ty =
        shader.add_struct(name, StructFlags::BLOCK, inputs.iter().map(|&(.., member)| member).chain(address));
    let layouts = Layouts::new(shader);
    let keys = inputs.iter().map(|&(input, ..)| input).chain(address.map(|_| Input::DataAddress));
    let offsets =
        keys.zip(0..).map(|(input, member)| (input, layouts.member_offset(ty, member) as u32)).collect();

    let block = shader.add_variable(Variable::new(Mode::PushConstant, ty).with_name(name));
    let local_memory = declare_local_memory(shader, local_memory);
    let interface = Interface { block, data_member: members.len() as u32, members, data, local_memory };
    grow_each_function(shader, |b| {
        b.rewrite(|b, instr| interface.pointer_argument(b, instr));
        b.rewrite(|b, instr| interface.variable(b, instr)) | update_deref_shapes(b)
    })?;
    remove_dead_code(shader);
    for &id in interface.members.keys().chain(interface.data.places.keys()) {
        shader.remove_variable(id);
    }
    Ok(KernelLayout { offsets, data: interface.data })
}

fn find_inputs(shader: &Shader) -> Result<Vec<(Input, VariableId, Member)>, Error> {
    let handles = Containing::new(shader, |kind| kind.image().is_some() || kind == TypeKind::Sampler);
    let mut inputs = Vec::new();
    for (id, variable) in shader.variables() {
        let input =
            match (variable.mode(), variable.decorations().location(), variable.decorations().built_in()) {
                _ if handles.has(variable.ty()) => {
                    return Err(unsupported("a kernel with images cannot become a compute shader"));
                }
                (Mode::Uniform, Some(position), _) => Input::Argument(position),
                (Mode::ShaderIn, _, Some(BuiltIn::WorkDim)) => Input::WorkDim,
                _ => continue,
            };
        let is_pointer = matches!(shader.type_kind(variable.ty()), TypeKind::Pointer(..));
        let member = Member::new(if is_pointer { ADDRESS } else { variable.ty() }).with_name(variable.name());
        inputs.push((input, id, member));
    }
    Ok(inputs)
}

fn declare_local_memory(shader: &mut Shader, bytes: u32) -> VariableId {
    let ty = shader.add_type(TypeKind::Array(ArrayType::new(Type::scalar(BaseType::Uint8), bytes)));
    let variable = Variable::new(Mode::Shared, ty).with_name(shader.add_text("local_arguments"));
    let alignment = if bytes == 0 { 0 } else { LOCAL_ALIGNMENT_LOG2 };
    shader.add_variable(variable.with_decorations(variable.decorations().with_alignment_log2(alignment)))
}

fn named_variable(b: &Builder<'_>, deref: Instr) -> Option<VariableId> {
    match b.as_deref(deref)?.kind() {
        DerefKind::Var(variable) => Some(variable),
        _ => None,
    }
}

impl Interface {
    fn member(&self, b: &mut Builder<'_>, member: u32) -> Value {
        let block = b.deref_var(self.block);
        b.deref_struct(block, member)
    }

    fn load(&self, b: &mut Builder<'_>, member: u32) -> Value {
        let member = self.member(b, member);
        b.load(member, Access::empty())
    }

    /// Rebuilds the load of a pointer argument from its address or offset.
    fn pointer_argument(&self, b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
        let load = b.as_intrinsic(instr).filter(|load| load.op() == IntrinsicOp::LOAD_DEREF)?;
        let (mode, pointee) = (load.shape().mode()?, load.shape().pointee());
        let member = *self.members.get(&named_variable(b, load.src(0).instr())?)?;
        let mut address = self.load(b, member);
        if mode == Mode::Shared {
            let memory = b.deref_var(self.local_memory);
            address = b.deref_array(memory, address);
        }
        Some(b.deref_cast(address, mode, pointee))
    }

    /// Rebuilds the deref of an argument, or of a variable of the program.
    fn variable(&self, b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
        let id = named_variable(b, instr)?;
        if let Some(&member) = self.members.get(&id) {
            return Some(self.member(b, member));
        }
        let (offset, variable) = (*self.data.places.get(&id)?, *b.shader().variable(id));
        let start = self.load(b, self.data_member);
        let address = b.iadd_imm(start, offset);
        Some(b.deref_cast(address, variable.mode(), variable.ty()))
    }
}
