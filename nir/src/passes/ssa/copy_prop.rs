//! Copy propagation: making every instruction read its values where they are computed.
//!
//! One forward walk folds [copies into swizzles](swizzles), removes [trivial phis](phis::remove_if_trivial) and
//! [needless derefs](derefs), and applies the [rules for handles](handles). It looks at every source anyway, so it is
//! also the sweep that applies the deferred rewrite.
//!
//! Definitions precede their uses, so an instruction's sources are final when the walk reaches it, and chains of any
//! length collapse at once. The exception is the phis of loop headers, which are visited again at the end.

use super::{derefs, swizzles};
use crate::code::Class;
use crate::passes::{handles, phis};
use crate::{Body, Builder, DerefKind, Instr, Marker, Mode, Value};

/// Resolving one choice of handles can reveal another behind an array index, so it may take a few rounds.
const MAX_HANDLE_ROUNDS: usize = 4;

/// Returns whether anything changed. Linear in the size of the function.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    walk(b).resolve_handle_choices(b)
}

/// What a walk has changed.
pub(in crate::passes) struct Changes {
    pub(in crate::passes) any: bool,
    /// Whether something changed after the walk had passed it: the phi of a loop's header, or a choice of handles.
    pub(in crate::passes) leave_work: bool,
}

fn walk(b: &mut Builder<'_>) -> Propagation {
    let (mut propagation, mut next) = (Propagation::default(), b.next(Instr::START));
    while next != Instr::END {
        let instr = next;
        next = b.at(instr).next();
        propagation.visit(b, instr);
    }
    propagation.revisit_loop_phis(b);
    propagation
}

/// The filter that most instructions stop at. If it returns false, it has updated the instruction's sources.
#[inline(always)]
fn needs_visit(body: &mut Body, instr: Instr) -> bool {
    let this = body.at(instr);
    if this.class() == Class::Alu {
        swizzles::may_fold(body, instr)
    } else if this.class() == Class::Intrinsic
        || matches!(this.deref_kind(), Some(DerefKind::Array(..) | DerefKind::Struct(..)))
    {
        // These only change if they read an undef.
        body.update_sources_until(instr, |definition| definition.class() == Class::Undef)
    } else {
        this.has_sources()
    }
}

/// The state of one walk, which another pass may drive as part of its own.
#[derive(Default)]
pub(in crate::passes) struct Propagation {
    progress: bool,
    /// The marker that starts the block of the last phi that was visited.
    phi_marker: Option<Instr>,
    /// The phis of loop headers, each after its loop's marker.
    loop_phis: Vec<(Instr, Value)>,
    /// The phis and selects of handles.
    handle_choices: Vec<Value>,
}

impl Propagation {
    /// Takes each instruction in order. The caller may leave out those whose sources it has brought up to date, if they
    /// are arithmetic that reads no copy and is no copy of one value, or derefs and loads that read no undef.
    #[inline(always)]
    pub(in crate::passes) fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) {
        if needs_visit(&mut b.body, instr) {
            self.progress |= match b.at(instr).class() {
                Class::Alu => swizzles::fold(b, instr),
                _ => self.visit_other(b, instr),
            };
        }
    }

    /// Ends a walk that the caller has driven. If the caller has removed edges, `repair` must take them out of the phis,
    /// and tell whether it did. It may also replace values.
    pub(in crate::passes) fn finish(
        mut self,
        b: &mut Builder<'_>,
        repair: impl FnOnce(&mut Builder<'_>) -> bool,
    ) -> Changes {
        let is_stale = |&(_, phi): &(Instr, Value)| b.at(phi).any_source(|source| !b.at(source).is_live());
        let has_stale_phi = self.loop_phis.iter().any(is_stale);
        let in_walk = std::mem::take(&mut self.progress);
        self.revisit_loop_phis(b);
        let afterwards = repair(b) | self.resolve_handle_choices(b);
        Changes { any: in_walk | afterwards, leave_work: has_stale_phi | afterwards }
    }

    #[inline(never)]
    fn visit_other(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        b.body.update_sources_until(instr, |_| false);
        let (this, value) = (b.at(instr), Value(instr.0));
        match this.class() {
            Class::Deref => {
                if let Some(DerefKind::Select(..)) = this.deref_kind() {
                    self.note_choice(b, value);
                }
                derefs::fold(b, value)
            }
            Class::Tex => handles::fold_tex(b, value),
            Class::Intrinsic => handles::fold_intrinsic(b, instr),
            Class::Phi => self.visit_phi(b, value),
            _ => false,
        }
    }

    fn visit_phi(&mut self, b: &mut Builder<'_>, phi: Value) -> bool {
        let previous = b.prev(phi.instr());
        let marker = self.phi_marker.filter(|_| b.as_phi(previous).is_some()).unwrap_or(previous);
        self.phi_marker = Some(marker);
        self.note_choice(b, phi);
        if b.at(marker).is_marker(Marker::Loop) {
            self.loop_phis.push((marker, phi));
        }
        phis::remove_if_trivial(b, marker, phi)
    }

    fn note_choice(&mut self, b: &Builder<'_>, choice: Value) {
        if b.shape(choice).points_into(Mode::Uniform) {
            self.handle_choices.push(choice);
        }
    }

    /// Ends the walk. What a loop carries back to its phis was not final when they were first visited.
    #[inline]
    fn revisit_loop_phis(&mut self, b: &mut Builder<'_>) {
        for &(_, phi) in &self.loop_phis {
            b.body.update_sources(phi.instr());
        }
        b.body.end_sweep();
        // Inner loops come first, because removing their phis can make those of outer loops trivial.
        for &(header, phi) in self.loop_phis.iter().rev() {
            self.progress |= b.contains(phi.instr()) && phis::remove_if_trivial(b, header, phi);
        }
    }

    /// Returns whether anything has changed since the walk began.
    #[inline]
    fn resolve_handle_choices(mut self, b: &mut Builder<'_>) -> bool {
        for _ in 0..MAX_HANDLE_ROUNDS {
            self.handle_choices.retain(|choice| b.contains(choice.instr()));
            if self.handle_choices.is_empty() || !handles::resolve_choices(b, &self.handle_choices) {
                break;
            }
            self = Self { progress: true, ..walk(b) };
        }
        self.progress
    }
}
