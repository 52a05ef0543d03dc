//! The table of ids.

use std::collections::BTreeMap;

use bumpalo::Bump;
use nir::{Access, AluFlags, Name, Shape, Value};

use super::{Tree, TypeRef};
use crate::fault::{Fault, Result};

/// What an id stands for, and so what its entry's `payload` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nothing yet. It may have a name and decorations already.
    Undefined,
    /// A type, which is in `ty`.
    Type,
    /// A constant or an undef: a [`Tree`] without SSA values.
    Constant,
    /// A scalar, a vector, a pointer or a handle, which is in `value`.
    Value,
    /// One component of the vector in `value`: its index. Most only go into another vector, and need no instruction.
    Component,
    /// An aggregate or a sampled image: a [`Tree`].
    Aggregate,
    /// A large aggregate that is still in memory: its index in the function's list of those.
    InMemory,
    /// A global variable that no code has used: the offset of its instruction.
    UnusedVariable,
    /// A global variable: the index of its [`nir::VariableId`].
    Variable,
    /// A pointer to a texel: the offset of its instruction.
    TexelPointer,
    /// A function: its index in the list of functions.
    Function,
    /// A label: its index in the list of blocks.
    Label,
    /// A string: the offset of its instruction.
    String,
    /// An imported instruction set: its place in the table of those.
    ExtSet,
    /// Something that no instruction computes with, such as debug information: the offset of its instruction.
    Other,
}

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) kind: Kind,
    /// The flags that decorations give the instruction, with [`Entry::OWN_FAST_MATH`].
    pub(crate) alu_flags: AluFlags,
    /// The memory qualifiers and non-uniformity, from decorations and from the pointers that this one came from.
    pub(crate) access: Access,
    pub(crate) ty: TypeRef,
    /// The shape of `value`, or of a type's values. It is [`Shape::NONE`] for an aggregate.
    pub(crate) shape: Shape,
    /// The region in which it is defined, with [`Entry::INDIRECT`] unless `value` is the operand itself. Constants
    /// and globals get a value in each function that uses them, so one look-up admits any common operand.
    pub(crate) owner: u32,
    pub(crate) value: Value,
    pub(crate) payload: u32,
    /// One more than the index of the last decoration, or 0.
    pub(crate) decorations: u32,
    pub(crate) name: Name,
}

const _: () = assert!(size_of::<Entry>() == 32);

impl Entry {
    /// Set in `alu_flags` where `FPFastMathMode` replaces the module's defaults.
    pub(crate) const OWN_FAST_MATH: AluFlags = AluFlags::from_bits_retain(1 << 7);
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

    #[inline]
    pub(crate) fn tree(&self) -> Tree {
        Tree::from_word(self.payload)
    }
}

/// Entries by id: an array no longer than the module, and a map for the ids beyond it.
#[repr(C)]
pub(crate) struct Ids<'a> {
    dense: &'a mut [Entry],
    sparse: BTreeMap<u32, Entry>,
    bound: u32,
}

impl<'a> Ids<'a> {
    pub(crate) fn new(bound: u32, dense: usize, arena: &'a Bump) -> Self {
        Self { dense: arena.alloc_slice_fill_copy(dense, Entry::UNDEFINED), sparse: BTreeMap::new(), bound }
    }

    /// The entry of an id. One that is out of bounds is undefined.
    #[inline(always)]
    pub(crate) fn get(&self, id: u32) -> &Entry {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn get_sparse(&self, id: u32) -> &Entry {
        self.sparse.get(&id).unwrap_or(&Entry::UNDEFINED)
    }

    /// The entry of an id, unless it is one of the few that need the map.
    #[inline(always)]
    pub(crate) fn dense_mut(&mut self, id: u32) -> Option<&mut Entry> {
        self.dense.get_mut(id as usize)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, id: u32) -> Result<&mut Entry> {
        if (id as usize) < self.dense.len() {
            return Ok(&mut self.dense[id as usize]);
        }
        if id >= self.bound {
            return Err(self.out_of_bounds(id));
        }
        Ok(self.insert_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn out_of_bounds(&self, id: u32) -> Fault {
        fault!(id => "is not below the module's id bound, {}", self.bound)
    }

    #[cold]
    #[inline(never)]
    fn insert_sparse(&mut self, id: u32) -> &mut Entry {
        self.sparse.entry(id).or_insert(Entry::UNDEFINED)
    }

    /// Defines an id, and gives its entry for the caller to fill in.
    #[inline(always)]
    pub(crate) fn define(&mut self, id: u32, kind: Kind, payload: u32) -> Result<&mut Entry> {
        let entry = self.get_mut(id)?;
        if entry.kind != Kind::Undefined {
            return Err(Fault::of_id(id, "is defined twice"));
        }
        (entry.kind, entry.payload) = (kind, payload);
        Ok(entry)
    }

    /// The payload of an id that must be of this kind.
    #[inline(always)]
    pub(crate) fn payload(&self, id: u32, kind: Kind, what: &str) -> Result<u32> {
        let entry = self.get(id);
        if entry.kind == kind { Ok(entry.payload) } else { Err(self.is_not(id, what)) }
    }

    #[cold]
    pub(crate) fn is_not(&self, id: u32, what: &str) -> Fault {
        match self.get(id).kind {
            Kind::Undefined => fault!(id => "is not defined here, where {what} is needed"),
            _ => fault!(id => "is not {what}"),
        }
    }
}
