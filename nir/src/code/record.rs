//! The 32 bytes that hold an instruction.
//!
//! An instruction's operands are words: its sources first, then attributes that its class gives meaning to.
//!
//! | class | op | sources | attributes |
//! |---|---|---|---|
//! | `Marker` | [`Marker`](crate::Marker) | an if's condition | the construct's other markers |
//! | `Const` | | | the components, two words each at 64 bits |
//! | `Param` | | | the position |
//! | `Alu` | [`AluOp`](crate::AluOp) | operands | swizzles: a byte each in one word, or two words each |
//! | `Deref` | [`deref_op`] | parent, index | the variable, the member or the stride |
//! | `Intrinsic` | [`IntrinsicOp`](crate::IntrinsicOp) | operands | indices; then any flags, or a `resource_index`'s resource type unless implied |
//! | `Tex` | [`TexOp`](crate::TexOp) | operands | which sources are present; the image type |
//! | `Phi` | | values | their edges |
//! | `Call` | | arguments | the callee |
//! | `Jump` | [`Jump`](crate::Jump) | | |

use crate::Shape;

/// The kind of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Class {
    Marker,
    Const,
    Undef,
    Param,
    Alu,
    Deref,
    Intrinsic,
    Tex,
    Phi,
    Call,
    Jump,
    /// Out of the list. It keeps its `next` link, so that a walk can go on from it.
    Removed,
    /// Removed, and its uses mean the value in its first word.
    Forward,
}

/// The ops of [`Class::Deref`].
pub(crate) mod deref_op {
    pub(crate) const VAR: u16 = 0;
    pub(crate) const ARRAY: u16 = 1;
    pub(crate) const STRUCT: u16 = 2;
    pub(crate) const PTR_AS_ARRAY: u16 = 3;
    pub(crate) const CAST: u16 = 4;
    pub(crate) const SELECT: u16 = 5;
}

/// The words that fit in a record. More go to the body's pool.
pub(crate) const INLINE_WORDS: usize = 4;

/// The `counts` of a record whose words are `[pool offset, sources, all words, _]`.
const POOLED: u8 = u8::MAX;

/// What a record says besides its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    pub(crate) class: Class,
    /// The op. An ALU op is below 256 and has its flags in the high byte.
    pub(crate) op: u16,
    pub(crate) shape: Shape,
}

impl Head {
    #[inline]
    pub(crate) const fn new(class: Class, op: u16, shape: Shape) -> Self {
        Self { class, op, shape }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub(crate) class: Class,
    /// The number of sources in the low four bits and of all words in the high four, or [`POOLED`].
    counts: u8,
    pub(crate) op: u16,
    pub(crate) shape: Shape,
    pub(crate) prev: u32,
    pub(crate) next: u32,
    pub(crate) words: [u32; INLINE_WORDS],
}

const _: () = assert!(size_of::<Record>() == 32);

impl Record {
    /// An unlinked record. Its operands go to `pool` if they do not fit.
    #[inline(always)]
    pub(crate) fn new(head: Head, sources: &[u32], attributes: &[u32], pool: &mut Vec<u32>) -> Self {
        let total = sources.len() + attributes.len();
        if total > INLINE_WORDS {
            let start = pool.len();
            match (sources, attributes) {
                // A vector of four is most of what does not fit, and too short to pay for two calls of `memcpy`.
                (&[x, y, z, w], &[swizzles]) => pool.extend([x, y, z, w, swizzles]),
                _ => [sources, attributes].iter().for_each(|words| pool.extend_from_slice(words)),
            }
            return Self::pooled(head, start, sources.len(), total);
        }
        let word = |at: usize| *sources.get(at).or_else(|| attributes.get(at - sources.len())).unwrap_or(&0);
        Self::inline(head, [word(0), word(1), word(2), word(3)], sources.len(), total)
    }

    /// An unlinked record with the first `total` of `words`. The rest must be 0.
    #[inline(always)]
    pub(crate) const fn inline(head: Head, words: [u32; INLINE_WORDS], sources: usize, total: usize) -> Self {
        let Head { class, op, shape } = head;
        Self { class, counts: (total << 4 | sources) as u8, op, shape, prev: 0, next: 0, words }
    }

    /// An unlinked record whose operands are in the pool already.
    #[inline(always)]
    pub(crate) const fn pooled(head: Head, start: usize, sources: usize, total: usize) -> Self {
        let words = [start as u32, sources as u32, total as u32, 0];
        Self { counts: POOLED, ..Self::inline(head, words, 0, 0) }
    }

    #[inline(always)]
    pub(crate) const fn head(&self) -> Head {
        Head::new(self.class, self.op, self.shape)
    }

    #[inline(always)]
    pub(crate) const fn is_pooled(&self) -> bool {
        self.counts == POOLED
    }

    /// The number of sources of a record that is not pooled.
    #[inline(always)]
    pub(crate) fn inline_source_count(&self) -> usize {
        usize::from(self.counts & 15).min(INLINE_WORDS)
    }

    /// Whether it may have sources.
    #[inline(always)]
    pub(crate) const fn has_sources(&self) -> bool {
        self.counts & 15 != 0
    }

    /// The sources and the swizzles of an ALU record that has a byte for each. Unused sources mean nothing.
    #[inline(always)]
    pub(crate) fn narrow_operands(&self, pool: &[u32]) -> Option<([u32; 4], usize, u32)> {
        let [x, y, z, w] = self.words;
        match self.counts {
            0x21 => Some((self.words, 1, y)),
            0x32 => Some((self.words, 2, z)),
            0x43 => Some((self.words, 3, w)),
            POOLED if (y, z) == (4, 5) => {
                let &[a, b, c, d, bytes] = pool.get(x as usize..)?.first_chunk()?;
                Some(([a, b, c, d], 4, bytes))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) const fn is_live(&self) -> bool {
        !matches!(self.class, Class::Removed | Class::Forward)
    }

    /// The sources, which may name forwarded values, and the attributes.
    #[inline(always)]
    pub(crate) fn operands<'a>(&'a self, pool: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        if self.is_pooled() {
            let (start, sources, total) =
                (self.words[0] as usize, self.words[1] as usize, self.words[2] as usize);
            pool[start..start + total].split_at(sources)
        } else {
            self.words[..usize::from(self.counts >> 4)].split_at(usize::from(self.counts & 15))
        }
    }

    #[inline(always)]
    pub(crate) fn operands_mut<'a>(&'a mut self, pool: &'a mut [u32]) -> (&'a mut [u32], &'a mut [u32]) {
        if self.is_pooled() {
            let (start, sources, total) =
                (self.words[0] as usize, self.words[1] as usize, self.words[2] as usize);
            pool[start..start + total].split_at_mut(sources)
        } else {
            self.words[..usize::from(self.counts >> 4)].split_at_mut(usize::from(self.counts & 15))
        }
    }

    /// Whether a source, which may name a forwarded value, passes a test. It is faster than a loop over them.
    #[inline(always)]
    pub(crate) fn any_source(&self, pool: &[u32], mut test: impl FnMut(u32) -> bool) -> bool {
        let count = self.counts & 15;
        if count > 3 {
            return self.operands(pool).0.iter().any(|&source| test(source));
        }
        count > 0
            && (test(self.words[0]) || count > 1 && (test(self.words[1]) || count > 2 && test(self.words[2])))
    }

    /// Visits the sources, which may name forwarded values.
    #[inline(always)]
    pub(crate) fn for_each_source(&self, pool: &[u32], mut visit: impl FnMut(u32)) {
        self.any_source(pool, |source| {
            visit(source);
            false
        });
    }

    /// Takes a record out of its list, and makes it a removed or a forwarded one without operands.
    #[inline(always)]
    pub(crate) fn take_out(records: &mut [Self], at: usize, class: Class, target: u32) {
        let record = &mut records[at];
        (record.class, record.counts, record.words[0]) = (class, 0, target);
        let (prev, next) = (record.prev, record.next);
        records[prev as usize].next = next;
        records[next as usize].prev = prev;
    }

    /// Renumbers the instructions that it names: its sources, a marker's links and a phi's edges.
    #[inline(always)]
    pub(crate) fn renumber(&mut self, pool: &mut [u32], new_index: &[u32]) {
        let has_links = matches!(self.class, Class::Marker | Class::Phi);
        if !has_links && !self.is_pooled() {
            let count = self.inline_source_count();
            return self.words[..count].iter_mut().for_each(|word| *word = new_index[*word as usize]);
        }
        let (sources, attributes) = self.operands_mut(pool);
        let renumber = |word: &mut u32| *word = new_index[*word as usize];
        sources.iter_mut().for_each(renumber);
        if has_links {
            attributes.iter_mut().for_each(renumber);
        }
    }
}
