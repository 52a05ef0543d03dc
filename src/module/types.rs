//! SPIR-V's types, like vtn's `vtn_type`. Each has the shape of its values, and the IR type that stores it in
//! memory.

use std::ops;

use bumpalo::Bump;
use nir::{Access, BaseType, CooperativeMatrixType, ImageType, Mode, Shape};

use super::Role;
use crate::arena::ArenaVec;

/// An index into [`Types`]. Void, scalars and vectors have the same fixed indices as in the IR, so the commonest
/// type checks are one comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeRef(u32);

impl TypeRef {
    pub(crate) const VOID: Self = Self(0);
    /// A scalar or a vector is `base type << COMPONENT_BITS | components - 1`.
    const COMPONENT_BITS: u32 = 4;
    const COMPONENT_MASK: u32 = (1 << Self::COMPONENT_BITS) - 1;
    const FIRST_NUMERIC: u32 = 1 << Self::COMPONENT_BITS;
    const FIRST_DECLARED: u32 = 256;

    pub(crate) const fn numeric(base: BaseType, components: u8) -> Self {
        Self(nir::Type::vector(base, components).index() as u32)
    }

    /// The base type and the component count of a scalar or a vector.
    pub(crate) const fn as_numeric(self) -> Option<(BaseType, u8)> {
        match BaseType::from_number(self.0 >> Self::COMPONENT_BITS) {
            Some(base) => Some((base, (self.0 & Self::COMPONENT_MASK) as u8 + 1)),
            None => None,
        }
    }

    /// Whether this is a scalar or a vector whose base type is in `bases`, which has a bit for each base type.
    pub(crate) fn has_base_in(self, bases: u16) -> bool {
        bases.checked_shr(self.0 >> Self::COMPONENT_BITS).is_some_and(|bit| bit & 1 != 0)
    }

    /// The shape of a scalar or a vector.
    pub(crate) fn numeric_shape(self) -> Shape {
        FIXED[self.0 as usize % FIXED.len()].shape
    }

    /// The number of components of a scalar or a vector.
    pub(crate) fn components(self) -> u8 {
        (self.0 & Self::COMPONENT_MASK) as u8 + 1
    }

    /// Whether this is a scalar or a vector, and exactly what a deref of that shape points to.
    pub(crate) fn is_numeric_pointee_of(self, pointer: Shape) -> bool {
        (Self::FIRST_NUMERIC..Self::FIRST_DECLARED).contains(&self.0)
            && pointer.pointee().index() == self.0 as usize
    }
}

/// The descriptions of the types with fixed indices.
static FIXED: [TypeInfo; TypeRef::FIRST_DECLARED as usize] = {
    let mut infos =
        [TypeInfo::new(Type::Void, Shape::NONE, nir::Type::VOID); TypeRef::FIRST_DECLARED as usize];
    let mut number = TypeRef::FIRST_NUMERIC;
    while let Some((base, components)) = TypeRef(number).as_numeric() {
        assert!(TypeRef::numeric(base, components).0 == number);
        let (shape, ir) = (Shape::new(base.bit_size(), components), nir::Type::vector(base, components));
        infos[number as usize] = TypeInfo::new(Type::Numeric(base, components), shape, ir);
        number += 1;
    }
    infos
};

/// What kind of type it is, and what it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    /// A scalar or a vector, with its number of components.
    Numeric(BaseType, u8),
    Matrix {
        column: TypeRef,
        columns: u32,
    },
    /// A runtime array has length 0.
    Array {
        element: TypeRef,
        length: u32,
    },
    /// The members are a run of [`Types::members`].
    Struct {
        first: u32,
        count: u32,
    },
    Pointer(PointerType),
    Texture(ImageType),
    StorageImage(ImageType),
    Sampler,
    /// An aggregate of a texture and a sampler, whose types are two of [`Types::members`].
    SampledImage {
        first: u32,
    },
    CooperativeMatrix(CooperativeMatrixType),
    /// A ray query or a hit object. Like a cooperative matrix's, its value is a deref of a local that is written once.
    RayObject,
    /// An acceleration structure, a tensor or a buffer descriptor. The IR type tells which.
    Opaque,
    /// The result and parameter types are ids in the instruction at this offset.
    Function {
        offset: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PointerType {
    pub(crate) mode: Mode,
    /// [`TypeRef::VOID`] for an untyped pointer.
    pub(crate) pointee: TypeRef,
    /// The `ArrayStride`, or 0.
    pub(crate) stride: u32,
}

/// All that is known of a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeInfo {
    pub(crate) kind: Type,
    /// The shape of the one SSA value that holds it, or [`Shape::NONE`]. A physical pointer's is an integer's.
    pub(crate) shape: Shape,
    /// The IR type in memory that the pipeline provides.
    pub(crate) ir: nir::Type,
    /// The IR type in locals and private variables, where a handle is a pointer to its descriptor.
    pub(crate) local: nir::Type,
    /// The arrays and structs that nest in it.
    pub(crate) depth: u32,
    /// Whether it is, or is an array of, a struct that makes a uniform variable a storage buffer.
    pub(crate) buffer_block: bool,
    /// Whether it is made only of scalars, vectors and matrices, and has no runtime array.
    pub(crate) is_plain_data: bool,
    /// Whether it is or contains a ray query, a hit object or a cooperative matrix, none of which has bytes.
    pub(crate) holds_objects: bool,
    /// The number of SSA values that would hold it, saturating.
    pub(crate) leaves: u16,
    /// The coherent and volatile flags of all members inside it.
    pub(crate) member_access: Access,
}

impl TypeInfo {
    #[inline]
    pub(crate) const fn new(kind: Type, shape: Shape, ir: nir::Type) -> Self {
        let is_plain_data = matches!(kind, Type::Numeric(..) | Type::Matrix { .. });
        let leaves = if let Type::Matrix { columns, .. } = kind { columns as u16 } else { 1 };
        let member_access = Access::empty();
        Self {
            kind,
            shape,
            ir,
            local: ir,
            depth: 0,
            buffer_block: false,
            is_plain_data,
            holds_objects: matches!(kind, Type::RayObject | Type::CooperativeMatrix(_)),
            leaves,
            member_access,
        }
    }

    /// The IR type in memory of this mode.
    #[inline]
    pub(crate) fn stored_in(&self, mode: Mode) -> nir::Type {
        if matches!(mode, Mode::Function | Mode::Private) { self.local } else { self.ir }
    }

    /// Whether it is or contains a texture, a sampler or another handle.
    pub(crate) fn holds_handles(&self) -> bool {
        self.ir != self.local
    }
}

/// The types that the module declares, apart from void, scalars and vectors.
pub(crate) struct Types<'a> {
    infos: ArenaVec<'a, TypeInfo>,
    members: ArenaVec<'a, TypeRef>,
    /// Sorted by type. It is empty for nearly every module.
    roles: ArenaVec<'a, (TypeRef, Role)>,
}

impl ops::Index<TypeRef> for Types<'_> {
    type Output = TypeInfo;

    fn index(&self, ty: TypeRef) -> &TypeInfo {
        self.declared(ty).unwrap_or(&FIXED[ty.0 as usize % FIXED.len()])
    }
}

impl ops::IndexMut<TypeRef> for Types<'_> {
    fn index_mut(&mut self, ty: TypeRef) -> &mut TypeInfo {
        &mut self.infos[ty.0 as usize - FIXED.len()]
    }
}

impl<'a> Types<'a> {
    pub(crate) fn new(ids: usize, arena: &'a Bump) -> Self {
        Self {
            infos: super::table_for(ids, arena),
            members: super::table_for(0, arena),
            roles: ArenaVec::new_in(arena),
        }
    }

    /// Gives a role to the newest type.
    pub(super) fn set_role(&mut self, ty: TypeRef, role: Role) {
        self.roles.push((ty, role));
    }

    #[inline]
    pub(crate) fn role(&self, ty: TypeRef) -> Option<Role> {
        self.roles.binary_search_by_key(&ty, |row| row.0).ok().map(|at| self.roles[at].1)
    }

    #[inline]
    pub(crate) fn is_long_vector(&self, ty: TypeRef) -> bool {
        matches!(self.role(ty), Some(Role::LongVector))
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, info: TypeInfo) -> TypeRef {
        // Pushing `info` itself would assemble it on the stack, and then wait for those stores to copy it.
        self.infos.push(FIXED[0]);
        if let Some(last) = self.infos.last_mut() {
            *last = info;
        }
        TypeRef(TypeRef::FIRST_DECLARED + self.infos.len() as u32 - 1)
    }

    /// The index that the next member will have, for the `first` of a struct or a sampled image.
    pub(crate) fn next_member(&self) -> u32 {
        self.members.len() as u32
    }

    pub(crate) fn push_member(&mut self, ty: TypeRef) {
        self.members.push(ty);
    }

    /// The members that were pushed from the index `first` on.
    pub(crate) fn members_from(&self, first: u32) -> &[TypeRef] {
        &self.members[first as usize..]
    }

    pub(crate) fn holds_handles(&self, ty: TypeRef) -> bool {
        self.declared(ty).is_some_and(TypeInfo::holds_handles)
    }

    fn declared(&self, ty: TypeRef) -> Option<&TypeInfo> {
        self.infos.get((ty.0 as usize).wrapping_sub(FIXED.len()))
    }

    /// The IR type in memory of this mode.
    pub(crate) fn stored_in(&self, ty: TypeRef, mode: Mode) -> nir::Type {
        self.declared(ty).map_or(nir::Type::from_index(ty.0 as usize), |info| info.stored_in(mode))
    }

    pub(crate) fn holds_objects(&self, ty: TypeRef) -> bool {
        self.declared(ty).is_some_and(|info| info.holds_objects)
    }

    /// Whether it is a `BufferBlock`, or an array of one.
    pub(crate) fn is_buffer_block(&self, ty: TypeRef) -> bool {
        self.declared(ty).is_some_and(|info| info.buffer_block)
    }

    /// Whether it is a declared type without an IR type, such as a logical pointer that nothing has stored yet.
    pub(crate) fn lacks_ir(&self, ty: TypeRef) -> bool {
        self.declared(ty).is_some_and(|info| info.ir == nir::Type::VOID)
    }

    /// The number of parts of an aggregate. It is `None` for other types, including vectors.
    #[inline]
    pub(crate) fn length(&self, ty: TypeRef) -> Option<u32> {
        match self.declared(ty)?.kind {
            Type::Matrix { columns: length, .. }
            | Type::Array { length, .. }
            | Type::Struct { count: length, .. } => Some(length),
            Type::SampledImage { .. } => Some(2),
            _ => None,
        }
    }

    /// The type of an aggregate's part, whose index is below its length.
    #[inline]
    pub(crate) fn part(&self, ty: TypeRef, index: u32) -> TypeRef {
        match self[ty].kind {
            Type::Matrix { column: part, .. } | Type::Array { element: part, .. } => part,
            Type::Struct { first, .. } | Type::SampledImage { first } => {
                self.members[(first + index) as usize]
            }
            _ => TypeRef::VOID,
        }
    }

    /// The component type of a scalar, a vector, a matrix or a cooperative matrix.
    #[inline]
    pub(crate) fn base(&self, ty: TypeRef) -> Option<BaseType> {
        let ty = if let Type::Matrix { column, .. } = self[ty].kind { column } else { ty };
        match self[ty].kind {
            Type::Numeric(base, _) => Some(base),
            Type::CooperativeMatrix(matrix) => Some(matrix.base()),
            _ => None,
        }
    }

    /// The image properties of a texture, a storage image or a sampled image.
    pub(crate) fn image(&self, ty: TypeRef) -> Option<ImageType> {
        let ty = if let Type::SampledImage { .. } = self[ty].kind { self.part(ty, 0) } else { ty };
        match self[ty].kind {
            Type::Texture(image) | Type::StorageImage(image) => Some(image),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn pointer(&self, ty: TypeRef) -> Option<PointerType> {
        if let Type::Pointer(pointer) = self.declared(ty)?.kind { Some(pointer) } else { None }
    }
}
