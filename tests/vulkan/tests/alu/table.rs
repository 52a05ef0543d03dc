//! Every ALU and GLSL.std.450 instruction of a compute shader: its types, the operands for which it is defined,
//! and the error that Vulkan's table of precisions allows it.

use std::f64::consts::PI;

use crate::scalar::Floats::{self, All, Moderate, Normal, Simple};
use crate::scalar::{Kind, Scalar, Type};

#[derive(Clone, Copy)]
pub struct Row {
    /// Opcodes, and names from GLSL.std.450, separated by spaces.
    pub instructions: &'static str,
    /// `OPERANDS -> RESULTS`. Several results form a struct, but one marked `&` goes through a pointer operand.
    ///
    /// A type is `b`, `i` or `f`. Then comes its width, if that is fixed; without one it takes each width of
    /// its kind in turn, and with `'` it does so independently of the others. Last comes its shape, `x3` or
    /// `x2x3` (columns, rows). A row without shapes is tried on scalars and on vectors.
    pub signature: &'static str,
    pub floats: Floats,
    /// Whether the result is defined for these operands, where it will have this type.
    pub is_defined: fn(&[Scalar], Type) -> bool,
    /// How far a float may lie from the true result. `None` asks for the same bits.
    pub error: Option<fn(&Sample) -> f64>,
}

/// One float result, and the operands that it came from.
pub struct Sample {
    pub operands: Vec<f64>,
    pub result: Scalar,
}

impl Sample {
    /// The relative size of a unit in the last place. Vulkan asks no more of doubles than of floats.
    fn epsilon(&self) -> f64 {
        self.result.ty.float_limits()[0].max(f32::EPSILON.into())
    }

    fn ulps(&self, count: f64) -> f64 {
        count * self.epsilon() * self.result.float().abs()
    }

    fn by_width(&self, half: f64, wider: f64) -> f64 {
        if self.result.ty.bits == 16 { half } else { wider }
    }

    /// The error of `count` roundings in a sum of products of up to `degree` operands.
    fn sum(&self, count: f64, degree: i32) -> f64 {
        let largest = self.operands.iter().fold(1.0, |largest, operand| operand.abs().max(largest));
        count * self.result.ty.float_limits()[0] * largest.powi(degree)
    }

    fn exp_ulps(&self, power: f64) -> f64 {
        self.by_width(1.0, 3.0) + 2.0 * power.abs()
    }

    fn log_error(&self) -> f64 {
        self.ulps(3.0).max(self.by_width(2f64.powi(-7), 2f64.powi(-21)))
    }

    fn sin_error(&self) -> f64 {
        self.by_width(2f64.powi(-7), 2f64.powi(-11))
    }

    fn atan_error(&self) -> f64 {
        self.ulps(self.by_width(5.0, 4096.0))
    }
}

const fn row(instructions: &'static str, signature: &'static str) -> Row {
    Row { instructions, signature, floats: All, is_defined: |_, _| true, error: None }
}

impl Row {
    const fn when(self, is_defined: fn(&[Scalar], Type) -> bool) -> Row {
        Row { is_defined, ..self }
    }

    const fn within(self, floats: Floats, error: fn(&Sample) -> f64) -> Row {
        Row { floats, error: Some(error), ..self }
    }

    /// The same number, where either zero will do.
    const fn equal(self, floats: Floats) -> Row {
        self.within(floats, |_| 0.0)
    }

    /// The transcendental instructions take no doubles.
    pub fn takes_doubles(&self) -> bool {
        !TRANSCENDENTAL.iter().any(|row| row.instructions == self.instructions)
    }
}

pub fn rows() -> impl Iterator<Item = &'static Row> {
    [INTEGER, FLOAT, TRANSCENDENTAL, GEOMETRIC, CONVERSIONS].into_iter().flatten()
}

const INTEGER: &[Row] = &[
    row("OpSNegate OpNot OpBitReverse SAbs SSign", "i -> i"),
    row("OpIAdd OpISub OpIMul OpBitwiseAnd OpBitwiseOr OpBitwiseXor UMin UMax SMin SMax", "i i -> i"),
    row("OpUDiv OpUMod", "i i -> i").when(|x, _| x[1].bits != 0),
    row("OpSDiv OpSRem OpSMod", "i i -> i")
        .when(|x, ty| x[1].bits != 0 && (x[0].bits, x[1].signed()) != (1 << (ty.bits - 1), -1)),
    row("OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended", "i i -> i i"),
    row("OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic", "i i' -> i")
        .when(|x, ty| x[1].bits < ty.bits.into()),
    row("OpBitCount", "i -> i'"),
    row("FindILsb FindUMsb FindSMsb", "i32 -> i32"),
    row("OpBitFieldSExtract OpBitFieldUExtract", "ix1 i'x1 i'x1 -> ix1").when(is_bit_field),
    row("OpBitFieldSExtract OpBitFieldUExtract", "i32x2 i32 i32 -> i32x2").when(is_bit_field),
    row("OpBitFieldInsert", "ix1 ix1 i'x1 i'x1 -> ix1").when(is_bit_field),
    row("OpBitFieldInsert", "i32x2 i32x2 i32 i32 -> i32x2").when(is_bit_field),
    row("UClamp", "i i i -> i").when(|x, _| x[1].bits <= x[2].bits),
    row("SClamp", "i i i -> i").when(|x, _| x[1].signed() <= x[2].signed()),
    row("OpIEqual OpINotEqual OpULessThan OpULessThanEqual OpUGreaterThan OpUGreaterThanEqual", "i i -> b"),
    row("OpSLessThan OpSLessThanEqual OpSGreaterThan OpSGreaterThanEqual", "i i -> b"),
    row("OpSDot OpUDot OpSUDot", "ix3 ix3 -> i"),
    row("OpSDot OpUDot OpSUDot", "i8x4 i8x4 -> i32"),
    row("OpSDot OpUDot OpSUDot", "i16x2 i16x2 -> i64"),
    row("OpSDotAccSat OpUDotAccSat OpSUDotAccSat", "i8x4 i8x4 i32 -> i32"),
    row("OpLogicalNot", "b -> b"),
    row("OpLogicalAnd OpLogicalOr OpLogicalEqual OpLogicalNotEqual", "b b -> b"),
    row("OpAny OpAll", "bx3 -> b"),
    row("OpSelect", "b i i -> i"),
    row("OpSelect", "b b b -> b"),
    row("OpSelect", "b f32x2 f32x2 -> f32x2"),
    row("OpVectorExtractDynamic", "ix4 i' -> i").when(|x, _| x[4].bits < 4),
    row("OpVectorInsertDynamic", "ix3 i i' -> ix3").when(|x, _| x[4].bits < 3),
];

const FLOAT: &[Row] = &[
    row("OpFNegate FAbs Floor Ceil", "f -> f"),
    row("Trunc RoundEven", "f -> f").when(rounds_rightly),
    row("OpIsNan OpIsInf", "f -> b"),
    row("FSign", "f -> f").equal(All).when(no_nan),
    row("Round", "f -> f").equal(All).when(|x, _| x[0].float().fract().abs() != 0.5),
    row("Fract", "f -> f").within(Normal, |s| s.ulps(0.5)),
    row("OpFAdd OpFSub OpFMul", "f f -> f"),
    row("OpFDiv", "f f -> f")
        .within(Normal, |s| s.ulps(2.5))
        .when(|x, ty| (ty.float_limits()[1]..ty.float_limits()[2] / 4.0).contains(&x[1].float().abs())),
    row("OpFRem OpFMod", "f f -> f").within(Moderate, |s| s.sum(2.0, 1)).when(has_clear_quotient),
    row("FMin FMax", "f f -> f").equal(All).when(no_nan),
    row("NMin NMax", "f f -> f").equal(All),
    row("FClamp", "f f f -> f")
        .equal(All)
        .when(|x, _| !x[0].float().is_nan() && x[1].float() <= x[2].float()),
    row("NClamp", "f f f -> f").equal(All).when(|x, _| x[1].float() <= x[2].float()),
    row("Step", "f f -> f").when(no_nan),
    row("Fma", "f f f -> f").within(Moderate, |s| s.sum(1.0, 2)),
    row("FMix", "f f f -> f").within(Moderate, |s| s.sum(3.0, 2)),
    row("SmoothStep", "f f f -> f")
        .within(Moderate, |s| 16.0 * s.epsilon())
        .when(|x, _| x[0].float() < x[1].float()),
    row("Sqrt", "f -> f").within(Normal, |s| s.ulps(4.5)).when(|x, _| x[0].float() >= 0.0),
    row("InverseSqrt", "f -> f").within(Normal, |s| s.ulps(2.0)).when(is_positive),
    row("ModfStruct", "f -> f f").equal(Normal).when(rounds_rightly),
    row("Modf", "f -> f &f").equal(Normal).when(rounds_rightly),
    row("FrexpStruct", "f -> f i32").equal(Normal),
    row("Frexp", "f -> f &i32").equal(Normal),
    row("Ldexp", "f i' -> f").equal(Normal).when(|x, ty| {
        let ([_, least, greatest], factor) = (ty.float_limits(), (x[1].signed() as f64).exp2());
        (least..=greatest).contains(&factor) && x[0].float().abs() * factor <= greatest
    }),
    row("OpFOrdEqual OpFOrdNotEqual OpFUnordEqual OpFUnordNotEqual", "f f -> b"),
    row("OpFOrdLessThan OpFOrdLessThanEqual OpFOrdGreaterThan OpFOrdGreaterThanEqual", "f f -> b"),
    row("OpFUnordLessThan OpFUnordLessThanEqual OpFUnordGreaterThan OpFUnordGreaterThanEqual", "f f -> b"),
];

const TRANSCENDENTAL: &[Row] = &[
    row("Radians Degrees", "f -> f").within(Moderate, |s| s.ulps(1.5)),
    row("Sin Cos", "f -> f").within(Normal, Sample::sin_error).when(|x, _| x[0].float().abs() <= PI),
    row("Tan", "f -> f")
        .within(Normal, |s| {
            s.sin_error() * (1.0 + s.result.float().abs()) / s.operands[0].cos().abs() + s.ulps(2.5)
        })
        .when(|x, _| x[0].float().abs() <= PI),
    // Both inherit the error of `1 - x * x` too, which is large near the ends.
    row("Asin Acos", "f -> f")
        .within(Normal, |s| {
            s.atan_error() + 2.0 * s.epsilon() / (1.0 - s.operands[0].powi(2)).max(s.epsilon()).sqrt()
        })
        .when(|x, _| x[0].float().abs() <= 1.0),
    row("Atan", "f -> f").within(Normal, Sample::atan_error),
    row("Atan2", "f f -> f")
        .within(Moderate, Sample::atan_error)
        .when(|x, _| x[0].float() != 0.0 || x[1].float() > 0.0),
    row("Exp Exp2", "f -> f")
        .within(Normal, |s| s.ulps(s.exp_ulps(s.operands[0])))
        .when(|x, _| x[0].float().abs() <= 128.0),
    row("Log Log2", "f -> f").within(Normal, Sample::log_error).when(is_positive),
    row("Pow", "f f -> f")
        .within(Moderate, |s| {
            let (log, y) = (s.operands[0].log2(), s.operands[1]);
            let log_error = (3.5 * log.abs()).max(s.by_width(8.0, 4.0));
            s.ulps(s.exp_ulps(y * log) + y.abs() * log_error)
        })
        .when(is_positive),
    row("Sinh Cosh", "f -> f")
        .within(Moderate, |s| s.exp_ulps(s.operands[0]) * s.epsilon() * s.operands[0].cosh()),
    row("Tanh", "f -> f").within(Moderate, |s| (2.0 * s.exp_ulps(s.operands[0]) + 2.5) * s.epsilon()),
    // For a negative operand the sum under the logarithm cancels.
    row("Asinh", "f -> f")
        .within(Moderate, |s| s.log_error() + s.sum(8.0, if s.operands[0] < 0.0 { 2 } else { 0 })),
    row("Acosh", "f -> f")
        .within(Moderate, |s| {
            s.log_error() + 8.0 * s.epsilon() / (s.operands[0] - 1.0).clamp(s.epsilon(), 1.0).sqrt()
        })
        .when(|x, _| x[0].float() >= 1.0),
    row("Atanh", "f -> f")
        .within(Moderate, |s| s.log_error() + 4.0 * s.epsilon())
        .when(|x, _| x[0].float().abs() < 1.0),
];

const GEOMETRIC: &[Row] = &[
    row("OpDot", "fx3 fx3 -> f").within(Moderate, |s| s.sum(5.0, 2)),
    row("OpVectorTimesScalar", "fx2 f -> fx2"),
    row("OpMatrixTimesScalar", "fx2x3 f -> fx2x3").equal(Simple),
    row("OpMatrixTimesVector", "fx2x3 fx2 -> fx3").equal(Simple),
    row("OpVectorTimesMatrix", "fx3 fx2x3 -> fx2").equal(Simple),
    row("OpMatrixTimesMatrix", "fx2x3 fx4x2 -> fx4x3").equal(Simple),
    row("OpOuterProduct", "fx3 fx2 -> fx2x3").equal(Simple),
    row("OpTranspose", "fx2x3 -> fx3x2"),
    row("Cross", "fx3 fx3 -> fx3").equal(Simple),
    row("Length", "fx1 -> f").within(Moderate, |s| s.ulps(5.0)),
    row("Length", "fx3 -> f").within(Moderate, |s| s.ulps(7.0)),
    row("Distance", "fx1 fx1 -> f").within(Simple, |s| s.ulps(5.0)),
    row("Distance", "fx4 fx4 -> f").within(Simple, |s| s.ulps(5.0)),
    row("Normalize", "fx1 -> f").within(Moderate, |s| s.ulps(8.0)).when(|x, _| x[0].float() != 0.0),
    row("Normalize", "fx3 -> fx3").within(Moderate, |s| s.ulps(10.0)).when(|x, _| x[0].float() != 0.0),
    row("FaceForward", "fx1 f f -> f").equal(Simple),
    row("FaceForward", "fx3 fx3 fx3 -> fx3").equal(Simple),
    row("Reflect", "fx1 f -> f").equal(Simple),
    row("Reflect", "fx3 fx3 -> fx3").within(Simple, |s| s.sum(4.0, 3)),
    row("Refract", "fx1 f f -> f").within(Simple, |s| s.ulps(8.0) + 64.0 * s.epsilon()),
    row("Refract", "fx2 fx2 f -> fx2").within(Simple, |s| s.ulps(8.0) + 256.0 * s.epsilon()),
    row("Determinant", "fx2x2 -> f").equal(Simple),
    row("Determinant", "fx3x3 -> f").within(Simple, |s| s.sum(2.0, 3)),
    row("Determinant", "fx4x4 -> f").within(Simple, |s| s.sum(2.0, 4)),
    row("MatrixInverse", "fx2x2 -> fx2x2").within(Simple, |s| s.ulps(4.0)).when(is_invertible),
    row("MatrixInverse", "fx3x3 -> fx3x3").within(Simple, |s| s.ulps(8.0)).when(is_invertible),
    row("MatrixInverse", "fx4x4 -> fx4x4")
        .within(Simple, |s| s.ulps(32.0) + s.sum(1.0, 2))
        .when(is_invertible),
];

const CONVERSIONS: &[Row] = &[
    row("OpUConvert OpSConvert", "i -> i'"),
    row("OpFConvert", "f -> f'"),
    row("OpConvertUToF OpConvertSToF", "i -> f'"),
    row("OpConvertFToU", "f -> i'")
        .when(|x, ty| x[0].float() > -1.0 && x[0].float() < 2f64.powi(ty.bits as i32)),
    row("OpConvertFToS", "f -> i'").when(|x, ty| {
        let limit = 2f64.powi(ty.bits as i32 - 1);
        (-limit..limit).contains(&x[0].float().trunc())
    }),
    // Just past the greatest half float, it may round either way.
    row("OpQuantizeToF16", "f32 -> f32").equal(All).when(|x, _| !(65504.0..65536.0).contains(&x[0].float())),
    row("OpBitcast", "i8x4 -> f32"),
    row("OpBitcast", "f64 -> i16x4"),
    row("OpBitcast", "i32x4 -> i64x2"),
    row("OpBitcast", "i64 -> i32x2"),
    row("OpBitcast", "i16x2 -> i8x4"),
    row("OpBitcast", "f16x2 -> i32"),
    row("PackSnorm4x8 PackUnorm4x8", "f32x4 -> i32").when(packs_without_a_tie),
    row("PackSnorm2x16 PackUnorm2x16", "f32x2 -> i32").when(packs_without_a_tie),
    row("PackHalf2x16", "f32x2 -> i32").when(no_nan),
    row("PackDouble2x32", "i32x2 -> f64"),
    row("UnpackSnorm4x8 UnpackUnorm4x8", "i32 -> f32x4").within(All, |s| s.ulps(2.5)),
    row("UnpackSnorm2x16 UnpackUnorm2x16", "i32 -> f32x2").within(All, |s| s.ulps(2.5)),
    row("UnpackHalf2x16", "i32 -> f32x2"),
    row("UnpackDouble2x32", "f64 -> i32x2"),
];

fn no_nan(operands: &[Scalar], _: Type) -> bool {
    operands.iter().all(|operand| operand.ty.kind != Kind::Float || !operand.float().is_nan())
}

/// Lavapipe rounds some doubles wrongly that end in a half, so `cases/alu` has those as constants.
fn rounds_rightly(operands: &[Scalar], ty: Type) -> bool {
    ty.bits < 64 || operands[0].float().fract().abs() != 0.5
}

fn is_positive(operands: &[Scalar], _: Type) -> bool {
    operands[0].float() > 0.0
}

fn is_bit_field(operands: &[Scalar], ty: Type) -> bool {
    matches!(operands, [.., offset, count] if offset.bits.saturating_add(count.bits) <= ty.bits.into())
}

/// Near a whole quotient, the error of the division changes the remainder by the whole divisor.
fn has_clear_quotient(operands: &[Scalar], _: Type) -> bool {
    let quotient = (operands[0].float() / operands[1].float()).abs();
    quotient == 0.0 || (quotient < 16.0 && (0.05..0.95).contains(&quotient.fract()))
}

fn packs_without_a_tie(operands: &[Scalar], ty: Type) -> bool {
    let is_tie = |x: f64| {
        [127.0, 255.0, 32767.0, 65535.0].iter().any(|scale| ((x * scale).fract().abs() - 0.5).abs() < 0.01)
    };
    no_nan(operands, ty) && !operands.iter().any(|operand| is_tie(operand.float()))
}

fn is_invertible(operands: &[Scalar], _: Type) -> bool {
    determinant(&operands.iter().map(|operand| operand.float()).collect::<Vec<_>>()).abs() >= 4.0
}

/// By expansion along the first column.
fn determinant(matrix: &[f64]) -> f64 {
    let size = matrix.len().isqrt();
    let minor = |row| {
        (size..matrix.len())
            .filter(|index| index % size != row)
            .map(|index| matrix[index])
            .collect::<Vec<_>>()
    };
    let term = |row: usize| [1.0, -1.0][row % 2] * matrix[row] * determinant(&minor(row));
    if size == 0 { 1.0 } else { (0..size).map(term).sum() }
}
