//! Replacing all uses of a value, without use lists.
//!
//! NIR's `nir_def_rewrite_uses` walks a list of uses, which every instruction pays to keep current. Here the rewrite
//! is deferred instead. Replacing a value takes its instruction out of the list and leaves a forwarding pointer in its
//! record, as Cranelift's aliases do. One sweep later rewrites the sources of all replacements at once:
//!
//! ```text
//! %2 = mov %1            replace(%2, %1)     %2 -> %1               sweep
//! %3 = fneg %2           ==============>     %3 = fneg %2           ====>     %3 = fneg %1
//! ```
//!
//! # Invariants
//!
//! - A source names a replaced value only while the body's [`DeferredRewrite`] is pending. The public accessors
//!   then follow the pointers, so only [`InstrRef`] can see a stale source.
//! - Forwarding pointers never form a cycle, because no value is replaced by one that stands for it.
//! - No rewrite is pending in a body that a shader holds: a builder applies it before it hands the body back.

use super::InstrRef;
use super::record::{Class, INLINE_WORDS};
use crate::{Body, Instr, Value};

/// Whether any source may still name a replaced value. Only this file can change that.
#[derive(Clone, Debug, Default)]
pub(super) struct DeferredRewrite {
    is_pending: bool,
}

impl Body {
    /// The value that now stands for one that [`Builder::replace`](crate::Builder::replace) may have replaced.
    #[inline]
    pub fn current(&self, value: Value) -> Value {
        self.resolve(value.0)
    }

    /// The value that a stored source stands for.
    #[inline]
    pub(super) fn resolve(&self, mut source: u32) -> Value {
        while self.rewrite.is_pending && self.records[source as usize].class == Class::Replaced {
            source = self.records[source as usize].words[0];
        }
        Value(source)
    }

    /// Takes `old` out of the list, and defers the rewrite of its uses to `new`. `old` must be in the list, and `new`
    /// must not stand for it.
    #[inline]
    pub(crate) fn replace_value(&mut self, old: Value, new: Value) {
        self.rewrite.is_pending = true;
        self.take_out(old.instr(), Class::Replaced, new.0);
    }

    /// Like [`current`](Self::current), with path compression, so that no chain of replacements is followed twice.
    #[inline]
    pub(crate) fn compress_replacements(&mut self, value: Value) -> Value {
        let (mut at, end) = (value.0, self.current(value));
        while at != end.0 {
            at = std::mem::replace(&mut self.records[at as usize].words[0], end.0);
        }
        end
    }

    /// Applies the deferred rewrite, if one is pending. Linear in the size of the body.
    #[inline]
    pub(crate) fn apply_replacements(&mut self) {
        if self.rewrite.is_pending {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        let mut from = 0;
        while let Some(skipped) = self.records[from..]
            .iter()
            .position(|record| self.has_stale_source(InstrRef { body: self, record }))
        {
            self.compress_sources(Instr::from_index(from + skipped));
            from += skipped + 1;
        }
        self.end_sweep();
    }

    /// Ends the deferred rewrite, for a pass that has updated the sources of every instruction during a walk of its
    /// own, which saves a separate sweep. Debug builds check that it has missed none.
    #[inline]
    pub(crate) fn end_sweep(&mut self) {
        debug_assert!(!self.has_any(|instr| self.has_stale_source(instr)), "a sweep missed a source");
        self.rewrite.is_pending = false;
    }

    #[inline(always)]
    fn has_stale_source(&self, instr: InstrRef<'_>) -> bool {
        let is_stale = |source| self.at(source).class() == Class::Replaced;
        match instr.short_alu() {
            Some((_, [first, second])) => is_stale(first) || is_stale(second),
            None => instr.any_source(is_stale),
        }
    }

    /// Rewrites the stale sources of one instruction.
    #[inline]
    pub(crate) fn update_sources(&mut self, instr: Instr) {
        if self.rewrite.is_pending && self.has_stale_source(self.at(instr)) {
            self.compress_sources(instr);
        }
    }

    fn compress_sources(&mut self, instr: Instr) {
        for position in 0..self.operands(instr).0.len() {
            let stored = Value(self.operands(instr).0[position]);
            if self.at(stored).class() == Class::Replaced {
                let current = self.compress_replacements(stored);
                self.set_source(instr, position, current);
            }
        }
    }

    /// The same for an instruction with exactly `N` sources that are not pooled, which it gives.
    #[inline(always)]
    pub(crate) fn update_short_sources<const N: usize>(&mut self, instr: Instr) -> [Value; N] {
        debug_assert_eq!(self.record(instr).short_source_count(), Some(N as u8));
        let words = self.record(instr).words;
        let sources: [u32; N] = std::array::from_fn(|at| self.compress_replacements(Value(words[at])).0);
        self.records[instr.index()].words[..N].copy_from_slice(&sources);
        sources.map(Value)
    }

    /// Rewrites the stale sources of one instruction in order, and stops after the first whose definition passes a
    /// test. Returns whether there is one. This lets a [`Sweep`] look at each definition only once.
    #[inline(always)]
    pub(crate) fn update_sources_until(&mut self, instr: Instr, test: impl Fn(InstrRef<'_>) -> bool) -> bool {
        let record = self.record(instr);
        if record.is_pooled() {
            let (start, count) = (record.words[0] as usize, record.words[1] as usize);
            for position in start..start + count {
                let mut definition = self.at(Instr(self.pool[position]));
                while definition.class() == Class::Replaced {
                    self.pool[position] = definition.record.words[0];
                    definition = self.at(Instr(self.pool[position]));
                }
                if test(definition) {
                    return true;
                }
            }
            return false;
        }
        let count = record.inline_source_count();
        // The constant bound lets the compiler unroll the loop.
        for position in (0..INLINE_WORDS).take_while(|&position| position < count) {
            let mut definition = self.at(Instr(self.record(instr).words[position]));
            while definition.class() == Class::Replaced {
                let replacement = definition.record.words[0];
                self.records[instr.index()].words[position] = replacement;
                definition = self.at(Instr(replacement));
            }
            if test(definition) {
                return true;
            }
        }
        false
    }
}
