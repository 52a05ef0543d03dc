//! The table of ALU operations. Rows are numbered in order, so new ones go last.

use super::arithmetic::*;
use super::minifloat::{BFLOAT, E4M3, E5M2, HALF, Rounding::NearestEven};
use super::operand::*;
use super::{AluOp, AluProperties, Literal, Row};
use crate::{Builder, Value};

/// A row is `CONSTANT = method(source: Type, ..) -> Type [PROPERTY | ..] = value;`. The value may use the two
/// names before the rows: the bit sizes of the first source and of the result.
macro_rules! alu_ops {
    (|$bits:ident, $result_bits:ident| $(
        $(#[doc = $doc:literal])*
        $constant:ident = $method:ident($($source:ident: $ty:ty),+) -> $result:ty [$($property:ident)|*] = $value:expr;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant,)* }

        pub(super) static ROWS: [Row; [$(Number::$constant),*].len()] = [$(Row {
            name: stringify!($method),
            summary: concat!($($doc),*),
            sources: &[$(<$ty>::TYPE),+],
            result: <$result>::TYPE,
            properties: AluProperties::empty()$(.union(AluProperties::$property))*,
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
            alu_ops!(@method $(#[doc = $doc])* $constant $method ($($source)+) $($property)*);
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

alu_ops! {
    |bits, result_bits|

    /// The operand itself.
    MOV = mov(a: Bits) -> Bits [] = a;
    /// A vector of 2 components.
    VEC2 = vec2(a: Part, b: Part) -> All<X, 0, 2> [] = [a, b].map(|[x]| x);
    /// A vector of 3 components.
    VEC3 = vec3(a: Part, b: Part, c: Part) -> All<X, 0, 3> [] = [a, b, c].map(|[x]| x);
    /// A vector of 4 components.
    VEC4 = vec4(a: Part, b: Part, c: Part, d: Part)
        -> All<X, 0, 4> [] = [a, b, c, d].map(|[x]| x);
    /// A vector of 5 components.
    VEC5 = vec5(a: Part, b: Part, c: Part, d: Part, e: Part)
        -> All<X, 0, 5> [] = [a, b, c, d, e].map(|[x]| x);
    /// A vector of 6 components.
    VEC6 = vec6(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part)
        -> All<X, 0, 6> [] = [a, b, c, d, e, f].map(|[x]| x);
    /// A vector of 7 components.
    VEC7 = vec7(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part)
        -> All<X, 0, 7> [] = [a, b, c, d, e, f, g].map(|[x]| x);
    /// A vector of 8 components.
    VEC8 = vec8(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part)
        -> All<X, 0, 8> [] = [a, b, c, d, e, f, g, h].map(|[x]| x);
    /// A vector of 9 components.
    VEC9 = vec9(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part)
        -> All<X, 0, 9> [] = [a, b, c, d, e, f, g, h, i].map(|[x]| x);
    /// A vector of 10 components.
    VEC10 = vec10(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part)
        -> All<X, 0, 10> [] = [a, b, c, d, e, f, g, h, i, j].map(|[x]| x);
    /// A vector of 11 components.
    VEC11 = vec11(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part)
        -> All<X, 0, 11> [] = [a, b, c, d, e, f, g, h, i, j, k].map(|[x]| x);
    /// A vector of 12 components.
    VEC12 = vec12(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part, l: Part)
        -> All<X, 0, 12> [] = [a, b, c, d, e, f, g, h, i, j, k, l].map(|[x]| x);
    /// A vector of 13 components.
    VEC13 = vec13(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part, l: Part, m: Part)
        -> All<X, 0, 13> [] = [a, b, c, d, e, f, g, h, i, j, k, l, m].map(|[x]| x);
    /// A vector of 14 components.
    VEC14 = vec14(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part, l: Part, m: Part, n: Part)
        -> All<X, 0, 14> [] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n].map(|[x]| x);
    /// A vector of 15 components.
    VEC15 = vec15(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part, l: Part, m: Part, n: Part, o: Part)
        -> All<X, 0, 15> [] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o].map(|[x]| x);
    /// A vector of 16 components.
    VEC16 = vec16(a: Part, b: Part, c: Part, d: Part, e: Part, f: Part, g: Part, h: Part, i: Part, j:
        Part, k: Part, l: Part, m: Part, n: Part, o: Part, p: Part)
        -> All<X, 0, 16> [] = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p].map(|[x]| x);
    /// `a` where the condition holds, else `b`.
    BCSEL = bcsel(condition: Bool, a: Bits, b: Bits) -> Bits [] = if condition { a } else { b };

    /// Bitwise not.
    INOT = inot(a: Bits) -> Bits [] = !a;
    /// Bitwise and.
    IAND = iand(a: Bits, b: Bits) -> Bits [COMMUTATIVE | ASSOCIATIVE] = a & b;
    /// Bitwise or.
    IOR = ior(a: Bits, b: Bits) -> Bits [COMMUTATIVE | ASSOCIATIVE] = a | b;
    /// Bitwise exclusive or.
    IXOR = ixor(a: Bits, b: Bits) -> Bits [COMMUTATIVE | ASSOCIATIVE] = a ^ b;
    /// Shifts left. A count of the bit size or more is undefined; folding takes it modulo the size.
    ISHL = ishl(a: Uint, count: U32) -> Uint [] = a << shift_count(count, bits);
    /// Shifts right, copying the sign. The count is as for `ishl`.
    ISHR = ishr(a: Int, count: U32) -> Int [] = a >> shift_count(count, bits);
    /// Shifts right, bringing in zeros. The count is as for `ishl`.
    USHR = ushr(a: Uint, count: U32) -> Uint [] = a >> shift_count(count, bits);
    /// `base` with `count` bits at `offset` replaced by the low bits of `insert`.
    BITFIELD_INSERT = bitfield_insert(base: Uint, insert: Uint, offset: U32, count: U32) -> Uint []
        = base ^ (field(base, offset, count) ^ insert & mask(count)) << (offset & 63);
    /// `count` bits at `offset`, zero-extended.
    UBITFIELD_EXTRACT = ubitfield_extract(base: Uint, offset: U32, count: U32) -> Uint [] = field(base, offset, count);
    /// `count` bits at `offset`, sign-extended.
    IBITFIELD_EXTRACT = ibitfield_extract(base: Int, offset: U32, count: U32) -> Int []
        = Literal::sign_extend(field(base as u64, offset, count), count.min(64) as u8);
    /// The bits in reverse order.
    BITFIELD_REVERSE = bitfield_reverse(a: Uint) -> Uint [] = a.reverse_bits().wrapping_shr(64 - u32::from(bits.min(64)));
    /// The number of set bits.
    BIT_COUNT = bit_count(a: Uint) -> U32 [] = a.count_ones().into();
    /// The position of the lowest set bit, or -1.
    FIND_LSB = find_lsb(a: Uint) -> I32 [] = if a == 0 { -1 } else { a.trailing_zeros().into() };
    /// The position of the highest set bit, or -1.
    UFIND_MSB = ufind_msb(a: Uint) -> I32 [] = most_significant_bit(a);
    /// The position of the highest bit that differs from the sign, or -1.
    IFIND_MSB = ifind_msb(a: Int) -> I32 [] = most_significant_bit((a ^ a >> 63) as u64);

    /// Negation, which wraps.
    INEG = ineg(a: Int) -> Int [] = a.wrapping_neg();
    /// Absolute value, which wraps.
    IABS = iabs(a: Int) -> Int [] = a.wrapping_abs();
    /// -1, 0 or 1.
    ISIGN = isign(a: Int) -> Int [] = a.signum();
    /// Addition, which wraps.
    IADD = iadd(a: Uint, b: Uint) -> Uint [COMMUTATIVE | ASSOCIATIVE] = a.wrapping_add(b);
    /// Subtraction, which wraps.
    ISUB = isub(a: Uint, b: Uint) -> Uint [] = a.wrapping_sub(b);
    /// The low half of the product.
    IMUL = imul(a: Uint, b: Uint) -> Uint [COMMUTATIVE | ASSOCIATIVE] = a.wrapping_mul(b);
    /// The high half of the signed product.
    IMUL_HIGH = imul_high(a: Int, b: Int) -> Int [COMMUTATIVE] = ((i128::from(a) * i128::from(b)) >> bits) as i64;
    /// The high half of the unsigned product.
    UMUL_HIGH = umul_high(a: Uint, b: Uint) -> Uint [COMMUTATIVE] = ((u128::from(a) * u128::from(b)) >> bits) as u64;
    /// Signed division towards zero. A zero divisor gives an undefined value, here and below.
    IDIV = idiv(a: Int, b: Int) -> Int [] = if b == 0 { 0 } else { a.wrapping_div(b) };
    /// Unsigned division.
    UDIV = udiv(a: Uint, b: Uint) -> Uint [] = a.checked_div(b).unwrap_or(0);
    /// The signed remainder with the sign of `a`.
    IREM = irem(a: Int, b: Int) -> Int [] = a.checked_rem(b).unwrap_or(0);
    /// The signed remainder with the sign of `b`.
    IMOD = imod(a: Int, b: Int) -> Int [] = signed_modulo(a, b);
    /// The unsigned remainder.
    UMOD = umod(a: Uint, b: Uint) -> Uint [] = a.checked_rem(b).unwrap_or(0);
    /// The signed minimum.
    IMIN = imin(a: Int, b: Int) -> Int [COMMUTATIVE | ASSOCIATIVE] = a.min(b);
    /// The signed maximum.
    IMAX = imax(a: Int, b: Int) -> Int [COMMUTATIVE | ASSOCIATIVE] = a.max(b);
    /// The unsigned minimum.
    UMIN = umin(a: Uint, b: Uint) -> Uint [COMMUTATIVE | ASSOCIATIVE] = a.min(b);
    /// The unsigned maximum.
    UMAX = umax(a: Uint, b: Uint) -> Uint [COMMUTATIVE | ASSOCIATIVE] = a.max(b);
    /// 1 if the addition overflows, else 0.
    UADD_CARRY = uadd_carry(a: Uint, b: Uint) -> Uint [COMMUTATIVE] = (b > mask(bits.into()) - a).into();
    /// 1 if the subtraction underflows, else 0.
    USUB_BORROW = usub_borrow(a: Uint, b: Uint) -> Uint [] = (a < b).into();
    /// Signed addition that saturates.
    IADD_SAT = iadd_sat(a: Int, b: Int) -> Int [COMMUTATIVE] = clamp_signed(i128::from(a) + i128::from(b), bits);
    /// Unsigned addition that saturates.
    UADD_SAT = uadd_sat(a: Uint, b: Uint) -> Uint [COMMUTATIVE] = a.saturating_add(b).min(mask(bits.into()));
    /// Signed subtraction that saturates.
    ISUB_SAT = isub_sat(a: Int, b: Int) -> Int [] = clamp_signed(i128::from(a) - i128::from(b), bits);
    /// Unsigned subtraction that saturates.
    USUB_SAT = usub_sat(a: Uint, b: Uint) -> Uint [] = a.saturating_sub(b);
    /// The dot product of four signed bytes with four signed bytes.
    SDOT_4X8 = sdot_4x8(a: U32, b: U32) -> I32 [COMMUTATIVE] = dot_4x8(a, true, b, true);
    /// The dot product of four unsigned bytes with four unsigned bytes.
    UDOT_4X8 = udot_4x8(a: U32, b: U32) -> U32 [COMMUTATIVE] = dot_4x8(a, false, b, false) as u64;
    /// The dot product of four signed bytes with four unsigned bytes.
    SUDOT_4X8 = sudot_4x8(a: U32, b: U32) -> I32 [] = dot_4x8(a, true, b, false);

    /// Whether the bits are equal.
    IEQ = ieq(a: Bits, b: Bits) -> Bool [COMMUTATIVE] = a == b;
    /// Whether the bits differ.
    INE = ine(a: Bits, b: Bits) -> Bool [COMMUTATIVE] = a != b;
    /// Signed `a < b`.
    ILT = ilt(a: Int, b: Int) -> Bool [] = a < b;
    /// Signed `a >= b`.
    IGE = ige(a: Int, b: Int) -> Bool [] = a >= b;
    /// Unsigned `a < b`.
    ULT = ult(a: Uint, b: Uint) -> Bool [] = a < b;
    /// Unsigned `a >= b`.
    UGE = uge(a: Uint, b: Uint) -> Bool [] = a >= b;
    /// `a == b`, false for a NaN.
    FEQ = feq(a: Float, b: Float) -> Bool [COMMUTATIVE] = a == b;
    /// `a != b`, true for a NaN.
    FNEU = fneu(a: Float, b: Float) -> Bool [COMMUTATIVE] = a != b;
    /// `a < b`, false for a NaN.
    FLT = flt(a: Float, b: Float) -> Bool [] = a < b;
    /// `a >= b`, false for a NaN.
    FGE = fge(a: Float, b: Float) -> Bool [] = a >= b;
    /// `a == b`, true for a NaN.
    FEQU = fequ(a: Float, b: Float) -> Bool [COMMUTATIVE] = a == b || a.is_nan() || b.is_nan();
    /// `a != b`, false for a NaN.
    FNEO = fneo(a: Float, b: Float) -> Bool [COMMUTATIVE] = a != b && !a.is_nan() && !b.is_nan();
    /// `a < b`, true for a NaN.
    FLTU = fltu(a: Float, b: Float) -> Bool [] = a < b || a.is_nan() || b.is_nan();
    /// `a >= b`, true for a NaN.
    FGEU = fgeu(a: Float, b: Float) -> Bool [] = a >= b || a.is_nan() || b.is_nan();
    /// Whether the operand is a NaN.
    FISNAN = fisnan(a: Float) -> Bool [] = a.is_nan();
    /// Whether the operand is infinite.
    FISINF = fisinf(a: Float) -> Bool [] = a.is_infinite();

    /// Flips the sign.
    FNEG = fneg(a: FloatBits) -> FloatBits [] = a ^ !(mask(bits.into()) >> 1);
    /// Clears the sign.
    FABS = fabs(a: FloatBits) -> FloatBits [] = a & mask(bits.into()) >> 1;
    /// -1, 0 or 1.
    FSIGN = fsign(a: Float) -> Float [] = if a == 0.0 { a } else if a.is_nan() { 0.0 } else { a.signum() };
    /// Clamps to the range from 0 to 1.
    FSAT = fsat(a: Float) -> Float [] = min(max(a, 0.0), 1.0);
    /// Addition.
    FADD = fadd(a: Float, b: Float) -> Float [COMMUTATIVE | ASSOCIATIVE] = a + b;
    /// Subtraction.
    FSUB = fsub(a: Float, b: Float) -> Float [] = a - b;
    /// Multiplication.
    FMUL = fmul(a: Float, b: Float) -> Float [COMMUTATIVE | ASSOCIATIVE] = a * b;
    /// Division.
    FDIV = fdiv(a: Float, b: Float) -> Float [] = a / b;
    /// `a * b + c`, rounded once or twice as the hardware likes, but always alike if exact.
    FFMA = ffma(a: Float, b: Float, c: Float) -> Float [COMMUTATIVE] = fma(a, b, c, bits);
    /// `a * b + c`, rounded once.
    FFMA_FUSED = ffma_fused(a: Float, b: Float, c: Float) -> Float [COMMUTATIVE] = fma(a, b, c, bits);
    /// `a - b * floor(a / b)`.
    FMOD = fmod(a: Float, b: Float) -> Float [] = a - round(b * round(a / b, bits).floor(), bits);
    /// `a - b * trunc(a / b)`.
    FREM = frem(a: Float, b: Float) -> Float [] = a - round(b * round(a / b, bits).trunc(), bits);
    /// The minimum. If NaNs are preserved, a NaN loses to a number.
    FMIN = fmin(a: Float, b: Float) -> Float [COMMUTATIVE | ASSOCIATIVE] = min(a, b);
    /// The maximum. If NaNs are preserved, a NaN loses to a number.
    FMAX = fmax(a: Float, b: Float) -> Float [COMMUTATIVE | ASSOCIATIVE] = max(a, b);
    /// `a * (1 - t) + b * t`.
    FLRP = flrp(a: Float, b: Float, t: Float) -> Float [] = round(a * round(1.0 - t, bits), bits) + round(b * t, bits);
    /// Rounds down.
    FFLOOR = ffloor(a: Float) -> Float [] = a.floor();
    /// Rounds up.
    FCEIL = fceil(a: Float) -> Float [] = a.ceil();
    /// Rounds towards zero.
    FTRUNC = ftrunc(a: Float) -> Float [] = a.trunc();
    /// Rounds to the nearest integer, and ties to the even one.
    FROUND_EVEN = fround_even(a: Float) -> Float [] = a.round_ties_even();
    /// `a - floor(a)`.
    FFRACT = ffract(a: Float) -> Float [] = a - a.floor();
    /// `1 / a`.
    FRCP = frcp(a: Float) -> Float [] = a.recip();
    /// The square root.
    FSQRT = fsqrt(a: Float) -> Float [] = a.sqrt();
    /// `1 / sqrt(a)`.
    FRSQ = frsq(a: Float) -> Float [] = a.sqrt().recip();
    /// 2 to the power `a`.
    FEXP2 = fexp2(a: Float) -> Float [] = a.exp2();
    /// The base-2 logarithm.
    FLOG2 = flog2(a: Float) -> Float [] = a.log2();
    /// e to the power `a`.
    FEXP = fexp(a: Float) -> Float [] = a.exp();
    /// The natural logarithm.
    FLOG = flog(a: Float) -> Float [] = a.ln();
    /// `a` to the power `b`. A negative `a` gives an undefined value.
    FPOW = fpow(a: Float, b: Float) -> Float [] = a.powf(b);
    /// The sine.
    FSIN = fsin(a: Float) -> Float [] = a.sin();
    /// The cosine.
    FCOS = fcos(a: Float) -> Float [] = a.cos();
    /// The tangent.
    FTAN = ftan(a: Float) -> Float [] = a.tan();
    /// The inverse sine.
    FASIN = fasin(a: Float) -> Float [] = a.asin();
    /// The inverse cosine.
    FACOS = facos(a: Float) -> Float [] = a.acos();
    /// The inverse tangent.
    FATAN = fatan(a: Float) -> Float [] = a.atan();
    /// The angle of the point (`x`, `y`).
    FATAN2 = fatan2(y: Float, x: Float) -> Float [] = y.atan2(x);
    /// The hyperbolic sine.
    FSINH = fsinh(a: Float) -> Float [] = a.sinh();
    /// The hyperbolic cosine.
    FCOSH = fcosh(a: Float) -> Float [] = a.cosh();
    /// The hyperbolic tangent.
    FTANH = ftanh(a: Float) -> Float [] = a.tanh();
    /// The inverse hyperbolic sine.
    FASINH = fasinh(a: Float) -> Float [] = a.asinh();
    /// The inverse hyperbolic cosine.
    FACOSH = facosh(a: Float) -> Float [] = a.acosh();
    /// The inverse hyperbolic tangent.
    FATANH = fatanh(a: Float) -> Float [] = a.atanh();
    /// `a` times 2 to the power `exponent`.
    LDEXP = ldexp(a: Float, exponent: I32) -> Float [] = ldexp(a, exponent);
    /// The significand, whose magnitude is at least 0.5 and below 1, or zero.
    FREXP_SIG = frexp_sig(a: Float) -> Float [] = frexp(a).0;
    /// The exponent that goes with `frexp_sig`.
    FREXP_EXP = frexp_exp(a: Float) -> I32 [] = frexp(a).1;
    /// Rounds to a 16-bit float and back, flushing its denormals.
    FQUANTIZE2F16 = fquantize2f16(a: F32) -> F32 [] = quantize_to_half(a);
    /// The dot product of 2 components.
    FDOT2 = fdot2(a: All<F, 0, 2>, b: All<F, 0, 2>) -> All<F, 0, 1> [COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 3 components.
    FDOT3 = fdot3(a: All<F, 0, 3>, b: All<F, 0, 3>) -> All<F, 0, 1> [COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 4 components.
    FDOT4 = fdot4(a: All<F, 0, 4>, b: All<F, 0, 4>) -> All<F, 0, 1> [COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 8 components.
    FDOT8 = fdot8(a: All<F, 0, 8>, b: All<F, 0, 8>) -> All<F, 0, 1> [COMMUTATIVE] = dot(a, b, bits);
    /// The dot product of 16 components.
    FDOT16 = fdot16(a: All<F, 0, 16>, b: All<F, 0, 16>) -> All<F, 0, 1> [COMMUTATIVE] = dot(a, b, bits);

    /// Sign-extends or truncates.
    I2I = i2i(a: Int) -> Int [CONVERSION] = a;
    /// Zero-extends or truncates.
    U2U = u2u(a: Uint) -> Uint [CONVERSION] = a;
    /// Converts a signed integer to a float.
    I2F = i2f(a: Int) -> Float [CONVERSION] = int_to_float(a.into(), result_bits);
    /// Converts an unsigned integer to a float.
    U2F = u2f(a: Uint) -> Float [CONVERSION] = int_to_float(a.into(), result_bits);
    /// Rounds towards zero to a signed integer. Out of range, the result is undefined.
    F2I = f2i(a: Float) -> Int [CONVERSION] = clamp_signed(a as i128, result_bits);
    /// Rounds towards zero to an unsigned integer. Out of range, the result is undefined.
    F2U = f2u(a: Float) -> Uint [CONVERSION] = (a as u64).min(mask(result_bits.into()));
    /// Converts between float sizes, rounding as the shader's float controls say.
    F2F = f2f(a: Float) -> Float [CONVERSION] = a;
    /// Converts between float sizes, rounding to nearest even.
    F2F_RTNE = f2f_rtne(a: Float) -> Float [CONVERSION] = a;
    /// Converts between float sizes, rounding towards zero.
    F2F_RTZ = f2f_rtz(a: Float) -> Float [CONVERSION] = round_toward_zero(a, result_bits);
    /// 1 or 0 as an integer.
    B2I = b2i(a: Bool) -> Uint [CONVERSION] = a.into();
    /// 1 or 0 as a float.
    B2F = b2f(a: Bool) -> Float [CONVERSION] = f64::from(u8::from(a));
    /// Widens a bfloat16.
    BF2F = bf2f(a: U16) -> F32 [] = BFLOAT.decode(a);
    /// Rounds to a bfloat16.
    F2BF = f2bf(a: F32) -> U16 [] = BFLOAT.encode(a, NearestEven);
    /// Widens an 8-bit float with four exponent bits.
    E4M3FN2F = e4m3fn2f(a: U8) -> F32 [] = E4M3.decode(a);
    /// Rounds to an 8-bit float with four exponent bits. Overflow gives a NaN.
    F2E4M3FN = f2e4m3fn(a: F32) -> U8 [] = E4M3.encode(a, NearestEven);
    /// Like `f2e4m3fn`, but overflow gives the largest finite value.
    F2E4M3FN_SAT = f2e4m3fn_sat(a: F32) -> U8 [] = E4M3.encode_saturating(a);
    /// Widens an 8-bit float with five exponent bits.
    E5M22F = e5m22f(a: U8) -> F32 [] = E5M2.decode(a);
    /// Rounds to an 8-bit float with five exponent bits.
    F2E5M2 = f2e5m2(a: F32) -> U8 [] = E5M2.encode(a, NearestEven);
    /// Like `f2e5m2`, but overflow gives the largest finite value.
    F2E5M2_SAT = f2e5m2_sat(a: F32) -> U8 [] = E5M2.encode_saturating(a);

    /// Joins 2 components of 8 bits, the first lowest.
    PACK_16_2X8 = pack_16_2x8(a: All<U, 8, 2>) -> All<U, 16, 1> [] = pack(a, 16);
    /// Splits into 2 components of 8 bits, the lowest first.
    UNPACK_16_2X8 = unpack_16_2x8(a: All<U, 16, 1>) -> All<U, 8, 2> [] = unpack(a, 16);
    /// Joins 4 components of 8 bits, the first lowest.
    PACK_32_4X8 = pack_32_4x8(a: All<U, 8, 4>) -> All<U, 32, 1> [] = pack(a, 32);
    /// Splits into 4 components of 8 bits, the lowest first.
    UNPACK_32_4X8 = unpack_32_4x8(a: All<U, 32, 1>) -> All<U, 8, 4> [] = unpack(a, 32);
    /// Joins 2 components of 16 bits, the first lowest.
    PACK_32_2X16 = pack_32_2x16(a: All<U, 16, 2>) -> All<U, 32, 1> [] = pack(a, 32);
    /// Splits into 2 components of 16 bits, the lowest first.
    UNPACK_32_2X16 = unpack_32_2x16(a: All<U, 32, 1>) -> All<U, 16, 2> [] = unpack(a, 32);
    /// Joins 2 components of 32 bits, the first lowest.
    PACK_64_2X32 = pack_64_2x32(a: All<U, 32, 2>) -> All<U, 64, 1> [] = pack(a, 64);
    /// Splits into 2 components of 32 bits, the lowest first.
    UNPACK_64_2X32 = unpack_64_2x32(a: All<U, 64, 1>) -> All<U, 32, 2> [] = unpack(a, 64);
    /// Joins the low and the high half of each component.
    PACK_64_2X32_SPLIT = pack_64_2x32_split(low: U32, high: U32) -> U64 [] = low | high << 32;
    /// The low half of each component.
    UNPACK_64_2X32_SPLIT_X = unpack_64_2x32_split_x(a: U64) -> U32 [] = a;
    /// The high half of each component.
    UNPACK_64_2X32_SPLIT_Y = unpack_64_2x32_split_y(a: U64) -> U32 [] = a >> 32;
    /// Rounds two floats to 16 bits each and joins them.
    PACK_HALF_2X16 = pack_half_2x16(a: All<F, 32, 2>) -> Word [] = pack(a.map(|x| HALF.encode(x, NearestEven)), 32);
    /// Splits into two 16-bit floats and widens them.
    UNPACK_HALF_2X16 = unpack_half_2x16(a: Word) -> All<F, 32, 2> [] = unpack(a, 32).map(|x| HALF.decode(x));
    /// Packs 4 floats from 0 to 1 as 8-bit fixed-point numbers.
    PACK_UNORM_4X8 = pack_unorm_4x8(a: All<F, 32, 4>) -> Word [] = pack_norm(a, false);
    /// The inverse of `pack_unorm_4x8`.
    UNPACK_UNORM_4X8 = unpack_unorm_4x8(a: Word) -> All<F, 32, 4> [] = unpack_norm(a, false);
    /// Packs 4 floats from -1 to 1 as 8-bit fixed-point numbers.
    PACK_SNORM_4X8 = pack_snorm_4x8(a: All<F, 32, 4>) -> Word [] = pack_norm(a, true);
    /// The inverse of `pack_snorm_4x8`.
    UNPACK_SNORM_4X8 = unpack_snorm_4x8(a: Word) -> All<F, 32, 4> [] = unpack_norm(a, true);
    /// Packs 2 floats from 0 to 1 as 16-bit fixed-point numbers.
    PACK_UNORM_2X16 = pack_unorm_2x16(a: All<F, 32, 2>) -> Word [] = pack_norm(a, false);
    /// The inverse of `pack_unorm_2x16`.
    UNPACK_UNORM_2X16 = unpack_unorm_2x16(a: Word) -> All<F, 32, 2> [] = unpack_norm(a, false);
    /// Packs 2 floats from -1 to 1 as 16-bit fixed-point numbers.
    PACK_SNORM_2X16 = pack_snorm_2x16(a: All<F, 32, 2>) -> Word [] = pack_norm(a, true);
    /// The inverse of `pack_snorm_2x16`.
    UNPACK_SNORM_2X16 = unpack_snorm_2x16(a: Word) -> All<F, 32, 2> [] = unpack_norm(a, true);
}
