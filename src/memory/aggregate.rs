//! Loading and storing values of any type, leaf by leaf.

use nir::{Access, Shape, TypeKind, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Pointer, Tree, TypeInfo, TypeRef};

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
    kind: TypeKind,
    length: u32,
    next: u32,
}

impl Translator<'_> {
    pub(crate) fn load_tree(&mut self, pointer: Pointer, alignment: u32, ty: TypeRef) -> Result<Tree> {
        let TypeInfo { shape, ir, .. } = self.types[ty];
        if shape.components() != 0 && self.b.shape(pointer.deref).pointee() == ir {
            return Ok(self.b.load_deref(shape, pointer.deref, pointer.access, alignment).into());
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
            (_, TypeKind::CooperativeMatrix(_)) => {
                let copy = self.temporary(self.b.shape(deref).pointee());
                self.b.copy_deref(copy, deref, Access::empty(), access);
                copy
            }
            (_, TypeKind::CombinedSampler(_)) => {
                self.leaves.push(deref);
                deref
            }
            (_, TypeKind::Void | TypeKind::RayQuery) => {
                bail!(Invalid, "what the pointer points to cannot be loaded")
            }
            _ => deref,
        };
        self.leaves.push(value);
        Ok(())
    }

    pub(crate) fn store_tree(&mut self, pointer: Pointer, alignment: u32, tree: Tree, ty: TypeRef) -> Result {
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
            let is_same_matrix = matches!(kind, TypeKind::CooperativeMatrix(_))
                && found.pointee() == self.b.shape(deref).pointee();
            return is_same_matrix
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
                    outer.extend(level.replace(Level { place, kind, length, next: 0 }));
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

    #[inline]
    fn place_of_part(&mut self, level: &Level) -> Place {
        let (Pointer { deref, mut access }, index) = (level.place.pointer, level.next);
        let stride = match level.kind {
            TypeKind::Matrix(matrix) if matrix.row_major() => u32::from(matrix.base().bit_size() / 8),
            TypeKind::Matrix(matrix) => matrix.stride(),
            TypeKind::Array(array) => array.stride(),
            _ => 0,
        };
        let mut offset = (stride != 0).then(|| stride.wrapping_mul(index));
        let deref = if let Some(member) = self.b.shader().member(self.b.shape(deref).pointee(), index) {
            access |= member.decorations().access();
            offset = member.decorations().offset();
            self.b.deref_struct(deref, index)
        } else {
            let index = self.index_constant(index);
            self.b.deref_array(deref, index)
        };
        let bits =
            offset.filter(|_| level.place.alignment != 0).map_or(0, |offset| offset | level.place.alignment);
        Place { pointer: Pointer { deref, access }, alignment: bits & bits.wrapping_neg() }
    }

    /// A 32-bit constant. The smallest are shared, because every matrix needs them.
    #[inline(always)]
    pub(super) fn index_constant(&mut self, index: u32) -> Value {
        let Some(shared) = self.flow.small_indices.get_mut(index as usize) else {
            return self.b.imm_u32(index);
        };
        *shared.get_or_insert_with(|| self.b.at_start(|b| b.imm_u32(index)))
    }
}
