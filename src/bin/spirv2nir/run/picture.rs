//! Reads and writes PNG files. Values are taken as they are stored: no gamma or colour profile is applied.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};

use super::MOST_BYTES;
use crate::problem::Problem;

/// The most pixels of a picture: at four bytes each, they fill the interpreter's memory.
const MOST_PIXELS: u64 = MOST_BYTES as u64 / 4;

/// The factor from a channel of 8 bits to one of 16, which maps 0xff to 0xffff.
pub const WIDENING: u16 = 0x101;

/// Red, green, blue and alpha.
pub type Pixel = [u16; 4];

/// Rows of pixels from the top, with 16 bits a channel whatever the file had.
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<Pixel>,
}

impl Picture {
    /// A picture of transparent black.
    pub fn blank(size: [u32; 2]) -> Result<Self, Problem> {
        Ok(Self { size, pixels: vec![[0; 4]; pixel_count(size).map_err(Problem::refusal)?] })
    }

    /// Decodes a PNG of any colour type and bit depth. Of an animation, it takes the first frame.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        if !file.starts_with(b"\x89PNG") {
            return Err("it is no PNG file; convert it to one".into());
        }
        let damaged = |error: png::DecodingError| format!("the PNG file is damaged: {error}");
        let mut decoder = Decoder::new(Cursor::new(file));
        // This expands palettes, depths below 8 bits and transparent colours.
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged)?;
        pixel_count(reader.info().size().into())?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        bytes.truncate(frame.buffer_size());
        let channels: Vec<u16> = match frame.bit_depth {
            BitDepth::Sixteen => bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect(),
            _ => bytes.iter().map(|&byte| u16::from(byte) * WIDENING).collect(),
        };
        let pixels = channels.chunks_exact(frame.color_type.samples()).map(|pixel| match *pixel {
            [grey] => [grey, grey, grey, u16::MAX],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, u16::MAX],
            _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
        });
        Ok(Self { size: [frame.width, frame.height], pixels: pixels.collect() })
    }

    /// Whether 8 bits hold each channel exactly.
    pub fn fits_bytes(&self) -> bool {
        self.pixels.as_flattened().iter().all(|channel| channel % WIDENING == 0)
    }
}

fn pixel_count([width, height]: [u32; 2]) -> Result<usize, String> {
    match u64::from(width) * u64::from(height) {
        count @ ..=MOST_PIXELS => Ok(count as usize),
        _ => Err(format!("a picture of {width}x{height} has more than {MOST_PIXELS} pixels")),
    }
}

/// A float channel as a byte. What lies outside 0 to 1 is clamped, and a NaN gives 0.
pub fn to_byte(channel: f64) -> u8 {
    (channel * 255.0).round() as u8
}

/// An RGBA file of 8 bits a channel.
pub fn encode(width: u32, pixels: &[[u8; 4]]) -> Result<Vec<u8>, Problem> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, (pixels.len() / width as usize) as u32);
    encoder.set_color(ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()
    });
    written.map_err(|error| Problem::bug(format!("cannot encode a PNG: {error}")))?;
    Ok(file)
}
