//! ALU operations: pure functions of scalars and vectors.
//!
//! `table` has one row for each op. This module defines the columns of a row, and [`AluOp`], which reads them. Constant
//! folding evaluates a row's expression on [`Literal`]s, with the helpers in `operand`, `arithmetic` and `minifloat`.

mod arithmetic;
mod family;
mod literal;
mod minifloat;
mod operand;
mod table;

use std::fmt;

pub use family::AluFamily;
use family::Cost;
pub use literal::Literal;

use crate::Shape;

numbered_enum! {
    /// How an ALU operation reads or writes bits.
    pub enum AluClass {
        /// An IEEE 754 number of 16, 32 or 64 bits.
        Float = 0 "float",
        /// A signed integer of 8 to 64 bits.
        Int = 1 "int",
        /// An unsigned integer of 8 to 64 bits.
        Uint = 2 "uint",
        /// One bit.
        Bool = 3 "bool",
        /// Bits of any size, Booleans too.
        Bits = 4 "bits",
    }
}

impl AluClass {
    /// Whether a value of this class can have this size.
    #[inline]
    pub const fn admits(self, bit_size: u8) -> bool {
        // Bit sizes are powers of two, so a set of them is their union.
        let sizes = match self {
            Self::Float => 16 | 32 | 64,
            Self::Int | Self::Uint => 8 | 16 | 32 | 64,
            Self::Bool => 1,
            Self::Bits => 1 | 8 | 16 | 32 | 64,
        };
        bit_size.is_power_of_two() && sizes & bit_size != 0
    }
}

record! {
    /// The type of an ALU operation's source or result.
    pub struct AluType {
        /// How the bits are read.
        class: AluClass,
        /// The fixed bit size, or 0 for any size. An instruction's unsized operands all have the same size, except for
        /// the result of a conversion.
        bit_size: u8,
        /// The fixed number of components, or 0 for as many as the result has.
        components: u8,
    }
}

flags! {
    /// The algebraic properties of an ALU operation.
    pub struct AluProperties(u8): u32 {
        /// The first two sources can be swapped.
        const COMMUTATIVE = 1;
        /// Chains can be regrouped. For floats that is inexact.
        const ASSOCIATIVE = 1 << 1;
        /// The result's bit size is independent of the source's.
        const CONVERSION = 1 << 2;
    }
}

/// One row of the table.
struct Row {
    name: &'static str,
    family: AluFamily,
    summary: &'static str,
    sources: &'static [AluType],
    result: AluType,
    properties: AluProperties,
    cost: Cost,
    follows_rounding_mode: bool,
    /// Computes one lane of the result, or all of a result with a fixed number of components.
    fold: fn(sources: &[Literal], result: &mut Literal, lane: usize),
}

/// An ALU operation. Each is a constant of this type, and their numbers never change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AluOp(pub(crate) u8);

/// Each op on one-bit Booleans that has a form for words, and that form.
const WORD_FORMS: [(AluOp, AluOp); 17] = [
    (AluOp::BCSEL, AluOp::B32CSEL),
    (AluOp::IEQ, AluOp::IEQ32),
    (AluOp::INE, AluOp::INE32),
    (AluOp::ILT, AluOp::ILT32),
    (AluOp::IGE, AluOp::IGE32),
    (AluOp::ULT, AluOp::ULT32),
    (AluOp::UGE, AluOp::UGE32),
    (AluOp::FEQ, AluOp::FEQ32),
    (AluOp::FNEU, AluOp::FNEU32),
    (AluOp::FLT, AluOp::FLT32),
    (AluOp::FGE, AluOp::FGE32),
    (AluOp::FEQU, AluOp::FEQU32),
    (AluOp::FNEO, AluOp::FNEO32),
    (AluOp::FLTU, AluOp::FLTU32),
    (AluOp::FGEU, AluOp::FGEU32),
    (AluOp::FISNAN, AluOp::FISNAN32),
    (AluOp::FISINF, AluOp::FISINF32),
];

impl AluOp {
    pub(crate) const COUNT: usize = table::ROWS.len();

    #[inline]
    fn row(self) -> &'static Row {
        &table::ROWS[usize::from(self.0)]
    }

    /// Every operation.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..table::ROWS.len() as u8).map(Self)
    }

    /// The operation's number.
    pub const fn number(self) -> u32 {
        self.0 as u32
    }

    /// The operation with this number.
    pub fn from_number(number: u32) -> Option<Self> {
        ((number as usize) < table::ROWS.len()).then_some(Self(number as u8))
    }

    /// The name. The printer adds a conversion's bit size to it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What the operation computes.
    pub fn summary(self) -> &'static str {
        self.row().summary.trim()
    }

    /// The types of the sources.
    #[inline]
    pub fn sources(self) -> impl ExactSizeIterator<Item = AluType> + Clone {
        self.row().sources.iter().copied()
    }

    /// The type of one source.
    #[inline]
    pub fn source(self, index: usize) -> Option<AluType> {
        self.row().sources.get(index).copied()
    }

    /// The type of the result.
    #[inline]
    pub fn result(self) -> AluType {
        self.row().result
    }

    /// The class of the result, for tables that are computed at compile time.
    pub(crate) const fn result_class(self) -> AluClass {
        table::ROWS[self.0 as usize].result.class
    }

    /// The algebraic properties.
    #[inline]
    pub fn properties(self) -> AluProperties {
        self.row().properties
    }

    /// The kind of operation. Match on this, not on ranges of ops, to cover those that a later release adds.
    ///
    /// ```
    /// use nir::{AluFamily, AluOp};
    /// assert_eq!(AluOp::UMOD.family(), AluFamily::IntDivision);
    /// ```
    #[inline]
    pub fn family(self) -> AluFamily {
        self.row().family
    }

    /// Whether this is `mov` or a `vec`.
    #[inline]
    pub(crate) const fn is_copy(self) -> bool {
        self.0 < table::COPIES
    }

    /// The form of a comparison or a select for Booleans that are words. Any other op is its own.
    pub(crate) fn on_words(self) -> Self {
        WORD_FORMS.iter().find(|forms| forms.0 == self).map_or(self, |forms| forms.1)
    }

    /// The inverse of [`on_words`](Self::on_words).
    #[inline]
    pub(crate) fn on_booleans(self) -> Self {
        if self.family() != AluFamily::WordBoolean {
            return self;
        }
        WORD_FORMS.iter().find(|forms| forms.1 == self).map_or(self, |forms| forms.0)
    }

    /// Whether a pass may execute this on a path that did not: it cannot trap, and it is cheap.
    pub(crate) fn can_speculate(self) -> bool {
        self.family() != AluFamily::IntDivision && self.row().cost == Cost::Cheap
    }

    /// Whether the result is a float that may depend on the shader's rounding mode.
    pub(crate) fn follows_rounding_mode(self) -> bool {
        self.row().follows_rounding_mode
    }

    /// Whether each component of the result depends only on that position of the operands.
    #[inline]
    pub fn is_per_component(self) -> bool {
        self.result().components == 0
    }

    /// How many positions of a source's swizzle an instruction of this shape reads.
    #[inline]
    pub(crate) fn source_components(self, index: usize, result: Shape) -> u8 {
        self.source(index)
            .map(|source| source.components)
            .filter(|&fixed| fixed != 0)
            .unwrap_or(result.components())
    }

    /// Whether the sources and the result all have the same shape.
    #[inline]
    pub(crate) fn keeps_shape(self) -> bool {
        let is_free = |ty: AluType| ty.bit_size == 0 && ty.components == 0;
        is_free(self.result()) && self.sources().all(is_free)
    }

    /// The shape of the result for sources of these shapes. For a conversion it has the bit size of the source.
    pub(crate) fn result_shape(self, shapes: impl Iterator<Item = Shape>) -> Shape {
        let (mut bit_size, mut components) = (0, 0);
        for (source, shape) in self.sources().zip(shapes) {
            if source.bit_size == 0 && bit_size == 0 {
                bit_size = shape.bit_size();
            }
            components = components.max(shape.components());
        }
        let fixed_or = |fixed, inferred| if fixed == 0 { inferred } else { fixed };
        Shape::new(fixed_or(self.result().bit_size, bit_size), fixed_or(self.result().components, components))
    }

    /// Computes the operation on constants, rounding to nearest and keeping denormals. Where the result is
    /// undefined, it gives some value. Gives `None` if the number of sources is wrong.
    pub fn fold(self, shape: Shape, sources: &[Literal]) -> Option<Literal> {
        if sources.len() != self.row().sources.len() {
            return None;
        }
        let mut result = Literal::new(shape, []);
        let lanes = if self.is_per_component() { result.components().len() } else { 1 };
        for lane in 0..lanes {
            (self.row().fold)(sources, &mut result, lane);
        }
        Some(result)
    }

    /// Like [`fold`](Self::fold), for a per-component operation on two 32-bit scalars.
    pub(crate) fn fold_words(self, shape: Shape, [first, second]: [u32; 2]) -> u64 {
        let (mut sources, mut result) =
            ([Literal::zero(Shape::WORD), Literal::zero(Shape::WORD)], Literal::zero(shape));
        (sources[0].lanes[0], sources[1].lanes[0]) = (first.into(), second.into());
        (self.row().fold)(&sources, &mut result, 0);
        result.lanes[0]
    }

    /// The operation that gathers this many components: `mov` for one.
    #[inline]
    pub fn vec(components: usize) -> Option<Self> {
        // `mov` and `vec2` to `vec16` have consecutive numbers, and no vector is longer.
        matches!(components, 1..=16).then(|| Self(Self::MOV.0 + components as u8 - 1))
    }

    /// Whether this gathers two or more components.
    #[inline]
    pub fn is_vec(self) -> bool {
        self.is_copy() && self != Self::MOV
    }

    /// The dot product of float vectors with this many components, if there is one: `fmul` for scalars.
    pub fn fdot(components: u8) -> Option<Self> {
        match components {
            1 => Some(Self::FMUL),
            2 => Some(Self::FDOT2),
            3 => Some(Self::FDOT3),
            4 => Some(Self::FDOT4),
            8 => Some(Self::FDOT8),
            16 => Some(Self::FDOT16),
            _ => None,
        }
    }

    /// The first step of a bit cast from components of `from` bits to components of `to` bits: the pack or unpack op,
    /// the number of components that it reads, and the shape of its result.
    pub(crate) fn regrouping(from: u8, to: u8) -> Option<(Self, u8, Shape)> {
        let op = match (from, to) {
            (8, 16) => Self::PACK_16_2X8,
            (8, 32 | 64) => Self::PACK_32_4X8,
            (16, 32 | 64) => Self::PACK_32_2X16,
            (32, 64) => Self::PACK_64_2X32,
            (64, 8 | 16 | 32) => Self::UNPACK_64_2X32,
            (32, 16) => Self::UNPACK_32_2X16,
            (32, 8) => Self::UNPACK_32_4X8,
            (16, 8) => Self::UNPACK_16_2X8,
            _ => return None,
        };
        Some((op, op.row().sources[0].components, Shape::new(op.result().bit_size, op.result().components)))
    }
}

impl fmt::Debug for AluOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for AluOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Catches a row that was copied from another and kept the wrong family.
    #[test]
    fn each_signature_agrees_with_its_family() {
        for op in AluOp::all() {
            let family = op.family();
            let compares = family == AluFamily::Comparison;
            assert_eq!(op.result().class == AluClass::Bool, compares || op == AluOp::B2B1, "{op}");
            assert_eq!(op.on_words().name() == format!("{op}32"), compares, "{op}");
            assert_eq!(AluOp::vec(op.sources().len()) == Some(op), family == AluFamily::Copy, "{op}");
            let dot = AluOp::fdot(op.row().sources[0].components);
            assert_eq!(dot == Some(op), family == AluFamily::Dot, "{op}");
            if op.properties().contains(AluProperties::CONVERSION) {
                assert_eq!(family, AluFamily::Conversion, "{op}");
            }
        }
    }
}
