//! Which of the instructions that a forward walk has passed are still in scope.
//!
//! Each list of an if or a loop is a scope. While the walk is inside one, all that it has passed directly in that scope
//! dominates it. Value numbering and memory forwarding reuse a value only then.
//!
//! That is stricter than [`Dominance`](super::Dominance) on purpose. The top of a loop dominates the code after the
//! loop, but a value from the top differs there between invocations that left in different iterations, and it would
//! stay live for longer.

use crate::Marker;
use crate::code::InstrRef;

/// A scope, for asking later whether it is still open.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ScopeId(u32);

impl ScopeId {
    /// The whole body, which is always open.
    pub(crate) const ROOT: Self = Self(0);
    const ENDED: Self = Self(u32::MAX);

    /// Its position in [`Scopes::parents`]. That of the root lies beyond the end.
    fn index(self) -> usize {
        self.0.wrapping_sub(1) as usize
    }
}

/// The scopes that a walk has entered. It allocates nothing for straight-line code.
#[derive(Default)]
pub(crate) struct Scopes {
    /// For each but the root, the scope around it, or [`ScopeId::ENDED`].
    parents: Vec<ScopeId>,
    current: ScopeId,
}

impl Scopes {
    /// The innermost scope around the walk's position.
    #[inline]
    pub(crate) fn current(&self) -> ScopeId {
        self.current
    }

    #[inline]
    pub(crate) fn is_open(&self, scope: ScopeId) -> bool {
        self.parents.get(scope.index()) != Some(&ScopeId::ENDED)
    }

    /// Takes each marker in order.
    pub(crate) fn cross(&mut self, marker: InstrRef<'_>) {
        if !marker.is_marker(Marker::If) && !marker.is_marker(Marker::Loop) {
            self.current = self.end(self.current);
        }
        if !marker.is_marker(Marker::EndIf) && !marker.is_marker(Marker::EndLoop) {
            self.current = self.begin();
        }
    }

    /// Opens a scope inside the current one. It does not become current, and the caller must [`end`](Self::end) it.
    pub(crate) fn begin(&mut self) -> ScopeId {
        const USUAL_COUNT: usize = 32;
        if self.parents.is_empty() {
            self.parents.reserve(USUAL_COUNT);
        }
        self.parents.push(self.current);
        ScopeId(self.parents.len() as u32)
    }

    /// Closes a scope, and gives the one around it.
    pub(crate) fn end(&mut self, scope: ScopeId) -> ScopeId {
        let parent = self.parents.get_mut(scope.index());
        parent.map_or(ScopeId::ROOT, |parent| std::mem::replace(parent, ScopeId::ENDED))
    }
}
