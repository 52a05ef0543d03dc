//! OpenCL.std's selections and shuffles, and its loads and stores of vectors and of halves.

use nir::{BaseType, Value};
use spirv::OpenclStd100Op as Cl;

use super::no_result;
use crate::error::Result;
use crate::expand::convert::{Conversion, Rounding};
use crate::function::Pointer;
use crate::instructions::context::{Context, expected, invalid};
use crate::instructions::numeric::{Class, Numeric};

/// The format of the data in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    /// The value's own components.
    Plain,
    Halves,
    /// Halves, of which a vector of three takes the room of four.
    AlignedHalves,
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Cl) -> Option<Result> {
    Some(match op {
        Cl::select => select(cx),
        Cl::bitselect => select_bits(cx),
        Cl::shuffle => shuffle::<1>(cx),
        Cl::shuffle2 => shuffle::<2>(cx),
        Cl::vloadn => load(cx, Stored::Plain),
        Cl::vload_half | Cl::vload_halfn => load(cx, Stored::Halves),
        Cl::vloada_halfn => load(cx, Stored::AlignedHalves),
        Cl::vstoren => store(cx, Stored::Plain),
        Cl::vstore_half | Cl::vstore_half_r | Cl::vstore_halfn | Cl::vstore_halfn_r => {
            store(cx, Stored::Halves)
        }
        Cl::vstorea_halfn | Cl::vstorea_halfn_r => store(cx, Stored::AlignedHalves),
        _ => return None,
    })
}

/// A scalar condition is true if it is not 0, and a vector's component if its top bit is set.
fn select(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result()?;
    let ([otherwise, then], condition) = (cx.operands(ty)?, cx.integers(ty.components)?);
    let b = cx.b();
    let holds = if ty.components == 1 { b.ine_imm(condition, 0) } else { b.ilt_imm(condition, 0) };
    let chosen = b.bcsel(holds, then, otherwise);
    cx.define(chosen)
}

fn select_bits(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result()?;
    let [otherwise, then, mask] = cx.operands(ty)?;
    let b = cx.b();
    let differing = b.ixor(otherwise, then);
    let flipped = b.iand(differing, mask);
    let chosen = b.ixor(otherwise, flipped);
    cx.define(chosen)
}

/// Picks from `N` vectors by the low bits of each component of a mask.
fn shuffle<const N: usize>(cx: &mut Context<'_, '_>) -> Result {
    let (ty, first) = (cx.result()?, cx.numeric_operand()?);
    let length = first.ty.components;
    if !length.is_power_of_two() {
        return Err(expected(first.id, "a vector of 2, 4, 8 or 16 components"));
    }
    let second = if N == 2 { Some(cx.operand(first.ty)?) } else { None };
    let mask = cx.integers(ty.components)?;
    let b = cx.b();
    let pick = |at| {
        let number = b.channel(mask, at);
        let index = b.iand_imm(number, u64::from(length - 1));
        let picked = b.extract_dynamic(first.value, index);
        second.map_or(picked, |second| {
            let (side, other) = (b.iand_imm(number, length.into()), b.extract_dynamic(second, index));
            let is_first = b.ieq_imm(side, 0);
            b.bcsel(is_first, picked, other)
        })
    };
    let components: Vec<Value> = (0..ty.components).map(pick).collect();
    let shuffled = b.vec(&components);
    cx.define(shuffled)
}

/// Reads an offset, counted in vectors, and a pointer to components. Returns the vector's place and its alignment.
fn place(cx: &mut Context<'_, '_>, ty: Numeric, stored: Stored) -> Result<(Pointer, u32)> {
    let base = if stored == Stored::Plain { ty.base } else { BaseType::Float16 };
    if base == BaseType::Bool || stored != Stored::Plain && !Class::Float.admits(ty.base) {
        return Err(invalid("values of this type cannot be loaded or stored in this way"));
    }
    let (offset, Pointer { deref, access }) = (cx.integers(1)?, cx.pointer_to(Numeric::new(base, 1))?);
    let size = u32::from(base.bit_size() / 8);
    let (stride, alignment) = match stored {
        Stored::AlignedHalves => [size * u32::from(ty.components.next_power_of_two()); 2].into(),
        _ => (size * u32::from(ty.components), size),
    };
    let b = cx.b();
    let first = b.deref_ptr_as_array(deref, offset, stride);
    let deref = match b.shape(first).mode().filter(|_| ty.components > 1) {
        Some(mode) => b.deref_cast(first, mode, nir::Type::vector(base, ty.components)),
        None => first,
    };
    Ok((Pointer { deref, access }, alignment))
}

fn load(cx: &mut Context<'_, '_>, stored: Stored) -> Result {
    let ty = cx.result()?;
    let (Pointer { deref, access }, alignment) = place(cx, ty, stored)?;
    cx.set_alu_flags(ty.base);
    let b = cx.b();
    let value = match stored {
        Stored::Plain => b.load_deref(ty.shape(), deref, access, alignment),
        _ => {
            let halves = b.load_deref(ty.shape().with_bit_size(16), deref, access, alignment);
            b.f2f(halves, ty.bit_size())
        }
    };
    cx.define(value)
}

fn store(cx: &mut Context<'_, '_>, stored: Stored) -> Result {
    no_result(cx)?;
    let mut data = cx.numeric_operand()?;
    let (Pointer { deref, access }, alignment) = place(cx, data.ty, stored)?;
    if stored != Stored::Plain {
        let rounding = Some(Rounding::from_mode(cx.optional_word().unwrap_or(0))?);
        cx.set_alu_flags(data.ty.base);
        let conversion = Conversion { from: data.ty.base, to: BaseType::Float16, rounding, saturate: false };
        data.value = conversion.build(cx.b(), data.value);
    }
    cx.b().store_deref(deref, data.value, access, alignment);
    Ok(())
}
