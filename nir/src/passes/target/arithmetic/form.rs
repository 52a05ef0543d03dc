//! [`Form`]: all that decides whether a machine has an ALU instruction.

use std::sync::LazyLock;

use crate::{Alu, AluClass, AluFamily, AluOp, AluProperties, AluType, Body};

/// An ALU op with its sizes and its width.
#[derive(Clone, Copy)]
pub(in crate::passes) struct Form {
    pub(in crate::passes) op: AluOp,
    /// The size of the [sizing type](Self::sizing_type).
    pub(in crate::passes) source_bits: u8,
    /// The size of a conversion's result, and otherwise `source_bits` again.
    pub(in crate::passes) result_bits: u8,
    /// The components that are computed with. It is 1 for the ops that only move or pack them.
    pub(in crate::passes) width: u8,
}

/// What an op's row says about its forms. Legalization asks for the form of every instruction, so this is worked out once.
struct Sizing {
    ty: AluType,
    /// The first source of no fixed size, or else 0.
    position: u8,
    /// The width, unless it is that of the result.
    width: Option<u8>,
    starts_with_boolean: bool,
    is_conversion: bool,
}

impl Sizing {
    #[inline]
    fn of(op: AluOp) -> &'static Self {
        static ALL: LazyLock<Vec<Sizing>> = LazyLock::new(|| AluOp::all().map(Sizing::new).collect());
        &ALL[usize::from(op.0)]
    }

    fn new(op: AluOp) -> Self {
        let mut types = op.sources().chain([op.result()]);
        let ty = types.find(|ty| ty.bit_size == 0).or(op.source(0)).unwrap_or(op.result());
        let width = match op.family() {
            AluFamily::Dot => Some(ty.components),
            _ if op.is_per_component() && !matches!(op, AluOp::MOV | AluOp::B2B1 | AluOp::B2B32) => None,
            _ => Some(1),
        };
        Self {
            ty,
            position: op.sources().position(|ty| ty.bit_size == 0).unwrap_or(0) as u8,
            width,
            starts_with_boolean: op.source(0).is_some_and(|ty| ty.class == AluClass::Bool),
            is_conversion: op.properties().contains(AluProperties::CONVERSION),
        }
    }
}

impl Form {
    /// `operand_bits` is the size of the operands for which the op fixes none.
    pub(in crate::passes) fn new(op: AluOp, operand_bits: u8, result_bits: u8, components: u8) -> Self {
        Self::with_sizing(op, Sizing::of(op), operand_bits, result_bits, components)
    }

    #[inline]
    pub(in crate::passes) fn of(body: &Body, alu: Alu<'_>) -> Self {
        let (op, shape, sizing) = (alu.op(), alu.shape(), Sizing::of(alu.op()));
        let operand_bits = body.shape(alu.src(sizing.position.into()).value).bit_size();
        Self::with_sizing(op, sizing, operand_bits, shape.bit_size(), shape.components())
    }

    #[inline]
    fn with_sizing(op: AluOp, sizing: &Sizing, operand_bits: u8, result_bits: u8, components: u8) -> Self {
        let source_bits = match sizing.ty.bit_size {
            0 if sizing.starts_with_boolean => result_bits,
            0 => operand_bits,
            fixed => fixed,
        };
        let result_bits = if sizing.is_conversion { result_bits } else { source_bits };
        Self { op, source_bits, result_bits, width: sizing.width.unwrap_or(components) }
    }

    /// The type whose size is the op's size: the first source of no fixed size, else such a result, else the first source.
    pub(super) fn sizing_type(op: AluOp) -> AluType {
        Sizing::of(op).ty
    }

    /// Whether the op exists at several sizes.
    pub(in crate::passes) fn is_sized(self) -> bool {
        Self::sizing_type(self.op).bit_size == 0
    }

    /// The sizes that the machine must compute with. Changing a small number to 32 bits or back counts as 32-bit
    /// arithmetic, because that is how a machine without the small type handles it.
    pub(super) fn arithmetic_sizes(self) -> (u8, u8) {
        let is_resize =
            matches!(self.op, AluOp::I2I | AluOp::U2U | AluOp::F2F | AluOp::F2F_RTNE | AluOp::F2F_RTZ);
        match is_resize && self.source_bits.max(self.result_bits) == 32 {
            true => (32, 32),
            false => (self.source_bits, self.result_bits),
        }
    }

    /// Whether it takes or gives one-bit Booleans, other than to convert them to words or back.
    pub(super) fn has_booleans(self) -> bool {
        let mut types = self.op.sources().chain([self.op.result()]);
        self.op.family() != AluFamily::WordBoolean
            && (self.source_bits == 1 || types.any(|ty| ty.class == AluClass::Bool))
    }
}
