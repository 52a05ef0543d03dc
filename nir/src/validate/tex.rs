//! The rules of texture instructions.

use super::Check;
use super::instr::{Rules, is_numeric};
use crate::ops::tex::roles_in;
use crate::{ImageDim, ImageType, Instr, Shape, Stage, Tex, TexFlags, TexOp, TexSrc, TypeKind, Value};

impl Rules<'_> {
    pub(super) fn tex(self, instr: Instr, shape: Shape) -> Check {
        let tex = self.body.as_tex(instr).ok_or_else(|| invalid!("the texture operation is malformed"))?;
        let op = tex.op();
        let (needed, optional) = (op.required_sources(), op.optional_sources());
        let bits = |roles: &[TexSrc]| {
            roles.iter().fold(1 << TexSrc::Texture.number(), |bits, role| bits | 1 << role.number())
        };
        let (missing, extra) = (bits(needed) & !tex.present(), tex.present() & !bits(needed));
        if let Some(role) = roles_in(missing).next() {
            return Err(invalid!("{op} needs a {role}"));
        }
        for role in roles_in(extra) {
            ensure!(optional.contains(&role), "{op} takes no {role}");
        }
        tex.srcs().try_for_each(|(role, value)| self.tex_source(&tex, role, value))?;
        ensure!(op.works_on(tex.image()), "{op} does not work on {}", tex.image());
        let components = match tex.flags().contains(TexFlags::SPARSE) {
            true => tex.result_components() + 1,
            false if tex.gives_texel() => shape.components().clamp(1, tex.result_components()),
            false => tex.result_components(),
        };
        self.same_shape(shape, Shape::new(tex.result_type().bit_size(), components), "the result")?;
        ensure!(is_numeric(shape, 0), "{op} cannot give Booleans");
        Ok(())
    }

    fn tex_source(self, tex: &Tex, role: TexSrc, value: Value) -> Check {
        let (image, shape) = (tex.image(), self.body.shape(value));
        let components = match role {
            TexSrc::Texture | TexSrc::Sampler if shape.is_pointer() => return self.handle(tex, role, value),
            TexSrc::Texture | TexSrc::Sampler => shape.components(),
            TexSrc::Coord if tex.op() != TexOp::Lod => image.coordinates(),
            TexSrc::Coord | TexSrc::Ddx | TexSrc::Ddy | TexSrc::Offset => image.dim.coordinates(),
            TexSrc::GatherOffsets => 8,
            _ => 1,
        };
        ensure!(
            is_numeric(shape, components),
            "the {role} is {shape}, but must be {components} integers or floats"
        );
        let is_float = match role {
            TexSrc::Coord | TexSrc::Lod => tex.op().needs_sampler(),
            TexSrc::Projector | TexSrc::Comparator | TexSrc::Bias | TexSrc::MinLod => true,
            _ => matches!(role, TexSrc::Ddx | TexSrc::Ddy),
        };
        ensure!(!is_float || shape.bit_size() >= 16, "the {role} is {shape}, which is no float");
        Ok(())
    }

    fn handle(self, tex: &Tex, role: TexSrc, value: Value) -> Check {
        let reads_fragments = matches!(tex.op(), TexOp::FragmentFetch | TexOp::FragmentMaskFetch);
        let fits = match (role, self.pointee_kind(value)) {
            (TexSrc::Sampler, kind) => matches!(kind, TypeKind::Sampler | TypeKind::CombinedSampler(_)),
            // A kernel samples the same images that it reads.
            (_, TypeKind::Image(_)) if !reads_fragments && self.shader.stage() != Stage::Kernel => false,
            (_, kind) => kind.image().map(geometry) == Some(geometry(tex.image())),
        };
        let ty = self.shader.quote_type(self.body.shape(value).pointee());
        ensure!(fits, "the {role} of {} on {} cannot be a {ty}", tex.op(), tex.image());
        Ok(())
    }
}

/// What an access and the handle that it goes through must agree on.
pub(super) fn geometry(image: ImageType) -> (ImageDim, bool, bool) {
    (image.dim, image.arrayed, image.multisampled)
}
