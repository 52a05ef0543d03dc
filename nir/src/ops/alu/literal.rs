//! [`Literal`]: the bits of a constant scalar or vector, as constant folding reads and writes them.

use super::minifloat::{HALF, Rounding};
use crate::{Shape, Swizzle};

/// The bits of a constant scalar or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    shape: Shape,
    /// Zero-extended, and 0 beyond the last component.
    pub(super) lanes: [u64; Shape::MAX_COMPONENTS as usize],
}

impl Literal {
    /// A literal with the low bits of each of `components`. Missing ones are 0 and further ones are ignored.
    #[inline]
    pub fn new(shape: Shape, components: impl IntoIterator<Item = u64>) -> Self {
        let mut lanes = [0; Shape::MAX_COMPONENTS as usize];
        for (lane, bits) in lanes.iter_mut().take(shape.components().into()).zip(components) {
            *lane = Self::truncate(bits, shape.bit_size());
        }
        Self { shape, lanes }
    }

    #[inline]
    pub(super) const fn zero(shape: Shape) -> Self {
        Self { shape, lanes: [0; Shape::MAX_COMPONENTS as usize] }
    }

    /// Gives an empty literal a shape and components, in place.
    #[inline]
    pub(crate) fn assign(&mut self, shape: Shape, component: impl Fn(u8) -> u64) {
        self.shape = shape;
        for (at, lane) in (0..shape.components()).zip(&mut self.lanes) {
            *lane = Self::truncate(component(at), shape.bit_size());
        }
    }

    /// A literal with the same bits in every component.
    #[inline]
    pub fn splat(shape: Shape, bits: u64) -> Self {
        Self::new(shape, std::iter::repeat(bits))
    }

    /// The shape.
    #[inline]
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// A component's bits, zero-extended. A component that is not there reads as 0.
    #[inline]
    pub fn bits(&self, component: u8) -> u64 {
        self.lanes.get(usize::from(component)).copied().unwrap_or(0)
    }

    /// A component as a signed integer.
    #[inline]
    pub fn int(&self, component: u8) -> i64 {
        Self::sign_extend(self.bits(component), self.shape.bit_size())
    }

    /// A component of 16, 32 or 64 bits as a float.
    #[inline]
    pub fn float(&self, component: u8) -> f64 {
        Self::float_value(self.bits(component), self.shape.bit_size())
    }

    /// The bits of all components.
    #[inline]
    pub fn components(&self) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        self.lanes.iter().take(self.shape.components().into()).copied()
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[u64] {
        &self.lanes[..self.components().len()]
    }

    /// What the first `components` positions of a swizzle read.
    #[must_use]
    pub fn swizzled(&self, swizzle: Swizzle, components: u8) -> Self {
        Self::new(
            self.shape.with_components(components),
            (0..components).map(|at| self.bits(swizzle.get(at))),
        )
    }

    /// The bits of the nearest float of 16, 32 or 64 bits.
    #[inline]
    pub fn float_bits(value: f64, bit_size: u8) -> u64 {
        match bit_size {
            16 => HALF.encode(value, Rounding::NearestEven),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    #[inline]
    pub(crate) fn float_value(bits: u64, bit_size: u8) -> f64 {
        match bit_size {
            16 => HALF.decode(bits),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    #[inline]
    pub(crate) const fn truncate(bits: u64, bit_size: u8) -> u64 {
        if bit_size >= 64 { bits } else { bits & ((1 << bit_size) - 1) }
    }

    /// The largest unsigned number of this size.
    #[inline]
    pub(crate) const fn all_ones(bit_size: u8) -> u64 {
        Self::truncate(u64::MAX, bit_size)
    }

    #[inline]
    pub(crate) const fn sign_extend(bits: u64, bit_size: u8) -> i64 {
        let unused = 64u32.saturating_sub(bit_size as u32);
        (bits as i64).wrapping_shl(unused).wrapping_shr(unused)
    }

    /// The stored form: a word for each component, or two at 64 bits.
    #[inline]
    pub(crate) fn words(&self) -> impl Iterator<Item = u32> + '_ {
        let wide = usize::from(self.shape.bit_size() == 64);
        let count = self.components().len() << wide;
        (0..count).map(move |at| (self.lanes[at >> wide] >> (32 * (at & wide))) as u32)
    }

    #[inline]
    pub(crate) fn from_words(shape: Shape, words: &[u32]) -> Self {
        Self::new(shape, (0..shape.components()).map(|at| Self::component_of_words(shape, words, at)))
    }

    #[inline]
    pub(crate) fn component_of_words(shape: Shape, words: &[u32], component: u8) -> u64 {
        let word = |at: usize| u64::from(words.get(at).copied().unwrap_or(0));
        let at = usize::from(component);
        if shape.bit_size() == 64 { word(2 * at) | word(2 * at + 1) << 32 } else { word(at) }
    }
}
