//! Where the parts of a type lie in the interpreter's memory.
//!
//! This is [`nir::Layouts`], except that pointers, ray queries and cooperative matrices take room. They have no bytes in
//! the IR, but a variable that holds them must keep them somewhere. An aggregate that contains one is packed tightly.

use nir::{CooperativeMatrixType, Layouts, Mode, Shader, Type, TypeKind};

/// The bytes of a ray query or a hit object, in which a [`Driver`](crate::Driver) keeps its state.
const RAY_QUERY_SIZE: u64 = 256;
const POINTER_SIZE: u64 = 16;

pub(crate) struct Layout {
    plain: Layouts,
    /// By type index: the layout of each type that is or contains an opaque one.
    packed: Vec<Option<Packed>>,
    /// By type index: whether two parts share a byte, at any depth.
    overlaps: Vec<bool>,
    subgroup_size: u32,
}

#[derive(Default)]
struct Packed {
    size: u64,
    stride: u64,
    member_offsets: Vec<u64>,
}

impl Layout {
    pub fn new(shader: &Shader, subgroup_size: u32) -> Self {
        let mut layout =
            Self { plain: Layouts::new(shader), packed: Vec::new(), overlaps: Vec::new(), subgroup_size };
        // A type's parts have smaller indices than the type, so they are ready.
        for ty in (0..shader.type_bound()).map(Type::from_index) {
            let packed = layout.pack(shader, ty);
            layout.packed.push(packed);
            layout.overlaps.push(layout.find_overlap(shader, ty));
        }
        layout
    }

    fn pack(&self, shader: &Shader, ty: Type) -> Option<Packed> {
        let repeated = |stride: u64, count: u32| {
            Some(Packed { size: stride.saturating_mul(count.into()), stride, ..Packed::default() })
        };
        match shader.type_kind(ty) {
            TypeKind::Pointer(..) => repeated(POINTER_SIZE, 1),
            TypeKind::RayQuery | TypeKind::HitObject => repeated(RAY_QUERY_SIZE, 1),
            TypeKind::CooperativeMatrix(matrix) => {
                repeated(self.size(Type::scalar(matrix.base())), self.elements_per_invocation(matrix))
            }
            TypeKind::Array(array) => repeated(self.packed(array.element())?.size, array.length()),
            TypeKind::Struct(_) if shader.members(ty).any(|member| self.packed(member.ty()).is_some()) => {
                let mut packed = Packed::default();
                for member in shader.members(ty) {
                    packed.member_offsets.push(packed.size);
                    packed.size = packed.size.saturating_add(self.size(member.ty()));
                }
                Some(packed)
            }
            _ => None,
        }
    }

    fn find_overlap(&self, shader: &Shader, ty: Type) -> bool {
        match shader.type_kind(ty) {
            TypeKind::Array(array) => {
                self.overlaps(array.element())
                    || array.length() != 1 && self.stride(ty) < self.size(array.element())
            }
            TypeKind::Matrix(matrix) => {
                let in_a_line = if matrix.row_major() { matrix.columns() } else { matrix.rows() };
                let line = u64::from(in_a_line) * self.size(Type::scalar(matrix.base()));
                (1..line).contains(&matrix.stride().into())
            }
            TypeKind::Struct(_) => {
                let extent = |(at, member): (u32, &nir::Member)| {
                    let is_endless =
                        matches!(shader.type_kind(member.ty()), TypeKind::Array(it) if it.length() == 0);
                    (self.member_offset(ty, at), if is_endless { u64::MAX } else { self.size(member.ty()) })
                };
                let mut extents = Vec::from_iter((0..).zip(shader.members(ty)).map(extent));
                extents.retain(|&(_, size)| size != 0);
                extents.sort_unstable();
                extents.windows(2).any(|pair| pair[0].0.saturating_add(pair[0].1) > pair[1].0)
                    || shader.members(ty).any(|member| self.overlaps(member.ty()))
            }
            _ => false,
        }
    }

    /// Whether the offsets and strides of a type put two of its parts in the same byte.
    pub fn overlaps(&self, ty: Type) -> bool {
        self.overlaps.get(ty.index()) == Some(&true)
    }

    /// Whether a type is or contains one that has no bytes in the IR.
    pub fn is_opaque(&self, ty: Type) -> bool {
        self.packed(ty).is_some()
    }

    fn packed(&self, ty: Type) -> Option<&Packed> {
        self.packed.get(ty.index())?.as_ref()
    }

    pub fn size(&self, ty: Type) -> u64 {
        self.packed(ty).map_or(self.plain.size(ty), |packed| packed.size)
    }

    /// The distance between neighbours of this type, where no stride is given.
    pub fn padded_size(&self, ty: Type) -> u64 {
        self.packed(ty).map_or(self.plain.padded_size(ty), |packed| packed.size)
    }

    /// The distance between the elements, columns or components of this type.
    pub fn stride(&self, ty: Type) -> u64 {
        self.packed(ty).map_or(self.plain.stride(ty), |packed| packed.stride)
    }

    pub fn member_offset(&self, ty: Type, member: u32) -> u64 {
        let packed = self.packed(ty).and_then(|packed| packed.member_offsets.get(member as usize));
        packed.copied().unwrap_or(self.plain.member_offset(ty, member))
    }

    pub fn locations(&self, ty: Type) -> u32 {
        self.plain.locations(ty)
    }

    /// The alignment that an access of this type may assume, unless it states one.
    pub fn natural_alignment(&self, shader: &Shader, mode: Mode, ty: Type) -> u32 {
        // A kernel may point into a packed struct, and our own packing aligns nothing.
        let is_laid_out =
            matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::Global | Mode::PushConstant | Mode::Shared);
        if is_laid_out && shader.stage() != nir::Stage::Kernel { self.plain.alignment(ty) } else { 1 }
    }

    /// The matrix's elements are dealt out in row-major order: each invocation holds one run of this many.
    pub fn elements_per_invocation(&self, matrix: CooperativeMatrixType) -> u32 {
        matrix.rows().saturating_mul(matrix.columns()).div_ceil(self.subgroup_size)
    }
}
