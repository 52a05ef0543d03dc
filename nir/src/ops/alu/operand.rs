//! The operand types that rows of the ALU table use, and the Rust values that folding sees for them.

use std::marker::PhantomData;

use super::{AluClass, AluType, Literal};

/// How one component's bits become a Rust value and back.
pub(super) trait Class {
    type Rust: Copy;
    const CLASS: AluClass;
    /// Whether a result of this class may depend on the shader's rounding mode.
    const FOLLOWS_ROUNDING_MODE: bool;
    fn read(bits: u64, bit_size: u8) -> Self::Rust;
    fn write(value: Self::Rust, bit_size: u8) -> u64;
}

macro_rules! classes {
    ($($name:ident: $class:ident, $rounds:literal, $rust:ty, $read:expr, $write:expr;)*) => {$(
        pub(super) struct $name;

        impl Class for $name {
            type Rust = $rust;
            const CLASS: AluClass = AluClass::$class;
            const FOLLOWS_ROUNDING_MODE: bool = $rounds;

            fn read(bits: u64, bit_size: u8) -> $rust {
                $read(bits, bit_size)
            }

            fn write(value: $rust, bit_size: u8) -> u64 {
                Literal::truncate($write(value, bit_size), bit_size)
            }
        }
    )*};
}

classes! {
    // name: class, follows the rounding mode, Rust type, from bits, to bits
    F: Float, true, f64, Literal::float_value, Literal::float_bits;
    ModeFreeF: Float, false, f64, Literal::float_value, Literal::float_bits;
    RawF: Float, false, u64, |bits, _| bits, |bits, _| bits;
    I: Int, false, i64, Literal::sign_extend, |value, _| value as u64;
    U: Uint, false, u64, |bits, _| bits, |bits, _| bits;
    B: Bool, false, bool, |bits, _| bits != 0, |value, _| u64::from(value);
    WordB: Uint, false, bool, |bits, _| bits != 0, |value, _| if value { u64::MAX } else { 0 };
    X: Bits, false, u64, |bits, _| bits, |bits, _| bits;
}

/// A source or a result of a row.
pub(super) trait Operand {
    type Rust;
    const TYPE: AluType;
    const FOLLOWS_ROUNDING_MODE: bool;
    fn load(literal: &Literal, lane: usize) -> Self::Rust;
    fn store(value: Self::Rust, literal: &mut Literal, lane: usize);
}

/// An operand of a per-component op. `BITS` is its bit size, or 0 for any.
pub(super) struct Each<C, const BITS: u8>(PhantomData<C>);

impl<C: Class, const BITS: u8> Operand for Each<C, BITS> {
    type Rust = C::Rust;
    const TYPE: AluType = AluType { class: C::CLASS, bit_size: BITS, components: 0 };
    const FOLLOWS_ROUNDING_MODE: bool = C::FOLLOWS_ROUNDING_MODE;

    fn load(literal: &Literal, lane: usize) -> C::Rust {
        C::read(literal.lanes[lane], literal.shape().bit_size())
    }

    fn store(value: C::Rust, literal: &mut Literal, lane: usize) {
        literal.lanes[lane] = C::write(value, literal.shape().bit_size());
    }
}

/// An operand of exactly `N` components, which folding sees as an array.
pub(super) struct All<C, const BITS: u8, const N: usize>(PhantomData<C>);

impl<C: Class, const BITS: u8, const N: usize> Operand for All<C, BITS, N> {
    type Rust = [C::Rust; N];
    const TYPE: AluType = AluType { class: C::CLASS, bit_size: BITS, components: N as u8 };
    const FOLLOWS_ROUNDING_MODE: bool = C::FOLLOWS_ROUNDING_MODE;

    fn load(literal: &Literal, _: usize) -> Self::Rust {
        std::array::from_fn(|lane| Each::<C, BITS>::load(literal, lane))
    }

    fn store(values: Self::Rust, literal: &mut Literal, _: usize) {
        for (lane, value) in values.into_iter().enumerate() {
            Each::<C, BITS>::store(value, literal, lane);
        }
    }
}

pub(super) type Float = Each<F, 0>;
/// A float result that is the same in every rounding mode: it needs no rounding, or the op says how it rounds.
pub(super) type ModeFreeFloat = Each<ModeFreeF, 0>;
/// A float that folding sees as bits, so that it keeps the payload of a NaN.
pub(super) type FloatBits = Each<RawF, 0>;
pub(super) type Int = Each<I, 0>;
pub(super) type Uint = Each<U, 0>;
pub(super) type Bits = Each<X, 0>;
pub(super) type Bool = Each<B, 1>;
/// A Boolean as a word of all ones or all zeros.
pub(super) type Bool32 = Each<WordB, 32>;
pub(super) type F32 = Each<F, 32>;
pub(super) type I32 = Each<I, 32>;
pub(super) type U8 = Each<U, 8>;
pub(super) type U16 = Each<U, 16>;
pub(super) type U32 = Each<U, 32>;
pub(super) type U64 = Each<U, 64>;
/// One component of a vector that is being built.
pub(super) type Part = All<X, 0, 1>;
pub(super) type Word = All<U, 32, 1>;
