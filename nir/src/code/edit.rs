//! Changing one field of an instruction in place. The caller keeps the IR valid.

use super::record::{Class, Head, deref_op};
use crate::index::Kind;
use crate::{AluFlags, Body, FunctionId, Hint, Instr, Jump, Marker, ResourceType, Shape, Value, VariableId};

impl Body {
    #[inline]
    fn attributes_mut(&mut self, instr: Instr) -> &mut [u32] {
        self.records[instr.index()].operands_mut(&mut self.pool).1
    }

    #[inline]
    pub(crate) fn set_source(&mut self, instr: Instr, position: usize, value: Value) {
        self.records[instr.index()].operands_mut(&mut self.pool).0[position] = value.0;
    }

    pub(crate) fn set_shape(&mut self, instr: Instr, shape: Shape) {
        self.records[instr.index()].shape = shape;
    }

    /// Changes the kind of a jump. Other instructions stay as they are.
    pub(crate) fn set_jump(&mut self, instr: Instr, jump: Jump) {
        if self.as_jump(instr).is_some() {
            self.records[instr.index()].op = jump as u16;
        }
    }

    /// Changes the hint of a marker that opens an if or a loop. Other instructions stay as they are.
    #[inline]
    pub(crate) fn set_hint(&mut self, instr: Instr, hint: Hint) {
        if let Some(marker @ (Marker::If | Marker::Loop)) = self.as_marker(instr) {
            self.records[instr.index()].op = marker as u16 | (hint as u16) << 8;
        }
    }

    /// Changes the variable of a `deref_var`.
    pub(crate) fn set_variable(&mut self, deref: Instr, variable: VariableId) {
        debug_assert_eq!((self.record(deref).class, self.record(deref).op), (Class::Deref, deref_op::VAR));
        self.attributes_mut(deref)[0] = variable.0;
    }

    pub(crate) fn set_callee(&mut self, call: Instr, callee: FunctionId) {
        debug_assert_eq!(self.record(call).class, Class::Call);
        self.attributes_mut(call)[0] = callee.0;
    }

    /// Changes an index of an intrinsic, given as a word. Returns whether the instruction has that index.
    pub(crate) fn set_index_word(&mut self, instr: Instr, kind: Kind, word: u32) -> bool {
        let position = self.as_intrinsic(instr).and_then(|intrinsic| intrinsic.info()?.position_of(kind));
        let Some(slot) = position.and_then(|at| self.attributes_mut(instr).get_mut(at)) else { return false };
        *slot = word;
        true
    }

    /// Changes the flags of an ALU instruction or an arithmetic intrinsic.
    pub(crate) fn set_flags(&mut self, instr: Instr, flags: AluFlags) {
        if let Some(alu) = self.as_alu(instr) {
            self.records[instr.index()].op = Head::alu(alu.op(), flags, alu.shape()).op;
        } else if self.as_intrinsic(instr).is_some_and(|old| old.is_arithmetic() && old.flags() != flags) {
            self.set_trailing_word(instr, (!flags.is_empty()).then_some(flags.bits()));
        }
    }

    /// Clears the promises not to wrap of an instruction that is speculated. They may have rested on a condition.
    pub(crate) fn drop_promises(&mut self, instr: Instr) {
        self.set_flags(instr, self.flags(instr) - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP);
    }

    /// Sets the resource type of a `resource_index`. `None` stands for the one that its descriptor type implies.
    pub(crate) fn set_stated_resource_type(&mut self, instr: Instr, resource_type: Option<ResourceType>) {
        self.set_trailing_word(instr, resource_type.map(ResourceType::number));
    }

    /// Encodes an intrinsic again, with or without the optional word that follows its indices.
    fn set_trailing_word(&mut self, instr: Instr, word: Option<u32>) {
        let Some(intrinsic) = self.as_intrinsic(instr) else { return };
        let sources: Vec<u32> = intrinsic.srcs().map(|source| source.0).collect();
        let attributes: Vec<u32> = intrinsic.index_words().chain(word).collect();
        let new = self.encode_gathered(self.record(instr).head(), sources, attributes);
        self.overwrite(instr, new);
    }
}
