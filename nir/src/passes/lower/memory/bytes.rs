//! The bytes of some values, one after another, from which values of other shapes are cut.
//!
//! All shifting and masking is done in 32 bits, so that it needs no narrow or 64-bit arithmetic.

use crate::{Builder, Shape, Value};

/// One component of a value, and the bytes that it takes.
#[derive(Clone, Copy)]
struct Part {
    value: Value,
    component: u8,
    start: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Bytes(Vec<Part>);

impl Bytes {
    pub(super) fn of(b: &Builder<'_>, values: impl IntoIterator<Item = Value>) -> Self {
        let (mut parts, mut start) = (Vec::new(), 0);
        for value in values {
            let size = u32::from(b.shape(value).bit_size() / 8);
            for component in 0..b.shape(value).components() {
                parts.push(Part { value, component, start, size });
                start += size;
            }
        }
        Self(parts)
    }

    /// The value of this shape that starts at a byte.
    pub(super) fn value(&self, b: &mut Builder<'_>, start: u32, shape: Shape) -> Value {
        let size = u32::from(shape.bit_size() / 8);
        let each = (0..shape.components()).map(|at| self.scalar(b, start + u32::from(at) * size, size));
        let components: Vec<Value> = each.collect();
        b.vec(&components)
    }

    fn scalar(&self, b: &mut Builder<'_>, start: u32, size: u32) -> Value {
        if let Some(part) = self.0.iter().find(|part| (part.start, part.size) == (start, size)) {
            return b.channel(part.value, part.component);
        }
        let low = self.word(b, start, size.min(4));
        if size <= 4 {
            return b.u2u(low, size as u8 * 8);
        }
        let high = self.word(b, start + 4, 4);
        b.pack_64_2x32_split(low, high)
    }

    /// A word whose lowest `size` bytes are those from `start` on. The rest are later bytes or zeros.
    pub(super) fn word(&self, b: &mut Builder<'_>, start: u32, size: u32) -> Value {
        let mut word = None;
        for part in &self.0 {
            // A 64-bit part counts as two words.
            for first in (part.start..part.start + part.size).step_by(4) {
                if first >= start + size || first + part.size.min(4) <= start {
                    continue;
                }
                let bits = part.word(b, first);
                let placed = match first.checked_sub(start) {
                    Some(distance) => b.ishl_imm(bits, u64::from(8 * distance)),
                    None => b.ushr_imm(bits, u64::from(8 * (start - first))),
                };
                word = Some(word.map_or(placed, |word| b.ior(word, placed)));
            }
        }
        word.unwrap_or_else(|| b.imm_u32(0))
    }
}

impl Part {
    /// The part with zeros above it, or the half of it that starts at byte `first`.
    fn word(self, b: &mut Builder<'_>, first: u32) -> Value {
        let scalar = b.channel(self.value, self.component);
        match self.size {
            8 if first == self.start => b.unpack_64_2x32_split_x(scalar),
            8 => b.unpack_64_2x32_split_y(scalar),
            _ => b.u2u(scalar, 32),
        }
    }
}
