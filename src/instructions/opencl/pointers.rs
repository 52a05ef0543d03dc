//! Generic pointers, and the size of what a pointer points to.

use nir::{MemorySemantics, Mode, Shape};

use crate::error::Result;
use crate::function::Pointer;
use crate::instructions::context::{Context, expected};
use crate::instructions::numeric::Class;

const fn is_in_generic(mode: Mode) -> bool {
    matches!(mode, Mode::Global | Mode::Shared | Mode::Function)
}

/// A cast to or from a generic pointer. If it `is_checked`, a pointer into other memory gives null.
pub(super) fn cast(cx: &mut Context<'_, '_>, is_checked: bool) -> Result {
    cx.result_ids()?;
    let (id, Pointer { deref, access }) = cx.pointer()?;
    let ty = cx.t.module.ty(cx.result_type)?;
    let (to, from) = (
        cx.t.module.types.pointer(ty).ok_or_else(|| cx.wrong_result("a pointer type"))?,
        cx.t.b.shape(deref),
    );
    let is_legal = match from.mode() {
        Some(Mode::Generic) => is_in_generic(to.mode),
        other => to.mode == Mode::Generic && other.is_some_and(is_in_generic) && !is_checked,
    };
    if !is_legal || cx.t.module.features.kernel_pointer_bits() == 0 {
        return Err(expected(
            id,
            "a pointer that can be cast between generic and global, local or private memory",
        ));
    }
    let pointee = cx.t.module.types[to.pointee].stored_in(to.mode);
    let b = cx.b();
    let mut cast = b.deref_cast(deref, to.mode, pointee);
    if is_checked {
        let (is_there, null) = (b.deref_mode_is(Shape::BOOL, deref, to.mode), b.imm_splat(b.shape(cast), 0));
        cast = b.select(is_there, cast, null);
    }
    cx.define_pointer(Pointer { deref: cast, access })
}

/// `OpGenericPtrMemSemantics`: the bit of the memory that a fence for this pointer must order.
pub(super) fn memory_semantics(cx: &mut Context<'_, '_>) -> Result {
    cx.result_of(Class::Integer)?;
    let (id, Pointer { deref, .. }) = cx.pointer()?;
    let b = cx.b();
    if b.shape(deref).mode() != Some(Mode::Generic) {
        return Err(expected(id, "a generic pointer"));
    }
    let [shared, global] =
        [MemorySemantics::SHARED, MemorySemantics::GLOBAL].map(|bit| b.imm_u32(bit.bits()));
    let is_shared = b.deref_mode_is(Shape::BOOL, deref, Mode::Shared);
    let semantics = b.bcsel(is_shared, shared, global);
    cx.define(semantics)
}

pub(super) fn size_of(cx: &mut Context<'_, '_>) -> Result {
    let (ty, id) = (cx.result_of(Class::Integer)?, cx.word()?);
    let pointer =
        cx.t.module.types.pointer(cx.t.module.type_of(id)).ok_or_else(|| expected(id, "a pointer"))?;
    let pointee = cx.t.module.types[pointer.pointee].ir;
    let size = cx.t.module.layouts(cx.t.b.shader())?.padded_size(pointee);
    let size = cx.b().imm(size, ty.bit_size());
    cx.define(size)
}
