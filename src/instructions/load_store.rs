//! `OpLoad`, `OpStore` and `OpCopyMemory`, and the memory operands that other accesses have too.

use nir::{Access, Scope};
use spirv::MemoryAccess;

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::TypeRef;
use crate::{handles, memory};

pub(super) const HANDLERS: &[Row] = handlers! {
    Load => SelfChecked(load),
    Store => SelfChecked(store),
    CopyMemory => Validated(copy_memory),
};

/// What an instruction's memory operands add to its pointer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryOperands {
    pub(crate) access: Access,
    /// A power of two, or 0.
    pub(crate) alignment: u32,
}

/// The memory operands that have no further words, and only set a flag.
const PLAIN_FLAGS: [(MemoryAccess, Access); 3] = [
    (MemoryAccess::VOLATILE, Access::VOLATILE),
    (MemoryAccess::NONTEMPORAL, Access::NON_TEMPORAL),
    (MemoryAccess::NON_PRIVATE_POINTER, Access::NON_PRIVATE),
];

impl Context<'_, '_> {
    /// Reads one set of memory operands, if there is one.
    pub(super) fn memory_operands(&mut self) -> Result<MemoryOperands> {
        match self.optional_word() {
            None => Ok(MemoryOperands::default()),
            Some(mask) => self.masked_memory_operands(MemoryAccess::from_bits_truncate(mask)),
        }
    }

    #[inline(never)]
    fn masked_memory_operands(&mut self, mask: MemoryAccess) -> Result<MemoryOperands> {
        let mut access =
            PLAIN_FLAGS.into_iter().filter(|&(bit, _)| mask.contains(bit)).map(|(_, flag)| flag).collect();
        let alignment = if mask.contains(MemoryAccess::ALIGNED) { self.word()? } else { 0 };
        for scoped in [MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE] {
            if mask.contains(scoped) {
                access |= self.coherence()?;
            }
        }
        for hint in [MemoryAccess::ALIAS_SCOPE_INTEL_MASK, MemoryAccess::NO_ALIAS_INTEL_MASK] {
            if mask.contains(hint) {
                self.word()?;
            }
        }
        // An alignment that is no power of two still promises its lowest set bit.
        Ok(MemoryOperands { access, alignment: alignment & alignment.wrapping_neg() })
    }

    /// Reads the memory operands of a copy's target and source. If there is only one set, it holds for both.
    pub(super) fn two_memory_operands(&mut self) -> Result<(MemoryOperands, MemoryOperands)> {
        let writing = self.memory_operands()?;
        Ok((writing, if self.has_more() { self.memory_operands()? } else { writing }))
    }

    /// Reads the scope that an access is made available or visible to, and returns the flag for it.
    pub(super) fn coherence(&mut self) -> Result<Access> {
        let id = self.peek();
        Ok(match Scope::from_number(self.constant()?) {
            Some(Scope::Invocation) => Access::empty(),
            Some(Scope::Subgroup) => Access::SUBGROUP_COHERENT,
            Some(Scope::Workgroup) => Access::WORKGROUP_COHERENT,
            Some(Scope::QueueFamily) => Access::QUEUE_FAMILY_COHERENT,
            Some(Scope::ShaderCall) => Access::SHADER_CALL_COHERENT,
            Some(_) => Access::DEVICE_COHERENT,
            None => bail!(id => "is not a scope"),
        })
    }
}

/// Reads the pointer `id` for an access of type `ty`, and adds the flags of the memory operands.
fn accessed_as(
    t: &mut FunctionTranslator<'_>,
    id: u32,
    ty: TypeRef,
    operands: MemoryOperands,
) -> Result<Pointer> {
    let mut pointer = t.pointer(id)?;
    match t.module.types.pointer(t.module.type_of(id)).map_or(ty, |pointer| pointer.pointee) {
        TypeRef::VOID => pointer = t.retyped(pointer, ty),
        pointee if pointee == ty || ty.is_numeric_pointee_of(t.b.shape(pointer.deref)) => {}
        _ => t.module.warn("memory is accessed with a type that is not the one that its pointer points to"),
    }
    pointer.access |= operands.access;
    Ok(pointer)
}

fn load(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (source, operands, ty) = (cx.word()?, cx.memory_operands()?, cx.result_ty()?);
    let (t, result) = (&mut *cx.t, cx.result);
    let mut pointer = accessed_as(t, source, ty, operands)?;
    // A uniform scalar or vector may still be read from a different buffer in each invocation.
    if ty.as_numeric().is_none() {
        pointer.access = t.module.inherited_access(result, pointer.access);
    }
    if memory::points_to_large(t, pointer, ty) {
        return memory::defer_load(t, ty, result, pointer);
    }
    // A handle is its pointer, and keeps the flags. A loaded pointer does not inherit those of the place it was
    // kept in.
    let holds_handles = t.module.types[ty].holds_handles();
    if holds_handles && handles::load(t, ty, result, pointer)? {
        return Ok(());
    }
    let tree = memory::load_tree(t, pointer, operands.alignment, ty)?;
    if t.module.types.length(ty).is_some() {
        t.define_aggregate(ty, result, tree)?;
    } else {
        t.define_tree(ty, result, tree)?;
    }
    if holds_handles { t.module.ids.add_access(result, pointer.access) } else { Ok(()) }
}

fn store(cx: &mut Context<'_, '_>) -> Result {
    let ([target, object], operands) = (cx.words()?, cx.memory_operands()?);
    let ty = cx.t.module.type_of(object);
    let pointer = accessed_as(cx.t, target, ty, operands)?;
    memory::store_operand(cx.t, pointer, operands.alignment, object, ty)
}

fn copy_memory(cx: &mut Context<'_, '_>) -> Result {
    let [target, source] = cx.words()?;
    let pointee = |id| {
        Some(cx.t.module.types.pointer(cx.t.module.type_of(id))?.pointee).filter(|&ty| ty != TypeRef::VOID)
    };
    let Some(ty) = pointee(source).or(pointee(target)) else {
        bail!(Invalid, "neither operand is a typed pointer")
    };
    let ((writing, reading), t) = (cx.two_memory_operands()?, &mut *cx.t);
    let (target, mut source) = (accessed_as(t, target, ty, writing)?, t.pointer_to(source, ty)?);
    source.access |= reading.access;

    let is_whole = t.b.shape(source.deref).pointee() == t.b.shape(target.deref).pointee()
        && !t.module.types[ty].holds_handles();
    // A `copy_deref` has no alignment, and applies the flags of each member to all. For a large object that loss is
    // still better than a load and a store for each leaf.
    let members = t.module.types[ty].member_access;
    let loses_nothing = writing.alignment | reading.alignment == 0 && members.is_empty();
    if is_whole && (loses_nothing || t.module.is_large(ty)) {
        t.b.copy_deref(target.deref, source.deref, target.access | members, source.access | members);
        return Ok(());
    }
    let tree = memory::load_tree(t, source, reading.alignment, ty)?;
    memory::store_tree(t, target, writing.alignment, tree, ty)
}
