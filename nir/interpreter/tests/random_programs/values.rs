//! The arithmetic and the subgroup operations of a random program.
//!
//! Operands are kept inside each op's domain, and a float that a pass may round differently never reaches an integer or
//! a branch. So nearly every result is defined, and all but those floats must stay the same to the bit.

use nir::{
    AluClass, AluFamily, AluFlags, AluOp, AluProperties, AluSrc, AluType, BaseType, IntrinsicOp, Shape,
    Swizzle, Value,
};

use crate::build::FunctionBuilder;
use crate::syntax::{Alu, Pick, pick};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// An integer or a Boolean.
    Integer,
    /// A float that every correct pass leaves as it is.
    Exact,
    /// Any other float.
    Inexact,
    /// It may be undefined, or have bits that depend on rounding. It is only printed.
    Unusable,
}

/// The ops that an implementation may approximate even if they are exact, besides three whole families.
const APPROXIMATE: [AluOp; 8] =
    [AluOp::FDIV, AluOp::FRCP, AluOp::FSQRT, AluOp::FRSQ, AluOp::FFMA, AluOp::FLRP, AluOp::FMOD, AluOp::FREM];

impl FunctionBuilder<'_> {
    /// A value in scope that may be converted to this kind.
    fn find(&self, operand: Pick, wanted: Kind) -> (Value, Kind) {
        let fits = |value: &&(Value, Kind)| value.1 <= wanted.max(Kind::Exact);
        pick(&Vec::from_iter(self.values.iter().rev().filter(fits).copied()), operand)
    }

    pub fn word(&mut self, operand: Pick) -> Value {
        self.operand(operand, Kind::Integer, Shape::WORD).0
    }

    /// A value in scope, converted to a kind and a shape. Where an inexact float may be given, an exact one will do.
    pub fn operand(&mut self, operand: Pick, wanted: Kind, shape: Shape) -> (Value, Kind) {
        let (value, kind) = self.find(operand, wanted);
        let (components, bit_size) = (self.b.shape(value).components(), shape.bit_size());
        let first = if components == shape.components() { 0 } else { operand % components };
        let swizzle = Swizzle::new((0..shape.components()).map(|at| (first + at) % components));
        let value = self.b.swizzled(AluSrc::new(value, swizzle), shape.components());
        self.b.set_alu_flags(AluFlags::EXACT);
        let converted = match (kind, wanted) {
            (Kind::Integer, Kind::Integer) => (self.resize(value, bit_size), kind),
            (_, Kind::Integer) => {
                let in_range = self.clamp_for_conversion(value);
                let word = self.b.f2u(in_range, 32);
                (self.resize(word, bit_size), wanted)
            }
            (Kind::Integer, _) if self.b.shape(value).bit_size() == 1 => {
                (self.b.b2f(value, bit_size), Kind::Exact)
            }
            (Kind::Integer, _) => {
                let byte = self.b.u2u(value, 8);
                (self.b.i2f(byte, bit_size), Kind::Exact)
            }
            _ => (self.b.f2f(value, bit_size), kind),
        };
        self.b.set_alu_flags(AluFlags::empty());
        converted
    }

    fn resize(&mut self, integer: Value, bit_size: u8) -> Value {
        match (self.b.shape(integer).bit_size(), bit_size) {
            (1, 1) => integer,
            (1, _) => self.b.b2i(integer, bit_size),
            (_, 1) => {
                let low_bit = self.b.iand_imm(integer, 1);
                self.b.ine_imm(low_bit, 0)
            }
            _ => self.b.i2i(integer, bit_size),
        }
    }

    /// A float that fits every integer type.
    fn clamp_for_conversion(&mut self, float: Value) -> Value {
        let (limit, magnitude) =
            (self.b.imm_float(127.0, self.b.shape(float).bit_size()), self.b.fabs(float));
        self.b.fmin(magnitude, limit)
    }

    pub fn alu(&mut self, alu: &Alu) -> (Value, Kind) {
        let (op, result) = (alu.op, alu.op.result());
        let gives_floats = result.class() == AluClass::Float;
        let float_kind = if gives_floats { Kind::Inexact } else { Kind::Exact };
        let kind_of = |ty: AluType| if ty.class() == AluClass::Float { float_kind } else { Kind::Integer };
        let shape = self.common_shape(alu, kind_of);
        let (mut operands, mut kind) = (Vec::new(), Kind::Exact);
        for (position, ty) in op.sources().enumerate() {
            let bit_size = if ty.class() == AluClass::Bool { 1 } else { or(ty.bit_size(), shape.bit_size()) };
            let wanted = Shape::new(bit_size, or(ty.components(), shape.components()));
            let (operand, its_kind) = self.operand(alu.operands[position], kind_of(ty), wanted);
            operands.push(self.within_domain(op, position, operand, shape.bit_size()));
            kind = kind.max(its_kind);
        }

        let is_exact = alu.is_exact || !gives_floats;
        self.b.set_alu_flags(if is_exact { AluFlags::EXACT } else { AluFlags::empty() });
        let value = match op.properties().contains(AluProperties::CONVERSION) {
            true => self.b.convert(op, operands[0], size_for(result.class(), alu.sizes.1)),
            false => self.b.alu(op, &operands),
        };
        self.b.set_alu_flags(AluFlags::empty());

        let is_approximate = APPROXIMATE.contains(&op)
            || matches!(op.family(), AluFamily::Transcendental | AluFamily::Dot | AluFamily::FloatPacking);
        let encodes_floats = op.sources().any(|ty| ty.class() == AluClass::Float)
            && !matches!(op.family(), AluFamily::Comparison | AluFamily::WordBoolean)
            && !matches!(op, AluOp::F2I | AluOp::F2U);
        match gives_floats {
            true => (value, if is_exact && !is_approximate { kind } else { Kind::Inexact }),
            false => (value, if encodes_floats { Kind::Unusable } else { Kind::Integer }),
        }
    }

    /// The shape of those operands for which the op does not fix one.
    fn common_shape(&self, alu: &Alu, kind_of: impl Fn(AluType) -> Kind) -> Shape {
        let is_unsized = |ty: &AluType| ty.bit_size() == 0 && ty.class() != AluClass::Bool;
        let Some((ty, &operand)) = alu.op.sources().zip(&alu.operands).find(|(ty, _)| is_unsized(ty)) else {
            return Shape::new(32, alu.components);
        };
        let own = self.b.shape(self.find(operand, kind_of(ty)).0);
        match alu.sizes.0 {
            None if ty.class().admits(own.bit_size()) => own,
            size => Shape::new(size_for(ty.class(), size.unwrap_or(0)), alu.components),
        }
    }

    fn within_domain(&mut self, op: AluOp, position: usize, operand: Value, bit_size: u8) -> Value {
        match (op.family(), op, position) {
            (AluFamily::Shift, _, 1) => self.b.iand_imm(operand, (bit_size - 1).into()),
            (AluFamily::IntDivision, _, 1) => {
                // Neither 0 nor -1.
                let even = self.b.iand_imm(operand, !1);
                self.b.ior_imm(even, 2)
            }
            (_, AluOp::BITFIELD_INSERT, 2..)
            | (_, AluOp::UBITFIELD_EXTRACT | AluOp::IBITFIELD_EXTRACT, 1..) => {
                self.b.iand_imm(operand, (bit_size / 2 - 1).into())
            }
            (_, AluOp::B2B1 | AluOp::B32CSEL, 0) => self.b.ishr_imm(operand, 31),
            (_, AluOp::F2I | AluOp::F2U, _) => {
                self.b.set_alu_flags(AluFlags::EXACT);
                self.clamp_for_conversion(operand)
            }
            _ => operand,
        }
    }

    pub fn subgroup_op(&mut self, op: Pick, variant: Pick, [first, second]: [Pick; 2]) -> (Value, Kind) {
        use IntrinsicOp as Op;
        const BALLOT: Shape = Shape::new(32, 4);
        let shape = Shape::new(size_for(AluClass::Uint, variant / 8), 1 + variant / 128);
        let combine = [pick(&[AluOp::IADD, AluOp::IMUL, AluOp::UMIN, AluOp::IXOR], variant).number()];
        let value = self.operand(first, Kind::Integer, shape).0;
        let condition = self.operand(first, Kind::Integer, Shape::BOOL).0;
        let selector = self.word(second);
        let selector = self.b.iand_imm(selector, 3);
        let result = match op % 8 {
            0 => self.b.elect(Shape::BOOL),
            1 => self.b.ballot(BALLOT, condition),
            2 => self.b.intrinsic_value(
                pick(&[Op::VOTE_ANY, Op::VOTE_ALL], variant),
                Shape::BOOL,
                &[condition],
                &[],
            ),
            3 => self.b.read_first_invocation(shape, value),
            4 => {
                let op = pick(&[Op::REDUCE, Op::INCLUSIVE_SCAN, Op::EXCLUSIVE_SCAN], op / 8);
                self.b.intrinsic_value(op, shape, &[value], &combine)
            }
            5 => {
                let ops =
                    [Op::PARTITIONED_REDUCE, Op::PARTITIONED_INCLUSIVE_SCAN, Op::PARTITIONED_EXCLUSIVE_SCAN];
                let part = self.b.partition(BALLOT, selector, BaseType::Uint32);
                self.b.intrinsic_value(pick(&ops, op / 8), shape, &[value, part], &combine)
            }
            6 => {
                let float = self.operand(first, Kind::Inexact, Shape::WORD).0;
                return (
                    self.b.reduce(Shape::WORD, float, pick(&[AluOp::FADD, AluOp::FMAX], variant)),
                    Kind::Inexact,
                );
            }
            // The other invocation may be inactive.
            _ => return (self.b.shuffle(shape, value, selector), Kind::Unusable),
        };
        (result, Kind::Integer)
    }
}

/// One of the bit sizes of a class. It shrinks towards 32.
fn size_for(class: AluClass, size: Pick) -> u8 {
    pick(&Vec::from_iter([32, 16, 64, 8, 1].into_iter().filter(|&bits| class.admits(bits))), size)
}

/// What the op's table fixes, unless that is 0.
fn or(fixed: u8, otherwise: u8) -> u8 {
    if fixed == 0 { otherwise } else { fixed }
}
