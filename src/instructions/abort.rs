//! `OpAbortKHR`. The message is packed into words here, so that a driver only has to copy them.

use nir::index::{Index, Range};
use nir::{AluFlags, Instr, IntrinsicOp, Shape, Type, Value};

use super::context::Context;
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::words::Inst;

pub(crate) fn abort<'a>(t: &mut FunctionTranslator<'a>, inst: Inst<'a>) -> Result<Instr> {
    let cx = &mut Context::new(t, inst);
    let (type_id, id) = (cx.word()?, cx.peek());
    let (ty, scalars) = (cx.t.module.types[cx.t.module.ty(type_id)?].ir, cx.scalars()?);
    let places = places_of_scalars(cx.t, ty)?;
    let has_size = |(&scalar, place): (&Value, &Place)| cx.t.b.shape(scalar).bit_size() == place.bit_size;
    let fits = places.len() == scalars.len() && scalars.iter().zip(&places).all(has_size);
    ensure!(fits, id => "does not match the type of the message");
    let size = places.iter().map(Place::end).max().unwrap_or(0);
    let size = u32::try_from(size).unwrap_or(u32::MAX);
    cx.t.module.spend(size.div_ceil(4))?;

    let b = cx.b();
    b.set_alu_flags(AluFlags::empty());
    let mut words = vec![None; size.div_ceil(4) as usize];
    for (&scalar, place) in scalars.iter().zip(&places) {
        ensure!(place.offset % place.bytes().min(4) == 0, type_id => "has a part that is not aligned");
        let wide = match place.bit_size {
            1 => b.b2i(scalar, 32),
            64 => b.bitcast(scalar, 32),
            _ => b.u2u(scalar, 32),
        };
        for half in 0..b.shape(wide).components() {
            let (part, word) =
                (b.channel(wide, half), &mut words[place.offset as usize / 4 + usize::from(half)]);
            let shifted = b.ishl_imm(part, place.offset % 4 * 8);
            *word = Some(word.map_or(shifted, |others| b.ior(others, shifted)));
        }
    }
    let padding = b.imm_u32(0);
    let words: Vec<Value> = words.into_iter().map(|word| word.unwrap_or(padding)).collect();
    Ok(b.intrinsic(IntrinsicOp::ABORT, Shape::NONE, &words, &[Range::to_word(size)]))
}

/// Where a scalar lies in the message.
struct Place {
    offset: u64,
    bit_size: u8,
}

impl Place {
    /// A Boolean takes a word.
    fn bytes(&self) -> u64 {
        if self.bit_size == 1 { 4 } else { u64::from(self.bit_size / 8) }
    }

    fn end(&self) -> u64 {
        self.offset.saturating_add(self.bytes())
    }
}

/// The places of a type's scalars, in order.
fn places_of_scalars(t: &mut FunctionTranslator<'_>, ty: Type) -> Result<Vec<Place>> {
    let layouts = t.layouts()?;
    let (shader, mut places, mut pending) = (t.b.shader(), Vec::new(), vec![(ty, 0_u64)]);
    while let Some((ty, offset)) = pending.pop() {
        let kind = shader.type_kind(ty);
        let Some(length) = kind.length() else {
            places.push(Place { offset, bit_size: kind.shape().map_or(0, Shape::bit_size) });
            continue;
        };
        t.module.spend(length)?;
        pending.extend((0..length).rev().filter_map(|index| {
            let distance = match kind.element() {
                Some(_) => layouts.stride(ty).saturating_mul(index.into()),
                None => layouts.member_offset(ty, index),
            };
            Some((shader.part_type(ty, index)?, offset.saturating_add(distance)))
        }));
    }
    Ok(places)
}
