//! Types, their values, and the edge values that the instructions are tried on.

use std::f64::consts::PI;
use std::fmt;

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bool,
    /// An integer. The instruction decides whether it is signed.
    Integer,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    pub rows: u32,
    pub columns: u32,
}

impl Type {
    pub const fn scalar(kind: Kind, bits: u32) -> Type {
        Type { kind, bits, rows: 1, columns: 1 }
    }

    pub fn element(self) -> Type {
        Type::scalar(self.kind, self.bits)
    }

    /// The type and the number of a composite's parts.
    pub fn parts(self) -> Option<(Type, u32)> {
        match self {
            Type { rows: 1, .. } => None,
            Type { columns: 1, rows, .. } => Some((self.element(), rows)),
            Type { columns, .. } => Some((Type { columns: 1, ..self }, columns)),
        }
    }

    /// The type of each scalar in a value of this type.
    pub fn scalars(self) -> impl Iterator<Item = Type> {
        std::iter::repeat_n(self.element(), (self.rows * self.columns) as usize)
    }

    /// The distance from 1 to the next float, the least normal float and the greatest finite one.
    pub fn float_limits(self) -> [f64; 3] {
        match self.bits {
            16 => [f16::EPSILON, f16::MIN_POSITIVE, f16::MAX].map(f64::from),
            32 => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
            _ => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
        }
    }

    fn float(self, value: f64) -> u64 {
        match self.bits {
            16 => f16::from_f64(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn edge_values(self, floats: Floats) -> Vec<Scalar> {
        let mut patterns = match self.kind {
            Kind::Bool => vec![0, 1],
            Kind::Integer => self.integer_edges(),
            Kind::Float if floats == Floats::Simple => SIMPLE_FLOATS.map(|value| self.float(value)).into(),
            Kind::Float => self.float_edges().into_iter().map(|value| self.float(value)).collect(),
        };
        patterns.sort();
        patterns.dedup();
        let values = patterns.into_iter().map(|bits| Scalar { ty: self, bits });
        values.filter(|value| self.kind != Kind::Float || floats.admit(*value)).collect()
    }

    fn integer_edges(self) -> Vec<u64> {
        let (width, sign, half) = (u64::from(self.bits), 1 << (self.bits - 1), 1 << (self.bits / 2));
        let small = [0, 1, 2, 3, 5, 8, -1, -2, -7, -8].map(|value: i64| value as u64);
        let limits = [width - 1, width, half - 1, half, sign - 1, sign, sign + 1];
        // The last two lie just past where a float holds every integer.
        let patterns = [0x5555_5555_5555_5555, 0xfedc_ba98_7654_3c90, (1 << 24) + 1, (1 << 53) + 3];
        small
            .into_iter()
            .chain(limits)
            .chain(patterns)
            .map(|value| value & (u64::MAX >> (64 - width)))
            .collect()
    }

    fn float_edges(self) -> Vec<f64> {
        let [epsilon, least, greatest] = self.float_limits();
        let both_signs =
            [0.0, 0.5, 0.7, 1.0, 1.5, 2.5, PI, 128.0, least * epsilon, least, greatest, f64::INFINITY];
        let beside = [
            0.5 - epsilon / 4.0,
            1.0 - epsilon / 2.0,
            1.0 + epsilon,
            1.0 / epsilon - 0.5,
            1.0 / epsilon + 1.0,
        ];
        // Around the limits of half floats and of integers.
        let limits = [3e-5, 65519.0, 65520.0, 255.5, -2147483648.0, 4294967040.0, 1e19];
        let others = [0.1, 2.0, 3.0, 10.25, f64::NAN];
        both_signs
            .into_iter()
            .flat_map(|value| [value, -value])
            .chain(beside)
            .chain(limits)
            .chain(others)
            .collect()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Bool => f.write_str("b")?,
            Kind::Integer => write!(f, "i{}", self.bits)?,
            Kind::Float => write!(f, "f{}", self.bits)?,
        }
        for count in [self.columns, self.rows] {
            if count > 1 {
                write!(f, "x{count}")?;
            }
        }
        Ok(())
    }
}

const SIMPLE_FLOATS: [f64; 8] = [0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 1.5, -0.25];

/// Which floats an instruction is tried on.
#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    All,
    /// Zero and the normal numbers.
    Normal,
    /// Those that a formula of a few steps takes neither to infinity nor to a denormal.
    Moderate,
    /// A few floats with short mantissas, for instructions with many operands.
    Simple,
}

impl Floats {
    fn admit(self, value: Scalar) -> bool {
        match self {
            Floats::All | Floats::Simple => true,
            Floats::Normal => value.float().is_finite() && !value.is_denormal(),
            Floats::Moderate => value.float() == 0.0 || (0.05..=16.0).contains(&value.float().abs()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub ty: Type,
    /// The value's bits, zero-extended.
    pub bits: u64,
}

impl Scalar {
    pub fn signed(self) -> i64 {
        let unused = 64 - self.ty.bits;
        (self.bits << unused) as i64 >> unused
    }

    pub fn float(self) -> f64 {
        match self.ty.bits {
            16 => f16::from_bits(self.bits as u16).into(),
            32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    pub fn is_denormal(self) -> bool {
        self.ty.kind == Kind::Float && self.float() != 0.0 && self.float().abs() < self.ty.float_limits()[1]
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty.kind {
            Kind::Float => write!(f, "{:?}", self.float()),
            _ => write!(f, "{:#x}", self.bits),
        }
    }
}
