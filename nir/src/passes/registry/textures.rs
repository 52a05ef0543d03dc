//! The lowerings of textures and samplers.

use super::Pass;
use crate::passes::lower::{self, textures};

passes! {
    COMBINE_SAMPLERS = single(
        "combine-samplers",
        "Joins a texture and a sampler at one binding",
        |shader, _| {
            Ok(lower::samplers::combine(shader))
        },
    );
    SPLIT_SAMPLERS = lowering(
        "split-samplers",
        "Splits each combined sampler into a texture and a sampler",
        |shader, _| lower::samplers::split(shader),
    );
    READONLY_IMAGES_TO_TEX = lowering(
        "readonly-images-to-tex",
        "Makes textures of the storage images that are only read",
        |shader, _| Ok(lower::images::readonly_to_tex(shader)),
    );
    LOWER_INPUT_ATTACHMENTS = lowering(
        "lower-input-attachments",
        "Makes input attachments textures, fetched at the fragment",
        lower::images::lower_input_attachments,
    );
    LOWER_TEX_PROJECTION = lowering(
        "lower-tex-projection",
        "Divides projective texture coordinates before sampling",
        |shader, _| lower::projection::run(shader),
    );
    LOWER_YCBCR = hooked(
        "lower-ycbcr",
        "Samples the planes of Y'CbCr images, and converts their colour",
        textures::ycbcr::run,
    );
    LOWER_TEX_COMPARISON = lowering(
        "lower-tex-comparison",
        "Compares depth in the shader, if the target cannot",
        textures::comparison::run,
    );
    LOWER_TEX_LEVELS = lowering(
        "lower-tex-levels",
        "Makes explicit the levels that the target cannot find from gradients, or without derivatives",
        textures::levels::run,
    );
    LOWER_TEX_COORDINATES = lowering(
        "lower-tex-coordinates",
        "Folds the projectors and offsets that the target lacks into the coordinates",
        textures::coordinates::run,
    );
    LOWER_TEX_SIZES = lowering(
        "lower-tex-sizes",
        "Computes the sizes of mip levels and cube arrays that the target cannot query",
        textures::sizes::run,
    );
}
