//! What a driver says of a sampler's Y'CbCr conversion. The numbers of the enums that Vulkan has too are Vulkan's.

numbered_enum! {
    /// The colour model that a conversion starts from, as `VkSamplerYcbcrModelConversion`.
    pub enum YcbcrModel {
        /// The components stay as they are.
        RgbIdentity = 0 "rgb",
        /// Only the range is expanded.
        YcbcrIdentity = 1 "ycbcr",
        Bt709 = 2 "bt709",
        Bt601 = 3 "bt601",
        Bt2020 = 4 "bt2020",
    }
}

numbered_enum! {
    /// The encoded values that stand for the whole range, as `VkSamplerYcbcrRange`.
    pub enum YcbcrRange {
        Full = 0 "full",
        /// At 8 bits, luma runs from 16 to 235 and chroma from 16 to 240.
        Narrow = 1 "narrow",
    }
}

numbered_enum! {
    /// Where the components of a format are. G is luma, B is Cb and R is Cr.
    pub enum YcbcrPlanes {
        /// One sample gives R, G, B and A. If the format is subsampled, the hardware reconstructs it.
        One = 1 "one-plane",
        /// Plane 0 has G in its first channel, and plane 1 has B and then R.
        Two = 2 "two-planes",
        /// The first channels of planes 0, 1 and 2 are G, B and R.
        Three = 3 "three-planes",
    }
}

numbered_enum! {
    /// The size of the chroma planes.
    pub enum ChromaSubsampling {
        /// That of the luma plane.
        None = 0 "444",
        /// Half its width.
        Horizontal = 1 "422",
        /// Half its width and half its height.
        Both = 2 "420",
    }
}

numbered_enum! {
    /// Where subsampled chroma lies along one axis, as `VkChromaLocation`.
    pub enum ChromaLocation {
        /// On the even luma samples.
        CositedEven = 0 "cosited",
        /// Halfway between an even luma sample and the next.
        Midpoint = 1 "midpoint",
    }
}

numbered_enum! {
    /// A filter, as `VkFilter`.
    pub enum ChromaFilter {
        Nearest = 0 "nearest",
        Linear = 1 "linear",
    }
}

numbered_enum! {
    /// What a component is taken from, as `VkComponentSwizzle`.
    pub enum ComponentSwizzle {
        /// The same component.
        Identity = 0 "i",
        Zero = 1 "0",
        One = 2 "1",
        R = 3 "r",
        G = 4 "g",
        B = 5 "b",
        A = 6 "a",
    }
}

record! {
    /// A `VkSamplerYcbcrConversion`, with what its format implies.
    pub struct YcbcrConversion {
        /// The colour model.
        model / with_model: YcbcrModel,
        /// The range of the encoded values.
        range / with_range: YcbcrRange,
        /// The bit depths of R, G and B after the swizzle. Each counts as at least 1 and at most 32.
        bits / with_bits: [u8; 3],
        /// Where R, G, B and A are taken from, before the range is expanded.
        swizzle / with_swizzle: [ComponentSwizzle; 4],
        /// The planes.
        planes / with_planes: YcbcrPlanes,
        /// The size of the planes after the first.
        subsampling / with_subsampling: ChromaSubsampling,
        /// The location of subsampled chroma along x and y.
        locations / with_locations: [ChromaLocation; 2],
        /// The filter for chroma. The driver's samplers for subsampled planes must have it.
        chroma_filter / with_chroma_filter: ChromaFilter,
        /// For explicit reconstruction, the sampler's own filter, which then blends the reconstructed texels. `None`
        /// makes reconstruction implicit.
        explicit_filter / with_explicit_filter: Option<ChromaFilter>,
    }
}

impl YcbcrConversion {
    /// A conversion of one plane with 8 bits in each component, no swizzle, and implicit, nearest reconstruction of
    /// chroma at the midpoints.
    pub const fn new(model: YcbcrModel, range: YcbcrRange) -> Self {
        Self {
            model,
            range,
            bits: [8; 3],
            swizzle: [ComponentSwizzle::Identity; 4],
            planes: YcbcrPlanes::One,
            subsampling: ChromaSubsampling::None,
            locations: [ChromaLocation::Midpoint; 2],
            chroma_filter: ChromaFilter::Nearest,
            explicit_filter: None,
        }
    }
}
