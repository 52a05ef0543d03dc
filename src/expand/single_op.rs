//! The SPIR-V instructions that are exactly one ALU op.
//!
//! Their handler, their fast path and the folding of specialization constants all read this one table.

use nir::{AluOp, BaseType};
use spirv::Op;

/// What an instruction requires of its operands' components. Signedness never matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// An IEEE 754 float, on which there is arithmetic.
    Float,
    Integer,
    Bool,
}

impl Class {
    #[inline]
    pub(crate) const fn admits(self, base: BaseType) -> bool {
        match self {
            Self::Float => matches!(base, BaseType::Float16 | BaseType::Float32 | BaseType::Float64),
            Self::Integer => base.is_integer(),
            Self::Bool => matches!(base, BaseType::Bool),
        }
    }

    pub(crate) const fn description(self) -> &'static str {
        match self {
            Self::Float => "a scalar or vector of 16-, 32- or 64-bit floats",
            Self::Integer => "a scalar or vector of integers",
            Self::Bool => "a scalar or vector of Booleans",
        }
    }
}

/// How an instruction passes its operands to its op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Unary,
    Binary,
    /// The second operand is a count, which has 32 bits in the IR.
    Shift,
    /// The result is Boolean.
    Compare,
    /// A comparison whose op takes the operands in the other order.
    CompareSwapped,
}

#[derive(Clone, Copy)]
pub(crate) struct SingleOp {
    pub(crate) op: AluOp,
    pub(crate) class: Class,
    pub(crate) form: Form,
}

const ROWS: &[(Op, AluOp, Class, Form)] = {
    use {Class::*, Form::*};
    &[
        (Op::FNegate, AluOp::FNEG, Float, Unary),
        (Op::FAdd, AluOp::FADD, Float, Binary),
        (Op::FSub, AluOp::FSUB, Float, Binary),
        (Op::FMul, AluOp::FMUL, Float, Binary),
        (Op::FDiv, AluOp::FDIV, Float, Binary),
        (Op::FRem, AluOp::FREM, Float, Binary),
        (Op::FMod, AluOp::FMOD, Float, Binary),
        (Op::SNegate, AluOp::INEG, Integer, Unary),
        (Op::IAdd, AluOp::IADD, Integer, Binary),
        (Op::ISub, AluOp::ISUB, Integer, Binary),
        (Op::IMul, AluOp::IMUL, Integer, Binary),
        (Op::UDiv, AluOp::UDIV, Integer, Binary),
        (Op::SDiv, AluOp::IDIV, Integer, Binary),
        (Op::UMod, AluOp::UMOD, Integer, Binary),
        (Op::SRem, AluOp::IREM, Integer, Binary),
        (Op::SMod, AluOp::IMOD, Integer, Binary),
        (Op::Not, AluOp::INOT, Integer, Unary),
        (Op::BitwiseAnd, AluOp::IAND, Integer, Binary),
        (Op::BitwiseOr, AluOp::IOR, Integer, Binary),
        (Op::BitwiseXor, AluOp::IXOR, Integer, Binary),
        (Op::ShiftLeftLogical, AluOp::ISHL, Integer, Shift),
        (Op::ShiftRightLogical, AluOp::USHR, Integer, Shift),
        (Op::ShiftRightArithmetic, AluOp::ISHR, Integer, Shift),
        (Op::BitReverse, AluOp::BITFIELD_REVERSE, Integer, Unary),
        (Op::LogicalNot, AluOp::INOT, Bool, Unary),
        (Op::LogicalAnd, AluOp::IAND, Bool, Binary),
        (Op::LogicalOr, AluOp::IOR, Bool, Binary),
        (Op::LogicalEqual, AluOp::IEQ, Bool, Binary),
        (Op::LogicalNotEqual, AluOp::INE, Bool, Binary),
        (Op::IEqual, AluOp::IEQ, Integer, Compare),
        (Op::INotEqual, AluOp::INE, Integer, Compare),
        (Op::ULessThan, AluOp::ULT, Integer, Compare),
        (Op::UGreaterThan, AluOp::ULT, Integer, CompareSwapped),
        (Op::UGreaterThanEqual, AluOp::UGE, Integer, Compare),
        (Op::ULessThanEqual, AluOp::UGE, Integer, CompareSwapped),
        (Op::SLessThan, AluOp::ILT, Integer, Compare),
        (Op::SGreaterThan, AluOp::ILT, Integer, CompareSwapped),
        (Op::SGreaterThanEqual, AluOp::IGE, Integer, Compare),
        (Op::SLessThanEqual, AluOp::IGE, Integer, CompareSwapped),
        (Op::FOrdEqual, AluOp::FEQ, Float, Compare),
        (Op::FUnordEqual, AluOp::FEQU, Float, Compare),
        (Op::FOrdNotEqual, AluOp::FNEO, Float, Compare),
        (Op::LessOrGreater, AluOp::FNEO, Float, Compare),
        (Op::FUnordNotEqual, AluOp::FNEU, Float, Compare),
        (Op::FOrdLessThan, AluOp::FLT, Float, Compare),
        (Op::FUnordLessThan, AluOp::FLTU, Float, Compare),
        (Op::FOrdGreaterThan, AluOp::FLT, Float, CompareSwapped),
        (Op::FUnordGreaterThan, AluOp::FLTU, Float, CompareSwapped),
        (Op::FOrdGreaterThanEqual, AluOp::FGE, Float, Compare),
        (Op::FUnordGreaterThanEqual, AluOp::FGEU, Float, Compare),
        (Op::FOrdLessThanEqual, AluOp::FGE, Float, CompareSwapped),
        (Op::FUnordLessThanEqual, AluOp::FGEU, Float, CompareSwapped),
    ]
};

/// All those instructions have an opcode below this.
pub(crate) const OPCODE_BOUND: usize = 256;

/// The opcodes in the table.
pub(crate) const OPCODES: [u16; ROWS.len()] = {
    let (mut opcodes, mut row) = ([0; ROWS.len()], 0);
    while row < ROWS.len() {
        opcodes[row] = ROWS[row].0 as u16;
        row += 1;
    }
    opcodes
};

/// The row of an opcode, if it has one.
pub(crate) const fn single_op(opcode: u16) -> Option<SingleOp> {
    const BY_OPCODE: &[Option<SingleOp>; OPCODE_BOUND] = &{
        let (mut table, mut row) = ([None; OPCODE_BOUND], 0);
        while row < ROWS.len() {
            let (opcode, op, class, form) = ROWS[row];
            table[opcode as usize] = Some(SingleOp { op, class, form });
            row += 1;
        }
        table
    };
    if (opcode as usize) < OPCODE_BOUND { BY_OPCODE[opcode as usize] } else { None }
}
