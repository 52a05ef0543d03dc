//! Alignment analysis: the known low bits of each integer, like NIR's `align_mul` and `align_offset`.
//!
//! One forward walk follows sums, products, shifts and masks. The only loop phi that it sees through is a counter with
//! a constant step, so it needs no iteration.

use super::MemoryAccess;
use crate::{Alu, AluFamily, AluOp, Body, Instr, InstrKind, IntrinsicOp, Mode, Value, index};

record! {
    /// What is known of an offset or an address: it lies [`offset`](Self::offset) bytes after a multiple of
    /// [`multiple`](Self::multiple).
    pub struct Alignment {
        /// A power of two up to 2^31. It is 1 if nothing is known.
        multiple: u32,
        /// Less than the multiple.
        offset: u32,
    }
}

impl Alignment {
    const UNKNOWN: Self = Self { multiple: 1, offset: 0 };
    const MAX_BITS: u32 = 31;

    /// That of a number whose lowest `bits` bits are those of `number`.
    fn low_bits(number: u32, bits: u32) -> Self {
        let multiple = 1 << bits.min(Self::MAX_BITS);
        Self { multiple, offset: number & (multiple - 1) }
    }

    pub(crate) fn multiple_of(bytes: u32) -> Self {
        Self::low_bits(0, bytes.trailing_zeros())
    }

    fn constant(number: u64) -> Self {
        Self::low_bits(number as u32, Self::MAX_BITS)
    }

    /// The largest power of two that is known to divide the number.
    pub const fn bytes(&self) -> u32 {
        1 << self.zeros()
    }

    fn bits(self) -> u32 {
        self.multiple.trailing_zeros()
    }

    const fn zeros(self) -> u32 {
        (self.multiple | self.offset).trailing_zeros()
    }

    /// That of the number this many bytes further on.
    pub(crate) fn plus(self, bytes: i64) -> Self {
        Self::low_bits(self.offset.wrapping_add(bytes as u32), self.bits())
    }

    /// For an op in which no bit of the result depends on a higher bit of an operand.
    fn combine(self, other: Self, op: fn(u32, u32) -> u32) -> Self {
        Self::low_bits(op(self.offset, other.offset), self.bits().min(other.bits()))
    }

    fn times(self, other: Self) -> Self {
        let bits = (self.bits() + other.zeros()).min(other.bits() + self.zeros());
        Self::low_bits(self.offset.wrapping_mul(other.offset), bits)
    }

    fn masked(self, other: Self) -> Self {
        let (both, zeros) = (self.combine(other, |x, y| x & y), self.zeros().max(other.zeros()));
        if zeros > both.bits() { Self::low_bits(0, zeros) } else { both }
    }

    /// What holds for a number that is one of two.
    fn meet(self, other: Self) -> Self {
        let agreeing = (self.offset ^ other.offset).trailing_zeros();
        Self::low_bits(self.offset, agreeing.min(self.bits()).min(other.bits()))
    }

    fn truncated(self, bits: u32) -> Self {
        Self::low_bits(self.offset, self.bits().min(bits))
    }
}

/// The [`Alignment`] of each value of a function, and of each access by offset or address.
///
/// ```
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Compute);
/// # let function = shader.add_function(Function::new(&[Shape::WORD]));
/// # let mut b = shader.builder(function);
/// let index = b.param(0);
/// let element = b.imul_imm(index, 48);
/// let member = b.iadd_imm(element, 6);
/// let load = b.load_shared(Shape::scalar(16), member, Access::empty(), 2);
///
/// let known = analysis::Alignments::new(&b).of_access(&b, load.instr(), 64).unwrap();
/// assert_eq!((known.multiple(), known.offset(), known.bytes()), (16, 6, 2));
/// ```
#[derive(Clone, Debug)]
pub struct Alignments(Vec<Alignment>);

impl Alignments {
    /// Analyses a function, in linear time.
    pub fn new(body: &Body) -> Self {
        let mut known = Self(vec![Alignment::UNKNOWN; body.bound()]);
        for value in body.instrs().filter_map(|instr| body.result(instr)) {
            let alignment = known.compute(body, value).unwrap_or(Alignment::UNKNOWN);
            known.0[value.index()] = alignment.truncated(body.shape(value).bit_size().into());
        }
        known
    }

    /// What holds for every component of a value. Nothing is known of one that is newer than the analysis.
    pub fn of(&self, value: Value) -> Alignment {
        self.0.get(value.index()).copied().unwrap_or(Alignment::UNKNOWN)
    }

    /// What holds for the address of an access by offset or address, from its offset and from its own promise. The
    /// buffer or memory that an offset counts from starts at a multiple of `start` bytes.
    pub fn of_access(&self, body: &Body, instr: Instr, start: u32) -> Option<Alignment> {
        let access = MemoryAccess::of(body, instr)?;
        let mut proven = self.of(access.offset);
        if !matches!(access.mode, Mode::Global | Mode::Constant) {
            proven = proven.truncated(start.max(1).trailing_zeros());
        }
        Some(if proven.multiple > access.alignment {
            proven
        } else {
            Alignment::multiple_of(access.alignment)
        })
    }

    fn compute(&self, body: &Body, value: Value) -> Option<Alignment> {
        match body.kind(value) {
            InstrKind::Const(constant) if body.shape(value).is_bits() => (0..body.shape(value).components())
                .map(|at| Alignment::constant(constant.bits(at)))
                .reduce(Alignment::meet),
            InstrKind::Alu(alu) => self.of_alu(body, alu),
            InstrKind::Phi(phi) => self.of_phi(body, value, phi.incoming().map(|(_, source)| source)),
            InstrKind::Intrinsic(sum) if sum.op() == IntrinsicOp::ADD_BASE => {
                Some(self.of(sum.src(0)).plus(sum.get(index::Base)?.into()))
            }
            _ => None,
        }
    }

    fn of_alu(&self, body: &Body, alu: Alu<'_>) -> Option<Alignment> {
        let source = |at: usize| self.of(alu.src(at).value());
        let bit_size = u64::from(alu.shape().bit_size());
        let count = || body.const_splat(alu.src(1), alu.src_components(1)).filter(|&count| count < bit_size);
        Some(match alu.op() {
            AluOp::IADD => source(0).combine(source(1), u32::wrapping_add),
            AluOp::ISUB => source(0).combine(source(1), u32::wrapping_sub),
            AluOp::IOR => source(0).combine(source(1), |x, y| x | y),
            AluOp::IAND => source(0).masked(source(1)),
            AluOp::IMUL => source(0).times(source(1)),
            AluOp::ISHL => {
                source(0).times(count().map_or(Alignment::UNKNOWN, |it| Alignment::constant(1 << it)))
            }
            AluOp::I2I | AluOp::U2U | AluOp::PACK_64_2X32_SPLIT | AluOp::UNPACK_64_2X32_SPLIT_X => source(0),
            AluOp::UMIN | AluOp::UMAX | AluOp::IMIN | AluOp::IMAX => source(0).meet(source(1)),
            AluOp::BCSEL => source(1).meet(source(2)),
            op if op.family() == AluFamily::Copy => {
                (0..alu.srcs().len()).map(source).reduce(Alignment::meet)?
            }
            _ => return None,
        })
    }

    /// A source that adds a constant to the phi itself keeps the bits below that step. Nothing is known yet of any
    /// other that a back edge carries.
    fn of_phi(&self, body: &Body, phi: Value, sources: impl Iterator<Item = Value>) -> Option<Alignment> {
        let step = |source: Value| {
            let sum = body.as_alu(source).filter(|sum| matches!(sum.op(), AluOp::IADD | AluOp::ISUB))?;
            body.const_bits(sum.src(1).value()).filter(|_| sum.src(0).value() == phi)
        };
        let (mut entered, mut kept_bits) = (None::<Alignment>, Alignment::MAX_BITS);
        for source in sources {
            match step(source) {
                Some(step) => kept_bits = kept_bits.min(step.trailing_zeros()),
                None => entered = Some(entered.map_or(self.of(source), |known| known.meet(self.of(source)))),
            }
        }
        Some(entered?.truncated(kept_bits))
    }
}
