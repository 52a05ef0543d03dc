//! Reading ALU instructions: their flags, sources and swizzles.

use super::record::Record;
use crate::{AluOp, Body, Shape, Value};

flags! {
    /// What an ALU instruction, or an arithmetic intrinsic, promises or demands beyond its op.
    pub struct AluFlags(u8): u32 {
        /// It may not be fused, reassociated or otherwise changed in a way that changes its result. All float
        /// arithmetic that an invariant output depends on is exact.
        const EXACT = 1;
        /// NaNs behave as IEEE 754 says.
        const PRESERVE_NAN = 1 << 1;
        /// Infinities behave as IEEE 754 says.
        const PRESERVE_INF = 1 << 2;
        /// The sign of a zero matters.
        const PRESERVE_SIGNED_ZERO = 1 << 3;
        /// The signed result does not overflow.
        const NO_SIGNED_WRAP = 1 << 4;
        /// The unsigned result does not overflow.
        const NO_UNSIGNED_WRAP = 1 << 5;
        /// 16 bits of precision are enough.
        const RELAXED_PRECISION = 1 << 6;
    }
}

/// A narrow swizzle, which takes one byte, has this many positions and can name this many components.
pub(super) const NARROW_COMPONENTS: u8 = 4;

/// The narrow identity swizzle, by the number of positions that are read.
pub(super) const IDENTITY_BYTES: [u32; 5] = [0, 0, 0b01_00, 0b10_01_00, 0b11_10_01_00];

/// Which component of a source each component of an operand reads. Unused positions mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub(super) u64);

impl Swizzle {
    /// Each position reads its own component.
    pub const IDENTITY: Self = Self(0xfedc_ba98_7654_3210);

    /// The swizzle that reads these components, of which there are at most 16.
    #[inline]
    pub fn new(components: impl IntoIterator<Item = u8>) -> Self {
        let positions = (0..64).step_by(4).zip(components);
        Self(positions.fold(0, |bits, (shift, component)| bits | u64::from(component & 15) << shift))
    }

    /// The swizzle with a nibble for each position, the first lowest.
    #[inline]
    pub(crate) const fn from_nibbles(nibbles: u64) -> Self {
        Self(nibbles)
    }

    /// Every position reads this component.
    #[inline]
    pub const fn splat(component: u8) -> Self {
        Self((component & 15) as u64 * 0x1111_1111_1111_1111)
    }

    /// The component that a position reads.
    #[inline]
    pub const fn get(self, position: u8) -> u8 {
        (self.0 >> ((position & 15) * 4) & 15) as u8
    }

    /// Whether the first `count` positions read their own components.
    #[inline]
    pub const fn is_identity(self, count: u8) -> bool {
        self.first(count).0 == Self::IDENTITY.first(count).0
    }

    /// The swizzle that reads through `outer` what this one gives, in the first `count` positions.
    #[inline]
    #[must_use]
    pub fn then(self, outer: Self, count: u8) -> Self {
        if count == 1 {
            return Self(self.get(outer.get(0)) as u64);
        }
        Self::new((0..count).map(|position| self.get(outer.get(position))))
    }

    /// The swizzle with 0 in all but its first `count` positions, which is how instructions hold it.
    #[inline]
    #[must_use]
    pub const fn first(self, count: u8) -> Self {
        if count >= 16 { self } else { Self(self.0 & !(u64::MAX << (count * 4))) }
    }

    /// Whether the first `count` positions all read one of the first `components`, of which there are 1 to 16.
    #[inline]
    pub(crate) const fn stays_within(self, count: u8, components: u8) -> bool {
        if count == 1 {
            return self.get(0) < components;
        }
        // Each nibble gets a byte of its own, and carries into that byte's fifth bit if it is too large.
        const EACH: u64 = 0x0101_0101_0101_0101;
        let (nibbles, room) = (self.first(count).0, (16 - components) as u64 * EACH);
        (((nibbles & (0xf * EACH)) + room) | ((nibbles >> 4 & (0xf * EACH)) + room)) & (0x10 * EACH) == 0
    }

    /// The narrow form, with two bits for each of four positions, if that is enough.
    #[inline]
    pub(super) const fn to_byte(self) -> Option<u32> {
        let bits = self.0 as u32;
        let pairs = (bits | bits >> 2) & 0x0f0f;
        if self.0 & !0x3333 == 0 { Some((pairs | pairs >> 4) & 0xff) } else { None }
    }

    /// The narrow forms of the first `count` positions of up to four swizzles, a byte each, if those are enough.
    ///
    /// It packs all four at once: each gets a 16-bit lane, whose four nibbles are squeezed to two bits each.
    #[inline(always)]
    pub(super) fn to_bytes<const N: usize>(swizzles: [Self; N], count: u8) -> Option<u32> {
        /// Repeats a mask in each lane.
        const EACH: u64 = 0x0001_0001_0001_0001;
        let nibbles = (0..N).fold(0, |all, at| all | (swizzles[at].0 & 0xffff) << (16 * at));
        // For the positions that are read: the bits of their nibbles that do not fit, and their bits in the result.
        let (nibble_mask, byte_mask) =
            *[(0, 0), (0xc, 0x03), (0xcc, 0x0f), (0xccc, 0x3f), (0xcccc, 0xff)].get(usize::from(count))?;
        // The count comes in last, so that all else folds where the swizzles are constants.
        let pairs = (nibbles & (0x3333 * EACH) | (nibbles & (0x3333 * EACH)) >> 2) & (0x0f0f * EACH);
        let bytes = (pairs | pairs >> 4) & (0xff * EACH);
        let halves = bytes | bytes >> 8;
        let word = halves as u32 & 0xffff | (halves >> 16) as u32 & 0xffff_0000;
        (nibbles & (0xcccc * EACH) & (nibble_mask * EACH) == 0).then_some(word & (byte_mask * 0x0101_0101))
    }

    #[inline]
    pub(super) const fn from_byte(byte: u32) -> Self {
        let pairs = (byte & 0x0f) | (byte & 0xf0) << 4;
        Self(((pairs | pairs << 2) & 0x3333) as u64)
    }
}

record! {
    /// An operand of an ALU instruction: a value and a swizzle.
    pub struct AluSrc {
        /// The value.
        value / with_value: Value,
        /// The components that are read.
        swizzle / with_swizzle: Swizzle,
    }
}

impl AluSrc {
    /// A value read through a swizzle.
    #[inline]
    pub const fn new(value: Value, swizzle: Swizzle) -> Self {
        Self { value, swizzle }
    }

    /// One component of a value, in every position.
    #[inline]
    pub const fn component(value: Value, component: u8) -> Self {
        Self::new(value, Swizzle::splat(component))
    }
}

impl From<Value> for AluSrc {
    #[inline]
    fn from(value: Value) -> Self {
        Self::new(value, Swizzle::IDENTITY)
    }
}

/// An ALU instruction: a pure function of its operands.
#[derive(Clone, Copy, Debug)]
pub struct Alu<'a> {
    pub(super) body: &'a Body,
    pub(super) record: &'a Record,
}

impl<'a> Alu<'a> {
    /// The operation.
    #[inline]
    pub fn op(self) -> AluOp {
        self.record.alu_op()
    }

    /// The flags.
    #[inline]
    pub fn flags(self) -> AluFlags {
        self.record.alu_flags()
    }

    /// The shape of the result.
    #[inline]
    pub fn shape(self) -> Shape {
        self.record.shape
    }

    /// One operand.
    ///
    /// # Panics
    /// If the instruction has no such operand.
    #[inline(always)]
    pub fn src(self, index: usize) -> AluSrc {
        match self.record.short_operand(index) {
            Some((source, swizzle)) => AluSrc::new(self.body.resolve(source), Swizzle::from_byte(swizzle)),
            None => self.long_src(index),
        }
    }

    fn long_src(self, index: usize) -> AluSrc {
        let (sources, swizzles) = self.record.operands(&self.body.pool);
        let value = self.body.resolve(sources[index]);
        let swizzle = match *swizzles {
            [bytes] => Swizzle::from_byte(bytes >> (index * 8)),
            _ => Swizzle(u64::from(swizzles[index * 2]) | u64::from(swizzles[index * 2 + 1]) << 32),
        };
        AluSrc { value, swizzle }
    }

    /// All operands.
    #[inline]
    pub fn srcs(self) -> impl ExactSizeIterator<Item = AluSrc> + Clone + 'a {
        (0..self.record.operands(&self.body.pool).0.len()).map(move |index| self.src(index))
    }

    /// Calls `visit` with each operand's value, and the component that its first position reads.
    #[inline(always)]
    pub(crate) fn for_each_first_component(self, mut visit: impl FnMut(Value, u8)) {
        let words = self.record.words;
        let mut visit_short = |count: usize| {
            (0..count)
                .for_each(|at| visit(self.body.resolve(words[at]), (words[count] >> (8 * at)) as u8 & 3));
        };
        match self.record {
            record if record.is_alu_of(2) => visit_short(2),
            record if record.is_alu_of(3) => visit_short(3),
            record if record.is_alu_of(1) => visit_short(1),
            _ => self.srcs().for_each(|src| visit(src.value, src.swizzle.get(0))),
        }
    }

    /// How many positions of an operand's swizzle are read.
    #[inline]
    pub fn src_components(self, index: usize) -> u8 {
        self.op().source_components(index, self.shape())
    }
}

#[test]
fn a_swizzle_stays_within_the_components_that_its_read_positions_name() {
    for (position, component) in (0..16).flat_map(|position| (0..16).map(move |it| (position, it))) {
        let swizzle = Swizzle::new((0..16).map(|at| if at == position { component } else { 0 }));
        for (count, components) in (0..=16).flat_map(|count| (1..=16).map(move |it| (count, it))) {
            assert_eq!(swizzle.stays_within(count, components), position >= count || component < components);
        }
    }
}
