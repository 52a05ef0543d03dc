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
    let [first, second, third, fourth] = record.words;
    if record.class != Class::Alu
        || first <= second
        || !record.alu_op().properties().contains(AluProperties::COMMUTATIVE)
    {
        return record.words;
    }
    // The swizzles follow two or three sources, with a byte for each.
    let swapped = |swizzles: u32| swizzles & !0xffff | u32::from((swizzles as u16).swap_bytes());
    match record.inline_source_count() {
        2 => [second, first, swapped(third), fourth],
        _ => [second, first, third, swapped(fourth)],
    }
}
