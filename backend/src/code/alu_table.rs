//! The SPIR-V instruction for each ALU operation. The types of its operands come from the op's row in the IR's table.
//!
//! An op without a row here is a copy, a change of size (see `conversions`) or one that `prepare` expands. A test walks
//! the IR's table, and fails for any other.

use nir::{AluClass, AluFamily, AluOp, AluType, BaseType};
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
    /// One member of an instruction that gives a struct of two. `Op::ExtInst` stands for `FrexpStruct`.
    Member(Op, u32),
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
    IMUL_HIGH => Member(Op::SMulExtended, 1),
    UMUL_HIGH => Member(Op::UMulExtended, 1),
    IDIV => Core(Op::SDiv),
    UDIV => Core(Op::UDiv),
    IREM => Core(Op::SRem),
    IMOD => Core(Op::SMod),
    UMOD => Core(Op::UMod),
    IMIN => Extended(Glsl::SMin),
    IMAX => Extended(Glsl::SMax),
    UMIN => Extended(Glsl::UMin),
    UMAX => Extended(Glsl::UMax),
    UADD_CARRY => Member(Op::IAddCarry, 1),
    USUB_BORROW => Member(Op::ISubBorrow, 1),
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
    FREXP_SIG => Member(Op::ExtInst, 0),
    FREXP_EXP => Member(Op::ExtInst, 1),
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

/// Whether an operation passes components on unchanged, whatever their type.
pub(crate) fn moves_bits(op: AluOp) -> bool {
    matches!(op.family(), AluFamily::Copy | AluFamily::Select)
}

/// Whether an operation is a bit cast between vectors with components of different sizes.
pub(super) fn regroups_bits(op: AluOp) -> bool {
    op.family() == AluFamily::BitPacking && !op.is_per_component()
}

/// The SPIR-V type of an operand. Its integer instructions carry the signedness, so all integers can be unsigned.
fn base_of(ty: Option<AluType>, bit_size: u8) -> BaseType {
    if ty.is_some_and(|ty| ty.class() == AluClass::Float) { float(bit_size) } else { uint(bit_size) }
}

/// The type in which the selected instruction reads a source.
pub(super) fn source_base(op: AluOp, position: usize, bit_size: u8) -> BaseType {
    match (op, position) {
        (AluOp::BF2F, _) => BaseType::BFloat16,
        (AluOp::E4M3FN2F, _) => BaseType::FloatE4M3,
        (AluOp::E5M22F, _) => BaseType::FloatE5M2,
        (AluOp::LDEXP, 1) => BaseType::Int32,
        _ => base_of(op.source(position), bit_size),
    }
}

/// The type of the selected instruction's result.
pub(super) fn result_base(op: AluOp, bit_size: u8) -> BaseType {
    match op {
        AluOp::F2BF => BaseType::BFloat16,
        AluOp::F2E4M3FN | AluOp::F2E4M3FN_SAT => BaseType::FloatE4M3,
        AluOp::F2E5M2 | AluOp::F2E5M2_SAT => BaseType::FloatE5M2,
        AluOp::FREXP_EXP => BaseType::Int32,
        _ => base_of(Some(op.result()), bit_size),
    }
}

#[test]
fn every_op_is_selected_converted_or_expanded() {
    use crate::prepare::is_always_expanded;
    for op in AluOp::all() {
        let is_resize = matches!(op, AluOp::I2I | AluOp::U2U | AluOp::F2F | AluOp::F2F_RTNE | AluOp::F2F_RTZ);
        let is_special =
            op.family() == AluFamily::Copy || is_resize || regroups_bits(op) || is_always_expanded(op);
        assert_ne!(
            selection(op).is_some(),
            is_special,
            "{op} needs a row in `selections!`, or else an expansion"
        );
    }
}
