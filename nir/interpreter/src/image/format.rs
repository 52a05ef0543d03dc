//! Texel formats, and the conversion between their bits and what a shader sees.

use nir::{ImageFormat, Shape};

use crate::value::{Scalar, Vector, float_value, mask, sign_extend};

/// Four channels. Each is an `f64`'s bits if the format holds floats, and otherwise an integer extended to 64 bits.
pub(crate) type Texel = [Scalar; 4];

/// The bits of a 16-bit float below its sign.
const HALF_MAGNITUDE: u8 = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Float,
    /// A 16-bit float without its sign and the low bits of its fraction.
    UnsignedFloat,
    Unorm,
    Snorm,
    Int,
    Uint,
}

#[derive(Clone, Copy)]
pub(crate) struct Format {
    encoding: Encoding,
    /// The bits of each channel, from the lowest.
    widths: &'static [u8],
}

/// A format and the widths of its channels.
type Row = (ImageFormat, &'static [u8]);

const FORMATS: &[(Encoding, &[Row])] = {
    use ImageFormat::*;
    &[
        (Encoding::Float, &[(Rgba32f, &[32; 4]), (Rg32f, &[32; 2]), (R32f, &[32])]),
        (Encoding::Float, &[(Rgba16f, &[16; 4]), (Rg16f, &[16; 2]), (R16f, &[16])]),
        (Encoding::UnsignedFloat, &[(R11fG11fB10f, &[11, 11, 10])]),
        (Encoding::Unorm, &[(Rgba16, &[16; 4]), (Rg16, &[16; 2]), (R16, &[16]), (Rgb10A2, &[10, 10, 10, 2])]),
        (Encoding::Unorm, &[(Rgba8, &[8; 4]), (Rg8, &[8; 2]), (R8, &[8])]),
        (Encoding::Snorm, &[(Rgba16Snorm, &[16; 4]), (Rg16Snorm, &[16; 2]), (R16Snorm, &[16])]),
        (Encoding::Snorm, &[(Rgba8Snorm, &[8; 4]), (Rg8Snorm, &[8; 2]), (R8Snorm, &[8])]),
        (Encoding::Int, &[(Rgba32i, &[32; 4]), (Rg32i, &[32; 2]), (R32i, &[32]), (R64i, &[64])]),
        (Encoding::Int, &[(Rgba16i, &[16; 4]), (Rg16i, &[16; 2]), (R16i, &[16])]),
        (Encoding::Int, &[(Rgba8i, &[8; 4]), (Rg8i, &[8; 2]), (R8i, &[8])]),
        (Encoding::Uint, &[(Rgba32ui, &[32; 4]), (Rg32ui, &[32; 2]), (R32ui, &[32]), (R64ui, &[64])]),
        (
            Encoding::Uint,
            &[(Rgba16ui, &[16; 4]), (Rg16ui, &[16; 2]), (R16ui, &[16]), (Rgb10A2ui, &[10, 10, 10, 2])],
        ),
        (Encoding::Uint, &[(Rgba8ui, &[8; 4]), (Rg8ui, &[8; 2]), (R8ui, &[8])]),
    ]
};

impl Format {
    pub fn of(format: ImageFormat) -> Option<Self> {
        FORMATS.iter().find_map(|&(encoding, rows)| {
            rows.iter().find(|row| row.0 == format).map(|&(_, widths)| Self { encoding, widths })
        })
    }

    /// Whether a shader sees floats.
    pub fn is_float(self) -> bool {
        !matches!(self.encoding, Encoding::Int | Encoding::Uint)
    }

    pub fn is_unorm(self) -> bool {
        self.encoding == Encoding::Unorm
    }

    pub fn channels(self) -> usize {
        self.widths.len()
    }

    pub fn size(self) -> u64 {
        self.widths.iter().map(|&width| u64::from(width)).sum::<u64>() / 8
    }

    /// The bytes of the scalars in which a texel is stored: one for each channel, or one word for a packed format.
    pub fn word_size(self) -> u8 {
        if self.widths[0].is_multiple_of(8) { self.widths[0] / 8 } else { 4 }
    }

    pub fn words(self) -> u8 {
        self.size() as u8 / self.word_size()
    }

    /// The word, first bit and width of each channel.
    fn fields(self) -> impl Iterator<Item = (usize, u8, u8)> {
        let word_bits = self.word_size() * 8;
        self.widths.iter().scan(0, move |start, &width| {
            let field = (usize::from(*start / word_bits), *start % word_bits, width);
            *start += width;
            Some(field)
        })
    }

    /// Fills in the channels that the format lacks, with 0 and an alpha of 1.
    pub fn complete(self, mut texel: Texel) -> Texel {
        let one = if self.is_float() { Scalar::float(1.0, 64) } else { Scalar::new(1u8) };
        let defaults = [Scalar::default(), Scalar::default(), Scalar::default(), one];
        texel[self.channels()..].copy_from_slice(&defaults[self.channels()..]);
        texel
    }

    pub fn decode(self, words: [Scalar; 4]) -> Texel {
        let mut texel = Texel::default();
        for (channel, (word, start, width)) in texel.iter_mut().zip(self.fields()) {
            let [bits, undefined] =
                [words[word].bits, words[word].undefined].map(|bits| bits >> start & mask(width));
            let signed = sign_extend(bits, width);
            let value = match self.encoding {
                Encoding::Float => Scalar::float(float_value(bits, width), 64),
                Encoding::UnsignedFloat => {
                    Scalar::float(float_value(bits << (HALF_MAGNITUDE - width), 16), 64)
                }
                Encoding::Unorm => Scalar::float(bits as f64 / mask(width) as f64, 64),
                Encoding::Snorm => Scalar::float((signed as f64 / mask(width - 1) as f64).max(-1.0), 64),
                Encoding::Int => Scalar::new(signed as u64),
                Encoding::Uint => Scalar::new(bits),
            };
            *channel = value.defined_if(undefined == 0, 64);
        }
        self.complete(texel)
    }

    pub fn encode(self, texel: Texel) -> [Scalar; 4] {
        let mut words = [Scalar::default(); 4];
        for (channel, (word, start, width)) in texel.into_iter().zip(self.fields()) {
            let float = f64::from_bits(channel.bits);
            let fixed =
                |low: f64, scale: u64| (float.clamp(low, 1.0) * scale as f64).round_ties_even() as i64 as u64;
            let bits = match self.encoding {
                Encoding::Float => Scalar::float(float, width).bits,
                Encoding::UnsignedFloat if float <= 0.0 => 0,
                Encoding::UnsignedFloat => Scalar::float(float, 16).bits >> (HALF_MAGNITUDE - width),
                Encoding::Unorm => fixed(0.0, mask(width)),
                Encoding::Snorm => fixed(-1.0, mask(width - 1)),
                Encoding::Int | Encoding::Uint => channel.bits,
            };
            words[word].bits |= (bits & mask(width)) << start;
            words[word].undefined |= if channel.is_defined() { 0 } else { mask(width) << start };
        }
        words
    }
}

/// A texel as the first components of a value. Any further one is a residency code, and every texel is resident.
pub(crate) fn texel_to_value(texel: Texel, is_float: bool, shape: Shape, channels: u8) -> Vector {
    let convert = |channel: Scalar| match is_float {
        true => {
            Scalar::float(f64::from_bits(channel.bits), shape.bit_size()).defined_if(channel.is_defined(), 64)
        }
        false => channel,
    };
    Vector::new(shape, texel.into_iter().take(channels.into()).map(convert))
}

/// The channels that a value lacks are undefined.
pub(crate) fn value_to_texel(value: &Vector, is_float: bool, is_signed: bool) -> Texel {
    std::array::from_fn(|at| {
        let at = at as u8;
        let channel = match (is_float, is_signed) {
            (true, _) => Scalar::float(value.float(at), 64),
            (_, true) => Scalar::new(value.int(at) as u64),
            _ => value.at(at),
        };
        channel.defined_if(at < value.shape().components() && value.at(at).is_defined(), 64)
    })
}
