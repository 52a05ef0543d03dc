//! SPIR-V's types, each with the IR type that stores it.

use std::ops;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::{BaseType, CooperativeMatrixType, ImageType, Mode, Shape};

/// An index into [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeRef(u32);

impl TypeRef {
    pub(crate) const VOID: Self = Self(0);
}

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
    /// An acceleration structure, a ray query or a buffer descriptor. The IR type tells which.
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
}

impl TypeInfo {
    #[inline]
    pub(crate) const fn new(kind: Type, shape: Shape, ir: nir::Type) -> Self {
        Self { kind, shape, ir, local: ir, depth: 0, buffer_block: false }
    }

    /// The IR type in memory of this mode.
    #[inline]
    pub(crate) fn stored_in(&self, mode: Mode) -> nir::Type {
        if matches!(mode, Mode::Function | Mode::Private) { self.local } else { self.ir }
    }
}

pub(crate) struct Types<'a> {
    infos: BumpVec<'a, TypeInfo>,
    pub(crate) members: BumpVec<'a, TypeRef>,
}

impl ops::Index<TypeRef> for Types<'_> {
    type Output = TypeInfo;

    #[inline(always)]
    fn index(&self, ty: TypeRef) -> &TypeInfo {
        &self.infos[ty.0 as usize]
    }
}

impl ops::IndexMut<TypeRef> for Types<'_> {
    fn index_mut(&mut self, ty: TypeRef) -> &mut TypeInfo {
        &mut self.infos[ty.0 as usize]
    }
}

impl<'a> Types<'a> {
    pub(crate) fn new(ids: usize, arena: &'a Bump) -> Self {
        let mut infos = BumpVec::with_capacity_in(32 + ids / 8, arena);
        infos.push(TypeInfo::new(Type::Void, Shape::NONE, nir::Type::VOID));
        Self { infos, members: BumpVec::with_capacity_in(32, arena) }
    }

    #[inline]
    pub(crate) fn add(&mut self, info: TypeInfo) -> TypeRef {
        self.infos.push(info);
        TypeRef(self.infos.len() as u32 - 1)
    }

    /// The number of parts of an aggregate. Other types, vectors too, have none.
    #[inline]
    pub(crate) fn length(&self, ty: TypeRef) -> Option<u32> {
        match self[ty].kind {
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

    /// The type of a component of a scalar, a vector or a matrix of either kind.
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
        if let Type::Pointer(pointer) = self[ty].kind { Some(pointer) } else { None }
    }
}
