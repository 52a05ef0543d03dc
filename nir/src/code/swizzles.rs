//! Composing swizzles in their narrow encoding: the fast paths of copy propagation and scalarization.
//!
//! A narrow swizzle is one byte, with two bits for each of four positions. The general path, for longer vectors, works
//! on decoded operands in `passes/ssa/swizzles.rs`.

use super::alu::NARROW_COMPONENTS;
use super::record::{Class, Head, INLINE_WORDS, NarrowOperands, Record};
use crate::{AluOp, Body, Instr, Swizzle, Value};

impl Body {
    /// Makes an ALU instruction read past the `mov`s and `vec`s that it reads, and past replaced values. Returns
    /// whether it got past any copy, or `None`, with nothing changed, if it meets a wide swizzle.
    #[inline(always)]
    pub(crate) fn fold_narrow_swizzles(&mut self, instr: Instr) -> Option<bool> {
        let record = self.record(instr);
        let NarrowOperands { mut sources, count, swizzles } = record.narrow_operands(&self.pool)?;
        let read = record.alu_op().source_components(0, record.shape);
        if read > NARROW_COMPONENTS {
            return None;
        }
        let (mut swizzles, mut progress) = (swizzles.to_le_bytes(), false);
        for (source, swizzle) in sources[..count].iter_mut().zip(&mut swizzles) {
            loop {
                let definition = self.at(Instr(*source));
                if definition.class() == Class::Replaced {
                    *source = definition.record.words[0];
                    continue;
                } else if !definition.is_copy() {
                    break;
                }
                let copy = definition.record.narrow_operands(&self.pool)?;
                let Some(composed) = compose(copy, *swizzle, read) else { break };
                ((*source, *swizzle), progress) = (composed, true);
            }
        }
        let folded = NarrowOperands { sources, count, swizzles: u32::from_le_bytes(swizzles) };
        self.records[instr.index()].set_narrow_operands(&mut self.pool, folded);
        Some(progress)
    }

    /// The fast path of scalarization. For each of the first `count` positions of an ALU instruction's operands, inserts
    /// a scalar `op` of those before it, which reads past copies. The new instructions get consecutive handles.
    /// Gives `None`, with nothing changed, for wide swizzles and for more than three operands.
    #[inline(always)]
    pub(crate) fn insert_scalars(&mut self, instr: Instr, op: AluOp, count: u8) -> Option<()> {
        match self.record(instr) {
            _ if count > NARROW_COMPONENTS => return None,
            record if record.is_alu_of(2) => self.insert_scalars_of::<2>(instr, op, count),
            record if record.is_alu_of(3) => self.insert_scalars_of::<3>(instr, op, count),
            record if record.is_alu_of(1) => self.insert_scalars_of::<1>(instr, op, count),
            _ => return None,
        }
        Some(())
    }

    #[inline(never)]
    fn insert_scalars_of<const N: usize>(&mut self, instr: Instr, op: AluOp, count: u8) {
        let whole = *self.record(instr);
        let head = Head::alu(op, whole.alu_flags(), whole.shape.with_components(1));
        let mut origins = [([0; 4], [0; 4]); N];
        for (origin, &source) in origins.iter_mut().zip(&whole.words) {
            *origin = self.origins(self.resolve(source));
        }
        let (first, mut swizzles) = (self.records.len() as u32, whole.words[N]);
        let end = first + u32::from(count);
        self.records.extend((first..end).map(|index| {
            let mut words = [0; INLINE_WORDS];
            for (at, (values, components)) in origins.iter().enumerate() {
                let position = (swizzles >> (8 * at) & 3) as usize;
                words[at] = values[position];
                words[N] |= u32::from(components[position]) << (8 * at);
            }
            swizzles >>= 2;
            let mut scalar = Record::inline(head, words, N, N + 1);
            (scalar.prev, scalar.next) = (index - 1, index + 1);
            scalar
        }));
        self.link(Instr(first), Instr(end - 1), instr);
    }

    /// For each of a value's first four components, the value and the component that it is a copy of.
    #[inline(always)]
    fn origins(&self, value: Value) -> ([u32; 4], [u8; 4]) {
        let definition = self.at(value);
        match definition.is_copy().then(|| definition.record.narrow_operands(&self.pool)).flatten() {
            None => ([value.0; 4], [0, 1, 2, 3]),
            Some(NarrowOperands { sources, count: 1, swizzles }) => {
                ([sources[0]; 4], [0, 2, 4, 6].map(|shift| (swizzles >> shift & 3) as u8))
            }
            Some(vec) => (vec.sources, vec.swizzles.to_le_bytes()),
        }
    }

    /// A quick test that rules out most ALU instructions before [`identity_copy_source`](Self::identity_copy_source).
    #[inline(always)]
    pub(crate) fn may_be_identity_copy(&self, instr: Instr) -> bool {
        let record = self.record(instr);
        if !record.alu_op().is_copy() {
            return false;
        }
        let sources = record.operands(&self.pool).0;
        sources.first() == sources.last() && self.shape(Value(sources[0])) == record.shape
    }

    /// The value that an ALU instruction copies whole and unchanged, if it does. Its sources must be up to date.
    #[inline]
    pub(crate) fn identity_copy_source(&self, instr: Instr) -> Option<Value> {
        if !self.may_be_identity_copy(instr) {
            return None;
        }
        let ((sources, swizzles), components) = (self.operands(instr), self.record(instr).shape.components());
        let is_identity = match (sources, swizzles) {
            ([_], &[byte]) => Swizzle::from_byte(byte).is_identity(components),
            ([_], _) => self.as_alu(instr)?.src(0).swizzle.is_identity(components),
            (_, &[bytes]) => bytes == u32::from_le_bytes([0, 1, 2, 3]) & u32::MAX >> (32 - 8 * components),
            _ => (0..).zip(self.as_alu(instr)?.srcs()).all(|(at, part)| part.swizzle.get(0) == at),
        };
        (is_identity && sources.iter().all(|&source| source == sources[0])).then_some(Value(sources[0]))
    }
}

/// The source and the swizzle that give what `read` positions of `swizzle` read from a copy, if one source does.
#[inline(always)]
fn compose(copy: NarrowOperands, swizzle: u8, read: u8) -> Option<(u32, u8)> {
    let component = |position: u8| u32::from(swizzle >> (2 * position) & 3);
    // A `mov` has one source, and two bits for each component. A `vec` has a source and a byte for each.
    let is_mov = copy.count == 1;
    let (source, bits) = if is_mov { (copy.sources[0], 2) } else { (copy.sources[component(0) as usize], 8) };
    let mut composed = copy.swizzles >> (component(0) * bits) & 3;
    for position in (1..NARROW_COMPONENTS).take_while(|&position| position < read) {
        if !is_mov && copy.sources[component(position) as usize] != source {
            return None;
        }
        composed |= (copy.swizzles >> (component(position) * bits) & 3) << (2 * position);
    }
    Some((source, composed as u8))
}
