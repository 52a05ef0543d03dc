//! Building ifs, loops, jumps and phis.

use crate::code::NewInstr;
use crate::{Builder, Cursor, Hint, If, Instr, Jump, Loop, Shape, Value};

impl Builder<'_> {
    /// Inserts an empty if and puts the cursor in its then list.
    #[inline]
    pub fn push_if(&mut self, condition: Value) -> If {
        let node = self.body.insert_if(condition, self.before);
        self.before = node.else_marker;
        node
    }

    /// Puts the cursor at the end of an if's else list.
    #[inline]
    pub fn push_else(&mut self, node: If) {
        self.before = node.end;
    }

    /// Puts the cursor after an if.
    #[inline]
    pub fn pop_if(&mut self, node: If) {
        self.before = self.instr_after(Cursor::After(node.end));
    }

    /// Inserts an empty loop and puts the cursor in its body.
    #[inline]
    pub fn push_loop(&mut self) -> Loop {
        let node = self.body.insert_loop(self.before);
        self.before = node.end;
        node
    }

    /// Puts the cursor at the end of a loop's continue list, which is added if there is none.
    #[inline]
    pub fn push_continue(&mut self, node: Loop) -> Loop {
        self.before = node.end;
        Loop { continuing: Some(self.body.ensure_continue_list(node)), ..node }
    }

    /// Puts the cursor after a loop.
    #[inline]
    pub fn pop_loop(&mut self, node: Loop) {
        self.before = self.instr_after(Cursor::After(node.end));
    }

    /// Changes the [`hint`](crate::Body::hint) of the if or the loop that this marker opens.
    #[inline]
    pub fn set_hint(&mut self, marker: Instr, hint: Hint) {
        self.body.set_hint(marker, hint);
    }

    /// Takes a loop's continue marker away, so that the list runs on from the body. The caller has made sure
    /// that nothing continues, or that the list is empty, and updates the phis.
    pub(crate) fn remove_continue_marker(&mut self, node: Loop) -> Loop {
        if let Some(continuing) = node.continuing {
            self.remove(continuing);
            self.body.detach_continue_list(node);
        }
        Loop { continuing: None, ..node }
    }

    /// Inserts a jump. Nothing may follow it in its block.
    #[inline]
    pub fn jump(&mut self, jump: Jump) -> Instr {
        self.insert(NewInstr::jump(jump))
    }

    /// Changes the kind of a jump, and leaves any other instruction as it is. The jump then goes to another block, so
    /// the caller must update the phis, or call [`repair_ssa`](Self::repair_ssa).
    pub fn set_jump(&mut self, instr: Instr, jump: Jump) {
        self.body.set_jump(instr, jump);
    }

    /// Inserts a phi just after `marker`, which starts a block or is one of its phis, wherever the cursor is.
    pub fn phi(&mut self, marker: Instr, shape: Shape, incoming: &[(Instr, Value)]) -> Value {
        let new = self.body.encode_phi(shape, incoming);
        Value(self.body.insert(new, self.body.next(marker)).0)
    }

    /// Inserts a phi that gets its values later.
    #[inline]
    pub(crate) fn empty_phi(&mut self, marker: Instr, shape: Shape) -> Value {
        Value(self.body.insert(NewInstr::empty_phi(shape), self.body.next(marker)).0)
    }

    /// Inserts a phi after an if of which neither list ends in a jump.
    pub fn if_phi(&mut self, node: If, then: Value, otherwise: Value) -> Value {
        self.phi(node.end, self.shape(then), &[(node.else_marker, then), (node.end, otherwise)])
    }

    /// Replaces all edges and values of a phi.
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Instr, Value)]) {
        let new = self.body.encode_phi(self.body.shape(phi), incoming);
        self.body.overwrite(phi.instr(), new);
    }
}
