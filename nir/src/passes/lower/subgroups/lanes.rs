//! Invocation numbers, and arithmetic on *masks*: sets of invocations, with a bit for each.
//!
//! A mask has the narrowest shape that holds the largest subgroup: one word, one 64-bit value or four words.

use super::fold_components;
use crate::passes::target::subgroups::{FULL_BALLOT_BITS, Subgroups};
use crate::{AluOp, BaseType, Builder, BuiltIn, Literal, Shader, Shape, Value};

/// The shape of what `ballot` gives.
pub(super) const FULL_BALLOT: Shape = Shape::new(32, 4);

/// What is known of the subgroup.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    size: Option<u32>,
    /// The largest size that it may have.
    pub(super) max_size: u32,
    ballot_bits: u32,
    pub(super) mask_shape: Shape,
    /// In a ray-tracing stage, an invocation may move to another subgroup as it runs.
    is_volatile: bool,
}

impl Lanes {
    pub(super) fn new(shader: &Shader, target: &Subgroups) -> Self {
        let (size, ballot_bits) = (target.size, target.ballot_bits);
        let max_size = size.unwrap_or(ballot_bits);
        let mask_shape = match max_size {
            ..=32 => Shape::WORD,
            _ if ballot_bits == 64 => Shape::scalar(64),
            _ => FULL_BALLOT,
        };
        Self { size, max_size, ballot_bits, mask_shape, is_volatile: shader.stage().is_ray_tracing() }
    }

    fn load(&self, b: &mut Builder<'_>, built_in: BuiltIn) -> Value {
        let load =
            if self.is_volatile { Builder::load_volatile_system_value } else { Builder::load_system_value };
        load(b, Shape::WORD, built_in, 0, BaseType::Uint32)
    }

    /// This invocation's number.
    pub(super) fn own(&self, b: &mut Builder<'_>) -> Value {
        if self.max_size == 1 { b.imm_u32(0) } else { self.load(b, BuiltIn::SubgroupLocalInvocationId) }
    }

    /// The subgroup's size less one.
    pub(super) fn last(&self, b: &mut Builder<'_>) -> Value {
        if let Some(size) = self.size {
            return b.imm_u32(size - 1);
        }
        let size = self.load(b, BuiltIn::SubgroupSize);
        b.iadd_imm(size, u64::MAX)
    }

    /// The mask of the active invocations in which a condition holds.
    pub(super) fn ballot(&self, b: &mut Builder<'_>, condition: Value) -> Value {
        let native = match self.ballot_bits {
            _ if self.max_size == 1 => b.b2i(condition, 32),
            FULL_BALLOT_BITS => b.ballot(FULL_BALLOT, condition),
            bits => b.ballot_word(Shape::scalar(bits as u8), condition),
        };
        resize(b, native, self.mask_shape)
    }

    /// The mask of the active invocations.
    pub(super) fn active(&self, b: &mut Builder<'_>) -> Value {
        let always = b.imm_bool(true);
        self.ballot(b, always)
    }

    /// The mask of the whole subgroup.
    pub(super) fn all(&self, b: &mut Builder<'_>) -> Value {
        let last = self.last(b);
        self.through(b, last)
    }

    /// The mask of the invocations before one.
    pub(super) fn below(&self, b: &mut Builder<'_>, lane: Value) -> Value {
        self.low_bits(b, lane, 1)
    }

    /// The mask of the invocations up to and including one.
    pub(super) fn through(&self, b: &mut Builder<'_>, lane: Value) -> Value {
        self.low_bits(b, lane, 2)
    }

    /// `(factor << lane) - 1`. No shift reaches the size of a word, where it would be undefined.
    fn low_bits(&self, b: &mut Builder<'_>, lane: Value, factor: u64) -> Value {
        let is_scalar = self.mask_shape != FULL_BALLOT;
        let (factor, count) =
            (b.imm(factor, self.mask_shape.bit_size()), if is_scalar { lane } else { b.iand_imm(lane, 31) });
        let power = b.ishl(factor, count);
        let partial = b.iadd_imm(power, u64::MAX);
        if is_scalar {
            return partial;
        }
        let (words, own_word) = (b.constant(&Literal::new(FULL_BALLOT, 0..)), b.ushr_imm(lane, 5));
        let (is_own, is_full) = (b.ieq(words, own_word), b.ult(words, own_word));
        let (ones, zero) = (b.imm_u32(u32::MAX), b.imm_u32(0));
        let others = b.bcsel(is_full, ones, zero);
        b.bcsel(is_own, partial, others)
    }

    /// The mask of the aligned run of `size` invocations that holds this one. `size` is a power of two.
    pub(super) fn cluster(&self, b: &mut Builder<'_>, size: u32) -> Value {
        let (own, within) = (self.own(b), u64::from(size.min(self.max_size) - 1));
        let (first, last) = (b.iand_imm(own, !within), b.ior_imm(own, within));
        let (before, through) = (self.below(b, first), self.through(b, last));
        b.ixor(before, through)
    }

    /// One of the five built-in masks.
    pub(super) fn built_in_mask(&self, b: &mut Builder<'_>, built_in: BuiltIn) -> Value {
        let own = self.own(b);
        // Each is the difference of two runs that start at invocation 0.
        let (longer, shorter) = match built_in {
            BuiltIn::SubgroupEqMask => (self.through(b, own), self.below(b, own)),
            BuiltIn::SubgroupGeMask => (self.all(b), self.below(b, own)),
            BuiltIn::SubgroupGtMask => (self.all(b), self.through(b, own)),
            BuiltIn::SubgroupLeMask => return self.through(b, own),
            _ => return self.below(b, own),
        };
        b.ixor(longer, shorter)
    }
}

/// One of the five built-in masks as four words, in a subgroup whose size is a power of two up to 128.
pub(in crate::passes::lower) fn mask_of_known_size(
    b: &mut Builder<'_>,
    built_in: BuiltIn,
    size: u32,
) -> Value {
    let lanes = Lanes::new(b.shader(), &Subgroups { size: Some(size), ..Subgroups::default() });
    let mask = lanes.built_in_mask(b, built_in);
    resize(b, mask, FULL_BALLOT)
}

/// The low bits of a mask or a ballot in another shape, with zeros above them.
pub(super) fn resize(b: &mut Builder<'_>, mask: Value, shape: Shape) -> Value {
    if b.shape(mask) == shape {
        return mask;
    }
    let words = b.bitcast(mask, 32);
    let count = b.shape(words).components();
    let word = |b: &mut Builder<'_>, at: u8| if at < count { b.channel(words, at) } else { b.imm_u32(0) };
    let component = |at: u8| match shape.bit_size() {
        64 => {
            let (low, high) = (word(b, 2 * at), word(b, 2 * at + 1));
            b.pack_64_2x32_split(low, high)
        }
        bit_size => {
            let first = u32::from(at) * u32::from(bit_size);
            let whole = word(b, (first / 32) as u8);
            let part = b.ushr_imm(whole, (first % 32).into());
            if bit_size == 1 { contains_first(b, part) } else { b.convert(AluOp::U2U, part, bit_size) }
        }
    };
    let components: Vec<Value> = (0..shape.components()).map(component).collect();
    b.vec(&components)
}

fn contains_first(b: &mut Builder<'_>, word: Value) -> Value {
    let bit = b.iand_imm(word, 1);
    b.ine_imm(bit, 0)
}

/// Whether a mask holds an invocation.
pub(super) fn contains(b: &mut Builder<'_>, mask: Value, lane: Value) -> Value {
    let shifted = if b.shape(mask) == FULL_BALLOT {
        let (at, count) = (b.ushr_imm(lane, 5), b.iand_imm(lane, 31));
        let word = b.extract_dynamic(mask, at);
        b.ushr(word, count)
    } else {
        b.ushr(mask, lane)
    };
    contains_first(b, shifted)
}

/// Whether a mask holds any invocation.
pub(super) fn any(b: &mut Builder<'_>, mask: Value) -> Value {
    let bits = fold_components(b, mask, AluOp::IOR);
    b.ine_imm(bits, 0)
}

/// Whether a mask is empty.
pub(super) fn none(b: &mut Builder<'_>, mask: Value) -> Value {
    let bits = fold_components(b, mask, AluOp::IOR);
    b.ieq_imm(bits, 0)
}

/// The number of invocations in a mask.
pub(super) fn count(b: &mut Builder<'_>, mask: Value) -> Value {
    let counts = b.bit_count(mask);
    fold_components(b, counts, AluOp::IADD)
}

/// The lowest invocation in a mask, or -1.
pub(super) fn lowest(b: &mut Builder<'_>, mask: Value) -> Value {
    let positions = b.find_lsb(mask);
    across_words(b, positions, AluOp::UMIN)
}

/// The highest invocation in a mask, or -1.
pub(super) fn highest(b: &mut Builder<'_>, mask: Value) -> Value {
    let positions = b.ufind_msb(mask);
    across_words(b, positions, AluOp::IMAX)
}

/// Chooses among the bit positions in each word of a mask. The -1 of an empty word stays -1, and so loses.
fn across_words(b: &mut Builder<'_>, positions: Value, choose: AluOp) -> Value {
    if b.shape(positions) != FULL_BALLOT {
        return positions;
    }
    let starts = b.constant(&Literal::new(FULL_BALLOT, [0, 32, 64, 96]));
    let lanes = b.ior(positions, starts);
    fold_components(b, lanes, choose)
}
