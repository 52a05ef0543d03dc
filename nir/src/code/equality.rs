//! Hashing and comparing instructions, for value numbering.
//!
//! Each instruction has exactly one encoding, so comparing records compares op, flags, shape and operands at once.
//! The sources of both instructions must be up to date.

use super::record::{Class, INLINE_WORDS, Record};
use crate::{AluProperties, Body, Instr};

/// What [`Body::hash_instr`] gives.
#[derive(Clone, Copy)]
pub(crate) struct InstrHash {
    pub(crate) bits: u32,
    /// The index of one of its sources, if it has any. A table can use it to keep the entries of nearby code together.
    pub(crate) near: Option<u32>,
}

impl Body {
    /// Hashes an instruction, so that two for which [`are_equal`](Self::are_equal) holds get the same hash.
    #[inline(always)]
    pub(crate) fn hash_instr(&self, instr: Instr) -> InstrHash {
        let record = self.record(instr);
        let head = pair(record.shape.0, u32::from(record.op) << 8 | record.class as u32);
        let [first, second, third, fourth] = record.words;
        let (operands, near) = if record.is_pooled() {
            let (sources, attributes) = self.operands(instr);
            let add =
                |sum: u64, &word: &u32| (sum.rotate_left(29) ^ u64::from(word)).wrapping_mul(GOLDEN_RATIO);
            (attributes.iter().fold(sources.iter().fold(0, add), add), sources.last().copied())
        } else if record.class == Class::Alu && record.inline_source_count() > 1 {
            // Sums ignore the order of the first two operands. Beside the newer one, theirs also tells the older.
            let (swizzles, last) =
                if record.inline_source_count() == 2 { (third, 0) } else { (fourth, third) };
            let swizzles = swizzles.wrapping_mul(u32::from_le_bytes([1; 4])) & 0xff00_0000;
            (pair(first.wrapping_add(second) ^ swizzles, last), Some(first.max(second)))
        } else {
            let operands =
                pair(first, second) ^ pair(third, fourth).wrapping_mul(GOLDEN_RATIO).rotate_left(32);
            (operands, record.has_sources().then_some(first))
        };
        // One wide multiplication spreads each bit over all.
        let product = u128::from(operands ^ head.wrapping_mul(GOLDEN_RATIO)) * u128::from(GOLDEN_RATIO);
        InstrHash { bits: (product as u64 ^ (product >> 64) as u64) as u32, near }
    }

    /// Whether two instructions do the same to the same operands, perhaps with commutative ones swapped.
    #[inline]
    pub(crate) fn are_equal(&self, first: Instr, second: Instr) -> bool {
        let (a, b) = (self.record(first), self.record(second));
        if a.head() != b.head() || self.provisional.contains(first) != self.provisional.contains(second) {
            return false;
        }
        if a.is_pooled() || b.is_pooled() {
            return self.operands(first) == self.operands(second);
        }
        a.inline_source_count() == b.inline_source_count()
            && (a.words == b.words || canonical_words(a) == canonical_words(b))
    }
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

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
