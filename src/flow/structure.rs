//! Following merge information to nest a function's blocks in ifs and loops, in one walk without recursion.
//!
//! Opening a construct gives its merge, continue and case blocks a [`Role`]. A branch to a block without one goes on
//! in the same list. A branch to a block with one ends the list: by falling off its end if that leads to the right
//! place, and by a jump otherwise.

use nir::{Cursor, If, Instr, Jump, Loop, Value};

use super::block::Terminator;
use super::exits::Exit;
use super::outline::BlockRef;
use super::visibility::{NEVER, Region};
use crate::Limit;
use crate::fault::{Fault, Result};
use crate::translator::Translator;

/// An index into the list of scopes.
pub(super) type ScopeRef = u32;

/// What a branch to a block means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// It leaves this construct.
    Merge(ScopeRef),
    /// It goes to this loop's continue construct.
    Continue(ScopeRef),
    /// It is this loop's back edge.
    Header(ScopeRef),
    /// It falls through to the case at this index.
    Case(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Construct {
    Function,
    /// An if, with the target of its else list until that is begun.
    Selection {
        node: If,
        otherwise: Option<BlockRef>,
    },
    Loop(LoopState),
    /// A switch with only a default, which producers use to be able to break.
    Once(Loop),
    Switch(super::switch::SwitchState),
    /// The case at this index.
    Case(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LoopState {
    pub(super) node: Loop,
    header: Claim,
    /// The continue target, unless that is the header or the continue list is begun.
    continue_target: Option<Claim>,
    is_continued: bool,
    /// The first scope that is inside the continue list, once that is begun.
    pub(super) continue_scopes: Option<ScopeRef>,
}

/// A block whose role a construct has set, with the role to give back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub(super) block: BlockRef,
    outer_role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Scope {
    pub(super) construct: Construct,
    pub(super) parent: ScopeRef,
    pub(super) depth: u32,
    pub(super) merge: Option<Claim>,
    is_merged: bool,
    /// Whether a jump leaves it, so that it must be a loop in the IR.
    pub(super) is_broken_out_of: bool,
    /// The loop that it became, once it is closed.
    pub(super) ir_loop: Option<Loop>,
    /// The last region that is sure to dominate what follows it: for a loop that of its first break, and for the
    /// other constructs their header's.
    pub(super) last_dominator: Region,
    /// The region of a loop's first continue.
    first_continue: Region,
}

impl<'a> Translator<'a> {
    pub(super) fn translate_structured(&mut self, entry: BlockRef) -> Result {
        self.flow.innermost = 0;
        self.open(Construct::Function, None)?;
        let mut next = Some(entry);
        loop {
            next = match next {
                Some(block) => self.enter_block(block)?,
                None if self.flow.innermost == 0 => break,
                None => self.end_list()?,
            };
        }
        if self.flow.scopes.iter().any(|scope| self.merges_outside_its_parent(scope)) {
            self.warn("a merge block lies outside the construct around its header");
        }
        self.store_phi_values()?;
        self.aim_exits();
        if self.flow.visibility.needs_repair { self.repair_dominance() } else { Ok(()) }
    }

    /// Whether a closed construct's merge block is also an outer one's, or was reached only from outside it.
    fn merges_outside_its_parent(&self, scope: &Scope) -> bool {
        scope.merge.is_some_and(|merge| {
            matches!(merge.outer_role, Role::Continue(_) | Role::Merge(_))
                || !scope.is_merged && self.flow.blocks[merge.block as usize].last.is_some()
        })
    }

    #[inline(always)]
    pub(super) fn scope(&mut self, scope: ScopeRef) -> &mut Scope {
        &mut self.flow.scopes[scope as usize]
    }

    #[inline(always)]
    pub(super) fn claim(&mut self, block: BlockRef, role: Role) -> Claim {
        Claim { block, outer_role: std::mem::replace(&mut self.flow.blocks[block as usize].role, role) }
    }

    #[inline(always)]
    pub(super) fn release(&mut self, claim: Claim) {
        self.flow.blocks[claim.block as usize].role = claim.outer_role;
    }

    #[inline(always)]
    pub(super) fn role(&self, block: BlockRef) -> Role {
        self.flow.blocks[block as usize].role
    }

    #[cold]
    pub(super) fn unstructured(&self, block: BlockRef, why: &str) -> Fault {
        Fault::unstructured(self.flow.blocks[block as usize].label, why)
    }

    #[inline(always)]
    pub(super) fn open(&mut self, construct: Construct, merge: Option<BlockRef>) -> Result<ScopeRef> {
        let (scope, parent) = (self.flow.scopes.len() as ScopeRef, self.flow.innermost);
        let depth = self.flow.scopes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        self.options.check(Limit::ControlFlowNesting, depth as usize)?;
        let merge = merge.map(|block| self.claim(block, Role::Merge(scope)));
        let is_loop = matches!(construct, Construct::Loop(_) | Construct::Once(_));
        let opened = Scope {
            construct,
            parent,
            depth,
            merge,
            is_merged: false,
            is_broken_out_of: false,
            ir_loop: None,
            last_dominator: if is_loop { NEVER } else { self.flow.visibility.current },
            first_continue: NEVER,
        };
        self.flow.scopes.push(opened);
        self.flow.innermost = scope;
        Ok(scope)
    }

    /// Translates a block, and gives the one that follows it in the same list.
    #[inline(always)]
    fn enter_block(&mut self, block: BlockRef) -> Result<Option<BlockRef>> {
        let info = self.flow.blocks[block as usize];
        if info.last.is_some() {
            return Err(
                self.unstructured(block, "is reached twice, but is neither a merge block nor a loop header")
            );
        }
        if info.loop_merge != 0 {
            if self.flow.resume_at.take().is_some() {
                return Err(
                    self.unstructured(block, "is both the first block of its function and a loop header")
                );
            }
            self.open_loop(block, info.loop_merge as usize)?;
        }
        match self.translate_block(block)? {
            (Terminator::Branch(target), _) => self.branch(target),
            (Terminator::Conditional { targets: [a, b], .. }, None) if a == b => self.branch(a),
            (Terminator::Conditional { condition, targets }, None) => {
                self.branch_without_merge(condition, targets)
            }
            (Terminator::Conditional { condition, targets }, merge) => {
                self.open_selection(condition, targets, merge)
            }
            (Terminator::Switch { selector, default, pairs }, merge) => {
                self.open_switch(selector, default, pairs, merge)
            }
            (Terminator::Demoted, _) => self.go_on_as_helper(),
            (Terminator::Leave(Jump::Return), _) if self.flow.innermost == 0 => Ok(None),
            (Terminator::Leave(jump), _) => {
                self.b.jump(jump);
                Ok(None)
            }
        }
    }

    fn open_loop(&mut self, header: BlockRef, loop_merge: usize) -> Result {
        let [merge, continue_target] = self.go_to(loop_merge)?.first()?;
        let (merge, continue_target) = (self.block(merge)?, self.block(continue_target)?);
        if merge == header || merge == continue_target {
            return Err(self.unstructured(merge, "is both the merge block of a loop and a part of it"));
        }
        let (scope, node) = (self.flow.scopes.len() as ScopeRef, self.b.push_loop());
        let continue_target =
            (continue_target != header).then(|| self.claim(continue_target, Role::Continue(scope)));
        let header = self.claim(
            header,
            if continue_target.is_some() { Role::Header(scope) } else { Role::Continue(scope) },
        );
        let state = LoopState { node, header, continue_target, is_continued: false, continue_scopes: None };
        self.open(Construct::Loop(state), Some(merge)).map(drop)
    }

    #[inline]
    fn open_selection(
        &mut self,
        condition: Value,
        [then, otherwise]: [BlockRef; 2],
        merge: Option<BlockRef>,
    ) -> Result<Option<BlockRef>> {
        // With one target there is still a construct to leave, and only its then list is used.
        let (condition, otherwise) =
            if then == otherwise { (self.b.imm_bool(true), None) } else { (condition, Some(otherwise)) };
        let node = self.b.push_if(condition);
        self.open(Construct::Selection { node, otherwise }, merge)?;
        self.branch(then)
    }

    /// A conditional branch that heads no construct: normally at least one of its targets leaves one.
    #[inline]
    fn branch_without_merge(&mut self, condition: Value, targets: [BlockRef; 2]) -> Result<Option<BlockRef>> {
        let needs_jump = |t: &Self, block| t.role(block) != Role::Plain && !t.falls_to(t.role(block));
        let is_exit = |t: &Self, block| !matches!(t.role(block), Role::Plain | Role::Header(_));
        let leaving = [needs_jump, is_exit]
            .into_iter()
            .find_map(|test| targets.iter().position(|&block| test(self, block)));
        let Some(leaving) = leaving else {
            self.warn("a block branches two ways inside its construct without a selection merge");
            return self.open_selection(condition, targets, None);
        };
        let node = self.b.push_if(condition);
        if leaving == 1 {
            self.b.push_else(node);
        }
        self.jump_to(targets[leaving])?;
        self.b.pop_if(node);
        self.branch(targets[1 - leaving])
    }

    /// Whether the end of the current list leads to a block with this role.
    #[inline(always)]
    fn falls_to(&self, role: Role) -> bool {
        let innermost = self.flow.innermost;
        let scope = &self.flow.scopes[innermost as usize];
        match (role, &scope.construct) {
            (Role::Merge(target), Construct::Selection { .. } | Construct::Once(_)) => target == innermost,
            (Role::Continue(target), Construct::Loop(state)) => {
                target == innermost && state.continue_scopes.is_none()
            }
            (Role::Header(target), Construct::Loop(state)) => {
                target == innermost && state.continue_scopes.is_some()
            }
            (Role::Merge(target), &Construct::Case(case)) => {
                target == scope.parent && !self.falls_through(case)
            }
            (Role::Case(target), &Construct::Case(case)) => self.are_in_one_switch(case, target),
            _ => false,
        }
    }

    /// Takes a branch at the end of a block. Gives its target if that goes on in the same list.
    #[inline(always)]
    pub(super) fn branch(&mut self, target: BlockRef) -> Result<Option<BlockRef>> {
        match self.role(target) {
            Role::Plain => return Ok(Some(target)),
            role if self.falls_to(role) => drop(self.arrive(target)?),
            _ => self.jump_to(target)?,
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn reach_merge(&mut self, scope: ScopeRef) {
        self.scope(scope).is_merged = true;
    }

    /// Notes that a block with a role is reached. Gives the scope that is left or continued on the way there.
    #[inline(always)]
    fn arrive(&mut self, target: BlockRef) -> Result<(ScopeRef, Jump)> {
        match self.role(target) {
            Role::Merge(scope) => {
                self.reach_merge(scope);
                Ok((scope, Jump::Break))
            }
            Role::Continue(scope) | Role::Header(scope) => {
                if let Construct::Loop(state) = &mut self.scope(scope).construct {
                    state.is_continued = true;
                }
                Ok((scope, Jump::Continue))
            }
            Role::Case(case) => Ok((self.fall_through(case)?, Jump::Break)),
            Role::Plain => Err(self.unstructured(target, "leaves no construct")),
        }
    }

    fn jump_to(&mut self, target: BlockRef) -> Result {
        if matches!(self.role(target), Role::Header(_)) {
            return Err(self.unstructured(
                target,
                "is a loop header whose back edge does not end its continue construct",
            ));
        }
        let (scope, jump) = self.arrive(target)?;
        let (region, left) = (self.flow.visibility.current, self.scope(scope));
        left.is_broken_out_of |= jump == Jump::Break;
        let first = if jump == Jump::Break { &mut left.last_dominator } else { &mut left.first_continue };
        *first = region.min(*first);
        let instr = self.b.jump(jump);
        self.flow.exits.push(Exit { instr, from: self.flow.innermost, target: scope, jump });
        Ok(())
    }

    /// Goes on to the innermost construct's next list, or else to what follows the construct.
    #[inline(always)]
    fn end_list(&mut self) -> Result<Option<BlockRef>> {
        let innermost = self.flow.innermost;
        let scope = &mut self.flow.scopes[innermost as usize];
        let ir_loop = match &mut scope.construct {
            Construct::Selection { node, otherwise } => {
                let node = *node;
                if let Some(otherwise) = otherwise.take() {
                    self.flow.visibility.hide_after(scope.last_dominator);
                    self.b.push_else(node);
                    return self.branch(otherwise);
                }
                self.b.pop_if(node);
                scope.is_broken_out_of.then(|| self.wrap_in_loop(node.start(), node.end()))
            }
            &mut Construct::Loop(state) => match self.begin_continue_list(state) {
                Some(block) => return self.branch(block),
                None => Some(self.close_loop(state)),
            },
            &mut Construct::Once(node) => Some(self.end_once(node)),
            &mut Construct::Case(case) => return self.close_case(case),
            &mut Construct::Switch(state) => match self.next_case(state)? {
                Some(next) => return Ok(next),
                None => self.close_switch(state)?,
            },
            Construct::Function => None,
        };
        let scope = self.scope(innermost);
        scope.ir_loop = ir_loop;
        let (merge, is_merged) = (scope.merge, scope.is_merged);
        self.leave_scope();
        let Some(merge) = merge else { return Ok(None) };
        self.release(merge);
        if is_merged { self.branch(merge.block) } else { Ok(None) }
    }

    #[inline]
    pub(super) fn leave_scope(&mut self) {
        let scope = &self.flow.scopes[self.flow.innermost as usize];
        self.flow.visibility.hide_after(scope.last_dominator);
        self.flow.innermost = scope.parent;
    }

    /// Begins the continue list if the body has just ended and reaches it.
    fn begin_continue_list(&mut self, mut state: LoopState) -> Option<BlockRef> {
        let target = state.continue_target.take()?;
        self.release(target);
        if !state.is_continued {
            return None;
        }
        state.node = self.b.push_continue(state.node);
        let first_continue = self.scope(self.flow.innermost).first_continue;
        self.flow.visibility.hide_after(first_continue);
        state.continue_scopes = Some(self.flow.scopes.len() as ScopeRef);
        self.scope(self.flow.innermost).construct = Construct::Loop(state);
        Some(target.block)
    }

    fn close_loop(&mut self, state: LoopState) -> Loop {
        self.release(state.header);
        self.b.pop_loop(state.node);
        state.node
    }

    /// Ends a loop that runs once, with the cursor at the end of its body.
    pub(super) fn end_once(&mut self, node: Loop) -> Loop {
        if self.b.as_jump(self.b.last_built()).is_none() {
            self.b.jump(Jump::Break);
        }
        self.b.pop_loop(node);
        node
    }

    /// Puts the construct that ends at the cursor in a loop that runs once, so that a break can leave it.
    pub(super) fn wrap_in_loop(&mut self, first: Instr, last: Instr) -> Loop {
        self.b.move_cursor(Cursor::After(last));
        let node = self.b.push_loop();
        self.b.move_here(first, last);
        self.end_once(node)
    }
}
