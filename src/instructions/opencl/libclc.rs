//! The functions of OpenCL.std that become calls into libclc.
//!
//! Only libclc's scalar functions of floats and doubles are called, with any second result in private memory. Vectors
//! go component by component, as they do in libclc, and halves are computed as floats.

use nir::{Access, BaseType, Mode, Shape, Value};
use spirv::OpenclStd100Op as Cl;

use super::new_variable;
use crate::error::Result;
use crate::expand::float_like;
use crate::function::{FunctionTranslator, Pointer};
use crate::instructions::context::{Context, invalid};
use crate::instructions::numeric::Class::{Float, Integer};
use crate::instructions::numeric::Numeric;

/// What a function takes after its floats.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Nothing,
    Int,
    FloatPointer,
    IntPointer,
}

/// The function that does an instruction's work, the floats that it takes, and what follows them.
const fn signature(op: Cl) -> Option<(Cl, usize, Last)> {
    use Cl::*;
    let function = match op {
        half_cos => cos,
        half_exp => exp,
        half_exp2 => exp2,
        half_exp10 => exp10,
        half_log => log,
        half_log2 => log2,
        half_log10 => log10,
        half_powr => powr,
        half_sin => sin,
        half_tan => tan,
        _ => op,
    };
    let (floats, last) = match function {
        acos | acosh | acospi | asin | asinh | asinpi | atan | atanh | atanpi | cbrt | cos | cosh | cospi
        | erf | erfc | exp | exp2 | exp10 | expm1 | ilogb | lgamma | log | log2 | log10 | log1p | logb
        | sin | sinh | sinpi | tan | tanh | tanpi | tgamma => (1, Last::Nothing),
        atan2 | atan2pi | fmod | hypot | pow | powr | remainder => (2, Last::Nothing),
        ldexp | pown | rootn => (1, Last::Int),
        fract | modf | sincos => (1, Last::FloatPointer),
        frexp | lgamma_r => (1, Last::IntPointer),
        remquo => (2, Last::IntPointer),
        _ => return None,
    };
    Some((function, floats, last))
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Cl) -> Option<Result> {
    Some(match op {
        Cl::length | Cl::distance | Cl::normalize => geometric(cx, op),
        _ => {
            let (function, floats, last) = signature(op)?;
            by_component(cx, function, floats, last)
        }
    })
}

/// The type that floats of this type are computed in, and its letter in a mangled name.
const fn working_type(base: BaseType) -> (BaseType, &'static str) {
    if matches!(base, BaseType::Float64) { (base, "d") } else { (BaseType::Float32, "f") }
}

/// A function's name in the Itanium C++ ABI, given its mangled parameters.
fn symbol(function: Cl, parameters: &str) -> String {
    let name = format!("{function:?}");
    format!("_Z{}{name}{parameters}", name.len())
}

/// Calls the imported function with this symbol, and returns its result.
fn call(t: &mut FunctionTranslator<'_>, symbol: &str, result: nir::Type, arguments: &[Value]) -> Value {
    let slot = t.temporary(result);
    let arguments = [&[slot], arguments].concat();
    let shapes: Vec<Shape> = arguments.iter().map(|&argument| t.b.shape(argument)).collect();
    let callee = t.module.import(t.b.shader_mut(), symbol, &shapes);
    t.b.call(callee, &arguments);
    t.b.load(slot, Access::empty())
}

fn by_component(cx: &mut Context<'_, '_>, function: Cl, floats: usize, last: Last) -> Result {
    let result = cx.result_of(if function == Cl::ilogb { Integer } else { Float })?;
    let first = cx.operand_of(Float)?;
    let (ty, (working, letter)) = (first.ty, working_type(first.ty.base));
    let int = ty.with_base(BaseType::Uint32);
    let mut operands = vec![first.value];
    if floats == 2 {
        operands.push(cx.operand(ty)?);
    }
    cx.set_alu_flags(ty.base);
    for operand in &mut operands {
        *operand = cx.b().f2f(*operand, working.bit_size());
    }
    let (suffix, output) = match last {
        Last::Nothing => (String::new(), None),
        Last::Int => {
            operands.push(cx.operand(int)?);
            ("i".into(), None)
        }
        Last::FloatPointer => (format!("P{letter}"), Some((cx.pointer_to(ty)?, working))),
        Last::IntPointer => ("Pi".into(), Some((cx.pointer_to(int)?, int.base))),
    };
    let symbol = symbol(function, &(letter.repeat(floats) + &suffix));
    let returned = if function == Cl::ilogb { int.base } else { working };
    let parts = (0..ty.components).map(|at| {
        let arguments = operands.iter().map(|&operand| cx.t.b.channel(operand, at)).collect();
        call_with_output(cx.t, &symbol, returned, arguments, output.map(|(_, base)| base))
    });
    let (results, outputs): (Vec<Value>, Vec<Option<Value>>) = parts.unzip();
    if let Some((Pointer { deref, access }, base)) = output {
        let outputs: Vec<Value> = outputs.into_iter().flatten().collect();
        let value = gather(cx, &outputs, if base.is_float() { ty } else { int });
        cx.b().store(deref, value, access);
    }
    let mut value = gather(cx, &results, result);
    if function == Cl::fract && ty.base == BaseType::Float16 {
        value = keep_below_one(cx, value);
    }
    cx.define(value)
}

/// Calls a function, and returns its result. If `output` is given, the function gets a pointer to a local of that
/// type as its last argument, and what it stored there is returned too.
fn call_with_output(
    t: &mut FunctionTranslator<'_>,
    symbol: &str,
    result: BaseType,
    mut arguments: Vec<Value>,
    output: Option<BaseType>,
) -> (Value, Option<Value>) {
    let slot = output.map(|base| new_variable(&mut t.b, Mode::Function, nir::Type::scalar(base)));
    let address = Shape::scalar(t.module.features.size_bits());
    arguments.extend(slot.map(|slot| t.b.deref_address(address, slot)));
    (call(t, symbol, nir::Type::scalar(result), &arguments), slot.map(|slot| t.b.load(slot, Access::empty())))
}

fn gather(cx: &mut Context<'_, '_>, components: &[Value], ty: Numeric) -> Value {
    let vector = cx.b().vec(components);
    if ty.base.is_float() { cx.b().f2f(vector, ty.bit_size()) } else { vector }
}

/// A fraction that was computed as a float may round up to 1 as a half, which `fract` must not return.
fn keep_below_one(cx: &mut Context<'_, '_>, fraction: Value) -> Value {
    let b = cx.b();
    let largest = float_like(b, 1.0 - 1.0 / 2048.0, fraction);
    let is_too_large = b.flt(largest, fraction);
    b.bcsel(is_too_large, largest, fraction)
}

/// `length`, `distance` and `normalize`. Unlike their `fast_` forms, they must not overflow or underflow in
/// between.
fn geometric(cx: &mut Context<'_, '_>, op: Cl) -> Result {
    let (result, first) = (cx.result_of(Float)?, cx.operand_of(Float)?);
    let (ty, (working, letter)) = (first.ty, working_type(first.ty.base));
    if ty.components > 4 {
        return Err(invalid("a geometric function takes at most four components"));
    }
    cx.set_alu_flags(ty.base);
    let mut vector = cx.b().f2f(first.value, working.bit_size());
    if op == Cl::distance {
        let second = cx.operand(ty)?;
        let second = cx.b().f2f(second, working.bit_size());
        vector = cx.b().fsub(vector, second);
    }
    let parameter = if ty.components == 1 { letter.into() } else { format!("Dv{}_{letter}", ty.components) };
    let (function, components) = if op == Cl::normalize { (op, ty.components) } else { (Cl::length, 1) };
    let value = call(cx.t, &symbol(function, &parameter), nir::Type::vector(working, components), &[vector]);
    let value = cx.b().f2f(value, result.bit_size());
    cx.define(value)
}
