//! The properties that textures, storage images and combined samplers share.

use super::BaseType;

numbered_enum! {
    /// An image's dimensionality. The numbers are Khronos's.
    pub enum ImageDim {
        D1 = 0 "1D",
        D2 = 1 "2D",
        D3 = 2 "3D",
        Cube = 3 "Cube",
        Rect = 4 "2DRect",
        Buffer = 5 "Buffer",
        /// An input attachment.
        Subpass = 6 "Subpass",
        /// A colour attachment in tile memory.
        Tile = 4173 "Tile",
    }
}

impl ImageDim {
    /// The number of coordinates that pick a sample position, without any array layer.
    pub const fn coordinates(self) -> u8 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::Rect | Self::Subpass | Self::Tile => 2,
            Self::D3 | Self::Cube => 3,
        }
    }
}

numbered_enum! {
    /// What an image's type says of depth. It is a hint: the operation decides whether to compare.
    pub enum DepthHint {
        Color = 0 "color",
        Depth = 1 "depth",
        Unknown = 2 "maybe_depth",
    }
}

numbered_enum! {
    /// What a kernel may do with an image.
    pub enum ImageAccess {
        ReadOnly = 0 "read_only",
        WriteOnly = 1 "write_only",
        ReadWrite = 2 "read_write",
    }
}

numbered_enum! {
    /// The texel format that an image declares. The numbers are Khronos's.
    pub enum ImageFormat {
        Unknown = 0 "unknown",
        Rgba32f = 1 "rgba32f",
        Rgba16f = 2 "rgba16f",
        R32f = 3 "r32f",
        Rgba8 = 4 "rgba8",
        Rgba8Snorm = 5 "rgba8_snorm",
        Rg32f = 6 "rg32f",
        Rg16f = 7 "rg16f",
        R11fG11fB10f = 8 "r11f_g11f_b10f",
        R16f = 9 "r16f",
        Rgba16 = 10 "rgba16",
        Rgb10A2 = 11 "rgb10_a2",
        Rg16 = 12 "rg16",
        Rg8 = 13 "rg8",
        R16 = 14 "r16",
        R8 = 15 "r8",
        Rgba16Snorm = 16 "rgba16_snorm",
        Rg16Snorm = 17 "rg16_snorm",
        Rg8Snorm = 18 "rg8_snorm",
        R16Snorm = 19 "r16_snorm",
        R8Snorm = 20 "r8_snorm",
        Rgba32i = 21 "rgba32i",
        Rgba16i = 22 "rgba16i",
        Rgba8i = 23 "rgba8i",
        R32i = 24 "r32i",
        Rg32i = 25 "rg32i",
        Rg16i = 26 "rg16i",
        Rg8i = 27 "rg8i",
        R16i = 28 "r16i",
        R8i = 29 "r8i",
        Rgba32ui = 30 "rgba32ui",
        Rgba16ui = 31 "rgba16ui",
        Rgba8ui = 32 "rgba8ui",
        R32ui = 33 "r32ui",
        Rgb10A2ui = 34 "rgb10_a2ui",
        Rg32ui = 35 "rg32ui",
        Rg16ui = 36 "rg16ui",
        Rg8ui = 37 "rg8ui",
        R16ui = 38 "r16ui",
        R8ui = 39 "r8ui",
        R64ui = 40 "r64ui",
        R64i = 41 "r64i",
    }
}

record! {
    /// The properties of an image. Two handle types are equal only if all of these are.
    pub struct ImageType {
        /// The dimensionality.
        dim / with_dim: ImageDim,
        /// The type of a texel's components. A kernel's images leave it to each access.
        texel / with_texel: Option<BaseType>,
        /// Whether the image has array layers.
        arrayed / with_arrayed: bool,
        /// Whether a texel has several samples.
        multisampled / with_multisampled: bool,
        /// Whether the image is said to hold depth.
        depth / with_depth: DepthHint,
        /// The declared texel format.
        format / with_format: ImageFormat,
        /// The access qualifier, which only kernels give.
        access / with_access: Option<ImageAccess>,
    }
}

impl ImageType {
    /// A single-sampled colour image without layers or a declared format.
    pub const fn new(dim: ImageDim, texel: Option<BaseType>) -> Self {
        let (depth, format) = (DepthHint::Color, ImageFormat::Unknown);
        Self { dim, texel, arrayed: false, multisampled: false, depth, format, access: None }
    }

    /// The number of coordinates of a sample, with the array layer.
    pub const fn coordinates(&self) -> u8 {
        self.dim.coordinates() + self.arrayed as u8
    }

    /// The number of integers that pick a texel of a storage image. A cube's face and layer share one.
    pub const fn texel_coordinates(&self) -> u8 {
        if matches!(self.dim, ImageDim::Cube) { 3 } else { self.coordinates() }
    }

    /// The number of components of a size query's result.
    pub const fn size_components(&self) -> u8 {
        self.coordinates() - matches!(self.dim, ImageDim::Cube) as u8
    }

    pub(crate) fn to_word(self) -> u32 {
        self.dim.number()
            | self.texel.map_or(0, BaseType::number) << 13
            | u32::from(self.arrayed) << 18
            | u32::from(self.multisampled) << 19
            | self.depth.number() << 20
            | self.access.map_or(3, ImageAccess::number) << 22
            | self.format.number() << 24
    }

    pub(crate) fn from_word(word: u32) -> Option<Self> {
        Some(Self {
            dim: ImageDim::from_number(word & 0x1fff)?,
            texel: BaseType::from_number(word >> 13 & 31),
            arrayed: word >> 18 & 1 != 0,
            multisampled: word >> 19 & 1 != 0,
            depth: DepthHint::from_number(word >> 20 & 3)?,
            access: ImageAccess::from_number(word >> 22 & 3),
            format: ImageFormat::from_number(word >> 24)?,
        })
    }
}

numbered_enum! {
    /// What a kernel's sampler does with coordinates outside the image. The numbers are Khronos's.
    pub enum SamplerAddressing {
        /// The kernel promises that there are none.
        None = 0 "none",
        ClampToEdge = 1 "clamp_to_edge",
        /// They give the border colour.
        Clamp = 2 "clamp",
        Repeat = 3 "repeat",
        RepeatMirrored = 4 "repeat_mirrored",
    }
}

record! {
    /// A sampler whose state a kernel spells out.
    pub struct LiteralSampler {
        /// What happens outside the image.
        addressing: SamplerAddressing,
        /// Whether coordinates run from 0 to 1, and do not count texels.
        normalized: bool,
        /// Whether it blends the nearest texels.
        linear: bool,
    }
}

impl LiteralSampler {
    /// A sampler with this [`addressing`](Self::addressing), with [`normalized`](Self::normalized) coordinates or
    /// not, and with [`linear`](Self::linear) or nearest filtering.
    pub const fn new(addressing: SamplerAddressing, normalized: bool, linear: bool) -> Self {
        Self { addressing, normalized, linear }
    }
}

impl std::fmt::Display for LiteralSampler {
    /// Writes `repeat|normalized|linear`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (scale, filter) = (
            if self.normalized { "|normalized" } else { "" },
            if self.linear { "linear" } else { "nearest" },
        );
        write!(f, "{}{scale}|{filter}", self.addressing)
    }
}
