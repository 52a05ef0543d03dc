//! Covering a span of bytes with the loads or stores that the target has.

use super::Offset;
use super::bytes::Bytes;
use crate::analysis::{Alignment, MemoryAccess, bytes_of};
use crate::index::{self, Index};
use crate::passes::target::memory::Memory;
use crate::{Builder, IntrinsicOp, Shape, Value};

/// The bytes that an access, or a part of one, reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub(super) memory: &'a Memory,
    /// Gives the mode, the buffer and the flags, and the bit size that is preferred.
    pub(super) access: MemoryAccess,
    pub(super) offset: Offset,
    pub(super) alignment: Alignment,
    pub(super) size: u32,
}

/// One load or store: where in its span it starts, and its shape.
pub(super) type Piece = (u32, Shape);

impl Span<'_> {
    /// The span of `size` bytes that starts this many bytes later, or earlier.
    pub(super) fn part(self, start: i64, size: u32) -> Self {
        Self { offset: self.offset.plus(start), alignment: self.alignment.plus(start), size, ..self }
    }

    /// Takes the largest piece that fits, again and again. Gives `None` if some bytes are left for which the target
    /// has no access, which never happens in a span of aligned words.
    pub(super) fn pieces(self) -> Option<Vec<Piece>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < self.size {
            let shape = self.part(start.into(), self.size - start).largest_shape()?;
            pieces.push((start, shape));
            start += bytes_of(shape);
        }
        Some(pieces)
    }

    fn largest_shape(self) -> Option<Shape> {
        let longest = |bit_size: u8| {
            let most = (self.size * 8 / u32::from(bit_size)).min(Shape::MAX_COMPONENTS.into()) as u8;
            let mut shapes = (1..=most).rev().map(|components| Shape::new(bit_size, components));
            shapes.find(|&shape| self.memory.has_size(self.access.mode, shape, self.alignment.bytes()))
        };
        // Of equally large ones the last is taken.
        let bit_sizes = [8, 16, 64, 32, self.access.shape.bit_size()];
        bit_sizes.into_iter().filter_map(longest).max_by_key(|&shape| bytes_of(shape))
    }

    pub(super) fn load(self, b: &mut Builder<'_>, pieces: &[Piece]) -> Vec<Value> {
        let load = |&(start, shape): &Piece| {
            self.part(start.into(), bytes_of(shape)).build(b, IntrinsicOp::LOAD_DEREF, shape, None, &[])
        };
        pieces.iter().filter_map(load).collect()
    }

    /// Stores the bytes of `data` from `first` on.
    pub(super) fn store(self, b: &mut Builder<'_>, pieces: &[Piece], data: &Bytes, first: u32) {
        for &(start, shape) in pieces {
            let value = data.value(b, first + start, shape);
            self.part(start.into(), bytes_of(shape)).build(
                b,
                IntrinsicOp::STORE_DEREF,
                Shape::NONE,
                Some(value),
                &[],
            );
        }
    }

    /// The op that does `form` in this memory, if there is one.
    pub(super) fn op(self, form: IntrinsicOp) -> Option<IntrinsicOp> {
        form.by_address(self.access.mode)
    }

    /// Builds one access at the start of the span. `others` are its indices besides the flags and the alignment.
    pub(super) fn build(
        self,
        b: &mut Builder<'_>,
        form: IntrinsicOp,
        result: Shape,
        data: Option<Value>,
        others: &[u32],
    ) -> Option<Value> {
        let (op, mut others) = (self.op(form)?, others.iter().copied());
        let word = |kind| match kind {
            index::Kind::Access => index::Access::to_word(self.access.flags),
            index::Kind::Alignment => self.alignment.bytes(),
            _ => others.next().unwrap_or(0),
        };
        let indices: Vec<u32> = op.info()?.indices().map(word).collect();
        let sources = [self.access.buffer, Some(self.offset.build(b)), data];
        let instr = b.intrinsic(op, result, &sources.into_iter().flatten().collect::<Vec<_>>(), &indices);
        b.result(instr)
    }
}
