//! A quick survey of a shader, by which `optimize` skips the passes that would find nothing to work on.

use crate::code::{Class, DerefAccess, InstrRef};
use crate::passes::ssa::access;
use crate::{AluOp, Body, IntrinsicOp, Marker, Mode, Shader, Shape, Variable, VariableId};

bitflags::bitflags! {
    /// What a shader may hold. A flag too many only costs time.
    #[derive(Clone, Copy)]
    pub(super) struct Contents: u16 {
        /// A variable that no deref names, or one that only this shader can see.
        const NEEDLESS_VARIABLES = 1;
        const IFS = 1 << 1;
        const LOOPS = 1 << 2;
        /// Variables that might be promoted, or whose flags their accesses inherit.
        const LOCALS = 1 << 3;
        /// A vector that is computed, chosen or loaded by offset, and so might shrink.
        const VECTORS = 1 << 4;
        /// Arithmetic of 16 bits.
        const HALVES = 1 << 5;
        /// Two loads or stores through one deref. Once equal derefs are merged, only those can be forwarded.
        const REPEATED_ACCESSES = 1 << 6;
        /// An intrinsic that might read a storage buffer or an image.
        const EXTERNAL_READS = 1 << 7;
        const COPIES = 1 << 8;
        const BARRIERS = 1 << 9;
        const CONSTANT_IFS = 1 << 10;
        /// A loop that carries nothing from one trip to the next, and so might have only one.
        const LOOPS_WITHOUT_PHIS = 1 << 11;
    }
}

impl Contents {
    pub(super) fn of(shader: &Shader) -> Self {
        let mut named = Indices::default();
        let of_code: Self =
            shader.functions.iter().map(|function| Self::of_body(&function.body, &mut named)).collect();
        let is_needless = |(id, variable): (VariableId, &Variable)| match variable.mode {
            Mode::ShaderIn | Mode::ShaderOut => false,
            Mode::Function | Mode::Private | Mode::Shared => true,
            _ => !named.contains(id.index()),
        };
        of_code
            | Self::LOCALS.only_if(access::may_be_missing(shader))
            | Self::NEEDLESS_VARIABLES
                .only_if(shader.variable_bound() > Indices::COUNT || shader.variables().any(is_needless))
    }

    fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    #[inline(never)]
    fn of_body(body: &Body, named: &mut Indices) -> Self {
        let (mut contents, mut accessed) = (Self::empty(), Indices::default());
        for instr in
            body.unordered().filter(|instr| instr.is_live()).filter(|instr| !instr.is_word_of(Class::Alu))
        {
            if instr.class() == Class::Deref {
                if let Some(variable) = instr.variable() {
                    named.insert(variable.index());
                    contents |= Self::LOCALS.only_if(instr.shape().points_into_temporary());
                }
            } else if instr.class() == Class::Intrinsic {
                contents |= Self::of_intrinsic(body, instr, &mut accessed);
            } else if instr.class() == Class::Marker {
                contents |= Self::of_marker(body, instr);
            } else if instr.shape() != Shape::WORD {
                contents |= Self::of_value(body, instr);
            }
        }
        contents
    }

    #[inline]
    fn of_marker(body: &Body, marker: InstrRef<'_>) -> Self {
        if marker.is_marker(Marker::Loop) {
            Self::LOOPS | Self::LOOPS_WITHOUT_PHIS.only_if(body.at(marker.next()).class() != Class::Phi)
        } else if marker.is_marker(Marker::If) {
            Self::IFS
                | Self::CONSTANT_IFS
                    .only_if(marker.any_source(|condition| body.at(condition).class() == Class::Const))
        } else {
            Self::empty()
        }
    }

    #[inline]
    fn of_value(body: &Body, instr: InstrRef<'_>) -> Self {
        let is_vector = instr.shape().components() > 1;
        let may_shrink = match instr.alu_op() {
            Some(AluOp::MOV) => instr.any_source(|source| body.at(source).is_copy()),
            Some(op) => !op.is_vec(),
            None => instr.class() == Class::Phi,
        };
        Self::VECTORS.only_if(is_vector && may_shrink)
            | Self::HALVES.only_if(instr.shape().bit_size() == 16 && instr.class() == Class::Alu)
    }

    #[inline]
    fn of_intrinsic(body: &Body, instr: InstrRef<'_>, accessed: &mut Indices) -> Self {
        match instr.deref_access() {
            Some(DerefAccess::Load { pointer, .. } | DerefAccess::Store { pointer, .. }) => {
                let shape = body.shape(pointer);
                let is_external = shape.points_into(Mode::Ssbo) || shape.points_into(Mode::Global);
                let is_read_only = shape.points_into(Mode::Ubo) || shape.points_into(Mode::ShaderIn);
                Self::EXTERNAL_READS.only_if(is_external)
                    | Self::REPEATED_ACCESSES.only_if(!is_read_only && !accessed.insert(pointer.index()))
            }
            Some(DerefAccess::Copy { .. }) => Self::COPIES,
            None => {
                Self::EXTERNAL_READS
                    | Self::VECTORS.only_if(instr.shape().components() > 1)
                    | Self::BARRIERS.only_if(instr.is_intrinsic(IntrinsicOp::BARRIER))
            }
        }
    }
}

/// A set of indices, in which large ones share a bit.
#[derive(Default)]
struct Indices([u64; Self::WORDS]);

impl Indices {
    const WORDS: usize = 32;
    const COUNT: usize = Self::WORDS * 64;

    fn contains(&self, index: usize) -> bool {
        self.0[index / 64 % Self::WORDS] >> (index % 64) & 1 != 0
    }

    /// Returns whether the index is new.
    fn insert(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.0[index / 64 % Self::WORDS], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
