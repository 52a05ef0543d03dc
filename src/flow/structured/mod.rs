//! Follows a function's merge information to nest its blocks in the IR's ifs and loops, in one pass without recursion.
//!
//! The pass translates a block, and then looks at where it branches. Opening a construct gives its merge block,
//! continue target and case blocks a [`Role`]. A branch to a block without a role continues in the same IR list. A
//! branch to a block with a role ends the list: by running off its end if that leads to the right place, and by a
//! jump otherwise. When a list has ended, the innermost construct starts its next list or is closed. Closing it
//! takes the role from its merge block, and the pass continues there.
//!
//! ```text
//! %head: OpLoopMerge %done %next    loop {            %done, %next and %head get roles
//!        branch %c, %body, %done        if c {} else { break }
//! %body: OpSelectionMerge %join         if d {        %join gets a role
//!        branch %d, %next, %join            continue  %next is not where this list ends, so a jump
//!                                       } else {}     %join is, so no jump
//! %join: ...; branch %next              ...           the selection is closed, and %join is plain again
//! %next: ...; branch %head          } continue { ... }
//! %done: ...                        ...
//! ```
//!
//! Invariants:
//!
//! - Each block is translated at most once, and one that no branch reaches is never translated.
//! - A block's role belongs to an open construct. A [`Claim`] remembers the role that it replaced, for when it closes.
//! - A scope comes after its parent in the list of scopes, and stays there when it is closed.
//! - The path in [`Dominators`] holds only regions that dominate the cursor.
//!
//! Where the merge information breaks these, the error [says so](RawError::in_merge_information), and the caller starts
//! again without it. [`switch`] handles switches, and [`exits`] completes the jumps once all constructs are known.

mod exits;
mod switch;

use nir::{Cursor, If, Instr, Jump, Loop, Value};

use self::exits::Exit;
use self::switch::{Case, NextCase, SwitchState};
use super::blocks::{BlockRef, Blocks, Terminator};
use super::{phis, repair};
use crate::api::Limit;
use crate::arena::ArenaVec;
use crate::error::{RawError, Result};
use crate::function::{Dominators, FunctionTranslator};
use crate::module::Region;

/// An index into the list of scopes.
type ScopeRef = u32;

/// The scope of the function itself, which is the first.
const FUNCTION_SCOPE: ScopeRef = 0;

/// What a branch to a block means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// The block follows in the same list.
    Plain,
    /// The branch leaves this construct.
    Merge(ScopeRef),
    /// The branch goes to this loop's continue construct.
    Continue(ScopeRef),
    /// The branch is this loop's back edge.
    Header(ScopeRef),
    /// The branch falls through to the case at this index.
    Case(u32),
}

#[derive(Clone, Copy, Debug)]
enum Construct {
    Function,
    /// An if. `otherwise` is the target of its else list, until that list is begun.
    Selection {
        node: If,
        otherwise: Option<BlockRef>,
    },
    Loop(LoopState),
    /// A switch with only a default, which producers use to have something to break out of. It is a loop that runs
    /// once.
    Once(Loop),
    Switch(SwitchState),
    /// The case at this index.
    Case(u32),
}

#[derive(Clone, Copy, Debug)]
struct LoopState {
    node: Loop,
    header: Claim,
    /// The continue target, unless that is the header or the continue list is already begun.
    continue_target: Option<Claim>,
    /// Whether any branch reaches the continue target.
    is_continued: bool,
    /// The first scope inside the continue list, once that list is begun.
    continue_scopes: Option<ScopeRef>,
}

/// A block whose role a construct has set, with the role to restore when the construct closes.
#[derive(Clone, Copy, Debug)]
struct Claim {
    block: BlockRef,
    outer_role: Role,
}

/// A construct, open or closed, with its place in the nesting.
#[derive(Clone, Copy, Debug)]
struct Scope {
    construct: Construct,
    parent: ScopeRef,
    depth: u32,
    merge: Option<Claim>,
    /// Whether any branch reaches the merge block.
    is_merged: bool,
    /// Whether a jump leaves it, so that it must be a loop in the IR.
    is_broken_out_of: bool,
    /// The IR loop that it became, once it is closed.
    ir_loop: Option<Loop>,
    /// The last region that is sure to dominate the code after it. That is the region of a loop's first break, and
    /// of any other construct's header.
    last_dominator: Region,
    /// The region of a loop's first continue, which is the last that is sure to dominate the continue list.
    first_continue: Region,
}

/// The state of the pass over one function.
struct Structurizer<'t, 'a> {
    t: &'t mut FunctionTranslator<'a>,
    blocks: &'t mut Blocks<'a>,
    /// The current role of each block.
    roles: &'a mut [Role],
    /// Every construct that was opened so far.
    scopes: ArenaVec<'a, Scope>,
    innermost: ScopeRef,
    /// The cases of the open switches, outermost switch first.
    cases: ArenaVec<'a, Case>,
    /// Every jump that was emitted so far.
    exits: ArenaVec<'a, Exit>,
}

/// Translates the blocks of the current function by its merge information.
#[inline(never)]
pub(super) fn translate<'a>(t: &mut FunctionTranslator<'a>, blocks: &mut Blocks<'a>) -> Result {
    // A construct normally has a header and a merge block of its own.
    const BLOCKS_PER_SCOPE: usize = 2;
    let (arena, count) = (t.module.arena, blocks.count());
    let mut structurizer = Structurizer {
        t,
        blocks,
        roles: arena.alloc_slice_fill_copy(count, Role::Plain),
        scopes: ArenaVec::with_capacity_in(count / BLOCKS_PER_SCOPE + 1, arena),
        innermost: FUNCTION_SCOPE,
        cases: ArenaVec::new_in(arena),
        exits: ArenaVec::new_in(arena),
    };
    structurizer.translate_blocks()?;
    phis::store_incoming_values(structurizer.t, structurizer.blocks)?;
    structurizer.resolve_exits();
    if structurizer.t.needs_repair() { repair::run(structurizer.t) } else { Ok(()) }
}

impl Structurizer<'_, '_> {
    /// The main loop. Each step returns the block that follows in the current list, or `None` if that list has ended.
    fn translate_blocks(&mut self) -> Result {
        self.open(Construct::Function, None)?;
        let mut next = Some(0);
        loop {
            next = match next {
                Some(block) => self.enter_block(block)?,
                None if self.innermost == FUNCTION_SCOPE => break,
                None => self.end_list()?,
            };
        }
        if self.scopes.iter().any(|scope| self.merges_outside_its_parent(scope)) {
            self.t.module.warn("a merge block lies outside the construct around its header");
        }
        Ok(())
    }

    /// Whether a closed construct's merge block also has a role in an outer one, or was reached only from outside it.
    fn merges_outside_its_parent(&self, scope: &Scope) -> bool {
        scope.merge.is_some_and(|merge| {
            matches!(merge.outer_role, Role::Continue(_) | Role::Merge(_))
                || !scope.is_merged && self.blocks.end(merge.block).is_some()
        })
    }

    fn scope(&mut self, scope: ScopeRef) -> &mut Scope {
        &mut self.scopes[scope as usize]
    }

    /// Gives a block a role until the claim is released.
    fn claim(&mut self, block: BlockRef, role: Role) -> Claim {
        Claim { block, outer_role: std::mem::replace(&mut self.roles[block as usize], role) }
    }

    fn release(&mut self, claim: Claim) {
        self.roles[claim.block as usize] = claim.outer_role;
    }

    fn role(&self, block: BlockRef) -> Role {
        self.roles[block as usize]
    }

    #[cold]
    fn merge_error(&self, block: BlockRef, why: &str) -> RawError {
        RawError::in_merge_information(self.blocks.info(block).label, why)
    }

    /// Opens a construct inside the innermost one, and claims its merge block.
    #[inline(always)]
    fn open(&mut self, construct: Construct, merge: Option<BlockRef>) -> Result<ScopeRef> {
        let (scope, parent) = (self.scopes.len() as ScopeRef, self.innermost);
        let depth = self.scopes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        self.t.module.options.check(Limit::ControlFlowNesting, depth as usize)?;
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
            last_dominator: if is_loop { Dominators::KEEP_ALL } else { self.t.dominators().current() },
            first_continue: Dominators::KEEP_ALL,
        };
        self.scopes.push(opened);
        self.innermost = scope;
        Ok(scope)
    }

    /// Translates a block and its terminator.
    fn enter_block(&mut self, block: BlockRef) -> Result<Option<BlockRef>> {
        let info = self.blocks.info(block);
        if self.blocks.end(block).is_some() {
            return Err(
                self.merge_error(block, "is reached twice, but is neither a merge block nor a loop header")
            );
        }
        if info.loop_merge != 0 {
            if self.blocks.is_begun() {
                return Err(
                    self.merge_error(block, "is both the first block of its function and a loop header")
                );
            }
            self.open_loop(block, info.loop_merge as usize)?;
        }
        match self.blocks.translate(self.t, block)? {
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
            (Terminator::Leave(Jump::Return), _) if self.innermost == FUNCTION_SCOPE => Ok(None),
            (Terminator::Leave(jump), _) => {
                self.t.b.jump(jump);
                Ok(None)
            }
        }
    }

    fn open_loop(&mut self, header: BlockRef, loop_merge: usize) -> Result {
        let [merge, continue_target, control] = self.t.module.go_to(loop_merge)?.first()?;
        let (merge, continue_target) =
            (self.blocks.find(&self.t.module, merge)?, self.blocks.find(&self.t.module, continue_target)?);
        if merge == header || merge == continue_target {
            return Err(self.merge_error(merge, "is both the merge block of a loop and a part of it"));
        }
        let (scope, node) = (self.scopes.len() as ScopeRef, self.t.b.push_loop());
        self.t.b.set_hint(node.start(), crate::words::hint(control));
        let continue_target =
            (continue_target != header).then(|| self.claim(continue_target, Role::Continue(scope)));
        let header = self.claim(
            header,
            if continue_target.is_some() { Role::Header(scope) } else { Role::Continue(scope) },
        );
        let state = LoopState { node, header, continue_target, is_continued: false, continue_scopes: None };
        self.open(Construct::Loop(state), Some(merge))?;
        Ok(())
    }

    /// Opens an if, and starts its then list.
    #[inline]
    fn open_selection(
        &mut self,
        condition: Value,
        [then, otherwise]: [BlockRef; 2],
        merge: Option<BlockRef>,
    ) -> Result<Option<BlockRef>> {
        // With one target there is still a construct to leave, and only its then list is used.
        let (condition, otherwise) =
            if then == otherwise { (self.t.b.imm_bool(true), None) } else { (condition, Some(otherwise)) };
        let node = self.t.b.push_if(condition);
        self.t.b.set_hint(node.start(), self.blocks.selection_hint());
        self.open(Construct::Selection { node, otherwise }, merge)?;
        self.branch(then)
    }

    /// Translates a conditional branch without a selection merge. Normally one of its targets leaves a construct, so it
    /// becomes `if c { jump }`, and the list continues with the other target.
    fn branch_without_merge(&mut self, condition: Value, targets: [BlockRef; 2]) -> Result<Option<BlockRef>> {
        let roles = targets.map(|block| self.role(block));
        // Prefer a target that needs a jump anyway. A back edge cannot be made by a jump.
        let needs_jump = roles.iter().position(|&role| role != Role::Plain && !self.falls_to(role));
        let can_jump = || roles.iter().position(|role| !matches!(role, Role::Plain | Role::Header(_)));
        let Some(leaving) = needs_jump.or_else(can_jump) else {
            self.t.module.warn("a block branches two ways inside its construct without a selection merge");
            return self.open_selection(condition, targets, None);
        };
        let node = self.t.b.push_if(condition);
        if leaving == 1 {
            self.t.b.push_else(node);
        }
        self.jump_to(targets[leaving])?;
        self.t.b.pop_if(node);
        self.branch(targets[1 - leaving])
    }

    /// Whether running off the end of the current list leads to a block with this role.
    #[inline(always)]
    fn falls_to(&self, role: Role) -> bool {
        let innermost = self.innermost;
        let scope = &self.scopes[innermost as usize];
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

    /// Takes a branch at the end of a block. Returns the target if it follows in the same list.
    #[inline(always)]
    fn branch(&mut self, target: BlockRef) -> Result<Option<BlockRef>> {
        match self.role(target) {
            Role::Plain => return Ok(Some(target)),
            role if self.falls_to(role) => _ = self.arrive(target)?,
            _ => self.jump_to(target)?,
        }
        Ok(None)
    }

    /// Notes that a block with a role is reached. Returns the scope that a jump to it must leave or continue.
    #[inline(always)]
    fn arrive(&mut self, target: BlockRef) -> Result<(ScopeRef, Jump)> {
        match self.role(target) {
            Role::Merge(scope) => {
                self.scope(scope).is_merged = true;
                Ok((scope, Jump::Break))
            }
            Role::Continue(scope) | Role::Header(scope) => {
                if let Construct::Loop(state) = &mut self.scope(scope).construct {
                    state.is_continued = true;
                }
                Ok((scope, Jump::Continue))
            }
            Role::Case(case) => Ok((self.fall_through(case)?, Jump::Break)),
            Role::Plain => Err(self.merge_error(target, "leaves no construct")),
        }
    }

    /// Emits a break or a continue to a block with a role. It may have to pass other IR loops, which [`exits`] sees to.
    fn jump_to(&mut self, target: BlockRef) -> Result {
        if matches!(self.role(target), Role::Header(_)) {
            return Err(self.merge_error(
                target,
                "is a loop header whose back edge does not end its continue construct",
            ));
        }
        let (scope, jump) = self.arrive(target)?;
        let (region, left) = (self.t.dominators().current(), self.scope(scope));
        left.is_broken_out_of |= jump == Jump::Break;
        let first = if jump == Jump::Break { &mut left.last_dominator } else { &mut left.first_continue };
        *first = region.min(*first);
        let instr = self.t.b.jump(jump);
        self.exits.push(Exit { instr, from: self.innermost, target: scope, jump });
        Ok(())
    }

    /// Called when a list has ended. Starts the innermost construct's next list, or else closes the construct and
    /// branches to its merge block.
    fn end_list(&mut self) -> Result<Option<BlockRef>> {
        let innermost = self.innermost;
        let scope = &mut self.scopes[innermost as usize];
        let ir_loop = match &mut scope.construct {
            Construct::Selection { node, otherwise } => {
                let node = *node;
                if let Some(otherwise) = otherwise.take() {
                    self.t.dominators().hide_after(scope.last_dominator);
                    self.t.b.push_else(node);
                    return self.branch(otherwise);
                }
                self.t.b.pop_if(node);
                if scope.is_broken_out_of { Some(self.wrap_in_loop(node.start(), node.end())) } else { None }
            }
            &mut Construct::Loop(state) => match self.begin_continue_list(state) {
                Some(block) => return self.branch(block),
                None => Some(self.close_loop(state)),
            },
            &mut Construct::Once(node) => Some(self.end_once(node)),
            &mut Construct::Case(case) => return self.close_case(case),
            &mut Construct::Switch(state) => match self.next_case(state)? {
                NextCase::Begun(next) => return Ok(next),
                NextCase::NoneLeft => self.close_switch(state)?,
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

    /// Makes the parent of the innermost scope the innermost.
    #[inline]
    fn leave_scope(&mut self) {
        let scope = &self.scopes[self.innermost as usize];
        self.t.dominators().hide_after(scope.last_dominator);
        self.innermost = scope.parent;
    }

    /// Begins a loop's continue list, if its body has just ended and some branch reaches the continue target.
    fn begin_continue_list(&mut self, mut state: LoopState) -> Option<BlockRef> {
        let target = state.continue_target.take()?;
        self.release(target);
        if !state.is_continued {
            return None;
        }
        state.node = self.t.b.push_continue(state.node);
        let first_continue = self.scope(self.innermost).first_continue;
        self.t.dominators().hide_after(first_continue);
        state.continue_scopes = Some(self.scopes.len() as ScopeRef);
        self.scope(self.innermost).construct = Construct::Loop(state);
        Some(target.block)
    }

    fn close_loop(&mut self, state: LoopState) -> Loop {
        self.release(state.header);
        self.t.b.pop_loop(state.node);
        state.node
    }

    /// Ends a loop that runs once. The cursor is at the end of its body.
    fn end_once(&mut self, node: Loop) -> Loop {
        if self.t.b.as_jump(self.t.b.last_built()).is_none() {
            self.t.b.jump(Jump::Break);
        }
        self.t.b.pop_loop(node);
        node
    }

    /// Wraps the code from `first` to `last` in a loop that runs once, so that a break can leave it.
    fn wrap_in_loop(&mut self, first: Instr, last: Instr) -> Loop {
        self.t.b.move_cursor(Cursor::After(last));
        let node = self.t.b.push_loop();
        self.t.b.move_here(first, last);
        self.end_once(node)
    }

    /// Sends an invocation that a discard has demoted to the merge block of the innermost construct that has one.
    #[cold]
    fn go_on_as_helper(&mut self) -> Result<Option<BlockRef>> {
        let mut scope = *self.scope(self.innermost);
        while scope.depth != 0 {
            self.t.module.spend(1)?;
            if let Some(merge) = scope.merge {
                return self.branch(merge.block);
            }
            scope = *self.scope(scope.parent);
        }
        self.t.b.jump(Jump::Return);
        Ok(None)
    }
}
