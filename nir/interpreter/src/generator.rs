//! Seeded values for the inputs that a comparison does not know in advance.
//!
//! Nothing is generated up front. A word gets its value when the shader first reads it, and the value fits what the shader
//! is about to do with it. So bindless arrays, device addresses and untyped buffers need no special care, and the inputs
//! of a trial are exactly those that matter.
//!
//! The values keep a comparison sharp. Integers are small, so they are valid indices and short loop counts. Floats are
//! multiples of 1/64 near 1, so most sums and products need no rounding and few results overflow.

use nir::{BaseType, ImageDim, ImageFormat, ImageType, Literal};

use crate::image::Format;
use crate::memory::{REGION_SIZE, Space};
use crate::random::Random;
use crate::{AddressMode, CompareOp, Descriptor, Filter, Image, Sampler};

/// What a shader does with a value. Where it does several things, the last in this order decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    #[default]
    Unknown,
    /// It unpacks two or four small floats.
    Packed,
    Float,
    Integer,
    Boolean,
    /// It is a device address, or half of one.
    Address,
}

impl Use {
    /// This use, or if it is unknown, the one that a declared type suggests.
    pub fn or_type(self, base: Option<BaseType>) -> Self {
        match (self, base) {
            (_, Some(BaseType::Bool)) => Self::Boolean,
            (Self::Unknown, Some(base)) if base.is_float() => Self::Float,
            (Self::Unknown, Some(BaseType::Uint64)) => Self::Address,
            _ => self,
        }
    }
}

/// The ranges of one trial's values. No single choice suits every shader, so the trials take turns.
#[derive(Clone, Copy, Debug)]
struct Style {
    integers: (u64, u64),
    /// In units of [`FLOAT_STEP`].
    floats: (i64, i64),
    /// Whether all vertices get the same integers, for shaders that index descriptors by an input.
    has_uniform_integers: bool,
    /// The length of runtime arrays and texel buffers.
    elements: u32,
    image_extent: [u32; 3],
    /// With one level a sample is defined even where its derivatives are not.
    levels: u32,
}

const FLOAT_STEP: f64 = 1.0 / 64.0;

#[rustfmt::skip]
const STYLES: [Style; 8] = [
    Style { integers: (0, 3),  floats: (1, 64),     has_uniform_integers: false, elements: 4096,  image_extent: [64, 32, 16],   levels: 5 },
    Style { integers: (1, 2),  floats: (-128, 128), has_uniform_integers: true,  elements: 1100,  image_extent: [37, 45, 9],    levels: 1 },
    Style { integers: (0, 1),  floats: (8, 200),    has_uniform_integers: false, elements: 70,    image_extent: [16, 16, 16],   levels: 4 },
    Style { integers: (1, 7),  floats: (-32, 96),   has_uniform_integers: true,  elements: 65536, image_extent: [256, 128, 32], levels: 1 },
    Style { integers: (0, 40), floats: (-512, 512), has_uniform_integers: false, elements: 65536, image_extent: [128, 128, 64], levels: 7 },
    Style { integers: (1, 1),  floats: (32, 64),    has_uniform_integers: true,  elements: 4096,  image_extent: [64, 64, 64],   levels: 1 },
    Style { integers: (0, 0),  floats: (1, 32),     has_uniform_integers: true,  elements: 4096,  image_extent: [32, 32, 32],   levels: 1 },
    Style { integers: (0, 15), floats: (-64, 64),   has_uniform_integers: true,  elements: 16384, image_extent: [64, 64, 16],   levels: 3 },
];

#[derive(Clone, Debug)]
pub(crate) struct Generator {
    seed: u64,
    trial: u32,
    style: Style,
}

impl Generator {
    pub fn new(seed: u64, trial: u32) -> Self {
        Self { seed, trial, style: STYLES[trial as usize % STYLES.len()] }
    }

    /// Random numbers that depend only on the trial and on `key`.
    pub fn random(&self, key: impl std::hash::Hash) -> Random {
        Random::keyed((self.seed, self.trial, key))
    }

    /// The initial value of a scalar of `size` bytes.
    pub fn initial_value(&self, space: Space, offset: u64, size: u8, usage: Use) -> u64 {
        let is_shared =
            self.style.has_uniform_integers && usage != Use::Float && matches!(space, Space::Input(_));
        self.value(
            &mut self.random((space, if is_shared { offset % REGION_SIZE } else { offset })),
            size,
            usage,
        )
    }

    pub fn value(&self, random: &mut Random, size: u8, usage: Use) -> u64 {
        // Each half of an address is aligned, is far from any buffer, and lacks the tags of a kernel's pointers.
        const ADDRESS_BITS: u64 = 0x0fff_ff00_0fff_ff00;
        const ADDRESS_BASE: u64 = 0x3000_0000_3000_0000;
        let (low, high) = self.style.integers;
        match usage {
            Use::Float if size >= 2 => self.float(random, size * 8),
            Use::Packed => self.float(random, 16) << 16 | self.float(random, 16),
            Use::Boolean => random.below(2),
            Use::Address => random.next() & ADDRESS_BITS | ADDRESS_BASE,
            _ => low + random.below(high - low + 1),
        }
    }

    fn float(&self, random: &mut Random, bit_size: u8) -> u64 {
        let (low, high) = self.style.floats;
        Literal::float_bits((low + random.below(high.abs_diff(low) + 1) as i64) as f64 * FLOAT_STEP, bit_size)
    }

    /// The length of each runtime array.
    pub fn elements(&self) -> u64 {
        self.style.elements.into()
    }

    /// An image for a declaration. It has 32 bits in each channel, so that no stored value is hidden by rounding.
    pub fn image(&self, descriptor: Descriptor, declared: ImageType, texel: BaseType) -> Image {
        use ImageFormat::{R32f, R32ui, R64ui, Rg32f, Rg32ui, Rgba32f, Rgba32ui};
        let formats = if texel.is_float() {
            [R32f, Rg32f, Rgba32f, Rgba32f]
        } else {
            [R32ui, Rg32ui, Rgba32ui, Rgba32ui]
        };
        let channels = Format::of(declared.format()).map_or(4, Format::channels);
        let format = if texel.is_integer() && texel.bit_size() == 64 { R64ui } else { formats[channels - 1] };
        // Descriptors differ in size, so that a query of the wrong one shows.
        let more = self.random(descriptor).below(4) as u32;
        let ([width, height, depth], layers) = (self.style.image_extent, self.style.integers.1 as u32 + 2);
        let image = |extent| Image::new(format, declared.dim(), extent);
        match declared.dim() {
            ImageDim::Buffer => image([self.style.elements * 4 + more, 1, 1]),
            ImageDim::Cube => image([width + more; 3]).with_layers(6 * layers).with_levels(self.style.levels),
            ImageDim::D3 => image([width + more, height, depth]).with_levels(self.style.levels),
            _ if declared.multisampled() => {
                image([width + more, height, 1]).with_layers(layers).with_samples(8)
            }
            _ => image([width + more, height, 1]).with_layers(layers).with_levels(self.style.levels),
        }
    }

    pub fn sampler(&self, descriptor: Descriptor) -> Sampler {
        use AddressMode::{ClampToBorder, ClampToEdge, MirroredRepeat, Repeat};
        let mut random = self.random(descriptor);
        let filter = random.pick([Filter::Linear, Filter::Linear, Filter::Nearest]);
        Sampler::new(filter)
            .with_address_modes(
                [(); 3].map(|()| random.pick([Repeat, Repeat, MirroredRepeat, ClampToEdge, ClampToBorder])),
            )
            .with_border([0.25, 0.5, 0.75, 1.0])
            .with_compare_op(random.pick([CompareOp::Less, CompareOp::GreaterOrEqual]))
    }
}
