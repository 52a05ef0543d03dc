//! Turns pictures into the texels of the image that a shader declares, and those back into pixels.
//!
//! A picture's channel is a float from 0 to 1, or an integer from 0 to 255 in an image of integers.

use nir_interpreter::Image;
use spirv2nir::nir::{BaseType, ImageDim, ImageFormat, ImageType, Literal, Shape};

use super::MOST_BYTES;
use super::picture::{Picture, WIDENING, to_byte};

const CUBE_FACES: usize = 6;
/// A multisampled image gets this many equal samples in each texel.
const SAMPLES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Float,
    Unorm,
    Snorm,
    Int,
    Uint,
}

/// A format whose channels all have the same whole number of bytes.
#[derive(Clone, Copy)]
pub struct Format {
    name: ImageFormat,
    channels: usize,
    bits: u8,
    encoding: Encoding,
}

impl Format {
    /// Reads a format's name, which is GLSL's: the channels, their bits and a suffix, as in `rg16_snorm`.
    fn parse(name: ImageFormat) -> Option<Self> {
        let rest = name.name().trim_start_matches(['r', 'g', 'b', 'a']);
        let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let encoding = match suffix {
            "f" => Encoding::Float,
            "" => Encoding::Unorm,
            "_snorm" => Encoding::Snorm,
            "i" => Encoding::Int,
            "ui" => Encoding::Uint,
            _ => return None,
        };
        let bits = rest[..rest.len() - suffix.len()].parse().ok()?;
        Some(Self { name, channels: name.name().len() - rest.len(), bits, encoding })
    }

    /// The declared format. Where that is unknown or packed, it is a wide one for the type of texel, `for_floats` if that is a float.
    fn choose(declared: ImageType, for_floats: ImageFormat) -> Self {
        let fallback = match declared.texel() {
            Some(BaseType::Int64) => ImageFormat::R64i,
            Some(BaseType::Uint64) => ImageFormat::R64ui,
            Some(texel) if texel.is_integer() && texel.is_signed() => ImageFormat::Rgba32i,
            Some(texel) if texel.is_integer() => ImageFormat::Rgba32ui,
            _ => for_floats,
        };
        Self::parse(declared.format()).or(Self::parse(fallback)).expect("no fallback is a packed format")
    }

    pub fn of_texel_buffer(declared: ImageType) -> Self {
        Self::choose(declared, ImageFormat::Rgba32f)
    }

    pub fn name(self) -> ImageFormat {
        self.name
    }

    pub fn is_integer(self) -> bool {
        matches!(self.encoding, Encoding::Int | Encoding::Uint)
    }

    /// The bytes of a texel.
    pub fn size(self) -> usize {
        self.channels * self.channel_size()
    }

    fn channel_size(self) -> usize {
        usize::from(self.bits / 8)
    }

    /// The largest value of a channel that is no float.
    fn largest(self) -> u64 {
        let is_signed = matches!(self.encoding, Encoding::Snorm | Encoding::Int);
        u64::MAX >> (64 - self.bits + u8::from(is_signed))
    }

    fn encode(self, channel: u16) -> u64 {
        let fraction = f64::from(channel) / f64::from(u16::MAX);
        match self.encoding {
            Encoding::Float => Literal::float_bits(fraction, self.bits),
            Encoding::Unorm | Encoding::Snorm => (fraction * self.largest() as f64).round() as u64,
            Encoding::Int | Encoding::Uint => u64::from(channel / WIDENING).min(self.largest()),
        }
    }

    fn decode(self, bytes: &[u8]) -> u8 {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let literal = Literal::splat(Shape::scalar(self.bits), bits);
        match self.encoding {
            Encoding::Float => to_byte(literal.float(0)),
            Encoding::Unorm => to_byte(bits as f64 / self.largest() as f64),
            Encoding::Snorm => to_byte(literal.int(0) as f64 / self.largest() as f64),
            Encoding::Int => literal.int(0).clamp(0, 255) as u8,
            Encoding::Uint => bits.min(255) as u8,
        }
    }
}

/// How the bytes of a bound image are laid out.
pub struct Texels {
    pub image: Image,
    pub format: Format,
    pub width: u32,
    samples: usize,
}

/// Makes an image of a picture for each layer, cube face or 3D slice. `is_storage` says whether the shader may write it.
pub fn upload(
    declared: ImageType,
    is_storage: bool,
    pictures: &[Picture],
) -> Result<(Texels, Vec<u8>), String> {
    let [width, height] = pictures[0].size;
    if let Some(Picture { size: [other_width, other_height], .. }) =
        pictures.iter().find(|picture| picture.size != [width, height])
    {
        return Err(format!("its layers differ in size: {width}x{height} and {other_width}x{other_height}"));
    }
    let layers = layer_count(declared, pictures.len(), width == height)?;
    let format = Format::choose(
        declared,
        match pictures.iter().all(Picture::fits_bytes) {
            _ if is_storage => ImageFormat::Rgba32f,
            true => ImageFormat::Rgba8,
            false => ImageFormat::Rgba16,
        },
    );
    let samples = if declared.multisampled() { SAMPLES } else { 1 };
    if (pictures[0].pixels.len() * samples * format.size()).saturating_mul(layers) > MOST_BYTES {
        return Err(format!("as {} it would have more than {} MiB", format.name, MOST_BYTES >> 20));
    }

    let mut bytes = Vec::new();
    for pixel in pictures.iter().cycle().take(layers).flat_map(|picture| &picture.pixels) {
        for &channel in pixel[..format.channels].iter().cycle().take(format.channels * samples) {
            bytes.extend(&format.encode(channel).to_le_bytes()[..format.channel_size()]);
        }
    }
    let (layers, new) = (layers as u32, |extent| Image::new(format.name, declared.dim(), extent));
    let image = match declared.dim() {
        ImageDim::D1 => new([width, 1, 1]).with_layers(height * layers),
        ImageDim::Buffer => new([width * height * layers, 1, 1]),
        ImageDim::D3 => new([width, height, layers]),
        _ => new([width, height, 1]).with_layers(layers),
    };
    Ok((Texels { image: image.with_samples(samples as u32), format, width, samples }, bytes))
}

fn layer_count(declared: ImageType, pictures: usize, is_square: bool) -> Result<usize, String> {
    match declared.dim() {
        ImageDim::Cube if !is_square => Err("the faces of a cube must be square".into()),
        ImageDim::Cube if pictures == 1 => Ok(CUBE_FACES),
        ImageDim::Cube if pictures == CUBE_FACES => Ok(pictures),
        ImageDim::Cube if declared.arrayed() && pictures.is_multiple_of(CUBE_FACES) => Ok(pictures),
        ImageDim::Cube => Err(format!("a cube takes one picture or six, not {pictures}")),
        ImageDim::D3 | ImageDim::Subpass => Ok(pictures),
        _ if pictures > 1 && !declared.arrayed() => {
            Err(format!("it is no array, and got {pictures} pictures"))
        }
        _ => Ok(pictures),
    }
}

impl Texels {
    /// The first sample of each texel, with the layers below each other. A channel that the format lacks is 0, or opaque.
    pub fn download(&self, bytes: &[u8]) -> Vec<[u8; 4]> {
        let pixel = |texel: &[u8]| {
            let mut pixel = [0, 0, 0, u8::MAX];
            for (channel, bytes) in pixel.iter_mut().zip(texel.chunks_exact(self.format.channel_size())) {
                *channel = self.format.decode(bytes);
            }
            pixel
        };
        bytes.chunks_exact(self.format.size()).step_by(self.samples).map(pixel).collect()
    }
}
