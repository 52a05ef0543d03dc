//! The arithmetic that compiled shaders call, because Cranelift has no instruction for it.

use half::f16;
use nir::{AluOp, Literal, Shape};

/// A row is `OP(operand, ..) => method,` where the method is one of `f32`.
macro_rules! functions {
    ($($op:ident($($operand:ident),+) => $method:ident,)*) => {
        /// The address of the function that does an op on 32-bit floats, if there is one.
        pub fn function(op: AluOp) -> Option<*const ()> {
            $(extern "C" fn $method($($operand: f32),+) -> f32 { f32::$method($($operand),+) })*
            match op {
                $(AluOp::$op => Some($method as _),)*
                _ => None,
            }
        }
    };
}

functions! {
    FEXP2(a) => exp2,
    FLOG2(a) => log2,
    FEXP(a) => exp,
    FLOG(a) => ln,
    FPOW(a, b) => powf,
    FSIN(a) => sin,
    FCOS(a) => cos,
    FTAN(a) => tan,
    FASIN(a) => asin,
    FACOS(a) => acos,
    FATAN(a) => atan,
    FATAN2(y, x) => atan2,
    FSINH(a) => sinh,
    FCOSH(a) => cosh,
    FTANH(a) => tanh,
}

pub extern "C" fn from_half(bits: u32) -> f32 {
    f16::from_bits(bits as u16).to_f32()
}

pub extern "C" fn to_half(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

pub extern "C" fn half_toward_zero(value: f32) -> u16 {
    toward_zero(value.into(), 16) as u16
}

pub extern "C" fn single_toward_zero(value: f64) -> f32 {
    f32::from_bits(toward_zero(value, 32) as u32)
}

/// This rounding is rare, so the IR's constant folding is fast enough.
fn toward_zero(value: f64, bit_size: u8) -> u64 {
    let value = Literal::new(Shape::scalar(64), [value.to_bits()]);
    AluOp::F2F_RTZ.fold(Shape::scalar(bit_size), &[value]).map_or(0, |rounded| rounded.bits(0))
}
