//! Which of the places that a walk has passed dominate the place where it is.

use crate::Marker;

/// A list of the control-flow tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope(u32);

/// The lists that are open. What stands directly in one of them dominates the walk's place.
pub(super) struct Scopes {
    is_open: Vec<bool>,
    stack: Vec<Scope>,
}

impl Scopes {
    pub(super) const OUTERMOST: Scope = Scope(0);

    pub(super) fn new() -> Self {
        Self { is_open: vec![true], stack: Vec::new() }
    }

    pub(super) fn cross(&mut self, marker: Marker) {
        if !matches!(marker, Marker::If | Marker::Loop)
            && let Some(Scope(closed)) = self.stack.pop()
        {
            self.is_open[closed as usize] = false;
        }
        if !matches!(marker, Marker::EndIf | Marker::EndLoop) {
            self.stack.push(Scope(self.is_open.len() as u32));
            self.is_open.push(true);
        }
    }

    #[inline]
    pub(super) fn current(&self) -> Scope {
        self.stack.last().copied().unwrap_or(Self::OUTERMOST)
    }

    #[inline]
    pub(super) fn is_open(&self, scope: Scope) -> bool {
        self.is_open[scope.0 as usize]
    }
}
