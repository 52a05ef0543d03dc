//! Storage and interning of types.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::mem;

use super::{Member, Name, StructFlags, StructType, Type, TypeKind, VectorType};

/// Up to this many types, a search is cheaper than a hash table, and most shaders have no more.
const SEARCH_LIMIT: usize = 48;

/// What an index into a type chooses among. A type without parts has no members.
#[derive(Clone, Copy, Debug)]
pub enum Parts<'a> {
    /// The members of a struct.
    Members(&'a [Member]),
    /// The type of every element, column or component.
    Elements(Type),
}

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
        if let Some(declared) = ty.declared_index() {
            return self.kinds.get(declared).copied().unwrap_or(TypeKind::Void);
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

    #[inline]
    pub(crate) fn with_capacity(types: usize, members: usize) -> Self
    where
        Hasher: Default,
    {
        Self {
            kinds: Vec::with_capacity(types),
            members: Vec::with_capacity(members),
            index: HashMap::default(),
            indexed: 0,
        }
    }

    #[inline]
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
            let variant = mem::discriminant(&kind);
            return self
                .kinds
                .iter()
                .position(|known| mem::discriminant(known) == variant && *known == kind)
                .map(Self::handle);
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

    /// The members of all structs.
    pub(crate) fn all_members(&self) -> &[Member] {
        &self.members
    }

    #[inline]
    fn declared(&self, ty: Type) -> Option<&TypeKind> {
        self.kinds.get(ty.declared_index()?)
    }

    #[inline]
    pub(crate) fn parts(&self, ty: Type) -> Parts<'_> {
        match self.declared(ty) {
            Some(TypeKind::Struct(structure)) => Parts::Members(self.members_of(structure)),
            Some(TypeKind::Array(array)) => Parts::Elements(array.element),
            _ => self.element(ty).map_or(Parts::Members(&[]), Parts::Elements),
        }
    }

    #[inline]
    fn members_of(&self, structure: &StructType) -> &[Member] {
        &self.members[structure.first_member as usize..][..structure.member_count as usize]
    }

    #[inline]
    pub(crate) fn element(&self, ty: Type) -> Option<Type> {
        match self.declared(ty) {
            Some(TypeKind::Struct(_)) => None,
            Some(TypeKind::Array(array)) => Some(array.element),
            Some(other) => other.element(),
            None => {
                ty.as_plain().filter(|&(_, components)| components > 1).map(|(base, _)| Type::scalar(base))
            }
        }
    }

    #[inline]
    pub(crate) fn members(&self, ty: Type) -> &[Member] {
        let Some(TypeKind::Struct(structure)) = self.declared(ty) else { return &[] };
        self.members_of(structure)
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasherDefault, Hasher};

    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::{BaseType, DepthHint, ImageAccess, ImageDim, ImageFormat, ImageType, Shader, Stage};

    #[derive(Default)]
    struct Colliding;

    impl Hasher for Colliding {
        fn write(&mut self, _: &[u8]) {}

        fn finish(&self) -> u64 {
            0
        }
    }

    fn optional<T>(all: impl Iterator<Item = T>) -> impl Iterator<Item = Option<T>> {
        all.map(Some).chain([None])
    }

    /// Every image that differs from this one in at most one property.
    fn neighbours(image: ImageType) -> Vec<ImageType> {
        let mut all = vec![image.with_arrayed(!image.arrayed), image.with_multisampled(!image.multisampled)];
        all.extend(ImageDim::all().map(|dim| image.with_dim(dim)));
        all.extend(optional(BaseType::all()).map(|texel| image.with_texel(texel)));
        all.extend(DepthHint::all().map(|depth| image.with_depth(depth)));
        all.extend(ImageFormat::all().map(|format| image.with_format(format)));
        all.extend(optional(ImageAccess::all()).map(|access| image.with_access(access)));
        all
    }

    fn any_image() -> impl Strategy<Value = ImageType> {
        fn one_of<T: Clone + std::fmt::Debug + 'static>(
            all: impl Iterator<Item = T>,
        ) -> impl Strategy<Value = T> {
            select(all.collect::<Vec<_>>())
        }
        let geometry = (one_of(ImageDim::all()), any::<bool>(), any::<bool>());
        let texels =
            (one_of(optional(BaseType::all())), one_of(DepthHint::all()), one_of(ImageFormat::all()));
        (geometry, texels, one_of(optional(ImageAccess::all()))).prop_map(
            |((dim, arrayed, multisampled), (texel, depth, format), access)| ImageType {
                dim,
                texel,
                arrayed,
                multisampled,
                depth,
                format,
                access,
            },
        )
    }

    fn handle_kinds(image: ImageType) -> Vec<TypeKind> {
        let kinds =
            |image| [TypeKind::Texture(image), TypeKind::Image(image), TypeKind::CombinedSampler(image)];
        neighbours(image).into_iter().flat_map(kinds).chain([TypeKind::Sampler]).collect()
    }

    /// Asserts that two kinds get the same key exactly if they are equal.
    fn assert_one_to_one<Key: PartialEq>(kinds: &[TypeKind], key: impl FnMut(&TypeKind) -> Key) {
        let keys: Vec<Key> = kinds.iter().chain(kinds).map(key).collect();
        for (a, first) in kinds.iter().zip(&keys) {
            for (b, second) in kinds.iter().zip(&keys[kinds.len()..]) {
                assert_eq!(a == b, first == second, "{a:?} and {b:?}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn interning_merges_only_equal_types(kinds in any_image().prop_map(handle_kinds).prop_shuffle()) {
            assert!(kinds.len() > 2 * SEARCH_LIMIT, "both the search and the hash table are used");
            let (mut table, mut colliding) = (<TypeTable>::default(), TypeTable::<BuildHasherDefault<Colliding>>::default());
            assert_one_to_one(&kinds, |&kind| table.intern(kind));
            assert_one_to_one(&kinds, |&kind| colliding.intern(kind));
        }

        #[test]
        fn distinct_types_print_differently(image in any_image()) {
            let mut shader = Shader::new(Stage::Fragment);
            assert_one_to_one(&handle_kinds(image), |&kind| {
                let ty = shader.add_type(kind);
                shader.display_type(ty).to_string()
            });
        }
    }
}
