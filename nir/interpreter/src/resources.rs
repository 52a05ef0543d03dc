//! All memory and all descriptors of a run.
//!
//! [`Inputs`](crate::Inputs) fill a [`Resources`], a run works on a copy, and that copy becomes the
//! [`Outputs`](crate::Outputs). With a [`Generator`], whatever the shader asks for and nobody has bound comes into being.

use std::collections::BTreeMap;
use std::fmt;

use nir::{BaseType, ImageType, Mode, Slot};

use crate::error::Result;
use crate::generator::{Generator, Use};
use crate::image::Format;
use crate::memory::{Accessor, Fill, Memory, Owner, REGION_SIZE, Space};
use crate::value::{Scalar, Shown};
use crate::{Descriptor, Filter, Image, Sampler};

/// Bounds on the host's memory. A page holds 16 bytes of the shader's, so this allows 64 MiB of those.
const MOST_PAGES: usize = 1 << 22;
const MOST_MEMORIES: usize = 1 << 20;
/// The alignment of each memory's device address, and the least gap between two.
const ADDRESS_GRANULE: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MemoryId(pub u32);

/// The bytes of a memory that an access may reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub memory: MemoryId,
    pub start: u64,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct BoundImage {
    pub memory: MemoryId,
    pub image: Image,
    pub format: Format,
}

/// What one descriptor holds. A combined sampler has both an image and a sampler.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bound {
    pub buffer: Option<Window>,
    /// Only a generated descriptor has several: shaders declare a bindless array once for each type of image.
    pub images: Vec<(MemoryId, Image)>,
    pub sampler: Option<Sampler>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Resources {
    memories: Vec<Memory>,
    by_space: BTreeMap<Space, MemoryId>,
    by_address: BTreeMap<u64, MemoryId>,
    /// By memory: its device address, or 0 until something asks for it.
    addresses: Vec<u64>,
    descriptors: BTreeMap<Descriptor, Bound>,
    generator: Option<Generator>,
    pages: usize,
}

impl Resources {
    pub fn generated(generator: Generator) -> Self {
        Self { generator: Some(generator), ..Self::default() }
    }

    pub fn generator(&self) -> Option<&Generator> {
        self.generator.as_ref()
    }

    pub fn memory(&self, id: MemoryId) -> &Memory {
        &self.memories[id.0 as usize]
    }

    pub fn memory_count(&self) -> usize {
        self.memories.len()
    }

    /// Changes a memory, and keeps count of its pages.
    pub fn change<T>(&mut self, id: MemoryId, change: impl FnOnce(&mut Memory) -> T) -> T {
        let memory = &mut self.memories[id.0 as usize];
        let others = self.pages - memory.pages();
        let result = change(memory);
        self.pages = others + memory.pages();
        result
    }

    pub fn find(&self, space: Space) -> Option<MemoryId> {
        self.by_space.get(&space).copied()
    }

    /// Every memory that has this owner.
    pub fn owned_by(&self, owner: Owner) -> impl Iterator<Item = (MemoryId, &Memory)> {
        self.by_space
            .values()
            .map(|&id| (id, self.memory(id)))
            .filter(move |(_, memory)| memory.owner == owner)
    }

    /// The memory of this name, which is made if there is none yet.
    pub fn memory_of(&mut self, space: Space, owner: Owner, fill: Fill, size: u64) -> MemoryId {
        *self.by_space.entry(space).or_insert_with(|| {
            self.memories.push(Memory::new(space, owner, fill, size));
            self.addresses.push(0);
            MemoryId(self.memories.len() as u32 - 1)
        })
    }

    /// A memory that the pipeline fills. What it lacks is generated if possible, and otherwise as `missing` says.
    pub fn input_memory(&mut self, space: Space, missing: Fill, size: u64) -> MemoryId {
        // A lowering may reach these two by address, so they must end before the next memory starts.
        let has_address = matches!(space, Space::Block(Mode::PushConstant | Mode::ShaderRecord));
        match self.generator {
            Some(_) if has_address => {
                self.memory_of(space, Owner::Outside, Fill::Generated, ADDRESS_GRANULE / 2)
            }
            Some(_) => self.memory_of(space, Owner::Outside, Fill::Generated, REGION_SIZE),
            None => self.memory_of(space, Owner::Outside, missing, size),
        }
    }

    pub fn output_memory(&mut self, space: Space) -> MemoryId {
        self.memory_of(space, Owner::Outside, Fill::Undefined, REGION_SIZE)
    }

    pub fn forget_writes(&mut self, owner: Owner) {
        for id in Vec::from_iter(self.owned_by(owner).map(|(id, _)| id)) {
            self.change(id, Memory::forget_writes);
        }
    }

    /// Applies [`Memory::move_region`] to all outputs.
    pub fn move_outputs(&mut self, from: u32, to: Option<u32>) {
        let outputs = self.by_space.range(Space::Output(Slot::Location(0))..Space::Buffer(0));
        for id in Vec::from_iter(outputs.map(|(_, &id)| id)) {
            self.change(id, |memory| memory.move_region(from, to));
        }
    }

    /// Restores the inputs after a run. What the run generated stays.
    pub fn into_initial(mut self) -> Self {
        for id in (0..self.memories.len() as u32).map(MemoryId) {
            self.change(id, Memory::forget_writes);
        }
        // The next shader may number its variables in another way.
        self.by_space.retain(|_, id| self.memories[id.0 as usize].owner == Owner::Outside);
        self
    }
}

/// Loads and stores. The caller has checked the bounds.
impl Resources {
    pub fn read(
        &mut self,
        id: MemoryId,
        offset: u64,
        size: u8,
        usage: Use,
        reader: Option<Accessor>,
    ) -> Result<Scalar> {
        if let Some(scalar) = self.memory(id).read(offset, size, reader) {
            return Ok(scalar);
        }
        let space = self.memory(id).space;
        let value = self
            .generator
            .as_ref()
            .map_or(0, |generator| generator.initial_value(space, offset, size, usage));
        self.change(id, |memory| memory.add_initial(offset, &value.to_le_bytes()[..size.into()]));
        self.check_size()?;
        Ok(self.memory(id).read(offset, size, reader).unwrap_or_default())
    }

    pub fn write(&mut self, id: MemoryId, write: impl FnOnce(&mut Memory)) -> Result {
        self.change(id, write);
        self.check_size()
    }

    fn check_size(&self) -> Result {
        if self.pages > MOST_PAGES || self.memories.len() > MOST_MEMORIES {
            return Err(error!(Limit, "the run touches more memory than the interpreter allows"));
        }
        Ok(())
    }
}

/// Device addresses.
impl Resources {
    pub fn address_of(&mut self, id: MemoryId) -> u64 {
        if self.known_address(id) == 0 {
            self.set_address(id, self.free_address());
        }
        self.known_address(id)
    }

    pub fn set_address(&mut self, id: MemoryId, address: u64) {
        self.addresses[id.0 as usize] = address;
        self.by_address.insert(address, id);
    }

    /// An address beyond all memories that have one.
    pub fn free_address(&self) -> u64 {
        // A generated memory has no real size. The shader reaches such a one by address only near its start.
        let extent = |memory: &Memory| if memory.size >= REGION_SIZE { ADDRESS_GRANULE } else { memory.size };
        let last = self.by_address.last_key_value();
        let end = last.map_or(0, |(start, &last)| start.wrapping_add(extent(self.memory(last))));
        end.wrapping_add(2 * ADDRESS_GRANULE - 1) & !(ADDRESS_GRANULE - 1)
    }

    /// The address of a memory that already has one.
    pub fn known_address(&self, id: MemoryId) -> u64 {
        self.addresses[id.0 as usize]
    }

    /// The memory that an address lies in, and the offset in it.
    pub fn resolve_address(&mut self, address: u64) -> Result<(MemoryId, u64)> {
        /// No memory lies this close to the null address, so an access that a pass widens never reaches that.
        const NULL_MARGIN: u64 = 16;
        let below = self.by_address.range(..=address).next_back().map(|(start, &id)| (id, address - start));
        // An address just beyond a memory still belongs to it, so that an overrun is out of bounds.
        match below.filter(|&(id, offset)| offset < self.memory(id).size.saturating_add(ADDRESS_GRANULE)) {
            Some(found) if found.1 < ADDRESS_GRANULE || self.memory(found.0).size < REGION_SIZE => Ok(found),
            _ if self.generator.is_some() && (NULL_MARGIN..=u64::MAX - NULL_MARGIN).contains(&address) => {
                Ok((self.memory_of(Space::DeviceMemory, Owner::Outside, Fill::Generated, u64::MAX), address))
            }
            _ => Err(error!(OutOfBounds, "the address {address:#x} lies in no buffer")),
        }
    }
}

/// Descriptors.
impl Resources {
    pub fn bound_mut(&mut self, descriptor: Descriptor) -> &mut Bound {
        self.descriptors.entry(descriptor).or_default()
    }

    /// The buffer of a descriptor. A generated one gets `size`'s bytes for the trial's length of runtime arrays.
    pub fn buffer(&mut self, descriptor: Descriptor, size: impl FnOnce(u64) -> u64) -> Result<Window> {
        if let Some(window) = self.descriptors.get(&descriptor).and_then(|bound| bound.buffer) {
            return Ok(window);
        }
        let size = size(self.generator_for("buffer", descriptor)?.elements()).min(REGION_SIZE / 2);
        let memory =
            self.memory_of(Space::GeneratedBuffer(descriptor), Owner::Outside, Fill::Generated, size);
        Ok(*self.bound_mut(descriptor).buffer.insert(Window { memory, start: 0, size }))
    }

    /// The image of a descriptor, which must fit the declaration and, if the access has one, the type of its texels.
    pub fn image(
        &mut self,
        descriptor: Descriptor,
        declared: ImageType,
        texel: Option<BaseType>,
    ) -> Result<BoundImage> {
        let class = |texel: BaseType| (texel.is_float(), texel.is_integer() && texel.bit_size() == 64);
        if let (Some(declared), Some(accessed)) = (declared.texel(), texel)
            && class(declared) != class(accessed)
        {
            return Err(error!(InvalidShader, "an image of {declared} is accessed as {accessed}"));
        }
        let texel = declared.texel().or(texel);
        let images = self.descriptors.get(&descriptor).map_or(&[][..], |bound| &bound.images);
        if let Some(found) = images.iter().find_map(|&(memory, image)| fit(memory, image, declared, texel)) {
            return Ok(found);
        }
        let misfit = |image: Image| {
            error!(InvalidInputs, "the image at {descriptor} ({image}) cannot be a {declared} one")
        };
        if let (Some(&(_, image)), None) = (images.first(), &self.generator) {
            return Err(misfit(image));
        }
        let space = Space::GeneratedImage(descriptor, images.len() as u32);
        let image = self.generator_for("image", descriptor)?.image(
            descriptor,
            declared,
            texel.unwrap_or(BaseType::Float32),
        );
        let memory = self.memory_of(space, Owner::Outside, Fill::Generated, image.size().unwrap_or(0));
        self.bound_mut(descriptor).images.push((memory, image));
        fit(memory, image, declared, texel).ok_or_else(|| misfit(image))
    }

    pub fn sampler(&mut self, descriptor: Descriptor, format: Format) -> Result<Sampler> {
        let sampler = match self.descriptors.get(&descriptor).and_then(|bound| bound.sampler) {
            Some(sampler) => sampler,
            None => {
                let sampler = self.generator_for("sampler", descriptor)?.sampler(descriptor);
                *self.bound_mut(descriptor).sampler.insert(sampler)
            }
        };
        // Integers cannot be filtered, and an application would know that.
        Ok(if self.generator.is_some() && !format.is_float() {
            Sampler::new(Filter::Nearest)
        } else {
            sampler
        })
    }

    fn generator_for(&self, kind: &str, descriptor: Descriptor) -> Result<&Generator> {
        self.check_size()?;
        self.generator.as_ref().ok_or_else(|| error!(InvalidInputs, "no {kind} is bound at {descriptor}"))
    }
}

fn fit(memory: MemoryId, image: Image, declared: ImageType, texel: Option<BaseType>) -> Option<BoundImage> {
    let format = image.format()?;
    let holds = |texel: BaseType| {
        texel.is_float() == format.is_float()
            && (texel.is_float() || (texel.bit_size() == 64) == (format.word_size() == 8))
    };
    let fits = image.dim() == Image::stored_dim(declared.dim())
        && (image.samples() > 1) == declared.multisampled()
        && texel.is_none_or(holds);
    fits.then_some(BoundImage { memory, image, format })
}

impl fmt::Display for Resources {
    /// Lists the images and samplers, and the initial words of each memory in runs of up to four.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (descriptor, bound) in &self.descriptors {
            if let Some(buffer) = bound.buffer {
                writeln!(f, "buffer {descriptor}: {} bytes", buffer.size)?;
            }
            for (_, image) in &bound.images {
                writeln!(f, "image {descriptor}: {image}")?;
            }
            if let Some(sampler) = bound.sampler {
                writeln!(f, "sampler {descriptor}: {sampler:?}")?;
            }
        }
        for (_, memory) in self.owned_by(Owner::Outside) {
            let mut words = BTreeMap::<u64, u32>::new();
            for (offset, byte) in memory.initial_bytes() {
                *words.entry(offset / 4).or_default() |= u32::from(byte) << (offset % 4 * 8);
            }
            for run in Vec::from_iter(words).chunk_by(|a, b| a.0 + 1 == b.0 && b.0 % 4 != 0) {
                let shown: Vec<_> =
                    run.iter().map(|&(_, word)| Shown(Scalar::new(word), 32).to_string()).collect();
                writeln!(f, "{}: {}", memory.space.describe(run[0].0 * 4), shown.join(" "))?;
            }
        }
        Ok(())
    }
}
