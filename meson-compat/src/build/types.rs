//! Declaring types and initializers. Each is checked here, since all that reads a shader relies on them.

use spirv2nir::nir::{
    self, ArrayType, BaseType, Constant, CooperativeMatrixType, Decorations, DepthHint, ImageAccess,
    ImageDim, ImageFormat, ImageType, MatrixUse, Member, Scope, Shape, StructFlags, TensorType, Type,
    TypeKind as T, VectorType,
};

use super::declarations::decorated;
use super::values::literal;
use super::{Builder, Outcome, invalid, mode, numbered};
use crate::pointers::{Char, Chars, In};
use crate::walk::code::ShapeDesc;
use crate::walk::declarations::{ImageDesc, TypeDesc, TypeKind};
use crate::walk::{Handle, NONE};

/// Like [`numbered`], where `SPIRV2NIR_NONE` stands for none.
pub(super) fn optional<T>(
    number: u32,
    what: &str,
    find: impl FnOnce(u32) -> Option<T>,
) -> Outcome<Option<T>> {
    (number != NONE).then(|| numbered(number, what, find)).transpose()
}

fn base_type(number: u32) -> Outcome<BaseType> {
    numbered(number, "base type", BaseType::from_number)
}

fn length(number: u32, least: u8) -> Outcome<u8> {
    let is_legal = |length: &u8| (least..=Shape::MAX_COMPONENTS).contains(length);
    numbered(number, "length of a vector or a matrix", |number| u8::try_from(number).ok().filter(is_legal))
}

impl ImageDesc {
    pub(super) fn image_type(&self) -> Outcome<ImageType> {
        let (dim, texel) = (
            numbered(self.dim, "image dimension", ImageDim::from_number)?,
            optional(self.texel_type, "base type", BaseType::from_number)?,
        );
        Ok(ImageType::new(dim, texel)
            .with_arrayed(self.is_arrayed)
            .with_multisampled(self.is_multisampled)
            .with_depth(numbered(self.depth_hint, "depth hint", DepthHint::from_number)?)
            .with_format(numbered(self.format, "image format", ImageFormat::from_number)?)
            .with_access(optional(self.access, "image access", ImageAccess::from_number)?))
    }
}

impl Builder<'_, '_> {
    fn declare_type(&mut self, add: impl FnOnce(&mut nir::Shader) -> Type) -> Outcome<Handle> {
        if self.inner.shader().type_bound() + 2 > Shape::MAX_TYPES {
            return Err(invalid("there are too many types"));
        }
        let ty = add(self.inner.shader_mut());
        self.state.tables.note_new_type();
        Ok(self.view().type_handle(ty))
    }

    /// The type of an element or a member.
    fn part(&self, handle: Handle) -> Outcome<Type> {
        let is_sized = |&ty: &Type| self.inner.shader().type_kind(ty) != T::Void;
        Some(self.view().ty(handle)?).filter(is_sized).ok_or_else(|| invalid("a part of a type is void"))
    }

    fn matrix(&mut self, desc: &TypeDesc) -> Outcome<Handle> {
        let base = Some(base_type(desc.base_type)?)
            .filter(|base| base.is_float())
            .ok_or_else(|| invalid("a matrix holds floats"))?;
        let (rows, columns) = (length(desc.rows, 2)?, length(desc.length, 2)?);
        self.declare_type(|shader| shader.add_matrix(base, rows, columns, desc.stride, desc.is_row_major))
    }

    fn described_type(&mut self, desc: &TypeDesc) -> Outcome<Handle> {
        let kind = match numbered(desc.kind, "kind of type", TypeKind::from_number)? {
            TypeKind::Matrix => return self.matrix(desc),
            TypeKind::Struct => return Err(invalid("spirv2nir_struct_type declares structs")),
            TypeKind::Void => T::Void,
            TypeKind::Scalar => T::Scalar(base_type(desc.base_type)?),
            TypeKind::Vector => T::Vector(
                VectorType::new(base_type(desc.base_type)?, length(desc.length, 2)?).with_stride(desc.stride),
            ),
            TypeKind::Array => {
                T::Array(ArrayType::new(self.part(desc.element)?, desc.length).with_stride(desc.stride))
            }
            TypeKind::Texture => T::Texture(desc.image.image_type()?),
            TypeKind::Image => T::Image(desc.image.image_type()?),
            TypeKind::Sampler => T::Sampler,
            TypeKind::CombinedSampler => T::CombinedSampler(desc.image.image_type()?),
            TypeKind::Pointer => T::Pointer(mode(desc.mode)?, self.view().ty(desc.element)?),
            TypeKind::AccelerationStructure => T::AccelerationStructure,
            TypeKind::RayQuery => T::RayQuery,
            TypeKind::HitObject => T::HitObject,
            TypeKind::Tensor => {
                T::Tensor(TensorType::new(base_type(desc.base_type)?, length(desc.length, 0)?))
            }
            TypeKind::CooperativeMatrix => {
                let (scope, usage) = (
                    numbered(desc.scope, "scope", Scope::from_number)?,
                    numbered(desc.matrix_use, "use of a matrix", MatrixUse::from_number)?,
                );
                T::CooperativeMatrix(CooperativeMatrixType::new(
                    base_type(desc.base_type)?,
                    scope,
                    desc.rows,
                    desc.length,
                    usage,
                ))
            }
            TypeKind::BufferDescriptor => T::BufferDescriptor(mode(desc.mode)?),
        };
        self.declare_type(|shader| shader.add_type(kind))
    }

    fn declare_constant(&mut self, add: impl FnOnce(&mut nir::Shader) -> Constant) -> Outcome<Handle> {
        let constant = add(self.inner.shader_mut());
        self.state.tables.note_new_constant(self.inner.shader(), constant);
        Ok(self.view().constant_handle(Some(constant)))
    }
}

c_api! {
    structs {
        /// A member of a new struct. It never grows.
        NewMember "spirv2nir_member" {
            /// It may be null.
            name: Chars,
            r#type: Handle,
            /// Its offset in bytes, or SPIRV2NIR_NONE.
            offset: u32,
        }
    }
    builder {
        /// The type of a vector of a spirv2nir_base_type, or of a scalar for one component.
        fn spirv2nir_vector_type(b, base: u32, components: u32) -> Handle {
            Ok(b.view().type_handle(Type::vector(base_type(base)?, length(components, 1)?)))
        }

        /// The type of an array. A length of 0 makes a runtime array, and a stride of 0 leaves the layout open.
        fn spirv2nir_array_type(b, element: Handle, length: u32, stride: u32) -> Handle {
            b.described_type(&TypeDesc { kind: TypeKind::Array as u32, element, length, stride, ..TypeDesc::default() })
        }

        /// Any type but a struct, from the fields that `spirv2nir_get_type` gives for its kind. Size and alignment are not
        /// read.
        fn spirv2nir_add_type(b, desc: In<TypeDesc>, desc_size: usize) -> Handle {
            b.described_type(&desc.read(desc_size)?)
        }

        /// A struct with spirv2nir_struct_flags, distinct from every other. The name may be null.
        fn spirv2nir_struct_type(b, name: In<Char>, flags: u32, members: In<NewMember>, count: usize) -> Handle {
            let (name, flags) = (b.name(&name)?, numbered(flags, "set of struct flags", StructFlags::from_bits)?);
            let members = members.slice(count)?.iter().map(|member| {
                let decorations = Decorations::new().with_offset(member.offset);
                Ok(Member::new(b.part(member.r#type)?).with_name(b.add_text(&member.name.to_text()?)).with_decorations(decorations))
            });
            let members = members.collect::<Outcome<Vec<_>>>()?;
            b.declare_type(|shader| shader.add_struct(name, flags, members))
        }

        /// A new struct like this one, in which one member has another spirv2nir_decoration.
        fn spirv2nir_decorate_member(b, r#type: Handle, index: u32, decoration: u32, value: u32) -> Handle {
            let (ty, shader) = (b.view().ty(r#type)?, b.inner.shader());
            let (T::Struct(old), mut members) = (shader.type_kind(ty), Vec::from_iter(shader.members(ty).copied())) else {
                return Err(invalid("the type is no struct"));
            };
            let member = numbered(index, "member of the struct", |index| members.get_mut(index as usize))?;
            *member = member.with_decorations(decorated(member.decorations(), decoration, value)?);
            b.declare_type(|shader| shader.add_struct(old.name(), old.flags(), members))
        }

        /// An initializer of any type that is all zeros.
        fn spirv2nir_null_constant(b) -> Handle {
            b.declare_constant(|_| Constant::NULL)
        }

        /// An initializer of a scalar or a vector.
        fn spirv2nir_literal_constant(b, shape: ShapeDesc, bits: In<u64>) -> Handle {
            let shape = Some(b.shape(shape)?).filter(|shape| shape.is_bits()).ok_or_else(|| invalid("a literal is no pointer"))?;
            let literal = literal(shape, &bits)?;
            b.declare_constant(|shader| shader.add_literal_constant(&literal))
        }

        /// An initializer of a matrix, an array or a struct.
        fn spirv2nir_aggregate_constant(b, parts: In<Handle>, count: usize) -> Handle {
            let parts = parts.slice(count)?.iter().map(|&part| b.view().constant(part)).collect::<Result<Vec<_>, _>>()?;
            b.declare_constant(|shader| shader.add_aggregate_constant(&parts))
        }

        /// An initializer of a matrix or an array whose parts are all the same.
        fn spirv2nir_splat_constant(b, part: Handle) -> Handle {
            let part = b.view().constant(part)?;
            b.declare_constant(|shader| shader.add_splat_constant(part))
        }

        /// An initializer that is the address of a variable, plus an offset that only a kernel may have.
        fn spirv2nir_address_constant(b, variable: Handle, offset: i32) -> Handle {
            let (id, _) = b.view().variable(variable)?;
            b.declare_constant(|shader| shader.add_address_constant(id, offset))
        }
    }
}
