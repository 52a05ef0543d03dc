//! What the target has for memory accesses.

use std::collections::BTreeMap;

use super::features::features_setting;
use crate::analysis::{MemoryAccess, bytes_of};
use crate::passes::settings::positive;
use crate::passes::{Options, Setting, Target};
use crate::stored::bytes::{Put, put_fields};
use crate::{AtomicOp, Body, Instr, IntrinsicOp, Mode, Shape, index};

/// How `explicit-io` addresses a kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressFormat {
    /// The derefs stay.
    Deref,
    /// A resource and a 32-bit offset, as for `load_ssbo`. Only uniform and storage buffers have resources.
    IndexOffset,
    /// One 32-bit offset: within shared, scratch or push-constant memory, or else into device memory.
    Offset32,
    /// A 64-bit device address, as for `load_global`.
    Address64,
}

flags! {
    /// What a machine's loads and stores can do, in every kind of memory.
    pub struct MemoryFeatures(u8): u32 {
        /// An access of 8 or 16 bits may have several components.
        const NARROW_VECTORS = 1;
        /// An access to a uniform or storage buffer that is flagged
        /// [`BOUNDS_CHECKED`](crate::Access::BOUNDS_CHECKED) checks its own bounds.
        const BOUNDED_ACCESS = 1 << 1;
        /// The sum of a 32-bit offset and an access's constant wraps around, as `iadd` does.
        const WRAPPING_OFFSETS = 1 << 2;
    }
}

/// The loads and stores that one kind of memory has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct AccessSizes {
    /// The union of the components' bit sizes. It includes 32.
    bit_sizes: u32,
    /// At least 4.
    max_bytes: u32,
    /// An access needs the alignment of its size, rounded up to a power of two, but no more than this.
    max_alignment: u32,
}

impl AccessSizes {
    const ALL: Self = Self { bit_sizes: 8 | 16 | 32 | 64, max_bytes: 128, max_alignment: 1 };
    const ALIGNED_WORDS: Self = Self { bit_sizes: 32, max_bytes: 16, max_alignment: 4 };
    const UP_TO_FOUR_WORDS: Self = Self { bit_sizes: 8 | 16 | 32, ..Self::ALIGNED_WORDS };
}

/// What the target has in one kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct ModeLimits {
    format: Option<AddressFormat>,
    sizes: AccessSizes,
    max_offset: u32,
}

impl ModeLimits {
    const fn new(sizes: AccessSizes, max_offset: u32) -> Self {
        Self { format: None, sizes, max_offset }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Memory {
    modes: BTreeMap<Mode, ModeLimits>,
    /// For the modes that are not in the map.
    other_modes: ModeLimits,
    /// For each atomic op that is missing at some bit sizes, their union.
    lacking_atomics: BTreeMap<AtomicOp, u8>,
    pub(in crate::passes) buffer_alignment: u32,
    pub(in crate::passes) features: MemoryFeatures,
}

put_fields! {
    AccessSizes { bit_sizes, max_bytes, max_alignment }
    ModeLimits { format, sizes, max_offset }
}

impl Put for Memory {
    /// Whether a mode has an entry of its own makes no difference.
    fn put(&self, out: &mut Vec<u8>) {
        let Self { modes: _, other_modes: _, lacking_atomics: _, buffer_alignment, features } = *self;
        AtomicOp::all().for_each(|op| u32::from(self.lacking_sizes(op)).put(out));
        Mode::all().for_each(|mode| self.limits(mode).put(out));
        (buffer_alignment, features).put(out);
    }
}

impl Default for Memory {
    fn default() -> Self {
        Self::uniform(ModeLimits::new(AccessSizes::ALL, 0), MemoryFeatures::all())
    }
}

impl Memory {
    fn uniform(limits: ModeLimits, features: MemoryFeatures) -> Self {
        let (modes, lacking_atomics) = Default::default();
        Self { modes, other_modes: limits, lacking_atomics, buffer_alignment: 16, features }
    }

    pub(super) fn minimal() -> Self {
        Self::uniform(ModeLimits::new(AccessSizes::ALIGNED_WORDS, 0), MemoryFeatures::empty())
    }

    /// Constants come through a cache that reads only words, and wide accesses to shared memory are fully aligned.
    pub(super) fn desktop() -> Self {
        let shared = AccessSizes { max_alignment: 16, ..AccessSizes::UP_TO_FOUR_WORDS };
        let modes = BTreeMap::from([
            (Mode::Ubo, ModeLimits::new(AccessSizes::ALIGNED_WORDS, 0xffff)),
            (Mode::PushConstant, ModeLimits::new(AccessSizes::ALIGNED_WORDS, 0xffff)),
            (Mode::Shared, ModeLimits::new(shared, 0xffff)),
        ]);
        let others = ModeLimits::new(AccessSizes::UP_TO_FOUR_WORDS, 0xfff);
        Self { modes, ..Self::uniform(others, MemoryFeatures::BOUNDED_ACCESS) }
    }

    /// What the target lacks to run an instruction, if anything.
    pub(super) fn lacks(&self, body: &Body, instr: Instr) -> Option<String> {
        let access = MemoryAccess::of(body, instr)?;
        let mode = access.mode;
        let sum = body.as_intrinsic(access.offset).filter(|sum| sum.op() == IntrinsicOp::ADD_BASE);
        let base = sum.and_then(|sum| sum.get(index::Base)).unwrap_or(0);
        if self.reached_as(mode) != mode {
            Some(format!("access to {mode} memory by resource"))
        } else if !self.has_size_of(&access) {
            Some(format!(
                "{} accesses to {mode} memory at an alignment of {}",
                access.shape, access.alignment
            ))
        } else if access.is_bounded() && !self.checks_bounds(mode) {
            Some("bounded accesses".to_owned())
        } else if let Some(op) = self.lacking_atomic(body, &access) {
            Some(format!("a {}-bit atomic {op}", access.shape.bit_size()))
        } else {
            (base > self.max_offset(mode)).then(|| format!("a constant offset of {base} in {mode} memory"))
        }
    }

    pub(in crate::passes) fn has_all_atomics(&self) -> bool {
        self.lacking_atomics.is_empty()
    }

    /// The op of an access, if it is an atomic that the machine lacks.
    pub(in crate::passes) fn lacking_atomic(&self, body: &Body, access: &MemoryAccess) -> Option<AtomicOp> {
        let op = body.as_intrinsic(access.instr)?.get(index::AtomicOp)?;
        (self.lacking_sizes(op) & access.shape.bit_size() != 0).then_some(op)
    }

    fn lacking_sizes(&self, op: AtomicOp) -> u8 {
        self.lacking_atomics.get(&op).copied().unwrap_or(0)
    }

    fn limits(&self, mode: Mode) -> ModeLimits {
        self.modes.get(&mode).copied().unwrap_or(self.other_modes)
    }

    fn limits_mut(&mut self, mode: Mode) -> &mut ModeLimits {
        self.modes.entry(mode).or_insert(self.other_modes)
    }

    pub(in crate::passes) fn format(&self, mode: Mode) -> Option<AddressFormat> {
        self.limits(mode).format
    }

    /// The bit size of a buffer's device address, if the target reaches buffers of this mode by one.
    pub(in crate::passes) fn buffer_address_bits(&self, mode: Mode) -> Option<u8> {
        match (mode, self.format(mode)?) {
            (Mode::Ubo | Mode::Ssbo, AddressFormat::Offset32) => Some(32),
            (Mode::Ubo | Mode::Ssbo, AddressFormat::Address64) => Some(64),
            _ => None,
        }
    }

    /// The mode of the ops that an access to this mode ends up as.
    pub(in crate::passes) fn reached_as(&self, mode: Mode) -> Mode {
        match self.buffer_address_bits(mode) {
            Some(_) if mode == Mode::Ubo => Mode::Constant,
            Some(_) => Mode::Global,
            None => mode,
        }
    }

    /// Whether the machine itself checks the bounds of buffers of this mode. An address has no bounds.
    pub(in crate::passes) fn checks_bounds(&self, mode: Mode) -> bool {
        self.features.contains(MemoryFeatures::BOUNDED_ACCESS) && self.reached_as(mode) == mode
    }

    /// Whether there is a load or a store of this shape, at an address that is a multiple of `alignment`.
    pub(in crate::passes) fn has_size(&self, mode: Mode, shape: Shape, alignment: u32) -> bool {
        let (sizes, bytes) = (self.limits(self.reached_as(mode)).sizes, bytes_of(shape));
        let is_narrow_vector = shape.bit_size() < 32 && shape.components() > 1;
        sizes.bit_sizes & u32::from(shape.bit_size()) != 0
            && bytes <= sizes.max_bytes
            && alignment >= bytes.next_power_of_two().min(sizes.max_alignment)
            && (!is_narrow_vector || self.features.contains(MemoryFeatures::NARROW_VECTORS))
    }

    /// The same for an instruction. Atomics and cooperative matrices keep their size.
    pub(in crate::passes) fn has_size_of(&self, access: &MemoryAccess) -> bool {
        !(access.is_load() || access.is_store()) || self.has_size(access.mode, access.shape, access.alignment)
    }

    pub(in crate::passes) fn max_offset(&self, mode: Mode) -> u32 {
        self.limits(self.reached_as(mode)).max_offset
    }
}

/// The machine's memory. Scratch memory is [`Mode::Function`], and `load_global_constant` reads [`Mode::Constant`].
impl Target {
    /// How a kind of memory is addressed, as [`Options::address_format`] describes.
    #[must_use]
    pub fn address_format(mut self, mode: Mode, format: AddressFormat) -> Self {
        self.memory.limits_mut(mode).format = Some(format);
        self
    }

    /// What the start of every bound range is a multiple of, as [`Options::buffer_alignment`] describes.
    #[must_use]
    pub fn buffer_alignment(mut self, bytes: u32) -> Self {
        self.memory.buffer_alignment = power_of_two_in(bytes);
        self
    }

    /// The loads and stores of a kind of memory. By default it has all, at any alignment.
    ///
    /// `bit_sizes` is the union of the components' sizes, such as `16 | 32`, and `max_bytes` the size of the largest
    /// access. An access needs the alignment of its size, rounded up to a power of two, but no more than
    /// `max_alignment`. One aligned 32-bit word is always possible.
    #[must_use]
    pub fn access_sizes(mut self, mode: Mode, bit_sizes: u32, max_bytes: u32, max_alignment: u32) -> Self {
        self.memory.limits_mut(mode).sizes = AccessSizes {
            bit_sizes: bit_sizes & AccessSizes::ALL.bit_sizes | 32,
            max_bytes: max_bytes.clamp(4, AccessSizes::ALL.max_bytes),
            max_alignment: max_alignment.clamp(1, AccessSizes::ALL.max_bytes).next_power_of_two(),
        };
        self
    }

    /// The largest constant that an access to a kind of memory can add to its offset or address. The default is 0,
    /// with which no `add_base` appears.
    #[must_use]
    pub fn max_constant_offset(mut self, mode: Mode, bytes: u32) -> Self {
        self.memory.limits_mut(mode).max_offset = bytes;
        self
    }

    /// Says whether the machine has an atomic op at a bit size, or at every size for 0. By default it has all. One that
    /// it lacks becomes a loop around a compare-and-swap. Images are not affected.
    #[must_use]
    pub fn atomic_op(mut self, op: AtomicOp, bit_size: u8, has: bool) -> Self {
        const ALL_SIZES: u8 = 8 | 16 | 32 | 64;
        let sizes = if bit_size == 0 { ALL_SIZES } else { bit_size & ALL_SIZES };
        let lacking = self.memory.lacking_atomics.entry(op).or_default();
        *lacking = if has { *lacking & !sizes } else { *lacking | sizes };
        self.memory.lacking_atomics.retain(|_, lacking| *lacking != 0);
        self
    }

    /// What loads and stores can do. The default is everything.
    #[must_use]
    pub fn with_memory_features(mut self, features: MemoryFeatures) -> Self {
        self.memory.features = features;
        self
    }

    /// What [`with_memory_features`](Self::with_memory_features) or the preset has set.
    pub fn memory_features(&self) -> MemoryFeatures {
        self.memory.features
    }
}

/// The largest power of two that divides a number, and 1 for 0.
fn power_of_two_in(bytes: u32) -> u32 {
    1 << bytes.max(1).trailing_zeros()
}

impl Options {
    /// Chooses how `explicit-io` addresses a kind of memory. It refuses a format that the mode cannot have.
    ///
    /// By default buffers have an index and an offset, push constants and shared memory an offset, and global memory
    /// an address. In a kernel, so have constant, function and generic memory. Other derefs stay.
    #[must_use]
    pub fn address_format(self, mode: Mode, format: AddressFormat) -> Self {
        self.with_target(|target| target.address_format(mode, format))
    }

    /// What the start of every bound range is a multiple of, in bytes. It caps the alignment that `explicit-io`
    /// claims. The default is 16, and 0 promises nothing, as 1 does.
    #[must_use]
    pub fn buffer_alignment(self, bytes: u32) -> Self {
        self.with_target(|target| target.buffer_alignment(bytes))
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    Setting {
        name: "address-format",
        summary: "MODE:FORMAT, such as ssbo:address64. The formats are deref, index-offset, offset32 and address64",
        apply: |options, value| {
            let (mode, format) = mode_and_rest(value)?;
            let format = match format {
                "deref" => AddressFormat::Deref,
                "index-offset" => AddressFormat::IndexOffset,
                "offset32" => AddressFormat::Offset32,
                "address64" => AddressFormat::Address64,
                _ => return None,
            };
            Some(options.address_format(mode, format))
        },
    },
    Setting {
        name: "buffer-alignment",
        summary: "The bytes that the start of every bound buffer range is a multiple of, at least 1",
        apply: |options, value| Some(options.buffer_alignment(positive(value)?)),
    },
    Setting {
        name: "access-sizes",
        summary: "MODE:BITS:BYTES:ALIGNMENT, such as ssbo:16+32:16:4: the loads and stores that a memory has",
        apply: |options, value| {
            let (mode, rest) = mode_and_rest(value)?;
            let [bit_sizes, bytes, alignment] = rest.split(':').collect::<Vec<_>>().try_into().ok()?;
            let bit_size = |text| positive(text).filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
            let bit_sizes = bit_sizes.split('+').try_fold(0, |all, text| Some(all | bit_size(text)?))?;
            let (bytes, alignment) = (positive(bytes)?, positive(alignment)?);
            Some(options.with_target(|target| target.access_sizes(mode, bit_sizes, bytes, alignment)))
        },
    },
    Setting {
        name: "max-constant-offset",
        summary: "MODE:BYTES, such as shared:65535: the largest constant that an access adds to its offset",
        apply: |options, value| {
            let (mode, bytes) = mode_and_rest(value)?;
            let bytes = bytes.parse().ok()?;
            Some(options.with_target(|target| target.max_constant_offset(mode, bytes)))
        },
    },
    Setting {
        name: "without-atomics",
        summary: "The atomics that the machine lacks, at every size or at one, such as fadd+fmin:64",
        apply: |options, value| {
            value.split('+').try_fold(options, |options, item| {
                let (name, bits) = item.split_once(':').unwrap_or((item, "0"));
                let op = AtomicOp::all().find(|op| op.name() == name)?;
                let bits = bits.parse().ok().filter(|bits| matches!(bits, 0 | 8 | 16 | 32 | 64))?;
                Some(options.with_target(|target| target.atomic_op(op, bits, false)))
            })
        },
    },
    features_setting!(
        "memory-features",
        "What loads and stores can do: narrow-vectors+bounded-access+wrapping-offsets, or fewer",
        MemoryFeatures,
        memory_features,
        with_memory_features
    ),
];

fn mode_and_rest(value: &str) -> Option<(Mode, &str)> {
    let (name, rest) = value.split_once(':')?;
    Some((Mode::all().find(|mode| mode.name() == name)?, rest))
}
