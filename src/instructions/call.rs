//! `OpFunctionCall`, and the calling convention.
//!
//! A result is returned through a pointer to a local, which is the first IR parameter. An aggregate is passed leaf by
//! leaf, except that a large one is passed as a pointer to a local, which the callee only reads.

use nir::{Access, FunctionId, Linkage, Mode, Shape, Value};

use super::context::Context;
use super::dispatch::Row;
use crate::arena::ArenaVec;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::memory;
use crate::module::{Kind, Tree, TypeRef};

pub(super) const HANDLERS: &[Row] = handlers! {
    FunctionCall => SelfChecked(call),
};

/// A body has a start and an end besides its instructions.
const BODY_MARKERS: usize = 2;

fn call(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (callee_id, arguments, result, t) = (cx.word()?, cx.remaining(), cx.result, &mut *cx.t);
    let (index, returned, parameters) = find_callee(t, callee_id)?;
    ensure!(
        arguments.len() == parameters.len(),
        callee_id => "takes {} arguments, not {}", parameters.len(), arguments.len()
    );
    let callee = declare_function(t, index)?;
    t.module.functions.add_call(t.b.function(), callee);

    let start = t.leaves.len();
    let slot =
        if returned == TypeRef::VOID { None } else { Some(t.temporary(t.module.types[returned].local)) };
    t.leaves.extend(slot);
    push_arguments(t, arguments, parameters)?;
    t.b.call(callee, &t.leaves[start..]);
    t.leaves.truncate(start);

    let Some(slot) = slot else { return t.module.define_other(result, Kind::Other) };
    let ty = t.module.ty(cx.result_type)?;
    if memory::points_to_large(t, Pointer::plain(slot), ty) {
        return memory::define_in_local(t, ty, result, slot);
    }
    let tree = memory::load_tree(t, Pointer::plain(slot), 0, ty)?;
    t.define_tree(ty, result, tree)
}

/// The index of a function that is called, its result type, and the ids of its parameter types.
#[inline(always)]
pub(super) fn find_callee<'a>(t: &mut FunctionTranslator<'a>, id: u32) -> Result<(u32, TypeRef, &'a [u32])> {
    let is_entry_point = id == t.module.functions.entry_point() && !t.module.options.switches.library;
    ensure!(!is_entry_point, id => "is the entry point, so calling it is recursion");
    t.module.scan_functions()?;
    let index = t.module.ids.payload(id, Kind::Function, "a function")?;
    let (returned, parameters) = t.module.signature(t.module.functions.get(index).type_id)?;
    Ok((index, returned, parameters))
}

/// Calls a function that is an operand of a cooperative instruction, and gives its result, which must have this shape.
pub(super) fn call_with(
    t: &mut FunctionTranslator<'_>,
    id: u32,
    shape: Shape,
    arguments: &[Value],
) -> Result<Value> {
    let (index, returned, _) = find_callee(t, id)?;
    ensure!(t.module.types[returned].shape == shape, id => "does not return an element of the matrix");
    let (callee, slot) = (declare_function(t, index)?, t.temporary(t.module.types[returned].local));
    let arguments = [&[slot], arguments].concat();
    let fits =
        t.b.shader().function(callee).params().eq(arguments.iter().map(|&argument| t.b.shape(argument)));
    ensure!(fits, id => "does not have the parameters that this instruction passes");
    t.module.functions.add_call(t.b.function(), callee);
    t.b.call(callee, &arguments);
    Ok(t.b.load(slot, Access::empty()))
}

/// Pushes the IR arguments of a call on the stack of leaves.
pub(super) fn push_arguments(
    t: &mut FunctionTranslator<'_>,
    arguments: &[u32],
    parameter_types: &[u32],
) -> Result {
    // Whether some argument may be a pointer through which the callee writes the variable of a large one.
    let mut may_write = None;
    for (&argument, &ty) in arguments.iter().zip(parameter_types) {
        let ty = t.module.ty(ty)?;
        if t.module.is_large(ty) {
            let may_write = *may_write.get_or_insert_with(|| {
                arguments.iter().any(|&id| !t.module.types[t.module.type_of(id)].is_plain_data)
            });
            let local = memory::large_argument(t, argument, ty, may_write)?;
            t.leaves.push(local);
        } else {
            let tree = memory::operand_tree_as(t, argument, ty)?;
            t.push_leaves(tree, ty)?;
            memory::note_escape(t, argument)?;
        }
    }
    Ok(())
}

/// The IR function for the module's function at `index`. The first call declares it, and queues it for translation
/// unless it is imported.
pub(crate) fn declare_function(t: &mut FunctionTranslator<'_>, index: u32) -> Result<FunctionId> {
    let info = t.module.functions.get(index).clone();
    if let Some(function) = info.ir {
        return Ok(function);
    }
    let (shapes, is_library) = (parameter_shapes(t, info.type_id)?, t.module.options.switches.library);
    // Only a library exports anything.
    let (name, linkage) = match t.module.symbol(&info) {
        Some((name, linkage)) if linkage == Linkage::Import || is_library => {
            (t.b.shader_mut().add_packed_text(name.0), linkage)
        }
        _ => (t.module.name_of(info.id), Linkage::Internal),
    };
    let declared = nir::Function::new(&shapes)
        .with_name(name)
        .with_linkage(linkage)
        .with_hint(info.hint)
        .with_capacity(info.expected_instructions() + BODY_MARKERS);
    // A library's first export takes the place of the empty function that the builder was opened on.
    let function = if is_library && t.module.functions.queue().is_empty() {
        let first = t.b.function();
        t.b.shader_mut().set_function(first, declared);
        first
    } else {
        t.b.shader_mut().add_function(declared)
    };
    t.module.functions.set_ir(index, function);
    if linkage != Linkage::Import {
        t.module.functions.enqueue(index);
    }
    Ok(function)
}

/// The shapes of the IR parameters for a function type.
fn parameter_shapes<'a>(t: &mut FunctionTranslator<'a>, type_id: u32) -> Result<ArenaVec<'a, Shape>> {
    let (result, parameters) = t.module.signature(type_id)?;
    let mut shapes = ArenaVec::with_capacity_in(parameters.len() + 1, t.module.arena);
    if result != TypeRef::VOID {
        t.module.make_storable(t.b.shader_mut(), result);
        ensure!(
            t.module.types[result].local != nir::Type::VOID,
            type_id => "returns something that is not a value"
        );
        shapes.push(Shape::pointer(Mode::Function, t.module.types[result].local));
    }
    for &parameter in parameters {
        let ty = t.module.ty(parameter)?;
        if t.module.is_large(ty) {
            shapes.push(Shape::pointer(Mode::Function, t.module.types[ty].ir));
            continue;
        }
        t.for_each_leaf(Tree::UNDEF, ty, |t, _, leaf| {
            ensure!(
                t.module.types[leaf].shape != Shape::NONE,
                parameter => "is not a type that can be passed"
            );
            shapes.push(t.module.types[leaf].shape);
            Ok(())
        })?;
    }
    Ok(shapes)
}
