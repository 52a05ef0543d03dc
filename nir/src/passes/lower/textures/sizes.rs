//! Lowering the size queries of textures and storage images: to level 0, and to hardware that counts a cube's faces.

use super::{lower_missing, with_leading};
use crate::passes::{Error, Options, TextureFeatures as F};
use crate::{Builder, ImageType, Instr, IntrinsicOp, Shader, TexOp, TexSrc, Value, index};

const FACES: u64 = 6;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    lower_missing(shader, options, F::LEVEL_SIZE | F::CUBE_ARRAY_SIZE, |b, instr, missing| {
        let (image, level) = match b.as_tex(instr) {
            Some(tex) => (tex.image(), tex.src(TexSrc::Lod)),
            None => b
                .as_intrinsic(instr)
                .and_then(|query| Some((query.get(index::Image)?, Some(query.src(1)))))?,
        };
        let mut size = simpler_query(b, instr, missing)?;
        if let Some(level) = level.filter(|_| missing.contains(F::LEVEL_SIZE)) {
            size = minify(b, size, image, level);
        }
        let layers = image.size_components() - 1;
        if missing.contains(F::CUBE_ARRAY_SIZE) && layers < b.shape(size).components() {
            let (faces, divisor) = (b.channel(size, layers), b.imm(FACES, b.shape(size).bit_size()));
            let cubes = b.udiv(faces, divisor);
            size = b.insert_channel(size, layers, cubes);
        }
        Some(size)
    })
}

/// The query without the missing features: of level 0, or of faces.
fn simpler_query(b: &mut Builder<'_>, instr: Instr, missing: F) -> Option<Value> {
    let shape = b.shape(b.result(instr)?);
    let base_level = missing.contains(F::LEVEL_SIZE).then(|| b.imm_u32(0));
    if let Some(mut tex) = b.as_tex(instr) {
        if let Some(level) = base_level {
            tex.set_src(TexSrc::Lod, level);
        }
        if missing.contains(F::CUBE_ARRAY_SIZE) {
            tex.set_op(TexOp::FaceSize);
        }
        return Some(b.tex(shape, &tex));
    }
    let query = b.as_intrinsic(instr)?;
    let (handle, level) = (query.src(0), base_level.unwrap_or(query.src(1)));
    let (image, access) = (query.get(index::Image)?, query.get(index::Access)?);
    Some(if missing.contains(F::CUBE_ARRAY_SIZE) || query.op() == IntrinsicOp::IMAGE_DEREF_FACE_SIZE {
        b.image_deref_face_size(shape, handle, level, image, access)
    } else {
        b.image_deref_size(shape, handle, level, image, access)
    })
}

/// The size of a level, from that of level 0. The number of layers stays.
fn minify(b: &mut Builder<'_>, size: Value, image: ImageType, level: Value) -> Value {
    let count = (image.size_components() - u8::from(image.arrayed())).min(b.shape(size).components());
    let (sides, level) = (b.channels(size, 0..count), b.u2u(level, 32));
    let (shifted, one) = (b.ushr(sides, level), b.imm(1, b.shape(size).bit_size()));
    // A side never falls below 1, except that of a null descriptor, which is 0 at every level.
    let least = b.umin(sides, one);
    let minified = b.umax(shifted, least);
    with_leading(b, size, minified)
}
