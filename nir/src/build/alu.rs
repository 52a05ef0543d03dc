//! Building ALU instructions. Each op also has a method of its own name, made from its row.

use crate::{AluFlags, AluOp, AluSrc, Builder, Shape, Swizzle, Value};

impl Builder<'_> {
    /// An ALU instruction with a given shape and swizzles.
    #[inline(always)]
    pub fn alu_with(&mut self, op: AluOp, shape: Shape, srcs: &[AluSrc]) -> Value {
        let new = self.body.encode_alu(op, self.alu_flags, shape, op.source_components(0, shape), srcs);
        self.insert_value(new)
    }

    /// [`alu`](Self::alu), with a fast path for sources that all have the result's shape.
    #[inline]
    pub(crate) fn alu_of<const N: usize>(&mut self, op: AluOp, sources: [Value; N]) -> Value {
        let shape = self.shape(sources[0]);
        if op.keeps_shape() && sources[1..].iter().all(|&source| self.shape(source) == shape) {
            return self.alu_unswizzled(op, shape, shape.components(), sources);
        }
        self.alu(op, &sources)
    }

    /// An ALU instruction that reads the first `read` components of each source in order.
    #[inline(always)]
    pub(crate) fn alu_unswizzled<const N: usize>(
        &mut self,
        op: AluOp,
        shape: Shape,
        read: u8,
        sources: [Value; N],
    ) -> Value {
        let new = self.body.encode_unswizzled_alu(op, self.alu_flags, shape, read, sources);
        self.insert_value(new)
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
        self.alu_unswizzled(op, shape.with_bit_size(bit_size), shape.components(), [value])
    }

    /// One component of a value.
    #[inline]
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
        let new = self.body.encode_mov(shape.with_components(components), components, src);
        self.insert_value(new)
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
        let new = self.body.encode_alu(op, AluFlags::empty(), shape, 1, parts);
        self.insert_value(new)
    }

    /// A vector of all components of these values, which have at most 16 together.
    pub fn vec(&mut self, values: &[Value]) -> Value {
        let mut parts = [AluSrc::from(Value(0)); Shape::MAX_COMPONENTS as usize];
        let components =
            |&value| (0..self.shape(value).components()).map(move |at| AluSrc::component(value, at));
        let mut count = 0;
        for (slot, part) in parts.iter_mut().zip(values.iter().flat_map(components)) {
            *slot = part;
            count += 1;
        }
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
        let positions =
            self.constant(&crate::Literal::new(self.shape(index).with_components(components), 0..));
        let matches = self.ieq(index, positions);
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
