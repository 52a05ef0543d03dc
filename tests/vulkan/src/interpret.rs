//! Runs a dispatch or a draw in the interpreter instead of on the device.
//!
//! The test's resources are copied into the interpreter's inputs, and the results are copied back. So a test is the same
//! at every level, and its expected values check the interpreter as they check lavapipe.

use anyhow::{Context, Result, bail};
use ash::vk::{self, DescriptorType};
use nir::{ImageDim, ImageFormat, Slot};
use nir_interpreter::{Descriptor, Filter, Inputs, Interpreter, Outputs, Sampler};

use crate::descriptors::Bindings;
use crate::{Buffer, Resource};

/// That of lavapipe, which the expected values of the cases assume.
const SUBGROUP_SIZE: u32 = 8;

const FORMATS: [(vk::Format, ImageFormat); 12] = [
    (vk::Format::R8G8B8A8_UNORM, ImageFormat::Rgba8),
    (vk::Format::R8G8B8A8_SNORM, ImageFormat::Rgba8Snorm),
    (vk::Format::R8G8B8A8_UINT, ImageFormat::Rgba8ui),
    (vk::Format::R8G8B8A8_SINT, ImageFormat::Rgba8i),
    (vk::Format::D32_SFLOAT, ImageFormat::R32f),
    (vk::Format::R32_SFLOAT, ImageFormat::R32f),
    (vk::Format::R32_UINT, ImageFormat::R32ui),
    (vk::Format::R32_SINT, ImageFormat::R32i),
    (vk::Format::R32G32_SFLOAT, ImageFormat::Rg32f),
    (vk::Format::R32G32B32A32_SFLOAT, ImageFormat::Rgba32f),
    (vk::Format::R32G32B32A32_UINT, ImageFormat::Rgba32ui),
    (vk::Format::R32G32B32A32_SINT, ImageFormat::Rgba32i),
];

fn format(format: vk::Format) -> Result<ImageFormat> {
    Ok(FORMATS.iter().find(|row| row.0 == format).with_context(|| format!("{format:?} is not in FORMATS"))?.1)
}

/// The interpreter's copy of what a test has bound.
pub(crate) struct Mirror<'a> {
    pub inputs: Inputs,
    buffers: Vec<(&'a Buffer<'a>, nir_interpreter::Buffer)>,
}

impl<'a> Mirror<'a> {
    pub fn new(bindings: &Bindings<'a>) -> Result<Self> {
        let mut mirror = Mirror { inputs: Inputs::new(), buffers: Vec::new() };
        mirror.inputs.set_subgroup_size(SUBGROUP_SIZE);
        for (&(set, binding), (ty, resources)) in bindings {
            for (index, &resource) in (0..).zip(resources) {
                mirror.bind(Descriptor::new(set, binding).at(index), *ty, resource)?;
            }
        }
        Ok(mirror)
    }

    /// The copy has the same address, which the buffer's own words may hold.
    fn buffer(&mut self, buffer: &'a Buffer<'a>) -> nir_interpreter::Buffer {
        if let Some(&(_, copy)) = self.buffers.iter().find(|(known, _)| known.raw() == buffer.raw()) {
            return copy;
        }
        let copy = self.inputs.add_buffer_at(buffer.address(), &buffer.bytes());
        self.buffers.push((buffer, copy));
        copy
    }

    fn bind(&mut self, descriptor: Descriptor, ty: DescriptorType, resource: Resource<'a>) -> Result<()> {
        match resource {
            Resource::Buffer(buffer) => {
                let copy = self.buffer(buffer);
                self.inputs.bind_buffer(descriptor, copy, ..);
            }
            Resource::BufferRange { buffer, offset, size, dynamic_offset } => {
                let (copy, start) = (self.buffer(buffer), offset + u64::from(dynamic_offset));
                self.inputs.bind_buffer(descriptor, copy, start..start.saturating_add(size));
            }
            Resource::Texels(view) => {
                let (copy, format) = (self.buffer(view.buffer), format(view.format)?);
                let image = |length| nir_interpreter::Image::new(format, ImageDim::Buffer, [length, 1, 1]);
                let length =
                    view.buffer.bytes().len() as u64 / image(1).size().context("an unknown format")?;
                self.inputs.bind_image(descriptor, copy, image(length as u32));
            }
            Resource::Image(image) => {
                if ty != DescriptorType::SAMPLER {
                    let (texels, [width, height]) =
                        (self.inputs.add_buffer(&testkit::to_bytes(&image.words()?)), image.extent());
                    let layout =
                        nir_interpreter::Image::new(format(image.format)?, ImageDim::D2, [width, height, 1]);
                    self.inputs.bind_image(descriptor, texels, layout);
                }
                let filter =
                    if image.filter == vk::Filter::LINEAR { Filter::Linear } else { Filter::Nearest };
                self.inputs.bind_sampler(descriptor, Sampler::new(filter));
            }
            Resource::Geometry(_) => bail!("the interpreter has no ray traversal of its own"),
        }
        Ok(())
    }

    /// Runs a shader, and writes its results to the device's buffers.
    pub fn run(&self, shader: &nir::Shader) -> Result<Outputs> {
        let outputs = Interpreter::new(shader)?.run(&self.inputs).map_err(|error| {
            let quote = error.quote(shader).unwrap_or_default();
            anyhow::Error::new(error).context(quote)
        })?;
        for &(buffer, copy) in &self.buffers {
            buffer.write(0, &outputs.buffer(copy));
        }
        Ok(outputs)
    }

    /// Draws triangles into a square image of zeros, and gives its RGBA pixels row by row.
    pub fn draw(
        mut self,
        [vertex, fragment]: [&nir::Shader; 2],
        size: u32,
        vertex_count: u32,
    ) -> Result<Vec<[u8; 4]>> {
        self.inputs.set_invocations(vertex_count);
        self.inputs.set_viewport(size, size);
        let vertices = self.run(vertex)?;
        let mut pixels = vec![[0; 4]; size.pow(2) as usize];
        for triangle in 0..vertex_count / 3 {
            for corner in 0..3 {
                self.inputs.set_vertex(corner, &vertices, 3 * triangle + corner);
            }
            let fragments = self.run(fragment)?;
            for (number, pixel) in (0..).zip(&mut pixels) {
                for (channel, bits) in pixel.iter_mut().zip(fragments.output(number, Slot::Location(0), 0)) {
                    *channel = bits.map_or(*channel, |bits| {
                        (f32::from_bits(bits).clamp(0.0, 1.0) * 255.0).round() as u8
                    });
                }
            }
        }
        Ok(pixels)
    }
}
