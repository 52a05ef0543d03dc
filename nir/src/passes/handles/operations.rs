//! The [rules](super) for the instructions that read a handle. Each function returns whether it changed anything.

use crate::{Builder, Cursor, DerefKind, Instr, TypeKind, Value};

/// Replaces a tex instruction on an undefined texture with an undef, and makes one on the halves of a combined sampler
/// name that sampler.
pub(in crate::passes) fn fold_tex(b: &mut Builder<'_>, tex: Value) -> bool {
    let handles @ [texture, _] = b.tex_handles(tex.instr());
    if texture.is_some_and(|texture| b.is_undef(texture)) {
        discard(b, tex.instr());
        return true;
    }
    let mut progress = false;
    for (position, half) in handles.into_iter().flatten().enumerate() {
        if let Some(DerefKind::Cast(whole)) = b.as_deref(half).map(|deref| deref.kind)
            && matches!(b.shader.type_kind(b.shape(whole).pointee()), TypeKind::CombinedSampler(_))
        {
            b.set_source(tex.instr(), position, whole);
            progress = true;
        }
    }
    progress
}

/// Replaces a read of an undefined image with an undef, and removes a write to one.
pub(in crate::passes) fn fold_intrinsic(b: &mut Builder<'_>, instr: Instr) -> bool {
    let is_undefined_image =
        |value: Value| b.is_undef(value) && b.shader.type_kind(b.shape(value).pointee()).image().is_some();
    // A load, a store or a copy moves the handle, and does not touch the image.
    if b.at(instr).deref_access().is_some() || !b.sources(instr).next().is_some_and(is_undefined_image) {
        return false;
    }
    discard(b, instr);
    true
}

fn discard(b: &mut Builder<'_>, instr: Instr) {
    b.set_cursor(Cursor::Before(instr));
    let undef = b.result(instr).map(|result| b.undef(b.shape(result)));
    b.replace_instr(instr, undef);
}
