//! Loads and stores a value of any type, leaf by leaf.
//!
//! In general the memory's type need not be the value's: producers declare a type twice with different layouts. So
//! one traversal of the memory's IR type finds the places of its leaves, another of the value's type finds the
//! leaves, and the two are matched by position.

use nir::{Access, AluFlags, Member, Mode, Parts, Shape, TypeKind, Value};

use super::plain_data::{load_plain_data, points_to_plain_data, store_plain_data};
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Tree, TypeRef};

/// A place in memory. `alignment` is a power of two that divides its address, or 0 if that is unknown.
#[derive(Clone, Copy)]
struct Place {
    pointer: Pointer,
    alignment: u32,
}

/// An aggregate that the traversal is inside, and the index of its next part.
#[derive(Clone, Copy)]
struct Level {
    place: Place,
    length: u32,
    next: u32,
}

/// The qualifiers that promise that memory is not aliased, not written or not read.
pub(crate) const PROMISES: Access = Access::RESTRICT.union(Access::NON_WRITEABLE).union(Access::NON_READABLE);

/// The flags that a member adds to a pointer of this shape. A buffer's struct may also be the type of a local copy,
/// and the buffer's promises do not hold for that.
pub(crate) fn member_access(member: &Member, pointer: Shape) -> Access {
    let access = member.decorations().access();
    let is_copy = || matches!(pointer.mode(), Some(Mode::Function | Mode::Private));
    if !access.is_empty() && is_copy() { access - PROMISES } else { access }
}

/// Loads a value of type `ty`. `alignment` is a power of two, or 0.
pub(crate) fn load_tree(
    t: &mut FunctionTranslator<'_>,
    pointer: Pointer,
    alignment: u32,
    ty: TypeRef,
) -> Result<Tree> {
    if ty.is_numeric_pointee_of(t.b.shape(pointer.deref)) {
        return Ok(t.b.load_deref(t.module.types[ty].shape, pointer.deref, pointer.access, alignment).into());
    }
    let shape = t.b.shape(pointer.deref);
    if alignment == 0 && points_to_plain_data(t, shape, ty) {
        return load_plain_data(t, pointer, shape, ty);
    }
    load_by_position(t, Place { pointer, alignment }, ty)
}

#[inline(never)]
fn load_by_position(t: &mut FunctionTranslator<'_>, place: Place, ty: TypeRef) -> Result<Tree> {
    let start = t.leaves.len();
    for_each_place(t, place, load_leaf)?;
    t.pop_leaves(start, ty)
}

/// Loads one leaf, and pushes it on the stack of leaves. A handle is its own deref, so it needs no instruction.
#[inline]
fn load_leaf(t: &mut FunctionTranslator<'_>, Place { pointer, alignment }: Place, kind: TypeKind) -> Result {
    let Pointer { deref, access } = pointer;
    let value = match (kind.shape(), kind) {
        (Some(shape), _) => t.b.load_deref(shape, deref, access, alignment),
        _ if kind.is_opaque_object() => {
            if kind == TypeKind::RayQuery {
                t.module.warn("a ray query is loaded or stored");
            }
            let copy = t.temporary(t.b.shape(deref).pointee());
            t.b.copy_deref(copy, deref, Access::empty(), access);
            copy
        }
        (_, TypeKind::CombinedSampler(_)) => {
            // A combined sampler is two leaves: see `handles`.
            t.leaves.push(deref);
            deref
        }
        (_, TypeKind::Void) => bail!(Invalid, "what the pointer points to cannot be loaded"),
        _ => deref,
    };
    t.leaves.push(value);
    Ok(())
}

/// Stores a value of type `ty`. `alignment` is a power of two, or 0.
pub(crate) fn store_tree(
    t: &mut FunctionTranslator<'_>,
    pointer: Pointer,
    alignment: u32,
    tree: Tree,
    ty: TypeRef,
) -> Result {
    if ty.is_numeric_pointee_of(t.b.shape(pointer.deref)) {
        let value = t.leaf_value(tree, ty)?;
        t.b.store_deref(pointer.deref, value, pointer.access, alignment);
        return Ok(());
    }
    let shape = t.b.shape(pointer.deref);
    if alignment == 0 && points_to_plain_data(t, shape, ty) {
        return store_plain_data(t, pointer, shape, tree, ty);
    }
    let mismatch = || error!(Invalid, "the object's type is not the one that the pointer points to");
    let start = t.leaves.len();
    t.push_leaves(tree, ty)?;
    let mut next = start;
    for_each_place(t, Place { pointer, alignment }, |t, place, kind| {
        next += 1;
        let value = t.leaves.get(next - 1).copied();
        value.and_then(|value| store_leaf(t, place, kind, value)).ok_or_else(mismatch)
    })?;
    if next != t.leaves.len() {
        return Err(mismatch());
    }
    t.leaves.truncate(start);
    Ok(())
}

/// Stores one leaf. Returns `None` if it does not fit the place.
#[inline]
fn store_leaf(
    t: &mut FunctionTranslator<'_>,
    Place { pointer, alignment }: Place,
    kind: TypeKind,
    value: Value,
) -> Option<()> {
    let (Pointer { deref, access }, found) = (pointer, t.b.shape(value));
    let Some(shape) = kind.shape() else {
        let is_same_object = kind.is_opaque_object() && found.pointee() == t.b.shape(deref).pointee();
        if !is_same_object {
            return None;
        }
        t.b.copy_deref(deref, value, access, Access::empty());
        return Some(());
    };
    let value = if found == shape {
        value
    } else if shape.bit_size() == 1 && found.components() == shape.components() {
        integer_as_bool(t, value, found)
    } else {
        t.coerce(value, shape)?
    };
    t.b.store_deref(deref, value, access, alignment);
    Some(())
}

#[cold]
fn integer_as_bool(t: &mut FunctionTranslator<'_>, value: Value, shape: Shape) -> Value {
    t.module.warn("an integer is stored to a Boolean");
    t.b.set_alu_flags(AluFlags::empty());
    let zero = t.b.imm_splat(shape, 0);
    t.b.ine(value, zero)
}

/// Visits the places of an object's leaves in order, with their types.
#[inline]
fn for_each_place(
    t: &mut FunctionTranslator<'_>,
    mut place: Place,
    mut visit: impl FnMut(&mut FunctionTranslator<'_>, Place, TypeKind) -> Result,
) -> Result {
    // The innermost level is kept apart, so that only nested aggregates allocate.
    let (mut level, mut outer) = (None::<Level>, Vec::new());
    loop {
        let kind = t.b.shader().type_kind(t.b.shape(place.pointer.deref).pointee());
        match kind.length().filter(|_| !matches!(kind, TypeKind::Vector(_))) {
            Some(length) => {
                t.module.spend(length)?;
                outer.extend(level.replace(Level { place, length, next: 0 }));
            }
            None => visit(t, place, kind)?,
        }
        while level.is_some_and(|level| level.next == level.length) {
            level = outer.pop();
        }
        let Some(level) = &mut level else { return Ok(()) };
        place = place_of_part(t, level);
        level.next += 1;
    }
}

fn place_of_part(t: &mut FunctionTranslator<'_>, level: &Level) -> Place {
    let whole = level.place.pointer;
    let (pointer, _) = pointer_to_part(t, whole, t.b.shape(whole.deref), level.next);
    Place { pointer, alignment: if level.place.alignment == 0 { 0 } else { alignment_of_part(t, level) } }
}

/// A pointer to a member, an element or a column of the object that a deref of this shape points to. Returns the
/// new deref's shape too.
#[inline(always)]
pub(super) fn pointer_to_part(
    t: &mut FunctionTranslator<'_>,
    Pointer { deref, access }: Pointer,
    shape: Shape,
    index: u32,
) -> (Pointer, Shape) {
    match t.b.shader().parts(shape.pointee()) {
        Parts::Members(members) => {
            let member = &members[index as usize];
            let (access, shape) = (access | member_access(member, shape), shape.with_pointee(member.ty()));
            (Pointer { deref: t.b.deref_struct_shaped(shape, deref, index), access }, shape)
        }
        Parts::Elements(element) => {
            let (shape, index) = (shape.with_pointee(element), t.index_constant(index));
            (Pointer { deref: t.b.deref_array_shaped(shape, deref, index), access }, shape)
        }
    }
}

/// The alignment of the next part of an aligned aggregate: the lowest bit that is set in its offset or in that
/// alignment.
fn alignment_of_part(t: &FunctionTranslator<'_>, level: &Level) -> u32 {
    let whole = t.b.shape(level.place.pointer.deref).pointee();
    let offset = t.b.shader().member(whole, level.next).and_then(|member| member.decorations().offset());
    let stride = match t.b.shader().type_kind(whole) {
        TypeKind::Matrix(matrix) if matrix.row_major() => u32::from(matrix.base().bit_size() / 8),
        TypeKind::Matrix(matrix) => matrix.stride(),
        TypeKind::Array(array) => array.stride(),
        _ => 0,
    };
    let offset = offset.or((stride != 0).then(|| stride.wrapping_mul(level.next)));
    let bits = offset.map_or(0, |offset| offset | level.place.alignment);
    bits & bits.wrapping_neg()
}
