//! Doing a narrow or unaligned access by the aligned words that hold its bytes.
//!
//! The *skew* is the distance from the start of the first word to the access. If the alignment does not give it, the
//! shader computes it, and the access may or may not reach one more word. That word's offset is taken from the last
//! byte, so that no word is touched which holds none of the bytes.

use super::bytes::Bytes;
use super::pieces::Span;
use super::{Offset, Overflow};
use crate::analysis::Alignment;
use crate::index::{self, Index};
use crate::{Access, AtomicOp, Builder, IntrinsicOp, Mode, Scope, Shape, Value};

pub(super) const WORD: u32 = 4;

/// The aligned words around an access.
pub(super) struct Words<'a> {
    access: Span<'a>,
    /// The words that hold some of its bytes, whatever the skew.
    certain: Span<'a>,
    /// The word of the last byte, if that may be one more.
    extra: Option<Span<'a>>,
    /// The least and the greatest skew.
    skew: (u32, u32),
    /// The skew in bits, where it is computed.
    shift: Option<Value>,
}

impl<'a> Words<'a> {
    pub(super) fn around(b: &mut Builder<'_>, mut access: Span<'a>) -> Self {
        access.access.flags = (access.access.flags | Access::WIDENED) - Access::NON_READABLE;
        let least = access.alignment.offset() % WORD;
        let skew = (least, least + WORD.saturating_sub(access.alignment.multiple()));
        let [size, greatest_size] = [skew.0, skew.1].map(|skew| (skew + access.size).next_multiple_of(WORD));
        if skew.0 == skew.1 {
            return Self {
                access,
                certain: access.part(-i64::from(least), size),
                extra: None,
                skew,
                shift: None,
            };
        }
        let offset = access.offset.build(b);
        let certain = Span { size, ..word_of(b, access, offset) };
        let extra = (greatest_size > size).then(|| {
            let last_byte = access.offset.plus(i64::from(access.size) - 1).build(b);
            word_of(b, access, last_byte)
        });
        let low = b.u2u(offset, 32);
        let bytes = b.iand_imm(low, u64::from(WORD - 1));
        Self { access, certain, extra, skew, shift: Some(b.ishl_imm(bytes, 3)) }
    }

    pub(super) fn load(&self, b: &mut Builder<'_>, shape: Shape) -> Value {
        let spans = [Some(self.certain), self.extra].into_iter().flatten();
        let loaded: Vec<Value> =
            spans.flat_map(|span| span.load(b, &span.pieces().unwrap_or_default())).collect();
        let words = Bytes::of(b, loaded);
        let Some(shift) = self.shift else { return words.value(b, self.skew.0, shape) };
        let shifted = (0..self.access.size).step_by(WORD as usize).map(|start| {
            let own = words.word(b, start, WORD);
            let own = b.ushr(own, shift);
            if start + WORD >= self.size() {
                return own;
            }
            let next = words.word(b, start + WORD, WORD);
            let next = shift_the_rest(b, next, shift, Builder::ishl);
            b.ior(own, next)
        });
        let shifted: Vec<Value> = shifted.collect();
        Bytes::of(b, shifted).value(b, 0, shape)
    }

    pub(super) fn store(&self, b: &mut Builder<'_>, data: Value) {
        let (data, size) = (Bytes::of(b, [data]), self.access.size);
        let ones = b.imm(0xff, 8);
        let mask = Bytes::of(b, (0..size).map(|_| ones));
        // The words from `first` to `last` are written whole.
        let first = self.skew.1.next_multiple_of(WORD);
        let last = first.max((self.skew.0 + size) / WORD * WORD);
        let starts = |range: std::ops::Range<u32>| range.step_by(WORD as usize);
        let whole: Vec<Value> = starts(first..last).map(|start| self.placed(b, &data, start)).collect();
        let span = self.certain.part(first.into(), last - first);
        span.store(b, &span.pieces().unwrap_or_default(), &Bytes::of(b, whole), 0);
        for start in starts(0..first).chain(starts(last..self.size())) {
            let extra = self.extra.filter(|_| start == self.certain.size);
            let (bits, mask) = (self.placed(b, &data, start), self.placed(b, &mask, start));
            store_masked(b, extra.unwrap_or(self.certain.part(start.into(), WORD)), bits, mask);
        }
    }

    /// The bytes of all the words.
    fn size(&self) -> u32 {
        self.certain.size + self.extra.map_or(0, |extra| extra.size)
    }

    /// The word at `start` of memory that holds only `data`, after the skew, and zeros.
    fn placed(&self, b: &mut Builder<'_>, data: &Bytes, start: u32) -> Value {
        let Some(shift) = self.shift else {
            let before = self.skew.0.saturating_sub(start);
            let bits = data.word(b, start + before - self.skew.0, WORD - before);
            return b.ishl_imm(bits, u64::from(8 * before));
        };
        let own = data.word(b, start, WORD);
        let own = b.ishl(own, shift);
        let Some(previous) = start.checked_sub(WORD) else { return own };
        let previous = data.word(b, previous, WORD);
        let previous = shift_the_rest(b, previous, shift, Builder::ushr);
        b.ior(own, previous)
    }
}

/// The span of the aligned word that holds the byte at an offset.
fn word_of<'a>(b: &mut Builder<'_>, access: Span<'a>, offset: Value) -> Span<'a> {
    let aligned = b.iand_imm(offset, !u64::from(WORD - 1));
    let overflow = if access.access.is_bounded() { Overflow::Saturates } else { Overflow::Wraps };
    let offset = Offset::whole(b, aligned, overflow);
    Span { offset, alignment: Alignment::multiple_of(WORD), size: WORD, ..access }
}

/// Shifts by `32 - shift` bits. That takes two steps, because a shift by 32 is undefined.
fn shift_the_rest<'b>(
    b: &mut Builder<'b>,
    word: Value,
    shift: Value,
    op: fn(&mut Builder<'b>, Value, Value) -> Value,
) -> Value {
    let (byte, three_bytes) = (b.imm_u32(8), b.imm_u32(24));
    let (word, rest) = (op(b, word, byte), b.isub(three_bytes, shift));
    op(b, word, rest)
}

/// Writes the bits of a word that `mask` selects. `bits` has no others.
///
/// Other invocations may write the rest of the word meanwhile, so this takes two atomics, except in memory that has
/// none because it is the invocation's own. The first clears only the bits that must be clear. So where several
/// invocations store one value, as they often do in a flag, none of them ever reads another.
fn store_masked(b: &mut Builder<'_>, word: Span<'_>, bits: Value, mask: Value) {
    let others = b.inot(mask);
    if word.op(IntrinsicOp::DEREF_ATOMIC).is_none() {
        let Some(old) = word.build(b, IntrinsicOp::LOAD_DEREF, Shape::WORD, None, &[]) else { return };
        let kept = b.iand(old, others);
        let new = b.ior(kept, bits);
        word.build(b, IntrinsicOp::STORE_DEREF, Shape::NONE, Some(new), &[]);
        return;
    }
    let scope = match word.access.mode {
        Mode::Ssbo | Mode::Global if word.access.flags.contains(Access::DEVICE_COHERENT) => Scope::Device,
        Mode::Ssbo | Mode::Global => Scope::QueueFamily,
        _ => Scope::Workgroup,
    };
    for (op, operand) in [(AtomicOp::Iand, b.ior(others, bits)), (AtomicOp::Ior, bits)] {
        let indices = [index::AtomicOp::to_word(op), index::MemoryScope::to_word(scope)];
        word.build(b, IntrinsicOp::DEREF_ATOMIC, Shape::WORD, Some(operand), &indices);
    }
}
