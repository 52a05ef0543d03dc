//! A quick survey of a shader, by which `optimize` skips the passes that would find nothing to work on.

use crate::code::{Class, DerefAccess, InstrRef};
use crate::passes::ssa::locals;
use crate::{AluOp, Body, IntrinsicOp, Marker, Mode, Shader, Shape};

bitflags::bitflags! {
    /// What a shader may hold. A flag too many only costs time.
    #[derive(Clone, Copy)]
    pub(super) struct Contents: u16 {
        /// Every shader has this.
        const ANYTHING = 1;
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
    }
}

impl Contents {
    pub(super) fn of(shader: &Shader) -> Self {
        let of_code = shader.functions.iter().map(|function| Self::of_body(&function.body));
        of_code.fold(Self::ANYTHING | Self::LOCALS.only_if(locals::has_work(shader)), Self::union)
    }

    fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    fn of_body(body: &Body) -> Self {
        let (mut contents, mut accessed) = (Self::empty(), Accessed([0; Accessed::WORDS]));
        for instr in body.unordered() {
            if instr.class() == Class::Intrinsic {
                contents |= Self::of_intrinsic(body, instr, &mut accessed);
            } else if instr.shape() == Shape::NONE {
                contents |= Self::IFS.only_if(instr.is_marker(Marker::If))
                    | Self::LOOPS.only_if(instr.is_marker(Marker::Loop));
            } else if instr.shape() != Shape::WORD && !instr.shape().is_pointer() {
                contents |= Self::of_value(body, instr);
            }
        }
        contents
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
    fn of_intrinsic(body: &Body, instr: InstrRef<'_>, accessed: &mut Accessed) -> Self {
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
struct Accessed([u64; Self::WORDS]);

impl Accessed {
    const WORDS: usize = 32;

    /// Returns whether the index is new.
    fn insert(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.0[index / 64 % Self::WORDS], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
