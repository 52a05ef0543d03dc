//! The encoding of an instruction: a record of 32 bytes.
//!
//! An instruction's operands are words: its sources first, then attributes whose meaning depends on its class. Up to
//! four words lie in the record itself. A record with more is *pooled*: they lie in a vector that the body owns.
//!
//! | class | op | sources | attributes |
//! |---|---|---|---|
//! | `Marker` | [`Marker`](crate::Marker) and [`Hint`](crate::Hint) | an if's condition | the construct's other markers |
//! | `Const` | | | the components, two words each at 64 bits |
//! | `Param` | | | the position |
//! | `Alu` | [`AluOp`] and flags | operands | swizzles: *narrow*, a byte each in one word, or *wide*, two words each |
//! | `Deref` | [`deref_op`] | parent, index | the variable, the member or the stride |
//! | `Intrinsic` | [`IntrinsicOp`](crate::IntrinsicOp) | operands | indices; then any flags, or a `resource_index`'s resource type unless implied |
//! | `Tex` | [`TexOp`](crate::TexOp) | operands | which sources are present; the image type |
//! | `Phi` | | values | their edges |
//! | `Call` | | arguments | the callee |
//! | `Jump` | [`Jump`](crate::Jump) | | |

use crate::{AluFlags, AluOp, DerefKind, Shape, Value, VariableId};

/// The kind of an instruction without its operands, like NIR's `nir_instr_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Marker,
    Jump,
    Const,
    Undef,
    Param,
    Alu,
    Deref,
    Intrinsic,
    Tex,
    Phi,
    Call,
    /// Out of the list. It keeps its `next` link, so that a walk can go on from it.
    Removed,
    /// Out of the list too, and its uses stand for another value. See [`rewrite`](super::rewrite).
    Replaced,
}

/// The ops of [`Class::Deref`].
pub(super) mod deref_op {
    pub(crate) const VAR: u16 = 0;
    pub(crate) const ARRAY: u16 = 1;
    pub(crate) const STRUCT: u16 = 2;
    pub(crate) const PTR_AS_ARRAY: u16 = 3;
    pub(crate) const CAST: u16 = 4;
    pub(crate) const SELECT: u16 = 5;
}

/// The words that fit in a record. More go to the body's pool.
pub(super) const INLINE_WORDS: usize = 4;

/// The `counts` of a record whose words are `[pool offset, sources, all words, _]`.
const POOLED: u8 = u8::MAX;

/// The `counts` of a record that holds `total` words, of which the first are `sources` sources.
#[inline]
const fn counts(sources: usize, total: usize) -> u8 {
    (total << 4 | sources) as u8
}

/// The part of `counts` that holds the number of sources.
const SOURCE_COUNT_MASK: u8 = 0x0f;

/// The operands of an ALU record with narrow swizzles. Only the first `count` sources mean anything.
#[derive(Clone, Copy)]
pub(super) struct NarrowOperands {
    pub(super) sources: [u32; 4],
    pub(super) count: usize,
    /// A byte for each source.
    pub(super) swizzles: u32,
}

/// What a record says besides its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Head {
    pub(super) class: Class,
    /// The op. An ALU op is below 256 and has its flags in the high byte, where a marker has its hint.
    pub(super) op: u16,
    pub(super) shape: Shape,
}

impl Head {
    #[inline]
    pub(super) const fn new(class: Class, op: u16, shape: Shape) -> Self {
        Self { class, op, shape }
    }

    #[inline]
    pub(super) const fn alu(op: AluOp, flags: AluFlags, shape: Shape) -> Self {
        Self::new(Class::Alu, op.0 as u16 | (flags.0 as u16) << 8, shape)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Record {
    pub(super) class: Class,
    /// The number of sources in the low four bits and of all words in the high four, or [`POOLED`].
    counts: u8,
    pub(super) op: u16,
    pub(super) shape: Shape,
    pub(super) prev: u32,
    pub(super) next: u32,
    pub(super) words: [u32; INLINE_WORDS],
}

const _: () = assert!(size_of::<Record>() == 32);

impl Record {
    /// An unlinked record. Its operands go to `pool` if they do not fit.
    #[inline(always)]
    pub(super) fn new(head: Head, sources: &[u32], attributes: &[u32], pool: &mut Vec<u32>) -> Self {
        let total = sources.len() + attributes.len();
        if total > INLINE_WORDS {
            let start = pool.len();
            match (sources, attributes) {
                // Most pooled records are a `vec4`, which is too short to pay for two calls of `memcpy`.
                (&[x, y, z, w], &[swizzles]) => pool.extend_from_slice(&[x, y, z, w, swizzles]),
                _ => {
                    pool.extend_from_slice(sources);
                    pool.extend_from_slice(attributes);
                }
            }
            return Self::pooled(head, start, sources.len(), total);
        }
        let word = |at: usize| *sources.get(at).or_else(|| attributes.get(at - sources.len())).unwrap_or(&0);
        Self::inline(head, [word(0), word(1), word(2), word(3)], sources.len(), total)
    }

    /// An unlinked record with the first `total` of `words`. The rest must be 0.
    #[inline]
    pub(super) const fn inline(head: Head, words: [u32; INLINE_WORDS], sources: usize, total: usize) -> Self {
        let Head { class, op, shape } = head;
        Self { class, counts: counts(sources, total), op, shape, prev: 0, next: 0, words }
    }

    /// An unlinked record whose operands are in the pool already.
    #[inline]
    pub(super) const fn pooled(head: Head, start: usize, sources: usize, total: usize) -> Self {
        let words = [start as u32, sources as u32, total as u32, 0];
        Self { counts: POOLED, ..Self::inline(head, words, 0, 0) }
    }

    #[inline]
    pub(super) const fn head(&self) -> Head {
        Head::new(self.class, self.op, self.shape)
    }

    /// An unlinked record with the same operands.
    #[inline]
    pub(super) const fn with_head(&self, head: Head) -> Self {
        let [first, second, third, fourth] = self.words;
        Self { counts: self.counts, ..Self::inline(head, [first, second, third, fourth], 0, 0) }
    }

    /// The head and the numbers of operands, as one word. It takes one load, because they are the first eight bytes.
    #[inline(always)]
    pub(super) fn form(&self) -> u64 {
        self.class as u64
            | u64::from(self.counts) << 8
            | u64::from(self.op) << 16
            | u64::from(self.shape.0) << 32
    }

    #[inline]
    pub(super) const fn is_pooled(&self) -> bool {
        self.counts == POOLED
    }

    /// The number of sources of a record that is not pooled.
    #[inline]
    pub(super) fn inline_source_count(&self) -> usize {
        usize::from(self.counts & SOURCE_COUNT_MASK).min(INLINE_WORDS)
    }

    /// Whether it may have sources.
    #[inline]
    pub(super) const fn has_sources(&self) -> bool {
        self.counts & SOURCE_COUNT_MASK != 0
    }

    /// The number of sources, if there are at most three and they are not pooled.
    #[inline]
    pub(super) fn short_source_count(&self) -> Option<u8> {
        Some(self.counts & SOURCE_COUNT_MASK).filter(|&count| count <= 3)
    }

    /// Whether it is an ALU record with exactly this many sources, at most three, and narrow swizzles.
    #[inline]
    pub(super) fn is_alu_of(&self, sources: usize) -> bool {
        u16::from_le_bytes([self.class as u8, self.counts])
            == u16::from_le_bytes([Class::Alu as u8, counts(sources, sources + 1)])
    }

    /// The op of an ALU record.
    #[inline]
    pub(super) const fn alu_op(&self) -> AluOp {
        AluOp(self.op as u8)
    }

    /// The flags of an ALU record.
    #[inline]
    pub(super) const fn alu_flags(&self) -> AluFlags {
        AluFlags((self.op >> 8) as u8)
    }

    /// Decodes a deref record. `value` turns a stored source into a value.
    #[inline]
    pub(super) fn deref_kind(&self, value: impl Fn(u32) -> Value) -> DerefKind {
        let [first, second, third, _] = self.words;
        match self.op {
            deref_op::VAR => DerefKind::Var(VariableId(first)),
            deref_op::ARRAY => DerefKind::Array(value(first), value(second)),
            deref_op::STRUCT => DerefKind::Struct(value(first), second),
            deref_op::PTR_AS_ARRAY => DerefKind::PtrAsArray(value(first), value(second), third),
            deref_op::CAST => DerefKind::Cast(value(first)),
            _ => DerefKind::Select(value(first), value(second), value(third)),
        }
    }

    /// The operands of an ALU record, unless its swizzles are wide.
    #[inline]
    pub(super) fn narrow_operands(&self, pool: &[u32]) -> Option<NarrowOperands> {
        const UNARY: u8 = counts(1, 2);
        const BINARY: u8 = counts(2, 3);
        const TERNARY: u8 = counts(3, 4);
        let (sources, count, swizzles) = match (self.counts, self.words) {
            (UNARY, words) => (words, 1, words[1]),
            (BINARY, words) => (words, 2, words[2]),
            (TERNARY, words) => (words, 3, words[3]),
            (POOLED, [start, 4, 5, _]) => {
                let &[x, y, z, w, swizzles] = pool.get(start as usize..)?.first_chunk()?;
                ([x, y, z, w], 4, swizzles)
            }
            _ => return None,
        };
        Some(NarrowOperands { sources, count, swizzles })
    }

    /// One source of an ALU record that holds all its operands, with its narrow swizzle in the low byte of a word.
    #[inline]
    pub(super) fn short_operand(&self, index: usize) -> Option<(u32, u32)> {
        let count = usize::from(self.counts) % INLINE_WORDS;
        (self.counts == counts(count, count + 1) && index < count)
            .then(|| (self.words[index], self.words[count] >> (8 * index)))
    }

    /// Stores what [`narrow_operands`](Self::narrow_operands) gave, with other sources and swizzles.
    #[inline(always)]
    pub(super) fn set_narrow_operands(&mut self, pool: &mut [u32], operands: NarrowOperands) {
        let NarrowOperands { sources: sources @ [x, y, z, w], count, swizzles } = operands;
        if count < INLINE_WORDS {
            (self.words, self.words[count]) = (sources, swizzles);
        } else {
            let words = [x, y, z, w, swizzles];
            pool[self.words[0] as usize..][..words.len()].copy_from_slice(&words);
        }
    }

    #[inline]
    pub(super) const fn is_live(&self) -> bool {
        !matches!(self.class, Class::Removed | Class::Replaced)
    }

    /// The sources, as they are stored, and the attributes.
    #[inline]
    pub(super) fn operands<'a>(&'a self, pool: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        if self.is_pooled() {
            let (start, sources, total) =
                (self.words[0] as usize, self.words[1] as usize, self.words[2] as usize);
            pool[start..start + total].split_at(sources)
        } else {
            self.words[..usize::from(self.counts >> 4)].split_at(usize::from(self.counts & SOURCE_COUNT_MASK))
        }
    }

    #[inline]
    pub(super) fn operands_mut<'a>(&'a mut self, pool: &'a mut [u32]) -> (&'a mut [u32], &'a mut [u32]) {
        if self.is_pooled() {
            let (start, sources, total) =
                (self.words[0] as usize, self.words[1] as usize, self.words[2] as usize);
            pool[start..start + total].split_at_mut(sources)
        } else {
            self.words[..usize::from(self.counts >> 4)]
                .split_at_mut(usize::from(self.counts & SOURCE_COUNT_MASK))
        }
    }

    /// Takes a record out of its list, and makes it a removed one, or one that is replaced by `target`.
    #[inline]
    pub(super) fn take_out(records: &mut [Self], at: usize, class: Class, target: u32) {
        let record = &mut records[at];
        (record.class, record.counts, record.words[0]) = (class, 0, target);
        let (prev, next) = (record.prev, record.next);
        records[prev as usize].next = next;
        records[next as usize].prev = prev;
    }
}
