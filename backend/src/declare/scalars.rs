//! Scalar and vector types, and the capabilities that their sizes need.
//!
//! An 8- or 16-bit type that is only loaded, stored and converted needs no more than a storage capability. So
//! declaring one requires nothing, and each instruction that computes with it asks for the capability. In the same way,
//! a device address that is only moved needs no 64-bit integers.

use nir::BaseType::{self, *};
use spirv::{Capability, FPEncoding, Op};

use super::Declarations;
use crate::module::Id;

/// The most components of a SPIR-V vector. A longer one is held as an array.
pub(crate) const MAX_VECTOR: u8 = 4;

/// The unsigned integer of a size, or the Boolean.
pub(crate) fn uint(bit_size: u8) -> BaseType {
    BaseType::uint(bit_size).unwrap_or(Bool)
}

/// The float of a size, or [`uint`] if there is no such float.
pub(crate) fn float(bit_size: u8) -> BaseType {
    BaseType::float(bit_size).unwrap_or(uint(bit_size))
}

/// The ids of the scalar and short vector types, by base type and by the number of components minus one.
#[derive(Default)]
pub(super) struct Scalars([[Option<Id>; MAX_VECTOR as usize]; 16]);

impl Declarations<'_> {
    /// The type of 1 to 16 components.
    pub(crate) fn vector_type(&mut self, base: BaseType, components: u8) -> Id {
        if components > MAX_VECTOR {
            self.require_arithmetic(base);
            let operands = [self.vector_type(base, 1), self.word(components.into())];
            return self.module.ty(Op::TypeArray, &operands);
        }
        let (row, column) = (base.number() as usize, usize::from(components.saturating_sub(1)));
        let id = match self.scalars.0[row][column] {
            Some(id) => id,
            None if column == 0 => self.declare_scalar(base),
            None => {
                if base == Uint64 {
                    self.require_arithmetic(base);
                }
                let component = self.vector_type(base, 1);
                self.module.ty(Op::TypeVector, &[component, components.into()])
            }
        };
        *self.scalars.0[row][column].insert(id)
    }

    fn declare_scalar(&mut self, base: BaseType) -> Id {
        if self.is_pair(base) {
            return self.vector_type(Uint32, 2);
        }
        let bits = base.bit_size().into();
        let encoded = |encoding: FPEncoding| (Op::TypeFloat, vec![bits, encoding as u32]);
        let (op, operands) = match base {
            Bool => (Op::TypeBool, vec![]),
            BFloat16 => encoded(FPEncoding::BFloat16KHR),
            FloatE4M3 => encoded(FPEncoding::Float8E4M3EXT),
            FloatE5M2 => encoded(FPEncoding::Float8E5M2EXT),
            _ if base.is_float() => (Op::TypeFloat, vec![bits]),
            _ => (Op::TypeInt, vec![bits, base.is_signed().into()]),
        };
        if !matches!(base, Int8 | Uint8 | Int16 | Uint16 | Float16) {
            self.require_arithmetic(base);
        }
        self.module.ty(op, &operands)
    }

    /// Whether a type has been declared so far.
    pub(crate) fn has_scalar(&self, base: BaseType) -> bool {
        self.scalars.0[base.number() as usize][0].is_some()
    }

    /// Whether a scalar is held as two words.
    pub(crate) fn is_pair(&self, base: BaseType) -> bool {
        base == Uint64 && !self.has_int64
    }

    /// Requires the capability for using a type in constants, phis, arguments and casts.
    pub(crate) fn require_values(&mut self, base: BaseType) {
        if !self.is_pair(base) {
            self.require_arithmetic(base);
        }
    }

    /// Requires the capability for any use of a type.
    pub(crate) fn require_arithmetic(&mut self, base: BaseType) {
        self.module.require(match base {
            Int8 | Uint8 => Capability::Int8,
            Int16 | Uint16 => Capability::Int16,
            Int64 | Uint64 => Capability::Int64,
            Float16 => Capability::Float16,
            Float64 => Capability::Float64,
            BFloat16 => Capability::BFloat16TypeKHR,
            FloatE4M3 | FloatE5M2 => Capability::Float8EXT,
            _ => return,
        });
    }

    /// Requires the full capability of each declared 8- or 16-bit type that no storage capability covers.
    pub(super) fn require_unstored_types(&mut self) {
        for base in BaseType::all() {
            let mut storage = super::memory::storage_capabilities(base.bit_size());
            if self.has_scalar(base) && !storage.any(|capability| self.module.has(capability)) {
                self.require_values(base);
            }
        }
        self.require_address_conversions();
    }
}
