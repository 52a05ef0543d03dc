//! The [`Builder`], through which frontends and passes make and change code. It is NIR's `nir_builder`.
//!
//! It adds a cursor, the current ALU flags and the inference of shapes to the constructors of [`code`](crate::code).
//! Each ALU op and each intrinsic also has a method of its own name, which is generated from its row in `ops`.

mod alu;
mod edit;
mod flow;
mod imm;
mod infer;
mod values;

pub use infer::Infer;

use std::{mem, ops};

use crate::code::NewInstr;
use crate::{AluFlags, Body, FunctionId, Instr, Location, Shader, Value};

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

    #[inline]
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
        self.body.apply_replacements();
        mem::swap(&mut self.shader.functions[self.function.index()].body, &mut self.body);
    }

    /// Goes to the end of another function.
    pub(crate) fn take_body_of(&mut self, function: FunctionId) {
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
    #[inline]
    pub fn shader(&self) -> &Shader {
        self.shader
    }

    /// The shader, for adding types, variables and functions.
    #[inline]
    pub fn shader_mut(&mut self) -> &mut Shader {
        self.shader
    }

    /// Where the next instruction goes.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        Cursor::Before(self.before)
    }

    /// Moves the cursor. New instructions take the location of the one that it names.
    #[inline(always)]
    pub fn set_cursor(&mut self, cursor: Cursor) {
        self.before = self.instr_after(cursor);
        if self.body.has_locations() {
            self.take_location_from(cursor);
        }
    }

    #[cold]
    fn take_location_from(
        &mut self,
        (Cursor::Before(near) | Cursor::After(near) | Cursor::BlockEnd(near)): Cursor,
    ) {
        if near != Instr::END {
            self.set_location(self.body.location(near).unwrap_or_default());
        }
    }

    /// Like [`set_cursor`](Self::set_cursor), but new instructions keep the current [location](Self::set_location).
    #[inline]
    pub fn move_cursor(&mut self, cursor: Cursor) {
        self.before = self.instr_after(cursor);
    }

    /// The instruction or marker that follows a place.
    #[inline(always)]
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
    #[inline]
    pub fn at_start<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.body.at(Instr::START).next();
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
    pub(crate) fn insert(&mut self, new: NewInstr) -> Instr {
        self.body.insert(new, self.before)
    }

    /// Inserts an instruction that has a result.
    #[inline(always)]
    pub(crate) fn insert_value(&mut self, new: NewInstr) -> Value {
        Value(self.insert(new).0)
    }
}
