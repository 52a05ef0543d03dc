//! [`Form`]: all that decides whether a machine has an ALU instruction.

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

impl Form {
    /// `operand_bits` is the size of the operands for which the op fixes none.
    pub(in crate::passes) fn new(op: AluOp, operand_bits: u8, result_bits: u8, components: u8) -> Self {
        let is_conversion = op.properties().contains(AluProperties::CONVERSION);
        let source_bits = match Self::sizing_type(op).bit_size {
            0 if op.source(0).is_some_and(|ty| ty.class == AluClass::Bool) => result_bits,
            0 => operand_bits,
            fixed => fixed,
        };
        let width = match op.family() {
            AluFamily::Dot => Self::sizing_type(op).components,
            _ if op.is_per_component() && !matches!(op, AluOp::MOV | AluOp::B2B1 | AluOp::B2B32) => {
                components
            }
            _ => 1,
        };
        Self { op, source_bits, result_bits: if is_conversion { result_bits } else { source_bits }, width }
    }

    pub(in crate::passes) fn of(body: &Body, alu: Alu<'_>) -> Self {
        let (op, shape) = (alu.op(), alu.shape());
        let position = op.sources().position(|ty| ty.bit_size == 0).unwrap_or(0);
        Self::new(op, body.shape(alu.src(position).value).bit_size(), shape.bit_size(), shape.components())
    }

    /// The type whose size is the op's size: the first source of no fixed size, else such a result, else the first source.
    pub(super) fn sizing_type(op: AluOp) -> AluType {
        let mut types = op.sources().chain([op.result()]);
        types.find(|ty| ty.bit_size == 0).or(op.source(0)).unwrap_or(op.result())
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
