//! The initial values of variables.

use super::{BaseType, Name, VariableId};
use crate::{Literal, Shape};

handle! {
    /// A constant of any type, which the variable that it initializes gives. Aggregates share their parts.
    pub struct Constant;
}

impl Constant {
    /// All zeros, of any type and size.
    pub const NULL: Self = Self(0);
}

/// What a [`Constant`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConstantKind {
    /// All zeros.
    Null,
    /// A scalar or a vector.
    Literal(Literal),
    /// A matrix, an array or a struct with this many parts, which
    /// [`Shader::constant_part`](crate::Shader::constant_part) gives.
    Aggregate(u32),
    /// An array, a matrix or a cooperative matrix whose parts all equal this one.
    Splat(Constant),
    /// The address of a variable, plus a number of bytes that is 0 outside kernels.
    Address(VariableId, i32),
}

impl ConstantKind {
    /// How many distinct parts are stored: all of an aggregate's, and one of a splat's.
    pub(crate) const fn stored_parts(&self) -> u32 {
        match *self {
            Self::Aggregate(count) => count,
            Self::Splat(_) => 1,
            _ => 0,
        }
    }
}

record! {
    /// A specialization constant, with the value that translation gave it.
    pub struct SpecConstant {
        /// The number by which a pipeline sets it.
        id: u32,
        /// The type.
        ty: BaseType,
        /// The bits of the value, zero-extended.
        bits: u64,
        /// The name.
        name: Name,
    }
}

impl SpecConstant {
    /// Describes a specialization constant for [`Shader::add_spec_constant`](crate::Shader::add_spec_constant). `bits`
    /// is its value after specialization, zero-extended.
    pub const fn new(id: u32, ty: BaseType, bits: u64, name: Name) -> Self {
        Self { id, ty, bits, name }
    }
}

/// Constants as runs of words: a tag, an argument, then any data. A handle is its run's offset plus one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constants(Vec<u32>);

const LITERAL: u32 = 0;
const AGGREGATE: u32 = 1;
const SPLAT: u32 = 2;
const ADDRESS: u32 = 3;

impl Constants {
    /// The parts of an aggregate, or the one part of a splat.
    pub(crate) fn stored_parts(&self, constant: Constant) -> impl Iterator<Item = Constant> + '_ {
        (0..self.kind(constant).stored_parts()).map_while(move |index| self.part(constant, index))
    }

    fn push(&mut self, tag: u32, argument: u32, data: impl Iterator<Item = u32>) -> Constant {
        let constant = Constant(self.0.len() as u32 + 1);
        self.0.extend([tag, argument].into_iter().chain(data));
        constant
    }

    #[inline]
    pub(crate) fn add_bits(&mut self, bit_size: u8, components: &[u64]) -> Constant {
        let constant = Constant(self.0.len() as u32 + 1);
        self.0.extend_from_slice(&[LITERAL, Shape::new(bit_size, components.len() as u8).0]);
        for &bits in components {
            self.0.push(bits as u32);
            if bit_size == 64 {
                self.0.push((bits >> 32) as u32);
            }
        }
        constant
    }

    pub(crate) fn add_aggregate(&mut self, parts: &[Constant]) -> Constant {
        self.push(AGGREGATE, parts.len() as u32, parts.iter().map(|part| part.0))
    }

    pub(crate) fn add_splat(&mut self, part: Constant) -> Constant {
        self.push(SPLAT, part.0, std::iter::empty())
    }

    pub(crate) fn add_address(&mut self, variable: VariableId, offset: i32) -> Constant {
        self.push(ADDRESS, variable.0, std::iter::once(offset as u32))
    }

    /// The variables whose addresses are stored.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = VariableId> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            loop {
                let (&[tag, argument], data) = rest.split_first_chunk()?;
                let shape = Shape(argument);
                rest = match tag {
                    LITERAL => {
                        data.get(usize::from(shape.components()) << u8::from(shape.bit_size() == 64)..)?
                    }
                    AGGREGATE => data.get(argument as usize..)?,
                    ADDRESS => data.get(1..)?,
                    _ => data,
                };
                if tag == ADDRESS {
                    return Some(VariableId(argument));
                }
            }
        })
    }

    fn run(&self, constant: Constant) -> &[u32] {
        self.0.get(constant.index().wrapping_sub(1)..).unwrap_or_default()
    }

    pub(crate) fn kind(&self, constant: Constant) -> ConstantKind {
        match *self.run(constant) {
            [LITERAL, shape, ref words @ ..] => {
                ConstantKind::Literal(Literal::from_words(Shape(shape), words))
            }
            [AGGREGATE, count, ..] => ConstantKind::Aggregate(count),
            [SPLAT, part, ..] => ConstantKind::Splat(Constant(part)),
            [ADDRESS, variable, offset, ..] => ConstantKind::Address(VariableId(variable), offset as i32),
            _ => ConstantKind::Null,
        }
    }

    pub(crate) fn part(&self, constant: Constant, index: u32) -> Option<Constant> {
        match *self.run(constant) {
            [] => Some(Constant::NULL),
            [SPLAT, part, ..] => Some(Constant(part)),
            [AGGREGATE, count, ref parts @ ..] if index < count => {
                parts.get(index as usize).copied().map(Constant)
            }
            _ => None,
        }
    }
}
