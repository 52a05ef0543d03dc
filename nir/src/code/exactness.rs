//! Telling instructions that are exact for good from those that are only provisionally so.
//!
//! Both have [`AluFlags::EXACT`]. The provisional ones are also in a side table, which is empty in any shader without
//! an invariant output. [`invariance`](crate::passes::propagate::invariance) explains why they are needed.

use crate::{AluFlags, Body, Instr};

/// Whether an ALU instruction or an arithmetic intrinsic is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exactness {
    Inexact,
    /// Exact only because it may feed an invariant output, so a closer analysis may take the flag back. A copy of the
    /// instruction is provisional too, but whatever a pass builds from its flags is exact for good.
    Provisional,
    Exact,
}

/// A set of instructions that allocates nothing while it is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct InstrSet(Vec<bool>);

impl InstrSet {
    /// Whether nothing was ever inserted.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn contains(&self, instr: Instr) -> bool {
        self.0.get(instr.index()) == Some(&true)
    }

    #[cold]
    pub(super) fn insert(&mut self, instr: Instr) {
        self.0.resize(self.0.len().max(instr.index() + 1), false);
        self.0[instr.index()] = true;
    }

    #[inline]
    pub(super) fn remove(&mut self, instr: Instr) {
        if let Some(is_member) = self.0.get_mut(instr.index()) {
            *is_member = false;
        }
    }
}

impl Body {
    /// The flags of an ALU instruction or an arithmetic intrinsic. Other instructions have none.
    #[inline]
    pub(crate) fn flags(&self, instr: Instr) -> AluFlags {
        match self.as_alu(instr) {
            Some(alu) => alu.flags(),
            None => self.as_intrinsic(instr).map_or(AluFlags::empty(), |intrinsic| intrinsic.flags()),
        }
    }

    pub(crate) fn exactness(&self, instr: Instr) -> Exactness {
        match (self.flags(instr).contains(AluFlags::EXACT), self.provisional.contains(instr)) {
            (false, _) => Exactness::Inexact,
            (true, true) => Exactness::Provisional,
            (true, false) => Exactness::Exact,
        }
    }

    /// Says that an instruction has been overwritten with one that has only its own flags.
    #[inline]
    pub(crate) fn forget_provisional(&mut self, instr: Instr) {
        self.provisional.remove(instr);
    }

    pub(crate) fn set_exactness(&mut self, instr: Instr, exactness: Exactness) {
        let mut flags = self.flags(instr);
        flags.set(AluFlags::EXACT, exactness != Exactness::Inexact);
        self.set_flags(instr, flags);
        match exactness {
            Exactness::Provisional => self.provisional.insert(instr),
            _ => self.provisional.remove(instr),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Exactness::{Exact, Provisional};
    use crate::{Function, Instr, Shader, Shape, Stage};

    #[test]
    fn the_side_table_follows_copies_and_compaction() {
        let mut shader = Shader::new(Stage::Vertex);
        let function = shader.add_function(Function::new(&[Shape::WORD]));
        let mut b = shader.builder(function);
        let (unused, x) = (b.imm_u32(0), b.param(0));
        let (provisional, exact) = (b.fmul(x, x).instr(), b.fmul(x, x).instr());
        b.body.set_exactness(provisional, Provisional);
        b.body.set_exactness(exact, Exact);
        let copy = b.duplicate(provisional);
        assert!(b.are_equal(provisional, copy));
        assert!(!b.are_equal(provisional, exact), "merging them could lose a flag that must stay");

        b.remove(unused.instr());
        b.compact();
        let products: Vec<Instr> = b.instrs().skip(1).collect();
        assert!(products.iter().map(|&instr| b.exactness(instr)).eq([Provisional, Exact, Provisional]));
    }
}
