//! The table of ids, which corresponds to vtn's array of `vtn_value`.
//!
//! Anyone may read an [`Entry`], but only the methods of [`Ids`] change one.

use std::collections::BTreeMap;

use bumpalo::Bump;
use nir::{Access, AluFlags, Name, Shape, Value};

use super::{Tree, TypeRef};
use crate::error::{RawError, Result};

/// The number of a run of code whose values all dominate the same later code: a block, or the start of a function.
/// Regions count up from 1 through the whole module, and 0 is none. See [`Dominators`](crate::function::Dominators).
pub(crate) type Region = u32;

/// What an id stands for. It decides what the entry's `payload` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Not defined yet, though it may already have a name and decorations.
    Undefined,
    /// A type, which is in `ty`.
    Type,
    /// A constant or an undef. The payload is a [`Tree`] that holds no SSA values.
    Constant,
    /// A specialization constant that cannot be folded, until the first function computes it. The payload is the offset
    /// of its instruction.
    Deferred,
    /// A scalar, a vector, a pointer or a handle, which is in `value`.
    Value,
    /// One component of the vector in `value`. The payload is its index. No instruction has been emitted for it,
    /// because most components only become a swizzle in another vector.
    Component,
    /// A matrix, an array, a struct or a sampled image. The payload is its [`Tree`].
    Aggregate,
    /// A large aggregate that is still in memory. The payload is its index among the function's large values.
    InMemory,
    /// A global variable that is not in the shader yet. The payload is the offset of its instruction.
    UnusedVariable,
    /// A global variable. The payload is the index of its [`nir::VariableId`].
    Variable,
    /// A pointer to a texel. The payload is the offset of its instruction.
    TexelPointer,
    /// A function. The payload is its index in [`Module::functions`](super::Module::functions).
    Function,
    /// A label. The payload is its index among the blocks of all functions.
    Label,
    /// A string. The payload is the offset of its instruction.
    String,
    /// An imported instruction set. The payload is its index in the table of known sets.
    ExtSet,
    /// Something that nothing computes with, such as debug information. The payload is the offset of its instruction.
    Other,
}

/// An extended instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExtSet {
    Glsl450,
    OpenCl,
    AmdGcnShader,
    AmdShaderBallot,
    AmdTrinaryMinMax,
    AmdExplicitVertexParameter,
    DebugPrintf,
    /// `NonSemantic.Shader.DebugInfo.100`, which has source lines.
    ShaderDebugInfo,
    /// Any other set without semantics.
    Ignored,
}

/// All that is known of an id.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) kind: Kind,
    /// The flags that decorations give the defining instruction.
    pub(crate) alu_flags: AluFlags,
    /// Memory qualifiers and non-uniformity, from its own decorations and from the pointers that it derives from.
    pub(crate) access: Access,
    pub(crate) ty: TypeRef,
    /// The shape of `value`, or of a type's values. It is [`Shape::NONE`] for an aggregate.
    pub(crate) shape: Shape,
    /// The region that defines it, with [`Entry::INDIRECT`] set unless `value` can be used as it is. One test of this
    /// field therefore tells whether an operand is ready. A constant or a global gets a value, and so a region, in
    /// each function that uses it.
    pub(crate) owner: Region,
    pub(crate) value: Value,
    pub(crate) payload: u32,
    /// The head of its list of decorations: one more than the index of the last one, or 0 for none.
    pub(super) decorations: u32,
    pub(crate) name: Name,
}

const _: () = assert!(size_of::<Entry>() == 32);

impl Entry {
    /// Set in the `owner` of a component or an aggregate.
    pub(crate) const INDIRECT: u32 = 1 << 31;

    const UNDEFINED: Self = Self {
        kind: Kind::Undefined,
        alu_flags: AluFlags::empty(),
        access: Access::empty(),
        ty: TypeRef::VOID,
        shape: Shape::NONE,
        owner: 0,
        value: Value::from_index(0),
        payload: 0,
        decorations: 0,
        name: Name::NONE,
    };

    #[inline]
    pub(crate) fn region(&self) -> u32 {
        self.owner & !Self::INDIRECT
    }

    pub(crate) fn is_decorated(&self) -> bool {
        self.decorations != 0
    }

    #[inline]
    pub(crate) fn tree(&self) -> Tree {
        Tree::from_word(self.payload)
    }
}

/// The part of an [`Entry`] that the defining instruction fills in.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub(crate) kind: Kind,
    pub(crate) ty: TypeRef,
    pub(crate) shape: Shape,
    pub(crate) owner: Region,
    pub(crate) value: Value,
    pub(crate) payload: u32,
}

/// Entries by id. The array is no longer than the module, so a huge id bound in the header costs nothing. The rare
/// ids beyond it go in a map.
pub(crate) struct Ids<'a> {
    dense: &'a mut [Entry],
    sparse: BTreeMap<u32, Entry>,
    bound: u32,
}

impl<'a> Ids<'a> {
    pub(crate) fn new(bound: u32, dense: usize, arena: &'a Bump) -> Self {
        Self { dense: arena.alloc_slice_fill_copy(dense, Entry::UNDEFINED), sparse: BTreeMap::new(), bound }
    }

    /// The entry of an id. An id that is out of bounds reads as undefined.
    pub(crate) fn get(&self, id: u32) -> &Entry {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn get_sparse(&self, id: u32) -> &Entry {
        self.sparse.get(&id).unwrap_or(&Entry::UNDEFINED)
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, id: u32) -> Result<&mut Entry> {
        if (id as usize) < self.dense.len() {
            return Ok(&mut self.dense[id as usize]);
        }
        if id >= self.bound && !self.sparse.contains_key(&id) {
            return Err(self.out_of_bounds(id));
        }
        Ok(self.insert_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn out_of_bounds(&self, id: u32) -> RawError {
        error!(id => "is not below the module's id bound, {}", self.bound)
    }

    #[cold]
    #[inline(never)]
    fn insert_sparse(&mut self, id: u32) -> &mut Entry {
        self.sparse.entry(id).or_insert(Entry::UNDEFINED)
    }

    #[inline(always)]
    fn start_definition(&mut self, id: u32, kind: Kind, payload: u32) -> Result<&mut Entry> {
        let entry = self.get_mut(id)?;
        if entry.kind != Kind::Undefined {
            return Err(RawError::of_id(id, "is defined twice"));
        }
        (entry.kind, entry.payload) = (kind, payload);
        Ok(entry)
    }

    /// An undefined id beyond the module's bound, for an instruction that the frontend makes up. It has the decorations of
    /// `like`. Asking for the same slot again forgets its definition.
    #[cold]
    pub(crate) fn scratch(&mut self, slot: usize, like: Option<u32>) -> Result<u32> {
        let id = u32::try_from(slot).ok().and_then(|slot| self.bound.checked_add(slot));
        let id = id.ok_or_else(|| error!(Limit, "the id bound leaves no room for temporary ids"))?;
        let entry = like.map_or(Entry::UNDEFINED, |like| Entry {
            kind: Kind::Undefined,
            owner: 0,
            ..*self.get(like)
        });
        self.sparse.insert(id, entry);
        Ok(id)
    }

    /// Forgets all [scratch](Self::scratch) ids, so that the module cannot name them.
    pub(crate) fn clear_scratch(&mut self) {
        self.sparse.split_off(&self.bound);
    }

    /// Defines an id that has no type.
    pub(crate) fn define(&mut self, id: u32, kind: Kind, payload: u32) -> Result {
        self.start_definition(id, kind, payload)?;
        Ok(())
    }

    /// Defines a type, or an id that has a type but belongs to no function.
    pub(crate) fn define_typed(
        &mut self,
        id: u32,
        kind: Kind,
        payload: u32,
        ty: TypeRef,
        shape: Shape,
    ) -> Result {
        let entry = self.start_definition(id, kind, payload)?;
        (entry.ty, entry.shape) = (ty, shape);
        Ok(())
    }

    /// Defines a result inside a function, and adds `access` to the flags from its decorations.
    #[inline(always)]
    pub(crate) fn define_local(&mut self, id: u32, definition: Definition, access: Access) -> Result {
        let Definition { kind, ty, shape, owner, value, payload } = definition;
        let entry = self.start_definition(id, kind, payload)?;
        (entry.ty, entry.shape, entry.owner, entry.value) = (ty, shape, owner, value);
        entry.access |= access;
        Ok(())
    }

    /// Changes how a defined id is represented.
    pub(crate) fn redefine(&mut self, id: u32, kind: Kind, payload: u32) -> Result {
        let entry = self.get_mut(id)?;
        (entry.kind, entry.payload) = (kind, payload);
        Ok(())
    }

    /// Forgets a definition, so that its instruction can be translated again.
    pub(crate) fn undefine(&mut self, id: u32) -> Result {
        let entry = self.get_mut(id)?;
        (entry.kind, entry.owner) = (Kind::Undefined, 0);
        Ok(())
    }

    /// Sets the SSA value that stands for a defined id in the code that the region `owner` dominates.
    pub(crate) fn bind(&mut self, id: u32, value: Value, shape: Shape, owner: Region) -> Result {
        let entry = self.get_mut(id)?;
        (entry.value, entry.shape, entry.owner) = (value, shape, owner);
        Ok(())
    }

    pub(crate) fn add_access(&mut self, id: u32, access: Access) -> Result {
        self.get_mut(id)?.access |= access;
        Ok(())
    }

    pub(crate) fn remove_access(&mut self, id: u32, access: Access) -> Result {
        self.get_mut(id)?.access -= access;
        Ok(())
    }

    pub(crate) fn set_name(&mut self, id: u32, name: Name) -> Result {
        self.get_mut(id)?.name = name;
        Ok(())
    }

    /// The payload of an id that must be of this kind. `what` names the kind in the error.
    pub(crate) fn payload(&self, id: u32, kind: Kind, what: &str) -> Result<u32> {
        let entry = self.get(id);
        if entry.kind == kind { Ok(entry.payload) } else { Err(self.is_not(id, what)) }
    }

    /// The error for an id that is not `what`, such as "a type".
    #[cold]
    pub(crate) fn is_not(&self, id: u32, what: &str) -> RawError {
        match self.get(id).kind {
            Kind::Undefined => error!(id => "is not defined here, where {what} is needed"),
            Kind::Deferred => error!(Unsupported, "%{id} is only known at run time, but {what} is needed"),
            _ => error!(id => "is not {what}"),
        }
    }
}
