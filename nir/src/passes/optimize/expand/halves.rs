//! Expansions of the operations that round 32-bit floats to halves, or unpack those.
//!
//! Any shader may use them, also on a device without 16-bit types. So they work on the bits, in 32-bit words.

use super::packing::join;
use super::{Expander, SIGN};
use crate::{FloatControls, Value};

expansions! {
    |e|
    FQUANTIZE2F16(a) = quantize(e, a);
    PACK_HALF_2X16(a) = { let halves = to_half(e, a); join(e, halves, 16) };
    UNPACK_HALF_2X16(a) = { let halves = build!(e, (VEC2 (IAND a {0xffff}) (USHR a {16}))); from_half(e, halves) };
}

/// The low bits of a float's fraction, which a half lacks.
const EXTRA_BITS: u64 = 13;
/// The difference of the two exponent biases, in a float's exponent field.
const REBIAS: u64 = (127 - 15) << 23;
/// The smallest normal half, and the power of two after the largest, as floats.
const SMALLEST_NORMAL: f64 = 1.0 / 16384.0;
const TOO_LARGE: f64 = 65536.0;
/// A denormal half is a multiple of this.
const DENORMAL_STEP: f64 = SMALLEST_NORMAL / 1024.0;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_NAN: u64 = 0x7e00;

/// Adds what makes dropping the extra bits round to nearest even.
fn add_rounding(e: &mut Expander<'_, '_>, magnitude: Value) -> Value {
    build!(e, (IADD magnitude (IADD (IAND (USHR magnitude {EXTRA_BITS}) {1}) {(1 << (EXTRA_BITS - 1)) - 1})))
}

fn quantize(e: &mut Expander<'_, '_>, a: Value) -> Value {
    let magnitude = build!(e, (IAND a (word !SIGN)));
    let rounded = add_rounding(e, magnitude);
    let rounded = build!(e, (IAND rounded {u64::MAX << EXTRA_BITS}));
    // This leaves a NaN as it is, and makes every other large value infinite.
    let large = build!(e, (UMAX magnitude [f64::INFINITY]));
    let normal = build!(e, (BCSEL (ULT rounded [TOO_LARGE]) rounded large));
    build!(e, (IOR (BCSEL (ULT magnitude [SMALLEST_NORMAL]) {0} normal) (IAND a (word SIGN))))
}

/// The bits of the half that each float rounds to.
fn to_half(e: &mut Expander<'_, '_>, a: Value) -> Value {
    e.be_exact();
    let magnitude = build!(e, (IAND a (word !SIGN)));
    let steps = build!(e, (FMUL magnitude [1.0 / DENORMAL_STEP]));
    let (rounded, steps, largest) = match e.has_control(16, FloatControls::ROUND_TO_ZERO) {
        true => (
            magnitude,
            steps,
            build!(e, (BCSEL (IEQ magnitude [f64::INFINITY]) {HALF_INFINITY} {HALF_INFINITY - 1})),
        ),
        false => (add_rounding(e, magnitude), build!(e, (FROUND_EVEN steps)), build!(e, { HALF_INFINITY })),
    };
    let normal = build!(e, (UMIN (USHR (ISUB rounded {REBIAS}) {EXTRA_BITS}) largest));
    let number = build!(e, (BCSEL (ULT magnitude [SMALLEST_NORMAL]) (F2U: 32, steps) normal));
    build!(e, (IOR (BCSEL (ULT [f64::INFINITY] magnitude) {HALF_NAN} number) (USHR (IAND a (word SIGN)) {16})))
}

/// The float that the bits of each half stand for.
fn from_half(e: &mut Expander<'_, '_>, half: Value) -> Value {
    e.be_exact();
    let magnitude = build!(e, (IAND half {0x7fff}));
    let denormal = match e.has_control(16, FloatControls::DENORM_FLUSH_TO_ZERO) {
        true => build!(e, { 0 }),
        false => build!(e, (FMUL (U2F: 32, magnitude) [DENORMAL_STEP])),
    };
    // The highest exponent of a half becomes the highest of a float, which is twice as far.
    let rebias = build!(e, (BCSEL (ULT magnitude {HALF_INFINITY}) {REBIAS} {2 * REBIAS}));
    let normal = build!(e, (IADD (ISHL magnitude {EXTRA_BITS}) rebias));
    build!(e, (IOR (BCSEL (ULT magnitude {0x400}) denormal normal) (ISHL (IAND half {0x8000}) {16})))
}
