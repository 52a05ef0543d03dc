//! What the target has for textures and samplers.

use super::Target;
use super::features::{features_setting, spelled};
use crate::passes::Setting;
use crate::passes::lower::textures::ycbcr;
use crate::stored::bytes::put_fields;
use crate::{
    Body, ImageDim, ImageType, Instr, IntrinsicOp, Shader, Stage, StageFlags, Tex, TexFamily, TexOp, TexSrc,
    Value, index,
};

flags! {
    /// What a machine's texture instructions can do. `finalize` lowers what it lacks.
    pub struct TextureFeatures(u32): u32 {
        /// A sample divides by a projector.
        const PROJECTION = 1;
        /// A sample takes explicit gradients: `txd`.
        const GRADIENTS = 1 << 1;
        /// `txd`, where there is one, also works on cubes.
        const CUBE_GRADIENTS = 1 << 2;
        /// `txd`, where there is one, also compares depth.
        const SHADOW_GRADIENTS = 1 << 3;
        /// An implicit level of detail is 0 in a stage that has no derivatives.
        const IMPLICIT_LOD_ANYWHERE = 1 << 4;
        /// A fetch takes an offset.
        const FETCH_OFFSET = 1 << 5;
        /// A gather from the base level takes one offset.
        const GATHER_OFFSET = 1 << 6;
        /// A gather takes an offset for each of its four texels.
        const GATHER_OFFSETS = 1 << 7;
        /// A size query takes a level other than 0.
        const LEVEL_SIZE = 1 << 8;
        /// The size of a cube array counts cubes. Without this, the back end gets queries that count faces.
        const CUBE_ARRAY_SIZE = 1 << 9;
        /// A sample or a gather compares depth. Without this, the back end gets `compare_state` queries.
        const COMPARISON = 1 << 10;
        /// The back end answers `sampler_bias`, with which an explicit level can honour a `min_lod` exactly.
        const SAMPLER_BIAS = 1 << 11;
        /// A sample or a fetch may give only the first components of a texel.
        const SHORT_RESULTS = 1 << 12;
    }
}

impl TextureFeatures {
    /// The features that an instruction needs.
    fn needed_by(shader: &Shader, body: &Body, instr: Instr) -> Self {
        if let Some(tex) = body.as_tex(instr) {
            let mut needed = Self::of_tex(shader, body, &tex);
            needed.set(Self::SHORT_RESULTS, body.at(instr).shape().components() < tex.result_components());
            return needed;
        }
        let query = body.as_intrinsic(instr);
        let query = query.filter(|it| {
            matches!(it.op(), IntrinsicOp::IMAGE_DEREF_SIZE | IntrinsicOp::IMAGE_DEREF_FACE_SIZE)
        });
        let Some((query, image)) = query.and_then(|query| Some((query, query.get(index::Image)?))) else {
            return Self::empty();
        };
        Self::of_size(body, image, Some(query.src(1)), query.op() == IntrinsicOp::IMAGE_DEREF_SIZE)
    }

    fn of_tex(shader: &Shader, body: &Body, tex: &Tex) -> Self {
        let (op, has) = (tex.op(), |role| tex.src(role).is_some());
        if matches!(op, TexOp::Txs | TexOp::FaceSize) {
            return Self::of_size(body, tex.image(), tex.src(TexSrc::Lod), op == TexOp::Txs);
        }
        let needs = [
            (Self::PROJECTION, has(TexSrc::Projector)),
            (Self::GRADIENTS, op == TexOp::Txd),
            (Self::CUBE_GRADIENTS, op == TexOp::Txd && tex.image().dim() == ImageDim::Cube),
            (Self::SHADOW_GRADIENTS, op == TexOp::Txd && tex.is_shadow()),
            (Self::IMPLICIT_LOD_ANYWHERE, tex.has_implicit_derivatives() && !has_derivatives(shader)),
            (Self::FETCH_OFFSET, op.family() == TexFamily::Fetch && has(TexSrc::Offset)),
            (Self::GATHER_OFFSET, tex.gathers_from_base_level() && has(TexSrc::Offset)),
            (Self::GATHER_OFFSETS, has(TexSrc::GatherOffsets)),
            (Self::COMPARISON, tex.is_shadow()),
            (Self::SAMPLER_BIAS, op == TexOp::SamplerBias),
        ];
        needs.into_iter().filter_map(|(feature, is_needed)| is_needed.then_some(feature)).collect()
    }

    fn of_size(body: &Body, image: ImageType, level: Option<Value>, counts_cubes: bool) -> Self {
        let mut needed = Self::empty();
        needed.set(Self::LEVEL_SIZE, level.is_some_and(|level| body.const_bits(level) != Some(0)));
        needed.set(Self::CUBE_ARRAY_SIZE, counts_cubes && image.dim() == ImageDim::Cube && image.arrayed());
        needed
    }
}

/// Whether the shader's invocations form quads.
fn has_derivatives(shader: &Shader) -> bool {
    shader.stage() == Stage::Fragment
        || shader
            .properties()
            .flags()
            .intersects(StageFlags::DERIVATIVE_QUADS | StageFlags::DERIVATIVE_LINEAR)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::passes) struct Textures {
    pub(in crate::passes) missing: TextureFeatures,
}

put_fields!(Textures { missing });

impl Textures {
    pub(super) fn minimal() -> Self {
        // Only the driver can say how a sampler compares, or how many faces an array has.
        Self {
            missing: TextureFeatures::all() - TextureFeatures::COMPARISON - TextureFeatures::CUBE_ARRAY_SIZE,
        }
    }

    pub(super) fn desktop() -> Self {
        use TextureFeatures as F;
        let operands = F::PROJECTION | F::FETCH_OFFSET | F::GATHER_OFFSETS;
        Self { missing: operands | F::IMPLICIT_LOD_ANYWHERE | F::CUBE_ARRAY_SIZE | F::SAMPLER_BIAS }
    }

    /// The features that an instruction needs and the target lacks. The lowerings and the check both ask this, so
    /// they agree.
    pub(in crate::passes) fn missing_for(
        self,
        shader: &Shader,
        body: &Body,
        instr: Instr,
    ) -> TextureFeatures {
        TextureFeatures::needed_by(shader, body, instr) & self.missing
    }

    /// What the target lacks to run an instruction, if anything.
    pub(super) fn lacks(&self, shader: &Shader, body: &Body, instr: Instr) -> Option<String> {
        let missing = Some(self.missing_for(shader, body, instr)).filter(|missing| !missing.is_empty())?;
        missing.iter_names().next().map(|(name, _)| format!("the texture feature {}", spelled(name)))
    }
}

/// Textures and samplers.
impl Target {
    /// Sets what the texture instructions can do. The default is everything.
    #[must_use]
    pub fn with_texture_features(mut self, features: TextureFeatures) -> Self {
        self.textures.missing = TextureFeatures::all() - features;
        self
    }

    /// What the texture instructions can do.
    pub fn texture_features(&self) -> TextureFeatures {
        TextureFeatures::all() - self.textures.missing
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    features_setting!(
        "texture-features",
        "What the texture instructions can do, such as gradients+comparison, or +no-projection",
        TextureFeatures,
        texture_features,
        with_texture_features
    ),
    Setting {
        name: "ycbcr",
        summary: "SET.BINDING[.INDEX]:ITEMS, such as 0.1:bt709+narrow+two-planes+420: a sampler's conversion",
        apply: ycbcr::setting::apply,
    },
];
