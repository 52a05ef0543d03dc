//! `OpFunctionCall`, and the calling convention.
//!
//! A result is returned through a pointer to a local, which is the first IR parameter. An aggregate is passed leaf by
//! leaf, except that a large one is passed as a pointer to a local, which the callee only reads.

use bumpalo::collections::Vec as BumpVec;
use nir::{FunctionId, Linkage, Mode, Shape};

use super::context::Context;
use super::dispatch::Row;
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
    let is_entry_point = callee_id == t.module.functions.entry_point() && !t.module.options.switches.library;
    ensure!(!is_entry_point, callee_id => "is the entry point, so calling it is recursion");
    t.module.scan_functions()?;
    let index = t.module.ids.payload(callee_id, Kind::Function, "a function")?;
    let (returned, parameters) = t.module.signature(t.module.functions.get(index).type_id)?;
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

/// Pushes the IR arguments of a call on the stack of leaves.
fn push_arguments(t: &mut FunctionTranslator<'_>, arguments: &[u32], parameter_types: &[u32]) -> Result {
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
fn parameter_shapes<'a>(t: &mut FunctionTranslator<'a>, type_id: u32) -> Result<BumpVec<'a, Shape>> {
    let (result, parameters) = t.module.signature(type_id)?;
    let mut shapes = BumpVec::with_capacity_in(parameters.len() + 1, t.module.arena);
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
