//! Switches, which become a row of sibling ifs.
//!
//! Which case falls through to which shows only as they are translated. So each is built in an if without a real
//! condition, and when all are done they are put in order and get their conditions.

use nir::{AluFlags, AluOp, If, Instr, Loop, Shape, Value};

use super::outline::BlockRef;
use super::structure::{Claim, Construct, Role, ScopeRef};
use crate::fault::Result;
use crate::translator::Translator;

#[derive(Clone, Copy, Debug)]
pub(super) struct SwitchState {
    selector: Value,
    /// The switch's cases are those from this index to the end of the list.
    first_case: u32,
    /// The index of the case to translate next.
    next_case: u32,
    /// The case that is being translated.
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
    /// Whether the selector equals one of its literals.
    matches: Option<Value>,
    falls_to: Option<u32>,
    is_fallen_into: bool,
    /// Its if, and the first and last marker of all its code.
    built: Option<(If, Instr, Instr)>,
}

impl Translator<'_> {
    pub(super) fn open_switch(
        &mut self,
        selector: Value,
        default: BlockRef,
        pairs: &[u32],
        merge: Option<BlockRef>,
    ) -> Result<Option<BlockRef>> {
        if merge.is_none() {
            self.warn("a switch has no selection merge");
        }
        if pairs.is_empty() {
            let node = self.b.push_loop();
            self.open(Construct::Once(node), merge)?;
            return self.branch(default);
        }
        let first_case = self.flow.cases.len() as u32;
        let switch = self.open(
            Construct::Switch(SwitchState { selector, first_case, next_case: first_case, open_case: 0 }),
            merge,
        )?;
        let bit_size = self.b.shape(selector).bit_size();
        let pair_words = if bit_size == 64 { 3 } else { 2 };
        ensure!(
            pairs.len().is_multiple_of(pair_words),
            Malformed,
            "the literals do not have the size of the selector"
        );

        self.b.set_alu_flags(AluFlags::empty());
        for pair in pairs.chunks_exact(pair_words) {
            let (literal, label) = pair.split_at(pair_words - 1);
            let literal =
                self.b.imm(literal.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word)), bit_size);
            let equal = self.b.alu_plain(AluOp::IEQ, Shape::BOOL, [selector, literal]);
            let case = self.case_of(switch, self.block(label[0])?);
            self.flow.cases[case].matches = self.either(self.flow.cases[case].matches, Some(equal));
        }
        let case = self.case_of(switch, default);
        self.flow.cases[case].is_default = true;
        for index in first_case as usize..self.flow.cases.len() {
            let case = self.flow.cases[index];
            if case.is_exit {
                self.release(case.target);
            }
        }
        Ok(None)
    }

    /// The index of the case with this target, which is added if it is new.
    fn case_of(&mut self, switch: ScopeRef, target: BlockRef) -> usize {
        let role = self.role(target);
        if let Role::Case(case) = role
            && self.flow.cases[case as usize].switch == switch
        {
            return case as usize;
        }
        let index = self.flow.cases.len();
        let (target, is_exit) = (self.claim(target, Role::Case(index as u32)), role != Role::Plain);
        let (is_default, is_fallen_into) = (false, false);
        self.flow.cases.push(Case {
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

    fn either(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.b.alu_plain(AluOp::IOR, Shape::BOOL, [a, b])),
            _ => a.or(b),
        }
    }

    /// Begins the next case, if there is one, and gives its first block.
    pub(super) fn next_case(&mut self, mut state: SwitchState) -> Result<Option<Option<BlockRef>>> {
        let (switch, index) = (self.flow.innermost, state.next_case);
        let Some(&case) = self.flow.cases.get(index as usize) else { return Ok(None) };
        (state.next_case, state.open_case) = (index + 1, self.flow.scopes.len() as ScopeRef);
        self.scope(switch).construct = Construct::Switch(state);
        if case.is_exit && self.role(case.target.block) == Role::Merge(switch) {
            self.reach_merge(switch);
            return Ok(Some(None));
        }
        let node = self.b.push_if(state.selector);
        self.flow.cases[index as usize].built = Some((node, node.start(), node.end()));
        let scope = self.open(Construct::Case(index), None)?;
        self.scope(scope).last_dominator = self.scope(switch).last_dominator;
        if case.is_exit {
            self.branch(case.target.block).map(Some)
        } else {
            Ok(Some(Some(case.target.block)))
        }
    }

    pub(super) fn close_case(&mut self, index: u32) -> Result<Option<BlockRef>> {
        let scope = self.flow.innermost;
        if let Some((node, ..)) = self.flow.cases[index as usize].built {
            self.b.pop_if(node);
            if self.scope(scope).is_broken_out_of {
                let wrapper = self.wrap_in_loop(node.start(), node.end());
                self.scope(scope).ir_loop = Some(wrapper);
                self.flow.cases[index as usize].built = Some((node, wrapper.start(), wrapper.end()));
            }
        }
        self.leave_scope();
        Ok(None)
    }

    pub(super) fn falls_through(&self, case: u32) -> bool {
        self.flow.cases[case as usize].falls_to.is_some()
    }

    pub(super) fn are_in_one_switch(&self, a: u32, b: u32) -> bool {
        self.flow.cases[a as usize].switch == self.flow.cases[b as usize].switch
    }

    /// Notes that the open case of a switch falls through to `target`, and gives the open case's scope.
    pub(super) fn fall_through(&mut self, target: u32) -> Result<ScopeRef> {
        let Case { switch, target: Claim { block, .. }, is_fallen_into, .. } =
            self.flow.cases[target as usize];
        if let Construct::Switch(SwitchState { next_case, open_case, .. }) = self.scope(switch).construct {
            let source = &mut self.flow.cases[next_case as usize - 1];
            if source.falls_to.replace(target).map_or(!is_fallen_into, |earlier| earlier == target) {
                self.flow.cases[target as usize].is_fallen_into = true;
                return Ok(open_case);
            }
        }
        Err(self.unstructured(
            block,
            "is a case that two cases fall through to, or one of two that a case falls through to",
        ))
    }

    /// Puts the cases in an order in which each follows the one that falls through to it. Gives the loop around
    /// them, if a jump needs one.
    pub(super) fn close_switch(&mut self, state: SwitchState) -> Result<Option<Loop>> {
        let cases = state.first_case as usize..self.flow.cases.len();
        self.b.set_alu_flags(AluFlags::empty());
        let wrapper = self.scope(self.flow.innermost).is_broken_out_of.then(|| self.b.push_loop());
        for first in cases.clone() {
            let mut next = (!self.flow.cases[first].is_fallen_into).then_some(first as u32);
            let mut runs = None;
            while let Some(index) = next {
                runs = self.place_case(index as usize, runs, cases.clone());
                next = self.flow.cases[index as usize].falls_to;
            }
        }
        for index in cases.clone().rev() {
            let Case { target, is_exit, built, .. } = self.flow.cases[index];
            if built.is_some() {
                return Err(self.unstructured(target.block, "is a case that falls through to itself"));
            } else if !is_exit {
                self.release(target);
            }
        }
        self.flow.cases.truncate(cases.start);
        Ok(wrapper.map(|node| self.end_once(node)))
    }

    /// Moves a case to the cursor and gives it its condition, which it returns. `fallen` is that of the case before.
    fn place_case(
        &mut self,
        index: usize,
        fallen: Option<Value>,
        all: std::ops::Range<usize>,
    ) -> Option<Value> {
        let (node, first, last) = self.flow.cases[index].built.take()?;
        let mut chosen = self.flow.cases[index].matches;
        if self.flow.cases[index].is_default {
            let others = all
                .filter(|&other| other != index)
                .fold(None, |any, other| self.either(any, self.flow.cases[other].matches));
            chosen = Some(match others {
                Some(others) => self.b.inot(others),
                None => self.b.imm_bool(true),
            });
        }
        let runs = self.either(fallen, chosen)?;
        self.b.set_source(node.start(), 0, runs);
        self.b.move_here(first, last);
        Some(runs)
    }
}
