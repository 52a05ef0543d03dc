//! Hashing and comparing instructions, for value numbering.
//!
//! Each instruction has exactly one encoding, so comparing records compares op, flags, shape and operands at once.
//! The sources of both instructions must be up to date.

use super::record::{Class, INLINE_WORDS, Record};
use crate::hash::mix;
use crate::{AluProperties, Body, Instr};

impl Body {
    /// Hashes an instruction, so that two for which [`are_equal`](Self::are_equal) holds get the same hash.
    #[inline(always)]
    pub(crate) fn hash_instr(&self, instr: Instr) -> u64 {
        let record = self.record(instr);
        let [first, second, third, fourth] = record.words;
        // Sums ignore the order of the first two operands. Beside the newer one, theirs also tells the older.
        let unordered = |swizzles: u32| {
            let swizzles = swizzles.wrapping_mul(u32::from_le_bytes([1; 4])) & 0xff00_0000;
            pair(first.wrapping_add(second), first.max(second) ^ swizzles)
        };
        if record.is_alu_of(2) {
            mix(record.form(), unordered(third))
        } else if record.is_alu_of(3) {
            mix(mix(record.form(), third.into()), unordered(fourth))
        } else if record.is_pooled() {
            self.hash_pooled(instr)
        } else {
            mix(mix(record.form(), pair(third, fourth)), pair(first, second))
        }
    }

    #[inline(never)]
    fn hash_pooled(&self, instr: Instr) -> u64 {
        let (sources, attributes) = self.operands(instr);
        let add = |sum: u64, &word: &u32| mix(sum, word.into());
        attributes.iter().fold(sources.iter().fold(self.record(instr).form(), add), add)
    }

    /// Whether two instructions do the same to the same operands, perhaps with commutative ones swapped.
    #[inline(always)]
    pub(crate) fn are_equal(&self, first: Instr, second: Instr) -> bool {
        let (a, b) = (self.record(first), self.record(second));
        if a.form() != b.form() {
            false
        } else if a.words == b.words && self.provisional.is_empty() {
            true
        } else {
            (a.words == b.words || a.is_pooled() || a.words[0] == b.words[1])
                && self.have_equal_operands(first, second)
        }
    }

    /// The rest of [`are_equal`](Self::are_equal), which few unequal instructions get to.
    #[inline(never)]
    fn have_equal_operands(&self, first: Instr, second: Instr) -> bool {
        let (a, b) = (self.record(first), self.record(second));
        let are_equal = match a.is_pooled() {
            true => self.operands(first) == self.operands(second),
            false => a.words == b.words || canonical_words(a) == canonical_words(b),
        };
        are_equal && self.provisional.contains(first) == self.provisional.contains(second)
    }
}

#[inline]
fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The words of a record that is not pooled, with the newer of two commutative operands first.
#[inline]
fn canonical_words(record: &Record) -> [u32; INLINE_WORDS] {
    let [first, second, third, fourth] = record.words;
    if record.class != Class::Alu || !record.alu_op().properties().contains(AluProperties::COMMUTATIVE) {
        return record.words;
    }
    // The swizzles follow two or three sources, with a byte for each.
    let is_binary = record.inline_source_count() == 2;
    let swizzles = if is_binary { third } else { fourth };
    let [a, b] = [pair(swizzles & 0xff, first), pair(swizzles >> 8 & 0xff, second)];
    let (newer, older) = (a.max(b), a.min(b));
    let (first, second) = ((newer >> 32) as u32, (older >> 32) as u32);
    let swizzles = swizzles & !0xffff | newer as u32 | (older as u32) << 8;
    if is_binary { [first, second, swizzles, fourth] } else { [first, second, third, swizzles] }
}
