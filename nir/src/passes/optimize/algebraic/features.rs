//! What the operands of an instruction look like, as one word of *features*.
//!
//! Each value *offers* some features to the instructions that read it, such as "the constant 0" or "a product with a
//! constant". The walk of `simplify` notes the offer of each instruction that it keeps. The features of an instruction's
//! operands are then the union of a few entries of that table, and one test of them tells that most instructions need
//! neither copy propagation, nor folding, nor a rule.

use crate::code::{Class, InstrRef, ShortSources};
use crate::{AluClass, AluOp, Body, Instr, Value};

bitflags::bitflags! {
    /// What one or more operands are. A feature too many only costs time.
    #[derive(Clone, Copy, PartialEq)]
    pub(in crate::passes::optimize) struct Features: u64 {
        const CONSTANT = 1;
        /// Two operands are the same value.
        const REPEATED = 1 << 1;
        const BOOLEANS = 1 << 2;
        const VECTOR_CONSTANT = 1 << 3;
        const UNDEFINED = 1 << 4;
        /// An operand is neither constant nor undefined.
        const VARIES = 1 << 5;
        /// An operand is a `mov` or a `vec`.
        const COPY = 1 << 6;
        /// The walk has not kept an operand. It has been replaced, or was built behind the walk.
        const UNKNOWN = 1 << 7;

        /// Each of these stands for one of the [`COMMON_NUMBERS`].
        const NUMBERS = run_of_bits(8, 16);
        /// One of these says which op gives an operand.
        const OPS = run_of_bits(16, 40);
        /// The same for an op that has a constant operand itself.
        const OPS_OF_CONSTANT = run_of_bits(40, 53);
        /// The same for an op that reads one value twice.
        const OPS_OF_REPEATED = run_of_bits(53, 64);
    }
}

const fn run_of_bits(start: u32, end: u32) -> u64 {
    u64::MAX >> (u64::BITS - (end - start)) << start
}

/// The 32-bit constants that rules ask for most often.
const COMMON_NUMBERS: [u32; 8] = {
    const fn float(number: f32) -> u32 {
        number.to_bits()
    }
    [0, 1, u32::MAX, float(1.0), float(-1.0), float(-0.0), float(2.0), float(0.5)]
};

/// The commonest ops, which have their bits to themselves. The others share the rest.
const COMMON_OPS: [AluOp; 8] =
    [AluOp::FADD, AluOp::FSUB, AluOp::FMUL, AluOp::FFMA, AluOp::FNEG, AluOp::FDIV, AluOp::IADD, AluOp::BCSEL];

/// The features of its operands that an op's own offer depends on. They are the lowest bits.
const INHERITED: Features = Features::CONSTANT.union(Features::REPEATED).union(Features::BOOLEANS);

/// What each op offers, for each combination of [`INHERITED`] features.
static OFFERS_OF_OPS: [[Features; INHERITED.bits() as usize + 1]; 1 << u8::BITS] = {
    let (mut offers, mut at) = ([[Features::empty(); INHERITED.bits() as usize + 1]; 1 << u8::BITS], 0);
    let combinations = offers[0].len();
    while at < AluOp::COUNT * combinations {
        let (op, operands) = (at / combinations, at % combinations);
        offers[op][operands] = offer_of_op(AluOp(op as u8), Features::from_bits_retain(operands as u64));
        at += 1;
    }
    offers
};

const fn offer_of_op(op: AluOp, operands: Features) -> Features {
    let may_be_boolean = match op.result_class() {
        AluClass::Bits => operands.contains(Features::BOOLEANS),
        class => matches!(class, AluClass::Bool),
    };
    Features::VARIES
        .union(Features::COPY.only_if(op.is_copy()))
        .union(Features::BOOLEANS.only_if(may_be_boolean))
        .union(bit_of(op, Features::OPS))
        .union(bit_of(op, Features::OPS_OF_CONSTANT).only_if(operands.contains(Features::CONSTANT)))
        .union(bit_of(op, Features::OPS_OF_REPEATED).only_if(operands.contains(Features::REPEATED)))
}

/// The bit of an op in a run of bits.
const fn bit_of(op: AluOp, run: Features) -> Features {
    let mut position = 0;
    while position < COMMON_OPS.len() && COMMON_OPS[position].0 != op.0 {
        position += 1;
    }
    if position == COMMON_OPS.len() {
        position += op.0 as usize % (run.bits().count_ones() as usize - COMMON_OPS.len());
    }
    Features::from_bits_retain(1 << run.bits().trailing_zeros() << position)
}

impl Features {
    #[inline]
    const fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    /// What an op offers whose operands have these features.
    #[inline]
    pub(super) fn of_op(op: AluOp, operands: Self) -> Self {
        OFFERS_OF_OPS[usize::from(op.0)][(operands & INHERITED).bits() as usize]
    }

    /// What a 32-bit scalar constant offers.
    #[inline]
    pub(super) fn of_number(bits: u32) -> Self {
        let position = COMMON_NUMBERS.iter().position(|&common| common == bits);
        Self::CONSTANT
            | Self::from_bits_retain(
                position.map_or(0, |at| 1 << Self::NUMBERS.bits().trailing_zeros() << at),
            )
    }

    /// What a value offers, if nothing is known of its operands.
    #[inline(always)]
    fn of_leaf(definition: InstrRef<'_>) -> Self {
        let shape = definition.shape();
        let features = match (definition.class(), definition.const_u32()) {
            (_, Some(bits)) => return Self::of_number(bits),
            (Class::Const, _) => {
                Self::CONSTANT | Self::NUMBERS | Self::VECTOR_CONSTANT.only_if(shape.components() > 1)
            }
            (Class::Undef, _) => Self::UNDEFINED,
            _ => Self::VARIES,
        };
        features | Self::BOOLEANS.only_if(shape.bit_size() == 1)
    }
}

/// The features of an instruction's operands.
#[derive(Clone, Copy)]
pub(in crate::passes::optimize) struct Operands {
    pub(in crate::passes::optimize) all: Features,
    /// Those of the first three, one by one.
    pub(super) each: [Features; 3],
}

impl Operands {
    /// Whether they have all the features that are wanted. `swap` is 1 if the first two change places.
    #[inline]
    pub(super) fn offer(&self, wanted: &Self, swap: usize) -> bool {
        (0..3).all(|at| self.each[if at < 2 { at ^ swap } else { at }].contains(wanted.each[at]))
    }
}

/// The offers of the values that a walk has kept.
pub(in crate::passes::optimize) struct Offers(Vec<Features>);

impl Offers {
    pub(in crate::passes::optimize) fn new(body: &Body) -> Self {
        let mut offers = Self(Vec::new());
        offers.grow(body);
        offers
    }

    /// Makes room for the instructions that have been built, and for some more.
    #[inline]
    pub(in crate::passes::optimize) fn grow(&mut self, body: &Body) {
        if self.0.len() < body.bound() {
            self.0.resize(body.bound() + body.bound() / 4, Features::UNKNOWN);
        }
    }

    #[inline]
    pub(in crate::passes::optimize) fn get(&self, value: Value) -> Features {
        self.0.get(value.index()).copied().unwrap_or(Features::UNKNOWN)
    }

    /// The features of some operands.
    #[inline]
    pub(in crate::passes::optimize) fn of<const N: usize>(&self, sources: [Value; N]) -> Operands {
        gather(sources, |source| self.get(source))
    }

    /// The features of any operands that are up to date. None of them is unknown.
    pub(in crate::passes::optimize) fn of_sources(&self, body: &Body, instr: Instr) -> Operands {
        let offer = |source| match self.get(source) {
            Features::UNKNOWN => Features::of_leaf(body.at(source)),
            known => known,
        };
        match body.at(instr).short_sources() {
            ShortSources::One(sources) => gather(sources, offer),
            ShortSources::Two(sources) => gather(sources, offer),
            ShortSources::Three(sources) => gather(sources, offer),
            ShortSources::Other => {
                let all = body.at(instr).sources().map(offer).fold(Features::REPEATED, Features::union);
                Operands { all, each: [all; 3] }
            }
        }
    }

    /// Notes an ALU instruction that stays.
    #[inline]
    pub(in crate::passes::optimize) fn keep_alu(&mut self, instr: Instr, op: AluOp, operands: Features) {
        self.0[instr.index()] = Features::of_op(op, operands);
    }

    /// Notes a deref that stays.
    #[inline]
    pub(in crate::passes::optimize) fn keep_deref(&mut self, instr: Instr) {
        self.0[instr.index()] = Features::VARIES;
    }

    /// Notes another instruction that stays.
    #[inline]
    pub(in crate::passes::optimize) fn keep(&mut self, instr: Instr, this: InstrRef<'_>) {
        self.0[instr.index()] = Features::of_leaf(this);
    }
}

#[inline(always)]
fn gather<const N: usize>(sources: [Value; N], offer: impl Fn(Value) -> Features) -> Operands {
    let is_repeated = N > 1 && sources[0] == sources[N - 1]
        || N > 2 && (sources[0] == sources[1] || sources[1] == sources[2]);
    let offer_at = |at: usize| sources.get(at).map_or(Features::empty(), |&source| offer(source));
    let each = [offer_at(0), offer_at(1), offer_at(2)];
    Operands { all: each[0] | each[1] | each[2] | Features::REPEATED.only_if(is_repeated), each }
}
