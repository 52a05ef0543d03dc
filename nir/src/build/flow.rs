//! Building ifs, loops, jumps and phis.

use crate::code::record::{Class, Head, Record};
use crate::{Builder, Cursor, If, Instr, Jump, Loop, Marker, Shape, Value};

impl Builder<'_> {
    #[inline(always)]
    fn marker(&mut self, marker: Marker, sources: &[u32], links: &[u32]) -> Instr {
        self.emit(Head::new(Class::Marker, marker as u16, Shape::NONE), sources, links)
    }

    /// Inserts an empty if and puts the cursor in its then list.
    #[inline]
    pub fn push_if(&mut self, condition: Value) -> If {
        let first = self.body.records.len() as u32;
        let start = self.marker(Marker::If, &[condition.0], &[first + 1, first + 2]);
        let else_marker = self.marker(Marker::Else, &[], &[first]);
        let end = self.marker(Marker::EndIf, &[], &[first]);
        self.before = else_marker;
        If { start, else_marker, end }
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
        let first = self.body.records.len() as u32;
        let start = self.marker(Marker::Loop, &[], &[Instr::START.0, first + 1]);
        let end = self.marker(Marker::EndLoop, &[], &[first]);
        self.before = end;
        Loop { start, continuing: None, end }
    }

    /// Puts the cursor at the end of a loop's continue list, which is added if there is none.
    #[inline]
    pub fn push_continue(&mut self, node: Loop) -> Loop {
        self.before = node.end;
        if self.body.record(node.start).words[0] == Instr::START.0 {
            let continuing = self.marker(Marker::Continuing, &[], &[node.start.0]);
            self.body.records[node.start.index()].words[0] = continuing.0;
        }
        Loop { continuing: Some(Instr(self.body.record(node.start).words[0])), ..node }
    }

    /// Puts the cursor after a loop.
    #[inline]
    pub fn pop_loop(&mut self, node: Loop) {
        self.before = self.instr_after(Cursor::After(node.end));
    }

    /// Takes a loop's continue marker away, so that the list runs on from the body. The caller has made sure
    /// that nothing continues, or that the list is empty, and mends the phis.
    pub(crate) fn remove_continue_marker(&mut self, node: Loop) -> Loop {
        if let Some(continuing) = node.continuing {
            self.remove(continuing);
            self.body.records[node.start.index()].words[0] = Instr::START.0;
        }
        Loop { continuing: None, ..node }
    }

    /// Inserts a jump. Nothing may follow it in its block.
    #[inline]
    pub fn jump(&mut self, jump: Jump) -> Instr {
        self.emit(Head::new(Class::Jump, jump as u16, Shape::NONE), &[], &[])
    }

    /// Makes a jump one of another kind. The caller mends the phis.
    #[doc(hidden)]
    pub fn set_jump(&mut self, instr: Instr, jump: Jump) {
        if self.as_jump(instr).is_some() {
            self.body.records[instr.index()].op = jump as u16;
        }
    }

    /// Inserts a phi just after `marker`, which starts a block or is one of its phis, wherever the cursor is.
    pub fn phi(&mut self, marker: Instr, shape: Shape, incoming: &[(Instr, Value)]) -> Value {
        let record = self.phi_record(shape, incoming);
        Value(self.body.insert(record, self.body.next(marker)).0)
    }

    /// Inserts a phi that gets its values later.
    #[inline]
    pub(crate) fn empty_phi(&mut self, marker: Instr, shape: Shape) -> Value {
        let record = Record::inline(Head::new(Class::Phi, 0, shape), [0; 4], 0, 0);
        Value(self.body.insert(record, self.body.next(marker)).0)
    }

    /// Inserts a phi after an if of which neither list ends in a jump.
    pub fn if_phi(&mut self, node: If, then: Value, otherwise: Value) -> Value {
        self.phi(node.end, self.shape(then), &[(node.else_marker, then), (node.end, otherwise)])
    }

    /// Replaces all edges and values of a phi.
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Instr, Value)]) {
        let record = self.phi_record(self.shape(phi), incoming);
        self.overwrite(phi.instr(), record);
    }

    fn phi_record(&mut self, shape: Shape, incoming: &[(Instr, Value)]) -> Record {
        if let [(first_edge, first), (second_edge, second)] = *incoming {
            return Record::inline(
                Head::new(Class::Phi, 0, shape),
                [first.0, second.0, first_edge.0, second_edge.0],
                2,
                4,
            );
        }
        let (values, edges) =
            (incoming.iter().map(|(_, value)| value.0), incoming.iter().map(|(edge, _)| edge.0));
        self.gather(Head::new(Class::Phi, 0, shape), values, edges)
    }
}
