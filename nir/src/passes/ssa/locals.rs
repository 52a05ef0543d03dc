//! The passes `locals-to-ssa` and `simplify-locals`, which drive promotion, copy propagation and dead-code elimination.
//!
//! [Promotion](promote) runs in rounds, because one local can keep another in memory:
//!
//! ```text
//! store &i, 2
//! %1 = load &i
//! store &a[%1], %x        The first round promotes `i` and so makes the index constant. The second promotes `a`.
//! ```
//!
//! The same holds for a local whose address is stored in another. That store is only gone once copies are propagated
//! and dead code is removed, so those run between the rounds.

use super::budget::PhiBudget;
use super::scan::Obstacles;
use super::{access, copy_prop, dead_code, promote, repair, wide_joins};
use crate::passes::Error;
use crate::passes::walk::{check_limit, try_for_each_function};
use crate::{Builder, Mode, Shader};

/// The bound keeps the time linear. What is left after this many rounds stays in memory.
const MAX_ROUNDS: usize = 8;

/// Promotes locals, then propagates copies. Nearly linear in the size of the code and of the phis that it needs.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    Driver::new(shader).run(shader)
}

/// Like [`run`], for a caller that propagates copies itself. It leaves alone the code in which it can promote nothing.
pub(in crate::passes) fn run_if_promotable(shader: &mut Shader) -> Result<bool, Error> {
    Driver::only_promoting(shader).run(shader)
}

/// Whether there is any variable that might be promoted.
#[inline]
pub(in crate::passes) fn exist(shader: &Shader) -> bool {
    shader.variables.iter().flatten().any(|variable| matches!(variable.mode, Mode::Function | Mode::Private))
}

/// Whether [`run`] may do more than propagate copies.
pub(in crate::passes) fn has_work(shader: &Shader) -> bool {
    exist(shader) || access::may_be_missing(shader)
}

/// Like [`run`], followed by dead-code elimination.
///
/// Most shaders take a fast path here. If promotion has left nothing for copy propagation but to update sources, then
/// dead-code elimination does that on its way, and one walk is saved. That is 4% of the instructions executed from
/// SPIR-V to SSA form.
pub(in crate::passes) fn run_with_dead_code(shader: &mut Shader) -> Result<bool, Error> {
    Driver::new(shader).run_with_dead_code(shader)
}

/// What [`run_if_promotable`] is to [`run`].
pub(in crate::passes) fn run_with_dead_code_if_promotable(shader: &mut Shader) -> Result<bool, Error> {
    Driver::only_promoting(shader).run_with_dead_code(shader)
}

/// How far a function has got.
enum Promoted {
    Fully {
        progress: bool,
    },
    /// Copies and phis are done, but other instructions may still read copies and replaced values.
    ButForSources,
}

/// What holds for all functions of one run.
struct Driver {
    has_locals: bool,
    privates_are_local: bool,
    /// Whether accesses may have to [inherit flags](access).
    has_access_flags: bool,
    /// Whether copies are only propagated where something was promoted.
    only_promotes: bool,
    budget: PhiBudget,
}

impl Driver {
    #[inline]
    fn new(shader: &Shader) -> Self {
        Self {
            has_locals: exist(shader),
            privates_are_local: shader.is_single_function(),
            has_access_flags: access::may_be_missing(shader),
            only_promotes: false,
            budget: PhiBudget::new(shader),
        }
    }

    /// Accesses can only inherit their flags once the casts between them and their variables are folded.
    fn only_promoting(shader: &Shader) -> Self {
        let driver = Self::new(shader);
        Self { only_promotes: !driver.has_access_flags, ..driver }
    }

    fn run(&mut self, shader: &mut Shader) -> Result<bool, Error> {
        try_for_each_function(shader, |b| {
            let progress = match self.has_locals {
                true => !matches!(self.promote_in_rounds(b, false)?, Promoted::Fully { progress: false }),
                false => !self.only_promotes && copy_prop::run(b),
            };
            Ok(progress | (self.has_access_flags && access::inherit(b)))
        })
    }

    fn run_with_dead_code(&mut self, shader: &mut Shader) -> Result<bool, Error> {
        let progress = match shader.entry_point {
            Some(entry) if self.privates_are_local && self.has_locals && !self.has_access_flags => {
                let b = &mut shader.builder(entry);
                let Promoted::Fully { progress } = self.promote_in_rounds(b, true)? else {
                    dead_code::run_updating_sources(b);
                    return Ok(true);
                };
                progress
            }
            _ => self.run(shader)?,
        };
        Ok((progress || !self.only_promotes) && dead_code::run(shader) | progress)
    }

    fn promote_in_rounds(&mut self, b: &mut Builder<'_>, may_leave_sources: bool) -> Result<Promoted, Error> {
        let mut progress = false;
        for _ in 0..MAX_ROUNDS {
            let (promoted, Obstacles { indices, has_escapes, needs_copy_prop }) = self.promote_once(b)?;
            if self.only_promotes && !promoted && !progress {
                break;
            }
            // This must precede copy propagation, after which replaced values can no longer be resolved.
            let has_new_constant =
                promoted && indices.iter().any(|&index| b.as_const(b.current(index)).is_some());
            if may_leave_sources && !(needs_copy_prop || has_escapes || has_new_constant) {
                return Ok(Promoted::ButForSources);
            }
            let changed = promoted | copy_prop::run(b);
            progress |= changed;
            if changed && has_escapes {
                dead_code::run_on_function(b);
            } else if has_new_constant {
                b.body.apply_replacements();
            } else {
                break;
            }
        }
        Ok(Promoted::Fully { progress })
    }

    /// One round. Returns whether anything changed, and what keeps the other locals in memory.
    fn promote_once(&mut self, b: &mut Builder<'_>) -> Result<(bool, Obstacles), Error> {
        loop {
            if let Some(outcome) = promote::run(b, self.privates_are_local, &mut self.budget) {
                return Ok(outcome);
            }
            self.budget.check()?;
            // The phis would have been quadratic. This leaves no wide join, so the next try is the last.
            wide_joins::split(b);
            repair::within_budget(b, &mut self.budget);
            b.body.apply_replacements();
            self.budget.check()?;
            check_limit(b)?;
        }
    }
}
