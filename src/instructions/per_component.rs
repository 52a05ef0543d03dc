//! Runs the ordinary handler of an instruction once for each component of its [long vectors](super::long_vector).
//!
//! The handler sees a made-up instruction, in which a scratch id stands for one component of each long operand, and for
//! that of the result. So long vectors get every check, flag and expansion that scalars get.

use nir::{Shape, Value};

use super::context::Context;
use super::dispatch::run_handler;
use crate::error::{ErrorKind, Result};
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Kind, PointerType, Type, TypeInfo, TypeRef};
use crate::words::Inst;

/// An operand that differs from one component to the next.
enum Varying {
    Vector {
        element: TypeRef,
        components: Vec<Value>,
    },
    /// The pointer through which `Modf` or `Frexp` stores, and the type of one to a component.
    Target {
        pointer: Pointer,
        ty: TypeRef,
    },
}

/// Translates the instruction for each of `count` components, and returns the scalars and vectors of each result in turn.
/// The first `literals` operands after the result's ids are left as they are.
pub(super) fn run<'a>(cx: &mut Context<'_, 'a>, literals: usize, count: u32) -> Result<Vec<Value>> {
    let outcome = run_with_scratch_ids(cx, literals, count);
    cx.t.module.ids.clear_scratch();
    // The handler's own message would name an id that the module does not have.
    outcome.map_err(|error| match error.kind() {
        ErrorKind::Invalid => error!(Invalid, "the operands do not fit the long vector"),
        _ => error,
    })
}

fn run_with_scratch_ids<'a>(cx: &mut Context<'_, 'a>, literals: usize, count: u32) -> Result<Vec<Value>> {
    let (Inst { opcode, operands }, result, t) = (cx.unread(), cx.result, &mut *cx.t);
    t.module.spend(count.saturating_mul(operands.len() as u32))?;
    let (result_type, ty) = (t.module.ids.scratch(0, None)?, component_type(t, t.module.ty(cx.result_type)?));
    t.module.ids.define_typed(result_type, Kind::Type, 0, ty, t.module.types[ty].shape)?;
    let mut words = [&[result_type, t.module.ids.scratch(1, None)?], operands].concat();
    let mut varying = Vec::new();
    for (slot, word) in words.iter_mut().enumerate().skip(2 + literals) {
        if let Some(operand) = read_varying(t, *word, count)? {
            *word = t.module.ids.scratch(slot, None)?;
            varying.push((slot, operand));
        }
    }
    let (inst, start) = (Inst { opcode, operands: t.module.arena.alloc_slice_copy(&words) }, t.leaves.len());
    for component in 0..count {
        for (slot, operand) in &varying {
            let id = t.module.ids.scratch(*slot, None)?;
            let (ty, value) = match *operand {
                Varying::Vector { element, ref components } => (element, components[component as usize]),
                Varying::Target { pointer, ty } => {
                    t.module.ids.add_access(id, pointer.access)?;
                    (ty, t.validated(|t| Ok(t.b.deref_part(pointer.deref, component)))?)
                }
            };
            t.define_unchecked(id, ty, t.b.shape(value), value)?;
        }
        let part = t.module.ids.scratch(1, Some(result))?;
        run_handler(t, inst)?;
        let tree = t.small_tree(part)?;
        t.push_leaves(tree, ty)?;
    }
    Ok(t.leaves.drain(start..).collect())
}

/// The type of one component of a long vector, or of a struct of two. Any other type stays as it is.
fn component_type(t: &mut FunctionTranslator<'_>, ty: TypeRef) -> TypeRef {
    let types = &mut t.module.types;
    match types[ty].kind {
        Type::Array { element, .. } if types.is_long_vector(ty) => element,
        Type::Struct { count: 2, .. } => {
            let first = types.next_member();
            for member in 0..2 {
                types.push_member(types.part(types.part(ty, member), 0));
            }
            types.add(TypeInfo::new(Type::Struct { first, count: 2 }, Shape::NONE, nir::Type::VOID))
        }
        _ => ty,
    }
}

fn read_varying(t: &mut FunctionTranslator<'_>, id: u32, count: u32) -> Result<Option<Varying>> {
    let (ty, types) = (t.module.type_of(id), &mut t.module.types);
    let pointer = types.pointer(ty);
    let vector = pointer.map_or(ty, |pointer| pointer.pointee);
    if !types.is_long_vector(vector) {
        return Ok(None);
    }
    ensure!(types.length(vector) == Some(count), id => "has another number of components");
    let element = types.part(vector, 0);
    Ok(Some(match pointer {
        Some(pointer) => {
            let kind = Type::Pointer(PointerType { pointee: element, ..pointer });
            let ty = types.add(TypeInfo::new(kind, Shape::NONE, nir::Type::VOID));
            Varying::Target { ty, pointer: t.pointer(id)? }
        }
        None => {
            let operands = t.module.arena.alloc_slice_copy(&[id]);
            Varying::Vector { element, components: Context::new(t, Inst { opcode: 0, operands }).scalars()? }
        }
    }))
}
