//! Defines the parameters of a function, following the calling convention in `instructions/call.rs`.
//!
//! A kernel's entry point has parameters too. They become uniform variables, whose locations are their positions.

use nir::{Access, Decorations, Mode, TypeKind, Value, Variable};
use spirv::{Decoration, FunctionParameterAttribute as Attribute, Op};

use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::memory;
use crate::module::{FunctionInfo, Tree, TypeRef};

/// The local through which a function returns its result.
#[derive(Clone, Copy)]
pub(super) struct ResultSlot {
    pub(super) deref: Value,
    pub(super) ty: TypeRef,
}

/// Reads the instructions between `OpFunction` and the first label, and defines the parameters among them.
pub(super) fn define(t: &mut FunctionTranslator<'_>, info: &FunctionInfo) -> Result<Option<ResultSlot>> {
    let (result_type, parameter_types) = t.module.signature(info.type_id)?;
    let result = if result_type == TypeRef::VOID {
        None
    } else {
        Some(ResultSlot { deref: t.b.param(0), ty: result_type })
    };
    let (mut next_ir_parameter, mut parameter_types) =
        (u32::from(result.is_some()), (0..).zip(parameter_types));
    let is_entry_point = t.b.shader().entry_point() == Some(t.b.function());
    let mut offset = info.words.start + t.module.go_to(info.words.start)?.size();
    loop {
        let inst = t.module.go_to(offset)?;
        offset += inst.size();
        if inst.is(Op::FunctionParameter) {
            let [_, id] = inst.first()?;
            let Some((position, &ty)) = parameter_types.next() else {
                bail!(id => "is one parameter more than the function's type has")
            };
            let ty = t.module.ty(ty)?;
            if is_entry_point {
                let argument = kernel_argument(t, id, ty, position)?;
                t.define_tree(ty, id, argument)?;
            } else {
                define_parameter(t, ty, id, &mut next_ir_parameter)?;
            }
        } else if inst.is(Op::Label) {
            ensure!(
                parameter_types.next().is_none(),
                Invalid,
                "the function has fewer parameters than its type"
            );
            return Ok(result);
        } else {
            let is_debug = inst.is(Op::Line)
                || inst.is(Op::NoLine)
                || inst.is(Op::ExtInst) && t.module.non_semantic(t.b.shader_mut(), inst)?;
            ensure!(is_debug || inst.is(Op::Nop), Invalid, "the instruction is outside any block");
        }
    }
}

/// Defines a parameter from the IR parameters that start at `next`, and advances that past them.
fn define_parameter(t: &mut FunctionTranslator<'_>, ty: TypeRef, id: u32, next: &mut u32) -> Result {
    let mut take = |t: &mut FunctionTranslator<'_>| {
        *next += 1;
        t.b.param(*next - 1)
    };
    if t.module.is_large(ty) {
        let local = take(t);
        return memory::define_in_local(t, ty, id, local);
    }
    let tree = t.build_tree(ty, |t, _| Ok(take(t)))?;
    t.define_tree(ty, id, tree)?;
    // A parameter's qualifiers hold for one call, but an access would keep them after the function is inlined.
    t.module.ids.remove_access(id, memory::PROMISES)?;
    if t.module.is_kernel() && has_attribute(t, id, Attribute::ByVal) { point_to_copy(t, id) } else { Ok(()) }
}

/// Declares the variable for a kernel's argument at a position, and returns the argument's value.
pub(crate) fn kernel_argument(
    t: &mut FunctionTranslator<'_>,
    id: u32,
    ty: TypeRef,
    position: u32,
) -> Result<Tree> {
    let pointer = t.module.types.pointer(ty);
    let stored = match pointer {
        Some(to) if to.mode == Mode::Function => t.module.types[to.pointee].ir,
        Some(to) => t.b.shader_mut().add_type(TypeKind::Pointer(to.mode, t.module.types[to.pointee].ir)),
        None => t.module.types[ty].ir,
    };
    ensure!(stored != nir::Type::VOID, id => "has a type that no argument can have");
    let decorations = Decorations::new().with_location(position).with_access(argument_access(t, id));
    let variable =
        Variable::new(Mode::Uniform, stored).with_name(t.module.name_of(id)).with_decorations(decorations);
    let variable = t.b.shader_mut().add_variable(variable);
    let deref = t.b.deref_var(variable);
    match pointer {
        Some(to) if to.mode == Mode::Function => Ok(private_copy(t, deref).into()),
        Some(_) => Ok(t.b.load(deref, Access::empty()).into()),
        None => memory::load_tree(t, Pointer::plain(deref), 0, ty),
    }
}

/// What an argument's attributes and decorations promise about the memory that it points to.
fn argument_access(t: &FunctionTranslator<'_>, id: u32) -> Access {
    let promises = [(Attribute::NoAlias, Access::RESTRICT), (Attribute::NoWrite, Access::NON_WRITEABLE)];
    let made = promises.into_iter().filter(|&(attribute, _)| has_attribute(t, id, attribute));
    made.map(|(_, access)| access).collect::<Access>() | t.module.ids.get(id).access
}

/// Makes a `ByVal` parameter point to a copy, so that the callee cannot change the caller's object.
fn point_to_copy(t: &mut FunctionTranslator<'_>, id: u32) -> Result {
    let original = t.pointer(id)?.deref;
    let shape = t.b.shape(original);
    let is_object = shape.mode() == Some(Mode::Function) && shape.pointee() != nir::Type::VOID;
    ensure!(is_object, id => "is passed by value, but is no typed pointer to private memory");
    let (copy, owner) = (private_copy(t, original), t.module.ids.get(id).owner);
    t.module.ids.bind(id, copy, t.b.shape(copy), owner)
}

fn private_copy(t: &mut FunctionTranslator<'_>, original: Value) -> Value {
    let copy = t.temporary(t.b.shape(original).pointee());
    t.b.copy_deref(copy, original, Access::empty(), Access::empty());
    copy
}

fn has_attribute(t: &FunctionTranslator<'_>, id: u32, attribute: Attribute) -> bool {
    t.module
        .decorations(id)
        .any(|found| found.is(Decoration::FuncParamAttr) && found.operands == [attribute as u32])
}
