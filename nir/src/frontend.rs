//! Everything that `nir` offers only to the `spirv2nir` frontend. It is all outside the promise of stability.
//!
//! Another frontend needs none of it. There are three groups:
//!
//! - **Fast paths** do what a documented method does, but take what that method would work out. A frontend has just
//!   found the shape of each result while checking its input.
//! - **Capacity hints** save reallocations, where the size of the input predicts that of the IR.
//! - **Final steps** check or complete a translation.

use crate::code::NewInstr;
pub use crate::decl::Parts;
use crate::passes::propagate::{invariance, non_uniform};
use crate::{
    AluOp, AluSrc, Builder, Constant, DerefKind, Function, FunctionId, Instr, Name, Shader, Shape, Stage,
    Type, ValidationError, Value, VariableId,
};

/// Marks as provisionally exact what may feed an invariant output. The pipeline `ssa` later unmarks what does not.
pub fn mark_invariance(shader: &mut Shader) {
    invariance::mark(shader, true);
}

/// Flags each access whose descriptor depends on one of these values. Returns whether any lacked the flag.
pub fn spread_non_uniform(shader: &mut Shader, marked: &[(FunctionId, Value)]) -> bool {
    non_uniform::spread(shader, marked)
}

/// Whether an index that gives a deref of this shape chooses a descriptor, and not a place inside a buffer.
pub fn chooses_descriptor(shader: &Shader, element: Shape) -> bool {
    non_uniform::chooses_descriptor(shader, element)
}

#[doc(hidden)]
impl Shader {
    /// An empty shader with room for this many declarations.
    #[inline]
    pub fn with_capacity(
        stage: Stage,
        variables: usize,
        types: usize,
        members: usize,
        text_words: usize,
    ) -> Self {
        Self::preallocated(stage, variables, types, members, text_words)
    }

    /// [`add_text`](Self::add_text) for a text that is packed as in SPIR-V: four bytes to a word, lowest first, up to
    /// the first zero byte. The words may hold further texts, which [`Name::after_words`] names.
    #[inline]
    pub fn add_packed_text(&mut self, words: &[u32]) -> Name {
        self.names.add(words.iter().map(|word| word.to_le_bytes()))
    }

    /// The name that the next text will get.
    #[inline]
    pub fn next_text(&self) -> Name {
        self.names.next()
    }

    /// What [`member`](Self::member) or [`element_type`](Self::element_type) gives, in one look-up.
    #[inline]
    pub fn parts(&self, ty: Type) -> Parts<'_> {
        self.types.parts(ty)
    }

    /// [`add_literal_constant`](Self::add_literal_constant) from the zero-extended bits of 1 to 16 components.
    #[inline]
    pub fn add_bits_constant(&mut self, bit_size: u8, components: &[u64]) -> Constant {
        self.constants.add_bits(bit_size, components)
    }
}

#[doc(hidden)]
impl Name {
    /// The text that starts this many words into a packed one.
    #[inline]
    #[must_use]
    pub const fn after_words(self, words: usize) -> Self {
        Self(self.0.wrapping_add(words as u32))
    }
}

#[doc(hidden)]
impl Function {
    /// The function with room for this many instructions.
    #[inline]
    #[must_use]
    pub fn with_capacity(mut self, instructions: usize) -> Self {
        self.body.preallocate(instructions);
        self
    }
}

#[doc(hidden)]
impl Builder<'_> {
    /// Hands the body back and goes to the end of another function, as making a new builder would.
    pub fn switch_to(&mut self, function: FunctionId) {
        self.take_body_of(function);
    }

    /// Makes room for this many more instructions.
    pub fn reserve(&mut self, instructions: usize) {
        self.body.reserve(instructions);
    }

    /// Frees unused room, if there is much.
    #[inline]
    pub fn trim(&mut self) {
        self.body.trim();
    }

    /// The instruction or marker just before the cursor.
    #[inline]
    pub fn last_built(&self) -> Instr {
        self.body.prev(self.before)
    }

    /// Like [`set_index`](Self::set_index), for an index that is only known at run time.
    pub fn set_index_word(&mut self, instr: Instr, kind: crate::index::Kind, word: u32) -> bool {
        self.body.set_index_word(instr, kind, word)
    }

    /// Validates one instruction, as [`check_since`](Self::check_since) does.
    pub fn check_instr(&self, instr: Instr) -> Result<(), ValidationError> {
        crate::validate::check_instrs(self, [instr].into_iter())
    }

    /// Checks that [`repair_ssa`](Self::repair_ssa) can make the function valid. The C API trusts no caller with that.
    pub fn check_repairable(&self) -> Result<(), ValidationError> {
        crate::validate::check_repairable(self)
    }

    /// Validates each instruction that was made since [`bound`](crate::Body::bound) was `first`, by the rules of
    /// [`Shader::validate`] that do not depend on where it stands. Allocates nothing on success.
    pub fn check_since(&self, first: usize) -> Result<(), ValidationError> {
        crate::validate::check_instrs(
            self,
            (first.max(Instr::FIRST.index())..self.bound()).map(Instr::from_index),
        )
    }

    /// [`alu_with`](Self::alu_with) for a per-component op with up to four operands.
    #[inline(always)]
    pub fn alu_per_component<const N: usize>(&mut self, op: AluOp, shape: Shape, srcs: [AluSrc; N]) -> Value {
        let new = self.body.encode_fixed_alu(op, self.alu_flags, shape, shape.components(), srcs);
        self.insert_value(new)
    }

    /// [`alu`](Self::alu) for a per-component op whose sources all have as many components as `shape`.
    #[inline(always)]
    pub fn alu_plain<const N: usize>(&mut self, op: AluOp, shape: Shape, sources: [Value; N]) -> Value {
        self.alu_unswizzled(op, shape, shape.components(), sources)
    }

    /// [`alu`](Self::alu) for an op that reads `count` components of each source, which are all that it has.
    #[inline(always)]
    pub fn alu_reading<const N: usize>(
        &mut self,
        op: AluOp,
        shape: Shape,
        count: u8,
        sources: [Value; N],
    ) -> Value {
        self.alu_unswizzled(op, shape, count, sources)
    }

    /// [`vec_of`](Self::vec_of) for one component of each of 2 to 4 values.
    #[inline(always)]
    pub fn vec_of_components<const N: usize>(
        &mut self,
        shape: Shape,
        values: [Value; N],
        components: [u8; N],
    ) -> Value {
        match self.body.insert_narrow_vec(shape, values, components, self.before) {
            Some(vector) => vector,
            None => self
                .vec_of(&std::array::from_fn::<_, N, _>(|at| AluSrc::component(values[at], components[at]))),
        }
    }

    /// [`deref_var`](Self::deref_var) with the shape of its result.
    #[inline(always)]
    pub fn deref_var_shaped(&mut self, shape: Shape, id: VariableId) -> Value {
        self.insert_value(NewInstr::deref(shape, DerefKind::Var(id)))
    }

    /// [`deref_array`](Self::deref_array) with the shape of its result.
    #[inline(always)]
    pub fn deref_array_shaped(&mut self, shape: Shape, parent: Value, index: Value) -> Value {
        self.insert_value(NewInstr::deref(shape, DerefKind::Array(parent, index)))
    }

    /// [`deref_struct`](Self::deref_struct) with the shape of its result.
    #[inline(always)]
    pub fn deref_struct_shaped(&mut self, shape: Shape, parent: Value, member: u32) -> Value {
        self.insert_value(NewInstr::deref(shape, DerefKind::Struct(parent, member)))
    }

    /// [`constant`](Self::constant) from the zero-extended bits of its components.
    #[inline]
    pub fn imm_vector(&mut self, shape: Shape, components: &[u64]) -> Value {
        let new = self.body.encode_components(shape, components);
        self.insert_value(new)
    }
}
