//! The types of scalar and vector operands, as handlers compare them.

use nir::{BaseType, Shape, Value};

pub(super) use crate::expand::single_op::Class;

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Numeric {
    pub(super) base: BaseType,
    pub(super) components: u8,
}

impl Numeric {
    pub(super) const BOOL: Self = Self::new(BaseType::Bool, 1);
    pub(super) const UINT: Self = Self::new(BaseType::Uint32, 1);
    pub(super) const FLOAT: Self = Self::new(BaseType::Float32, 1);
    pub(super) const VEC3: Self = Self::new(BaseType::Float32, 3);
    pub(super) const BALLOT: Self = Self::new(BaseType::Uint32, 4);

    pub(super) const fn new(base: BaseType, components: u8) -> Self {
        Self { base, components }
    }

    #[inline]
    pub(super) const fn bit_size(self) -> u8 {
        self.base.bit_size()
    }

    #[inline]
    pub(super) const fn shape(self) -> Shape {
        Shape::new(self.bit_size(), self.components)
    }

    pub(super) const fn with_base(self, base: BaseType) -> Self {
        Self { base, ..self }
    }

    pub(super) const fn with_components(self, components: u8) -> Self {
        Self { components, ..self }
    }

    pub(super) const fn scalar(self) -> Self {
        self.with_components(1)
    }

    /// Whether it is made of integers or of IEEE 754 floats.
    pub(super) const fn has_arithmetic(self) -> bool {
        self.base.is_integer() || Class::Float.admits(self.base)
    }

    /// Whether the types are equal, apart from the signedness of integers.
    #[inline]
    pub(super) fn matches(self, other: Self) -> bool {
        self == other || self.base.is_integer() && other.base.is_integer() && self.shape() == other.shape()
    }
}

/// A scalar or vector operand.
#[derive(Clone, Copy)]
pub(super) struct NumericOperand {
    pub(super) id: u32,
    pub(super) value: Value,
    pub(super) ty: Numeric,
}

/// An integer type of the same size with this signedness. Other types are returned as they are.
pub(super) fn with_sign(base: BaseType, signed: bool) -> BaseType {
    let sized = if signed { BaseType::int } else { BaseType::uint };
    sized(base.bit_size()).filter(|_| base.is_integer()).unwrap_or(base)
}
