//! Making every definition dominate its uses.
//!
//! Rewriting switches and deep exits adds paths that are never taken, and an invalid module may have real ones. A
//! value that is used beyond its reach goes through a local, and a deref is built again at the use. One walk finds
//! them. It may take a value for hidden that is not, which costs a local and is still right.

use std::collections::BTreeMap;

use bumpalo::collections::Vec as BumpVec;
use nir::{
    Access, BaseType, Cursor, Instr, InstrKind, Jump, Marker, Mode, Shape, TypeKind, Value, Variable,
    VariableId,
};

use crate::fault::Result;
use crate::translator::Translator;

/// A block's number. They count up along the list from 1, and 0 is never visible.
type Number = u32;
const NEVER: Number = Number::MAX;

/// An open if or loop.
#[derive(Clone, Copy)]
struct Open {
    /// For an if, the block before it, and whether its then list was left by a jump.
    before: Number,
    then_jumped: bool,
    /// For a loop, the jumps of the loop around it.
    outer_jumps: FirstJumps,
}

/// The blocks of the first break and the first continue of a loop. What comes later may be skipped.
#[derive(Clone, Copy)]
struct FirstJumps {
    breaks: Number,
    continues: Number,
}

const NO_JUMPS: FirstJumps = FirstJumps { breaks: NEVER, continues: NEVER };

/// The blocks that dominate the current one.
struct Reach<'a> {
    block_of: &'a mut [Number],
    is_visible: BumpVec<'a, bool>,
    path: BumpVec<'a, Number>,
    open: BumpVec<'a, Open>,
    current: Number,
    jumps: FirstJumps,
    has_jumped: bool,
}

impl Reach<'_> {
    #[inline(always)]
    fn sees(&self, value: Value) -> bool {
        // What the repair itself builds has no block, and serves only the use that it was built for.
        self.block_of.get(value.index()).is_some_and(|&block| self.is_visible[block as usize])
    }

    #[inline]
    fn hide_after(&mut self, last_kept: Number) {
        while let Some(&block) = self.path.last().filter(|&&block| block > last_kept) {
            self.is_visible[block as usize] = false;
            self.path.pop();
        }
    }

    #[inline]
    fn start_block(&mut self) {
        self.current = self.is_visible.len() as Number;
        self.is_visible.push(true);
        self.path.push(self.current);
        self.has_jumped = false;
    }

    #[inline]
    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::Break => self.jumps.breaks = self.jumps.breaks.min(self.current),
            Jump::Continue => self.jumps.continues = self.jumps.continues.min(self.current),
            _ => {}
        }
        self.has_jumped = true;
    }

    #[inline]
    fn pass(&mut self, marker: Marker) {
        let opened = Open { before: self.current, then_jumped: false, outer_jumps: self.jumps };
        let last_kept = match marker {
            Marker::If | Marker::Loop => {
                self.open.push(opened);
                self.jumps = if marker == Marker::Loop { NO_JUMPS } else { self.jumps };
                NEVER
            }
            Marker::Else => self.open.last_mut().map_or(0, |open| {
                open.then_jumped = self.has_jumped;
                open.before
            }),
            Marker::EndIf => {
                self.open.pop().map_or(0, |open| if open.then_jumped { NEVER } else { open.before })
            }
            Marker::Continuing => self.jumps.continues,
            _ => {
                let outer_jumps = self.open.pop().map_or(NO_JUMPS, |open| open.outer_jumps);
                std::mem::replace(&mut self.jumps, outer_jumps).breaks
            }
        };
        self.hide_after(last_kept);
        self.start_block();
    }
}

impl<'a> Translator<'a> {
    pub(super) fn repair_dominance(&mut self) -> Result {
        let blocks = 3 * self.flow.scopes.len() + 8;
        let mut reach = Reach {
            block_of: self.arena.alloc_slice_fill_copy(self.b.bound(), 0),
            is_visible: BumpVec::with_capacity_in(2 * blocks, self.arena),
            path: BumpVec::with_capacity_in(blocks, self.arena),
            open: BumpVec::with_capacity_in(16, self.arena),
            current: 0,
            jumps: NO_JUMPS,
            has_jumped: false,
        };
        reach.is_visible.push(false);
        reach.start_block();
        let mut locals = BTreeMap::new();
        let mut instr = self.b.next(Instr::START);
        while instr != Instr::END {
            if instr.index() < reach.block_of.len() {
                if !self.b.sources(instr).all(|source| reach.sees(source)) {
                    self.repair_sources(instr, &reach, &mut locals)?;
                }
                reach.block_of[instr.index()] = reach.current;
            }
            if let Some(marker) = self.b.as_marker(instr) {
                reach.pass(marker);
            } else if let Some(jump) = self.b.as_jump(instr) {
                reach.jump(jump);
            }
            instr = self.b.next(instr);
        }
        Ok(())
    }

    #[cold]
    fn repair_sources(
        &mut self,
        user: Instr,
        reach: &Reach<'_>,
        locals: &mut BTreeMap<Value, VariableId>,
    ) -> Result {
        let mut users = vec![user];
        while let Some(user) = users.pop() {
            let hidden: Vec<_> =
                self.b.sources(user).enumerate().filter(|&(_, source)| !reach.sees(source)).collect();
            for (position, source) in hidden {
                self.spend(1)?;
                let nearby = if matches!(
                    self.b.kind(source),
                    InstrKind::Deref(_) | InstrKind::Const(_) | InstrKind::Undef
                ) {
                    self.b.set_cursor(Cursor::Before(user));
                    let copy = self.b.duplicate(source.instr());
                    users.push(copy);
                    Value::from_index(copy.index())
                } else {
                    let local = *locals.entry(source).or_insert_with(|| self.keep_in_local(source));
                    self.b.set_cursor(Cursor::Before(user));
                    let deref = self.b.deref_var(local);
                    self.b.load(deref, Access::empty())
                };
                self.b.set_source(user, position, nearby);
            }
        }
        Ok(())
    }

    fn keep_in_local(&mut self, value: Value) -> VariableId {
        let ty = self.type_holding(self.b.shape(value));
        let local = self.b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
        self.b.set_cursor(Cursor::After(value.instr()));
        let deref = self.b.deref_var(local);
        self.b.store(deref, value, Access::empty());
        local
    }

    fn type_holding(&mut self, shape: Shape) -> nir::Type {
        match shape.mode() {
            Some(mode) => self.b.shader_mut().add_type(TypeKind::Pointer(mode, shape.pointee())),
            None => nir::Type::vector(
                BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Bool),
                shape.components(),
            ),
        }
    }
}
