//! The translation of one function: reading its operands and defining its results.
//!
//! [`FunctionTranslator`] pairs the [`Module`] with an IR builder and with the state of the current function. That
//! state is private to this folder, and [`start_function`](FunctionTranslator::start_function) replaces it whole,
//! so nothing of one function can leak into the next. This folder knows no opcodes and no control flow: the layers
//! above it are functions that take a `FunctionTranslator`, or types of their own that borrow one.

mod dominators;
mod leaves;
mod operands;
mod results;

use bumpalo::Bump;
use nir::{Access, Builder, Instr, Jump, Layouts, Loop, Mode, Value, Variable};

use crate::arena::ArenaVec;
use crate::error::Result;
use crate::module::{Module, Region};

pub(crate) use dominators::Dominators;
pub(crate) use operands::{Operand, Pointer};

/// The constants below this are emitted once in each function, because every matrix needs them as indices.
const SHARED_INDICES: usize = 4;

pub(crate) struct FunctionTranslator<'a> {
    pub(crate) b: Builder<'a>,
    pub(crate) module: Module<'a>,
    /// A scratch stack for the leaves of aggregates. Whoever pushes on it pops again before the next instruction.
    pub(crate) leaves: ArenaVec<'a, Value>,
    state: FunctionState<'a>,
}

/// Everything that holds for the current function only.
struct FunctionState<'a> {
    dominators: Dominators<'a>,
    /// The function's first region, which holds its parameters and constants. Earlier ones belong to other functions.
    first_region: Region,
    /// Whether some operand was used where its definition may not dominate.
    needs_repair: bool,
    shared_indices: [Option<Value>; SHARED_INDICES],
    large_values: ArenaVec<'a, LargeValue>,
    phis: ArenaVec<'a, PendingPhi>,
    /// The non-uniform values that escape into a call, a phi or memory.
    escapes: ArenaVec<'a, Value>,
}

/// A large aggregate that was loaded, but is still in memory. [`memory`](crate::memory) explains them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LargeValue {
    pub(crate) pointer: Pointer,
    /// Just before this instruction, the memory holds the value.
    pub(crate) anchor: Instr,
    /// Whether the memory also holds it everywhere that it is used.
    pub(crate) is_stable: bool,
}

/// An `OpPhi` whose local is loaded, but not yet stored by its predecessors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingPhi {
    /// The word offset of the instruction.
    pub(crate) offset: u32,
    pub(crate) local: Value,
}

impl<'a> FunctionState<'a> {
    fn new(mut dominators: Dominators<'a>, arena: &'a Bump) -> Self {
        Self {
            first_region: dominators.start_region(),
            dominators,
            needs_repair: false,
            shared_indices: [None; SHARED_INDICES],
            large_values: ArenaVec::new_in(arena),
            phis: ArenaVec::new_in(arena),
            escapes: ArenaVec::new_in(arena),
        }
    }

    /// Notes a use of what a region defines, and returns whether the region is in this function. A use that is not
    /// dominated is no error: the function is repaired afterwards.
    fn note_use(&mut self, region: Region) -> bool {
        self.needs_repair |= !self.dominators.dominates(region);
        region >= self.first_region
    }
}

impl<'a> FunctionTranslator<'a> {
    /// A translator that is ready for the builder's current function. The module is large, so it is built in place.
    #[inline(always)]
    pub(crate) fn new(b: Builder<'a>, arena: &'a Bump, new_module: impl FnOnce() -> Module<'a>) -> Self {
        const TYPICAL_LEAVES: usize = 16;

        let state = FunctionState::new(Dominators::new(arena), arena);
        Self { b, leaves: ArenaVec::with_capacity_in(TYPICAL_LEAVES, arena), state, module: new_module() }
    }

    /// Forgets the previous function, or the previous attempt at this one.
    pub(crate) fn start_function(&mut self) {
        self.state = FunctionState::new(self.state.dominators.take_closed(), self.module.arena);
    }

    /// Keeps what outlives a function that is complete.
    pub(crate) fn finish_function(&mut self) {
        for &value in self.state.escapes.iter() {
            self.module.fixups.add_non_uniform(self.b.function(), value);
        }
        self.b.trim();
    }

    /// Runs `build`, and has the IR's validator check each instruction that it made.
    pub(crate) fn validated<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first = self.b.bound();
        let result = build(self)?;
        self.b.check_since(first)?;
        Ok(result)
    }

    /// Runs `build` with the cursor at the start of the function, where what it emits dominates every use.
    #[inline]
    pub(crate) fn at_start<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = self.b.cursor();
        let first = self.b.next(nir::Instr::START);
        self.b.move_cursor(nir::Cursor::Before(first));
        let result = build(self);
        self.b.move_cursor(cursor);
        result
    }

    /// Adds a local variable, and returns a deref of it.
    pub(crate) fn temporary(&mut self, ty: nir::Type) -> Value {
        let variable = self.b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
        self.b.deref_var(variable)
    }

    /// Opens a loop whose body runs `trips` times. Returns it, and the index of the current iteration.
    pub(crate) fn push_counted_loop(&mut self, trips: Value) -> (Loop, Value) {
        let (local, b) = (self.temporary(nir::Type::UINT32), &mut self.b);
        let zero = b.imm_u32(0);
        b.store(local, zero, Access::empty());
        let node = b.push_loop();
        let counter = b.load(local, Access::empty());
        let is_done = b.ieq(counter, trips);
        let test = b.push_if(is_done);
        b.jump(Jump::Break);
        b.pop_if(test);
        let next = b.iadd_imm(counter, 1);
        b.store(local, next, Access::empty());
        (node, counter)
    }

    /// The sizes and offsets of all types. Working them out is charged for.
    #[cold]
    pub(crate) fn layouts(&mut self) -> Result<Layouts> {
        const TYPES_PER_INSTRUCTION: usize = 8;
        self.module.spend((self.b.shader().type_bound() / TYPES_PER_INSTRUCTION) as u32)?;
        Ok(Layouts::new(self.b.shader()))
    }

    /// A 32-bit constant for an array index.
    pub(crate) fn index_constant(&mut self, index: u32) -> Value {
        match self.state.shared_indices.get(index as usize) {
            Some(&Some(shared)) => shared,
            _ => self.new_index_constant(index),
        }
    }

    #[inline(never)]
    fn new_index_constant(&mut self, index: u32) -> Value {
        match self.state.shared_indices.get_mut(index as usize) {
            Some(shared) => *shared.insert(self.b.at_start(|b| b.imm_u32(index))),
            None => self.b.imm_u32(index),
        }
    }
}

/// What control flow tells the translator, and learns from it.
impl<'a> FunctionTranslator<'a> {
    pub(crate) fn dominators(&mut self) -> &mut Dominators<'a> {
        &mut self.state.dominators
    }

    /// Whether the function may use a value where its definition does not dominate.
    pub(crate) fn needs_repair(&self) -> bool {
        self.state.needs_repair
    }

    pub(crate) fn set_needs_repair(&mut self, needs_repair: bool) {
        self.state.needs_repair = needs_repair;
    }

    /// Notes that the current instruction is a phi, whose value is loaded from `local`.
    pub(crate) fn add_phi(&mut self, local: Value) {
        self.state.phis.push(PendingPhi { offset: self.module.position() as u32, local });
    }

    pub(crate) fn take_phis(&mut self) -> &'a [PendingPhi] {
        std::mem::replace(&mut self.state.phis, ArenaVec::new_in(self.module.arena)).into_slice()
    }

    /// Notes a non-uniform value that escapes into a call, a phi or memory.
    pub(crate) fn add_escape(&mut self, value: Value) {
        self.state.escapes.push(value);
    }
}
