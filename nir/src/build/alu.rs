//! Building ALU instructions. Each op also has a method of its own name, made from its row.

use crate::code::record::{Class, Head, Record};
use crate::{AluFlags, AluOp, AluSrc, Builder, Shape, Swizzle, Value};

/// The stored form of the identity swizzle for each number of components.
const IDENTITY_BYTES: [u32; 5] = [0, 0, 0b100, 0b10_01_00, 0b11_10_01_00];

#[inline(always)]
const fn alu_head(op: AluOp, flags: AluFlags, shape: Shape) -> Head {
    Head::new(Class::Alu, op.0 as u16 | (flags.bits() as u16) << 8, shape)
}

impl Builder<'_> {
    /// An ALU instruction with a given shape and swizzles.
    #[inline(always)]
    pub fn alu_with(&mut self, op: AluOp, shape: Shape, srcs: &[AluSrc]) -> Value {
        let record = self.alu_record(op, self.alu_flags, shape, srcs);
        Value(self.body.insert(record, self.before).0)
    }

    /// [`alu_with`](Self::alu_with) for an op that works on each component alone.
    #[doc(hidden)]
    #[inline(always)]
    pub fn alu_per_component<const N: usize>(&mut self, op: AluOp, shape: Shape, srcs: [AluSrc; N]) -> Value {
        let head = alu_head(op, self.alu_flags, shape);
        match self.narrow_record(head, shape.components(), srcs) {
            Some(record) => Value(self.body.insert(record, self.before).0),
            None => self.emit_wide(head, shape.components(), &srcs),
        }
    }

    /// [`alu`](Self::alu), with a short way for sources that all have the result's shape.
    #[inline]
    pub(crate) fn alu_of<const N: usize>(&mut self, op: AluOp, sources: [Value; N]) -> Value {
        let shape = self.shape(sources[0]);
        if op.keeps_shape() && sources[1..].iter().all(|&source| self.shape(source) == shape) {
            return self.alu_plain(op, shape, sources);
        }
        self.alu(op, &sources)
    }

    /// Callers mostly know the number of operands and their swizzles, and then little is left of this.
    #[inline(always)]
    pub(crate) fn alu_record(&mut self, op: AluOp, flags: AluFlags, shape: Shape, srcs: &[AluSrc]) -> Record {
        self.record_reading(alu_head(op, flags, shape), op.source_components(0, shape), srcs)
    }

    /// The record of an op that reads this many positions of each operand.
    #[inline(always)]
    fn record_reading(&mut self, head: Head, read: u8, srcs: &[AluSrc]) -> Record {
        let narrow = match *srcs {
            [a] => self.narrow_record(head, read, [a]),
            [a, b] => self.narrow_record(head, read, [a, b]),
            [a, b, c] => self.narrow_record(head, read, [a, b, c]),
            [a, b, c, d] => self.narrow_record(head, read, [a, b, c, d]),
            _ => None,
        };
        narrow.unwrap_or_else(|| self.wide_record(head, read, srcs))
    }

    /// The record with a byte for each swizzle, if that holds their first `read` positions.
    #[inline(always)]
    fn narrow_record<const N: usize>(&mut self, head: Head, read: u8, srcs: [AluSrc; N]) -> Option<Record> {
        let bytes = Swizzle::to_bytes(srcs.map(|src| src.swizzle), read)?;
        Some(Record::new(head, &srcs.map(|src| src.value.0), &[bytes], &mut self.body.pool))
    }

    #[inline(never)]
    fn wide_record(&mut self, head: Head, read: u8, srcs: &[AluSrc]) -> Record {
        let swizzles = srcs.iter().map(|src| src.swizzle.first(read).0);
        self.gather(
            head,
            srcs.iter().map(|src| src.value.0),
            swizzles.flat_map(|bits| [bits as u32, (bits >> 32) as u32]),
        )
    }

    /// A per-component instruction whose sources all have as many components as `shape`. The fastest way to
    /// build one.
    #[doc(hidden)]
    #[inline(always)]
    pub fn alu_plain<const N: usize>(&mut self, op: AluOp, shape: Shape, sources: [Value; N]) -> Value {
        self.alu_reading(op, shape, shape.components(), sources)
    }

    /// An instruction whose op reads `count` components of each source, which are all that they have.
    #[doc(hidden)]
    #[inline(always)]
    pub fn alu_reading<const N: usize>(
        &mut self,
        op: AluOp,
        shape: Shape,
        count: u8,
        sources: [Value; N],
    ) -> Value {
        let head = alu_head(op, self.alu_flags, shape);
        match IDENTITY_BYTES.get(usize::from(count)) {
            Some(byte) if (1..=4).contains(&N) => {
                let bytes = byte * (0x0101_0101 >> (32 - 8 * N));
                Value(self.emit(head, &sources.map(|value| value.0), &[bytes]).0)
            }
            _ => self.emit_wide(head, count, &sources.map(AluSrc::from)),
        }
    }

    #[cold]
    fn emit_wide(&mut self, head: Head, read: u8, srcs: &[AluSrc]) -> Value {
        let record = self.wide_record(head, read, srcs);
        Value(self.body.insert(record, self.before).0)
    }

    /// Like [`vec_of`](Self::vec_of), for 2 to 4 components of these values and a known shape.
    #[doc(hidden)]
    #[inline(always)]
    pub fn vec_of_components<const N: usize>(
        &mut self,
        shape: Shape,
        values: [Value; N],
        components: [u8; N],
    ) -> Value {
        if components.iter().any(|&component| component >= 4) {
            return self
                .vec_of(&std::array::from_fn::<_, N, _>(|at| AluSrc::component(values[at], components[at])));
        }
        let packed = |bits: usize| (0..N).fold(0, |word, at| word | u32::from(components[at]) << (bits * at));
        let head = |op| alu_head(op, AluFlags::empty(), shape);
        if values.iter().any(|&value| value != values[0]) {
            let op = AluOp(AluOp::MOV.0 + N as u8 - 1);
            Value(self.emit(head(op), &values.map(|value| value.0), &[packed(8)]).0)
        } else if packed(2) == IDENTITY_BYTES[N] && self.shape(values[0]) == shape {
            values[0]
        } else {
            Value(self.emit(head(AluOp::MOV), &[values[0].0], &[packed(2)]).0)
        }
    }

    /// An ALU instruction whose shape follows from its sources. Scalars are repeated to fit vectors.
    pub fn alu(&mut self, op: AluOp, sources: &[Value]) -> Value {
        let shape = op.result_shape(sources.iter().map(|&value| self.shape(value)));
        let src = |value: Value| {
            if self.shape(value).components() == 1 { AluSrc::component(value, 0) } else { value.into() }
        };
        match *sources {
            [a] => self.alu_with(op, shape, &[src(a)]),
            [a, b] => self.alu_with(op, shape, &[src(a), src(b)]),
            [a, b, c] => self.alu_with(op, shape, &[src(a), src(b), src(c)]),
            _ => self.alu_with(op, shape, &sources.iter().copied().map(src).collect::<Vec<_>>()),
        }
    }

    /// A conversion to a bit size. It gives the value itself where the op would change nothing.
    pub fn convert(&mut self, op: AluOp, value: Value, bit_size: u8) -> Value {
        let shape = self.shape(value);
        if shape.bit_size() == bit_size && matches!(op, AluOp::I2I | AluOp::U2U | AluOp::F2F) {
            return value;
        }
        self.alu_plain(op, shape.with_bit_size(bit_size), [value])
    }

    /// One component of a value.
    #[inline(always)]
    pub fn channel(&mut self, value: Value, component: u8) -> Value {
        self.swizzled(AluSrc::component(value, component), 1)
    }

    /// A run of a value's components.
    pub fn channels(&mut self, value: Value, components: std::ops::Range<u8>) -> Value {
        let count = components.len() as u8;
        self.swizzled(AluSrc::new(value, Swizzle::new(components)), count)
    }

    /// The first `components` positions of an operand as a value: a `mov`, unless that would change nothing.
    #[inline(always)]
    pub fn swizzled(&mut self, src: AluSrc, components: u8) -> Value {
        let shape = self.shape(src.value);
        if shape.components() == components && src.swizzle.is_identity(components) {
            return src.value;
        }
        let shape = shape.with_components(components);
        match src.swizzle.first(components).to_byte() {
            Some(byte) => {
                Value(self.emit(alu_head(AluOp::MOV, AluFlags::empty(), shape), &[src.value.0], &[byte]).0)
            }
            None => self.emit_wide(alu_head(AluOp::MOV, AluFlags::empty(), shape), components, &[src]),
        }
    }

    /// A vector of the first position of each of 1 to 16 operands.
    pub fn vec_of(&mut self, parts: &[AluSrc]) -> Value {
        match *parts {
            [a, b] => self.vec_of_any(&[a, b]),
            [a, b, c] => self.vec_of_any(&[a, b, c]),
            [a, b, c, d] => self.vec_of_any(&[a, b, c, d]),
            _ => self.vec_of_any(parts),
        }
    }

    /// Inlined for each common length, where its loops unroll.
    #[inline(always)]
    fn vec_of_any(&mut self, parts: &[AluSrc]) -> Value {
        let (Some(first), Some(op)) = (parts.first(), AluOp::vec(parts.len())) else {
            return self.undef(Shape::NONE);
        };
        if parts.iter().all(|part| part.value == first.value) {
            let swizzle = Swizzle::new(parts.iter().map(|part| part.swizzle.get(0)));
            return self.swizzled(AluSrc::new(first.value, swizzle), parts.len() as u8);
        }
        let shape = self.shape(first.value).with_components(parts.len() as u8);
        let record = self.record_reading(alu_head(op, AluFlags::empty(), shape), 1, parts);
        Value(self.body.insert(record, self.before).0)
    }

    /// A vector of all components of these values, which have at most 16 together.
    pub fn vec(&mut self, values: &[Value]) -> Value {
        let mut parts = [AluSrc::from(Value(0)); Shape::MAX_COMPONENTS as usize];
        let components =
            |&value| (0..self.shape(value).components()).map(move |at| AluSrc::component(value, at));
        let count =
            parts.iter_mut().zip(values.iter().flat_map(components)).map(|(slot, part)| *slot = part).count();
        self.vec_of(&parts[..count])
    }

    /// A vector with one component replaced by a scalar.
    pub fn insert_channel(&mut self, vector: Value, component: u8, scalar: Value) -> Value {
        let part =
            |at| if at == component { AluSrc::component(scalar, 0) } else { AluSrc::component(vector, at) };
        let parts: [AluSrc; Shape::MAX_COMPONENTS as usize] = std::array::from_fn(|at| part(at as u8));
        self.vec_of(&parts[..usize::from(self.shape(vector).components().min(Shape::MAX_COMPONENTS))])
    }

    /// A vector's component at a run-time index. An index out of range gives some component.
    pub fn extract_dynamic(&mut self, vector: Value, index: Value) -> Value {
        let shape = self.shape(vector);
        if let Some(at) = self.const_bits(index) {
            return self.channel(vector, if at < shape.components().into() { at as u8 } else { 0 });
        }
        (1..shape.components()).fold(self.channel(vector, 0), |chosen, at| {
            let number = self.imm(at.into(), self.shape(index).bit_size());
            let matches = self.ieq(index, number);
            let srcs = [matches.into(), AluSrc::component(vector, at), chosen.into()];
            self.alu_with(AluOp::BCSEL, shape.with_components(1), &srcs)
        })
    }

    /// A vector with the component at a run-time index replaced. An index out of range replaces none.
    pub fn insert_dynamic(&mut self, vector: Value, index: Value, scalar: Value) -> Value {
        let components = self.shape(vector).components();
        if let Some(at) = self.const_bits(index) {
            return if at < components.into() {
                self.insert_channel(vector, at as u8, scalar)
            } else {
                vector
            };
        }
        let numbers = self.constant(&crate::Literal::new(self.shape(index).with_components(components), 0..));
        let matches = self.ieq(index, numbers);
        self.bcsel(matches, scalar, vector)
    }

    /// The same bits as components of another size, lowest first. Their total must divide evenly.
    pub fn bitcast(&mut self, mut value: Value, bit_size: u8) -> Value {
        loop {
            let shape = self.shape(value);
            let (from, components) = (shape.bit_size(), shape.components());
            if from == bit_size || from < 8 || !matches!(bit_size, 8 | 16 | 32 | 64) {
                return value;
            }
            let Some((op, read, written)) = AluOp::regrouping(from, bit_size) else { return value };
            let parts = (0..components / read).map(|group| {
                let src = AluSrc::new(value, Swizzle::new(group * read..(group + 1) * read));
                self.alu_with(op, written, &[src])
            });
            let parts: Vec<Value> = parts.collect();
            value = self.vec(&parts);
        }
    }
}
