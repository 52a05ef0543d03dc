//! Reads the names of types, and shapes.

use nir::{
    ArrayType, BaseType, CooperativeMatrixType, DepthHint, ImageAccess, ImageDim, ImageFormat, ImageType,
    MatrixUse, Mode, Scope, Shader, Shape, Type, TypeKind, VectorType,
};

use super::Parsed;
use super::declarations::Symbols;
use super::scanner::Line;

/// Reads types and adds them to a shader.
pub struct Types<'a> {
    pub shader: &'a mut Shader,
    pub symbols: &'a Symbols,
}

impl Types<'_> {
    pub fn ty(&mut self, line: &mut Line<'_>) -> Parsed<Type> {
        let mut ty = if line.starts_with("(") {
            let (mode, pointee) = self.pointer(line)?;
            self.shader.add_type(TypeKind::Pointer(mode, pointee))
        } else {
            self.named_type(line)?
        };
        // `float[2][3]` is an array of 2 arrays of 3, so the last length is the innermost.
        for (length, stride) in array_suffixes(line)?.into_iter().rev() {
            ty = self.shader.add_type(TypeKind::Array(ArrayType::new(ty, length).with_stride(stride)));
        }
        Ok(ty)
    }

    /// Reads `(ssbo uint)*`.
    fn pointer(&mut self, line: &mut Line<'_>) -> Parsed<(Mode, Type)> {
        let target = self.pointer_target(line)?;
        line.expect("*")?;
        Ok(target)
    }

    /// Reads `(ssbo uint)`.
    pub fn pointer_target(&mut self, line: &mut Line<'_>) -> Parsed<(Mode, Type)> {
        line.expect("(")?;
        let target = (line.one_of("a mode", Mode::all())?, self.ty(line)?);
        line.expect(")")?;
        Ok(target)
    }

    /// Reads the shape of a parameter: `32x4` or `(ssbo uint)*`.
    pub fn shape(&mut self, line: &mut Line<'_>) -> Parsed<Shape> {
        if line.starts_with("(") {
            let (mode, pointee) = self.pointer(line)?;
            return Ok(Shape::pointer(mode, pointee));
        }
        line.eat_word_as(value_shape).ok_or_else(|| line.expected("a shape such as `32x4`"))
    }

    /// Reads any type but an array or a pointer that is spelled out.
    fn named_type(&mut self, line: &mut Line<'_>) -> Parsed<Type> {
        if let Some(ty) = line.attempt(|line| self.symbols.structs.get(&line.label().ok()?).copied()) {
            return Ok(ty);
        }
        if line.eat("<") {
            let number = line.integer()?;
            line.expect(">")?;
            let found = self.symbols.numbered_types.get(&number).copied();
            return found.ok_or_else(|| line.error(format!("the type <{number}> is not declared")));
        }
        if let Some(base) = line.eat_one_of(BaseType::all()) {
            return Ok(Type::scalar(base));
        }
        if line.eat_keyword("void") {
            return Ok(Type::VOID);
        }
        if let Some(ty) = self.vector_or_matrix(line)? {
            return Ok(ty);
        }
        let kind = opaque_type(self.shader, line)?;
        Ok(self.shader.add_type(kind))
    }

    fn vector_or_matrix(&mut self, line: &mut Line<'_>) -> Parsed<Option<Type>> {
        let vector = line.eat_word_as(|word| {
            let (prefix, components) = word.split_once("vec")?;
            Some(VectorType::new(base_with_prefix(self.shader, prefix)?, components.parse().ok()?))
        });
        if let Some(vector) = vector {
            return Ok(Some(match stride_suffix(line)? {
                0 => Type::vector(vector.base(), vector.components()),
                stride => self.shader.add_type(TypeKind::Vector(vector.with_stride(stride))),
            }));
        }
        let row_major = line.eat_keyword("row_major");
        let matrix = line.eat_word_as(|word| {
            let (prefix, size) = word.split_once("mat")?;
            let (columns, rows) = size.split_once('x').unwrap_or((size, size));
            Some((base_with_prefix(self.shader, prefix)?, rows.parse().ok()?, columns.parse().ok()?))
        });
        match matrix {
            Some((base, rows, columns)) => {
                Ok(Some(self.shader.add_matrix(base, rows, columns, stride_suffix(line)?, row_major)))
            }
            None if row_major => Err(line.expected("a matrix")),
            None => Ok(None),
        }
    }
}

/// The shape that `32` or `32x4` names.
pub fn value_shape(word: &str) -> Option<Shape> {
    let (bit_size, components) = word.split_once('x').unwrap_or((word, "1"));
    Some(Shape::new(bit_size.parse().ok()?, components.parse().ok()?))
}

/// Reads `[4](stride=16)[]` as lengths and strides.
fn array_suffixes(line: &mut Line<'_>) -> Parsed<Vec<(u32, u32)>> {
    let mut arrays = Vec::new();
    while line.eat("[") {
        let length = if line.starts_with("]") { 0 } else { line.integer()? };
        line.expect("]")?;
        arrays.push((length, stride_suffix(line)?));
    }
    Ok(arrays)
}

/// Reads `(stride=16)`, or gives 0 if there is none.
pub fn stride_suffix(line: &mut Line<'_>) -> Parsed<u32> {
    if !line.eat("(stride=") {
        return Ok(0);
    }
    let stride = line.integer()?;
    line.expect(")")?;
    Ok(stride)
}

/// The base type that GLSL marks with this prefix, such as `u` or `f16`. The printer's names of vectors tell.
fn base_with_prefix(shader: &Shader, prefix: &str) -> Option<BaseType> {
    let name = format!("{prefix}vec2");
    BaseType::all().find(|&base| shader.display_type(Type::vector(base, 2)).to_string() == name)
}

fn opaque_type(shader: &Shader, line: &mut Line<'_>) -> Parsed<TypeKind> {
    const PLAIN: [(&str, TypeKind); 4] = [
        ("sampler", TypeKind::Sampler),
        ("accelerationStructure", TypeKind::AccelerationStructure),
        ("rayQuery", TypeKind::RayQuery),
        ("hitObject", TypeKind::HitObject),
    ];
    if let Some(kind) = line.eat_word_as(|word| Some(PLAIN.iter().find(|(name, _)| *name == word)?.1)) {
        return Ok(kind);
    }
    if line.eat("descriptor<") {
        let mode = line.one_of("a mode", Mode::all())?;
        line.expect(">")?;
        return Ok(TypeKind::BufferDescriptor(mode));
    }
    if line.eat("tensor<") {
        let base = line.one_of("a scalar type", BaseType::all())?;
        line.expect(",")?;
        let rank = line.integer()?;
        line.expect(">")?;
        return Ok(TypeKind::Tensor(nir::TensorType::new(base, rank)));
    }
    if line.eat("coopmat<") {
        return cooperative_matrix(line).map(TypeKind::CooperativeMatrix);
    }
    line.attempt(|line| handle_type(shader, line)).ok_or_else(|| line.expected("a type"))
}

/// Reads `float, subgroup, 16, 16, a>`.
fn cooperative_matrix(line: &mut Line<'_>) -> Parsed<CooperativeMatrixType> {
    let base = line.one_of("a scalar type", BaseType::all())?;
    line.expect(",")?;
    let scope = line.one_of("a scope", Scope::all())?;
    line.expect(",")?;
    let rows = line.integer()?;
    line.expect(",")?;
    let columns = line.integer()?;
    line.expect(",")?;
    let usage = line.one_of("a matrix use", MatrixUse::all())?;
    line.expect(">")?;
    Ok(CooperativeMatrixType::new(base, scope, rows, columns, usage))
}

/// Reads a texture, an image or a combined sampler with its qualifiers: `read_only rgba8ui uimage2DArray`.
fn handle_type(shader: &Shader, line: &mut Line<'_>) -> Option<TypeKind> {
    type Kind = fn(ImageType) -> TypeKind;
    const NOUNS: [(&str, Kind); 3] =
        [("texture", TypeKind::Texture), ("image", TypeKind::Image), ("sampler", TypeKind::CombinedSampler)];

    let access = line.eat_one_of(ImageAccess::all());
    let format = line.eat_one_of(ImageFormat::all()).unwrap_or(ImageFormat::Unknown);
    let depth = line.eat_one_of(DepthHint::all()).unwrap_or(DepthHint::Color);
    let word = line.eat_word_as(Some)?.replace("subpassInput", "imageSubpass");
    let (word, depth) = word.strip_suffix("Shadow").map_or((&*word, depth), |word| (word, DepthHint::Depth));
    let ((prefix, rest), kind) =
        NOUNS.iter().find_map(|(noun, kind)| Some((word.split_once(noun)?, kind)))?;
    let texel = if prefix == "v" { None } else { Some(base_with_prefix(shader, prefix)?) };
    Some(kind(geometry(rest)?.with_texel(texel).with_access(access).with_format(format).with_depth(depth)))
}

/// The plain float image that `2D` or `CubeArray` names.
fn geometry(word: &str) -> Option<ImageType> {
    let (word, arrayed) = word.strip_suffix("Array").map_or((word, false), |word| (word, true));
    let (word, multisampled) = word.strip_suffix("MS").map_or((word, false), |word| (word, true));
    let dim = ImageDim::all().find(|dim| dim.name() == word)?;
    Some(ImageType::new(dim, Some(BaseType::Float32)).with_arrayed(arrayed).with_multisampled(multisampled))
}

/// Reads the image type that an instruction carries, given the shape of its handle.
///
/// It is a whole type, or only a geometry. The other properties are then those of the type that the handle points to,
/// or those of a plain float image if the handle is no deref.
pub fn image_of_access(shader: &Shader, line: &mut Line<'_>, handle: Shape) -> Parsed<ImageType> {
    let Some(stated) = line.eat_word_as(geometry) else {
        let whole = line.attempt(|line| handle_type(shader, line)?.image());
        return whole.ok_or_else(|| line.expected("an image's geometry or type"));
    };
    let declared = shader.type_kind(handle.pointee()).image().unwrap_or(stated);
    Ok(declared
        .with_dim(stated.dim())
        .with_arrayed(stated.arrayed())
        .with_multisampled(stated.multisampled()))
}
