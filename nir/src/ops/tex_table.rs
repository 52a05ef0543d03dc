//! The table of texture operations. A row says what kind of op it is, and all that the validator checks of it.

use Components::{Fixed, Size, Texel};
use Images::{Any, Mipmapped, Multisampled, SingleSampled};
use Level::{Explicit, Implicit};
use TexFamily::{Fetch, Gather, Query, Sample};

use crate::TexSrc::{self, *};
use crate::{ImageDim, ImageType, Tex};

enum_table! {
    /// What a texture instruction does.
    pub enum TexOp {
        /// Samples at the level that the coordinate's derivatives give.
        Tex = 0 "tex" => (Sample, Implicit, Mipmapped, Texel,
            &[Sampler, Coord], &[Projector, Comparator, Offset, MinLod, Plane]),
        /// Like `tex`, with a bias.
        Txb = 1 "txb" => (Sample, Implicit, Mipmapped, Texel,
            &[Sampler, Coord, Bias], &[Projector, Comparator, Offset, MinLod, Plane]),
        /// Samples at an explicit level.
        Txl = 2 "txl" => (Sample, Explicit, Mipmapped, Texel,
            &[Sampler, Coord, Lod], &[Projector, Comparator, Offset, Plane]),
        /// Samples with explicit derivatives.
        Txd = 3 "txd" => (Sample, Explicit, Mipmapped, Texel,
            &[Sampler, Coord, Ddx, Ddy], &[Projector, Comparator, Offset, MinLod, Plane]),
        /// Fetches one texel by integer coordinates.
        Txf = 4 "txf" => (Fetch, Explicit, SingleSampled, Texel, &[Coord], &[Lod, Offset]),
        /// Fetches one sample of a multisampled texel.
        TxfMs = 5 "txf_ms" => (Fetch, Explicit, Multisampled, Texel, &[Coord, MsIndex], &[Offset]),
        /// Gives the size of a level.
        Txs = 6 "txs" => (Query, Explicit, Any, Size, &[], &[Lod]),
        /// Gives the level that would be accessed and the computed level of detail.
        Lod = 7 "lod" => (Query, Implicit, Mipmapped, Fixed(2), &[Sampler, Coord], &[]),
        /// Gathers one component of four texels.
        Tg4 = 8 "tg4" => (Gather, Explicit, Mipmapped, Fixed(4),
            &[Sampler, Coord], &[Comparator, Offset, GatherOffsets, Bias, Lod, MinLod]),
        /// Gives the number of levels.
        QueryLevels = 9 "query_levels" => (Query, Explicit, Mipmapped, Fixed(1), &[], &[]),
        /// Gives the number of samples.
        TextureSamples = 10 "texture_samples" => (Query, Explicit, Multisampled, Fixed(1), &[], &[]),
        /// Fetches one fragment of a compressed multisampled texel.
        FragmentFetch = 11 "fragment_fetch" => (Fetch, Explicit, Multisampled, Texel, &[Coord, MsIndex], &[]),
        /// Fetches the map from samples to fragments.
        FragmentMaskFetch = 12 "fragment_mask_fetch" => (Fetch, Explicit, Multisampled, Fixed(1), &[Coord], &[]),
        /// Like `txs`, but counts six layers for each cube of an array.
        FaceSize = 13 "face_size" => (Query, Explicit, Any, Size, &[], &[Lod]),
        /// Gives the sampler's `VkCompareOp`, and then 1 if the texture's depth is unsigned normalized, or else 0.
        CompareState = 14 "compare_state" => (Query, Explicit, Mipmapped, Fixed(2), &[Sampler], &[]),
        /// Gives the bias that the sampler adds to each level of detail.
        SamplerBias = 15 "sampler_bias" => (Query, Explicit, Mipmapped, Fixed(1), &[Sampler], &[]),
    }

    struct Row {
        family: TexFamily,
        level: Level,
        images: Images,
        result: Components,
        /// The sources that it must have besides the texture.
        required: &'static [TexSrc],
        /// The further sources that it may have.
        optional: &'static [TexSrc],
    }
}

numbered_enum! {
    /// The kind of a texture operation, as [`TexOp::family`] gives it.
    ///
    /// An op never changes its family. A later release may add families, and ops to any family.
    pub enum TexFamily {
        /// Filters texels with a sampler.
        Sample = 0 "sample",
        /// Gives the texels that a sampler would filter.
        Gather = 1 "gather",
        /// Reads at integer coordinates, without a sampler.
        Fetch = 2 "fetch",
        /// Gives a property of the texture or the sampler, and reads no texel.
        Query = 3 "query",
    }
}

/// How an op finds its level of detail.
enum Level {
    /// From the derivatives of the coordinate, which it takes across the quad.
    Implicit,
    /// From its sources, or it needs none.
    Explicit,
}

/// The images that an op works on.
enum Images {
    Any,
    /// Those that can have mip levels: neither multisampled images nor texel buffers.
    Mipmapped,
    SingleSampled,
    Multisampled,
}

/// The number of components in an op's result.
enum Components {
    /// Four, or one if the instruction compares depth.
    Texel,
    /// One for each dimension of the image, and one for the layers of an array.
    Size,
    Fixed(u8),
}

impl TexOp {
    /// A bias turns even a gather into an implicit-level operation.
    pub(crate) const fn has_implicit_derivatives(self, has_bias: bool) -> bool {
        matches!(self.row().level, Implicit) || has_bias
    }

    /// The kind of operation.
    pub const fn family(self) -> TexFamily {
        self.row().family
    }

    /// Whether the op takes a sampler.
    pub const fn needs_sampler(self) -> bool {
        // Sources are listed in the order of their roles, so a sampler is first.
        matches!(self.row().required, [Sampler, ..])
    }

    /// The sources that the op must have besides the texture.
    pub(crate) const fn required_sources(self) -> &'static [TexSrc] {
        self.row().required
    }

    /// The further sources that the op may have.
    pub(crate) const fn optional_sources(self) -> &'static [TexSrc] {
        self.row().optional
    }

    /// Whether the op is defined for images of this type.
    pub(crate) fn works_on(self, image: ImageType) -> bool {
        match self.row().images {
            Any => true,
            Mipmapped => !image.multisampled() && image.dim() != ImageDim::Buffer,
            SingleSampled => !image.multisampled(),
            Multisampled => image.multisampled(),
        }
    }
}

impl Tex {
    /// Whether the operation reads the coordinates of neighbouring invocations.
    pub const fn has_implicit_derivatives(&self) -> bool {
        self.op().has_implicit_derivatives(self.src(Bias).is_some())
    }

    /// Whether this is a gather that has no source for its level.
    pub(crate) fn gathers_from_base_level(&self) -> bool {
        self.op() == TexOp::Tg4 && [Bias, Lod, MinLod].into_iter().all(|role| self.src(role).is_none())
    }

    /// Whether the result is one texel, of which an instruction may take only the first components.
    pub(crate) fn gives_texel(&self) -> bool {
        matches!(self.op().row().result, Texel)
    }

    /// The number of components that the whole result has, not counting a residency code.
    pub(crate) fn result_components(&self) -> u8 {
        match self.op().row().result {
            Texel if self.is_shadow() => 1,
            Texel => 4,
            Size => self.image().size_components(),
            Fixed(components) => components,
        }
    }
}

#[test]
fn required_sources_are_in_the_order_of_their_roles() {
    for op in TexOp::all() {
        assert!(op.row().required.is_sorted(), "{op}");
    }
}
