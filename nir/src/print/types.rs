//! Prints the names of types, much as GLSL spells them. Distinct types have distinct names.

use std::fmt::{self, Display, Formatter};

use super::names::label;
use super::{Printer, show};
use crate::{BaseType, DepthHint, ImageDim, ImageFormat, ImageType, Operand, Shader, Shape, Type, TypeKind};

/// A name spells out this many levels of arrays and pointers. What lies deeper is named by its number.
pub(super) const SPELLED_LEVELS: usize = 6;

impl Shader {
    /// A type's name, much as in GLSL: `vec4`, `float[4]`, `rgba32f image2D`. A struct's name ends in a number,
    /// which comes from its handle. The printed shader numbers its types in the order of their use instead.
    pub fn display_type(&self, ty: Type) -> impl Display + '_ {
        let number = |ty: Type| ty.declared_index().unwrap_or(0);
        show(move |f| Spelling { shader: self, number: &number }.write_type(f, ty, SPELLED_LEVELS))
    }

    /// A type as the printed shader names it. Showing it takes a walk over the shader, so this is for errors.
    pub(crate) fn quote_type(&self, ty: Type) -> impl Display + '_ {
        show(move |f| Printer::new(self).type_name(ty).fmt(f))
    }

    /// The same for a shape.
    pub(crate) fn quote_shape(&self, shape: Shape) -> impl Display + '_ {
        show(move |f| Printer::new(self).shape_name(shape).fmt(f))
    }
}

/// What an array or a pointer holds.
pub(super) fn wrapped(shader: &Shader, ty: Type) -> Option<Type> {
    match shader.type_kind(ty) {
        TypeKind::Array(array) => Some(array.element),
        TypeKind::Pointer(_, pointee) => Some(pointee),
        _ => None,
    }
}

impl Printer<'_> {
    /// The number by which the text names a declared type. One that is not in use gets a number above all others.
    pub(super) fn type_number(&self, ty: Type) -> usize {
        let unlisted = self.order.types.len() + ty.declared_index().unwrap_or(0);
        self.order.type_number(ty).map_or(unlisted, |number| number as usize)
    }

    pub(super) fn type_name(&self, ty: Type) -> impl Display {
        let number = |ty| self.type_number(ty);
        show(move |f| Spelling { shader: self.shader, number: &number }.write_type(f, ty, SPELLED_LEVELS))
    }

    /// A shape, with the type that a pointer points to.
    pub(super) fn shape_name(&self, shape: Shape) -> impl Display {
        show(move |f| match shape.mode() {
            Some(mode) => write!(f, "({mode} {})*", self.type_name(shape.pointee())),
            None => write!(f, "{shape}"),
        })
    }
}

/// A shader, and the numbers of its declared types.
#[derive(Clone, Copy)]
struct Spelling<'a> {
    shader: &'a Shader,
    number: &'a dyn Fn(Type) -> usize,
}

impl Spelling<'_> {
    /// Writes a type with at most `levels` levels of arrays and pointers, which also bounds the recursion.
    fn write_type(self, f: &mut Formatter<'_>, ty: Type, levels: usize) -> fmt::Result {
        match self.shader.type_kind(ty) {
            TypeKind::Array(_) | TypeKind::Pointer(..) if levels == 0 => write!(f, "<{}>", (self.number)(ty)),
            TypeKind::Array(_) => self.write_arrays(f, ty, levels),
            TypeKind::Pointer(mode, pointee) => {
                write!(f, "({mode} {})*", show(|f| self.write_type(f, pointee, levels - 1)))
            }
            TypeKind::Void => f.write_str("void"),
            TypeKind::Scalar(base) => write!(f, "{base}"),
            TypeKind::Vector(vector) => {
                write!(f, "{}vec{}{}", prefix(vector.base), vector.components, stride(vector.stride))
            }
            TypeKind::Matrix(matrix) => {
                let order = if matrix.row_major { "row_major " } else { "" };
                write!(f, "{order}{}mat{}", prefix(matrix.base), matrix.columns)?;
                if matrix.rows != matrix.columns {
                    write!(f, "x{}", matrix.rows)?;
                }
                write!(f, "{}", stride(matrix.stride))
            }
            TypeKind::Struct(structure) => {
                write!(f, "{}", label(self.shader, structure.name, Some((self.number)(ty))))
            }
            TypeKind::Texture(image) => write_image(f, "texture", image),
            TypeKind::Image(image) => write_image(f, "image", image),
            TypeKind::CombinedSampler(image) => write_image(f, "sampler", image),
            TypeKind::Sampler => f.write_str("sampler"),
            TypeKind::AccelerationStructure => f.write_str("accelerationStructure"),
            TypeKind::RayQuery => f.write_str("rayQuery"),
            TypeKind::HitObject => f.write_str("hitObject"),
            TypeKind::Tensor(tensor) => write!(f, "tensor<{}, {}>", tensor.base, tensor.rank),
            TypeKind::CooperativeMatrix(matrix) => {
                let (rows, columns) = (matrix.rows, matrix.columns);
                write!(f, "coopmat<{}, {}, {rows}, {columns}, {}>", matrix.base, matrix.scope, matrix.usage)
            }
            TypeKind::BufferDescriptor(mode) => write!(f, "descriptor<{mode}>"),
        }
    }

    /// Writes the innermost element, then the lengths from the outside in, as C does.
    fn write_arrays(self, f: &mut Formatter<'_>, ty: Type, levels: usize) -> fmt::Result {
        let as_array = |ty| match self.shader.type_kind(ty) {
            TypeKind::Array(array) => Some(array),
            _ => None,
        };
        let arrays = std::iter::successors(as_array(ty), |array| as_array(array.element)).take(levels);
        let (depth, element) = arrays.clone().fold((0, ty), |(depth, _), array| (depth + 1, array.element));
        self.write_type(f, element, levels - depth)?;
        for array in arrays {
            match array.length {
                0 => write!(f, "[]{}", stride(array.stride))?,
                length => write!(f, "[{length}]{}", stride(array.stride))?,
            }
        }
        Ok(())
    }
}

fn stride(bytes: u32) -> impl Display {
    show(move |f| if bytes == 0 { Ok(()) } else { write!(f, "(stride={bytes})") })
}

/// What GLSL puts before `vec`, `mat` or `sampler`.
const fn prefix(base: BaseType) -> &'static str {
    const BY_NUMBER: [&str; 16] =
        ["", "b", "i8", "i16", "i", "i64", "u8", "u16", "u", "u64", "f16", "", "d", "bf16", "fe4m3", "fe5m2"];
    BY_NUMBER[base as usize]
}

/// The image type that an instruction carries, given the shape of its handle.
///
/// Usually the geometry is enough, such as `2D`: the rest is that of the type that the handle points to, or that of a plain
/// float image if the handle is no deref. Where the rest differs, the whole type is written as a `noun`.
pub(super) fn accessed_image(shader: &Shader, noun: &str, image: ImageType, handle: Shape) -> impl Display {
    let plain = ImageType::new(image.dim, Some(BaseType::Float32));
    let declared = shader.type_kind(handle.pointee()).image().unwrap_or(plain);
    let implied =
        declared.with_dim(image.dim).with_arrayed(image.arrayed).with_multisampled(image.multisampled);
    show(move |f| if image == implied { write!(f, "{image}") } else { write_image(f, noun, image) })
}

/// Writes an image type as a `noun`, which is `texture`, `image` or `sampler`. The prefix `v` means no texel type.
fn write_image(f: &mut Formatter<'_>, noun: &str, image: ImageType) -> fmt::Result {
    if let Some(access) = image.access {
        write!(f, "{access} ")?;
    }
    if image.format != ImageFormat::Unknown {
        write!(f, "{} ", image.format)?;
    }
    let is_shadow = noun == "sampler" && image.depth == DepthHint::Depth;
    if image.depth != DepthHint::Color && !is_shadow {
        write!(f, "{} ", image.depth)?;
    }
    f.write_str(image.texel.map_or("v", prefix))?;
    match (noun, image.dim) {
        ("image", ImageDim::Subpass) => write!(f, "subpassInput{}", layering(image)),
        _ => write!(f, "{noun}{image}{}", if is_shadow { "Shadow" } else { "" }),
    }
}

const fn layering(image: ImageType) -> &'static str {
    match (image.multisampled, image.arrayed) {
        (false, false) => "",
        (false, true) => "Array",
        (true, false) => "MS",
        (true, true) => "MSArray",
    }
}

impl Display for ImageType {
    /// Writes the geometry alone: `2D`, `CubeArray`, `2DMS`.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dim, layering(*self))
    }
}

impl Display for Operand {
    /// Describes the shapes in words.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Any => f.write_str("any value"),
            Self::Rest => f.write_str("any further values"),
            Self::Pointer => f.write_str("a deref"),
            Self::Bits(0, 0) => f.write_str("a scalar or vector"),
            Self::Bits(0, components) => write!(f, "Nx{components}"),
            Self::Bits(bit_size, 0) => write!(f, "{bit_size}xN"),
            Self::Bits(bit_size, components) => write!(f, "{}", Shape::new(bit_size, components)),
            Self::Number(0) => f.write_str("a numeric scalar or vector"),
            Self::Number(1) => f.write_str("a numeric scalar"),
            Self::Number(components) => write!(f, "a numeric vector of {components}"),
            Self::Like(position) => write!(f, "like source {position}"),
            Self::PointeeOf(position) => write!(f, "what source {position} points to"),
        }
    }
}
