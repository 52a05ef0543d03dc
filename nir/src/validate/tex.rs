//! The rules of texture instructions.

use super::Verdict;
use super::instr::{Rules, is_number};
use crate::ops::tex::roles_in;
use crate::{ImageDim, ImageType, Instr, Shape, Stage, Tex, TexFlags, TexOp, TexSrc, TypeKind, Value};

/// The sources that an op needs besides its texture, and those that it may have.
const fn roles(op: TexOp) -> (&'static [TexSrc], &'static [TexSrc]) {
    use TexSrc::*;
    match op {
        TexOp::Tex => (&[Sampler, Coord], &[Projector, Comparator, Offset, MinLod]),
        TexOp::Txb => (&[Sampler, Coord, Bias], &[Projector, Comparator, Offset, MinLod]),
        TexOp::Txl => (&[Sampler, Coord, Lod], &[Projector, Comparator, Offset]),
        TexOp::Txd => (&[Sampler, Coord, Ddx, Ddy], &[Projector, Comparator, Offset, MinLod]),
        TexOp::Tg4 => (&[Sampler, Coord], &[Comparator, Offset, GatherOffsets, Bias, Lod, MinLod]),
        TexOp::Lod => (&[Sampler, Coord], &[]),
        TexOp::Txf => (&[Coord], &[Lod, Offset]),
        TexOp::TxfMs => (&[Coord, MsIndex], &[Offset]),
        TexOp::FragmentFetch => (&[Coord, MsIndex], &[]),
        TexOp::FragmentMaskFetch => (&[Coord], &[]),
        TexOp::Txs => (&[], &[Lod]),
        TexOp::QueryLevels | TexOp::TextureSamples => (&[], &[]),
    }
}

impl Rules<'_> {
    pub(super) fn tex(self, instr: Instr, shape: Shape) -> Verdict {
        let tex = self.body.as_tex(instr).ok_or_else(|| fault!("the texture operation is malformed"))?;
        let op = tex.op();
        let (needed, optional) = roles(op);
        let bits = |roles: &[TexSrc]| {
            roles.iter().fold(1 << TexSrc::Texture.number(), |bits, role| bits | 1 << role.number())
        };
        let (missing, extra) = (bits(needed) & !tex.present(), tex.present() & !bits(needed));
        roles_in(missing).try_for_each(|role| Err(fault!("{op} needs a {role}")))?;
        for role in roles_in(extra) {
            ensure!(optional.contains(&role), "{op} takes no {role}");
        }
        tex.srcs().try_for_each(|(role, value)| self.tex_source(&tex, role, value))?;
        ensure!(suits(op, tex.image()), "{op} does not work on {}", tex.image());
        let components = result_components(&tex) + u8::from(tex.flags().contains(TexFlags::SPARSE));
        self.same_shape(shape, Shape::new(tex.result_type().bit_size(), components), "the result")?;
        ensure!(is_number(shape, 0), "{op} cannot give Booleans");
        Ok(())
    }

    fn tex_source(self, tex: &Tex, role: TexSrc, value: Value) -> Verdict {
        let (image, shape) = (tex.image(), self.body.shape(value));
        let components = match role {
            TexSrc::Texture | TexSrc::Sampler if shape.is_pointer() => return self.handle(tex, role, value),
            TexSrc::Texture | TexSrc::Sampler => shape.components(),
            TexSrc::Coord if tex.op() != TexOp::Lod => image.coordinates(),
            TexSrc::Coord | TexSrc::Ddx | TexSrc::Ddy | TexSrc::Offset => image.dim.coordinates(),
            TexSrc::GatherOffsets => 8,
            _ => 1,
        };
        ensure!(is_number(shape, components), "the {role} is {shape}, but must be {components} numbers");
        let is_float = match role {
            TexSrc::Coord | TexSrc::Lod => tex.op().needs_sampler(),
            TexSrc::Projector | TexSrc::Comparator | TexSrc::Bias | TexSrc::MinLod => true,
            _ => matches!(role, TexSrc::Ddx | TexSrc::Ddy),
        };
        ensure!(!is_float || shape.bit_size() >= 16, "the {role} is {shape}, which is no float");
        Ok(())
    }

    fn handle(self, tex: &Tex, role: TexSrc, value: Value) -> Verdict {
        let reads_fragments = matches!(tex.op(), TexOp::FragmentFetch | TexOp::FragmentMaskFetch);
        let fits = match (role, self.pointee_kind(value)) {
            (TexSrc::Sampler, kind) => matches!(kind, TypeKind::Sampler | TypeKind::CombinedSampler(_)),
            // A kernel samples the same images that it reads.
            (_, TypeKind::Image(_)) if !reads_fragments && self.shader.stage() != Stage::Kernel => false,
            (_, kind) => kind.image().map(geometry) == Some(geometry(tex.image())),
        };
        let ty = self.shader.display_type(self.body.shape(value).pointee());
        ensure!(fits, "the {role} of {} on {} cannot be a {ty}", tex.op(), tex.image());
        Ok(())
    }
}

/// What an access and the handle that it goes through must agree on.
pub(super) fn geometry(image: ImageType) -> (ImageDim, bool, bool) {
    (image.dim, image.arrayed, image.multisampled)
}

fn suits(op: TexOp, image: ImageType) -> bool {
    match op {
        TexOp::Txs => true,
        TexOp::Txf => !image.multisampled,
        TexOp::TxfMs | TexOp::TextureSamples | TexOp::FragmentFetch | TexOp::FragmentMaskFetch => {
            image.multisampled
        }
        _ => !image.multisampled && image.dim != ImageDim::Buffer,
    }
}

fn result_components(tex: &Tex) -> u8 {
    match tex.op() {
        TexOp::Txs => tex.image().size_components(),
        TexOp::Lod => 2,
        TexOp::QueryLevels | TexOp::TextureSamples | TexOp::FragmentMaskFetch => 1,
        op if tex.is_shadow() && op != TexOp::Tg4 => 1,
        _ => 4,
    }
}
