//! A hash table for keys that are made of handles and small integers.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// Much cheaper than the default for short keys. Nothing may depend on its order.
pub(crate) type WordMap<Key, Value> = HashMap<Key, Value, BuildHasherDefault<WordHasher>>;

pub(crate) type WordSet<Key> = HashSet<Key, BuildHasherDefault<WordHasher>>;

/// Mixes each word in with one wide multiplication.
#[derive(Clone, Copy, Default)]
pub(crate) struct WordHasher(u64);

impl Hasher for WordHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}

/// Adds a word to a hash. One wide multiplication spreads each bit over all.
#[inline]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(hash ^ word ^ GOLDEN_RATIO >> 1) * u128::from(GOLDEN_RATIO);
    product as u64 ^ (product >> 64) as u64
}
