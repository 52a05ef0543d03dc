//! Storage and interning of types.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::{Member, Name, StructFlags, StructType, Type, TypeKind, VectorType};

/// Up to this many types, a search is cheaper than a hash table, and most shaders have no more.
const SEARCH_LIMIT: usize = 48;

#[derive(Clone, Debug, Default)]
pub(crate) struct TypeTable<Hasher = RandomState> {
    kinds: Vec<TypeKind>,
    members: Vec<Member>,
    /// Finds the first `indexed` kinds.
    index: HashMap<TypeKind, Type, Hasher>,
    indexed: usize,
}

impl<Hasher: BuildHasher> TypeTable<Hasher> {
    #[inline]
    pub(crate) fn kind(&self, ty: Type) -> TypeKind {
        if let Some(declared) = ty.0.checked_sub(Type::FIRST_DECLARED) {
            return self.kinds.get(declared as usize).copied().unwrap_or(TypeKind::Void);
        }
        match ty.as_plain() {
            Some((base, 1)) => TypeKind::Scalar(base),
            Some((base, components)) => TypeKind::Vector(VectorType::new(base, components)),
            None => TypeKind::Void,
        }
    }

    /// One more than the largest handle's index.
    pub(crate) fn bound(&self) -> usize {
        Type::FIRST_DECLARED as usize + self.kinds.len()
    }

    pub(crate) fn reserve(&mut self, types: usize, members: usize) {
        self.kinds.reserve(types);
        self.members.reserve(members);
    }

    pub(crate) fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => Type::VOID,
            TypeKind::Scalar(base) => Type::scalar(base),
            TypeKind::Vector(vector) if vector.stride == 0 => Type::vector(vector.base, vector.components),
            _ => self.find(kind).unwrap_or_else(|| self.push(kind)),
        }
    }

    fn find(&mut self, kind: TypeKind) -> Option<Type> {
        if self.kinds.len() <= SEARCH_LIMIT {
            return self.kinds.iter().position(|known| *known == kind).map(Self::handle);
        }
        for (position, known) in self.kinds.iter().enumerate().skip(self.indexed) {
            self.index.entry(*known).or_insert(Self::handle(position));
        }
        self.indexed = self.kinds.len();
        self.index.get(&kind).copied()
    }

    fn handle(position: usize) -> Type {
        Type(Type::FIRST_DECLARED + position as u32)
    }

    fn push(&mut self, kind: TypeKind) -> Type {
        self.kinds.push(kind);
        Self::handle(self.kinds.len() - 1)
    }

    #[inline]
    pub(crate) fn add_struct(
        &mut self,
        name: Name,
        flags: StructFlags,
        members: impl IntoIterator<Item = Member>,
    ) -> Type {
        let first_member = self.members.len() as u32;
        self.members.extend(members);
        let member_count = self.members.len() as u32 - first_member;
        self.push(TypeKind::Struct(StructType { name, flags, first_member, member_count }))
    }

    #[inline]
    pub(crate) fn members(&self, ty: Type) -> &[Member] {
        let TypeKind::Struct(structure) = self.kind(ty) else { return &[] };
        &self.members[structure.first_member as usize..][..structure.member_count as usize]
    }
}
