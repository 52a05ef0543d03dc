//! Changing instructions that are already there.

use std::convert::Infallible;

use crate::code::Exactness;
use crate::index::Index;
use crate::{AluFlags, AluOp, AluSrc, Body, Builder, Cursor, Instr, Shape, Value};

impl Builder<'_> {
    /// Calls `visit` on each instruction and marker in order, with the cursor before it and its ALU flags set.
    /// Instructions that `visit` inserts next to it are not visited. Returns whether any visit did.
    pub fn for_each(&mut self, mut visit: impl FnMut(&mut Self, Instr) -> bool) -> bool {
        let Ok(progress) = self.try_for_each::<Infallible>(|b, instr| Ok(visit(b, instr)));
        progress
    }

    /// Like [`for_each`](Self::for_each), but quicker where few instructions are wanted.
    #[inline]
    pub(crate) fn for_each_wanted(
        &mut self,
        is_wanted: impl Fn(&Body, Instr) -> bool,
        mut visit: impl FnMut(&mut Self, Instr) -> bool,
    ) -> bool {
        let Ok(progress) = self.walk::<Infallible>(is_wanted, |b, instr| Ok(visit(b, instr)));
        progress
    }

    /// Like [`for_each`](Self::for_each), for a visit that may fail.
    ///
    /// # Errors
    /// The first that `visit` gives, which ends the walk. What the visits have changed stays, so a pass whose steps do
    /// not each keep the meaning should work on a clone of the shader.
    pub fn try_for_each<E>(
        &mut self,
        visit: impl FnMut(&mut Self, Instr) -> Result<bool, E>,
    ) -> Result<bool, E> {
        self.walk(|_, _| true, visit)
    }

    #[inline]
    fn walk<E>(
        &mut self,
        is_wanted: impl Fn(&Body, Instr) -> bool,
        mut visit: impl FnMut(&mut Self, Instr) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let (mut instr, mut progress) = (self.next(Instr::START), false);
        while instr != Instr::END {
            let mut next = self.at(instr).next();
            if is_wanted(self, instr) {
                self.set_cursor(Cursor::Before(instr));
                self.alu_flags = self.flags(instr);
                progress |= visit(self, instr)?;
                next = if self.contains(next) { next } else { self.next(next) };
            }
            instr = next;
        }
        (self.before, self.alu_flags) = (Instr::END, AluFlags::empty());
        Ok(progress)
    }

    /// Like [`for_each`](Self::for_each), and replaces each instruction for which `lower` gives a value.
    pub fn rewrite(&mut self, mut lower: impl FnMut(&mut Self, Instr) -> Option<Value>) -> bool {
        self.for_each(|b, instr| {
            let Some(new) = lower(b, instr) else { return false };
            b.replace(Value(instr.0), new);
            true
        })
    }

    /// Removes the instruction that gives `old`, and makes all its uses read `new`. Constant time.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.body.compress_replacements(new);
        if old != new && self.contains(old.instr()) {
            self.replace_by_live(old, new);
        }
    }

    /// The same for two different values that are both in the list.
    #[inline]
    pub(crate) fn replace_by_live(&mut self, old: Value, new: Value) {
        self.move_cursor_off(old.instr());
        self.body.replace_value(old, new);
    }

    /// Removes an instruction that has been rebuilt. If it has a result, `new` takes its place.
    pub fn replace_instr(&mut self, instr: Instr, new: Option<Value>) {
        match self.result(instr).zip(new) {
            Some((old, new)) => self.replace(old, new),
            None => self.remove(instr),
        }
    }

    /// Makes the uses of `old` that come after `point` read `new`, as do the phis that loops carry it to.
    /// `point` is usually the instruction that computes `new` from `old`, and must dominate those uses.
    ///
    /// Linear in the distance from `old` to `point`, which must follow it. The instruction that gave `old` gets
    /// the handle that is returned, and `old` itself then means `new`.
    ///
    /// ```
    /// # use nir::*;
    /// # let mut shader = Shader::new(Stage::Compute);
    /// # let function = shader.add_function(Function::new(&[Shape::WORD]));
    /// # let mut b = shader.builder(function);
    /// let x = b.param(0);
    /// let square = b.fmul(x, x);
    ///
    /// b.set_cursor(Cursor::After(x.instr()));
    /// let clamped = b.fsat(x);
    /// let x = b.replace_uses_after(x, clamped, clamped.instr());
    /// assert!(b.sources(clamped.instr()).eq([x]) && b.sources(square.instr()).eq([clamped, clamped]));
    /// ```
    pub fn replace_uses_after(&mut self, old: Value, new: Value, point: Instr) -> Value {
        if old == new {
            return old;
        }
        if self.has_locations() {
            self.set_location(self.location(old.instr()).unwrap_or_default());
        }
        // All uses of `old` are about to mean `new`, so the few that come before `point` get a copy to read.
        let moved = Value(self.body.insert_duplicate(old.instr(), old.instr()).0);
        let mut instr = old.instr();
        while instr != point && instr != Instr::END {
            instr = self.next(instr);
            self.map_sources(instr, |_, source| if source == old { moved } else { source });
        }
        self.replace(old, new);
        moved
    }

    /// Removes an instruction whose value, if any, has no uses left. Remove all markers of a construct together.
    #[inline]
    pub fn remove(&mut self, instr: Instr) {
        if instr > Instr::END && self.contains(instr) {
            self.move_cursor_off(instr);
            self.body.remove(instr);
        }
    }

    /// Removes everything after `after` and before `before`.
    pub fn remove_between(&mut self, after: Instr, before: Instr) {
        while let Some(instr) = self.instrs_between(after, before).next() {
            self.remove(instr);
        }
    }

    /// Keeps the cursor valid when an instruction leaves the list.
    #[inline]
    fn move_cursor_off(&mut self, instr: Instr) {
        if self.before == instr {
            self.before = self.at(instr).next();
        }
    }

    /// Moves the run from `first` to `last` to the cursor, which must not be inside it. Constant time.
    pub fn move_here(&mut self, first: Instr, last: Instr) {
        if self.before != first {
            self.body.move_run(first, last, self.before);
        }
    }

    /// Inserts a copy of an instruction that is neither a marker nor a phi, with the same sources.
    pub fn duplicate(&mut self, instr: Instr) -> Instr {
        self.body.insert_duplicate(instr, self.before)
    }

    /// Changes one source, by its position in [`Body::sources`](crate::Body::sources). A swizzle stays.
    #[inline]
    pub fn set_source(&mut self, instr: Instr, position: usize, value: Value) {
        self.body.set_source(instr, position, value);
    }

    /// Changes each source to what `map` gives for it. `map` may build instructions.
    #[inline]
    pub fn map_sources(&mut self, instr: Instr, mut map: impl FnMut(&mut Self, Value) -> Value) {
        let count = self.sources(instr).len();
        for position in 0..count {
            let Some(source) = self.at(instr).sources().nth(position) else { break };
            let source = self.current(source);
            let mapped = map(self, source);
            self.set_source(instr, position, mapped);
        }
    }

    /// Changes the shape of a value. The caller must update its uses.
    pub fn set_shape(&mut self, value: Value, shape: Shape) {
        self.body.set_shape(value.instr(), shape);
    }

    /// Makes a value the result of this ALU operation instead, in place, with the builder's flags.
    pub(crate) fn set_alu(&mut self, value: Value, op: AluOp, srcs: &[AluSrc]) {
        let shape = self.shape(value);
        let new = self.body.encode_alu(op, self.alu_flags, shape, op.source_components(0, shape), srcs);
        self.body.overwrite(value.instr(), new);
        if self.alu_flags.contains(AluFlags::EXACT) {
            // It is a new instruction, whatever was provisional about the old one.
            self.body.set_exactness(value.instr(), Exactness::Exact);
        }
    }

    /// Changes an index of an intrinsic. Returns whether the instruction has that index.
    pub fn set_index<I: Index>(&mut self, instr: Instr, _: I, value: I::Value) -> bool {
        self.body.set_index_word(instr, I::KIND, I::to_word(value))
    }

    /// Frees the memory of removed instructions and numbers the rest in list order, which makes later walks faster.
    /// Every [`Instr`] and [`Value`] of this function becomes stale, and the cursor goes to the end.
    pub fn compact(&mut self) {
        self.body.compact();
        self.before = Instr::END;
    }
}
