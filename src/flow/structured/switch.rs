//! Turns a switch into a row of sibling ifs.
//!
//! A case runs if the selector matches it, or if the case that falls through to it has run. The default runs if no
//! other case matches:
//!
//! ```text
//! switch x {                      if x == 1 { A }
//!     case 1: A                   if x == 1 || x == 2 { B }
//!     case 2: B; break            if !(x == 1 || x == 2) { C }
//!     default: C
//! }
//! ```
//!
//! Which case falls through to which is known only once they are translated. So each case is first built in an if
//! with a placeholder for a condition. When the switch closes, the ifs are put in fall-through order and get their
//! conditions. If a case breaks from anywhere but its end, the row is wrapped in a loop that runs once.

use nir::{AluFlags, AluOp, Hint, If, Instr, Loop, Shape, Value};

use super::{Claim, Construct, Role, ScopeRef, Structurizer};
use crate::error::Result;
use crate::flow::blocks::BlockRef;

#[derive(Clone, Copy, Debug)]
pub(super) struct SwitchState {
    selector: Value,
    /// The if of each case gets the switch's hint.
    hint: Hint,
    /// The switch's cases are those from this index to the end of the list of cases.
    first_case: u32,
    /// The index of the case to translate next.
    next_case: u32,
    /// The scope of the case that is being translated.
    open_case: ScopeRef,
}

/// One distinct target of a switch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    switch: ScopeRef,
    target: Claim,
    /// Whether the target leaves the switch, so that the case has no block of its own.
    is_exit: bool,
    is_default: bool,
    /// The condition that the selector equals one of its literals.
    matches: Option<Value>,
    falls_to: Option<u32>,
    is_fallen_into: bool,
    /// Its if, and the first and last marker of all its code, until it is put in its place.
    built: Option<(If, Instr, Instr)>,
}

/// The outcome of [`Structurizer::next_case`].
pub(super) enum NextCase {
    /// A case has begun, with this block unless its list is already complete.
    Begun(Option<BlockRef>),
    NoneLeft,
}

impl Structurizer<'_, '_> {
    /// Opens a switch, emits the comparisons with its literals, and claims the target of each case.
    pub(super) fn open_switch(
        &mut self,
        selector: Value,
        default: BlockRef,
        pairs: &[u32],
        merge: Option<BlockRef>,
    ) -> Result<Option<BlockRef>> {
        if merge.is_none() {
            self.t.module.warn("a switch has no selection merge");
        }
        if pairs.is_empty() {
            let node = self.t.b.push_loop();
            self.open(Construct::Once(node), merge)?;
            return self.branch(default);
        }
        let first_case = self.cases.len() as u32;
        let switch = self.open(
            Construct::Switch(SwitchState {
                selector,
                hint: self.blocks.selection_hint(),
                first_case,
                next_case: first_case,
                open_case: 0,
            }),
            merge,
        )?;
        let bit_size = self.t.b.shape(selector).bit_size();
        let pair_words = if bit_size == 64 { 3 } else { 2 };
        ensure!(
            pairs.len().is_multiple_of(pair_words),
            Malformed,
            "the literals do not have the size of the selector"
        );

        self.t.b.set_alu_flags(AluFlags::empty());
        for pair in pairs.chunks_exact(pair_words) {
            let (literal, label) = pair.split_at(pair_words - 1);
            let literal = self.t.b.imm(crate::words::wide_literal(literal), bit_size);
            let equal = self.t.b.alu_plain(AluOp::IEQ, Shape::BOOL, [selector, literal]);
            let case = self.case_of(switch, self.blocks.find(&self.t.module, label[0])?);
            self.cases[case].matches = self.either(self.cases[case].matches, Some(equal));
        }
        let case = self.case_of(switch, default);
        self.cases[case].is_default = true;
        // A target outside the switch was claimed only to find its duplicates.
        for index in first_case as usize..self.cases.len() {
            let case = self.cases[index];
            if case.is_exit {
                self.release(case.target);
            }
        }
        Ok(None)
    }

    /// The index of the case with this target. The case is added if it is new.
    fn case_of(&mut self, switch: ScopeRef, target: BlockRef) -> usize {
        let role = self.role(target);
        if let Role::Case(case) = role
            && self.cases[case as usize].switch == switch
        {
            return case as usize;
        }
        let index = self.cases.len();
        let (target, is_exit) = (self.claim(target, Role::Case(index as u32)), role != Role::Plain);
        let (is_default, is_fallen_into) = (false, false);
        self.cases.push(Case {
            switch,
            target,
            is_exit,
            is_default,
            matches: None,
            falls_to: None,
            is_fallen_into,
            built: None,
        });
        index
    }

    /// The disjunction of two conditions, either of which may be missing.
    fn either(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.t.b.alu_plain(AluOp::IOR, Shape::BOOL, [a, b])),
            _ => a.or(b),
        }
    }

    /// Begins the next case of the innermost switch.
    pub(super) fn next_case(&mut self, mut state: SwitchState) -> Result<NextCase> {
        let (switch, index) = (self.innermost, state.next_case);
        let Some(&case) = self.cases.get(index as usize) else { return Ok(NextCase::NoneLeft) };
        (state.next_case, state.open_case) = (index + 1, self.scopes.len() as ScopeRef);
        self.scope(switch).construct = Construct::Switch(state);
        if case.is_exit && self.role(case.target.block) == Role::Merge(switch) {
            self.scope(switch).is_merged = true;
            return Ok(NextCase::Begun(None));
        }
        let node = self.t.b.push_if(state.selector);
        self.t.b.set_hint(node.start(), state.hint);
        self.cases[index as usize].built = Some((node, node.start(), node.end()));
        let scope = self.open(Construct::Case(index), None)?;
        self.scope(scope).last_dominator = self.scope(switch).last_dominator;
        if case.is_exit {
            self.branch(case.target.block).map(NextCase::Begun)
        } else {
            Ok(NextCase::Begun(Some(case.target.block)))
        }
    }

    /// Ends a case's if. If the case falls through from anywhere but its end, it gets a loop to break out of.
    pub(super) fn close_case(&mut self, index: u32) -> Result<Option<BlockRef>> {
        let scope = self.innermost;
        if let Some((node, ..)) = self.cases[index as usize].built {
            self.t.b.pop_if(node);
            if self.scope(scope).is_broken_out_of {
                let wrapper = self.wrap_in_loop(node.start(), node.end());
                self.scope(scope).ir_loop = Some(wrapper);
                self.cases[index as usize].built = Some((node, wrapper.start(), wrapper.end()));
            }
        }
        self.leave_scope();
        Ok(None)
    }

    pub(super) fn falls_through(&self, case: u32) -> bool {
        self.cases[case as usize].falls_to.is_some()
    }

    pub(super) fn are_in_one_switch(&self, a: u32, b: u32) -> bool {
        self.cases[a as usize].switch == self.cases[b as usize].switch
    }

    /// Notes that the open case of a switch falls through to `target`, and returns the open case's scope.
    pub(super) fn fall_through(&mut self, target: u32) -> Result<ScopeRef> {
        let Case { switch, target: Claim { block, .. }, is_fallen_into, .. } = self.cases[target as usize];
        if let Construct::Switch(SwitchState { next_case, open_case, .. }) = self.scope(switch).construct {
            let source = &mut self.cases[next_case as usize - 1];
            if source.falls_to.replace(target).map_or(!is_fallen_into, |earlier| earlier == target) {
                self.cases[target as usize].is_fallen_into = true;
                return Ok(open_case);
            }
        }
        Err(self.merge_error(
            block,
            "is a case that two cases fall through to, or one of two that a case falls through to",
        ))
    }

    /// Orders the cases so that each follows the one that falls through to it. Returns the loop around them, if a break
    /// needs one.
    pub(super) fn close_switch(&mut self, state: SwitchState) -> Result<Option<Loop>> {
        let cases = state.first_case as usize..self.cases.len();
        self.t.b.set_alu_flags(AluFlags::empty());
        let wrapper =
            if self.scope(self.innermost).is_broken_out_of { Some(self.t.b.push_loop()) } else { None };
        // Each chain of fall-throughs starts at a case that nothing falls into. One that is left over is on a cycle.
        for first in cases.clone() {
            let mut next = (!self.cases[first].is_fallen_into).then_some(first as u32);
            let mut runs = None;
            while let Some(index) = next {
                runs = self.place_case(index as usize, runs, cases.clone());
                next = self.cases[index as usize].falls_to;
            }
        }
        for index in cases.clone().rev() {
            let Case { target, is_exit, built, .. } = self.cases[index];
            if built.is_some() {
                return Err(self.merge_error(target.block, "is a case that falls through to itself"));
            } else if !is_exit {
                self.release(target);
            }
        }
        self.cases.truncate(cases.start);
        Ok(wrapper.map(|node| self.end_once(node)))
    }

    /// Moves a case to the cursor, and gives it its condition, which it also returns. `fallen` is the condition of the
    /// case that falls through to it, and `all` are the cases of the switch.
    fn place_case(
        &mut self,
        index: usize,
        fallen: Option<Value>,
        all: std::ops::Range<usize>,
    ) -> Option<Value> {
        let (node, first, last) = self.cases[index].built.take()?;
        let mut chosen = self.cases[index].matches;
        if self.cases[index].is_default {
            let others = all
                .filter(|&other| other != index)
                .fold(None, |any, other| self.either(any, self.cases[other].matches));
            chosen = Some(match others {
                Some(others) => self.t.b.inot(others),
                None => self.t.b.imm_bool(true),
            });
        }
        let runs = self.either(fallen, chosen)?;
        self.t.b.set_source(node.start(), 0, runs);
        self.t.b.move_here(first, last);
        Some(runs)
    }
}
