//! Composing swizzles in their narrow encoding: the fast paths of copy propagation and scalarization.
//!
//! A narrow swizzle is one byte, with two bits for each of four positions. The general path, for longer vectors, works
//! on decoded operands in `passes/ssa/swizzles.rs`.

use super::NewInstr;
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
    #[inline]
    pub(crate) fn insert_scalars(&mut self, instr: Instr, op: AluOp, count: u8) -> Option<()> {
        let record = self.record(instr);
        let whole = record.narrow_operands(&self.pool).filter(|whole| whole.count < INLINE_WORDS)?;
        let head = Head::alu(op, record.alu_flags(), record.shape.with_components(1));
        let mut scalars = [[0; INLINE_WORDS]; NARROW_COMPONENTS as usize];
        let scalars = scalars.get_mut(..count.into())?;
        for at in 0..whole.count {
            let source = self.resolve(whole.sources[at]);
            let definition = self.at(source);
            let copy =
                if definition.is_copy() { definition.record.narrow_operands(&self.pool) } else { None };
            let mut swizzle = (whole.swizzles >> (8 * at)) as u8;
            for words in &mut *scalars {
                let (value, component) =
                    copy.and_then(|copy| compose(copy, swizzle, 1)).unwrap_or((source.0, swizzle & 3));
                words[at] = value;
                words[whole.count] |= u32::from(component) << (8 * at);
                swizzle >>= 2;
            }
        }
        for &words in &*scalars {
            self.insert(NewInstr(Record::inline(head, words, whole.count, whole.count + 1)), instr);
        }
        Some(())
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
