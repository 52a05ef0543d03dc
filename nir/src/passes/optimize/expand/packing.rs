//! Expansions of packing, unpacking and the bfloat16 conversions.

use super::Expander;
use crate::Value;

expansions! {
    |e|
    PACK_16_2X8(a) = pack(e, a, 16);
    PACK_32_4X8(a) = pack(e, a, 32);
    PACK_32_2X16(a) = pack(e, a, 32);
    PACK_64_2X32(a) = { let [low, high] = [0, 1].map(|at| e.b.channel(a, at)); build!(e, (PACK_64_2X32_SPLIT low high)) };
    UNPACK_16_2X8(a) = unpack(e, a, 8);
    UNPACK_32_4X8(a) = unpack(e, a, 8);
    UNPACK_32_2X16(a) = unpack(e, a, 16);
    UNPACK_64_2X32(a) => (VEC2 (UNPACK_64_2X32_SPLIT_X a) (UNPACK_64_2X32_SPLIT_Y a));
    PACK_64_2X32_SPLIT(low, high) => (IOR (U2U: 64, low) (ISHL (U2U: 64, high) (word 32)));
    UNPACK_64_2X32_SPLIT_X(a) => (U2U: 32, a);
    UNPACK_64_2X32_SPLIT_Y(a) => (U2U: 32, (USHR a (word 32)));

    PACK_UNORM_4X8(a) = pack_norm(e, a, 8, false);
    PACK_SNORM_4X8(a) = pack_norm(e, a, 8, true);
    PACK_UNORM_2X16(a) = pack_norm(e, a, 16, false);
    PACK_SNORM_2X16(a) = pack_norm(e, a, 16, true);
    UNPACK_UNORM_4X8(a) = unpack_norm(e, a, 8, false);
    UNPACK_SNORM_4X8(a) = unpack_norm(e, a, 8, true);
    UNPACK_UNORM_2X16(a) = unpack_norm(e, a, 16, false);
    UNPACK_SNORM_2X16(a) = unpack_norm(e, a, 16, true);

    BF2F(a) => (ISHL (U2U: 32, a) (word 16));
    F2BF(a) = {
        let rounded = build!(e, (IADD a (IADD (IAND (USHR a (word 16)) {1}) {0x7fff})));
        build!(e, (U2U: 16, (USHR (BCSEL (FISNAN a) (IOR a {1 << 22}) rounded) (word 16))))
    };
}

fn pack(e: &mut Expander<'_, '_>, parts: Value, bit_size: u8) -> Value {
    let wide = e.b.u2u(parts, bit_size);
    join(e, wide, e.bits.into())
}

/// Puts the components side by side, each `width` bits above the one before.
pub(super) fn join(e: &mut Expander<'_, '_>, fields: Value, width: u32) -> Value {
    (1..e.b.shape(fields).components()).fold(e.b.channel(fields, 0), |joined, at| {
        let field = e.b.channel(fields, at);
        build!(e, (IOR joined (ISHL field (word width * u32::from(at)))))
    })
}

fn unpack(e: &mut Expander<'_, '_>, whole: Value, width: u8) -> Value {
    let shifted: Vec<_> =
        (0..e.bits).step_by(width.into()).map(|offset| e.b.ushr_imm(whole, offset.into())).collect();
    let shifted = e.b.vec(&shifted);
    e.b.u2u(shifted, width)
}

fn largest_field(width: u32, is_signed: bool) -> f64 {
    f64::from((1u32 << (width - u32::from(is_signed))) - 1)
}

fn pack_norm(e: &mut Expander<'_, '_>, floats: Value, width: u32, is_signed: bool) -> Value {
    let clamped = build!(e, (FMIN (FMAX floats [if is_signed { -1.0 } else { 0.0 }]) [1.0]));
    let whole = build!(e, (F2I: 32, (FROUND_EVEN (FMUL clamped [largest_field(width, is_signed)]))));
    let fields = build!(e, (IAND whole {(1 << width) - 1}));
    join(e, fields, width)
}

fn unpack_norm(e: &mut Expander<'_, '_>, whole: Value, width: u32, is_signed: bool) -> Value {
    let fields: Vec<_> = (0..32 / width).map(|at| e.field(whole, at * width, width, is_signed)).collect();
    let fields = e.b.vec(&fields);
    let scaled = build!(e, (FDIV (I2F: 32, fields) [largest_field(width, is_signed)]));
    if is_signed { build!(e, (FMAX scaled [-1.0])) } else { scaled }
}
