//! Loading and storing values of any type, leaf by leaf.

use nir::{Access, Member, Mode, Parts, Shape, TypeKind, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Pointer, Tree, TypeRef};

/// A place in memory, with the power of two that its address is a multiple of, or 0.
#[derive(Clone, Copy)]
struct Place {
    pointer: Pointer,
    alignment: u32,
}

/// An aggregate that the walk is inside.
#[derive(Clone, Copy)]
struct Level {
    place: Place,
    length: u32,
    next: u32,
}

/// The promises that memory does not change, or is not read.
pub(crate) const PROMISES: Access = Access::RESTRICT.union(Access::NON_WRITEABLE).union(Access::NON_READABLE);

/// The flags that a member adds to a pointer of this shape. A buffer's struct may also be the type of a local copy,
/// for which its promises do not hold.
#[inline(always)]
pub(super) fn member_access(member: &Member, pointer: Shape) -> Access {
    let access = member.decorations().access();
    let is_copy = || matches!(pointer.mode(), Some(Mode::Function | Mode::Private));
    if !access.is_empty() && is_copy() { access - PROMISES } else { access }
}

impl Translator<'_> {
    pub(crate) fn load_tree(&mut self, pointer: Pointer, alignment: u32, ty: TypeRef) -> Result<Tree> {
        if ty.is_numeric_pointee_of(self.b.shape(pointer.deref)) {
            return Ok(self
                .b
                .load_deref(self.types[ty].shape, pointer.deref, pointer.access, alignment)
                .into());
        }
        let shape = self.b.shape(pointer.deref);
        if alignment == 0 && self.points_to_numbers(shape, ty) {
            return self.load_numbers(pointer, shape, ty);
        }
        let start = self.leaves.len();
        self.for_each_place(Place { pointer, alignment }, Self::load_leaf)?;
        self.pop_leaves(start, ty)
    }

    #[inline]
    fn load_leaf(&mut self, Place { pointer, alignment }: Place, kind: TypeKind) -> Result {
        let Pointer { deref, access } = pointer;
        let value = match (kind.shape(), kind) {
            (Some(shape), _) => self.b.load_deref(shape, deref, access, alignment),
            (_, TypeKind::CooperativeMatrix(_) | TypeKind::RayQuery) => {
                if kind == TypeKind::RayQuery {
                    self.warn("a ray query is loaded or stored");
                }
                let copy = self.temporary(self.b.shape(deref).pointee());
                self.b.copy_deref(copy, deref, Access::empty(), access);
                copy
            }
            (_, TypeKind::CombinedSampler(_)) => {
                self.leaves.push(deref);
                deref
            }
            (_, TypeKind::Void) => bail!(Invalid, "what the pointer points to cannot be loaded"),
            _ => deref,
        };
        self.leaves.push(value);
        Ok(())
    }

    pub(crate) fn store_tree(&mut self, pointer: Pointer, alignment: u32, tree: Tree, ty: TypeRef) -> Result {
        if ty.is_numeric_pointee_of(self.b.shape(pointer.deref)) {
            let value = self.leaf_value(tree, ty)?;
            self.b.store_deref(pointer.deref, value, pointer.access, alignment);
            return Ok(());
        }
        let shape = self.b.shape(pointer.deref);
        if alignment == 0 && self.points_to_numbers(shape, ty) {
            return self.store_numbers(pointer, shape, tree, ty);
        }
        let mismatch = || fault!(Invalid, "the object's type is not the one that the pointer points to");
        let start = self.leaves.len();
        self.push_leaves(tree, ty)?;
        let mut next = start;
        self.for_each_place(Place { pointer, alignment }, |t, place, kind| {
            next += 1;
            let value = t.leaves.get(next - 1).copied();
            value.and_then(|value| t.store_leaf(place, kind, value)).ok_or_else(mismatch)
        })?;
        if next != self.leaves.len() {
            return Err(mismatch());
        }
        self.leaves.truncate(start);
        Ok(())
    }

    #[inline]
    fn store_leaf(
        &mut self,
        Place { pointer, alignment }: Place,
        kind: TypeKind,
        value: Value,
    ) -> Option<()> {
        let (Pointer { deref, access }, found) = (pointer, self.b.shape(value));
        let Some(shape) = kind.shape() else {
            let is_same_object = matches!(kind, TypeKind::CooperativeMatrix(_) | TypeKind::RayQuery)
                && found.pointee() == self.b.shape(deref).pointee();
            return is_same_object
                .then(|| self.b.copy_deref(deref, value, access, Access::empty()))
                .map(drop);
        };
        let value = if found == shape {
            value
        } else if shape.bit_size() == 1 && found.components() == shape.components() {
            self.integer_as_bool(value, found)
        } else {
            self.coerce(value, shape)?
        };
        self.b.store_deref(deref, value, access, alignment);
        Some(())
    }

    #[cold]
    fn integer_as_bool(&mut self, value: Value, shape: Shape) -> Value {
        self.warn("an integer is stored to a Boolean");
        let zero = self.b.imm_splat(shape, 0);
        self.b.ine(value, zero)
    }

    /// Visits the places of an object's leaves in order, with their types.
    #[inline]
    fn for_each_place(
        &mut self,
        mut place: Place,
        mut visit: impl FnMut(&mut Self, Place, TypeKind) -> Result,
    ) -> Result {
        // The innermost level is kept apart, so that only nested aggregates allocate.
        let (mut level, mut outer) = (None::<Level>, Vec::new());
        loop {
            let kind = self.b.shader().type_kind(self.b.shape(place.pointer.deref).pointee());
            match kind.length().filter(|_| !matches!(kind, TypeKind::Vector(_))) {
                Some(length) => {
                    self.spend(length)?;
                    outer.extend(level.replace(Level { place, length, next: 0 }));
                }
                None => visit(self, place, kind)?,
            }
            while level.is_some_and(|level| level.next == level.length) {
                level = outer.pop();
            }
            let Some(level) = &mut level else { return Ok(()) };
            place = self.place_of_part(level);
            level.next += 1;
        }
    }

    fn place_of_part(&mut self, level: &Level) -> Place {
        let whole = level.place.pointer;
        let (pointer, _) = self.pointer_to_part(whole, self.b.shape(whole.deref), level.next);
        Place {
            pointer,
            alignment: if level.place.alignment == 0 { 0 } else { self.alignment_of_part(level) },
        }
    }

    /// A pointer to a member, an element or a column of what a deref of this shape points to, and its own shape.
    #[inline(always)]
    pub(super) fn pointer_to_part(
        &mut self,
        Pointer { deref, access }: Pointer,
        shape: Shape,
        index: u32,
    ) -> (Pointer, Shape) {
        match self.b.shader().parts(shape.pointee()) {
            Parts::Members(members) => {
                let member = &members[index as usize];
                let (access, shape) =
                    (access | member_access(member, shape), shape.with_pointee(member.ty()));
                (Pointer { deref: self.b.deref_struct_shaped(shape, deref, index), access }, shape)
            }
            Parts::Elements(element) => {
                let (shape, index) = (shape.with_pointee(element), self.index_constant(index));
                (Pointer { deref: self.b.deref_array_shaped(shape, deref, index), access }, shape)
            }
        }
    }

    /// The alignment of the next part of an aligned aggregate.
    fn alignment_of_part(&self, level: &Level) -> u32 {
        let whole = self.b.shape(level.place.pointer.deref).pointee();
        let offset =
            self.b.shader().member(whole, level.next).and_then(|member| member.decorations().offset());
        let stride = match self.b.shader().type_kind(whole) {
            TypeKind::Matrix(matrix) if matrix.row_major() => u32::from(matrix.base().bit_size() / 8),
            TypeKind::Matrix(matrix) => matrix.stride(),
            TypeKind::Array(array) => array.stride(),
            _ => 0,
        };
        let offset = offset.or((stride != 0).then(|| stride.wrapping_mul(level.next)));
        let bits = offset.map_or(0, |offset| offset | level.place.alignment);
        bits & bits.wrapping_neg()
    }

    /// A 32-bit constant. The smallest are shared, because every matrix needs them.
    #[inline(always)]
    pub(super) fn index_constant(&mut self, index: u32) -> Value {
        match self.flow.small_indices.get(index as usize) {
            Some(&Some(shared)) => shared,
            _ => self.new_index_constant(index),
        }
    }

    #[inline(never)]
    fn new_index_constant(&mut self, index: u32) -> Value {
        match self.flow.small_indices.get_mut(index as usize) {
            Some(shared) => *shared.insert(self.b.at_start(|b| b.imm_u32(index))),
            None => self.b.imm_u32(index),
        }
    }
}
