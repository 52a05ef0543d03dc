//! Binds the buffers, images, samplers and constants that the flags name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use nir_interpreter::{Buffer, Descriptor, Filter, Image, Inputs, Sampler};
use spirv2nir::nir::{ImageDim, ImageType, Mode, Shader, TypeKind};

use super::picture::Picture;
use super::syntax::{Data, ImageSource, Word};
use super::texels::{self, Format, Texels};
use super::{MOST_BYTES, RunArgs};
use crate::problem::Problem;

/// How many elements of an array of samplers get the default one. Its length may be unknown, or merely claimed.
const DEFAULT_SAMPLERS: u32 = 256;

/// What is bound, for reading it back after the run.
#[derive(Default)]
pub struct Resources {
    pub buffers: BTreeMap<Descriptor, Buffer>,
    pub images: BTreeMap<Descriptor, (Buffer, Texels)>,
}

/// What the shader declares at the first descriptor of each binding.
struct Declarations(Vec<(Descriptor, TypeKind)>);

impl Declarations {
    fn new(shader: &Shader) -> Self {
        let variables = shader.variables().filter(|(_, variable)| variable.mode() == Mode::Uniform);
        let declarations = variables.filter_map(|(_, variable)| {
            let decorations = variable.decorations();
            // A kernel's image has no binding, so its position among the arguments serves as one.
            let binding = decorations.binding().or(decorations.location())?;
            let kind = shader.type_kind(shader.without_arrays(variable.ty()));
            Some((Descriptor::new(decorations.set().unwrap_or(0), binding), kind))
        });
        Self(declarations.collect())
    }

    /// The type of image at a descriptor. A bindless array is declared once for each type, and then 2D is taken.
    fn image(&self, descriptor: Descriptor) -> Option<ImageType> {
        let here = self.0.iter().filter(|(first, _)| *first == descriptor.at(0));
        here.filter_map(|(_, kind)| kind.image()).min_by_key(|image| image.dim() != ImageDim::D2)
    }

    fn is_storage_image(&self, descriptor: Descriptor) -> bool {
        self.0.iter().any(|(first, kind)| *first == descriptor.at(0) && matches!(kind, TypeKind::Image(_)))
    }
}

impl Resources {
    pub fn bind(flags: &RunArgs, shader: &Shader, inputs: &mut Inputs) -> Result<Self, Problem> {
        let (mut resources, declarations) = (Self::default(), Declarations::new(shader));
        resources.bind_buffers(flags, &declarations, inputs)?;
        resources.bind_images(flags, &declarations, inputs)?;
        resources.bind_samplers(flags, &declarations, inputs);
        if let Some(data) = &flags.push_constants {
            let bytes = bytes_of(data, |target| resources.address(target, inputs))?;
            inputs.set_block(Mode::PushConstant, &bytes);
        }
        for (location, data) in &flags.uniform {
            let bytes = bytes_of(data, |target| resources.address(target, inputs))?;
            inputs.set_uniform(*location, &bytes);
        }
        Ok(resources)
    }

    fn bind_buffers(
        &mut self,
        flags: &RunArgs,
        declarations: &Declarations,
        inputs: &mut Inputs,
    ) -> Result<(), Problem> {
        for &(descriptor, ref data) in &flags.buffer {
            let bytes = bytes_of(data, |_| Ok(0))?;
            let buffer = inputs.add_buffer(&bytes);
            inputs.bind_buffer(descriptor, buffer, ..);
            if let Some(declared) = declarations.image(descriptor).filter(|it| it.dim() == ImageDim::Buffer) {
                let format = Format::of_texel_buffer(declared);
                let extent = [(bytes.len() / format.size()) as u32, 1, 1];
                inputs.bind_image(descriptor, buffer, Image::new(format.name(), ImageDim::Buffer, extent));
            }
            self.buffers.insert(descriptor, buffer);
        }
        // Buffers may point at each other, so their addresses are filled in once all exist.
        for (descriptor, data) in &flags.buffer {
            if matches!(data, Data::Words(words) if words.iter().any(|word| matches!(word, Word::Address(_))))
            {
                let bytes = bytes_of(data, |target| self.address(target, inputs))?;
                inputs.write_buffer(self.buffers[descriptor], 0, &bytes);
            }
        }
        Ok(())
    }

    fn address(&self, target: Descriptor, inputs: &Inputs) -> Result<u64, Problem> {
        let buffer = self.buffers.get(&target).ok_or_else(|| {
            Problem::refusal(format!("&{target} is the address of no buffer"))
                .hint(format!("add --buffer {target}=WORD,...; the shader need not declare that binding"))
        })?;
        Ok(inputs.buffer_address(*buffer))
    }

    fn bind_images(
        &mut self,
        flags: &RunArgs,
        declarations: &Declarations,
        inputs: &mut Inputs,
    ) -> Result<(), Problem> {
        let mut sources: BTreeMap<Descriptor, Vec<&ImageSource>> = BTreeMap::new();
        for (descriptor, source) in &flags.image {
            sources.entry(*descriptor).or_default().push(source);
        }
        for (descriptor, sources) in sources {
            let declared = declarations.image(descriptor).ok_or_else(|| {
                Problem::refusal(format!("the shader declares no image at {descriptor}"))
                    .hint("--emit json lists its bindings")
            })?;
            let layers = sources.into_iter().map(|source| match source {
                ImageSource::Blank(size) => Picture::blank(*size),
                ImageSource::File(path) => {
                    Picture::decode(&read(path)?).map_err(|why| cannot_read(path, why))
                }
            });
            let layers: Vec<Picture> = layers.collect::<Result<_, _>>()?;
            let (texels, bytes) =
                texels::upload(declared, declarations.is_storage_image(descriptor), &layers).map_err(
                    |why| Problem::refusal(format!("cannot make the image at {descriptor}: {why}")),
                )?;
            let buffer = inputs.add_buffer(&bytes);
            inputs.bind_image(descriptor, buffer, texels.image);
            self.images.insert(descriptor, (buffer, texels));
        }
        Ok(())
    }

    /// Gives a default sampler to each declared one and to each image, in case that is a combined sampler.
    fn bind_samplers(&self, flags: &RunArgs, declarations: &Declarations, inputs: &mut Inputs) {
        for (first, _) in declarations.0.iter().filter(|(_, kind)| *kind == TypeKind::Sampler) {
            for index in 0..DEFAULT_SAMPLERS {
                inputs.bind_sampler(first.at(index), Sampler::new(Filter::Linear));
            }
        }
        for (&descriptor, (_, texels)) in &self.images {
            let filter = if texels.format.is_integer() { Filter::Nearest } else { Filter::Linear };
            inputs.bind_sampler(descriptor, Sampler::new(filter));
        }
        for &(descriptor, sampler) in &flags.sampler {
            inputs.bind_sampler(descriptor, sampler);
        }
    }
}

fn bytes_of(data: &Data, address: impl Fn(Descriptor) -> Result<u64, Problem>) -> Result<Vec<u8>, Problem> {
    let words = match data {
        Data::File(path) => return read(path),
        Data::Words(words) => words,
    };
    let mut bytes = Vec::new();
    for &word in words {
        match word {
            Word::Integer(value) => bytes.extend((value as u32).to_le_bytes()),
            Word::Float(value, _) => bytes.extend(value.to_le_bytes()),
            Word::Bits(bits) => bytes.extend(bits.to_le_bytes()),
            Word::Address(target) => bytes.extend(address(target)?.to_le_bytes()),
        }
    }
    Ok(bytes)
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(length) if length <= MOST_BYTES => Ok(bytes),
        Ok(_) => Err(cannot_read(path, format!("it has more than {} MiB", MOST_BYTES >> 20))),
        Err(error) => Err(cannot_read(path, error.to_string())),
    }
}

fn cannot_read(path: &Path, why: String) -> Problem {
    Problem::refusal(format!("cannot read {}: {why}", path.display()))
}
