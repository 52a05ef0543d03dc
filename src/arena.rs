//! Vectors in the translation's arena.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

/// A vector that is never dropped, since the arena is freed as a whole. Its elements must have no destructor.
///
/// A struct of such vectors needs no clean-up if a later allocation panics, so the compiler builds it in place. Copying
/// and dropping the translator's tables would add 1% to translating a small shader.
pub(crate) struct ArenaVec<'a, T>(ManuallyDrop<BumpVec<'a, T>>);

impl<'a, T> ArenaVec<'a, T> {
    fn new(vector: BumpVec<'a, T>) -> Self {
        const { assert!(!std::mem::needs_drop::<T>()) };
        Self(ManuallyDrop::new(vector))
    }

    pub(crate) fn new_in(arena: &'a Bump) -> Self {
        Self::new(BumpVec::new_in(arena))
    }

    #[inline]
    pub(crate) fn with_capacity_in(capacity: usize, arena: &'a Bump) -> Self {
        Self::new(BumpVec::with_capacity_in(capacity, arena))
    }

    pub(crate) fn into_slice(self) -> &'a [T] {
        ManuallyDrop::into_inner(self.0).into_bump_slice()
    }
}

impl<'a, T> Deref for ArenaVec<'a, T> {
    type Target = BumpVec<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for ArenaVec<'_, T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
