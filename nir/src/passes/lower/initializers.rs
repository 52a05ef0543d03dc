//! The bytes of constants in memory.

use crate::passes::{Error, ErrorKind};
use crate::{Constant, ConstantKind, Layouts, Literal, Shader, Type};

/// A constant of a type, at a byte offset.
pub(super) type Part = (u64, Type, Constant);

/// Visits the literals and addresses within some constants, each with its offset and type. Null parts are left out.
///
/// Constants may be shared or repeated, so each part and each component counts against the instruction limit.
pub(super) fn for_each_leaf(
    shader: &Shader,
    layouts: &Layouts,
    mut pending: Vec<Part>,
    mut visit: impl FnMut((u64, Type), ConstantKind) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut parts, mut scalars) = (0, 0);
    while let Some(part @ (offset, ty, constant)) = pending.pop() {
        let length = shader.type_kind(ty).length();
        let count = match shader.constant_kind(constant) {
            ConstantKind::Null => 0,
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => length.unwrap_or(0),
            leaf => {
                scalars += u64::from(length.unwrap_or(1));
                visit((offset, ty), leaf)?;
                0
            }
        };
        parts += u64::from(count);
        if parts.max(scalars) > shader.instruction_limit().into() {
            return Err(Error::new(
                ErrorKind::Limit,
                "the initializers have more parts than the instruction limit",
            ));
        }
        pending.extend((0..count).filter_map(|index| part_of(shader, layouts, part, index)));
    }
    Ok(())
}

fn part_of(shader: &Shader, layouts: &Layouts, (start, ty, constant): Part, index: u32) -> Option<Part> {
    let offset = match shader.element_type(ty) {
        Some(_) => layouts.stride(ty) * u64::from(index),
        None => layouts.member_offset(ty, index),
    };
    Some((start + offset, shader.part_type(ty, index)?, shader.constant_part(constant, index)?))
}

/// The bytes of one component in memory, where a Boolean is a word.
pub(super) fn component_size(literal: &Literal) -> u8 {
    if literal.shape().bit_size() == 1 { 4 } else { literal.shape().bit_size() / 8 }
}

/// Each byte of a scalar or a vector of this type at this offset, with its own offset.
pub(super) fn scalar_bytes(
    layouts: &Layouts,
    (start, ty): (u64, Type),
    literal: &Literal,
) -> impl Iterator<Item = (u64, u8)> + use<> {
    let (literal, stride, size) = (*literal, layouts.stride(ty), component_size(literal));
    (0..literal.shape().components()).flat_map(move |at| {
        let first = start.saturating_add(u64::from(at) * stride);
        (0..size).map(move |byte| (first.saturating_add(byte.into()), (literal.bits(at) >> (8 * byte)) as u8))
    })
}
