//! `OpLoad`, `OpStore` and `OpCopyMemory`.

use nir::{Access, Scope};
use spirv::MemoryAccess;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Pointer, Type, TypeRef};
use crate::words::{Inst, split, take};

/// What an instruction's memory operands add to its pointer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryOperands {
    pub(crate) access: Access,
    /// A power of two, or 0.
    pub(crate) alignment: u32,
}

const PLAIN_FLAGS: [(MemoryAccess, Access); 3] = [
    (MemoryAccess::VOLATILE, Access::VOLATILE),
    (MemoryAccess::NONTEMPORAL, Access::NON_TEMPORAL),
    (MemoryAccess::NON_PRIVATE_POINTER, Access::NON_PRIVATE),
];

impl Pointer {
    #[inline(always)]
    fn with(self, operands: MemoryOperands) -> Self {
        Self { access: self.access | operands.access, ..self }
    }
}

impl<'a> Translator<'a> {
    /// Takes one set of memory operands, if there is one, from the front of `words`.
    #[inline(always)]
    pub(crate) fn memory_operands(&self, words: &mut &[u32]) -> Result<MemoryOperands> {
        if words.is_empty() { Ok(MemoryOperands::default()) } else { self.read_memory_operands(words) }
    }

    fn read_memory_operands(&self, words: &mut &[u32]) -> Result<MemoryOperands> {
        let mask = MemoryAccess::from_bits_truncate(take(words)?);
        let mut access =
            PLAIN_FLAGS.into_iter().filter(|&(bit, _)| mask.contains(bit)).map(|(_, flag)| flag).collect();
        let alignment = if mask.contains(MemoryAccess::ALIGNED) { take(words)? } else { 0 };
        for scoped in [MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE] {
            if mask.contains(scoped) {
                access |= self.coherence(take(words)?)?;
            }
        }
        for hint in [MemoryAccess::ALIAS_SCOPE_INTEL_MASK, MemoryAccess::NO_ALIAS_INTEL_MASK] {
            if mask.contains(hint) {
                take(words)?;
            }
        }
        Ok(MemoryOperands { access, alignment: alignment & alignment.wrapping_neg() })
    }

    /// The flag of an access that is made available or visible to the scope in a constant.
    pub(crate) fn coherence(&self, scope: u32) -> Result<Access> {
        Ok(match Scope::from_number(self.constant_u32(scope)?) {
            Some(Scope::Invocation) => Access::empty(),
            Some(Scope::Subgroup) => Access::SUBGROUP_COHERENT,
            Some(Scope::Workgroup) => Access::WORKGROUP_COHERENT,
            Some(Scope::QueueFamily) => Access::QUEUE_FAMILY_COHERENT,
            Some(Scope::ShaderCall) => Access::SHADER_CALL_COHERENT,
            Some(_) => Access::DEVICE_COHERENT,
            None => bail!(scope => "is not a scope"),
        })
    }

    /// Most loads are of a scalar or a vector, and have no memory operands.
    #[inline(always)]
    pub(crate) fn load(&mut self, operands: &[u32]) -> Result {
        if let [result_type, result, source] = *operands {
            let pointer = self.operand(source)?;
            let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
            if ty.is_numeric_pointee_of(pointer.shape) {
                let value = self.b.load_deref(shape, pointer.value, pointer.access, 0);
                return self.define_unchecked(result, ty, shape, value).map(drop);
            }
        }
        self.load_any(operands)
    }

    #[inline(never)]
    fn load_any(&mut self, operands: &[u32]) -> Result {
        let ([result_type, result, source], mut rest) = split(operands)?;
        let (operands, ty) = (self.memory_operands(&mut rest)?, self.ty(result_type)?);
        let mut pointer = self.accessed_as(source, ty)?.with(operands);
        pointer.access = self.inherited_access(result, pointer.access);
        if self.points_to_large(pointer, ty) {
            return self.defer_load(ty, result, pointer);
        }
        if operands.alignment == 0 && self.load_common_aggregate(ty, result, pointer)? {
            return Ok(());
        }
        let tree = self.load_tree(pointer, operands.alignment, ty)?;
        self.define_tree(ty, result, tree)?;
        // A handle is its pointer, with the same qualifiers. A loaded pointer says nothing of where it was kept.
        let is_handle = self.types[ty].ir != self.types[ty].local;
        self.add_access(result, if is_handle { pointer.access } else { Access::empty() })
    }

    /// Loads a handle, or numbers that are laid out as their type says. Returns whether it is either.
    #[inline(always)]
    fn load_common_aggregate(&mut self, ty: TypeRef, result: u32, pointer: Pointer) -> Result<bool> {
        let (Pointer { deref, access }, shape) = (pointer, self.b.shape(pointer.deref));
        if self.points_to_numbers(shape, ty) {
            let tree = self.load_numbers(pointer, shape, ty)?;
            return self.define_aggregate(ty, result, tree).map(|_| true);
        }
        let info = &self.types[ty];
        let entry = match info.kind {
            _ if shape.pointee() != info.ir => return Ok(false),
            Type::Texture(_) | Type::StorageImage(_) | Type::Sampler => {
                self.define_unchecked(result, ty, shape, deref)?
            }
            Type::SampledImage { .. } => {
                let tree = self.trees.add_values(&[deref, deref]);
                self.define_aggregate(ty, result, tree)?
            }
            _ => return Ok(false),
        };
        entry.access |= access;
        Ok(true)
    }

    /// A pointer through which a value of type `ty` is accessed.
    #[inline(always)]
    fn accessed_as(&mut self, id: u32, ty: TypeRef) -> Result<Pointer> {
        match self.types.pointer(self.type_of(id)).map_or(ty, |pointer| pointer.pointee) {
            TypeRef::VOID => return self.pointer_to(id, ty),
            pointee if pointee != ty => {
                self.warn("memory is accessed with a type that is not the one that its pointer points to")
            }
            _ => {}
        }
        self.pointer(id)
    }

    /// Most stores are of a scalar or a vector, and have no memory operands.
    #[inline(always)]
    pub(crate) fn store(&mut self, operands: &[u32]) -> Result {
        if let [target, object] = *operands {
            let pointer = self.operand(target)?;
            if self.type_of(object).is_numeric_pointee_of(pointer.shape) {
                let value = self.operand(object)?.value;
                self.b.store_deref(pointer.value, value, pointer.access, 0);
                return self.note_crossing(object);
            }
        }
        self.store_any(operands)
    }

    #[inline(never)]
    fn store_any(&mut self, operands: &[u32]) -> Result {
        let ([target, object], mut rest) = split(operands)?;
        let (operands, ty) = (self.memory_operands(&mut rest)?, self.type_of(object));
        let pointer = self.accessed_as(target, ty)?.with(operands);
        if !ty.is_numeric_pointee_of(self.b.shape(pointer.deref)) {
            return self.store_id(pointer, operands.alignment, object);
        }
        let value = self.operand(object)?.value;
        self.b.store_deref(pointer.deref, value, pointer.access, operands.alignment);
        self.note_crossing(object)
    }

    pub(crate) fn store_id(&mut self, pointer: Pointer, alignment: u32, object: u32) -> Result {
        self.store_as(pointer, alignment, object, self.type_of(object))
    }

    /// Stores an operand as a value of type `ty`, whose leaves it must have.
    pub(crate) fn store_as(&mut self, pointer: Pointer, alignment: u32, object: u32, ty: TypeRef) -> Result {
        if self.store_table(pointer, object)? || self.store_large_value(pointer, object)? {
            return Ok(());
        }
        let tree = self.tree_as(object, ty)?;
        self.store_tree(pointer, alignment, tree, ty)?;
        self.note_crossing(object)
    }

    pub(crate) fn copy_memory(&mut self, inst: Inst<'a>) -> Result {
        let ([target, source], mut rest) = inst.split()?;
        let pointee = |id| {
            self.types
                .pointer(self.type_of(id))
                .map(|pointer| pointer.pointee)
                .filter(|&ty| ty != TypeRef::VOID)
        };
        let Some(ty) = pointee(source).or(pointee(target)) else {
            bail!(Invalid, "neither operand is a typed pointer")
        };

        let (writing, reading) = self.two_memory_operands(&mut rest)?;
        let (target, source) =
            (self.accessed_as(target, ty)?.with(writing), self.pointer_to(source, ty)?.with(reading));
        let pointee = self.b.shape(source.deref).pointee();
        let is_whole =
            pointee == self.b.shape(target.deref).pointee() && self.types[ty].ir == self.types[ty].local;
        // One copy has no alignment, and gives the flags of each member to all. A large one is still worth that.
        let members = self.types[ty].member_access;
        let loses_nothing = writing.alignment | reading.alignment == 0 && members.is_empty();
        if is_whole && (loses_nothing || self.is_large(ty)) {
            self.b.copy_deref(target.deref, source.deref, target.access | members, source.access | members);
            return Ok(());
        }
        let tree = self.load_tree(source, reading.alignment, ty)?;
        self.store_tree(target, writing.alignment, tree, ty)
    }

    /// The memory operands of a copy's target and source. One set stands for both.
    pub(crate) fn two_memory_operands(&self, words: &mut &[u32]) -> Result<(MemoryOperands, MemoryOperands)> {
        let writing = self.memory_operands(words)?;
        Ok((writing, if words.is_empty() { writing } else { self.memory_operands(words)? }))
    }
}
