//! The shape of an SSA value, which stands where other IRs have a type.
//!
//! It is one word. A scalar or a vector has its bit size in the low byte and its number of components in the next. A
//! deref has the top bit set, its mode in the next seven bits, and its pointee in the low 24.

use std::fmt;

use crate::{Mode, Type};

/// All that is known of an SSA value: a bit size and a component count, or for a deref a mode and a pointee.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape(pub(crate) u32);

const POINTER: u32 = 1 << 31;
const MODE_SHIFT: u32 = 24;
const POINTEE_MASK: u32 = (1 << MODE_SHIFT) - 1;

impl Shape {
    /// The shape of an instruction that gives no value.
    pub const NONE: Self = Self(0);
    /// One Boolean.
    pub const BOOL: Self = Self::scalar(1);
    /// One 32-bit component.
    pub const WORD: Self = Self::scalar(32);
    /// The most components that a value has.
    pub const MAX_COMPONENTS: u8 = 16;
    /// The most types that a shader may have, because a shape must be able to name each. A frontend checks
    /// [`Shader::type_bound`](crate::Shader::type_bound) against it. A later release may raise it.
    pub const MAX_TYPES: usize = POINTEE_MASK as usize;

    /// 1 to 16 components of 1, 8, 16, 32 or 64 bits.
    #[inline]
    pub const fn new(bit_size: u8, components: u8) -> Self {
        Self(bit_size as u32 | (components as u32) << 8)
    }

    /// One component.
    #[inline]
    pub const fn scalar(bit_size: u8) -> Self {
        Self::new(bit_size, 1)
    }

    /// A deref of this type in this mode.
    #[inline]
    pub const fn pointer(mode: Mode, pointee: Type) -> Self {
        Self(POINTER | mode.number() << MODE_SHIFT | pointee.0 & POINTEE_MASK)
    }

    /// The bits in a component, or 0 for a deref.
    #[inline]
    pub const fn bit_size(self) -> u8 {
        if self.is_pointer() { 0 } else { self.0 as u8 }
    }

    /// The number of components, or 0 for a deref.
    #[inline]
    pub const fn components(self) -> u8 {
        if self.is_pointer() { 0 } else { (self.0 >> 8) as u8 }
    }

    /// The same components with another bit size.
    #[inline]
    #[must_use]
    pub const fn with_bit_size(self, bit_size: u8) -> Self {
        Self::new(bit_size, self.components())
    }

    /// Another number of components of the same bit size.
    #[inline]
    #[must_use]
    pub const fn with_components(self, components: u8) -> Self {
        Self::new(self.bit_size(), components)
    }

    /// Whether this is a legal scalar or vector.
    #[inline]
    pub const fn is_bits(self) -> bool {
        const MAX_COMPONENTS: u32 = Shape::MAX_COMPONENTS as u32;
        // For a deref, the bits above the bit size are too large for a number of components.
        matches!(self.0 as u8, 1 | 8 | 16 | 32 | 64) && matches!(self.0 >> 8, 1..=MAX_COMPONENTS)
    }

    /// Whether this is a deref.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 & POINTER != 0
    }

    /// Whether this is a deref of memory of this mode. It is cheaper than decoding the mode.
    #[inline]
    pub(crate) const fn points_into(self, mode: Mode) -> bool {
        self.0 & !POINTEE_MASK == POINTER | mode.number() << MODE_SHIFT
    }

    /// Whether this is a deref of a local or of a private variable.
    #[inline]
    pub(crate) const fn points_into_temporary(self) -> bool {
        self.points_into(Mode::Function) || self.points_into(Mode::Private)
    }

    /// The memory that a deref points to.
    #[inline]
    pub const fn mode(self) -> Option<Mode> {
        Mode::from_number((self.0 ^ POINTER) >> MODE_SHIFT)
    }

    /// The type that a deref points to. It is [`Type::VOID`] for other values.
    #[inline]
    pub const fn pointee(self) -> Type {
        if self.is_pointer() { Type(self.0 & POINTEE_MASK) } else { Type::VOID }
    }

    /// A deref of another type in the same mode.
    #[inline]
    #[must_use]
    pub const fn with_pointee(self, pointee: Type) -> Self {
        Self(self.0 & !POINTEE_MASK | pointee.0 & POINTEE_MASK)
    }
}

impl fmt::Display for Shape {
    /// Writes `32`, `32x4` or `ssbo*`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.mode(), self.components()) {
            (Some(mode), _) => write!(f, "{mode}*"),
            (None, 0) => f.write_str("nothing"),
            (None, 1) => write!(f, "{}", self.bit_size()),
            (None, components) => write!(f, "{}x{components}", self.bit_size()),
        }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)?;
        if self.is_pointer() { self.pointee().fmt(f) } else { Ok(()) }
    }
}
