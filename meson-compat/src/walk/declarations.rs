//! Types, variables and their initializers.

use spirv2nir::nir::{self, ConstantKind as C, TypeKind as T};

use super::{Handle, NONE, View, get, nth, or_none};
use crate::diagnostic::Text;
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::{Result, Status};

impl From<nir::ImageType> for ImageDesc {
    fn from(image: nir::ImageType) -> Self {
        Self {
            dim: image.dim().number(),
            texel_type: or_none(image.texel().map(nir::BaseType::number)),
            depth_hint: image.depth().number(),
            format: image.format().number(),
            access: or_none(image.access().map(nir::ImageAccess::number)),
            is_arrayed: image.arrayed(),
            is_multisampled: image.multisampled(),
        }
    }
}

impl VariableDesc {
    fn new(view: View<'_>, name: nir::Name, ty: nir::Type, all: nir::Decorations) -> Self {
        let sampler = all.literal_sampler();
        Self {
            name: view.text(name),
            r#type: view.type_handle(ty),
            initializer: Handle::default(),
            mode: NONE,
            access: all.access().bits(),
            qualifiers: all.qualifiers().bits(),
            built_in: or_none(all.built_in().map(nir::BuiltIn::number)),
            set: or_none(all.set()),
            binding: or_none(all.binding()),
            location: or_none(all.location()),
            component: or_none(all.component()),
            blend_index: or_none(all.blend_index()),
            offset: or_none(all.offset()),
            input_attachment: or_none(all.input_attachment()),
            xfb_buffer: or_none(all.xfb_buffer()),
            xfb_stride: or_none(all.xfb_stride()),
            stream: or_none(all.stream()),
            alignment_log2: or_none(all.alignment_log2()),
            sampler_addressing: or_none(sampler.map(|sampler| sampler.addressing().number())),
            sampler_is_normalized: sampler.is_some_and(|sampler| sampler.normalized()),
            sampler_is_linear: sampler.is_some_and(|sampler| sampler.linear()),
            is_arrayed: 0,
        }
    }
}

pub(crate) fn describe_member(view: View<'_>, ty: Handle, index: u32) -> Result<VariableDesc> {
    let member = nth(view.shader.members(view.ty(ty)?), index)?;
    Ok(VariableDesc::new(view, member.name(), member.ty(), member.decorations()))
}

pub(crate) fn describe_variable(view: View<'_>, variable: Handle) -> Result<VariableDesc> {
    let (_, found) = view.variable(variable)?;
    let (mode, initializer) = (found.mode().number(), view.constant_handle(found.initializer()));
    let common = VariableDesc::new(view, found.name(), found.ty(), found.decorations());
    Ok(VariableDesc { mode, initializer, is_arrayed: found.is_arrayed(view.shader).into(), ..common })
}

pub(crate) fn describe_type(view: View<'_>, ty: nir::Type) -> TypeDesc {
    let (kind, layouts) = (view.shader.type_kind(ty), view.layouts());
    let common = TypeDesc {
        size: layouts.size(ty),
        alignment: layouts.alignment(ty),
        length: kind.length().unwrap_or(0),
        element: kind.element().map(|element| view.type_handle(element)).unwrap_or_default(),
        image: kind.image().map(ImageDesc::from).unwrap_or_default(),
        ..TypeDesc::default()
    };
    let (kind, desc) = match kind {
        T::Scalar(base) => (TypeKind::Scalar, TypeDesc { base_type: base.number(), ..common }),
        T::Vector(vector) => (
            TypeKind::Vector,
            TypeDesc { base_type: vector.base().number(), stride: vector.stride(), ..common },
        ),
        T::Matrix(matrix) => {
            let (base_type, rows) = (matrix.base().number(), matrix.rows().into());
            (
                TypeKind::Matrix,
                TypeDesc {
                    base_type,
                    rows,
                    stride: matrix.stride(),
                    is_row_major: matrix.row_major(),
                    ..common
                },
            )
        }
        T::Array(array) => (TypeKind::Array, TypeDesc { stride: array.stride(), ..common }),
        T::Struct(structure) => (
            TypeKind::Struct,
            TypeDesc { name: view.text(structure.name()), struct_flags: structure.flags().bits(), ..common },
        ),
        T::Texture(_) => (TypeKind::Texture, common),
        T::Image(_) => (TypeKind::Image, common),
        T::Sampler => (TypeKind::Sampler, common),
        T::CombinedSampler(_) => (TypeKind::CombinedSampler, common),
        T::Pointer(mode, pointee) => (
            TypeKind::Pointer,
            TypeDesc { mode: mode.number(), element: view.type_handle(pointee), ..common },
        ),
        T::AccelerationStructure => (TypeKind::AccelerationStructure, common),
        T::RayQuery => (TypeKind::RayQuery, common),
        T::HitObject => (TypeKind::HitObject, common),
        T::Tensor(tensor) => (
            TypeKind::Tensor,
            TypeDesc { base_type: tensor.base().number(), length: tensor.rank().into(), ..common },
        ),
        T::CooperativeMatrix(matrix) => {
            let (base_type, scope, matrix_use) =
                (matrix.base().number(), matrix.scope().number(), matrix.usage().number());
            (
                TypeKind::CooperativeMatrix,
                TypeDesc {
                    base_type,
                    rows: matrix.rows(),
                    length: matrix.columns(),
                    scope,
                    matrix_use,
                    ..common
                },
            )
        }
        T::BufferDescriptor(mode) => (TypeKind::BufferDescriptor, TypeDesc { mode: mode.number(), ..common }),
        _ => (TypeKind::Void, common),
    };
    TypeDesc { kind: kind as u32, ..desc }
}

pub(super) fn components(literal: &nir::Literal) -> [u64; 16] {
    std::array::from_fn(|at| literal.bits(at as u8))
}

fn describe_constant(view: View<'_>, constant: nir::Constant) -> ConstantDesc {
    let blank = ConstantDesc::default();
    let (kind, desc) = match view.shader.constant_kind(constant) {
        C::Literal(literal) => (ConstantKind::Literal, ConstantDesc { bits: components(&literal), ..blank }),
        C::Aggregate(part_count) => (ConstantKind::Aggregate, ConstantDesc { part_count, ..blank }),
        C::Splat(_) => (ConstantKind::Splat, ConstantDesc { part_count: 1, ..blank }),
        C::Address(id, offset) => (
            ConstantKind::Address,
            ConstantDesc { variable: view.variable_handle(Some(id)), offset: offset.into(), ..blank },
        ),
        _ => (ConstantKind::Null, blank),
    };
    ConstantDesc { kind: kind as u32, ..desc }
}

c_api! {
    enums {
        /// What a type is.
        TypeKind "spirv2nir_type_kind" "Type" {
            /// What an untyped pointer points to.
            Void = 0,
            Scalar = 1,
            Vector = 2,
            /// It is indexed by column, whatever its layout.
            Matrix = 3,
            Array = 4,
            Struct = 5,
            /// An image that is sampled or fetched from.
            Texture = 6,
            /// A storage image, an input attachment or a tile image.
            Image = 7,
            /// A bare sampler.
            Sampler = 8,
            CombinedSampler = 9,
            /// A stored deref.
            Pointer = 10,
            AccelerationStructure = 11,
            RayQuery = 12,
            CooperativeMatrix = 13,
            /// The descriptor of a buffer, in a heap.
            BufferDescriptor = 14,
            HitObject = 15,
            /// Its length is its rank.
            Tensor = 16,
        }

        /// What an initializer, or a part of one, is. Its variable gives its type.
        ConstantKind "spirv2nir_constant_kind" "Constant" {
            /// All zeros.
            Null = 0,
            /// A scalar or a vector.
            Literal = 1,
            /// A matrix, an array or a struct.
            Aggregate = 2,
            /// An aggregate whose parts all equal its one part.
            Splat = 3,
            /// The address of a variable, plus an offset.
            Address = 4,
        }
    }
    structs {
        /// The properties of an image.
        ImageDesc "spirv2nir_image_desc" {
            /// A spirv2nir_image_dim.
            dim: u32,
            /// A spirv2nir_base_type, or SPIRV2NIR_NONE in a kernel.
            texel_type: u32,
            /// A spirv2nir_depth_hint. The operation, not this, decides whether depth is compared.
            depth_hint: u32,
            /// A spirv2nir_image_format.
            format: u32,
            /// A spirv2nir_image_access, or SPIRV2NIR_NONE outside a kernel.
            access: u32,
            is_arrayed: bool,
            is_multisampled: bool,
        }

        /// A type. What does not apply to its kind is 0. Equal types have equal handles, but each struct is its own.
        TypeDesc "spirv2nir_type_desc" {
            /// A spirv2nir_type_kind.
            kind: u32,
            /// The spirv2nir_base_type of a scalar, a vector or a matrix.
            base_type: u32,
            /// The components, columns, elements or members. A runtime array has 0.
            length: u32,
            /// A matrix's rows.
            rows: u32,
            /// The explicit stride of an array, a matrix, or a column of a row-major matrix.
            stride: u32,
            /// The alignment and the size in bytes, by the explicit layout or else the natural one.
            alignment: u32,
            size: u64,
            /// The type of an element, a column, a component or a pointee.
            element: Handle,
            /// A struct's name and spirv2nir_struct_flags.
            name: Text,
            struct_flags: u32,
            /// The spirv2nir_mode of a pointer or a buffer descriptor.
            mode: u32,
            /// A cooperative matrix's spirv2nir_scope and spirv2nir_matrix_use.
            scope: u32,
            matrix_use: u32,
            image: ImageDesc,
            is_row_major: bool,
        }

        /// A variable, or a member of a struct. A number that is not set is SPIRV2NIR_NONE.
        VariableDesc "spirv2nir_variable_desc" {
            name: Text,
            r#type: Handle,
            /// A constant, or 0.
            initializer: Handle,
            /// A variable's spirv2nir_mode.
            mode: u32,
            /// spirv2nir_access flags.
            access: u32,
            /// spirv2nir_qualifiers flags.
            qualifiers: u32,
            /// A spirv2nir_built_in.
            built_in: u32,
            set: u32,
            binding: u32,
            /// Also the position of a kernel's argument.
            location: u32,
            component: u32,
            blend_index: u32,
            /// In the struct, a transform-feedback buffer or an atomic-counter buffer.
            offset: u32,
            input_attachment: u32,
            xfb_buffer: u32,
            xfb_stride: u32,
            stream: u32,
            alignment_log2: u32,
            /// The spirv2nir_sampler_addressing of a kernel's literal sampler, and its other state.
            sampler_addressing: u32,
            sampler_is_normalized: bool,
            sampler_is_linear: bool,
            /// 1 for an input or an output whose outermost array counts vertices or primitives, else 0.
            is_arrayed: u64,
        }

        /// An initializer, or a part of one.
        ConstantDesc "spirv2nir_constant_desc" {
            /// A spirv2nir_constant_kind.
            kind: u32,
            part_count: u32,
            /// The variable and the byte offset of an address.
            variable: Handle,
            offset: i64,
            /// The components of a literal, zero-extended.
            bits: [u64; 16],
        }
    }
    functions {
        /// Describes a type.
        fn spirv2nir_get_type(shader: In<Shader>, r#type: Handle, desc: Out<TypeDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_type(view, view.ty(r#type)?)))
        }

        /// Describes a member of a struct type.
        fn spirv2nir_get_member(shader: In<Shader>, r#type: Handle, index: u32, desc: Out<VariableDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| describe_member(view, r#type, index))
        }

        /// Gives the variable at an index below the shader's `variable_count`. Locals are among them.
        fn spirv2nir_variable_at(shader: In<Shader>, index: u32, variable: Out<Handle>) {
            let view = shader.get()?.view()?;
            variable.set(view.variable_handle(Some(*nth(view.variables().iter(), index)?)))
        }

        /// Describes a variable.
        fn spirv2nir_get_variable(shader: In<Shader>, variable: Handle, desc: Out<VariableDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| describe_variable(view, variable))
        }

        /// Describes a constant.
        fn spirv2nir_get_constant(shader: In<Shader>, constant: Handle, desc: Out<ConstantDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_constant(view, view.constant(constant)?)))
        }

        /// Gives a part of an aggregate or a splat.
        fn spirv2nir_constant_part(shader: In<Shader>, constant: Handle, index: u32, part: Out<Handle>) {
            let view = shader.get()?.view()?;
            let found = view.shader.constant_part(view.constant(constant)?, index).ok_or(Status::OutOfRange)?;
            part.set(view.constant_handle(Some(found)))
        }
    }
}
