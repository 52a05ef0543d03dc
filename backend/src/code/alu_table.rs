//! Which SPIR-V instruction does each ALU operation. The types of its operands come from the op's own row.

use nir::{AluClass, AluOp, AluType, BaseType};
use spirv::{GlslStd450Op as Glsl, Op};

use crate::declare::{float, uint};

/// An instruction that takes an ALU operation's operands in order.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    Core(Op),
    /// One instruction for integers, and one for Booleans.
    Logical(Op, Op),
    Extended(Glsl),
    /// One instruction that may give any result for a NaN, and one that prefers a number to it.
    MinMax(Glsl, Glsl),
    /// One member of a result that is a pair. The other has the type of the first operand, or is an exponent.
    Half(Op, u32),
}

macro_rules! selections {
    ($($op:ident => $kind:ident($($argument:expr),+),)*) => {
        /// The instruction for an operation, unless it needs more than one.
        pub(super) fn selection(op: AluOp) -> Option<Selection> {
            match op {
                $(AluOp::$op => Some(Selection::$kind($($argument),+)),)*
                _ => None,
            }
        }
    };
}

selections! {
    BCSEL => Core(Op::Select),
    INOT => Logical(Op::Not, Op::LogicalNot),
    IAND => Logical(Op::BitwiseAnd, Op::LogicalAnd),
    IOR => Logical(Op::BitwiseOr, Op::LogicalOr),
    IXOR => Logical(Op::BitwiseXor, Op::LogicalNotEqual),
    ISHL => Core(Op::ShiftLeftLogical),
    ISHR => Core(Op::ShiftRightArithmetic),
    USHR => Core(Op::ShiftRightLogical),
    BITFIELD_INSERT => Core(Op::BitFieldInsert),
    UBITFIELD_EXTRACT => Core(Op::BitFieldUExtract),
    IBITFIELD_EXTRACT => Core(Op::BitFieldSExtract),
    BITFIELD_REVERSE => Core(Op::BitReverse),
    BIT_COUNT => Core(Op::BitCount),
    FIND_LSB => Extended(Glsl::FindILsb),
    UFIND_MSB => Extended(Glsl::FindUMsb),
    IFIND_MSB => Extended(Glsl::FindSMsb),

    INEG => Core(Op::SNegate),
    IABS => Extended(Glsl::SAbs),
    ISIGN => Extended(Glsl::SSign),
    IADD => Core(Op::IAdd),
    ISUB => Core(Op::ISub),
    IMUL => Core(Op::IMul),
    IMUL_HIGH => Half(Op::SMulExtended, 1),
    UMUL_HIGH => Half(Op::UMulExtended, 1),
    IDIV => Core(Op::SDiv),
    UDIV => Core(Op::UDiv),
    IREM => Core(Op::SRem),
    IMOD => Core(Op::SMod),
    UMOD => Core(Op::UMod),
    IMIN => Extended(Glsl::SMin),
    IMAX => Extended(Glsl::SMax),
    UMIN => Extended(Glsl::UMin),
    UMAX => Extended(Glsl::UMax),
    UADD_CARRY => Half(Op::IAddCarry, 1),
    USUB_BORROW => Half(Op::ISubBorrow, 1),
    SDOT_4X8 => Core(Op::SDot),
    UDOT_4X8 => Core(Op::UDot),
    SUDOT_4X8 => Core(Op::SUDot),

    IEQ => Logical(Op::IEqual, Op::LogicalEqual),
    INE => Logical(Op::INotEqual, Op::LogicalNotEqual),
    ILT => Core(Op::SLessThan),
    IGE => Core(Op::SGreaterThanEqual),
    ULT => Core(Op::ULessThan),
    UGE => Core(Op::UGreaterThanEqual),
    FEQ => Core(Op::FOrdEqual),
    FNEU => Core(Op::FUnordNotEqual),
    FLT => Core(Op::FOrdLessThan),
    FGE => Core(Op::FOrdGreaterThanEqual),
    FEQU => Core(Op::FUnordEqual),
    FNEO => Core(Op::FOrdNotEqual),
    FLTU => Core(Op::FUnordLessThan),
    FGEU => Core(Op::FUnordGreaterThanEqual),
    FISNAN => Core(Op::IsNan),
    FISINF => Core(Op::IsInf),

    FNEG => Core(Op::FNegate),
    FABS => Extended(Glsl::FAbs),
    FSIGN => Extended(Glsl::FSign),
    FSAT => MinMax(Glsl::FClamp, Glsl::NClamp),
    FADD => Core(Op::FAdd),
    FSUB => Core(Op::FSub),
    FMUL => Core(Op::FMul),
    FDIV => Core(Op::FDiv),
    FRCP => Core(Op::FDiv),
    FFMA => Extended(Glsl::Fma),
    FFMA_FUSED => Core(Op::FmaKHR),
    FMOD => Core(Op::FMod),
    FREM => Core(Op::FRem),
    FMIN => MinMax(Glsl::FMin, Glsl::NMin),
    FMAX => MinMax(Glsl::FMax, Glsl::NMax),
    FLRP => Extended(Glsl::FMix),
    FFLOOR => Extended(Glsl::Floor),
    FCEIL => Extended(Glsl::Ceil),
    FTRUNC => Extended(Glsl::Trunc),
    FROUND_EVEN => Extended(Glsl::RoundEven),
    FFRACT => Extended(Glsl::Fract),
    FSQRT => Extended(Glsl::Sqrt),
    FRSQ => Extended(Glsl::InverseSqrt),
    FEXP2 => Extended(Glsl::Exp2),
    FLOG2 => Extended(Glsl::Log2),
    FEXP => Extended(Glsl::Exp),
    FLOG => Extended(Glsl::Log),
    FPOW => Extended(Glsl::Pow),
    FSIN => Extended(Glsl::Sin),
    FCOS => Extended(Glsl::Cos),
    FTAN => Extended(Glsl::Tan),
    FASIN => Extended(Glsl::Asin),
    FACOS => Extended(Glsl::Acos),
    FATAN => Extended(Glsl::Atan),
    FATAN2 => Extended(Glsl::Atan2),
    FSINH => Extended(Glsl::Sinh),
    FCOSH => Extended(Glsl::Cosh),
    FTANH => Extended(Glsl::Tanh),
    FASINH => Extended(Glsl::Asinh),
    FACOSH => Extended(Glsl::Acosh),
    FATANH => Extended(Glsl::Atanh),
    LDEXP => Extended(Glsl::Ldexp),
    FREXP_SIG => Half(Op::ExtInst, 0),
    FREXP_EXP => Half(Op::ExtInst, 1),
    FQUANTIZE2F16 => Core(Op::QuantizeToF16),
    FDOT2 => Core(Op::Dot),
    FDOT3 => Core(Op::Dot),
    FDOT4 => Core(Op::Dot),

    I2F => Core(Op::ConvertSToF),
    U2F => Core(Op::ConvertUToF),
    F2I => Core(Op::ConvertFToS),
    F2U => Core(Op::ConvertFToU),
    B2I => Core(Op::Select),
    B2F => Core(Op::Select),
    BF2F => Core(Op::FConvert),
    F2BF => Core(Op::FConvert),
    E4M3FN2F => Core(Op::FConvert),
    F2E4M3FN => Core(Op::FConvert),
    F2E4M3FN_SAT => Core(Op::FConvert),
    E5M22F => Core(Op::FConvert),
    F2E5M2 => Core(Op::FConvert),
    F2E5M2_SAT => Core(Op::FConvert),

    PACK_HALF_2X16 => Extended(Glsl::PackHalf2x16),
    UNPACK_HALF_2X16 => Extended(Glsl::UnpackHalf2x16),
    PACK_UNORM_4X8 => Extended(Glsl::PackUnorm4x8),
    UNPACK_UNORM_4X8 => Extended(Glsl::UnpackUnorm4x8),
    PACK_SNORM_4X8 => Extended(Glsl::PackSnorm4x8),
    UNPACK_SNORM_4X8 => Extended(Glsl::UnpackSnorm4x8),
    PACK_UNORM_2X16 => Extended(Glsl::PackUnorm2x16),
    UNPACK_UNORM_2X16 => Extended(Glsl::UnpackUnorm2x16),
    PACK_SNORM_2X16 => Extended(Glsl::PackSnorm2x16),
    UNPACK_SNORM_2X16 => Extended(Glsl::UnpackSnorm2x16),
}

/// Whether an operation hands on components as they are, whatever their type.
pub(super) fn moves_bits(op: AluOp) -> bool {
    op == AluOp::MOV || op == AluOp::BCSEL || op.is_vec()
}

/// Whether an operation hands on bits in components of another size.
pub(super) fn regroups_bits(op: AluOp) -> bool {
    (AluOp::PACK_16_2X8..=AluOp::UNPACK_64_2X32).contains(&op)
}

/// Whether GLSL's instruction for an operation stops at 32 bits.
pub(super) fn is_transcendental(op: AluOp) -> bool {
    (AluOp::FEXP2..=AluOp::FATANH).contains(&op)
}

/// SPIR-V's integer instructions say the sign themselves, so all integers can be unsigned.
fn base_of(ty: Option<AluType>, bit_size: u8) -> BaseType {
    if ty.is_some_and(|ty| ty.class() == AluClass::Float) { float(bit_size) } else { uint(bit_size) }
}

pub(super) fn source_base(op: AluOp, position: usize, bit_size: u8) -> BaseType {
    match (op, position) {
        (AluOp::BF2F, _) => BaseType::BFloat16,
        (AluOp::E4M3FN2F, _) => BaseType::FloatE4M3,
        (AluOp::E5M22F, _) => BaseType::FloatE5M2,
        (AluOp::LDEXP, 1) => BaseType::Int32,
        _ => base_of(op.source(position), bit_size),
    }
}

pub(super) fn result_base(op: AluOp, bit_size: u8) -> BaseType {
    match op {
        AluOp::F2BF => BaseType::BFloat16,
        AluOp::F2E4M3FN | AluOp::F2E4M3FN_SAT => BaseType::FloatE4M3,
        AluOp::F2E5M2 | AluOp::F2E5M2_SAT => BaseType::FloatE5M2,
        AluOp::FREXP_EXP => BaseType::Int32,
        _ => base_of(Some(op.result()), bit_size),
    }
}
