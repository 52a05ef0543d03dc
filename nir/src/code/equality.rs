//! Hashing and comparing instructions, for value numbering.
//!
//! Each instruction has exactly one encoding, so comparing records compares op, flags, shape and operands at once.
//! The sources of both instructions must be up to date.

use std::hash::Hasher;

use super::record::{Class, INLINE_WORDS, Record};
use crate::{AluProperties, Body, Instr};

impl Body {
    /// Hashes an instruction, so that two for which [`are_equal`](Self::are_equal) holds get the same hash.
    #[inline]
    pub(crate) fn hash_instr(&self, instr: Instr, hasher: &mut impl Hasher) {
        let record = self.record(instr);
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        hasher.write_u64(pair(record.shape.0, u32::from(record.op) << 8 | record.class as u32));
        if record.is_pooled() {
            let (sources, attributes) = self.operands(instr);
            for &word in sources.iter().chain(attributes) {
                hasher.write_u32(word);
            }
        } else {
            let words = canonical_words(record);
            hasher.write_u64(pair(words[0], words[1]));
            hasher.write_u64(pair(words[2], words[3]));
        }
    }

    /// Whether two instructions do the same to the same operands, perhaps with commutative ones swapped.
    pub(crate) fn are_equal(&self, first: Instr, second: Instr) -> bool {
        let (a, b) = (self.record(first), self.record(second));
        if a.head() != b.head() || self.provisional.contains(first) != self.provisional.contains(second) {
            return false;
        }
        if a.is_pooled() || b.is_pooled() {
            return self.operands(first) == self.operands(second);
        }
        a.inline_source_count() == b.inline_source_count() && canonical_words(a) == canonical_words(b)
    }
}

/// The words of a record that is not pooled, with commutative operands in a fixed order.
#[inline]
fn canonical_words(record: &Record) -> [u32; INLINE_WORDS] {
    let mut words = record.words;
    let is_commutative =
        || record.class == Class::Alu && record.alu_op().properties().contains(AluProperties::COMMUTATIVE);
    if words[0] > words[1] && is_commutative() {
        words.swap(0, 1);
        let swizzles = &mut words[record.inline_source_count() % INLINE_WORDS];
        let [first, second, third, fourth] = swizzles.to_le_bytes();
        *swizzles = u32::from_le_bytes([second, first, third, fourth]);
    }
    words
}
