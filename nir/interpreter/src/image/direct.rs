//! The texel rules for code that runs shaders by itself, such as a driver for the CPU. All that it passes is defined.

use std::ops::Range;

use nir::{BaseType, Literal, Shape, Tex, TexFamily, TexOp, TexSrc};

use super::{
    Format, Image, Request, Sampler, Sampling, Texel, TexelPosition, texel_to_value, value_to_texel,
};
use crate::value::{Scalar, Vector};

/// The bytes of the largest texel.
const LARGEST_TEXEL: usize = 16;

impl Image {
    /// Where the first sample of a texel lies among the image's bytes, or `None` if it is outside the image. The
    /// coordinates are as for a storage image: the sides, then the layer.
    pub fn texel_bytes(&self, coordinates: [i64; 3], level: u32) -> Option<Range<u64>> {
        let coordinate = |at: u8| coordinates.get(usize::from(at)).copied().unwrap_or(0);
        self.bytes_at(TexelPosition { level: level.into(), ..TexelPosition::new(self.dim, coordinate) })
    }

    fn bytes_at(&self, at: TexelPosition) -> Option<Range<u64>> {
        let size = self.format()?.size();
        let start = self.texel_index(at)?.checked_mul(size)?;
        Some(start..start.checked_add(size)?)
    }

    /// Converts what a shader stores, whose components are of type `base`, to the bytes of one texel.
    pub fn encode(&self, value: &Literal, base: BaseType, texel: &mut [u8]) {
        let Some(format) = self.format() else { return };
        let words = format.encode(value_to_texel(&value.into(), format.is_float(), base.is_signed()));
        let bytes = words
            .into_iter()
            .flat_map(|word| word.bits.to_le_bytes().into_iter().take(format.word_size().into()));
        texel.iter_mut().zip(bytes).for_each(|(target, byte)| *target = byte);
    }

    /// Runs a texture instruction that has neither a projector nor an implicit level of detail. It gives four components
    /// of the instruction's result type, or `None` if the result is undefined or the op is not supported.
    ///
    /// `operand` gives the value of each source but the texture and the sampler. `read` fills a slice with the
    /// image's bytes at an offset. A fetch outside the image gives what `robustImageAccess2` asks for.
    pub fn run_tex(
        &self,
        tex: &Tex,
        sampler: &Sampler,
        operand: impl Fn(TexSrc) -> Option<Literal>,
        mut read: impl FnMut(u64, &mut [u8]),
    ) -> Option<Literal> {
        let (format, shape) = (self.format()?, Shape::new(tex.result_type().bit_size(), 4));
        let operands = |role| operand(role).map(|literal| Vector::from(&literal));
        let integers = |words: Vec<u32>| Some(Vector::of(shape, words).bits());
        let texel = match tex.op() {
            op @ (TexOp::Txs | TexOp::FaceSize) => {
                let level = operand(TexSrc::Lod).map_or(0, |level| level.int(0));
                return integers(self.query_size(level, op == TexOp::FaceSize)?);
            }
            TexOp::QueryLevels => return integers(vec![self.levels]),
            TexOp::TextureSamples => return integers(vec![self.samples]),
            TexOp::Txf | TexOp::TxfMs => {
                let coordinates = operand(TexSrc::Coord)?;
                let at = TexelPosition::new(self.dim, |at| coordinates.int(at)).for_fetch(&operands);
                self.read_texel(format, at, &mut read)
            }
            op if matches!(op.family(), TexFamily::Sample | TexFamily::Gather) => {
                if tex.has_implicit_derivatives() || tex.src(TexSrc::Projector).is_some() {
                    return None;
                }
                let mut fetch = |at| Ok(self.read_texel(format, at, &mut read));
                let request = Request::new(tex, &operands)?;
                Sampling::new((*self, format), *sampler, request, &mut fetch).run(tex, &operands).ok()??
            }
            _ => return None,
        };
        Some(texel_to_value(texel, format.is_float(), shape, 4).bits())
    }

    fn read_texel(&self, format: Format, at: TexelPosition, read: &mut impl FnMut(u64, &mut [u8])) -> Texel {
        let mut bytes = [0; LARGEST_TEXEL];
        if let Some(range) = self.bytes_at(at) {
            read(range.start, &mut bytes[..format.size() as usize]);
        }
        let mut words = [Scalar::default(); 4];
        for (word, bytes) in words.iter_mut().zip(bytes.chunks(format.word_size().into())) {
            word.bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        }
        format.decode(words)
    }
}
