//! Texture instructions: the roles of their sources, their flags, and [`Tex`], which holds one whole instruction.
//!
//! The operations themselves are the rows of `tex_table`.

use crate::{BaseType, ImageType, TexOp, Value};

numbered_enum! {
    /// The role of a texture instruction's source. Sources are in this order.
    pub enum TexSrc {
        /// A deref of a texture or a combined sampler, or what the driver lowered that to.
        Texture = 0 "texture_deref",
        /// A deref of a bare or a combined sampler, or what the driver lowered that to.
        Sampler = 1 "sampler_deref",
        /// The coordinates, then any array layer.
        Coord = 2 "coord",
        /// What the coordinates and the comparator are divided by.
        Projector = 3 "projector",
        /// The depth to compare with. It makes the operation a shadow one.
        Comparator = 4 "comparator",
        Bias = 5 "bias",
        Lod = 6 "lod",
        Ddx = 7 "ddx",
        Ddy = 8 "ddy",
        /// An offset in texels.
        Offset = 9 "offset",
        /// The x and y offsets of each of four gathered texels: eight components.
        GatherOffsets = 10 "gather_offsets",
        /// The sample or fragment to fetch.
        MsIndex = 11 "ms_index",
        MinLod = 12 "min_lod",
        /// The plane of a Y'CbCr image that is sampled, from 0 to 2. `lower-ycbcr` gives it as a constant.
        Plane = 13 "plane",
    }
}

/// The number of variants of [`TexSrc`].
const SOURCE_KINDS: usize = 14;
const _: () = assert!(TexSrc::from_number(SOURCE_KINDS as u32).is_none());

// The first attribute word of an instruction holds a bit for each source in its low half, and then these fields.
const RESULT_TYPE_SHIFT: u32 = 16;
const COMPONENT_SHIFT: u32 = 22;
const FLAGS_SHIFT: u32 = 24;
const RESULT_TYPE_MASK: u32 = (1 << (COMPONENT_SHIFT - RESULT_TYPE_SHIFT)) - 1;

flags! {
    /// The flags of a texture instruction.
    pub struct TexFlags(u8): u32 {
        /// The texture may differ between the invocations of a subgroup.
        const TEXTURE_NON_UNIFORM = 1;
        /// The sampler may differ between the invocations of a subgroup.
        const SAMPLER_NON_UNIFORM = 1 << 1;
        /// The result has one more component: a residency code.
        const SPARSE = 1 << 2;
        /// 16 bits of precision are enough.
        const RELAXED_PRECISION = 1 << 3;
        /// The texels are unlikely to be used again soon.
        const NON_TEMPORAL = 1 << 4;
    }
}

/// A texture operation, as [`Builder::tex`](crate::Builder::tex) takes it and
/// [`Body::as_tex`](crate::Body::as_tex) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tex {
    op: TexOp,
    image: ImageType,
    result_type: BaseType,
    flags: TexFlags,
    component: u8,
    present: u16,
    sources: [Value; SOURCE_KINDS],
}

/// The roles whose bits are set, in order.
#[inline]
pub(crate) fn roles_in(mut bits: u16) -> impl Iterator<Item = TexSrc> {
    std::iter::from_fn(move || {
        let role = TexSrc::from_number(bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(role)
    })
}

impl Tex {
    /// An operation without sources on an image of this type.
    pub const fn new(op: TexOp, image: ImageType, result_type: BaseType) -> Self {
        let sources = [Value(0); SOURCE_KINDS];
        Self { op, image, result_type, flags: TexFlags::empty(), component: 0, present: 0, sources }
    }

    /// The operation.
    pub const fn op(&self) -> TexOp {
        self.op
    }

    /// The texture's properties, which stay known after its deref is lowered.
    pub const fn image(&self) -> ImageType {
        self.image
    }

    /// How the result's components are to be read.
    pub const fn result_type(&self) -> BaseType {
        self.result_type
    }

    /// The flags.
    pub const fn flags(&self) -> TexFlags {
        self.flags
    }

    /// The component that a gather reads.
    pub const fn component(&self) -> u8 {
        self.component
    }

    /// The source with this role.
    pub const fn src(&self, role: TexSrc) -> Option<Value> {
        if self.present >> role.number() & 1 != 0 { Some(self.sources[role as usize]) } else { None }
    }

    /// All sources, with their roles.
    pub fn srcs(&self) -> impl Iterator<Item = (TexSrc, Value)> + '_ {
        roles_in(self.present).map(|role| (role, self.sources[role as usize]))
    }

    /// Whether the operation compares depth. Unless it gathers, its result then has one component.
    pub const fn is_shadow(&self) -> bool {
        self.src(TexSrc::Comparator).is_some()
    }

    /// Changes the operation.
    pub const fn set_op(&mut self, op: TexOp) {
        self.op = op;
    }

    /// Changes how the result's components are to be read.
    pub const fn set_result_type(&mut self, result_type: BaseType) {
        self.result_type = result_type;
    }

    /// Changes the flags.
    pub const fn set_flags(&mut self, flags: TexFlags) {
        self.flags = flags;
    }

    /// Changes the component that a gather reads, which is 0 to 3.
    pub const fn set_component(&mut self, component: u8) {
        self.component = component & 3;
    }

    /// Adds or changes a source.
    pub const fn set_src(&mut self, role: TexSrc, value: Value) {
        self.present |= 1 << role.number();
        self.sources[role as usize] = value;
    }

    /// Removes a source and returns it.
    pub const fn take_src(&mut self, role: TexSrc) -> Option<Value> {
        let source = self.src(role);
        self.present &= !(1 << role.number());
        self.sources[role as usize] = Value(0);
        source
    }

    /// A bit for the role of each source.
    pub(crate) const fn present(&self) -> u16 {
        self.present
    }

    /// Packs all but the op and the sources into the attribute words of an instruction.
    pub(crate) fn attributes(&self) -> [u32; 2] {
        let packed = u32::from(self.present)
            | self.result_type.number() << RESULT_TYPE_SHIFT
            | u32::from(self.component) << COMPONENT_SHIFT
            | self.flags.bits() << FLAGS_SHIFT;
        [packed, self.image.to_word()]
    }

    /// The inverse of [`attributes`](Self::attributes). Returns `None` for words that it cannot have given.
    pub(crate) fn decode(op: u16, values: impl Iterator<Item = Value>, attributes: &[u32]) -> Option<Self> {
        let &[packed, image] = attributes else { return None };
        let result_type = BaseType::from_number(packed >> RESULT_TYPE_SHIFT & RESULT_TYPE_MASK)?;
        let mut tex = Self::new(TexOp::from_number(op.into())?, ImageType::from_word(image)?, result_type);
        tex.set_component((packed >> COMPONENT_SHIFT) as u8);
        tex.set_flags(TexFlags::from_bits_truncate(packed >> FLAGS_SHIFT));
        for (role, value) in roles_in(packed as u16).zip(values) {
            tex.set_src(role, value);
        }
        Some(tex)
    }
}
