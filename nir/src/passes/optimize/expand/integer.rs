//! Expansions of integer arithmetic and of operations on bits.

use super::Expander;
use crate::Value;

expansions! {
    |e|
    ISUB(a, b) => (IADD a (INEG b));
    INEG(a) => (IADD (INOT a) {1});
    INOT(a) => (IXOR a {u64::MAX});
    IABS(a) => (BCSEL (ILT a {0}) (INEG a) a);
    ISIGN(a) => (IMIN (IMAX a {u64::MAX}) {1});
    IMIN(a, b) => (BCSEL (ILT a b) a b);
    IMAX(a, b) => (BCSEL (ILT a b) b a);
    UMIN(a, b) => (BCSEL (ULT a b) a b);
    UMAX(a, b) => (BCSEL (ULT a b) b a);
    INE(a, b) => (INOT (IEQ a b));
    IGE(a, b) => (INOT (ILT a b));
    UGE(a, b) => (INOT (ULT a b));
    B2I(a) => (BCSEL a {1} {0});

    IDIV(a, b) = { let size = build!(e, (UDIV (IABS a) (IABS b))); build!(e, (BCSEL (ILT (IXOR a b) {0}) (INEG size) size)) };
    UMOD(a, b) => (ISUB a (IMUL (UDIV a b) b));
    IREM(a, b) => (ISUB a (IMUL (IDIV a b) b));
    IMOD(a, b) = { let rest = build!(e, (IREM a b)); to_modulo(e, rest, b) };
    UMUL_HIGH(a, b) = high_product(e, a, b);
    IMUL_HIGH(a, b) => (ISUB (ISUB (UMUL_HIGH a b) (BCSEL (ILT a {0}) b {0})) (BCSEL (ILT b {0}) a {0}));
    UADD_CARRY(a, b) => (B2I: e.bits, (ULT (IADD a b) a));
    USUB_BORROW(a, b) => (B2I: e.bits, (ULT a b));
    UADD_SAT(a, b) => (IADD a (UMIN b (INOT a)));
    USUB_SAT(a, b) => (ISUB a (UMIN a b));
    IADD_SAT(a, b) = { let sum = build!(e, (IADD a b)); let signs = build!(e, (IAND (IXOR sum a) (IXOR sum b))); saturate(e, a, sum, signs) };
    ISUB_SAT(a, b) = { let rest = build!(e, (ISUB a b)); let signs = build!(e, (IAND (IXOR rest a) (IXOR a b))); saturate(e, a, rest, signs) };
    SDOT_4X8(a, b) = dot_4x8(e, [(a, true), (b, true)]);
    UDOT_4X8(a, b) = dot_4x8(e, [(a, false), (b, false)]);
    SUDOT_4X8(a, b) = dot_4x8(e, [(a, true), (b, false)]);

    BITFIELD_INSERT(base, insert, offset, count) = insert_field(e, base, insert, offset, count);
    UBITFIELD_EXTRACT(base, offset, count) = extract_field(e, base, offset, count, false);
    IBITFIELD_EXTRACT(base, offset, count) = extract_field(e, base, offset, count, true);
    BITFIELD_REVERSE(a) = reverse(e, a);
    BIT_COUNT(a) = count_bits(e, a);
    FIND_LSB(a) => (UFIND_MSB (IAND a (INEG a)));
    IFIND_MSB(a) => (UFIND_MSB (IXOR a (ISHR a (word u32::from(e.bits) - 1))));
    UFIND_MSB(a) = {
        let smeared = widths(e).fold(a, |bits, width| build!(e, (IOR bits (USHR bits (word width)))));
        build!(e, (IADD (BIT_COUNT smeared) (word u32::MAX)))
    };
}

/// Makes a remainder with the sign of the dividend one with the sign of the divisor.
pub(super) fn to_modulo(e: &mut Expander<'_, '_>, rest: Value, divisor: Value) -> Value {
    build!(e, (BCSEL (IAND (INE rest {0}) (ILT (IXOR rest divisor) {0})) (IADD rest divisor) rest))
}

/// 1, 2, 4 and so on, up to half the bit size.
fn widths(e: &Expander<'_, '_>) -> impl Iterator<Item = u32> + use<> {
    (0..e.bits.ilog2()).map(|power| 1 << power)
}

/// Ones in the lower of each pair of fields of this width.
fn lower_fields(width: u32) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

fn reverse(e: &mut Expander<'_, '_>, a: Value) -> Value {
    widths(e).fold(a, |bits, width| {
        let mask = lower_fields(width);
        build!(e, (IOR (ISHL (IAND bits {mask}) (word width)) (IAND (USHR bits (word width)) {mask})))
    })
}

fn count_bits(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let count = widths(e).fold(a, |counts, width| {
        let mask = lower_fields(width);
        build!(e, (IADD (IAND counts {mask}) (IAND (USHR counts (word width)) {mask})))
    });
    build!(e, (U2U: 32, count))
}

/// Long multiplication by halves, in which no sum overflows.
fn high_product(e: &mut Expander<'_, '_>, a: Value, b: Value) -> Value {
    let half = u32::from(e.bits / 2);
    let mask = e.all_ones() >> half;
    let [(a_low, a_high), (b_low, b_high)] =
        [a, b].map(|x| (build!(e, (IAND x {mask})), build!(e, (USHR x (word half)))));
    let first = build!(e, (IADD (IMUL a_high b_low) (USHR (IMUL a_low b_low) (word half))));
    let second = build!(e, (IADD (IMUL a_low b_high) (IAND first {mask})));
    build!(e, (IADD (IADD (IMUL a_high b_high) (USHR first (word half))) (USHR second (word half))))
}

/// The wrapped result, or the limit on the side of `a` if `signs` is negative.
fn saturate(e: &mut Expander<'_, '_>, a: Value, wrapped: Value, signs: Value) -> Value {
    build!(e, (BCSEL (ILT signs {0}) (BCSEL (ILT a {0}) {e.sign_bit()} {!e.sign_bit()}) wrapped))
}

fn dot_4x8(e: &mut Expander<'_, '_>, operands: [(Value, bool); 2]) -> Value {
    (0..4).fold(build!(e, { 0 }), |sum, byte| {
        let [x, y] = operands.map(|(bytes, is_signed)| e.field(bytes, 8 * byte, 8, is_signed));
        build!(e, (IADD sum (IMUL x y)))
    })
}

/// A field may be empty or fill the whole value, and no shift by the whole size is defined.
fn extract_field(
    e: &mut Expander<'_, '_>,
    base: Value,
    offset: Value,
    count: Value,
    is_signed: bool,
) -> Value {
    let unused = build!(e, (ISUB (word e.bits.into()) count));
    let at_top = build!(e, (ISHL base (ISUB unused offset)));
    let field = e.shift_right(at_top, unused, is_signed);
    build!(e, (BCSEL (IEQ count (word 0)) {0} field))
}

fn insert_field(e: &mut Expander<'_, '_>, base: Value, insert: Value, offset: Value, count: Value) -> Value {
    let mask = build!(e, (ISHL (USHR {u64::MAX} (ISUB (word e.bits.into()) count)) offset));
    build!(e, (BCSEL (IEQ count (word 0)) base (IXOR base (IAND (IXOR base (ISHL insert offset)) mask))))
}
