//! The table of ALU operations.
//!
//! An op's number is the position of its row, so a new row goes last, whatever its family.

use super::arithmetic::*;
use super::minifloat::{BFLOAT, E4M3, E5M2, HALF, Rounding::NearestEven};
use super::operand::*;
use super::{AluFamily, AluOp, AluProperties, Cost, Literal, Row};
use crate::{Builder, Value};

/// Turns the rows into `ROWS`, a constant of [`AluOp`] for each, and the builder methods. A row is
///
/// ```text
/// /// What the op computes.
/// CONSTANT: Family = method(source: Type, ..) -> Type [Cost, PROPERTY | ..] = value;
/// ```
///
/// Every row names an [`AluFamily`] and a [`Cost`], and may add [`AluProperties`]. The types are those of `operand`,
/// and that of a float result also says whether it follows the rounding mode.
/// `value` is the Rust expression that folds constants. Besides the sources, it may use the two names that precede
/// the rows, which are the bit sizes of the first source and of the result.
macro_rules! alu_ops {
    (|$bits:ident, $result_bits:ident| $(
        $(#[doc = $doc:literal])*
        $constant:ident: $family:ident = $method:ident($($source:ident: $ty:ty),+) -> $result:ty
        [$cost:ident $(, $($property:ident)|+)?] = $value:expr;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant,)* }

        pub(super) static ROWS: [Row; [$(Number::$constant),*].len()] = [$(Row {
            name: stringify!($method),
            family: AluFamily::$family,
            summary: concat!($($doc),*),
            sources: &[$(<$ty>::TYPE),+],
            result: <$result>::TYPE,
            properties: AluProperties::empty()$($(.union(AluProperties::$property))+)?,
            cost: Cost::$cost,
            follows_rounding_mode: <$result>::FOLLOWS_ROUNDING_MODE,
            fold: |sources, result, lane| {
                let [$($source),+] = sources else { return };
                #[allow(unused_variables)]
                let ($bits, $result_bits) = (sources[0].shape().bit_size(), result.shape().bit_size());
                $(let $source = <$ty>::load($source, lane);)+
                <$result>::store($value, result, lane);
            },
        },)*];

        impl AluOp {$(
            $(#[doc = $doc])*
            pub const $constant: Self = Self(Number::$constant as u8);
        )*}

        /// One method for each ALU operation. Scalars are repeated to fit vectors.
        impl Builder<'_> {$(
            alu_ops!(@method $(#[doc = $doc])* $constant $method ($($source)+) $($($property)+)?);
        )*}
    };
    (@method $(#[$meta:meta])* $constant:ident $method:ident ($source:ident) CONVERSION) => {
        $(#[$meta])*
        #[inline]
        pub fn $method(&mut self, $source: Value, bit_size: u8) -> Value {
            self.convert(AluOp::$constant, $source, bit_size)
        }
    };
    // Longer vectors are built by `Builder::vec`.
    (@method $(#[$meta:meta])* $constant:ident $method:ident ($a:ident $b:ident $c:ident $d:ident $($more:ident)+)) => {};
    (@method $(#[$meta:meta])* $constant:ident $method:ident ($($source:ident)+) $($property:ident)*) => {
        $(#[$meta])*
        #[inline]
        pub fn $method(&mut self, $($source: Value),+) -> Value {
            self.alu_of(AluOp::$constant, [$($source),+])
        }
    };
}

/// The number of rows in the `Copy` family, which lead the table.
///
/// The SSA passes test every instruction for being a copy, and this lets that be one comparison. A copy anywhere else
/// in the table does not compile.
pub(super) const COPIES: u8 = {
    let (mut copies, mut number) = (0, 0);
    while number < ROWS.len() {
        if matches!(ROWS[number].family, AluFamily::Copy) {
            assert!(copies == number, "`AluOp::is_copy` relies on the copies coming first");
            copies += 1;
        }
        number += 1;
    }
    assert!(ROWS.len() <= u8::MAX as usize, "an `AluOp` is one byte");
    copies as u8
};

alu_ops! {
    |bits, result_bits|

    /// The operand itself.
    MOV: Copy = mov(a: Bits) -> Bits [Cheap] = a;
    /// A vector of 2 components.
    VEC2: Copy = vec2(a: Part, b: Part) -> All<X, 0, 2> [Cheap] = [a, b].map(|[x]| x);
    /// A vector of 3 components.
    VEC3: Copy = vec3(a: Part, b: Part, c: Part) -> All<X, 0, 3> [Cheap] = [a, b, c].map(|[x]| x);
    /// A vector of 4 components.
    VEC4: Copy = vec4(a: Part, b: Part, c: Part, d: Part) -> All<X, 0, 4> [Cheap] = [a, b, c, d].map(|[x]| x);
    /// A vector of 5 components.
    VEC5: Copy = vec5(a: Part, b: Part, c: Part, d: Part, e: Part)
        -> All<X, 0, 5> [Cheap] = [a, b, c, d, e].map(|[x]| x);
    /// A vector of 6 components.
    VEC6: Copy = vec6(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part)
        -> All<X, 0, 6> [Cheap] = [a, b, c, d, e, f].map(|[x]| x);
    /// A vector of 7 components.
    VEC7: Copy = vec7(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part)
        -> All<X, 0, 7> [Cheap] = [a, b, c, d, e, f, g].map(|[x]| x);
    /// A vector of 8 components.
    VEC8: Copy = vec8(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part)
        -> All<X, 0, 8> [Cheap] = [a, b, c, d, e, f, g, h].map(|[x]| x);
    /// A vector of 9 components.
    VEC9: Copy = vec9(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part)
        -> All<X, 0, 9> [Cheap] = [a, b, c, d, e, f, g, h, i].map(|[x]| x);
    /// A vector of 10 components.
    VEC10: Copy = vec10(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j: Part)
        -> All<X, 0, 10> [Cheap] = [a, b, c, d, e, f, g, h, i, j].map(|[x]| x);
    /// A vector of 11 components.
    VEC11: Copy = vec11(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part
    ) -> All<X, 0, 11> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k].map(|[x]| x);
    /// A vector of 12 components.
    VEC12: Copy = vec12(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part, l: Part
    ) -> All<X, 0, 12> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k, l].map(|[x]| x);
    /// A vector of 13 components.
    VEC13: Copy = vec13(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part, l: Part, m: Part
    ) -> All<X, 0, 13> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k, l, m].map(|[x]| x);
    /// A vector of 14 components.
    VEC14: Copy = vec14(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part, l: Part, m: Part, n: Part
    ) -> All<X, 0, 14> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n].map(|[x]| x);
    /// A vector of 15 components.
    VEC15: Copy = vec15(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part, l: Part, m: Part, n: Part, o: Part
    ) -> All<X, 0, 15> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o].map(|[x]| x);
    /// A vector of 16 components.
    VEC16: Copy = vec16(
        a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part,
        i: Part, j: Part, k: Part, l: Part, m: Part, n: Part, o: Part, p: Part
    ) -> All<X, 0, 16> [Cheap] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p].map(|[x]| x);
    /// `a` where the condition holds, else `b`.
    BCSEL: Select = bcsel(condition: Bool, a: Bits, b: Bits) -> Bits [Cheap] = if condition { a } else { b };

    /// Bitwise not.
    INOT: Logic = inot(a: Bits) -> Bits [Cheap] = !a;
    /// Bitwise and.
    IAND: Logic = iand(a: Bits, b: Bits) -> Bits [Cheap, COMMUTATIVE | ASSOCIATIVE] = a & b;
    /// Bitwise or.
    IOR: Logic = ior(a: Bits, b: Bits) -> Bits [Cheap, COMMUTATIVE | ASSOCIATIVE] = a | b;
    /// Bitwise exclusive or.
    IXOR: Logic = ixor(a: Bits, b: Bits) -> Bits [Cheap, COMMUTATIVE | ASSOCIATIVE] = a ^ b;
    /// Shifts left. A count of the bit size or more is undefined; folding takes it modulo the size.
    ISHL: Shift = ishl(a: Uint, count: U32) -> Uint [Cheap] = a << shift_count(count, bits);
    /// Shifts right, copying the sign. The count is as for `ishl`.
    ISHR: Shift = ishr(a: Int, count: U32) -> Int [Cheap] = a >> shift_count(count, bits);
    /// Shifts right, bringing in zeros. The count is as for `ishl`.
    USHR: Shift = ushr(a: Uint, count: U32) -> Uint [Cheap] = a >> shift_count(count, bits);
    /// `base` with `count` bits at `offset` replaced by the low bits of `insert`.
    BITFIELD_INSERT: BitField = bitfield_insert(base: Uint, insert: Uint, offset: U32, count: U32) -> Uint [Cheap]
        = base ^ (field(base, offset, count) ^ insert & mask(count)) << (offset & 63);
    /// `count` bits at `offset`, zero-extended.
    UBITFIELD_EXTRACT: BitField = ubitfield_extract(base: Uint, offset: U32, count: U32) -> Uint [Cheap]
        = field(base, offset, count);
    /// `count` bits at `offset`, sign-extended.
    IBITFIELD_EXTRACT: BitField = ibitfield_extract(base: Int, offset: U32, count: U32) -> Int [Cheap]
        = Literal::sign_extend(field(base as u64, offset, count), count.min(64) as u8);
    /// The bits in reverse order.
    BITFIELD_REVERSE: BitField = bitfield_reverse(a: Uint) -> Uint [Cheap]
        = a.reverse_bits().wrapping_shr(64 - u32::from(bits.min(64)));
    /// The number of set bits.
    BIT_COUNT: BitField = bit_count(a: Uint) -> U32 [Cheap] = a.count_ones().into();
    /// The position of the lowest set bit, or -1.
    FIND_LSB: BitField = find_lsb(a: Uint) -> I32 [Cheap] = if a == 0 { -1 } else { a.trailing_zeros().into() };
    /// The position of the highest set bit, or -1.
    UFIND_MSB: BitField = ufind_msb(a: Uint) -> I32 [Cheap] = most_significant_bit(a);
    /// The position of the highest bit that differs from the sign, or -1.
    IFIND_MSB: BitField = ifind_msb(a: Int) -> I32 [Cheap] = most_significant_bit((a ^ a >> 63) as u64);

    /// Negation, which wraps.
    INEG: IntArithmetic = ineg(a: Int) -> Int [Cheap] = a.wrapping_neg();
    /// Absolute value, which wraps.
    IABS: IntArithmetic = iabs(a: Int) -> Int [Cheap] = a.wrapping_abs();
    /// -1, 0 or 1.
    ISIGN: IntArithmetic = isign(a: Int) -> Int [Cheap] = a.signum();
    /// Addition, which wraps.
    IADD: IntArithmetic = iadd(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.wrapping_add(b);
    /// Subtraction, which wraps.
    ISUB: IntArithmetic = isub(a: Uint, b: Uint) -> Uint [Cheap] = a.wrapping_sub(b);
    /// The low half of the product.
    IMUL: IntArithmetic = imul(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.wrapping_mul(b);
    /// The high half of the signed product.
    IMUL_HIGH: IntArithmetic = imul_high(a: Int, b: Int) -> Int [Cheap, COMMUTATIVE]
        = ((i128::from(a) * i128::from(b)) >> bits) as i64;
    /// The high half of the unsigned product.
    UMUL_HIGH: IntArithmetic = umul_high(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE]
        = ((u128::from(a) * u128::from(b)) >> bits) as u64;
    /// Signed division towards zero. In every integer division, a zero divisor gives an undefined value.
    IDIV: IntDivision = idiv(a: Int, b: Int) -> Int [Slow] = if b == 0 { 0 } else { a.wrapping_div(b) };
    /// Unsigned division.
    UDIV: IntDivision = udiv(a: Uint, b: Uint) -> Uint [Slow] = a.checked_div(b).unwrap_or(0);
    /// The signed remainder with the sign of `a`.
    IREM: IntDivision = irem(a: Int, b: Int) -> Int [Slow] = a.checked_rem(b).unwrap_or(0);
    /// The signed remainder with the sign of `b`.
    IMOD: IntDivision = imod(a: Int, b: Int) -> Int [Slow] = signed_modulo(a, b);
    /// The unsigned remainder.
    UMOD: IntDivision = umod(a: Uint, b: Uint) -> Uint [Slow] = a.checked_rem(b).unwrap_or(0);
    /// The signed minimum.
    IMIN: IntArithmetic = imin(a: Int, b: Int) -> Int [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.min(b);
    /// The signed maximum.
    IMAX: IntArithmetic = imax(a: Int, b: Int) -> Int [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.max(b);
    /// The unsigned minimum.
    UMIN: IntArithmetic = umin(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.min(b);
    /// The unsigned maximum.
    UMAX: IntArithmetic = umax(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE | ASSOCIATIVE] = a.max(b);
    /// 1 if the addition overflows, else 0.
    UADD_CARRY: IntArithmetic = uadd_carry(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE]
        = (b > mask(bits.into()) - a).into();
    /// 1 if the subtraction underflows, else 0.
    USUB_BORROW: IntArithmetic = usub_borrow(a: Uint, b: Uint) -> Uint [Cheap] = (a < b).into();
    /// Signed addition that saturates.
    IADD_SAT: Saturating = iadd_sat(a: Int, b: Int) -> Int [Cheap, COMMUTATIVE]
        = clamp_signed(i128::from(a) + i128::from(b), bits);
    /// Unsigned addition that saturates.
    UADD_SAT: Saturating = uadd_sat(a: Uint, b: Uint) -> Uint [Cheap, COMMUTATIVE]
        = a.saturating_add(b).min(mask(bits.into()));
    /// Signed subtraction that saturates.
    ISUB_SAT: Saturating = isub_sat(a: Int, b: Int) -> Int [Cheap] = clamp_signed(i128::from(a) - i128::from(b), bits);
    /// Unsigned subtraction that saturates.
    USUB_SAT: Saturating = usub_sat(a: Uint, b: Uint) -> Uint [Cheap] = a.saturating_sub(b);
    /// The dot product of four signed bytes with four signed bytes.
    SDOT_4X8: PackedDot = sdot_4x8(a: U32, b: U32) -> I32 [Cheap, COMMUTATIVE] = dot_4x8(a, true, b, true);
    /// The dot product of four unsigned bytes with four unsigned bytes.
    UDOT_4X8: PackedDot = udot_4x8(a: U32, b: U32) -> U32 [Cheap, COMMUTATIVE] = dot_4x8(a, false, b, false) as u64;
    /// The dot product of four signed bytes with four unsigned bytes.
    SUDOT_4X8: PackedDot = sudot_4x8(a: U32, b: U32) -> I32 [Cheap] = dot_4x8(a, true, b, false);

    /// Whether the bits are equal.
    IEQ: Comparison = ieq(a: Bits, b: Bits) -> Bool [Cheap, COMMUTATIVE] = a == b;
    /// Whether the bits differ.
    INE: Comparison = ine(a: Bits, b: Bits) -> Bool [Cheap, COMMUTATIVE] = a != b;
    /// Signed `a < b`.
    ILT: Comparison = ilt(a: Int, b: Int) -> Bool [Cheap] = a < b;
    /// Signed `a >= b`.
    IGE: Comparison = ige(a: Int, b: Int) -> Bool [Cheap] = a >= b;
    /// Unsigned `a < b`.
    ULT: Comparison = ult(a: Uint, b: Uint) -> Bool [Cheap] = a < b;
    /// Unsigned `a >= b`.
    UGE: Comparison = uge(a: Uint, b: Uint) -> Bool [Cheap] = a >= b;
    /// `a == b`, false for a NaN.
    FEQ: Comparison = feq(a: Float, b: Float) -> Bool [Cheap, COMMUTATIVE] = a == b;
    /// `a != b`, true for a NaN.
    FNEU: Comparison = fneu(a: Float, b: Float) -> Bool [Cheap, COMMUTATIVE] = a != b;
    /// `a < b`, false for a NaN.
    FLT: Comparison = flt(a: Float, b: Float) -> Bool [Cheap] = a < b;
    /// `a >= b`, false for a NaN.
    FGE: Comparison = fge(a: Float, b: Float) -> Bool [Cheap] = a >= b;
    /// `a == b`, true for a NaN.
    FEQU: Comparison = fequ(a: Float, b: Float) -> Bool [Cheap, COMMUTATIVE] = a == b || a.is_nan() || b.is_nan();
    /// `a != b`, false for a NaN.
    FNEO: Comparison = fneo(a: Float, b: Float) -> Bool [Cheap, COMMUTATIVE] = a != b && !a.is_nan() && !b.is_nan();
    /// `a < b`, true for a NaN.
    FLTU: Comparison = fltu(a: Float, b: Float) -> Bool [Cheap] = a < b || a.is_nan() || b.is_nan();
    /// `a >= b`, true for a NaN.
    FGEU: Comparison = fgeu(a: Float, b: Float) -> Bool [Cheap] = a >= b || a.is_nan() || b.is_nan();
    /// Whether the operand is a NaN.
    FISNAN: Comparison = fisnan(a: Float) -> Bool [Cheap] = a.is_nan();
    /// Whether the operand is infinite.
    FISINF: Comparison = fisinf(a: Float) -> Bool [Cheap] = a.is_infinite();

    /// Flips the sign.
    FNEG: FloatArithmetic = fneg(a: FloatBits) -> FloatBits [Cheap] = a ^ !(mask(bits.into()) >> 1);
    /// Clears the sign.
    FABS: FloatArithmetic = fabs(a: FloatBits) -> FloatBits [Cheap] = a & mask(bits.into()) >> 1;
    /// -1, 0 or 1.
    FSIGN: FloatArithmetic = fsign(a: Float) -> ModeFreeFloat [Cheap]
        = if a == 0.0 { a } else if a.is_nan() { 0.0 } else { a.signum() };
    /// Clamps to the range from 0 to 1.
    FSAT: FloatArithmetic = fsat(a: Float) -> ModeFreeFloat [Cheap] = min(max(a, 0.0), 1.0);
    /// Addition.
    FADD: FloatArithmetic = fadd(a: Float, b: Float) -> Float [Cheap, COMMUTATIVE | ASSOCIATIVE] = a + b;
    /// Subtraction.
    FSUB: FloatArithmetic = fsub(a: Float, b: Float) -> Float [Cheap] = a - b;
    /// Multiplication.
    FMUL: FloatArithmetic = fmul(a: Float, b: Float) -> Float [Cheap, COMMUTATIVE | ASSOCIATIVE] = a * b;
    /// Division.
    FDIV: FloatArithmetic = fdiv(a: Float, b: Float) -> Float [Cheap] = a / b;
    /// `a * b + c`, rounded once or twice as the hardware chooses, but always in the same way if exact.
    FFMA: FloatArithmetic = ffma(a: Float, b: Float, c: Float) -> Float [Cheap, COMMUTATIVE] = fma(a, b, c, bits);
    /// `a * b + c`, rounded once.
    FFMA_FUSED: FloatArithmetic = ffma_fused(a: Float, b: Float, c: Float) -> Float [Cheap, COMMUTATIVE]
        = fma(a, b, c, bits);
    /// `a - b * floor(a / b)`.
    FMOD: FloatArithmetic = fmod(a: Float, b: Float) -> Float [Cheap] = a - round(b * round(a / b, bits).floor(), bits);
    /// `a - b * trunc(a / b)`.
    FREM: FloatArithmetic = frem(a: Float, b: Float) -> Float [Cheap] = a - round(b * round(a / b, bits).trunc(), bits);
    /// The minimum. If NaNs are preserved and one operand is a NaN, the result is the other.
    FMIN: FloatArithmetic = fmin(a: Float, b: Float) -> ModeFreeFloat [Cheap, COMMUTATIVE | ASSOCIATIVE] = min(a, b);
    /// The maximum. If NaNs are preserved and one operand is a NaN, the result is the other.
    FMAX: FloatArithmetic = fmax(a: Float, b: Float) -> ModeFreeFloat [Cheap, COMMUTATIVE | ASSOCIATIVE] = max(a, b);
    /// `a * (1 - t) + b * t`.
    FLRP: FloatArithmetic = flrp(a: Float, b: Float, t: Float) -> Float [Cheap]
        = round(a * round(1.0 - t, bits), bits) + round(b * t, bits);
    /// Rounds down.
    FFLOOR: FloatArithmetic = ffloor(a: Float) -> ModeFreeFloat [Cheap] = a.floor();
    /// Rounds up.
    FCEIL: FloatArithmetic = fceil(a: Float) -> ModeFreeFloat [Cheap] = a.ceil();
    /// Rounds towards zero.
    FTRUNC: FloatArithmetic = ftrunc(a: Float) -> ModeFreeFloat [Cheap] = a.trunc();
    /// Rounds to the nearest integer, and ties to the even one.
    FROUND_EVEN: FloatArithmetic = fround_even(a: Float) -> ModeFreeFloat [Cheap] = a.round_ties_even();
    /// `a - floor(a)`.
    FFRACT: FloatArithmetic = ffract(a: Float) -> Float [Cheap] = a - a.floor();
    /// `1 / a`.
    FRCP: FloatArithmetic = frcp(a: Float) -> Float [Cheap] = a.recip();
    /// The square root.
    FSQRT: FloatArithmetic = fsqrt(a: Float) -> Float [Cheap] = a.sqrt();
    /// `1 / sqrt(a)`.
    FRSQ: FloatArithmetic = frsq(a: Float) -> Float [Cheap] = a.sqrt().recip();
    /// 2 to the power `a`.
    FEXP2: Transcendental = fexp2(a: Float) -> Float [Cheap] = a.exp2();
    /// The base-2 logarithm.
    FLOG2: Transcendental = flog2(a: Float) -> Float [Cheap] = a.log2();
    /// e to the power `a`.
    FEXP: Transcendental = fexp(a: Float) -> Float [Cheap] = a.exp();
    /// The natural logarithm.
    FLOG: Transcendental = flog(a: Float) -> Float [Cheap] = a.ln();
    /// `a` to the power `b`. It is undefined if `a` is negative, or if `a` is 0 and `b` is not positive.
    FPOW: Transcendental = fpow(a: Float, b: Float) -> Float [Slow] = a.powf(b);
    /// The sine.
    FSIN: Transcendental = fsin(a: Float) -> Float [Slow] = a.sin();
    /// The cosine.
    FCOS: Transcendental = fcos(a: Float) -> Float [Slow] = a.cos();
    /// The tangent.
    FTAN: Transcendental = ftan(a: Float) -> Float [Slow] = a.tan();
    /// The inverse sine.
    FASIN: Transcendental = fasin(a: Float) -> Float [Slow] = a.asin();
    /// The inverse cosine.
    FACOS: Transcendental = facos(a: Float) -> Float [Slow] = a.acos();
    /// The inverse tangent.
    FATAN: Transcendental = fatan(a: Float) -> Float [Slow] = a.atan();
    /// The angle of the point (`x`, `y`).
    FATAN2: Transcendental = fatan2(y: Float, x: Float) -> Float [Slow] = y.atan2(x);
    /// The hyperbolic sine.
    FSINH: Transcendental = fsinh(a: Float) -> Float [Slow] = a.sinh();
    /// The hyperbolic cosine.
    FCOSH: Transcendental = fcosh(a: Float) -> Float [Slow] = a.cosh();
    /// The hyperbolic tangent.
    FTANH: Transcendental = ftanh(a: Float) -> Float [Slow] = a.tanh();
    /// The inverse hyperbolic sine.
    FASINH: Transcendental = fasinh(a: Float) -> Float [Slow] = a.asinh();
    /// The inverse hyperbolic cosine.
    FACOSH: Transcendental = facosh(a: Float) -> Float [Slow] = a.acosh();
    /// The inverse hyperbolic tangent.
    FATANH: Transcendental = fatanh(a: Float) -> Float [Slow] = a.atanh();
    /// `a` times 2 to the power `exponent`.
    LDEXP: FloatArithmetic = ldexp(a: Float, exponent: I32) -> Float [Cheap] = ldexp(a, exponent);
    /// The significand, whose magnitude is at least 0.5 and below 1, or zero.
    FREXP_SIG: FloatArithmetic = frexp_sig(a: Float) -> Float [Cheap] = frexp(a).0;
    /// The exponent that goes with `frexp_sig`.
    FREXP_EXP: FloatArithmetic = frexp_exp(a: Float) -> I32 [Cheap] = frexp(a).1;
    /// Rounds to a 16-bit float and back, flushing its denormals.
    FQUANTIZE2F16: FloatArithmetic = fquantize2f16(a: F32) -> F32 [Cheap] = quantize_to_half(a);
    /// The dot product of 2 components.
    FDOT2: Dot = fdot2(a: All<F, 0, 2>, b: All<F, 0, 2>) -> All<F, 0, 1> [Cheap, COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 3 components.
    FDOT3: Dot = fdot3(a: All<F, 0, 3>, b: All<F, 0, 3>) -> All<F, 0, 1> [Cheap, COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 4 components.
    FDOT4: Dot = fdot4(a: All<F, 0, 4>, b: All<F, 0, 4>) -> All<F, 0, 1> [Cheap, COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 8 components.
    FDOT8: Dot = fdot8(a: All<F, 0, 8>, b: All<F, 0, 8>) -> All<F, 0, 1> [Cheap, COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 16 components.
    FDOT16: Dot = fdot16(a: All<F, 0, 16>, b: All<F, 0, 16>) -> All<F, 0, 1> [Cheap, COMMUTATIVE] = dot(a, b, bits);

    /// Sign-extends or truncates.
    I2I: Conversion = i2i(a: Int) -> Int [Cheap, CONVERSION] = a;
    /// Zero-extends or truncates.
    U2U: Conversion = u2u(a: Uint) -> Uint [Cheap, CONVERSION] = a;
    /// Converts a signed integer to a float.
    I2F: Conversion = i2f(a: Int) -> Float [Cheap, CONVERSION] = int_to_float(a.into(), result_bits);
    /// Converts an unsigned integer to a float.
    U2F: Conversion = u2f(a: Uint) -> Float [Cheap, CONVERSION] = int_to_float(a.into(), result_bits);
    /// Rounds towards zero to a signed integer. Out of range, the result is undefined.
    F2I: Conversion = f2i(a: Float) -> Int [Cheap, CONVERSION] = clamp_signed(a as i128, result_bits);
    /// Rounds towards zero to an unsigned integer. Out of range, the result is undefined.
    F2U: Conversion = f2u(a: Float) -> Uint [Cheap, CONVERSION] = (a as u64).min(mask(result_bits.into()));
    /// Converts between float sizes, rounding as the shader's float controls say.
    F2F: Conversion = f2f(a: Float) -> Float [Cheap, CONVERSION] = a;
    /// Converts between float sizes, rounding to nearest even.
    F2F_RTNE: Conversion = f2f_rtne(a: Float) -> ModeFreeFloat [Cheap, CONVERSION] = a;
    /// Converts between float sizes, rounding towards zero.
    F2F_RTZ: Conversion = f2f_rtz(a: Float) -> ModeFreeFloat [Cheap, CONVERSION] = round_toward_zero(a, result_bits);
    /// 1 or 0 as an integer.
    B2I: Conversion = b2i(a: Bool) -> Uint [Cheap, CONVERSION] = a.into();
    /// 1 or 0 as a float.
    B2F: Conversion = b2f(a: Bool) -> ModeFreeFloat [Cheap, CONVERSION] = f64::from(u8::from(a));
    /// Widens a bfloat16.
    BF2F: Conversion = bf2f(a: U16) -> F32 [Cheap] = BFLOAT.decode(a);
    /// Rounds to a bfloat16.
    F2BF: Conversion = f2bf(a: F32) -> U16 [Cheap] = BFLOAT.encode(a, NearestEven);
    /// Widens an 8-bit float with four exponent bits.
    E4M3FN2F: Conversion = e4m3fn2f(a: U8) -> F32 [Cheap] = E4M3.decode(a);
    /// Rounds to an 8-bit float with four exponent bits. Overflow gives a NaN.
    F2E4M3FN: Conversion = f2e4m3fn(a: F32) -> U8 [Cheap] = E4M3.encode(a, NearestEven);
    /// Like `f2e4m3fn`, but overflow gives the largest finite value.
    F2E4M3FN_SAT: Conversion = f2e4m3fn_sat(a: F32) -> U8 [Cheap] = E4M3.encode_saturating(a);
    /// Widens an 8-bit float with five exponent bits.
    E5M22F: Conversion = e5m22f(a: U8) -> F32 [Cheap] = E5M2.decode(a);
    /// Rounds to an 8-bit float with five exponent bits.
    F2E5M2: Conversion = f2e5m2(a: F32) -> U8 [Cheap] = E5M2.encode(a, NearestEven);
    /// Like `f2e5m2`, but overflow gives the largest finite value.
    F2E5M2_SAT: Conversion = f2e5m2_sat(a: F32) -> U8 [Cheap] = E5M2.encode_saturating(a);

    /// Joins 2 components of 8 bits, the first lowest.
    PACK_16_2X8: BitPacking = pack_16_2x8(a: All<U, 8, 2>) -> All<U, 16, 1> [Cheap] = pack(a, 16);
    /// Splits into 2 components of 8 bits, the lowest first.
    UNPACK_16_2X8: BitPacking = unpack_16_2x8(a: All<U, 16, 1>) -> All<U, 8, 2> [Cheap] = unpack(a, 16);
    /// Joins 4 components of 8 bits, the first lowest.
    PACK_32_4X8: BitPacking = pack_32_4x8(a: All<U, 8, 4>) -> All<U, 32, 1> [Cheap] = pack(a, 32);
    /// Splits into 4 components of 8 bits, the lowest first.
    UNPACK_32_4X8: BitPacking = unpack_32_4x8(a: All<U, 32, 1>) -> All<U, 8, 4> [Cheap] = unpack(a, 32);
    /// Joins 2 components of 16 bits, the first lowest.
    PACK_32_2X16: BitPacking = pack_32_2x16(a: All<U, 16, 2>) -> All<U, 32, 1> [Cheap] = pack(a, 32);
    /// Splits into 2 components of 16 bits, the lowest first.
    UNPACK_32_2X16: BitPacking = unpack_32_2x16(a: All<U, 32, 1>) -> All<U, 16, 2> [Cheap] = unpack(a, 32);
    /// Joins 2 components of 32 bits, the first lowest.
    PACK_64_2X32: BitPacking = pack_64_2x32(a: All<U, 32, 2>) -> All<U, 64, 1> [Cheap] = pack(a, 64);
    /// Splits into 2 components of 32 bits, the lowest first.
    UNPACK_64_2X32: BitPacking = unpack_64_2x32(a: All<U, 64, 1>) -> All<U, 32, 2> [Cheap] = unpack(a, 64);
    /// Joins the low and the high half of each component.
    PACK_64_2X32_SPLIT: BitPacking = pack_64_2x32_split(low: U32, high: U32) -> U64 [Cheap] = low | high << 32;
    /// The low half of each component.
    UNPACK_64_2X32_SPLIT_X: BitPacking = unpack_64_2x32_split_x(a: U64) -> U32 [Cheap] = a;
    /// The high half of each component.
    UNPACK_64_2X32_SPLIT_Y: BitPacking = unpack_64_2x32_split_y(a: U64) -> U32 [Cheap] = a >> 32;
    /// Rounds two floats to 16 bits each and joins them.
    PACK_HALF_2X16: FloatPacking = pack_half_2x16(a: All<F, 32, 2>) -> Word [Cheap]
        = pack(a.map(|x| HALF.encode(x, NearestEven)), 32);
    /// Splits into two 16-bit floats and widens them.
    UNPACK_HALF_2X16: FloatPacking = unpack_half_2x16(a: Word) -> All<F, 32, 2> [Cheap]
        = unpack(a, 32).map(|x| HALF.decode(x));
    /// Packs 4 floats from 0 to 1 as 8-bit fixed-point numbers.
    PACK_UNORM_4X8: FloatPacking = pack_unorm_4x8(a: All<F, 32, 4>) -> Word [Cheap] = pack_norm(a, false);
    /// The inverse of `pack_unorm_4x8`.
    UNPACK_UNORM_4X8: FloatPacking = unpack_unorm_4x8(a: Word) -> All<F, 32, 4> [Cheap] = unpack_norm(a, false);
    /// Packs 4 floats from -1 to 1 as 8-bit fixed-point numbers.
    PACK_SNORM_4X8: FloatPacking = pack_snorm_4x8(a: All<F, 32, 4>) -> Word [Cheap] = pack_norm(a, true);
    /// The inverse of `pack_snorm_4x8`.
    UNPACK_SNORM_4X8: FloatPacking = unpack_snorm_4x8(a: Word) -> All<F, 32, 4> [Cheap] = unpack_norm(a, true);
    /// Packs 2 floats from 0 to 1 as 16-bit fixed-point numbers.
    PACK_UNORM_2X16: FloatPacking = pack_unorm_2x16(a: All<F, 32, 2>) -> Word [Cheap] = pack_norm(a, false);
    /// The inverse of `pack_unorm_2x16`.
    UNPACK_UNORM_2X16: FloatPacking = unpack_unorm_2x16(a: Word) -> All<F, 32, 2> [Cheap] = unpack_norm(a, false);
    /// Packs 2 floats from -1 to 1 as 16-bit fixed-point numbers.
    PACK_SNORM_2X16: FloatPacking = pack_snorm_2x16(a: All<F, 32, 2>) -> Word [Cheap] = pack_norm(a, true);
    /// The inverse of `pack_snorm_2x16`.
    UNPACK_SNORM_2X16: FloatPacking = unpack_snorm_2x16(a: Word) -> All<F, 32, 2> [Cheap] = unpack_norm(a, true);

    /// A Boolean as a word: all ones for true, and 0 for false.
    B2B32: WordBoolean = b2b32(a: Bool) -> Bool32 [Cheap] = a;
    /// The Boolean that a word stands for. Any word but 0 and all ones gives an undefined value.
    B2B1: WordBoolean = b2b1(a: Bool32) -> Bool [Cheap] = a;
    /// `bcsel` with a word as its condition, which is as for `b2b1`.
    B32CSEL: WordBoolean = b32csel(condition: Bool32, a: Uint, b: Uint) -> Uint [Cheap] = if condition { a } else { b };
    /// `ieq` as a word.
    IEQ32: WordBoolean = ieq32(a: Uint, b: Uint) -> Bool32 [Cheap, COMMUTATIVE] = a == b;
    /// `ine` as a word.
    INE32: WordBoolean = ine32(a: Uint, b: Uint) -> Bool32 [Cheap, COMMUTATIVE] = a != b;
    /// `ilt` as a word.
    ILT32: WordBoolean = ilt32(a: Int, b: Int) -> Bool32 [Cheap] = a < b;
    /// `ige` as a word.
    IGE32: WordBoolean = ige32(a: Int, b: Int) -> Bool32 [Cheap] = a >= b;
    /// `ult` as a word.
    ULT32: WordBoolean = ult32(a: Uint, b: Uint) -> Bool32 [Cheap] = a < b;
    /// `uge` as a word.
    UGE32: WordBoolean = uge32(a: Uint, b: Uint) -> Bool32 [Cheap] = a >= b;
    /// `feq` as a word.
    FEQ32: WordBoolean = feq32(a: Float, b: Float) -> Bool32 [Cheap, COMMUTATIVE] = a == b;
    /// `fneu` as a word.
    FNEU32: WordBoolean = fneu32(a: Float, b: Float) -> Bool32 [Cheap, COMMUTATIVE] = a != b;
    /// `flt` as a word.
    FLT32: WordBoolean = flt32(a: Float, b: Float) -> Bool32 [Cheap] = a < b;
    /// `fge` as a word.
    FGE32: WordBoolean = fge32(a: Float, b: Float) -> Bool32 [Cheap] = a >= b;
    /// `fequ` as a word.
    FEQU32: WordBoolean = fequ32(a: Float, b: Float) -> Bool32 [Cheap, COMMUTATIVE]
        = a == b || a.is_nan() || b.is_nan();
    /// `fneo` as a word.
    FNEO32: WordBoolean = fneo32(a: Float, b: Float) -> Bool32 [Cheap, COMMUTATIVE]
        = a != b && !a.is_nan() && !b.is_nan();
    /// `fltu` as a word.
    FLTU32: WordBoolean = fltu32(a: Float, b: Float) -> Bool32 [Cheap] = a < b || a.is_nan() || b.is_nan();
    /// `fgeu` as a word.
    FGEU32: WordBoolean = fgeu32(a: Float, b: Float) -> Bool32 [Cheap] = a >= b || a.is_nan() || b.is_nan();
    /// `fisnan` as a word.
    FISNAN32: WordBoolean = fisnan32(a: Float) -> Bool32 [Cheap] = a.is_nan();
    /// `fisinf` as a word.
    FISINF32: WordBoolean = fisinf32(a: Float) -> Bool32 [Cheap] = a.is_infinite();
}
