//! Where the parts of a type lie in memory.

use crate::{BaseType, Member, Shader, Stage, StructFlags, Type, TypeKind, VectorType};

/// The size and alignment of each of a shader's types, and the places of their parts, in bytes.
///
/// Explicit strides and offsets hold. Without them, each part follows the last at the alignment of its scalars,
/// or as in OpenCL C in a kernel. A Boolean takes 32 bits, and handles take no room. Sizes saturate.
///
/// A type that holds a Boolean, or a member without an offset, cannot be a buffer's. Its strides and offsets are dropped if
/// they leave a part too little room or misalign it. rust-gpu needs that, because it counts a Boolean as one byte.
///
/// It covers the types that the shader had when it was made, which takes time linear in their number.
#[derive(Clone, Debug)]
pub struct Layouts {
    /// Those of the declared types. Scalars and plain vectors are quicker to lay out when they are asked for.
    types: Vec<Layout>,
    is_kernel: bool,
    member_offsets: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    size: u64,
    alignment: u32,
    stride: u64,
    locations: u32,
    /// Where a struct's run of `member_offsets` starts.
    first_member: u32,
    /// Whether it holds a Boolean or a member without an offset, so that nothing outside the shader relies on its layout.
    is_internal: bool,
}

impl Layout {
    const EMPTY: Self =
        Self { size: 0, alignment: 1, stride: 0, locations: 0, first_member: 0, is_internal: false };

    fn scalar(base: BaseType) -> Self {
        let alignment = if base == BaseType::Bool { 4 } else { u32::from(base.bit_size() / 8) };
        Self {
            size: alignment.into(),
            alignment,
            locations: 1,
            is_internal: base == BaseType::Bool,
            ..Self::EMPTY
        }
    }

    /// A run of `count` of these, at a stride that is natural if it is 0.
    fn repeated(self, count: u32, stride: u32) -> Self {
        let fits = u64::from(stride) >= self.size && stride.is_multiple_of(self.alignment);
        let is_natural = stride == 0 || self.is_internal && !fits;
        let stride = if is_natural { align_up(self.size, self.alignment) } else { stride.into() };
        let size = match count.checked_sub(1) {
            Some(last) => stride.saturating_mul(last.into()).saturating_add(self.size),
            None => 0,
        };
        Self { size, stride, locations: self.locations.saturating_mul(count), ..self }
    }
}

fn align_up(size: u64, alignment: u32) -> u64 {
    size.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX)
}

impl Layouts {
    /// Lays out all types of a shader.
    pub fn new(shader: &Shader) -> Self {
        let (declared, is_kernel) = (shader.declared_types(), shader.stage() == Stage::Kernel);
        let mut layouts =
            Self { types: Vec::with_capacity(declared.len()), is_kernel, member_offsets: Vec::new() };
        for ty in declared {
            let layout = layouts.lay_out(shader, ty);
            layouts.types.push(layout);
        }
        layouts
    }

    /// The bytes from the start of a value to the end of its last part. A runtime array has none.
    pub fn size(&self, ty: Type) -> u64 {
        self.get(ty).size
    }

    /// The power of two that the address of a value should be a multiple of.
    pub fn alignment(&self, ty: Type) -> u32 {
        self.get(ty).alignment
    }

    /// The size, rounded up to the alignment: the distance between neighbours in an array without a stride.
    pub fn padded_size(&self, ty: Type) -> u64 {
        align_up(self.size(ty), self.alignment(ty))
    }

    /// The bytes from one element, column or component of this type to the next.
    pub fn stride(&self, ty: Type) -> u64 {
        self.get(ty).stride
    }

    /// The number of locations that an input or output of this type takes.
    pub fn locations(&self, ty: Type) -> u32 {
        self.get(ty).locations
    }

    /// The offset of a member that a struct has.
    pub fn member_offset(&self, ty: Type, member: u32) -> u64 {
        self.member_offsets.get(self.get(ty).first_member as usize + member as usize).copied().unwrap_or(0)
    }

    fn get(&self, ty: Type) -> Layout {
        match ty.as_plain() {
            Some((base, 1)) => Layout::scalar(base),
            Some((base, components)) => self.vector(VectorType::new(base, components)),
            None => ty.declared_index().and_then(|at| self.types.get(at)).copied().unwrap_or(Layout::EMPTY),
        }
    }

    fn vector(&self, vector: VectorType) -> Layout {
        let (scalar, components) = (Layout::scalar(vector.base()), u32::from(vector.components()));
        if self.is_kernel {
            let packed = scalar.repeated(components.next_power_of_two(), 0);
            return Layout { alignment: packed.size as u32, ..packed };
        }
        let locations = (scalar.alignment.max(4) * components).div_ceil(16);
        Layout { locations, ..scalar.repeated(components, vector.stride()) }
    }

    fn lay_out(&mut self, shader: &Shader, ty: Type) -> Layout {
        match shader.type_kind(ty) {
            TypeKind::Vector(vector) => self.vector(vector),
            TypeKind::Matrix(matrix) => {
                let column_stride = if matrix.row_major() && matrix.stride() != 0 {
                    Layout::scalar(matrix.base()).alignment
                } else {
                    matrix.stride()
                };
                self.get(matrix.column()).repeated(matrix.columns().into(), column_stride)
            }
            TypeKind::Array(array) => self.get(array.element()).repeated(array.length(), array.stride()),
            TypeKind::Struct(structure) => self.lay_out_struct(shader, ty, structure.flags()),
            _ => Layout::EMPTY,
        }
    }

    fn lay_out_struct(&mut self, shader: &Shader, ty: Type, flags: StructFlags) -> Layout {
        let whole = self.place_members(shader, ty, flags, |member| member.decorations().offset());
        let offsets = &self.member_offsets[whole.first_member as usize..];
        let is_misaligned = |(member, offset): (&Member, &u64)| {
            !flags.contains(StructFlags::PACKED) && !offset.is_multiple_of(self.alignment(member.ty()).into())
        };
        if whole.is_internal
            && shader.members(ty).any(|member| member.decorations().offset().is_some())
            && (shader.members(ty).zip(offsets).any(is_misaligned)
                || self.members_overlap(shader, ty, offsets))
        {
            self.member_offsets.truncate(whole.first_member as usize);
            return self.place_members(shader, ty, flags, |_| None);
        }
        whole
    }

    /// Whether two members of a struct, elements of an array or columns of a matrix share a byte.
    pub(crate) fn parts_overlap(&self, shader: &Shader, ty: Type) -> bool {
        match shader.type_kind(ty) {
            TypeKind::Struct(_) => {
                self.members_overlap(shader, ty, &self.member_offsets[self.get(ty).first_member as usize..])
            }
            TypeKind::Array(array) => array.length() != 1 && self.stride(ty) < self.size(array.element()),
            TypeKind::Matrix(matrix) => {
                let scalars = u64::from(matrix.rows()) * u64::from(matrix.columns());
                self.size(ty) < scalars * Layout::scalar(matrix.base()).size
            }
            _ => false,
        }
    }

    fn members_overlap(&self, shader: &Shader, ty: Type, offsets: &[u64]) -> bool {
        let sizes = shader.members(ty).map(|member| self.size(member.ty()));
        let mut extents: Vec<_> = offsets.iter().zip(sizes).filter(|&(_, size)| size != 0).collect();
        extents.sort_unstable();
        extents.windows(2).any(|pair| pair[0].0.saturating_add(pair[0].1) > *pair[1].0)
    }

    /// Puts each member at the offset that is `given` for it, or else after the member before it.
    fn place_members(
        &mut self,
        shader: &Shader,
        ty: Type,
        flags: StructFlags,
        given: impl Fn(&Member) -> Option<u32>,
    ) -> Layout {
        let mut whole = Layout { first_member: self.member_offsets.len() as u32, ..Layout::EMPTY };
        let mut next = 0;
        for member in shader.members(ty) {
            let part = self.get(member.ty());
            let alignment = if flags.contains(StructFlags::PACKED) { 1 } else { part.alignment };
            let offset = given(member).map_or(align_up(next, alignment), u64::from);
            self.member_offsets.push(offset);
            next = offset.saturating_add(align_up(part.size, part.alignment));
            whole.size = whole.size.max(offset.saturating_add(part.size));
            whole.locations = whole.locations.saturating_add(part.locations);
            whole.is_internal |= part.is_internal || given(member).is_none();
            whole.alignment = whole.alignment.max(alignment);
        }
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ArrayType, Name};

    /// `struct { bool; double; vec3[2]; uint8_t; }`
    fn mixed_struct(stage: Stage, flags: StructFlags) -> ([u64; 4], u64, u32) {
        let mut shader = Shader::new(stage);
        let array = shader.add_type(TypeKind::Array(ArrayType::new(Type::vector(BaseType::Float32, 3), 2)));
        let members = [Type::BOOL, Type::scalar(BaseType::Float64), array, Type::scalar(BaseType::Uint8)];
        let ty = shader.add_struct(Name::NONE, flags, members.map(Member::new));
        let layouts = Layouts::new(&shader);
        ([0, 1, 2, 3].map(|at| layouts.member_offset(ty, at)), layouts.padded_size(ty), layouts.alignment(ty))
    }

    #[test]
    fn natural_layouts() {
        assert_eq!(mixed_struct(Stage::Compute, StructFlags::empty()), ([0, 8, 16, 40], 48, 8));
        assert_eq!(mixed_struct(Stage::Kernel, StructFlags::empty()), ([0, 8, 16, 48], 64, 16));
        assert_eq!(mixed_struct(Stage::Kernel, StructFlags::PACKED), ([0, 4, 12, 44], 45, 1));
    }

    #[test]
    fn a_row_major_matrix_steps_by_one_element_per_column() {
        let mut shader = Shader::new(Stage::Compute);
        let matrix = shader.add_matrix(BaseType::Float32, 2, 3, 16, true);
        let column = shader.part_type(matrix, 0).unwrap();
        let layouts = Layouts::new(&shader);
        assert_eq!((layouts.stride(matrix), layouts.stride(column), layouts.size(matrix)), (4, 16, 28));
    }
}
