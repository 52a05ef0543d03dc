//! The short way for the commonest instructions of all: one op on two operands of one shape.
//!
//! It takes only what is plainly right, and leaves the rest, with every error, to [`alu`](super::alu).

use nir::{AluOp, Shape};

use super::alu::{Form, single_op};
use super::numeric::Class;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Type, TypeRef};
use crate::words::Inst;

/// [`single_op`] for the opcodes that have two operands.
static BINARY_OPS: [Option<(AluOp, Class, Form)>; 256] = {
    let (mut ops, mut opcode) = ([None; 256], 0);
    while opcode < ops.len() {
        ops[opcode] = match single_op(opcode as u16) {
            Some((_, _, Form::Unary)) => None,
            other => other,
        };
        opcode += 1;
    }
    ops
};

impl Translator<'_> {
    /// Translates an instruction if it is such an op. Returns whether it is.
    #[inline(always)]
    pub(super) fn plain_binary(&mut self, inst: Inst<'_>) -> Result<bool> {
        let (Some(&Some((op, class, form))), &[result_type, result, a, b]) =
            (BINARY_OPS.get(usize::from(inst.opcode)), inst.operands)
        else {
            return Ok(false);
        };
        let (&Entry { kind, ty, shape, .. }, first, second) =
            (self.ids.get(result_type), self.ids.get(a), self.ids.get(b));
        let is_comparison = matches!(form, Form::Compare | Form::CompareSwapped);
        let (operand_type, operand_shape) = (first.ty, first.shape);
        let is_plain = kind == Kind::Type
            && second.shape == operand_shape
            && shape == if is_comparison { operand_shape.with_bit_size(1) } else { operand_shape }
            && self.is_of(class, operand_type)
            && (second.ty == operand_type || self.is_of(class, second.ty))
            && (ty == operand_type || is_comparison || self.is_of(class, ty))
            && (form != Form::Shift || shape.bit_size() == Shape::WORD.bit_size())
            && !self.options.switches.relaxed_precision_as_16_bit;
        if !is_plain {
            return Ok(false);
        }
        let (a, b) = (self.operand(a)?.value, self.operand(b)?.value);
        self.use_flags_of(result, if class == Class::Float { operand_shape.bit_size() } else { 0 });
        let value = self.b.alu_plain(op, shape, if form == Form::CompareSwapped { [b, a] } else { [a, b] });
        self.define_unchecked(result, ty, shape, value).map(|_| true)
    }

    #[inline(always)]
    fn is_of(&self, class: Class, ty: TypeRef) -> bool {
        matches!(self.types[ty].kind, Type::Numeric(base, _) if class.admits(base))
    }
}
