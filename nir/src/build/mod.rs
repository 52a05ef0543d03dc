//! Making and changing code.

mod alu;
mod edit;
mod flow;
mod imm;
mod shaped;
mod values;

use std::{mem, ops};

use crate::code::record::{Head, Record};
use crate::{AluFlags, Body, FunctionId, Instr, Location, Shader};

/// A place between two instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// Just before an instruction or marker.
    Before(Instr),
    /// Just after an instruction or marker, and after any phis that follow it.
    After(Instr),
    /// At the end of the block that this marker ends, before any jump. For an edge of a phi, that is where
    /// its value must be ready.
    BlockEnd(Instr),
}

/// Inserts instructions at a cursor, and rewrites those that are there.
///
/// It holds one function's [`Body`], and reads as that body through `Deref`. Dropping it hands the body back.
/// It does not check what it is told to build: [`Shader::validate`] does.
///
/// A typical pass is one walk:
///
/// ```
/// # use nir::*;
/// /// Replaces `x % 2^n` with a mask.
/// fn mask_umod(b: &mut Builder<'_>) -> bool {
///     b.rewrite(|b, instr| {
///         let alu = b.as_alu(instr).filter(|alu| alu.op() == AluOp::UMOD)?;
///         let (shape, x) = (alu.shape(), alu.src(0));
///         let n = b.const_splat(alu.src(1), shape.components()).filter(|n| n.is_power_of_two())?;
///         let mask = b.imm_splat(shape, n - 1);
///         Some(b.alu_with(AluOp::IAND, shape, &[x, mask.into()]))
///     })
/// }
///
/// # let mut shader = Shader::new(Stage::Compute);
/// let function = shader.add_function(Function::new(&[Shape::WORD]));
/// let mut b = shader.builder(function);
/// let (x, eight) = (b.param(0), b.imm_u32(8));
/// let remainder = b.umod(x, eight);
///
/// assert!(mask_umod(&mut b));
/// assert_eq!(b.as_alu(b.current(remainder)).map(Alu::op), Some(AluOp::IAND));
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    pub(crate) shader: &'a mut Shader,
    pub(crate) body: Body,
    function: FunctionId,
    /// New instructions go before this one.
    pub(crate) before: Instr,
    pub(crate) alu_flags: AluFlags,
}

impl ops::Deref for Builder<'_> {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        self.hand_back();
    }
}

impl<'a> Builder<'a> {
    #[inline]
    pub(crate) fn new(shader: &'a mut Shader, function: FunctionId) -> Self {
        let mut body = mem::take(&mut shader.functions[function.index()].body);
        body.open();
        body.custom_intrinsics = shader.custom_intrinsics.clone();
        Self { shader, body, function, before: Instr::END, alu_flags: AluFlags::empty() }
    }

    fn hand_back(&mut self) {
        self.body.apply_forwards();
        self.shader.functions[self.function.index()].body = mem::take(&mut self.body);
    }

    /// Goes to the end of another function.
    #[doc(hidden)]
    pub fn switch_to(&mut self, function: FunctionId) {
        if function != self.function {
            self.hand_back();
            self.body = mem::take(&mut self.shader.functions[function.index()].body);
            self.body.open();
        }
        (self.function, self.before) = (function, Instr::END);
    }

    /// The function that is being built.
    #[inline]
    pub fn function(&self) -> FunctionId {
        self.function
    }

    /// The shader, in which this function's body looks empty.
    #[inline(always)]
    pub fn shader(&self) -> &Shader {
        self.shader
    }

    /// The shader, for adding types, variables and functions.
    #[inline(always)]
    pub fn shader_mut(&mut self) -> &mut Shader {
        self.shader
    }

    /// Makes room for more instructions, to save reallocations.
    #[doc(hidden)]
    pub fn reserve(&mut self, instructions: usize) {
        self.body.records.reserve(instructions);
        self.body.pool.reserve(instructions / 2);
    }

    /// Gives back unused room, where there is much.
    #[doc(hidden)]
    #[inline]
    pub fn trim(&mut self) {
        const WORTH_A_CALL: usize = 512;
        if self.body.records.capacity() - self.body.records.len() > WORTH_A_CALL {
            self.body.records.shrink_to_fit();
            self.body.pool.shrink_to_fit();
        }
    }

    /// Where the next instruction goes.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        Cursor::Before(self.before)
    }

    /// Moves the cursor. New instructions take the location of the one that it names.
    #[inline]
    pub fn set_cursor(&mut self, cursor: Cursor) {
        self.before = self.instr_after(cursor);
        if !self.body.locations.is_empty() {
            let (Cursor::Before(near) | Cursor::After(near) | Cursor::BlockEnd(near)) = cursor;
            if near != Instr::END {
                self.set_location(self.body.location(near).unwrap_or_default());
            }
        }
    }

    /// Moves the cursor and keeps the location.
    #[doc(hidden)]
    #[inline]
    pub fn move_cursor(&mut self, cursor: Cursor) {
        self.before = self.instr_after(cursor);
    }

    /// The instruction or marker just before the cursor.
    #[doc(hidden)]
    #[inline]
    pub fn last_built(&self) -> Instr {
        self.body.prev(self.before)
    }

    #[inline]
    fn instr_after(&self, cursor: Cursor) -> Instr {
        match cursor {
            Cursor::Before(instr) if self.body.contains(instr) => instr,
            Cursor::Before(removed) => self.body.next(removed),
            Cursor::BlockEnd(marker) => self.body.edge_before(marker),
            Cursor::After(instr) => {
                let mut next = self.body.next(instr);
                while self.body.as_phi(next).is_some() {
                    next = self.body.next(next);
                }
                next
            }
        }
    }

    /// Runs `build` at the very start of the function, where its values dominate all code, and comes back.
    #[inline(always)]
    pub fn at_start<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let first = Instr(self.body.record(Instr::START).next);
        let saved = mem::replace(&mut self.before, first);
        let result = build(self);
        self.before = saved;
        result
    }

    /// Sets the location of the instructions that are built from now on.
    pub fn set_location(&mut self, location: Location) {
        self.body.start_location(location);
    }

    /// The flags that new ALU instructions and arithmetic intrinsics get.
    #[inline]
    pub fn alu_flags(&self) -> AluFlags {
        self.alu_flags
    }

    /// Sets the flags that new ALU instructions and arithmetic intrinsics get.
    #[inline]
    pub fn set_alu_flags(&mut self, flags: AluFlags) {
        self.alu_flags = flags;
    }

    #[inline(always)]
    pub(crate) fn emit(&mut self, head: Head, sources: &[u32], attributes: &[u32]) -> Instr {
        let record = Record::new(head, sources, attributes, &mut self.body.pool);
        self.body.insert(record, self.before)
    }

    /// A record for any number of operands, which are gathered in the pool and moved inline if they fit.
    pub(crate) fn gather(
        &mut self,
        head: Head,
        sources: impl IntoIterator<Item = u32>,
        attributes: impl IntoIterator<Item = u32>,
    ) -> Record {
        let pool = &mut self.body.pool;
        let start = pool.len();
        pool.extend(sources);
        let source_count = pool.len() - start;
        pool.extend(attributes);
        let total = pool.len() - start;
        if total > crate::code::record::INLINE_WORDS {
            return Record::pooled(head, start, source_count, total);
        }
        let words = std::array::from_fn(|at| pool.get(start + at).copied().unwrap_or(0));
        pool.truncate(start);
        Record::inline(head, words, source_count, total)
    }

    pub(crate) fn emit_gathered(
        &mut self,
        head: Head,
        sources: impl IntoIterator<Item = u32>,
        attributes: impl IntoIterator<Item = u32>,
    ) -> Instr {
        let record = self.gather(head, sources, attributes);
        self.body.insert(record, self.before)
    }
}
