//! Builds vectors from the components of other vectors.

use nir::{AluSrc, Shape, Swizzle, Value};

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;
use crate::function::{FunctionTranslator, Operand};
use crate::module::Entry;

pub(super) const HANDLERS: &[Row] = handlers! {
    VectorShuffle => SelfChecked(shuffle),
    VectorExtractDynamic => Validated(extract_dynamic),
    VectorInsertDynamic => Validated(insert_dynamic),
};

const MAX_COMPONENTS: usize = Shape::MAX_COMPONENTS as usize;
/// In a shuffle, this index asks for an undefined component.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

/// Whether `vector` is ready for use and has a component of this shape at `index`. Extracting that needs no
/// instruction.
pub(super) fn is_component_of(t: &FunctionTranslator<'_>, vector: &Entry, index: u32, shape: Shape) -> bool {
    t.is_ready(vector) && index < vector.shape.components().into() && vector.shape.with_components(1) == shape
}

/// A vector of this shape from all components of the operands `parts`.
pub(super) fn concatenate(t: &mut FunctionTranslator<'_>, shape: Shape, parts: &[u32]) -> Result<Value> {
    let (mut srcs, mut count) = ([AluSrc::from(Value::from_index(0)); MAX_COMPONENTS], 0);
    for &id in parts {
        let (value, part_shape, first) = t.swizzle_source(id)?;
        let fits = part_shape.bit_size() == shape.bit_size()
            && count + usize::from(part_shape.components()) <= MAX_COMPONENTS;
        ensure!(fits, id => "does not fit in the vector");
        for at in 0..part_shape.components() {
            srcs[count] = AluSrc::component(value, first + at);
            count += 1;
        }
    }
    ensure!(count == shape.components().into(), Invalid, "the result type does not have {count} components");
    Ok(t.b.vec_of(&srcs[..count]))
}

fn shuffle(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([first, second], picks, t) = (cx.words()?, cx.remaining(), &mut *cx.t);
    let &Entry { ty, shape, .. } = t.module.type_entry(cx.result_type)?;
    let (first, second) = (t.operand(first)?, t.operand(second)?);
    let (first_count, count) = (u32::from(first.shape.components()), shape.components());
    let fits = |operand: Operand| operand.shape.bit_size() == shape.bit_size();
    ensure!(
        fits(first) && fits(second) && count != 0 && picks.len() == count.into(),
        Invalid,
        "the vectors do not fit the result type"
    );
    if picks.iter().all(|&pick| pick < first_count) {
        let src = AluSrc::new(first.value, Swizzle::new(picks.iter().map(|&pick| pick as u8)));
        let value = t.b.swizzled(src, count);
        return t.define_unchecked(cx.result, ty, shape, value);
    }
    // Any value will do for an undefined component, so it keeps this one.
    let mut srcs = [AluSrc::component(first.value, 0); MAX_COMPONENTS];
    for (src, &pick) in srcs.iter_mut().zip(picks).filter(|&(_, &pick)| pick != UNDEFINED_COMPONENT) {
        *src = match pick.checked_sub(first_count) {
            None => AluSrc::component(first.value, pick as u8),
            Some(at) if at < second.shape.components().into() => AluSrc::component(second.value, at as u8),
            Some(_) => bail!(Invalid, "the vectors have no component {pick}"),
        };
    }
    let value = t.b.vec_of(&srcs[..picks.len()]);
    t.define_unchecked(cx.result, ty, shape, value)
}

/// An index out of range makes the result undefined, but the module stays valid.
fn extract_dynamic(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([vector, index], t) = (cx.words()?, &mut *cx.t);
    let (vector, index) = (t.value(vector)?, t.scalar(index)?);
    t.use_flags_of(cx.result);
    let value = t.b.extract_dynamic(vector, index);
    cx.define(value)
}

fn insert_dynamic(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ([vector, component, index], t) = (cx.words()?, &mut *cx.t);
    let vector = t.value(vector)?;
    let (component, index) =
        (t.value_shaped(component, t.b.shape(vector).with_components(1))?, t.scalar(index)?);
    t.use_flags_of(cx.result);
    let value = t.b.insert_dynamic(vector, index, component);
    cx.define(value)
}
