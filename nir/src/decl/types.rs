//! The types of variables and of what derefs point to.

use super::{BaseType, Decorations, ImageType, Mode, Name, Scope};
use crate::Shape;

handle! {
    /// A type. Equal types have equal handles, except that each struct declaration is a type of its own.
    ///
    /// Scalars and plain vectors have fixed handles. [`Shader::add_type`](crate::Shader::add_type) makes
    /// the others, and [`Shader::type_kind`](crate::Shader::type_kind) describes them all.
    pub struct Type;
}

impl Type {
    /// No type: the pointee of an untyped pointer.
    pub const VOID: Self = Self(0);
    /// A Boolean.
    pub const BOOL: Self = Self::scalar(BaseType::Bool);
    /// A signed 32-bit integer.
    pub const INT32: Self = Self::scalar(BaseType::Int32);
    /// An unsigned 32-bit integer.
    pub const UINT32: Self = Self::scalar(BaseType::Uint32);
    /// A 32-bit float.
    pub const FLOAT32: Self = Self::scalar(BaseType::Float32);

    /// Handles below this one are `base << 4 | components - 1`.
    pub(crate) const FIRST_DECLARED: u32 = 512;

    /// Its position among the [declared types](crate::Shader::declared_types), if it is one.
    #[inline]
    pub(crate) fn declared_index(self) -> Option<usize> {
        Some(self.0.checked_sub(Self::FIRST_DECLARED)? as usize)
    }

    /// The scalar type.
    #[inline]
    pub const fn scalar(base: BaseType) -> Self {
        Self::vector(base, 1)
    }

    /// The tightly packed vector of 2 to 16 components, or the scalar for 1.
    #[inline]
    pub const fn vector(base: BaseType, components: u8) -> Self {
        Self(base.number() << 4 | (components.wrapping_sub(1) & 15) as u32)
    }

    /// The base type and component count of a scalar or a tightly packed vector.
    #[inline]
    pub(crate) const fn as_plain(self) -> Option<(BaseType, u8)> {
        match BaseType::from_number(self.0 >> 4) {
            Some(base) => Some((base, (self.0 & 15) as u8 + 1)),
            None => None,
        }
    }
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// No type.
    Void,
    /// A scalar.
    Scalar(BaseType),
    /// A vector.
    Vector(VectorType),
    /// A matrix, which is indexed by column whatever its layout.
    Matrix(MatrixType),
    /// An array.
    Array(ArrayType),
    /// A struct or an interface block.
    Struct(StructType),
    /// An image that is sampled or fetched from: `texture2D`.
    Texture(ImageType),
    /// A storage image, an input attachment or a tile image: `image2D`.
    Image(ImageType),
    /// A bare sampler: `sampler`.
    Sampler,
    /// A texture and a sampler in one descriptor: `sampler2D`.
    CombinedSampler(ImageType),
    /// A stored deref. Physical pointers are stored as integers, so no type contains itself.
    Pointer(Mode, Type),
    /// A ray-tracing acceleration structure.
    AccelerationStructure,
    /// The state of a ray query.
    RayQuery,
    /// A matrix that is spread over the invocations of a scope.
    CooperativeMatrix(CooperativeMatrixType),
    /// The descriptor of a buffer of this mode, in a descriptor heap.
    BufferDescriptor(Mode),
    /// A hit or a miss that is recorded, for its shader to run later.
    HitObject,
    /// The descriptor of a multidimensional array of scalars.
    Tensor(TensorType),
}

record! {
    /// A vector of 2 to 16 components.
    pub struct VectorType {
        /// The type of a component.
        base: BaseType,
        /// The number of components.
        components: u8,
        /// The bytes from one component to the next in a column of a row-major matrix, else 0.
        stride / with_stride: u32,
    }
}

impl VectorType {
    /// A tightly packed vector.
    pub const fn new(base: BaseType, components: u8) -> Self {
        Self { base, components, stride: 0 }
    }
}

record! {
    /// A matrix. Make one with [`Shader::add_matrix`](crate::Shader::add_matrix).
    pub struct MatrixType {
        /// The type of an element.
        base: BaseType,
        /// The number of components in a column.
        rows: u8,
        /// The number of columns.
        columns: u8,
        /// Whether the elements of a row are adjacent in memory.
        row_major: bool,
        /// The bytes from one column to the next, or from one row to the next if row-major. 0 if unset.
        stride: u32,
        /// The type of a column, with a stride if the matrix is row-major.
        column: Type,
    }
}

record! {
    /// An array.
    pub struct ArrayType {
        /// The type of an element.
        element / with_element: Type,
        /// The number of elements, or 0 where only the bound resource decides it.
        length / with_length: u32,
        /// The bytes from one element to the next, or 0 without an explicit layout.
        stride / with_stride: u32,
    }
}

impl ArrayType {
    /// An array without an explicit layout.
    pub const fn new(element: Type, length: u32) -> Self {
        Self { element, length, stride: 0 }
    }
}

flags! {
    /// What a struct is beyond its members.
    pub struct StructFlags(u8): u32 {
        /// It is the contents of a buffer, or a block of inputs or outputs.
        const BLOCK = 1;
        /// It has C layout without padding.
        const PACKED = 1 << 1;
    }
}

/// A struct. Make one with [`Shader::add_struct`](crate::Shader::add_struct), and read its members with
/// [`Shader::members`](crate::Shader::members).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub(crate) name: Name,
    pub(crate) flags: StructFlags,
    pub(crate) first_member: u32,
    pub(crate) member_count: u32,
}

impl StructType {
    /// The name.
    pub const fn name(&self) -> Name {
        self.name
    }

    /// Whether it is a block, and whether it is packed.
    pub const fn flags(&self) -> StructFlags {
        self.flags
    }

    /// The number of members, which may be 0.
    pub const fn member_count(&self) -> u32 {
        self.member_count
    }
}

record! {
    /// A member of a struct.
    pub struct Member {
        /// The type.
        ty / with_ty: Type,
        /// The name.
        name / with_name: Name,
        /// The place in an explicit layout or an interface, and the qualifiers.
        decorations / with_decorations: Decorations,
    }
}

impl Member {
    /// A member without a name or decorations.
    #[inline]
    pub const fn new(ty: Type) -> Self {
        Self { ty, name: Name::NONE, decorations: Decorations::new() }
    }
}

numbered_enum! {
    /// The role of a cooperative matrix in `A * B + C`.
    pub enum MatrixUse {
        A = 0 "a",
        B = 1 "b",
        Accumulator = 2 "accumulator",
    }
}

record! {
    /// A cooperative matrix.
    pub struct CooperativeMatrixType {
        /// The type of an element.
        base / with_base: BaseType,
        /// The invocations that share the matrix.
        scope: Scope,
        /// The number of rows.
        rows: u32,
        /// The number of columns.
        columns: u32,
        /// Its role in a multiplication.
        usage / with_usage: MatrixUse,
    }
}

impl CooperativeMatrixType {
    /// A cooperative matrix type.
    pub const fn new(base: BaseType, scope: Scope, rows: u32, columns: u32, usage: MatrixUse) -> Self {
        Self { base, scope, rows, columns, usage }
    }
}

record! {
    /// A tensor.
    pub struct TensorType {
        /// The type of an element.
        base: BaseType,
        /// The number of dimensions, or 0 if that is unknown and the tensor cannot be accessed.
        rank: u8,
    }
}

impl TensorType {
    /// A tensor type.
    pub const fn new(base: BaseType, rank: u8) -> Self {
        Self { base, rank }
    }
}

impl TypeKind {
    /// Whether this is a ray query, a hit object or a cooperative matrix. Such an object has no bytes and no SSA value: it
    /// stays in a variable, and intrinsics work on derefs of that.
    #[inline]
    pub const fn is_opaque_object(self) -> bool {
        matches!(self, Self::RayQuery | Self::HitObject | Self::CooperativeMatrix(_))
    }
    /// The shape of the one SSA value that holds this type: a scalar, a vector or a pointer.
    #[inline]
    pub const fn shape(self) -> Option<Shape> {
        match self {
            Self::Scalar(base) => Some(Shape::scalar(base.bit_size())),
            Self::Vector(vector) => Some(Shape::new(vector.base.bit_size(), vector.components)),
            Self::Pointer(mode, pointee) => Some(Shape::pointer(mode, pointee)),
            _ => None,
        }
    }

    /// What an array deref gives: an element, a column or a component.
    #[inline]
    pub const fn element(self) -> Option<Type> {
        match self {
            Self::Vector(vector) => Some(Type::scalar(vector.base)),
            Self::Matrix(matrix) => Some(matrix.column),
            Self::Array(array) => Some(array.element),
            Self::CooperativeMatrix(matrix) => Some(Type::scalar(matrix.base)),
            _ => None,
        }
    }

    /// The number of components, columns, elements or members. It is 0 for a runtime array.
    #[inline]
    pub const fn length(self) -> Option<u32> {
        match self {
            Self::Vector(vector) => Some(vector.components as u32),
            Self::Matrix(matrix) => Some(matrix.columns as u32),
            Self::Array(array) => Some(array.length),
            Self::Struct(structure) => Some(structure.member_count),
            _ => None,
        }
    }

    /// The image properties of a texture, a storage image or a combined sampler.
    #[inline]
    pub const fn image(self) -> Option<ImageType> {
        match self {
            Self::Texture(image) | Self::Image(image) | Self::CombinedSampler(image) => Some(image),
            _ => None,
        }
    }
}
