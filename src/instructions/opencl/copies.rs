//! Copies of a given number of bytes, and the asynchronous copies that a group makes together.

use nir::{ArrayType, Builder, DerefKind, MemorySemantics, Mode, Scope, TypeKind, Value};

use super::groups::{Group, group_barrier};
use super::{count_up, unsigned_type};
use crate::error::Result;
use crate::instructions::context::{Context, expected, invalid};
use crate::instructions::numeric::Class;
use crate::instructions::sync;

/// `OpCopyMemorySized`. A whole object is copied as such, and anything else by a loop over the widest unit that fits.
pub(super) fn sized(cx: &mut Context<'_, '_>) -> Result {
    let ((_, target), (_, source), size) = (cx.pointer()?, cx.pointer()?, cx.integers(1)?);
    let (writing, reading) = cx.two_memory_operands()?;
    let (target_access, source_access) = (target.access | writing.access, source.access | reading.access);
    let known_size = cx.b().const_bits(size);
    let objects = [target.deref, source.deref].map(|deref| uncast(&cx.t.b, deref));
    let [ty, source_type] = objects.map(|deref| cx.t.b.shape(deref).pointee());
    if cx.t.module.is_kernel() && ty == source_type && ty != nir::Type::VOID {
        let layouts = cx.t.module.layouts(cx.t.b.shader())?;
        let is_aligned = writing.alignment.min(reading.alignment) >= layouts.alignment(ty);
        if is_aligned && known_size == Some(layouts.padded_size(ty)) && holds_only_data(cx.b(), ty) {
            cx.b().copy_deref(objects[0], objects[1], target_access, source_access);
            return Ok(());
        }
    }
    // In a shader, sizes and addresses are multiples of the narrowest access that it has the capability for.
    let unstated = if cx.t.module.is_kernel() { 1 } else { cx.t.module.features.narrowest_access().into() };
    let [writing, reading] =
        [writing.alignment, reading.alignment].map(|bytes| if bytes == 0 { unstated } else { bytes });
    let unit =
        1u32 << (known_size.map_or(unstated, |size| size as u32) | writing | reading | 4).trailing_zeros();
    let b = cx.b();
    let bit_size = b.shape(size).bit_size().max(32);
    let [to, from] = [target.deref, source.deref].map(|deref| as_units(b, deref, unit));
    let (to, from) = to.zip(from).ok_or_else(|| invalid("only data can be copied by its size"))?;
    let bytes = b.u2u(size, bit_size);
    let range = [b.imm(0, bit_size), b.ushr_imm(bytes, unit.ilog2().into()), b.imm(1, bit_size)];
    count_up(b, range, |b, index| {
        let (to, from) = (b.deref_array(to, index), b.deref_array(from, index));
        let value = b.load(from, source_access);
        b.store(to, value, target_access);
    });
    Ok(())
}

/// The deref that a pointer was cast from, if it is such a cast.
fn uncast(b: &Builder<'_>, deref: Value) -> Value {
    match b.as_deref(deref).map(|deref| deref.kind()) {
        Some(DerefKind::Cast(source)) if b.shape(source).mode() == b.shape(deref).mode() => source,
        _ => deref,
    }
}

/// Whether copying an object of this type copies all its bytes. A struct may have padding, or stand for a union.
fn holds_only_data(b: &Builder<'_>, ty: nir::Type) -> bool {
    let shader = b.shader();
    match shader.type_kind(shader.without_arrays(ty)) {
        TypeKind::Scalar(base) => base.is_integer() || base.is_float(),
        TypeKind::Vector(vector) => vector.components().is_power_of_two(),
        _ => false,
    }
}

fn as_units(b: &mut Builder<'_>, deref: Value, unit: u32) -> Option<Value> {
    let mode = b.shape(deref).mode().filter(|&mode| mode != Mode::Uniform)?;
    let units = ArrayType::new(unsigned_type(unit as u8 * 8), 0).with_stride(unit);
    let units = b.shader_mut().add_type(TypeKind::Array(units));
    Some(b.deref_cast(deref, mode, units))
}

/// `OpGroupAsyncCopy`. Each invocation copies its share at once, so waiting for the copy is only a barrier.
pub(super) fn by_group(cx: &mut Context<'_, '_>) -> Result {
    let (event, scope) = (cx.result_of(Class::Integer)?, sync::scope(cx)?);
    let ((target_id, target), (_, source)) = (cx.pointer()?, cx.pointer()?);
    let (count, stride, given_event) = (cx.integers(1)?, cx.integers(1)?, cx.operand(event)?);
    if cx.t.b.shader().type_shape(cx.t.b.shape(target.deref).pointee()).is_none() {
        return Err(expected(target_id, "a pointer to a scalar or a vector"));
    }
    let (group, bit_size) = (Group::of(cx, scope)?, cx.t.module.features.size_bits());
    let b = cx.b();
    let [first, count, size, stride] =
        [group.index, count, group.size, stride].map(|value| b.u2u(value, bit_size));
    count_up(b, [first, count, size], |b, index| {
        let strided = b.imul(index, stride);
        let [to, from] = [target.deref, source.deref].map(|deref| {
            let is_shared = b.shape(deref).mode() == Some(Mode::Shared);
            b.deref_ptr_as_array(deref, if is_shared { index } else { strided }, 0)
        });
        let value = b.load(from, source.access);
        b.store(to, value, target.access);
    });
    cx.define(given_event)
}

/// `OpGroupWaitEvents`.
pub(super) fn wait(cx: &mut Context<'_, '_>) -> Result {
    let scope = sync::scope(cx)?;
    ensure!(matches!(scope, Scope::Workgroup | Scope::Subgroup), Invalid, "the scope is not a group");
    group_barrier(cx.b(), scope, MemorySemantics::SHARED | MemorySemantics::GLOBAL);
    Ok(())
}
