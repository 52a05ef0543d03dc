//! Run-time values, in which each bit is either defined or undefined.

use std::fmt;

use nir::{Literal, Shape};

/// What undefined bits hold. At every size it is a huge float and an index that is out of bounds, so a result that wrongly
/// depends on it stands out.
const JUNK: u64 = 0x7b5d_7b5d_7b5d_7b5d;

/// The lowest `count` bits.
pub(crate) fn mask(count: u8) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(count.into())).unwrap_or(0)
}

pub(crate) fn sign_extend(bits: u64, bit_size: u8) -> i64 {
    let unused = 64 - u32::from(bit_size.clamp(1, 64));
    (bits as i64) << unused >> unused
}

/// The value of a float of 16, 32 or 64 bits.
pub(crate) fn float_value(bits: u64, bit_size: u8) -> f64 {
    match bit_size {
        32 => f32::from_bits(bits as u32).into(),
        64 => f64::from_bits(bits),
        _ => Literal::new(Shape::scalar(bit_size), [bits]).float(0),
    }
}

/// One component of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// The bits, zero-extended.
    pub bits: u64,
    /// Which of the bits are undefined.
    pub undefined: u64,
}

impl Scalar {
    pub fn new(bits: impl Into<u64>) -> Self {
        Self { bits: bits.into(), undefined: 0 }
    }

    pub fn float(value: f64, bit_size: u8) -> Self {
        Self::new(Literal::float_bits(value, bit_size))
    }

    pub fn undefined(bit_size: u8) -> Self {
        Self { bits: JUNK & mask(bit_size), undefined: mask(bit_size) }
    }

    pub fn is_defined(self) -> bool {
        self.undefined == 0
    }

    pub fn get(self) -> Option<u64> {
        self.is_defined().then_some(self.bits)
    }

    pub fn truncated(self, bit_size: u8) -> Self {
        Self { bits: self.bits & mask(bit_size), undefined: self.undefined & mask(bit_size) }
    }

    /// The same bits, but all undefined unless `is_defined`. A result gets this from the operands that it depends on.
    pub fn defined_if(self, is_defined: bool, bit_size: u8) -> Self {
        if is_defined { self } else { Self { undefined: mask(bit_size), ..self } }
    }
}

/// A scalar or a vector. A pointer is held as a vector of [`Vector::POINTER`]'s shape.
#[derive(Clone, Debug)]
pub(crate) struct Vector {
    shape: Shape,
    components: [Scalar; Shape::MAX_COMPONENTS as usize],
}

impl Vector {
    pub const POINTER: Shape = Shape::new(64, 2);

    /// The shape of the vector that holds a value of this shape.
    pub fn shape_for(shape: Shape) -> Shape {
        if shape.is_pointer() { Self::POINTER } else { shape }
    }

    /// Takes the low bits of each component. Missing ones are 0, and further ones are ignored.
    pub fn new(shape: Shape, given: impl IntoIterator<Item = Scalar>) -> Self {
        let mut vector = Self { shape: Self::shape_for(shape), components: Default::default() };
        let bit_size = vector.bit_size();
        for (component, scalar) in vector.components_mut().iter_mut().zip(given) {
            *component = scalar.truncated(bit_size);
        }
        vector
    }

    pub fn from_fn(shape: Shape, component: impl FnMut(u8) -> Scalar) -> Self {
        Self::new(shape, (0..Self::shape_for(shape).components()).map(component))
    }

    pub fn try_from_fn<E>(
        shape: Shape,
        mut component: impl FnMut(u8) -> Result<Scalar, E>,
    ) -> Result<Self, E> {
        let mut vector = Self::new(shape, []);
        for at in 0..vector.shape.components() {
            vector.components[usize::from(at)] = component(at)?.truncated(vector.bit_size());
        }
        Ok(vector)
    }

    /// A defined vector of these bits.
    pub fn of(shape: Shape, bits: impl IntoIterator<Item: Into<u64>>) -> Self {
        Self::new(shape, bits.into_iter().map(Scalar::new))
    }

    pub fn undefined(shape: Shape) -> Self {
        Self::from_fn(shape, |_| Scalar::undefined(64))
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn bit_size(&self) -> u8 {
        self.shape.bit_size()
    }

    pub fn components(&self) -> &[Scalar] {
        &self.components[..self.shape.components().min(Shape::MAX_COMPONENTS).into()]
    }

    pub fn components_mut(&mut self) -> &mut [Scalar] {
        &mut self.components[..self.shape.components().min(Shape::MAX_COMPONENTS).into()]
    }

    /// One component. One that the vector lacks is 0.
    pub fn at(&self, component: u8) -> Scalar {
        self.components.get(usize::from(component)).copied().unwrap_or_default()
    }

    pub fn int(&self, component: u8) -> i64 {
        sign_extend(self.at(component).bits, self.bit_size())
    }

    pub fn float(&self, component: u8) -> f64 {
        float_value(self.at(component).bits, self.bit_size())
    }

    pub fn is_defined(&self) -> bool {
        self.components().iter().all(|component| component.is_defined())
    }

    /// As [`Scalar::defined_if`], for each component.
    pub fn defined_if(self, is_defined: bool) -> Self {
        Self::from_fn(self.shape, |at| self.at(at).defined_if(is_defined, 64))
    }

    /// The bits, whether or not they are defined.
    pub fn bits(&self) -> Literal {
        Literal::new(self.shape, self.components().iter().map(|component| component.bits))
    }

    /// The bits, if all are defined.
    pub fn literal(&self) -> Option<Literal> {
        self.is_defined().then(|| self.bits())
    }
}

impl From<&Literal> for Vector {
    fn from(literal: &Literal) -> Self {
        Self::of(literal.shape(), literal.components())
    }
}

/// Shows a scalar of a bit size. Values have no type, so whether it is a float is a guess from its magnitude.
pub(crate) struct Shown(pub Scalar, pub u8);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LIKELY_INTEGERS: u64 = 1 << 20;
        let Self(Scalar { bits, undefined }, bit_size) = *self;
        let integer = sign_extend(bits, bit_size);
        let float = (bit_size >= 16).then(|| float_value(bits, bit_size));
        match float.filter(|float| (1e-4..1e12).contains(&float.abs())) {
            _ if undefined == mask(bit_size) => f.write_str("undefined"),
            _ if undefined != 0 => write!(f, "{:#x} with bits {undefined:#x} undefined", bits & !undefined),
            _ if bit_size == 1 => write!(f, "{}", bits != 0),
            Some(float) if bit_size == 64 => write!(f, "{float:?}"),
            Some(float) => write!(f, "{:?}", float as f32),
            None if integer.unsigned_abs() < LIKELY_INTEGERS => write!(f, "{integer}"),
            None => write!(f, "{bits:#x}"),
        }
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.components().iter().map(|&component| Shown(component, self.bit_size()).to_string());
        match &shown.collect::<Vec<_>>()[..] {
            [scalar] => f.write_str(scalar),
            components => write!(f, "({})", components.join(", ")),
        }
    }
}
