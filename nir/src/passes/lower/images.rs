//! Turning images that are only read into textures: read-only storage images, and input attachments.

use std::collections::BTreeSet;

use super::all_or_nothing;
use super::types::{Substitution, update_deref_shapes};
use crate::passes::walk::{for_each_function, grow_each_function};
use crate::passes::{Error, Options};
use crate::{
    Access, AluSrc, BaseType, Body, Builder, BuiltIn, DerefKind, ImageAccess, ImageDim, ImageFormat,
    ImageType, Instr, IntrinsicOp, Mode, Shader, Shape, Tex, TexFlags, TexOp, TexSrc, TypeKind, Value,
    VariableId, index,
};

/// What each image intrinsic becomes, and the roles of its sources after the image.
const AS_TEX: [(IntrinsicOp, TexOp, &[TexSrc]); 8] = [
    (IntrinsicOp::IMAGE_DEREF_LOAD, TexOp::Txf, &[TexSrc::Coord, TexSrc::MsIndex, TexSrc::Lod]),
    (IntrinsicOp::IMAGE_DEREF_SPARSE_LOAD, TexOp::Txf, &[TexSrc::Coord, TexSrc::MsIndex, TexSrc::Lod]),
    (IntrinsicOp::IMAGE_DEREF_SIZE, TexOp::Txs, &[TexSrc::Lod]),
    (IntrinsicOp::IMAGE_DEREF_FACE_SIZE, TexOp::FaceSize, &[TexSrc::Lod]),
    (IntrinsicOp::IMAGE_DEREF_SAMPLES, TexOp::TextureSamples, &[]),
    (IntrinsicOp::IMAGE_DEREF_LEVELS, TexOp::QueryLevels, &[]),
    (IntrinsicOp::IMAGE_DEREF_FRAGMENT_MASK_LOAD_AMD, TexOp::FragmentMaskFetch, &[TexSrc::Coord]),
    (IntrinsicOp::IMAGE_DEREF_FRAGMENT_LOAD_AMD, TexOp::FragmentFetch, &[TexSrc::Coord, TexSrc::MsIndex]),
];

/// Makes each storage image that is only read a texture. Cubes stay, as a texture has no fetch from one.
pub(in crate::passes) fn readonly_to_tex(shader: &mut Shader) -> bool {
    let chosen = readonly_images(shader);
    let textures = Substitution::new(shader, |kind| match kind {
        TypeKind::Image(image) => {
            Some(TypeKind::Texture(image.with_format(ImageFormat::Unknown).with_access(None)))
        }
        _ => None,
    });
    for &id in &chosen {
        let image = *shader.variable(id);
        let decorations = image.decorations().with_access(Access::empty());
        shader.set_variable(id, image.with_ty(textures.get(image.ty())).with_decorations(decorations));
    }
    for_each_function(shader, |b| {
        update_deref_shapes(b) | b.rewrite(|b, instr| to_tex(b, instr, |_, coord| coord))
    });
    !chosen.is_empty()
}

/// Makes each input attachment a layered texture, which is fetched at the fragment's position.
pub(in crate::passes) fn lower_input_attachments(
    shader: &mut Shader,
    options: &Options,
) -> Result<bool, Error> {
    let layer = if options.lower.is_multiview { BuiltIn::ViewIndex } else { BuiltIn::Layer };
    let at_fragment = |b: &mut Builder<'_>, offset| {
        let position = b.load_system_value(Shape::new(32, 4), BuiltIn::FragCoord, 0, BaseType::Float32);
        let (position, offset) = (b.channels(position, 0..2), b.channels(offset, 0..2));
        let pixel = b.f2i(position, 32);
        let coord = [b.iadd(pixel, offset), b.load_system_value(Shape::WORD, layer, 0, BaseType::Int32)];
        b.vec(&coord)
    };
    all_or_nothing(shader, |shader| {
        let textures = Substitution::new(shader, |kind| {
            let attachment = kind.image().filter(|image| image.dim() == ImageDim::Subpass)?;
            Some(TypeKind::Texture(attachment.with_dim(ImageDim::D2).with_arrayed(true)))
        });
        let attachments =
            shader.variables().filter(|(_, variable)| textures.get(variable.ty()) != variable.ty());
        for (id, variable) in attachments.map(|(id, variable)| (id, *variable)).collect::<Vec<_>>() {
            let decorations =
                variable.decorations().with_input_attachment(u32::MAX).with_access(Access::empty());
            shader.set_variable(id, variable.with_decorations(decorations));
        }
        Ok(textures.apply_everywhere(shader)?
            | grow_each_function(shader, |b| b.rewrite(|b, instr| to_tex(b, instr, at_fragment)))?)
    })
}

/// The tex instruction for an image intrinsic whose image has become a texture. `place` maps its coordinate.
fn to_tex(
    b: &mut Builder<'_>,
    instr: Instr,
    place: impl Fn(&mut Builder<'_>, Value) -> Value,
) -> Option<Value> {
    let intrinsic = b.as_intrinsic(instr)?;
    let &(old_op, op, roles) = AS_TEX.iter().find(|row| row.0 == intrinsic.op())?;
    let TypeKind::Texture(image) = b.shader().type_kind(b.shape(intrinsic.src(0)).pointee()) else {
        return None;
    };
    let op = if op == TexOp::Txf && image.multisampled() { TexOp::TxfMs } else { op };
    let (shape, texel) = (intrinsic.shape(), intrinsic.get(index::DestType));
    let mut tex = Tex::new(op, image, texel.unwrap_or(BaseType::Uint32));
    tex.set_src(TexSrc::Texture, intrinsic.src(0));
    let sources = roles.iter().zip(intrinsic.srcs().skip(1));
    for (&role, source) in sources.filter(|&(&role, _)| takes(image, role)) {
        tex.set_src(role, source);
    }
    let (access, is_sparse) = (intrinsic.get(index::Access)?, old_op == IntrinsicOp::IMAGE_DEREF_SPARSE_LOAD);
    let mut flags = TexFlags::empty();
    flags.set(TexFlags::SPARSE, is_sparse);
    flags.set(TexFlags::TEXTURE_NON_UNIFORM, access.contains(Access::NON_UNIFORM));
    flags.set(TexFlags::NON_TEMPORAL, access.contains(Access::NON_TEMPORAL));
    tex.set_flags(flags);
    if let Some(coord) = tex.src(TexSrc::Coord) {
        tex.set_src(TexSrc::Coord, place(b, coord));
    }
    if texel.is_none() {
        return Some(b.tex(shape, &tex));
    }
    // A fetch gives all four components, then any residency code.
    let fetched = b.tex(shape.with_components(4 + u8::from(is_sparse)), &tex);
    let wanted = (0..shape.components() - u8::from(is_sparse)).chain(is_sparse.then_some(4));
    let parts: Vec<AluSrc> = wanted.map(|at| AluSrc::component(fetched, at)).collect();
    Some(b.vec_of(&parts))
}

/// Whether a fetch from such a texture has this source. The image intrinsics have them all.
fn takes(image: ImageType, role: TexSrc) -> bool {
    match role {
        TexSrc::MsIndex => image.multisampled(),
        TexSrc::Lod => !image.multisampled() && !matches!(image.dim(), ImageDim::Buffer | ImageDim::Rect),
        _ => true,
    }
}

/// What the shader does with a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    None,
    Reads,
    /// It is written, others may write it meanwhile, or its derefs go where they cannot be followed.
    More,
}

fn readonly_images(shader: &Shader) -> Vec<VariableId> {
    let mut usage = vec![Usage::None; shader.variable_bound()];
    for function in shader.function_ids() {
        note_usage(shader.function(function).body(), &mut usage);
    }
    let images = shader.variables().filter_map(|(id, variable)| {
        let TypeKind::Image(image) = shader.type_kind(shader.without_arrays(variable.ty())) else {
            return None;
        };
        let place = variable.decorations().binding().map(|binding| (variable.decorations().set(), binding));
        let is_declared = variable.decorations().access().contains(Access::NON_WRITEABLE)
            || image.access() == Some(ImageAccess::ReadOnly);
        let is_read_only =
            usage[id.index()] == Usage::Reads || usage[id.index()] == Usage::None && is_declared;
        let can_fetch = !matches!(image.dim(), ImageDim::Cube | ImageDim::Subpass | ImageDim::Tile);
        Some((id, place, is_read_only && can_fetch && variable.mode() == Mode::Uniform))
    });
    let images: Vec<_> = images.collect();
    // Variables at one binding are views of one descriptor, so they change together or not at all.
    let kept = images.iter().filter(|&&(id, _, is_chosen)| !is_chosen && usage[id.index()] != Usage::None);
    let kept: BTreeSet<_> = kept.filter_map(|&(_, place, _)| place).collect();
    let chosen = images
        .iter()
        .filter(|(_, place, is_chosen)| *is_chosen && !place.is_some_and(|at| kept.contains(&at)));
    chosen.map(|&(id, ..)| id).collect()
}

fn note_usage(body: &Body, usage: &mut [Usage]) {
    let mut roots = vec![None; body.bound()];
    for instr in body.instrs() {
        roots[instr.index()] = match body.as_deref(instr).map(|deref| deref.kind()) {
            Some(DerefKind::Var(variable)) => Some(variable),
            Some(DerefKind::Array(parent, _)) => roots[parent.index()],
            _ => None,
        };
    }
    for instr in body.instrs().filter(|instr| roots[instr.index()].is_none()) {
        let only_reads = body.as_intrinsic(instr).is_some_and(|intrinsic| {
            let access = intrinsic.get(index::Access).unwrap_or_default();
            let is_query =
                matches!(intrinsic.op(), IntrinsicOp::IMAGE_DEREF_FORMAT | IntrinsicOp::IMAGE_DEREF_ORDER);
            let may_change = access.is_observable() || access.contains(Access::ALIASED);
            is_query || AS_TEX.iter().any(|row| row.0 == intrinsic.op()) && !may_change
        });
        for variable in body.sources(instr).filter_map(|source| roots[source.index()]) {
            let used = if only_reads || body.as_tex(instr).is_some() { Usage::Reads } else { Usage::More };
            usage[variable.index()] = usage[variable.index()].max(used);
        }
    }
}
