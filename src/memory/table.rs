//! Constant tables.
//!
//! glslang stores a constant array to a local wherever the shader indexes it. As one store for each element, that
//! would be most of the IR of many compute shaders. So the array is kept once, in an initialized variable, and
//! copied from there.

use nir::{Access, Mode};

use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Kind, Node, Type};

/// A shorter array is cheaper as separate stores, which `to_ssa` can also split.
const SHORTEST_TABLE: u32 = 16;

/// If the operand `object` is a table, stores it by a copy. Returns whether it is one.
#[inline]
pub(super) fn store_table(t: &mut FunctionTranslator<'_>, target: Pointer, object: u32) -> Result<bool> {
    let (entry, shape) = (t.module.ids.get(object), t.b.shape(target.deref));
    let info = &t.module.types[entry.ty];
    let is_table = matches!(info.kind, Type::Array { length: SHORTEST_TABLE.., .. })
        && entry.kind == Kind::Constant
        && matches!(entry.tree().node(), Node::Parts(_))
        && (info.ir, info.local) == (shape.pointee(), shape.pointee())
        && matches!(shape.mode(), Some(Mode::Function | Mode::Private));
    if is_table {
        let table = t.module.constant_table(t.b.shader_mut(), object)?;
        let source = t.b.deref_var(table);
        t.b.copy_deref(target.deref, source, target.access, Access::NON_WRITEABLE);
    }
    Ok(is_table)
}
