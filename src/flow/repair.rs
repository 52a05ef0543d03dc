//! Makes every definition dominate its uses again.
//!
//! Rewriting switches and exits through several loops adds paths that are never taken, and an invalid module may have
//! real ones. A value that is used where its definition does not dominate is stored to a local and loaded at the use,
//! and `to_ssa` later turns that local into phis. A deref, a constant or an undef is emitted again instead. One pass
//! over the body finds those uses, by replaying its ifs and loops into [`Dominators`].
//!
//! With structured control flow, the pass runs only if some operand was not dominated when it was read. Running it on
//! every function would add 11% to the instructions that translating small shaders takes, and 18% for large ones.
//!
//! [`Builder::repair_ssa`] does not replace it, for two reasons. That needs each definition to precede its uses in the
//! list, which an invalid module can break through a phi or a reordered case. And it costs twice as much (21% and 41%),
//! which every function of a kernel would pay.

use std::collections::BTreeMap;

use bumpalo::Bump;
use nir::{
    Access, BaseType, Builder, Cursor, Instr, InstrKind, Jump, Marker, Mode, TypeKind, Value, Variable,
    VariableId,
};

use crate::arena::ArenaVec;
use crate::error::Result;
use crate::function::{Dominators, FunctionTranslator};
use crate::module::Region;

/// An open if or loop.
#[derive(Clone, Copy)]
struct Open {
    /// For an if, the region before it, and whether its then list ended in a jump.
    before: Region,
    then_jumped: bool,
    /// For a loop, the jumps of the loop around it.
    outer_jumps: FirstJumps,
}

/// The regions of a loop's first break and first continue. The code after either may be skipped on the way to its
/// target.
#[derive(Clone, Copy)]
struct FirstJumps {
    breaks: Region,
    continues: Region,
}

const NO_JUMPS: FirstJumps = FirstJumps { breaks: Dominators::KEEP_ALL, continues: Dominators::KEEP_ALL };

/// The state of the pass at one instruction. Each IR block is a region.
struct Replay<'a> {
    dominators: Dominators<'a>,
    /// The region of each instruction that has been passed, and 0 for the others.
    region_of: &'a mut [Region],
    open: ArenaVec<'a, Open>,
    /// The jumps of the innermost loop.
    jumps: FirstJumps,
    has_jumped: bool,
}

impl<'a> Replay<'a> {
    fn new(instructions: usize, arena: &'a Bump) -> Self {
        let mut dominators = Dominators::new(arena);
        dominators.start_region();
        let region_of = arena.alloc_slice_fill_copy(instructions, 0);
        Self { dominators, region_of, open: ArenaVec::new_in(arena), jumps: NO_JUMPS, has_jumped: false }
    }

    /// What the repair itself emits has no region, so it serves only the use that it was made for.
    fn dominates(&self, value: Value) -> bool {
        self.region_of.get(value.index()).is_some_and(|&region| self.dominators.dominates(region))
    }

    fn pass_jump(&mut self, jump: Jump) {
        match jump {
            Jump::Break => self.jumps.breaks = self.jumps.breaks.min(self.dominators.current()),
            Jump::Continue => self.jumps.continues = self.jumps.continues.min(self.dominators.current()),
            _ => {}
        }
        self.has_jumped = true;
    }

    /// Ends a block, hides what the next one is not dominated by, and starts that.
    fn pass_marker(&mut self, marker: Marker) {
        let last_kept = match marker {
            Marker::If | Marker::Loop => {
                self.open.push(Open {
                    before: self.dominators.current(),
                    then_jumped: false,
                    outer_jumps: self.jumps,
                });
                if marker == Marker::Loop {
                    self.jumps = NO_JUMPS;
                }
                Dominators::KEEP_ALL
            }
            Marker::Else => match self.open.last_mut() {
                Some(open) => {
                    open.then_jumped = self.has_jumped;
                    open.before
                }
                None => 0,
            },
            // If the then list jumps away, the else list dominates what follows.
            Marker::EndIf => self
                .open
                .pop()
                .map_or(0, |open| if open.then_jumped { Dominators::KEEP_ALL } else { open.before }),
            Marker::Continuing => self.jumps.continues,
            _ => {
                let outer_jumps = self.open.pop().map_or(NO_JUMPS, |open| open.outer_jumps);
                std::mem::replace(&mut self.jumps, outer_jumps).breaks
            }
        };
        self.dominators.hide_after(last_kept);
        self.dominators.start_region();
        self.has_jumped = false;
    }
}

/// Repairs the builder's current function.
pub(super) fn run(t: &mut FunctionTranslator<'_>) -> Result {
    let (mut replay, mut locals) = (Replay::new(t.b.bound(), t.module.arena), BTreeMap::new());
    let mut instr = t.b.next(Instr::START);
    while instr != Instr::END {
        if instr.index() < replay.region_of.len() {
            if !t.b.sources(instr).all(|source| replay.dominates(source)) {
                repair_sources(t, instr, &replay, &mut locals)?;
            }
            replay.region_of[instr.index()] = replay.dominators.current();
        }
        if let Some(marker) = t.b.as_marker(instr) {
            replay.pass_marker(marker);
        } else if let Some(jump) = t.b.as_jump(instr) {
            replay.pass_jump(jump);
        }
        instr = t.b.next(instr);
    }
    Ok(())
}

/// Replaces the sources of `user` that do not dominate it. `locals` holds the values that are already stored.
#[cold]
fn repair_sources(
    t: &mut FunctionTranslator<'_>,
    user: Instr,
    replay: &Replay<'_>,
    locals: &mut BTreeMap<Value, VariableId>,
) -> Result {
    // A deref that is emitted again is a user too, since its parent and its index may need the same.
    let mut users = vec![user];
    while let Some(user) = users.pop() {
        let broken: Vec<_> =
            t.b.sources(user).enumerate().filter(|&(_, source)| !replay.dominates(source)).collect();
        for (position, source) in broken {
            t.module.spend(1)?;
            let b = &mut t.b;
            let replacement =
                if matches!(b.kind(source), InstrKind::Deref(_) | InstrKind::Const(_) | InstrKind::Undef) {
                    b.set_cursor(Cursor::Before(user));
                    let copy = b.duplicate(source.instr());
                    users.push(copy);
                    Value::from_index(copy.index())
                } else {
                    let local = *locals.entry(source).or_insert_with(|| store_in_local(b, source));
                    b.set_cursor(Cursor::Before(user));
                    let deref = b.deref_var(local);
                    b.load(deref, Access::empty())
                };
            b.set_source(user, position, replacement);
        }
    }
    Ok(())
}

/// Stores a value to a new local, right after its definition.
fn store_in_local(b: &mut Builder<'_>, value: Value) -> VariableId {
    let shape = b.shape(value);
    let ty = match shape.mode() {
        Some(mode) => b.shader_mut().add_type(TypeKind::Pointer(mode, shape.pointee())),
        None => {
            nir::Type::vector(BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Bool), shape.components())
        }
    };
    let local = b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
    b.set_cursor(Cursor::After(value.instr()));
    let deref = b.deref_var(local);
    b.store(deref, value, Access::empty());
    local
}
