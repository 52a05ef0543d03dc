//! The numbers of the format, and the encodings of the IR's enums and records. `docs/stored.md` describes them.
//!
//! What has been stored must load for ever. So never change or reuse a number here, or the order of a record's fields.

// The tags get all methods of a public enum, and need only a few.
#![allow(dead_code)]

use super::bytes::{Get, Input, Put, Result, as_numbers, put_fields};
use crate::analysis::Usage;
use crate::index::Kind;
use crate::*;

numbered_enum! {
    /// What an item of a function's code is.
    pub enum Tag {
        Constant = 0 "constant",
        Undef = 1 "undef",
        Param = 2 "param",
        Alu = 3 "alu",
        SwizzledAlu = 4 "swizzled_alu",
        Intrinsic = 5 "intrinsic",
        DeclaredIntrinsic = 6 "declared_intrinsic",
        Tex = 7 "tex",
        Phi = 8 "phi",
        Call = 9 "call",
        Jump = 10 "jump",
        Marker = 11 "marker",
        DerefVar = 12 "deref_var",
        DerefArray = 13 "deref_array",
        DerefStruct = 14 "deref_struct",
        DerefPtrAsArray = 15 "deref_ptr_as_array",
        DerefCast = 16 "deref_cast",
        DerefSelect = 17 "deref_select",
        /// No instruction: it sets the flags of the arithmetic that follows.
        Flags = 18 "flags",
        /// No instruction: it sets the location of all that follows.
        Location = 19 "location",
    }
}

numbered_enum! {
    /// What a declared type is.
    pub enum TypeTag {
        StridedVector = 0 "strided_vector",
        Matrix = 1 "matrix",
        Array = 2 "array",
        Struct = 3 "struct",
        Texture = 4 "texture",
        Image = 5 "image",
        Sampler = 6 "sampler",
        CombinedSampler = 7 "combined_sampler",
        Pointer = 8 "pointer",
        AccelerationStructure = 9 "acceleration_structure",
        RayQuery = 10 "ray_query",
        CooperativeMatrix = 11 "cooperative_matrix",
        BufferDescriptor = 12 "buffer_descriptor",
        HitObject = 13 "hit_object",
        Tensor = 14 "tensor",
    }
}

numbered_enum! {
    /// What a constant is.
    pub enum ConstantTag {
        Literal = 0 "literal",
        Aggregate = 1 "aggregate",
        Splat = 2 "splat",
        Address = 3 "address",
    }
}

/// A reference to a type or a text is one of these, or else `FIRST_LISTED` plus its number.
pub(super) mod reference {
    /// The void type, or the empty text.
    pub(crate) const NOTHING: u32 = 0;
    /// A scalar or a vector type follows, or a text that gets the next number.
    pub(crate) const SPELLED: u32 = 1;
    pub(crate) const FIRST_LISTED: u32 = 2;
}

/// A shape is one of these, or else `components * PER_COMPONENT + log2(bit size)`.
pub(super) mod shape {
    pub(crate) const NONE: u32 = 0;
    /// A mode and a type follow.
    pub(crate) const POINTER: u32 = 1;
    pub(crate) const PER_COMPONENT: u32 = 8;
}

as_numbers! {
    Tag, TypeTag, ConstantTag, Stage, Scope, Mode, BaseType, BuiltIn, Primitive, TessSpacing, DepthLayout, Linkage, Hint,
    ImageDim, ImageFormat, ImageAccess, DepthHint, MatrixUse, SamplerAddressing, Marker, Jump, AluOp, IntrinsicOp, TexOp,
    TexSrc, Kind, ResourceType
        => |value| value.number(), |number| Self::from_number(number.try_into().ok()?);
    FloatControls, StructFlags, Access, Qualifiers, AluFlags, TexFlags, Effects, Usage
        => |flags| flags.bits(), |number| Self::from_bits(number.try_into().ok()?);
    StageFlags => |flags| flags.bits(), |number| Self::from_bits(number);
}

/// Stores a record as its fields in order.
macro_rules! records {
    ($($ty:ident { $($field:ident),* })*) => {$(
        put_fields!($ty { $($field),* });

        impl Get for $ty {
            fn get(input: &mut Input<'_>) -> Result<Self> {
                Ok(Self { $($field: input.get()?),* })
            }
        }
    )*};
}

records! {
    VectorType { base, components, stride }
    ImageType { dim, texel, arrayed, multisampled, depth, format, access }
    CooperativeMatrixType { base, scope, rows, columns, usage }
    LiteralSampler { addressing, normalized, linear }
    TensorType { base, rank }
}

/// Stores a record as those of its fields that differ from the default, each after its key, and then a 0.
macro_rules! keyed_records {
    ($($ty:ident { $($key:literal $field:ident),* })*) => {$(
        impl Put for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                let (Self { $($field),* }, default) = (*self, Self::default());
                $(if $field != default.$field {
                    ($key as u32, $field).put(out);
                })*
                0_u32.put(out);
            }
        }

        impl Get for $ty {
            fn get(input: &mut Input<'_>) -> Result<Self> {
                let mut record = Self::default();
                loop {
                    match input.number()? {
                        0 => return Ok(record),
                        $($key => record.$field = input.get()?,)*
                        key => return Err(input.damaged(format_args!("{key} is no key of the {}", stringify!($ty)))),
                    }
                }
            }
        }
    )*};
}

keyed_records! {
    Decorations {
        1 set, 2 binding, 3 location, 4 offset, 5 input_attachment, 6 xfb_stride, 7 xfb_buffer, 8 stream, 9 component,
        10 blend_index, 11 alignment_log2, 12 built_in, 13 literal_sampler, 14 access, 15 qualifiers
    }
    Properties {
        1 flags, 2 workgroup_size, 3 workgroup_size_hint, 4 subgroup_size, 5 subgroups_per_workgroup, 6 input_primitive,
        7 output_primitive, 8 output_vertices, 9 output_primitives, 10 invocations, 11 tess_spacing, 12 depth_layout,
        13 stencil_front_layout, 14 stencil_back_layout, 15 float16_controls, 16 float32_controls, 17 float64_controls,
        18 pointer_bits, 19 shared_size, 20 scratch_size, 21 push_constant_size, 22 push_constant_start,
        23 task_payload_size, 24 ray_payload_size, 25 incoming_ray_payload_size, 26 callable_data_size,
        27 incoming_callable_data_size, 28 hit_attribute_size, 29 input_cull_start, 30 output_cull_start, 31 view_mask,
        32 hit_object_attribute_size
    }
}

/// Three numbers: its kind, and two arguments that are 0 where it has none.
impl Put for Operand {
    fn put(&self, out: &mut Vec<u8>) {
        let numbers: [u8; 3] = match *self {
            Self::Any => [0, 0, 0],
            Self::Pointer => [1, 0, 0],
            Self::Bits(bit_size, components) => [2, bit_size, components],
            Self::Number(components) => [3, components, 0],
            Self::Like(position) => [4, position, 0],
            Self::PointeeOf(position) => [5, position, 0],
            Self::Rest => [6, 0, 0],
        };
        numbers.put(out);
    }
}

impl Get for Operand {
    fn get(input: &mut Input<'_>) -> Result<Self> {
        Ok(match input.get::<[u8; 3]>()? {
            [0, ..] => Self::Any,
            [1, ..] => Self::Pointer,
            [2, bit_size, components] => Self::Bits(bit_size, components),
            [3, components, _] => Self::Number(components),
            [4, position, _] => Self::Like(position),
            [5, position, _] => Self::PointeeOf(position),
            [6, ..] => Self::Rest,
            [kind, ..] => return Err(input.unknown::<Self>(kind.into())),
        })
    }
}
